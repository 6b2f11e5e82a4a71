//! The slime, as a part of the world.

use glam::Vec3;
use serde::Serialize;

use super::{Command, ScenePart};
use crate::characters::slime::Slime;
use crate::physics::colliders::Collider;
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::draw::SlimeDrawing;
use crate::world::script::Action;
use crate::world::settings::{Character, Settings};
use crate::world::stage::StageSettings;

#[derive(Serialize)]
struct Report<'a> {
    centre: Vec3,
    volume_ratio: f32,
    rescues: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<&'a [Vec3]>,
}

impl ScenePart for Slime {
    const TIMERS: [Option<&str>; 2] = [Some("step_slime"), Some("mesh_characters")];

    type Drawing = SlimeDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.slime
    }

    fn new(world: &World) -> Self {
        Self::new(&world.settings.slime, world.surroundings(), world.settings.seed.into())
    }

    fn apply(&mut self, old: &Settings, world: &World) {
        self.apply(&old.slime, &world.settings.slime, world.surroundings());
    }

    fn act(&mut self, Command { action, part, to }: Command, world: &World) {
        match action {
            Action::Fix => self.fix(),
            Action::Flatten => self.flatten(),
            Action::Scramble => self.scramble(world.surroundings()),
            Action::Mirror => self.mirror(world.surroundings()),
            Action::Teleport if world.settings.driven() == Some(Character::Slime) => {
                self.teleport(to, world.surroundings())
            }
            Action::Grab if part == Some(Grabbable::Slime) => self.grab(to),
            Action::Pull => self.pull(to),
            Action::Grab | Action::Release => self.release(),
            _ => {}
        }
    }

    fn step(&mut self, world: &World) {
        let controls = world.controls_of(Character::Slime).unwrap_or_default();
        self.step(&world.settings.slime, &controls, world.surroundings());
    }

    fn colliders(&self, _: &World) -> impl IntoIterator<Item = Collider> {
        self.colliders()
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.hash(hash);
    }

    fn draw(&self, world: &World, drawing: &mut SlimeDrawing, frame: &mut Frame) {
        drawing.draw(world, self, frame);
    }

    fn report(&self, _: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        let body = self.body();
        let positions = state.then(|| body.positions());
        Some(Report { centre: self.centre(), volume_ratio: body.volume_ratio(), rescues: body.rescues(), positions })
    }
}
