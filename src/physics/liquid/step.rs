//! The order of a step, and when the liquid has kept still through one.

use glam::{DVec3, Vec3};

use super::rates::Rates;
use super::{Liquid, Material};
use crate::physics::{Environment, simd};

/// As the agitation falls from each of these speeds to none, in m/s, damping grows by the rate beside it. The first cuts
/// a slosh's long, faint tail, and the second the particles' last trembling.
const CALM_DAMPING: [(f32, f32); 2] = [(0.3, 2.5), (0.05, 30.0)];
/// A large pool is calm on average whatever wades in it. So the damping fades as the fastest particle passes these speeds.
const STIRRING_SPEEDS: [f32; 2] = [0.5, 1.2];
/// It is still while the mean and the fastest particle are slower than these, in m/s, and the whole drifts no faster than
/// the third.
const STILL_SPEEDS: [f32; 3] = [0.02, 0.15, 5e-4];
/// The same while another body leans on it, or it lies on a field or a mesh.
const JOSTLED_SPEEDS: [f32; 3] = [0.03, 0.3, 4e-3];
/// Particles that have been moved out of a solid's way are eased apart in this many passes, with this share of the usual
/// stiffness.
const EASING_PASSES: usize = 24;
const EASING_STIFFNESS: f32 = 0.4;

impl Liquid {
    pub(super) fn start(&mut self, environment: &Environment, substep_count: usize) {
        let (drift, agitation) = self.motion();
        let damping =
            CALM_DAMPING.into_iter().map(|(speed, rate)| rate * (1.0 - agitation / speed).max(0.0)).sum::<f32>();
        let fastest = self
            .velocities()
            .map(|velocity| velocity.distance_squared(drift.unwrap_or_default()))
            .fold(0.0, f32::max)
            .sqrt();
        let [faint, strong] = STIRRING_SPEEDS;
        let mut rates = Rates::new(self.material, self.spacing, environment, substep_count);
        rates.kept = (1.0 + rates.dt * damping * ((strong - fastest) / (strong - faint)).clamp(0.0, 1.0)).recip();
        self.begin_substeps(environment, rates);
        self.workspace.drift = drift.map(|drift| drift / self.spacing);
    }

    /// The velocity of the whole, unless it touches a fixed solid, and the root mean square of the speeds about that.
    /// Only a solid can take momentum, so damping leaves that drift alone.
    fn motion(&self) -> (Option<Vec3>, f32) {
        let add = |(sum, squares): (DVec3, f64), velocity: Vec3| {
            (sum + velocity.as_dvec3(), squares + f64::from(velocity.length_squared()))
        };
        let ((sum, squares), count) = (self.velocities().fold((DVec3::ZERO, 0.0), add), self.count() as f64);
        let drift = (!self.is_touching).then_some(sum / count);
        let variance = squares / count - drift.map_or(0.0, DVec3::length_squared);
        (drift.map(|drift| drift.as_vec3()), variance.max(0.0).sqrt() as f32)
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

    /// Returns the speed of the fastest particle.
    fn take_up_batches(&mut self) -> f32 {
        let Some(summary) = self.workspace.finish(simd::level(), &mut self.particles) else { return 0.0 };
        self.agitation = (summary.squared_speeds / self.count() as f32).sqrt() * self.spacing;
        (self.bounds, self.is_touching) = (summary.bounds, summary.is_touching);
        summary.top_squared_speed.sqrt() * self.spacing
    }

    /// Returns whether it has kept still.
    pub(super) fn finish(&mut self) -> bool {
        self.workspace.settle_nudges(simd::level());
        let top_speed = self.take_up_batches();
        let is_jostled = self.membership.sleep.is_jostled || self.workspace.solids.has_rough_shape();
        self.workspace.solids.clear();
        self.revision += 1;
        // Far from the origin, rounding alone makes the particles tremble.
        let furthest = self.bounds.min.abs().max(self.bounds.max.abs()).max_element();
        let tremor = furthest * f32::EPSILON * self.spacing / self.workspace.rates.dt;
        let speeds = Vec3::new(
            self.agitation,
            top_speed,
            self.workspace.drift.map_or(0.0, |drift| drift.length() * self.spacing),
        );
        let limits = if is_jostled { JOSTLED_SPEEDS } else { STILL_SPEEDS };
        speeds.cmplt(Vec3::from(limits) + Vec3::new(2.0, 8.0, 0.0) * tremor).all()
    }

    /// Moves crowded particles apart without giving them any speed, which the pressure in a step would.
    pub(super) fn ease_apart(&mut self, environment: &Environment) {
        let mut before = self.particles.clone();
        before.sort_unstable_by_key(|particle| particle.serial);
        self.particles.iter_mut().for_each(|particle| particle.velocity = Vec3::ZERO);
        let still = Material { viscosity: 0.0, drag: 0.0, cohesion: 0.0, adhesion: 0.0, tack: 0.0 };
        let weightless = Environment { gravity: Vec3::ZERO, dt: 1.0, ..*environment };
        let mut rates =
            Rates::new(still, self.spacing, &weightless, Rates::least_substeps(still, self.spacing, &weightless));
        (rates.substep_count, rates.kept, rates.stiffness) = (EASING_PASSES, 0.0, rates.stiffness * EASING_STIFFNESS);
        self.begin_substeps(&Environment { dt: rates.dt * EASING_PASSES as f32, ..weightless }, rates);
        for _ in 0..EASING_PASSES {
            self.prepare_substep();
            self.workspace.substep(simd::level());
        }
        self.finish();
        for particle in &mut self.particles {
            let found = before.binary_search_by_key(&particle.serial, |own| own.serial);
            particle.velocity = found.map_or(Vec3::ZERO, |found| before[found].velocity);
        }
    }
}
