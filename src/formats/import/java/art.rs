//! How blocks look with the user's textures: in a pack's own models, where it has blockstates for them.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, Vec2, Vec4};
use serde_json::Value;

use super::blockstate::{self, Placed};
use super::element::Element;
use super::{DEFAULT_NAMESPACE, Definition, split, vanilla};
use crate::blocks::{Art, Artist, Block, Direction, Face, Facet, Look};
use crate::formats::import::cube::Texture;
use crate::formats::import::draft::{Colouring, PIXELS_PER_BLOCK};
use crate::formats::import::json;
use crate::limits::excerpt;
use crate::model::Picture;
use crate::textures::{BlockTextures, Textures};

/// A build repeats a block many times, so one with more faces than this is drawn in its plain shape.
const MOST_FACES: usize = 1024;
/// The texture coordinates of a model run to 16 across a picture.
const WHOLE_PICTURE: Texture = Texture { colouring: Colouring::PLAIN, uv_size: Vec2::splat(PIXELS_PER_BLOCK) };

pub(crate) fn block_art(textures: &Textures) -> Art {
    Art::new(PackArtist(Arc::clone(textures.blocks())))
}

struct PackArtist(Arc<BlockTextures>);

impl Artist for PackArtist {
    /// With a model, it is the picture of the largest face that looks that way.
    fn picture(&self, block: &Block, side: Direction) -> Arc<Picture> {
        let faces = self.model(block).into_iter().flatten().filter(|face| face.facet.side() == side);
        let largest = faces.max_by(|a, b| a.facet.area().length().total_cmp(&b.facet.area().length()));
        largest.map_or_else(|| self.0.picture(block, side), |face| face.picture)
    }

    fn model(&self, block: &Block) -> Option<Look> {
        self.read_look(block).inspect_err(|fault| self.0.note(fault)).ok()?
    }

    fn faults(&self) -> Vec<String> {
        self.0.faults()
    }
}

impl PackArtist {
    /// Reads a blockstate or a model that is named as in `farm:block/pie`, and gives what `read` makes of it.
    fn with_json<T>(&self, folder: &str, name: &str, read: impl FnOnce(&Value) -> Result<T>) -> Result<Option<T>> {
        let (namespace, path) = split(name);
        let Some((file, bytes)) = self.0.json(&format!("{namespace}/{folder}/{path}.json")) else { return Ok(None) };
        json::parse(&bytes?).and_then(|value| read(&value)).map(Some).context(file)
    }

    /// There is none where the pack leaves the block, or a part of it, to the game. It always does so with chests.
    fn read_look(&self, block: &Block) -> Result<Option<Look>> {
        let Some(Some(models)) =
            self.with_json("blockstates", block.name(), |state| blockstate::models(state, block))?
        else {
            return Ok(None);
        };
        let mut look = Look::new();
        for placed in &models {
            let Some((model, elements)) = self.read_model(&placed.model)? else { return Ok(None) };
            for element in &elements {
                self.add_element(element, &model, placed, block, &mut look)?;
                ensure!(
                    look.len() <= MOST_FACES,
                    "the model of {} has more than {MOST_FACES} faces",
                    excerpt(block.name())
                );
            }
        }
        Ok(Some(look).filter(|look| !look.is_empty()))
    }

    fn read_model(&self, name: &str) -> Result<Option<(Definition, Vec<Element>)>> {
        // Before 1.13 a blockstate left out the folder.
        let (namespace, path) = split(name);
        let name = if path.contains('/') { name.to_owned() } else { format!("{namespace}:block/{path}") };
        let mut model = Definition { parent: Some(name), ..Definition::default() };
        model.inherit(|parent| self.with_json("models", parent, json_definition))?;
        let missing = model.parent.as_deref().map(split);
        if let Some((namespace, path)) = missing.filter(|(namespace, _)| *namespace != DEFAULT_NAMESPACE) {
            self.0.note(&anyhow::anyhow!("the pack has no model {}", excerpt(format!("{namespace}:{path}"))));
        }
        let stand_in = || {
            vanilla::elements(missing?.1, |key| model.textures.contains_key(key)).filter(|_| !model.textures.is_empty())
        };
        let stand_in = stand_in();
        Ok(model.elements.take().or(stand_in).map(|elements| (model, elements)))
    }

    fn add_element(
        &self,
        element: &Element,
        model: &Definition,
        placed: &Placed,
        block: &Block,
        look: &mut Look,
    ) -> Result<()> {
        for (side, facet, _) in element.cube(|_| Ok(WHOLE_PICTURE))?.facets(Affine3A::IDENTITY) {
            let (entry, corners) = (&element.faces[side.name()], facet.corners.map(|corner| corner / PIXELS_PER_BLOCK));
            let facet = Facet { corners, ..facet }.turned(placed.turn(), placed.uvlock.0);
            let name = model.resolve(&entry.texture).map(split);
            let picture = match name.and_then(|(namespace, path)| self.0.in_pack(namespace, path)) {
                Some(own) if entry.tintindex.is_some_and(|index| index.0 >= 0.0) => self.0.tinted(&own, block),
                Some(own) => own,
                // A pack need hold only what it changes, and the game's own textures are not here.
                None => name
                    .and_then(|(_, path)| self.0.built_in(path.rsplit('/').next()?))
                    .unwrap_or_else(|| self.0.picture(block, facet.side())),
            };
            // Two faces in one place would flicker, as the fringe of a grass block would on its side.
            match look.iter_mut().find(|under| under.facet == facet) {
                Some(under) => under.picture = Arc::new(overlaid(&under.picture, &picture)),
                None => look.push(Face { facet, picture }),
            }
        }
        Ok(())
    }
}

fn json_definition(value: &Value) -> Result<Definition> {
    json::typed(value)
}

fn overlaid(under: &Picture, over: &Picture) -> Picture {
    let side = under.width.max(over.width);
    let texel = |index: u32| {
        let uv = (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
        let [under, over] = [under, over].map(|picture| Vec4::from(picture.sample(uv).map(f32::from)));
        under.lerp(over.with_w(255.0), over.w / 255.0).to_array().map(|channel| channel.round() as u8)
    };
    Picture::new(side, side, (0..side * side).map(texel).collect(), true)
}
