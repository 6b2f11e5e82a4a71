//! Baking a draft's colours and pictures into a few paints.
//!
//! Plain colours share one palette, and triangles whose corners differ in colour share a sheet of gradients. When there
//! are too many pictures, the smallest share an atlas.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::draft::{Colouring, Triangle};
use super::pictures::{LONGEST_PICTURE_SIDE, texel_under};
use crate::model::{Paint, Picture};

pub(super) const MOST_PAINTS: usize = 32;
/// The others are the palette, the gradients and the atlas.
const MOST_SEPARATE_PICTURES: usize = MOST_PAINTS - 3;
/// How far within its tile of the atlas a corner stays, in texels, so that rounding never reaches the next tile.
const TILE_MARGIN: f32 = 1.0 / 64.0;
/// By how much a texture coordinate may pass the picture's edge without being taken to repeat it.
const UV_TOLERANCE: f32 = 1e-3;

/// Triangles, by their indices.
type Group = Vec<usize>;

/// The paints, and each triangle's place among them. Texture coordinates are rewritten to suit.
pub(super) fn bake(triangles: &mut [Triangle], pictures: Vec<Picture>) -> (Vec<Paint>, Vec<u16>) {
    let (mut plain, mut graded) = (BTreeMap::<_, Group>::new(), BTreeMap::<_, Group>::new());
    let mut textured: Vec<(Picture, Group)> = pictures.into_iter().map(|picture| (picture, Group::new())).collect();
    for (index, triangle) in triangles.iter().enumerate() {
        match triangle.colouring {
            Colouring::Picture(picture) => textured[picture].1.push(index),
            Colouring::Corners([a, b, c]) if a == b && a == c => plain.entry(a).or_default().push(index),
            Colouring::Corners(colours) => graded.entry(colours).or_default().push(index),
        }
    }
    textured.retain(|(_, group)| !group.is_empty());
    if textured.len() > MOST_SEPARATE_PICTURES {
        // A picture that repeats cannot do so within an atlas, so those are the last to go into it.
        textured.sort_by_cached_key(|(picture, group)| {
            Reverse((group.iter().any(|&index| repeats(&triangles[index])), picture.texels.len()))
        });
        let surplus = textured.split_off(MOST_SEPARATE_PICTURES);
        textured.push(atlas(triangles, surplus));
    }
    textured.extend((!plain.is_empty()).then(|| palette(triangles, plain)));
    textured.extend((!graded.is_empty()).then(|| gradients(triangles, graded)));

    let mut triangle_paints = vec![0; triangles.len()];
    for (paint, (_, group)) in textured.iter().enumerate() {
        group.iter().for_each(|&index| triangle_paints[index] = paint as u16);
    }
    (textured.into_iter().map(|(picture, _)| Paint::Picture(Arc::new(picture))).collect(), triangle_paints)
}

/// A square picture of equal tiles, which is being filled.
struct Sheet {
    columns: u32,
    tile_side: u32,
    texels: Vec<[u8; 4]>,
    group: Group,
}

impl Sheet {
    /// The tiles are made smaller than `tile_side` if the sheet would otherwise be too large.
    fn new(tile_count: usize, tile_side: u32) -> Self {
        let columns = (tile_count as u32 - 1).isqrt() + 1;
        let tile_side = tile_side.min(LONGEST_PICTURE_SIDE / columns);
        let texels = vec![[u8::MAX; 4]; (columns * tile_side).pow(2) as usize];
        Self { columns, tile_side, texels, group: Group::new() }
    }

    fn side(&self) -> u32 {
        self.columns * self.tile_side
    }

    fn origin(&self, tile: usize) -> UVec2 {
        UVec2::new(tile as u32 % self.columns, tile as u32 / self.columns) * self.tile_side
    }

    fn set(&mut self, tile: usize, x: u32, y: u32, texel: [u8; 4]) {
        let (origin, side) = (self.origin(tile), self.side());
        self.texels[((origin.y + y) * side + origin.x + x) as usize] = texel;
    }

