//! The panel and everything else drawn over the scene. It only reads the state, and asks for changes.

mod boxes;
mod building;
mod capture_frame;
mod cloth;
mod controls;
mod dialogs;
mod file_types;
mod help;
mod hotbar;
mod inspector;
mod knife;
mod lesson;
mod model;
mod notices;
mod output_section;
mod panel;
mod parts;
mod pour;
mod readout;
mod rows;
mod sculpt;
mod sheets;
mod slime;
#[cfg(test)]
mod tests;
mod texture_section;
mod theme;
mod things_to_try;
mod timeline;
mod viewport;
mod volume;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec2;

pub(crate) use cloth::GAITS;
pub(crate) use dialogs::{Clip, FileAction, Work};
pub(crate) use file_types::subject_name;
pub(crate) use theme::context;

use crate::blocks::Block;
use crate::scene::camera::{Camera, Lens, View};
use crate::scene::frame::Frame;
use crate::settings::Edits;
use crate::textures::Textures;
use crate::world::Readings;
use crate::world::script::{Control, Entry};
use crate::world::settings::examples::Example;
use crate::world::settings::textures::Slot;
use crate::world::settings::{Character, Settings};
use crate::world::stage::Ground;
use crate::world::timings::Timings;
use controls::Controls;

/// What the interface shows.
pub(crate) struct Status<'a> {
    pub(crate) settings: &'a Arc<Settings>,
    pub(crate) textures: &'a Textures,
    pub(crate) frame: &'a Frame,
    pub(crate) readings: Readings,
    pub(crate) camera: Camera,
    /// Of the whole picture, in pixels.
    pub(crate) size: Vec2,
    pub(crate) health: Health,
}

/// How the program itself is doing. A picture drawn without a window has only the default.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Health {
    pub(crate) pace: Pace,
    pub(crate) frame_rate: Option<f32>,
    pub(crate) timings: Option<Timings>,
    /// The share of the wanted speed that is reached, while the simulation cannot keep up.
    pub(crate) overload: Option<f32>,
    /// The tick that the world had reached, which is later than the frame's while it is rewound.
    pub(crate) latest_tick: u64,
    pub(crate) is_software: bool,
    /// What the window's scene is being drawn with.
    pub(crate) detail: Option<crate::render::Detail>,
    /// The share that is done of a file being saved.
    pub(crate) saving: Option<f32>,
    /// The same for a volume being read.
    pub(crate) loading: Option<f32>,
    /// The simulation has yet to carry out several requests.
    pub(crate) is_behind: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pace {
    pub(crate) is_paused: bool,
    pub(crate) is_slow: bool,
}

