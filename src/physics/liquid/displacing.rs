//! Making way for a fixed solid that has appeared in the liquid, or has moved.
//!
//! No particle may stay inside one, and any that was only pushed out sideways would land among others and be shot away.
//! So they go where the liquid would end up: to the lowest free places around the body of liquid that they were in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use glam::{IVec3, Vec3};

use super::edits::{Crowd, JITTER, cells_between, nudges};
use super::solids::{LONGEST_WAY_OUT, Solids};
use super::{CLEARANCE, HORIZON, Liquid};
use crate::physics::Environment;
use crate::physics::contact::{Aabb, Obstacles};

/// A site is wet if a particle is this near to it.
const WET_DISTANCE: f32 = 0.9;
/// Of two sites at one height the nearer is filled first: a step aside counts as this much of a step up.
const SLOPE: f32 = 0.02;

/// A cube one spacing wide. Its site is its middle.
type Cell = [i32; 3];

fn site(cell: Cell) -> Vec3 {
    IVec3::from(cell).as_vec3() + 0.5
}

/// A search outward from the displaced particles.
struct Flood<'a> {
    solids: &'a Solids,
    crowd: Crowd,
    up: Vec3,
    /// The displaced particles, by the cell at which each first has room.
    waiting: BTreeMap<Cell, Vec<usize>>,
    seen: BTreeSet<Cell>,
}

impl Liquid {
    pub(super) fn leave_colliders(&mut self, environment: &Environment) {
        let mut solids = std::mem::take(&mut self.workspace.solids);
        solids.gather(environment.colliders, self.bounds.grown(LONGEST_WAY_OUT), self.spacing);
        let (mut displaced, mut is_crowded) = (Vec::new(), false);
        for (index, particle) in self.particles.iter_mut().enumerate().filter(|(_, own)| !solids.has_room(own.position))
        {
            is_crowded = true;
            match nudges().map(|nudge| particle.position + nudge * 2.0).find(|&place| solids.has_room(place)) {
                Some(place) => particle.position = place,
                None => displaced.push(index),
            }
        }
        if !displaced.is_empty() {
            self.rehouse(&displaced, &solids, environment);
        }
        solids.clear();
        self.workspace.solids = solids;
        self.note_edit();
        if is_crowded {
            self.ease_apart(environment);
        }
    }

    fn rehouse(&mut self, displaced: &[usize], solids: &Solids, environment: &Environment) {
        let staying = self.particles.iter().filter(|particle| solids.has_room(particle.position));
        let (up, waiting, seen) = (-environment.gravity.normalize_or_zero(), BTreeMap::new(), BTreeSet::new());
        let mut flood = Flood { solids, crowd: Crowd::of(staying), up, waiting, seen };
        let body = Aabb::about(Vec3::ZERO, Vec3::splat((CLEARANCE + JITTER) * self.spacing));
        for &index in displaced {
            let particle = &mut self.particles[index];
            let wish = particle.position * self.spacing;
            let find = |near: Obstacles| near.free_place(wish, [Vec3::ZERO].into_iter());
            let anywhere =
                || Obstacles::search(environment.colliders, body, HORIZON * self.spacing, wish, find) / self.spacing;
            let free = solids.way_out(particle.position).unwrap_or_else(anywhere);
            // It stays here if the liquid is shut in. The offset keeps a line of particles from coming out at one point.
            let scattered = free + (particle.quirk() - 0.5) * CLEARANCE;
            particle.position = if solids.has_room(scattered) { scattered } else { free };
            let first = (free - 0.5).floor().as_ivec3();
            if let Some(cell) =
                cells_between(first, first + 1).map(Cell::from).find(|&cell| solids.is_open(free, site(cell)))
            {
                flood.waiting.entry(cell).or_default().push(index);
            }
        }
        while let Some(&start) = flood.waiting.keys().next() {
            for (index, cell) in flood.fill_from(start) {
                self.particles[index].position = site(cell);
            }
        }
    }
}

impl Flood<'_> {
    /// Finds the body of liquid around a cell, and a free cell for each particle that waits in it.
    fn fill_from(&mut self, start: Cell) -> Vec<(usize, Cell)> {
        let up = self.up;
        let rank = |cell: Cell| {
            let way = site(cell) - site(start);
            Reverse((((way.dot(up) + SLOPE * way.length()) * 1024.0) as i64, cell))
        };
        let (mut wet, mut shore, mut waiting, mut placed) = (vec![start], BinaryHeap::new(), Vec::new(), Vec::new());
        self.seen.insert(start);
        loop {
            while let Some(cell) = wet.pop() {
                let own = self.waiting.remove(&cell);
                let is_wet = self.crowd.is_within(site(cell), WET_DISTANCE);
                if !is_wet {
                    shore.push(rank(cell));
                }
                if is_wet || own.is_some() {
                    wet.extend(self.unseen_neighbours(cell));
                }
                waiting.extend(own.into_iter().flatten());
            }
            let Some((index, Reverse((_, cell)))) = waiting.pop().zip(shore.pop()) else { return placed };
            placed.push((index, cell));
            wet.extend(self.unseen_neighbours(cell));
        }
    }

    fn unseen_neighbours(&mut self, cell: Cell) -> impl Iterator<Item = Cell> {
        let steps = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let neighbours = steps.map(move |step| Cell::from(IVec3::from(cell) + step));
        neighbours.filter(move |&next| {
            !self.seen.contains(&next) && self.solids.is_open(site(cell), site(next)) && self.seen.insert(next)
        })
    }
}
