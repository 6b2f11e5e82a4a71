//! Every face of a skin, a cape and a slime gets its own colour and a mark, and is looked at from six sides.

use std::sync::Arc;

use glam::{Quat, UVec2, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::{Easel, scene};
use crate::scene::camera::{Camera, View};
use crate::scene::frame::{Frame, Geometry};
use crate::world::settings::Settings;

/// Large enough for a mark on the cape's edges, which are one pixel wide.
const SCALE: u32 = 2;
const PICTURE: u32 = 160;

/// A box's origin on its sheet, and its width, height and depth.
type Unwrap = ([u32; 2], [u32; 3]);

const BASE: [Unwrap; 6] = [
    ([0, 0], [8, 8, 8]),
    ([16, 16], [8, 12, 4]),
    ([40, 16], [4, 12, 4]),
    ([32, 48], [4, 12, 4]),
    ([0, 16], [4, 12, 4]),
    ([16, 48], [4, 12, 4]),
];
const OVERLAY_ORIGINS: [[u32; 2]; 6] = [[32, 0], [16, 32], [40, 32], [48, 48], [0, 32], [0, 48]];
const CAPE: [Unwrap; 1] = [([0, 0], [10, 16, 1])];
const SLIME: [Unwrap; 2] = [([0, 0], [8, 8, 8]), ([0, 16], [6, 6, 6])];

/// For top, bottom, right, front, left and back: where the eye is, and the corner of the screen with the mark.
/// From above and below the eye leans to the front. The game stores the bottom mirrored.
const VIEWS: [(Vec3, Vec2); 6] = [
    (Vec3::new(0.0, 1.0, 0.01), Vec2::new(-1.0, -1.0)),
    (Vec3::new(0.0, -1.0, 0.01), Vec2::new(-1.0, 1.0)),
    (Vec3::NEG_X, Vec2::new(-1.0, -1.0)),
    (Vec3::Z, Vec2::new(-1.0, -1.0)),
    (Vec3::X, Vec2::new(-1.0, -1.0)),
    (Vec3::NEG_Z, Vec2::new(-1.0, -1.0)),
];

/// Red tells the box, green the face, and blue the mark in the top left quarter of the face.
fn paint(height: u32, boxes: &[Unwrap]) -> RgbaImage {
    let mut sheet = RgbaImage::new(64 * SCALE, height * SCALE);
    for (index, &([u, v], [w, h, d])) in (0..).zip(boxes) {
        let faces =
            [[d, 0, w, d], [d + w, 0, w, d], [0, d, d, h], [d, d, w, h], [d + w, d, d, h], [2 * d + w, d, w, h]];
        for (face, [left, top, width, height]) in (0..).zip(faces.map(|face| face.map(|length| length * SCALE))) {
            for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
                let mark = if 2 * x < width && 2 * y < height { 200 } else { 0 };
                sheet.put_pixel(u * SCALE + left + x, v * SCALE + top + y, Rgba([16 * index, 32 * face, mark, 255]));
            }
        }
    }
    sheet
}

/// Draws with the painted sheet and with a black and a grey one, so that the lighting can be divided out.
struct Inspection([Easel; 3]);

