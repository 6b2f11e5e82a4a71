//! Successive frames of a model that one mesh can show: as it is, by morph targets, or by the transforms of its limbs.

use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};

use super::document::{Document, Timeline};
use crate::formats::model::{Model, Motion, Names, unit_normal};
use crate::mesh::Mesh;
use crate::mesh::body::Limb;

/// Each key has a weight for every target, so their number grows as the square of a run's length. This many also fit
/// in the texture array that three.js keeps them in, on any WebGL 2 device.
const MOST_TARGETS: usize = 256;

/// When the frames are.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// In seconds.
    pub(super) step: f64,
    pub(super) last: u32,
}

impl Clock {
    /// It is never rounded up, or a player that asked for exactly a frame's time would get the frame before.
    pub(super) fn time(self, frame: u32) -> f32 {
        let exact = f64::from(frame) * self.step;
        if f64::from(exact as f32) > exact { (exact as f32).next_down() } else { exact as f32 }
    }
}

/// The transform of a node within its parent.
#[derive(Clone, Copy)]
struct Joint {
    translation: Vec3,
    rotation: Quat,
}

pub(super) struct Run {
    pub(super) first: u32,
    /// The model in the first frame.
    base: Arc<Model>,
    latest: Arc<Model>,
    /// Frames, each with the number of its pose. The base is pose 0. A pose that is held has two keys.
    keys: Vec<(u32, usize)>,
    /// For each pose, the transform of the model's own node, and then of each limb.
    poses: Vec<Vec<Joint>>,
    /// For each pose of a bending model but the first, its frame and the morph target of each piece.
    targets: Vec<(u32, Vec<Value>)>,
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

    pub(super) fn is_full(&self) -> bool {
        self.targets.len() == MOST_TARGETS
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

    fn hold_until(&mut self, frame: u32) {
        if let Some(&(_, pose)) = self.keys.last().filter(|(last, _)| *last < frame) {
            self.keys.push((frame, pose));
        }
    }

    /// Completes `node` as the run's own, adds it with its channels up to the frame `last`, and gives its index.
    pub(super) fn write(
        mut self,
        mut node: Value,
        last: u32,
        clock: Clock,
        limb_names: &mut Names,
        document: &mut Document,
    ) -> Result<usize> {
        let timeline = if self.poses.len() > 1 {
            self.hold_until(last);
            let times = Vec::from_iter(self.keys.iter().map(|&(frame, _)| clock.time(frame)));
            Some(document.push_timeline(&times, "LINEAR")?)
        } else {
            None
        };
        match self.base.motion {
            Motion::Jointed(limbs) => {
                let mut writer = Skeleton { run: &self, limbs, timeline, limb_names, document };
                node["children"] = json!(writer.push_children(None)?);
            }
            _ => node["mesh"] = self.push_mesh(&node["name"], document)?.into(),
        }
        let node = self.push_node(node, 0, timeline, document)?;
        if let Some(timeline) = timeline.filter(|_| !self.targets.is_empty()) {
            let weights = |&(_, pose): &(u32, usize)| (1..self.poses.len()).map(move |own| [f32::from(own == pose)]);
            document.push_channel(node, "weights", timeline, &Vec::from_iter(self.keys.iter().flat_map(weights)))?;
        }
        Ok(node)
    }

    fn push_mesh(&self, name: &Value, document: &mut Document) -> Result<usize> {
        let (mut mesh, mut primitives) = (json!({ "name": name }), Vec::new());
        for (index, piece) in self.base.pieces.iter().enumerate() {
            let mut local = piece.mesh.clone();
            local.vertices.iter_mut().for_each(|vertex| vertex.position -= self.poses[0][0].translation);
            primitives.push(document.push_primitive(&local, &piece.material)?);
            if !self.targets.is_empty() {
                primitives[index]["targets"] = self.targets.iter().map(|(_, pieces)| pieces[index].clone()).collect();
            }
        }
        if !self.targets.is_empty() {
            let names = Vec::from_iter(self.targets.iter().map(|(frame, _)| format!("frame_{frame:04}")));
            mesh["weights"] = json!(vec![0; names.len()]);
            // Importers agree on this place for the names, though glTF itself has none.
            mesh["extras"] = json!({ "targetNames": names });
        }
        mesh["primitives"] = primitives.into();
        document.meshes.push(&mesh)
    }

    /// Adds the node of one joint, with its channels.
    fn push_node(
        &self,
        mut node: Value,
        joint: usize,
        timeline: Option<Timeline>,
        document: &mut Document,
    ) -> Result<usize> {
        let Joint { translation, rotation } = self.poses[0][joint];
        let turns = matches!(self.base.motion, Motion::Jointed(_));
        if translation != Vec3::ZERO {
            node["translation"] = json!(translation);
        }
        if turns {
            node["rotation"] = json!(rotation);
        }
        let node = document.nodes.push(&node)?;
        let Some(timeline) = timeline else { return Ok(node) };
        let joints = || self.keys.iter().map(|&(_, pose)| self.poses[pose][joint]);
        let translations = Vec::from_iter(joints().map(|joint| joint.translation.to_array()));
        document.push_channel(node, "translation", timeline, &translations)?;
        if turns {
            // A quaternion and its negative are one rotation, but not every reader takes the shorter way between keys.
            let nearer = |last: &mut Quat, Joint { rotation, .. }| {
                *last = if last.dot(rotation) < 0.0 { -rotation } else { rotation };
                Some(last.to_array())
            };
            document.push_channel(node, "rotation", timeline, &Vec::from_iter(joints().scan(rotation, nearer)))?;
        }
        Ok(node)
    }
}

/// Writes the limbs of a jointed run.
struct Skeleton<'a> {
    run: &'a Run,
    limbs: &'static [Limb],
    timeline: Option<Timeline>,
    limb_names: &'a mut Names,
    document: &'a mut Document,
}

impl Skeleton<'_> {
    fn push_children(&mut self, parent: Option<usize>) -> Result<Vec<usize>> {
        let limbs = self.limbs;
        (0..limbs.len()).filter(|&limb| limbs[limb].parent == parent).map(|limb| self.push_limb(limb)).collect()
    }

    fn push_limb(&mut self, index: usize) -> Result<usize> {
        let (limb, pieces) = (&self.limbs[index], &self.run.base.pieces);
        let (name, to_limb) = (self.limb_names.unique(limb.name), limb.pose(&pieces[0].mesh).inverse());
        let mut primitives = Vec::new();
        for piece in pieces {
            let mut mesh = limb.cut_from(&piece.mesh);
            for vertex in &mut mesh.vertices {
                vertex.position = to_limb.transform_point3(vertex.position);
                vertex.normal = to_limb.transform_vector3(vertex.normal);
            }
            primitives.push(self.document.push_primitive(&mesh, &piece.material)?);
        }
        let mesh = self.document.meshes.push(&json!({ "name": name, "primitives": primitives }))?;
        let (mut node, children) = (json!({ "name": name, "mesh": mesh }), self.push_children(Some(index))?);
        if !children.is_empty() {
            node["children"] = json!(children);
        }
        self.run.push_node(node, 1 + index, self.timeline, self.document)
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
