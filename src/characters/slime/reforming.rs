//! Giving a slime another form: a new model, a model that was saved again, or another level of detail.

use glam::{Mat3, Quat, Vec3};

use super::form::{Form, Forms, Recipe};
use super::{SlimeMut, SlimeSettings, Slimes};
use crate::characters::{SLIMES, Surroundings};
use crate::figure::Deformation;
use crate::physics::contact::View;
use crate::physics::soft_body::{Sample, SoftBody};
use crate::physics::space::Space;

/// A model that takes a slime's place is dropped from this height, in blocks, to show how it wobbles.
const ARRIVAL_DROP: f32 = 0.75;

impl Slimes {
    pub(super) fn forms<'a>(&self, around: Surroundings<'a>) -> Forms<'a> {
        Forms::new(around.shelf, self.states.iter().map(|state| &state.form))
    }

    /// Gives the driven slime the model that the settings name. It keeps its shape while that cannot be read.
    pub(super) fn take_up_model(&mut self, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        let (recipe, side) = (Recipe::whole(settings.source()), self.states[0].form.side);
        let form = match around.shelf.get(&recipe.source) {
            Some(_) => self.forms(around).get(&recipe, side),
            None => Form { recipe: recipe.into(), ..self.states[0].form.clone() },
        };
        self.driven_mut(space).replace_form(form, settings, around.colliders.view(SLIMES));
    }

    /// Makes each slime again whose model has been read again.
    pub(crate) fn restock(&mut self, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        let mut forms = self.forms(around);
        for state in &mut self.states {
            if !forms.is_current(&state.form) {
                let form = forms.get(&state.form.recipe, state.form.side);
                state.with_mut(space).replace_form(form, settings, around.colliders.view(SLIMES));
            }
        }
    }

    /// Gives each slime the detail that goes with its size. It keeps its shape and its motion. A piece stays as it is.
    pub(super) fn match_detail(&mut self, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        for index in 0..self.states.len() {
            let state = &self.states[index];
            let side = settings.side(state.goal_size.max(state.size));
            if side != state.form.side && state.joining.is_none() && !state.form.is_piece() {
                let form = self.forms(around).get(&state.form.recipe, side);
                let mut slime = self.states[index].with_mut(space);
                *slime.body = slime.recast(&form, slime.size(), Vec3::ZERO, around.colliders.view(SLIMES));
                slime.state.form = form;
                slime.dress(settings, around.colliders.view(SLIMES));
            }
        }
    }
}

impl SlimeMut<'_> {
    /// A body of another form of the same model, in the state of the material that it covers. For an eighth of a cube,
    /// that is `offset` from the centre.
    pub(super) fn recast(&self, form: &Form, size: f32, offset: Vec3, colliders: View) -> SoftBody {
        let (mut body, lattice) = (self.body.clone(), form.lattice(size));
        let samples: Vec<Sample> =
            match (self.state.form.figure.as_ref().zip(form.figure.as_ref()), self.body.lattice().counts) {
                (Some((own, new)), _) => {
                    let mut deformation = Deformation::default();
                    deformation.update(own, self.body, &[]);
                    own.anchors_of(new).iter().map(|anchor| deformation.sample(anchor, self.body)).collect()
                }
                (None, Some(counts)) => {
                    let centre = offset + (form.centre() - self.state.form.centre()) * size;
                    lattice.rest.iter().map(|&rest| self.body.sample_box(counts, centre + rest)).collect()
                }
                (None, None) => return body,
            };
        body.recast(lattice, &samples, colliders);
        body
    }

    /// Sets it down afresh in another form, facing as it did. If only the paint has changed, it goes on undisturbed.
    fn replace_form(&mut self, form: Form, settings: &SlimeSettings, colliders: View) {
        let is_alike = form.lattice(self.size()).rest == self.body.lattice().rest;
        let (fit, foot) = (*self.body.fit(), self.body.bounds().min.y);
        self.state.form = form;
        if !is_alike {
            let centre = fit.centre.with_y(foot + ARRIVAL_DROP + self.state.form.centre().y * self.size());
            self.set_down(centre, fit.upright(), fit.velocity, settings, colliders);
        }
        self.dress(settings, colliders);
    }

    /// Gives it a new body of its form.
    pub(super) fn set_down(
        &mut self,
        centre: Vec3,
        rotation: Quat,
        velocity: Vec3,
        settings: &SlimeSettings,
        colliders: View,
    ) {
        *self.body = self.state.form.body(settings, self.size());
        self.body.membership.filter = SLIMES;
        (self.state.recovery, self.state.acting) = Default::default();
        self.restart(centre, rotation, velocity, colliders);
    }

    /// Gives the body all that goes with its form and the settings.
    pub(super) fn dress(&mut self, settings: &SlimeSettings, colliders: View) {
        self.conform(settings, colliders);
        self.body.set_firmness(&self.state.form.firmness(settings), colliders);
    }

    /// Where its centre is when it is turned by `rotation` and starts at `position`. That is the centre of a cube, and half
    /// a block over the feet of a model.
    pub(super) fn starting_centre(&self, position: Vec3, rotation: Quat) -> Vec3 {
        let Some(figure) = &self.state.form.figure else { return position };
        let centre = figure.centre * self.size();
        position + Vec3::Y * (centre.y - 0.5) + Mat3::from_quat(rotation) * centre.with_y(0.0)
    }
}
