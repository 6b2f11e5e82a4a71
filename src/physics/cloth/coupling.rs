//! A cloth as a member of a space.

use std::sync::Arc;

use glam::Vec3;

use super::Cloth;
use super::air::MAX_SPEED;
use crate::physics::Environment;
use crate::physics::contact::{Aabb, Body, Kind, Membership, Node, Piece, Profile, Skin};

/// A load travels about one particle in a substep, and should cross the cloth this many times a second.
const CROSSING_RATE: f32 = 60.0;
/// Even a small cloth takes this many substeps for a crossing, which keeps its contacts and its drag stable.
const LEAST_SUBSTEPS: usize = 20;

impl Body for Cloth {
    fn membership(&self) -> &Membership {
        &self.membership
    }

    fn membership_mut(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn profile(&self, environment: &Environment) -> Profile {
        let (crossing, cell) = (LEAST_SUBSTEPS.max(self.grid.rows.max(self.grid.columns) - 1), self.topology.cell());
        let own_speed = if self.is_asleep() { 0.0 } else { self.velocities.top_speed() };
        Profile {
            kind: Kind::Cloth,
            particle_count: if self.is_plate { 0 } else { self.grid.count() },
            bounds: self.bounds.moved(self.carrier.origin - self.carrier.travel),
            top_speed: own_speed + self.carrier.travel.length() / environment.dt,
            cell,
            radius: self.fabric.margin(),
            substep_count: environment.substep_count(CROSSING_RATE * crossing as f32),
            is_posed: false,
            // The limiter would put the particles back across an edge that had parted them.
            meets_edges: !self.grid.is_hung() && cell > 2.0 * self.fabric.margin(),
            is_limited: self.grid.is_hung(),
            frictions: [self.fabric.friction; 3],
        }
    }

    fn meets_by_itself(&self, piece: &Piece) -> bool {
        !piece.has_mass
    }

    fn begin_step(&mut self, environment: &Environment, substep_count: usize) {
        self.start(environment, substep_count);
    }

    fn begin_meeting(&mut self) {
        self.workspace().backings.clear();
    }

    fn update_surface(&mut self) {
        let (origin, velocity) = self.frame_now();
        let mut workspace = self.take_workspace();
        if workspace.is_stepping() {
            workspace.positions.unpack(&mut self.points);
            workspace.backings.resize(workspace.positions.packs.len(), Default::default());
        }
        self.velocities.unpack(&mut workspace.unpacked);
        let skin = workspace.skin.get_or_insert_with(|| Arc::new(Skin::new(Arc::clone(&self.topology))));
        Arc::make_mut(skin).update(&self.points, &workspace.unpacked, origin, velocity);
        *self.workspace = Some(workspace);
    }

    fn skin(&self) -> Option<&Arc<Skin>> {
        self.workspace.as_ref()?.skin.as_ref()
    }

    fn advance(&mut self, _: &Environment, substep_count: usize) {
        self.take_substeps(substep_count);
    }

    fn node(&self, particle: usize) -> Node {
        let (Some(workspace), Some((pack, lane))) = (self.workspace.as_ref(), self.grid.place_of(particle)) else {
            return Node { velocity: self.frame_now().1, ..Node::default() };
        };
        Node {
            velocity: self.velocities.packs[pack].lane(lane) + workspace.frame_velocity,
            mobility: self.pins.mobility[pack][lane] * self.grid.count() as f32 / self.fabric.mass,
            backing: workspace.backings.get(pack).map_or(Vec3::ZERO, |backing| backing.lane(lane).normalize_or_zero()),
            strength: f32::INFINITY,
            drag: 0.0,
        }
    }

    fn nudge(&mut self, particle: usize, change: Vec3) {
        let (Some(workspace), Some((pack, lane))) = (self.workspace.as_mut(), self.grid.place_of(particle)) else {
            return;
        };
        let (position, velocity) = (&mut workspace.positions.packs[pack], &mut self.velocities.packs[pack]);
        // Cloth that is pinched gives way to everything, and must not be shot out.
        let change = change.clamp_length_max(2.0 * MAX_SPEED);
        position.set_lane(lane, position.lane(lane) + change * workspace.moment.substep_length);
        velocity.set_lane(lane, velocity.lane(lane) + change);
    }

    fn is_firm(&self) -> bool {
        !(self.carrier.pins.is_empty() && self.membership.impulses.as_slice().is_empty())
    }

    fn note_skin(&mut self, skin: Arc<Skin>) {
        self.workspace().skins.push(skin);
    }

    fn end_step(&mut self, environment: &Environment) -> bool {
        self.finish(environment)
    }

    fn stop(&mut self) {
        self.velocities.packs.fill(Default::default());
    }

    fn new_skin(&self) -> Option<Skin> {
        let mut skin = Skin::new(Arc::clone(&self.topology));
        skin.update(&self.positions, &self.velocities(), Vec3::ZERO, Vec3::ZERO);
        Some(skin)
    }
}

impl Cloth {
    /// The box around its particles in the world.
    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds.moved(self.origin)
    }
}
