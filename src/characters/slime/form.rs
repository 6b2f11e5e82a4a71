//! What shape a slime has: the cube, a model, or a piece that was cut from either.

use std::sync::Arc;

use glam::{UVec3, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SlimeSettings;
use crate::figure::{Figure, Solid};
use crate::model::{Shelf, Source};
use crate::physics::contact::Plane;
use crate::physics::liquid::DENSITY;
use crate::physics::soft_body::{Grip, Lattice, Material, SoftBody};

/// A model gets up to this many times the particles of a cube of the same detail, since less of it is inside.
const PARTICLE_SHARE: f32 = 1.4;
/// Down to this size, in blocks, a smaller model holds its pose more firmly.
const SMALLEST_POSED: f32 = 0.1;
/// No piece is the result of more cuts than this.
pub(super) const MOST_CUTS: usize = 32;
/// No model reaches further from its origin, in blocks.
const REACH: f32 = 128.0;

/// One cut, in the coordinates of the model at rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Cut {
    #[schemars(inner(range(min = -REACH, max = REACH)))]
    through: [f32; 3],
    #[schemars(inner(range(min = -1.0, max = 1.0)))]
    normal: [f32; 3],
    /// The middle of the piece that is kept.
    #[schemars(inner(range(min = -REACH, max = REACH)))]
    kept: [f32; 3],
}

/// All that it takes to make a shape again.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Recipe {
    pub(super) source: Source,
    pub(super) cuts: Vec<Cut>,
}

impl Recipe {
    pub(super) fn whole(source: Source) -> Self {
        Self { source, cuts: Vec::new() }
    }
}

/// Clones share their figure.
#[derive(Clone, Debug, Default)]
pub(super) struct Form {
    pub(super) recipe: Arc<Recipe>,
    /// The whole cube has none. Nor has a model that could not be read, and the cube stands in for that.
    pub(super) figure: Option<Arc<Figure>>,
    /// The particles along the edge of a cube of its detail.
    pub(super) side: u32,
}

impl Form {
    pub(super) fn is_piece(&self) -> bool {
        self.figure.as_ref().is_some_and(|figure| figure.is_piece())
    }

    /// The figure of a whole model, which stands on its feet.
    pub(super) fn standing(&self) -> Option<&Arc<Figure>> {
        self.figure.as_ref().filter(|figure| !figure.is_piece())
    }

    /// At a size of 1.
    pub(super) fn unit_volume(&self) -> f32 {
        self.figure.as_ref().map_or(1.0, |figure| figure.solid.volume)
    }

    /// Where its centre of mass is in its model.
    pub(super) fn centre(&self) -> Vec3 {
        self.figure.as_ref().map_or(Vec3::Y / 2.0, |figure| figure.centre)
    }

    pub(super) fn lattice(&self, size: f32) -> Arc<Lattice> {
        match &self.figure {
            None => Arc::new(Lattice::new(Vec3::splat(size), UVec3::splat(self.side))),
            Some(figure) if size == 1.0 => Arc::clone(&figure.lattice),
            Some(figure) => Arc::new(figure.lattice.scaled(size)),
        }
    }

    /// A model is as stiff as the cube of about its own size. One with limbs counts as half as large as it is long.
    pub(super) fn material(&self, settings: &SlimeSettings, size: f32) -> Material {
        let Some(figure) = self.figure.as_ref().filter(|_| !self.recipe.source.is_cube()) else {
            return settings.material(size);
        };
        let span = figure.solid.span;
        // Gravity sags a pose by the same length at any size, which is more of a small body.
        let firmer = (figure.lattice.scale * size).clamp(SMALLEST_POSED, 1.0).sqrt().recip();
        Material { posture: settings.posture * firmer, ..settings.material(size * span.min(1.0).max(span / 2.0)) }
    }

    /// In kilograms.
    pub(super) fn mass(&self, settings: &SlimeSettings, size: f32) -> f32 {
        settings.density * DENSITY * self.unit_volume() * size.powi(3)
    }

    /// At the origin.
    pub(super) fn body(&self, settings: &SlimeSettings, size: f32) -> SoftBody {
        SoftBody::new(self.lattice(size), self.mass(settings, size), self.material(settings, size), Grip::default())
    }

