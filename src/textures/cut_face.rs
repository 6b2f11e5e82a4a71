//! The colour of a cut face: a model's main colour, as fruit jelly would have it.

use std::collections::BTreeMap;

use image::RgbaImage;

/// Hues of skin, wood and fur become amber, and those of meat become bubblegum, so that a cut never looks like flesh.
/// They are in degrees: where each range ends, and what it becomes.
const RED_FROM: f32 = 335.0;
const RED_UNTIL: f32 = 14.0;
const SKIN_UNTIL: f32 = 44.0;
const BUBBLEGUM: f32 = 318.0;
const BUBBLEGUM_SATURATION: f32 = 0.36;
const AMBER: f32 = 44.0;
/// A colour with less saturation than this has no hue to speak of, and becomes the pale blue of ice.
const GREY: f32 = 0.12;
const ICE: f32 = 195.0;
const ICE_SATURATION: f32 = 0.3;
const LEAST_SATURATION: f32 = 0.62;
const LEAST_VALUE: f32 = 0.85;

pub(super) fn jelly_colour(colour: [u8; 3]) -> [u8; 3] {
    let (hue, saturation, value) = to_hsv(colour.map(|channel| f32::from(channel) / 255.0));
    let (hue, saturation) = match hue {
        _ if saturation < GREY => (ICE, ICE_SATURATION),
        ..RED_UNTIL | RED_FROM.. => (BUBBLEGUM, BUBBLEGUM_SATURATION),
        ..SKIN_UNTIL => (AMBER, 0.9),
        _ => (hue, saturation.max(LEAST_SATURATION)),
    };
    let value = value.max(LEAST_VALUE);
    [5.0, 3.0, 1.0].map(|phase: f32| {
        let sector = (phase + hue / 60.0) % 6.0;
        (255.0 * value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))).round() as u8
    })
}

fn to_hsv([red, green, blue]: [f32; 3]) -> (f32, f32, f32) {
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let range = (most - least).max(f32::EPSILON);
    let sector = match most {
        _ if most == red => (green - blue) / range,
        _ if most == green => 2.0 + (blue - red) / range,
        _ => 4.0 + (red - green) / range,
    };
    ((60.0 * sector).rem_euclid(360.0), (most - least) / most.max(f32::EPSILON), most)
}

/// The first texel of the commonest shade, among those that show.
pub(super) fn commonest_colour(image: &RgbaImage) -> [u8; 3] {
    /// Channels that agree but for this many low bits are one shade.
    const SHADE_BITS: u8 = 6;
    let mut shades: BTreeMap<[u8; 3], (usize, [u8; 3])> = BTreeMap::new();
    for [red, green, blue, _] in image.pixels().map(|texel| texel.0).filter(|texel| texel[3] > 0) {
        let colour = [red, green, blue];
        shades.entry(colour.map(|channel| channel >> SHADE_BITS)).or_insert((0, colour)).0 += 1;
    }
    shades.into_values().max().unwrap_or_default().1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_a_cool_hue_and_is_never_the_colour_of_flesh() {
        let hue_of = |colour: [u8; 3]| to_hsv(colour.map(|channel| f32::from(channel) / 255.0)).0;
        for colour in [[40, 160, 60], [20, 40, 120], [150, 60, 200]] {
            assert!((hue_of(jelly_colour(colour)) - hue_of(colour)).abs() < 1.0);
        }
        for colour in [[240, 160, 165], [200, 20, 20], [232, 184, 142], [110, 70, 40], [255, 255, 255], [0, 0, 0]] {
            assert!((43.0..320.0).contains(&hue_of(jelly_colour(colour))), "{colour:?}");
        }
    }
}
