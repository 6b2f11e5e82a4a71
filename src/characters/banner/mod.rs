//! A banner: cloth of the cape's pattern, which hangs from a bar between two poles, low enough to be walked through.

#[cfg(test)]
mod tests;

use glam::Vec3;

use super::CLOTH;
use super::cape::{CapeSettings, pattern};
use super::player::PIXEL;
use super::wind::WindSettings;
use crate::physics::cloth::{Cloth, Fabric, Placement};
use crate::physics::contact::{Aabb, Collider, Shape};
use crate::physics::space::{Handle, Space};

/// How many times as large as a cape it is.
const SCALE: f32 = 2.5;
/// The height of its top edge. Its hem then brushes the smallest slime.
const HEIGHT: f32 = 2.625;
/// From its middle to the outer face of a pole, and to the inner face. The player passes between them with ease.
const HALF_WIDTH: f32 = 1.25;
const HALF_GAP: f32 = 1.0;
const POLE_HEIGHT: f32 = 3.0;
const BAR_THICKNESS: f32 = 2.0 * PIXEL;
/// The bar reaches this far past each pole.
const BAR_OVERHANG: f32 = 3.0 * PIXEL;

/// The thickness that it collides with. Its cells are large, and a corner must not reach between their particles.
const THICKNESS: f32 = 0.11;
/// Multipliers on the cape's fabric. They make it supple enough to wrap round a head, and light enough for the default
/// wind to ripple it.
const BENDING: f32 = 0.2;
const DRAG: f32 = 0.43;
const FLUTTER: f32 = 1.8;
/// Its eddies repeat each time that this many blocks of air have passed.
const EDDY_LENGTH: f32 = 4.0;
/// A gust reaches each banner this many ticks apart, so that no two move alike.
const GUST_DELAY: u64 = 23;
/// Their eddies differ in length by this share.
const EDDY_VARIETY: f32 = 0.04;

/// In its own frame, whose origin is the middle of its top edge. Its front faces +Z.
const HANGING: Placement = Placement { top: Vec3::ZERO, across: Vec3::X, down: Vec3::NEG_Y };

#[derive(Clone, Copy, Debug)]
pub(crate) struct Banner {
    /// Its columns run along +X, and its first row is pinned.
    pub(crate) cloth: Handle<Cloth>,
    /// Its place among the scene's banners.
    index: u32,
}

impl Banner {
    /// `foot` is the point on the ground between its poles.
    pub(crate) fn new(settings: &CapeSettings, foot: Vec3, index: u32, space: &mut Space) -> Self {
        let mut cloth = pattern::cut(settings, SCALE, HANGING);
        cloth.move_frame(foot + Vec3::Y * HEIGHT, Vec3::ZERO);
        cloth.set_carried(&[backstop()]);
        cloth.membership.filter = CLOTH;
        Self { cloth: space.add(cloth), index }
    }

    /// The two poles of a banner that stands at `foot`.
    pub(crate) fn poles(foot: Vec3) -> [Aabb; 2] {
        let half_extents = Vec3::splat((HALF_WIDTH - HALF_GAP) / 2.0).with_y(POLE_HEIGHT / 2.0);
        let centre = |side: f32| foot + Vec3::new(side * HALF_WIDTH.midpoint(HALF_GAP), half_extents.y, 0.0);
        [-1.0, 1.0].map(|side| Aabb::about(centre(side), half_extents))
    }

    /// The bar that it hangs from.
    pub(crate) fn bar(foot: Vec3) -> Aabb {
        let half_extents = Vec3::splat(BAR_THICKNESS / 2.0).with_x(HALF_WIDTH + BAR_OVERHANG);
        Aabb::about(foot + Vec3::Y * (HEIGHT + half_extents.y), half_extents)
    }

    /// The space that its cloth fills when it hangs flat.
    pub(crate) fn place_at_rest(&self, space: &Space) -> Aabb {
        let half_extents = (pattern::SIZE * SCALE).extend(PIXEL) / 2.0;
        Aabb::about(space[self.cloth].origin() - Vec3::Y * half_extents.y, half_extents)
    }

    /// Takes up changed settings.
    pub(crate) fn apply(&self, old: &CapeSettings, new: &CapeSettings, space: &mut Space) {
        if old.subdivision != new.subdivision {
            pattern::recut(&mut space[self.cloth], new, SCALE);
        }
    }

    /// Gets it ready for the space's next step.
    pub(crate) fn prepare(&self, settings: &CapeSettings, wind: &WindSettings, tick: u64, space: &mut Space) {
        space[self.cloth].set_fabric(self.fabric(settings));
        space[self.cloth].set_wind(wind.velocity(tick + GUST_DELAY * u64::from(self.index)));
    }

    fn fabric(&self, settings: &CapeSettings) -> Fabric {
        let fabric = settings.fabric(SCALE);
        Fabric {
            thickness: THICKNESS,
            bending: fabric.bending * BENDING,
            drag: fabric.drag * DRAG,
            flutter: FLUTTER,
            eddy_length: EDDY_LENGTH * (1.0 + EDDY_VARIETY * self.index as f32),
            ..fabric
        }
    }
}

/// An unseen, slippery wall that stands on the bar and is higher than the cloth can reach, in the cloth's frame. Without
/// it a gale could throw the hem over the bar or the top of a pole, and leave it there.
fn backstop() -> Collider {
    let bar = Banner::bar(Vec3::NEG_Y * HEIGHT);
    let half_extents = Vec3::new(bar.max.x, POLE_HEIGHT / 2.0, (HALF_WIDTH - HALF_GAP) / 2.0);
    let wall = Aabb::about(Vec3::Y * (bar.max.y + half_extents.y), half_extents);
    Collider { friction: 0.0, ..Collider::fixed(Shape::Aabb(wall)) }
}
