//! The player's six parts in the 64x64 skin layout.

use glam::{Affine3A, Vec2, Vec3};

use super::Mesh;
use super::cuboid::{Unwrap, push_cuboid};

/// The parts' origins on the sheet, in the order head, body, right arm, left arm, right leg, left leg.
const BASE_ORIGINS: [[f32; 2]; 6] = [[0.0, 0.0], [16.0, 16.0], [40.0, 16.0], [32.0, 48.0], [0.0, 16.0], [16.0, 48.0]];
const OVERLAY_ORIGINS: [[f32; 2]; 6] =
    [[32.0, 0.0], [16.0, 32.0], [40.0, 32.0], [48.0, 48.0], [0.0, 32.0], [0.0, 48.0]];
/// How far each overlay stands out, in pixels. The game gives all but the hat 0.25, and they flicker where they overlap.
const OVERLAY_GROWTH: [f32; 6] = [0.5, 0.25, 0.19, 0.19, 0.14, 0.14];

/// Appends the skin's base layer. Each placement takes the cube from -1 to 1 to a part.
pub(crate) fn base(boxes: &[impl Into<Affine3A> + Copy; 6], slim: bool, mesh: &mut Mesh) {
    push_layer(boxes.map(Into::into), slim, BASE_ORIGINS, [0.0; 6], mesh);
}

/// Appends the hat, jacket, sleeves and trousers around the same parts.
pub(crate) fn overlay(boxes: &[impl Into<Affine3A> + Copy; 6], slim: bool, mesh: &mut Mesh) {
    push_layer(boxes.map(Into::into), slim, OVERLAY_ORIGINS, OVERLAY_GROWTH, mesh);
}

fn push_layer(placements: [Affine3A; 6], slim: bool, origins: [[f32; 2]; 6], growth: [f32; 6], mesh: &mut Mesh) {
    let (arm, leg) = (Vec3::new(if slim { 3.0 } else { 4.0 }, 12.0, 4.0), Vec3::new(4.0, 12.0, 4.0));
    let sizes = [Vec3::splat(8.0), Vec3::new(8.0, 12.0, 4.0), arm, arm, leg, leg];
    for (part, size) in sizes.into_iter().enumerate() {
        let unwrap = Unwrap { sheet: Vec2::splat(64.0), origin: origins[part].into(), size };
        let half = 1.0 + 2.0 * growth[part] / size;
        let grown = Affine3A::from_translation(-half) * Affine3A::from_scale(2.0 * half);
        push_cuboid(mesh, placements[part] * grown, |side, at| unwrap.uv(side, at));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bounds of what faces +Z on one part: its corner on the sheet, and its size there and in space, in pixels.
    fn front(mesh: &Mesh, part: usize) -> [Vec2; 3] {
        let face = mesh.vertices[24 * part..][..24].iter().filter(|vertex| vertex.normal == Vec3::Z);
        let bounds = |of: fn(&crate::mesh::Vertex) -> Vec2| {
            face.clone().map(of).fold((Vec2::MAX, Vec2::MIN), |(min, max), at| (min.min(at), max.max(at)))
        };
        let (sheet, space) = (bounds(|vertex| vertex.uv * 64.0), bounds(|vertex| vertex.position.truncate()));
        [sheet.0.round(), (sheet.1 - sheet.0).round(), space.1 - space.0]
    }

    #[test]
    fn the_face_hat_and_slim_sleeve_are_where_skins_paint_them() {
        let (heads, mut skin, mut outer) =
            ([Affine3A::from_scale(Vec3::splat(4.0)); 6], Mesh::default(), Mesh::default());
        base(&heads, true, &mut skin);
        overlay(&heads, true, &mut outer);
        assert_eq!(front(&skin, 0), [Vec2::splat(8.0); 3]);
        assert_eq!(front(&outer, 0), [Vec2::new(40.0, 8.0), Vec2::splat(8.0), Vec2::splat(9.0)]);
        assert_eq!(front(&outer, 3)[..2], [Vec2::new(52.0, 52.0), Vec2::new(3.0, 12.0)]);
    }
}
