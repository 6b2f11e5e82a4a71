use glam::Vec3;

use super::*;
use crate::scene::frame::Grabbable;
use crate::world::script::Control;
use crate::world::settings::Settings;

const SCENE: &str = "scene = 'slime'\nslime.lattice = 5\nstage.tanks = 1
    script = [{ tick = 20, hold = ['jump'] }, { tick = 24, hold = [] }, { tick = 200, action = 'flatten' }]";

/// A world and its history, with the hash at each tick after that tick's input.
struct Run {
    world: World,
    history: History,
    hashes: Vec<u64>,
}

impl Run {
    fn new(preset: &str) -> Self {
        let mut world = World::new(Settings::parse(preset).unwrap());
        world.record();
        Self { history: History::new(&mut world), hashes: vec![world.hash()], world }
    }

    fn apply(&mut self, entry: Entry) {
        self.history.take(&mut self.world, Input::Apply(entry));
        self.hashes[self.world.tick as usize] = self.world.hash();
    }

    fn set(&mut self, edits: &str) {
        self.apply(Entry { set: edits.parse().unwrap(), ..Entry::default() });
    }

    fn play(&mut self, ticks: u64) {
        self.hashes.truncate(self.world.tick as usize + 1);
        for _ in 0..ticks {
            self.history.step(&mut self.world);
            self.hashes.push(self.world.hash());
        }
    }

    /// A script, a slider, the mouse and the keys, over 100 ticks.
    fn eventful() -> Self {
        let mut run = Self::new(SCENE);
        run.play(30);
        run.set("'slime.stiffness' = 90\n'camera.yaw' = 70");
        run.play(11);
        run.apply(Entry { part: Some(Grabbable::Slime), ..Entry::action_at(Action::Grab, Vec3::Y) });
        run.apply(Entry::action_at(Action::Pull, Vec3::splat(2.0)));
        run.play(24);
        run.apply(Entry::action(Action::Release));
        run.history.take(&mut run.world, Input::StopScript);
        run.apply(Entry { hold: Some(vec![Control::Left]), ..Entry::default() });
        run.play(35);
        run
    }

    fn go_to(&mut self, tick: u64) {
        self.history.go_to(&mut self.world, tick);
    }
}

#[test]
fn any_tick_can_be_gone_to_in_any_order_and_the_looks_stay() {
    let mut run = Run::eventful();
    for tick in [99, 0, 41, 30, 100, 29, 65, 15, 100] {
        run.go_to(tick);
        run.set("'camera.pitch' = 5");
        let settings = run.world.settings();
        assert_eq!((run.world.tick, run.world.hash()), (tick, run.hashes[tick as usize]));
        assert_eq!((settings.slime.stiffness == 90.0, settings.camera.yaw), (tick >= 30, 70.0));
    }
}

#[test]
fn playing_on_from_the_past_lets_go_and_the_recording_replays_it() {
    let mut run = Run::eventful();
    [10, 80, 50].into_iter().for_each(|tick| run.go_to(tick));
    assert!(run.world.parts.slime.as_ref().unwrap().is_held());
    run.set("'physics.gravity' = 0.5");
    run.play(20);
    assert!(!run.world.parts.slime.as_ref().unwrap().is_held() && run.history.ticks() == (0..=70));
    run.go_to(60);
    assert_eq!(run.world.hash(), run.hashes[60]);

    run.play(160);
    let mut replay = World::new(Settings::parse(&run.world.finish_recording().to_preset()).unwrap());
    replay.step_to(220);
    assert_eq!(replay.hash(), run.world.hash());
}

#[test]
fn a_clip_does_again_what_just_happened() {
    let mut run = Run::eventful();
    for (seconds, start) in [(1.5, 10), (1.0, 40), (30.0, 0)] {
        run.set(&format!("'capture.seconds' = {seconds}"));
        let mut clip = run.history.clone().clip(run.world.clone()).unwrap();
        assert_eq!((clip.tick, clip.settings.capture.seconds), (start, (100 - start) as f32 / 60.0));
        clip.step_to(100);
        assert_eq!(clip.hash(), run.world.hash());
    }
    let fresh = Run::new(SCENE);
    assert!(fresh.history.clip(fresh.world).is_none());
}

#[test]
fn large_copies_are_thinned_out_and_still_span_the_whole_time() {
    let mut run = Run::new("scene = 'lamp'");
    for round in 0..2 * SPAN / SPACING {
        run.set(&format!("'lamp.speed' = {}", round % 3));
        run.play(SPACING);
        run.history.keyframes.iter_mut().for_each(|keyframe| keyframe.bytes = MOST_BYTES / 10);
        assert!(run.history.keyframes.len() <= 11);
    }
    assert_eq!(run.history.ticks(), SPAN..=2 * SPAN);
    for tick in [SPAN, SPAN + 1234] {
        run.go_to(tick);
        assert_eq!(run.world.hash(), run.hashes[tick as usize]);
    }
}

#[test]
fn going_back_never_undoes_sculpting() {
    let mut run = Run::new("scene = 'volume'\nvolume.size = [16, 16, 16]");
    run.play(40);
    run.apply(Entry::action_at(Action::Carve, Vec3::new(0.0, 3.8, 0.0)));
    run.apply(Entry::action(Action::Release));
    let sculpting = run.world.sculpting();
    run.play(40);
    run.go_to(0);
    assert!(sculpting != 0 && (run.world.tick, run.world.sculpting()) == (40, sculpting));
    assert_eq!(run.world.hash(), run.hashes[40]);
}
