//! The inverse-square field of many distant blobs as one polynomial: its Taylor series about the centre of a block.
//!
//! Seen from a block of bounding radius R, the terms of degree n of a blob at distance d add up to at most (n + 1) tⁿ
//! of its value at the centre, where t = R/d. Each blob's series is cut off where the rest cannot add up to more than a
//! tolerance, so the farthest need the fewest terms.
//!
//! The variables run from -1 to 1 across the block.

use std::sync::LazyLock;

use fearless_simd::{f32x16, prelude::*};
use glam::{IVec3, Vec3};

use super::{Ball, LANES};
use crate::physics::simd;

/// The highest degree. A higher one takes in nearer blobs, and costs more for each. Tuned for 256³ with 256 blobs.
const DEGREE: usize = 7;

/// The powers of one variable.
const POWERS: usize = DEGREE + 1;

/// What [`Domain::degree_for`] gives for a blob that no series can stand for.
pub(super) const TOO_NEAR: u8 = POWERS as u8;

const TERM_COUNT: usize = term_count(DEGREE);

const fn term_count(degree: usize) -> usize {
    (degree + 1) * (degree + 2) * (degree + 3) / 6
}

/// Room for the terms and then a zero. As a power of two, it makes an index cheap to keep within bounds.
const TERM_ROOM: usize = (TERM_COUNT + 1).next_power_of_two();

/// No blob is taken in for which t is greater, however weak it is. Up to here each degree leaves less than the last.
const GREATEST_RATIO: f32 = 1.0 / 3.0;

/// One product of powers of x, y and z.
#[derive(Clone, Copy)]
struct Term {
    /// Where its coefficient is, for lines along each axis.
    places: [u8; 3],
    /// For each axis, the term whose power there is one less, and then two less. The zero stands in for a missing one.
    lower: [[u8; 3]; 2],
}

/// In order of degree, so that each comes after those that it is found from.
static TERMS: LazyLock<[Term; TERM_COUNT]> = LazyLock::new(|| {
    let mut by_degree = powers_for_lines(0);
    by_degree.sort_by_key(|powers| powers.element_sum());
    let for_lines = [0, 1, 2].map(powers_for_lines);
    let find = |list: &[IVec3], powers: IVec3| list.iter().take_while(|&&listed| listed != powers).count() as u8;
    by_degree.map(|powers| Term {
        places: for_lines.each_ref().map(|list| find(list, powers)),
        lower: [1, 2].map(|drop| IVec3::AXES.map(|axis| find(&by_degree, powers - drop * axis))),
    })
});

/// The powers of each term, in the order in which [`Series::on_lines`] takes them.
fn powers_for_lines(axis: usize) -> [IVec3; TERM_COUNT] {
    let (mut list, mut count) = ([IVec3::ZERO; TERM_COUNT], 0);
    let [along, first, second] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
    for power in 0..=DEGREE as i32 {
        for outer in (0..=DEGREE as i32 - power).rev() {
            for inner in (0..=DEGREE as i32 - power - outer).rev() {
                list[count] = along * power + first * outer + second * inner;
                count += 1;
            }
        }
    }
    list
}

/// The cube in which a series holds.
#[derive(Clone, Copy)]
pub(super) struct Domain {
    pub(super) centre: Vec3,
    pub(super) half_side: f32,
}

impl Domain {
    /// The least degree at which the series of a blob is right to within `tolerance` all over the domain.
    #[inline(always)]
    pub(super) fn degree_for(&self, ball: &Ball, tolerance: f32) -> u8 {
        let inverse = ball.centre.distance_squared(self.centre).recip();
        let t = (3.0 * self.half_side * self.half_side * inverse).sqrt();
        let (gap, mut term, mut too_low) = (1.0 - t, ball.strength.abs() * inverse, 0);
        for first_left_out in 1..POWERS + 1 {
            // The sum of (n + 1) tⁿ from m on is tᵐ (m (1 - t) + 1) / (1 - t)².
            term *= t;
            too_low += u32::from(term * (first_left_out as f32 * gap + 1.0) > tolerance * gap * gap);
        }
        if t <= GREATEST_RATIO { too_low as u8 } else { TOO_NEAR }
    }
}

/// A polynomial in three variables.
pub(super) struct Series {
    /// For lines along each axis, in the order in which Horner's rule takes them.
    coefficients: [[f32; TERM_COUNT]; 3],
}

