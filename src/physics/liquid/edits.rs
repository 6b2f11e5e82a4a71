//! Adding, taking away and pushing liquid between steps.

use glam::{IVec3, UVec3, Vec3};

use super::solids::Solids;
use super::{CLEARANCE, HORIZON, Liquid, MOST_PARTICLES, Material, Particle, REST_SUM, SPEED_CAP};
use crate::physics::contact::{Aabb, View};

/// New particles are moved off their lattice by up to this much, since a perfect one would balance in columns.
pub(super) const JITTER: f32 = 0.02;
/// No particle is added this close to one that is there.
const LEAST_GAP: f32 = 0.65;
/// The share of a particle's density that comes from the layer on one side of it.
const LAYER_SHARE: f32 = 0.125;
/// A particle whose neighbours have yet to be counted is drawn with this density.
const USUAL_DENSITY: f32 = 0.9;
/// A box is searched for free places at no more than this many sites.
pub(crate) const MOST_SITES: usize = 16 * MOST_PARTICLES;

/// Says whether something else is within a margin of a point. Both are in metres.
pub(crate) type IsTaken<'a> = &'a dyn Fn(Vec3, f32) -> bool;

impl Liquid {
    /// Liquid with a particle for each position and velocity, the oldest first. Its first step clears the colliders.
    pub(crate) fn from_particles(spacing: f32, material: Material, particles: &[(Vec3, Vec3)]) -> Self {
        let particle = |(&(position, velocity), serial): (&(Vec3, Vec3), u32)| Particle {
            position: (position / spacing).clamp(Vec3::splat(-HORIZON), Vec3::splat(HORIZON)),
            density: USUAL_DENSITY,
            velocity: velocity.clamp_length_max(SPEED_CAP) / spacing,
            serial,
            ..Particle::default()
        };
        let particles: Vec<Particle> = particles.iter().take(MOST_PARTICLES).zip(0..).map(particle).collect();
        let mut liquid = Self { next_serial: particles.len() as u32, particles, ..Self::new(spacing, material) };
        liquid.note_edit();
        liquid
    }

    /// Each particle's position and velocity.
    pub(crate) fn oldest_first(&self) -> Vec<(Vec3, Vec3)> {
        let mut particles: Vec<&Particle> = self.particles.iter().collect();
        particles.sort_by_key(|particle| std::cmp::Reverse(self.next_serial.wrapping_sub(particle.serial)));
        particles.iter().map(|particle| (particle.position * self.spacing, particle.velocity * self.spacing)).collect()
    }

    /// How many particles fit in a box along each axis.
    pub(crate) fn lattice_in(&self, region: &Aabb) -> UVec3 {
        ((region.max - region.min) / self.spacing + 0.01).as_uvec3()
    }

    /// Fills a box from the bottom up, with at most `most` particles. It leaves out what the fixed `colliders` and the
    /// liquid itself already take, and each place for which `is_taken` holds, given a margin.
    pub(crate) fn fill(&mut self, region: &Aabb, velocity: Vec3, most: usize, colliders: View, is_taken: IsTaken) {
        let (counts, centre) = (self.lattice_in(region), region.centre() / self.spacing);
        let first = (centre - counts.as_vec3() / 2.0).with_y(region.min.y / self.spacing) + CLEARANCE;
        let site = move |cell: UVec3| {
            let sides = (cell.cmpeq(UVec3::ZERO), (cell + 1).cmpeq(counts));
            let kept = 1.0 - LAYER_SHARE * (Vec3::from(sides.0) + Vec3::from(sides.1));
            (first + cell.as_vec3(), kept.element_product())
        };
        let layers = (0..counts.y).filter(|_| counts.min_element() > 0);
        let rows = layers.flat_map(|y| (0..counts.z).map(move |z| (y, z)));
        let sites = rows.flat_map(|(y, z)| (0..counts.x).map(move |x| site(UVec3::new(x, y, z))));
        let sites = sites.take(MOST_SITES);
        self.add_sites(sites, region.scaled(self.spacing.recip()), velocity, most, colliders, is_taken);
    }

