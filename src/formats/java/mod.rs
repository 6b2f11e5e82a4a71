//! A tank for Minecraft Java Edition: a block model by itself, or a whole resource pack.

mod block_model;
mod elements;
mod flipbook;
mod resource_pack;

use std::path::Path;

pub(crate) use self::block_model::BlockModelWriter;
pub(crate) use self::elements::block_uv;
pub(crate) use self::flipbook::Flipbook;
pub(crate) use self::resource_pack::{PackedLiquid, ResourcePack};
use crate::scene::texture_id::TextureId;
use crate::textures::{Strip, Textures};

/// A block's texture, with what the game must be told of it.
struct BlockTexture {
    strip: Strip,
    is_translucent: bool,
    glows: bool,
}

impl BlockTexture {
    fn of(textures: &Textures, id: TextureId) -> Self {
        Self { strip: textures.strip(id), is_translucent: textures.is_translucent(id), glows: textures.glows(id) }
    }
}

/// The stem of a file's name in the letters that the game allows. Other scripts are transliterated, so `лава.json`
/// gives `lava`.
fn resource_name(path: &Path) -> String {
    let latin = deunicode::deunicode(&path.file_stem().unwrap_or_default().to_string_lossy());
    let name = allowed_letters(&latin.trim().replace(['\'', '"'], ""));
    if name.contains(|letter: char| letter.is_ascii_alphanumeric()) { name } else { "liquid".to_owned() }
}

fn allowed_letters(name: &str) -> String {
    name.to_lowercase().replace(|letter| !crate::world::settings::view::is_resource_letter(letter), "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_any_script_becomes_one_that_the_game_allows_and_a_person_can_read() {
        for (file, expected) in [
            ("Hot Goo.json", "hot_goo"),
            ("лава.json", "lava"),
            ("соль.zip", "sol"),
            ("Crème brûlée.zip", "creme_brulee"),
            ("Cre\u{300}me.zip", "creme"),
            ("水.json", "shui"),
            ("+ +.json", "liquid"),
            ("...zip", "liquid"),
        ] {
            assert_eq!(resource_name(Path::new(file)), expected);
        }
    }
}