impl Inspection {
    fn new(key: &str, sheet: &RgbaImage) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let flat = |level| {
            RgbaImage::from_fn(sheet.width(), sheet.height(), |x, y| Rgba([level, level, level, sheet[(x, y)][3]]))
        };
        Self([sheet.clone(), flat(0), flat(200)].map(|sheet| {
            let (path, mut easel) = (folder.path().join("sheet.png"), Easel::new());
            sheet.save(&path).unwrap();
            let settings =
                Settings::parse(&format!("textures = {{ {key} = '{}', arms = 'wide' }}", path.display())).unwrap();
            assert_eq!(easel.textures.load(&settings.textures).errors, [""; 0]);
            easel
        }))
    }

    /// Looks at one box, which is the given share of an item's triangles, from its own six sides.
    fn check(&mut self, preset: &str, item: &str, share: [usize; 2], facing: Quat, colour: u8) {
        let (frame, settings) = scene(&format!("{preset}\nview = {{ background = 'clear', shadows = false }}"));
        let (mut frame, centre) = isolate(frame, item, share);
        let centre = facing.inverse() * centre;
        frame.items[0].placement = glam::Affine3A::from_quat(facing.inverse());
        for (face, (eye, corner)) in (0..).zip(VIEWS) {
            let view = View::new(Camera { eye: centre + eye * 2.2, focus: centre }, Vec2::splat(PICTURE as f32), 0.0);
            let [painted, black, grey] = self.0.each_mut().map(|easel| easel.draw_view(&frame, &settings, view));
            let (mut marked, mut unmarked, mut others) = (Vec::new(), Vec::new(), 0);
            for (x, y, seen) in painted.enumerate_pixels().filter(|(.., pixel)| pixel[3] == 255) {
                let stored = |c: usize| {
                    200.0 * (f32::from(seen[c]) - f32::from(black[(x, y)][c]))
                        / f32::from(grey[(x, y)][c] - black[(x, y)][c])
                };
                match ((stored(0) / 16.0).round() as u8, (stored(1) / 32.0).round() as u8) == (colour, face) {
                    true if stored(2) > 100.0 => marked.push(UVec2::new(x, y).as_vec2()),
                    true => unmarked.push(UVec2::new(x, y).as_vec2()),
                    false => others += 1,
                }
            }
            let place = format!("{item} {share:?}, face {face}");
            assert!(!marked.is_empty() && marked.len() + unmarked.len() > 2 * others, "{place} has the wrong colour");
            let middle = |pixels: &[Vec2]| pixels.iter().sum::<Vec2>() / pixels.len() as f32;
            assert_eq!(
                (middle(&marked) - middle(&unmarked)).signum(),
                corner,
                "{place} has its mark in the wrong corner"
            );
        }
    }
}

/// The frame with only piece `index` of `count` of one item, and the middle of that piece.
fn isolate(mut frame: Frame, name: &str, [index, count]: [usize; 2]) -> (Frame, Vec3) {
    frame.items.retain(|item| item.name == name);
    let Geometry::Unwrapped(moving) = &mut frame.items[0].geometry else { panic!("{name} is not unwrapped") };
    let mesh = &mut Arc::make_mut(moving).mesh;
    mesh.indices = mesh.indices.chunks(mesh.indices.len() / count).nth(index).unwrap().to_vec();
    let corners = || mesh.indices.iter().map(|&index| mesh.vertices[index as usize].position);
    let centre = corners().reduce(Vec3::min).unwrap().midpoint(corners().reduce(Vec3::max).unwrap());
    (frame, centre)
}

#[test]
fn the_skin() {
    let overlays = OVERLAY_ORIGINS.into_iter().zip(BASE).map(|(origin, (_, size))| (origin, size));
    let mut inspection = Inspection::new("skin", &paint(64, &BASE.into_iter().chain(overlays).collect::<Vec<_>>()));
    for part in 0..6 {
        inspection.check("scene = 'cape'", "player", [part, 6], Quat::IDENTITY, part as u8);
        inspection.check("scene = 'cape'", "player_overlay", [part, 6], Quat::IDENTITY, 6 + part as u8);
    }
}

#[test]
fn a_clear_overlay_draws_nothing() {
    let Inspection([mut easel, ..]) = Inspection::new("skin", &paint(64, &BASE));
    for yaw in [0, 90, 180, 187] {
        let view = "view = { background = 'clear', shadows = false, quality = 'high' }";
        let (mut frame, settings) =
            scene(&format!("scene = 'cape'\ncamera = {{ yaw = {yaw}, distance = 3.2 }}\n{view}"));
        frame.items.retain(|item| item.name == "player_overlay");
        let drawn_count = easel.draw(&frame, &settings, [1280, 720]).pixels().filter(|pixel| pixel[3] > 0).count();
        assert_eq!((frame.items.len(), drawn_count), (1, 0), "at {yaw} degrees");
    }
}

#[test]
fn the_cape_in_both_styles() {
    // The cape's box is turned to face backwards, and the game's plate hangs 6 degrees out from the back.
    let facing = Quat::from_rotation_x(6_f32.to_radians()) * Quat::from_rotation_y(std::f32::consts::PI);
    let mut inspection = Inspection::new("cape", &paint(32, &CAPE));
    inspection.check("scene = 'cape'\ncape.mode = 'vanilla'", "cape", [0, 1], facing, 0);
    inspection.check("scene = 'cape'\ncape = { mode = 'vanilla', style = 'blocky' }", "cape", [0, 1], facing, 0);
}

#[test]
fn the_slime() {
    let mut inspection = Inspection::new("slime", &paint(32, &SLIME));
    inspection.check("scene = 'slime'", "slime_shell", [0, 1], Quat::IDENTITY, 0);
    inspection.check("scene = 'slime'", "slime_core", [0, 1], Quat::IDENTITY, 1);
}
