//! What kind of file a path is, and how it opens. A drop on the window and the command line both go through here.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::formats::{is_build, is_model};
use crate::output::volumes::is_volume;
use crate::settings::Edits;
use crate::textures::{Slot, candidates, is_cut_out, is_texture_or_pack};
use crate::ui::FileAction;
use crate::world::settings::{Settings, scenes};

/// The kinds of file that open, for messages.
const KINDS: &str = "a preset (.toml), a build, a model, a texture, a resource pack, a mod or a volume";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Preset,
    Volume,
    Build,
    Model,
    Texture(Slot),
    /// An image that fits each of these slots, so the user has to choose.
    AmbiguousTexture(Vec<Slot>),
    /// The command line reads it as a preset, since one may have any name or come from a pipe.
    Unknown,
}

/// What a dropped file asks of the window.
pub(super) enum DropEffect {
    Run(FileAction),
    AskForSlot(Vec<Slot>),
}

impl FileKind {
    /// Fails for a texture or a pack that cannot be read.
    pub(crate) fn of(path: &Path) -> Result<Self> {
        Ok(if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            Self::Preset
        } else if is_volume(path) {
            Self::Volume
        } else if is_build(path) {
            Self::Build
        } else if is_cut_out(path) || (is_model(path) && !is_texture_or_pack(path)) {
            Self::Model
        } else if is_texture_or_pack(path) {
            match candidates(path)? {
                slots if slots.len() == 1 => Self::Texture(slots[0]),
                slots => Self::AmbiguousTexture(slots),
            }
        } else {
            Self::Unknown
        })
    }

    /// Whether the file holds the settings themselves, and is not just named by them.
    pub(crate) fn is_preset(&self) -> bool {
        matches!(self, Self::Preset | Self::Unknown)
    }

    /// What dropping the file at `path` on an open scene does.
    pub(super) fn drop_effect(self, path: &Path) -> Result<DropEffect> {
        Ok(match self {
            Self::Preset => DropEffect::Run(FileAction::OpenPreset),
            Self::Volume => DropEffect::Run(FileAction::OpenVolume),
            Self::Build => DropEffect::Run(FileAction::OpenBuild),
            Self::Model => DropEffect::Run(FileAction::OpenModel),
            Self::Texture(slot) => DropEffect::Run(FileAction::OpenTexture(slot)),
            Self::AmbiguousTexture(slots) => DropEffect::AskForSlot(slots),
            Self::Unknown => bail!("{} is not {KINDS}", path.display()),
        })
    }

    /// The scene that suits the file at `path`, with the file in it. An ambiguous texture is left out until it is placed.
    pub(crate) fn settings(&self, path: &Path) -> Result<Settings> {
        match self {
            Self::Preset => Ok(Settings::load(path)?),
            Self::Volume => scene_with_file("volume", "volume.file", path),
            Self::Build => {
                let mut settings = Settings::scene(BUILD_SCENE)?;
                show_build(&mut settings, path).map(|()| settings)
            }
            Self::Model => scene_with_file("slime", "slime.model", path),
            Self::Texture(slot) => scene_with_file(scene_for(*slot), slot.key(), path),
            Self::AmbiguousTexture(slots) => Ok(Settings::scene(scene_for(slots[0]))?),
            Self::Unknown if !path.is_file() => Ok(Settings::load(path)?),
            Self::Unknown => Settings::load(path).with_context(|| format!("this is not {KINDS}")),
        }
    }
}

/// The scene in which a build opens.
pub(super) const BUILD_SCENE: &str = "slime";

/// Puts a build on an open lawn, with a camera and a start that will make way for it.
pub(super) fn show_build(settings: &mut Settings, path: &Path) -> Result<()> {
    let usual = settings.built_in();
    (settings.camera, settings.slime.start, settings.saved) = (usual.camera, usual.slime.start, usual.saved);
    settings.script = usual.script;
    let edits = [("stage.build", path.to_string_lossy()), ("stage.ground", "meadow".into())];
    Ok(settings.edit(&edits.into_iter().map(|(key, value)| (key.to_owned(), value.as_ref().into())).collect())?)
}

/// The scene that shows a texture best.
pub(crate) fn scene_for(slot: Slot) -> &'static str {
    match slot {
        Slot::Pack => scenes::DEFAULT,
        Slot::Skin | Slot::Cape => "cape",
        Slot::Slime => "slime",
        Slot::Fluid => "tank",
    }
}

fn scene_with_file(scene: &str, key: &str, path: &Path) -> Result<Settings> {
    // A bare word would be taken for the name of something built in.
    let path = if path.extension().is_some() { path.to_owned() } else { Path::new(".").join(path) };
    let mut settings = Settings::scene(scene)?;
    settings.edit(&Edits::from_iter([(key.to_owned(), path.to_string_lossy().as_ref().into())]))?;
    Ok(settings)
}
