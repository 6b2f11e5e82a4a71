//! The sun's place and the colours of the light, by the hour. All colours are linear.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};

/// The sun's path leans this far from overhead, towards +Z, in radians.
const TILT: f32 = 0.5;
/// A summer's day: the sun is this much higher than at an equinox, and rises and sets towards -Z.
const SUMMER: Vec3 = vec3(0.0, 0.14, -0.12);
/// The height of the sun, from -1 to 1, at which the moon takes over the shadows. Neither gives any light there.
const HANDOVER: f32 = -0.06;
/// Shadows are cast from no lower than this, or they would be longer than the shadow map.
const LOWEST_KEY: f32 = 0.27;
/// Without air, the sunlight is this many times as strong.
const AIRLESS_KEY: f32 = 1.15;
/// The same for the light in the shadows.
const AIRLESS_AMBIENT: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Palette {
    pub(super) zenith: Vec3,
    pub(super) horizon: Vec3,
    /// Added to the sky on the sun's side.
    pub(super) afterglow: Vec3,
    pub(super) ambient: Vec3,
    /// The light of the sun or the moon.
    pub(super) key: Vec3,
    pub(super) starlight: f32,
}

/// By the height of the sun: night, twilight, the golden hour and day. By day the ambient and the key light add up to
/// white on what faces the sky.
const PALETTES: [(f32, Palette); 4] = [
    (
        -0.25,
        Palette {
            zenith: vec3(0.002, 0.004, 0.018),
            horizon: vec3(0.012, 0.022, 0.06),
            afterglow: Vec3::ZERO,
            ambient: vec3(0.035, 0.05, 0.115),
            key: vec3(0.06, 0.09, 0.17),
            starlight: 1.0,
        },
    ),
    (
        HANDOVER,
        Palette {
            zenith: vec3(0.015, 0.025, 0.11),
            horizon: vec3(0.11, 0.085, 0.21),
            afterglow: vec3(0.6, 0.13, 0.04),
            ambient: vec3(0.105, 0.115, 0.23),
            key: Vec3::ZERO,
            starlight: 0.3,
        },
    ),
    (
        0.12,
        Palette {
            zenith: vec3(0.04, 0.09, 0.33),
            horizon: vec3(0.26, 0.22, 0.38),
            afterglow: vec3(0.85, 0.32, 0.02),
            ambient: vec3(0.2, 0.225, 0.37),
            key: vec3(1.35, 0.72, 0.26),
            starlight: 0.0,
        },
    ),
    (
        0.5,
        Palette {
            zenith: vec3(0.09, 0.26, 0.85),
            horizon: vec3(0.52, 0.69, 0.92),
            afterglow: vec3(0.05, 0.03, 0.0),
            ambient: vec3(0.33, 0.39, 0.52),
            key: vec3(0.76, 0.68, 0.50),
            starlight: 0.0,
        },
    ),
];

pub(super) struct Daylight {
    /// Towards the sun, which rises at +X.
    pub(super) sun: Vec3,
    /// Towards whichever of the sun and the moon casts the shadows.
    pub(super) key_direction: Vec3,
    pub(super) palette: Palette,
}

impl Daylight {
    pub(super) fn at(hour: f32) -> Self {
        let (rise, east) = ((hour - 6.0) / 12.0 * PI).sin_cos();
        let sun = (vec3(east, rise * TILT.cos(), rise * TILT.sin()) + SUMMER).normalize();
        let key = if sun.y > HANDOVER { sun } else { -sun };
        let next = PALETTES.partition_point(|&(height, _)| height < sun.y).clamp(1, PALETTES.len() - 1);
        let [(low, from), (high, to)] = [PALETTES[next - 1], PALETTES[next]];
        let palette = from.towards(&to, ((sun.y - low) / (high - low)).clamp(0.0, 1.0));
        Self { sun, key_direction: key.with_y(key.y.max(LOWEST_KEY)).normalize(), palette }
    }

    /// The same light from a side that is `degrees` further round.
    pub(super) fn turned(self, degrees: f32) -> Self {
        let turn = Quat::from_rotation_y(degrees.to_radians());
        Self { sun: turn * self.sun, key_direction: turn * self.key_direction, ..self }
    }
}

impl Palette {
    /// With no air to colour it, the light is white and the sky is black.
    pub(super) fn airless(self) -> Self {
        Self {
            zenith: Vec3::ZERO,
            horizon: Vec3::ZERO,
            afterglow: Vec3::ZERO,
            ambient: Vec3::splat(self.ambient.y * AIRLESS_AMBIENT),
            key: Vec3::splat(self.key.max_element() * AIRLESS_KEY),
            starlight: 1.0,
        }
    }

    fn towards(&self, other: &Self, share: f32) -> Self {
        Self {
            zenith: self.zenith.lerp(other.zenith, share),
            horizon: self.horizon.lerp(other.horizon, share),
            afterglow: self.afterglow.lerp(other.afterglow, share),
            ambient: self.ambient.lerp(other.ambient, share),
            key: self.key.lerp(other.key, share),
            starlight: self.starlight + (other.starlight - self.starlight) * share,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_light_never_jumps_as_the_hours_pass() {
        let light = |minute: u32| {
            let Daylight { key_direction, palette, .. } = Daylight::at(minute as f32 / 60.0);
            [key_direction * palette.key.length(), palette.ambient, palette.horizon, palette.afterglow]
        };
        for minute in 0..=24 * 60 {
            let steps = light(minute).into_iter().zip(light((minute + 1) % (24 * 60))).map(|(a, b)| a.distance(b));
            assert!(steps.fold(0.0, f32::max) < 0.04, "at minute {minute}");
        }
    }
}
