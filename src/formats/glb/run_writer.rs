//! The nodes, meshes and channels of a run.
//!
//! glTF cannot switch a node off. A run that is seen for only part of the animation is hidden by a morph target that
//! draws its mesh into one point. A scale of 0 would not do: Godot 3 samples transforms at a rate of its own and blends
//! between the samples, even where the keys step, but it plays the keys of weights as they are.

use anyhow::Result;
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::document::{Document, Timeline};
use super::run::{Joint, Run};
use crate::formats::model::{Motion, Names, Piece};
use crate::mesh::body::Limb;

/// A mesh whose weights are blended cannot step, so it comes and goes within this many seconds.
const SWITCH_SECONDS: f32 = 1e-4;
/// Later on it takes this share of the time so far, since Godot merges keys that are half as far apart.
const SWITCH_SHARE: f32 = 2e-5;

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

    fn just_before(self, frame: u32) -> f32 {
        let time = self.time(frame);
        time - SWITCH_SECONDS.max(SWITCH_SHARE * time).min(self.step as f32 / 2.0)
    }
}

/// The time of a key, and the pose that is seen then, if any is.
type WeightKey = (f32, Option<usize>);

pub(super) struct RunWriter<'a> {
    run: Run,
    /// The frame from which it is hidden, unless it lasts to the end.
    end: Option<u32>,
    clock: Clock,
    /// The times of the run's keys, if it moves.
    timeline: Option<Timeline>,
    document: &'a mut Document,
}

impl<'a> RunWriter<'a> {
    pub(super) fn new(mut run: Run, end: Option<u32>, clock: Clock, document: &'a mut Document) -> Result<Self> {
        run.hold_until(end.map_or(clock.last, |end| end - 1));
        let times = Vec::from_iter(run.keys.iter().map(|&(frame, _)| clock.time(frame)));
        let timeline = (run.poses.len() > 1).then(|| document.push_timeline(&times, "LINEAR")).transpose()?;
        Ok(Self { run, end, clock, timeline, document })
    }

    /// Adds the run's own node and all that goes with it, and gives the node's index.
    pub(super) fn write(mut self, name: &str, limb_names: &mut Names) -> Result<usize> {
        let Motion::Jointed(limbs) = self.run.base.motion else {
            let mut pieces = self.run.base.pieces.clone();
            let vertices = pieces.iter_mut().flat_map(|piece| &mut piece.mesh.vertices);
            vertices.for_each(|vertex| vertex.position -= self.run.poses[0][0].translation);
            return self.push_mesh_node(json!({ "name": name }), 0, &pieces);
        };
        let children = self.push_limbs(limbs, None, limb_names)?;
        self.push_node(json!({ "name": name, "children": children }), 0)
    }

    fn takes_a_turn(&self) -> bool {
        self.run.first > 0 || self.end.is_some()
    }

    fn push_limbs(&mut self, limbs: &[Limb], parent: Option<usize>, names: &mut Names) -> Result<Vec<usize>> {
        let mut nodes = Vec::new();
        for (index, limb) in limbs.iter().enumerate().filter(|(_, limb)| limb.parent == parent) {
            let mut node = json!({ "name": names.unique(limb.name) });
            let children = self.push_limbs(limbs, Some(index), names)?;
            if !children.is_empty() {
                node["children"] = json!(children);
            }
            nodes.push(self.push_mesh_node(node, 1 + index, &pieces_of_limb(limb, &self.run.base.pieces))?);
        }
        Ok(nodes)
    }

    /// Adds the node of a joint that has a mesh, whose `pieces` are in the joint's own coordinates.
    fn push_mesh_node(&mut self, mut node: Value, joint: usize, pieces: &[Piece]) -> Result<usize> {
        let mut names = Vec::from_iter(self.run.targets.iter().map(|(frame, _)| format!("frame_{frame:04}")));
        names.extend(self.takes_a_turn().then(|| "hidden".to_owned()));
        let primitives = pieces.iter().enumerate().map(|(index, piece)| self.push_primitive(index, piece));
        let mut mesh = json!({ "name": node["name"], "primitives": primitives.collect::<Result<Value>>()? });
        if !names.is_empty() {
            mesh["weights"] = self.weights((self.run.first == 0).then_some(0)).collect();
            // Importers agree on this place for the names, though glTF itself has none.
            mesh["extras"] = json!({ "targetNames": names });
        }
        node["mesh"] = self.document.meshes.push(&mesh)?.into();
        let node = self.push_node(node, joint)?;
        if !names.is_empty() {
            self.push_weights(node)?;
        }
        Ok(node)
    }