/// What the user asks for, with the panel or with a key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    Edit(Edits),
    Act(Entry),
    /// Drives this character, and holds these controls until a key is next pressed.
    Gait(Character, &'static [Control]),
    Scene(&'static str),
    Example(&'static Example),
    CloseCaption,
    /// Pauses, and takes the world to a tick of its history.
    GoTo(u64),
    /// Keeps what has just happened, and asks where to save it.
    AskForClip(Clip),
    /// Moves along the hotbar by this many slots.
    NextTool(isize),
    /// Chooses a slot of the hotbar, counting from 0.
    Slot(usize),
    /// Puts a block in the hotbar, and chooses it.
    Hold(Block),
    TogglePicker,
    /// Starts the open scene or example as it was made. The play so far keeps its file.
    RestoreScene,
    Reset,
    /// Starts again from a preset that has been read anew.
    Restart(Box<Settings>),
    /// Shows a volume whose file has been read, or with an empty name, the built-in shape.
    ShowVolume(String),
    /// A request that the user has confirmed, though it drops unsaved sculpting or building.
    DropSculpting(Box<Request>),
    CancelLoading,
    TogglePause,
    ToggleSlowMotion,
    Step,
    SwapControl,
    /// Drops in a slime over what the camera looks at.
    Spawn,
    ToggleInterface,
    ToggleHelp,
    ToggleInspector,
    ToggleFullscreen,
    Screenshot,
    CopyCommandLine,
    /// Shows the prompt for a path, and then carries out the action.
    AskForPath(FileAction, PathBuf),
    /// Shows the system's file dialog, and then carries out the action.
    Browse(FileAction, PathBuf),
    Run(FileAction, PathBuf),
    /// Opens the system's file manager at a file.
    ShowInFolder(PathBuf),
    CancelSaving,
    /// Offers the newest play that no window has open.
    OfferPlay,
    /// Offers the play before the one that is on offer.
    OfferEarlierPlay,
    /// Opens the play that is on offer.
    GoOn,
    DeletePlay,
    /// Deletes the recovery file that is on offer.
    DeleteRecovery,
    Quit,
    /// Takes back a request to quit that is waiting for a save.
    CancelQuitting,
}

impl Request {
    pub(crate) fn set(key: &str, value: impl Into<toml::Value>) -> Self {
        Self::set_all([(key, value.into())])
    }

    /// Has one of the characters on the stand, in place of the other.
    pub(crate) fn put_on_stand(character: Character) -> Self {
        let is_slime = character == Character::Slime;
        Self::set_all([("stage.slime", is_slime.into()), ("stage.player", (!is_slime).into())])
    }

    pub(crate) fn set_all<const N: usize>(edits: [(&str, toml::Value); N]) -> Self {
        Self::Edit(Edits::from_iter(edits.map(|(key, value)| (key.to_owned(), value))))
    }
}

pub(crate) struct Outcome {
    /// The view of the scene, centred in what the panel leaves free.
    pub(crate) view: View,
    pub(crate) requests: Vec<Request>,
    /// Whether anything in it moves with the scene, so that it needs a pass for each picture even without input.
    pub(crate) follows_scene: bool,
}

impl Outcome {
    fn new(status: &Status) -> Self {
        Self { view: View::new(status.camera, status.size, 0.0), requests: Vec::new(), follows_scene: false }
    }
}

/// What the interface remembers between passes.
#[derive(Default)]
pub(crate) struct Interface {
    pub(crate) is_hidden: bool,
    pub(crate) shows_help: bool,
    /// The crop of a picture that is being saved.
    pub(crate) lens: Lens,
    pub(crate) notices: notices::Notices,
    pub(crate) hotbar: hotbar::Hotbar,
    /// The example whose caption is shown.
    pub(crate) example: Option<&'static Example>,
    dialog: Option<dialogs::Dialog>,
    energy: slime::EnergyPlot,
    things_to_try: things_to_try::ThingsToTry,
    panel: panel::Panel,
    inspector: inspector::Inspector,
    values: controls::Values,
    viewport: viewport::Viewport,
    capture_frame: capture_frame::CaptureFrame,
}

impl Interface {
    /// One pass of egui.
    pub(crate) fn run(
        &mut self,
        context: &egui::Context,
        input: egui::RawInput,
        status: &Status,
    ) -> (egui::FullOutput, Outcome) {
        let mut outcome = Outcome::new(status);
        let output = context.run_ui(input, |ui| self.show(ui, status, &mut outcome));
        (output, outcome)
    }

    /// Takes the readings that it keeps track of. A picture that has no pass needs this in its place.
    pub(crate) fn note(&mut self, frame: &Frame, readings: &Readings) {
        self.energy.note(frame.tick, readings.slime_energy);
        self.things_to_try.note(readings.feats);
    }

    fn show(&mut self, ui: &mut egui::Ui, status: &Status, outcome: &mut Outcome) {
        let requests = &mut outcome.requests;
        self.values.refresh(status);
        self.note(status.frame, &status.readings);
        // A click in a lesson is for a cell, and the stand is to be seen plain.
        let Settings { inspector, view, stage, .. } = &**status.settings;
        let has_hotbar = !inspector.show && !view.lamp_samples && stage.ground != Ground::Stand;
        let tool = if has_hotbar { self.hotbar.tool(status.settings) } else { hotbar::Tool::Hand };
        if !self.is_hidden {
            self.show_panels(ui, status, requests);
            help::hint_bar(ui, status, &tool);
        }
        let free = ui.available_rect_before_wrap();
        let covered = free.left() * ui.pixels_per_point();
        let picture = self.panel.output.take_was_shown().then(|| self.capture_frame.lens(status));
        let fit = |picture| capture_frame::lens_to_fit(picture, status, status.size - Vec2::X * covered);
        let view = View::through(picture.map_or(self.lens, fit), status.camera, status.size, covered);
        self.viewport.show(ui, status, &view, &tool, requests);
        if let Some(picture) = picture {
            capture_frame::show(ui, free, picture, status, &view);
        }
        if !self.is_hidden {
            if has_hotbar {
                self.hotbar.show(ui, free, status, requests);
            }
            help::remarks(ui, free.with_max_y(free.max.y - if has_hotbar { hotbar::HEIGHT } else { 0.0 }), status);
            self.things_to_try.show(ui, free, status, requests);
            help::legend(ui, free, status);
        }
        self.hotbar.show_picker(ui, status, requests);
        self.notices.show(ui, free, requests);
        volume::progress(ui, free, status, requests);
        if self.shows_help {
            self.shows_help = help::overlay(ui);
        }
        self.dialog = self.dialog.take().and_then(|dialog| dialog.show(ui, status, requests));
        outcome.view = view;
        outcome.follows_scene = self.energy.take_was_shown()
            || picture.is_some()
            || self.viewport.follows_scene(ui, free, status.frame, &tool);
    }

    /// An example's caption is in the main panel, unless the inspector has taken the place of that.
    fn show_panels(&mut self, ui: &mut egui::Ui, status: &Status, requests: &mut Vec<Request>) {
        let mut controls = Controls { values: &self.values, requests, dialog: &mut self.dialog };
        let mut example = self.example;
        if !inspector::replaces_panel(ui, status.settings) {
            self.panel.show(ui, example.take(), &self.energy, status, &mut controls);
        }
        self.inspector.show(ui, status, &mut controls, |ui, controls| {
            example.into_iter().for_each(|example| lesson::show(ui, example, &self.energy, status, controls));
        });
    }

    /// Takes away an example's caption, and puts down the tool.
    pub(crate) fn leave_scene(&mut self) {
        self.example = None;
        self.hotbar.put_down();
    }

    pub(crate) fn ask_for_path(&mut self, action: FileAction, path: &Path) {
        self.dialog = Some(dialogs::Dialog::file(action, path.display().to_string()));
    }

    /// Asks for a typed path, after the system's file dialog has given none.
    pub(crate) fn ask_for_path_again(&mut self, action: FileAction, path: &Path) {
        let path = path.display().to_string();
        self.dialog.get_or_insert(dialogs::Dialog::File { action, path, is_new: true, has_browsed: true });
    }

    /// Asks which of `slots` a dropped file is meant for.
    pub(crate) fn ask_for_slot(&mut self, path: PathBuf, slots: Vec<Slot>) {
        match &mut self.dialog {
            Some(dialogs::Dialog::Slots(waiting)) => waiting.push((path, slots)),
            dialog => *dialog = Some(dialogs::Dialog::Slots(vec![(path, slots)])),
        }
    }

    /// Asks whether to go on with a request that would drop unsaved work.
    pub(crate) fn ask_to_drop(&mut self, work: Work, request: Request) {
        self.dialog = Some(dialogs::Dialog::Unsaved(work, request));
    }

    /// Whether the keyboard belongs to a dialog.
    pub(crate) fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }
}
