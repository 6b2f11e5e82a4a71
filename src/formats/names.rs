//! What a file is called, and what its name and the command line say should go into it.

use std::path::Path;

use anyhow::{Result, bail};

use super::{AnimationKind, BuildFormat, Destination};
use crate::world::PartKind;
use crate::world::settings::view::Background;
use crate::world::settings::{Character, Settings};

/// The one of `formats` that the extension of `path` names, in either case.
pub(crate) fn format_of<T: Copy>(path: &Path, formats: &[(&str, T)]) -> Result<T> {
    let extension = path.extension().unwrap_or_default();
    if let Some(&(_, format)) = formats.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)) {
        return Ok(format);
    }
    let known: Vec<_> = formats.iter().map(|(known, _)| format!(".{known}")).collect();
    bail!("{}: the name must end in {}", path.display(), known.join(" or "))
}

/// A name that nothing has yet. It is in the working folder unless `stem` names another.
pub(crate) fn unused_name(stem: &str, extension: &str) -> String {
    first_name(stem, extension, |name| !name.exists())
}

/// `stem.extension`, or else the first numbered form of it that `is_unused`.
pub(crate) fn first_name(stem: &str, extension: &str, is_unused: impl Fn(&Path) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}.{extension}"));
    let mut names = std::iter::once(format!("{stem}.{extension}")).chain(numbered);
    names.find(|name| is_unused(Path::new(name))).unwrap_or_default()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PictureFormat {
    Png,
    Gif,
    Apng,
}

impl PictureFormat {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        format_of(path, &[("png", Self::Png), ("gif", Self::Gif), ("apng", Self::Apng)])
    }

    /// What holds all its frames in one file, if anything does.
    pub(crate) fn animation_kind(self) -> Option<AnimationKind> {
        match self {
            Self::Png => None,
            Self::Gif => Some(AnimationKind::Gif),
            Self::Apng => Some(AnimationKind::Apng),
        }
    }

    /// The files that saving to `path` writes, before a loop changes their number. With `is_animated`, a PNG is one of
    /// many.
    pub(crate) fn destination(path: &Path, is_animated: bool, settings: &Settings) -> Destination {
        numbered_if(is_animated && Self::of(path).is_ok_and(|format| format == Self::Png), path, settings)
    }

    /// What this format cannot do of all that `settings` ask for.
    pub(crate) fn warnings(self, settings: &Settings) -> Vec<&'static str> {
        let is_see_through =
            settings.view.background == Background::Clear && (settings.stage.slime || settings.stage.tanks > 0);
        let limits = [
            (
                is_see_through,
                "A GIF has no partial alpha, so see-through slime or water on a clear background turns solid or vanishes. An APNG (.apng) keeps it.",
            ),
            (
                f64::from(settings.capture.fps) > AnimationKind::Gif.max_fps(),
                "A GIF runs at 50 frames a second at most, so it is made at 50. An APNG (.apng) can go faster.",
            ),
        ];
        limits.into_iter().filter(|&(applies, _)| applies && self == Self::Gif).map(|(_, warning)| warning).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MeshFormat {
    Obj,
    Glb,
    /// For Minecraft Java Edition.
    BlockModel,
    /// A block model with all that the game needs to show it.
    ResourcePack,
    /// Keys on a model's own bones, for Bedrock and GeckoLib.
    BoneAnimation,
    /// A model's own project, with those keys as one more animation.
    Blockbench,
    /// The blocks themselves, and not their meshes.
    Build(BuildFormat),
}

impl MeshFormat {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.ends_with(".animation.json") {
            return Ok(Self::BoneAnimation);
        }
        format_of(
            path,
            &[
                ("obj", Self::Obj),
                ("glb", Self::Glb),
                ("json", Self::BlockModel),
                ("zip", Self::ResourcePack),
                ("bbmodel", Self::Blockbench),
                ("schem", Self::Build(BuildFormat::Sponge)),
                ("nbt", Self::Build(BuildFormat::Structure)),
            ],
        )
    }
}

/// What goes into a file of meshes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MeshExport {
    /// One part alone, or else the whole scene.
    pub(crate) part: Option<PartName>,
    pub(crate) is_animated: bool,
    /// Whether the character's travel over the ground is taken out.
    pub(crate) is_in_place: bool,
}

impl MeshExport {
    /// Whose motion it shows, if anyone's.
    pub(crate) fn character(self, settings: &Settings) -> Option<Character> {
        match self.part {
            None => settings.driven(),
            Some(PartName::Slime) => Some(Character::Slime),
            Some(PartName::Cape) if !settings.stage.player => Some(Character::Slime),
            Some(PartName::Cape | PartName::Player) => Some(Character::Player),
            Some(_) => None,
        }
    }

    /// The files that saving to `path` writes, before a loop changes their number. A GLB or a pack holds all its frames.
    pub(crate) fn destination(self, path: &Path, settings: &Settings) -> Destination {
        let holds_one_frame = matches!(MeshFormat::of(path), Ok(MeshFormat::Obj | MeshFormat::BlockModel));
        numbered_if(self.is_animated && holds_one_frame, path, settings)
    }
}

fn numbered_if(is_numbered: bool, path: &Path, Settings { capture, .. }: &Settings) -> Destination {
    Destination::new(path, is_numbered.then(|| capture.frames_in(capture.duration())))
}

/// A part that can be exported alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum PartName {
    Liquid,
    Lamp,
    Volume,
    Slime,
    Cape,
    Player,
    Banners,
    Sheets,
    Pool,
    Blocks,
}

impl PartName {
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn kind(self) -> PartKind {
        match self {
            Self::Liquid => PartKind::Tank,
            Self::Lamp => PartKind::Lamp,
            Self::Volume => PartKind::Volume,
            Self::Slime => PartKind::Slime,
            Self::Cape => PartKind::Cape,
            Self::Player => PartKind::Player,
            Self::Banners => PartKind::Banners,
            Self::Sheets => PartKind::Sheets,
            Self::Pool => PartKind::Pool,
            Self::Blocks => PartKind::Blocks,
        }
    }

    /// Those that a scene has.
    pub(crate) fn present(settings: &Settings) -> impl Iterator<Item = Self> {
        let is_present =
            |part: &Self| part.kind().is_staged(&settings.stage) && (*part != Self::Cape || settings.has_cape());
        <Self as clap::ValueEnum>::value_variants().iter().copied().filter(is_present)
    }
}
