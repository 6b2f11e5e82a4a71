//! What is open in the window, and what the user's requests do to it.

mod building;
mod driving;
mod models;
mod outputs;
mod recovering;
mod rewind;
mod scenes;
mod sculpting;
#[cfg(test)]
mod tests;
mod volumes;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::Vec3;

use super::autosave::{Autosave, AutosaveSetup, FinishOnDrop};
use super::files::{Files, News, Saved};
use super::keys::Situation;
use super::opening::{DropEffect, FileKind};
use super::simulation::{Command, Simulation, Snapshot};
use super::{Launch, Waker};
use crate::formats::{block_art, is_same_file};
use crate::output::Remarks;
use crate::settings::Edits;
use crate::textures::Report;
use crate::ui::{FileAction, Health, Interface, Pace, Request, subject_name};
use crate::world::script::Entry;
use crate::world::settings::{Character, Settings};
use scenes::{Origin, Scenes};
use sculpting::{Sculpting, SculptingState};

pub(super) struct Session {
    /// What a reset starts from: the scene as opened, with the user's edits.
    settings: Settings,
    /// What the panel shows: the world's settings, which a script may have changed, with any edits still on their way.
    pub(super) shown: Arc<Settings>,
    pub(super) snapshot: Snapshot,
    pub(super) interface: Interface,
    pub(super) files: Files,
    simulation: Simulation,
    volumes: volumes::Volumes,
    sculpting: Sculpting,
    building: building::Building,
    scenes: Scenes,
    /// The world that was returned to, while it waits for the file of its volume.
    resuming: Option<Settings>,
    autosave: FinishOnDrop,
    are_checkpoints_failing: bool,
    record: Option<PathBuf>,
    recovery_folder: PathBuf,
    offers: recovering::Offers,
    pace: Pace,
    is_seen: bool,
    has_taken_over: bool,
    /// The script is a gait that was chosen in the panel.
    has_gait: bool,
    rewind: rewind::Rewind,
    quits_after_saving: bool,
    has_quit: bool,
}

impl Session {
    pub(super) fn start(Launch { settings, preset, dropped, record, recovery_folder }: Launch, wake: Waker) -> Self {
        let scenes = Scenes::new(&settings, preset);
        let (simulation, snapshot) =
            Simulation::start(settings.clone(), record.is_some(), scenes.play.clone(), Arc::clone(&wake));
        let (volumes, files) = (volumes::Volumes::new(Arc::clone(&wake)), Files::new(wake));
        let setup = AutosaveSetup {
            world: simulation.world.clone(),
            saving: files.saving.clone(),
            record: record.clone(),
            recovery_folder: recovery_folder.clone(),
            report: files.reporter(),
        };
        let mut session = Self {
            sculpting: Sculpting::default(),
            building: building::Building::default(),
            scenes,
            resuming: None,
            autosave: FinishOnDrop(Autosave::start(setup)),
            are_checkpoints_failing: false,
            settings,
            shown: Arc::clone(&snapshot.settings),
            snapshot,
            interface: Interface::default(),
            volumes,
            files,
            simulation,
            record,
            recovery_folder,
            offers: recovering::Offers::default(),
            pace: Pace::default(),
            is_seen: false,
            has_taken_over: false,
            has_gait: false,
            rewind: rewind::Rewind::default(),
            quits_after_saving: false,
            has_quit: false,
        };
        session.files.load_textures(&session.settings.textures);
        session.scan_for(&session.settings.clone());
        session.show_models();
        session.offer_recovery();
        session.offer_newest_play();
        dropped.iter().for_each(|path| session.open_dropped(path));
        session
    }

    pub(super) fn autosave(&self) -> &Autosave {
        &self.autosave.0
    }

    /// Whether the simulation has stopped on a panic.
    pub(super) fn has_crashed(&self) -> bool {
        self.simulation.has_died()
    }

    pub(super) fn is_over(&self) -> bool {
        self.has_quit || self.has_crashed()
    }

    /// What a key would mean now.
    pub(super) fn situation(&self, is_typing: bool) -> Situation {
        Situation {
            is_typing,
            is_asking: self.interface.is_asking(),
            can_sprint: self.shown.driven() == Some(Character::Player),
            has_strokes: self.snapshot.frame.volume.as_ref().is_some_and(|volume| volume.undo_depth != [0; 2])
                || self.snapshot.frame.blocks.undo_depth != [0; 2],
            has_taken_over: self.has_taken_over,
        }
    }

