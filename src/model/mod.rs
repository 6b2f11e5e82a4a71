//! A model in one neutral form, whatever file it came from: triangles, their paints, bones and animations.
//!
//! It is in blocks, with Y up, and faces +Z. Its lowest point is at y = 0, and its bounds are centred on x = z = 0.

mod animation;
mod built_in;
mod lump;
mod shelf;
mod stock;
mod toys;

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

pub(crate) use self::animation::{
    Animation, Channel, Curve, Key, LocalTransform, RestTransform, Track, euler_rotation, turn_about,
};
pub(crate) use self::built_in::BUILT_IN;
pub(crate) use self::lump::{Lump, Tiles};
pub(crate) use self::shelf::{PLAYER, Shelf, Source};
pub(crate) use self::toys::TOYS;
pub(crate) use crate::mesh::Picture;
use crate::physics::contact::Aabb;

/// A vertex follows at most this many bones.
pub(crate) const MOST_INFLUENCES: usize = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    /// Three for each triangle, counter-clockwise from outside. All are finite.
    pub(crate) corners: Vec<Corner>,
    /// For each triangle, its place among the `paints`.
    pub(crate) triangle_paints: Vec<u16>,
    pub(crate) paints: Vec<Paint>,
    /// A parent comes before its children. A model may have none.
    pub(crate) bones: Vec<Bone>,
    pub(crate) animations: Vec<Animation>,
    /// From the file's own coordinates to the model's.
    pub(crate) placement: Affine3A,
    /// The colour of a cut face, in sRGB.
    pub(crate) main_colour: [u8; 3],
}

/// A corner of a triangle, at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    /// Of unit length.
    pub(crate) normal: Vec3,
    /// From the picture's top left. The picture repeats outside 0 to 1.
    pub(crate) uv: Vec2,
    pub(crate) influences: Influences,
}

/// The bones that a vertex follows, the strongest first. The weights add up to 1, or are all 0 if it follows none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Influences {
    pub(crate) bones: [u16; MOST_INFLUENCES],
    pub(crate) weights: [f32; MOST_INFLUENCES],
}

impl Influences {
    pub(crate) fn of(bone: u16) -> Self {
        Self { bones: [bone, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// Those of a point that is the share `share` of the way to one that has `other`.
    pub(crate) fn lerp(self, other: Self, share: f32) -> Self {
        if self == other {
            return self;
        }
        let mut all: Vec<(usize, f32)> = self.iter().map(|(bone, weight)| (bone, weight * (1.0 - share))).collect();
        for (bone, weight) in other.iter() {
            match all.iter_mut().find(|own| own.0 == bone) {
                Some(own) => own.1 += weight * share,
                None => all.push((bone, weight * share)),
            }
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        all.resize(MOST_INFLUENCES, (0, 0.0));
        let total = all.iter().map(|own| own.1).sum::<f32>().max(f32::MIN_POSITIVE);
        Self { bones: std::array::from_fn(|at| all[at].0 as u16), weights: std::array::from_fn(|at| all[at].1 / total) }
    }

    pub(crate) fn strongest(&self) -> Option<usize> {
        self.iter().next().map(|(bone, _)| bone)
    }

    /// Each bone that has any weight, with that weight.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        self.bones.map(usize::from).into_iter().zip(self.weights).filter(|&(_, weight)| weight > 0.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bone {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    /// The point that it turns about, at rest, in the model's coordinates.
    pub(crate) pivot: Vec3,
    /// Its transform at rest, in the file's coordinates.
    pub(crate) rest: animation::RestTransform,
}

/// What some triangles are drawn with.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Paint {
    Picture(Arc<Picture>),
    /// The player's skin, or its outer layer.
    Skin {
        is_overlay: bool,
        arms: Option<Arms>,
    },
    /// The slime's see-through cube, and what is inside it.
    SlimeShell,
    SlimeCore,
    /// The sides of some blocks, in whatever textures those have.
    Blocks(Tiles),
}

/// Some triangles are drawn only with the skins that have one kind of arms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arms {
    Wide,
    Slim,
}

impl Model {
    pub(crate) fn triangles(&self) -> &[[Corner; 3]] {
        self.corners.as_chunks().0
    }

    /// A name may leave out what stands before its last dot, as in `walk` for `animation.robot.walk`.
    pub(crate) fn animation(&self, name: &str) -> Option<&Animation> {
        let is_short_for = |animation: &&Animation| animation.name.rsplit('.').next() == Some(name);
        let named = || self.animations.iter().filter(|_| !name.is_empty());
        named().find(|animation| animation.name == name).or_else(|| named().find(is_short_for))
    }

    /// A bone, its parent, and so on to its root.
    pub(crate) fn lineage(&self, bone: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(bone, |&bone| self.bones[bone].parent)
    }

    pub(crate) fn bounds(&self) -> Aabb {
        Aabb::around(self.corners.iter().map(|corner| corner.position))
    }
}
