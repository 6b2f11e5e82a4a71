//! The outline of what a saved picture will hold, over the scene.

use std::collections::VecDeque;

use egui::{Color32, Rect, Ui};
use glam::Vec2;

use super::sculpt::on_screen;
use super::{Status, theme};
use crate::characters::TICK_RATE;
use crate::scene::camera::{CameraSettings, Lens, View};
use crate::scene::framing::Extent;

/// The scene draws back by this much more than it must, so that the outline is not on the window's edge.
const ROOM: f32 = 1.05;
const SHADE: Color32 = Color32::from_black_alpha(120);

/// The motion to come is not known, so a crop is shown as it would be for the motion that has just been.
#[derive(Default)]
pub(super) struct CaptureFrame {
    /// Where the subject was at each tick that was shown, for as long back as an animation lasts.
    history: VecDeque<(u64, Extent)>,
    camera: CameraSettings,
}

fn capture_size(status: &Status) -> Vec2 {
    Vec2::new(status.settings.capture.width as f32, status.settings.capture.height as f32)
}

/// The lens with which a space of this size shows all of a `picture`, and all that an uncropped one would hold.
pub(super) fn lens_to_fit(picture: Lens, status: &Status, free: Vec2) -> Lens {
    let [uncropped, free] = [capture_size(status), free.max(Vec2::ONE)].map(|size| Lens::default().half_size(size));
    let needed = uncropped.max(picture.centre.abs() + picture.half_size(capture_size(status)));
    Lens { reach: ROOM * (needed / free).max_element(), ..Lens::default() }
}

/// Outlines the picture that is taken through `lens`, and shades the rest.
pub(super) fn show(ui: &Ui, free: Rect, lens: Lens, status: &Status, view: &View) {
    let size = capture_size(status);
    let corner = |sign: f32| on_screen(ui, view, view.camera.point_at(lens.centre + sign * lens.half_size(size)));
    let Some((one, other)) = corner(-1.0).zip(corner(1.0)) else { return };
    let (frame, painter) = (Rect::from_two_pos(one, other), ui.painter_at(free));
    let beside = [
        frame.with_min_x(free.left()).with_max_x(frame.left()),
        frame.with_min_x(frame.right()).with_max_x(free.right()),
    ];
    for outside in [free.with_max_y(frame.top()), free.with_min_y(frame.bottom())].into_iter().chain(beside) {
        if outside.is_positive() {
            painter.rect_filled(outside, 0.0, SHADE);
        }
    }
    painter.rect_stroke(frame, 0.0, (1.5, theme::ACCENT), egui::StrokeKind::Outside);
    let (text, font) = (format!("{} × {}", size.x, size.y), egui::FontId::proportional(12.0));
    painter.text(frame.left_top() - egui::vec2(0.0, 4.0), egui::Align2::LEFT_BOTTOM, text, font, Color32::WHITE);
}

impl CaptureFrame {
    /// The lens through which a picture would be taken now.
    pub(super) fn lens(&mut self, status: &Status) -> Lens {
        if status.settings.capture.crop {
            self.recent_extent(status).lens(capture_size(status))
        } else {
            Lens::default()
        }
    }

    fn recent_extent(&mut self, status: &Status) -> Extent {
        let (settings, tick) = (status.settings, status.frame.tick);
        let memory = (settings.capture.seconds * TICK_RATE as f32) as u64;
        // A paused scene is framed as a still picture of it would be.
        if self.camera != settings.camera || status.health.pace.is_paused {
            self.camera.clone_from(&settings.camera);
            self.history.clear();
        }
        self.history.retain(|&(then, _)| then < tick && tick - then < memory);
        self.history.push_back((tick, Extent::of_subject(status.frame, status.camera, capture_size(status), 0.0)));
        self.history.iter().map(|&(_, extent)| extent).fold(Extent::EMPTY, Extent::union)
    }
}
