//! The order of the slimes' tick: what pushes each before the space steps, and what follows from that step.

use glam::{Vec3, Vec3Swizzles};
use rand::RngExt;

use super::drive::{Drive, Gait, Righting, has_footing, is_tipping};
use super::hopping::Flock;
use super::merging::Joining;
use super::settings::Integrator;
use super::{SlimeMut, SlimeSettings};
use crate::characters::DT;
use crate::characters::controls::Controls;
use crate::characters::footing::Footing;
use crate::physics::Environment;
use crate::physics::contact::{Impulse, View};
use crate::physics::soft_body::{Fit, Grip, SoftBody};

/// A slime grows or shrinks by no more than this factor in a tick.
const FASTEST_GROWTH: f32 = 1.04;
/// The pull that its foot bears at full tack, per unit mass. It sticks for this many ticks after it lands, and then
/// lets go, so that nothing holds a slime down that would float.
const FULL_TACK: f32 = 80.0;
const TACKY_TICKS: u32 = 90;
/// At full tack, slimes have this much more friction on each other than on the ground, which lets a pile stand.
const CLING: f32 = 1.0;
/// The share of its friction that is left while it glides, is shoved, or spreads its foot.
const GLIDING_GRIP: f32 = 0.1;
/// It spreads its foot for this many ticks after it has calmed down, if it is pinched or is more distorted than its
/// weight explains.
const SPREADING_TICKS: u32 = 60;
const SAGGING_DISTORTION: f32 = 0.025;
/// While it lies on the ground, these rates damp its spin and all its motion, per second. The last is added as its
/// fastest particle slows from the calm speed to none, which cuts a wobble's long, faint tail.
const ROCKING_DAMPING: f32 = 10.0;
const GROUND_DAMPING: f32 = 0.7;
const CALM_DAMPING: f32 = 8.5;
const CALM_SPEED: f32 = 0.4;
/// Its drift takes up its velocity at this rate, per second.
const DRIFT_RATE: f32 = 1.0;
/// A slime in a pile is slipping off while it drifts faster than this, in blocks a second.
const SLIPPING_SPEED: f32 = 0.02;
/// Velocities count toward the drift only up to this, so that a fall is soon forgotten.
const FASTEST_DRIFT: f32 = 0.08;
/// A trampoline throws it back at this share of the speed that it landed with.
const BOUNCE: f32 = 0.8;
/// The same while it is told to jump.
const JUMPING_BOUNCE: f32 = 1.25;
/// The speed of landing counts only between these limits.
const BOUNCING_SPEEDS: [f32; 2] = [2.0, 9.0];

/// How a slime was before the space's step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Before {
    centre: Vec3,
    velocity: Vec3,
    is_driven: bool,
    is_jumping: bool,
}

impl Before {
    pub(super) fn of(body: &SoftBody, controls: &Controls) -> Self {
        let Fit { centre, velocity, .. } = *body.fit();
        Self { centre, velocity, is_driven: Drive::is_asked(controls), is_jumping: controls.jump }
    }
}

