//! Pictures drawn by the real renderer, on whatever adapter there is.

mod devices;
mod extremes;
mod light;
mod six_views;
mod stored;
#[cfg(target_os = "linux")]
mod translations;

use std::sync::Arc;

use glam::Vec2;
use image::RgbaImage;

use super::{Detail, Gpu, Offscreen, Picture};
use crate::scene::camera::{Camera, View};
use crate::scene::frame::{Frame, Geometry, Material, Part};
use crate::textures::Textures;
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::settings::Settings;
use crate::world::settings::view::Quality;

struct Easel {
    offscreen: Offscreen,
    textures: Textures,
}

impl Easel {
    fn new() -> Self {
        Self { offscreen: Offscreen::new(&Gpu::headless().unwrap()), textures: Textures::built_in() }
    }

    fn draw(&mut self, frame: &Frame, settings: &Settings, size: [u32; 2]) -> RgbaImage {
        let camera = Camera::orbit(&settings.camera, frame.focus);
        self.draw_view(frame, settings, View::new(camera, glam::UVec2::from(size).as_vec2(), 0.0))
    }

    fn draw_view(&mut self, frame: &Frame, settings: &Settings, view: View) -> RgbaImage {
        self.offscreen.render(&picture(frame, &self.textures, settings, view), None).unwrap()
    }
}

/// At high quality only if the settings name it.
fn picture<'a>(frame: &'a Frame, textures: &'a Textures, settings: &'a Settings, view: View) -> Picture<'a> {
    let detail = Detail::full_size(settings.view.quality == Quality::High);
    Picture { frame, textures, settings: &settings.view, view, lag: 0.0, detail, is_preview: false }
}

fn scene(preset: &str) -> (Frame, Arc<Settings>) {
    let world = World::new(Settings::parse(preset).unwrap());
    (FrameBuilder::default().draw(&world), Arc::clone(world.settings()))
}

/// The share of pixels that differ plainly.
fn difference(a: &RgbaImage, b: &RgbaImage) -> f32 {
    let differ = a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 12));
    differ.count() as f32 / a.pixels().len() as f32
}

#[test]
fn greedy_quads_are_textured_exactly_as_voxels() {
    let mut easel = Easel::new();
    let [voxel, greedy, smooth] = ["voxel", "greedy", "smooth"].map(|mesher| {
        let (mut frame, settings) =
            scene(&format!("scene = 'tank'\ntank.mesher = '{mesher}'\ntank.threshold = 0.6\ntextures.fluid = 'lava'"));
        frame.items.iter_mut().for_each(|item| item.coarse = None);
        easel.textures.load(&settings.textures);
        easel.draw(&frame, &settings, [320, 320])
    });
    assert!(difference(&voxel, &greedy) < 0.0005, "{}", difference(&voxel, &greedy));
    assert!(difference(&voxel, &smooth) > 0.01);
}

#[test]
fn coarse_exhibits_have_fewer_triangles_and_look_the_same_from_afar() {
    let mut easel = Easel::new();
    for name in ["tank", "lamp"] {
        let (mut frame, settings) = scene(&format!("scene = '{name}'\ntank = {{ grid = 32, threshold = 0.6 }}"));
        let index = frame.items.iter().position(|item| item.coarse.is_some()).unwrap();
        let coarse = frame.items[index].coarse.clone().unwrap();
        assert!(4 * coarse.triangle_count() < 3 * frame.items[index].geometry.triangle_count());
        let [coarse, fine] = [Some(coarse), None].map(|coarse| {
            frame.items[index].coarse = coarse;
            easel.draw(&frame, &settings, [200, 200])
        });
        assert!(coarse != fine && difference(&coarse, &fine) < 0.01, "{name}: {}", difference(&coarse, &fine));
    }
}

#[test]
fn the_quads_of_a_mesh_too_large_for_one_draw_are_all_drawn() {
    let mut easel = Easel::new();
    let [voxel, greedy] = ["voxel", "greedy"].map(|mesher| {
        let (frame, settings) = scene(&format!(
            "scene = 'tank'\ntank = {{ mesher = '{mesher}', grid = 160, blob_count = 64 }}\nview.background = 'clear'"
        ));
        assert!(mesher == "greedy" || frame.triangle_count() > 12 * super::quads::LONGEST_DRAW as usize);
        let frame = Frame { items: frame.items_of(Part::Liquid(0)).cloned().collect(), ..frame };
        easel.draw(&frame, &settings, [200, 200]).pixels().filter(|pixel| pixel[3] > 0).count()
    });
    assert!(voxel > 2000 && voxel.abs_diff(greedy) < 10, "{voxel} and {greedy} pixels are covered");
}