impl Series {
    /// The series of `balls`, which need `degrees`. The highest must come first.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, domain: Domain, balls: &[Ball], degrees: &[u8]) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        let (mut terms, mut sums) = ([zero; TERM_ROOM], [zero; TERM_COUNT]);
        for (balls, &degree) in balls.chunks(LANES).zip(degrees.iter().step_by(LANES)) {
            let mut columns = [[0.0; LANES]; 4];
            for (lane, ball) in balls.iter().chain(std::iter::repeat(&Ball::NOTHING)).take(LANES).enumerate() {
                [columns[0][lane], columns[1][lane], columns[2][lane]] = (ball.centre - domain.centre).to_array();
                columns[3][lane] = ball.strength;
            }
            add_terms(simd, columns, domain.half_side, &mut terms, &mut sums[..term_count(degree.into())]);
        }
        let mut coefficients = [[0.0; TERM_COUNT]; 3];
        for (term, &sum) in TERMS.iter().zip(&sums) {
            let total = simd::total(sum);
            for (coefficients, place) in coefficients.iter_mut().zip(term.places) {
                coefficients[usize::from(place)] = total;
            }
        }
        Self { coefficients }
    }

    /// The series on lines along `axis`. `across` holds their places on the next axis and the one after that.
    #[inline(always)]
    pub(super) fn on_lines<S: Simd>(&self, simd: S, axis: usize, across: [f32x16<S>; 2]) -> LineSeries<S> {
        let (zero, mut rest) = (f32x16::splat(simd, 0.0), self.coefficients[axis].as_slice());
        let mut lines = LineSeries { values: [zero; POWERS], slopes: [[zero; POWERS]; 2] };
        for power in 0..POWERS {
            let mut plane = Plane { across, row_count: POWERS - power, value: zero, slopes: [zero; 2] };
            // The rows are spelt out, since the compiler unrolls only those whose lengths it knows.
            const { assert!(POWERS == 8) };
            plane.take_row::<1>(&mut rest);
            plane.take_row::<2>(&mut rest);
            plane.take_row::<3>(&mut rest);
            plane.take_row::<4>(&mut rest);
            plane.take_row::<5>(&mut rest);
            plane.take_row::<6>(&mut rest);
            plane.take_row::<7>(&mut rest);
            plane.take_row::<8>(&mut rest);
            lines.values[power] = plane.value;
            [lines.slopes[0][power], lines.slopes[1][power]] = plane.slopes;
        }
        lines
    }
}

/// Horner's rule, part of the way through a polynomial in two variables. Each row is a polynomial in the second.
struct Plane<S: Simd> {
    across: [f32x16<S>; 2],
    row_count: usize,
    value: f32x16<S>,
    slopes: [f32x16<S>; 2],
}

impl<S: Simd> Plane<S> {
    /// Takes the row of `LENGTH` coefficients from the start of `rest`, if the polynomial has one so long.
    #[inline(always)]
    fn take_row<const LENGTH: usize>(&mut self, rest: &mut &[f32]) {
        if LENGTH > self.row_count {
            return;
        }
        let ((row, later), [first, second]) = (rest.split_at(LENGTH), self.across);
        *rest = later;
        let (mut value, mut slope) = (f32x16::splat(first.simd, row[0]), f32x16::splat(first.simd, 0.0));
        for (step, &coefficient) in row[1..].iter().enumerate() {
            slope = if step == 0 { value } else { slope * second + value };
            value = value * second + coefficient;
        }
        if LENGTH > 1 {
            self.slopes = [self.slopes[0] * first + self.value, self.slopes[1] * first + slope];
            value += self.value * first;
        }
        self.value = value;
    }
}

/// Adds the terms of the blobs whose offsets and strengths are in `columns` to `sums`.
///
/// A blob's series times its squared distance, which is a quadratic, is a constant. That gives each coefficient from
/// those of the two degrees below it.
#[inline(always)]
fn add_terms<S: Simd>(
    simd: S,
    columns: [[f32; LANES]; 4],
    half_side: f32,
    terms: &mut [f32x16<S>; TERM_ROOM],
    sums: &mut [f32x16<S>],
) {
    let [x, y, z, strength] = columns;
    let [x, y, z] = [f32x16::load_array(simd, x), f32x16::load_array(simd, y), f32x16::load_array(simd, z)];
    let inverse = (x * x + y * y + z * z).recip();
    let (linear, square) = (inverse * (2.0 * half_side), inverse * (half_side * half_side));
    let [x, y, z] = [x * linear, y * linear, z * linear];
    terms[0] = f32x16::load_array(simd, strength) * inverse;
    sums[0] += terms[0];
    for (index, (term, sum)) in (1..).zip(TERMS[1..].iter().zip(&mut sums[1..])) {
        let lower = |drop: usize, axis: usize| terms[usize::from(term.lower[drop - 1][axis]) % TERM_ROOM];
        let next = (lower(1, 0) * x + lower(1, 1) * y)
            + (lower(1, 2) * z - (lower(2, 0) + lower(2, 1) + lower(2, 2)) * square);
        terms[index % TERM_ROOM] = next;
        *sum += next;
    }
}

/// A series on some parallel lines, as polynomials in the place along them.
pub(super) struct LineSeries<S: Simd> {
    values: [f32x16<S>; POWERS],
    /// The derivatives along the next axis and the one after that.
    slopes: [[f32x16<S>; POWERS]; 2],
}

impl<S: Simd> LineSeries<S> {
    #[inline(always)]
    pub(super) fn value(&self, place: f32x16<S>) -> f32x16<S> {
        horner(&self.values, place)[0]
    }

    /// The derivatives along the lines, the next axis and the one after that.
    #[inline(always)]
    pub(super) fn gradient(&self, place: f32x16<S>) -> [f32x16<S>; 3] {
        [horner(&self.values, place)[1], horner(&self.slopes[0], place)[0], horner(&self.slopes[1], place)[0]]
    }
}

/// A polynomial and its derivative.
#[inline(always)]
fn horner<S: Simd>(coefficients: &[f32x16<S>; POWERS], place: f32x16<S>) -> [f32x16<S>; 2] {
    let (mut value, mut slope) = (coefficients[DEGREE], f32x16::splat(place.simd, 0.0));
    for &coefficient in coefficients[..DEGREE].iter().rev() {
        (value, slope) = (value * place + coefficient, slope * place + value);
    }
    [value, slope]
}
