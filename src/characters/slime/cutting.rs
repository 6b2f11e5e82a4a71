//! The knife. A cut keeps the volume and the momentum, and the pieces go on from where their material was.

use glam::{Mat3, Vec3};

use super::form::{Form, MOST_CUTS};
use super::settings::MOST_SLIMES;
use super::{SlimeMut, SlimeSettings, SlimeState, Slimes, within_reach};
use crate::characters::{SLIMES, Surroundings};
use crate::physics::contact::Plane;
use crate::physics::soft_body::SoftBody;
use crate::physics::space::Space;

/// The two sides part at this speed, in blocks a second, so that the cut shows.
const PARTING_SPEED: f32 = 1.2;
/// They are slippery for this many ticks, so that one slides off the other where the cut slopes.
const SLICK_TICKS: u32 = 36;
/// The plane is traced back to the shape at rest by the particles within about this share of the body's size of it.
const TRACED_WIDTH: f32 = 0.2;
/// The share of a say that the body's own rotation has in that, which matters only where the particles lie in a line.
const ROTATION_SHARE: f32 = 1e-3;

impl Slimes {
    /// Cuts the slime that is nearest to a point, along the plane through that point. Its largest piece takes its place.
    pub(crate) fn cut(
        &mut self,
        to: Vec3,
        normal: Vec3,
        settings: &SlimeSettings,
        space: &mut Space,
        around: Surroundings,
    ) {
        let plane = Plane { point: within_reach(to), normal: normal.normalize_or(Vec3::X) };
        let Some(index) = self.nearest(plane.point, space) else { return };
        let slime = self.states[index].with_mut(space);
        let own_plane = slime.plane_in_model(&plane);
        let mut forms = slime.state.form.cut(&own_plane, around.shelf);
        if forms.is_empty() {
            return self.remark("The knife missed, or would have left only a sliver.");
        }
        if slime.state.form.recipe.cuts.len() == MOST_CUTS {
            return self.remark("This piece has been cut as often as it can be.");
        }
        if self.states.len() + forms.len() - 1 > MOST_SLIMES {
            return self.remark("This cut would make more than 64 slimes.");
        }
        forms.sort_by(|a, b| b.unit_volume().total_cmp(&a.unit_volume()));
        let mut whole = self.states.remove(index);
        let bodies = whole.with_mut(space).pieces(&forms, [plane, own_plane], settings, around);
        space.remove(whole.body.key());
        for (number, (form, body)) in forms.into_iter().zip(bodies).enumerate() {
            let mut piece = SlimeState::new(form, whole.size, body, self.take_id(), self.seed, space);
            (piece.goal_size, piece.recovery, piece.slick_ticks) = (whole.goal_size, whole.recovery, SLICK_TICKS);
            piece.droplets = std::mem::take(&mut whole.droplets);
            piece.with_mut(space).dress(settings, around.colliders.view(SLIMES));
            self.states.insert(if number == 0 { index } else { self.states.len() }, piece);
        }
    }
}

impl SlimeMut<'_> {
    /// The plane of its model that its deformation takes nearest to a plane of the world.
    fn plane_in_model(&self, plane: &Plane) -> Plane {
        let (lattice, size) = (self.body.lattice(), self.size());
        let particles = || {
            self.body.positions().iter().zip(&lattice.rest).zip(&lattice.masses).map(|((&at, &rest), &mass)| {
                let height = plane.height(at);
                (mass / (1.0 + (height / (TRACED_WIDTH * lattice.scale)).powi(2)).powi(2), rest, height)
            })
        };
        let total: f32 = particles().map(|own| own.0).sum();
        let middle = particles().map(|(weight, rest, _)| rest * weight).sum::<Vec3>() / total;
        let mean_height = particles().map(|(weight, _, height)| height * weight).sum::<f32>() / total;
        let prior = ROTATION_SHARE * total * lattice.scale.powi(2);
        let mut spread = Mat3::from_diagonal(Vec3::splat(prior));
        let mut slopes = self.body.fit().rotation.inverse() * plane.normal * prior;
        for (weight, rest, height) in particles() {
            let (arm, weighted) = (rest - middle, (rest - middle) * weight);
            spread += Mat3::from_cols(weighted * arm.x, weighted * arm.y, weighted * arm.z);
            slopes += weighted * (height - mean_height);
        }
        let (normal, slope) = (spread.inverse() * slopes).normalize_and_length();
        Plane {
            point: (middle - normal * (mean_height / slope.max(f32::EPSILON))) / size + self.state.form.centre(),
            normal,
        }
    }

    /// A body for each form. The cut is given as a plane of the world, and as one of the model.
    fn pieces(
        &self,
        forms: &[Form],
        [plane, own_plane]: [Plane; 2],
        settings: &SlimeSettings,
        around: Surroundings,
    ) -> Vec<SoftBody> {
        let piece = |form: &Form| {
            let mut body = self.recast(form, self.size(), Vec3::ZERO, around.colliders.view(SLIMES));
            body.set_mass(form.mass(settings, self.size()));
            body.add_motion(plane.normal * (PARTING_SPEED / 2.0).copysign(own_plane.height(form.centre())), Vec3::ZERO);
            body
        };
        let mut bodies: Vec<SoftBody> = forms.iter().map(piece).collect();
        let mass: f32 = bodies.iter().map(SoftBody::mass).sum();
        let velocity = bodies.iter().map(|body| body.fit().velocity * body.mass()).sum::<Vec3>() / mass;
        bodies.iter_mut().for_each(|body| body.add_motion(self.body.fit().velocity - velocity, Vec3::ZERO));
        bodies
    }
}
