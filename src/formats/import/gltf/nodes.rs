//! A glTF's nodes: where each is at rest, and which of them become bones.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use glam::{Affine3A, Mat4, Quat, Vec3};

use super::Document;
use crate::formats::import::draft::Draft;
use crate::formats::import::hierarchy::parents_first;
use crate::formats::import::limits::MOST_BONES;
use crate::model::LocalTransform;
use crate::physics::rotation;

/// Each list has an entry for every node of the file.
pub(super) struct Nodes {
    pub(super) transforms: Vec<Affine3A>,
    /// The node's own bone, or else that of its nearest ancestor which has one.
    pub(super) bones: Vec<Option<usize>>,
    /// Whether it is in the scene that is shown.
    pub(super) is_shown: Vec<bool>,
}

impl Nodes {
    pub(super) fn read(document: &Document, draft: &mut Draft) -> Result<Self> {
        let entries = &document.root.nodes;
        let parents = parents(document)?;
        let order = parents_first(&parents)?;
        let is_shown = shown(document, &parents, &order)?;
        let is_bone = choose_bones(document, &parents, &order, &is_shown);
        let (mut transforms, mut bones) = (vec![Affine3A::IDENTITY; entries.len()], vec![None; entries.len()]);
        for index in order {
            let (entry, parent) = (&entries[index], parents[index]);
            let local = local_transform(entry);
            transforms[index] = parent.map_or(Affine3A::IDENTITY, |parent| transforms[parent]) * local.at_rest();
            bones[index] = parent.and_then(|parent| bones[parent]);
            if is_bone[index] {
                let name =
                    entry.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("node {index}"));
                bones[index] = Some(draft.add_bone(&name, bones[index], local)?);
            }
        }
        Ok(Self { transforms, bones, is_shown })
    }
}

fn parents(document: &Document) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; document.root.nodes.len()];
    for (parent, entry) in document.root.nodes.iter().enumerate() {
        for &child in entry.children.iter().flatten() {
            document.get(child)?;
            ensure!(parents[child.value()].replace(parent).is_none(), "node {child} has more than one parent");
        }
    }
    Ok(parents)
}

/// A file with no scene shows every node.
fn shown(document: &Document, parents: &[Option<usize>], order: &[usize]) -> Result<Vec<bool>> {
    let named = document.root.scene.map(|scene| document.get(scene)).transpose()?;
    let Some(scene) = named.or(document.root.scenes.first()) else { return Ok(vec![true; parents.len()]) };
    let mut is_shown = vec![false; parents.len()];
    for &root in &scene.nodes {
        document.get(root)?;
        is_shown[root.value()] = true;
    }
    for &index in order {
        is_shown[index] |= parents[index].is_some_and(|parent| is_shown[parent]);
    }
    Ok(is_shown)
}

/// Joints and animated nodes must be bones. So is each of several rigid parts, if it has a name to be known by and
/// there is room. The ancestors of a bone are bones too.
fn choose_bones(document: &Document, parents: &[Option<usize>], order: &[usize], is_shown: &[bool]) -> Vec<bool> {
    let root = &document.root;
    let with_ancestors = |nodes: &[usize]| {
        let mut is_bone = vec![false; parents.len()];
        nodes.iter().filter(|&&node| node < parents.len()).for_each(|&node| is_bone[node] = true);
        for (&index, parent) in order.iter().rev().filter_map(|index| Some((index, parents[*index]?))) {
            is_bone[parent] |= is_bone[index];
        }
        is_bone
    };
    let joints = root.skins.iter().flat_map(|skin| &skin.joints);
    let targets = root.animations.iter().flat_map(|own| &own.channels).map(|channel| &channel.target.node);
    let needed: Vec<usize> = joints.chain(targets).map(|node| node.value()).collect();
    let all = with_ancestors(&[needed.clone(), rigid_parts(document, parents, is_shown)].concat());
    if all.iter().filter(|&&is_bone| is_bone).count() <= MOST_BONES { all } else { with_ancestors(&needed) }
}

/// The nodes that stand for the scene's rigid meshes. One that shares its name, as `cube`s do, goes by its parent.
fn rigid_parts(document: &Document, parents: &[Option<usize>], is_shown: &[bool]) -> Vec<usize> {
    let entries = &document.root.nodes;
    let is_rigid = |&index: &usize| is_shown[index] && entries[index].mesh.is_some() && entries[index].skin.is_none();
    let rigid: Vec<usize> = (0..entries.len()).filter(is_rigid).collect();
    let mut name_counts = HashMap::<_, usize>::new();
    rigid.iter().for_each(|&index| *name_counts.entry(&entries[index].name).or_default() += 1);
    let part = |&index: &usize| if name_counts[&entries[index].name] == 1 { Some(index) } else { parents[index] };
    if rigid.len() > 1 { rigid.iter().filter_map(part).collect() } else { Vec::new() }
}

fn local_transform(node: &gltf::json::Node) -> LocalTransform {
    let (scale, rotation, translation) = match node.matrix.map(|matrix| Mat4::from_cols_array(&matrix)) {
        Some(matrix) if matrix.determinant() != 0.0 => Affine3A::from_mat4(matrix).to_scale_rotation_translation(),
        Some(matrix) => (Vec3::ZERO, Quat::IDENTITY, matrix.w_axis.truncate()),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    LocalTransform::Trs { translation, rotation: rotation::from_array(rotation.to_array()).unwrap_or_default(), scale }
}
