//! The JSON of a block model: boxes with textured faces, and what comes before them.

use std::io::Write;

use anyhow::Result;
use glam::{IVec3, Vec2, Vec3};
use serde_json::Value;

use crate::field::{BitGrid, Brick};
use crate::mesh::boxes::{boxes, exposed_parts, side_of};

/// A block's edge in a model's units, and a texture's in its UVs.
const EDGE: f32 = 16.0;
const BRIGHTEST_LIGHT: u8 = 15;

/// A way that a face can look.
#[derive(Clone, Copy)]
pub(super) struct Direction {
    pub(super) name: &'static str,
    pub(super) normal: IVec3,
}

impl Direction {
    pub(super) const ALL: [Self; 6] = [
        Self { name: "down", normal: IVec3::NEG_Y },
        Self { name: "up", normal: IVec3::Y },
        Self { name: "north", normal: IVec3::NEG_Z },
        Self { name: "south", normal: IVec3::Z },
        Self { name: "west", normal: IVec3::NEG_X },
        Self { name: "east", normal: IVec3::X },
    ];

    pub(super) fn axis(self) -> usize {
        self.normal.abs().max_position()
    }
}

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

/// A box of a model. Its corners are shares of the block.
pub(super) struct Element {
    pub(super) from: Vec3,
    pub(super) to: Vec3,
    /// Each with the key of its texture.
    pub(super) faces: Vec<(Direction, String)>,
}

/// How some elements are drawn.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// They are at full brightness in the dark.
    pub(super) glows: bool,
    /// A face on the block's own boundary is left out when a neighbour covers it.
    pub(super) is_culled: bool,
}

impl Element {
    pub(super) fn of_brick(brick: Brick, grid: Vec3, faces: Vec<(Direction, String)>) -> Self {
        Self { from: brick.min.as_vec3() / grid, to: brick.max.as_vec3() / grid, faces }
    }

    fn write(&self, out: &mut dyn Write, style: Style) -> Result<()> {
        let Self { from, to, ref faces } = *self;
        write!(out, r#"{{"from": {}, "to": {}, "#, units(&from.to_array()), units(&to.to_array()))?;
        if style.glows {
            write!(out, r#""light_emission": {BRIGHTEST_LIGHT}, "#)?;
        }
        write!(out, r#""faces": {{"#)?;
        for (index, (direction @ Direction { name, normal }, texture)) in faces.iter().enumerate() {
            let [one, other] = [from, to].map(|corner| block_uv(corner, *normal));
            let uv = units([one.min(other).to_array(), one.max(other).to_array()].as_flattened());
            write!(out, r##"{}"{name}": {{"uv": {uv}, "texture": "#{texture}""##, if index == 0 { "" } else { ", " })?;
            let axis = direction.axis();
            let is_on_boundary = if normal[axis] > 0 { to[axis] >= 1.0 } else { from[axis] <= 0.0 };
            if style.is_culled && is_on_boundary {
                write!(out, r#", "cullface": "{name}""#)?;
            }
            write!(out, "}}")?;
        }
        Ok(write!(out, "}}}}")?)
    }
}

/// The inside cells of a grid that fills the block, as a few boxes with only their exposed faces. With `trims_faces`,
/// no part of any face is covered.
pub(super) fn voxel_elements(inside: &BitGrid, trims_faces: bool, texture: &str) -> Vec<Element> {
    let (grid, mut elements) = (inside.size().as_vec3(), Vec::new());
    for brick in boxes(inside) {
        let mut whole = Vec::new();
        for direction in Direction::ALL {
            let (parts, face) = (exposed_parts(inside, brick, direction.normal), (direction, texture.to_owned()));
            // A face is a whole side, so one that is partly covered is trimmed by putting flat elements in its place.
            if trims_faces && parts != [side_of(brick, direction.normal)] {
                elements.extend(parts.into_iter().map(|part| Element::of_brick(part, grid, vec![face.clone()])));
            } else if !parts.is_empty() {
                whole.push(face);
            }
        }
        // The game refuses an element with no faces.
        elements.extend((!whole.is_empty()).then(|| Element::of_brick(brick, grid, whole)));
    }
    elements
}

/// Opens a model, and writes all of it but the elements.
pub(super) fn write_head(out: &mut dyn Write, members: &[(&str, Value)], is_translucent: bool) -> Result<()> {
    let credit = ("credit", Value::from("Made with Wobblebox"));
    // The game passes over this key. Forge and NeoForge choose the model's layer by it.
    let layer = is_translucent.then(|| ("render_type", Value::from("minecraft:translucent")));
    writeln!(out, "{{")?;
    let mut members = [&credit].into_iter().chain(members).chain(&layer);
    Ok(members.try_for_each(|(key, value)| writeln!(out, "  \"{key}\": {value},"))?)
}

/// Writes the elements, one to a line, and closes the model.
pub(super) fn write_elements(out: &mut dyn Write, groups: &[(&[Element], Style)]) -> Result<()> {
    write!(out, "  \"elements\": [")?;
    let elements = groups.iter().flat_map(|&(elements, style)| elements.iter().map(move |element| (element, style)));
    for (index, (element, style)) in elements.enumerate() {
        write!(out, "{}\n    ", if index == 0 { "" } else { "," })?;
        element.write(out, style)?;
    }
    Ok(writeln!(out, "\n  ]\n}}")?)
}

/// Shares of the block as a list of the model's units, without the noise of rounding.
fn units(shares: &[f32]) -> String {
    let numbers = shares.iter().map(|&share| ((f64::from(share * EDGE) * 1e4).round() / 1e4).to_string());
    format!("[{}]", Vec::from_iter(numbers).join(", "))
}
