//! What the user has put in a scene outlasts a save, a change of scene and the window.

use super::*;
use crate::world::script::Control;

const SMALL: &str = "scene = 'slime'\nslime.lattice = 5\npool = { resolution = 6, flow = 2, soak = 0 }";

impl Desk {
    /// Adds a slime, pours, and moves a slider.
    fn play(&mut self) -> Contents {
        self.request(Request::Spawn);
        self.request(Request::Act(Entry::action_at(Action::Pour, Vec3::new(3.0, 2.0, 3.0))));
        self.step(20);
        self.request(Request::set("slime.stiffness", 99));
        let contents = self.contents();
        assert!(contents.0 == 2 && contents.1 > 100, "{contents:?}");
        contents
    }

    fn contents(&self) -> Contents {
        contents(&self.world())
    }
}

/// The slimes, the particles of liquid and the stiffness.
type Contents = (usize, usize, f32);

fn contents(world: &World) -> Contents {
    (world.slimes().count(), world.liquid().map_or(0, |liquid| liquid.count()), world.settings().slime.stiffness)
}

#[test]
fn a_save_keeps_the_things_and_lets_go_of_the_keys_and_the_mouse() {
    let mut desk = Desk::open(&new_folder(), SMALL, None);
    desk.session.hold(vec![Control::Forward]);
    let played = desk.play();
    desk.save(FileAction::SavePreset, "mine.toml").unwrap();
    let mut world = World::new(Settings::load(&desk.path("mine.toml")).unwrap());
    (0..10).for_each(|_| world.step());
    assert_eq!((contents(&world), world.readings().controls.forward), (played, false));
    assert!(desk.world().readings().controls.forward);
}

#[test]
fn a_scene_keeps_its_things_until_it_is_reset() {
    let mut desk = Desk::open(&new_folder(), SMALL, None);
    let played = desk.play();
    for away in ["lamp", "slime"] {
        desk.request(Request::Scene(away));
        desk.request(Request::Scene("slime"));
        assert_eq!((desk.contents(), desk.notice("scene")), (played, "This scene is as you left it."));
    }
    desk.request(Request::Reset);
    assert_eq!(desk.contents(), (1, 0, 99.0));
}

#[test]
fn an_example_that_was_only_watched_plays_again() {
    let mut desk = Desk::open(&new_folder(), "scene = 'lamp'", None);
    let pile = Request::Example(&crate::world::settings::examples::ALL[0]);
    desk.request(pile.clone());
    desk.step(11);
    desk.request(Request::set("camera.yaw", 5));
    assert_eq!(desk.contents().0, 2);
    [Request::Scene("lamp"), pile].into_iter().for_each(|request| desk.request(request));
    assert_eq!((desk.contents().0, desk.session.shown.camera.yaw), (1, 5.0));
}

#[test]
fn the_next_start_offers_each_scene_that_was_played_in_and_none_that_was_only_watched() {
    let folder = new_folder();
    let mut first = Desk::open(&folder, "scene = 'tank'", None);
    first.request(Request::set("tank.grid", 20));
    std::fs::write(first.path("small.toml"), SMALL).unwrap();
    first.request(Request::Run(FileAction::OpenPreset, first.path("small.toml")));
    let played = first.play();
    assert_eq!(Desk::open(&folder, "scene = 'lamp'", None).notice("play"), "");
    first.request(Request::Quit);
    first.close();

    let mut watcher = Desk::open(&folder, "scene = 'lamp'", None);
    watcher.step(3);
    assert!(watcher.notice("play").contains("the slime scene"), "{}", watcher.notice("play"));
    watcher.request(Request::Scene("volume"));
    assert_eq!(watcher.notice("play"), "");
    watcher.close();

    let mut next = Desk::open(&folder, "scene = 'lamp'", None);
    for scene in ["tank", "slime", "tank"] {
        next.press_button("play", 1);
        assert!(next.notice("play").contains(scene));
    }
    next.press_button("play", 0);
    assert_eq!(next.session.shown.tank.grid, 20);
    next.request(Request::OfferPlay);
    next.press_button("play", 0);
    assert_eq!(next.contents(), played);
    next.close();
    assert_eq!(plays_in(&folder).len(), 2);
    Desk::open(&folder, "scene = 'lamp'", None).press_button("play", 2);
    assert_eq!(plays_in(&folder).len(), 1);
}

