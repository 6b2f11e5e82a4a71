//! The free liquid, as a part of the world.

use glam::Vec3;
use serde::Serialize;

use super::draw::PoolDrawing;
use super::plumbing::Spring;
use super::{Hand, Land, LiquidKind, Pool};
use crate::blocks::Substance;
use crate::characters::LIQUID;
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
    counts: Counts,
    triangles: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<Vec<Vec3>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kinds: Option<Vec<LiquidKind>>,
}

#[derive(Serialize)]
struct Counts {
    water: usize,
    gel: usize,
    lava: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    custom: Option<usize>,
}

impl ScenePart for Pool {
    const TIMERS: [Option<&str>; 2] = [Some("step_pool"), Some("mesh_pool")];

    type Drawing = PoolDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.pool
    }

    fn new(world: &World, space: &mut Space) -> Self {
        Self::new(&world.settings.pool, world.layout.ponds(), space, world.surroundings())
    }

    fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        self.bodies.keys()
    }

    fn save(&self, space: &Space, saved: &mut Saved) {
        self.save(space, saved);
    }

    fn restore(&mut self, saved: &Saved, world: &World, space: &mut Space) {
        self.restore(saved, &world.settings.pool, space, world.surroundings());
    }

    fn apply(&mut self, old: &Settings, world: &World, space: &mut Space) {
        if old.pool != world.settings.pool {
            self.apply(&old.pool, &world.settings.pool, world.layout.ponds(), space, world.surroundings());
        }
        if old.stage != world.settings.stage || old.tank.stand != world.settings.tank.stand {
            self.fitted_to = None;
        }
    }

    fn act(&mut self, Command { action, part, to, kind, .. }: Command, _: &World, space: &mut Space) {
        match action {
            Action::Pour => self.pour(to, kind, space),
            Action::Scoop => self.dip(Hand::Scoop, to),
            Action::Drain => self.drain(space),
            Action::Grab if part == Some(Grabbable::Pool) => self.dip(Hand::Paddle, to),
            Action::Pull => self.pull(to, space),
            Action::Release => self.release(),
            _ if action == Action::Grab || action.tool().is_some() => self.look_away(),
            _ => {}
        }
    }

    fn prepare(&mut self, world: &World, space: &mut Space) {
        let (blocks, colliders) = (world.blocks(), world.colliders.view(LIQUID));
        if self.fitted_to.replace(blocks.fingerprint()) != self.fitted_to {
            self.springs = Spring::all(world.site.solids().of(Substance::Pouring), blocks, colliders, &self.springs);
            self.coats.peel(colliders);
        }
        let land = Land { level: world.settings.stage.level(), blocks };
        self.prepare(&world.settings.pool, space, world.surroundings(), land, world.tick);
    }

    fn colliders(&self, _: &World) -> impl IntoIterator<Item = Collider> {
        self.paddle()
    }

    fn hash(&self, world: &World, hash: &mut StateHash) {
        self.hash(&world.space, hash);
    }

    fn draw(&self, world: &World, drawing: &mut PoolDrawing, frame: &mut Frame) {
        drawing.draw(world, self, frame);
    }

    fn report(&self, world: &World, frame: &Frame, state: bool) -> Option<impl Serialize> {
        let triangles = frame.items_of(Part::Pool).map(|item| item.geometry.triangle_count()).sum();
        let liquid = self.liquid(&world.space);
        let [water, gel, lava, custom] = LiquidKind::ALL.map(|kind| liquid.count_of(kind));
        Some(Report {
            count: liquid.count(),
            counts: Counts { water, gel, lava, custom: Some(custom).filter(|&count| count > 0) },
            triangles,
            positions: state.then(|| liquid.positions().collect()),
            kinds: state.then(|| liquid.kinds().collect()),
        })
    }
}
