//! A resource pack that shows a tank in the unmodded game, from 1.21.4 on.
//!
//! A pack cannot add a block, so the tank takes the place of one. It is also an item model, which replaces nothing.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use glam::{UVec3, Vec2, Vec3};
use image::{RgbaImage, imageops};
use serde_json::{Map, Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::elements::{Direction, Element, Style, block_uv, voxel_elements, write_elements, write_head};
use super::{BlockTexture, Flipbook, resource_name};
use crate::field::BitGrid;
use crate::formats::atomic::{PendingFile, png_bytes};
use crate::mesh::boxes::boxes;
use crate::scene::texture_id::TextureId;
use crate::textures::{NEWEST_PACK_FORMAT, Strip, Textures};

/// That of 1.21.4, which brought item definitions.
const OLDEST_PACK_FORMAT: u32 = 46;
const USUAL_NAMESPACE: &str = "wobblebox";
/// The game blends this block's textures, and does not hide its neighbours' faces.
const REPLACED_BLOCK: &str = "slime_block";
/// The glass is this share of a block outside it, so that it does not fight for depth with liquid that touches it.
const GLASS_OUTSET: f32 = 0.02 / 16.0;
/// The game's own glass leaves out texels with less alpha than this.
const LEAST_GLASS_ALPHA: u8 = 26;
/// The glass is cut along a grid of this many squares a side.
const GLASS_GRID: u32 = 16;
const ICON_SIDE: u32 = 64;

/// The liquid's shape, whose grid fills the block.
pub(crate) enum PackedLiquid {
    Still { inside: BitGrid, trims_faces: bool },
    Moving(Flipbook),
}

pub(crate) struct ResourcePack<'a> {
    path: &'a Path,
    namespace: &'a str,
    /// Of the model and the item. The textures' names begin with it.
    name: String,
}

impl<'a> ResourcePack<'a> {
    pub(crate) fn new(path: &'a Path, namespace: Option<&'a str>) -> Self {
        Self { path, namespace: namespace.unwrap_or(USUAL_NAMESPACE), name: resource_name(path) }
    }

    /// How to see it in the game.
    pub(crate) fn instructions(&self) -> String {
        let (Self { namespace, name, .. }, file) = (self, self.path.file_name().unwrap_or_default().display());
        format!(
            "To see it in Minecraft Java Edition 1.21.4 or later, put {file} in the game's resourcepacks folder, and \
             turn it on under Options > Resource Packs.\n\
             Every slime block then shows the tank: /give @s {REPLACED_BLOCK}\n\
             Any item can show it too: /give @s stick[item_model=\"{namespace}:{name}\"]"
        )
    }

    pub(crate) fn write(&self, liquid: &PackedLiquid, textures: &Textures) -> Result<()> {
        let file = PendingFile::create(self.path)?;
        let mut archive = Archive(ZipWriter::new(file.writer()?));
        let written = self.add_descriptions(&mut archive, &textures.image(TextureId::Fluid, 0));
        let written = written.and_then(|()| self.add_model(&mut archive, liquid, textures));
        file.named(written.and_then(|()| Ok(archive.0.finish()?.flush()?)))?;
        file.commit()
    }

    /// Adds the files by which the game finds the model.
    fn add_descriptions(&self, archive: &mut Archive, fluid: &RgbaImage) -> Result<()> {
        let Self { namespace, name, .. } = self;
        // Versions before 1.21.9 read the first two keys for the formats, and later ones the last two.
        let pack = json!({
            "description": format!("A tank of {name}, made with Wobblebox"),
            "pack_format": OLDEST_PACK_FORMAT,
            "supported_formats": [OLDEST_PACK_FORMAT, NEWEST_PACK_FORMAT],
            "min_format": OLDEST_PACK_FORMAT,
            "max_format": NEWEST_PACK_FORMAT,
        });
        archive.add_json("pack.mcmeta", &json!({ "pack": pack }))?;
        archive.add("pack.png", &png_bytes(&imageops::resize(fluid, ICON_SIDE, ICON_SIDE, imageops::Nearest))?)?;

        let model = format!("{namespace}:block/{name}");
        let variants = json!({ "variants": { "": { "model": model } } });
        archive.add_json(&format!("assets/minecraft/blockstates/{REPLACED_BLOCK}.json"), &variants)?;
        let mut items = vec![[*namespace, name], ["minecraft", REPLACED_BLOCK]];
        items.dedup();
        let item = json!({ "model": { "type": "minecraft:model", "model": model } });
        items
            .iter()
            .try_for_each(|[namespace, name]| archive.add_json(&format!("assets/{namespace}/items/{name}.json"), &item))
    }

