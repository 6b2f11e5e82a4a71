//! Building with the mouse, as a user would.

use egui::{PointerButton, Pos2};
use egui_kittest::Harness;
use glam::Vec3;

use crate::ui::Request;
use crate::ui::tests::{Desk, click, drag, open};
use crate::world::draw::FrameBuilder;

fn at(harness: &Harness<Desk>, point: [f32; 3]) -> Pos2 {
    harness.state().view.unwrap().pixel(Vec3::from(point)).unwrap().to_array().into()
}

/// Carries out what has been asked for, and gives the blocks.
fn blocks(harness: &mut Harness<Desk>) -> Vec<String> {
    let desk = harness.state_mut();
    for request in std::mem::take(&mut desk.requests) {
        let Request::Act(entry) = request else { panic!("{request:?}") };
        desk.world.apply(entry);
    }
    desk.frame = FrameBuilder::default().draw(&desk.world);
    desk.world.blocks().iter().map(|(at, block)| format!("{at} {}", block.text().replace("minecraft:", ""))).collect()
}

fn stroke(harness: &mut Harness<Desk>, from: [f32; 3], to: [f32; 3]) -> Vec<String> {
    let (from, to) = (at(harness, from), at(harness, to));
    drag(harness, from, to);
    blocks(harness)
}

fn tap(harness: &mut Harness<Desk>, button: PointerButton, point: [f32; 3]) {
    let pos = at(harness, point);
    harness.hover_at(pos);
    harness.step();
    [true, false].into_iter().for_each(|pressed| {
        harness.event(egui::Event::PointerButton { pos, button, pressed, modifiers: Default::default() })
    });
    harness.run_steps(2);
}

#[test]
fn blocks_are_picked_placed_in_rows_and_broken() {
    let mut harness = open("scene = 'slime'\nscript = []\ncamera = { yaw = 30, pitch = 30, distance = 14 }", 700.0);
    click(&mut harness, "Oak planks");
    let row = stroke(&mut harness, [-1.5, 0.0, 2.5], [0.5, 0.0, 2.5]);
    assert_eq!(row, ["[-2, 0, 2] oak_planks", "[-1, 0, 2] oak_planks", "[0, 0, 2] oak_planks"]);
    assert!(stroke(&mut harness, [-1.5, 1.0, 2.5], [-1.5, 3.0, 2.5]).contains(&"[-2, 3, 2] oak_planks".to_owned()));
    tap(&mut harness, PointerButton::Secondary, [-0.5, 0.5, 3.0]);
    assert_eq!(blocks(&mut harness).len(), 5);

    // A second click on its slot opens the picker.
    ["Oak planks", "Oak stairs"].into_iter().for_each(|label| click(&mut harness, label));
    tap(&mut harness, PointerButton::Primary, [1.0, 0.8, 2.5]);
    assert!(blocks(&mut harness).contains(&"[1, 0, 2] oak_stairs[facing=north,half=top]".to_owned()));
    tap(&mut harness, PointerButton::Middle, [-1.5, 2.5, 3.0]);
    tap(&mut harness, PointerButton::Primary, [3.5, 0.0, 0.5]);
    assert!(blocks(&mut harness).contains(&"[3, 0, 0] oak_planks".to_owned()));

    click(&mut harness, "Pickaxe");
    assert_eq!(stroke(&mut harness, [-1.5, 3.5, 3.0], [-1.5, 1.5, 3.0]).len(), 4);
    click(&mut harness, "Soften");
    tap(&mut harness, PointerButton::Primary, [0.5, 0.5, 3.0]);
    assert_eq!(blocks(&mut harness).len(), 2);
    tap(&mut harness, PointerButton::Primary, [0.5, 0.5, 3.0]);
    blocks(&mut harness);
    assert!(harness.state().world.slime().unwrap().figure().is_some());
}
