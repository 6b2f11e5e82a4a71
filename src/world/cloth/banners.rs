//! The banners, as a part of the world.

use serde::Serialize;

use super::draw::BannerDrawing;
use super::{ClothReport, handle};
use crate::characters::banner::Banner;
use crate::physics::hash::StateHash;
use crate::physics::space::{BodyKey, Space};
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::parts::{Command, ScenePart};
use crate::world::settings::Settings;
use crate::world::stage::StageSettings;

#[derive(Clone)]
pub(in crate::world) struct Banners(pub(in crate::world) Vec<Banner>);

impl ScenePart for Banners {
    const TIMERS: [Option<&str>; 2] = [Some("step_banners"), Some("mesh_banners")];

    type Drawing = BannerDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.banners > 0
    }

    fn new(world: &World, space: &mut Space) -> Self {
        let feet = world.layout.banners.iter().zip(0..);
        Self(feet.map(|(&foot, index)| Banner::new(&world.settings.cape, foot, index, space)).collect())
    }

    fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        self.0.iter().map(|banner| banner.cloth.key())
    }

    fn apply(&mut self, old: &Settings, world: &World, space: &mut Space) {
        self.0.iter().for_each(|banner| banner.apply(&old.cape, &world.settings.cape, space));
    }

    fn act(&mut self, command: Command, _: &World, space: &mut Space) {
        handle(self.0.iter().map(|banner| banner.cloth), Grabbable::Banner, command, space);
    }

    fn prepare(&mut self, world: &World, space: &mut Space) {
        let Settings { cape, wind, .. } = &*world.settings;
        self.0.iter().for_each(|banner| banner.prepare(cape, wind, world.tick, space));
    }

    fn hash(&self, world: &World, hash: &mut StateHash) {
        self.0.iter().for_each(|banner| world.space[banner.cloth].hash(hash));
    }

    fn draw(&self, world: &World, drawing: &mut BannerDrawing, frame: &mut Frame) {
        drawing.draw(world, &self.0, frame);
    }

    fn report(&self, world: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        Some(self.0.iter().map(|banner| ClothReport::new(&world.space[banner.cloth], state)).collect::<Vec<_>>())
    }
}
