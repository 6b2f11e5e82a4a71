//! Skins, capes, slimes, fluids and blocks: the built-in pack, and the user's files over it.
//!
//! An [`ImageFile`] is decoded into a source, which the reader for its kind turns into a [`Texture`] that is ready to draw.

mod animation;
mod biome;
mod block;
mod blocks;
mod built_in;
mod candidates;
mod cape;
mod cut_face;
mod decode;
mod json;
mod loader;
mod mcmeta;
mod pack;
mod sheet;
mod skin;
mod source;
#[cfg(test)]
mod tests;
mod watcher;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use image::{Rgba, RgbaImage};

use self::animation::Animation;
pub(crate) use self::animation::Strip;
use self::biome::Biome;
pub(crate) use self::blocks::BlockTextures;
pub(crate) use self::candidates::{candidates, is_cut_out, is_texture_or_pack};
pub(crate) use self::decode::{Encoded, damaged};
pub(crate) use self::json::parse as parse_json;
use self::loader::Loader;
pub(crate) use self::pack::NEWEST_PACK_FORMAT;
use self::source::ImageFile;
pub(crate) use self::source::{mcmeta_path, open_file, read_limited};
pub(crate) use self::watcher::Watcher;
use crate::model::Picture;
use crate::scene::texture_id::{TextureId, Tone};
use crate::world::settings::Settings;
pub(crate) use crate::world::settings::textures::Slot;
use crate::world::settings::textures::TextureSettings;

/// What went wrong in a load. Each message names its file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Report {
    /// Something that was asked for is not shown.
    pub(crate) errors: Vec<String>,
    /// It is shown, but perhaps not as its author meant.
    pub(crate) warnings: Vec<String>,
}

/// One texture, ready to draw.
#[derive(Default)]
struct Texture {
    animation: Animation,
    description: String,
    warnings: Vec<String>,
    slim_arms: bool,
    glows: bool,
    is_whole_cloth: bool,
}

/// Every texture that geometry can ask for. Clones share their pixels.
#[derive(Clone, Default)]
pub(crate) struct Textures {
    shown: BTreeMap<TextureId, Arc<Texture>>,
    /// The last good files of the user's pack, which stand in while it cannot be read.
    from_pack: BTreeMap<TextureId, Arc<ImageFile>>,
    biome: Biome,
    blocks: Arc<BlockTextures>,
    pack_description: String,
    fluids: Vec<String>,
    watched_paths: Vec<PathBuf>,
    /// The ticks of a loop that every animation is fitted to.
    looped: Option<Range<u64>>,
}

impl Textures {
    pub(crate) fn built_in() -> Self {
        let mut textures = Self::default();
        let report = textures.load(&TextureSettings::default());
        assert_eq!(report, Report::default(), "the built-in pack is sound");
        textures
    }

    /// Reads every file that the settings name. A texture that fails keeps its last good image.
    pub(crate) fn load(&mut self, settings: &TextureSettings) -> Report {
        Loader::new(self, settings, &|_| true).load()
    }

    /// The same for one run, in which the failure of a texture that is never shown is only a warning.
    pub(crate) fn load_for_scene(&mut self, settings: &Settings) -> Report {
        Loader::new(self, &settings.textures, &|id| settings.may_show(id)).load()
    }

