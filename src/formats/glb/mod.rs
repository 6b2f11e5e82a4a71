//! Binary glTF 2.0, with its textures inside.

mod animation;
mod document;
mod materials;
mod run;
mod run_writer;
mod skinned;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;
use serde_json::json;

pub(crate) use self::animation::GlbAnimation;
use self::document::Document;
use super::atomic::naming;
use super::model::{self, Model, Names};
use crate::mesh::Mesh;

/// Writes one frame, as a node for each model, with its vertices where they are.
pub(crate) fn write_glb(path: &Path, models: &[Arc<Model>]) -> Result<()> {
    let (mut document, mut names) = (Document::create(path)?, Names::default());
    for model in models {
        naming(path, push_model(&mut document, model, &names.unique(&model.name)))?;
    }
    document.finish("")
}

fn push_model(document: &mut Document, model: &Model, name: &str) -> Result<()> {
    model.check()?;
    let (mut node, mut primitives) = (json!({ "name": name }), Vec::new());
    for piece in &model.pieces {
        let mut primitive = document.push_primitive(&piece.mesh, &piece.material)?;
        primitive["attributes"]["TANGENT"] = document.push_attribute(&tangents(&piece.mesh))?.into();
        primitives.push(primitive);
    }
    if !primitives.is_empty() {
        node["mesh"] = document.meshes.push(&json!({ "name": name, "primitives": primitives }))?.into();
    }
    let node = document.nodes.push(&node)?;
    document.roots.push(node);
    Ok(())
}

/// For each vertex, the unit direction in which `u` grows, perpendicular to the normal. The fourth number is the sign
/// that makes the bitangent point up the image.
fn tangents(mesh: &Mesh) -> Vec<[f32; 4]> {
    let mut sums = vec![(Vec3::ZERO, Vec3::ZERO); mesh.vertices.len()];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
        let (edge_b, edge_c) = (b.position - a.position, c.position - a.position);
        let (uv_b, uv_c) = (b.uv - a.uv, c.uv - a.uv);
        let winding = uv_b.perp_dot(uv_c).signum();
        let right = ((edge_b * uv_c.y - edge_c * uv_b.y) * winding).normalize_or_zero();
        let up = ((edge_b * uv_c.x - edge_c * uv_b.x) * winding).normalize_or_zero();
        for &index in triangle {
            let sum = &mut sums[index as usize];
            *sum = (sum.0 + right, sum.1 + up);
        }
    }
    let tangent = |(vertex, (right, up)): (_, (Vec3, Vec3))| {
        let normal = model::unit_normal(vertex);
        // Built from two axes across the normal, so it is perpendicular even when `right` is almost along it.
        let (x, y) = normal.any_orthonormal_pair();
        let across = glam::Vec2::new(right.dot(x), right.dot(y)).normalize_or(glam::Vec2::X);
        let tangent = x * across.x + y * across.y;
        tangent.extend(if normal.cross(tangent).dot(up) < 0.0 { -1.0 } else { 1.0 }).to_array()
    };
    mesh.vertices.iter().zip(sums).map(tangent).collect()
}
