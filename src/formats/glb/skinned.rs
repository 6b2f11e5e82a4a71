//! A jelly as a skinned mesh, with keys on its joints.

use std::sync::Arc;

use anyhow::Result;
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use super::document::{Document, Timeline};
use super::run_writer::Clock;
use crate::figure::{Rig, Transform};
use crate::formats::model::{Model, Names, Piece};
use crate::mesh::{Mesh, Vertex};
use crate::model::Corner;

/// The successive frames in which a model has one rig.
pub(super) struct SkinnedRun {
    first: u32,
    base: Arc<Model>,
    rig: Arc<Rig>,
    /// For each frame, the transform of each joint.
    poses: Vec<Vec<Transform>>,
}

impl SkinnedRun {
    pub(super) fn new(first: u32, base: &Arc<Model>, rig: &Arc<Rig>) -> Self {
        Self { first, base: Arc::clone(base), rig: Arc::clone(rig), poses: Vec::new() }
    }

    pub(super) fn has(&self, rig: &Arc<Rig>) -> bool {
        Arc::ptr_eq(&self.rig, rig)
    }

    pub(super) fn push(&mut self, model: &Model) -> Result<()> {
        model.check()?;
        self.poses.push(self.rig.pose(&Vec::from_iter(model.vertices().map(|vertex| vertex.position))));
        Ok(())
    }

    /// Adds the skeleton and the mesh to the scene, side by side as glTF wants them.
    pub(super) fn write(self, clock: Clock, names: &mut Names, document: &mut Document) -> Result<()> {
        let times = Vec::from_iter((self.first..).take(self.poses.len()).map(|frame| clock.time(frame)));
        let (timeline, mut nodes) = (document.push_timeline(&times, "LINEAR")?, vec![0; self.rig.joints.len()]);
        let joint_names = Vec::from_iter(self.rig.joints.iter().map(|joint| names.unique(&joint.name)));
        // A node names its children, so those go first.
        for joint in (0..nodes.len()).rev() {
            let children = (joint..nodes.len()).filter(|&child| self.rig.joints[child].parent == Some(joint));
            let children = Vec::from_iter(children.map(|child| nodes[child]));
            nodes[joint] = self.push_joint(joint, &joint_names[joint], &children, timeline, document)?;
        }
        self.hide_outside_its_frames(nodes[0], clock, document)?;
        let unbinding = self.rig.joints.iter().map(|joint| Mat4::from_translation(-joint.pivot).to_cols_array());
        let unbinding = document.push_matrices(&Vec::from_iter(unbinding))?;
        let skin =
            document.skins.push(&json!({ "joints": nodes, "skeleton": nodes[0], "inverseBindMatrices": unbinding }))?;
        let (name, primitives) = (names.unique(&self.base.name), self.push_primitives(document)?);
        let mesh = document.meshes.push(&json!({ "name": name, "primitives": primitives }))?;
        let node = document.nodes.push(&json!({ "name": name, "mesh": mesh, "skin": skin }))?;
        document.roots.extend([nodes[0], node]);
        Ok(())
    }

    fn push_joint(
        &self,
        joint: usize,
        name: &str,
        children: &[usize],
        timeline: Timeline,
        document: &mut Document,
    ) -> Result<usize> {
        let own = &self.rig.joints[joint];
        let offset = own.pivot - own.parent.map_or(Vec3::ZERO, |parent| self.rig.joints[parent].pivot);
        let mut node = json!({ "name": name, "translation": offset });
        if !children.is_empty() {
            node["children"] = json!(children);
        }
        let (node, keys) = (document.nodes.push(&node)?, || self.poses.iter().map(|pose| pose[joint]));
        // A quaternion and its negative are one rotation, but not every reader takes the shorter way between keys.
        let nearer = |last: &mut Quat, Transform { rotation, .. }| {
            *last = if last.dot(rotation) < 0.0 { -rotation } else { rotation };
            Some(last.to_array())
        };
        document.push_channel(
            node,
            "translation",
            timeline,
            &Vec::from_iter(keys().map(|key| key.translation.to_array())),
        )?;
        document.push_channel(node, "rotation", timeline, &Vec::from_iter(keys().scan(Quat::IDENTITY, nearer)))?;
        if children.is_empty() {
            document.push_channel(node, "scale", timeline, &Vec::from_iter(keys().map(|key| key.scale.to_array())))?;
        }
        Ok(node)
    }

    /// A jelly that comes or goes has its root scaled to nothing meanwhile.
    fn hide_outside_its_frames(&self, root: usize, clock: Clock, document: &mut Document) -> Result<()> {
        let end = self.first + self.poses.len() as u32;
        let keys = [(0, 0.0, self.first > 0), (self.first, 1.0, true), (end, 0.0, end <= clock.last)];
        let (times, scales): (Vec<f32>, Vec<[f32; 3]>) =
            keys.into_iter().filter(|key| key.2).map(|(frame, scale, _)| (clock.time(frame), [scale; 3])).unzip();
        if times.len() > 1 {
            let timeline = document.push_timeline(&times, "STEP")?;
            document.push_channel(root, "scale", timeline, &scales)?;
        }
        Ok(())
    }

    fn push_primitives(&self, document: &mut Document) -> Result<Value> {
        let mut rest = self.rig.vertices.as_slice();
        let primitive = |Piece { mesh, material }: &Piece| {
            let corners: &[Corner];
            (corners, rest) = rest.split_at(mesh.vertices.len());
            let vertices =
                corners.iter().map(|own| Vertex { position: own.position, normal: own.normal, uv: own.uv }).collect();
            let mut primitive = document.push_primitive(&Mesh { vertices, indices: mesh.indices.clone() }, material)?;
            let influences = || corners.iter().map(|corner| corner.influences);
            primitive["attributes"]["JOINTS_0"] =
                document.push_joints(&Vec::from_iter(influences().map(|own| own.bones)))?.into();
            primitive["attributes"]["WEIGHTS_0"] =
                document.push_attribute(&Vec::from_iter(influences().map(|own| own.weights)))?.into();
            Ok(primitive)
        };
        self.base.pieces.iter().map(primitive).collect()
    }
}
