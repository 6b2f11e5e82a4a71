//! A GIF's palette, and the mapping of pixels to it.
//!
//! The colours come from splitting whichever group of sampled colours has the most variance, then from Lloyd's
//! algorithm. Up to 255 colours are kept exactly. A pixel's index depends only on its colour and its position, so a
//! still pixel cannot flicker.

use glam::Vec3;
use image::RgbaImage;

/// The index of the transparent entry, which no colour shares.
pub(super) const CLEAR: u8 = 255;
const COLOUR_COUNT: usize = CLEAR as usize;
/// How much an error in red, green and blue shows.
const VISIBILITY: Vec3 = Vec3::new(0.9, 1.2, 0.7);
/// Colours are thinned to about this many before they are grouped.
const MAX_SWATCH_COUNT: usize = 30_000;
const LLOYD_ROUNDS: usize = 3;
/// Only entries this close are mixed. That hides the bands in a sky, and keeps grain out of flat texels.
const DITHER_REACH: f32 = 12.0;
/// How much the grain of a mix shows, beside an error in its average.
const GRAIN_VISIBILITY: f32 = 0.05;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
const CACHE_BITS: u32 = 18;

pub(super) struct Palette {
    /// Scaled by `VISIBILITY`.
    colours: Vec<Vec3>,
    /// Recently met colours, by a hash.
    cache: Vec<Option<([u8; 3], Mix)>>,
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
    pub(super) fn of(samples: &[RgbaImage]) -> Self {
        let swatches = swatches(samples);
        let mut colours = split(swatches.clone());
        for _ in 0..LLOYD_ROUNDS {
            let mut groups = vec![Vec::new(); colours.len()];
            for swatch in &swatches {
                groups[nearest(&colours, swatch.colour)].push(*swatch);
            }
            colours = groups.iter().filter(|group| !group.is_empty()).map(|group| mean(group)).collect();
        }
        let colours = colours.into_iter().map(|colour| scaled(unscaled(colour))).collect();
        Self { colours, cache: vec![None; 1 << CACHE_BITS] }
    }

    /// Red, green and blue for each of the 256 entries.
    pub(super) fn table(&self) -> Vec<u8> {
        let mut table: Vec<_> = self.colours.iter().copied().flat_map(unscaled).collect();
        table.resize(256 * 3, 255);
        table
    }

    pub(super) fn indices(&mut self, image: &RgbaImage) -> Vec<u8> {
        let index = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
            let Some(colour) = opaque(pixel) else { return CLEAR };
            let mix = self.cached_mix(colour);
            if BAYER[y as usize % 4][x as usize % 4] < mix.share { mix.other } else { mix.nearest }
        };
        image.enumerate_pixels().map(index).collect()
    }

    fn cached_mix(&mut self, colour: [u8; 3]) -> Mix {
        let hash = u32::from_le_bytes([colour[0], colour[1], colour[2], 0]).wrapping_mul(0x9E37_79B1);
        let slot = &mut self.cache[(hash >> (32 - CACHE_BITS)) as usize];
        match *slot {
            Some((cached, mix)) if cached == colour => mix,
            _ => slot.insert((colour, mix(&self.colours, scaled(colour)))).1,
        }
    }
}

fn opaque(pixel: &image::Rgba<u8>) -> Option<[u8; 3]> {
    let [red, green, blue, alpha] = pixel.0;
    (alpha >= 128).then_some([red, green, blue])
}

fn scaled(colour: [u8; 3]) -> Vec3 {
    Vec3::from(colour.map(f32::from)) * VISIBILITY
}

fn unscaled(colour: Vec3) -> [u8; 3] {
    (colour / VISIBILITY).round().to_array().map(|channel| channel as u8)
}

/// The distinct colours, weighted by the root of their counts so that a flower is not lost to the sky.
fn swatches(samples: &[RgbaImage]) -> Vec<Swatch> {
    let mut pixels: Vec<_> = samples.iter().flat_map(RgbaImage::pixels).filter_map(opaque).collect();
    if pixels.is_empty() {
        pixels.push([0; 3]);
    }
    pixels.sort_unstable_by_key(|&[red, green, blue]| u32::from_be_bytes([0, red, green, blue]));
    let runs: Vec<_> = pixels.chunk_by(PartialEq::eq).collect();
    // A rare colour is kept only now and then, and stands for those that were passed over.
    let stride = runs.len().div_ceil(MAX_SWATCH_COUNT);
    let swatch = |(index, run): (usize, &&[[u8; 3]])| {
        let weight = (run.len() as f32).sqrt();
        let is_kept = weight >= stride as f32 || index % stride < weight as usize;
        is_kept.then(|| Swatch { colour: scaled(run[0]), weight: weight.max(stride as f32) })
    };
    runs.iter().enumerate().filter_map(swatch).collect()
}

fn mean(group: &[Swatch]) -> Vec3 {
    let sum: Vec3 = group.iter().map(|swatch| swatch.colour * swatch.weight).sum();
    sum / group.iter().map(|swatch| swatch.weight).sum::<f32>()
}

/// The means of as many groups as the palette has room for.
fn split(swatches: Vec<Swatch>) -> Vec<Vec3> {
    let with_variance = |group: Vec<Swatch>| {
        let centre = mean(&group);
        let variance: Vec3 = group.iter().map(|swatch| (swatch.colour - centre).map(|d| d * d) * swatch.weight).sum();
        (group, variance)
    };
    let mut groups = vec![with_variance(swatches)];
    while groups.len() < COLOUR_COUNT {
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

fn nearest(colours: &[Vec3], colour: Vec3) -> usize {
    // Floats that are not negative sort as their bits do.
    (0..colours.len()).min_by_key(|&index| colours[index].distance_squared(colour).to_bits()).unwrap_or(0)
}

/// The nearest entry, and the neighbour of it that best makes up the difference.
fn mix(colours: &[Vec3], colour: Vec3) -> Mix {
    let nearest = nearest(colours, colour);
    let error = colour - colours[nearest];
    let mut best = Mix { nearest: nearest as u8, other: nearest as u8, share: 0 };
    // A mix costs bytes, so it has to remove most of the error.
    let mut least = error.length_squared() / 4.0;
    for (other, step) in colours.iter().map(|other| *other - colours[nearest]).enumerate() {
        if other != nearest && step.length_squared() < DITHER_REACH * DITHER_REACH {
            let share = (error.dot(step) / step.length_squared()).max(0.0);
            let grain = share * (1.0 - share) * step.length_squared();
            let remaining = (error - step * share).length_squared() + GRAIN_VISIBILITY * grain;
            if remaining < least {
                least = remaining;
                best = Mix { other: other as u8, share: (share * 16.0).round() as u8, ..best };
            }
        }
    }
    best
}
