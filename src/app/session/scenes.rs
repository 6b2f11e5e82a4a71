//! Moving between scenes, examples and presets, without losing what the user has tuned or made in any of them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result};

use super::Session;
use crate::app::play::Play;
use crate::app::takes::numbered;
use crate::formats::{copy_atomically, is_same_file};
use crate::output::save_preset;
use crate::settings::Edits;
use crate::ui::Request;
use crate::world::settings::Settings;

/// What the panel's scene buttons and its menu of examples open. A preset counts as the scene that it is laid over.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Scene(String),
    /// The text of its preset.
    Example(&'static str),
}

/// The preset that is open.
#[derive(Clone)]
pub(super) struct Preset {
    pub(super) path: PathBuf,
    /// What it held when it was last read or written.
    known: Settings,
}

impl Preset {
    /// Whether it has script entries of its own that a saved `world` lacks, as a recording that has played does.
    fn outlasts(&self, world: &Settings) -> bool {
        self.known.script.len() > world.script.len() && self.known.script != self.known.built_in().script
    }
}

pub(super) struct Scenes {
    origin: Origin,
    pub(super) preset: Option<Preset>,
    pub(super) play: Play,
    /// Whether the user has done more than look, since the open world began.
    pub(super) is_played: bool,
    /// The user's choices among the parameters that follow them from scene to scene.
    personal: Edits,
    left: BTreeMap<Origin, LeftScene>,
}

/// A scene as it was when the user left it.
struct LeftScene {
    settings: Settings,
    preset: Option<Preset>,
    personal: Edits,
    play: Play,
    is_played: bool,
    /// Where the saved world arrives from the simulation's thread.
    world: mpsc::Receiver<Settings>,
}

impl LeftScene {
    /// Its world, with the choices that have since been made elsewhere, as `settings` have them.
    fn world_with(&self, settings: &Settings) -> Result<Settings> {
        let mut world = self.world.recv().context(crate::app::INTERNAL_ERROR)?;
        world.edit(&settings.differences_from(&self.settings))?;
        Ok(world)
    }
}

/// Whether a parameter belongs to the user and their machine, and not to a scene.
pub(super) fn is_personal(key: &str) -> bool {
    ["textures.", "capture."].iter().any(|section| key.starts_with(section))
        || ["view.quality", "view.scale", "view.auto_scale"].contains(&key)
}

impl Scenes {
    pub(super) fn new(settings: &Settings, preset: Option<PathBuf>) -> Self {
        let mut scenes = Self {
            origin: Origin::Scene(settings.scene.clone()),
            preset: preset.and_then(|path| Some(Preset { known: Settings::load(&path).ok()?, path })),
            play: Play::default(),
            is_played: false,
            personal: Edits::new(),
            left: BTreeMap::new(),
        };
        scenes.note_choices(&settings.built_in(), settings);
        scenes
    }

    /// Remembers the personal parameters that the user has changed.
    pub(super) fn note_choices(&mut self, old: &Settings, new: &Settings) {
        self.personal.extend(new.differences_from(old).into_iter().filter(|(key, _)| is_personal(key)));
    }

    /// A scene as it was made, and as the user `left` it if they have been there. Both take the user's personal
    /// choices, except where an example has made its own.
    fn settings(&self, origin: &Origin, left: Option<&LeftScene>) -> Result<(Settings, Settings)> {
        let mut fresh = match origin {
            Origin::Scene(name) => Settings::scene(name)?,
            Origin::Example(text) => Settings::parse(text)?,
        };
        let (own, mut choices) = (fresh.differences_from(&fresh.built_in()), self.personal.clone());
        choices.retain(|key, _| !own.contains_key(key));
        fresh.edit(&choices)?;
        let Some(left) = left else { return Ok((fresh.clone(), fresh)) };
        let mut tuned = left.settings.clone();
        choices.retain(|key, value| left.personal.get(key) != Some(value));
        tuned.edit(&choices)?;
        Ok((fresh, tuned))
    }
}

impl Session {
    /// Notes how the open scene stands, for a return to it.
    fn leave_scene(&mut self) {
        self.interface.leave_scene();
        self.withdraw_play();
        let (sender, world) = mpsc::channel();
        match self.resuming.clone() {
            Some(waiting) => drop(sender.send(waiting)),
            None => self.simulation.world.look(move |moment| drop(sender.send(moment.save()))),
        }
        let Scenes { origin, preset, play, is_played, personal, left } = &mut self.scenes;
        let (settings, preset, personal) = (self.settings.clone(), preset.clone(), personal.clone());
        left.insert(
            origin.clone(),
            LeftScene { settings, preset, personal, play: play.clone(), is_played: *is_played, world },
        );
    }

