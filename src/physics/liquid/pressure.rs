//! The two passes of a substep: finding each particle's density, and pushing the crowded ones apart.
//!
//! The kernel is Wendland's, `(1 - q)⁴ (1 + 4q)` with `q = r / 2`. The usual Poly6 lets particles pair up, which loses
//! a twentieth of the volume. There is no negative pressure, since it makes clumps. `cohesion` holds liquid together,
//! and a tacky liquid also has a spring between neighbours, which fades out as they part.
//!
//! Every force between two particles is the same on both, and each answers it by its own mass. So a mixture keeps its
//! momentum, and its light kinds float.

use fearless_simd::{Simd, f32x16, prelude::*};

use super::batch::{Batch, Lists, gather};
use super::neighbours::LISTED_REACH;
use super::rates::Rates;
use super::solids::{Solids, Surround};
use super::{REACH, REST_SUM};
use crate::physics::simd::{LANES, Pack, Rows, Slim, Wide, part_of, parts, store_part, write_rows};

/// Excess density counts only up to this, or a hard impact would come back harder.
const MOST_EXCESS: f32 = 0.1;
/// Density is found this share of a substep ahead, which damps sound.
pub(super) const LEAD: f32 = 0.1;

#[inline(always)]
pub(super) fn lead_position<S: Simd>(simd: S, batch: &Batch, dt: f32) -> Wide<S> {
    batch.position.load(simd) + batch.velocity.load(simd) * (LEAD * dt)
}

/// Writes the batch's rows of the tables that [`measure`] reads, in a substep with these `rates`. A place goes with the
/// bit of its kind, and a velocity with the mass that is blended.
#[inline(always)]
pub(super) fn publish<S: Simd>(simd: S, batch: &Batch, rates: &Rates, places: &mut Rows, velocities: &mut Rows) {
    write_rows(lead_position(simd, batch, rates.dt), batch.kind_bits(simd), places);
    write_rows(batch.velocity.load(simd), batch.rate(simd, rates, |own| own.mass * own.blend), velocities);
}

/// What each particle has from all its neighbours.
#[derive(Default)]
struct Sums {
    /// Of the kernel's weights.
    weight: [f32; LANES],
    /// Of their velocities against its own, each by its weight and by the share of it that is blended.
    slip: Pack,
    /// Of any moves that [`push`] does not find.
    shift: Pack,
}

/// The kernel and its slope are summed without their constant factors, which are these.
const WEIGHT_SCALE: f32 = 1.0 / (8.0 * REST_SUM);
const SLOPE_SCALE: f32 = 5.0 / (8.0 * REST_SUM);

#[inline(always)]
fn weight<S: Simd>(distance: S::f32s) -> S::f32s {
    let gap = (-distance + REACH).max(0.0);
    (gap * gap) * (gap * gap) * (distance + 0.5)
}

/// The kernel's slope, over the distance, times a pressure.
#[inline(always)]
fn repulsion<S: Simd>(distance: S::f32s, pressure: S::f32s) -> S::f32s {
    let gap = (-distance + REACH).max(0.0);
    (gap * gap) * (gap * pressure)
}

/// The pull of a spring between neighbours, over the distance.
#[inline(always)]
fn spring<S: Simd>(distance: S::f32s) -> S::f32s {
    (distance - 1.0) * (-distance + LISTED_REACH).max(0.0)
}

/// For a batch whose neighbours are all of its own kind.
#[inline(always)]
fn plain_sums<S: Simd, const IS_VISCOUS: bool>(
    simd: S,
    (lists, [places, velocities]): (&Lists, [&[f32]; 2]),
    batch: &Batch,
    place: Wide<S>,
    blend: f32,
) -> Sums {
    let mut sums = Sums::default();
    for part in parts::<S>() {
        let (place, velocity) = (place.part(part), batch.velocity.part(simd, part));
        let (mut sum, mut slip) = (S::f32s::splat(simd, 0.0), Slim::<S>::zero(simd));
        for slot in lists.of::<S>(batch, part) {
            let weight = weight::<S>((place - gather(simd, places, slot, part).0).length_squared().sqrt());
            sum += weight;
            if IS_VISCOUS {
                slip = slip + (gather(simd, velocities, slot, part).0 - velocity) * weight;
            }
        }
        store_part::<S>(sum, &mut sums.weight, part);
        sums.slip.store_part(simd, part, slip * blend);
    }
    sums
}

/// Two particles rub on each other as the thinner does. Like ones hold on by their tack, and unlike ones part.
#[inline(always)]
fn mixed_sums<S: Simd>(
    simd: S,
    rates: &Rates,
    (lists, [places, velocities]): (&Lists, [&[f32]; 2]),
    batch: &Batch,
    place: Wide<S>,
) -> Sums {
    let (bits, mut sums) = (batch.kind_bits(simd), Sums::default());
    let (blended_mass, mobility) =
        (batch.rate(simd, rates, |own| own.mass * own.blend), batch.rate(simd, rates, |own| own.mass).recip());
    let (tack, parting) = (batch.rate(simd, rates, |own| -own.tack), mobility * (2.0 * SLOPE_SCALE * rates.parting));
    for part in parts::<S>() {
        let (place, velocity, bits) = (place.part(part), batch.velocity.part(simd, part), part_of(bits, part));
        let (blended_mass, tack, parting) = (part_of(blended_mass, part), part_of(tack, part), part_of(parting, part));
        let (mut sum, mut slip, mut shift) = (S::f32s::splat(simd, 0.0), Slim::<S>::zero(simd), Slim::<S>::zero(simd));
        for slot in lists.of::<S>(batch, part) {
            let (other, other_bits) = gather(simd, places, slot, part);
            let distance = (place - other).length_squared().sqrt();
            let apart =
                bits.simd_eq(other_bits).select(spring::<S>(distance) * tack, repulsion::<S>(distance, parting));
            let weight = weight::<S>(distance);
            (sum, shift) = (sum + weight, shift + (place - other) * apart);
            let (other_velocity, other_mass) = gather(simd, velocities, slot, part);
            slip = slip + (other_velocity - velocity) * (weight * blended_mass.min(other_mass));
        }
        store_part::<S>(sum, &mut sums.weight, part);
        sums.slip.store_part(simd, part, slip * part_of(mobility, part));
        sums.shift.store_part(simd, part, shift);
    }
    sums
}

