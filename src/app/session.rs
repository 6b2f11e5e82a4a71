//! What is open in the window, and what the user's requests do to it.

mod volumes;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use anyhow::{Result, ensure};

use super::files::{Files, News};
use super::simulation::{Command, Simulation, Snapshot};
use super::{Launch, Waker};
use crate::formats::PictureFormat;
use crate::formats::unused_name;
use crate::formats::write_atomically;
use crate::output::models;
use crate::output::pictures::Shoot;
use crate::render::Gpu;
use crate::settings::Edits;
use crate::textures::candidates;
use crate::ui::{FileAction, Health, Interface, Pace, Request};
use crate::world::draw::Painter;
use crate::world::script::{Control, Entry};
use crate::world::settings::{Character, Settings};

pub(super) struct Session {
    /// What a reset starts from and a preset saves: the scene as opened, with the user's edits.
    settings: Settings,
    /// What the panel shows: the world's settings, which a script may have changed, with any edits still on their way.
    pub(super) shown: Arc<Settings>,
    pub(super) snapshot: Snapshot,
    pub(super) interface: Interface,
    pub(super) files: Files,
    simulation: Simulation,
    volumes: volumes::Volumes,
    /// The open preset, and what it held when it was last read or written.
    preset: Option<(PathBuf, Settings)>,
    record: Option<PathBuf>,
    pace: Pace,
    is_seen: bool,
    has_taken_over: bool,
    has_quit: bool,
}

impl Session {
    pub(super) fn start(Launch { settings, preset, record }: Launch, wake: Waker) -> Self {
        let (simulation, snapshot) = Simulation::start(settings.clone(), record.is_some(), Arc::clone(&wake));
        let mut session = Self {
            settings,
            shown: Arc::clone(&snapshot.settings),
            snapshot,
            interface: Interface::default(),
            volumes: volumes::Volumes::new(Arc::clone(&wake)),
            files: Files::new(wake),
            simulation,
            preset: preset.and_then(|path| Some((path.clone(), Settings::load(&path).ok()?))),
            record,
            pace: Pace::default(),
            is_seen: false,
            has_taken_over: false,
            has_quit: false,
        };
        session.files.load_textures(&session.settings.textures);
        session.scan_for(&session.settings.clone());
        session
    }

    /// Stops the simulation, and writes the recording if one was asked for.
    pub(super) fn finish(self) -> Result<()> {
        let mut world = self.simulation.finish()?;
        let Some(path) = self.record else { return Ok(()) };
        save_preset(&world.finish_recording(), &path)?;
        let frame = Painter::default().draw(&mut world);
        Ok(writeln!(std::io::stdout(), "{}", world.report(&frame, false))?)
    }

    pub(super) fn is_over(&self) -> bool {
        self.has_quit || self.simulation.has_died()
    }

    /// Whether the keys have taken over from the script.
    pub(super) fn has_taken_over(&self) -> bool {
        self.has_taken_over
    }

