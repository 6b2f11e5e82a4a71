//! The library's error, and the checks that most of its functions share.

use std::fmt::Display;
use std::ops::RangeInclusive;

use glam::{Quat, Vec3};

use crate::settings::SettingsError;

/// Points are given within this distance of the origin along each axis, where an `f32` is fine enough for physics.
const FURTHEST: f32 = 4000.0;
/// A cell of a soft body or a cloth is at most this many times as long as it is wide.
const MOST_OBLONG: f32 = 4.0;

/// Why something was refused. The message names the file, key or argument, and what would be accepted.
///
/// A call that returns an error has changed nothing.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What sort of fault an [`Error`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A scene, a preset, a key or a parameter's value was refused, or a preset could not be read.
    Settings,
    /// A number is NaN, or is outside the range that its function states.
    OutOfRange,
    /// A slice does not have the length that the other arguments, or the body, call for.
    WrongLength,
    /// The collider has been removed.
    UnknownCollider,
    /// The body has been removed, or is of another kind.
    UnknownBody,
    /// The text is not a saved space, or is one of a later version.
    Unreadable,
}

impl Error {
    /// What sort of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }
}

pub(super) fn refused(error: SettingsError) -> Error {
    Error::new(ErrorKind::Settings, error)
}

pub(super) fn within<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T, Error> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(Error::new(ErrorKind::OutOfRange, format!("{name} must be from {least} to {most}, not {value}")))
}

/// Checks a vector whose components may be up to `most` either way.
pub(super) fn vector(name: &str, value: [f32; 3], most: f32) -> Result<Vec3, Error> {
    if value.iter().all(|component| component.abs() <= most) {
        return Ok(value.into());
    }
    let message = format!("each component of {name} must be from {} to {most}, not {value:?}", -most);
    Err(Error::new(ErrorKind::OutOfRange, message))
}

pub(super) fn point(name: &str, value: [f32; 3]) -> Result<Vec3, Error> {
    vector(name, value, FURTHEST)
}

/// Checks the particles' positions and velocities of a saved body, of which there must be `count`.
pub(super) fn particles(
    positions: &[[f32; 3]],
    velocities: &[[f32; 3]],
    count: usize,
    furthest: f32,
) -> Result<[Vec<Vec3>; 2], Error> {
    let all = |name: &str, values: &[[f32; 3]], most: f32| {
        length(name, values.len(), count)?;
        values.iter().map(|&value| vector(name, value, most)).collect::<Result<Vec<Vec3>, Error>>()
    };
    Ok([all("positions", positions, furthest)?, all("velocities", velocities, 1e6)?])
}

/// The unit vector along a value.
pub(super) fn direction(name: &str, value: [f32; 3]) -> Result<Vec3, Error> {
    let fault = || Error::new(ErrorKind::OutOfRange, format!("{name} must be finite and not zero, not {value:?}"));
    Vec3::from(value).try_normalize().ok_or_else(fault)
}

pub(super) fn step(gravity: [f32; 3], dt: f32) -> Result<(Vec3, f32), Error> {
    Ok((vector("the gravity", gravity, 200.0)?, within("the time step", dt, 1e-4..=0.1)?))
}

/// Checks that each pin is one of `count` particles, and is listed once.
pub(super) fn pins(pins: &[usize], count: usize) -> Result<(), Error> {
    let mut is_pinned = vec![false; count];
    for &pin in pins {
        if std::mem::replace(&mut is_pinned[within("a pin", pin, 0..=count - 1)?], true) {
            return Err(Error::new(ErrorKind::OutOfRange, format!("particle {pin} is pinned twice")));
        }
    }
    Ok(())
}

/// Checks that there is a position for each of `count` pins.
pub(super) fn pin_positions(positions: &[[f32; 3]], count: usize) -> Result<(), Error> {
    length("positions of pins", positions.len(), count)?;
    positions.iter().try_for_each(|&position| point("a pin's position", position).map(drop))
}

pub(super) fn rotation(value: [f32; 4]) -> Result<Quat, Error> {
    crate::physics::rotation::from_array(value).ok_or_else(|| {
        Error::new(
            ErrorKind::OutOfRange,
            format!("a rotation must be a finite quaternion other than zero, not {value:?}"),
        )
    })
}

pub(super) fn length(name: &str, length: usize, wanted: usize) -> Result<(), Error> {
    if length == wanted {
        return Ok(());
    }
    Err(Error::new(ErrorKind::WrongLength, format!("there must be {wanted} {name}, not {length}")))
}

/// Checks the sides of a body and the particles along each, and returns the shortest distance between neighbours.
pub(super) fn grid<const N: usize>(
    size: [f32; N],
    sides: RangeInclusive<f32>,
    particles: [u32; N],
    most_particles: u32,
) -> Result<f32, Error> {
    let (mut shortest, mut longest) = (f32::INFINITY, 0.0_f32);
    for (side, count) in size.into_iter().zip(particles) {
        let cells = within("the number of particles along each side", count, 2..=most_particles)? - 1;
        let spacing = within("each side of the size", side, sides.clone())? / cells as f32;
        (shortest, longest) = (shortest.min(spacing), longest.max(spacing));
    }
    // Rounding must not refuse a ratio that is meant to be exactly the limit.
    let ratio = (longest / shortest * 1e3).round() / 1e3;
    within("the longest distance between neighbouring particles, over the shortest,", ratio, 1.0..=MOST_OBLONG)?;
    Ok(shortest)
}

pub(super) fn mass(value: f32) -> Result<f32, Error> {
    within("the mass", value, 1e-6..=1e9)
}

pub(super) fn friction(value: f32) -> Result<f32, Error> {
    within("the friction", value, 0.0..=2.0)
}
