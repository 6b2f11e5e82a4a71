use super::*;
use crate::world::settings::textures::Slot;

#[test]
fn every_way_to_drop_sculpting_asks_first() {
    let mut desk = Desk::sculpted();
    let drops = [
        Request::Reset,
        Request::Restart(Box::new(Settings::scene("lamp").unwrap())),
        Request::ShowVolume(String::new()),
        Request::set("volume.shape", "torus"),
        Request::set("volume.size", vec![9, 9, 9]),
        Request::set("seed", 99),
    ];
    drops.into_iter().for_each(|request| assert!(desk.is_asked(request.clone()), "{request:?}"));
    for request in [Request::set("stage.volume", false), Request::set("volume.threshold", 0.2)] {
        assert!(!desk.is_asked(request));
    }
    // There is no such shape, so nothing is dropped after all.
    assert!(!desk.is_asked(Request::DropSculpting(Box::new(Request::set("volume.shape", "teapot")))));
    assert!(desk.settle() != 0 && desk.is_asked(Request::Reset));

    assert!(!desk.is_asked(Request::DropSculpting(Box::new(Request::Reset))));
    assert!(desk.settle() == 0 && !desk.is_asked(Request::Reset));
}

#[test]
fn every_way_to_leave_the_scene_keeps_its_sculpting() {
    let mut desk = Desk::sculpted();
    let (hash, preset) = (desk.hash(), desk.path("preset.toml"));
    std::fs::write(&preset, "scene = 'lamp'").unwrap();
    let ways_out = [
        Request::Scene("tank"),
        Request::Example(&crate::world::settings::examples::ALL[0]),
        Request::Run(FileAction::OpenPreset, preset),
        Request::Run(FileAction::OpenTexture(Slot::Cape), "cape.png".into()),
    ];
    for way_out in ways_out {
        assert!(!desk.is_asked(way_out) && desk.settle() == 0);
        desk.request(Request::Scene("volume"));
        assert!(desk.hash() == hash && desk.is_asked(Request::Reset));
    }
    desk.save(FileAction::SavePreset, "mine.toml").unwrap();
    assert!(!desk.is_asked(Request::Reset));
}

#[test]
fn saved_sculpting_needs_no_asking_and_reopens_as_it_was() {
    let mut desk = Desk::sculpted();
    let (path, hash) = (desk.path("saved.nrrd"), desk.hash());
    desk.is_asked(Request::Run(FileAction::SaveVolume, path.clone()));
    desk.settle();
    assert!(!desk.is_asked(Request::Reset) && !desk.is_asked(Request::Scene("lamp")));

    desk.session.open_dropped(&path);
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

#[test]
fn undoing_what_was_saved_over_the_open_file_is_unsaved_work() {
    let mut desk = Desk::with_scan(None);
    desk.carve();
    desk.save(FileAction::SaveVolume, "scan.nrrd").unwrap();
    desk.is_asked(Request::Act(Entry::action(Action::Undo)));
    assert!(desk.settle() == 0 && desk.is_asked(Request::Reset));
}

#[test]
fn a_recording_made_across_saves_of_its_volume_replays_to_the_same_hash() {
    let mut desk = Desk::with_scan(Some("run.toml"));
    for name in ["other.nrrd", "scan.nrrd", "./scan.nrrd", "scan-original.nrrd"] {
        desk.carve();
        desk.save(FileAction::SaveVolume, name).unwrap();
    }
    desk.carve();
    let hash = desk.hash();
    desk.session.autosave().finish().unwrap();
    assert_eq!(replayed_hash(&desk.path("run.toml")), hash);
}
