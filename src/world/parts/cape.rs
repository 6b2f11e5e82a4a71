//! The player's cape, as a part of the world.

use glam::Vec3;
use serde::Serialize;

use super::{Command, ScenePart};
use crate::characters::cape::{Cape, CapeMode, CapeSettings};
use crate::characters::player::Player;
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::draw::CapeDrawing;
use crate::world::script::Action;
use crate::world::settings::Settings;
use crate::world::stage::StageSettings;

#[derive(Clone)]
pub(in crate::world) struct CapePart {
    pub(in crate::world) cape: Cape,
    /// A cape in the other mode, while the two are compared. It is only looked at, so it is no part of the state.
    pub(in crate::world) other_cape: Option<Cape>,
}

#[derive(Serialize)]
struct Report<'a> {
    stretch: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<&'a [Vec3]>,
}

fn wearer(world: &World) -> &Player {
    world.player().expect("the cape is staged with the player, and listed after it")
}

fn in_other_mode(cape: &CapeSettings) -> CapeSettings {
    let mode = if cape.mode == CapeMode::Physics { CapeMode::Vanilla } else { CapeMode::Physics };
    CapeSettings { mode, ..cape.clone() }
}

fn cape_for_comparison(world: &World) -> Option<Cape> {
    world.settings.view.compare_capes.then(|| Cape::new(&in_other_mode(&world.settings.cape), wearer(world)))
}

impl ScenePart for CapePart {
    const TIMERS: [Option<&str>; 2] = [Some("step_cape"), Some("mesh_characters")];

    type Drawing = CapeDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.player
    }

    fn new(world: &World) -> Self {
        Self { cape: Cape::new(&world.settings.cape, wearer(world)), other_cape: cape_for_comparison(world) }
    }

    fn apply(&mut self, old: &Settings, world: &World) {
        let new = &world.settings;
        let is_changed = old.cape != new.cape || old.player.start != new.player.start;
        if is_changed {
            self.cape.apply(&old.cape, &new.cape, wearer(world));
        }
        if is_changed || old.view.compare_capes != new.view.compare_capes {
            self.other_cape = cape_for_comparison(world);
        }
    }

    fn act(&mut self, Command { action, part, to }: Command, _: &World) {
        match action {
            Action::Grab if part == Some(Grabbable::Cape) => self.cape.grab(to),
            Action::Pull => self.cape.pull(to),
            Action::Grab | Action::Release => self.cape.release(),
            _ => {}
        }
    }

    fn step(&mut self, world: &World) {
        let (settings, player) = (&world.settings, wearer(world));
        self.cape.step(&settings.cape, &settings.wind, player, world.surroundings());
        if let Some(cape) = &mut self.other_cape {
            cape.step(&in_other_mode(&settings.cape), &settings.wind, player, world.surroundings());
        }
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.cape.hash(hash);
    }

    fn draw(&self, world: &World, drawing: &mut CapeDrawing, frame: &mut Frame) {
        drawing.draw(world, wearer(world), self, frame);
    }

    fn report(&self, _: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        let cloth = self.cape.cloth();
        Some(Report {
            stretch: cloth.stretch(),
            columns: state.then(|| cloth.columns()),
            positions: state.then(|| cloth.positions()),
        })
    }
}
