//! Bones that stand in for jelly: a skeleton, and the poses in which it comes closest to a deformed mesh.
//!
//! Each bone in turn is fitted to what the others leave unexplained, as in Le and Deng, "Smooth Skinning Decomposition
//! with Rigid Bones" (2012). The weights are kept as they are.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::rough_rotation;
use crate::model::{Corner, Influences, MOST_INFLUENCES, Model};
use crate::physics::rotation;

/// A mesh with no bones gets this many.
const MADE_BONES: usize = 14;
/// Each of those is moved to the middle of its vertices this often.
const CENTRING_ROUNDS: usize = 4;
/// Bones that share vertices are fitted in this many rounds.
const FITTING_ROUNDS: usize = 4;
const SCALING_ROUNDS: usize = 3;
const ROTATION_STEPS: usize = 16;
/// A flat or a thin bone tells nothing of one of its scales, or of a turn about its length. What was guessed for those
/// weighs this share of the whole spread of its points.
const PRIOR_SHARE: f32 = 1e-3;

/// A scale along the axes, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub(crate) scale: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) translation: Vec3,
}

impl Transform {
    pub(crate) const IDENTITY: Self = Self { scale: Vec3::ONE, rotation: Quat::IDENTITY, translation: Vec3::ZERO };

    pub(crate) fn matrix(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The one that takes points nearest to their goals. Each comes as its weight, itself and its goal. It has a scale
    /// only if it `may_scale`.
    pub(crate) fn fit(
        points: impl Iterator<Item = (f32, Vec3, Vec3)> + Clone,
        guess: Quat,
        may_scale: bool,
    ) -> Option<Self> {
        let total = Some(points.clone().map(|point| point.0).sum::<f32>()).filter(|&total| total > 0.0)?;
        let from = points.clone().map(|(weight, from, _)| from * weight).sum::<Vec3>() / total;
        let to = points.clone().map(|(weight, _, to)| to * weight).sum::<Vec3>() / total;
        let (mut moment, mut spread) = (Mat3::ZERO, Vec3::ZERO);
        for (weight, point, goal) in points {
            let (arm, reach) = (point - from, (goal - to) * weight);
            moment += Mat3::from_cols(reach * arm.x, reach * arm.y, reach * arm.z);
            spread += arm * arm * weight;
        }
        let (prior, mut scale) = (PRIOR_SHARE * spread.element_sum() + f32::MIN_POSITIVE, Vec3::ONE);
        let mut rotation = guess;
        for _ in 0..if may_scale { SCALING_ROUNDS } else { 1 } {
            let matrix = moment * Mat3::from_diagonal(scale) + Mat3::from_quat(guess) * (prior * PRIOR_SHARE);
            rotation = rotation::nearest(
                matrix,
                if matrix.determinant() > 0.0 { rough_rotation(matrix) } else { rotation },
                ROTATION_STEPS,
            );
            let stretch = Mat3::from_quat(rotation).transpose() * moment;
            let along = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
            scale = if may_scale { (along + prior) / (spread + prior) } else { scale };
        }
        Some(Self { scale, rotation, translation: to - rotation * (scale * from) })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Joint {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    pub(crate) pivot: Vec3,
}

/// A mesh at rest with a skeleton in it. The first joint is the root of all the others, and carries the body's travel.
#[derive(Debug, PartialEq)]
pub(crate) struct Rig {
    pub(crate) joints: Vec<Joint>,
    /// Their influences name joints, and none is without any.
    pub(crate) vertices: Vec<Corner>,
    /// For each joint, its vertices with their weights.
    members: Vec<Vec<(usize, f32)>>,
}

impl Rig {
    /// A model that has bones keeps them, at `size` times their own size. Any other gets a skeleton made for its `vertices`.
    pub(crate) fn new(mut vertices: Vec<Corner>, model: Option<&Model>, size: f32) -> Self {
        let mut joints = vec![Joint { name: "jelly_root".to_owned(), parent: None, pivot: Vec3::ZERO }];
        match model.filter(|_| vertices.iter().any(|vertex| vertex.influences.strongest().is_some())) {
            Some(model) => {
                let parent = |parent: Option<usize>| Some(parent.map_or(0, |parent| parent + 1));
                joints.extend(model.bones.iter().map(|own| Joint {
                    name: own.name.clone(),
                    parent: parent(own.parent),
                    pivot: own.pivot * size,
                }));
                vertices.iter_mut().for_each(|vertex| vertex.influences = after_root(vertex.influences));
            }
            None => {
                let pivots = spread_pivots(&vertices);
                joints.extend(pivots.iter().zip(1..).map(|(&pivot, number)| Joint {
                    name: format!("jelly_{number}"),
                    parent: Some(0),
                    pivot,
                }));
                vertices
                    .iter_mut()
                    .for_each(|vertex| vertex.influences = after_root(nearest_influences(&pivots, vertex.position)));
            }
        }
        let mut members = vec![Vec::new(); joints.len()];
        for (number, vertex) in vertices.iter().enumerate() {
            vertex.influences.iter().for_each(|(joint, weight)| members[joint].push((number, weight)));
        }
        Self { joints, vertices, members }
    }

    /// For each joint, its transform within its parent that brings the vertices nearest to where they are `shown`. At rest
    /// a joint is only moved to its pivot. One that has children is never scaled, since that would shear them.
    pub(crate) fn pose(&self, shown: &[Vec3]) -> Vec<Transform> {
        let fits = self.fit(shown);
        let placed = |joint: usize| Transform {
            translation: fits[joint].matrix().transform_point3(self.joints[joint].pivot),
            ..fits[joint]
        };
        let within_parent = |(number, joint): (usize, &Joint)| {
            let (own, parent) = (placed(number), joint.parent.map_or(Transform::IDENTITY, placed));
            let back = parent.rotation.inverse();
            Transform {
                rotation: rotation::normalize(rotation::product(back, own.rotation)),
                translation: back * (own.translation - parent.translation),
                ..own
            }
        };
        self.joints.iter().enumerate().map(within_parent).collect()
    }

    /// From the mesh at rest to the world.
    fn fit(&self, shown: &[Vec3]) -> Vec<Transform> {
        let rest = |vertex: usize| self.vertices[vertex].position;
        let whole =
            Transform::fit((0..shown.len()).map(|vertex| (1.0, rest(vertex), shown[vertex])), Quat::IDENTITY, false);
        let mut fits = vec![whole.unwrap_or(Transform::IDENTITY); self.joints.len()];
        let has_child = |joint: usize| self.joints.iter().any(|own| own.parent == Some(joint));
        let may_scale: Vec<bool> = (0..fits.len()).map(|joint| !has_child(joint)).collect();
        for (joint, members) in self.members.iter().enumerate() {
            let parent = fits[self.joints[joint].parent.unwrap_or(0)];
            let points = members.iter().map(|&(vertex, weight)| (weight, rest(vertex), shown[vertex]));
            fits[joint] = Transform::fit(points, parent.rotation, may_scale[joint]).unwrap_or(parent);
        }
        let is_shared = self.vertices.iter().any(|vertex| vertex.influences.iter().count() > 1);
        for joint in (0..FITTING_ROUNDS).filter(|_| is_shared).flat_map(|_| 0..self.joints.len()) {
            let matrices: Vec<Affine3A> = fits.iter().map(|fit| fit.matrix()).collect();
            let goal = |&(vertex, weight): &(usize, f32)| {
                let others = self.vertices[vertex].influences.iter().filter(|other| other.0 != joint);
                let explained: Vec3 =
                    others.map(|(other, share)| matrices[other].transform_point3(rest(vertex)) * share).sum();
                (weight * weight, rest(vertex), (shown[vertex] - explained) / weight)
            };
            let points: Vec<(f32, Vec3, Vec3)> = self.members[joint].iter().map(goal).collect();
            fits[joint] =
                Transform::fit(points.iter().copied(), fits[joint].rotation, may_scale[joint]).unwrap_or(fits[joint]);
        }
        fits
    }
}

fn after_root(own: Influences) -> Influences {
    match own.strongest() {
        Some(_) => Influences {
            bones: std::array::from_fn(|at| if own.weights[at] > 0.0 { own.bones[at] + 1 } else { 0 }),
            ..own
        },
        None => Influences::of(0),
    }
}

/// Points that lie far apart, each then moved to the middle of the vertices that are nearest to it.
fn spread_pivots(vertices: &[Corner]) -> Vec<Vec3> {
    let points = || vertices.iter().map(|vertex| vertex.position);
    let mut pivots: Vec<Vec3> = points().min_by(|a, b| a.y.total_cmp(&b.y)).into_iter().collect();
    while pivots.len() < MADE_BONES {
        let gap = |point: Vec3| pivots.iter().map(|pivot| pivot.distance_squared(point)).fold(f32::MAX, f32::min);
        let Some((_, furthest)) =
            points().map(|point| (gap(point), point)).filter(|own| own.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        pivots.push(furthest);
    }
    for _ in 0..CENTRING_ROUNDS {
        let mut sums = vec![(Vec3::ZERO, 0.0); pivots.len()];
        for point in points() {
            let sum = &mut sums[usize::from(nearest_influences(&pivots, point).bones[0])];
            *sum = (sum.0 + point, sum.1 + 1.0);
        }
        pivots
            .iter_mut()
            .zip(sums)
            .filter(|(_, sum)| sum.1 > 0.0)
            .for_each(|(pivot, (sum, count))| *pivot = sum / count);
    }
    pivots
}

/// The weights fall to nothing at the distance of the first pivot that is left out, so they never jump.
fn nearest_influences(pivots: &[Vec3], point: Vec3) -> Influences {
    let mut nearest: Vec<(f32, u16)> = pivots.iter().map(|pivot| pivot.distance(point)).zip(0..).collect();
    nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
    let reach = nearest.get(MOST_INFLUENCES).map_or(2.0 * nearest[nearest.len() - 1].0, |own| own.0) + f32::EPSILON;
    nearest.resize(MOST_INFLUENCES, (reach, 0));
    let weights: [f32; MOST_INFLUENCES] = std::array::from_fn(|at| (1.0 - nearest[at].0 / reach).powi(2));
    match weights.iter().sum::<f32>() {
        total if total > 0.0 => {
            Influences { bones: std::array::from_fn(|at| nearest[at].1), weights: weights.map(|weight| weight / total) }
        }
        _ => Influences::of(nearest[0].1),
    }
}