#[test]
fn a_play_that_a_preset_or_the_defaults_replace_can_be_gone_back_to() {
    let mut desk = Desk::open(&new_folder(), SMALL, None);
    let played = desk.play();
    std::fs::write(desk.path("other.toml"), "scene = 'slime'").unwrap();
    for replacing in [Request::Run(FileAction::OpenPreset, desk.path("other.toml")), Request::RestoreScene] {
        desk.request(replacing);
        assert!(desk.contents().0 == 1 && desk.notice("scene").contains("Earlier play"));
        desk.wait_until(|desk| desk.session.offer_newest_play());
        desk.press_button("play", 0);
        assert_eq!(desk.contents(), played);
    }
    desk.request(Request::Reset);
    assert_eq!((desk.contents().0, desk.session.shown.slime.stiffness), (1, 99.0));
}

#[test]
fn only_the_oldest_plays_without_sculpting_or_building_are_cleared_away() {
    let mut sculpted = Desk::sculpted();
    let (folder, hash) = (Rc::clone(&sculpted.folder), sculpted.hash());
    sculpted.settle();
    sculpted.close();
    let mut built = Desk::open(&folder, "scene = 'lamp'\nseed = 99", None);
    built.session.offers = Default::default();
    built.place(0);
    built.settle();
    built.close();
    for seed in 1..=33 {
        let mut desk = Desk::open(&folder, "scene = 'lamp'", None);
        // The file on offer is in use, and so is not counted.
        desk.session.offers = Default::default();
        desk.request(Request::set("seed", seed));
        desk.close();
    }
    let mut plays: Vec<Settings> = plays_in(&folder).iter().map(|path| Settings::load(path).unwrap()).collect();
    plays.sort_by_key(|play| (!play.saved.has_sculpting(), play.seed));
    assert_eq!(World::new(plays.remove(0)).hash(), hash);
    assert_eq!(plays.pop().map(|play| World::new(play).blocks().count()), Some(1));
    assert_eq!(plays.iter().map(|play| play.seed).collect::<Vec<_>>(), (3..=33).collect::<Vec<_>>());
}

#[test]
fn saving_over_a_recording_that_has_played_keeps_the_recording() {
    let mut desk = Desk::open(&new_folder(), "scene = 'lamp'", None);
    let take = "scene = 'lamp'\nscript = [{ tick = 1, set = { 'lamp.speed' = 2 } }]";
    std::fs::write(desk.path("take.toml"), take).unwrap();
    desk.request(Request::Run(FileAction::OpenPreset, desk.path("take.toml")));
    desk.step(3);
    (0..2).for_each(|_| desk.save(FileAction::SavePreset, "take.toml").unwrap());
    assert_eq!(std::fs::read_to_string(desk.path("take-1.toml")).unwrap(), take);
    assert!(Settings::load(&desk.path("take.toml")).unwrap().lamp.speed == 2.0 && !desk.path("take-2.toml").exists());
}

#[test]
fn no_take_is_lost_to_an_earlier_file_a_reset_or_a_change_of_scene() {
    let folder = new_folder();
    std::fs::write(folder.path().join("take.toml"), "# Mine").unwrap();
    let mut desk = Desk::open(&folder, SMALL, Some("take.toml"));
    let mut hashes = Vec::new();
    for endings in [vec![Request::Reset; 3], vec![Request::Scene("lamp"), Request::Scene("slime")], vec![Request::Quit]]
    {
        (0..=hashes.len()).for_each(|_| desk.request(Request::Spawn));
        desk.step(5);
        hashes.push(desk.hash());
        endings.into_iter().for_each(|ending| desk.request(ending));
    }
    desk.close();
    let replayed = |name: &str| {
        let mut world = World::new(Settings::load(&folder.path().join(name)).unwrap());
        (0..5).for_each(|_| world.step());
        world.hash()
    };
    assert_eq!(["take-2.toml", "take-3.toml", "take.toml"].map(replayed), *hashes);
    assert_eq!(std::fs::read(folder.path().join("take-1.toml")).unwrap(), b"# Mine");
    assert!(!folder.path().join("take-4.toml").exists());
}
