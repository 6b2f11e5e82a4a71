//! How the ground under a character changes its walking. It follows from the friction of the collider that is stood on.

pub(crate) const ICE_FRICTION: f32 = 0.04;
pub(crate) const HONEY_FRICTION: f32 = 2.5;
/// Even on ice, a character can push off with this share of its usual force.
const LEAST_TRACTION: f32 = 0.12;

/// The friction of a collider. That of ordinary ground is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Footing(pub(super) f32);

impl Footing {
    pub(super) const FIRM: Self = Self(1.0);

    /// The share that is left of the force with which it speeds up and brakes.
    pub(super) fn traction(self) -> f32 {
        self.0.clamp(LEAST_TRACTION, 1.0)
    }

    /// The share that is left of its pace, and of the height of its jump.
    pub(super) fn freedom(self) -> f32 {
        self.0.max(1.0).recip()
    }
}
