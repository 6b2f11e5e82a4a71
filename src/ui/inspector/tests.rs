//! The inspector and the brush, under the mouse.

use egui::{Key, Modifiers, Pos2, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::ui::Request;
use crate::ui::tests::{Desk, click, drag, open};
use crate::world::script::Action;

/// Where the middle of the exhibit is on the screen.
fn middle(harness: &Harness<Desk>) -> Pos2 {
    let desk = harness.state();
    desk.view.unwrap().pixel(desk.frame.focus).unwrap().to_array().into()
}

fn take_actions(harness: &mut Harness<Desk>) -> Vec<Action> {
    let action = |request| if let Request::Act(entry) = request { entry.action } else { None };
    let mut actions: Vec<_> = harness.state_mut().requests.drain(..).filter_map(action).collect();
    actions.dedup();
    actions
}

#[test]
fn clicking_corners_reaches_any_case() {
    let mut harness = open("scene = 'tank'\ninspector = { show = true, page = 'cubes', cube_case = 0 }", 600.0);
    for corner in 0..8 {
        harness.get_by_role_and_label(Role::CheckBox, &format!("Corner {corner}")).click();
        harness.run_steps(3);
        assert_eq!(u32::from(harness.state().world.settings().inspector.cube_case), (2 << corner) - 1);
    }
    click(&mut harness, "16 squares");
    harness.get_by_role_and_label(Role::CheckBox, "Corner 1").click();
    harness.run_steps(3);
    assert_eq!(harness.state().world.settings().inspector.square_case, 7);
}

#[test]
fn a_click_in_the_scene_chooses_the_cell_under_it_and_sculpts_nothing() {
    for preset in ["scene = 'volume'", "scene = 'lamp'", "scene = 'tank'\ntank = { hold_fill = true, fill = 0.9 }"] {
        let mut harness = open(&format!("{preset}\ninspector.show = true"), 600.0);
        let pointer = middle(&harness) + vec2(20.0, -30.0);
        harness.hover_at(pointer);
        harness.step();
        harness.drag_at(pointer);
        harness.drop_at(pointer);
        harness.run_steps(3);
        let desk = harness.state();
        let (settings, grid) = (&desk.world.settings().inspector, desk.frame.inspection.as_ref().unwrap().grid);
        let centre = grid.placement.transform_point3(glam::IVec3::from(settings.cell).as_vec3() + 0.5);
        let shown: Pos2 = desk.view.unwrap().pixel(centre).unwrap().to_array().into();
        assert!(!settings.auto_cell && shown.distance(pointer) < 18.0, "{preset}: {shown} for {pointer}");
        assert!(!take_actions(&mut harness).into_iter().any(Action::sculpts));
    }
}

#[test]
fn dragging_on_the_volume_is_a_stroke_and_the_keys_undo_it() {
    let mut harness = open("scene = 'volume'\nvolume.tool = 'carve'", 600.0);
    let (pointer, camera) = (middle(&harness), harness.state().world.settings().camera.clone());
    drag(&mut harness, pointer, pointer + vec2(40.0, 0.0));
    assert_eq!(take_actions(&mut harness), [Action::Carve, Action::Pull, Action::Release]);
    assert_eq!(harness.state().world.settings().camera, camera);

    let shifted = Modifiers::COMMAND | Modifiers::SHIFT;
    for (modifiers, key, action) in [
        (Modifiers::COMMAND, Key::Z, Action::Undo),
        (Modifiers::COMMAND, Key::Y, Action::Redo),
        (shifted, Key::Z, Action::Redo),
    ] {
        harness.key_press_modifiers(modifiers, key);
        harness.run_steps(2);
        assert_eq!(take_actions(&mut harness), [action]);
    }
}
