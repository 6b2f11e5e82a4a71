//! The order of a step, and when the liquid has kept still through one.

use glam::{DVec4, Vec3};

use super::rates::{Rates, USUAL_CONTRAST};
use super::{Liquid, Material, Mixture, Particle};
use crate::physics::{Environment, simd};

/// As the agitation falls from each of these speeds to none, in m/s, damping grows by the rate beside it. The first cuts
/// a slosh's long, faint tail, and the second the particles' last trembling.
const CALM_DAMPING: [(f32, f32); 2] = [(0.3, 2.5), (0.05, 30.0)];
/// A large pool is calm on average whatever wades in it. So the damping fades as the fastest particle passes these speeds.
const STIRRING_SPEEDS: [f32; 2] = [0.5, 1.2];
/// It is still while its mean particle, its fastest particle and its drift as a whole are slower than these, in m/s.
const STILL_SPEEDS: [f32; 3] = [0.02, 0.15, 5e-4];
/// The same while another body leans on it, or it lies on a field or a mesh.
const JOSTLED_SPEEDS: [f32; 3] = [0.03, 0.3, 4e-3];
/// Particles that have been moved out of a solid's way are eased apart in this many passes.
const EASING_PASSES: usize = 24;
/// Those passes have this share of the usual stiffness.
const EASING_STIFFNESS: f32 = 0.4;

impl Liquid {
    pub(super) fn start(&mut self, environment: &Environment, substep_count: usize) {
        let mut rates = Rates::new(&self.mixture, self.spacing, environment, substep_count);
        let flight = (!self.is_touching).then(|| self.flight(&rates));
        let drift = flight.map(|(drift, _)| drift);
        rates.kept = (1.0 + rates.dt * self.damping(drift.unwrap_or_default())).recip();
        self.begin_substeps(environment, rates);
        (self.workspace.drift, self.workspace.mass) = (drift, flight.map_or(0.0, |(_, mass)| mass));
    }

    /// The velocity of the whole, and its mass as the `rates` count that.
    fn flight(&self, rates: &Rates) -> (Vec3, f32) {
        let momentum = |own: &Particle| (own.velocity.extend(1.0) * rates.of_kind(own.kind).mass).as_dvec4();
        let sum: DVec4 = self.particles.iter().map(momentum).sum();
        ((sum.truncate() / sum.w).as_vec3(), sum.w as f32)
    }

    /// The rate at which the speeds about a `drift` are damped. Only a solid can take momentum, so damping leaves the
    /// drift of liquid that touches none alone.
    fn damping(&self, drift: Vec3) -> f32 {
        let squares = self.particles.iter().map(|particle| particle.velocity.distance_squared(drift));
        let (sum, top) = squares.fold((0.0, 0.0_f32), |(sum, top), own| (sum + f64::from(own), top.max(own)));
        let [agitation, fastest] = [sum as f32 / self.count() as f32, top].map(|square| square.sqrt() * self.spacing);
        let calm: f32 = CALM_DAMPING.into_iter().map(|(speed, rate)| rate * (1.0 - agitation / speed).max(0.0)).sum();
        let [faint, strong] = STIRRING_SPEEDS;
        calm * ((strong - fastest) / (strong - faint)).clamp(0.0, 1.0)
    }

    fn begin_substeps(&mut self, environment: &Environment, rates: Rates) {
        let reach = self.bounds.grown(rates.speed_cap * environment.dt);
        self.workspace.solids.gather(environment.colliders, reach, self.spacing);
        self.workspace.begin(rates);
    }

    /// Lists the neighbours again, if that is due before the next substep.
    pub(super) fn prepare_substep(&mut self) {
        let level = simd::level();
        self.workspace.settle_nudges(level);
        if self.workspace.is_listing_due() {
            self.take_up_batches();
            self.workspace.list(level, &mut self.particles, self.bounds);
        }
    }

    fn take_up_batches(&mut self) {
        let Some(summary) = self.workspace.finish(simd::level(), &mut self.particles) else { return };
        self.agitation = (summary.squared_speeds / self.count() as f32).sqrt() * self.spacing;
        self.top_speed = summary.top_squared_speed.sqrt() * self.spacing;
        (self.bounds, self.is_touching) = (summary.bounds, summary.is_touching);
    }

    /// Returns whether it has kept still.
    pub(super) fn finish(&mut self, gravity: Vec3) -> bool {
        self.workspace.settle_nudges(simd::level());
        self.take_up_batches();
        let is_layered = self.settle_layers(gravity);
        let is_jostled = self.membership.sleep.is_jostled || self.workspace.solids.has_rough_shape();
        self.workspace.solids.clear();
        self.revision += 1;
        // Far from the origin, rounding alone makes the particles tremble.
        let furthest = self.bounds.min.abs().max(self.bounds.max.abs()).max_element();
        let tremor = furthest * f32::EPSILON * self.spacing / self.workspace.rates.dt;
        let speeds = Vec3::new(
            self.agitation,
            self.top_speed,
            self.workspace.drift.map_or(0.0, |drift| drift.length() * self.spacing),
        );
        // A light particle that heavy ones trap against a body takes their impulses, and so rattles faster on the spot.
        let rattle = Vec3::ONE.with_y(self.mixture.contrast().min(USUAL_CONTRAST));
        let limits = if is_jostled { Vec3::from(JOSTLED_SPEEDS) * rattle } else { STILL_SPEEDS.into() };
        is_layered && speeds.cmplt(limits + Vec3::new(2.0, 8.0, 0.0) * tremor).all()
    }

    /// Moves crowded particles apart without giving them any speed, which the pressure in a step would.
    pub(super) fn ease_apart(&mut self, environment: &Environment) {
        let mut before = self.particles.clone();
        before.sort_unstable_by_key(|particle| particle.serial);
        self.particles.iter_mut().for_each(|particle| particle.velocity = Vec3::ZERO);
        let still = &Mixture { materials: [Material::WATER.scaled(0.0, 0.0); _], ..self.mixture };
        let weightless = Environment { gravity: Vec3::ZERO, dt: 1.0, ..*environment };
        let mut rates =
            Rates::new(still, self.spacing, &weightless, Rates::least_substeps(still, self.spacing, &weightless));
        (rates.substep_count, rates.kept, rates.stiffness) = (EASING_PASSES, 0.0, rates.stiffness * EASING_STIFFNESS);
        self.begin_substeps(&Environment { dt: rates.dt * EASING_PASSES as f32, ..weightless }, rates);
        for _ in 0..EASING_PASSES {
            self.prepare_substep();
            self.workspace.substep(simd::level());
        }
        self.finish(Vec3::ZERO);
        for particle in &mut self.particles {
            let found = before.binary_search_by_key(&particle.serial, |own| own.serial);
            particle.velocity = found.map_or(Vec3::ZERO, |found| before[found].velocity);
        }
    }
}