    /// Adds a particle at each of the `points` that has room, up to `most` of them.
    pub(crate) fn add(&mut self, points: &[Vec3], velocity: Vec3, most: usize, colliders: View) {
        if points.is_empty() {
            return;
        }
        let spacing = self.spacing;
        let sites = points.iter().map(|&point| (point / spacing, REST_SUM.recip()));
        self.add_sites(sites.clone(), Aabb::around(sites.map(|site| site.0)), velocity, most, colliders, &|_, _| false);
    }

    /// Adds a particle at each of the `points` that has room, and takes away the oldest to keep to `capacity`.
    pub(crate) fn pour(&mut self, points: &[Vec3], velocity: Vec3, capacity: usize, colliders: View) {
        self.keep_newest(MOST_PARTICLES.saturating_sub(points.len()));
        self.add(points, velocity, points.len(), colliders);
        self.keep_newest(capacity);
    }

    /// Each site is a place within `region`, and the density that a particle there is drawn with until it has stepped.
    fn add_sites(
        &mut self,
        sites: impl Iterator<Item = (Vec3, f32)>,
        region: Aabb,
        velocity: Vec3,
        most: usize,
        colliders: View,
        is_taken: IsTaken,
    ) {
        let (mut solids, spacing) = (Solids::default(), self.spacing);
        solids.gather(colliders, region.grown(1.0), spacing);
        let crowd = Crowd::within(&self.particles, region.grown(1.0));
        let (old_count, velocity) = (self.count(), velocity.clamp_length_max(SPEED_CAP) / self.spacing);
        // A site that should touch a solid may be a rounding error inside it.
        let settled = |site: Vec3| nudges().map(|nudge| site + nudge).find(|&place| solids.has_room(place));
        let free = |site: Vec3| {
            settled(site)
                .filter(|_| !crowd.is_within(site, LEAST_GAP) && !is_taken(site * spacing, CLEARANCE * spacing))
        };
        let places = sites.filter_map(|(site, density)| Some((free(site)?, density)));
        for (position, density) in places.take(most.min(MOST_PARTICLES - old_count)) {
            let mut particle =
                Particle { position, density, velocity, serial: self.next_serial, ..Particle::default() };
            let jittered = position + (particle.quirk() - 0.5) * JITTER;
            particle.position = if solids.has_room(jittered) { jittered } else { position };
            self.particles.push(particle);
            self.next_serial = self.next_serial.wrapping_add(1);
        }
        if self.count() > old_count {
            self.note_edit();
        }
    }

    /// Keeps only the particles for whose positions `is_kept` holds.
    pub(crate) fn retain(&mut self, mut is_kept: impl FnMut(Vec3) -> bool) {
        let spacing = self.spacing;
        self.retain_particles(|particle| is_kept(particle.position * spacing));
    }

    fn retain_particles(&mut self, is_kept: impl FnMut(&mut Particle) -> bool) {
        let old_count = self.count();
        self.particles.retain_mut(is_kept);
        if self.count() < old_count {
            self.note_edit();
        }
    }

    /// Takes away the oldest particles, until there are no more than `count`.
    pub(crate) fn keep_newest(&mut self, count: usize) {
        if self.count() > count {
            let next_serial = self.next_serial;
            let age = |particle: &Particle| next_serial.wrapping_sub(particle.serial);
            let mut ages: Vec<u32> = self.particles.iter().map(age).collect();
            let too_old = *ages.select_nth_unstable(count).1;
            self.retain_particles(|particle| age(particle) < too_old);
        }
    }

    /// Takes the particles at whose positions `is_soaking` holds the share `share` of the way to being gone. Each
    /// goes somewhere in the second half of that way, so that a puddle shrinks and does not blink out.
    pub(crate) fn soak(&mut self, share: f32, is_soaking: impl Fn(Vec3) -> bool) {
        let spacing = self.spacing;
        self.retain_particles(|particle| {
            if is_soaking(particle.position * spacing) {
                particle.soaked += share;
            }
            // Those at the rim have the fewest neighbours, and go first.
            particle.soaked < (particle.density * particle.density).clamp(0.4, 0.85) + 0.15 * particle.quirk().x
        });
    }

