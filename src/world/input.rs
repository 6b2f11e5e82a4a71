//! Carrying out script entries: edits, controls and actions.

use std::sync::Arc;

use super::World;
use super::parts::Command;
use super::saved::Saved;
use super::script::{self, Action, Entry, Playback};
use crate::settings::Edits;
use crate::world::settings::Settings;

impl Entry {
    /// What it does to the simulated state, if anything.
    pub(super) fn without_looks(&self) -> Option<Self> {
        let mut entry = self.clone();
        entry.set.retain(|key, _| !Settings::is_look(key));
        (entry != Self { tick: entry.tick, ..Self::default() }).then_some(entry)
    }
}

impl World {
    /// Applies an entry now, whatever tick it names.
    pub(crate) fn apply(&mut self, entry: Entry) {
        self.edit(&entry.set);
        self.controls.heading = entry.heading.unwrap_or(self.controls.heading);
        if let Some(held) = &entry.hold {
            self.controls = script::hold(held, self.controls.heading);
        }
        if let Some(action) = entry.action.filter(|&action| !self.build_by(action, &entry)) {
            let to = entry.to.unwrap_or_default().into();
            if action == Action::Pour && !self.settings.stage.pool {
                self.edit(&Edits::from_iter([("stage.pool".to_owned(), true.into())]));
            }
            self.sculpt(action, to);
            let (normal, model) = (entry.normal.unwrap_or_default().into(), entry.model.as_deref().unwrap_or_default());
            self.command_parts(Command { action, part: entry.part, kind: entry.kind, to, normal, model });
        }
        if let Some(recording) = &mut self.recording {
            recording.script.extend(entry.without_looks().map(|entry| Entry { tick: self.tick, ..entry }));
        }
    }

    /// Drops what is left of the script.
    pub(crate) fn stop_script(&mut self) {
        self.playback = Playback::default();
    }

    pub(super) fn edit(&mut self, edits: &Edits) {
        if edits.is_empty() {
            return;
        }
        let mut new = Settings::clone(&self.settings);
        if let Err(error) = new.edit(edits) {
            // Scripts and the panel check their edits first, so this is a fault of ours.
            return log::error!("{error}");
        }
        if self.site.take_up(&new.stage, &self.shelf) {
            self.site.build_bounds.into_iter().for_each(|build| new.make_way_for(build));
        }
        let old = std::mem::replace(&mut self.settings, Arc::new(new));
        self.volume.apply(&self.settings);
        let new = &self.settings;
        if old.stage != new.stage || old.seed != new.seed || old.tank.stand != new.tank.stand {
            self.lay_out();
        }
        if old.seed == self.settings.seed && old.stage.has_same_parts(&self.settings.stage) {
            self.update_parts(&old);
        } else {
            self.create_parts(&Saved::default());
        }
    }
}
