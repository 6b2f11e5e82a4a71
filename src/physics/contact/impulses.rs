//! What the colliders receive from a body.

use glam::Vec3;

/// What one collider received from a body during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impulse {
    pub(crate) collider: usize,
    pub(crate) linear: Vec3,
    /// About the world's origin.
    pub(crate) moment: Vec3,
}

/// The impulses of one step, summed for each collider that received any.
#[derive(Clone, Debug, Default)]
pub(crate) struct Impulses(Vec<Impulse>);

impl Impulses {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn scale(&mut self, factor: f32) {
        for impulse in &mut self.0 {
            (impulse.linear, impulse.moment) = (impulse.linear * factor, impulse.moment * factor);
        }
    }

    pub(crate) fn as_slice(&self) -> &[Impulse] {
        &self.0
    }

    /// The linear impulse that one collider received.
    pub(crate) fn on(&self, collider: usize) -> Vec3 {
        self.0.iter().find(|impulse| impulse.collider == collider).map_or(Vec3::ZERO, |impulse| impulse.linear)
    }

    #[inline]
    pub(crate) fn add_at(&mut self, collider: usize, point: Vec3, linear: Vec3) {
        self.add(Impulse { collider, linear, moment: point.cross(linear) });
    }

    #[inline]
    pub(crate) fn add(&mut self, impulse: Impulse) {
        match self.0.iter_mut().find(|known| known.collider == impulse.collider) {
            Some(known) => {
                (known.linear, known.moment) = (known.linear + impulse.linear, known.moment + impulse.moment)
            }
            None => self.0.push(impulse),
        }
    }
}
