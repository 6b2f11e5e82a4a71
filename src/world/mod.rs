//! The one world: which parts it has, the order in which they step, and what touches what.

pub(crate) mod draw;
mod focus;
mod input;
pub(crate) mod inspector;
pub(crate) mod lamp;
mod layout;
mod recording;
mod report;
pub(crate) mod script;
pub(crate) mod settings;
pub(crate) mod stage;
mod stroll;
pub(crate) mod tank;
#[cfg(test)]
mod tests;
pub(crate) mod timings;
pub(crate) mod volume;

use std::sync::Arc;

use glam::Vec3;

use crate::characters::cape::{Cape, CapeMode, CapeSettings};
use crate::characters::controls::Controls;
use crate::characters::player::Player;
use crate::characters::slime::{Slime, Visitor};
use crate::physics::colliders::Block;
use crate::physics::hash::StateHash;
use crate::world::settings::{Character, Settings};
use focus::Focus;
use input::Held;
use lamp::Lamp;
use layout::Layout;
pub(crate) use report::Readings;
use script::Playback;
use stroll::Stroll;
use tank::Tank;
use timings::{Stage, Timings};
use volume::Volume;

/// The player is stopped by a cube of this half-edge about the slime's centre. It is a little smaller than the
/// slime, so that the player dents and shoves it, but can never crush it.
const SLIME_CORE: f32 = 0.42;
/// The speed that a tank's blobs gain, in tanks a second, for each block a second lost against its pillar.
const JOLT: f32 = 0.25;

/// A scene in motion.
#[derive(Clone)]
pub(crate) struct World {
    settings: Arc<Settings>,
    layout: Arc<Layout>,
    tick: u64,
    parts: Parts,
    volume: Volume,
    controls: Controls,
    playback: Playback,
    focus: Focus,
    playhead: inspector::Playhead,
    /// While a recording runs: the settings at its start, with every entry since as their script.
    recording: Option<Settings>,
    /// Whether the skin has slim arms. It changes what is drawn, and never what collides.
    pub(crate) slim_arms: bool,
    pub(crate) timings: Timings,
}

#[derive(Clone)]
struct Parts {
    tanks: Vec<Tank>,
    lamp: Option<Lamp>,
    slime: Option<Slime>,
    wearer: Option<Wearer>,
    held: Option<Held>,
}

/// The player and what goes with them.
#[derive(Clone)]
struct Wearer {
    player: Player,
    cape: Cape,
    /// A cape in the other mode, while the two are compared. It is only looked at, so it is no part of the state.
    other_cape: Option<Cape>,
    stroll: Stroll,
}

impl Parts {
    fn new(settings: &Settings, layout: &Layout) -> Self {
        let seed = u64::from(settings.seed);
        let wearer = || {
            let player = Player::new(&settings.player, &layout.arena);
            let cape = Cape::new(&settings.cape, &player);
            let mut wearer = Wearer { player, cape, other_cape: None, stroll: Stroll::default() };
            wearer.dress_for_comparison(settings);
            wearer
        };
        Self {
            tanks: (0..layout.tanks.len() as u64)
                .map(|index| Tank::new(&settings.tank, seed + (index << 32)))
                .collect(),
            lamp: settings.stage.lamp.then(|| Lamp::new(&settings.lamp, seed)),
            slime: settings.stage.slime.then(|| Slime::new(&settings.slime, &layout.arena, seed)),
            wearer: settings.stage.player.then(wearer),
            held: None,
        }
    }
}

impl Wearer {
    fn dress_for_comparison(&mut self, settings: &Settings) {
        self.other_cape = settings.view.compare_capes.then(|| Cape::new(&in_other_mode(&settings.cape), &self.player));
    }
}

fn in_other_mode(cape: &CapeSettings) -> CapeSettings {
    let mode = if cape.mode == CapeMode::Physics { CapeMode::Vanilla } else { CapeMode::Physics };
    CapeSettings { mode, ..cape.clone() }
}

impl World {
    /// The scene at tick 0.
    pub(crate) fn new(mut settings: Settings) -> Self {
        let playback = Playback::new(std::mem::take(&mut settings.script));
        let layout = Layout::new(&settings.stage);
        let parts = Parts::new(&settings, &layout);
        Self {
            focus: Focus::at(focus::subject(&settings, &layout, &parts)),
            volume: Volume::new(&settings),
            settings: Arc::new(settings),
            layout: Arc::new(layout),
            tick: 0,
            parts,
            controls: Controls::default(),
            playback,
            playhead: inspector::Playhead::default(),
            recording: None,
            slim_arms: false,
            timings: Timings::default(),
        }
    }

