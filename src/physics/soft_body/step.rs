//! The beginning and the end of a soft body's step.

use glam::Vec3;

use super::substep::Support;
use super::{Fit, HORIZON, Integrator, SPEED_CAP, SoftBody, Workspace};
use crate::physics::contact::{Body, GROUND_SLOPE, Immersion, Seepage};
use crate::physics::{Environment, RigidMotion};

/// Substeps in a second. Backward Euler damps in proportion to its step, and at 60 a jelly would hardly jiggle.
const SUBSTEP_RATE: f32 = 240.0;
/// A body in a pile, or afloat, goes on creeping long after its wobble has died. So while it lies there undisturbed,
/// the distance within which it counts as still grows between these times, in seconds.
const SETTING_TIMES: [f32; 2] = [3.0, 11.0];
/// That distance grows by up to this share of its size.
const GREATEST_SETTING: f32 = 0.04;
/// While it rests on another body, all its motion is damped more and more as its RMS speed falls from this to none.
const ROCKING_SPEED: f32 = 0.4;
/// The greatest of that damping, per second.
const ROCKING_DAMPING: f32 = 3.0;
/// A liquid's particles jam in a gap of less than this many spacings.
const SEALED_GAP: f32 = 3.0;
/// Jammed particles hold a body with up to this share of the force with which they press on it.
const JAMMED_FRICTION: f32 = 0.3;
/// That is taken back by up to this many times what the body's buoyancy and its weight leave over.
const CREEPING_GAIN: f32 = 24.0;
/// Nothing is taken back once the body moves this fast, in m/s, since the particles then flow.
const CREEPING_SPEED: f32 = 0.3;
/// A body that stays within this many metres of one height is getting nowhere. Its speed would not tell, since it trembles.
const STALLED_DISTANCE: f32 = 0.06;
/// It is then given up between these times, in seconds, so that the liquid can sleep.
const PATIENCE: [f32; 2] = [2.0, 3.5];

/// How a body is advanced in time. The guarantees are those of the default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stepping {
    pub(crate) integrator: Integrator,
    /// Substeps in a second, for a body of ordinary size. Bodies that touch all take the highest rate among them.
    pub(crate) rate: f32,
}

impl Default for Stepping {
    fn default() -> Self {
        Self { integrator: Integrator::Implicit, rate: SUBSTEP_RATE }
    }
}

impl SoftBody {
    pub(super) fn workspace(&mut self) -> &mut Workspace {
        self.workspace.get_or_insert_with(|| Workspace::new(&self.particles.lattice, &self.springs))
    }

    pub(super) fn start(&mut self, environment: &Environment, substep_count: usize) {
        self.count_rescues();
        let (seepage, immersion) = (self.touches.seepage, self.touches.immersion);
        let is_borne = |support: &Support| support.leaning.dot(environment.up()) > GROUND_SLOPE;
        let is_grounded = self.touches.pressed || self.supports.iter().any(is_borne);
        self.touches.clear();
        let workspace = self.workspace.get_or_insert_with(|| Workspace::new(&self.particles.lattice, &self.springs));
        (workspace.dt, workspace.substeps_left) = (environment.dt / substep_count as f32, substep_count);
        workspace.start.clone_from(&self.particles.positions);
        let region = self.bounds.grown(2.0 * SPEED_CAP * environment.dt);
        workspace.obstacles.gather_for_points(environment.colliders, &region, HORIZON);
        if self.pose.is_some() {
            self.begin_glide(environment.dt);
            return;
        }
        seepage.into_iter().for_each(|seepage| self.lift_foot(seepage, environment.up()));
        immersion.into_iter().for_each(|immersion| self.creep(immersion, is_grounded, environment));
    }