    pub(super) fn health(&self) -> Health {
        let Snapshot { timings, overload, .. } = self.snapshot;
        Health {
            pace: self.pace,
            timings: Some(timings),
            overload,
            saving: self.files.saving(),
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

    pub(super) fn hold(&mut self, held: Vec<Control>) {
        self.has_taken_over = true;
        self.simulation.send(Command::Heading(self.heading()));
        self.simulation.send(Command::Hold(held));
    }

    /// Forward is away from the camera.
    fn heading(&self) -> f32 {
        (self.shown.camera.yaw + 180.0).rem_euclid(360.0)
    }

    /// Takes in what the other threads have finished.
    pub(super) fn take_news(&mut self) {
        if let Some(snapshot) = self.simulation.take() {
            if snapshot.commands_done == self.simulation.commands_sent {
                self.shown = Arc::clone(&snapshot.settings);
            }
            self.snapshot = snapshot;
        }
        self.take_volume();
        while let Some(news) = self.files.next_news() {
            let notices = &mut self.interface.notices;
            match news {
                News::Textures(report) => {
                    ["texture errors", "texture warnings"].iter().for_each(|topic| notices.clear(topic));
                    if !report.warnings.is_empty() {
                        notices.warn("texture warnings", report.warnings.join("\n"));
                    }
                    if !report.errors.is_empty() {
                        notices.fail("texture errors", report.errors.join("\n"));
                    }
                    self.simulation.send(Command::SlimArms(self.files.textures.slim_arms()));
                    self.watch();
                }
                News::Changed => {
                    self.reload_preset();
                    self.files.load_textures(&self.settings.textures);
                }
                News::Picked(request, gpu) => self.carry_out(request, &gpu),
                News::Saved(Ok(message)) => notices.inform("file", message),
                News::Saved(Err(error)) => notices.fail("file", format!("{error:#}")),
            }
        }
    }

    fn watch(&mut self) {
        if let Err(error) = self.files.watch(self.preset.as_ref().map(|(path, _)| path.as_path())) {
            self.interface.notices.warn("watching", format!("Saved files will not reload by themselves: {error:#}"));
        }
    }

    pub(super) fn carry_out(&mut self, request: Request, gpu: &Gpu) {
        if let Err(error) = self.try_to(request, gpu) {
            self.interface.notices.fail("file", format!("{error:#}"));
        }
    }

    fn try_to(&mut self, request: Request, gpu: &Gpu) -> Result<()> {
        if self.asks_first(&request) {
            return Ok(());
        }
        match request {
            Request::Edit(edits) => self.edit(edits)?,
            Request::Act(entry) => self.simulation.send(Command::Apply(entry)),
            Request::Gait(held) => {
                self.edit(Edits::from_iter([("control".to_owned(), "player".into())]))?;
                self.has_taken_over = false;
                self.simulation.send(Command::Apply(Entry { hold: Some(held.to_vec()), ..Entry::default() }));
            }
            Request::Scene(name) => self.switch_to(Settings::scene(name)?),
            Request::Example(text) => self.switch_to(Settings::parse(text)?),
            Request::Reset => self.restart(self.settings.clone()),
            Request::Restart(settings) => self.restart(*settings),
            Request::ShowVolume(file) => self.show_volume(file)?,
            Request::DropSculpting(request) => self.drop_sculpting(*request, gpu)?,
            Request::CancelLoading => self.volumes.cancel_loading(),
            Request::TogglePause => self.set_pace(Pace { is_paused: !self.pace.is_paused, ..self.pace }),
            Request::ToggleSlowMotion => self.set_pace(Pace { is_slow: !self.pace.is_slow, ..self.pace }),
            Request::Step => {
                self.set_pace(Pace { is_paused: true, ..self.pace });
                self.simulation.send(Command::Step);
            }
            Request::SwapControl => {
                let other = if self.shown.control == Character::Slime { "player" } else { "slime" };
                self.try_to(Request::set("control", other), gpu)?;
            }
            Request::ToggleInterface => self.interface.is_hidden ^= true,
            Request::ToggleInspector => self.try_to(Request::set("inspector.show", !self.shown.inspector.show), gpu)?,
            Request::ToggleHelp => self.interface.shows_help ^= true,
            Request::Screenshot => {
                self.run(FileAction::SavePicture, unused_name(&self.settings.scene, "png").into(), gpu)?
            }
            Request::Browse(action, near) => self.files.browse(action, &near, gpu),
            Request::Run(action, path) => self.run(action, path, gpu)?,
            Request::CancelSaving => self.files.cancel_saving(),
            Request::Quit => self.has_quit = true,
            // The window's own business.
            Request::ToggleFullscreen | Request::CopyCommandLine => {}
        }
        Ok(())
    }

    fn edit(&mut self, edits: Edits) -> Result<()> {
        let old_textures = self.settings.textures.clone();
        self.settings.edit(&edits)?;
        Arc::make_mut(&mut self.shown).edit(&edits)?;
        if old_textures != self.settings.textures {
            self.files.load_textures(&self.settings.textures);
        }
        self.simulation.send(Command::Heading(self.heading()));
        self.simulation.send(Command::Apply(Entry { set: edits, ..Entry::default() }));
        Ok(())
    }

    /// Opens a built-in scene or an example. The user's own textures, quality and picture size come along.
    fn switch_to(&mut self, mut settings: Settings) {
        let has_own_fluid = settings.textures.fluid != settings.built_in().textures.fluid;
        let fluid = if has_own_fluid { &settings.textures.fluid } else { &self.settings.textures.fluid }.clone();
        settings.textures =
            crate::world::settings::textures::TextureSettings { fluid, ..self.settings.textures.clone() };
        settings.view.quality = self.settings.view.quality;
        settings.capture = self.settings.capture.clone();
        self.preset = None;
        self.restart(settings);
    }

    fn restart(&mut self, settings: Settings) {
        if settings.textures != self.settings.textures {
            self.files.load_textures(&settings.textures);
        }
        self.shown = Arc::new(Settings { script: Vec::new(), ..settings.clone() });
        let scan = self.scan_for(&settings);
        self.simulation.send(Command::Restart(Box::new(settings.clone()), scan));
        (self.settings, self.has_taken_over) = (settings, false);
    }

    fn reload_preset(&mut self) {
        let Some((path, known)) = &mut self.preset else { return };
        self.interface.notices.clear("preset");
        match Settings::load(path) {
            Ok(saved) if saved == *known => {}
            Ok(mut saved) => {
                if std::mem::replace(known, saved.clone()).camera == saved.camera {
                    saved.camera = self.settings.camera.clone();
                }
                let news = format!("Reloaded {}", path.display());
                if !self.asks_first(&Request::Restart(Box::new(saved.clone()))) {
                    self.interface.notices.inform("preset", news);
                    self.restart(saved);
                }
            }
            Err(error) => self.interface.notices.fail("preset", error.to_string()),
        }
    }

    pub(super) fn open_dropped(&mut self, path: &Path, gpu: &Gpu) {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return self.carry_out(Request::Run(FileAction::OpenPreset, path.to_owned()), gpu);
        }
        if crate::output::volumes::is_volume(path) {
            return self.carry_out(Request::Run(FileAction::OpenVolume, path.to_owned()), gpu);
        }
        match candidates(path) {
            Ok(slots) if slots.len() == 1 => {
                self.carry_out(Request::Run(FileAction::OpenTexture(slots[0]), path.to_owned()), gpu)
            }
            Ok(slots) => self.interface.ask_for_slot(path.to_owned(), slots),
            Err(error) => self.interface.notices.fail("file", format!("{error:#}")),
        }
    }

    fn run(&mut self, action: FileAction, path: PathBuf, gpu: &Gpu) -> Result<()> {
        self.interface.notices.clear("file");
        match action {
            FileAction::OpenPreset => {
                let settings = Settings::load(&path)?;
                self.preset = Some((path, settings.clone()));
                self.restart(settings);
                self.watch();
            }
            FileAction::OpenTexture(slot) => {
                self.try_to(Request::set(slot.key(), path.to_string_lossy().as_ref()), gpu)?;
                if !self.shown.stage.uses(slot.section()) {
                    self.switch_to(Settings::scene(slot.section())?);
                }
            }
            FileAction::OpenVolume => self.open_volume(&path),
            FileAction::SaveVolume => self.save_volume(path)?,
            FileAction::SavePreset => {
                save_preset(&self.settings, &path)?;
                self.interface.notices.inform("file", format!("Saved {}", path.display()));
                self.preset = Some((path.clone(), Settings::load(&path)?));
                self.watch();
            }
            FileAction::SavePicture => {
                let warnings = PictureFormat::of(&path)?.warnings(&self.shown);
                if !warnings.is_empty() {
                    self.interface.notices.warn("format", warnings.join("\n"));
                }
                let (world, shoot) = (
                    self.borrow_world(&path)?,
                    Shoot { gpu: gpu.clone(), textures: self.files.textures.clone(), with_panel: false },
                );
                self.files.save(path, move |path, progress| shoot.save(world.recv()?, path, progress));
            }
            FileAction::SaveMesh(part) => {
                let (world, textures) = (self.borrow_world(&path)?, self.files.textures.clone());
                self.files.save(path, move |path, _| models::save(world.recv()?, &textures, part, path));
            }
        }
        Ok(())
    }

    /// Where a copy of the world will arrive, to be saved at `path`.
    fn borrow_world(&mut self, path: &Path) -> Result<mpsc::Receiver<crate::world::World>> {
        ensure!(self.files.saving().is_none(), "another file is still being saved");
        crate::formats::check_writable(path)?;
        let (sender, receiver) = mpsc::channel();
        self.simulation.send(Command::Lend(sender));
        Ok(receiver)
    }

    /// A command that opens the present settings, for the clipboard.
    pub(super) fn command_line(&mut self) -> String {
        self.interface.notices.inform("file", "Copied the command line".to_owned());
        self.settings.command_line()
    }
}

fn save_preset(settings: &Settings, path: &Path) -> Result<()> {
    write_atomically(path, |file| Ok(file.write_all(settings.preset_for(path).as_bytes())?))
}
