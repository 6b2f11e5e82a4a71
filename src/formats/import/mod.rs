//! Reading a model file of any supported format into the one neutral [`Model`].
//!
//! Each reader fills a [`Draft`] in the file's own coordinates, and takes other files through [`Files`]. The draft then
//! places the triangles, and bakes their colours. A bad file gives an error, and never a panic.

mod bbmodel;
mod bedrock;
mod built_in;
mod cube;
mod draft;
mod files;
mod gltf;
mod hierarchy;
mod item;
mod java;
mod json;
mod keyframes;
mod limits;
mod main_colour;
mod normals;
mod obj;
mod paints;
mod pictures;
mod polygon;
#[cfg(test)]
mod samples;
mod stl;
#[cfg(test)]
mod tests;
mod vox;
mod voxel_faces;
mod winding;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

pub(super) use self::bbmodel::OpenProject;
use self::draft::Draft;
use self::files::Files;
pub(crate) use self::java::block_art;
pub(super) use self::keyframes::{CHANNELS, bedrock_signs};
use super::build::{BUILD_EXTENSIONS, is_build, read_build};
use crate::model::{Lump, Model, Source};

/// In lower case. A PNG can be read as a model too, but is more often a texture.
pub(crate) const MODEL_EXTENSIONS: [&str; 7] = ["bbmodel", "json", "vox", "glb", "gltf", "obj", "stl"];

/// How files begin that have been packed into another format, with the name of that format.
const ARCHIVE_SIGNATURES: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "zip"),
    (b"\x1f\x8b\x08", "gzip"),
    (b"7z\xbc\xaf", "7z"),
    (b"Rar!\x1a", "RAR"),
    (b"\x28\xb5\x2f\xfd", "Zstandard"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ModelFormat {
    /// A `.bbmodel`, as the built-in models are.
    Blockbench,
    /// A `.geo.json`, for Bedrock or GeckoLib.
    Bedrock,
    Java,
    Vox,
    Gltf,
    Obj,
    Stl,
    Png,
    /// Any file of blocks.
    Build,
}

#[derive(Debug)]
pub(crate) struct Import {
    pub(crate) model: Model,
    /// What is shown otherwise than its author meant. Each names the model's file.
    pub(crate) warnings: Vec<String>,
    /// Every file that was read or looked for, the model's own first.
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) format: ModelFormat,
}

pub(crate) fn is_model(path: &Path) -> bool {
    MODEL_EXTENSIONS.contains(&extension(path).as_str())
}

/// Reads the built-in model or the file that `source` names. `texture` stands in where the model has none of its own.
pub(crate) fn read_model(source: &str, texture: Option<&Path>) -> Result<Import> {
    if is_build(Path::new(source)) {
        return read_lump(Path::new(source));
    }
    let mut files = Files::new(Path::new(source), texture);
    let (model, format) = read(source, &mut files).with_context(|| source.to_owned())?;
    let (warnings, paths) = files.finish();
    Ok(Import { model, warnings, paths, format })
}

fn read_lump(path: &Path) -> Result<Import> {
    let lump = Lump::new(read_build(path)?.grid);
    let lump = lump.map_err(|fault| anyhow!("{}: {fault} As `stage.build` it can be of any size", path.display()))?;
    let (model, paths) = (Arc::unwrap_or_clone(lump.model), vec![path.to_owned()]);
    Ok(Import { model, warnings: Vec::new(), paths, format: ModelFormat::Build })
}

/// Reads a Blockbench project as it is, so that something can be added to a copy of it.
pub(super) fn open_project(source: &str) -> Result<OpenProject> {
    let read = || match built_in::bytes(source) {
        Some(bytes) => json::parse(bytes),
        None => json::parse(&Files::new(Path::new(source), None).read(Path::new(source))?),
    };
    read().and_then(bbmodel::open).with_context(|| source.to_owned())
}

fn read(source: &str, files: &mut Files) -> Result<(Model, ModelFormat)> {
    let (mut draft, format) = match built_in::bytes(source) {
        Some(bytes) => read_json(bytes, files)?,
        None => read_file(Path::new(source), files)?,
    };
    if matches!(format, ModelFormat::Gltf | ModelFormat::Obj | ModelFormat::Stl) {
        draft.mend_winding();
    }
    Ok((draft.finish()?, format))
}

fn read_file(path: &Path, files: &mut Files) -> Result<(Draft, ModelFormat)> {
    let extension = extension(path);
    ensure!(
        is_model(path) || extension == "png",
        "it is neither a built-in model ({}) nor a file that ends in .{}, .{} or .png",
        Source::names().collect::<Vec<_>>().join(", "),
        MODEL_EXTENSIONS.join(", ."),
        BUILD_EXTENSIONS.join(", .")
    );
    let bytes = files.read(path)?;
    check_is_plain(&bytes)?;
    Ok(match extension.as_str() {
        "vox" => (vox::read(&bytes)?, ModelFormat::Vox),
        "glb" | "gltf" => (gltf::read(&bytes, files)?, ModelFormat::Gltf),
        "obj" => (obj::read(&bytes, files)?, ModelFormat::Obj),
        "stl" => (stl::read(&bytes)?, ModelFormat::Stl),
        "png" => (item::read(&bytes, files)?, ModelFormat::Png),
        _ => read_json(&bytes, files)?,
    })
}

/// The three formats are told apart by their keys, since people name the files freely.
fn read_json(bytes: &[u8], files: &mut Files) -> Result<(Draft, ModelFormat)> {
    let root = json::parse(bytes)?;
    let has = |key| root.get(key).is_some_and(|value: &Value| !value.is_null());
    if has("meta") || has("outliner") {
        Ok((bbmodel::read(&root, files)?, ModelFormat::Blockbench))
    } else if bedrock::is_geometry(&root) {
        Ok((bedrock::read(&root, files)?, ModelFormat::Bedrock))
    } else if has("elements") || has("parent") {
        Ok((java::read(&root, files)?, ModelFormat::Java))
    } else if has("animations") {
        bail!("it holds only animations; open the .geo.json that they belong to")
    } else {
        bail!("it is JSON, but not a Blockbench, Bedrock or Java model")
    }
}

pub(super) fn check_is_plain(bytes: &[u8]) -> Result<()> {
    ensure!(!bytes.trim_ascii().is_empty(), "the file is empty");
    ensure!(!bytes.starts_with(b"<lz>"), "it is compressed; open it in Blockbench and save it again");
    ensure!(
        !bytes.starts_with(b"version https://git-lfs"),
        "it is only a Git LFS pointer; download the file that it stands for"
    );
    if let Some((_, name)) = ARCHIVE_SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        bail!("it is compressed as a {name} file; unpack it first");
    }
    Ok(())
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
