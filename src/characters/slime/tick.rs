//! The order of the slime's tick: what pushes it, the soft body's step, and what follows from that.

use glam::Vec3;
use rand::RngExt;

use super::drive::Drive;
use super::{GRAVITY, Slime, SlimeSettings};
use crate::characters::controls::Controls;
use crate::characters::{DT, SLIMES, Surroundings};
use crate::physics::colliders::Motion;
use crate::physics::soft_body::{self, Grip};

/// The share of its friction that is left while it glides, is shoved, or spreads its foot.
const GLIDING_GRIP: f32 = 0.1;
/// It spreads its foot for this many ticks after it has calmed down, if it is more distorted than its weight explains.
const SPREADING_TICKS: u32 = 60;
const SAGGING_DISTORTION: f32 = 0.025;
/// While it lies on the ground, these rates damp its spin and all its motion, per second. The last is added as its
/// fastest particle slows from the calm speed to none, which cuts a wobble's long, faint tail.
const ROCKING_DAMPING: f32 = 10.0;
const GROUND_DAMPING: f32 = 2.0;
const CALM_DAMPING: f32 = 7.0;
const CALM_SPEED: f32 = 0.6;

impl Slime {
    /// Advances by one tick.
    pub(crate) fn step(&mut self, settings: &SlimeSettings, controls: &Controls, around: Surroundings) {
        let environment = around.environment(SLIMES, GRAVITY);
        self.droplets.step(&environment);
        if Drive::is_asked(controls) || self.is_busy() {
            self.body.wake();
        }
        let shape_before = self.body.best_fit();
        match self.trick {
            Some(trick) => self.trick = self.perform(trick, environment.colliders),
            None if self.body.is_asleep() => {}
            None => self.push(settings, controls),
        }
        let velocity_before = self.body.fit().velocity;
        soft_body::step([&mut self.body], &environment);
        self.motion = Motion::between(&shape_before, &self.body.best_fit(), DT);
        if !self.body.is_asleep() {
            self.calm_ticks = if self.body.top_speed() < CALM_SPEED { self.calm_ticks.saturating_add(1) } else { 0 };
            self.limit_rebound(velocity_before);
            self.settle_on_ground();
            self.free_if_snagged(Drive::is_asked(controls), environment.colliders);
            self.shed_droplets(settings);
            self.easing.advance(self.body.positions());
        }
    }

    fn is_busy(&self) -> bool {
        self.trick.is_some() || self.grab.is_some() || self.easing.positions().is_some() || !self.drive.is_idle()
    }

    /// Gives the body what the keys and the mouse ask of it in this tick.
    fn push(&mut self, settings: &SlimeSettings, controls: &Controls) {
        if let Some(grab) = &self.grab {
            self.drive = Drive::default();
            grab.accelerate(&mut self.body);
        }
        let push = self.drive.steer(settings, controls, &self.body);
        self.body.accelerate(|body, particle| {
            push.at(body.positions()[particle] - body.fit().centre, body.lattice().rest[particle].y)
        });
        let is_gliding = push.gliding || self.body.touches().shoved || self.is_spreading_foot();
        self.body.grip = Grip { floors: settings.friction * if is_gliding { GLIDING_GRIP } else { 1.0 }, walls: 0.0 };
    }

    /// A hard landing can fold the foot under a soft slime, where friction would keep it for good.
    fn is_spreading_foot(&self) -> bool {
        (1..SPREADING_TICKS).contains(&self.calm_ticks) && self.body.distortion() > SAGGING_DISTORTION
    }

    /// Damps the rigid motion while the slime is left to itself on the ground, where rocking and bobbing are mostly
    /// rigid and would go on for many seconds.
    fn settle_on_ground(&mut self) {
        if self.body.touches().ground && !self.body.touches().pressed && self.drive.is_idle() {
            let kept = |rate: f32| (-rate * DT).exp();
            let calm = (1.0 - self.body.top_speed() / CALM_SPEED).max(0.0);
            self.body.add_motion(Vec3::ZERO, self.body.fit().spin * (kept(ROCKING_DAMPING) - 1.0));
            self.body.slow_down(kept(GROUND_DAMPING + CALM_DAMPING * calm));
        }
    }

    fn shed_droplets(&mut self, settings: &SlimeSettings) {
        for impact in &self.body.touches().impacts {
            let speed = -impact.velocity.dot(impact.normal);
            let is_hard = speed > settings.droplet_threshold && self.body.lattice().is_on_surface(impact.particle);
            if is_hard && self.random.random::<f32>() < settings.droplet_chance {
                let outward =
                    (impact.position - self.centre()).reject_from_normalized(impact.normal).normalize_or_zero();
                self.droplets.shed(impact.position, impact.normal, outward, speed, &mut self.random);
            }
        }
    }
}
