//! Moving a part's outer particles onto its true surface.
//!
//! Those that stick out are pressed in, and take their neighbours some of the way. Those that lie short of an edge or a
//! tip are then drawn out to it. No move is made that would spoil a cell, so a box is fitted exactly, and anything else
//! as well as its cells allow. All positions here are places in the part's grid.

use glam::{UVec3, Vec3};

use super::grid::{LEAST_THICKNESS, steps};
use super::occupancy::Occupancy;
use crate::physics::contact::{Plane, nearest_on_triangle};
use crate::physics::soft_body::{corner_step, corner_volume};

/// Every corner keeps this share of its volume.
const LEAST_CORNER: f32 = 0.22;
/// Every edge keeps this share of the least thickness.
const LEAST_EDGE: f32 = 0.9;
/// A particle that is within this many cells of the surface lies on it.
const ON_SURFACE: f32 = 0.01;
/// Each round of pressing looks for the surface afresh, and then makes this many sweeps.
const PRESSING_ROUNDS: usize = 2;
const SWEEPS: usize = 4;
/// A particle follows this share of its neighbours' mean move.
const FOLLOWING: f32 = 0.85;
const DRAWING_ROUNDS: usize = 2;
/// These shares of a move are tried in turn.
const TRIED_SHARES: [f32; 4] = [1.0, 0.7, 0.4, 0.15];

pub(super) struct Fitting<'a> {
    occupancy: &'a Occupancy,
    /// Where each particle started, and where it is.
    homes: &'a [UVec3],
    places: Vec<Vec3>,
    cells: &'a [[usize; 8]],
    /// The cells of each particle, and which of their corners it is.
    incidences: Vec<Vec<(usize, usize)>>,
    /// Takes an edge to a multiple of the shortest that is allowed.
    edge_scale: Vec3,
}

/// What the surface asks of a particle.
#[derive(Clone, Copy)]
enum Bound {
    Free,
    Fixed,
    Behind(Plane),
}

impl<'a> Fitting<'a> {
    pub(super) fn new(occupancy: &'a Occupancy, homes: &'a [UVec3], cells: &'a [[usize; 8]], cell: f32) -> Self {
        let mut incidences = vec![Vec::new(); homes.len()];
        for (number, corners) in cells.iter().enumerate() {
            corners.iter().enumerate().for_each(|(corner, &particle)| incidences[particle].push((number, corner)));
        }
        let edge_scale = occupancy.grid.spacing() / (LEAST_EDGE * LEAST_THICKNESS * cell);
        Self {
            occupancy,
            homes,
            places: homes.iter().map(|home| home.as_vec3()).collect(),
            cells,
            incidences,
            edge_scale,
        }
    }

    /// `floor` is the height of the model's lowest point, and `holder` gives the cell that is nearest to a place.
    pub(super) fn run(mut self, floor: f32, holder: impl Fn(Vec3) -> usize) -> Vec<Vec3> {
        let mut bounds: Vec<Bound> = (0..self.places.len()).map(|particle| self.first_bound(particle)).collect();
        for round in 0..PRESSING_ROUNDS {
            if round > 0 {
                bounds.iter_mut().enumerate().for_each(|(particle, bound)| self.tighten(particle, bound));
            }
            for (particle, &bound) in (0..SWEEPS).flat_map(|_| bounds.iter().enumerate()) {
                self.press(particle, bound, floor);
            }
        }
        let vertices = self.occupancy.surface.iter().flatten().flatten();
        let held: Vec<(Vec3, usize)> = vertices.map(|&vertex| (vertex, holder(vertex))).collect();
        (0..DRAWING_ROUNDS).for_each(|_| self.draw_out(&held));
        self.places
    }

    /// The way that leads out of the lattice at a particle, as it started. It is zero inside.
    fn outward(&self, particle: usize) -> Vec3 {
        let ways = self.incidences[particle].iter().map(|&(_, corner)| corner_step(corner).as_vec3() - 0.5);
        ways.sum::<Vec3>().normalize_or_zero()
    }

    fn first_bound(&self, particle: usize) -> Bound {
        let (place, is_inner) = (self.places[particle], self.incidences[particle].len() == 8);
        match (!is_inner && !self.occupancy.is_deep(self.homes[particle])).then(|| self.nearest(particle)).flatten() {
            Some(point) if point.distance(place) < ON_SURFACE => Bound::Fixed,
            Some(point) if (place - point).dot(self.outward(particle)) > 0.0 => {
                Bound::Behind(Plane { point, normal: (place - point).normalize() })
            }
            _ => Bound::Free,
        }
    }

