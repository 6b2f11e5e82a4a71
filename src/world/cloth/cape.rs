//! The capes of the player and of the driven slime, as a part of the world.

use serde::Serialize;

use super::draw::CapeDrawing;
use super::{ClothReport, handle};
use crate::characters::cape::{Cape, CapeMode, CapeSettings, SlimeCape};
use crate::physics::cloth::Cloth;
use crate::physics::hash::StateHash;
use crate::physics::soft_body::SoftBody;
use crate::physics::space::{BodyKey, Handle, Space};
use crate::scene::frame::{Frame, Grabbable};
use crate::world::World;
use crate::world::parts::{Command, ScenePart};
use crate::world::settings::Settings;
use crate::world::stage::StageSettings;

#[derive(Clone)]
pub(in crate::world) struct CapePart {
    pub(in crate::world) on_player: Option<Cape>,
    /// A cape in the other mode, while the two are compared. It is only looked at, so it has a space of its own,
    /// and is no part of the state.
    pub(in crate::world) other_cape: Option<(Cape, Space)>,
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

fn cape_for_comparison(world: &World) -> Option<(Cape, Space)> {
    let (player, mut space) = (world.player().filter(|_| world.settings.view.compare_capes)?, Space::default());
    Some((Cape::new(&in_other_mode(&world.settings.cape), player, &mut space), space))
}

/// The body of the driven slime.
fn wearer(world: &World, space: &Space) -> Option<Handle<SoftBody>> {
    Some(world.parts.slime.as_ref()?.driven(space).handle())
}

fn cape_for_slime(world: &World, space: &mut Space) -> Option<SlimeCape> {
    let wearer = wearer(world, space).filter(|_| world.settings.slime.caped)?;
    Some(SlimeCape::new(&world.settings.cape, wearer, space))
}

impl CapePart {
    /// The player's comes first.
    pub(in crate::world) fn cloths(&self) -> impl Iterator<Item = Handle<Cloth>> + Clone {
        self.on_player.iter().map(|cape| cape.cloth).chain(self.on_slime.iter().map(|cape| cape.cloth))
    }
}

impl ScenePart for CapePart {
    const TIMERS: [Option<&str>; 2] = [Some("step_cape"), Some("mesh_characters")];

    type Drawing = CapeDrawing;

    /// The slime may put the cape on at any time.
    fn is_staged(stage: &StageSettings) -> bool {
        stage.player || stage.slime
    }

    fn new(world: &World, space: &mut Space) -> Self {
        Self {
            on_player: world.player().map(|player| Cape::new(&world.settings.cape, player, space)),
            other_cape: cape_for_comparison(world),
            on_slime: cape_for_slime(world, space),
        }
    }

    fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        self.cloths().map(Handle::key)
    }

    fn apply(&mut self, old: &Settings, world: &World, space: &mut Space) {
        let new = &world.settings;
        let is_changed = old.cape != new.cape || old.player.start != new.player.start;
        if let Some((cape, player)) = self.on_player.as_mut().zip(world.player()).filter(|_| is_changed) {
            cape.apply(&old.cape, &new.cape, player, space);
        }
        if is_changed || old.view.compare_capes != new.view.compare_capes {
            self.other_cape = cape_for_comparison(world);
        }
        if old.slime.caped != new.slime.caped || old.slime.start != new.slime.start {
            self.on_slime.take().and_then(|cape| space.remove(cape.cloth.key()));
            self.on_slime = cape_for_slime(world, space);
        } else if let Some(cape) = &mut self.on_slime {
            cape.apply(&old.cape, &new.cape, space);
        }
    }

    fn act(&mut self, command: Command, _: &World, space: &mut Space) {
        handle(self.cloths(), Grabbable::Cape, command, space);
    }

    fn prepare(&mut self, world: &World, space: &mut Space) {
        let Settings { cape: settings, wind, .. } = &*world.settings;
        if let Some((cape, player)) = self.on_player.as_mut().zip(world.player()) {
            cape.prepare(settings, wind, player, space);
        }
        if let Some(((cape, own_space), player)) = self.other_cape.as_mut().zip(world.player()) {
            cape.prepare(&in_other_mode(settings), wind, player, own_space);
            world.surroundings().step(own_space);
        }
        if let Some((cape, wearer)) = self.on_slime.as_mut().zip(wearer(world, space)) {
            cape.prepare(settings, wind.velocity(world.tick), wearer, space);
        }
    }

    fn conclude(&mut self, world: &World, space: &mut Space) {
        let Some(player) = world.player() else { return };
        self.on_player.iter().for_each(|cape| cape.conclude(player, space));
        self.other_cape.iter_mut().for_each(|(cape, own_space)| cape.conclude(player, own_space));
    }

    fn hash(&self, world: &World, hash: &mut StateHash) {
        self.on_player.iter().for_each(|cape| cape.hash(&world.space, hash));
        self.on_slime.iter().for_each(|cape| cape.hash(&world.space, hash));
    }

    fn draw(&self, world: &World, drawing: &mut CapeDrawing, frame: &mut Frame) {
        drawing.draw(world, self, frame);
    }

    fn report(&self, world: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        let mut reports = self.cloths().map(|cloth| ClothReport::new(&world.space[cloth], state));
        Some(Report { first: reports.next()?, on_slime: reports.next() })
    }
}
