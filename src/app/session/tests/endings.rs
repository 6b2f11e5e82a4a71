use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;

/// What the next start offers, as the hash of the volume that it opens.
fn recovered_hash(folder: &Rc<TempDir>) -> Option<u64> {
    let mut desk = Desk::open(folder, "scene = 'lamp'", None);
    desk.session.recoverable.as_ref()?;
    desk.press_button("recovery", 0);
    assert!(desk.session.interface.is_asking());
    desk.save(FileAction::Recover, "recovered.nrrd").unwrap();
    assert_eq!(std::fs::read_dir(desk.path("recovery")).unwrap().count(), 0);
    Some(desk.hash())
}

fn wait_until(desk: &mut Desk, is_so: impl Fn(&Desk) -> bool) {
    let start = std::time::Instant::now();
    while !is_so(desk) {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(10));
        desk.session.take_news();
    }
}

#[test]
fn a_panic_on_either_thread_keeps_the_recording_and_the_sculpting() {
    let panics: [fn(Desk); 2] = [
        |mut desk| {
            desk.session.simulation.world.visit(|_| panic!("in a tick"));
            wait_until(&mut desk, |desk| desk.session.has_crashed());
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
        desk.carve();
        let hash = desk.hash();
        end(desk);
        assert_eq!((replayed_hash(&folder.path().join("run.toml")), recovered_hash(&folder)), (hash, Some(hash)));
    }
}

#[test]
fn a_checkpoint_is_not_offered_while_its_window_runs_and_goes_with_the_need_for_it() {
    let ways_out: [fn(&mut Desk); 3] = [
        |desk| desk.request(Request::DropSculpting(Box::new(Request::Quit))),
        |desk| desk.request(Request::DropSculpting(Box::new(Request::Reset))),
        |desk| desk.save(FileAction::SaveVolume, "saved.nrrd").unwrap(),
    ];
    for way_out in ways_out {
        let mut desk = Desk::sculpted();
        let (folder, count) = (Rc::clone(&desk.folder), |desk: &Desk| {
            std::fs::read_dir(desk.path("recovery")).map_or(0, Iterator::count)
        });
        desk.session.autosave().checkpoint_soon();
        wait_until(&mut desk, |desk| count(desk) == 2);
        assert_eq!(recovered_hash(&folder), None);
        way_out(&mut desk);
        desk.session.autosave().finish().unwrap();
        assert_eq!(count(&desk), 0);
    }
}

#[test]
fn a_recording_that_cannot_be_written_is_kept_elsewhere_and_offered() {
    let folder = new_folder();
    let mut desk = Desk::open(&folder, TERRAIN, Some("gone/run.toml"));
    desk.carve();
    desk.session.autosave().checkpoint_soon();
    wait_until(&mut desk, |desk| desk.notice("checkpoint").contains("the recording is kept in"));
    desk.carve();
    desk.request(Request::Quit);
    let (hash, message) = (desk.hash(), desk.session.autosave().finish().unwrap_err().to_string());
    let kept = message.split_once("the recording is kept in ").unwrap().1;
    assert!(message.contains("gone/run.toml") && replayed_hash(Path::new(kept)) == hash, "{message}");

    let mut next = Desk::open(&folder, "", None);
    assert_eq!(next.session.recoverable.as_ref().unwrap().path, Path::new(kept));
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
