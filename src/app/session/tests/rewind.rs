use super::*;
use crate::ui::Clip;
use crate::world::script::Control;

#[test]
fn sliders_go_back_with_the_timeline_and_stay_so_after_a_reset() {
    let mut desk = Desk::open(&new_folder(), "scene = 'lamp'", None);
    desk.step(20);
    let hash = desk.hash();
    desk.step(5);
    desk.request(Request::set("lamp.speed", 3));
    desk.request(Request::set("camera.distance", 9));
    desk.step(20);
    desk.request(Request::GoTo(20));
    assert_eq!((desk.hash(), desk.session.health().latest_tick, desk.session.shown.lamp.speed), (hash, 45, 1.0));
    desk.request(Request::Reset);
    assert_eq!((desk.session.shown.lamp.speed, desk.session.shown.camera.distance), (1.0, 9.0));
}

#[test]
fn a_clip_ends_where_it_was_asked_for_however_long_its_name_takes() {
    let mut desk = Desk::open(&new_folder(), "scene = 'slime'\ncapture = { seconds = 0.5, fps = 10 }", None);
    let files = [0, 30].map(|dawdling| {
        desk.request(Request::Reset);
        desk.step(40);
        desk.request(Request::AskForClip(Clip::Model));
        desk.step(dawdling);
        desk.save(FileAction::SaveClip(Clip::Model), "clip.glb").unwrap();
        std::fs::read(desk.path("clip.glb")).unwrap()
    });
    assert!(files[0] == files[1] && gltf::Gltf::from_slice(&files[0]).unwrap().animations().len() == 1);
}

#[test]
fn a_preset_keeps_a_gait_until_the_keys_take_over() {
    let mut desk = Desk::open(&new_folder(), "scene = 'cape'\ncape.mode = 'vanilla'", None);
    let saved_speed = |desk: &mut Desk| {
        desk.save(FileAction::SavePreset, "run.toml").unwrap();
        let mut world = World::new(Settings::load(&desk.path("run.toml")).unwrap());
        (0..600).for_each(|_| world.step());
        world.player().unwrap().position().length() / 10.0
    };
    desk.request(Request::Gait(Character::Player, &[Control::Forward, Control::Sprint]));
    assert!((5.4..5.7).contains(&saved_speed(&mut desk)));
    desk.session.hold(Vec::new());
    assert_eq!(saved_speed(&mut desk), 0.0);
}
