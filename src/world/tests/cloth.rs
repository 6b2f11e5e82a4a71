//! The banners and the caped slime, among the other parts.

use super::*;
use crate::characters::banner::Banner;
use crate::physics::cloth::Cloth;

fn banner(world: &World, index: usize) -> &Cloth {
    &world.space[world.parts.banners.as_ref().unwrap().0[index].cloth]
}

fn lowest(cloth: &Cloth) -> f32 {
    Aabb::around(cloth.positions().iter().copied()).min.y
}

fn report(world: &World) -> serde_json::Value {
    serde_json::from_str(&world.report(&FrameBuilder::default().draw(world), true)).unwrap()
}

#[test]
fn banners_stand_clear_of_everything_on_any_stage() {
    for (ground, parts) in
        ["meadow", "pen", "garden"].into_iter().flat_map(|ground| (0..32).map(move |parts| (ground, parts)))
    {
        let [tanks, lamp, volume, slime, player] = [1, 2, 4, 8, 16].map(|bit| parts & bit != 0);
        let stage = format!("ground = '{ground}', tanks = {}, lamp = {lamp}, volume = {volume}", 3 * u32::from(tanks));
        let settings =
            Settings::parse(&format!("stage = {{ {stage}, slime = {slime}, player = {player}, banners = 8 }}"));
        let layout = Layout::new(&settings.unwrap(), None);
        assert_eq!(layout.banners.len(), 8);
        for &foot in &layout.banners {
            let [left, right] = Banner::poles(foot);
            let place = left.union(&right).grown(0.2);
            let touched = layout.props.iter().filter(|prop| prop.block.overlaps(&place)).count();
            assert_eq!(touched, 3, "the banner at {foot} touches more than its poles and its bar: {stage}, {parts}");
        }
    }
}

#[test]
fn a_banner_parts_round_the_player_and_round_a_slime() {
    for (scene, heading) in [("cape", 0), ("slime", 180)] {
        let script = format!("[{{ tick = 0, heading = {heading}, hold = ['forward'] }}]");
        let stage = "stage = { ground = 'meadow', banners = 1 }";
        let mut world = world(&format!("scene = '{scene}'\n{stage}\nwind.speed = 0\nscript = {script}"));
        let mut highest = 0.0f32;
        for _ in 0..150 {
            world.step();
            let cloth = banner(&world, 0);
            let parts = world.player().into_iter().flat_map(|player| player.parts(false).map(|(_, part)| part));
            for solid in parts.chain(world.slime().map(|slime| slime.body().best_fit())) {
                assert!(
                    cloth
                        .positions()
                        .iter()
                        .all(|&at| (solid.local(at).abs() - solid.half_extents).max_element() > 0.0)
                );
            }
            assert!(cloth.stretch() <= world.settings.cape.max_stretch);
            highest = highest.max(lowest(cloth));
        }
        assert!(highest > 0.7 && world.subject().z.abs() > 5.5, "{scene}: {highest}, {}", world.subject());
    }
}

#[test]
fn the_mouse_lifts_the_nearest_banner() {
    let mut world = world("scene = 'tank'\nstage = { tanks = 0, banners = 2 }\nwind.speed = 0\ncape.subdivision = 1");
    let hem = banner(&world, 1).positions()[16 * 11 + 5];
    world.apply(Entry { part: Some(Grabbable::Banner), ..Entry::action_at(Action::Grab, hem) });
    world.apply(Entry::action_at(Action::Pull, hem + Vec3::new(0.0, 2.0, 2.0)));
    run(&mut world, 60);
    assert!(lowest(banner(&world, 0)) < 0.2 && lowest(banner(&world, 1)) > 1.0);
    world.apply(Entry::action(Action::Release));
    run(&mut world, 150);
    assert!(lowest(banner(&world, 1)) < 0.3);
}

#[test]
fn the_slime_puts_the_cape_on_and_takes_it_off_in_mid_run() {
    for (scene, key) in [("slime", "/cape/positions/692"), ("playground", "/cape/on_slime/positions/692")] {
        let mut world = world(&format!("scene = '{scene}'"));
        for is_caped in [false, true, false] {
            world.apply(set(&format!("'slime.caped' = {is_caped}")));
            run(&mut world, 2);
            assert_eq!(report(&world).pointer(key).is_some(), is_caped);
            assert_eq!(FrameBuilder::default().draw(&world).items_of(Part::SlimeCape).count(), usize::from(is_caped));
        }
    }
}
