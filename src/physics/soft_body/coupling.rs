//! A soft body as a member of a space.

use std::sync::Arc;

use glam::Vec3;

use super::{Grip, SoftBody};
use crate::physics::Environment;
use crate::physics::contact::{
    Aabb, Body, Braking, Core, GROUND_SLOPE, Immersion, Kind, Membership, Node, Profile, Seepage, Skin, Touched,
};

/// A body that is squashed to less than this share of its volume, or is inside out, has no skin to speak of.
const LEAST_VOLUME: f32 = 0.1;
/// Its centre closes on what it has hit at no more than this rate, per second.
const BOTTOMING_RATE: f32 = 70.0;
/// Something that moves holds it up if that bears this share of its weight.
const LEAST_SUPPORT: f32 = 0.1;

impl SoftBody {
    fn rest_bounds(&self) -> Aabb {
        let stance = &self.particles.stance;
        if stance.is_empty() { self.lattice().bounds } else { Aabb::around(stance.iter().copied()) }
    }

    fn has_skin(&self) -> bool {
        self.fit.deformation.determinant() > LEAST_VOLUME
    }
}

impl Body for SoftBody {
    fn membership(&self) -> &Membership {
        &self.membership
    }

    fn membership_mut(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn profile(&self, environment: &Environment) -> Profile {
        let (Grip { floors, walls, bodies, .. }, lattice) = (self.grip, self.lattice());
        let own_speed = || if self.is_asleep() { 0.0 } else { self.top_speed() };
        Profile {
            kind: Kind::Jelly,
            particle_count: lattice.rest.len(),
            bounds: self.bounds,
            top_speed: self.longest_glide().map_or_else(own_speed, |way| way / environment.dt),
            cell: lattice.topology.cell(),
            radius: 0.0,
            substep_count: environment.substep_count(self.stepping.rate * lattice.tempo()),
            is_posed: self.pose.is_some(),
            meets_edges: true,
            is_limited: false,
            frictions: [floors, walls, bodies],
        }
    }

    fn make_room(&mut self, environment: &Environment) {
        self.wake();
        if self.leave_colliders(environment.colliders) {
            self.protect(environment.colliders);
        }
    }

    fn begin_step(&mut self, environment: &Environment, substep_count: usize) {
        self.start(environment, substep_count);
    }

    fn sit_out(&mut self) {
        self.count_rescues();
        self.touches.impacts.clear();
        self.pushes.clear();
    }

    fn begin_meeting(&mut self) {
        self.settle_loads();
    }

    fn update_surface(&mut self) {
        self.settle_loads();
        self.workspace();
        if let Some(workspace) = self.workspace.as_mut() {
            Arc::make_mut(&mut workspace.skin).update(
                &self.particles.positions,
                &self.particles.velocities,
                Vec3::ZERO,
                Vec3::ZERO,
            );
        }
    }

    fn skin(&self) -> Option<&Arc<Skin>> {
        self.workspace.as_ref().filter(|_| self.has_skin()).map(|workspace| &workspace.skin)
    }

    fn core(&self) -> Option<Core> {
        let [centre, velocity] = self.particles.means([self.positions(), self.velocities()]);
        self.material.is_protected.then(|| Core {
            centre,
            velocity,
            mobility: self.mass.recip(),
            rotation: self.fit.rotation,
            bounds: self.rest_bounds(),
            is_hollow: self.lattice().is_hollow,
            rate: BOTTOMING_RATE * self.lattice().tempo(),
        })
    }

    fn brake(&mut self, Braking { normal, share, speed, kick }: Braking) {
        for velocity in &mut self.particles.velocities {
            *velocity += normal * ((speed - velocity.dot(normal)) * share + kick);
        }
    }

    fn advance(&mut self, environment: &Environment, substep_count: usize) {
        let dt = self.workspace().dt;
        (0..substep_count).for_each(|_| if self.pose.is_some() { self.glide(dt) } else { self.substep(environment) });
    }

    fn node(&self, particle: usize) -> Node {
        let velocity = self.particles.velocities[particle];
        match self.workspace.as_ref().filter(|workspace| workspace.is_meeting) {
            Some(workspace) if self.pins.binary_search_by_key(&particle, |pin| pin.0).is_err() => Node {
                velocity: velocity - self.loads.get(particle).map_or(Vec3::ZERO, |&load| load * workspace.dt),
                mobility: (self.mass * self.lattice().masses[particle]).recip(),
                ..Node::default()
            },
            _ => Node { velocity, ..Node::default() },
        }
    }

    fn nudge(&mut self, particle: usize, change: Vec3) {
        let count = self.particles.positions.len();
        let workspace = self.workspace();
        workspace.new_loads.resize(count, Vec3::ZERO);
        workspace.new_loads[particle] = change / workspace.dt;
    }

    fn is_firm(&self) -> bool {
        self.touches.is_supported() || !self.pins.is_empty()
    }

    fn note_touch(&mut self, touched: Touched, environment: &Environment) {
        let (up, weight) = (environment.up(), self.mass * environment.gravity.length());
        let (lift, force) = (touched.force.dot(up), touched.force.length());
        self.touches.borne |= touched.by.is_some() && touched.is_firm && lift > LEAST_SUPPORT * weight;
        match touched.by {
            Some(Kind::Liquid) => self.touches.wet_area = self.touches.wet_area.max(touched.area),
            _ if force == 0.0 => {}
            by => {
                let is_pressed = !touched.is_fixed && by != Some(Kind::Cloth);
                self.touches.ground |= touched.is_firm && lift > (GROUND_SLOPE * force).max(LEAST_SUPPORT * weight);
                self.touches.edge |= touched.is_fixed && lift > LEAST_SUPPORT * weight;
                self.touches.pressed |= is_pressed;
                self.touches.shoved |= is_pressed && by.is_none() && lift.abs() < GROUND_SLOPE * force;
            }
        }
    }

    fn note_seepage(&mut self, seepage: Option<Seepage>) {
        self.touches.seepage = seepage;
    }

    fn note_immersion(&mut self, immersion: Immersion) {
        self.touches.immersion = Some(immersion);
    }

    fn end_step(&mut self, environment: &Environment) -> bool {
        self.finish(environment)
    }

    fn stop(&mut self) {
        self.set_velocities(|_, _| Vec3::ZERO);
    }

    fn new_skin(&self) -> Option<Skin> {
        let mut skin = Skin::new(Arc::clone(&self.lattice().topology));
        skin.update(self.positions(), self.velocities(), Vec3::ZERO, Vec3::ZERO);
        Some(skin)
    }
}
