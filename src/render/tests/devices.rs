//! Devices that refuse or are lost, and work that must not be done twice.

use anyhow::ensure;
use glam::Vec2;
use image::RgbaImage;

use super::{Easel, scene};
use crate::render::uniforms::MOST_GLOWS;
use crate::render::{Gpu, Offscreen, Overlay};
use crate::scene::camera::{Camera, View};
use crate::world::settings::Settings;
use crate::world::settings::view::Quality;

const PANEL_WIDTH: f32 = 120.0;
const SIZE: Vec2 = Vec2::new(200.0, 160.0);

/// Gives `overlay` a pass of egui with these lines in a panel.
fn show(overlay: &mut Overlay, context: &egui::Context, lines: &[&str]) {
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, SIZE.to_array().into()));
    let mut output = context.run_ui(egui::RawInput { screen_rect, ..Default::default() }, |ui| {
        let panel = egui::Panel::left("panel").exact_size(PANEL_WIDTH);
        panel.show(ui, |ui| lines.iter().for_each(|&line| drop(ui.button(line))));
    });
    overlay.take(context, &mut output);
}

fn draw_under(easel: &mut Easel, overlay: &mut Overlay) -> anyhow::Result<RgbaImage> {
    let (frame, settings) = scene("scene = 'slime'\nview.quality = 'low'");
    let view = View::new(Camera::orbit(&settings.camera, frame.focus), SIZE, PANEL_WIDTH);
    easel.offscreen.render(&super::picture(&frame, &easel.textures, &settings, view), Some(overlay))
}

#[test]
fn a_lost_device_is_noticed_and_a_new_one_carries_on() {
    let gpu = Gpu::headless().unwrap();
    let mut easel = Easel { offscreen: Offscreen::new(&gpu), ..Easel::new() };
    let (mut overlay, context) = (easel.offscreen.overlay(), egui::Context::default());
    show(&mut overlay, &context, &["Some"]);
    show(&mut overlay, &context, &["Some", "new glyphs"]);
    let before = draw_under(&mut easel, &mut overlay).unwrap();
    assert!(draw_under(&mut easel, &mut overlay).unwrap() == before, "a picture without a pass keeps the panel");

    gpu.device.destroy();
    assert!(gpu.wait().is_err() && gpu.is_lost());
    show(&mut overlay, &context, &["Some", "new glyphs", "QJXZ"]);
    let error = draw_under(&mut easel, &mut overlay).unwrap_err();
    assert!(error.to_string().contains("was lost"), "{error}");

    let mut easel = Easel::new();
    let mut heir = easel.offscreen.overlay();
    heir.take_over(overlay.into_contents());
    show(&mut heir, &context, &["Some", "new glyphs"]);
    assert!(draw_under(&mut easel, &mut heir).unwrap() == before);
}

/// Mesa gives two adapters, one for Vulkan and one for GL.
#[cfg(target_os = "linux")]
#[test]
fn when_an_adapter_fails_the_next_is_tried() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let mut tried = Vec::new();
    let second = Gpu::first_that_works(&instance, |gpu| {
        tried.push(gpu.adapter.get_info());
        ensure!(tried.len() > 1, "it cannot present");
        Ok(gpu.adapter.get_info())
    });
    assert!(tried.len() == 2 && second.unwrap() != tried[0]);
    let error = Gpu::first_that_works::<()>(&instance, |_| anyhow::bail!("it cannot present")).unwrap_err();
    assert!(format!("{error:#}").contains(&format!("{}: it cannot present", tried[0].name)), "{error:#}");
}

#[test]
fn a_panel_that_is_patched_equals_one_that_is_painted_whole() {
    let mut easel = Easel::new();
    let (mut kept, context) = (easel.offscreen.overlay(), egui::Context::default());
    let states: [&[&str]; 5] = [&["a", "b", "c"], &["a", "longer", "c"], &["a", "c"], &["z", "a", "c", "c"], &[]];
    for lines in states {
        let (mut fresh, fresh_context) = (easel.offscreen.overlay(), egui::Context::default());
        show(&mut kept, &context, lines);
        show(&mut fresh, &fresh_context, lines);
        let [patched, whole] = [&mut kept, &mut fresh].map(|overlay| draw_under(&mut easel, overlay).unwrap());
        assert!(patched.iter().zip(whole.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{lines:?}");
    }
}

#[test]
fn the_shaders_of_a_graphics_card_with_room_for_every_glow_give_the_same_picture() {
    let (mut usual, mut plain) = (Easel::new(), Easel::new());
    let pipelines = &mut plain.offscreen.renderer.resources.pipelines;
    pipelines.carries_lighting = false;
    pipelines.allow_glows(MOST_GLOWS);
    for preset in ["scene = 'slime'", "scene = 'lamp'", "format = 2"] {
        let (frame, settings) = scene(&format!("{preset}\nview = {{ quality = 'high', time = 18.3 }}"));
        let [usual, plain] = [&mut usual, &mut plain].map(|easel| easel.draw(&frame, &settings, [192, 128]));
        assert!(usual.iter().zip(plain.iter()).all(|(a, b)| a.abs_diff(*b) <= 2), "{preset}");
    }
}

#[test]
fn a_prepared_renderer_compiles_nothing_more() {
    let mut easel = Easel::new();
    [false, true].into_iter().for_each(|is_high_quality| easel.offscreen.renderer.prepare(is_high_quality));
    let count = easel.offscreen.renderer.resources.pipelines.count();
    // The slime stands behind an exhibit, which then fades.
    let behind = |x, z| format!("slime.start.position = [{x}, 0.5, {z}]\ntank.mesher = 'smooth'");
    let presets = crate::world::settings::examples::ALL.iter().map(|example| example.preset.to_owned());
    for preset in presets.chain([String::new(), behind(5, -7), behind(1, -9), behind(-2, -9)]) {
        let (frame, settings) = scene(&preset);
        for quality in [Quality::Low, Quality::High] {
            let mut settings = Settings::clone(&settings);
            settings.view.quality = quality;
            easel.draw(&frame, &settings, [32, 32]);
        }
    }
    assert_eq!(easel.offscreen.renderer.resources.pipelines.count(), count);
}
