//! What stands still under the pointer: a block, a prop, the volume or the floor.

use glam::{IVec3, Vec3};

use crate::blocks::{Block, Cells, Direction};
use crate::physics::contact::Aabb;
use crate::scene::camera::View;
use crate::scene::frame::{Frame, Geometry, Part};
use crate::scene::peephole::Peephole;
use crate::scene::ray::Ray;
use crate::scene::sight::Sight;

/// What is further than this many times the camera's distance counts as sky.
const FURTHEST: f32 = 4.0;
/// The pointer reaches at least this far, however near the camera is.
const LEAST_REACH: f32 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::ui) struct Aim {
    pub(in crate::ui) point: Vec3,
    /// The way that the surface faces most.
    pub(in crate::ui) side: Direction,
    /// The cell of the block, if it is a block.
    pub(super) cell: Option<IVec3>,
}

impl Aim {
    /// It goes through still water, and through whatever has been faded or cut away for the camera.
    pub(in crate::ui) fn along(frame: &Frame, view: &View, ray: Ray) -> Option<Self> {
        let reach = (FURTHEST * view.camera.eye.distance(view.camera.focus)).max(LEAST_REACH);
        let (sight, peephole) = (Sight::new(frame, view.camera), Peephole::new(frame, view.camera));
        let props = frame.items.iter().filter(|item| matches!(item.part, Part::Scenery | Part::Landscape));
        let props = props.filter_map(|item| match &item.geometry {
            Geometry::Surface(surface) => ray.hits_surface(surface).map(|(along, normal)| (ray.at(along), normal)),
            _ => None,
        });
        let props = props.filter(|&(point, normal)| !sight.sees_through(point - normal * 1e-3));
        let volume = frame.volume.as_ref().and_then(|volume| volume.mesh.pick(ray));
        let floor = ray
            .hits_plane(Vec3::ZERO, Vec3::Y)
            .filter(|&along| along < reach)
            .map(|along| (ray.at(along).with_y(0.0), Vec3::Y));
        let others = props.chain(volume).chain(floor).map(|(point, normal)| Self {
            point,
            side: Direction::nearest(normal),
            cell: None,
        });
        let is_wanted = |block: &Block, point: Vec3| !block.family().is_fluid() && !peephole.hides(point);
        let block = frame.blocks.grid.cast(ray.origin, ray.direction, reach, is_wanted);
        let block = block.map(|hit| Self { point: ray.at(hit.distance), side: hit.side, cell: Some(hit.cell) });
        block
            .into_iter()
            .chain(others)
            .min_by(|a, b| a.point.distance(ray.origin).total_cmp(&b.point.distance(ray.origin)))
    }

    /// Whether a whole block that cannot be seen through stands between the eye and a point.
    pub(in crate::ui) fn is_walled_off(frame: &Frame, view: &View, point: Vec3) -> bool {
        let (peephole, (direction, length)) =
            (Peephole::new(frame, view.camera), (point - view.camera.eye).normalize_and_length());
        let is_wall = |block: &Block, at: Vec3| block.is_whole() && !block.is_clear() && !peephole.hides(at);
        frame.blocks.grid.cast(view.camera.eye, direction, length, is_wall).is_some()
    }

    /// Where a block would go. On a prop that lies off the grid, it is the cell that has most of its room outside that.
    pub(super) fn next_cell(&self) -> IVec3 {
        self.cell.map_or_else(
            || (self.point + self.side.normal() * 0.499).floor().as_ivec3(),
            |cell| cell + self.side.step(),
        )
    }

    /// The side of that cell which lies against what is aimed at.
    pub(super) fn footprint(&self) -> Aabb {
        let (mut bounds, axis) = (Aabb::from(Cells::between(self.next_cell(), self.next_cell())), self.side.axis());
        (bounds.min[axis], bounds.max[axis]) = (self.point[axis], self.point[axis]);
        bounds
    }
}
