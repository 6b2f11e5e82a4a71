//! The two passes of a substep: finding each particle's density, and pushing the crowded ones apart.
//!
//! The kernel is Wendland's, `(1 - q)⁴ (1 + 4q)` with `q = r / 2`. The usual Poly6 lets particles pair up, which loses
//! a twentieth of the volume. There is no negative pressure, since it makes clumps. `cohesion` holds liquid together,
//! and a tacky liquid also has a spring between neighbours, which fades out as they part.

use fearless_simd::{Simd, f32x16, prelude::*};

use super::batch::{Batch, MOST_NEIGHBOURS, Rows, TableRows, gather, write_rows};
use super::neighbours::LISTED_REACH;
use super::rates::Rates;
use super::solids::{Solids, Surround};
use super::{REACH, REST_SUM};
use crate::physics::simd::Wide;

/// Excess density counts only up to this, or a hard impact would come back harder.
const MOST_EXCESS: f32 = 0.1;
/// Density is found this share of a substep ahead, which damps sound.
pub(super) const LEAD: f32 = 0.1;

#[inline(always)]
fn lead_position<S: Simd>(simd: S, batch: &Batch, dt: f32) -> Wide<S> {
    batch.position.load(simd) + batch.velocity.load(simd) * (LEAD * dt)
}

/// Writes the batch's rows of the tables that [`measure`] reads.
#[inline(always)]
pub(super) fn publish<S: Simd>(simd: S, batch: &Batch, dt: f32, places: &mut Rows, velocities: &mut Rows) {
    let zero = f32x16::splat(simd, 0.0);
    write_rows(lead_position(simd, batch, dt), zero, places);
    write_rows(batch.velocity.load(simd), zero, velocities);
}

/// Finds the density and the pressure, and writes each particle's place and pressure to `pressures`. Viscosity and the
/// solids' forces are found on the way.
#[inline(always)]
pub(super) fn measure<S: Simd, const IS_VISCOUS: bool>(
    simd: S,
    rates: &Rates,
    solids: &Solids,
    [places, velocities]: [&TableRows; 2],
    batch: &mut Batch,
    pressures: &mut Rows,
) {
    let (place, velocity) = (lead_position(simd, batch, rates.dt), batch.velocity.load(simd));
    let (mut sum, mut slip) = (f32x16::splat(simd, 0.0), Wide::zero(simd));
    for slot in 0..batch.slot_count.min(MOST_NEIGHBOURS) {
        let distance = (place - gather(simd, places, &batch.neighbours, slot).0).length_squared().sqrt();
        let gap = (-distance + REACH).max(0.0);
        let weight = (gap * gap) * (gap * gap) * (distance + 0.5);
        sum += weight;
        if IS_VISCOUS {
            slip = slip + (gather(simd, velocities, &batch.neighbours, slot).0 - velocity) * weight;
        }
    }
    /// The loop leaves out the kernel's constant factor.
    const SCALE: f32 = 1.0 / (8.0 * REST_SUM);
    let density = sum * SCALE;
    let Surround { fixed, crowding } = solids.surround(simd, &mut batch.nearby, place);
    let pressure = (density + crowding.amount - 1.0).max(0.0).min(MOST_EXCESS) * rates.stiffness;

    // In a crowd the weights add up to more than 1, and the blend would overshoot.
    let blended = slip * (density.max(1.0).recip() * (SCALE * rates.blend));
    let velocity_change = blended - velocity * (fixed.amount * rates.drag).min(0.5);
    let acceleration = batch.pull.load(simd) + fixed.slope * rates.adhesion;
    batch.shift.store((velocity_change + acceleration * rates.dt) * rates.dt - crowding.slope * pressure);
    batch.slope.store(fixed.slope);
    (batch.density, batch.pressure) = (density.to_array(), pressure.to_array());
    write_rows(place, pressure, pressures);
}

/// Moves the particles by their velocity, gravity and the pressure, as far as the solids let them.
#[inline(always)]
pub(super) fn push<S: Simd, const IS_TACKY: bool>(
    simd: S,
    rates: &Rates,
    solids: &Solids,
    pressures: &TableRows,
    batch: &mut Batch,
) {
    let (place, pressure) = (lead_position(simd, batch, rates.dt), f32x16::load_array(simd, batch.pressure));
    /// The loop leaves out the constant factor of the kernel's slope.
    const SCALE: f32 = 5.0 / (8.0 * REST_SUM);
    let (mut sum, tack) = (Wide::zero(simd), rates.tack / SCALE);
    for slot in 0..batch.slot_count.min(MOST_NEIGHBOURS) {
        let (other, other_pressure) = gather(simd, pressures, &batch.neighbours, slot);
        let distance = (place - other).length_squared().sqrt();
        let gap = (-distance + REACH).max(0.0);
        let mut repulsion = (gap * gap) * (gap * (pressure + other_pressure));
        if IS_TACKY {
            repulsion -= (distance - 1.0) * (-distance + LISTED_REACH).max(0.0) * tack;
        }
        sum = sum + (place - other) * repulsion;
    }
    let (position, dt) = (batch.position.load(simd), rates.dt);
    let velocity = batch.velocity.load(simd) * rates.kept + Wide::splat(simd, rates.gain);
    let wish = velocity * dt + sum * SCALE + batch.shift.load(simd);
    let wish = solids.deflect(simd, &batch.nearby, dt, place - position, wish);
    let (position, moved) = solids.sweep(simd, &batch.nearby, position, capped(wish, rates.speed_cap * dt));
    batch.position.store(position);
    batch.velocity.store(moved * dt.recip());
}

/// Adds what the contacts gave to the velocities, and moves the particles as if they had had it throughout the substep.
#[inline(always)]
pub(super) fn take_nudges<S: Simd>(simd: S, rates: &Rates, solids: &Solids, batch: &mut Batch) {
    let velocity = batch.velocity.load(simd);
    let wanted = capped(velocity + std::mem::take(&mut batch.nudges).load(simd), rates.speed_cap);
    let (position, moved) =
        solids.sweep(simd, &batch.nearby, batch.position.load(simd), (wanted - velocity) * rates.dt);
    batch.position.store(position);
    batch.velocity.store(capped(velocity + moved * rates.dt.recip(), rates.speed_cap));
}

#[inline(always)]
fn capped<S: Simd>(vector: Wide<S>, length: f32) -> Wide<S> {
    vector * (vector.length_squared().sqrt().max(1e-9).recip() * length).min(1.0)
}
