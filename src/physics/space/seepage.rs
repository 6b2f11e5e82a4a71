//! What a jelly has to know to float as it would in real liquid, where particles jam.
//!
//! Real liquid would seep in under a body that stands on the bottom, and lift it. Particles are too large to, so that
//! pressure is read from how they press on the body's sides. Real liquid would also give way to the least imbalance, but
//! particles under pressure pack as sand does, and hold a body with a friction that grows with that pressure.

use glam::Vec3;

use super::solver::Row;
use crate::physics::contact::{Aabb, Body, Immersion, Seepage};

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

/// `rows` are the contacts of a `liquid` with one skin, over a time `dt`. Liquid that touches no solid is not under pressure.
pub(super) fn immersion(rows: &[Row], liquid: &dyn Body, up: Vec3, dt: f32) -> Option<Immersion> {
    let points = || rows.iter().map(|row| row.anchor.position);
    let [bottom, top] = points()
        .map(|point| point.dot(up))
        .fold([f32::MAX, f32::MIN], |[bottom, top], own| [bottom.min(own), top.max(own)]);
    let density = liquid.is_firm().then(|| liquid.density_beside(&Aabb::around(points()), up, [bottom, top]))??;
    Some(Immersion { density, grip: rows.iter().map(|row| row.total_pushing).sum::<f32>() / dt, top })
}
