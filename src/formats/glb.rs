//! Binary glTF 2.0, with its textures inside.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use glam::Vec3;
use serde_json::{Value, json};

use super::atomic::{encode_png, write_atomically};
use super::model::{self, Blend, Materials, Model};
use crate::mesh::Mesh;

// glTF's codes, which are OpenGL's.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const NEAREST: u32 = 9728;
const REPEAT: u32 = 10497;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub(crate) fn write_glb(path: &Path, models: &[Model]) -> Result<()> {
    write_atomically(path, |out| {
        model::check(models)?;
        let mut buffer = Buffer::default();
        let document = document(models, &mut buffer)?;
        write_container(out, serde_json::to_vec(&document)?, &buffer.bytes)
    })
}

fn document(models: &[Model], buffer: &mut Buffer) -> Result<Value> {
    let materials = Materials::of(models);
    let (mut nodes, mut meshes, mut images) = (Vec::new(), Vec::new(), Vec::new());
    for object in model::objects(models, &materials) {
        let mut node = json!({ "name": object.name });
        if !object.meshes.is_empty() {
            let primitives = object.meshes.iter().map(|&(mesh, material)| buffer.push_primitive(mesh, material));
            node["mesh"] = meshes.len().into();
            meshes.push(json!({ "name": object.name, "primitives": Vec::from_iter(primitives) }));
        }
        nodes.push(node);
    }
    if nodes.is_empty() {
        // Some readers reject a scene with no nodes.
        nodes.push(json!({ "name": "empty" }));
    }
    for (name, model) in &materials.named {
        let mut png = Vec::new();
        encode_png(&mut png, &model.texture)?;
        images.push(json!({ "name": name, "mimeType": "image/png", "bufferView": buffer.push_view(&png) }));
    }
    let textures = (0..images.len()).map(|image| json!({ "sampler": 0, "source": image }));
    let sampler = json!({ "magFilter": NEAREST, "minFilter": NEAREST, "wrapS": REPEAT, "wrapT": REPEAT });
    let has_data = !buffer.bytes.is_empty();
    Ok(without_empty_lists(json!({
        "asset": { "version": "2.0", "generator": "Wobblebox" },
        "scene": 0,
        "scenes": [{ "nodes": Vec::from_iter(0..nodes.len()) }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": Vec::from_iter(materials.named.iter().enumerate().map(material)),
        "textures": Vec::from_iter(textures),
        "images": images,
        "samplers": Vec::from_iter(has_data.then_some(sampler)),
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": Vec::from_iter(has_data.then(|| json!({ "byteLength": buffer.bytes.len() }))),
    })))
}

/// glTF forbids them.
fn without_empty_lists(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, member| !member.as_array().is_some_and(Vec::is_empty));
    }
    object
}

fn material((texture, (name, model)): (usize, &(String, &Model))) -> Value {
    let mut material = json!({
        "name": name,
        "pbrMetallicRoughness": { "baseColorTexture": { "index": texture }, "metallicFactor": 0 },
        "alphaMode": match model.blend {
            Blend::Opaque => "OPAQUE",
            Blend::Cutout => "MASK",
            Blend::Translucent => "BLEND",
        },
        "doubleSided": model.blend == Blend::Cutout,
    });
    if model.glows {
        material["emissiveTexture"] = json!({ "index": texture });
        material["emissiveFactor"] = json!([1, 1, 1]);
    }
    material
}

/// The binary chunk, with the descriptions of its parts.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn push_primitive(&mut self, mesh: &Mesh, material: usize) -> Value {
        let positions = || mesh.vertices.iter().map(|vertex| vertex.position);
        let position = self.push_attribute(positions().map(Into::into).collect::<Vec<[f32; 3]>>());
        self.accessors[position]["min"] = json!(positions().fold(Vec3::INFINITY, Vec3::min).to_array());
        self.accessors[position]["max"] = json!(positions().fold(Vec3::NEG_INFINITY, Vec3::max).to_array());
        let normal = self.push_attribute(mesh.vertices.iter().map(|v| model::unit_normal(v).to_array()).collect());
        let tangent = self.push_attribute(tangents(mesh));
        let uv = self.push_attribute(mesh.vertices.iter().map(|vertex| vertex.uv.to_array()).collect());
        let bytes: Vec<_> = mesh.indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        let description = json!({ "componentType": UNSIGNED_INT, "type": "SCALAR", "count": mesh.indices.len() });
        json!({
            "attributes": { "POSITION": position, "NORMAL": normal, "TANGENT": tangent, "TEXCOORD_0": uv },
            "indices": self.push_accessor(&bytes, ELEMENT_ARRAY_BUFFER, description),
            "material": material,
        })
    }

    fn push_attribute<const N: usize>(&mut self, values: Vec<[f32; N]>) -> usize {
        let bytes: Vec<_> = values.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        let description = json!({ "componentType": FLOAT, "type": format!("VEC{N}"), "count": values.len() });
        self.push_accessor(&bytes, ARRAY_BUFFER, description)
    }

    fn push_accessor(&mut self, bytes: &[u8], target: u32, mut accessor: Value) -> usize {
        let view = self.push_view(bytes);
        self.views[view]["target"] = target.into();
        accessor["bufferView"] = view.into();
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn push_view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }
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

fn write_container(out: &mut dyn Write, mut json: Vec<u8>, binary: &[u8]) -> Result<()> {
    const VERSION: u32 = 2;
    json.resize(json.len().next_multiple_of(4), b' ');
    let chunks = [(b"JSON", json.as_slice()), (b"BIN\0", binary)].into_iter().filter(|(_, data)| !data.is_empty());
    let length = 12 + chunks.clone().map(|(_, data)| 8 + data.len()).sum::<usize>();
    let length = u32::try_from(length).ok().context("a GLB cannot hold more than 4 GiB")?;
    out.write_all([*b"glTF", VERSION.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
    for (kind, data) in chunks {
        out.write_all([(data.len() as u32).to_le_bytes(), *kind].as_flattened())?;
        out.write_all(data)?;
    }
    Ok(())
}
