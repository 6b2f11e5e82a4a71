//! A GIF's palette, and the mapping of pixels to it.
//!
//! Most entries come from splitting whichever group of the frames' colours has the most variance, then from Lloyd's
//! algorithm. The rest go to the colours that those serve worst, however rare, so that neither a flower nor a flash in
//! one frame is lost to the sky. Up to 255 colours are kept exactly. A pixel's index depends only on its colour and its
//! position, so a still pixel cannot flicker.

use std::collections::BTreeMap;

use glam::Vec3;
use image::RgbaImage;

use super::colour_table::ColourTable;
use super::frame_spool::is_opaque;

/// The index of the transparent entry, which no colour shares.
pub(super) const CLEAR: u8 = 255;
const COLOUR_COUNT: usize = CLEAR as usize;
/// How much an error in red, green and blue shows.
const VISIBILITY: Vec3 = Vec3::new(0.9, 1.2, 0.7);
/// Neighbouring colours are merged until there are at most this many to group.
const MAX_SWATCH_COUNT: usize = 30_000;
const LLOYD_ROUNDS: usize = 3;
/// How many entries are kept for rare colours. With 32 or 56, both the mean error and the worst are much the same.
const RARE_COLOUR_COUNT: usize = 48;
/// Only entries this close are mixed. That hides the bands in a sky, and keeps grain out of flat texels.
const DITHER_REACH: f32 = 12.0;
/// How much the grain of a mix shows, beside an error in its average.
const GRAIN_VISIBILITY: f32 = 0.05;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Every colour of an animation, with the number of pixels that have it.
#[derive(Default)]
pub(super) struct Histogram(ColourTable<u64>);

impl Histogram {
    pub(super) fn add(&mut self, frame: &RgbaImage) {
        for colour in frame.as_chunks().0.iter().copied().filter_map(opaque) {
            *self.0.entry(colour) += 1;
        }
    }

    /// There is always at least one.
    fn swatches(&self) -> Vec<Swatch> {
        let mut binnings = (0..8).map(|dropped_bits| self.merged(dropped_bits));
        let swatches = binnings.find(|swatches| (1..=MAX_SWATCH_COUNT).contains(&swatches.len()));
        swatches.unwrap_or(vec![Swatch { colour: Vec3::ZERO, weight: 1.0 }])
    }

    /// A swatch for all the colours that differ only in this many of each channel's low bits.
    fn merged(&self, dropped_bits: u32) -> Vec<Swatch> {
        let mut bins: BTreeMap<[u8; 3], (Vec3, f32)> = BTreeMap::new();
        for (colour, count) in self.0.iter().filter(|&(_, count)| count > 0) {
            let weight = count as f32;
            let (sum, total) = bins.entry(colour.map(|channel| channel >> dropped_bits)).or_default();
            (*sum, *total) = (*sum + scaled(colour) * weight, *total + weight);
        }
        bins.into_values().map(|(sum, weight)| Swatch { colour: sum / weight, weight }).collect()
    }
}

pub(super) struct Palette {
    /// Scaled by `VISIBILITY`, and sorted by green.
    colours: Vec<Vec3>,
    /// For each entry, those that it may be mixed with.
    neighbours: Vec<Vec<u8>>,
    /// Those of the colours that have been met.
    mixes: ColourTable<Option<Mix>>,
}

/// Two entries that together stand for a colour.
#[derive(Clone, Copy)]
struct Mix {
    nearest: u8,
    other: u8,
    /// How many pixels in sixteen take the other.
    share: u8,
}

#[derive(Clone, Copy)]
struct Swatch {
    colour: Vec3,
    weight: f32,
}

impl Palette {
    pub(super) fn of(histogram: &Histogram) -> Self {
        let swatches = histogram.swatches();
        let colours = match swatches.len() <= COLOUR_COUNT {
            true => swatches.iter().map(|swatch| swatch.colour).collect(),
            false => with_rare_colours(common_colours(&swatches), &swatches),
        };
        let mut colours: Vec<Vec3> = colours.into_iter().map(|colour| scaled(unscaled(colour))).collect();
        sort_by_green(&mut colours);
        let neighbours = (0..colours.len()).map(|entry| neighbours(&colours, entry)).collect();
        Self { colours, neighbours, mixes: ColourTable::default() }
    }

    /// Red, green and blue for each of the 256 entries.
    pub(super) fn table(&self) -> Vec<u8> {
        let mut table: Vec<_> = self.colours.iter().copied().flat_map(unscaled).collect();
        table.resize(256 * 3, 255);
        table
    }

    pub(super) fn indices(&mut self, image: &RgbaImage) -> Vec<u8> {
        let mut indices = Vec::with_capacity(image.pixels().len());
        for (row, thresholds) in image.as_chunks().0.chunks(image.width() as usize).zip(BAYER.iter().cycle()) {
            indices.extend(row.iter().enumerate().map(|(x, &pixel)| self.index(pixel, thresholds[x % 4])));
        }
        indices
    }

    #[inline]
    fn index(&mut self, pixel: [u8; 4], threshold: u8) -> u8 {
        let Some(colour) = opaque(pixel) else { return CLEAR };
        let mix = self.mixes.entry(colour).get_or_insert_with(|| mix(&self.colours, &self.neighbours, scaled(colour)));
        std::hint::select_unpredictable(threshold < mix.share, mix.other, mix.nearest)
    }
}

