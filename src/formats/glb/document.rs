//! A GLB file in the making.
//!
//! The file must give its description before its data, and both grow with every frame. So each list, and the data, goes
//! to a spool of its own, and they are joined at the end.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::Vec3;
use serde_json::{Value, json};

use super::materials::{self, EXTENSIONS};
use crate::formats::atomic::{PendingFile, Spool, png_bytes};
use crate::formats::model::{Blend, Material, Materials, unit_normal};
use crate::mesh::Mesh;

// glTF's codes, which are OpenGL's.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const NEAREST: u32 = 9728;
const REPEAT: u32 = 10497;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The members of a JSON array.
pub(super) struct List {
    spool: Spool,
    count: usize,
}

impl List {
    /// Gives the new member's index.
    pub(super) fn push(&mut self, member: &Value) -> Result<usize> {
        if self.count > 0 {
            self.spool.write_all(b",")?;
        }
        self.spool.write_all(&serde_json::to_vec(member)?)?;
        self.count += 1;
        Ok(self.count - 1)
    }
}

/// The times of some keys, and what happens between them.
#[derive(Clone, Copy)]
pub(super) struct Timeline {
    accessor: usize,
    interpolation: &'static str,
}

pub(super) struct Document {
    file: PendingFile,
    binary: Spool,
    views: List,
    accessors: List,
    pub(super) meshes: List,
    pub(super) nodes: List,
    pub(super) skins: List,
    /// The nodes that have no parent.
    pub(super) roots: Vec<usize>,
    channels: List,
    samplers: List,
    materials: Materials,
}

impl Document {
    pub(super) fn create(path: &Path) -> Result<Self> {
        let list = || Spool::beside(path).map(|spool| List { spool, count: 0 });
        Ok(Self {
            file: PendingFile::create(path)?,
            binary: Spool::beside(path)?,
            views: list()?,
            accessors: list()?,
            meshes: list()?,
            nodes: list()?,
            skins: list()?,
            roots: Vec::new(),
            channels: list()?,
            samplers: list()?,
            materials: Materials::default(),
        })
    }

    /// The bytes so far.
    pub(super) fn length(&self) -> u64 {
        let lists = [&self.views, &self.accessors, &self.meshes, &self.nodes, &self.channels, &self.samplers];
        self.binary.length() + lists.map(|list| list.spool.length()).iter().sum::<u64>()
    }

    pub(super) fn is_animated(&self) -> bool {
        self.channels.count > 0
    }

    /// Adds a mesh's data, and gives its description as one primitive of a glTF mesh.
    pub(super) fn push_primitive(&mut self, mesh: &Mesh, material: &Arc<Material>) -> Result<Value> {
        let vertices = || mesh.vertices.iter();
        let attributes = json!({
            "POSITION": self.push_positions(&Vec::from_iter(vertices().map(|vertex| vertex.position)))?,
            "NORMAL": self.push_attribute(&Vec::from_iter(vertices().map(|vertex| unit_normal(vertex).to_array())))?,
            "TEXCOORD_0": self.push_attribute(&Vec::from_iter(vertices().map(|vertex| vertex.uv.to_array())))?,
        });
        let indices = mesh.indices.iter();
        // The largest number of each type is reserved.
        let (component, bytes): (_, Vec<u8>) = match mesh.vertices.len() < usize::from(u16::MAX) {
            true => (UNSIGNED_SHORT, indices.flat_map(|&index| (index as u16).to_le_bytes()).collect()),
            false => (UNSIGNED_INT, indices.flat_map(|index| index.to_le_bytes()).collect()),
        };
        let description = json!({ "componentType": component, "type": "SCALAR", "count": mesh.indices.len() });
        let indices = self.push_accessor(&bytes, Some(ELEMENT_ARRAY_BUFFER), description)?;
        Ok(json!({ "attributes": attributes, "indices": indices, "material": self.materials.index_of(material) }))
    }

