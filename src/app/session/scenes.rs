//! Moving between scenes, examples and presets, without losing what the user has tuned in any of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::Session;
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

pub(super) struct Scenes {
    origin: Origin,
    pub(super) preset: Option<Preset>,
    /// The user's choices among the parameters that follow them from scene to scene.
    personal: Edits,
    left: BTreeMap<Origin, LeftScene>,
}

/// A scene as it was when the user left it.
struct LeftScene {
    settings: Settings,
    preset: Option<Preset>,
    personal: Edits,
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

    /// Notes how the open scene stands, for a return to it.
    fn remember(&mut self, settings: &Settings) {
        let (preset, personal) = (self.preset.clone(), self.personal.clone());
        self.left.insert(self.origin.clone(), LeftScene { settings: settings.clone(), preset, personal });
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
    pub(super) fn switch_to(&mut self, origin: Origin) -> Result<()> {
        self.switch_with(origin, |_| Ok(()))
    }

    /// Opens a scene or an example as the user left it, with one more `change`.
    pub(super) fn switch_with(
        &mut self,
        origin: Origin,
        change: impl FnOnce(&mut Settings) -> Result<()>,
    ) -> Result<()> {
        self.interface.leave_scene();
        self.scenes.remember(&self.settings);
        let left = self.scenes.left.get(&origin);
        let (mut fresh, mut settings) = self.scenes.settings(&origin, left)?;
        // A moved camera is worth a notice only when the open scene is chosen again, as if to start it afresh.
        if origin != self.scenes.origin {
            fresh.camera = settings.camera.clone();
        }
        let is_tuned = settings != fresh;
        change(&mut settings)?;
        (self.scenes.preset, self.scenes.origin) = (left.and_then(|left| left.preset.clone()), origin);
        self.restart(settings);
        if is_tuned {
            let notice = self.interface.notices.inform("scene", "This scene is as you left it.".to_owned());
            notice.add_button("Restore its defaults", Request::RestoreScene);
        }
        // The preset may have been saved while it was not being watched.
        self.reload_preset();
        self.watch();
        Ok(())
    }

    pub(super) fn restore_scene(&mut self) -> Result<()> {
        let (fresh, _) = self.scenes.settings(&self.scenes.origin, None)?;
        self.scenes.preset = None;
        self.restart(fresh);
        Ok(())
    }

    pub(super) fn open_preset(&mut self, path: PathBuf) -> Result<()> {
        let settings = Settings::load(&path)?;
        self.interface.leave_scene();
        self.scenes.remember(&self.settings);
        self.scenes.origin = Origin::Scene(settings.scene.clone());
        self.scenes.note_choices(&settings.built_in(), &settings);
        self.scenes.preset = Some(Preset { path, known: settings.clone() });
        self.restart(settings);
        self.watch();
        Ok(())
    }

    /// The open preset may be saved over: it is the document that the panel edits.
    pub(super) fn save_preset(&mut self, path: PathBuf) -> Result<()> {
        let open = self.scenes.preset.as_ref().map(|preset| preset.path.clone()).unwrap_or_default();
        self.guard().except(&open).check(&path)?;
        save_preset(&self.settings, &path)?;
        self.interface.notices.inform("file", format!("Saved {}", path.display()));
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
