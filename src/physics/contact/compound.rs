//! Colliders of many simple parts: triangle meshes and grids of blocks.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Mat3, Quat, UVec3, Vec3};

use super::shapes::outer;
use super::{Aabb, BoundsTree, OrientedBox, Shape, Triangle, merge_cells};

/// Two triangles make a ridge when the ways from their edge into them add up to this, which is a fold of 20 degrees.
const LEAST_FOLD: f32 = 0.35;

/// The parts where they were described. Every placement of a compound shares them.
#[derive(Debug)]
struct Parts {
    shapes: Vec<Shape>,
    tree: BoundsTree,
    centre: Vec3,
    spread: Mat3,
}

#[derive(Clone, Debug)]
pub(crate) struct Compound {
    parts: Arc<Parts>,
    /// Where the box around the parts has been put.
    frame: OrientedBox,
}

impl Compound {
    /// `spread` is given the box around the shapes, and gives what `Shape::spread` does.
    fn new(shapes: Vec<Shape>, spread: impl FnOnce(&[Shape], OrientedBox) -> Mat3) -> Self {
        let tree = BoundsTree::new(shapes.iter().map(Shape::bounds).enumerate());
        let frame = OrientedBox::from(shapes.iter().fold(Aabb::EMPTY, |bounds, shape| bounds.union(&shape.bounds())));
        Self { parts: Arc::new(Parts { spread: spread(&shapes, frame), shapes, tree, centre: frame.centre }), frame }
    }

    /// A mesh of one or more triangles, which need not be closed or wound alike.
    pub(crate) fn mesh(triangles: &[[Vec3; 3]]) -> Self {
        let mut edges: BTreeMap<[[u32; 3]; 2], Vec<(usize, usize)>> = BTreeMap::new();
        for (index, corners) in triangles.iter().enumerate() {
            for edge in 0..3 {
                let mut ends = [edge, (edge + 1) % 3].map(|end| (corners[end] + 0.0).to_array().map(f32::to_bits));
                ends.sort_unstable();
                edges.entry(ends).or_default().push((index, edge));
            }
        }
        let mut ridges = vec![[Vec3::ZERO; 3]; triangles.len()];
        for sharers in edges.values() {
            let inward: Vec3 = sharers.iter().map(|&(index, edge)| way_inward(triangles[index], edge)).sum();
            if inward.length() > LEAST_FOLD {
                ridges[sharers[0].0][sharers[0].1] = -inward.normalize();
            }
        }
        let is_closed = edges.values().all(|sharers| sharers.len().is_multiple_of(2));
        let shapes =
            triangles.iter().zip(ridges).map(|(&corners, ridges)| Shape::Triangle(Triangle { corners, ridges }));
        Self::new(shapes.collect(), |_, frame| {
            spread_within(triangles, frame.centre).filter(|_| is_closed).unwrap_or_else(|| frame.spread())
        })
    }

    /// A grid of cubes with an edge of `cell`, of which one or more are solid. X runs fastest, then Y, then Z.
    pub(crate) fn blocks(is_solid: Vec<bool>, size: UVec3, origin: Vec3, cell: f32) -> Self {
        let boxes = merge_cells(is_solid, size).iter().map(|own| Shape::Aabb(own.scaled(cell).moved(origin))).collect();
        Self::new(boxes, |boxes, frame| {
            let (sum, volume) =
                boxes.iter().filter_map(Shape::as_box).fold((Mat3::ZERO, 0.0), |(sum, volume), part| {
                    let (own, arm) = (part.half_extents.element_product(), part.centre - frame.centre);
                    (sum + (part.spread() + outer(arm, arm)) * own, volume + own)
                });
            sum / volume
        })
    }

    pub(crate) fn frame(&self) -> OrientedBox {
        self.frame
    }

    pub(super) fn placed(&self, frame: OrientedBox) -> Self {
        Self { parts: Arc::clone(&self.parts), frame }
    }

    pub(super) fn spread(&self) -> Mat3 {
        let axes = Mat3::from_quat(self.frame.rotation);
        axes * self.parts.spread * axes.transpose()
    }

    /// Calls `visit` with the number and the shape of each part that may reach into `region`.
    pub(super) fn parts_in(&self, region: &Aabb, mut visit: impl FnMut(usize, Shape)) {
        let (Parts { shapes, tree, centre, .. }, bounds) = (&*self.parts, self.frame.bounds().grown(1.0));
        let region = Aabb { min: region.min.max(bounds.min), max: region.max.min(bounds.max) };
        if region.min.cmpgt(region.max).any() {
            return;
        }
        let turn = self.frame.rotation;
        let local = OrientedBox {
            centre: *centre + self.frame.local(region.centre()),
            rotation: turn.inverse(),
            ..region.into()
        };
        tree.overlapping(&local.bounds(), &mut |part| {
            let arm = shapes[part].centre() - *centre;
            let swing = if turn == Quat::IDENTITY { Vec3::ZERO } else { turn * arm - arm };
            visit(part, shapes[part].displaced(self.frame.centre - *centre + swing, turn));
        });
    }
}

/// The unit vector that leads squarely from an edge into its triangle.
fn way_inward(corners: [Vec3; 3], edge: usize) -> Vec3 {
    let [from, to, apex] = [0, 1, 2].map(|step| corners[(edge + step) % 3]);
    (apex - from).reject_from(to - from).normalize_or_zero()
}

/// The spread about `centre` of what a closed mesh holds, summed over the tetrahedra that its triangles make with that.
fn spread_within(triangles: &[[Vec3; 3]], centre: Vec3) -> Option<Mat3> {
    let (sum, volume) = triangles.iter().fold((Mat3::ZERO, 0.0), |(sum, volume), corners| {
        let [a, b, c] = corners.map(|corner| corner - centre);
        let own = a.dot(b.cross(c));
        (sum + (outer(a, a) + outer(b, b) + outer(c, c) + outer(a + b + c, a + b + c)) * (own / 20.0), volume + own)
    });
    Some(sum / volume).filter(|spread| spread.is_finite() && spread.determinant() > 0.0)
}