    /// A particle that has slid along its plane may have come off the surface again.
    fn tighten(&self, particle: usize, bound: &mut Bound) {
        if let Bound::Behind(plane) = bound
            && let Some(point) = self.nearest(particle)
            && (self.places[particle] - point).dot(plane.normal) > ON_SURFACE
        {
            *plane = Plane { point, normal: (self.places[particle] - point).normalize() };
        }
    }

    /// The nearest point of the surface in the cells around a particle.
    fn nearest(&self, particle: usize) -> Option<Vec3> {
        let (place, mut best) = (self.places[particle], (f32::MAX, None));
        for cell in steps(-1, 0).chain(steps(-2, 1)).map(|step| self.homes[particle].as_ivec3() + step) {
            let gap = place.clamp(cell.as_vec3(), cell.as_vec3() + 1.0).distance_squared(place);
            let Some(number) = self.occupancy.grid.number(cell).filter(|_| gap < best.0) else { continue };
            for &triangle in &self.occupancy.surface[number] {
                let point = nearest_on_triangle(triangle, place);
                if point.distance_squared(place) < best.0 {
                    best = (point.distance_squared(place), Some(point));
                }
            }
        }
        best.1
    }

    fn press(&mut self, particle: usize, bound: Bound, floor: f32) {
        let neighbours = self.incidences[particle]
            .iter()
            .flat_map(|&(cell, corner)| [1, 2, 4].map(|axis| self.cells[cell][corner ^ axis]));
        let moved: Vec3 = neighbours.map(|other| self.places[other] - self.homes[other].as_vec3()).sum();
        let led = self.homes[particle].as_vec3() + moved * (FOLLOWING / (3 * self.incidences[particle].len()) as f32);
        let goal = match bound {
            Bound::Fixed => return,
            Bound::Free => led,
            Bound::Behind(plane) => led - plane.normal * plane.height(led).max(0.0),
        };
        let (grid, point) = (&self.occupancy.grid, self.occupancy.grid.point_at(goal));
        self.move_toward(particle, if point.y < floor { grid.place_of(point.with_y(floor)) } else { goal });
    }

    /// Takes each outer particle to the vertex that lies furthest out in front of it. Each vertex comes with its cell.
    fn draw_out(&mut self, vertices: &[(Vec3, usize)]) {
        let normals: Vec<Vec3> = (0..self.places.len()).map(|particle| self.outward(particle)).collect();
        let mut goals = vec![(ON_SURFACE, None); self.places.len()];
        for &(vertex, cell) in vertices {
            let distance = |particle: &usize| self.places[*particle].distance_squared(vertex);
            let Some(particle) = self.cells[cell].into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
                continue;
            };
            let way = vertex - self.places[particle];
            let lead = way.dot(normals[particle]) - way.reject_from_normalized(normals[particle]).length();
            if lead > goals[particle].0 {
                goals[particle] = (lead, Some(vertex));
            }
        }
        for (particle, (_, goal)) in goals.into_iter().enumerate() {
            goal.into_iter().for_each(|goal| self.move_toward(particle, goal));
        }
    }

    fn move_toward(&mut self, particle: usize, goal: Vec3) {
        let from = self.places[particle];
        for share in TRIED_SHARES.into_iter().filter(|_| from.distance_squared(goal) > 1e-8) {
            self.places[particle] = from.lerp(goal, share);
            if self.incidences[particle].iter().all(|&(cell, corner)| self.is_sound(cell, corner)) {
                return;
            }
        }
        self.places[particle] = from;
    }

    /// Looks at all that moving one corner of a cell can change.
    fn is_sound(&self, cell: usize, moved: usize) -> bool {
        let corners = self.cells[cell].map(|particle| self.places[particle]);
        let is_long =
            |axis: usize| ((corners[moved ^ axis] - corners[moved]) * self.edge_scale).length_squared() >= 1.0;
        [1, 2, 4].into_iter().all(is_long)
            && [0, 1, 2, 4].iter().all(|axis| corner_volume(&corners, moved ^ axis) >= LEAST_CORNER)
    }
}
