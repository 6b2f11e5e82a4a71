//! A coarse picture of the liquid in a small region, for whatever is dragged by it and is too thin to push it aside.

use glam::{IVec3, Vec3, Vec3A, Vec4, Vec4Swizzles};

use super::{Liquid, scaled};
use crate::physics::colliders::Block;

/// Nodes are at least this many spacings apart, and further if there would be more than this many along an axis.
const FINEST_CELL: f32 = 2.0;
const MOST_CELLS: f32 = 32.0;
/// How quickly a person who is right under takes on the liquid's velocity, per second: in the thinnest liquid, and
/// besides for each root of its viscosity.
const THIN_DRAG: f32 = 16.0;
const VISCOUS_DRAG: f32 = 70.0;

/// The liquid's momentum and its amount at a point, as shares of those right under. A mean of these is one too.
pub(crate) type Current = Vec4;

#[derive(Clone, Debug)]
pub(crate) struct Flow {
    /// The first node and the distance between nodes, in metres.
    origin: Vec3,
    cell: f32,
    size: IVec3,
    nodes: Vec<Current>,
    drag_rate: f32,
}

impl Liquid {
    /// The liquid in a region, if there is any.
    pub(crate) fn flow_in(&self, region: &Block) -> Option<Flow> {
        let cell = (FINEST_CELL * self.spacing).max((region.max - region.min).max_element() / MOST_CELLS);
        let (origin, end) = (((region.min / cell).floor() - 1.0) * cell, ((region.max / cell).ceil() + 1.0) * cell);
        let covered = scaled(Block { min: origin, max: end }, self.spacing.recip());
        if !covered.overlaps(&self.bounds.grown(1.0)) {
            return None;
        }
        let (min, max): (Vec3A, Vec3A) = (covered.min.into(), covered.max.into());
        let within =
            self.particles.iter().filter(|particle| (particle.place().cmpgt(min) & particle.place().cmplt(max)).all());
        let (mut within, size) = (within.peekable(), ((end - origin) / cell).round().as_ivec3() + 1);
        within.peek()?;
        let drag_rate = THIN_DRAG + VISCOUS_DRAG * self.material.viscosity.min(1.0).sqrt();
        let mut flow = Flow { origin, cell, size, nodes: vec![Vec4::ZERO; size.element_product() as usize], drag_rate };
        for particle in within {
            let amount = (particle.velocity * self.spacing).extend(1.0) * (self.spacing / cell).powi(3);
            for (node, weight) in flow.corners(particle.position * self.spacing) {
                flow.nodes[node] += amount * weight;
            }
        }
        Some(flow)
    }
}

impl Flow {
    pub(crate) fn at(&self, point: Vec3) -> Current {
        self.corners(point).into_iter().map(|(node, weight)| self.nodes[node] * weight).sum()
    }

    /// How much a current changes a person's `velocity` in `dt`. It never goes past the current's own.
    pub(crate) fn drag(&self, current: Current, velocity: Vec3, dt: f32) -> Vec3 {
        let rate = self.drag_rate * dt;
        (current.xyz() - velocity * current.w) * (rate / (1.0 + rate * current.w))
    }

    /// The nodes around a point, with their weights. A point beyond the region counts as on its edge.
    fn corners(&self, point: Vec3) -> [(usize, f32); 8] {
        let place = ((point - self.origin) / self.cell).clamp(Vec3::ZERO, (self.size - 1).as_vec3());
        let first = place.as_ivec3().min(self.size - 2);
        let share = place - first.as_vec3();
        std::array::from_fn(|corner| {
            let step = IVec3::splat(corner as i32) >> IVec3::new(0, 1, 2) & 1;
            let (node, weights) = (first + step, Vec3::select(step.cmpeq(IVec3::ONE), share, 1.0 - share));
            ((node.x + (node.y + node.z * self.size.y) * self.size.x) as usize, weights.element_product())
        })
    }
}