    fn push_primitive(&mut self, index: usize, Piece { mesh, material }: &Piece) -> Result<Value> {
        let mut primitive = self.document.push_primitive(mesh, material)?;
        let mut targets = Vec::from_iter(self.run.targets.iter().map(|(_, pieces)| pieces[index].clone()));
        if self.takes_a_turn() {
            let to_origin = Vec::from_iter(mesh.vertices.iter().map(|vertex| Vec3::ZERO - vertex.position));
            targets.push(json!({ "POSITION": self.document.push_positions(&to_origin)? }));
        }
        if !targets.is_empty() {
            primitive["targets"] = targets.into();
        }
        Ok(primitive)
    }

    /// The weight of each target while a pose is seen, or none is.
    fn weights(&self, pose: Option<usize>) -> impl Iterator<Item = f32> + use<> {
        let of_poses = (1..=self.run.targets.len()).map(move |own| Some(own) == pose);
        of_poses.chain(self.takes_a_turn().then_some(pose.is_none())).map(f32::from)
    }

    /// The keys span the whole animation, since a reader that loops it may blend the last key into the first.
    fn weight_keys(&self) -> Vec<WeightKey> {
        let Self { run, clock, end, .. } = self;
        let mut keys = Vec::new();
        if run.first > 0 {
            keys.extend([(0.0, None), (clock.just_before(run.first), None)]);
        }
        let seen = run.keys.iter().filter(|(frame, _)| Some(*frame) != *end);
        keys.extend(seen.map(|&(frame, pose)| (clock.time(frame), Some(pose))));
        if let Some(end) = *end {
            keys.extend([(clock.just_before(end), Some(run.poses.len() - 1)), (clock.time(end), None)]);
            keys.extend((end < clock.last).then(|| (clock.time(clock.last), None)));
        }
        keys
    }

    fn push_weights(&mut self, node: usize) -> Result<()> {
        let (keys, interpolation) = (self.weight_keys(), if self.run.targets.is_empty() { "STEP" } else { "LINEAR" });
        let weights = Vec::from_iter(keys.iter().flat_map(|&(_, pose)| self.weights(pose)).map(|weight| [weight]));
        let timeline = self.document.push_timeline(&Vec::from_iter(keys.iter().map(|key| key.0)), interpolation)?;
        self.document.push_channel(node, "weights", timeline, &weights)
    }

    /// Adds the node of one joint, with the channels of its transform.
    fn push_node(&mut self, mut node: Value, joint: usize) -> Result<usize> {
        let Self { run, timeline, document, .. } = self;
        let Joint { translation, rotation } = run.poses[0][joint];
        let turns = matches!(run.base.motion, Motion::Jointed(_));
        if translation != Vec3::ZERO {
            node["translation"] = json!(translation);
        }
        if turns {
            node["rotation"] = json!(rotation);
        }
        let node = document.nodes.push(&node)?;
        let Some(timeline) = *timeline else { return Ok(node) };
        let joints = || run.keys.iter().map(|&(_, pose)| run.poses[pose][joint]);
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

/// A limb's share of each piece of a body, in the limb's own coordinates.
fn pieces_of_limb(limb: &Limb, body: &[Piece]) -> Vec<Piece> {
    let to_limb = limb.pose(&body[0].mesh).inverse();
    let cut = |piece: &Piece| {
        let mut mesh = limb.cut_from(&piece.mesh);
        for vertex in &mut mesh.vertices {
            vertex.position = to_limb.transform_point3(vertex.position);
            vertex.normal = to_limb.transform_vector3(vertex.normal);
        }
        Piece { mesh, material: piece.material.clone() }
    };
    body.iter().map(cut).collect()
}
