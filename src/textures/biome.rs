//! The colours by which the game multiplies grass, leaves and water. Every scene stands in the plains.

use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;

use super::block::factors;
use super::pack::{Edition, Pack};
use super::source::ImageFile;

const GRASS_MAP: &str = "minecraft/textures/colormap/grass.png";
const FOLIAGE_MAP: &str = "minecraft/textures/colormap/foliage.png";
const FRINGES: [&str; 2] =
    ["minecraft/textures/block/grass_block_side_overlay.png", "minecraft/textures/blocks/grass_side_overlay.png"];
/// Where the plains' temperature of 0.8 and rainfall of 0.4 fall on a colour map of the usual size.
const PLAINS: [u64; 2] = [50, 173];
const MAP_SIDE: u64 = 256;
pub(super) const WATER_COLOUR: [u8; 3] = [0x3F, 0x76, 0xE4];
/// The ends of the paths at which packs keep water, each with whether the game tints it. Java Edition has since 1.13,
/// when the folder was renamed, and Bedrock Edition has a grey file for the purpose.
const WATER_PATHS: [(&str, bool); 3] = [
    ("minecraft/textures/block/water_still", true),
    ("textures/blocks/water_still_grey", true),
    ("textures/blocks/water_still", false),
];

/// Whether the game multiplies the file at `path` by the water's colour, if that is one of its own paths for water.
/// The pixels have no say: water that is blue already is tinted too.
pub(super) fn game_tints_water(path: &str) -> Option<bool> {
    let path = path.to_lowercase().replace('\\', "/");
    let (stem, _) = path.rsplit_once('.')?;
    WATER_PATHS.into_iter().find_map(|(end, is_tinted)| stem.ends_with(end).then_some(is_tinted))
}

#[derive(Clone)]
pub(super) struct Biome {
    pub(super) grass: PlantColour,
    pub(super) foliage: PlantColour,
    pub(super) fringe: Fringe,
}

#[derive(Clone, Copy)]
pub(super) struct PlantColour {
    /// What the game's own colour map gives.
    usual: [u8; 3],
    from_pack: Option<[u8; 3]>,
}

/// How a pack gives the grass that hangs over the side of a grass block.
#[derive(Clone)]
pub(super) enum Fringe {
    /// In its final colour, on the side itself.
    Painted,
    /// As an image to tint and lay over the side, as in Java Edition.
    Overlay(Arc<ImageFile>),
    /// As the opaque part of the side, whose clear part is dirt, as in Bedrock Edition.
    MarkedByAlpha,
}

impl Default for Biome {
    fn default() -> Self {
        Self {
            grass: PlantColour { usual: [0x91, 0xBD, 0x59], from_pack: None },
            foliage: PlantColour { usual: [0x77, 0xAB, 0x2F], from_pack: None },
            fringe: Fringe::Painted,
        }
    }
}

impl Biome {
    /// The files that it would read from a pack.
    pub(super) fn paths() -> impl Iterator<Item = String> {
        [GRASS_MAP, FOLIAGE_MAP].into_iter().chain(FRINGES).map(str::to_owned)
    }

    /// A file that cannot be read gives a warning, and is left out.
    pub(super) fn read(pack: &mut Pack, warn: &mut dyn FnMut(anyhow::Error)) -> Self {
        let mut biome = Self::default();
        for (colour, path) in [(&mut biome.grass, GRASS_MAP), (&mut biome.foliage, FOLIAGE_MAP)] {
            if pack.contains(path) {
                colour.from_pack = plains_colour(pack, path).map_err(&mut *warn).ok();
            }
        }
        biome.fringe = match FRINGES.into_iter().find(|path| pack.contains(path)) {
            _ if pack.edition == Edition::Bedrock => Fringe::MarkedByAlpha,
            Some(path) => pack.file(path).map_err(warn).map_or(Fringe::Painted, |file| Fringe::Overlay(Arc::new(file))),
            None => Fringe::Painted,
        };
        biome
    }
}

impl PlantColour {
    /// What to multiply a texture by. The built-in plants are painted in the usual colour, and a pack's are not.
    pub(super) fn factors(self, is_built_in: bool) -> Vec3 {
        let wanted = factors(self.from_pack.unwrap_or(self.usual));
        if is_built_in { wanted / factors(self.usual) } else { wanted }
    }
}

fn plains_colour(pack: &mut Pack, path: &str) -> Result<[u8; 3]> {
    let source = pack.file(path)?.decode()?;
    let map = source.first();
    let along = |axis: usize, length: u32| (PLAINS[axis] * u64::from(length) / MAP_SIDE) as u32;
    let [red, green, blue, _] = map[(along(0, map.width()), along(1, map.height()))].0;
    Ok([red, green, blue])
}
