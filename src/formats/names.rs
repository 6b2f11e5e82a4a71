//! What a file is called, and what its name and the command line say should go into it.

use std::path::Path;

use anyhow::{Result, bail};

use super::AnimationKind;
use crate::world::PartKind;
use crate::world::settings::Settings;
use crate::world::settings::view::Background;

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
    let numbered = (2..).map(|number| format!("{stem}-{number}.{extension}"));
    let mut names = std::iter::once(format!("{stem}.{extension}")).chain(numbered);
    names.find(|name| !Path::new(name).exists()).unwrap_or_default()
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
}

impl MeshFormat {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        format_of(path, &[("obj", Self::Obj), ("glb", Self::Glb)])
    }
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
        }
    }

    /// Those that a scene has.
    pub(crate) fn present(settings: &Settings) -> impl Iterator<Item = Self> {
        let is_present = |part: &Self| part.kind().is_staged(&settings.stage);
        <Self as clap::ValueEnum>::value_variants().iter().copied().filter(is_present)
    }
}
