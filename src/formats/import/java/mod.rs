//! The block and item models of Java Edition, with their parents.

mod art;
mod blockstate;
mod element;
mod vanilla;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use glam::Vec2;
use image::RgbaImage;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::art::block_art;
use self::element::Element;
use super::cube::Texture;
use super::draft::{Draft, PIXELS_PER_BLOCK, Space};
use super::files::{Files, enclosing_folder, folder_of};
use super::json::{self, Pair};
use super::{item, pictures};
use crate::limits::excerpt;
use crate::textures::mcmeta_path;

const DEFAULT_NAMESPACE: &str = "minecraft";
/// A longer chain of parents, or of textures that refer to each other, is taken for a circle.
const LONGEST_CHAIN: usize = 32;
const ITEM_LAYERS: [&str; 5] = ["layer0", "layer1", "layer2", "layer3", "layer4"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definition {
    parent: Option<String>,
    textures: BTreeMap<String, Value>,
    /// Blockbench's record of the textures' proportions.
    texture_size: Option<Pair>,
    elements: Option<Vec<Element>>,
}

pub(super) fn read(root: &Value, files: &mut Files) -> Result<Draft> {
    let mut model: Definition = json::typed(root)?;
    model.inherit(|name| {
        let Some(path) = find(name, "models", "json", files) else { return Ok(None) };
        let parent = files.read(&path).and_then(|bytes| json::typed(&json::parse(&bytes)?));
        parent.map(Some).with_context(|| format!("its parent {}", path.display()))
    })?;
    let elements = match (model.elements.take(), model.parent.as_deref()) {
        (Some(elements), parent) => {
            if let Some(parent) = parent.filter(|parent| split(parent).0 != DEFAULT_NAMESPACE) {
                files.warn(format!("its parent {} was not found", excerpt(parent)));
            }
            elements
        }
        (None, None) => bail!("neither it nor its parents have any elements"),
        (None, Some(parent)) if vanilla::is_flat_item(split(parent).1) => return model.extrude(files),
        (None, Some(parent)) => vanilla::elements(split(parent).1, |key| model.textures.contains_key(key))
            .with_context(|| {
                format!("it has no elements of its own, and its parent {} was not found", excerpt(parent))
            })?,
    };
    model.build(&elements, files)
}

impl Definition {
    /// Takes in each parent that `read` finds. Afterwards `parent` is the first that it does not.
    fn inherit(&mut self, mut read: impl FnMut(&str) -> Result<Option<Self>>) -> Result<()> {
        for _ in 0..LONGEST_CHAIN {
            let Some(mut parent) = self.parent.as_deref().map(&mut read).transpose()?.flatten() else { return Ok(()) };
            parent.textures.append(&mut self.textures);
            parent.texture_size = self.texture_size.or(parent.texture_size);
            parent.elements = self.elements.take().or(parent.elements);
            *self = parent;
        }
        bail!("its parents go round in a circle")
    }

    fn build(&self, elements: &[Element], files: &mut Files) -> Result<Draft> {
        let mut draft = Draft::new(Space::Entity);
        let mut textures = BTreeMap::new();
        for element in elements {
            let cube = element.cube(|reference| {
                let name = self.resolve(reference);
                if let Some(&known) = textures.get(&name) {
                    return Ok(known);
                }
                let mut texture = Texture::PLAIN;
                if let Some(image) = self.image(name, reference, files) {
                    texture =
                        Texture { colouring: draft.add_picture(&image, true)?, uv_size: Vec2::splat(PIXELS_PER_BLOCK) };
                }
                textures.insert(name, texture);
                Ok(texture)
            })?;
            cube.add_to(&mut draft)?;
        }
        Ok(draft)
    }

    fn extrude(&self, files: &mut Files) -> Result<Draft> {
        let keys =
            ITEM_LAYERS.iter().enumerate().filter(|&(index, key)| index == 0 || self.textures.contains_key(*key));
        let layers: Vec<_> = keys.filter_map(|(_, key)| self.image(self.resolve(key), key, files)).collect();
        item::extrude(&item::stack(&layers))
    }

    /// The name of the picture that a reference such as `#side` leads to.
    fn resolve(&self, reference: &str) -> Option<&str> {
        let mut entry = self.textures.get(reference.trim_start_matches('#'))?;
        for _ in 0..LONGEST_CHAIN {
            let name = entry.as_str().or(entry["sprite"].as_str())?;
            let Some(key) = name.strip_prefix('#') else { return Some(name) };
            entry = self.textures.get(key)?;
        }
        None
    }

    fn image(&self, name: Option<&str>, reference: &str, files: &mut Files) -> Option<Rc<RgbaImage>> {
        let image = name.with_context(|| format!("`{}` is not defined", excerpt(reference))).and_then(|name| {
            let path =
                find(name, "textures", "png", files).with_context(|| format!("{} was not found", excerpt(name)))?;
            let is_animated = files.find([mcmeta_path(&path)]).is_some();
            let shape = self.texture_size.filter(|_| !is_animated).map_or(Vec2::ONE, |size| size.0);
            Ok(pictures::first_frame(&files.read_picture(&path)?, shape))
        });
        files.or_chosen(image)
    }
}

/// The namespace and the path of a name such as `farm:block/pie`.
fn split(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or((DEFAULT_NAMESPACE, name))
}

/// Looks in the pack that the model is in, and then beside the model.
fn find(name: &str, kind: &str, extension: &str, files: &mut Files) -> Option<PathBuf> {
    let (namespace, path) = split(name);
    let relative = format!("{namespace}/{kind}/{path}.{extension}");
    // No such name can lead out of the pack.
    if relative.contains(['\\', ':']) || relative.split('/').any(|part| part.is_empty() || part == "..") {
        return None;
    }
    let in_pack =
        enclosing_folder(files.model(), &["models"]).map(|models| folder_of(folder_of(&models)).join(&relative));
    let beside = files.folder().join(relative.rsplit('/').next()?);
    // An item is often named as the block that is its parent.
    let is_itself = beside.file_name() == files.model().file_name();
    files.find(in_pack.into_iter().chain((!is_itself).then_some(beside)))
}
