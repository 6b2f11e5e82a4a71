//! A session without its window, with all its threads and real files.

mod building;
mod endings;
mod models;
mod plays;
mod rewind;
mod scenes;
mod sculpting;

use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use glam::Vec3;
use tempfile::TempDir;

use super::*;
use crate::formats::{MeshExport, PartName};
use crate::output::volumes;
use crate::world::World;
use crate::world::script::Action;

/// Long enough for the busiest machine.
const PATIENCE: Duration = Duration::from_secs(120);
const TERRAIN: &str = "scene = 'volume'\nvolume = { shape = 'terrain', size = [12, 12, 12] }";

struct Desk {
    session: Session,
    woken: mpsc::Receiver<()>,
    folder: Rc<TempDir>,
    stroke_count: u8,
}

fn new_folder() -> Rc<TempDir> {
    Rc::new(tempfile::tempdir().unwrap())
}

impl Desk {
    /// `record` is within `folder`, and so is the recovery folder.
    fn open(folder: &Rc<TempDir>, preset: &str, record: Option<&str>) -> Self {
        let (waker, woken) = mpsc::channel();
        let launch = Launch {
            settings: Settings::parse(preset).unwrap(),
            preset: None,
            dropped: Vec::new(),
            record: record.map(|name| folder.path().join(name)),
            recovery_folder: folder.path().join("recovery"),
        };
        let session = Session::start(launch, Arc::new(move || waker.send(()).unwrap_or_default()));
        Self { session, woken, folder: Rc::clone(folder), stroke_count: 0 }
    }

    fn sculpted() -> Self {
        let mut desk = Self::open(&new_folder(), TERRAIN, None);
        desk.carve();
        desk
    }

    /// Has `scan.nrrd` open.
    fn with_scan(record: Option<&str>) -> Self {
        let mut desk = Self::open(&new_folder(), TERRAIN, record);
        desk.save(FileAction::SaveVolume, "scan.nrrd").unwrap();
        desk.request(Request::Run(FileAction::OpenVolume, desk.path("scan.nrrd")));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Each stroke is in a new place.
    fn carve(&mut self) {
        let place = Vec3::new(0.2 * f32::from(self.stroke_count), 2.5, 0.0);
        self.stroke_count += 1;
        assert!(!self.is_asked(Request::Act(Entry::action_at(Action::Carve, place))));
    }

    fn is_asked(&mut self, request: Request) -> bool {
        self.session.interface = Interface::default();
        self.session.carry_out(request);
        self.session.interface.is_asking()
    }

    fn request(&mut self, request: Request) {
        self.session.try_to(request).unwrap();
        self.settle();
    }

    /// Fails if the save is refused.
    fn save(&mut self, action: FileAction, name: &str) -> Result<()> {
        self.session.try_to(Request::Run(action, self.path(name)))?;
        self.settle();
        assert!(self.notice("file").starts_with("Saved"), "{}", self.notice("file"));
        let buttons = self.session.interface.notices.find("file").unwrap().1;
        assert_eq!(buttons, [Request::ShowInFolder(action.destination(&self.path(name), &self.session.shown).first())]);
        Ok(())
    }

    fn notice(&self, topic: &str) -> &str {
        self.session.interface.notices.find(topic).map_or("", |(text, _)| text)
    }

    fn press_button(&mut self, topic: &str, index: usize) {
        let (_, buttons) = self.session.interface.notices.find(topic).unwrap();
        self.request(buttons[index].clone());
    }

    /// Waits until every thread has done what it was asked, and gives the fingerprint of the sculpting.
    fn settle(&mut self) -> u64 {
        loop {
            let is_saving = self.session.files.saving.progress().is_some();
            self.session.take_news();
            let Session { snapshot, simulation, volumes, .. } = &self.session;
            if snapshot.commands_done == simulation.commands_sent && volumes.loading().is_none() && !is_saving {
                return snapshot.readings.sculpting;
            }
            self.woken.recv_timeout(PATIENCE).unwrap();
        }
    }

    fn step(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.session.try_to(Request::Step).unwrap());
        self.settle();
    }

