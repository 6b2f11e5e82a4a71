use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::*;
use crate::textures::Watcher;

/// Several times what the watcher waits before it calls.
const QUIET: Duration = Duration::from_millis(500);

struct Watched {
    studio: Studio,
    watcher: Watcher,
    changes: Receiver<()>,
}

impl Watched {
    fn new(studio: Studio) -> Self {
        let (sender, changes) = mpsc::channel();
        let mut watcher = Watcher::new(move || sender.send(()).unwrap_or_default()).unwrap();
        watcher.watch(&studio.textures.watched_paths());
        Self { studio, watcher, changes }
    }

    /// Reloads on each call, as the window does, until the calls stop.
    #[track_caller]
    fn notices(&mut self) {
        self.changes.recv_timeout(Duration::from_secs(20)).unwrap();
        for _ in 0..10 {
            self.studio.load();
            self.watcher.watch(&self.studio.textures.watched_paths());
            if self.changes.recv_timeout(QUIET).is_err() {
                return;
            }
        }
        panic!("reading a file counts as a change");
    }
}

#[test]
fn saves_renames_and_a_new_mcmeta_are_noticed_and_neighbours_are_not() {
    let mut studio = Studio::new();
    studio.fill(Slot::Fluid, png(&numbered(4, 8)));
    let mut watched = Watched::new(studio);
    for green in [10, 20] {
        let draft = watched.studio.save("draft", png(&plain(4, 8, [200, green, 0, 255])));
        fs::rename(&draft, draft.with_file_name("Art.PNG")).unwrap();
        watched.notices();
        assert_eq!(watched.studio.colour(TextureId::Fluid, 0)[1], green);
    }
    watched.studio.save("Art.PNG.mcmeta", r#"{"animation": {"frametime": 10}}"#);
    watched.notices();
    assert_eq!(watched.studio.textures.period(TextureId::Fluid), 60);

    watched.studio.save("export.gif", "");
    assert!(watched.changes.recv_timeout(QUIET).is_err());
    watched.watcher.watch(&[]);
    watched.studio.save("Art.PNG", "");
    assert!(watched.changes.recv_timeout(QUIET).is_err());
}

#[test]
fn a_pack_folder_is_followed_when_it_appears_changes_and_is_rebuilt() {
    let mut studio = Studio::new();
    let pack = studio.folder.path().join("build/pack");
    says(&studio.choose(Slot::Pack, pack.to_str().unwrap()).errors, &["pack"]);
    let mut watched = Watched::new(studio);
    for (green, rebuild) in [(10, false), (20, false), (30, true), (40, false)] {
        if rebuild {
            fs::remove_dir_all(&pack).unwrap();
        }
        let stone = png(&plain(4, 4, [200, green, 0, 255]));
        watched.studio.save("build/pack/assets/minecraft/textures/block/stone.png", stone);
        watched.notices();
        assert_eq!(watched.studio.colour(TextureId::Stone, 0)[1], green);
    }
}
