//! What a newcomer has to be able to find: the first sliders, the search, the lessons and the things to try.

use egui::{Event, Rect};
use egui_kittest::kittest::NodeT;

use super::*;
use crate::world::pool::LiquidKind;
use crate::world::settings::examples::{self, Named};

const WINDOW: Vec2 = Vec2::new(1280.0, 720.0);
/// The panel's footer takes what is below this.
const FOOTER_TOP: f32 = 690.0;

fn slider(harness: &Harness<Desk>, label: &str) -> Rect {
    harness.query_all_by_role_and_label(Role::Slider, label).next().unwrap().rect()
}

fn scroll_panel(harness: &mut Harness<Desk>, points: f32) {
    harness.hover_at(egui::pos2(60.0, harness.ctx.viewport_rect().bottom() - 70.0));
    let (unit, phase, source) = (egui::MouseWheelUnit::Point, egui::TouchPhase::Move, egui::MouseWheelSource::Wheel);
    harness.event(Event::MouseWheel {
        unit,
        delta: egui::vec2(0.0, -points),
        phase,
        source,
        modifiers: Default::default(),
    });
    harness.run_steps(10);
}

fn search(harness: &mut Harness<Desk>, words: &str) {
    harness.query_by_label("Clear the search").inspect(|clear| clear.click());
    harness.run_steps(2);
    harness.get_by_label("Search").focus();
    harness.run_steps(2);
    harness.event(Event::Text(words.into()));
    harness.run_steps(3);
}

/// Carries out the actions that have been asked for.
fn act(harness: &mut Harness<Desk>) {
    let desk = harness.state_mut();
    for request in desk.requests.drain(..) {
        let Request::Act(entry) = request else { panic!("{request:?} is no action") };
        desk.world.apply(entry);
    }
    harness.run_steps(3);
}

#[test]
fn the_first_sliders_stay_in_sight_while_the_rest_scrolls() {
    let mut harness = open_at("format = 2", WINDOW);
    let labels = ["Threshold", "Grid size", "Blob count", "Spring stiffness", "Gravity", "Time of day"];
    let before = labels.map(|label| slider(&harness, label));
    assert!(before.iter().all(|rect| rect.bottom() < WINDOW.y / 2.0), "{before:?}");
    click(&mut harness, "Tanks: more");
    let fold = harness.get_by_label("Tanks: more").rect();
    scroll_panel(&mut harness, 200.0);
    assert!(harness.get_by_label("Tanks: more").rect().top() < fold.top() - 100.0);
    assert_eq!(labels.map(|label| slider(&harness, label)), before);
}

#[test]
fn at_twice_the_scale_all_of_the_panel_can_be_reached_and_nothing_overlaps_it() {
    let mut harness = open_at("format = 2", WINDOW / 2.0);
    let panel_edge = harness.get_by_label("Help").rect().right();
    for label in ["Hand", "Your own fluid", "Unfold the list"] {
        let rect = harness.get_by_role_and_label(Role::Button, label).rect();
        assert!(panel_edge < rect.left() && rect.right() < WINDOW.x / 2.0, "{label} is at {rect}");
    }
    assert!(
        harness.get_by_role_and_label(Role::Button, "stand").rect().right() <= harness.state().view.unwrap().covered
    );
    scroll_panel(&mut harness, 2000.0);
    assert!(harness.get_by_label("Stage").rect().bottom() < WINDOW.y / 2.0);
}

#[test]
fn the_search_finds_a_setting_by_its_name_its_key_or_its_help_and_edits_it() {
    let mut harness = open_at("scene = 'tank'", WINDOW);
    for words in ["  JUMP height", "slime.jump_h", "liquid reactions", "stone lava"] {
        search(&mut harness, words);
        let label = if words.contains(['J', 'j']) { "Reset Jump height" } else { "Reset Reactions" };
        assert!(harness.query_by_label(label).is_some() && harness.query_by_label("Camera").is_none(), "{words}");
    }
    harness.get_by_role_and_label(Role::CheckBox, "Reactions").click();
    harness.run_steps(3);
    assert!(!harness.state().world.settings().pool.reactions);
    search(&mut harness, "xylophone");
    assert!(harness.query_by_label_contains("No setting").is_some());

    let before = Arc::clone(harness.state().world.settings());
    search(&mut harness, "e");
    assert!(harness.state().world.settings() == &before && harness.state().requests.is_empty());
    harness.key_press(egui::Key::Escape);
    harness.run_steps(3);
    assert!(harness.query_by_label("Camera").is_some());
}

#[test]
fn the_row_of_slimes_shows_and_sets_how_many_there_are_now() {
    let mut harness = open_at("scene = 'slime'", WINDOW);
    harness.state_mut().world.apply(Entry::action(Action::Split));
    search(&mut harness, "slime.count");
    assert_eq!(harness.get_by_role_and_label(Role::SpinButton, "Slimes").accesskit_node().numeric_value(), Some(8.0));
    click(&mut harness, "Reset Slimes");
    act(&mut harness);
    assert_eq!(harness.state().world.slimes().count(), 1);
}

