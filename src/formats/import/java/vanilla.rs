//! Stand-ins for the commonest parents that belong to the game, and so are never on disk.

use glam::Vec3;

use super::element::{Element, FaceEntry, Rotation};
use crate::blocks::Direction;
use crate::formats::import::json::{Number, Switch, Triple};

/// Whether the parent makes an item out of its layers of pictures.
pub(super) fn is_flat_item(name: &str) -> bool {
    ["item/generated", "builtin/generated"].contains(&name) || name.starts_with("item/handheld")
}

/// The shape of a parent such as `block/cube_all`. `has_texture` tells which textures the model defines.
pub(super) fn elements(name: &str, has_texture: impl Fn(&str) -> bool) -> Option<Vec<Element>> {
    let cuboid = |from: [f32; 3], to: [f32; 3]| {
        let face = |side: Direction| {
            let keys = texture_keys(side).iter().chain(&["all", "texture", "wool", "cross", "crop"]);
            let key = keys.copied().find(|key| has_texture(key)).unwrap_or(side.name());
            (side.name().to_owned(), FaceEntry { texture: format!("#{key}"), ..FaceEntry::default() })
        };
        Element {
            from: Triple(from.into()),
            to: Triple(to.into()),
            rotation: None,
            faces: Direction::ALL.map(face).into(),
        }
    };
    let layer = |bottom, top| cuboid([0.0, bottom, 0.0], [16.0, top, 16.0]);
    let across_x = |x| cuboid([x, 0.0, 0.0], [x, 16.0, 16.0]);
    let across_z = |z| cuboid([0.0, 0.0, z], [16.0, 16.0, z]);
    Some(match name.strip_prefix("block/")? {
        "slab" => vec![layer(0.0, 8.0)],
        "slab_top" => vec![layer(8.0, 16.0)],
        "carpet" => vec![layer(0.0, 1.0)],
        "stairs" => vec![layer(0.0, 8.0), cuboid([8.0, 8.0, 0.0], [16.0; 3])],
        "outer_stairs" => vec![layer(0.0, 8.0), cuboid([8.0; 3], [16.0; 3])],
        "inner_stairs" => {
            vec![layer(0.0, 8.0), cuboid([8.0, 8.0, 0.0], [16.0; 3]), cuboid([0.0, 8.0, 8.0], [8.0, 16.0, 16.0])]
        }
        "cross" | "tinted_cross" => vec![diagonal(across_x(8.0)), diagonal(across_z(8.0))],
        "crop" => vec![across_x(4.0), across_x(12.0), across_z(4.0), across_z(12.0)],
        name if name == "leaves" || name.starts_with("cube") || name.starts_with("orientable") => {
            vec![layer(0.0, 16.0)]
        }
        _ => return None,
    })
}

/// The textures that the game's cubes put on a side, the most particular first.
fn texture_keys(side: Direction) -> &'static [&'static str] {
    match side {
        Direction::North => &["north", "front", "side"],
        Direction::East => &["east", "side"],
        Direction::South => &["south", "side"],
        Direction::West => &["west", "side"],
        Direction::Up => &["up", "top", "end", "side"],
        Direction::Down => &["down", "bottom", "end", "top", "side"],
    }
}

/// A plane through the block's centre, turned to run from corner to corner.
fn diagonal(plane: Element) -> Element {
    let rotation =
        Rotation { origin: Triple(Vec3::splat(8.0)), y: Number(45.0), rescale: Switch(true), ..Rotation::default() };
    Element { rotation: Some(rotation), ..plane }
}
