use super::*;
use crate::world::settings::{examples, scenes};

#[test]
fn a_scene_is_as_it_was_left_until_its_defaults_are_restored() {
    let mut desk = Desk::open(&new_folder(), "scene = 'tank'\ntank.blob_count = 3", None);
    desk.request(Request::set("tank.grid", 20));
    let tuned = desk.session.settings.clone();
    let others = scenes::names().map(Request::Scene).chain(examples::ALL.iter().map(Request::Example));
    for other in others.filter(|other| *other != Request::Scene("tank")) {
        desk.request(other);
        assert_eq!(desk.notice("scene"), "");
        desk.request(Request::set("tank.grid", 9));
        desk.request(Request::Scene("tank"));
        assert_eq!(desk.session.settings, tuned);
    }
    desk.request(Request::Example(&examples::ALL[0]));
    assert_eq!(desk.session.shown.tank.grid, 9);

    (0..2).for_each(|_| desk.request(Request::Scene("tank")));
    assert_eq!(desk.session.settings, tuned);
    desk.press_button("scene", 0);
    assert_eq!(desk.session.settings, Settings::scene("tank").unwrap());
}

#[test]
fn the_users_textures_follow_them_and_an_examples_stay_in_it() {
    let molten = Request::Example(examples::ALL.iter().find(|example| example.title == "Molten metaballs").unwrap());
    for (preset, own_fluid) in [("textures.fluid = 'gel'", "gel"), ("", "water")] {
        let mut desk = Desk::open(&new_folder(), preset, None);
        desk.request(molten.clone());
        desk.request(Request::set("textures.arms", "slim"));
        let (shown, arms) = (&desk.session.shown.textures, desk.session.shown.textures.arms);
        assert_eq!(shown.fluid, "lava");
        for name in scenes::names() {
            desk.request(Request::Scene(name));
            let textures = &desk.session.shown.textures;
            assert_eq!((textures.fluid.as_str(), textures.arms), (own_fluid, arms), "{name}");
        }
    }
}

#[test]
fn a_preset_keeps_its_edits_and_its_textures_and_is_still_watched_on_return() {
    let mut desk = Desk::open(&new_folder(), "textures.fluid = 'gel'", None);
    std::fs::write(desk.path("mine.toml"), "scene = 'tank'\nseed = 4").unwrap();
    desk.request(Request::Run(FileAction::OpenPreset, desk.path("mine.toml")));
    desk.request(Request::set("tank.grid", 20));
    let tuned = desk.session.settings.clone();
    desk.request(Request::Scene("lamp"));
    desk.request(Request::Scene("tank"));
    assert_eq!(desk.session.settings, tuned);

    desk.request(Request::Scene("lamp"));
    std::fs::write(desk.path("mine.toml"), "scene = 'tank'\nseed = 5").unwrap();
    desk.request(Request::Scene("tank"));
    assert_eq!(desk.session.settings.seed, 5);
}

#[test]
fn a_dropped_image_that_fits_several_slots_is_asked_about_and_an_unknown_file_changes_nothing() {
    let mut desk = Desk::open(&new_folder(), "scene = 'lamp'", None);
    std::fs::write(desk.path("empty.txt"), "").unwrap();
    desk.session.open_dropped(&desk.path("empty.txt"));
    assert!(desk.notice("file").contains("is not a preset") && desk.session.settings.scene == "lamp");

    image::RgbaImage::from_pixel(64, 32, image::Rgba([255; 4])).save(desk.path("plain.png")).unwrap();
    desk.session.open_dropped(&desk.path("plain.png"));
    assert!(desk.session.interface.is_asking());
}