fn opaque(pixel @ [red, green, blue, _]: [u8; 4]) -> Option<[u8; 3]> {
    is_opaque(pixel).then_some([red, green, blue])
}

fn scaled(colour: [u8; 3]) -> Vec3 {
    Vec3::from(colour.map(f32::from)) * VISIBILITY
}

fn unscaled(colour: Vec3) -> [u8; 3] {
    (colour / VISIBILITY).round().to_array().map(|channel| channel as u8)
}

fn mean(group: &[Swatch]) -> Vec3 {
    let sum: Vec3 = group.iter().map(|swatch| swatch.colour * swatch.weight).sum();
    sum / group.iter().map(|swatch| swatch.weight).sum::<f32>()
}

/// The entries that keep the mean error low.
fn common_colours(swatches: &[Swatch]) -> Vec<Vec3> {
    let mut colours = split(swatches.to_vec(), COLOUR_COUNT - RARE_COLOUR_COUNT);
    for _ in 0..LLOYD_ROUNDS {
        sort_by_green(&mut colours);
        let mut groups = vec![Vec::new(); colours.len()];
        for swatch in swatches {
            groups[nearest(&colours, swatch.colour)].push(*swatch);
        }
        colours = groups.iter().filter(|group| !group.is_empty()).map(|group| mean(group)).collect();
    }
    colours
}

/// Fills the palette up, each time with the colour that is furthest from any entry.
fn with_rare_colours(mut colours: Vec<Vec3>, swatches: &[Swatch]) -> Vec<Vec3> {
    sort_by_green(&mut colours);
    let with_error = |&Swatch { colour, .. }| (colour, colours[nearest(&colours, colour)].distance_squared(colour));
    let mut errors = Vec::from_iter(swatches.iter().map(with_error));
    while colours.len() < COLOUR_COUNT {
        let Some(&(worst, _)) = errors.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        errors.iter_mut().for_each(|(colour, error)| *error = error.min(colour.distance_squared(worst)));
        colours.push(worst);
    }
    colours
}

/// The means of `count` groups.
fn split(swatches: Vec<Swatch>, count: usize) -> Vec<Vec3> {
    let with_variance = |group: Vec<Swatch>| {
        let centre = mean(&group);
        let variance: Vec3 = group.iter().map(|swatch| (swatch.colour - centre).map(|d| d * d) * swatch.weight).sum();
        (group, variance)
    };
    let mut groups = vec![with_variance(swatches)];
    while groups.len() < count {
        let spread = |index: &usize| groups[*index].1.element_sum();
        let divisible = (0..groups.len()).filter(|&index| groups[index].0.len() > 1);
        let Some(widest) = divisible.max_by(|a, b| spread(a).total_cmp(&spread(b))) else { break };
        let (mut low, variance) = groups.swap_remove(widest);
        let (axis, centre) = (variance.max_position(), mean(&low));
        low.sort_by(|a, b| a.colour[axis].total_cmp(&b.colour[axis]));
        let cut = low.partition_point(|swatch| swatch.colour[axis] < centre[axis]).clamp(1, low.len() - 1);
        let high = low.split_off(cut);
        groups.extend([low, high].map(with_variance));
    }
    groups.iter().map(|(group, _)| mean(group)).collect()
}

fn sort_by_green(colours: &mut [Vec3]) {
    colours.sort_by(|a, b| a.y.total_cmp(&b.y));
}

/// The `colours` must be sorted by green. The search goes both ways, until green alone is further off than the best.
fn nearest(colours: &[Vec3], colour: Vec3) -> usize {
    let (mut best, mut least) = (0, f32::MAX);
    let mut may_go_on = |&index: &usize| {
        let way = colours[index] - colour;
        if way.length_squared() < least {
            (best, least) = (index, way.length_squared());
        }
        way.y * way.y < least
    };
    let middle = colours.partition_point(|entry| entry.y < colour.y);
    (middle..colours.len()).take_while(&mut may_go_on).for_each(drop);
    (0..middle).rev().take_while(&mut may_go_on).for_each(drop);
    best
}

fn neighbours(colours: &[Vec3], entry: usize) -> Vec<u8> {
    let is_near = |&other: &usize| other != entry && colours[other].distance(colours[entry]) < DITHER_REACH;
    (0..colours.len()).filter(is_near).map(|other| other as u8).collect()
}

/// The nearest entry, and the neighbour of it that best makes up the difference.
fn mix(colours: &[Vec3], neighbours: &[Vec<u8>], colour: Vec3) -> Mix {
    let nearest = nearest(colours, colour);
    let error = colour - colours[nearest];
    let mut best = Mix { nearest: nearest as u8, other: nearest as u8, share: 0 };
    // A mix costs bytes, so it has to remove most of the error.
    let mut least = error.length_squared() / 4.0;
    for &other in &neighbours[nearest] {
        let step = colours[usize::from(other)] - colours[nearest];
        let share = (error.dot(step) / step.length_squared()).max(0.0);
        let grain = share * (1.0 - share) * step.length_squared();
        let remaining = (error - step * share).length_squared() + GRAIN_VISIBILITY * grain;
        if remaining < least {
            least = remaining;
            best = Mix { other, share: (share * 16.0).round() as u8, ..best };
        }
    }
    best
}
