//! What an animation that loops, or that stays in place, asks of the world.

use glam::{Affine3A, Vec3};

use super::World;
use super::settings::Character;
use crate::characters::{DT, SLIMES};
use crate::physics::contact::{Aabb, Obstacles};
use crate::physics::soft_body::HORIZON;
use crate::scene::frame::Part;

impl Character {
    /// What is drawn of it, with what it wears. The slimes go together, since they touch, split and merge.
    pub(crate) fn parts(self) -> &'static [Part] {
        match self {
            Self::Slime => &[Part::Slime, Part::SlimeCape],
            Self::Player => &[Part::Player, Part::Cape, Part::Double],
        }
    }
}

impl World {
    /// The point of the floor that is under a character, or the origin if it is not in the scene.
    pub(crate) fn ground_under(&self, character: Character) -> Vec3 {
        let position = match character {
            Character::Slime => self.slime().map(|slime| slime.centre()),
            Character::Player => self.player().map(|player| player.position()),
        };
        position.unwrap_or_default().with_y(0.0)
    }

    /// What takes the driven slime's model to where it would stand now: upright, and on the ground that is under it.
    pub(crate) fn slime_base(&self) -> Affine3A {
        let Some(slime) = self.slime() else { return Affine3A::IDENTITY };
        let (centre, rotation) = (slime.centre(), slime.body().fit().upright());
        let way = [centre, centre.with_y(-HORIZON)];
        let ground =
            Obstacles::for_points(self.colliders.view(SLIMES), &Aabb::around(way), HORIZON).sweep(way[0], way[1]).y;
        let origin = (centre - rotation * slime.centre_in_model() * slime.size()).with_y(ground);
        Affine3A::from_scale_rotation_translation(Vec3::splat(slime.size()), rotation, origin)
    }

    /// Points all over a character, from the ground under it.
    pub(crate) fn pose_of(&self, character: Character) -> Vec<Vec3> {
        let points = match character {
            Character::Slime => self.slime().map(|slime| slime.body().positions().to_vec()),
            Character::Player => self.player().map(|player| player.parts(false).map(|(_, part)| part.centre).to_vec()),
        };
        let ground = self.ground_under(character);
        points.into_iter().flatten().map(|point| point - ground).collect()
    }

    /// How many ticks one play of the character's own animation takes. A still pose has none.
    pub(crate) fn animation_ticks(&self, character: Character) -> Option<f32> {
        let figure = self.slime().filter(|_| character == Character::Slime)?.figure()?;
        let animation = figure.model().animation(&self.settings.slime.animation)?;
        Some(animation.length / DT).filter(|&ticks| ticks >= 2.0)
    }

    /// Steers the blobs of the tanks and the lamp, so that they are back where they are now after every `ticks`.
    pub(crate) fn loop_blobs(&mut self, ticks: u64) {
        for tank in self.parts.tank.iter_mut().flat_map(|part| &mut part.tanks) {
            tank.close_loop(&self.settings.tank, ticks);
        }
        if let Some(part) = &mut self.parts.lamp {
            part.lamp.close_loop(&self.settings.lamp, ticks);
        }
    }
}