    /// What to show at a 60 Hz tick. A skin is a 64x64 sheet, and a cape or a slime is 64x32, or a multiple of that.
    pub(crate) fn image(&self, id: TextureId, tick: u64) -> Cow<'_, RgbaImage> {
        self.shown[&id].animation.image(self.clock(id, tick))
    }

    /// The same for any texture that a frame names, given the models' `pictures` that came with that frame.
    pub(crate) fn image_among(&self, pictures: &[Arc<Picture>], id: TextureId, tick: u64) -> Cow<'_, RgbaImage> {
        let plain =
            |[red, green, blue]: [u8; 3]| Cow::Owned(RgbaImage::from_pixel(1, 1, Rgba([red, green, blue, u8::MAX])));
        let cut_from = |id| plain(cut_face::jelly_colour(cut_face::commonest_colour(&self.image(id, 0))));
        match id {
            TextureId::Picture { fingerprint, .. } => {
                let picture = pictures.iter().find(|own| own.fingerprint == fingerprint);
                let image = picture.and_then(|own| RgbaImage::from_raw(own.width, own.height, own.texels.concat()));
                Cow::Owned(image.expect("a frame has the pictures that it names"))
            }
            TextureId::CutFace(Tone::Slime) => cut_from(TextureId::Slime),
            TextureId::CutFace(Tone::Skin) => cut_from(TextureId::Skin),
            TextureId::CutFace(Tone::Colour(colour)) => plain(cut_face::jelly_colour(colour)),
            _ => self.image(id, tick),
        }
    }

    /// Changes when the image does, whether by animation or by a load.
    pub(crate) fn version(&self, id: TextureId, tick: u64) -> u64 {
        match id {
            TextureId::Picture { .. } | TextureId::CutFace(Tone::Colour(_)) => 0,
            TextureId::CutFace(Tone::Slime) => self.version(TextureId::Slime, 0),
            TextureId::CutFace(Tone::Skin) => self.version(TextureId::Skin, 0),
            _ => self.shown[&id].animation.version(self.clock(id, tick)),
        }
    }

    /// The same textures, which look at the end of these ticks as they did at the start.
    pub(crate) fn looped(&self, ticks: Option<Range<u64>>) -> Self {
        Self { looped: ticks, ..self.clone() }
    }

    fn clock(&self, id: TextureId, tick: u64) -> u64 {
        self.looped.clone().map_or(tick, |ticks| self.shown[&id].animation.tick_in_loop(tick, ticks))
    }

    /// All its frames, tinted as they are shown.
    pub(crate) fn strip(&self, id: TextureId) -> Strip {
        self.shown[&id].animation.strip()
    }

    /// The ticks after which the texture repeats: 1 for a still one.
    #[cfg(test)]
    pub(crate) fn period(&self, id: TextureId) -> u64 {
        self.shown[&id].animation.period()
    }

    pub(crate) fn blocks(&self) -> &Arc<BlockTextures> {
        &self.blocks
    }

    pub(crate) fn slim_arms(&self) -> bool {
        self.shown[&TextureId::Skin].slim_arms
    }

    pub(crate) fn glows(&self, id: TextureId) -> bool {
        self.shown.get(&id).is_some_and(|texture| texture.glows)
    }

    /// Whether it is a cape that is opaque all over, in every frame.
    pub(crate) fn is_whole_cloth(&self, id: TextureId) -> bool {
        self.shown[&id].is_whole_cloth
    }

    /// Whether it needs blending: it has partial alpha, or it is a liquid with holes. A cape is always a cut-out.
    pub(crate) fn is_translucent(&self, id: TextureId) -> bool {
        let animation = &self.shown[&id].animation;
        match id {
            TextureId::Cape => false,
            _ => animation.has_partial_alpha || (block::is_liquid(id) && animation.has_holes),
        }
    }

    /// How the slot's file was read, in a few words for the panel.
    pub(crate) fn description(&self, slot: Slot) -> &str {
        let id = match slot {
            Slot::Pack => return &self.pack_description,
            Slot::Skin => TextureId::Skin,
            Slot::Cape => TextureId::Cape,
            Slot::Slime => TextureId::Slime,
            Slot::Fluid => TextureId::Fluid,
        };
        &self.shown[&id].description
    }

    /// The names that `textures.fluid` takes: the built-in ones, then the pack's.
    pub(crate) fn fluids(&self) -> &[String] {
        &self.fluids
    }

    /// The files and folders whose change calls for another load, including those that failed or do not exist yet.
    pub(crate) fn watched_paths(&self) -> Vec<PathBuf> {
        self.watched_paths.clone()
    }
}
