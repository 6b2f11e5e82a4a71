//! The slime in liquid. The liquid meets its best-fit box, and the load on that box moves the whole lattice.

use glam::Vec3;

use super::{GRAVITY, Slime, Slimes};
use crate::characters::{DT, PhysicsSettings};
use crate::physics::colliders::{Collider, Shape};
use crate::physics::liquid::{Liquid, Load};

/// While it is wholly wet, these rates damp its rise and fall and its spin, per second. They stand for the eddies that
/// are too small for the particles.
const BOBBING_DAMPING: f32 = 2.5;
const SPIN_DAMPING: f32 = 4.0;
/// Once this share of it is wet, it steers and jumps as it does on the ground.
const SWIMMING_WETNESS: f32 = 0.25;
/// It counts as coming to rest once it is slower than this.
const CALM_SPEED: f32 = 0.5;
/// In liquid that sleeps, it keeps this share of its velocity in each tick.
const KEPT_WHILE_BECALMED: f32 = 0.85;

impl Slimes {
    /// Takes up the liquid's loads before a step. Each is numbered by its slime's id. `gravity` is the liquid's.
    pub(crate) fn float(&mut self, liquid: &Liquid, gravity: Vec3, physics: &PhysicsSettings) {
        for slime in &mut self.all {
            if let Some(load) = liquid.loads().iter().find(|load| load.collider == slime.id() as usize) {
                slime.float(load, liquid, gravity, physics);
            }
        }
    }
}

impl Slime {
    /// What the liquid meets.
    pub(crate) fn hull(&self) -> Collider {
        Collider::moving(Shape::Box(self.body.best_fit()), self.motion)
    }

    fn float(&mut self, load: &Load, liquid: &Liquid, gravity: Vec3, physics: &PhysicsSettings) {
        let (size, weight) = (self.body.lattice().scale, Vec3::NEG_Y * (GRAVITY * physics.gravity));
        let (is_grounded, wetness) = (self.body.touches().ground, (load.wet_area / (6.0 * size * size)).min(1.0));
        if wetness > SWIMMING_WETNESS && !self.body.is_asleep() {
            self.body.note_footing();
        }
        if !liquid.is_asleep() {
            self.body.wake();
        } else if self.body.is_asleep() {
            return;
        } else if !is_grounded {
            // The last load was nearly its weight. Any difference would move it, and wake the liquid for ever.
            self.body.slow_down(KEPT_WHILE_BECALMED);
            return self.body.accelerate(|_, _| -weight);
        }
        let fit = *self.body.fit();
        let calm = liquid.calm() * (1.0 - fit.velocity.length() / CALM_SPEED).max(0.0);
        let density = self.body.mass() / size.powi(3);
        let [linear, angular] = load.accelerations(&self.body.best_fit(), density, [weight, gravity], calm);
        let linear = linear - Vec3::Y * (fit.velocity.y * BOBBING_DAMPING * wetness);
        let angular = angular - fit.spin * (SPIN_DAMPING * wetness).min(DT.recip());
        self.body.accelerate(|body, particle| linear + angular.cross(body.positions()[particle] - fit.centre));
    }
}