    /// Takes back the friction of a liquid's jammed particles, so that a body which is wholly under it goes on slowly to
    /// where it would float.
    fn creep(&mut self, Immersion { density, grip, top }: Immersion, is_grounded: bool, environment: &Environment) {
        let up = environment.up();
        if self.particles.positions.iter().any(|position| position.dot(up) > top) {
            return;
        }
        let buoyancy = environment.gravity.length() * (density * self.particles.lattice.volume() / self.mass - 1.0);
        let friction = JAMMED_FRICTION * grip / self.mass;
        let lift = (CREEPING_GAIN * buoyancy).clamp(if is_grounded { 0.0 } else { -friction }, friction);
        let speed = self.fit().velocity.dot(up) * lift.signum();
        let height = self.fit().centre.dot(up);
        if lift == 0.0 || (height - self.stalled_height).abs() > STALLED_DISTANCE {
            (self.stalled_height, self.stalled_time) = (height, 0.0);
        }
        self.stalled_time += environment.dt;
        let [fading, given_up] = PATIENCE;
        let will = ((given_up - self.stalled_time) / (given_up - fading)).clamp(0.0, 1.0);
        let push = up * lift * will * (1.0 - speed / CREEPING_SPEED).clamp(0.0, 1.0);
        self.pushes.resize(self.particles.positions.len(), Vec3::ZERO);
        self.pushes.iter_mut().for_each(|own| *own += push);
    }

    /// Gives the part of the skin that is too near the bottom for a liquid's particles the pressure that they have there.
    fn lift_foot(&mut self, Seepage { spacing, squeeze, lift }: Seepage, up: Vec3) {
        self.update_surface();
        let Some(Workspace { obstacles, skin, .. }) = self.workspace.as_ref() else { return };
        let (positions, masses) = (&self.particles.positions, &self.particles.lattice.masses);
        let is_sealed = |particle: usize| {
            obstacles.slide(positions[particle], positions[particle] - up * (SEALED_GAP * spacing)).is_some()
        };
        let underside =
            || skin.areas().map(|(particle, area)| (particle, -area.dot(up))).filter(|&(_, area)| area > 0.0);
        let area: f32 = underside().map(|(_, area)| area).sum();
        // The sides are taken to stand round a square.
        let lacking = squeeze / (4.0 * area.sqrt()) - lift / area;
        for (particle, area) in underside().filter(|&(particle, _)| lacking > 0.0 && is_sealed(particle)) {
            self.pushes.resize(positions.len(), Vec3::ZERO);
            self.pushes[particle] += up * (lacking * area / (self.mass * masses[particle]));
        }
    }

    pub(super) fn count_rescues(&mut self) {
        self.rescues += u64::from(std::mem::take(&mut self.was_rescued));
    }

    /// Returns whether it has kept still.
    pub(super) fn finish(&mut self, environment: &Environment) -> bool {
        self.settle_loads();
        self.pushes.clear();
        self.workspace().obstacles.clear();
        if self.pose.is_some() {
            self.end_glide();
            return false;
        }
        self.guard_step(environment.colliders);
        self.count_rescues();
        self.damp_wobble(environment.dt);
        self.damp_rocking(environment.dt);
        self.has_kept_still(environment.dt)
    }

    fn has_kept_still(&mut self, dt: f32) -> bool {
        let (touches, [start, end], scale) = (&self.touches, SETTING_TIMES, self.lattice().scale);
        let is_setting = (touches.ground && touches.pressed) || (touches.borne && touches.wet_area > 0.0);
        self.setting_time = (self.setting_time + if is_setting { dt } else { -dt }).clamp(0.0, end);
        let setting = GREATEST_SETTING * (self.setting_time - start).max(0.0) / (end - start);
        self.still_shape
            .holds(&self.particles.positions, self.membership.sleep.still_distance() * scale.max(1.0) + setting * scale)
    }

    /// Swinging in a hammock and bobbing on water are rigid motions, whose faint tails nothing else would end.
    fn damp_rocking(&mut self, dt: f32) {
        if self.touches.borne {
            let calm = (1.0 - (2.0 * self.kinetic_energy()).sqrt() / ROCKING_SPEED).max(0.0);
            self.slow_down(libm::expf(-ROCKING_DAMPING * calm * dt));
        }
    }

    /// Damps all but the rigid motion, which slows neither a flight nor a spin.
    fn damp_wobble(&mut self, dt: f32) {
        let (share, Fit { centre, velocity, spin, .. }) = (1.0 - libm::expf(-self.material.damping * dt), self.fit);
        RigidMotion { centre, velocity, spin }.damp(&self.particles.positions, &mut self.particles.velocities, share);
    }
}
