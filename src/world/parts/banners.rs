//! The banners, as a part of the world.

use serde::Serialize;

use super::cloth::{ClothReport, handle, wade};
use super::{Command, ScenePart};
use crate::characters::banner::Banner;
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::draw::BannerDrawing;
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

    fn new(world: &World) -> Self {
        let feet = world.layout.banners.iter().zip(0..);
        Self(feet.map(|(&foot, index)| Banner::new(&world.settings.cape, foot, index)).collect())
    }

    fn apply(&mut self, old: &Settings, world: &World) {
        self.0.iter_mut().for_each(|banner| banner.apply(&old.cape, &world.settings.cape));
    }

    fn act(&mut self, command: Command, _: &World) {
        handle(self.0.iter_mut().map(Banner::cloth_mut), Grabbable::Banner, command);
    }

    fn step(&mut self, world: &World) {
        let Settings { cape, wind, .. } = &*world.settings;
        wade(self.0.iter_mut().map(Banner::cloth_mut), world);
        self.0.iter_mut().for_each(|banner| banner.step(cape, wind, world.tick, world.surroundings()));
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.0.iter().for_each(|banner| banner.hash(hash));
    }

    fn draw(&self, world: &World, drawing: &mut BannerDrawing, frame: &mut Frame) {
        drawing.draw(world, &self.0, frame);
    }

    fn report(&self, _: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        Some(self.0.iter().map(|banner| ClothReport::new(banner.cloth(), state)).collect::<Vec<_>>())
    }
}
