//! Capes of every shape, brought to the 64x32 sheet by padding and never by stretching.
//!
//! Files with the same cape on them give the same sheet, so they draw alike under any filtering: whatever lies beside
//! the cape is left out, and a plain enlargement is undone.

use anyhow::Result;
use image::RgbaImage;

use super::Texture;
use super::animation::{Animation, Step, UNITS_PER_SECOND};
use super::decode::check_frames;
use super::sheet::{self, Rectangle};
use super::source::Source;
use crate::world::settings::textures::CapeLayout;

/// All six faces. The rest of the sheet is the elytra's.
const CAPE: Rectangle = [0, 0, 22, 17];
/// The same without its two unused corners: the top and the bottom, and then the four upright faces.
const FACES: [Rectangle; 2] = [[1, 0, 20, 1], [0, 1, 22, 16]];
pub(super) const OUTSIDE: Rectangle = [1, 1, 10, 16];
/// The whole sheet, the cape alone, and the cape with its elytra.
const SHAPES: [(u32, u32); 3] = [(64, 32), (22, 17), (46, 22)];
const STRIP_FRAME_DURATION: u64 = UNITS_PER_SECOND / 10;

pub(super) fn read(source: &Source, layout: CapeLayout) -> Result<Texture> {
    let (width, height) = source.first().dimensions();
    let by_shape = layout != CapeLayout::Padded;
    let strip = by_shape && !source.is_animated_gif() && is_strip((width, height));
    let known_scale = if strip { Some(width / sheet::WIDTH) } else { scale_of_shape((width, height)) };
    let known_scale = known_scale.filter(|_| by_shape);
    let scale = known_scale.unwrap_or_else(|| width.div_ceil(64).max(height.div_ceil(32)).next_power_of_two());
    let frame_count = match layout {
        CapeLayout::Still => 1,
        _ if strip => (height / (width / 2)) as usize,
        _ => source.pictures.len(),
    };
    check_frames(64 * scale, 32 * scale, frame_count as u64)?;

    let frame = |index: usize| match strip {
        true => cut_out(source.first(), index as u32 * width / 2, scale),
        false => cut_out(&source.pictures[index], 0, scale),
    };
    let mut frames: Vec<_> = (0..frame_count).map(frame).collect();
    // A square canvas with nothing in its lower half is not a blinking cape.
    if strip && frames[1..].iter().all(is_blank) {
        frames.truncate(1);
    }
    let steps = match strip {
        true => Step::in_order(frames.len(), STRIP_FRAME_DURATION),
        false => source.steps.iter().copied().take(frames.len()).collect(),
    };

    let mut warnings = Vec::new();
    if width < CAPE[2] * scale || height < CAPE[3] * scale {
        warnings.push(format!("at {width}x{height} it covers only part of a cape, so the rest is clear"));
    } else if frames.iter().all(is_blank) {
        warnings.push("the cape's outside, near the top left corner of the image, is completely clear".into());
    }
    let is_whole_cloth = frames.iter().all(is_opaque);
    let animation = Animation::new(without_enlargement(frames, scale), steps, false);
    let padding = if known_scale.is_none() { format!(", padded to {}x{}", 64 * scale, 32 * scale) } else { "".into() };
    let description = format!("{width}x{height} cape at scale {scale}{padding}, {}", animation.summary());
    Ok(Texture { animation, description, warnings, is_whole_cloth, ..Texture::default() })
}

/// The scale of an image that is a whole multiple of a usual shape.
pub(super) fn scale_of_shape((width, height): (u32, u32)) -> Option<u32> {
    let scale = |(across, down)| Some(width / across).filter(|scale| (across * scale, down * scale) == (width, height));
    SHAPES.into_iter().find_map(scale)
}

/// Whether it is one or more whole sheets, each below the last.
pub(super) fn is_strip((width, height): (u32, u32)) -> bool {
    width.is_multiple_of(sheet::WIDTH) && height.is_multiple_of(width / 2)
}

/// A sheet with the cape that starts at row `top` of the image.
fn cut_out(image: &RgbaImage, top: u32, scale: u32) -> RgbaImage {
    let mut frame = RgbaImage::new(64 * scale, 32 * scale);
    for (x, y) in sheet::points(CAPE, scale) {
        if let Some(pixel) = image.get_pixel_checked(x, top + y).filter(|pixel| pixel[3] > 0) {
            frame[(x, y)] = *pixel;
        }
    }
    frame
}

fn is_blank(frame: &RgbaImage) -> bool {
    sheet::pixels(frame, OUTSIDE).all(|pixel| pixel[3] == 0)
}

fn is_opaque(frame: &RgbaImage) -> bool {
    FACES.into_iter().flat_map(|faces| sheet::pixels(frame, faces)).all(|pixel| pixel[3] == u8::MAX)
}

fn without_enlargement(frames: Vec<RgbaImage>, scale: u32) -> Vec<RgbaImage> {
    let is_enlarged = |frame: &RgbaImage| {
        sheet::points(CAPE, scale).all(|(x, y)| frame[(x, y)] == frame[(x - x % scale, y - y % scale)])
    };
    if !frames.iter().all(is_enlarged) {
        return frames;
    }
    frames.iter().map(|frame| RgbaImage::from_fn(64, 32, |x, y| frame[(x * scale, y * scale)])).collect()
}
