//! A collider whose solid is where a grid of samples is at or above a threshold.
//!
//! The samples are read in place and blended trilinearly, so a change to them costs nothing here, and the surface is
//! that of marching cubes to within a small part of a cell. Like that mesh, it is capped half a cell past the last
//! sample. The values need not be distances: a move is searched in steps of half a cell.

use std::fmt;
use std::sync::Arc;

use glam::{Affine3A, DMat3, Mat3, UVec3, Vec3};

use super::shapes::outer;
use super::{Aabb, Plane};
use crate::physics::hash::StateHash;

/// A move is searched in steps of this many cells.
const SEARCH_STEP: f32 = 0.5;
/// The step that meets the surface is then halved this often.
const HALVINGS: usize = 4;
/// A longer move is searched in longer steps, so that its cost is bounded.
const MOST_SEARCH_STEPS: f32 = 512.0;
/// Samples are taken to be no further from the threshold than this, so that sums of them stay finite.
const GREATEST_EXCESS: f32 = 1e30;

/// Samples that a field shares with their owner. X runs fastest, then Y, then Z.
pub(crate) type SharedSamples = Arc<dyn AsRef<[f32]> + Send + Sync>;

/// The samples of a field, and how to read them.
#[derive(Clone)]
pub(crate) struct FieldSamples {
    pub(crate) values: SharedSamples,
    pub(crate) size: UVec3,
    /// The first and the last sample that count. All the others are outside, and so is NaN.
    pub(crate) window: [UVec3; 2],
    pub(crate) threshold: f32,
    /// Each sample is only inside or outside, so that the surface runs along the faces of the cells.
    pub(crate) is_blocky: bool,
    /// It changes whenever the values do, which wakes the bodies that lie on them.
    pub(crate) fingerprint: u64,
}

#[derive(Clone)]
pub(crate) struct SampledField {
    samples: FieldSamples,
    /// From the grid, where sample i lies at i, to the world, and back.
    to_world: Affine3A,
    to_grid: Affine3A,
}

impl fmt::Debug for SampledField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a field of {} samples in {:?}", self.samples.size, self.bounds())
    }
}

impl SampledField {
    pub(crate) fn new(samples: FieldSamples, to_world: Affine3A) -> Self {
        Self { samples, to_world, to_grid: to_world.inverse() }
    }

    pub(super) fn transformed(&self, transform: Affine3A) -> Self {
        Self::new(self.samples.clone(), transform * self.to_world)
    }

    pub(super) fn bounds(&self) -> Aabb {
        let caps = self.caps();
        let half_extents = Mat3::from(self.to_world.matrix3).abs() * caps.half_extents();
        Aabb::about(self.to_world.transform_point3(caps.centre()), half_extents)
    }

    /// The shortest distance between neighbouring samples.
    pub(crate) fn cell_width(&self) -> f32 {
        (0..3).map(|axis| self.to_world.matrix3.col(axis).length()).fold(f32::INFINITY, f32::min)
    }

    /// The box, in the grid, beyond which nothing is solid.
    fn caps(&self) -> Aabb {
        let [min, max] = self.samples.window.map(|sample| sample.as_vec3());
        Aabb { min, max }.grown(0.5)
    }

    /// How far the value at a place in the grid is above the threshold, and the gradient of that.
    fn excess(&self, place: Vec3) -> (f32, Vec3) {
        let FieldSamples { ref values, size, window: [first, last], threshold, is_blocky, .. } = self.samples;
        let (values, within) = ((**values).as_ref(), place.clamp(first.as_vec3(), last.as_vec3()));
        let low = within.as_uvec3();
        let (high, share) = ((low + 1).min(last), within - low.as_vec3());
        let read = |x: u32, y: u32, z: u32| match values[((z * size.y + y) * size.x + x) as usize] - threshold {
            excess if is_blocky => {
                if excess >= 0.0 {
                    1.0
                } else {
                    -1.0
                }
            }
            excess if excess.is_nan() => -GREATEST_EXCESS,
            excess => excess.clamp(-GREATEST_EXCESS, GREATEST_EXCESS),
        };
        // Each blend carries a value and its slopes along the axes that have been blended so far.
        let along_x = |y: u32, z: u32| {
            let (start, end) = (read(low.x, y, z), read(high.x, y, z));
            (start + (end - start) * share.x, Vec3::X * (end - start))
        };
        let blend = |start: (f32, Vec3), end: (f32, Vec3), axis: usize| {
            let rise = end.0 - start.0;
            (start.0 + rise * share[axis], start.1.lerp(end.1, share[axis]) + Vec3::AXES[axis] * rise)
        };
        let along_y = |z: u32| blend(along_x(low.y, z), along_x(high.y, z), 1);
        let (excess, gradient) = blend(along_y(low.z), along_y(high.z), 2);
        (excess, Vec3::select(within.cmpeq(place), gradient, Vec3::ZERO))
    }