    /// How many ticks have been stepped.
    pub(crate) fn tick(&self) -> u64 {
        self.tick
    }

    /// The settings as they now stand, without the script.
    pub(crate) fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// The ticks in one stride of the player's present gait.
    pub(crate) fn gait_period(&self) -> Option<u32> {
        self.parts.wearer.as_ref().map(|wearer| wearer.player.gait_period())
    }

    /// Plays the script entries that are due, and advances by one tick of 1/60 s.
    pub(crate) fn step(&mut self) {
        while let Some(entry) = self.playback.next_due(self.tick) {
            self.apply(entry);
        }
        let mut timings = std::mem::take(&mut self.timings);
        timings.measure(Stage::Player, || self.step_player());
        timings.measure(Stage::Slime, || self.step_slime());
        timings.measure(Stage::Cape, || self.step_cape());
        timings.measure(Stage::Blobs, || self.step_blobs());
        self.timings = timings;
        self.follow_subject();
        self.playhead.advance(&self.settings.inspector);
        self.tick += 1;
    }

    fn controls_of(&self, character: Character) -> Option<Controls> {
        (self.settings.driven() == Some(character)).then_some(self.controls)
    }

    fn step_player(&mut self) {
        let driven = self.controls_of(Character::Player);
        let Some(Wearer { player, stroll, .. }) = &mut self.parts.wearer else { return };
        let controls = match driven {
            Some(controls) => controls,
            None if self.settings.stage.stroll => stroll.steer(player.position()),
            None => Controls::default(),
        };
        let core = |slime: &Slime| Block { min: slime.centre() - SLIME_CORE, max: slime.centre() + SLIME_CORE };
        player.step(&self.settings.player, &controls, &self.layout.arena, self.parts.slime.as_ref().map(core));
    }

    fn step_slime(&mut self) {
        let controls = self.controls_of(Character::Slime).unwrap_or_default();
        let Some(slime) = &mut self.parts.slime else { return };
        let player = self.parts.wearer.as_ref().map(|wearer| &wearer.player);
        let visitor = player.map(|player| Visitor { block: player.bounds(), velocity: player.velocity() });
        slime.step(&self.settings.slime, &controls, &self.layout.arena, visitor);
    }

    fn step_cape(&mut self) {
        let Some(Wearer { player, cape, other_cape, .. }) = &mut self.parts.wearer else { return };
        let (settings, arena, slime) =
            (&self.settings, &self.layout.arena, self.parts.slime.as_ref().map(Slime::best_fit));
        cape.step(&settings.cape, &settings.wind, player, arena, slime);
        if let Some(cape) = other_cape {
            cape.step(&in_other_mode(&settings.cape), &settings.wind, player, arena, slime);
        }
    }

    fn step_blobs(&mut self) {
        let Parts { tanks, lamp, slime, wearer, .. } = &mut self.parts;
        let bumps = [slime.as_ref().map(Slime::bumps), wearer.as_ref().map(|wearer| wearer.player.bumps())];
        for (tank, stand) in tanks.iter_mut().zip(&self.layout.tanks) {
            let bump: Vec3 = bumps.iter().filter_map(|bumps| (*bumps)?.get(stand.pillar)).sum();
            if bump != Vec3::ZERO {
                tank.jolt(bump * JOLT);
            }
            tank.step(&self.settings.tank);
        }
        if let Some(lamp) = lamp {
            lamp.step(&self.settings.lamp);
        }
    }

    /// A fingerprint of the simulated state.
    pub(crate) fn hash(&self) -> u64 {
        let (mut hash, parts) = (StateHash::default(), &self.parts);
        parts.tanks.iter().for_each(|tank| tank.hash(&mut hash));
        parts.lamp.iter().for_each(|lamp| lamp.hash(&mut hash));
        parts.slime.iter().for_each(|slime| slime.hash(&mut hash));
        if let Some(wearer) = &parts.wearer {
            wearer.player.hash(&mut hash);
            wearer.cape.hash(&mut hash);
        }
        self.hash_volume(&mut hash);
        hash.0
    }
}
