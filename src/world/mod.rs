//! The one world: its settings, its fixed colliders, its space, and the parts that stand among them.

mod blocks;
mod cloth;
pub(crate) mod draw;
pub(crate) mod feats;
mod focus;
pub(crate) mod history;
mod input;
pub(crate) mod inspector;
pub(crate) mod lamp;
mod layout;
mod looping;
mod parts;
mod player;
pub(crate) mod pool;
mod recording;
mod report;
pub(crate) mod saved;
pub(crate) mod script;
pub(crate) mod settings;
mod slime;
pub(crate) mod stage;
pub(crate) mod tank;
#[cfg(test)]
mod tests;
pub(crate) mod timings;
pub(crate) mod volume;

use std::sync::Arc;

use crate::blocks::Art;
use crate::characters::Surroundings;
use crate::characters::cape::Cape;
use crate::characters::controls::Controls;
use crate::characters::player::Player;
use crate::characters::slime::Slime;
use crate::model::Shelf;
use crate::physics::cloth::Cloth;
use crate::physics::contact::Colliders;
use crate::physics::hash::StateHash;
use crate::physics::space::Space;
use crate::world::settings::{Character, Settings};
use blocks::Site;
use focus::{Focus, Swing};
use layout::Layout;
pub(crate) use parts::PartKind;
use parts::Parts;
pub(crate) use report::Readings;
use script::Playback;
use timings::{Clock, Timings};
use volume::Volume;

/// A scene in motion.
#[derive(Clone)]
pub(crate) struct World {
    settings: Arc<Settings>,
    layout: Arc<Layout>,
    colliders: Colliders,
    shelf: Shelf,
    /// It has every jelly, cloth and free liquid. The parts hold their handles.
    space: Space,
    tick: u64,
    parts: Parts,
    volume: Volume,
    site: Site,
    controls: Controls,
    playback: Playback,
    focus: Focus,
    swing: Swing,
    playhead: inspector::Playhead,
    watch: feats::Watch,
    /// While a recording runs: the settings at its start, with every entry since as their script.
    recording: Option<Settings>,
    /// Whether the skin has slim arms. It changes what is drawn, and never what collides.
    pub(crate) slim_arms: bool,
    /// How the blocks look, which likewise changes nothing else.
    pub(crate) art: Art,
    /// Whoever wants timings lends it one.
    pub(crate) clock: Option<Clock>,
    timings: Timings,
}

impl World {
    /// The scene at tick 0, with any things that were saved with it.
    pub(crate) fn new(settings: Settings) -> Self {
        Self::with_models(settings, Shelf::default())
    }

    /// The same, with the models and the build that the settings name. A cube stands in for a model that the shelf lacks.
    pub(crate) fn with_models(mut settings: Settings, shelf: Shelf) -> Self {
        settings.update_saved(&shelf);
        let saved = std::mem::take(&mut settings.saved);
        let playback = Playback::new(std::mem::take(&mut settings.script));
        let site = Site::restored(&settings.stage, &shelf, &saved);
        site.build_bounds.into_iter().for_each(|build| settings.make_way_for(build));
        let mut world = Self {
            site,
            volume: Volume::new(&settings),
            settings: Arc::new(settings),
            layout: Arc::default(),
            colliders: Colliders::default(),
            shelf,
            space: Space::default(),
            tick: 0,
            parts: Parts::default(),
            controls: Controls::default(),
            playback,
            focus: Focus::default(),
            swing: Swing::default(),
            playhead: inspector::Playhead::default(),
            watch: feats::Watch::default(),
            recording: None,
            slim_arms: false,
            art: Art::default(),
            clock: None,
            timings: Timings::default(),
        };
        world.lay_out();
        world.restore(&saved);
        world.swing.angle = world.wanted_swing();
        world
    }

    fn lay_out(&mut self) {
        self.layout = Arc::new(Layout::new(&self.settings, self.site.build_bounds));
        self.colliders = self.layout.colliders();
    }

    /// Takes up models and a build that have been read, or read again. Whatever has changed is made again.
    pub(crate) fn restock(&mut self, shelf: Shelf) {
        self.shelf = shelf;
        if self.site.take_up(&self.settings.stage, &self.shelf) {
            self.lay_out();
        }
        self.change_slimes(|slimes, world, space, around| slimes.restock(&world.settings.slime, space, around));
    }

    /// How many ticks have been stepped.
    pub(crate) fn tick(&self) -> u64 {
        self.tick
    }

    /// The settings as they now stand, without the script and the saved things.
    pub(crate) fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// Plays the script entries that are due, and advances by one tick of 1/60 s.
    pub(crate) fn step(&mut self) {
        while let Some(entry) = self.playback.next_due(self.tick) {
            self.apply(entry);
        }
        self.step_parts();
        self.let_liquid_act();
        self.follow_subject();
        self.swing_camera();
        self.watch_for_feats();
        self.playhead.advance(&self.settings.inspector);
        self.tick += 1;
    }

    fn controls_of(&self, character: Character) -> Option<Controls> {
        (self.settings.driven() == Some(character)).then_some(self.controls)
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { colliders: &self.colliders, physics: &self.settings.physics, shelf: &self.shelf }
    }

    /// The slime that is driven, when any is.
    pub(crate) fn slime(&self) -> Option<Slime<'_>> {
        self.slimes().next()
    }

    pub(crate) fn slimes(&self) -> impl Iterator<Item = Slime<'_>> + Clone {
        self.parts.slime.iter().flat_map(|slimes| slimes.all(&self.space))
    }

    pub(crate) fn player(&self) -> Option<&Player> {
        self.parts.player.as_ref().map(|part| &part.player)
    }

    /// The player's cape.
    pub(crate) fn cape(&self) -> Option<&Cape> {
        self.parts.cape.as_ref()?.on_player.as_ref()
    }

    /// The cloth of every cape that is worn. The player's comes first.
    pub(crate) fn capes(&self) -> impl Iterator<Item = &Cloth> {
        self.parts.cape.iter().flat_map(|part| part.cloths()).map(|cloth| &self.space[cloth])
    }

    /// Every cape, every banner and every sheet.
    pub(crate) fn cloths(&self) -> impl Iterator<Item = &Cloth> {
        let banners = self.parts.banners.iter().flat_map(|banners| &banners.0);
        let sheets = self.parts.sheets.iter().flat_map(|sheets| &sheets.0).map(|sheet| sheet.cloth);
        self.capes().chain(banners.map(|banner| banner.cloth).chain(sheets).map(|cloth| &self.space[cloth]))
    }

    /// The free liquid.
    pub(crate) fn liquid(&self) -> Option<pool::FreeLiquid<'_>> {
        self.parts.pool.as_ref().map(|pool| pool.liquid(&self.space))
    }

    /// A fingerprint of the simulated state.
    pub(crate) fn hash(&self) -> u64 {
        let mut hash = StateHash::default();
        self.hash_parts(&mut hash);
        self.space.hash(&mut hash);
        if self.settings.driven().is_some() {
            self.controls.hash(&mut hash);
        }
        hash.0
    }
}
