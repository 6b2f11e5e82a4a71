//! The slimes, as a part of the world.

use glam::Vec3;
use serde::Serialize;

use super::{Command, ScenePart};
use crate::characters::slime::{Slime, Slimes};
use crate::physics::colliders::Collider;
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::draw::SlimeDrawing;
use crate::world::pool::Pool;
use crate::world::saved::Saved;
use crate::world::script::Action;
use crate::world::settings::{Character, Settings};
use crate::world::stage::StageSettings;

#[derive(Serialize)]
struct Report<'a> {
    centre: Vec3,
    size: f32,
    volume_ratio: f32,
    rescues: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<&'a [Vec3]>,
}

impl<'a> Report<'a> {
    fn new(slime: &'a Slime, state: bool) -> Self {
        let (body, centre, size) = (slime.body(), slime.centre(), slime.size());
        let positions = state.then(|| body.positions());
        Self { centre, size, volume_ratio: body.volume_ratio(), rescues: body.rescues(), positions }
    }
}

impl World {
    /// The `slimes` of the report, beside which `slime` is the driven one.
    pub(in crate::world) fn report_slimes(&self, state: bool) -> Option<impl Serialize> {
        let slimes = self.parts.slime.as_ref()?.all().iter();
        Some(slimes.map(|slime| Report::new(slime, state)).collect::<Vec<_>>())
    }
}

impl ScenePart for Slimes {
    const TIMERS: [Option<&str>; 2] = [Some("step_slime"), Some("mesh_characters")];

    type Drawing = SlimeDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.slime
    }

    fn new(world: &World) -> Self {
        Self::new(&world.settings.slime, world.surroundings(), world.settings.seed.into())
    }

    fn save(&self, saved: &mut Saved) {
        saved.slimes = self.save();
    }

    fn restore(&mut self, saved: &Saved, world: &World) {
        self.restore(&saved.slimes, &world.settings.slime, world.surroundings());
    }

    fn apply(&mut self, old: &Settings, world: &World) {
        self.apply(&old.slime, &world.settings.slime, world.surroundings());
    }

    fn act(&mut self, Command { action, part, to }: Command, world: &World) {
        let (settings, around) = (&world.settings.slime, world.surroundings());
        match action {
            Action::Fix => self.driven_mut().fix(),
            Action::Flatten => self.driven_mut().flatten(),
            Action::Scramble => self.driven_mut().scramble(around),
            Action::Mirror => self.driven_mut().mirror(around),
            Action::Teleport if world.settings.driven() == Some(Character::Slime) => {
                self.driven_mut().teleport(to, around)
            }
            Action::Spawn => self.spawn(settings, to, around),
            Action::Split => self.split(settings, around),
            Action::Merge => self.merge(),
            Action::Grab if part == Some(Grabbable::Slime) => self.grab(to),
            Action::Pull => self.pull(to),
            Action::Grab | Action::Release => self.release(),
            _ => {}
        }
    }

    fn step(&mut self, world: &World) {
        let controls = world.controls_of(Character::Slime).unwrap_or_default();
        if let Some(liquid) = world.liquid() {
            self.float(liquid, Pool::gravity(&world.settings.pool, world.surroundings()), &world.settings.physics);
        }
        self.step(&world.settings.slime, &controls, world.surroundings());
    }

    fn colliders(&self, _: &World) -> impl IntoIterator<Item = Collider> {
        self.all().iter().flat_map(Slime::colliders)
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.hash(hash);
    }

    fn draw(&self, world: &World, drawing: &mut SlimeDrawing, frame: &mut Frame) {
        drawing.draw(world, self, frame);
    }

    fn report(&self, _: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        Some(Report::new(self.driven(), state))
    }
}
