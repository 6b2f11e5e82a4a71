use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;

/// What the next start offers, as the hash of the world that it opens.
fn hash_after_going_on(folder: &Rc<TempDir>) -> u64 {
    let mut desk = Desk::open(folder, "scene = 'lamp'", None);
    // The threads of the last session may still be letting go of the file.
    desk.wait_until(|desk| desk.session.offer_newest_play());
    desk.press_button("play", 0);
    desk.hash()
}

#[test]
fn a_panic_on_either_thread_keeps_the_recording_and_the_play() {
    let panics: [fn(Desk); 2] = [
        |mut desk| {
            desk.session.simulation.world.visit(|_| panic!("in a tick"));
            desk.wait_until(|desk| desk.session.has_crashed());
            desk.session.autosave().finish().unwrap();
        },
        |desk| {
            let window = AssertUnwindSafe(move || {
                let _owned = desk;
                panic!("in the window");
            });
            assert!(catch_unwind(window).is_err());
        },
    ];
    for end in panics {
        let folder = new_folder();
        let mut desk = Desk::open(&folder, TERRAIN, Some("run.toml"));
        (0..2).for_each(|_| desk.carve());
        let hash = desk.hash();
        end(desk);
        assert_eq!((replayed_hash(&folder.path().join("run.toml")), hash_after_going_on(&folder)), (hash, hash));
    }
}

#[test]
fn sculpting_on_a_file_outlasts_a_change_of_scene_and_a_quit_and_is_still_guarded() {
    let mut desk = Desk::with_scan(None);
    desk.carve();
    let (folder, hash) = (Rc::clone(&desk.folder), desk.hash());
    for _ in 0..2 {
        assert!(!desk.is_asked(Request::Scene("lamp")) && !desk.is_asked(Request::Scene("volume")));
    }
    assert!(desk.settle() != 0 && desk.hash() == hash && desk.is_asked(Request::Reset));
    assert!(!desk.is_asked(Request::Quit) && desk.session.is_over());
    desk.close();
    assert_eq!(hash_after_going_on(&folder), hash);
}

#[test]
fn a_play_that_cannot_be_kept_says_where_it_is_and_quitting_then_asks() {
    let folder = new_folder();
    std::fs::write(folder.path().join("recovery"), "in the way").unwrap();
    let mut desk = Desk::open(&folder, TERRAIN, None);
    desk.carve();
    desk.wait_until(|desk| desk.notice("checkpoint").contains("cannot be kept for the next start"));
    assert!(desk.is_asked(Request::Quit));
    let message = format!("{:#}", desk.session.autosave().finish().unwrap_err());
    let kept = PathBuf::from(message.split_once("it is kept in ").unwrap().1);
    assert_eq!(World::new(Settings::load(&kept).unwrap()).hash(), desk.hash());
    [kept.with_added_extension("lock"), kept].iter().for_each(|file| std::fs::remove_file(file).unwrap());
}

#[test]
fn a_volume_in_the_recovery_folder_is_offered_and_opens() {
    let mut desk = Desk::sculpted();
    std::fs::create_dir_all(desk.path("recovery")).unwrap();
    desk.save(FileAction::SaveVolume, "recovery/sculpting-1-1.nrrd").unwrap();
    let mut next = Desk::open(&desk.folder, "scene = 'lamp'", None);
    next.press_button("recovery", 0);
    assert!(next.session.interface.is_asking());
    next.save(FileAction::Recover, "recovered.nrrd").unwrap();
    assert!(next.hash() == desk.hash() && !desk.path("recovery/sculpting-1-1.nrrd").exists());
}

#[test]
fn a_recording_that_cannot_be_written_is_kept_elsewhere_and_offered() {
    let folder = new_folder();
    let mut desk = Desk::open(&folder, TERRAIN, Some("gone/run.toml"));
    desk.carve();
    desk.session.autosave().checkpoint_soon();
    desk.wait_until(|desk| desk.notice("checkpoint").contains("the recording is kept in"));
    desk.carve();
    desk.request(Request::Quit);
    let (hash, message) = (desk.hash(), desk.session.autosave().finish().unwrap_err().to_string());
    let kept = message.split_once("the recording is kept in ").unwrap().1;
    assert!(message.contains("gone/run.toml") && replayed_hash(Path::new(kept)) == hash, "{message}");

    let mut next = Desk::open(&folder, "", None);
    assert_eq!(next.session.offers.file.as_ref().unwrap().path, Path::new(kept));
    assert!(next.notice("recovery").contains("a recording"));
    next.press_button("recovery", 1);
    assert!(!Path::new(kept).exists() && next.notice("recovery").is_empty());
}

#[test]
fn quitting_waits_for_a_save_and_stays_if_it_fails() {
    for succeeds in [true, false] {
        let (mut desk, (outcome, awaited)) = (Desk::open(&new_folder(), "scene = 'lamp'", None), mpsc::channel());
        desk.session.files.save(desk.path("slow.gif").into(), move |_, _| awaited.recv()?);
        desk.session.carry_out(Request::Quit);
        desk.session.take_news();
        assert!(!desk.session.is_over() && desk.notice("quit").contains("once the file is saved"));
        outcome.send(if succeeds { Ok(Vec::new()) } else { Err(anyhow::anyhow!("the disk is full")) }).unwrap();
        desk.settle();
        assert_eq!(desk.session.is_over(), succeeds);
    }
}
