//! The player's six parts in the 64x64 skin layout.

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::Mesh;
use super::cuboid::{Side, Unwrap, push_cuboid};

/// The parts' origins on the sheet, in the order head, body, right arm, left arm, right leg, left leg.
const BASE_ORIGINS: [[f32; 2]; 6] = [[0.0, 0.0], [16.0, 16.0], [40.0, 16.0], [32.0, 48.0], [0.0, 16.0], [16.0, 48.0]];
const OVERLAY_ORIGINS: [[f32; 2]; 6] =
    [[32.0, 0.0], [16.0, 32.0], [40.0, 32.0], [48.0, 48.0], [0.0, 32.0], [0.0, 48.0]];
/// How far each overlay stands out, in pixels. The game gives all but the hat 0.25, and they flicker where they overlap.
const OVERLAY_GROWTH: [f32; 6] = [0.5, 0.25, 0.19, 0.19, 0.14, 0.14];

/// The joints are the game's, but for the body's, which is at the waist so that the upper half leans as one.
pub(crate) const LIMBS: [Limb; 6] = [
    Limb { name: "head", index: 0, parent: Some(1), pivot: Vec3::new(0.0, -4.0, 0.0) },
    Limb { name: "body", index: 1, parent: None, pivot: Vec3::new(0.0, -6.0, 0.0) },
    Limb { name: "right_arm", index: 2, parent: Some(1), pivot: Vec3::new(1.0, 4.0, 0.0) },
    Limb { name: "left_arm", index: 3, parent: Some(1), pivot: Vec3::new(-1.0, 4.0, 0.0) },
    Limb { name: "right_leg", index: 4, parent: None, pivot: Vec3::new(0.0, 6.0, 0.0) },
    Limb { name: "left_leg", index: 5, parent: None, pivot: Vec3::new(0.0, 6.0, 0.0) },
];

/// One box of a mesh that is made only of rigid boxes.
#[derive(Debug, PartialEq)]
pub(crate) struct Limb {
    pub(crate) name: &'static str,
    /// Its place among the boxes, and that of the limb that it hangs from.
    index: usize,
    pub(crate) parent: Option<usize>,
    /// The point that it turns about, from its middle, in pixels.
    pivot: Vec3,
}

impl Limb {
    const VERTEX_COUNT: usize = 24;
    const INDEX_COUNT: usize = 36;
    const PIXEL: f32 = 1.0 / 16.0;

    /// Its own box, out of a mesh of all the limbs.
    pub(crate) fn cut_from(&self, mesh: &Mesh) -> Mesh {
        let first = self.index * Self::VERTEX_COUNT;
        let indices = &mesh.indices[self.index * Self::INDEX_COUNT..][..Self::INDEX_COUNT];
        Mesh {
            vertices: mesh.vertices[first..][..Self::VERTEX_COUNT].to_vec(),
            indices: indices.iter().map(|index| index - first as u32).collect(),
        }
    }

    /// From its own coordinates, about its pivot, to those of a mesh of all the limbs. It is read off the vertices, so it
    /// holds for a mesh that has been moved or blended too.
    pub(crate) fn pose(&self, mesh: &Mesh) -> Affine3A {
        let middle = |side: Side| {
            let corners = &mesh.vertices[self.index * Self::VERTEX_COUNT + 4 * side as usize..][..4];
            corners.iter().map(|corner| corner.position).sum::<Vec3>() / 4.0
        };
        let up = (middle(Side::Top) - middle(Side::Bottom)).normalize_or(Vec3::Y);
        let forward = (middle(Side::Left) - middle(Side::Right)).cross(up).normalize_or(up.any_orthonormal_vector());
        let (rotation, centre) =
            (Mat3::from_cols(up.cross(forward), up, forward), middle(Side::Top).midpoint(middle(Side::Bottom)));
        Affine3A::from_mat3_translation(rotation, centre + rotation * self.pivot * Self::PIXEL)
    }
}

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
