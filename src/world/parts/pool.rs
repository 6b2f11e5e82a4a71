//! The free liquid, as a part of the world.

use glam::Vec3;
use serde::Serialize;

use super::{Command, ScenePart};
use crate::physics::colliders::Collider;
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Grabbable, Part};
use crate::world::World;
use crate::world::draw::PoolDrawing;
use crate::world::pool::{Pool, UNMOVED};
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

/// What moves in the liquid, each with the number for its load.
fn bodies(world: &World) -> impl Iterator<Item = (usize, Collider)> {
    let slimes = world.slimes().iter().map(|slime| (slime.id() as usize, slime.hull()));
    slimes.chain(world.player().map(|player| (UNMOVED, player.hull())))
}

fn shapes_of_bodies(world: &World) -> Vec<Collider> {
    bodies(world).map(|(_, body)| body).collect()
}

impl ScenePart for Pool {
    const TIMERS: [Option<&str>; 2] = [Some("step_pool"), Some("mesh_pool")];

    type Drawing = PoolDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.pool
    }

    fn new(world: &World) -> Self {
        Self::new(&world.settings.pool, world.surroundings(), &shapes_of_bodies(world))
    }

    fn save(&self, saved: &mut Saved) {
        self.save(saved);
    }

    fn restore(&mut self, saved: &Saved, world: &World) {
        self.restore(saved, &world.settings.pool, world.surroundings());
    }

    fn apply(&mut self, old: &Settings, world: &World) {
        if old.pool != world.settings.pool {
            self.apply(&old.pool, &world.settings.pool, world.surroundings(), &shapes_of_bodies(world));
        }
    }

    fn act(&mut self, Command { action, part, to }: Command, _: &World) {
        match action {
            Action::Pour => self.pour(to),
            Action::Drain => self.drain(),
            Action::Grab if part == Some(Grabbable::Pool) => self.stir(to),
            Action::Pull => self.pull(to),
            Action::Release => self.release(),
            _ if action == Action::Grab || action.tool().is_some() => self.look_away(),
            _ => {}
        }
    }

    fn step(&mut self, world: &World) {
        self.step(&world.settings.pool, world.surroundings(), bodies(world).collect(), world.tick);
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.hash(hash);
    }

    fn draw(&self, world: &World, drawing: &mut PoolDrawing, frame: &mut Frame) {
        drawing.draw(world, self.liquid(), frame);
    }

    fn report(&self, _: &World, frame: &Frame, state: bool) -> Option<impl Serialize> {
        let triangles = frame.items_of(Part::Pool).map(|item| item.geometry.triangle_count()).sum();
        let positions = state.then(|| self.liquid().positions().collect());
        Some(Report { count: self.liquid().count(), triangles, positions })
    }
}
