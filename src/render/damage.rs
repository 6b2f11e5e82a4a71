//! Finding the parts of the interface that differ between two passes of egui.

use egui::epaint::ClippedShape;
use egui::{Pos2, Rect};
use glam::UVec2;

/// Edges are feathered by up to this much, in points.
pub(super) const FEATHER: f32 = 2.0;
/// More rectangles than this are painted as one.
const MOST_RECTS: usize = 6;

/// All that a shape may paint.
pub(super) fn extent(shape: &ClippedShape) -> Rect {
    let bounds = shape.transform_after_tessellation * shape.shape.visual_bounding_rect();
    bounds.expand(FEATHER).intersect(shape.clip_rect)
}

/// Rectangles that do not overlap, and that together hold all that has to be painted again.
#[derive(Default)]
pub(super) struct Damage(Vec<Rect>);

impl Damage {
    pub(super) fn add(&mut self, mut rect: Rect) {
        if !rect.is_positive() {
            return;
        }
        // With a gap, so that they still do not overlap once they are rounded out to pixels.
        while let Some(index) = self.0.iter().position(|other| other.expand(FEATHER).intersects(rect)) {
            rect = rect.union(self.0.swap_remove(index));
        }
        if self.0.len() == MOST_RECTS {
            rect = self.0.drain(..).fold(rect, Rect::union);
        }
        self.0.push(rect);
    }

    /// Adds whatever lies in `area` and is painted differently by the two lists.
    pub(super) fn compare(&mut self, old: &[ClippedShape], new: &[ClippedShape], area: Rect) {
        let [old, new] = [old, new].map(|shapes| {
            shapes.iter().filter(|shape| extent(shape).intersect(area).is_positive()).collect::<Vec<_>>()
        });
        // Where shapes come or go, those before them still match from the start, and those after from the end.
        let shortest = old.len().min(new.len());
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        for index in 0..old.len().max(new.len()) - tail.min(shortest) {
            let [before, after] = [&old, &new].map(|shapes| shapes[..shapes.len() - tail].get(index));
            if before != after {
                before.into_iter().chain(after).for_each(|shape| self.add(extent(shape).intersect(area)));
            }
        }
    }

    /// Each is rounded to whole pixels of a picture of `size`. The feathered rim of a shape's extent leaves room for that.
    pub(super) fn in_pixels(self, pixels_per_point: f32, size: UVec2) -> Vec<Rect> {
        let picture = Rect::from_min_max(Pos2::ZERO, Pos2::new(size.x as f32, size.y as f32));
        let rects = self.0.into_iter().map(|rect| rect * pixels_per_point);
        let rounded = rects.map(|rect| Rect::from_min_max(rect.min.round(), rect.max.round()).intersect(picture));
        rounded.filter(Rect::is_positive).collect()
    }
}
