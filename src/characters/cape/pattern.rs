//! Cloth that is cut to the cape's pattern, at any scale, and hangs from its top edge. Capes and banners are made of it.

use glam::{Quat, UVec2, Vec2, Vec3};

use super::CapeSettings;
use crate::characters::player::PIXEL;
use crate::physics::cloth::{Cloth, Placement};

/// The cape's width and length, in pixels.
const PIXELS: UVec2 = UVec2::new(10, 16);
/// The same at a scale of 1, in blocks.
pub(crate) const SIZE: Vec2 = Vec2::new(PIXELS.x as f32 * PIXEL, PIXELS.y as f32 * PIXEL);
pub(crate) const THICKNESS: f32 = PIXEL;
/// The radius of the patch that the mouse holds, in pixels.
const GRAB_RADIUS: f32 = 2.0;
/// In kg/m².
pub(super) const WEIGHT: f32 = 5.0;

/// A cloth at rest in its folds.
pub(in crate::characters) fn cut(settings: &CapeSettings, scale: f32, placement: Placement) -> Cloth {
    let counts = PIXELS * settings.subdivision + 1;
    let first_row: Vec<usize> = (0..counts.x as usize).collect();
    let mut cloth = Cloth::new(SIZE * scale, counts, &first_row, settings.fabric(scale), placement);
    cloth.drape(placement, settings.folds());
    cloth
}

/// Makes a cloth anew at a `scale`, in the shape that it has.
pub(in crate::characters) fn recut(cloth: &mut Cloth, settings: &CapeSettings, scale: f32) {
    let before = std::mem::replace(cloth, cut(settings, scale, hanging_from(Vec3::ZERO, Quat::IDENTITY)));
    cloth.imitate(&before, cloth.width() / before.width());
}

/// Where the top edge is pinned.
pub(in crate::characters) fn pins(cloth: &Cloth, placement: Placement) -> Vec<Vec3> {
    (0..cloth.columns()).map(|pin| cloth.flat_point(placement, pin)).collect()
}

/// Before the rotation it hangs along -Y, with its design toward -Z.
pub(in crate::characters) fn hanging_from(top: Vec3, rotation: Quat) -> Placement {
    Placement { top, across: rotation * Vec3::NEG_X, down: rotation * Vec3::NEG_Y }
}

/// Takes hold of the patch that is nearest to a point of the world.
pub(crate) fn grab(cloth: &mut Cloth, at: Vec3) {
    cloth.grab(at, GRAB_RADIUS / PIXELS.x as f32 * cloth.width());
}
