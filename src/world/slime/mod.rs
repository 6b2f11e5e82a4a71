//! The slimes, as a part of the world.

mod draw;
mod goo;

use glam::Vec3;
use serde::Serialize;

use self::draw::SlimeDrawing;
use crate::characters::Surroundings;
use crate::characters::slime::{Slime, Slimes};
use crate::model::Source;
use crate::physics::hash::StateHash;
use crate::physics::space::{BodyKey, Space};
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::parts::{Command, ScenePart};
use crate::world::saved::Saved;
use crate::world::script::Action;
use crate::world::settings::{Character, Settings};
use crate::world::stage::StageSettings;

#[derive(Serialize)]
struct Report {
    centre: Vec3,
    size: f32,
    /// In blocks³.
    volume: f32,
    volume_ratio: f32,
    rescues: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<Vec<Vec3>>,
}

impl Report {
    fn new(slime: Slime, state: bool) -> Self {
        let (body, centre, size) = (slime.body(), slime.centre(), slime.size());
        let positions = state.then(|| body.positions().to_vec());
        let volume_ratio = body.volume_ratio();
        Self { centre, size, volume: slime.volume(), volume_ratio, rescues: body.rescues(), positions }
    }
}

impl World {
    /// Does some work on the slimes, if there are any, among all the colliders.
    pub(in crate::world) fn change_slimes(
        &mut self,
        change: impl FnOnce(&mut Slimes, &Self, &mut Space, Surroundings),
    ) {
        self.among_parts(|world| {
            world.change(
                |parts| &mut parts.slime,
                |slimes, world, space| {
                    if let Some(slimes) = slimes {
                        change(slimes, world, space, world.surroundings());
                    }
                },
            );
        });
    }

    /// The models that are in the scene.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.parts.slime.iter().flat_map(Slimes::sources)
    }

    /// The `slimes` of the report, beside which `slime` is the driven one.
    pub(in crate::world) fn report_slimes(&self, state: bool) -> Option<impl Serialize> {
        let slimes = self.parts.slime.as_ref()?.all(&self.space);
        Some(slimes.map(|slime| Report::new(slime, state)).collect::<Vec<_>>())
    }
}

impl ScenePart for Slimes {
    const TIMERS: [Option<&str>; 2] = [Some("step_slime"), Some("mesh_characters")];

    type Drawing = SlimeDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.slime
    }

    fn new(world: &World, space: &mut Space) -> Self {
        Self::new(&world.settings.slime, space, world.surroundings(), world.settings.seed.into())
    }

    fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        self.bodies()
    }

    fn save(&self, space: &Space, saved: &mut Saved) {
        saved.slimes = self.save(space);
    }

    fn restore(&mut self, saved: &Saved, world: &World, space: &mut Space) {
        self.restore(&saved.slimes, &world.settings.slime, space, world.surroundings());
    }

    fn apply(&mut self, old: &Settings, world: &World, space: &mut Space) {
        self.apply(&old.slime, &world.settings.slime, space, world.surroundings());
    }

    fn act(&mut self, Command { action, part, to, normal, model, .. }: Command, world: &World, space: &mut Space) {
        let (settings, around) = (&world.settings.slime, world.surroundings());
        match action {
            Action::Fix => self.driven_mut(space).fix(),
            Action::Flatten => self.driven_mut(space).flatten(),
            Action::Scramble => self.driven_mut(space).scramble(around),
            Action::Mirror => self.driven_mut(space).mirror(around),
            Action::Teleport if world.settings.driven() == Some(Character::Slime) => {
                self.driven_mut(space).teleport(to, around)
            }
            Action::Spawn => self.spawn(settings.source_of(model), settings, to, space, around),
            Action::Cut => self.cut(to, normal, settings, space, around),
            Action::Drive => self.drive(to, space),
            Action::Split => self.split(settings, space, around),
            Action::Merge => self.merge(settings, space, around),
            Action::Recount => self.recount(settings.count as usize, settings, space, around),
            Action::Grab if part == Some(Grabbable::Slime) => self.grab(to, space),
            Action::Pull => self.pull(to, space),
            Action::Grab | Action::Release => self.release(space),
            _ => {}
        }
    }

    fn prepare(&mut self, world: &World, space: &mut Space) {
        let controls = world.controls_of(Character::Slime).unwrap_or_default();
        self.prepare(&world.settings.slime, &controls, space, world.surroundings());
    }

    fn conclude(&mut self, world: &World, space: &mut Space) {
        self.conclude(&world.settings.slime, space, world.surroundings());
    }

    fn hash(&self, world: &World, hash: &mut StateHash) {
        self.hash(&world.space, hash);
    }

    fn draw(&self, world: &World, drawing: &mut SlimeDrawing, frame: &mut Frame) {
        drawing.draw(world, self, frame);
    }

    fn report(&self, world: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        Some(Report::new(self.driven(&world.space), state))
    }
}
