//! Successive frames of a model that one mesh can show: as it is, by morph targets, or by the transforms of its limbs.

use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};

use super::document::Document;
use crate::formats::model::{Model, Motion, unit_normal};
use crate::mesh::Mesh;
use crate::mesh::body::Limb;

/// Some readers, such as Bevy, take no more morph targets than this for a mesh.
const MOST_TARGETS: usize = 64;

/// The transform of a node within its parent.
#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub(super) translation: Vec3,
    pub(super) rotation: Quat,
}

pub(super) struct Run {
    pub(super) first: u32,
    /// The model in the first frame.
    pub(super) base: Arc<Model>,
    latest: Arc<Model>,
    /// Frames, each with the number of its pose. The base is pose 0. A pose that is held has two keys.
    pub(super) keys: Vec<(u32, usize)>,
    /// For each pose, the transform of the model's own node, and then of each limb.
    pub(super) poses: Vec<Vec<Joint>>,
    /// For each pose of a bending model but the first, its frame and the morph target of each piece.
    pub(super) targets: Vec<(u32, Vec<Value>)>,
}

impl Run {
    pub(super) fn new(first: u32, model: &Arc<Model>) -> Result<Self> {
        model.check()?;
        let (base, latest) = (Arc::clone(model), Arc::clone(model));
        Ok(Self { first, base, latest, keys: vec![(first, 0)], poses: vec![joints(model)], targets: Vec::new() })
    }

    pub(super) fn latest(&self) -> &Arc<Model> {
        &self.latest
    }

    fn is_unchanged(&self, model: &Arc<Model>) -> bool {
        Arc::ptr_eq(&self.latest, model) || self.latest == *model
    }

    pub(super) fn can_show(&self, model: &Arc<Model>) -> bool {
        match model.motion {
            Motion::Still | Motion::Remeshed => self.is_unchanged(model),
            Motion::Bending | Motion::Jointed(_) => {
                model.motion == self.base.motion && model.has_topology_of(&self.base)
            }
        }
    }

    /// One target is kept free, to hide the mesh when its turn is over.
    pub(super) fn is_full(&self) -> bool {
        self.targets.len() + 1 == MOST_TARGETS
    }

    /// Adds the next frame, which it must be able to show.
    pub(super) fn push(&mut self, frame: u32, model: &Arc<Model>, document: &mut Document) -> Result<()> {
        if self.is_unchanged(model) {
            return Ok(());
        }
        model.check()?;
        self.hold_until(frame - 1);
        let joints = joints(model);
        if model.motion == Motion::Bending {
            let travel = joints[0].translation - self.poses[0][0].translation;
            let pieces = self.base.pieces.iter().zip(&model.pieces);
            let targets = pieces.map(|(base, piece)| push_target(document, &base.mesh, &piece.mesh, travel));
            self.targets.push((frame, targets.collect::<Result<_>>()?));
        }
        self.keys.push((frame, self.poses.len()));
        self.poses.push(joints);
        self.latest = Arc::clone(model);
        Ok(())
    }

    pub(super) fn hold_until(&mut self, frame: u32) {
        if let Some(&(_, pose)) = self.keys.last().filter(|(last, _)| *last < frame) {
            self.keys.push((frame, pose));
        }
    }
}

/// The transform of a model's own node, and then of each limb. The node of a model that moves carries its travel.
fn joints(model: &Model) -> Vec<Joint> {
    let at = |translation| Joint { translation, rotation: Quat::IDENTITY };
    match model.motion {
        Motion::Still | Motion::Remeshed => vec![at(Vec3::ZERO)],
        Motion::Bending => {
            let sum: glam::DVec3 = model.vertices().map(|vertex| vertex.position.as_dvec3()).sum();
            vec![at((sum / model.vertices().count() as f64).as_vec3())]
        }
        Motion::Jointed(limbs) => limb_joints(limbs, &model.pieces[0].mesh),
    }
}

/// The model's own node stands on the floor under the first limb that has no parent, and faces as that does.
fn limb_joints(limbs: &[Limb], mesh: &Mesh) -> Vec<Joint> {
    let poses = Vec::from_iter(limbs.iter().map(|limb| limb.pose(mesh)));
    let trunk = poses[limbs.iter().position(|limb| limb.parent.is_none()).unwrap_or_default()];
    let heading = Quat::from_rotation_y((-trunk.x_axis.z).atan2(trunk.x_axis.x));
    let root = Affine3A::from_rotation_translation(heading, trunk.translation.with_y(0.0).into());
    let within_parent = |(limb, &pose): (&Limb, _)| limb.parent.map_or(root, |parent| poses[parent]).inverse() * pose;
    let joint = |transform: Affine3A| Joint {
        translation: transform.translation.into(),
        rotation: Quat::from_mat3a(&transform.matrix3).normalize(),
    };
    [root].into_iter().chain(limbs.iter().zip(&poses).map(within_parent)).map(joint).collect()
}

/// A morph target from `base` to `mesh`, less the `travel` that its node makes.
fn push_target(document: &mut Document, base: &Mesh, mesh: &Mesh, travel: Vec3) -> Result<Value> {
    let pairs = || base.vertices.iter().zip(&mesh.vertices);
    let positions = Vec::from_iter(pairs().map(|(from, to)| to.position - from.position - travel));
    let normals = Vec::from_iter(pairs().map(|(from, to)| (unit_normal(to) - unit_normal(from)).to_array()));
    Ok(json!({ "POSITION": document.push_positions(&positions)?, "NORMAL": document.push_attribute(&normals)? }))
}
