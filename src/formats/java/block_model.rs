//! Block models of a liquid, with their texture and its `.mcmeta` beside them.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::elements::{Style, voxel_elements, write_elements, write_head};
use super::{BlockTexture, allowed_letters, resource_name};
use crate::field::BitGrid;
use crate::formats::atomic::png_bytes;
use crate::formats::series::Series;
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;

/// Writes a model for each grid that it is given.
pub(crate) struct BlockModelWriter<'a> {
    series: Series<'a>,
    fluid: BlockTexture,
}

impl<'a> BlockModelWriter<'a> {
    pub(crate) fn new(series: Series<'a>, textures: &Textures) -> Self {
        Self { series, fluid: BlockTexture::of(textures, TextureId::Fluid) }
    }

    /// The grid fills the block. With `trims_faces`, no part of any face is covered.
    pub(crate) fn push(&mut self, inside: &BitGrid, trims_faces: bool) -> Result<()> {
        let style = Style { glows: self.fluid.glows, is_culled: true };
        self.series.push(|out| write_elements(out, &[(&voxel_elements(inside, trims_faces, "liquid"), style)]))
    }

    /// Writes the texture too, and gives what the user should be told. With no `namespace`, the texture is in that of
    /// the model's folder, or else in the game's own.
    pub(crate) fn finish(self, namespace: Option<&str>) -> Result<Vec<String>> {
        let Self { series, fluid } = self;
        let (path, mut side_files) = (&series.destination.path, series.side_files());
        let (png, mcmeta) = (png_bytes(&fluid.strip.image)?, format!("{:#}\n", fluid.strip.mcmeta));
        let stem = side_files.add(&resource_name(path), &[("png", &png), ("png.mcmeta", mcmeta.as_bytes())])?;
        let namespace = namespace.map(str::to_owned).or_else(|| namespace_of_folder(path));
        let texture = format!("{}block/{stem}", namespace.map_or(String::new(), |name| name + ":"));
        let members = [
            ("wobblebox", json!(side_files.stamps())),
            ("parent", json!("block/block")),
            ("textures", json!({ "liquid": texture, "particle": texture })),
        ];
        let mut head = Vec::new();
        write_head(&mut head, &members, fluid.is_translucent)?;
        series.finish_with(side_files, &head)
    }
}

/// That of a model which is saved under a pack's `assets/NAMESPACE/models`.
fn namespace_of_folder(model: &Path) -> Option<String> {
    let model = std::path::absolute(model).ok()?;
    let folders = Vec::from_iter(model.iter());
    let found = folders.windows(3).rfind(|folders| folders[0] == "assets" && folders[2] == "models")?;
    Some(allowed_letters(&found[1].to_string_lossy()))
}
