//! Player skins, brought to the square layout by the game's own rules.

use anyhow::{Result, ensure};
use glam::{Vec2, Vec3};
use image::RgbaImage;

use super::Texture;
use super::animation::Animation;
use super::decode::check_frames;
use super::sheet::{self, Rectangle};
use super::source::Source;
use crate::mesh::cuboid::{Side, Unwrap};
use crate::world::settings::textures::Arms;

const BASE_LAYER: [Rectangle; 3] = [[0, 0, 32, 16], [0, 16, 64, 16], [16, 48, 32, 16]];
const HAT: Rectangle = [32, 0, 32, 16];
/// A legacy skin with nothing clear in here was painted on a solid background, and has no hat.
const HAT_TEST: Rectangle = [32, 0, 32, 32];
/// What wide arms use and slim arms do not.
const WIDE_ONLY: [Rectangle; 4] = [[50, 16, 2, 4], [54, 20, 2, 12], [42, 48, 2, 4], [46, 52, 2, 12]];
/// The fronts of the hat, the jacket, the sleeves and the trousers.
const OVERLAY_FRONTS: [Rectangle; 6] =
    [[40, 8, 8, 8], [20, 36, 8, 12], [44, 36, 3, 12], [52, 52, 3, 12], [4, 36, 4, 12], [4, 52, 4, 12]];
const HIDDEN_WARNING: &str = "its outer layer is opaque all over, so it hides the skin beneath, as it would in the \
    game; erase the image's background";

pub(super) fn read(source: &Source, arms: Arms) -> Result<Texture> {
    let image = source.first();
    let (width, height) = image.dimensions();
    let legacy = sheet::is_half_height((width, height));
    ensure!(
        legacy || sheet::is_square((width, height)),
        "it is {width}x{height}, but a skin is 64x64, 64x32 or a multiple of either"
    );
    check_frames(width, height, 1)?;

    let slim_arms = arms == Arms::Slim || (arms == Arms::Auto && !legacy && looks_slim(image));
    let hat_cleared = legacy && sheet::pixels(image, HAT_TEST).all(|pixel| pixel[3] >= 128);
    let mut skin = RgbaImage::new(width, width);
    image::imageops::replace(&mut skin, image, 0, 0);
    if legacy {
        mirror_limb(&mut skin, [0.0, 16.0], [16.0, 48.0], 4.0);
        mirror_limb(&mut skin, [40.0, 16.0], [32.0, 48.0], if slim_arms { 3.0 } else { 4.0 });
    }
    if hat_cleared {
        set_alpha(&mut skin, HAT, 0);
    }
    for rectangle in BASE_LAYER {
        set_alpha(&mut skin, rectangle, 255);
    }

    let warnings = Vec::from_iter(is_hidden_by_overlay(&skin).then(|| HIDDEN_WARNING.to_owned()));
    let description = format!(
        "{width}x{height} {}, {} arms{}",
        if legacy { "legacy skin" } else { "skin" },
        if slim_arms { "slim" } else { "wide" },
        if hat_cleared { ", hat cleared" } else { "" },
    );
    Ok(Texture { animation: Animation::still(skin), description, warnings, slim_arms, ..Texture::default() })
}

/// A sheet of its own for the outer layer. A face that is seen edge-on may be sampled a little beyond its picture, and
/// would otherwise show a hairline of the base layer where it is clear.
pub(super) fn overlay(skin: &RgbaImage) -> Texture {
    let mut overlay = skin.clone();
    BASE_LAYER.into_iter().for_each(|rectangle| set_alpha(&mut overlay, rectangle, 0));
    Texture { animation: Animation::still(overlay), ..Texture::default() }
}

/// A skin that was saved without transparency wears its background as an outer layer.
fn is_hidden_by_overlay(skin: &RgbaImage) -> bool {
    OVERLAY_FRONTS.into_iter().flat_map(|rectangle| sheet::pixels(skin, rectangle)).all(|pixel| pixel[3] == 255)
}

/// Editors leave unused areas clear, or fill them with black or white.
fn looks_slim(skin: &RgbaImage) -> bool {
    let unused = || WIDE_ONLY.into_iter().flat_map(|rectangle| sheet::pixels(skin, rectangle));
    let filled_with = |level| unused().all(|pixel| pixel.0[..3] == [level; 3]);
    unused().any(|pixel| pixel[3] < 255) || filled_with(0) || filled_with(255)
}

/// Paints the left limb as the mirror image of the right one.
fn mirror_limb(skin: &mut RgbaImage, right: [f32; 2], left: [f32; 2], limb_width: f32) {
    let scale = skin.width() / sheet::WIDTH;
    let rectangle = |origin: [f32; 2], side| {
        let limb = Unwrap { sheet: Vec2::splat(64.0), origin: origin.into(), size: Vec3::new(limb_width, 12.0, 4.0) };
        let (corner, size) = limb.rectangle(side);
        [corner.x, corner.y, size.x, size.y].map(|length| length as u32 * scale)
    };
    for side in Side::ALL {
        let mirrored = match side {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
            other => other,
        };
        let [from_x, from_y, width, height] = rectangle(right, side);
        let [to_x, to_y, ..] = rectangle(left, mirrored);
        for (x, y) in sheet::points([0, 0, width, height], 1) {
            skin[(to_x + width - 1 - x, to_y + y)] = skin[(from_x + x, from_y + y)];
        }
    }
}

fn set_alpha(skin: &mut RgbaImage, rectangle: Rectangle, alpha: u8) {
    for point in sheet::points(rectangle, skin.width() / sheet::WIDTH) {
        skin[point][3] = alpha;
    }
}