    /// For each bone of its model, the firmness that the settings give it or the nearest bone above it.
    pub(super) fn firmness(&self, settings: &SlimeSettings) -> Vec<f32> {
        let Some(model) = self.figure.as_ref().map(|figure| figure.model()).filter(|_| !settings.bones.is_empty())
        else {
            return Vec::new();
        };
        let given = |bone: usize| settings.bones.iter().rfind(|own| own.name == model.bones[bone].name);
        (0..model.bones.len())
            .map(|bone| model.lineage(Some(bone)).find_map(given).map_or(1.0, |own| own.firmness))
            .collect()
    }

    /// The pieces that a plane of its model cuts it into. There are none if the plane misses.
    pub(super) fn cut(&self, plane: &Plane, shelf: &Shelf) -> Vec<Self> {
        let recipe = if self.figure.is_some() { Recipe::clone(&self.recipe) } else { Recipe::default() };
        let piece = |solid: Solid| {
            let cut =
                Cut { through: plane.point.into(), normal: plane.normal.into(), kept: solid.bounds.centre().into() };
            let cuts = recipe.cuts.iter().copied().chain([cut]).collect();
            self.with(Recipe { cuts, source: recipe.source.clone() }, solid)
        };
        self.solids_cut_by(plane, shelf).into_iter().map(piece).collect()
    }

    fn solids_cut_by(&self, plane: &Plane, shelf: &Shelf) -> Vec<Solid> {
        match (&self.figure, shelf.get(&Source::default())) {
            (Some(figure), _) => figure.solid.cut(plane, figure.cell),
            (None, cube) => {
                let cell = ((self.side - 1) as f32).recip();
                cube.into_iter().flat_map(|cube| Solid::whole(Arc::clone(cube)).cut(plane, cell)).collect()
            }
        }
    }

    fn with(&self, recipe: Recipe, solid: Solid) -> Self {
        let particle_count = (PARTICLE_SHARE * self.side.pow(3) as f32) as usize;
        Self { recipe: Arc::new(recipe), figure: Some(Arc::new(Figure::new(solid, particle_count))), side: self.side }
    }
}

/// Makes forms, and shares those that are asked for more than once.
pub(super) struct Forms<'a> {
    shelf: &'a Shelf,
    known: Vec<Form>,
}

impl<'a> Forms<'a> {
    /// Of the forms `in_use`, those are kept whose models have not been read again since.
    pub(super) fn new<'b>(shelf: &'a Shelf, in_use: impl Iterator<Item = &'b Form>) -> Self {
        let mut forms = Self { shelf, known: Vec::new() };
        forms.known = in_use.filter(|form| form.figure.is_some() && forms.is_current(form)).cloned().collect();
        forms
    }

    /// Whether a form was made from the model that is now on the shelf. One that is missing there stays as it is.
    pub(super) fn is_current(&self, form: &Form) -> bool {
        match (self.shelf.get(&form.recipe.source), &form.figure) {
            _ if form.recipe.source.lump.is_some() => true,
            (Some(model), Some(figure)) => Arc::ptr_eq(model, figure.model()),
            (Some(_), None) => *form.recipe == Recipe::default(),
            (None, _) => true,
        }
    }

    pub(super) fn get(&mut self, recipe: &Recipe, side: u32) -> Form {
        if let Some(known) = self.known.iter().find(|known| known.side == side && *known.recipe == *recipe) {
            // Equal lumps may be two things, of which undoing must take away only one.
            return Form { recipe: Arc::new(recipe.clone()), ..known.clone() };
        }
        let form = self.make(recipe, side);
        self.known.push(form.clone());
        form
    }

    fn make(&mut self, recipe: &Recipe, side: u32) -> Form {
        let plain = Form { recipe: Arc::new(recipe.clone()), figure: None, side };
        let Some(model) = self.shelf.get(&recipe.source).filter(|_| *recipe != Recipe::default()) else { return plain };
        let Some((last, earlier)) = recipe.cuts.split_last() else {
            return plain.with(recipe.clone(), Solid::whole(Arc::clone(model)));
        };
        let parent = self.get(&Recipe { source: recipe.source.clone(), cuts: earlier.to_vec() }, side);
        let plane = Plane { point: last.through.into(), normal: Vec3::from(last.normal).normalize_or(Vec3::Y) };
        let distance = |solid: &Solid| solid.bounds.centre().distance(last.kept.into());
        // A model may have been edited since, so that the cut now misses it.
        match parent.solids_cut_by(&plane, self.shelf).into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(solid) => plain.with(recipe.clone(), solid),
            None => parent,
        }
    }
}
