//! The player in liquid, which slows a walk and a fall, and is pushed aside by the legs.

use glam::{Vec3, Vec4};

use super::Player;
use crate::characters::DT;
use crate::physics::colliders::{Collider, Motion, OrientedBox, Shape};
use crate::physics::liquid::Liquid;

/// The liquid is felt at these heights above the feet, and on four sides at this distance, clear of the legs.
const FELT_HEIGHTS: [f32; 5] = [0.15, 0.45, 0.8, 1.2, 1.6];
const FELT_DISTANCE: f32 = 0.5;
/// The upright box that pushes the liquid aside.
const HULL_HALF_EXTENTS: Vec3 = Vec3::new(0.25, 0.9, 0.16);

impl Player {
    /// Lets the liquid drag on the player, before a step. It does not hold a jump back, so a pool can be left.
    pub(crate) fn wade(&mut self, liquid: &Liquid) {
        let Some(flow) = liquid.flow_in(&self.bounds().grown(FELT_DISTANCE)) else { return };
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|side| self.feet + side * FELT_DISTANCE);
        let currents = FELT_HEIGHTS.into_iter().flat_map(|height| sides.map(|side| flow.at(side + Vec3::Y * height)));
        let current = currents.sum::<Vec4>() / (sides.len() * FELT_HEIGHTS.len()) as f32;
        let change = flow.drag(current, self.velocity, DT);
        self.velocity += change.with_y(if self.velocity.y < 0.0 { change.y } else { 0.0 });
    }

    /// What the liquid meets.
    pub(crate) fn hull(&self) -> Collider {
        let centre = self.position() + Vec3::Y * HULL_HALF_EXTENTS.y;
        let shape = OrientedBox { centre, half_extents: HULL_HALF_EXTENTS, rotation: self.rotation() };
        Collider::moving(Shape::Box(shape), Motion { velocity: self.travel / DT, spin: Vec3::Y * (self.turn / DT) })
    }
}
