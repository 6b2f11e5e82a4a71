//! The types of file that each action takes, and the folder in which it offers to save.

use std::path::{Path, PathBuf};

use super::{Clip, FileAction};
use crate::formats::{BUILD_EXTENSIONS, MODEL_EXTENSIONS, MeshExport, PartName, first_name};
use crate::textures::Slot;
use crate::world::settings::Settings;

/// One row in the list of types in the system's file dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Filter {
    pub(crate) name: &'static str,
    pub(crate) extensions: &'static [&'static str],
}

const PRESET: Filter = Filter { name: "Saved world or preset", extensions: &["toml"] };
const TEXTURE: Filter = Filter { name: "Texture", extensions: &["png", "gif", "tga"] };
/// A pack that is a folder is chosen by its `pack.mcmeta` or its `manifest.json`.
const PACK: Filter =
    Filter { name: "Resource pack or mod", extensions: &["zip", "jar", "mcpack", "mcaddon", "mcmeta", "json"] };
const MODEL: Filter = Filter { name: "Model", extensions: &MODEL_EXTENSIONS };
const BUILD: Filter = Filter { name: "Build", extensions: &BUILD_EXTENSIONS };
const SCHEMATIC: Filter = Filter { name: "Sponge schematic", extensions: &["schem"] };
const STRUCTURE: Filter = Filter { name: "Structure", extensions: &["nbt"] };
const ANY_VOLUME: Filter = Filter { name: "NRRD volume", extensions: &["nrrd", "nhdr"] };
const NRRD: Filter = Filter { name: "NRRD volume", extensions: &["nrrd"] };
const PNG: Filter = Filter { name: "PNG picture", extensions: &["png"] };
const GIF: Filter = Filter { name: "GIF animation", extensions: &["gif"] };
const APNG: Filter = Filter { name: "APNG animation", extensions: &["apng"] };
const GLB: Filter = Filter { name: "glTF model", extensions: &["glb"] };
const OBJ: Filter = Filter { name: "OBJ model", extensions: &["obj"] };
const JAVA_PACK: Filter = Filter { name: "Resource pack", extensions: &["zip"] };
const BLOCK_MODEL: Filter = Filter { name: "Block model", extensions: &["json"] };
const BONE_ANIMATION: Filter =
    Filter { name: "Bedrock or GeckoLib animation (.animation.json)", extensions: &["json"] };
const BLOCKBENCH: Filter = Filter { name: "Blockbench project", extensions: &["bbmodel"] };
const ALL_FILES: Filter = Filter { name: "All files", extensions: &["*"] };

impl FileAction {
    fn file_types(self) -> &'static [Filter] {
        match self {
            Self::OpenPreset | Self::SavePreset => &[PRESET],
            Self::OpenTexture(Slot::Pack) => &[PACK],
            Self::OpenTexture(_) => &[TEXTURE],
            Self::OpenBuild => &[BUILD],
            Self::OpenModel => &[MODEL, PNG, BUILD],
            Self::OpenModelTexture => &[PNG],
            Self::OpenVolume => &[ANY_VOLUME],
            Self::SaveVolume => &[NRRD],
            Self::SavePicture | Self::SaveClip(Clip::Pictures) => &[PNG, GIF, APNG],
            Self::SaveFrames => &[PNG],
            Self::SaveMesh(MeshExport { part: Some(PartName::Liquid), .. }) => &[GLB, OBJ, JAVA_PACK, BLOCK_MODEL],
            Self::SaveMesh(MeshExport { part: Some(PartName::Slime), is_animated: true, .. }) => {
                &[GLB, OBJ, BONE_ANIMATION, BLOCKBENCH]
            }
            Self::SaveMesh(MeshExport { part: Some(PartName::Blocks), .. }) => &[GLB, OBJ, SCHEMATIC, STRUCTURE],
            Self::SaveMesh(_) => &[GLB, OBJ],
            Self::SaveClip(Clip::Model) => &[GLB],
            Self::Recover => &[PRESET, NRRD],
        }
    }

    /// The filters of a dialog that starts at `path`. Its own type comes first, since the dialog selects the first.
    pub(crate) fn filters(self, path: &Path) -> Vec<Filter> {
        let (mut filters, own) = (self.file_types().to_vec(), path.extension().unwrap_or_default());
        filters.sort_by_key(|filter| !filter.extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)));
        // A Mac merges the filters into one list of extensions, in which a star matches nothing.
        filters.extend((!self.writes() && !cfg!(target_os = "macos")).then_some(ALL_FILES));
        filters
    }

    /// The user's folder of pictures or of documents. Where the system names none, it is the working folder.
    fn usual_folder(self) -> PathBuf {
        let is_picture = matches!(self, Self::SavePicture | Self::SaveFrames | Self::SaveClip(Clip::Pictures));
        let folder = if is_picture { dirs::picture_dir() } else { dirs::document_dir() };
        folder.filter(|folder| folder.is_dir()).unwrap_or_default()
    }

    /// A path to save at that nothing has yet: `stem.extension` in the usual folder, or a numbered form of it.
    pub(crate) fn suggested_path(self, stem: &str, extension: &str, settings: &Settings) -> PathBuf {
        let folder = self.usual_folder();
        let is_unused = |name: &Path| !self.destination(&folder.join(name), settings).first().exists();
        folder.join(first_name(stem, extension, is_unused))
    }
}

/// What a saved file is named after: the user's own build, model, cape or skin if one is on the stage, or else the scene.
pub(crate) fn subject_name(settings: &Settings) -> &str {
    let (stage, textures) = (&settings.stage, &settings.textures);
    let files = [
        (true, &stage.build),
        (stage.slime, &settings.slime.model),
        (stage.player, &textures.cape),
        (stage.player, &textures.skin),
    ];
    // A built-in model or texture is named without an extension.
    let own = files.into_iter().find(|&(is_staged, file)| is_staged && Path::new(file).extension().is_some());
    own.and_then(|(_, file)| Path::new(file).file_stem()?.to_str()).unwrap_or(&settings.scene)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_file_is_named_after_what_the_user_brought() {
        for (scene, model, cape, name) in [
            ("slime", "art/fox.bbmodel", "mine.png", "fox"),
            ("cape", "art/fox.bbmodel", "mine.png", "mine"),
            ("slime", "bunny", "mine.png", "slime"),
        ] {
            let mut settings = Settings::scene(scene).unwrap();
            (settings.slime.model, settings.textures.cape) = (model.to_owned(), cape.to_owned());
            assert_eq!(subject_name(&settings), name);
        }
    }

    #[test]
    fn a_dialog_starts_with_the_type_that_was_asked_for() {
        assert_eq!(FileAction::SavePicture.filters(Path::new("a.GIF")), [GIF, PNG, APNG]);
        assert_eq!(FileAction::SaveMesh(MeshExport::default()).filters(Path::new("a.obj")), [OBJ, GLB]);
        assert_eq!(FileAction::OpenTexture(Slot::Cape).filters(Path::new(""))[0], TEXTURE);
    }
}
