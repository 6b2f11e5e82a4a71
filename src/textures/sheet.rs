//! Rectangles on the sheets of skins, capes and slimes, which come at any whole scale.

use anyhow::{Result, ensure};
use image::{Rgba, RgbaImage};

use super::Texture;
use super::animation::Animation;
use super::decode::check_frames;
use super::source::Source;

/// The width of every sheet at scale 1.
pub(super) const WIDTH: u32 = 64;

/// `x, y, width, height` in pixels at scale 1.
pub(super) type Rectangle = [u32; 4];

/// The coordinates of the pixels in a rectangle.
pub(super) fn points(rectangle: Rectangle, scale: u32) -> impl Iterator<Item = (u32, u32)> {
    let [left, top, width, height] = rectangle.map(|length| length * scale);
    (top..top + height).flat_map(move |y| (left..left + width).map(move |x| (x, y)))
}

/// The pixels in a rectangle of a full-width sheet.
pub(super) fn pixels(sheet: &RgbaImage, rectangle: Rectangle) -> impl Iterator<Item = Rgba<u8>> {
    points(rectangle, sheet.width() / WIDTH).map(|(x, y)| sheet[(x, y)])
}

/// Whether it is 64x32 or a multiple.
pub(super) fn is_half_height((width, height): (u32, u32)) -> bool {
    width.is_multiple_of(WIDTH) && height == width / 2
}

/// Whether it is 64x64 or a multiple.
pub(super) fn is_square((width, height): (u32, u32)) -> bool {
    width.is_multiple_of(WIDTH) && height == width
}

/// A slime's sheet is drawn just as it is.
pub(super) fn read_slime(source: &Source) -> Result<Texture> {
    let (width, height) = source.first().dimensions();
    ensure!(is_half_height((width, height)), "it is {width}x{height}, but a slime is 64x32 or a multiple of that");
    check_frames(width, height, 1)?;
    let description = format!("{width}x{height} slime");
    Ok(Texture { animation: Animation::still(source.first().clone()), description, ..Texture::default() })
}
