//! Blocks and fluids: tiles that may be animated, and that the game may expect to tint.

use anyhow::{Context, Result};
use glam::Vec3;
use image::{RgbaImage, imageops};

use super::Texture;
use super::animation::{Animation, Step, UNITS_PER_GAME_TICK};
use super::biome::{Biome, Fringe, WATER_COLOUR, game_tints_water};
use super::decode::check_frames;
use super::source::{ImageFile, Source};
use crate::scene::texture_id::TextureId;
use crate::world::settings::textures::{FluidLayout, Glow, TextureSettings, Tint};

/// An image is grey when its pixels' highest and lowest channels differ by no more than this, on average.
const GREY_CHROMA: u64 = 12;
/// A strip with no `.mcmeta` plays at the pace of the game's water.
const PLAIN_STRIP_DURATION: u64 = 2 * UNITS_PER_GAME_TICK;
const GLOWING_WORDS: [&str; 3] = ["lava", "magma", "molten"];
/// Shows through the holes in a pack's leaves, once tinted, as the shade inside the tree.
pub(super) const LEAF_SHADE: [u8; 4] = [48, 56, 44, 255];

pub(super) fn is_liquid(id: TextureId) -> bool {
    matches!(id, TextureId::Fluid | TextureId::Water | TextureId::Lava | TextureId::Gel | TextureId::Potion)
}

/// Reads a texture that the user has no settings for, from the file at `path`.
pub(super) fn read(source: Source, path: &str, id: TextureId, biome: &Biome, is_built_in: bool) -> Result<Texture> {
    let mut tile = Tile::cut(source)?;
    match id {
        TextureId::Water if game_tints_water(path) == Some(true) => tile.multiply(factors(WATER_COLOUR)),
        TextureId::GrassTop | TextureId::Tuft => tile.multiply(biome.grass.factors(is_built_in)),
        TextureId::GrassSide => tile.add_fringe(biome, is_built_in)?,
        TextureId::Leaves => {
            tile.fill_holes();
            tile.multiply(biome.foliage.factors(is_built_in));
        }
        _ => {}
    }
    Ok(tile.into_texture(None, id == TextureId::Lava))
}

/// Reads the fluid that the user chose, from the file at `path`. Its `name` suggests whether it is water, and whether
/// it glows.
pub(super) fn read_fluid(source: Source, path: &str, name: &str, settings: &TextureSettings) -> Result<Texture> {
    let mut tile = match settings.fluid_layout {
        FluidLayout::Auto => Tile::cut(source)?,
        FluidLayout::Picture => Tile::whole(source)?,
    };
    if tile.lacks_mcmeta {
        tile.warning = Some(format!(
            "it has no .mcmeta, so the game would not animate it, but it is played here as {} frames; set \
             `textures.fluid_layout` to `picture` to show it as one picture",
            tile.frames.len()
        ));
    }
    let name = name.to_lowercase();
    let is_hot = GLOWING_WORDS.iter().any(|word| name.contains(word));
    let is_water = name.split(|letter: char| !letter.is_alphabetic()).any(|word| word.ends_with("water"));
    let colour = match settings.parsed_tint().map_err(anyhow::Error::msg)? {
        // A loose file or a mod's water does not say whether it expects a tint, so its pixels have to.
        Tint::Auto => game_tints_water(path).unwrap_or_else(|| is_water && tile.is_grey()).then_some(WATER_COLOUR),
        Tint::None => None,
        Tint::Colour(colour) => Some(colour),
    };
    Ok(tile.into_texture(colour, settings.fluid_glow == Glow::On || (settings.fluid_glow == Glow::Auto && is_hot)))
}

/// A block's picture as it stands still.
pub(super) fn first_frame(file: &ImageFile) -> Result<RgbaImage> {
    Ok(Tile::cut(file.decode()?).with_context(|| file.name.clone())?.frames.swap_remove(0))
}