#[test]
fn boxes_of_liquid_are_added_given_a_kind_and_removed() {
    let mut harness = open("format = 2\nscene = 'pool'\npool.boxes = []\nscript = []", 2400.0);
    let lava = |harness: &Harness<Desk>| harness.state().world.liquid().unwrap().count_of(LiquidKind::Lava);
    ["Liquid: more", "Add a box of liquid"].into_iter().for_each(|label| click(&mut harness, label));
    assert_eq!(lava(&harness), 0);
    click(&mut harness, "lava, in box of liquid 1");
    assert!(lava(&harness) > 100);
    click(&mut harness, "Remove box of liquid 1");
    assert_eq!(harness.state().world.liquid().unwrap().count(), 0);
}

#[test]
fn every_caption_stands_in_the_panel_with_the_controls_that_it_names_and_leads_on() {
    for (index, example) in examples::ALL.iter().enumerate() {
        let mut harness = open_at(example.preset, WINDOW);
        harness.state_mut().interface.example = Some(example);
        harness.run_steps(3);
        let (caption, next) =
            (harness.get_by_label(example.caption).rect(), harness.get_by_label("Next example").rect());
        assert!(
            caption.right() <= harness.state().view.unwrap().covered && next.bottom() < FOOTER_TOP,
            "{}",
            example.title
        );
        for named in example.controls {
            let Named::Key(key) = named else { continue };
            assert_eq!(harness.state().world.settings().why_idle(&SCHEMA.parameter(key).unwrap().key), None);
        }
        ["Previous example", "Next example"].into_iter().for_each(|label| click(&mut harness, label));
        let neighbours = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|index| examples::ALL.get(index));
        assert_eq!(harness.state().requests, neighbours.map(Request::Example).collect::<Vec<_>>());
    }
}

#[test]
fn a_caption_moves_to_the_inspector_when_that_is_the_only_panel() {
    let example = examples::ALL.last().unwrap();
    let mut harness = open(example.preset, 700.0);
    harness.state_mut().interface.example = Some(example);
    harness.run_steps(3);
    assert!(harness.query_by_label("Examples").is_none() && harness.query_by_label(example.caption).is_some());
    click(&mut harness, "Close the caption");
    assert!(harness.query_by_label(example.caption).is_none());
}

#[test]
fn the_charts_open_on_the_cell_that_is_being_inspected() {
    for (scene, page) in [("volume", "15 cases"), ("volume", "256 cubes"), ("lamp", "16 squares")] {
        let mut harness =
            open(&format!("scene = '{scene}'\ninspector = {{ show = true, cube_case = 0, square_case = 0 }}"), 700.0);
        let case = harness.state().frame.inspection.as_ref().unwrap().cell.case;
        click(&mut harness, page);
        let inspector = &harness.state().world.settings().inspector;
        assert!(case != 0 && case == inspector.cube_case + inspector.square_case, "{case} in {inspector:?}");
    }
}

#[test]
fn a_thing_to_try_stays_ticked_once_it_is_done_and_the_list_can_be_closed() {
    let mut harness = open_at("format = 2\npool.resolution = 6", WINDOW);
    assert!(harness.query_by_label("Things to try: 0 of 6").is_some());
    for entry in [Entry::action_at(Action::Soften, glam::Vec3::new(4.5, 3.5, -4.5)), Entry::action(Action::Undo)] {
        harness.state_mut().world.apply(entry);
        harness.run_steps(3);
        assert!(harness.query_by_label("Things to try: 1 of 6").is_some());
    }
    click(&mut harness, "Close the list");
    assert!(harness.query_by_label_contains("Things to try:").is_none());
}

#[test]
fn the_stand_shows_one_thing_at_a_time() {
    let mut harness = open_at("format = 2\nscene = 'stand'", WINDOW);
    for (label, has_slime) in [("A model", true), ("A skin and a cape", false)] {
        click(&mut harness, label);
        let world = &harness.state().world;
        assert_eq!((world.slime().is_some(), world.player().is_some()), (has_slime, !has_slime));
    }
}

#[test]
fn the_large_inspector_keeps_its_buttons_and_its_chart_in_sight_under_a_caption() {
    let mut examples = crate::world::settings::examples::ALL.iter();
    let mut harness = open_at("scene = 'tank'\ninspector = { show = true, large = true }", WINDOW);
    harness.state_mut().interface.example = examples.find(|own| own.title.contains("cell by cell"));
    harness.run_steps(3);
    assert!(harness.get_by_label("Next example").rect().bottom() < WINDOW.y / 2.0);
    assert!(harness.get_by_role_and_label(Role::Button, "Whole").rect().bottom() < WINDOW.y);
    click(&mut harness, "15 cases");
    assert!(harness.get_by_label_contains("Each of the 256 cases").rect().top() < WINDOW.y);
}
