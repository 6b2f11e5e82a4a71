//! Building in the window, and builds that are dropped on it.

use glam::IVec3;

use super::*;
use crate::blocks::Block;

impl Desk {
    pub(super) fn place(&mut self, x: i32) {
        self.request(Request::Act(Entry::place(IVec3::new(x, 0, 3), &Block::known("stone"))));
    }

    fn export_blocks(&mut self, name: &str) -> Result<()> {
        self.save(FileAction::SaveMesh(MeshExport { part: Some(PartName::Blocks), ..MeshExport::default() }), name)
    }

    fn block_count(&self) -> u64 {
        self.world().blocks().count()
    }
}

#[test]
fn blocks_outlast_edits_and_scenes_and_a_reset_asks_before_it_drops_them() {
    let mut desk = Desk::open(&new_folder(), "scene = 'slime'", None);
    assert!(!desk.is_asked(Request::Reset));
    desk.place(0);
    for request in
        [Request::set("seed", 5), Request::set("stage.ground", "park"), Request::Scene("tank"), Request::Scene("slime")]
    {
        assert!(!desk.is_asked(request));
    }
    desk.settle();
    assert!(desk.block_count() == 1 && desk.is_asked(Request::Reset));
    desk.save(FileAction::SavePreset, "mine.toml").unwrap();
    desk.place(1);
    assert!(desk.is_asked(Request::Reset));
    desk.request(Request::Act(Entry::action(Action::Undo)));
    assert!(!desk.is_asked(Request::Reset));
    desk.place(2);
    assert!(!desk.is_asked(Request::DropSculpting(Box::new(Request::Reset))));
    assert_eq!(desk.block_count(), 0);
}

#[test]
fn a_dropped_build_becomes_the_stage_reloads_when_it_is_saved_and_is_never_written_over() {
    let mut desk = Desk::open(&new_folder(), "scene = 'lamp'", None);
    (0..2).for_each(|x| desk.place(x));
    desk.export_blocks("build.schem").unwrap();
    desk.place(2);
    desk.export_blocks("longer.schem").unwrap();

    let path = desk.path("build.schem");
    desk.session.open_dropped(&path);
    desk.settle();
    assert_eq!((desk.session.settings.scene.as_str(), desk.block_count()), ("slime", 2));
    assert!(desk.export_blocks("build.schem").unwrap_err().to_string().contains("the scene's build"));
    desk.place(9);
    std::fs::copy(desk.path("longer.schem"), &path).unwrap();
    desk.wait_until(|desk| desk.block_count() == 4);
    std::fs::write(&path, "half a file").unwrap();
    desk.wait_until(|desk| desk.notice("model errors").contains("build.schem"));
    desk.session.open_dropped(&path);
    assert!(desk.block_count() == 4 && desk.notice("file").contains("not NBT"));

    desk.request(Request::Run(FileAction::OpenBuild, PathBuf::new()));
    assert!(desk.block_count() == 0 && desk.notice("model errors").is_empty());
}