/// What each channel is multiplied by to tint it with `colour`.
pub(super) fn factors(colour: [u8; 3]) -> Vec3 {
    Vec3::from(colour.map(f32::from)) / 255.0
}

fn multiply(pixel: &mut image::Rgba<u8>, factors: Vec3) {
    for (channel, factor) in pixel.0.iter_mut().zip(factors.to_array()) {
        *channel = (f32::from(*channel) * factor + 0.5) as u8;
    }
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
    fn cut(source: Source) -> Result<Self> {
        if source.is_animated_gif() {
            return Ok(Self { frames: source.pictures, steps: source.steps, ..Self::default() });
        }
        let image = source.first();
        let (width, height) = image.dimensions();
        if let Some(mcmeta) = &source.mcmeta {
            let frames = split(image, mcmeta.frame_size((width, height))?)?;
            let (steps, warning) = mcmeta.steps(frames.len());
            return Ok(Self { frames, steps, warning, interpolate: mcmeta.interpolates(), lacks_mcmeta: false });
        }
        if !height.is_multiple_of(width) {
            let warning = format!("at {width}x{height} it is not a square or a column of squares, so it is stretched");
            return Ok(Self { warning: Some(warning), ..Self::whole(source)? });
        }
        let frames = split(image, (width, width))?;
        let steps = Step::in_order(frames.len(), PLAIN_STRIP_DURATION);
        Ok(Self { lacks_mcmeta: frames.len() > 1, frames, steps, ..Self::default() })
    }

    /// The first picture as a single frame, whatever its shape.
    fn whole(mut source: Source) -> Result<Self> {
        check_frames(source.first().width(), source.first().height(), 1)?;
        source.pictures.truncate(1);
        Ok(Self { frames: source.pictures, ..Self::default() })
    }

    fn pixels_mut(&mut self) -> impl Iterator<Item = &mut image::Rgba<u8>> {
        self.frames.iter_mut().flat_map(RgbaImage::pixels_mut)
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
        for pixel in self.pixels_mut() {
            let [red, green, blue, alpha] = pixel.0;
            pixel.0 = if alpha < 128 { LEAF_SHADE } else { [red, green, blue, 255] };
        }
    }

    fn multiply(&mut self, factors: Vec3) {
        self.pixels_mut().for_each(|pixel| multiply(pixel, factors));
    }

    /// Gives the grass that hangs over a block's side the colour of its top, and leaves the dirt alone.
    fn add_fringe(&mut self, biome: &Biome, is_built_in: bool) -> Result<()> {
        let grass = biome.grass.factors(false);
        match &biome.fringe {
            Fringe::Overlay(file) => {
                let mut fringe = Self::cut(file.decode()?)?;
                fringe.multiply(grass);
                let (width, height) = self.frames[0].dimensions();
                let fringe = imageops::resize(&fringe.frames[0], width, height, imageops::Nearest);
                self.frames.iter_mut().for_each(|frame| imageops::overlay(frame, &fringe, 0, 0));
            }
            Fringe::MarkedByAlpha if !is_built_in => self.pixels_mut().for_each(|pixel| {
                multiply(pixel, Vec3::ONE.lerp(grass, f32::from(pixel[3]) / 255.0));
                pixel[3] = 255;
            }),
            Fringe::MarkedByAlpha | Fringe::Painted => {}
        }
        Ok(())
    }

    fn into_texture(mut self, colour: Option<[u8; 3]>, glows: bool) -> Texture {
        let mut tinted = String::new();
        if let Some(colour @ [red, green, blue]) = colour {
            self.multiply(factors(colour));
            tinted = format!(", tinted #{red:02X}{green:02X}{blue:02X}");
        }
        let (width, height) = self.frames[0].dimensions();
        let animation = Animation::new(self.frames, self.steps, self.interpolate);
        let description =
            format!("{width}x{height}, {}{tinted}{}", animation.summary(), if glows { ", glowing" } else { "" });
        Texture { animation, description, glows, warnings: Vec::from_iter(self.warning), ..Texture::default() }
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