    /// Opens a scene or an example as the user left it. One that they only watched starts again.
    pub(super) fn switch_to(&mut self, origin: Origin) -> Result<()> {
        self.leave_scene();
        let left = self.scenes.left.get(&origin);
        let (mut fresh, settings) = self.scenes.settings(&origin, left)?;
        // A moved camera is worth a notice only when the open scene is chosen again, as if to start it afresh.
        if origin != self.scenes.origin {
            fresh.camera = settings.camera.clone();
        }
        let changed = left.filter(|left| left.is_played || settings != fresh);
        let resumed = changed.map(|left| left.world_with(&settings)).transpose()?;
        let left = self.scenes.left.remove(&origin);
        (self.scenes.preset, self.scenes.play) = left.map(|left| (left.preset, left.play)).unwrap_or_default();
        self.scenes.origin = origin;
        self.interface.notices.clear("scene");
        if resumed.is_some() {
            let notice = self.interface.notices.inform("scene", "This scene is as you left it.".to_owned());
            notice.add_button("Restore its defaults", Request::RestoreScene);
        }
        self.begin(settings, resumed);
        // The preset may have been saved while it was not being watched.
        self.reload_preset();
        self.watch();
        Ok(())
    }

    /// Starts a new play in another scene, with the settings that the user left there and one more `change`.
    pub(super) fn start_anew_in(
        &mut self,
        origin: Origin,
        change: impl FnOnce(&mut Settings) -> Result<()>,
    ) -> Result<()> {
        let open = (origin == self.scenes.origin).then(|| (self.settings.clone(), self.scenes.preset.clone()));
        let left = self.scenes.left.get(&origin);
        let (mut settings, preset) = match open {
            Some(open) => open,
            None => (self.scenes.settings(&origin, left)?.1, left.and_then(|left| left.preset.clone())),
        };
        change(&mut settings)?;
        self.make_way_for(&settings, preset, Play::default());
        self.begin(settings, None);
        Ok(())
    }

    /// Puts a `play` in the place of the scene that its `settings` are laid over. The one that was there keeps its file.
    pub(super) fn make_way_for(&mut self, settings: &Settings, preset: Option<Preset>, play: Play) {
        self.leave_scene();
        let origin = Origin::Scene(settings.scene.clone());
        let replaced = self.scenes.left.remove(&origin);
        self.tell_of_replaced_play(replaced.is_some_and(|left| left.is_played && left.play.is_touched()));
        self.scenes.note_choices(&settings.built_in(), settings);
        (self.scenes.origin, self.scenes.preset, self.scenes.play) = (origin, preset, play);
        self.watch();
    }

    fn tell_of_replaced_play(&mut self, is_kept: bool) {
        self.interface.notices.clear("scene");
        if is_kept {
            let text = "What you had in this scene is kept under Earlier play, in Save and export.";
            self.interface.notices.inform("scene", text.to_owned());
        }
    }

    pub(super) fn restore_scene(&mut self) -> Result<()> {
        let (fresh, _) = self.scenes.settings(&self.scenes.origin, None)?;
        let replaced = std::mem::take(&mut self.scenes.play);
        self.tell_of_replaced_play(replaced.is_touched());
        self.scenes.preset = None;
        self.begin(fresh, None);
        Ok(())
    }

    pub(super) fn open_preset(&mut self, path: PathBuf) -> Result<()> {
        let settings = Settings::load(&path)?;
        self.make_way_for(&settings, Some(Preset { path, known: settings.clone() }), Play::default());
        self.begin(settings, None);
        Ok(())
    }

    /// Saves the world as it stands. The open preset may be saved over: it is the document that the panel edits.
    pub(super) fn save_preset(&mut self, path: PathBuf) -> Result<()> {
        let open = self.scenes.preset.as_ref().map(|preset| preset.path.clone()).unwrap_or_default();
        self.guard().except(&open).check(&path)?;
        let (sender, receiver) = mpsc::channel();
        self.simulation.world.look(move |moment| drop(sender.send(moment)));
        let moment = receiver.recv().context(crate::app::INTERNAL_ERROR)?;
        let (world, mut news) = (moment.save(), format!("Saved {}", path.display()));
        if self.scenes.preset.as_ref().is_some_and(|open| is_same_file(&open.path, &path) && open.outlasts(&world)) {
            let copy = numbered(&path);
            copy_atomically(&path, &copy)?;
            news += &format!(". The file with the whole script is kept as {}", copy.display());
        }
        save_preset(&world, &path)?;
        self.sculpting.state().last_saved = Some(moment.world.sculpting());
        self.building.last_saved = moment.world.building();
        self.interface.notices.inform("file", news).offer_to_show(&path);
        self.scenes.preset = Some(Preset { known: Settings::load(&path)?, path });
        self.watch();
        Ok(())
    }

    pub(super) fn reload_preset(&mut self) {
        self.interface.notices.clear("preset");
        let Some(Preset { path, known }) = &mut self.scenes.preset else { return };
        let mut saved = match Settings::load(path) {
            Ok(saved) if saved == *known => return,
            Ok(saved) => saved,
            Err(error) => return self.interface.notices.fail("preset", error.to_string()),
        };
        let (news, old) = (format!("Reloaded {}", path.display()), std::mem::replace(known, saved.clone()));
        self.scenes.note_choices(&old, &saved);
        if old.camera == saved.camera {
            saved.camera = self.settings.camera.clone();
        }
        if !self.asks_first(&Request::Restart(Box::new(saved.clone()))) {
            self.interface.notices.inform("preset", news);
            self.restart_preset(saved);
        }
    }

    /// Starts again from the open preset, which may now name another scene.
    pub(super) fn restart_preset(&mut self, settings: Settings) {
        if settings.scene != self.settings.scene {
            self.scenes.origin = Origin::Scene(settings.scene.clone());
        }
        self.restart(settings);
    }
}
