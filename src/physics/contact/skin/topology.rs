//! The quads of a skin, which never change.

use glam::Vec3;

use crate::physics::contact::Aabb;
use crate::physics::simd::LANES;

/// Which particles make a skin.
#[derive(Clone, Debug)]
pub(crate) struct Topology {
    /// The particle at each vertex.
    pub(super) particles: Vec<u32>,
    /// The vertices of each quad, at (0, 0), (1, 0), (0, 1) and (1, 1). Those two axes run counter-clockwise from outside.
    pub(super) quads: Vec<[u32; 4]>,
    /// A closed skin has an inside. An open one is met from both sides.
    pub(super) is_closed: bool,
    /// The length of a typical edge at rest.
    pub(super) cell: f32,
}

impl Topology {
    /// `quads` holds particles, and `rest` gives where each lies at rest.
    pub(crate) fn new(mut quads: Vec<[u32; 4]>, is_closed: bool, rest: impl Fn(usize) -> Vec3) -> Self {
        let rest = |particle: u32| rest(particle as usize);
        let mut particles = quads.concat();
        particles.sort_unstable();
        particles.dedup();
        let mut vertices = vec![0; particles.last().map_or(0, |&last| last as usize + 1)];
        cluster(&mut particles, &|&particle| rest(particle));
        cluster(&mut quads, &|quad| rest(quad[0]).midpoint(rest(quad[3])));
        particles.iter().zip(0..).for_each(|(&particle, vertex)| vertices[particle as usize] = vertex);
        let diagonals: f32 = quads.iter().map(|quad| rest(quad[0]).distance(rest(quad[3]))).sum();
        let cell = diagonals / (quads.len() as f32 * std::f32::consts::SQRT_2);
        quads.as_flattened_mut().iter_mut().for_each(|corner| *corner = vertices[*corner as usize]);
        Self { particles, quads, is_closed, cell }
    }

    pub(crate) fn scaled(&self, factor: f32) -> Self {
        Self { cell: self.cell * factor, ..self.clone() }
    }

    pub(crate) fn cell(&self) -> f32 {
        self.cell
    }
}

/// Orders the items so that each sixteen in a row lie close together.
fn cluster<T>(items: &mut [T], place: &impl Fn(&T) -> Vec3) {
    if items.len() > LANES {
        let axis = Aabb::around(items.iter().map(place)).half_extents().max_position();
        items.sort_by(|a, b| place(a)[axis].total_cmp(&place(b)[axis]));
        let (first, second) = items.split_at_mut(items.len().div_ceil(LANES) / 2 * LANES);
        cluster(first, place);
        cluster(second, place);
    }
}
