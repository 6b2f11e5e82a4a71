//! Adding, taking away and pushing liquid between steps.

use glam::{IVec3, UVec3, Vec3};

use super::solids::Solids;
use super::{CLEARANCE, HORIZON, Liquid, MOST_KINDS, MOST_PARTICLES, Particle, REST_SUM, SPEED_CAP};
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

/// What new particles are, and how fast they move, in m/s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Inflow {
    pub(crate) velocity: Vec3,
    pub(crate) kind: u8,
    pub(crate) source: u16,
}

/// Liquid of the first kind, at that velocity.
impl From<Vec3> for Inflow {
    fn from(velocity: Vec3) -> Self {
        Self { velocity, ..Self::default() }
    }
}

/// All that it takes to make a particle again. Its position is in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Seed {
    pub(crate) position: Vec3,
    pub(crate) inflow: Inflow,
}

/// A place for a new particle, and the density that it is drawn with until it has stepped.
#[derive(Clone, Copy)]
struct Site {
    place: Vec3,
    density: f32,
    inflow: Inflow,
}

impl Liquid {
    /// Replaces its particles with one for each of the `seeds`, the oldest first. Its next step clears the colliders.
    pub(crate) fn replant(&mut self, seeds: &[Seed]) {
        self.particles.clear();
        for &Seed { position, inflow } in seeds.iter().take(MOST_PARTICLES) {
            let place = (position / self.spacing).clamp(Vec3::splat(-HORIZON), Vec3::splat(HORIZON));
            self.push(Site { place, density: USUAL_DENSITY, inflow });
        }
        self.membership.sleep.reset();
        self.note_edit();
    }

