//! Colours and spacing: dark slate, with the slime's green.

use egui::{Color32, CornerRadius, FontId, TextStyle, vec2};

pub(super) const ACCENT: Color32 = Color32::from_rgb(128, 214, 106);
pub(super) const WARNING: Color32 = Color32::from_rgb(255, 200, 96);
pub(super) const ERROR: Color32 = Color32::from_rgb(255, 128, 116);
/// Behind text that floats over the scene.
pub(super) const SHADE: Color32 = Color32::from_rgba_premultiplied(14, 16, 20, 200);

pub(crate) fn context() -> egui::Context {
    let context = egui::Context::default();
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.spacing.item_spacing = vec2(5.0, 5.0);
        style.spacing.button_padding = vec2(6.0, 3.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.indent = 14.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));

        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(27, 30, 37);
        visuals.window_fill = Color32::from_rgb(33, 37, 45);
        visuals.extreme_bg_color = Color32::from_rgb(18, 20, 25);
        visuals.selection.bg_fill = Color32::from_rgb(66, 132, 62);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        visuals.indent_has_left_vline = false;
        visuals.weak_text_alpha = 0.7;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_gray(208);
        widgets.inactive.fg_stroke.color = Color32::from_gray(225);
        for (widget, grey) in [(&mut widgets.inactive, 50), (&mut widgets.hovered, 68), (&mut widgets.active, 80)] {
            widget.bg_fill = Color32::from_rgb(grey, grey + 5, grey + 16);
            widget.weak_bg_fill = widget.bg_fill;
            widget.corner_radius = CornerRadius::same(3);
        }
    });
    context
}

/// A card that floats over the scene.
pub(super) fn card() -> egui::Frame {
    egui::Frame::new().fill(SHADE).corner_radius(5).inner_margin(egui::Margin::symmetric(10, 6))
}
