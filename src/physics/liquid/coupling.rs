//! A liquid as a member of a space. During a step, a particle goes by its lane among the batches.

use glam::{Vec3, Vec3A};

use super::rates::Rates;
use super::{CLEARANCE, Liquid, Particle, bounds_of};
use crate::physics::Environment;
use crate::physics::contact::{Aabb, Body, Kind, Membership, Node, Points, Profile};
use crate::physics::simd::{self, LANES};

/// A particle keeps this many spacings from whatever moves. A fixed solid counts toward the density beside it and these
/// do not, so the layer that lies against them packs more tightly, and has to stand a little further off.
const RADIUS: f32 = 0.55;
/// A particle that lies on a fixed solid bears this share of its pressure on a face one spacing wide. That layer is the
/// tightly packed one.
const FILM_SHARE: f32 = 0.85;
/// It lies on a fixed solid if the share of solid around it rises at least this steeply. Against a wall that is 0.5.
const FILM_SLOPE: f32 = 0.3;
/// The liquid beside a body is that between these distances from it.
const RING: [f32; 2] = [1.0, 3.5];

impl Liquid {
    fn points_of(&self, particles: &[Particle]) -> Points {
        let bounds = bounds_of(particles).scaled(self.spacing);
        let velocities = Aabb::around(particles.iter().map(|particle| particle.velocity)).scaled(self.spacing);
        let mut points = Points { count: particles.len(), bounds, velocities, ..Points::default() };
        for lane in 0..LANES {
            points.positions.set_lane(lane, particles[lane.min(particles.len() - 1)].position * self.spacing);
        }
        points
    }
}

impl Body for Liquid {
    fn membership(&self) -> &Membership {
        &self.membership
    }

    fn membership_mut(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn profile(&self, environment: &Environment) -> Profile {
        let squares =
            self.particles.iter().filter(|_| !self.is_asleep()).map(|particle| particle.velocity.length_squared());
        Profile {
            kind: Kind::Liquid,
            particle_count: self.count(),
            bounds: self.bounds.scaled(self.spacing),
            top_speed: if self.is_asleep() { 0.0 } else { squares.fold(0.0, f32::max).sqrt() * self.spacing },
            cell: self.spacing,
            radius: RADIUS * self.spacing,
            substep_count: Rates::least_substeps(&self.mixture, self.spacing, environment),
            ..Profile::default()
        }
    }

    fn reaches(&self, region: &Aabb) -> bool {
        let Aabb { min, max } = region.scaled(self.spacing.recip());
        let (min, max) = (Vec3A::from(min), Vec3A::from(max));
        self.particles.iter().any(|particle| (particle.place().cmpgt(min) & particle.place().cmplt(max)).all())
    }

    fn make_room(&mut self, environment: &Environment) {
        self.leave_colliders(environment);
    }

    fn begin_step(&mut self, environment: &Environment, substep_count: usize) {
        self.start(environment, substep_count);
    }

    fn begin_meeting(&mut self) {
        self.prepare_substep();
    }

    fn visit_points(&self, region: &Aabb, visit: &mut dyn FnMut(&Points)) {
        let own = region.scaled(self.spacing.recip());
        match self.workspace.listed_batches() {
            Some(batches) => {
                let near = batches.iter().enumerate().filter(|(_, batch)| batch.reach.overlaps(&own));
                for (index, batch) in near {
                    let mut points = batch.points(simd::level(), index, self.spacing);
                    if points.bounds.overlaps(region) {
                        points
                            .numbers
                            .iter_mut()
                            .zip(&self.particles[index * LANES..])
                            .for_each(|(number, own)| *number = own.serial);
                        visit(&points);
                    }
                }
            }
            None => {
                let near = self.particles.chunks(LANES).filter(|group| bounds_of(group).overlaps(&own));
                near.for_each(|group| visit(&self.points_of(group)));
            }
        }
    }

    fn advance(&mut self, _: &Environment, substep_count: usize) {
        (0..substep_count).for_each(|_| self.workspace.substep(simd::level()));
    }

    fn node(&self, particle: usize) -> Node {
        let (batch, lane) = (&self.workspace.batches[particle / LANES], particle % LANES);
        let material = self.mixture.material(batch.kind(lane));
        let mass = material.density * self.spacing.powi(3);
        let (toward_solid, slope) = batch.slope.lane(lane).normalize_and_length();
        Node {
            velocity: batch.velocity.lane(lane) * self.spacing,
            mobility: mass.recip(),
            backing: if slope > FILM_SLOPE { -toward_solid } else { Vec3::ZERO },
            // The pressure is kept as a move in a substep.
            strength: FILM_SHARE * mass * batch.pressure[lane] * self.spacing / self.workspace.rates.dt.powi(2),
            drag: material.drag / self.spacing,
        }
    }

    fn nudge(&mut self, particle: usize, change: Vec3) {
        self.workspace.nudge(particle, change / self.spacing);
    }

    fn is_firm(&self) -> bool {
        self.is_touching
    }

    /// The layers next to the region are left out, since a body drags those along from where it came.
    fn density_beside(&self, region: &Aabb, up: Vec3, heights: [f32; 2]) -> Option<f32> {
        let [inner, outer] = RING.map(|margin| region.scaled(self.spacing.recip()).grown(margin));
        let [bottom, top] = heights.map(|height| height / self.spacing);
        let is_beside =
            |at: Vec3| outer.depth(at) > 0.0 && inner.depth(at) < 0.0 && (bottom..top).contains(&at.dot(up));
        let beside = self.particles.iter().filter(|particle| is_beside(particle.position));
        let (sum, count) =
            beside.fold((0.0, 0), |(sum, count), own| (sum + self.material(own.kind).density, count + 1));
        (count > 0).then(|| sum / count as f32)
    }

    fn end_step(&mut self, environment: &Environment) -> bool {
        self.finish(environment.gravity)
    }

    fn stop(&mut self) {
        self.particles.iter_mut().for_each(|particle| (particle.velocity, particle.foam) = (Vec3::ZERO, 0.0));
        self.top_speed = 0.0;
    }

    /// Each particle is a ball as wide as the diagonal of the cube that it stands for, so that no ray slips between them.
    fn cast_ray(&self, from: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let radius = 3.0_f32.sqrt() * CLEARANCE * self.spacing;
        let hits = self.positions().filter_map(|centre| {
            let along = (centre - from).dot(direction);
            let distance = along - (radius * radius - (from + direction * along).distance_squared(centre)).sqrt();
            (distance >= 0.0).then(|| (distance, (from + direction * distance - centre) / radius))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
