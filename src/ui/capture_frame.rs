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

/// The lens with which a whole uncropped picture can be seen in a space of this size.
pub(super) fn lens_to_fit(status: &Status, free: Vec2) -> Lens {
    let [picture, free] = [capture_size(status), free.max(Vec2::ONE)].map(|size| Lens::default().half_size(size));
    Lens { reach: ROOM * (picture / free).max_element(), ..Lens::default() }
}

impl CaptureFrame {
    pub(super) fn show(&mut self, ui: &Ui, free: Rect, status: &Status, view: &View) {
        let size = capture_size(status);
        let lens = if status.settings.capture.crop { self.recent_extent(status).lens(size) } else { Lens::default() };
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

    fn recent_extent(&mut self, status: &Status) -> Extent {
        let (settings, tick) = (status.settings, status.frame.tick);
        let memory = (settings.capture.seconds * TICK_RATE as f32) as u64;
        // A paused scene is framed as a still picture of it would be.
        if self.camera != settings.camera || status.health.pace.is_paused {
            self.camera.clone_from(&settings.camera);
            self.history.clear();
        }
        self.history.retain(|&(then, _)| then < tick && tick - then < memory);
        self.history.push_back((tick, Extent::of_subject(status.frame, settings.followed_parts(), status.camera, 0.0)));
        self.history.iter().map(|&(_, extent)| extent).fold(Extent::EMPTY, Extent::union)
    }
}
