//! The triangles of a glTF's scene, at rest.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4};
use gltf::json::Index;
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::Document;
use super::accessor::{Accessor, to_usize};
use super::materials::{Materials, Surface};
use super::nodes::Nodes;
use crate::formats::import::draft::{Draft, corner};
use crate::formats::import::files::Files;
use crate::formats::import::limits::{MOST_TRIANGLES, check_count};
use crate::model::{Corner, Influences, MOST_INFLUENCES};

/// A joint of a skin: its bone, and what takes a vertex to where that bone has it at rest.
struct Joint {
    bone: u16,
    matrix: Mat4,
}

/// Where one instance of a mesh stands.
struct Instance<'a> {
    transform: Affine3A,
    bone: Option<usize>,
    joints: Option<&'a [Joint]>,
}

pub(super) fn add_all(document: &Document, nodes: &Nodes, draft: &mut Draft, files: &mut Files) -> Result<()> {
    let shown = document.root.nodes.iter().enumerate().filter(|&(index, _)| nodes.is_shown[index]);
    let instances: Vec<_> = shown.filter_map(|(index, node)| Some((index, node.mesh?, node.skin))).collect();
    let mut count: usize = 0;
    for &(_, mesh, _) in &instances {
        for primitive in &document.get(mesh)?.primitives {
            // One with no triangles counts too, so that the work of going through them has a limit.
            count = count.saturating_add(triangle_count(document, primitive)?.max(1));
            check_count(count, MOST_TRIANGLES, "triangles")?;
        }
    }
    draft.reserve(count)?;

    let (mut materials, mut skins) = (Materials::new(document), BTreeMap::new());
    for (node, mesh, skin) in instances {
        if let Some(skin) = skin.filter(|skin| !skins.contains_key(skin)) {
            skins.insert(skin, joints(document, skin, nodes)?);
        }
        let joints = skin.map(|skin| skins[&skin].as_slice());
        let instance = Instance { transform: nodes.transforms[node], bone: nodes.bones[node], joints };
        for primitive in &document.get(mesh)?.primitives {
            add_primitive(document, primitive, &instance, &mut materials, draft, files)
                .with_context(|| format!("mesh {mesh}"))?;
        }
    }
    Ok(())
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<gltf::json::Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// Points and lines make none.
fn triangle_count(document: &Document, primitive: &Primitive) -> Result<usize> {
    let Some(positions) = attribute(primitive, Semantic::Positions) else { return Ok(0) };
    let count = to_usize(document.get(primitive.indices.unwrap_or(positions))?.count);
    Ok(match primitive.mode {
        Checked::Valid(Mode::Triangles) => count / 3,
        Checked::Valid(Mode::TriangleStrip | Mode::TriangleFan) => count.saturating_sub(2),
        _ => 0,
    })
}

fn joints(document: &Document, skin: Index<gltf::json::Skin>, nodes: &Nodes) -> Result<Vec<Joint>> {
    let skin = document.get(skin)?;
    let inverses = skin.inverse_bind_matrices.map(|index| Accessor::new(document, index, &[Type::Mat4])).transpose()?;
    let joint = |(place, &node): (usize, &Index<gltf::json::Node>)| {
        document.get(node)?;
        let inverse = inverses.as_ref().map_or(Ok(Mat4::IDENTITY), |inverses| inverses.matrix(place))?;
        let bone = nodes.bones[node.value()].unwrap_or_default() as u16;
        Ok(Joint { bone, matrix: nodes.transforms[node.value()] * inverse })
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

fn add_primitive(
    document: &Document,
    primitive: &Primitive,
    instance: &Instance,
    materials: &mut Materials,
    draft: &mut Draft,
    files: &mut Files,
) -> Result<()> {
    let count = triangle_count(document, primitive)?;
    if count == 0 {
        return Ok(());
    }
    let vertices = Vertices::new(document, primitive, materials.uv_set(primitive.material)?)?;
    let indices = primitive.indices.map(|index| Accessor::new(document, index, &[Type::Scalar])).transpose()?;
    let triangle = |number: usize| -> Result<[usize; 3]> {
        let [a, b, c] = match primitive.mode {
            Checked::Valid(Mode::TriangleStrip) => [number, number + 1 + number % 2, number + 2 - number % 2],
            Checked::Valid(Mode::TriangleFan) => [0, number + 1, number + 2],
            _ => [0, 1, 2].map(|corner| 3 * number + corner),
        }
        .map(|place| indices.as_ref().map_or(Ok(place), |indices| indices.index(place)));
        Ok([a?, b?, c?])
    };
    let triangles = (0..count).map(triangle).collect::<Result<Vec<_>>>()?;
    let colours = triangles.as_flattened().iter().map(|&index| vertices.colour(index)).collect::<Result<Vec<_>>>()?;
    let given = vertices.colours.is_some().then_some(colours.as_slice());
    let Some(surface) = materials.surface(primitive.material, vertices.uvs.is_some(), given, draft, files)? else {
        return Ok(());
    };
    for (indices, &(mut colours)) in triangles.into_iter().zip(colours.as_chunks::<3>().0) {
        let [a, b, c] = indices.map(|index| vertices.corner(index, instance, &surface));
        let ((a, is_mirrored), (b, _), (c, _)) = (a?, b?, c?);
        let mut corners = [a, b, c];
        if is_mirrored {
            corners.swap(1, 2);
            colours.swap(1, 2);
        }
        draft.add_triangle(corners, surface.colouring(colours))?;
    }
    Ok(())
}

struct Vertices<'a> {
    positions: Accessor<'a>,
    normals: Option<Accessor<'a>>,
    uvs: Option<Accessor<'a>>,
    colours: Option<Accessor<'a>>,
    /// Sets of four joints, with their weights.
    skinning: Vec<(Accessor<'a>, Accessor<'a>)>,
}

impl<'a> Vertices<'a> {
    /// Files have up to eight joints for a vertex.
    const SKINNING_SETS: u32 = 2;

    fn new(document: &'a Document, primitive: &Primitive, uv_set: u32) -> Result<Self> {
        let open = |semantic, types: &[Type]| {
            attribute(primitive, semantic).map(|index| Accessor::new(document, index, types)).transpose()
        };
        let mut skinning = Vec::new();
        for set in 0..Self::SKINNING_SETS {
            let weights = open(Semantic::Weights(set), &[Type::Vec4])?.map(Accessor::normalised);
            skinning.extend(open(Semantic::Joints(set), &[Type::Vec4])?.zip(weights));
        }
        Ok(Self {
            positions: open(Semantic::Positions, &[Type::Vec3])?.context("it has no positions")?,
            normals: open(Semantic::Normals, &[Type::Vec3])?,
            uvs: open(Semantic::TexCoords(uv_set), &[Type::Vec2])?,
            colours: open(Semantic::Colors(0), &[Type::Vec3, Type::Vec4])?.map(Accessor::normalised),
            skinning,
        })
    }

    /// In linear light.
    fn colour(&self, index: usize) -> Result<Vec3> {
        self.colours.as_ref().map_or(Ok(Vec3::ONE), |colours| colours.vector(index).map(Vec4::truncate))
    }

    /// The vertex at rest, and whether it has been mirrored.
    fn corner(&self, index: usize, instance: &Instance, surface: &Surface) -> Result<(Corner, bool)> {
        let read = |accessor: &Option<Accessor>| accessor.as_ref().map_or(Ok(Vec4::ZERO), |own| own.vector(index));
        let skinned = instance.joints.map(|joints| self.skin(index, joints)).transpose()?.flatten();
        let transform = skinned.map_or(instance.transform, |(transform, _)| transform);
        let position = transform.transform_point3(self.positions.vector(index)?.truncate());
        let uv = read(&self.uvs)?;
        let mut corner = corner(position, surface.place(Vec2::new(uv.x, uv.y)), instance.bone);
        corner.influences = skinned.map_or(corner.influences, |(_, influences)| influences);

        // The cofactors turn a normal as the inverse transpose does, but for the determinant's sign.
        let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3;
        let cofactors = Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let normal = cofactors * Vec3A::from_vec4(read(&self.normals)?);
        corner.normal = if is_mirrored { -normal } else { normal }.into();
        Ok((corner, is_mirrored))
    }

    /// The blend of the vertex's strongest joints, or `None` if it has no weights.
    fn skin(&self, index: usize, joints: &[Joint]) -> Result<Option<(Affine3A, Influences)>> {
        let mut weighted = Vec::new();
        for (places, weights) in &self.skinning {
            let pairs = places.vector(index)?.to_array().into_iter().zip(weights.vector(index)?.to_array());
            for (place, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
                weighted
                    .push((joints.get(place as usize).context("a vertex names a joint that its skin lacks")?, weight));
            }
        }
        weighted.sort_by(|a, b| b.1.total_cmp(&a.1));
        weighted.truncate(MOST_INFLUENCES);
        let total: f32 = weighted.iter().map(|(_, weight)| weight).sum();
        ensure!(total.is_finite(), "a vertex has a weight that is far too large");
        let (mut matrix, mut influences) = (Mat4::ZERO, Influences::default());
        for (slot, (joint, weight)) in weighted.iter().enumerate() {
            (influences.bones[slot], influences.weights[slot]) = (joint.bone, weight / total);
            matrix += joint.matrix * (weight / total);
        }
        Ok((!weighted.is_empty()).then(|| (Affine3A::from_mat4(matrix), influences)))
    }
}
