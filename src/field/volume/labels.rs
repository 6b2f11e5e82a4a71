//! Label maps: volumes whose samples name the segment that they belong to, with 0 for none.
//!
//! Labels are names and not amounts, so nothing lies between two of them. A label map is therefore meshed through a
//! mask of ones and zeros, and a brush sets whole labels.

use std::collections::{BTreeMap, BTreeSet};

use glam::UVec3;
use rayon::prelude::*;

use super::{Change, Dab, Samples, Tool};
use crate::field::Brick;
use crate::limits::OutOfMemory;

/// The level at which a mask's surface lies, halfway between its samples.
pub(crate) const MASK_THRESHOLD: f32 = 0.5;
/// The greatest whole number that a sample holds exactly.
pub(crate) const GREATEST_LABEL: u32 = 1 << f32::MANTISSA_DIGITS;
const MOST_LABELS: usize = 4096;
/// A value lies in patches when at least this share of its labelled neighbours have it too. The noise of a scan and
/// the soft edge of a shape keep their values well below it.
const LEAST_EVENNESS: f64 = 0.7;
/// Evenness is measured on about this many rows.
const MEASURED_ROWS: usize = 1 << 12;
/// How far a brush tips the balance of a sample's neighbours at its middle: at no strength, and at full strength.
const PUSH: [f32; 2] = [0.2, 0.5];

impl Samples {
    /// The labels other than 0, in order, if it looks like a label map or `is_declared` one.
    pub(crate) fn labels(&self, is_declared: bool) -> Option<Vec<u32>> {
        if !is_declared && !self.is_patchwork() {
            return None;
        }
        let in_layer = |layer: &[f32]| {
            let mut labels = BTreeSet::new();
            for run in layer.chunk_by(|a, b| a == b) {
                let label = run[0] as u32;
                labels.insert(Some(label).filter(|&label| label as f32 == run[0] && label <= GREATEST_LABEL)?);
            }
            Some(labels)
        };
        let layers = self.values.par_chunks((self.size.x * self.size.y) as usize).map(in_layer);
        let mut labels = layers.try_reduce(BTreeSet::new, |mut all, mut more| {
            all.append(&mut more);
            (all.len() <= MOST_LABELS).then_some(all)
        })?;
        (labels.remove(&0) || is_declared).then(|| labels.into_iter().collect())
    }

    /// Whether at least half of the values that it uses, other than 0, lie in patches.
    fn is_patchwork(&self) -> bool {
        // For each value, how many of its neighbours are equal to it, and how many are labelled.
        let mut counts = BTreeMap::<u32, (u32, u32)>::new();
        // An odd step does not keep landing on the same row of each layer.
        let step = ((self.size.y * self.size.z) as usize / MEASURED_ROWS) | 1;
        for (first, _) in self.rows(self.whole()).step_by(step) {
            for cell in (0..self.size.x).map(|x| first.with_x(x)).filter(|&cell| self.get(cell) != 0.0) {
                let (equal_count, labelled_count) = counts.entry(self.get(cell).to_bits()).or_default();
                let neighbours = UVec3::AXES.into_iter().map(|axis| cell + axis).filter(|at| at.cmplt(self.size).all());
                for neighbour in neighbours.map(|at| self.get(at)).filter(|&value| value != 0.0) {
                    *labelled_count += 1;
                    *equal_count += u32::from(neighbour == self.get(cell));
                }
            }
            if counts.len() > MOST_LABELS {
                return false;
            }
        }
        let is_even =
            |&&(equal, labelled): &&(u32, u32)| equal > 0 && f64::from(equal) >= LEAST_EVENNESS * f64::from(labelled);
        2 * counts.values().filter(is_even).count() >= counts.len()
    }
}

/// Ones where a label map has the chosen label, and zeros elsewhere.
#[derive(Clone, Debug)]
pub(crate) struct Mask {
    /// 0 stands for every label.
    label: u32,
    pub(crate) samples: Samples,
}

impl AsRef<[f32]> for Mask {
    fn as_ref(&self) -> &[f32] {
        &self.samples.values
    }
}

impl Mask {
    pub(crate) fn new(labels: &Samples, label: u32) -> Result<Self, OutOfMemory> {
        let mut mask = Self { label, samples: Samples::zeroed(labels.size, labels.spacing)? };
        mask.follow(labels, labels.whole());
        Ok(mask)
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.samples.values.contains(&1.0)
    }

    /// Catches up with a change to the labels in `region`.
    pub(crate) fn follow(&mut self, labels: &Samples, region: Brick) {
        let chosen = self.label as f32;
        for (_, row) in labels.rows(region) {
            for (mark, &label) in self.samples.values[row.clone()].iter_mut().zip(&labels.values[row]) {
                *mark = f32::from(if chosen == 0.0 { label > 0.0 } else { label == chosen });
            }
        }
    }

    /// Sculpts the label map by what the mask shows: a sample goes by the balance of its neighbours, which the brush
    /// tips. Labels that are hidden are never changed.
    pub(crate) fn paint(&self, dab: Dab, region: Brick, labels: &mut Samples) -> Change {
        let (corner, balances) = dab.blur(region, &self.samples, |mark| mark);
        let cells =
            || labels.rows(region).flat_map(|(first, row)| (0..row.len() as u32).map(move |x| first + UVec3::X * x));
        let is_shown = |cell: UVec3| self.samples.get(cell) >= MASK_THRESHOLD;
        let distance = |cell: &UVec3| cell.as_vec3().distance_squared(dab.centre);
        let nearest = cells().filter(|&cell| is_shown(cell)).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let paint = nearest.map_or(self.label.max(1) as f32, |cell| labels.get(cell));
        let push = PUSH[0] + (PUSH[1] - PUSH[0]) * dab.strength;

        let painted = |cell: UVec3| {
            let (label, nearness, balance) =
                (labels.get(cell), dab.nearness(cell, labels), balances.get(cell - corner));
            let should_show = match dab.tool {
                _ if nearness <= 0.0 => return label,
                Tool::Add => is_shown(cell) || balance + push * nearness >= MASK_THRESHOLD,
                Tool::Carve => is_shown(cell) && balance - push * nearness > MASK_THRESHOLD,
                Tool::Smooth => balance >= MASK_THRESHOLD,
            };
            match should_show {
                true if label == 0.0 => paint,
                false if is_shown(cell) => 0.0,
                _ => label,
            }
        };
        let (mut values, mut change): (Vec<f32>, _) = (cells().map(painted).collect(), Change::default());
        labels.swap(region, &mut values, &mut change);
        change
    }
}
