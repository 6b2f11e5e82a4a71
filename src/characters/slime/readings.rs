//! What can be read from a slime.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rand::RngExt;

use super::Slime;
use super::tricks::Trick;
use crate::characters::PhysicsSettings;
use crate::characters::droplets::Droplet;
use crate::figure::Figure;
use crate::physics::GRAVITY;
use crate::physics::hash::StateHash;
use crate::physics::soft_body::SoftBody;
use crate::physics::space::Handle;

/// Per unit mass.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Energy {
    pub(crate) kinetic: f32,
    pub(crate) elastic: f32,
    /// From a height of 0.
    pub(crate) potential: f32,
}

impl Energy {
    pub(crate) fn total(&self) -> f32 {
        self.kinetic + self.elastic + self.potential
    }
}

impl<'a> Slime<'a> {
    /// No other slime of its scene has had the same.
    pub(crate) fn id(self) -> u32 {
        self.state.id
    }

    /// Its face is at +Z.
    pub(crate) fn body(self) -> &'a SoftBody {
        self.body
    }

    pub(crate) fn handle(self) -> Handle<SoftBody> {
        self.state.body
    }

    /// The edge of a cube at rest, or how many times its own size a model is.
    pub(crate) fn size(self) -> f32 {
        self.state.size
    }

    /// Its longest side at rest.
    pub(crate) fn span(self) -> f32 {
        self.body.lattice().size().max_element()
    }

    /// In blocks³.
    pub(crate) fn volume(self) -> f32 {
        self.state.volume() * self.body.volume_ratio()
    }

    /// Particles along each edge of a cube, or of the cube that has its detail.
    pub(crate) fn side(self) -> usize {
        self.state.form.side as usize
    }

    /// Its shape, unless it is a whole cube.
    pub(crate) fn figure(self) -> Option<&'a Arc<Figure>> {
        self.state.form.figure.as_ref()
    }

    /// Where its centre of mass is in its model, in the stance that it has now.
    pub(crate) fn centre_in_model(self) -> Vec3 {
        let posed = self.state.acting.stance.first().map(|first| (first - self.body.rest()[0]) / self.size());
        posed.unwrap_or_else(|| self.state.form.centre())
    }

    /// Where its animation has each bone. It is empty while none plays.
    pub(crate) fn pose(self) -> &'a [Affine3A] {
        &self.state.acting.pose
    }

    pub(crate) fn centre(self) -> Vec3 {
        self.body.fit().centre
    }

    pub(crate) fn is_blown_up(self) -> bool {
        matches!(self.state.trick, Some(Trick::BlownUp { .. }))
    }

    pub(crate) fn energy(self, physics: &PhysicsSettings) -> Energy {
        let potential = GRAVITY * physics.gravity * self.centre().y;
        Energy { kinetic: self.body.kinetic_energy(), elastic: self.body.elastic_energy(), potential }
    }

    pub(crate) fn droplets(self) -> &'a [Droplet] {
        self.state.droplets.all()
    }

    pub(super) fn hash(self, hash: &mut StateHash) {
        let state = self.state;
        self.body.hash(hash);
        state.drive.hash(hash);
        state.acting.hash(hash);
        state.droplets.hash(hash);
        state.grab.iter().for_each(|grab| grab.hash(hash));
        state.trick.iter().for_each(|trick| trick.hash(hash));
        state.hopping.hash(hash);
        state.recovery.iter().for_each(|recovery| recovery.hash(hash));
        state.joining.iter().for_each(|joining| joining.hash(hash));
        hash.add(&[self.size(), state.goal_size, state.speed, state.landing_speed, state.footing.0]);
        hash.add(&[state.drift]);
        hash.add(state.unlimited_size.as_slice());
        hash.add(&[state.rebound_ticks, state.tacky_ticks, state.slick_ticks, state.snagged_ticks, state.calm_ticks]);
        hash.add(&[state.random.clone().random::<u32>()]);
    }
}
