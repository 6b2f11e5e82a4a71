//! The pixels of a model's textures.

use std::io::Cursor;

use anyhow::{Result, ensure};
use glam::Vec2;
use image::codecs::jpeg::JpegDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, RgbaImage};

use crate::limits::check_memory;
use crate::textures::{Encoded, damaged};

/// A larger picture is scaled down, since not every graphics card takes it.
pub(super) const LONGEST_PICTURE_SIDE: u32 = 4096;
/// A texture no larger than this is taken for pixel art, where its file does not say.
const LONGEST_PIXEL_ART_SIDE: u32 = 128;
/// A texel with less alpha is a hole, as it is in the game.
pub(super) const LEAST_SOLID_ALPHA: u8 = 26;
/// A JPEG's pixel is held as coefficients, as RGB and as RGBA.
const JPEG_BYTES_PER_PIXEL: usize = 13;

/// Decodes a PNG, JPEG, GIF or TGA, once `admit` has accepted the number of its pixels.
pub(super) fn decode(name: &str, bytes: &[u8], admit: impl FnOnce(usize) -> Result<()>) -> Result<RgbaImage> {
    if !matches!(image::guess_format(bytes), Ok(ImageFormat::Jpeg)) {
        let encoded = Encoded::inspect(name, bytes)?;
        admit(encoded.pixel_count as usize)?;
        return encoded.decode_first();
    }
    let decoder = JpegDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let count = width as usize * height as usize;
    ensure!(count > 0, "it has no pixels");
    admit(count)?;
    check_memory(count * JPEG_BYTES_PER_PIXEL, "the image")?;
    Ok(DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8())
}

pub(super) fn is_pixel_art(image: &RgbaImage) -> bool {
    image.width().max(image.height()) <= LONGEST_PIXEL_ART_SIDE
}

/// The top frame, if the image is a column of frames that have the proportions of `shape`, and otherwise all of it.
pub(super) fn first_frame(image: &RgbaImage, shape: Vec2) -> RgbaImage {
    let height = (image.width() as f32 * shape.y / shape.x).round() as u32;
    let height = if height > 0 && image.height().is_multiple_of(height) { height } else { image.height() };
    RgbaImage::from_fn(image.width(), height, |x, y| image[(x, y)])
}

/// Which of `count` texels lies under the centre of cell `index`, when they are covered by `cell_count` cells.
pub(super) fn texel_under(index: u32, cell_count: u32, count: u32) -> u32 {
    ((2 * u64::from(index) + 1) * u64::from(count) / (2 * u64::from(cell_count))) as u32
}

/// The image at another size, with no texels blended.
pub(super) fn resized(image: &RgbaImage, width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        image[(texel_under(x, width, image.width()), texel_under(y, height, image.height()))]
    })
}

pub(super) fn srgb_to_linear(byte: u8) -> f32 {
    let value = f32::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

pub(super) fn linear_to_srgb(value: f32) -> u8 {
    to_byte(if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 })
}

pub(super) fn to_byte(share: f32) -> u8 {
    (share * 255.0).round() as u8
}
