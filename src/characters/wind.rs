//! The wind: the same everywhere, and gusting with time.

use std::f64::consts::TAU;

use glam::Vec3;

use super::TICK_RATE;
use crate::physics::rotation;

/// The periods, in seconds, and the weights of the waves that make up the gusts. The periods share no small multiple.
const SURGES: [(f64, f32); 3] = [(5.3, 0.5), (2.3, 0.3), (0.97, 0.2)];
const VEERS: [(f64, f32); 2] = [(7.1, 0.6), (1.9, 0.4)];
/// How far the strongest gusts turn the wind, in degrees.
const MAX_VEER: f32 = 35.0;

parameters! {
    /// The wind that blows on all cloth.
    struct WindSettings {
        /// How fast the air moves, on average. 0 is still air.
        #[schemars(title = "Wind speed", range(min = 0.0, max = 20.0), extend("unit" = "blocks/s"))]
        speed: f32 = 1.8,
        /// Where the wind blows to: 0 is +Z and 90 is +X.
        #[schemars(title = "Direction", range(min = -360.0, max = 360.0), extend("unit" = "°"))]
        direction: f32 = 160.0,
        /// How much the wind surges and veers. At 0 it is steady; at 1 it swings between a lull and twice its speed.
        #[schemars(title = "Gusts", range(min = 0.0, max = 1.0), extend("unit" = ""))]
        gusts: f32 = 0.5,
    }
}

impl WindSettings {
    /// The air's velocity at a tick.
    pub(crate) fn velocity(&self, tick: u64) -> Vec3 {
        let seconds = tick as f64 / f64::from(TICK_RATE);
        let wave = |&(period, weight): &(f64, f32)| weight * libm::sin(TAU * seconds / period) as f32;
        let gust = |waves: &[(f64, f32)]| self.gusts * waves.iter().map(wave).sum::<f32>();
        let direction = self.direction + MAX_VEER * gust(&VEERS);
        rotation::about(Vec3::Y, direction.to_radians()) * Vec3::Z * self.speed * (1.0 + gust(&SURGES))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gusts_vary_about_the_steady_wind() {
        let steady = WindSettings { speed: 4.0, direction: 90.0, gusts: 0.0 };
        assert!(steady.velocity(123).abs_diff_eq(4.0 * Vec3::X, 1e-5));

        let gusty = WindSettings { gusts: 1.0, ..steady };
        let speeds: Vec<f32> = (0..6000).map(|tick| gusty.velocity(tick).length()).collect();
        assert!((speeds.iter().sum::<f32>() / 6000.0 - 4.0).abs() < 0.1);
        assert!(speeds.iter().any(|&speed| speed < 1.0) && speeds.iter().any(|&speed| speed > 7.0));
    }
}
