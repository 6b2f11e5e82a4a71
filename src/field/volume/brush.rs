//! One touch of a sculpting brush.
//!
//! Each sample under it moves a share of the way to a target: the top of the volume's range, the bottom, or the mean
//! of its neighbours. So it works in any units, and never makes a sample that is not finite.

use glam::{UVec3, Vec3};

use super::{Change, Samples};
use crate::field::Brick;

/// The share of the way that the middle of a dab goes at full strength, when it adds or carves.
const FLOW: f32 = 0.6;
/// The targets lie at least this share of the range from the threshold, so that a brush works at either end of it.
const HEADROOM: f32 = 0.1;
/// Smoothing averages over this share of the radius each way, up to a number of samples.
const BLUR_SHARE: f32 = 0.25;
const WIDEST_BLUR: u32 = 4;

choices! {
    enum Tool {
        /// Builds the surface up.
        Add,
        /// Digs into it.
        Carve,
        /// Evens it out.
        Smooth,
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dab {
    pub(crate) tool: Tool,
    /// Sample i lies at i.
    pub(crate) centre: Vec3,
    /// In samples of the finest axis. The brush is round in space, whatever the spacing.
    pub(crate) radius: f32,
    /// From 0 to 1.
    pub(crate) strength: f32,
    pub(crate) threshold: f32,
    pub(crate) range: [f32; 2],
}

impl Dab {
    fn reach(&self, samples: &Samples) -> Vec3 {
        self.radius * (samples.spacing.min_element() / samples.spacing)
    }

    /// 1 at its middle, falling to 0 at its edge.
    #[inline]
    pub(super) fn nearness(&self, cell: UVec3, samples: &Samples) -> f32 {
        1.0 - ((cell.as_vec3() - self.centre) * self.reach(samples).recip()).length_squared()
    }

    /// The samples that it may change. There are none if it misses the volume.
    pub(crate) fn region(&self, samples: &Samples) -> Option<Brick> {
        let (reach, size) = (self.reach(samples), samples.size.as_vec3());
        let [min, max] = [(self.centre - reach).ceil(), (self.centre + reach).floor() + 1.0]
            .map(|corner| corner.clamp(Vec3::ZERO, size).as_uvec3());
        Some(Brick { min, max }).filter(|region| region.cell_count() > 0)
    }

    /// `region` is its own [`Self::region`].
    pub(crate) fn apply(&self, region: Brick, samples: &mut Samples) -> Change {
        let [low, high] = self.targets();
        let finite = |value: f32| if value.is_nan() { low } else { value.clamp(low, high) };
        let means = (self.tool == Tool::Smooth).then(|| self.blur(region, samples, finite));
        let mut values = samples.copy(region);
        for ((first, _), row) in samples.rows(region).zip(values.chunks_exact_mut(region.size().x as usize)) {
            for (value, cell) in row.iter_mut().zip((0..).map(|x| first + UVec3::X * x)) {
                let nearness = self.nearness(cell, samples);
                let (target, flow) = match &means {
                    _ if nearness <= 0.0 => continue,
                    Some((corner, means)) => (means.get(cell - *corner), 1.0),
                    None => (if self.tool == Tool::Add { high } else { low }, FLOW),
                };
                let (old, share) = (finite(*value), self.strength * flow * nearness * nearness);
                // What was beyond the targets already, such as a carved NaN, keeps its value.
                if old != target {
                    *value = finite(old * (1.0 - share) + target * share);
                }
            }
        }
        let mut change = Change::default();
        samples.swap(region, &mut values, &mut change);
        change
    }

    fn targets(&self) -> [f32; 2] {
        let [low, high] = self.range;
        let span = if low < high { high * HEADROOM - low * HEADROOM } else { 1.0 };
        let gap = span.max(self.threshold.abs() * 1e-3);
        [low.min(self.threshold - gap).max(f32::MIN), high.max(self.threshold + gap).min(f32::MAX)]
    }

    /// The means of the samples' neighbourhoods over a box round `region`, and that box's lowest corner.
    pub(super) fn blur(&self, region: Brick, samples: &Samples, finite: impl Fn(f32) -> f32) -> (UVec3, Samples) {
        let widths = (self.reach(samples) * BLUR_SHARE).as_uvec3().clamp(UVec3::ONE, UVec3::splat(WIDEST_BLUR));
        let padded = Brick { min: region.min.saturating_sub(widths), max: (region.max + widths).min(samples.size) };
        let (size, mut values) = (padded.size(), samples.copy(padded));
        values.iter_mut().for_each(|value| *value = finite(*value));
        for (axis, stride) in [1, size.x as usize, (size.x * size.y) as usize].into_iter().enumerate() {
            let (length, width) = (size[axis] as usize, widths[axis] as usize);
            let mean = |index: usize| {
                let along = index / stride % length;
                let neighbours = along.saturating_sub(width)..length.min(along + width + 1);
                let sum: f64 =
                    neighbours.clone().map(|at| f64::from(values[index - along * stride + at * stride])).sum();
                (sum / neighbours.len() as f64) as f32
            };
            values = (0..values.len()).map(mean).collect();
        }
        (padded.min, Samples { size, spacing: samples.spacing, values })
    }
}
