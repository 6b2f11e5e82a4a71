//! What the kinds do to each other and to jelly: water quenches lava, lava melts jelly, and gel feeds it.

use glam::Vec3;

use super::LiquidKind::{self, Gel, Lava, Water};
use super::{Pool, SLOW_TICKS};
use crate::characters::DT;
use crate::characters::slime::{SlimeSettings, Slimes};
use crate::physics::contact::Body;
use crate::physics::liquid::{Liquid, Particle};
use crate::physics::soft_body::SoftBody;
use crate::physics::space::Space;

/// Lava that touches water crusts over at this rate, per second, and sets when it is all crust. A crust also fades.
const CRUSTING_RATE: f32 = 3.5;
/// Water that touches lava has at least this much foam.
const BOILING_FOAM: f32 = 0.7;
/// Lava eats into a jelly's skin at this speed, in blocks/s.
const MELTING_SPEED: f32 = 0.04;
/// Gel builds it up at this one.
const FEEDING_SPEED: f32 = 0.12;
/// A jelly grows by this many times the volume of the gel that it takes in.
const NOURISHMENT: f32 = 2.0;

/// Where a particle is, in blocks, and its three numbers that look random.
pub(super) type Place = (Vec3, Vec3);

fn place(particle: &Particle, spacing: f32) -> Place {
    (particle.position * spacing, particle.quirk())
}

impl Pool {
    /// Takes away the lava that has set, and boils off as much water. Returns where that lava was.
    pub(super) fn quench(&mut self, space: &mut Space) -> Vec<Place> {
        let mut set = Vec::new();
        self.bodies.each(space, |body| quench(body, &mut set));
        self.steam.hiss(&set);
        set
    }

    /// Does what lava and gel do to jelly in `SLOW_TICKS`.
    pub(super) fn melt_and_feed(&mut self, slimes: &mut Slimes, settings: &SlimeSettings, space: &mut Space) {
        let (spacing, time) = (self.bodies.with(space).spacing(), SLOW_TICKS as f32 * DT);
        let jellies: Vec<_> = slimes.all(space).map(|slime| (slime.id(), slime.handle())).collect();
        for (id, handle) in jellies {
            if slimes.is_hungry(id, settings) {
                let mut gel = self.against(&space[handle], Gel, space);
                gel.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
                gel.truncate((gel.len() as f32 * FEEDING_SPEED * time / (NOURISHMENT * spacing)).ceil() as usize);
                if !gel.is_empty() {
                    self.bodies.each(space, |body| body.retain(|at| gel.iter().all(|eaten| eaten.0 != at)));
                    slimes.feed(id, gel.len() as f32 * NOURISHMENT * spacing.powi(3), settings);
                }
            }
            let mut lava = self.against(&space[handle], Lava, space);
            let volume = lava.len() as f32 * spacing * spacing * MELTING_SPEED * time;
            // It sizzles along the shore, where that can be seen.
            let shore = lava.iter().map(|own| own.0.y).fold(f32::MIN, f32::max) - spacing;
            lava.retain(|own| own.0.y > shore);
            let points: Vec<Vec3> = lava.iter().map(|own| own.0).collect();
            if let Some(index) = slimes.melt(id, volume, &points, space) {
                self.steam.hiss(&lava[index..=index]);
            }
        }
    }

    /// The particles of a kind that lie against a jelly.
    fn against(&self, jelly: &SoftBody, kind: LiquidKind, space: &Space) -> Vec<Place> {
        let liquid = self.bodies.with(space);
        let Some(skin) = liquid.has_near(kind, &jelly.bounds()).then(|| jelly.new_skin()).flatten() else {
            return Vec::new();
        };
        let (spacing, of_kind) = (liquid.spacing(), liquid.particles().filter(|own| own.kind == kind.number()));
        of_kind
            .filter(|own| skin.distance(own.position * spacing, spacing).is_some())
            .map(|own| place(own, spacing))
            .collect()
    }
}

fn quench(body: &mut Liquid, set: &mut Vec<Place>) {
    if !(body.kinds().has(Water.number()) && body.kinds().has(Lava.number())) {
        return;
    }
    let meets = |own: &Particle, kind: LiquidKind, other: LiquidKind| {
        own.kind == kind.number() && own.touching.has(other.number())
    };
    let (spacing, first) = (body.spacing(), set.len());
    body.retain_particles(|own| {
        let is_chilled = meets(own, Lava, Water);
        own.foam += if is_chilled { CRUSTING_RATE * DT } else { 0.0 };
        let has_set = is_chilled && own.foam >= 1.0;
        set.extend(has_set.then(|| place(own, spacing)));
        !has_set
    });
    let mut boiling_count = set.len() - first;
    body.retain_particles(|own| {
        let is_heated = meets(own, Water, Lava);
        own.foam = if is_heated { own.foam.max(BOILING_FOAM) } else { own.foam };
        let has_boiled = is_heated && boiling_count > 0;
        boiling_count -= usize::from(has_boiled);
        !has_boiled
    });
}
