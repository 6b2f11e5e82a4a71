//! The free liquid, as a part of the world.

use glam::Vec3;
use serde::Serialize;

use super::Pool;
use super::draw::PoolDrawing;
use crate::physics::contact::Collider;
use crate::physics::hash::StateHash;
use crate::physics::space::{BodyKey, Space};
use crate::scene::frame::{Frame, Grabbable, Part};
use crate::world::World;
use crate::world::parts::{Command, ScenePart};
use crate::world::saved::Saved;
use crate::world::script::Action;
use crate::world::settings::Settings;
use crate::world::stage::StageSettings;

#[derive(Serialize)]
struct Report {
    count: usize,
    triangles: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<Vec<Vec3>>,
}

impl ScenePart for Pool {
    const TIMERS: [Option<&str>; 2] = [Some("step_pool"), Some("mesh_pool")];

    type Drawing = PoolDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.pool
    }

    fn new(world: &World, space: &mut Space) -> Self {
        Self::new(&world.settings.pool, space, world.surroundings())
    }

    fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        std::iter::once(self.liquid.key())
    }

    fn save(&self, space: &Space, saved: &mut Saved) {
        self.save(space, saved);
    }

    fn restore(&mut self, saved: &Saved, world: &World, space: &mut Space) {
        self.restore(saved, &world.settings.pool, space, world.surroundings());
    }

    fn apply(&mut self, old: &Settings, world: &World, space: &mut Space) {
        if old.pool != world.settings.pool {
            self.apply(&old.pool, &world.settings.pool, space, world.surroundings());
        }
    }

    fn act(&mut self, Command { action, part, to, .. }: Command, _: &World, space: &mut Space) {
        match action {
            Action::Pour => self.pour(to, space),
            Action::Drain => self.drain(space),
            Action::Grab if part == Some(Grabbable::Pool) => self.stir(to),
            Action::Pull => self.pull(to, space),
            Action::Release => self.release(),
            _ if action == Action::Grab || action.tool().is_some() => self.look_away(),
            _ => {}
        }
    }

    fn prepare(&mut self, world: &World, space: &mut Space) {
        self.prepare(&world.settings.pool, space, world.surroundings(), world.tick);
    }

    fn colliders(&self, _: &World) -> impl IntoIterator<Item = Collider> {
        self.paddle()
    }

    fn hash(&self, world: &World, hash: &mut StateHash) {
        self.hash(&world.space, hash);
    }

    fn draw(&self, world: &World, drawing: &mut PoolDrawing, frame: &mut Frame) {
        drawing.draw(world, &world.space[self.liquid], frame);
    }

    fn report(&self, world: &World, frame: &Frame, state: bool) -> Option<impl Serialize> {
        let triangles = frame.items_of(Part::Pool).map(|item| item.geometry.triangle_count()).sum();
        let positions = state.then(|| world.space[self.liquid].positions().collect());
        Some(Report { count: world.space[self.liquid].count(), triangles, positions })
    }
}