impl SlimeMut<'_> {
    pub(super) fn own_controls(&mut self, flock: &Flock) -> Controls {
        // What someone has built stays where they built it.
        let is_building = self.state.form.recipe.source.lump.is_some();
        if self.state.grab.is_some() || self.state.joining.is_some() || is_building {
            return Controls::default();
        }
        self.state.hopping.controls(self.body, flock, &mut self.state.random)
    }

    pub(super) fn prepare(
        &mut self,
        settings: &SlimeSettings,
        controls: &Controls,
        gait: &Gait,
        flock: &Flock,
        environment: &Environment,
    ) {
        let (colliders, is_driven) = (environment.colliders, Drive::is_asked(controls));
        self.state.droplets.step(environment);
        if self.state.goal_size != self.size() {
            self.resize(
                self.state.goal_size.clamp(self.size() / FASTEST_GROWTH, self.size() * FASTEST_GROWTH),
                colliders,
            );
        }
        self.act(settings, environment);
        self.conform(settings, colliders);
        if is_driven || self.is_busy() {
            self.body.wake();
        }
        let centre = self.centre();
        match self.state.trick {
            Some(trick) => self.state.trick = self.perform(trick, colliders),
            None if self.body.is_asleep() => {}
            None => self.push(settings, controls, gait, flock, environment),
        }
        self.state.before = Before { centre, ..Before::of(self.body, controls) };
    }

    pub(super) fn conclude(&mut self, settings: &SlimeSettings, colliders: View) {
        let before = self.state.before;
        self.state.speed = self.centre().distance(before.centre) / DT;
        if self.body.is_asleep() {
            return;
        }
        let travel = ((self.centre() - before.centre) / DT).clamp_length_max(FASTEST_DRIFT);
        self.state.drift += (travel - self.state.drift) * (DRIFT_RATE * DT);
        let top_speed = self.body.top_speed();
        self.state.calm_ticks = if top_speed < CALM_SPEED { self.state.calm_ticks.saturating_add(1) } else { 0 };
        self.state.tacky_ticks =
            if self.body.touches().ground { self.state.tacky_ticks.saturating_sub(1) } else { TACKY_TICKS };
        self.state.recovery = self.state.recovery.and_then(|recovery| recovery.advanced(self.body));
        self.conform(settings, colliders);
        self.limit_rebound(before.velocity);
        self.feel_ground(colliders);
        self.settle_on_ground(top_speed);
        self.bounce(&before, colliders);
        self.free_if_snagged(before.is_driven, colliders);
        // They are of the cube's own green, which no model has.
        if self.state.form.recipe.source.is_cube() {
            self.shed_droplets(settings);
        }
        if settings.integrator != Integrator::Implicit {
            self.catch_blow_up();
        }
    }

    fn is_busy(&self) -> bool {
        self.state.trick.is_some()
            || self.state.recovery.is_some()
            || self.state.joining.is_some()
            || !self.state.drive.is_idle()
    }

    /// Gives the body what the keys, the mouse, a recovery and a merge ask of it in this tick.
    fn push(
        &mut self,
        settings: &SlimeSettings,
        controls: &Controls,
        gait: &Gait,
        flock: &Flock,
        environment: &Environment,
    ) {
        let is_homing = matches!(self.state.joining, Some(Joining::Homing { .. }));
        if is_homing {
            let pull = self.homing_pull(flock, environment.gravity);
            self.body.accelerate(|_, _| pull);
        }
        self.state.grab.iter().for_each(|grab| grab.accelerate(self.body, environment.colliders));
        self.state.recovery.iter().for_each(|recovery| recovery.accelerate(self.body, environment.colliders));
        let is_carried = is_homing || self.state.grab.is_some() || self.state.recovery.is_some();
        if is_carried {
            self.state.drive = Drive::default();
        }
        let (righting, is_supported) = (self.righting(), has_footing(self.body) || self.state.acting.is_carried);
        let push = self.state.drive.steer(gait, controls, righting, is_supported, self.body);
        if (!self.state.drive.is_idle() || righting == Righting::Always) && self.state.recovery.is_none() {
            let size = Vec3::splat(self.body.lattice().size().y).max(self.body.lattice().size());
            self.body.accelerate(|body, particle| {
                push.at(body.positions()[particle] - body.fit().centre, body.rest()[particle] / size)
            });
        }
        self.state.slick_ticks = self.state.slick_ticks.saturating_sub(1);
        let is_loose = self.state.recovery.is_some() || self.state.acting.is_playing() || self.state.slick_ticks > 0;
        let is_gliding = push.is_gliding || self.body.touches().shoved || self.is_spreading_foot() || is_loose;
        let is_tacky =
            self.state.tacky_ticks > 0 && self.state.rebound_ticks == 0 && !(is_carried || is_loose || push.is_leaping);
        let friction = settings.friction * if is_gliding { GLIDING_GRIP } else { 1.0 };
        self.body.grip = Grip {
            floors: friction,
            bodies: friction * (1.0 + CLING * settings.tack),
            walls: 0.0,
            tack: if is_tacky { settings.tack * FULL_TACK } else { 0.0 },
        };
    }

    fn righting(&self) -> Righting {
        match &self.state.form.figure {
            None => Righting::WhenToppled,
            Some(figure) if figure.is_piece() => Righting::Never,
            Some(_) => Righting::Always,
        }
    }

    /// A hard landing can fold the foot under a soft slime, where friction would keep it for good.
    fn is_spreading_foot(&self) -> bool {
        // Without friction it would slide off an edge.
        let is_free = !(self.body.touches().pressed || self.body.touches().edge) && self.state.grab.is_none();
        // A fold at one corner hardly adds to the distortion of the whole.
        let is_folded = || self.body.distortion() > SAGGING_DISTORTION || self.body.has_tight_corner();
        is_free && (1..SPREADING_TICKS).contains(&self.state.calm_ticks) && is_folded()
    }

    /// Its footing is that of the collider which bears most of its weight.
    fn feel_ground(&mut self, colliders: View) {
        if has_footing(self.body) {
            let bearing = self.body.impulses().as_slice().iter().filter(|on| on.linear.y < 0.0);
            let ground = bearing.min_by(|a, b| a.linear.y.total_cmp(&b.linear.y)).map(|on| colliders.get(on.collider));
            // Only the walls have no friction at all, and nothing stands on those.
            let friction = ground.map(|ground| ground.friction).filter(|&friction| friction > 0.0);
            self.state.footing = friction.map_or(Footing::FIRM, Footing);
        }
    }

    /// Whether it is slowly and steadily rolling off the bodies that it lies on. Damping that would not stop it, but would
    /// draw a tumble of a second out to a creep of half a minute.
    fn is_slipping_off(&self) -> bool {
        let (drift, velocity) = (self.state.drift, self.body.fit().velocity);
        let is_slow = velocity.length() < CALM_SPEED;
        self.body.touches().pressed && is_slow && drift.length() > SLIPPING_SPEED && drift.dot(velocity) > 0.0
    }

    /// Damps the rigid motion while the slime is left to itself on the ground, where rocking and bobbing are mostly
    /// rigid and would go on for many seconds.
    fn settle_on_ground(&mut self, top_speed: f32) {
        let is_going_over = is_tipping(self.body) || self.is_slipping_off();
        if has_footing(self.body) && !(self.body.touches().shoved || is_going_over || self.is_busy()) {
            let kept = |rate: f32| libm::expf(-rate * DT);
            // In a pile, some particle is always trembling.
            let speed = if self.body.touches().pressed { self.body.kinetic_energy().sqrt() } else { top_speed };
            let calm = (1.0 - speed / CALM_SPEED).max(0.0);
            self.body.add_motion(Vec3::ZERO, self.body.fit().spin * (kept(ROCKING_DAMPING) - 1.0));
            self.body.slow_down(kept(GROUND_DAMPING * self.state.footing.traction() + CALM_DAMPING * calm));
        }
    }

    /// On a trampoline it squashes as anywhere else, and is thrown back up from the bottom of that.
    fn bounce(&mut self, before: &Before, colliders: View) {
        let touches = self.body.touches();
        let presses = |on: &Impulse| colliders.get(on.collider).give > 0.0 && -on.linear.y > on.linear.xz().length();
        let is_on_trampoline = touches.ground && self.body.impulses().as_slice().iter().any(presses);
        self.state.landing_speed =
            if is_on_trampoline { self.state.landing_speed.max(-before.velocity.y) } else { 0.0 };
        let (rise, [slowest, fastest]) = (self.body.fit().velocity.y, BOUNCING_SPEEDS);
        let wanted = self.state.landing_speed * if before.is_jumping { JUMPING_BOUNCE } else { BOUNCE };
        if rise >= 0.0 && wanted > slowest && self.state.grab.is_none() {
            self.body.add_motion(Vec3::Y * (wanted.min(fastest) - rise).max(0.0), Vec3::ZERO);
            (self.state.landing_speed, self.state.tacky_ticks) = (0.0, 0);
        }
    }

    fn shed_droplets(&mut self, settings: &SlimeSettings) {
        let (scale, centre) = (self.body.lattice().scale.sqrt(), self.centre());
        for impact in &self.body.touches().impacts {
            let speed = -impact.velocity.dot(impact.normal);
            let is_hard = speed > settings.droplet_threshold && self.body.lattice().is_on_surface(impact.particle);
            if is_hard && self.state.random.random::<f32>() < settings.droplet_chance {
                let outward = (impact.position - centre).reject_from_normalized(impact.normal).normalize_or_zero();
                self.state.droplets.shed(impact.position, impact.normal, outward, speed, scale, &mut self.state.random);
            }
        }
    }
}