    /// The seeds of all the particles of some liquids that share their ages, the oldest first.
    pub(crate) fn seeds<'a>(liquids: impl IntoIterator<Item = &'a Self>) -> Vec<Seed> {
        let aged = |liquid: &'a Self| {
            liquid.particles.iter().map(move |own @ &Particle { position, velocity, kind, source, .. }| {
                let inflow = Inflow { velocity: velocity * liquid.spacing, kind, source };
                (liquid.age_of(own), Seed { position: position * liquid.spacing, inflow })
            })
        };
        let mut seeds: Vec<(u32, Seed)> = liquids.into_iter().flat_map(aged).collect();
        seeds.sort_by_key(|&(age, _)| std::cmp::Reverse(age));
        seeds.into_iter().map(|(_, seed)| seed).collect()
    }

    /// How many particles it has of each kind.
    pub(crate) fn counts(&self) -> [usize; MOST_KINDS] {
        let mut counts = [0; _];
        self.particles.iter().for_each(|particle| counts[usize::from(particle.kind)] += 1);
        counts
    }

    /// How many particles fit in a box along each axis.
    pub(crate) fn lattice_in(&self, region: &Aabb) -> UVec3 {
        ((region.max - region.min) / self.spacing + 0.01).as_uvec3()
    }

    /// Fills a box from the bottom up, with at most `most` particles. It leaves out what the fixed `colliders` and the
    /// liquid itself already take, and each place for which `is_taken` holds, given a margin.
    pub(crate) fn fill(
        &mut self,
        region: &Aabb,
        inflow: impl Into<Inflow>,
        most: usize,
        colliders: View,
        is_taken: IsTaken,
    ) {
        let inflow = inflow.into();
        let (counts, centre) = (self.lattice_in(region), region.centre() / self.spacing);
        let first = (centre - counts.as_vec3() / 2.0).with_y(region.min.y / self.spacing) + CLEARANCE;
        let site = move |cell: UVec3| {
            let sides = (cell.cmpeq(UVec3::ZERO), (cell + 1).cmpeq(counts));
            let kept = 1.0 - LAYER_SHARE * (Vec3::from(sides.0) + Vec3::from(sides.1));
            Site { place: first + cell.as_vec3(), density: kept.element_product(), inflow }
        };
        let layers = (0..counts.y).filter(|_| counts.min_element() > 0);
        let rows = layers.flat_map(|y| (0..counts.z).map(move |z| (y, z)));
        let sites = rows.flat_map(|(y, z)| (0..counts.x).map(move |x| site(UVec3::new(x, y, z))));
        let sites = sites.take(MOST_SITES);
        self.add_sites(sites, region.scaled(self.spacing.recip()), most, colliders, is_taken);
    }

    /// Adds a particle at each of the `points` that has room, up to `most` of them.
    pub(crate) fn add(&mut self, points: &[Vec3], inflow: Inflow, most: usize, colliders: View) {
        if points.is_empty() {
            return;
        }
        let spacing = self.spacing;
        let sites = points.iter().map(|&point| Site { place: point / spacing, density: REST_SUM.recip(), inflow });
        self.add_sites(sites.clone(), Aabb::around(sites.map(|site| site.place)), most, colliders, &|_, _| false);
    }

    /// The `sites` are within `region`.
    fn add_sites(
        &mut self,
        sites: impl Iterator<Item = Site>,
        region: Aabb,
        most: usize,
        colliders: View,
        is_taken: IsTaken,
    ) {
        let (mut solids, spacing, old_count) = (Solids::default(), self.spacing, self.count());
        solids.gather(colliders, region.grown(1.0), spacing);
        let crowd = Crowd::within(&self.particles, region.grown(1.0));
        // A site that should touch a solid may be a rounding error inside it.
        let settled = |site: Vec3| nudges().map(|nudge| site + nudge).find(|&place| solids.has_room(place));
        let free = |site: Vec3| {
            settled(site)
                .filter(|_| !crowd.is_within(site, LEAST_GAP) && !is_taken(site * spacing, CLEARANCE * spacing))
        };
        let sites = sites.filter_map(|site| Some(Site { place: free(site.place)?, ..site }));
        for site in sites.take(most.min(MOST_PARTICLES - old_count)) {
            let particle = self.push(site);
            let jittered = site.place + (particle.quirk() - 0.5) * JITTER;
            particle.position = if solids.has_room(jittered) { jittered } else { site.place };
        }
        if self.count() > old_count {
            self.note_edit();
        }
    }

    fn push(&mut self, Site { place, density, inflow: Inflow { velocity, kind, source } }: Site) -> &mut Particle {
        let (velocity, serial) = (velocity.clamp_length_max(SPEED_CAP) / self.spacing, self.next_serial);
        self.next_serial = serial.wrapping_add(1);
        self.particles.push_mut(Particle {
            position: place,
            density,
            velocity,
            serial,
            source,
            kind,
            ..Particle::default()
        })
    }

    /// Keeps only the particles for whose positions `is_kept` holds.
    pub(crate) fn retain(&mut self, mut is_kept: impl FnMut(Vec3) -> bool) {
        let spacing = self.spacing;
        self.retain_particles(|particle| is_kept(particle.position * spacing));
    }

    /// Keeps only the particles for which `is_kept` holds. It may change their foam, and nothing else of them.
    pub(crate) fn retain_particles(&mut self, is_kept: impl FnMut(&mut Particle) -> bool) {
        let old_count = self.count();
        self.particles.retain_mut(is_kept);
        if self.count() < old_count {
            self.note_edit();
        }
    }

    /// Takes away the oldest particles, until there are no more than `count`.
    pub(crate) fn keep_newest(&mut self, count: usize) {
        if self.count() > count {
            let mut ages: Vec<u32> = self.particles.iter().map(|particle| self.age_of(particle)).collect();
            let too_old = *ages.select_nth_unstable(count).1;
            self.retain_aged(|_, age| age < too_old);
        }
    }

    /// Keeps only the particles for which `is_kept` holds, given their ages.
    pub(crate) fn retain_aged(&mut self, mut is_kept: impl FnMut(&Particle, u32) -> bool) {
        let next_serial = self.next_serial;
        self.retain_particles(|particle| is_kept(particle, next_serial.wrapping_sub(particle.serial)));
    }

    /// Takes the particles at whose positions `is_soaking` holds the share `share` of the way to being gone. Each
    /// goes somewhere in the second half of that way, so that a puddle shrinks and does not blink out. Even with a share of
    /// none they count as soaking, and the others no longer do.
    pub(crate) fn soak(&mut self, share: f32, is_soaking: impl Fn(Vec3) -> bool) {
        let spacing = self.spacing;
        self.retain_particles(|particle| {
            let is_soaking = is_soaking(particle.position * spacing);
            particle.soaked = if is_soaking { (particle.soaked + share).max(f32::MIN_POSITIVE) } else { 0.0 };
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

    /// The same liquid with another spacing, in at most `most` particles. Each kind keeps its volume.
    pub(crate) fn resampled(&self, spacing: f32, most: usize, colliders: View) -> Self {
        let (mut liquid, ratio) = (Self { spacing, ..self.emptied() }, self.spacing / spacing);
        let mut kinds: Vec<u8> = self.kinds().iter().collect();
        // A kind that lacks room takes it from the next, and the lightest can rise into the air.
        kinds.sort_by(|&a, &b| self.material(b).density.total_cmp(&self.material(a).density));
        for kind in kinds {
            let wanted = (self.counts()[usize::from(kind)] as f32 * ratio.powi(3)).round() as usize;
            let (region, room) = (self.bounds.grown(1.0).scaled(ratio), most - liquid.count());
            liquid.add_sites(self.sites_near(kind, ratio), region, wanted.min(room), colliders, &|_, _| false);
        }
        (liquid.revision, liquid.membership) = (liquid.revision + self.revision, self.membership.clone());
        liquid.wake();
        liquid
    }

    /// The sites of a lattice that is `ratio` times as fine which have a particle of a kind near them, the most crowded first.
    fn sites_near(&self, kind: u8, ratio: f32) -> impl Iterator<Item = Site> {
        let own = || self.particles.iter().filter(|particle| particle.kind == kind);
        let (crowd, mut cells) = (Crowd::of(own()), Vec::new());
        for particle in own() {
            let [low, high] = [-1.0, 1.0].map(|side| ((particle.position + side * 0.75) * ratio).floor().as_ivec3());
            cells.extend(cells_between(low, high).map(<[i32; 3]>::from));
        }
        cells.sort_unstable();
        cells.dedup();
        let weighed = |cell: [i32; 3]| {
            let place = IVec3::from(cell).as_vec3() + 0.5;
            let source = crowd.nearest(place / ratio).map_or(0, |nearest| nearest.source);
            let inflow = Inflow { velocity: Vec3::ZERO, kind, source };
            (Site { place, density: USUAL_DENSITY, inflow }, crowd.closeness(place / ratio))
        };
        let mut sites: Vec<(Site, f32)> = cells.into_iter().map(weighed).collect();
        sites.sort_by(|a, b| b.1.total_cmp(&a.1));
        sites.into_iter().map(|(site, _)| site)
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
pub(super) struct Crowd(Vec<([i32; 3], Particle)>);

impl Crowd {
    fn within(particles: &[Particle], region: Aabb) -> Self {
        Self::of(particles.iter().filter(|particle| region.depth(particle.position) > 0.0))
    }

    pub(super) fn of<'a>(particles: impl Iterator<Item = &'a Particle>) -> Self {
        let mut entries: Vec<_> = particles.map(|&own| (own.position.floor().as_ivec3().to_array(), own)).collect();
        entries.sort_by_key(|entry| entry.0);
        Self(entries)
    }

    /// The particles in the 27 cells around a place, with their squared distances.
    fn around(&self, place: Vec3) -> impl Iterator<Item = (&Particle, f32)> {
        let cell = place.floor().as_ivec3();
        cells_between(cell - 1, (cell + 1).with_z(cell.z - 1)).flat_map(move |first| {
            let start = self.0.partition_point(|entry| entry.0 < first.to_array());
            let line = self.0[start..].iter().take_while(move |entry| entry.0 <= [first.x, first.y, first.z + 2]);
            line.map(move |(_, particle)| (particle, particle.position.distance_squared(place)))
        })
    }

    /// Whether a particle is within `distance` of a place. That is at most one spacing.
    pub(super) fn is_within(&self, place: Vec3, distance: f32) -> bool {
        !self.0.is_empty() && self.around(place).any(|(_, square)| square < distance * distance)
    }

    fn nearest(&self, place: Vec3) -> Option<&Particle> {
        self.around(place).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(particle, _)| particle)
    }

    /// Grows with how much liquid there is around a place.
    fn closeness(&self, place: Vec3) -> f32 {
        self.around(place).map(|(_, square)| (1.0 - square / 2.25).max(0.0)).sum()
    }
}
