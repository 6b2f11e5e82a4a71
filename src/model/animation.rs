//! A model's own animations: keys on its bones, and the pose that they give at a moment.
//!
//! Keys and rest transforms stay in the file's coordinates, so that motion can be written back on the same bones. A
//! pose has the same bits on every platform.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::Model;
use crate::physics::rotation;

/// A bone's transform within its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LocalTransform {
    /// A turn about a pivot, by the angles of [`euler_rotation`]. Keys are offsets from it, and their angles add to
    /// these axis by axis. The pivot is absolute, as if no bone were turned.
    Euler { pivot: Vec3, degrees: Vec3 },
    /// A scale, then a rotation, then a translation. Keys replace these.
    Trs { translation: Vec3, rotation: Quat, scale: Vec3 },
}

/// Where a bone is at rest, in the file's coordinates.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RestTransform {
    pub(crate) local: LocalTransform,
    /// The product of the local transforms from the root down to this bone.
    pub(crate) world: Affine3A,
}

impl Default for RestTransform {
    fn default() -> Self {
        Self { local: LocalTransform::Euler { pivot: Vec3::ZERO, degrees: Vec3::ZERO }, world: Affine3A::IDENTITY }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Animation {
    pub(crate) name: String,
    /// In seconds. It is 0 for a pose that is held.
    pub(crate) length: f32,
    /// What was left out of it, such as expressions, in sentences for the user.
    pub(crate) skipped: Vec<String>,
    /// In the order of their bones.
    pub(crate) tracks: Vec<Track>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Channel {
    Position,
    /// Degrees for an Euler bone, and a quaternion for any other.
    Rotation,
    Scale,
}

/// The keys of one channel of one bone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Track {
    pub(crate) bone: usize,
    pub(crate) channel: Channel,
    /// At least one, in the order of their times.
    pub(crate) keys: Vec<Key>,
}

/// A value at a time. Only a quaternion uses the fourth number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Key {
    pub(crate) seconds: f32,
    pub(crate) arriving: Vec4,
    /// It differs from `arriving` where the value jumps.
    pub(crate) leaving: Vec4,
    pub(crate) curve: Curve,
}

/// How a value goes from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Curve {
    Step,
    Linear,
    /// A cubic, with its slopes given as changes over the whole span between the two keys.
    Hermite {
        start_slope: Vec4,
        end_slope: Vec4,
    },
}

/// A turn about X, then Y, then Z.
pub(crate) fn euler_rotation(degrees: Vec3) -> Quat {
    let about = |axis, degrees: f32| rotation::about(axis, degrees.to_radians());
    rotation::product(
        rotation::product(about(Vec3::Z, degrees.z), about(Vec3::Y, degrees.y)),
        about(Vec3::X, degrees.x),
    )
}

/// A scale and then a rotation, which leave `pivot` where it is.
pub(crate) fn turn_about(pivot: Vec3, rotation: Quat, scale: Vec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(scale, rotation, pivot) * Affine3A::from_translation(-pivot)
}

impl LocalTransform {
    pub(crate) fn at_rest(self) -> Affine3A {
        self.animated(&[], 0.0)
    }

    /// The point that the bone turns about, before this transform.
    pub(crate) fn pivot(self) -> Vec3 {
        match self {
            Self::Euler { pivot, .. } => pivot,
            Self::Trs { .. } => Vec3::ZERO,
        }
    }

    fn animated(self, tracks: &[Track], seconds: f32) -> Affine3A {
        let track = |channel| tracks.iter().find(|track| track.channel == channel);
        let vector = |channel, absent| track(channel).map_or(absent, |own| own.sample(seconds, blend).truncate());
        match self {
            Self::Euler { pivot, degrees } => {
                let rotation = euler_rotation(degrees + vector(Channel::Rotation, Vec3::ZERO));
                Affine3A::from_translation(vector(Channel::Position, Vec3::ZERO))
                    * turn_about(pivot, rotation, vector(Channel::Scale, Vec3::ONE))
            }
            Self::Trs { translation, rotation, scale } => {
                let keyed = track(Channel::Rotation)
                    .and_then(|own| rotation::from_array(own.sample(seconds, blend_turns).into()));
                Affine3A::from_scale_rotation_translation(
                    vector(Channel::Scale, scale),
                    keyed.unwrap_or(rotation),
                    vector(Channel::Position, translation),
                )
            }
        }
    }
}

fn blend(from: Vec4, to: Vec4, share: f32) -> Vec4 {
    from + (to - from) * share
}

fn blend_turns(from: Vec4, to: Vec4, share: f32) -> Vec4 {
    rotation::between(Quat::from_vec4(from), Quat::from_vec4(to), share).into()
}

impl Track {
    fn sample(&self, seconds: f32, linear: fn(Vec4, Vec4, f32) -> Vec4) -> Vec4 {
        let passed = self.keys.partition_point(|key| key.seconds <= seconds);
        let (from, to) = match (self.keys[..passed].last(), self.keys.get(passed)) {
            (Some(from), Some(to)) => (from, to),
            (Some(last), None) => return last.leaving,
            (None, _) => return self.keys[0].arriving,
        };
        let share = (seconds - from.seconds) / (to.seconds - from.seconds);
        match from.curve {
            Curve::Step => from.leaving,
            Curve::Linear => linear(from.leaving, to.arriving, share),
            Curve::Hermite { start_slope, end_slope } => {
                let left = 1.0 - share;
                blend(from.leaving, to.arriving, share * share * (3.0 - 2.0 * share))
                    + (start_slope * left - end_slope * share) * (share * left)
            }
        }
    }
}

impl Model {
    /// Fills `pose` with a matrix for each bone, which takes a point of the model at rest to where that bone has it.
    /// `seconds` is from 0 to the animation's length.
    pub(crate) fn pose(&self, animation: &Animation, seconds: f32, pose: &mut Vec<Affine3A>) {
        pose.clear();
        let mut tracks = animation.tracks.as_slice();
        for (index, bone) in self.bones.iter().enumerate() {
            let own;
            (own, tracks) = tracks.split_at(tracks.partition_point(|track| track.bone <= index));
            let parent = bone.parent.map_or(self.placement, |parent| pose[parent]);
            pose.push(parent * bone.rest.local.animated(own, seconds));
        }
        for (matrix, bone) in pose.iter_mut().zip(&self.bones) {
            // A bone that is scaled to nothing at rest has no inverse, and nothing to move.
            let rest = self.placement * bone.rest.world;
            let moved = (rest.matrix3.determinant() != 0.0).then(|| *matrix * rest.inverse());
            *matrix = moved.filter(Affine3A::is_finite).unwrap_or(Affine3A::IDENTITY);
        }
    }
}
