//! The point that the camera looks at. It trails its subject, so that hops and wobbles do not shake the picture.

use glam::Vec3;

use super::World;
use super::pool::Pool;
use crate::characters::DT;
use crate::characters::controls::heading_of;
use crate::characters::player::Player;
use crate::characters::slime::Slimes;
use crate::scene::frame::Part;
use crate::world::settings::Character;

/// How fast the focus closes on its subject, per second.
const FOLLOW_RATE: f32 = 14.0;
/// It is slower to rise, so that a hop is seen to leave the ground.
const RISE_RATE: f32 = 2.5;
/// How fast the camera swings round after its subject, per second.
const SWING_RATE: f32 = 5.0;
/// The subject is never farther from the focus than this share of the camera's distance, so it stays in the picture.
const LONGEST_LEAD: f32 = 0.2;
/// Handing control to someone this near is a pan; anything farther is a cut.
const LONGEST_PAN: f32 = 30.0;
const PAN_SPEED: f32 = 80.0;
/// The slime is low, so the camera looks over it, by this share of its own distance.
const ABOVE_SLIME: f32 = 0.11;
const FARTHEST_LOOK_OVER: f32 = 7.0;
const ABOVE_FEET: f32 = 1.1;
/// How far the second player stands to the side when capes are compared.
const COMPARISON_GAP: f32 = 1.4;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Focus {
    pub(super) position: Vec3,
    pub(super) motion: Vec3,
}

impl Focus {
    pub(super) fn at(position: Vec3) -> Self {
        Self { position, motion: Vec3::ZERO }
    }
}

/// How far the camera has turned with its subject, and by how much in the last tick. Both are in degrees.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Swing {
    pub(super) angle: f32,
    pub(super) motion: f32,
}

/// From the player to their double in the comparison of capes.
pub(super) fn comparison_offset(player: &Player) -> Vec3 {
    player.rotation() * Vec3::NEG_X * COMPARISON_GAP
}

impl World {
    pub(super) fn subject(&self) -> Vec3 {
        self.toward_build(self.usual_subject())
    }

    /// The middle of whoever is driven, or else of the exhibits.
    fn usual_subject(&self) -> Vec3 {
        let settings = &self.settings;
        match (settings.driven(), self.slime(), self.player()) {
            _ if self.is_basin_the_subject() => self.layout.centre,
            (Some(Character::Slime), Some(slime), _) => {
                slime.centre() + Vec3::Y * ABOVE_SLIME * settings.camera.distance.min(FARTHEST_LOOK_OVER)
            }
            (_, _, Some(player)) => {
                let aside = if settings.view.compare_capes { comparison_offset(player) / 2.0 } else { Vec3::ZERO };
                player.position() + Vec3::Y * ABOVE_FEET + aside
            }
            _ => self.layout.centre,
        }
    }

    /// What is drawn of the character that the camera follows, if there is one.
    pub(super) fn followed_parts(&self) -> &'static [Part] {
        let is_followed = self.settings.camera.follow && !self.is_basin_the_subject();
        self.settings.driven().filter(|_| is_followed).map_or(&[], Character::parts)
    }

    /// It is for as long as the driven slime is in it.
    fn is_basin_the_subject(&self) -> bool {
        self.settings.driven() == Some(Character::Slime)
            && self.slime().is_some_and(|slime| self.layout.is_over_basin(slime.centre()))
    }

    /// Where whoever is driven faces, in degrees.
    pub(super) fn facing(&self) -> f32 {
        let rotation = match self.settings.driven() {
            Some(Character::Slime) => self.slime().map(|slime| slime.body().fit().upright()),
            _ => self.player().map(Player::rotation),
        };
        heading_of(rotation.unwrap_or_default() * Vec3::Z).to_degrees()
    }

    /// The swing that the camera closes on.
    pub(super) fn wanted_swing(&self) -> f32 {
        if self.settings.camera.turn { self.facing() } else { 0.0 }
    }

    pub(super) fn swing_camera(&mut self) {
        let lacking = (self.wanted_swing() - self.swing.angle + 180.0).rem_euclid(360.0) - 180.0;
        let spin = self.settings.camera.spin();
        let motion = if spin == 0.0 { lacking * (1.0 - libm::expf(-SWING_RATE * DT)) } else { spin * DT };
        self.swing = Swing { angle: (self.swing.angle + motion) % 360.0, motion };
    }

    pub(super) fn follow_subject(&mut self) {
        let old = self.focus.position;
        // Following what the mouse pulls would move the mouse's ray, and the two would run off together.
        let is_stirred = self.parts.pool.as_ref().is_some_and(Pool::is_stirred);
        if !self.settings.camera.follow || is_stirred || self.parts.slime.as_ref().is_some_and(Slimes::is_held) {
            self.focus = Focus::at(old);
            return;
        }
        let subject = self.subject();
        if old.distance(subject) > LONGEST_PAN {
            self.focus = Focus::at(subject);
            return;
        }
        let rate = Vec3::splat(FOLLOW_RATE).with_y(if subject.y > old.y { RISE_RATE } else { FOLLOW_RATE });
        let lag = ((old - subject) * (-rate * DT).map(libm::expf))
            .clamp_length_max(LONGEST_LEAD * self.settings.camera.distance);
        let position = old.move_towards(subject + lag, PAN_SPEED * DT);
        self.focus = Focus { position, motion: position - old };
    }
}
