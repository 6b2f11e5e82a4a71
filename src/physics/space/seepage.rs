//! The pressure under a body that stands on the bottom of a liquid.
//!
//! Real liquid would seep in there, and lift the body. Particles are too large to, so that pressure is read from how they
//! press on the body's sides.

use glam::Vec3;

use super::solver::Row;
use crate::physics::contact::Seepage;

/// The sides are read over this many spacings of their height, from the lowest particle that lies against them.
const BAND: f32 = 2.0;
/// A side's normal is within this sine of level.
const SIDE_SLOPE: f32 = 0.5;

/// `rows` are the contacts of a liquid with one skin, over a time `dt`. Its particles are `spacing` apart.
pub(super) fn find(rows: &[Row], spacing: f32, up: Vec3, dt: f32) -> Option<Seepage> {
    let height = |row: &Row| row.anchor.position.dot(up);
    let is_on_side = |row: &&Row| Vec3::from(row.normal).dot(up).abs() < SIDE_SLOPE;
    let lowest = rows.iter().filter(is_on_side).map(height).reduce(f32::min)?;
    let mut seepage = Seepage { spacing, squeeze: 0.0, lift: 0.0 };
    for row in rows.iter().filter(|row| height(row) < lowest + BAND * spacing) {
        let force = Vec3::from(row.normal) * (-row.total_pushing / dt);
        seepage.squeeze += force.reject_from_normalized(up).length() / ((BAND + 0.5) * spacing);
        seepage.lift += force.dot(up).max(0.0);
    }
    Some(seepage)
}
