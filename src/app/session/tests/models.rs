//! Models that are dropped on the window, and saved again while it shows them.

use super::*;

fn wedge(height: f32) -> String {
    format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
}

impl Desk {
    fn model_height(&self) -> Option<f32> {
        Some(self.world().slime()?.figure()?.solid.bounds.max.y)
    }
}

#[test]
fn a_dropped_model_becomes_the_slime_reloads_when_it_is_saved_and_outlasts_a_broken_save() {
    let mut desk = Desk::open(&new_folder(), "scene = 'lamp'", None);
    let path = desk.path("wedge.obj");
    std::fs::write(&path, wedge(1.0)).unwrap();
    desk.session.open_dropped(&path);
    desk.settle();
    assert_eq!((desk.session.settings.scene.as_str(), desk.model_height()), ("slime", Some(1.0)));

    std::fs::write(&path, wedge(0.5)).unwrap();
    desk.wait_until(|desk| desk.model_height() == Some(0.5));
    std::fs::write(&path, "v 0 0 0\nf 1 2 3\n").unwrap();
    desk.wait_until(|desk| desk.notice("model errors").contains("wedge.obj"));
    assert_eq!(desk.model_height(), Some(0.5));
    std::fs::write(&path, wedge(0.25)).unwrap();
    desk.wait_until(|desk| desk.model_height() == Some(0.25) && desk.notice("model errors").is_empty());
}
