//! Where the subject lies in the picture, for cropping to it.

use glam::{Vec2, Vec3, Vec4Swizzles};

use super::camera::{Camera, Lens};
use super::frame::{Frame, Geometry, Item, Part};

/// The room that is left on each side of the subject, as a share of the picture.
const MARGIN: f32 = 0.03;
/// A crop magnifies by at most this.
const STRONGEST_ZOOM: f32 = 50.0;
/// It takes in at most this far from the focus, in the units of a [`Lens`].
const WIDEST_REACH: f32 = 8.0;
/// Only this many of a larger surface's faces or vertices are looked at. The margin covers the rest.
const MOST_POINTS: usize = 20_000;
/// How far a label's text stands above its point, in blocks.
const LABEL_HEIGHT: f32 = 0.25;

/// A rectangle in the units of a [`Lens`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    min: Vec2,
    max: Vec2,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { min: Vec2::MAX, max: Vec2::MIN };

    /// That of the subject, `lag` ticks before the frame's own, for a picture of this size. The subject is the
    /// character that the camera follows, with any build, or, if there is none, all that a plain background leaves in the picture.
    pub(crate) fn of_subject(frame: &Frame, camera: Camera, size: Vec2, lag: f32) -> Self {
        let is_subject = |item: &&Item| match frame.followed {
            [] => !matches!(item.part, Part::Effect | Part::Landscape),
            followed => followed.contains(&item.part) || (item.part == Part::Blocks && frame.blocks.build.is_some()),
        };
        let (mut extent, project, uncropped) = (Self::EMPTY, camera.projector(), Lens::default().half_size(size));
        let mut add = |at: Vec2| {
            let at = at.clamp(Vec2::splat(-WIDEST_REACH), Vec2::splat(WIDEST_REACH));
            extent = extent.union(Self { min: at, max: at });
        };
        for item in frame.items.iter().filter(is_subject) {
            // What may stray counts only as far as an uncropped picture shows it, so that it never widens the picture.
            let may_stray = item.part == Part::Pool || frame.is_other_slime(item);
            let reach = if may_stray { uncropped } else { Vec2::INFINITY };
            for_points(&item.geometry, lag, |point| {
                let at = project(item.placement.transform_point3(point));
                at.filter(|at| at.abs().cmple(reach).all()).into_iter().for_each(&mut add);
            });
        }
        frame.labels.iter().filter_map(|label| project(label.position + Vec3::Y * LABEL_HEIGHT)).for_each(add);
        extent
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The lens with which it just fits a picture of this size. If it is empty, nothing is cropped.
    pub(crate) fn lens(self, size: Vec2) -> Lens {
        if self == Self::EMPTY {
            return Lens::default();
        }
        let reach = ((self.max - self.min) / 2.0 / Lens::default().half_size(size)).max_element();
        Lens { centre: self.min.midpoint(self.max), reach: (reach / (1.0 - 2.0 * MARGIN)).max(1.0 / STRONGEST_ZOOM) }
    }
}

fn for_points(geometry: &Geometry, lag: f32, mut visit: impl FnMut(Vec3)) {
    fn thinned<T>(all: &[T]) -> impl Iterator<Item = &T> {
        all.iter().step_by(1 + all.len() / MOST_POINTS)
    }
    match geometry {
        Geometry::Unwrapped(moving) => {
            let pairs = moving.mesh.vertices.iter().zip(&moving.motion);
            pairs.for_each(|(vertex, motion)| visit(vertex.position - motion.xyz() * lag));
        }
        Geometry::Surface(surface) => {
            thinned(&surface.quads).flat_map(|quad| quad.corners()).for_each(&mut visit);
            thinned(&surface.triangles.vertices).for_each(|vertex| visit(vertex.position));
        }
        Geometry::Blocks(mesh) => thinned(&mesh.vertices).for_each(|vertex| visit(vertex.position)),
        Geometry::Flat(sheet) => thinned(&sheet.vertices).for_each(|vertex| visit(vertex.position.extend(0.0))),
        Geometry::Lines(_) => {}
    }
}
