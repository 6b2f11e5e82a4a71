//! Rotations that have the same bits on every platform. `glam`'s own take their sines from the system's library, so the
//! simulation uses these, and `libm` for every other such function. `glam` also multiplies and normalises quaternions in
//! another order on each instruction set, so those are here too. Its `dot` and `element_sum` of a `Vec4` and its
//! `normalize` of a `Vec3A` differ as well, so the simulation writes those sums out, and uses `normalize_or`.

use glam::{Mat3, Quat, Vec3, Vec4, Vec4Swizzles};

/// Two unit vectors whose dot product is this near to 1 or -1 count as parallel.
const PARALLEL: f32 = 1.0 - 2.0 * f32::EPSILON;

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
    normalize(product(from_vector(to_vector(product(to, from.inverse())) * share), from))
}

/// The shortest turn that takes one unit vector to another.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    match from.dot(to) {
        cos if cos > PARALLEL => Quat::IDENTITY,
        cos if cos < -PARALLEL => about(from.any_orthonormal_vector(), std::f32::consts::PI),
        cos => normalize(Quat::from_vec4(from.cross(to).extend(1.0 + cos))),
    }
}

/// The turn `first`, followed by the turn `second`. It takes the place of `second * first`.
pub(crate) fn product(second: Quat, first: Quat) -> Quat {
    let first = Vec4::from(first);
    let of_x = second.x * first.wzyx() * Vec4::new(1.0, -1.0, 1.0, -1.0);
    let of_y = second.y * first.zwxy() * Vec4::new(1.0, 1.0, -1.0, -1.0);
    let of_z = second.z * first.yxwz() * Vec4::new(-1.0, 1.0, 1.0, -1.0);
    Quat::from_vec4((second.w * first + of_x) + (of_y + of_z))
}

fn length(turn: Quat) -> f32 {
    let [x, y, z, w] = turn.to_array();
    ((x * x + z * z) + (y * y + w * w)).sqrt()
}

/// Takes away the error that rounding has built up in a rotation.
pub(crate) fn normalize(turn: Quat) -> Quat {
    turn / length(turn)
}

/// The rotation that any four numbers stand for, unless they are all zero or not finite.
pub(crate) fn from_array(numbers: [f32; 4]) -> Option<Quat> {
    let turn = Quat::from_array(numbers);
    let scale = length(turn).recip();
    (scale.is_finite() && scale > 0.0).then(|| turn * scale)
}

/// The rotation that comes closest to a matrix, sought from `guess` in at most `step_count` steps. It is never a
/// reflection.
///
/// Near the answer each is a Newton step. Elsewhere it is that of Müller, Bender, Chentanez and Macklin, "A Robust Method
/// to Extract the Rotational Part of Deformations" (2016), which alone would turn a long body about its length too slowly.
pub(crate) fn nearest(matrix: Mat3, guess: Quat, step_count: usize) -> Quat {
    /// In radians.
    const NEGLIGIBLE_TURN: f32 = 1e-6;
    const LONGEST_TURN: f32 = 1.0;
    let norm = matrix.to_cols_array().iter().map(|entry| entry * entry).sum::<f32>().sqrt();
    let (matrix, mut rotation) = (matrix * norm.max(f32::MIN_POSITIVE).recip(), guess);
    for _ in 0..step_count {
        let axes = Mat3::from_quat(rotation);
        let torque: Vec3 = (0..3).map(|axis| axes.col(axis).cross(matrix.col(axis))).sum();
        let stretch = matrix * axes.transpose();
        let trace = stretch.x_axis.x + stretch.y_axis.y + stretch.z_axis.z;
        let curvature = Mat3::from_diagonal(Vec3::splat(trace)) - (stretch + stretch.transpose()) * 0.5;
        let turn = match is_positive_definite(curvature) {
            true => (curvature.inverse() * torque).clamp_length_max(LONGEST_TURN),
            false => torque / trace.abs().max(0.5),
        };
        if !(NEGLIGIBLE_TURN..f32::INFINITY).contains(&turn.length()) {
            break;
        }
        rotation = normalize(product(from_vector(turn), rotation));
    }
    rotation
}

/// For a symmetric matrix whose entries are about 1.
fn is_positive_definite(matrix: Mat3) -> bool {
    let minor = matrix.x_axis.x * matrix.y_axis.y - matrix.x_axis.y * matrix.y_axis.x;
    matrix.x_axis.x > 0.0 && minor > 0.0 && matrix.determinant() > 1e-6
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    #[test]
    fn products_arcs_and_lengths_agree_with_glam() {
        let random = &mut Pcg32::seed_from_u64(1);
        for _ in 0..100 {
            let [a, b] = [(); 2].map(|()| Quat::from_array([(); 4].map(|()| random.random_range(-1.0..1.0))));
            let (from, to) = (a.xyz().normalize(), b.xyz().normalize());
            let pairs = [
                (product(a, b), a * b),
                (normalize(a), a.normalize()),
                (from_array(a.to_array()).unwrap(), a.normalize()),
                (arc(from, to), Quat::from_rotation_arc(from, to)),
                (arc(from, -from), Quat::from_rotation_arc(from, -from)),
            ];
            assert!(pairs.iter().all(|(ours, theirs)| ours.abs_diff_eq(*theirs, 1e-5)), "{pairs:?}");
        }
        assert_eq!([[0.0; 4], [f32::NAN; 4], [f32::INFINITY; 4]].map(from_array), [None; 3]);
    }
}