    /// Adds the model, and every texture that it names.
    fn add_model(&self, archive: &mut Archive, liquid: &PackedLiquid, textures: &Textures) -> Result<()> {
        let Self { namespace, name, .. } = self;
        let [fluid, glass] = [TextureId::Fluid, TextureId::Glass].map(|id| BlockTexture::of(textures, id));
        let mut keys = Map::new();
        let mut add_texture = |key: &str, stem: &str, strip: &Strip| {
            keys.insert(key.to_owned(), format!("{namespace}:block/{stem}").into());
            archive.add_strip(&format!("assets/{namespace}/textures/block/{stem}.png"), strip)
        };
        add_texture("liquid", name, &fluid.strip)?;
        add_texture("glass", &format!("{name}_glass"), &glass.strip)?;
        let elements = match liquid {
            PackedLiquid::Still { inside, trims_faces } => voxel_elements(inside, *trims_faces, "liquid"),
            PackedLiquid::Moving(flipbook) => {
                flipbook.textures().try_for_each(|(key, strip)| add_texture(&key, &format!("{name}_{key}"), &strip))?;
                flipbook.elements()
            }
        };
        keys.insert("particle".to_owned(), keys["liquid"].clone());

        // The game's shading of corners goes by the neighbouring blocks, and would blotch the faces inside this one.
        let members =
            [("parent", json!("minecraft:block/block")), ("ambientocclusion", json!(false)), ("textures", keys.into())];
        // The liquid is never culled, since the game would do that beside another tank, through which it is seen.
        let groups = [
            (&elements[..], Style { glows: fluid.glows, is_culled: false }),
            (&glass_elements(&textures.image(TextureId::Glass, 0)), Style { glows: false, is_culled: true }),
        ];
        let mut model = Vec::new();
        write_head(&mut model, &members, fluid.is_translucent || glass.is_translucent)?;
        write_elements(&mut model, &groups)?;
        archive.add(&format!("assets/{namespace}/models/block/{name}.json"), &model)
    }
}

/// The parts of each pane that can be seen, as flat elements. Before 1.21.11 even the clear part of a whole pane would
/// hide any liquid that the game happened to draw after it.
fn glass_elements(glass: &RgbaImage) -> Vec<Element> {
    let mut elements = Vec::new();
    for direction in Direction::ALL {
        let (axis, mut size) = (direction.axis(), UVec3::splat(GLASS_GRID));
        size[axis] = 1;
        let uv = |cell: UVec3| block_uv((cell.as_vec3() + Vec3::splat(0.5)) / size.as_vec3(), direction.normal);
        for brick in boxes(&BitGrid::from_fn(size, |cell| is_painted_around(glass, uv(cell)))) {
            let mut element = Element::of_brick(brick, size.as_vec3(), vec![(direction, "glass".to_owned())]);
            let plane = if direction.normal[axis] > 0 { 1.0 + GLASS_OUTSET } else { -GLASS_OUTSET };
            (element.from[axis], element.to[axis]) = (plane, plane);
            elements.push(element);
        }
    }
    elements
}

/// Whether any texel can be seen in the square of the glass's grid that has its middle at `uv`.
fn is_painted_around(glass: &RgbaImage, uv: Vec2) -> bool {
    let (size, reach) = (Vec2::new(glass.width() as f32, glass.height() as f32), 0.5 / GLASS_GRID as f32);
    let (first, end) = (((uv - reach) * size).as_uvec2(), ((uv + reach) * size).ceil().min(size).as_uvec2());
    (first.y..end.y).any(|y| (first.x..end.x).any(|x| glass[(x, y)][3] >= LEAST_GLASS_ALPHA))
}

struct Archive(ZipWriter<BufWriter<File>>);

impl Archive {
    fn add(&mut self, path: &str, contents: &[u8]) -> Result<()> {
        self.0.start_file(path, SimpleFileOptions::default())?;
        Ok(self.0.write_all(contents)?)
    }

    fn add_json(&mut self, path: &str, value: &Value) -> Result<()> {
        self.add(path, format!("{value:#}\n").as_bytes())
    }

    fn add_strip(&mut self, path: &str, strip: &Strip) -> Result<()> {
        self.add(path, &png_bytes(&strip.image)?)?;
        self.add_json(&format!("{path}.mcmeta"), &strip.mcmeta)
    }
}
