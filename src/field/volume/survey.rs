//! What is worth knowing about a volume's samples as a whole.

use rayon::prelude::*;

use super::{Samples, fingerprint};

const BIN_COUNT: usize = 128;
/// Air is -1000 on a CT's scale, and nothing is thinner. Scanners fill the corners of each slice with -2000 or less.
const HIGHEST_PADDING: f32 = -1500.0;
/// Padding fills at least one sample in this many.
const RAREST_PADDING: usize = 100;
const SAMPLES_PER_TASK: usize = 1 << 18;

#[derive(Clone, Debug)]
pub(crate) struct Survey {
    /// The least and the greatest finite sample, or 0 and 1 if there is none.
    pub(crate) range: [f32; 2],
    /// How many finite samples are in each equal share of the range.
    pub(crate) histogram: [u32; BIN_COUNT],
    pub(crate) fingerprint: u64,
}

impl Survey {
    pub(crate) fn of(samples: &Samples) -> Self {
        Self::above(samples, f32::NEG_INFINITY)
    }

    /// Of the finite samples above `floor`.
    fn above(samples: &Samples, floor: f32) -> Self {
        let range @ [low, high] = finite_range(&samples.values, floor);
        let bins_per_unit = BIN_COUNT as f64 / (f64::from(high) - f64::from(low));
        let empty = || Self { range, histogram: [0; BIN_COUNT], fingerprint: 0 };
        let survey = |(task, values): (usize, &[f32])| {
            let mut part = Self { fingerprint: fingerprint(task * SAMPLES_PER_TASK, values), ..empty() };
            // Most of a volume is runs of one value, which would all wait on the same counter.
            for run in values.chunk_by(|a, b| a == b).filter(|run| run[0].is_finite() && run[0] > floor) {
                let bin = ((f64::from(run[0]) - f64::from(low)) * bins_per_unit) as usize;
                part.histogram[bin.min(BIN_COUNT - 1)] += run.len() as u32;
            }
            part
        };
        samples.values.par_chunks(SAMPLES_PER_TASK).enumerate().map(survey).reduce(empty, |a, b| Self {
            range,
            histogram: std::array::from_fn(|bin| a.histogram[bin] + b.histogram[bin]),
            fingerprint: a.fingerprint.wrapping_add(b.fingerprint),
        })
    }

    /// The level at which `samples`, which it surveyed, show their subject. A CT's padding has no say in it.
    pub(crate) fn natural_threshold(&self, samples: &Samples) -> f32 {
        let unpadded = padding(&samples.values).map(|padding| Self::above(samples, padding));
        let has_two_groups = |survey: &Self| survey.histogram.iter().filter(|&&count| count > 0).count() > 1;
        unpadded.filter(has_two_groups).as_ref().unwrap_or(self).best_split()
    }

    /// The level that best parts the samples into two groups (Otsu, 1979): the middle one, where several do.
    fn best_split(&self) -> f32 {
        let moments = |bins: std::ops::Range<usize>| {
            let counts = bins.map(|bin| (f64::from(self.histogram[bin]), bin as f64));
            counts.fold((0.0, 0.0), |(total, sum), (count, bin)| (total + count, sum + count * bin))
        };
        let separation = |split: usize| {
            let ((below, low_sum), (above, high_sum)) = (moments(0..split), moments(split..BIN_COUNT));
            (below * above * (high_sum / above - low_sum / below).powi(2)).max(0.0)
        };
        let best = (1..BIN_COUNT).map(separation).fold(0.0, f64::max);
        let splits: Vec<usize> = (1..BIN_COUNT).filter(|&split| separation(split) == best).collect();
        let share = splits[splits.len() / 2] as f64 / BIN_COUNT as f64;
        (f64::from(self.range[0]) * (1.0 - share) + f64::from(self.range[1]) * share) as f32
    }
}

/// The value with which a scanner has padded its slices, if there is one. Resampling may leave a few samples below it,
/// so it is found by its long runs.
fn padding(values: &[f32]) -> Option<f32> {
    let runs = values.par_chunks(SAMPLES_PER_TASK).flat_map_iter(|values| values.chunk_by(|a, b| a == b));
    let padding = runs.filter(|run| run[0].is_finite() && run[0] <= HIGHEST_PADDING).max_by_key(|run| run.len())?[0];
    (values.par_iter().filter(|&&value| value == padding).count() >= values.len() / RAREST_PADDING).then_some(padding)
}

fn finite_range(values: &[f32], floor: f32) -> [f32; 2] {
    const NONE: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];
    let widen = |[low, high]: [f32; 2], &value: &f32| match value {
        _ if (low..=high).contains(&value) || !value.is_finite() || value <= floor => [low, high],
        _ => [low.min(value), high.max(value)],
    };
    let parts = values.par_chunks(SAMPLES_PER_TASK).map(|values| values.iter().fold(NONE, widen));
    let range = parts.reduce(|| NONE, |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    if range == NONE { [0.0, 1.0] } else { range }
}