/// Finds the density and the pressure, and writes each particle's place and pressure to `pressures`. Viscosity and the
/// solids' forces are found on the way.
#[inline(always)]
pub(super) fn measure<S: Simd>(
    simd: S,
    rates: &Rates,
    solids: &Solids,
    tables: (&Lists, [&[f32]; 2]),
    batch: &mut Batch,
    pressures: &mut Rows,
) {
    let (place, velocity) = (lead_position(simd, batch, rates.dt), batch.velocity.load(simd));
    let plain = batch.plain_kind.map(|kind| rates.of_kind(kind));
    let sums = match plain.map(|own| own.blend) {
        Some(0.0) => plain_sums::<_, false>(simd, tables, batch, place, 0.0),
        Some(blend) => plain_sums::<_, true>(simd, tables, batch, place, blend),
        None => mixed_sums(simd, rates, tables, batch, place),
    };
    let density = f32x16::load_array(simd, sums.weight) * WEIGHT_SCALE;
    let Surround { fixed, crowding } = solids.surround(simd, &mut batch.nearby, place);
    let pressure = (density + crowding.amount - 1.0).max(0.0).min(MOST_EXCESS) * rates.stiffness;

    // In a crowd the weights add up to more than 1, and the blend would overshoot.
    let blended = sums.slip.load(simd) * (density.max(1.0).recip() * WEIGHT_SCALE);
    if plain.is_none_or(|own| own.blend > 0.0 && own.tack == 0.0) {
        whip_up_foam(simd, rates, batch, blended);
    }
    let velocity_change = blended - velocity * (fixed.amount * batch.rate(simd, rates, |own| own.drag)).min(0.5);
    let acceleration = batch.pull.load(simd) + fixed.slope * batch.rate(simd, rates, |own| own.adhesion);
    let shift = (velocity_change + acceleration * rates.dt) * rates.dt - crowding.slope * pressure;
    batch.shift.store(shift + sums.shift.load(simd));
    batch.slope.store(fixed.slope);
    (batch.density, batch.pressure) = (density.to_array(), pressure.to_array());
    write_rows(place, pressure * batch.rate(simd, rates, |own| own.mass), pressures);
}

/// A particle that moves through its neighbours traps air, unless it is tacky. Viscosity has changed its velocity by
/// `blended`.
#[inline(always)]
fn whip_up_foam<S: Simd>(simd: S, rates: &Rates, batch: &mut Batch, blended: Wide<S>) {
    let unblending = batch.rate(simd, rates, |own| if own.tack == 0.0 { own.blend.max(1e-6).recip() } else { 0.0 });
    let ([slow, fast], speed) = (rates.foaming_speeds, blended.length_squared().sqrt() * unblending);
    batch.foam = f32x16::load_array(simd, batch.foam).max(((speed - slow) * (fast - slow).recip()).min(1.0)).to_array();
}

/// The moves that the pressure asks for, with those of the springs for a `tack` that is given times the mass.
#[inline(always)]
fn pressure_moves<S: Simd, const IS_TACKY: bool>(
    simd: S,
    rates: &Rates,
    (lists, pressures): (&Lists, &[f32]),
    batch: &Batch,
    tack: f32,
) -> Wide<S> {
    let (place, mass) = (lead_position(simd, batch, rates.dt), batch.rate(simd, rates, |own| own.mass));
    let (pressure, tack) = (f32x16::load_array(simd, batch.pressure) * mass, tack / SLOPE_SCALE);
    let mut sums = Pack::default();
    for part in parts::<S>() {
        let (place, pressure, mut sum) = (place.part(part), part_of(pressure, part), Slim::<S>::zero(simd));
        for slot in lists.of::<S>(batch, part) {
            let (other, other_pressure) = gather(simd, pressures, slot, part);
            let distance = (place - other).length_squared().sqrt();
            let mut apart = repulsion::<S>(distance, pressure + other_pressure);
            if IS_TACKY {
                apart -= spring::<S>(distance) * tack;
            }
            sum = sum + (place - other) * apart;
        }
        sums.store_part(simd, part, sum);
    }
    sums.load(simd) * (mass.recip() * SLOPE_SCALE)
}

/// Moves the particles by their velocity, gravity and the pressure, as far as the solids let them.
#[inline(always)]
pub(super) fn push<S: Simd>(simd: S, rates: &Rates, solids: &Solids, pressures: (&Lists, &[f32]), batch: &mut Batch) {
    // A mixed batch has had its springs from `measure`, which knows its neighbours' kinds.
    let moves = match batch.plain_kind.map(|kind| rates.of_kind(kind)).map(|own| own.tack * own.mass) {
        Some(0.0) | None => pressure_moves::<_, false>(simd, rates, pressures, batch, 0.0),
        Some(tack) => pressure_moves::<_, true>(simd, rates, pressures, batch, tack),
    };
    let (place, position, dt) = (lead_position(simd, batch, rates.dt), batch.position.load(simd), rates.dt);
    let velocity = batch.velocity.load(simd) * rates.kept + Wide::splat(simd, rates.gain);
    let wish = velocity * dt + moves + batch.shift.load(simd);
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
