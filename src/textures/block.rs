//! Blocks and fluids: tiles that may be animated, and that the game may expect to tint.

use anyhow::Result;
use image::RgbaImage;

use super::Texture;
use super::animation::{Animation, Step, UNITS_PER_GAME_TICK};
use super::source::{Source, check_frames};
use crate::scene::texture_id::TextureId;
use crate::world::settings::textures::{Glow, Tint};

const WATER_COLOUR: [u8; 3] = [0x3F, 0x76, 0xE4];
const GRASS_COLOUR: [u8; 3] = [0x91, 0xBD, 0x59];
const FOLIAGE_COLOUR: [u8; 3] = [0x77, 0xAB, 0x2F];
/// An image is grey when its pixels' highest and lowest channels differ by no more than this, on average.
const GREY_CHROMA: u64 = 12;
/// A strip with no `.mcmeta` plays at the pace of the game's water.
const PLAIN_STRIP_DURATION: u64 = 2 * UNITS_PER_GAME_TICK;
const GLOWING_WORDS: [&str; 3] = ["lava", "magma", "molten"];
/// Shows through the holes in a pack's leaves, once tinted, as the shade inside the tree.
const LEAF_SHADE: [u8; 4] = [48, 56, 44, 255];

pub(super) fn is_liquid(id: TextureId) -> bool {
    matches!(id, TextureId::Fluid | TextureId::Water | TextureId::Lava | TextureId::Gel)
}

/// Reads a texture that the user has no settings for.
pub(super) fn read(source: &Source, id: TextureId) -> Result<Texture> {
    let mut tile = Tile::cut(source)?;
    let colour = match id {
        TextureId::Water => Some(WATER_COLOUR),
        TextureId::GrassTop | TextureId::Tuft => Some(GRASS_COLOUR),
        TextureId::Leaves => Some(FOLIAGE_COLOUR),
        _ => None,
    };
    let colour = colour.filter(|_| tile.is_grey());
    if id == TextureId::Leaves {
        tile.fill_holes();
    }
    Ok(tile.into_texture(colour, id == TextureId::Lava))
}

/// Reads the fluid that the user chose. Its `name` suggests whether it glows.
pub(super) fn read_fluid(source: &Source, name: &str, tint: Tint, glow: Glow) -> Result<Texture> {
    let tile = Tile::cut(source)?;
    let is_hot = GLOWING_WORDS.iter().any(|word| name.to_lowercase().contains(word));
    let colour = match tint {
        Tint::Auto => (!is_hot && tile.is_grey()).then_some(WATER_COLOUR),
        Tint::None => None,
        Tint::Colour(colour) => Some(colour),
    };
    Ok(tile.into_texture(colour, glow == Glow::On || (glow == Glow::Auto && is_hot)))
}

/// The frames of a tile, before tinting.
#[derive(Default)]
struct Tile {
    frames: Vec<RgbaImage>,
    steps: Vec<Step>,
    interpolate: bool,
    lacks_mcmeta: bool,
    warning: Option<String>,
}

impl Tile {
    fn cut(source: &Source) -> Result<Self> {
        let image = source.first();
        let (width, height) = image.dimensions();
        if source.is_animated_gif() {
            return Ok(Self { frames: source.pictures.clone(), steps: source.steps.clone(), ..Self::default() });
        }
        if let Some(mcmeta) = &source.mcmeta {
            let frames = split(image, mcmeta.frame_size((width, height))?)?;
            let (steps, warning) = mcmeta.steps(frames.len());
            return Ok(Self { frames, steps, warning, interpolate: mcmeta.interpolate, lacks_mcmeta: false });
        }
        let is_strip = height.is_multiple_of(width);
        let frames = split(image, (width, if is_strip { width } else { height }))?;
        let steps = Step::in_order(frames.len(), PLAIN_STRIP_DURATION);
        let warning = (!is_strip)
            .then(|| format!("at {width}x{height} it is not a square or a column of squares, so it is stretched"));
        Ok(Self { lacks_mcmeta: frames.len() > 1, frames, steps, warning, interpolate: false })
    }

    fn is_grey(&self) -> bool {
        let (mut chroma, mut count) = (0, 0);
        for pixel in self.frames.iter().flat_map(RgbaImage::pixels).filter(|pixel| pixel[3] > 0) {
            let [red, green, blue, _] = pixel.0;
            chroma += u64::from(red.max(green).max(blue) - red.min(green).min(blue));
            count += 1;
        }
        chroma <= GREY_CHROMA * count
    }

    fn fill_holes(&mut self) {
        for pixel in self.frames.iter_mut().flat_map(RgbaImage::pixels_mut) {
            let [red, green, blue, alpha] = pixel.0;
            pixel.0 = if alpha < 128 { LEAF_SHADE } else { [red, green, blue, 255] };
        }
    }

    fn into_texture(mut self, colour: Option<[u8; 3]>, glows: bool) -> Texture {
        let mut tinted = String::new();
        if let Some(colour @ [red, green, blue]) = colour {
            for pixel in self.frames.iter_mut().flat_map(RgbaImage::pixels_mut) {
                for (channel, factor) in pixel.0.iter_mut().zip(colour) {
                    *channel = ((u32::from(*channel) * u32::from(factor) + 127) / 255) as u8;
                }
            }
            tinted = format!(", tinted #{red:02X}{green:02X}{blue:02X}");
        }
        let (width, height) = self.frames[0].dimensions();
        let animation = Animation::new(self.frames, self.steps, self.interpolate);
        let description = format!(
            "{width}x{height}, {}{}{tinted}{}",
            animation.summary(),
            if self.lacks_mcmeta { " (no .mcmeta, so the game would not play it)" } else { "" },
            if glows { ", glowing" } else { "" },
        );
        Texture { animation, description, glows, warnings: Vec::from_iter(self.warning), slim_arms: false }
    }
}

/// Cuts an image into frames, from left to right and then down.
fn split(image: &RgbaImage, (width, height): (u32, u32)) -> Result<Vec<RgbaImage>> {
    let columns = image.width() / width;
    let count = columns * (image.height() / height);
    check_frames(width, height, count.into())?;
    let frame = |index| {
        let (left, top) = (index % columns * width, index / columns * height);
        RgbaImage::from_fn(width, height, |x, y| image[(left + x, top + y)])
    };
    Ok((0..count).map(frame).collect())
}
