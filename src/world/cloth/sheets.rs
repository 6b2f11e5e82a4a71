//! The sheets of cloth, as a part of the world.

use serde::Serialize;

use super::draw::SheetDrawing;
use super::{ClothReport, handle};
use crate::characters::sheet::Sheet;
use crate::physics::hash::StateHash;
use crate::physics::space::{BodyKey, Space};
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::parts::{Command, ScenePart};
use crate::world::saved::Saved;
use crate::world::settings::Settings;
use crate::world::stage::StageSettings;

/// One for each of the stage's sheets, in their order.
#[derive(Clone)]
pub(in crate::world) struct Sheets(pub(in crate::world) Vec<Sheet>);

impl ScenePart for Sheets {
    const TIMERS: [Option<&str>; 2] = [Some("step_sheets"), Some("mesh_sheets")];

    type Drawing = SheetDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.all_sheets().next().is_some()
    }

    fn new(world: &World, space: &mut Space) -> Self {
        Self(world.settings.stage.all_sheets().map(|plan| Sheet::new(plan, &world.settings.cape, space)).collect())
    }

    fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        self.0.iter().map(|sheet| sheet.cloth.key())
    }

    fn save(&self, space: &Space, saved: &mut Saved) {
        saved.sheets = self.0.iter().map(|sheet| sheet.save(space)).collect();
    }

    fn restore(&mut self, saved: &Saved, _: &World, space: &mut Space) {
        self.0.iter().zip(&saved.sheets).for_each(|(sheet, saved)| sheet.restore(saved, space));
    }

    /// A sheet whose plan is still in the list stays as it is.
    fn apply(&mut self, _: &Settings, world: &World, space: &mut Space) {
        let mut old = std::mem::take(&mut self.0);
        for plan in world.settings.stage.all_sheets() {
            let kept = old.iter().position(|sheet| sheet.plan == plan).map(|index| old.remove(index));
            self.0.push(kept.unwrap_or_else(|| Sheet::new(plan, &world.settings.cape, space)));
        }
        for sheet in old {
            space.remove(sheet.cloth.key());
        }
    }

    fn act(&mut self, command: Command, _: &World, space: &mut Space) {
        handle(self.0.iter().map(|sheet| sheet.cloth), Grabbable::Sheet, command, space);
    }

    fn prepare(&mut self, world: &World, space: &mut Space) {
        let wind = world.settings.wind.velocity(world.tick);
        self.0.iter().for_each(|sheet| sheet.prepare(&world.settings.cape, wind, space));
    }

    fn hash(&self, world: &World, hash: &mut StateHash) {
        self.0.iter().for_each(|sheet| world.space[sheet.cloth].hash(hash));
    }

    fn draw(&self, world: &World, drawing: &mut SheetDrawing, frame: &mut Frame) {
        drawing.draw(world, &self.0, frame);
    }

    fn report(&self, world: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        Some(self.0.iter().map(|sheet| ClothReport::new(&world.space[sheet.cloth], state)).collect::<Vec<_>>())
    }
}
