//! The cubes and meshes of a Blockbench project.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use glam::{Affine3A, Vec2, Vec3};
use serde::Deserialize;
use serde_json::Value;

use super::Textures;
use crate::blocks::Direction;
use crate::formats::import::cube::{Cube, Face, box_uv, rescaling};
use crate::formats::import::draft::{Draft, corner};
use crate::formats::import::files::Files;
use crate::formats::import::json::{self, Number, Pair, Switch, Triple};
use crate::limits::excerpt;
use crate::model::{Corner, euler_rotation, turn_about};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Element {
    pub(super) uuid: String,
    pub(super) name: String,
    pub(super) visibility: Option<Switch>,
    pub(super) export: Option<Switch>,
    #[serde(rename = "type")]
    kind: Option<String>,
    origin: Triple,
    rotation: Triple,
    from: Triple,
    to: Triple,
    inflate: Number,
    rescale: Switch,
    uv_offset: Pair,
    mirror_uv: Switch,
    /// By the name of the side for a cube, and by an arbitrary key for a mesh.
    faces: Option<BTreeMap<String, FaceEntry>>,
    vertices: BTreeMap<String, Triple>,
}

#[derive(Deserialize)]
struct FaceEntry {
    /// A rectangle for a cube, and a point for each vertex of a mesh.
    #[serde(default)]
    uv: Value,
    #[serde(default)]
    rotation: Number,
    #[serde(default = "untextured")]
    texture: Value,
    #[serde(default)]
    vertices: Vec<String>,
}

/// An absent texture differs from a null one, and means what `false` does.
fn untextured() -> Value {
    false.into()
}

impl Element {
    pub(super) fn add_to(
        &self,
        draft: &mut Draft,
        bone: Option<usize>,
        textures: &Textures,
        files: &mut Files,
    ) -> Result<()> {
        match self.kind.as_deref().unwrap_or("cube") {
            "cube" => self.cube(bone, textures)?.add_to(draft)?,
            "mesh" => self.add_mesh(draft, bone, textures)?,
            kind @ ("texture_mesh" | "spline" | "billboard" | "armature") => {
                files.warn(format!("its elements of the type `{kind}` are left out"));
            }
            // The rest, such as locators, have no surface.
            _ => {}
        }
        Ok(())
    }

    fn cube(&self, bone: Option<usize>, textures: &Textures) -> Result<Cube> {
        let mut faces = [None; 6];
        for (face, side) in faces.iter_mut().zip(Direction::ALL) {
            *face = self.cube_face(side, textures).with_context(|| format!("its {} face", side.name()))?;
        }
        let rotation = euler_rotation(self.rotation.0);
        let transform =
            turn_about(self.origin.0, rotation, if self.rescale.0 { rescaling(rotation) } else { Vec3::ONE });
        Ok(Cube { from: self.from.0, to: self.to.0, inflate: self.inflate.0, transform, bone, faces })
    }

    /// Old projects with box UV store no faces, or no rectangles in them.
    fn cube_face(&self, side: Direction, textures: &Textures) -> Result<Option<Face>> {
        let unfolded = box_uv(side, self.uv_offset.0, self.to.0 - self.from.0, self.mirror_uv.0);
        let Some(faces) = &self.faces else {
            return Ok(textures.of(&0.into()).map(|texture| Face { uv: unfolded, rotation: 0.0, texture }));
        };
        let Some(entry) = faces.get(side.name()) else { return Ok(None) };
        let uv = json::typed::<Option<[Number; 4]>>(&entry.uv)?.map_or(unfolded, |uv| uv.map(|number| number.0));
        Ok(textures.of(&entry.texture).map(|texture| Face { uv, rotation: entry.rotation.0, texture }))
    }

    fn add_mesh(&self, draft: &mut Draft, bone: Option<usize>, textures: &Textures) -> Result<()> {
        // A mesh turns about Z first, which is the reverse of a cube's order.
        let rotation = euler_rotation(-self.rotation.0).inverse();
        let transform = draft.bone_transform(bone) * Affine3A::from_rotation_translation(rotation, self.origin.0);
        for face in self.faces.iter().flat_map(BTreeMap::values) {
            let Some(texture) = textures.of(&face.texture) else { continue };
            let to_corner = |key: &String| {
                let vertex = self.vertices.get(key).with_context(|| format!("it has no vertex `{}`", excerpt(key)))?;
                let uv = json::typed::<Option<Pair>>(&face.uv[key])?.map_or(Vec2::ZERO, |uv| uv.0);
                Ok(corner(transform.transform_point3(vertex.0), uv / texture.uv_size, bone))
            };
            let mut ring = face.vertices.iter().map(to_corner).collect::<Result<Vec<_>>>()?;
            if let Ok(quad) = ring.as_mut_slice().try_into() {
                untangle(quad);
            }
            draft.add_face(&ring, texture.colouring)?;
        }
        Ok(())
    }
}

/// Puts a quad's corners in ring order. The first three keep their winding, and the fourth goes into whichever of
/// their edges it lies beyond.
fn untangle(quad: &mut [Corner; 4]) {
    let [a, b, c, last] = quad.map(|corner| corner.position);
    let normal = (b - a).cross(c - a);
    let is_beyond = |from: Vec3, to: Vec3| (to - from).cross(last - from).dot(normal) < 0.0;
    if is_beyond(c, a) {
        return;
    }
    if is_beyond(b, c) {
        quad.swap(2, 3);
    } else if is_beyond(a, b) {
        quad[1..].rotate_right(1);
    }
}