    /// Adds `change(position)` to each particle's velocity.
    pub(crate) fn add_velocities(&mut self, change: impl Fn(Vec3) -> Vec3) {
        for particle in &mut self.particles {
            let velocity = particle.velocity + change(particle.position * self.spacing) / self.spacing;
            particle.velocity = velocity.clamp_length_max(SPEED_CAP / self.spacing);
        }
        self.wake();
    }

    /// The same liquid with another spacing, in at most `most` particles.
    pub(crate) fn resampled(&self, spacing: f32, most: usize, colliders: View) -> Self {
        let (mut liquid, ratio) = (Self::new(spacing, self.material), self.spacing / spacing);
        let wanted = ((self.count() as f32 * ratio.powi(3)).round() as usize).min(most);
        let crowd = Crowd::within(&self.particles, Aabb::EVERYWHERE);
        // The new lattice's sites that have an old particle near them, the most crowded first.
        let mut cells: Vec<[i32; 3]> = Vec::new();
        for particle in &self.particles {
            let [low, high] = [-1.0, 1.0].map(|side| ((particle.position + side * 0.75) * ratio).floor().as_ivec3());
            cells.extend(cells_between(low, high).map(<[i32; 3]>::from));
        }
        cells.sort_unstable();
        cells.dedup();
        let weighed = |cell: [i32; 3]| {
            let site = IVec3::from(cell).as_vec3() + 0.5;
            (site, crowd.closeness(site / ratio))
        };
        let mut sites: Vec<(Vec3, f32)> = cells.into_iter().map(weighed).collect();
        sites.sort_by(|a, b| b.1.total_cmp(&a.1));
        let sites = sites.into_iter().map(|(site, _)| (site, USUAL_DENSITY));
        liquid.add_sites(sites, self.bounds.grown(1.0).scaled(ratio), Vec3::ZERO, wanted, colliders, &|_, _| false);
        (liquid.revision, liquid.membership) = (liquid.revision + self.revision, self.membership.clone());
        liquid.wake();
        liquid
    }
}

/// No move, and then a hair toward each corner.
pub(super) fn nudges() -> impl Iterator<Item = Vec3> {
    let corners = cells_between(IVec3::ZERO, IVec3::ONE).map(|corner| (corner.as_vec3() - 0.5) * JITTER);
    std::iter::once(Vec3::ZERO).chain(corners)
}

pub(super) fn cells_between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| (x, y)));
    rows.flat_map(move |(x, y)| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)))
}

/// The particles in a region, sorted by the cell of one spacing that each is in.
pub(super) struct Crowd(Vec<([i32; 3], Vec3)>);

impl Crowd {
    fn within(particles: &[Particle], region: Aabb) -> Self {
        Self::of(particles.iter().map(|particle| particle.position).filter(|&place| region.depth(place) > 0.0))
    }

    pub(super) fn of(places: impl Iterator<Item = Vec3>) -> Self {
        let mut entries: Vec<_> = places.map(|place| (place.floor().as_ivec3().to_array(), place)).collect();
        entries.sort_by_key(|entry| entry.0);
        Self(entries)
    }

    /// The squared distances of the particles in the 27 cells around a place.
    fn around(&self, place: Vec3) -> impl Iterator<Item = f32> {
        let cell = place.floor().as_ivec3();
        cells_between(cell - 1, (cell + 1).with_z(cell.z - 1)).flat_map(move |first| {
            let start = self.0.partition_point(|entry| entry.0 < first.to_array());
            let line = self.0[start..].iter().take_while(move |entry| entry.0 <= [first.x, first.y, first.z + 2]);
            line.map(move |entry| entry.1.distance_squared(place))
        })
    }

    /// Whether a particle is within `distance` of a place. That is at most one spacing.
    pub(super) fn is_within(&self, place: Vec3, distance: f32) -> bool {
        !self.0.is_empty() && self.around(place).any(|square| square < distance * distance)
    }

    /// Grows with how much liquid there is around a place.
    fn closeness(&self, place: Vec3) -> f32 {
        self.around(place).map(|square| (1.0 - square / 2.25).max(0.0)).sum()
    }
}
