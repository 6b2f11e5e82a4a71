//! Where the subject lies in the picture, for cropping to it.

use glam::{Vec2, Vec3, Vec4Swizzles};

use super::camera::{Camera, Lens};
use super::frame::{Frame, Geometry, Item, Part};

/// Others of a followed character's kind belong to the subject while they are within this many blocks of it.
const COMPANY: f32 = 2.5;
/// The room that is left on each side of the subject, as a share of the picture.
const MARGIN: f32 = 0.03;
/// A crop magnifies by at most this, and takes in at most this far from the focus in the units of a [`Lens`].
const STRONGEST_ZOOM: f32 = 50.0;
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

    /// That of the subject, `lag` ticks before the frame's own. The subject is the character that is drawn as the
    /// `followed` parts or, if there are none, all that a plain background leaves in the picture.
    pub(crate) fn of_subject(frame: &Frame, followed: &[Part], camera: Camera, lag: f32) -> Self {
        let leader = frame.items.iter().find(|item| followed.contains(&item.part));
        let is_subject = |item: &&Item| match leader {
            Some(leader) => followed.contains(&item.part) && item.anchor.distance(leader.anchor) < COMPANY,
            None => !matches!(item.part, Part::Effect | Part::Landscape),
        };
        let (mut extent, project) = (Self::EMPTY, camera.projector());
        let mut add = |point: Vec3| {
            if let Some(at) = project(point).map(|at| at.clamp(Vec2::splat(-WIDEST_REACH), Vec2::splat(WIDEST_REACH))) {
                extent = extent.union(Self { min: at, max: at });
            }
        };
        for item in frame.items.iter().filter(is_subject) {
            for_points(&item.geometry, lag, |point| add(item.placement.transform_point3(point)));
        }
        frame.labels.iter().for_each(|label| add(label.position + Vec3::Y * LABEL_HEIGHT));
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
        Geometry::Flat(sheet) => thinned(&sheet.vertices).for_each(|vertex| visit(vertex.position.extend(0.0))),
        Geometry::Lines(_) => {}
    }
}