#[test]
fn cores_and_liquids_show_through_their_shells_from_every_side() {
    let mut easel = Easel::new();
    for (yaw, pitch) in [(0, 0), (90, 10), (180, 30), (270, 0), (45, 80)] {
        for (name, inside) in [("slime", "slime_core"), ("tank", "liquid")] {
            let (mut frame, settings) = scene(&format!(
                "scene = '{name}'\ncamera = {{ yaw = {yaw}, pitch = {pitch}, distance = 4 }}\nview = {{ shadows = false, background = 'plain' }}"
            ));
            let whole = easel.draw(&frame, &settings, [160, 160]);
            frame.items.retain(|item| item.name != inside);
            let hollow = easel.draw(&frame, &settings, [160, 160]);
            frame.items.retain(|item| !matches!(item.material, Material::Shell(_)));
            assert!(difference(&whole, &hollow) > 0.02, "{inside} at {yaw}, {pitch}");
            assert!(
                difference(&hollow, &easel.draw(&frame, &settings, [160, 160])) > 0.02,
                "the shell of {inside} at {yaw}, {pitch}"
            );
        }
    }
}

#[test]
fn the_sun_casts_shadows_and_voxel_corners_are_darker() {
    let mut easel = Easel::new();
    let brightness = |image: &RgbaImage| image.iter().map(|&channel| u64::from(channel)).sum::<u64>();
    let (mut frame, settings) = scene("scene = 'tank'\ntank.threshold = 0.6\ncamera.pitch = 35\nview.time = 8");
    let plain = easel.draw(&frame, &settings, [240, 240]);
    let unshadowed = easel.draw(
        &frame,
        &scene("scene = 'tank'\ncamera.pitch = 35\nview = { time = 8, shadows = false }").1,
        [240, 240],
    );
    assert!(difference(&plain, &unshadowed) > 0.03 && brightness(&plain) < brightness(&unshadowed));

    frame.items.iter_mut().filter(|item| item.part == Part::Liquid(0)).for_each(|item| item.occluders = None);
    let unoccluded = easel.draw(&frame, &settings, [240, 240]);
    assert!(difference(&plain, &unoccluded) > 0.003 && brightness(&plain) < brightness(&unoccluded));
}

#[test]
fn a_picture_wider_than_a_tile_has_no_seam() {
    let mut easel = Easel::new();
    for quality in ["low", "high"] {
        let (frame, settings) = scene(&format!("view.quality = '{quality}'"));
        let view = View::new(Camera::orbit(&settings.camera, frame.focus), Vec2::new(4096.0, 2048.0), 0.0);
        let strip = view.tile(Vec2::new(0.0, 1000.0), Vec2::new(4096.0, 40.0));
        // The first two tiles meet within these columns, and refraction reaches less far than the margins.
        let tiled = image::imageops::crop_imm(&easel.draw_view(&frame, &settings, strip), 1700, 0, 500, 40).to_image();
        let whole = easel.draw_view(&frame, &settings, strip.tile(Vec2::new(1600.0, 0.0), Vec2::new(700.0, 40.0)));
        let apart = difference(&tiled, &image::imageops::crop_imm(&whole, 100, 0, 500, 40).to_image());
        assert!(apart < 0.002, "{quality}: {apart}");
    }
}

fn is_finite(frame: &Frame) -> bool {
    let all = |numbers: &[f32]| numbers.iter().all(|number| number.is_finite());
    frame.focus.is_finite()
        && frame.items.iter().all(|item| match &item.geometry {
            Geometry::Unwrapped(moving) => {
                all(bytemuck::cast_slice(&moving.mesh.vertices)) && all(bytemuck::cast_slice(&moving.motion))
            }
            Geometry::Surface(surface) => all(bytemuck::cast_slice(&surface.triangles.vertices)),
            Geometry::Blocks(mesh) => mesh.vertices.iter().all(|own| own.position.is_finite() && own.uv.is_finite()),
            Geometry::Flat(sheet) => all(bytemuck::cast_slice(&sheet.vertices)),
            Geometry::Lines(lines) => lines.iter().all(|line| all(bytemuck::cast_slice(&line.ends))),
        })
}
