//! The capes of the player and of the driven slime, as a part of the world.

use serde::Serialize;

use super::cloth::{ClothReport, handle, wade};
use super::{Command, ScenePart};
use crate::characters::cape::{Cape, CapeMode, CapeSettings, SlimeCape};
use crate::physics::cloth::Cloth;
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::draw::CapeDrawing;
use crate::world::settings::Settings;
use crate::world::stage::StageSettings;

#[derive(Clone)]
pub(in crate::world) struct CapePart {
    pub(in crate::world) on_player: Option<Cape>,
    /// A cape in the other mode, while the two are compared. It is only looked at, so it is no part of the state.
    pub(in crate::world) other_cape: Option<Cape>,
    pub(in crate::world) on_slime: Option<SlimeCape>,
}

#[derive(Serialize)]
struct Report<'a> {
    /// The player's cape, or the slime's where there is no player.
    #[serde(flatten)]
    first: ClothReport<'a>,
    /// The slime's, where both wear one.
    #[serde(skip_serializing_if = "Option::is_none")]
    on_slime: Option<ClothReport<'a>>,
}

fn in_other_mode(cape: &CapeSettings) -> CapeSettings {
    let mode = if cape.mode == CapeMode::Physics { CapeMode::Vanilla } else { CapeMode::Physics };
    CapeSettings { mode, ..cape.clone() }
}

fn cape_for_comparison(world: &World) -> Option<Cape> {
    let player = world.player().filter(|_| world.settings.view.compare_capes)?;
    Some(Cape::new(&in_other_mode(&world.settings.cape), player))
}

fn cape_for_slime(world: &World) -> Option<SlimeCape> {
    let slime = world.slime().filter(|_| world.settings.slime.caped)?;
    Some(SlimeCape::new(&world.settings.cape, slime.body()))
}

impl CapePart {
    /// The player's comes first.
    pub(in crate::world) fn cloths(&self) -> impl Iterator<Item = &Cloth> {
        self.on_player.iter().map(Cape::cloth).chain(self.on_slime.iter().map(SlimeCape::cloth))
    }

    fn cloths_mut(&mut self) -> impl Iterator<Item = &mut Cloth> {
        self.on_player.iter_mut().map(Cape::cloth_mut).chain(self.on_slime.iter_mut().map(SlimeCape::cloth_mut))
    }
}

impl ScenePart for CapePart {
    const TIMERS: [Option<&str>; 2] = [Some("step_cape"), Some("mesh_characters")];

    type Drawing = CapeDrawing;

    /// The slime may put the cape on at any time.
    fn is_staged(stage: &StageSettings) -> bool {
        stage.player || stage.slime
    }

    fn new(world: &World) -> Self {
        Self {
            on_player: world.player().map(|player| Cape::new(&world.settings.cape, player)),
            other_cape: cape_for_comparison(world),
            on_slime: cape_for_slime(world),
        }
    }

    fn apply(&mut self, old: &Settings, world: &World) {
        let new = &world.settings;
        let is_changed = old.cape != new.cape || old.player.start != new.player.start;
        if let Some((cape, player)) = self.on_player.as_mut().zip(world.player()).filter(|_| is_changed) {
            cape.apply(&old.cape, &new.cape, player);
        }
        if is_changed || old.view.compare_capes != new.view.compare_capes {
            self.other_cape = cape_for_comparison(world);
        }
        if old.slime.caped != new.slime.caped || old.slime.start != new.slime.start {
            self.on_slime = cape_for_slime(world);
        } else if let Some(cape) = &mut self.on_slime {
            cape.apply(&old.cape, &new.cape);
        }
    }

    fn act(&mut self, command: Command, _: &World) {
        handle(self.cloths_mut(), Grabbable::Cape, command);
    }

    fn step(&mut self, world: &World) {
        let (Settings { cape: settings, wind, .. }, around) = (&*world.settings, world.surroundings());
        wade(self.cloths_mut(), world);
        wade(self.other_cape.iter_mut().map(Cape::cloth_mut), world);
        if let Some((cape, player)) = self.on_player.as_mut().zip(world.player()) {
            cape.step(settings, wind, player, around);
        }
        if let Some((cape, player)) = self.other_cape.as_mut().zip(world.player()) {
            cape.step(&in_other_mode(settings), wind, player, around);
        }
        if let Some((cape, slime)) = self.on_slime.as_mut().zip(world.slime()) {
            cape.step(settings, wind.velocity(world.tick), slime.body(), around);
        }
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.on_player.iter().for_each(|cape| cape.hash(hash));
        self.on_slime.iter().for_each(|cape| cape.hash(hash));
    }

    fn draw(&self, world: &World, drawing: &mut CapeDrawing, frame: &mut Frame) {
        drawing.draw(world, self, frame);
    }

    fn report(&self, _: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        let mut reports = self.cloths().map(|cloth| ClothReport::new(cloth, state));
        Some(Report { first: reports.next()?, on_slime: reports.next() })
    }
}