    /// Moves a group onto a tile. `place` gives a triangle's corners in texels from the tile's top left.
    fn map(&mut self, tile: usize, triangles: &mut [Triangle], group: Group, place: impl Fn(&Triangle) -> [Vec2; 3]) {
        for &index in &group {
            let places = place(&triangles[index]);
            for (corner, place) in triangles[index].corners.iter_mut().zip(places) {
                corner.uv = (self.origin(tile).as_vec2() + place) / self.side() as f32;
            }
        }
        self.group.extend(group);
    }

    fn finish(self, is_crisp: bool) -> (Picture, Group) {
        (Picture::new(self.side(), self.side(), self.texels, is_crisp), self.group)
    }
}

fn opaque([red, green, blue]: [u8; 3]) -> [u8; 4] {
    [red, green, blue, u8::MAX]
}

fn palette(triangles: &mut [Triangle], colours: BTreeMap<[u8; 3], Group>) -> (Picture, Group) {
    let mut sheet = Sheet::new(colours.len(), 1);
    for (tile, (colour, group)) in colours.into_iter().enumerate() {
        sheet.set(tile, 0, 0, opaque(colour));
        sheet.map(tile, triangles, group, |_| [Vec2::splat(0.5); 3]);
    }
    sheet.finish(true)
}

/// A triangle lies between the centres of three texels of a 2x2 tile. The fourth is the colour that makes bilinear
/// filtering linear.
fn gradients(triangles: &mut [Triangle], colours: BTreeMap<[[u8; 3]; 3], Group>) -> (Picture, Group) {
    let mut sheet = Sheet::new(colours.len(), 2);
    for (tile, ([a, b, c], group)) in colours.into_iter().enumerate() {
        let far = [0, 1, 2].map(|at| (i16::from(b[at]) + i16::from(c[at]) - i16::from(a[at])).clamp(0, 255) as u8);
        for (x, y, colour) in [(0, 0, a), (1, 0, b), (0, 1, c), (1, 1, far)] {
            sheet.set(tile, x, y, opaque(colour));
        }
        sheet.map(tile, triangles, group, |_| [Vec2::ZERO, Vec2::X, Vec2::Y].map(|texel| texel + 0.5));
    }
    sheet.finish(false)
}

fn atlas(triangles: &mut [Triangle], pictures: Vec<(Picture, Group)>) -> (Picture, Group) {
    let longest = pictures.iter().fold(1, |side, (picture, _)| picture.width.max(picture.height).max(side));
    let is_crisp = pictures.iter().any(|(picture, _)| picture.is_crisp);
    let margin = if is_crisp { TILE_MARGIN } else { 0.5 };
    let mut sheet = Sheet::new(pictures.len(), longest);
    for (tile, (picture, group)) in pictures.into_iter().enumerate() {
        let size = UVec2::new(picture.width, picture.height).min(UVec2::splat(sheet.tile_side));
        for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
            let (column, row) = (texel_under(x, size.x, picture.width), texel_under(y, size.y, picture.height));
            sheet.set(tile, x, y, picture.texels[(row * picture.width + column) as usize]);
        }
        let size = size.as_vec2();
        let place = |uv: Vec2| (uv * size).clamp(Vec2::splat(margin), size - margin);
        sheet.map(tile, triangles, group, |triangle| within_first_repeat(triangle).map(place));
    }
    sheet.finish(is_crisp)
}

/// A triangle's texture coordinates, moved by whole pictures until the least of them is within 0 to 1.
fn within_first_repeat(triangle: &Triangle) -> [Vec2; 3] {
    let uvs = triangle.corners.map(|corner| corner.uv);
    let shift = (uvs[0].min(uvs[1]).min(uvs[2]) + UV_TOLERANCE).floor();
    uvs.map(|uv| uv - shift)
}

fn repeats(triangle: &Triangle) -> bool {
    within_first_repeat(triangle).iter().any(|uv| uv.max_element() > 1.0 + UV_TOLERANCE)
}