    /// The signed distance to the surface, to first order, and the outward normal. Where the field is level, the
    /// distance is infinite.
    fn distance(&self, point: Vec3) -> (f32, Vec3) {
        let (place, caps) = (self.to_grid.transform_point3(point), self.caps());
        let linearise = |excess: f32, gradient: Vec3| {
            let scale = gradient.abs().max_element();
            match (self.to_grid.matrix3.transpose() * (-gradient / scale)).normalize_and_length() {
                (normal, slope) if slope > 0.0 => (-excess / scale / slope, normal),
                _ => (if excess >= 0.0 { f32::NEG_INFINITY } else { f32::INFINITY }, Vec3::ZERO),
            }
        };
        let offset = place - caps.centre();
        let axis = (offset.abs() - caps.half_extents()).max_position();
        let cap = linearise(caps.depth(place), Vec3::AXES[axis] * -offset[axis].signum());
        let (excess, gradient) = self.excess(place);
        let surface = linearise(excess, gradient);
        // The solid is what lies within both, so the one that is further out decides.
        if cap.0 > surface.0 { cap } else { surface }
    }

    pub(crate) fn tangent(&self, point: Vec3) -> Option<Plane> {
        let (distance, normal) = self.distance(point);
        distance.is_finite().then(|| Plane { point: point - normal * distance, normal })
    }

    fn contains(&self, point: Vec3) -> bool {
        let place = self.to_grid.transform_point3(point);
        self.caps().depth(place) > 0.0 && self.excess(place).0 >= 0.0
    }

    /// Whether a point is inside, and so are the six at `depth` from it along the world's axes.
    pub(super) fn buries(&self, point: Vec3, depth: f32) -> bool {
        let is_flanked = |axis: Vec3| self.contains(point + axis * depth) && self.contains(point - axis * depth);
        self.contains(point) && (depth == 0.0 || Vec3::AXES.into_iter().all(is_flanked))
    }

    /// The tangent plane where a point first comes within `clearance` of the surface on its way between two places.
    pub(crate) fn cast(&self, from: Vec3, to: Vec3, clearance: f32) -> Option<Plane> {
        let is_close = |share: f32| self.distance(from.lerp(to, share)).0 < clearance;
        let cells = self.to_grid.transform_vector3(to - from).length();
        let step_count = (cells / SEARCH_STEP).ceil().clamp(1.0, MOST_SEARCH_STEPS);
        let mut close = (1..=step_count as u32).map(|step| step as f32 / step_count).find(|&share| is_close(share))?;
        let mut clear = close - 1.0 / step_count;
        for _ in 0..HALVINGS {
            let middle = clear.midpoint(close);
            *(if is_close(middle) { &mut close } else { &mut clear }) = middle;
        }
        let head_on = || Plane { point: from.lerp(to, clear), normal: (from - to).normalize_or(Vec3::Y) };
        Some(self.tangent(from.lerp(to, close)).unwrap_or_else(head_on))
    }

    /// How the solid is spread about the middle of its bounds, as in `Shape::spread`, if any sample is solid.
    pub(super) fn spread(&self) -> Option<Mat3> {
        let (size, centre) = (self.samples.size, self.bounds().centre());
        let cells =
            (0..size.element_product()).map(|index| UVec3::new(index, index / size.x, index / (size.x * size.y)));
        let solid =
            cells.map(|cell| self.to_world.transform_point3((cell % size).as_vec3())).filter(|&at| self.contains(at));
        let add =
            |(sum, count): (DMat3, f64), at: Vec3| (sum + outer(at - centre, at - centre).as_dmat3(), count + 1.0);
        let (sum, count) = solid.fold((DMat3::ZERO, 0.0), add);
        (count > 0.0).then(|| (sum / count).as_mat3() + Mat3::IDENTITY * (self.cell_width().powi(2) / 12.0))
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.samples.fingerprint, u64::from(self.samples.is_blocky)]);
        hash.add(&self.samples.window);
        hash.add(&[self.samples.threshold]);
        hash.add(&self.to_world.to_cols_array());
    }
}
