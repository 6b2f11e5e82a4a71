//! When a body has come to rest. A space puts bodies to sleep and wakes them by islands of those that touch.

use glam::Vec3;

use super::hash::StateHash;

/// An island sleeps once all its bodies have kept still for this many seconds.
const SLEEPING_TIME: f32 = 0.999;
/// Jelly and cloth keep still while they stay within this RMS distance of one shape. Speeds would be a worse test, since
/// a wedged body can tremble on the spot.
const STILL_DISTANCE: f32 = 5e-4;
/// The same for one that another body leans on. Their contacts pass from quad to quad, and never quite stop trembling.
const JOSTLED_DISTANCE: f32 = 4e-3;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sleep {
    pub(super) still_time: f32,
    /// Fingerprints from the last step: of the fixed colliders near it, and of the gravity and the moving ones.
    pub(super) fixed: StateHash,
    pub(super) moving: StateHash,
    /// How many bodies slept near it.
    pub(super) sleeping_neighbours: u32,
    /// Whether another body has pushed on it in this step.
    pub(super) is_jostled: bool,
    /// The length of the last step, which its impulses are for.
    pub(super) dt: f32,
}

impl Sleep {
    /// Whether its particles stay as they are until something disturbs it.
    pub(crate) fn is_asleep(&self) -> bool {
        self.still_time >= SLEEPING_TIME
    }

    /// The RMS distance from one shape within which jelly or cloth counts as still.
    pub(super) fn still_distance(&self) -> f32 {
        if self.is_jostled { JOSTLED_DISTANCE } else { STILL_DISTANCE }
    }

    /// Keeps it awake for at least another second.
    pub(crate) fn wake(&mut self) {
        self.still_time = 0.0;
    }

    /// Wakes it, and has the next step look at its surroundings afresh.
    pub(super) fn reset(&mut self) {
        (self.still_time, self.fixed) = (0.0, StateHash(0));
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.still_time]);
        hash.add(&[self.fixed.0, self.moving.0, self.sleeping_neighbours.into()]);
    }
}

/// A shape that some particles have stayed close to.
#[derive(Clone, Debug, Default)]
pub(super) struct StillShape(Vec<Vec3>);

impl StillShape {
    /// Whether the positions are within the RMS `distance` of it. If not, they take its place.
    pub(super) fn holds(&mut self, positions: &[Vec3], distance: f32) -> bool {
        let squares: f32 =
            positions.iter().zip(&self.0).map(|(position, still)| position.distance_squared(*still)).sum();
        let holds = positions.len() == self.0.len() && squares < distance * distance * positions.len() as f32;
        if !holds {
            self.0.clear();
            self.0.extend_from_slice(positions);
        }
        holds
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&self.0);
    }
}
