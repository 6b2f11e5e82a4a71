//! What the liquid does to moving colliders, and how a floating body answers it.

use glam::{FloatExt, Vec3};

use crate::physics::colliders::OrientedBox;
use crate::physics::hash::StateHash;

/// In a step, a body moves a layer of liquid this many metres thick along with each wet face. The second is for when
/// all is calm: liquid that is shut in under a body rings, and would keep a lighter one trembling for ever.
const CARRIED_LAYER: f32 = 0.2;
const CALM_CARRIED_LAYER: f32 = 0.9;
/// The underside counts as fully wet once this share of it is.
const WET_ENOUGH: f32 = 0.6;

/// The mean forces on one moving collider during a step, for a liquid of density 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Load {
    /// The number under which the collider was given to the step.
    pub(crate) collider: usize,
    pub(crate) force: Vec3,
    /// About the collider's centre.
    pub(crate) torque: Vec3,
    /// The level forces on it, summed without regard to their direction.
    pub(super) squeeze: f32,
    /// The area that the liquid touches, and that area's share of its underside as seen from below.
    pub(crate) wet_area: f32,
    pub(super) wet_underside: f32,
}

impl Load {
    pub(super) fn add_scaled(&mut self, other: &Self, [force, area, length]: [f32; 3]) {
        self.force += other.force * force;
        self.torque += other.torque * (force * length);
        self.squeeze += other.squeeze * force;
        self.wet_area += other.wet_area * area;
        self.wet_underside += other.wet_underside * area;
    }

    /// The acceleration and the angular acceleration that it gives a box of this `density`, apart from `weight`, which
    /// is the box's own acceleration by gravity. `gravity` is the liquid's. `calm` goes from 0 to 1 as the box and the
    /// liquid both come to rest.
    ///
    /// The load comes a step late, and a light body that took it in full would overshoot ever further. So such a body
    /// is given the inertia of the liquid that it carries along. That slows it, but does not change how deep it floats.
    pub(crate) fn accelerations(
        &self,
        shape: &OrientedBox,
        density: f32,
        [weight, gravity]: [Vec3; 2],
        calm: f32,
    ) -> [Vec3; 2] {
        let size = 2.0 * shape.half_extents;
        let mass = density * size.element_product();
        let inertia = mass.max(CARRIED_LAYER.lerp(CALM_CARRIED_LAYER, calm) * self.wet_area);
        let linear = (self.force_with_seepage(size, gravity) + weight * mass) / inertia - weight;
        let gyration_squared = size.length_squared() / 18.0;
        [linear, self.torque / (inertia * gyration_squared)]
    }

    /// Particles cannot creep under a body that stands on the bottom, as real liquid does, so it would never lift off.
    /// As far as its underside is dry, it is lifted by Archimedes' rule, at the depth that the squeeze shows.
    fn force_with_seepage(&self, size: Vec3, gravity: Vec3) -> Vec3 {
        let (down, strength) = gravity.normalize_and_length();
        if strength == 0.0 {
            return self.force;
        }
        let edge = size.element_sum() / 3.0;
        let depth = (self.squeeze / (2.0 * strength * edge)).sqrt().min(edge);
        let dryness = (1.0 - self.wet_underside / (WET_ENOUGH * edge * edge)).max(0.0);
        let missing_lift = strength * edge * edge * depth + self.force.dot(down);
        // A jet that falls on a body in the open presses it down, and does not squeeze it.
        self.force - down * (missing_lift.max(0.0) * (dryness * 2.0).min(1.0) * (4.0 * depth / edge).min(1.0))
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.collider as u64]);
        hash.add(&[self.force, self.torque, Vec3::new(self.squeeze, self.wet_area, self.wet_underside)]);
    }
}
