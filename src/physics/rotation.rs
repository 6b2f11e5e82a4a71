//! Rotations that have the same bits on every platform. `glam`'s own take their sines from the system's library, so the
//! simulation uses these, and `libm` for every other such function.

use glam::{Quat, Vec3};

/// A turn of `angle` radians about a unit `axis`.
pub(crate) fn about(axis: Vec3, angle: f32) -> Quat {
    let (sin, cos) = libm::sincosf(angle / 2.0);
    Quat::from_vec4((axis * sin).extend(cos))
}

/// A turn about a vector, by as many radians as that is long.
pub(crate) fn from_vector(turn: Vec3) -> Quat {
    match turn.normalize_and_length() {
        (axis, angle) if angle > 0.0 => about(axis, angle),
        _ => Quat::IDENTITY,
    }
}

/// The reverse of `from_vector`, by the shorter way round.
pub(crate) fn to_vector(turn: Quat) -> Vec3 {
    let shorter = if turn.w < 0.0 { -turn } else { turn };
    let (axis, sin) = shorter.xyz().normalize_and_length();
    axis * (2.0 * libm::atan2f(sin, shorter.w))
}

/// The rotation that is the share `share` of the way from one to another.
pub(crate) fn between(from: Quat, to: Quat, share: f32) -> Quat {
    (from_vector(to_vector(to * from.inverse()) * share) * from).normalize()
}
