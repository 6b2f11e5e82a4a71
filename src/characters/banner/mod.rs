//! A banner: cloth of the cape's pattern, which hangs from a bar between two poles, low enough to be walked through.

#[cfg(test)]
mod tests;

use glam::Vec3;

use super::cape::{CapeSettings, pattern};
use super::player::PIXEL;
use super::wind::WindSettings;
use super::{OTHER_CLOTH, Surroundings};
use crate::physics::cloth::{Carrier, Cloth, Fabric, Placement};
use crate::physics::colliders::{Block, Collider, Shape};
use crate::physics::hash::StateHash;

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

/// Half the cape's, under which so large a cloth swings with some weight.
const GRAVITY: f32 = 16.0;
/// The thickness that it collides with. Its cells are large, and a corner must not reach between their particles.
const THICKNESS: f32 = 0.11;
/// Multipliers on the cape's fabric. They make it supple enough to wrap round a head, and light enough for the default
/// wind to ripple it.
const BENDING: f32 = 0.3;
const DRAG: f32 = 0.7;
const FLUTTER: f32 = 1.8;
/// Its eddies repeat each time that this many blocks of air have passed.
const EDDY_LENGTH: f32 = 4.0;
/// A gust reaches each banner this many ticks apart, and their eddies differ in length by this share, so that no two
/// move alike.
const GUST_DELAY: u64 = 23;
const EDDY_VARIETY: f32 = 0.04;

/// In its own frame, whose origin is the middle of its top edge. Its front faces +Z.
const HANGING: Placement = Placement { top: Vec3::ZERO, across: Vec3::X, down: Vec3::NEG_Y };

#[derive(Clone, Debug)]
pub(crate) struct Banner {
    cloth: Cloth,
    /// Its place among the scene's banners.
    index: u32,
}

impl Banner {
    /// `foot` is the point on the ground between its poles.
    pub(crate) fn new(settings: &CapeSettings, foot: Vec3, index: u32) -> Self {
        let mut cloth = pattern::cut(settings, SCALE, HANGING);
        cloth.move_frame(foot + Vec3::Y * HEIGHT, Vec3::ZERO);
        Self { cloth, index }
    }

    /// The two poles of a banner that stands at `foot`.
    pub(crate) fn poles(foot: Vec3) -> [Block; 2] {
        let half_extents = Vec3::splat((HALF_WIDTH - HALF_GAP) / 2.0).with_y(POLE_HEIGHT / 2.0);
        let centre = |side: f32| foot + Vec3::new(side * HALF_WIDTH.midpoint(HALF_GAP), half_extents.y, 0.0);
        [-1.0, 1.0].map(|side| Block::about(centre(side), half_extents))
    }

    /// The bar that it hangs from.
    pub(crate) fn bar(foot: Vec3) -> Block {
        let half_extents = Vec3::splat(BAR_THICKNESS / 2.0).with_x(HALF_WIDTH + BAR_OVERHANG);
        Block::about(foot + Vec3::Y * (HEIGHT + half_extents.y), half_extents)
    }

    /// The space that its cloth fills when it hangs flat.
    pub(crate) fn place_at_rest(&self) -> Block {
        let half_extents = (pattern::SIZE * SCALE).extend(PIXEL) / 2.0;
        Block::about(self.cloth.origin() - Vec3::Y * half_extents.y, half_extents)
    }

    /// Takes up changed settings.
    pub(crate) fn apply(&mut self, old: &CapeSettings, new: &CapeSettings) {
        if old.subdivision != new.subdivision {
            let before = std::mem::replace(&mut self.cloth, pattern::cut(new, SCALE, HANGING));
            self.cloth.imitate(&before, 1.0);
        }
    }

    /// Advances by one tick, after whoever may walk through it has.
    pub(crate) fn step(&mut self, settings: &CapeSettings, wind: &WindSettings, tick: u64, around: Surroundings) {
        let pins = pattern::pins(&self.cloth, HANGING);
        let carrier =
            Carrier { origin: self.cloth.origin(), travel: Vec3::ZERO, pins: &pins, colliders: &[backstop()] };
        let wind = wind.velocity(tick + GUST_DELAY * u64::from(self.index));
        self.cloth.step(&self.fabric(settings), &around.environment(OTHER_CLOTH, GRAVITY), wind, &carrier);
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

    /// For the mouse to hold.
    pub(crate) fn cloth_mut(&mut self) -> &mut Cloth {
        &mut self.cloth
    }

    /// Its columns run along +X, and its first row is pinned.
    pub(crate) fn cloth(&self) -> &Cloth {
        &self.cloth
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.cloth.hash(hash);
    }
}

/// An unseen, slippery wall that stands on the bar and is higher than the cloth can reach, in the cloth's frame. Without
/// it a gale could throw the hem over the bar or the top of a pole, and leave it there.
fn backstop() -> Collider {
    let bar = Banner::bar(Vec3::NEG_Y * HEIGHT);
    let half_extents = Vec3::new(bar.max.x, POLE_HEIGHT / 2.0, (HALF_WIDTH - HALF_GAP) / 2.0);
    let wall = Block::about(Vec3::Y * (bar.max.y + half_extents.y), half_extents);
    Collider { friction: 0.0, ..Collider::fixed(Shape::Block(wall)) }
}