    /// Whether the keys have taken over from the script.
    pub(super) fn has_taken_over(&self) -> bool {
        self.has_taken_over
    }

    pub(super) fn health(&self) -> Health {
        let Snapshot { timings, overload, latest_tick, .. } = self.snapshot;
        Health {
            pace: self.pace,
            timings: Some(timings),
            overload,
            latest_tick,
            saving: self.files.saving.progress(),
            loading: self.volumes.loading(),
            is_behind: self.simulation.commands_sent > self.snapshot.commands_done + 2,
            ..Health::default()
        }
    }

    /// A world that nobody can see stands still.
    pub(super) fn set_seen(&mut self, is_seen: bool) {
        if std::mem::replace(&mut self.is_seen, is_seen) != is_seen {
            self.set_pace(self.pace);
        }
    }

    fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
        self.simulation.send(Command::Pace(Pace { is_paused: pace.is_paused || !self.is_seen, ..pace }));
    }

    /// Takes in what the other threads have finished.
    pub(super) fn take_news(&mut self) {
        if let Some(snapshot) = self.simulation.take() {
            if snapshot.commands_done == self.simulation.commands_sent {
                self.follow_rewind(&snapshot.settings);
                self.shown = Arc::clone(&snapshot.settings);
            }
            let earlier = std::mem::replace(&mut self.snapshot, snapshot);
            if !Arc::ptr_eq(&earlier.models, &self.snapshot.models) {
                self.show_models();
            }
            if earlier.frame.blocks.faults != self.snapshot.frame.blocks.faults {
                self.show_block_faults();
            }
        }
        self.take_volume();
        // Read before the news, so that the outcome of a save that has ended is among it.
        let is_saving = self.files.saving.progress().is_some();
        while let Some(news) = self.files.next_news() {
            self.handle_news(news);
        }
        if self.quits_after_saving && !is_saving {
            self.cancel_quitting();
            self.has_quit = !self.asks_first(&Request::Quit);
        }
    }

    fn handle_news(&mut self, news: News) {
        let notices = &mut self.interface.notices;
        match news {
            News::Textures(report) => self.show_textures(&report),
            News::Changed => {
                self.reload_preset();
                self.simulation.send(Command::RefreshModels);
                self.files.load_textures(&self.settings.textures);
            }
            News::Picked(request) => self.carry_out(request),
            News::NothingPicked(action, near) => self.interface.ask_for_path_again(action, &near),
            News::Saved(Ok(Saved { message, file, remarks: Remarks { notes, warnings } })) => {
                let notice = match notes.is_empty() {
                    true => notices.inform("file", message),
                    false => notices.explain("file", format!("{message}\n{}", notes.join("\n"))),
                };
                file.inspect(|file| notice.offer_to_show(file));
                if !warnings.is_empty() {
                    notices.warn("format", warnings.join("\n"));
                }
            }
            News::Saved(Err(error)) => {
                notices.fail("file", format!("{error:#}"));
                self.cancel_quitting();
            }
            News::NotShown(failure) => notices.fail("folder", failure),
            News::Checkpoint(failure) => {
                self.are_checkpoints_failing = failure.is_some();
                notices.clear("checkpoint");
                failure.into_iter().for_each(|failure| notices.fail("checkpoint", failure));
            }
            News::Take(text) => drop(notices.inform("take", text)),
        }
    }

    fn show_textures(&mut self, report: &Report) {
        let notices = &mut self.interface.notices;
        ["texture errors", "texture warnings"].iter().for_each(|topic| notices.clear(topic));
        if !report.warnings.is_empty() {
            notices.warn("texture warnings", report.warnings.join("\n"));
        }
        if !report.errors.is_empty() {
            notices.fail("texture errors", report.errors.join("\n"));
        }
        self.simulation.send(Command::Looks(self.files.textures.slim_arms(), block_art(&self.files.textures)));
        self.watch();
    }

    fn watch(&mut self) {
        if let Err(error) = self
            .files
            .watch(self.scenes.preset.as_ref().map(|preset| preset.path.as_path()), &self.snapshot.models.paths)
        {
            self.interface.notices.warn("watching", format!("Saved files will not reload by themselves: {error:#}"));
        }
    }

    pub(super) fn carry_out(&mut self, request: Request) {
        if let Err(error) = self.try_to(request) {
            self.interface.notices.fail("file", format!("{error:#}"));
        }
    }

    fn try_to(&mut self, request: Request) -> Result<()> {
        if request == Request::Quit && self.files.saving.progress().is_some() {
            self.quit_after_saving();
            return Ok(());
        }
        if self.asks_first(&request) {
            return Ok(());
        }
        match request {
            Request::Edit(edits) => self.edit(edits)?,
            Request::Act(entry) => {
                self.note_stroke(&entry);
                self.note_building(&entry);
                self.simulation.send(Command::Apply(entry));
                self.note_play();
            }
            Request::Gait(character, held) => self.keep_up_gait(character, held)?,
            Request::GoTo(tick) => self.go_to(tick),
            Request::AskForClip(clip) => self.ask_for_clip(clip),
            Request::Scene(name) => self.switch_to(Origin::Scene(name.to_owned()))?,
            Request::Example(example) => {
                self.switch_to(Origin::Example(example.preset))?;
                self.interface.example = Some(example);
            }
            Request::CloseCaption => self.interface.example = None,
            Request::RestoreScene => self.restore_scene()?,
            Request::Reset => self.restart(self.settings.clone()),
            Request::Restart(settings) => self.restart_preset(*settings),
            Request::ShowVolume(file) => self.show_volume(file)?,
            Request::DropSculpting(request) => self.drop_sculpting(*request)?,
            Request::CancelLoading => self.volumes.cancel_loading(),
            Request::TogglePause => self.set_pace(Pace { is_paused: !self.pace.is_paused, ..self.pace }),
            Request::ToggleSlowMotion => self.set_pace(Pace { is_slow: !self.pace.is_slow, ..self.pace }),
            Request::Step => {
                self.set_pace(Pace { is_paused: true, ..self.pace });
                self.simulation.send(Command::Step);
            }
            Request::SwapControl => {
                let other = if self.shown.control == Character::Slime { "player" } else { "slime" };
                self.try_to(Request::set("control", other))?;
            }
            Request::Spawn => {
                let above = self.snapshot.frame.focus + Vec3::Y * (1.0 + self.shown.slime.size);
                self.try_to(Request::Act(Entry::spawn(above, &self.shown.slime)))?;
            }
            Request::NextTool(step) => self.interface.hotbar.step(step, &self.shown),
            Request::Slot(slot) => self.interface.hotbar.choose(slot, &self.shown),
            Request::Hold(block) => self.interface.hotbar.hold(&block),
            Request::TogglePicker => self.interface.hotbar.toggle_picker(),
            Request::ToggleInterface => self.interface.is_hidden ^= true,
            Request::ToggleInspector => self.try_to(Request::set("inspector.show", !self.shown.inspector.show))?,
            Request::ToggleHelp => self.interface.shows_help ^= true,
            Request::Screenshot => {
                let action = FileAction::SavePicture;
                self.run(action, action.suggested_path(subject_name(&self.settings), "png", &self.shown))?
            }
            Request::AskForPath(action, path) => self.interface.ask_for_path(action, &path),
            Request::Run(action, path) => self.run(action, path)?,
            Request::ShowInFolder(file) => self.files.show_in_folder(file),
            Request::CancelSaving => self.files.saving.cancel(),
            Request::OfferPlay => ensure!(self.offer_newest_play(), "there is no earlier play to go on with"),
            Request::OfferEarlierPlay => ensure!(self.offer_earlier_play(), "there is no earlier play to go on with"),
            Request::GoOn => self.go_on()?,
            Request::DeletePlay => self.delete_play(),
            Request::DeleteRecovery => self.delete_recovery(),
            Request::Quit => self.has_quit = true,
            Request::CancelQuitting => self.cancel_quitting(),
            // These need the window, so the viewer carries them out.
            Request::ToggleFullscreen | Request::CopyCommandLine | Request::Browse(..) => {}
        }
        Ok(())
    }

    fn quit_after_saving(&mut self) {
        self.quits_after_saving = true;
        let notice = self.interface.notices.ask("quit", "The window will close once the file is saved.".to_owned());
        notice
            .add_button("Stop saving and close", Request::CancelSaving)
            .add_button("Stay open", Request::CancelQuitting);
    }

    fn cancel_quitting(&mut self) {
        self.quits_after_saving = false;
        self.interface.notices.clear("quit");
    }

    fn edit(&mut self, edits: Edits) -> Result<()> {
        let old = Arc::clone(&self.shown);
        self.settings.edit(&edits)?;
        Arc::make_mut(&mut self.shown).edit(&edits)?;
        self.resuming.iter_mut().try_for_each(|world| world.edit(&edits))?;
        // Looking round an example does not keep it from playing again on the next visit.
        self.scenes.is_played |= edits.keys().any(|key| !key.starts_with("camera."));
        if edits.keys().any(|key| scenes::is_personal(key)) {
            self.scenes.note_choices(&old, &self.shown);
        }
        if old.textures != self.settings.textures {
            self.files.load_textures(&self.settings.textures);
        }
        if !self.shown.camera.turn {
            self.simulation.send(Command::Heading(self.heading()));
        }
        self.simulation.send(Command::Apply(Entry { set: edits, ..Entry::default() }));
        self.touch();
        Ok(())
    }

    /// Notes that the user has changed something, which from now on is kept for the next start.
    fn touch(&self) {
        if self.scenes.play.touch() {
            self.autosave().checkpoint_soon();
        }
    }

    /// The same for a change to the things in the scene, which are then there when the user returns to it.
    fn note_play(&mut self) {
        self.scenes.is_played = true;
        self.withdraw_play();
        self.touch();
    }

    fn restart(&mut self, settings: Settings) {
        self.interface.notices.clear("scene");
        self.begin(settings, None);
    }

    /// Replaces the world with the `resumed` one, or else with the start of `settings`, which a reset goes back to.
    fn begin(&mut self, settings: Settings, resumed: Option<Settings>) {
        if settings.textures != self.settings.textures {
            self.files.load_textures(&settings.textures);
        }
        let opening = resumed.as_ref().unwrap_or(&settings).clone();
        // Sculpting that is returned to is guarded as if it had just been made.
        let is_guarded = resumed.as_ref().is_some_and(|world| world.saved.has_sculpting());
        let last_stroke = is_guarded.then_some(self.simulation.commands_sent + 1);
        *self.sculpting.state() = SculptingState { last_stroke, ..SculptingState::default() };
        self.building = building::Building::resumed(resumed.is_some());
        self.shown = Arc::new(Settings { script: Vec::new(), saved: Default::default(), ..opening.clone() });

        let scan = self.scan_for(&opening);
        self.autosave().keep_before_restart(&self.simulation.world);
        self.simulation.send(Command::Restart(Box::new(opening), scan, self.scenes.play.clone()));
        self.scenes.is_played = resumed.is_some();
        self.resuming = resumed.filter(|_| self.volumes.loading().is_some());
        self.has_gait &= settings.script == self.settings.script;
        (self.settings, self.has_taken_over, self.rewind) = (settings, false, rewind::Rewind::default());
    }

    pub(super) fn open_dropped(&mut self, path: &Path) {
        match FileKind::of(path).and_then(|kind| kind.drop_effect(path)) {
            Ok(DropEffect::Run(action)) => self.carry_out(Request::Run(action, path.to_owned())),
            Ok(DropEffect::AskForSlot(slots)) => self.interface.ask_for_slot(path.to_owned(), slots),
            Err(error) => self.interface.notices.fail("file", format!("{error:#}")),
        }
    }

    fn run(&mut self, action: FileAction, path: PathBuf) -> Result<()> {
        self.interface.notices.clear("file");
        let is_recording = self.record.as_ref().is_some_and(|record| is_same_file(record, &path));
        ensure!(action.writes() || !is_recording, "will not open {}: it is being recorded to", path.display());
        match action {
            FileAction::OpenPreset => self.open_preset(path)?,
            FileAction::OpenTexture(slot) => {
                self.try_to(Request::set(slot.key(), path.to_string_lossy().as_ref()))?;
                self.show_wearer(slot)?;
            }
            FileAction::OpenBuild => self.open_build(&path)?,
            FileAction::OpenModel => self.open_model(&path)?,
            FileAction::OpenModelTexture => {
                self.try_to(Request::set("slime.model_texture", path.to_string_lossy().as_ref()))?
            }
            FileAction::OpenVolume => self.open_volume(&path),
            FileAction::SaveVolume => self.save_volume(path)?,
            FileAction::SavePreset => self.save_preset(path)?,
            FileAction::SavePicture => self.save_picture(false, path)?,
            FileAction::SaveFrames => self.save_picture(true, path)?,
            FileAction::SaveMesh(export) => self.save_mesh(export, path)?,
            FileAction::SaveClip(clip) => self.save_clip(clip, path)?,
            FileAction::Recover => self.recover(path)?,
        }
        Ok(())
    }
}
