//! Small pictures of blocks, seen from above a corner as in the game's hotbar.

use std::collections::HashMap;

use egui::{Color32, ColorImage, Rect, TextureHandle, TextureOptions, Ui};
use glam::{Vec2, Vec3};

use crate::blocks::{Art, Block, Direction, Face, Family, Look};
use crate::scene::ray::Ray;

/// In points. It is drawn with twice as many pixels, and smoothed down.
const SIDE: f32 = 32.0;
const PIXELS: usize = 64;
const TO_EYE: Vec3 = Vec3::new(-0.612, 0.5, 0.612);
/// The picture is this many blocks across.
const SPAN: f32 = 1.62;

#[derive(Default)]
pub(in crate::ui) struct Icons {
    art: Art,
    made: HashMap<Block, TextureHandle>,
}

impl Icons {
    pub(in crate::ui) fn paint(&mut self, ui: &Ui, art: &Art, block: &Block, slot: Rect) {
        if self.art != *art {
            *self = Self { art: art.clone(), made: HashMap::new() };
        }
        let texture = self.made.entry(block.clone()).or_insert_with(|| {
            ui.ctx().load_texture(block.text(), icon(&art.look(&posed(block))), TextureOptions::LINEAR)
        });
        let (place, whole) = (
            Rect::from_center_size(slot.center(), egui::Vec2::splat(SIDE)),
            Rect::from_min_max([0.0; 2].into(), [1.0; 2].into()),
        );
        ui.painter().image(texture.id(), place, whole, Color32::WHITE);
    }
}

/// A fence or a pane is hard to tell as a bare post.
fn posed(block: &Block) -> Block {
    match block.family() {
        Family::Fence | Family::Pane => block.with([("east", "true"), ("west", "true")]),
        Family::Wall => block.with([("east", "low"), ("west", "low")]),
        _ => block.clone(),
    }
}

fn icon(look: &Look) -> ColorImage {
    let right = Vec3::Y.cross(TO_EYE).normalize();
    let (up, direction) = (TO_EYE.cross(right), -TO_EYE.normalize());
    let pixel = |index: usize| {
        let place = ((Vec2::new((index % PIXELS) as f32, (index / PIXELS) as f32) + 0.5) / PIXELS as f32 - 0.5) * SPAN;
        let ray = Ray { origin: Vec3::splat(0.5) + TO_EYE * 4.0 + right * place.x - up * place.y, direction };
        let seen = look.iter().filter_map(|face| seen(face, ray)).min_by(|a, b| a.0.total_cmp(&b.0));
        seen.map_or(Color32::TRANSPARENT, |(_, colour)| colour)
    };
    ColorImage::new([PIXELS; 2], (0..PIXELS * PIXELS).map(pixel).collect())
}

/// How far along a ray a face is, and its colour there, unless the ray misses it.
fn seen(Face { facet, picture }: &Face, ray: Ray) -> Option<(f32, Color32)> {
    let [a, b, c, d] = facet.corners;
    let distance = ray
        .hits_triangle([a, b, c])
        .or_else(|| ray.hits_triangle([a, c, d]))
        .filter(|_| facet.area().dot(ray.direction) < 0.0)?;
    let [red, green, blue, alpha] = picture.sample(facet.uv_at(ray.at(distance)));
    let shade = match facet.side() {
        Direction::Up => 1.0,
        Direction::North | Direction::South => 0.66,
        _ => 0.84,
    };
    let [red, green, blue] = [red, green, blue].map(|channel| (f32::from(channel) * shade) as u8);
    (alpha > 0).then(|| (distance, Color32::from_rgba_unmultiplied(red, green, blue, alpha)))
}
