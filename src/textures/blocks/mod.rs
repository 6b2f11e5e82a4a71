//! A picture for any side of any block: from the user's pack, from the built-in one, or else made up from the name.
//!
//! A pack may have thousands, so each is read only when a block first asks for it.

mod names;
mod recipes;
mod tiles;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use glam::{Vec2, Vec3};
use image::RgbaImage;

use self::names::texture_names;
use self::recipes::Recipe;
use super::biome::{Biome, WATER_COLOUR};
use super::block::{LEAF_SHADE, factors, first_frame};
use super::pack::Pack;
use crate::blocks::{Block, Direction, Family};
use crate::limits::brief;
use crate::model::Picture;

/// A finer picture is thinned to this many texels a side, since all the blocks' pictures take the size of the largest.
const LARGEST_SIDE: u32 = 128;
const MOST_FAULTS: usize = 5;
/// The game's colours for what it tints alike in every biome.
const FIXED_TINTS: [(&str, [u8; 3]); 6] = [
    ("spruce_leaves", [0x61, 0x99, 0x61]),
    ("birch_leaves", [0x80, 0xa7, 0x55]),
    ("lily_pad", [0x20, 0x80, 0x30]),
    ("redstone_wire", [0xb4, 0x10, 0x08]),
    ("water_cauldron", WATER_COLOUR),
    ("cherry_leaves", [0xff; 3]),
];
const GRASSES: [&str; 8] =
    ["grass", "short_grass", "tall_grass", "grass_block", "fern", "large_fern", "potted_fern", "sugar_cane"];

#[derive(Default)]
pub(crate) struct BlockTextures {
    /// The pictures that the scenery has too, by their names. They are the pack's where it has them.
    shared: HashMap<&'static str, Arc<Picture>>,
    biome: Biome,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    pack: Option<Pack>,
    /// By their paths in the pack. One that is missing or broken is remembered as such.
    read: HashMap<String, Option<Arc<Picture>>>,
    faults: Vec<String>,
}

impl BlockTextures {
    pub(super) fn new<'a>(
        pack: Option<Pack>,
        biome: Biome,
        shared: impl Iterator<Item = (&'static str, &'a RgbaImage)>,
    ) -> Self {
        let shared = shared.map(|(name, image)| (name, picture_of(image))).collect();
        Self { shared, biome, state: Mutex::new(State { pack, ..State::default() }) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The bytes of a blockstate or a model, by its path under the pack's `assets/`, and what messages call it.
    pub(crate) fn json(&self, path: &str) -> Option<(String, Result<Vec<u8>>)> {
        self.state().pack.as_mut()?.json(path)
    }

    /// Remembers, and logs, that something of the pack's is not shown as it should be.
    pub(crate) fn note(&self, fault: &anyhow::Error) {
        let (message, faults) = (brief(&format!("{fault:#}")).into_owned(), &mut self.state().faults);
        if faults.len() < MOST_FAULTS && !faults.contains(&message) {
            log::warn!("{message}");
            faults.push(message);
        }
    }

    pub(crate) fn faults(&self) -> Vec<String> {
        self.state().faults.clone()
    }

    /// The first frame of one of the pack's textures, such as `block/stone`, before any tint.
    pub(crate) fn in_pack(&self, namespace: &str, name: &str) -> Option<Arc<Picture>> {
        let (path, mut state) = (format!("{namespace}/textures/{name}.png").to_lowercase(), self.state());
        if let Some(known) = state.read.get(&path) {
            return known.clone();
        }
        let image =
            state.pack.as_mut().filter(|pack| pack.contains(&path))?.file(&path).and_then(|file| first_frame(&file));
        let picture = image
            .as_ref()
            .ok()
            .map(picture_of)
            .map(|own| if name.contains("leaves") { without_holes(&own) } else { own });
        state.read.insert(path, picture.clone());
        drop(state);
        image.err().inspect(|fault| self.note(fault));
        picture
    }

    /// One of the pictures that are always there, by the game's name for it.
    pub(crate) fn built_in(&self, name: &str) -> Option<Arc<Picture>> {
        self.shared.get(name).cloned().or_else(|| tiles::picture(name))
    }

    /// A pack's picture, multiplied by the colour that the game gives to this block where its model asks for a tint.
    pub(crate) fn tinted(&self, picture: &Arc<Picture>, block: &Block) -> Arc<Picture> {
        let path = block.path();
        let tint = match FIXED_TINTS.iter().find(|(name, _)| *name == path) {
            Some(&(_, colour)) => factors(colour),
            None if (path.ends_with("leaves") && !path.contains("azalea")) || path == "vine" => {
                self.biome.foliage.factors(false)
            }
            None if GRASSES.contains(&path) || path.ends_with("_stem") && block.family() == Family::Plant => {
                self.biome.grass.factors(false)
            }
            None => return Arc::clone(picture),
        };
        repainted(picture, |colour| colour * tint)
    }

    /// What a block shows on one side, where it is drawn in the shape that its name gives it.
    pub(crate) fn picture(&self, block: &Block, side: Direction) -> Arc<Picture> {
        let names = texture_names(block, side);
        let of_pack = |name: &String| {
            // The game lays out the textures of small things for their own models.
            let folders =
                ["block", "blocks"].into_iter().filter(|_| !matches!(block.family(), Family::Small(..) | Family::Rod));
            let own =
                || folders.filter_map(|folder| self.in_pack(block.namespace(), &format!("{folder}/{name}"))).next();
            self.shared.get(name.as_str()).cloned().or_else(|| Some(self.tinted(&own()?, block)))
        };
        let found = names.iter().find_map(of_pack).or_else(|| names.iter().find_map(|name| self.built_in(name)));
        found.unwrap_or_else(|| Recipe::of(block, side).picture(self))
    }
}

/// It is square, whatever the image's shape.
fn picture_of(image: &RgbaImage) -> Arc<Picture> {
    let (size, side) =
        (Vec2::new(image.width() as f32, image.height() as f32), image.width().max(image.height()).min(LARGEST_SIDE));
    let texel = |index: u32| {
        let at = (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32 * size;
        image[(at.x as u32, at.y as u32)].0
    };
    Arc::new(Picture::new(side, side, (0..side * side).map(texel).collect(), true))
}

/// Leaves are drawn solid, as the game's fast graphics draw them, since a wood would otherwise show every inner face.
fn without_holes(picture: &Picture) -> Arc<Picture> {
    let filled = picture
        .texels
        .iter()
        .map(|&[red, green, blue, alpha]| if alpha < 128 { LEAF_SHADE } else { [red, green, blue, u8::MAX] });
    Arc::new(Picture::new(picture.width, picture.height, filled.collect(), true))
}

/// `paint` is given the colour of each texel, from 0 to 255. Alpha stays as it is.
fn repainted(picture: &Picture, paint: impl Fn(Vec3) -> Vec3) -> Arc<Picture> {
    let texel = |&[red, green, blue, alpha]: &[u8; 4]| {
        let [red, green, blue] =
            paint(Vec3::from([red, green, blue].map(f32::from))).to_array().map(|channel| channel.round() as u8);
        [red, green, blue, alpha]
    };
    Arc::new(Picture::new(picture.width, picture.height, picture.texels.iter().map(texel).collect(), true))
}
