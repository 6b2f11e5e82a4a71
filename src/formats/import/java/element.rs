//! The cubes of a Java model.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{Affine3A, Vec3};
use serde::Deserialize;

use crate::blocks::Direction;
use crate::formats::import::cube::{Cube, Face, Texture, rescaling};
use crate::formats::import::draft::PIXELS_PER_BLOCK;
use crate::formats::import::json::{Number, Switch, Triple};
use crate::model::{euler_rotation, turn_about};

#[derive(Deserialize)]
pub(super) struct Element {
    pub(super) from: Triple,
    pub(super) to: Triple,
    pub(super) rotation: Option<Rotation>,
    #[serde(default)]
    pub(super) faces: BTreeMap<String, FaceEntry>,
}

/// An angle about one axis, or one about each.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Rotation {
    pub(super) origin: Triple,
    pub(super) axis: Option<Axis>,
    pub(super) angle: Number,
    pub(super) x: Number,
    pub(super) y: Number,
    pub(super) z: Number,
    pub(super) rescale: Switch,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Axis {
    X,
    Y,
    Z,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FaceEntry {
    pub(super) uv: Option<[Number; 4]>,
    pub(super) rotation: Number,
    pub(super) texture: String,
    /// With 0 or more, the game multiplies the texture by a colour.
    pub(super) tintindex: Option<Number>,
}

impl Element {
    /// `texture` gives what a face's reference leads to.
    pub(super) fn cube(&self, mut texture: impl FnMut(&str) -> Result<Texture>) -> Result<Cube> {
        let mut faces = [None; 6];
        for (face, side) in faces.iter_mut().zip(Direction::ALL) {
            if let Some(entry) = self.faces.get(side.name()) {
                let uv = entry.uv.map_or_else(|| self.own_uv(side), |uv| uv.map(|number| number.0));
                *face = Some(Face { uv, rotation: entry.rotation.0, texture: texture(&entry.texture)? });
            }
        }
        let transform = self.rotation.as_ref().map_or(Affine3A::IDENTITY, Rotation::transform);
        Ok(Cube { from: self.from.0, to: self.to.0, inflate: 0.0, transform, bone: None, faces })
    }

    /// The part of a whole block's face that this side covers.
    fn own_uv(&self, side: Direction) -> [f32; 4] {
        let [top_left, _, bottom_right, _] =
            side.corners(self.from.0, self.to.0).map(|corner| side.uv(corner / PIXELS_PER_BLOCK) * PIXELS_PER_BLOCK);
        [top_left.x, top_left.y, bottom_right.x, bottom_right.y]
    }
}

impl Rotation {
    fn transform(&self) -> Affine3A {
        let each = Vec3::new(self.x.0, self.y.0, self.z.0);
        let rotation = euler_rotation(self.axis.map_or(each, |axis| Vec3::AXES[axis as usize] * self.angle.0));
        turn_about(self.origin.0, rotation, if self.rescale.0 { rescaling(rotation) } else { Vec3::ONE })
    }
}
