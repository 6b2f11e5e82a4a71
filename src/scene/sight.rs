//! Fading whatever stands between the camera and its subject, so that the camera never has to move for it.
//!
//! The fade depends only on where things are, so it is smooth as they move and the same in a saved picture.

use glam::Vec3;

use super::camera::Camera;
use super::frame::{Frame, Item, Part};
use crate::physics::contact::Aabb;

/// What is left of something that stands squarely in the way.
const LEAST_OPACITY: f32 = 0.11;
/// A character is the subject if it is within this share of the camera's distance from the focus.
const SUBJECT_REACH: f32 = 0.4;
/// The line of sight is kept clear to this radius, in blocks. A wall just under the eye would otherwise fill the view.
const CLEAR_RADIUS: f32 = 1.4;
/// It narrows to nothing over this length next to the subject, so that what the subject touches does not fade.
const TAPER: f32 = 7.0;
/// An obstacle fades fully while it comes this much farther into the line of sight.
const FADE_DEPTH: f32 = 0.25;
const SEARCH_STEPS: usize = 24;

/// The obstacles that are in the way, and what is left of each.
pub(crate) struct Sight(Vec<(Aabb, f32)>);

impl Sight {
    pub(crate) fn new(frame: &Frame, camera: Camera) -> Self {
        let subject = subject(frame, camera);
        let faded = frame.obstacles.iter().filter(|block| distance(block, subject) > 0.0).filter_map(|&block| {
            let share = (intrusion(&block, subject, camera.eye) / FADE_DEPTH).clamp(0.0, 1.0);
            (share > 0.0).then_some((block, 1.0 - (1.0 - LEAST_OPACITY) * share * share * (3.0 - 2.0 * share)))
        });
        Self(faded.collect())
    }

    /// Whether a point is within an obstacle that has faded by more than half.
    pub(crate) fn sees_through(&self, point: Vec3) -> bool {
        self.0.iter().any(|(block, opacity)| *opacity < 0.5 && distance(block, point) < 0.0)
    }

    /// An item fades with the obstacle that holds its anchor.
    pub(crate) fn opacity(&self, item: &Item) -> f32 {
        let holding = self.0.iter().filter(|(block, _)| {
            distance(block, item.anchor) < 0.0 && !is_character(item) && !matches!(item.part, Part::Pool | Part::Blocks)
        });
        holding.map(|&(_, opacity)| opacity).fold(1.0, f32::min)
    }
}

fn is_character(item: &Item) -> bool {
    matches!(item.part, Part::Slime | Part::SlimeCape | Part::Player | Part::Cape | Part::Double)
}

/// The camera looks a little over a character, and trails it.
fn subject(frame: &Frame, Camera { eye, focus }: Camera) -> Vec3 {
    let characters = frame.items.iter().filter(|item| is_character(item));
    let near = characters.map(|item| item.anchor).filter(|at| at.distance(focus) < SUBJECT_REACH * eye.distance(focus));
    near.min_by(|a, b| a.distance(focus).total_cmp(&b.distance(focus))).unwrap_or(focus)
}

/// Negative inside the block.
fn distance(block: &Aabb, point: Vec3) -> f32 {
    let beyond = (block.min - point).max(point - block.max);
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
}

/// How far a block reaches into the line of sight. That is concave along the line, so a ternary search finds it.
fn intrusion(block: &Aabb, subject: Vec3, eye: Vec3) -> f32 {
    let at = |along: f32| CLEAR_RADIUS * (along / TAPER).min(1.0) - distance(block, subject.move_towards(eye, along));
    let (mut near, mut far) = (0.0, subject.distance(eye));
    for _ in 0..SEARCH_STEPS {
        let third = (far - near) / 3.0;
        if at(near + third) < at(far - third) { near += third } else { far -= third }
    }
    at(near)
}