    fn wait_until(&mut self, is_so: impl Fn(&mut Self) -> bool) {
        let start = std::time::Instant::now();
        while !is_so(self) {
            assert!(start.elapsed() < PATIENCE);
            std::thread::sleep(Duration::from_millis(10));
            self.session.take_news();
        }
    }

    fn world(&self) -> World {
        self.session.simulation.world.copy().recv().unwrap()
    }

    fn hash(&self) -> u64 {
        self.world().hash()
    }

    /// Ends the session, and waits until its threads have let go of its plays, as the end of a process would.
    fn close(self) {
        let Self { session, woken, folder: _folder, .. } = self;
        session.autosave().finish().unwrap();
        drop(session);
        wait_for_threads(&woken);
    }
}

/// Each of a session's threads has its waker.
fn wait_for_threads(woken: &mpsc::Receiver<()>) {
    while woken
        .recv_timeout(PATIENCE)
        .inspect_err(|error| assert_eq!(*error, mpsc::RecvTimeoutError::Disconnected))
        .is_ok()
    {}
}

fn plays_in(folder: &TempDir) -> Vec<PathBuf> {
    let files =
        std::fs::read_dir(folder.path().join("recovery")).into_iter().flatten().map(|file| file.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|end| end == "toml") && path.to_string_lossy().contains("play-"))
        .collect()
}

/// The hash of a recording of a volume, made while the world was paused.
fn replayed_hash(recording: &Path) -> u64 {
    let mut world = World::new(Settings::load(recording).unwrap());
    let file = PathBuf::from(&world.settings().volume.file);
    if file != Path::new("") {
        world.open_scan(volumes::open(&file, &|_| Ok(())).unwrap());
    }
    world.step();
    world.hash()
}

#[test]
fn an_export_in_motion_can_be_cancelled_and_then_leaves_nothing() {
    let mut desk = Desk::open(&new_folder(), "scene = 'tank'\ncapture = { seconds = 600, fps = 15 }", None);
    let export = MeshExport { part: Some(PartName::Liquid), is_animated: true, is_in_place: false };
    for name in ["a.glb", "a.obj", "a.json"] {
        desk.session.try_to(Request::Run(FileAction::SaveMesh(export), desk.path(name))).unwrap();
        while desk.session.files.saving.progress() == Some(0.0) {
            desk.woken.recv_timeout(PATIENCE).unwrap();
        }
        desk.request(Request::CancelSaving);
        assert!(desk.notice("file").starts_with("Cancelled"), "{}", desk.notice("file"));
    }
    assert!(std::fs::read_dir(desk.folder.path()).unwrap().all(|file| file.unwrap().file_name() == "recovery"));
    desk.request(Request::set("capture.seconds", 0.2));
    desk.save(FileAction::SaveMesh(export), "a.json").unwrap();
    assert!(desk.notice("file").contains("a_0000.json") && desk.path("a_0002.json").is_file());
}

#[test]
fn no_save_replaces_an_input_or_the_recording() {
    let mut desk = Desk::with_scan(Some("run.toml"));
    image::RgbaImage::new(16, 16).save(desk.path("goo.png")).unwrap();
    desk.request(Request::set("textures.fluid", desk.path("goo.png").to_str().unwrap()));
    let refused = [
        (FileAction::SavePicture, "goo.png", "textures"),
        (FileAction::SavePreset, "goo.png", "textures"),
        (FileAction::SavePreset, "scan.nrrd", "volume"),
        (FileAction::SavePreset, "./run.toml", "recorded to"),
        (FileAction::OpenPreset, "run.toml", "recorded to"),
    ];
    for (action, name, cause) in refused {
        assert!(desk.save(action, name).unwrap_err().to_string().contains(cause), "{action:?} {name}");
    }
    // The open preset is a document, like the open volume.
    (0..2).for_each(|_| desk.save(FileAction::SavePreset, "mine.toml").unwrap());
}
