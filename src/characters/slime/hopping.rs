//! How a slime that nobody drives decides where to hop.

use glam::Vec3;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::drive::has_footing;
use super::settings::Others;
use super::{SlimeSettings, Slimes};
use crate::characters::controls::{Controls, heading_of};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::SoftBody;
use crate::physics::space::Space;

/// A follower keeps this far from the edge of the crowd that they would all make round the driven slime.
const ELBOW_ROOM: f32 = 1.0;
/// The ticks that it waits on the ground before each hop.
const FOLLOWING_PAUSE: std::ops::Range<u32> = 4..28;
const WANDERING_PAUSE: std::ops::Range<u32> = 30..220;
/// A hop's heading strays by up to this many degrees from the way to the driven slime, or from the last hop's.
const FOLLOWING_SPREAD: f32 = 18.0;
const WANDERING_SPREAD: f32 = 100.0;
/// It takes this many ticks to leave the ground.
const TAKE_OFF_TICKS: u32 = 12;
/// It gives a hop up after this many.
const LONGEST_HOP_TICKS: u32 = 90;

/// What every slime knows of the rest during one tick.
pub(super) struct Flock {
    habit: Others,
    /// The driven slime's centre and size.
    pub(super) centre: Vec3,
    pub(super) size: f32,
    /// Followers that are nearer to it than this stay where they are.
    radius: f32,
}

impl Flock {
    pub(super) fn new(slimes: &Slimes, space: &Space, settings: &SlimeSettings, is_eager: bool) -> Self {
        let habit = if settings.others == Others::Follow && !is_eager { Others::Rest } else { settings.others };
        let area: f32 = slimes.all(space).map(|slime| slime.body.lattice().scale.powi(2)).sum();
        let driven = slimes.driven(space);
        Self { habit, centre: driven.centre(), size: driven.body.lattice().scale, radius: area.sqrt() + ELBOW_ROOM }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Hopping {
    /// In degrees.
    heading: f32,
    /// The ticks until the next hop, once they have been chosen.
    pause: Option<u32>,
    /// The ticks since this hop began, or 0.
    hop_ticks: u32,
}

impl Hopping {
    pub(super) fn controls(&mut self, body: &SoftBody, flock: &Flock, random: &mut Pcg32) -> Controls {
        if self.hop_ticks > 0 {
            let has_landed = self.hop_ticks > TAKE_OFF_TICKS && has_footing(body);
            self.hop_ticks = if has_landed || self.hop_ticks == LONGEST_HOP_TICKS { 0 } else { self.hop_ticks + 1 };
        } else if has_footing(body) {
            self.consider_hop(body.fit().centre, flock, random);
        }
        Controls {
            forward: self.hop_ticks > 0,
            jump: self.hop_ticks == 1,
            heading: self.heading,
            ..Controls::default()
        }
    }

    fn consider_hop(&mut self, centre: Vec3, flock: &Flock, random: &mut Pcg32) {
        let way = (flock.centre - centre).with_y(0.0);
        let (heading, spread, pauses) = match flock.habit {
            Others::Follow if way.length() > flock.radius => {
                (heading_of(way).to_degrees(), FOLLOWING_SPREAD, FOLLOWING_PAUSE)
            }
            Others::Wander => (self.heading, WANDERING_SPREAD, WANDERING_PAUSE),
            Others::Follow | Others::Rest => return self.pause = None,
        };
        self.pause = self.pause.unwrap_or_else(|| random.random_range(pauses)).checked_sub(1);
        if self.pause.is_none() {
            (self.heading, self.hop_ticks) = ((heading + random.random_range(-spread..spread)) % 360.0, 1);
        }
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.heading]);
        hash.add(&[self.pause.unwrap_or(u32::MAX), self.hop_ticks]);
    }
}
