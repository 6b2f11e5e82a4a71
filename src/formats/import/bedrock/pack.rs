//! Where the texture and the animations of a `.geo.json` are kept, since the file names neither.

use std::path::{Path, PathBuf};

use crate::formats::import::files::{enclosing_folder, folder_of};

/// The folder of geometries in a Bedrock pack or GeckoLib 5, and in GeckoLib 4.
const MODEL_FOLDERS: [&str; 2] = ["models", "geo"];
/// GeckoLib 5 keeps models and animations in this folder, and textures beside it.
const GECKOLIB_FOLDER: &str = "geckolib";
const TEXTURE_FOLDERS: [&str; 4] = ["entity", "block", "blocks", "item"];

/// What its other files may be called: the file's name without `.geo.json`, and then the geometry's own name.
pub(super) fn names(model: &Path, identifier: &str) -> Vec<String> {
    let stem = model.file_stem().map(Path::new).unwrap_or(model);
    let is_geo = stem.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("geo"));
    let stem = if is_geo { stem.with_extension("") } else { stem.to_owned() };
    let mut names = vec![stem.to_string_lossy().into_owned()];
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    let own = identifier.split('.').next().filter(|own| !own.is_empty() && own.chars().all(is_plain));
    names.extend(own.filter(|own| *own != names[0]).map(str::to_owned));
    names
}

pub(super) fn texture_paths(model: &Path, names: &[String]) -> Vec<PathBuf> {
    let mut folders = vec![folder_of(model).to_owned()];
    if let Some((root, inner)) = pack_of(model) {
        let textures = if root.ends_with(GECKOLIB_FOLDER) { folder_of(&root) } else { &root }.join("textures");
        folders.push(textures.join(inner));
        folders.extend(TEXTURE_FOLDERS.map(|kind| textures.join(kind)));
    }
    let mut paths = Vec::new();
    for (name, folder) in names.iter().flat_map(|name| folders.iter().map(move |folder| (name, folder))) {
        let png = format!("{name}.png");
        paths.extend([folder.join(&png), folder.join(name).join(&png), folder.join(format!("{name}.tga"))]);
    }
    paths
}

pub(super) fn animation_paths(model: &Path, names: &[String]) -> Vec<PathBuf> {
    let mut folders = vec![folder_of(model).to_owned()];
    if let Some((root, inner)) = pack_of(model) {
        folders.extend([root.join("animations").join(inner), root.join("animations")]);
    }
    names.iter().flat_map(|name| folders.iter().map(move |own| own.join(format!("{name}.animation.json")))).collect()
}

/// The folder that holds the pack's models folder, and the model's own folder within that one.
fn pack_of(model: &Path) -> Option<(PathBuf, PathBuf)> {
    let models = enclosing_folder(model, &MODEL_FOLDERS)?;
    let inner = folder_of(&std::path::absolute(model).ok()?).strip_prefix(&models).ok()?.to_owned();
    Some((folder_of(&models).to_owned(), inner))
}
