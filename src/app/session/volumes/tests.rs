use std::time::Duration;

use glam::Vec3;

use super::*;
use crate::app::Launch;
use crate::ui::Interface;
use crate::world::script::Entry;
use crate::world::settings::textures::Slot;

/// Long enough for the busiest machine.
const PATIENCE: Duration = Duration::from_secs(120);

struct Desk {
    session: Session,
    gpu: Gpu,
    woken: mpsc::Receiver<()>,
    folder: tempfile::TempDir,
}

impl Desk {
    fn sculpted() -> Self {
        let (waker, woken) = mpsc::channel();
        let settings =
            Settings::parse("scene = 'volume'\nvolume = { shape = 'terrain', size = [12, 12, 12] }").unwrap();
        let launch = Launch { settings, preset: None, record: None };
        let session = Session::start(launch, Arc::new(move || waker.send(()).unwrap_or_default()));
        let mut desk = Self { session, gpu: Gpu::headless().unwrap(), woken, folder: tempfile::tempdir().unwrap() };
        desk.carve();
        desk
    }

    fn carve(&mut self) {
        assert!(!self.is_asked(Request::Act(Entry::action_at(Action::Carve, Vec3::Y * 2.5))));
    }

    fn is_asked(&mut self, request: Request) -> bool {
        self.session.interface = Interface::default();
        self.session.carry_out(request, &self.gpu);
        self.session.interface.is_asking()
    }

    /// Waits until every thread has done what it was asked, and gives the fingerprint of the sculpting.
    fn settle(&mut self) -> u64 {
        loop {
            self.session.take_news();
            let Session { snapshot, simulation, volumes, files, .. } = &self.session;
            if snapshot.commands_done == simulation.commands_sent && volumes.load.is_none() && files.saving().is_none()
            {
                return snapshot.readings.sculpting;
            }
            self.woken.recv_timeout(PATIENCE).unwrap();
        }
    }

    fn hash(&mut self) -> u64 {
        self.session.borrow_world(&self.folder.path().join("unused")).unwrap().recv().unwrap().hash()
    }
}

#[test]
fn every_way_to_drop_sculpting_asks_first() {
    let mut desk = Desk::sculpted();
    let preset = desk.folder.path().join("preset.toml");
    let drops = [
        Request::Reset,
        Request::Scene("tank"),
        Request::Example(""),
        Request::Quit,
        Request::Restart(Box::new(Settings::scene("lamp").unwrap())),
        Request::Run(FileAction::OpenPreset, preset.clone()),
        Request::Run(FileAction::OpenTexture(Slot::Cape), "cape.png".into()),
        Request::ShowVolume(String::new()),
        Request::set("volume.shape", "torus"),
        Request::set("volume.size", vec![9, 9, 9]),
        Request::set("seed", 99),
    ];
    drops.into_iter().for_each(|request| assert!(desk.is_asked(request.clone()), "{request:?}"));
    for request in [Request::set("stage.volume", false), Request::set("volume.threshold", 0.2)] {
        assert!(!desk.is_asked(request));
    }
    // There is no such preset, so nothing is dropped after all.
    assert!(!desk.is_asked(Request::DropSculpting(Box::new(Request::Run(FileAction::OpenPreset, preset)))));
    assert!(desk.settle() != 0 && desk.is_asked(Request::Quit) && !desk.session.is_over());

    assert!(!desk.is_asked(Request::DropSculpting(Box::new(Request::Reset))));
    assert!(desk.settle() == 0 && !desk.is_asked(Request::Quit) && desk.session.is_over());
}

#[test]
fn saved_sculpting_needs_no_asking_and_reopens_as_it_was() {
    let mut desk = Desk::sculpted();
    let (path, hash) = (desk.folder.path().join("saved.nrrd"), desk.hash());
    desk.is_asked(Request::Run(FileAction::SaveVolume, path.clone()));
    desk.settle();
    assert!(!desk.is_asked(Request::Scene("lamp")));

    desk.session.open_dropped(&path, &desk.gpu);
    assert_eq!((desk.settle(), desk.hash()), (0, hash));
    desk.carve();
    // A file that cannot be read asks nothing and costs nothing. One that can is asked about once it has been.
    for (file, asks) in [(path.with_file_name("missing.nrrd"), false), (path, true)] {
        desk.is_asked(Request::Run(FileAction::OpenVolume, file));
        assert!(desk.settle() != 0 && desk.session.interface.is_asking() == asks);
    }
    desk.is_asked(Request::Act(Entry::action(Action::Undo)));
    assert!(desk.settle() == 0 && !desk.is_asked(Request::Reset));
    assert_eq!((desk.settle(), desk.hash()), (0, hash));
}
