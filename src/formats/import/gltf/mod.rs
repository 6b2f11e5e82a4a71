//! glTF 2.0, as text or as a GLB.
//!
//! The `gltf` crate parses the document. Its accessors and its validation panic on some broken files, so every index
//! and every range is checked here as it is used.

mod accessor;
mod animation;
mod materials;
mod meshes;
mod nodes;

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use gltf::json::root::Get;
use gltf::json::{Index, Root};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use self::nodes::Nodes;
use super::draft::{Draft, Space};
use super::files::{Files, embedded};
use super::json;
use crate::limits::excerpt;

const GLB_SIGNATURE: &[u8] = b"glTF";
/// The signature, the version and the length.
const GLB_HEADER_BYTES: usize = 12;
/// The extensions without which the geometry cannot be read, and the name of their compression.
const COMPRESSIONS: [(&str, &str); 3] = [
    ("KHR_draco_mesh_compression", "Draco"),
    ("EXT_meshopt_compression", "meshopt"),
    ("KHR_meshopt_compression", "meshopt"),
];

/// A parsed file, with its buffers.
struct Document<'a> {
    root: Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

pub(super) fn read(bytes: &[u8], files: &mut Files) -> Result<Draft> {
    let document = Document::read(bytes, files)?;
    let mut draft = Draft::new(Space::of_mesh(document.root.asset.generator.as_deref().unwrap_or_default()));
    let nodes = Nodes::read(&document, &mut draft)?;
    meshes::add_all(&document, &nodes, &mut draft, files)?;
    for (index, entry) in document.root.animations.iter().enumerate() {
        let name =
            entry.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("animation {}", index + 1));
        match animation::read(&document, entry, &name, &nodes, &mut draft) {
            Ok(animation) => draft.add_animation(animation),
            Err(error) => files.warn(format!("the animation `{}` is left out: {error:#}", excerpt(name))),
        }
    }
    Ok(draft)
}

impl<'a> Document<'a> {
    fn read(bytes: &'a [u8], files: &mut Files) -> Result<Self> {
        let (text, mut binary) =
            if bytes.starts_with(GLB_SIGNATURE) { split_glb(bytes)? } else { (bytes.into(), None) };
        let mut tree = json::parse(text.trim_ascii_end())?;
        check_is_supported(&tree)?;
        fill_in_optional_keys(&mut tree);
        let root: Root = json::typed(&tree)?;
        let read_buffer = |buffer: &gltf::json::Buffer| match &buffer.uri {
            Some(uri) => read_uri(uri, files).map(Cow::from).context("one of its buffers cannot be read"),
            None => Ok(binary.take().unwrap_or_default()),
        };
        let buffers = root.buffers.iter().map(read_buffer).collect::<Result<_>>()?;
        Ok(Self { root, buffers })
    }

    fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        let kind = || std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().to_lowercase();
        self.root.get(index).with_context(|| format!("it names {} {index}, which it does not have", kind()))
    }

    fn view(&self, index: Index<gltf::json::buffer::View>) -> Result<&[u8]> {
        let view = self.get(index)?;
        let bytes = self.buffers.get(view.buffer.value()).and_then(|buffer| {
            let start = usize::try_from(view.byte_offset.unwrap_or_default().0).ok()?;
            buffer.get(start..)?.get(..usize::try_from(view.byte_length.0).ok()?)
        });
        bytes.with_context(|| format!("buffer view {index} reaches past the end of its buffer"))
    }
}

type Bytes<'a> = Cow<'a, [u8]>;

/// The JSON and the binary chunk.
fn split_glb(bytes: &[u8]) -> Result<(Bytes<'_>, Option<Bytes<'_>>)> {
    const DAMAGED: &str = "it is damaged or only partly saved";
    let header = bytes.get(..GLB_HEADER_BYTES).context(DAMAGED)?.as_chunks().0;
    let [version, length] = [1, 2].map(|word| u32::from_le_bytes(header[word]) as usize);
    ensure!(version == 2, "it is glTF {version}, and only glTF 2 can be read");
    let whole = bytes.get(..length).filter(|_| length >= GLB_HEADER_BYTES).context(DAMAGED)?;
    let glb = gltf::Glb::from_slice(whole).ok().context(DAMAGED)?;
    Ok((glb.json, glb.bin))
}

fn check_is_supported(tree: &Value) -> Result<()> {
    let version =
        tree["asset"]["version"].as_str().context("it is not a glTF file, since it has no `asset.version`")?;
    ensure!(version.starts_with('2'), "it is glTF {}, and only glTF 2 can be read", excerpt(version));
    for required in tree["extensionsRequired"].as_array().into_iter().flatten() {
        if let Some((extension, name)) = COMPRESSIONS.iter().find(|(extension, _)| required == extension) {
            bail!("it is compressed with {name} ({extension}); export it again without compression");
        }
    }
    Ok(())
}

/// The crate insists on two keys that the standard lets a file leave out.
fn fill_in_optional_keys(tree: &mut Value) {
    fn list<'a>(owner: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for scene in list(tree, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert_with(|| Value::Array(Vec::new()));
    }
    // A channel with no node animates something else through an extension. No node has this index.
    for channel in list(tree, "animations").flat_map(|animation| list(animation, "channels")) {
        if let Some(target) = channel.get_mut("target").and_then(Value::as_object_mut) {
            target.entry("node").or_insert(u32::MAX.into());
        }
    }
}

fn read_uri(uri: &str, files: &mut Files) -> Result<Vec<u8>> {
    embedded(uri).unwrap_or_else(|| {
        let folder = PathBuf::from(files.folder());
        let path = files.find_named(&folder, &percent_decode_str(uri).decode_utf8_lossy())?;
        files.read(&path).with_context(|| path.display().to_string())
    })
}