    pub(super) fn push_positions(&mut self, positions: &[Vec3]) -> Result<usize> {
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().reduce(pick));
        let bounds = json!({ "min": min, "max": max });
        self.push_floats(bytemuck::cast_slice(positions), 3, Some(ARRAY_BUFFER), bounds)
    }

    pub(super) fn push_attribute<const N: usize>(&mut self, values: &[[f32; N]]) -> Result<usize> {
        self.push_floats(values.as_flattened(), N, Some(ARRAY_BUFFER), json!({}))
    }

    pub(super) fn push_joints(&mut self, joints: &[[u16; 4]]) -> Result<usize> {
        let bytes = Vec::from_iter(joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()));
        self.push_accessor(
            &bytes,
            Some(ARRAY_BUFFER),
            json!({ "componentType": UNSIGNED_SHORT, "type": "VEC4", "count": joints.len() }),
        )
    }

    pub(super) fn push_matrices(&mut self, matrices: &[[f32; 16]]) -> Result<usize> {
        self.push_floats(matrices.as_flattened(), 16, None, json!({}))
    }

    /// `times` must rise. `interpolation` is `STEP` or `LINEAR`.
    pub(super) fn push_timeline(&mut self, times: &[f32], interpolation: &'static str) -> Result<Timeline> {
        let bounds = json!({ "min": [times.first()], "max": [times.last()] });
        Ok(Timeline { accessor: self.push_floats(times, 1, None, bounds)?, interpolation })
    }

    /// Animates a node's `translation`, `rotation`, `scale` or `weights`.
    pub(super) fn push_channel<const N: usize>(
        &mut self,
        node: usize,
        property: &str,
        Timeline { accessor, interpolation }: Timeline,
        values: &[[f32; N]],
    ) -> Result<()> {
        let output = self.push_floats(values.as_flattened(), N, None, json!({}))?;
        let sampler =
            self.samplers.push(&json!({ "input": accessor, "output": output, "interpolation": interpolation }))?;
        self.channels.push(&json!({ "sampler": sampler, "target": { "node": node, "path": property } })).map(drop)
    }

    fn push_floats(&mut self, floats: &[f32], width: usize, target: Option<u32>, mut accessor: Value) -> Result<usize> {
        accessor["componentType"] = FLOAT.into();
        accessor["type"] = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}").into(),
        };
        accessor["count"] = (floats.len() / width).into();
        self.push_accessor(&Vec::from_iter(floats.iter().flat_map(|float| float.to_le_bytes())), target, accessor)
    }

    fn push_accessor(&mut self, bytes: &[u8], target: Option<u32>, mut accessor: Value) -> Result<usize> {
        accessor["bufferView"] = self.push_view(bytes, target)?.into();
        self.accessors.push(&accessor)
    }

    fn push_view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize> {
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.length(), "byteLength": bytes.len() });
        target.inspect(|&target| view["target"] = target.into());
        self.binary.write_all(bytes)?;
        self.binary.write_all(&[0; 3][..padding(bytes.len() as u64)])?;
        self.views.push(&view)
    }

    /// The first node of the scene. Some readers reject a scene with none, so one is made if need be.
    pub(super) fn first_root(&mut self) -> Result<usize> {
        if self.roots.is_empty() {
            self.roots.push(self.nodes.push(&json!({ "name": "empty" }))?);
        }
        Ok(self.roots[0])
    }

    /// Puts the file in place. If it has channels, they make one animation of this name.
    pub(super) fn finish(mut self, animation_name: &str) -> Result<()> {
        let head = self.head();
        let Self { file, binary, views, accessors, meshes, nodes, skins, channels, samplers, .. } = self;
        let write = || {
            let mut json = Chunk::default();
            json.push_text(head?.to_string().strip_suffix('}').unwrap_or_default());
            let lists = [
                ("nodes", nodes),
                ("meshes", meshes),
                ("skins", skins),
                ("accessors", accessors),
                ("bufferViews", views),
            ];
            lists.into_iter().try_for_each(|(key, list)| json.push_list(key, list))?;
            if channels.count > 0 {
                json.push_text(&format!(r#","animations":[{{"name":{}"#, Value::from(animation_name)));
                json.push_list("channels", channels)?;
                json.push_list("samplers", samplers)?;
                json.push_text("}]");
            }
            json.push_text("}");
            json.push_text(&" ".repeat(padding(json.length)));
            let mut data = Chunk::default();
            data.push_spool(binary)?;
            write_container(&mut file.writer()?, json, data)
        };
        file.named(write())?;
        file.commit()
    }

    /// The members of the description that do not grow with the number of frames.
    fn head(&mut self) -> Result<Value> {
        self.first_root()?;
        let mut head = json!({
            "asset": { "version": "2.0", "generator": "Wobblebox" },
            "scene": 0,
            "scenes": [{ "nodes": self.roots }],
        });
        let (named, mut images) = (std::mem::take(&mut self.materials).named, Vec::new());
        for (name, material) in &named {
            let view = self.push_view(&png_bytes(&material.texture)?, None)?;
            images.push(json!({ "name": name, "mimeType": "image/png", "bufferView": view }));
        }
        // glTF forbids empty lists.
        if !named.is_empty() {
            let describe =
                |(texture, (name, material)): (_, &(String, Arc<_>))| materials::describe(name, material, texture);
            head["materials"] = named.iter().enumerate().map(describe).collect();
            head["textures"] = (0..images.len()).map(|image| json!({ "sampler": 0, "source": image })).collect();
            head["images"] = images.into();
            head["samplers"] =
                json!([{ "magFilter": NEAREST, "minFilter": NEAREST, "wrapS": REPEAT, "wrapT": REPEAT }]);
        }
        if named.iter().any(|(_, material)| material.blend == Blend::Refractive) {
            head["extensionsUsed"] = json!(EXTENSIONS);
        }
        if self.binary.length() > 0 {
            head["buffers"] = json!([{ "byteLength": self.binary.length() }]);
        }
        Ok(head)
    }
}

/// How many bytes bring a length up to a multiple of four.
fn padding(length: u64) -> usize {
    (length.next_multiple_of(4) - length) as usize
}

/// The contents of one of the file's two chunks, in pieces.
#[derive(Default)]
struct Chunk {
    pieces: Vec<Box<dyn Read>>,
    length: u64,
}

impl Chunk {
    fn push_text(&mut self, text: &str) {
        self.length += text.len() as u64;
        self.pieces.push(Box::new(Cursor::new(text.to_owned())));
    }

    fn push_spool(&mut self, spool: Spool) -> Result<()> {
        self.length += spool.length();
        self.pieces.push(Box::new(spool.into_reader()?));
        Ok(())
    }

    /// Adds a member to the object that is open, unless the list is empty.
    fn push_list(&mut self, key: &str, list: List) -> Result<()> {
        if list.count > 0 {
            self.push_text(&format!(r#","{key}":["#));
            self.push_spool(list.spool)?;
            self.push_text("]");
        }
        Ok(())
    }
}

fn write_container(out: &mut dyn Write, json: Chunk, data: Chunk) -> Result<()> {
    const VERSION: u32 = 2;
    let chunks = Vec::from_iter([(b"JSON", json), (b"BIN\0", data)].into_iter().filter(|(_, chunk)| chunk.length > 0));
    let length = 12 + chunks.iter().map(|(_, chunk)| 8 + chunk.length).sum::<u64>();
    let length = u32::try_from(length).ok().context("a GLB cannot hold more than 4 GiB")?;
    out.write_all([*b"glTF", VERSION.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
    for (kind, chunk) in chunks {
        out.write_all([(chunk.length as u32).to_le_bytes(), *kind].as_flattened())?;
        chunk.pieces.into_iter().try_for_each(|mut piece| io::copy(&mut piece, out).map(drop))?;
    }
    Ok(out.flush()?)
}
