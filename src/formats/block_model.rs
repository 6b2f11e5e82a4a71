//! Block models for Minecraft Java Edition, with their texture and its `.mcmeta` beside them.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use glam::{IVec3, Vec2, Vec3};
use serde_json::{Value, json};

use super::atomic::png_bytes;
use super::series::Series;
use crate::field::{BitGrid, Brick};
use crate::mesh::boxes::{boxes, exposed_parts, side_of};
use crate::textures::Strip;

/// A block's edge in a model's units, and a texture's in its UVs.
const EDGE: f32 = 16.0;

const FACES: [(&str, IVec3); 6] = [
    ("down", IVec3::NEG_Y),
    ("up", IVec3::Y),
    ("north", IVec3::NEG_Z),
    ("south", IVec3::Z),
    ("west", IVec3::NEG_X),
    ("east", IVec3::X),
];

/// Where the game puts a point of the unit cube in a block's texture, on a face that looks along the axis `normal`.
pub(crate) fn block_uv(Vec3 { x, y, z }: Vec3, normal: IVec3) -> Vec2 {
    let uv = match normal {
        IVec3::NEG_Y => [x, 1.0 - z],
        IVec3::Y => [x, z],
        IVec3::NEG_Z => [1.0 - x, 1.0 - y],
        IVec3::Z => [x, 1.0 - y],
        IVec3::NEG_X => [z, 1.0 - y],
        _ => [1.0 - z, 1.0 - y],
    };
    Vec2::from(uv).clamp(Vec2::ZERO, Vec2::ONE)
}

/// Writes a model for each grid that it is given.
pub(crate) struct BlockModelWriter<'a>(Series<'a>);

impl<'a> BlockModelWriter<'a> {
    pub(crate) fn new(series: Series<'a>) -> Self {
        Self(series)
    }

    /// The grid fills the block. With `trims_faces`, no part of any face is covered.
    pub(crate) fn push(&mut self, inside: &BitGrid, trims_faces: bool) -> Result<()> {
        self.0.push(|out| {
            write!(out, "  \"elements\": [")?;
            let elements = boxes(inside).into_iter().flat_map(|brick| elements(inside, brick, trims_faces));
            for (index, element) in elements.enumerate() {
                write!(out, "{}\n    ", if index == 0 { "" } else { "," })?;
                write_element(out, &element, inside.size().as_vec3())?;
            }
            Ok(writeln!(out, "\n  ]\n}}")?)
        })
    }

    /// Writes the texture too, and gives what the user should be told.
    pub(crate) fn finish(self, strip: &Strip, is_translucent: bool) -> Result<Vec<String>> {
        let (path, mut side_files) = (&self.0.destination.path, self.0.side_files());
        let mcmeta = format!("{:#}\n", strip.mcmeta);
        let stem = resource_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        let stem = side_files.add(&stem, &[("png", &png_bytes(&strip.image)?), ("png.mcmeta", mcmeta.as_bytes())])?;
        let texture = format!("{}block/{stem}", namespace(path).map_or(String::new(), |name| name + ":"));
        let mut members = vec![
            ("credit", "Made with Wobblebox".into()),
            ("wobblebox", json!(side_files.stamps())),
            ("parent", "block/block".into()),
            ("textures", json!({ "liquid": texture, "particle": texture })),
        ];
        // The game passes over this key. Forge and NeoForge choose the model's layer by it.
        members.extend(is_translucent.then(|| ("render_type", Value::from("minecraft:translucent"))));
        let mut head = b"{\n".to_vec();
        members.iter().try_for_each(|(key, value)| writeln!(head, "  \"{key}\": {value},"))?;
        self.0.finish_with(side_files, &head)
    }
}

struct Element {
    brick: Brick,
    faces: Vec<(&'static str, IVec3)>,
}

/// A box with its exposed faces. A face is a whole side, so one that is partly covered can be trimmed only by putting
/// flat elements in its place.
fn elements(inside: &BitGrid, brick: Brick, trims_faces: bool) -> Vec<Element> {
    let mut elements = vec![Element { brick, faces: Vec::new() }];
    for face @ (_, normal) in FACES {
        let parts = exposed_parts(inside, brick, normal);
        if trims_faces && parts != [side_of(brick, normal)] {
            elements.extend(parts.into_iter().map(|brick| Element { brick, faces: vec![face] }));
        } else if !parts.is_empty() {
            elements[0].faces.push(face);
        }
    }
    // The game refuses an element with no faces.
    elements.retain(|element| !element.faces.is_empty());
    elements
}

fn write_element(out: &mut dyn Write, Element { brick, faces }: &Element, grid: Vec3) -> Result<()> {
    let [from, to] = [brick.min, brick.max].map(|corner| corner.as_vec3() / grid);
    write!(out, r#"{{"from": {}, "to": {}, "faces": {{"#, units(&from.to_array()), units(&to.to_array()))?;
    for (index, &(name, normal)) in faces.iter().enumerate() {
        let [one, other] = [from, to].map(|corner| block_uv(corner, normal));
        let uv = units([one.min(other).to_array(), one.max(other).to_array()].as_flattened());
        write!(out, r##"{}"{name}": {{"uv": {uv}, "texture": "#liquid""##, if index == 0 { "" } else { ", " })?;
        // The game leaves out a face on the block's own boundary when a solid neighbour covers it.
        let axis = normal.abs().max_position();
        let is_on_boundary = if normal[axis] > 0 { to[axis] == 1.0 } else { from[axis] == 0.0 };
        if is_on_boundary {
            write!(out, r#", "cullface": "{name}""#)?;
        }
        write!(out, "}}")?;
    }
    Ok(write!(out, "}}}}")?)
}

/// Shares of the block as a list of the model's units, without the noise of rounding.
fn units(shares: &[f32]) -> String {
    let numbers = shares.iter().map(|&share| ((f64::from(share * EDGE) * 1e4).round() / 1e4).to_string());
    format!("[{}]", Vec::from_iter(numbers).join(", "))
}

/// The game allows only these letters in the name of a texture.
fn resource_name(name: &str) -> String {
    name.to_lowercase().replace(|letter| !matches!(letter, 'a'..='z' | '0'..='9' | '_' | '-' | '.'), "_")
}

/// That of a model which is saved under a pack's `assets/NAMESPACE/models`.
fn namespace(model: &Path) -> Option<String> {
    let model = std::path::absolute(model).ok()?;
    let folders = Vec::from_iter(model.iter());
    let found = folders.windows(3).rfind(|folders| folders[0] == "assets" && folders[2] == "models")?;
    Some(resource_name(&found[1].to_string_lossy()))
}
