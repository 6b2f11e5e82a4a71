//! The panel, clicked and dragged as a user would.

mod finding;

use std::sync::Arc;

use egui::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec2;

use super::*;
use crate::formats::{MeshExport, PartName};
use crate::scene::frame::Grabbable;
use crate::scene::frame::Part;
use crate::scene::framing::Extent;
use crate::settings::schema::Kind;
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::pool::LiquidKind;
use crate::world::script::Action;
use crate::world::settings::SCHEMA;

pub(super) struct Desk {
    pub(super) world: World,
    pub(super) frame: Frame,
    textures: Textures,
    interface: Interface,
    health: Health,
    pub(super) view: Option<View>,
    follows_scene: bool,
    pub(super) requests: Vec<Request>,
}

pub(super) fn open(preset: &str, height: f32) -> Harness<'static, Desk> {
    open_at(preset, Vec2::new(1000.0, height))
}

fn open_at(preset: &str, size: Vec2) -> Harness<'static, Desk> {
    let world = World::new(Settings::parse(preset).unwrap());
    let frame = FrameBuilder::default().draw(&world);
    let desk = Desk {
        world,
        frame,
        textures: Textures::built_in(),
        interface: Interface::default(),
        health: Health::default(),
        view: None,
        follows_scene: false,
        requests: Vec::new(),
    };
    let show = move |ui: &mut egui::Ui, desk: &mut Desk| {
        let (settings, frame) = (desk.world.settings(), &desk.frame);
        let camera = frame.camera(&settings.camera, 0.0);
        let status = Status {
            settings,
            textures: &desk.textures,
            frame,
            readings: desk.world.readings(),
            camera,
            size,
            health: desk.health,
        };
        let mut outcome = Outcome::new(&status);
        desk.interface.show(ui, &status, &mut outcome);
        (desk.view, desk.follows_scene) = (Some(outcome.view), outcome.follows_scene);
        for request in outcome.requests {
            match request {
                Request::Edit(set) => desk.world.apply(Entry { set, ..Entry::default() }),
                Request::Slot(slot) => desk.interface.hotbar.choose(slot, desk.world.settings()),
                Request::Hold(block) => desk.interface.hotbar.hold(&block),
                Request::TogglePicker => desk.interface.hotbar.toggle_picker(),
                Request::CloseCaption => desk.interface.example = None,
                other => desk.requests.push(other),
            }
        }
    };
    Harness::builder().with_size(size.to_array()).build_ui_state(show, desk)
}

pub(super) fn drag(harness: &mut Harness<Desk>, from: egui::Pos2, to: egui::Pos2) {
    harness.hover_at(from);
    harness.step();
    harness.drag_at(from);
    harness.step();
    harness.hover_at(to);
    harness.step();
    harness.drop_at(to);
    harness.run_steps(2);
}

pub(super) fn click(harness: &mut Harness<Desk>, label: &str) {
    // A parameter's label may read the same as a button.
    harness
        .query_by_role_and_label(Role::Button, label)
        .or_else(|| harness.query_all_by_label(label).last())
        .unwrap()
        .click();
    harness.run_steps(3);
}

#[test]
fn a_slider_changes_its_parameter_and_its_reset_restores_it() {
    let mut harness = open("", 1200.0);
    let slider = harness.get_by_role_and_label(Role::Slider, "Grid size").rect();
    drag(&mut harness, slider.center(), slider.right_center());
    assert_eq!(harness.state().world.settings().tank.grid, 256);
    click(&mut harness, "Reset Grid size");
    assert_eq!(harness.state().world.settings().tank.grid, 16);
}

#[test]
fn the_interface_follows_the_scene_only_while_something_in_it_moves_with_that() {
    let mut harness = open("scene = 'slime'", 1200.0);
    let follows_at = |harness: &mut Harness<Desk>, x: f32| {
        harness.hover_at(egui::pos2(x, 300.0));
        harness.run_steps(2);
        harness.state().follows_scene
    };
    let (over_panel, over_scene) = (5.0, 700.0);
    assert!(!follows_at(&mut harness, over_scene));
    click(&mut harness, "Pickaxe");
    assert!(follows_at(&mut harness, over_scene) && !follows_at(&mut harness, over_panel));
    click(&mut harness, "Spring lab");
    assert!(follows_at(&mut harness, over_panel));
    assert!(open("scene = 'tank'\ninspector.show = true", 800.0).state().follows_scene);
}

#[test]
fn merely_showing_the_panel_changes_nothing_and_every_parameter_has_a_row() {
    let mut harness = open("format = 2\nstage.volume = true\ntank.threshold = 0.123456", 12000.0);
    let before = Arc::clone(harness.state().world.settings());
    harness.ctx.memory_mut(|memory| memory.set_everything_is_visible(true));
    harness.run_steps(3);
    assert_eq!(harness.state().world.settings(), &before);

    let is_blob_list = |kind: &Kind| matches!(kind, Kind::List { item, .. } if matches!(**item, Kind::Table(_)));
    // The inspector has a panel of its own, and a build is opened by a button.
    let is_elsewhere = |key: &str| key.starts_with("inspector.") || key == "stage.build";
    let fields = SCHEMA.parameters().iter().filter(|field| !is_blob_list(&field.kind) && !is_elsewhere(&field.key));
    for field in fields.clone() {
        let namesakes = fields.clone().filter(|other| other.label == field.label).count();
        let rows = harness.query_all_by_label(&format!("Reset {}", field.label)).count();
        assert!(rows >= namesakes, "{} has no row", field.key);
    }
}

#[test]
fn only_parts_in_the_scene_have_sections() {
    let harness = open("scene = 'slime'", 700.0);
    assert!(harness.query_by_label("Spring lab").is_some());
    assert!(["Tank", "Cape", "Wind", "Threshold"].iter().all(|label| harness.query_by_label(label).is_none()));
}

#[test]
fn the_frame_rate_is_shown_only_while_the_world_runs() {
    let mut harness = open("scene = 'slime'", 700.0);
    harness.state_mut().health.frame_rate = Some(42.0);
    harness.run_steps(3);
    assert!(harness.query_by_label("42 fps").is_some());
    harness.state_mut().health.pace.is_paused = true;
    harness.run_steps(3);
    assert!(harness.query_by_label("42 fps").is_none() && harness.query_by_label("Statistics").is_some());
}

#[test]
fn a_feel_moves_its_sliders_and_no_others() {
    let mut harness = open("scene = 'slime'\nslime.speed = 5", 1400.0);
    let jelly = harness.state().world.settings().slime.clone();
    click(&mut harness, "Rubber");
    let rubber = harness.state().world.settings().slime.clone();
    assert!(rubber.stiffness > jelly.stiffness && rubber.tack == 0.0 && rubber.speed == 5.0);
    click(&mut harness, "Jelly");
    assert_eq!(harness.state().world.settings().slime, jelly);
}

#[test]
fn the_tank_fills_and_drains_by_the_bucket() {
    let mut harness = open("scene = 'tank'\ntank.blob_count = 0", 900.0);
    click(&mut harness, "Tank: more");
    for (button, buckets) in [("Fill", 1.0), ("Fill", 2.0), ("Drain", 1.0), ("Drain", 0.0), ("Drain", 0.0)] {
        click(&mut harness, button);
        let tank = &harness.state().world.settings().tank;
        assert_eq!((tank.hold_fill, tank.fill), (true, buckets / 8.0));
    }
}

#[test]
fn dragging_the_slime_grabs_it_and_dragging_the_sky_orbits() {
    let mut harness = open("scene = 'slime'", 700.0);
    let desk = harness.state();
    let on_slime = desk.view.unwrap().pixel(desk.frame.items_of(Part::Slime).next().unwrap().anchor).unwrap();
    let (on_slime, yaw) = (egui::pos2(on_slime.x, on_slime.y), desk.world.settings().camera.yaw);
    drag(&mut harness, on_slime, on_slime - egui::vec2(0.0, 200.0));
    let [Request::Act(grab), Request::Act(pull), Request::Act(release)] = &harness.state().requests[..] else {
        panic!("{:?}", harness.state().requests)
    };
    assert_eq!((grab.part, release.action), (Some(Grabbable::Slime), Some(Action::Release)));
    assert!(pull.to.unwrap()[1] > grab.to.unwrap()[1] + 0.5);
    assert_eq!(harness.state().world.settings().camera.yaw, yaw);

    drag(&mut harness, egui::pos2(900.0, 50.0), egui::pos2(800.0, 50.0));
    assert!(harness.state().world.settings().camera.yaw > yaw + 20.0);
}

#[test]
fn an_unclear_file_is_asked_about() {
    let mut harness = open("scene = 'tank'", 700.0);
    harness.state_mut().interface.ask_for_slot("art.png".into(), vec![Slot::Skin, Slot::Cape, Slot::Slime]);
    harness.run_steps(3);
    click(&mut harness, "Cape");
    assert_eq!(harness.state().requests, [Request::Run(FileAction::OpenTexture(Slot::Cape), "art.png".into())]);
    assert!(!harness.state().interface.is_asking());
}

#[test]
fn a_clear_gif_of_the_slime_is_offered_as_an_apng() {
    let mut harness = open("scene = 'slime'\nview.background = 'clear'", 900.0);
    for button in ["Save and export", "GIF…", "Make it an APNG", "Save"] {
        click(&mut harness, button);
    }
    assert_eq!(harness.state().requests, [Request::Run(FileAction::SavePicture, "slime.apng".into())]);
}

#[test]
fn each_export_is_in_the_panel_and_the_scene_draws_back_to_show_the_frame() {
    let mut harness = open("", 1600.0);
    let corner = |harness: &Harness<Desk>| {
        let view = harness.state().view.unwrap();
        view.pixel(view.camera.point_at(Vec2::new(1280.0 / 720.0, 1.0))).unwrap()
    };
    assert!(corner(&harness).x > 1000.0);
    click(&mut harness, "Save and export");
    assert!((950.0..1000.0).contains(&corner(&harness).x), "{}", corner(&harness));
    let saves = ["GLB…", "Resource pack…", "Block model…", "PNG frames…"].into_iter().flat_map(|save| [save, "Save"]);
    for button in ["Animated", "In place"].into_iter().chain(saves) {
        click(&mut harness, button);
    }
    let scene = MeshExport { part: None, is_animated: true, is_in_place: true };
    let liquid = MeshExport { part: Some(PartName::Liquid), is_animated: true, is_in_place: false };
    let expected = [
        (FileAction::SaveMesh(scene), "glb"),
        (FileAction::SaveMesh(liquid), "zip"),
        (FileAction::SaveMesh(liquid), "json"),
        (FileAction::SaveFrames, "png"),
    ];
    let settings = Settings::scene("playground").unwrap();
    let expected = expected
        .map(|(action, extension)| Request::Run(action, action.suggested_path("playground", extension, &settings)));
    assert_eq!(harness.state().requests, expected);
}

#[test]
fn the_scene_draws_back_further_for_a_crop_that_takes_in_more() {
    let mut harness = open("scene = 'tank'\ncamera.distance = 2.5\ncapture.crop = true", 1200.0);
    click(&mut harness, "Save and export");
    let (view, size) = (harness.state().view.unwrap(), Vec2::new(1280.0, 720.0));
    let crop = Extent::of_subject(&harness.state().frame, view.camera, size, 0.0).lens(size);
    let corner = view.pixel(view.camera.point_at(crop.centre + crop.half_size(size))).unwrap();
    assert!(crop.reach > 1.5 && corner.x < 1000.0 && corner.y > 0.0, "{crop:?} reaches {corner}");
}

#[test]
fn a_file_dialog_that_gives_nothing_returns_to_the_prompt_with_its_cursor_at_the_end() {
    let (mut harness, action) = (open("scene = 'tank'", 700.0), FileAction::SavePreset);
    harness.state_mut().interface.ask_for_path(action, Path::new("a.toml"));
    harness.run_steps(3);
    harness.key_press(egui::Key::Home);
    harness.run_steps(3);
    click(&mut harness, "Browse…");
    harness.state_mut().interface.ask_for_path_again(action, Path::new("b"));
    harness.run_steps(3);
    assert!(harness.query_by_label_contains("No file was chosen").is_some());
    harness.event(egui::Event::Text(".toml".into()));
    harness.run_steps(3);
    click(&mut harness, "Save");
    let expected = [Request::Browse(action, "a.toml".into()), Request::Run(action, "b.toml".into())];
    assert_eq!(harness.state().requests, expected);
}

#[test]
fn the_wheel_zooms_while_sneaking() {
    let (mut harness, modifiers) = (open("scene = 'cape'", 700.0), egui::Modifiers::SHIFT);
    let before = harness.state().world.settings().camera.distance;
    harness.hover_at(egui::pos2(900.0, 50.0));
    harness.run_steps(2);
    let (unit, delta, phase) = (egui::MouseWheelUnit::Line, egui::vec2(0.0, 3.0), egui::TouchPhase::Move);
    let source = egui::MouseWheelSource::Wheel;
    harness.event_modifiers(egui::Event::MouseWheel { unit, delta, phase, source, modifiers }, modifiers);
    harness.run_steps(3);
    assert!(harness.state().world.settings().camera.distance < before);
}

#[test]
fn boxes_are_added_and_removed_under_stage() {
    let mut harness = open("scene = 'slime'", 2400.0);
    let corners = |harness: &Harness<Desk>| {
        harness.state().world.settings().stage.blocks.iter().map(|block| block.min[0]).collect::<Vec<_>>()
    };
    ["Stage", "Add a box", "Add a box"].into_iter().for_each(|label| click(&mut harness, label));
    assert_eq!(corners(&harness), [2.0, 3.0]);
    click(&mut harness, "Remove box 1");
    assert_eq!(corners(&harness), [3.0]);
}

#[test]
fn sheets_are_added_and_removed_under_stage() {
    let mut harness = open("scene = 'slime'", 2400.0);
    let pinned = |harness: &Harness<Desk>| {
        harness.state().world.settings().stage.sheets.iter().map(|sheet| sheet.pinned).collect::<Vec<_>>()
    };
    ["Stage", "Add a hammock", "Drop a sheet"].into_iter().for_each(|label| click(&mut harness, label));
    assert_eq!((pinned(&harness), harness.state().world.cloths().count()), (vec![true, false], 2));
    click(&mut harness, "Remove sheet 1");
    assert_eq!((pinned(&harness), harness.state().world.cloths().count()), (vec![false], 1));
}

#[test]
fn the_hotbar_chooses_what_a_click_does() {
    let mut harness = open("scene = 'slime'", 700.0);
    let (from, to) = (egui::pos2(800.0, 450.0), egui::pos2(850.0, 450.0));
    for tool in ["New slime", "Lava", "Empty bucket", "Hand"] {
        click(&mut harness, tool);
        drag(&mut harness, from, to);
    }
    let action = |request: &Request| if let Request::Act(entry) = request { entry.action } else { None };
    let actions: Vec<_> = harness.state().requests.iter().filter_map(action).collect();
    let [pull, release] = [Action::Pull, Action::Release];
    assert_eq!(actions, [Action::Spawn, Action::Pour, pull, release, Action::Scoop, pull, release]);
    let pours_lava = |request: &Request| matches!(request, Request::Act(entry) if entry.kind == Some(LiquidKind::Lava));
    assert!(harness.state().requests.iter().any(pours_lava));
}

#[test]
fn a_bucket_pours_on_the_jelly_that_it_points_at_and_under_a_roof() {
    let roof = "stage.blocks = [{ min = [-0.6, 1.8, -0.6], max = [0.6, 2, 0.6] }]";
    for (stage, heights) in [("", 2.0..2.7), (roof, 1.0..1.8)] {
        let mut harness = open(&format!("scene = 'slime'\nscript = []\ncamera.pitch = 10\n{stage}"), 700.0);
        click(&mut harness, "Water");
        let at = harness.state().view.unwrap().pixel(glam::Vec3::Y * 0.8).unwrap();
        drag(&mut harness, egui::pos2(at.x, at.y), egui::pos2(at.x + 1.0, at.y));
        let to = |request: &Request| if let Request::Act(entry) = request { entry.to } else { None };
        let [x, y, z] = harness.state().requests.iter().find_map(to).unwrap();
        assert!(x.abs() < 0.55 && z.abs() < 0.55 && heights.contains(&y), "{x}, {y}, {z}");
    }
}

#[test]
fn a_swipe_of_the_knife_cuts_the_jelly_that_it_crosses_along_its_line() {
    let mut harness = open("scene = 'slime'\nscript = []", 700.0);
    click(&mut harness, "Knife");
    let centre = harness.state().world.slime().unwrap().centre();
    let at = harness.state().view.unwrap().pixel(centre).unwrap();
    let at = egui::pos2(at.x, at.y);
    drag(&mut harness, at + egui::vec2(250.0, -150.0), at + egui::vec2(250.0, 150.0));
    assert!(harness.state().requests.is_empty());
    drag(&mut harness, at - egui::vec2(0.0, 150.0), at + egui::vec2(0.0, 150.0));
    let desk = harness.state_mut();
    let Some(Request::Act(cut)) = desk.requests.pop() else { panic!("nothing was cut") };
    desk.world.apply(cut);
    let volumes = Vec::from_iter(desk.world.slimes().map(|piece| piece.volume()));
    assert!(volumes.len() == 2 && volumes.iter().all(|volume| (volume - 0.5).abs() < 0.05), "{volumes:?}");
}

#[test]
fn the_camera_stays_on_the_side_that_was_chosen() {
    let script = "script = [{ tick = 0, heading = -120, hold = ['forward'] }]";
    let mut harness = open(&format!("scene = 'cape'\ncape.mode = 'vanilla'\n{script}"), 700.0);
    for (side, ahead) in [("Back", -1.0), ("Side", 0.0), ("Front", 1.0)] {
        click(&mut harness, side);
        let world = &mut harness.state_mut().world;
        (0..120).for_each(|_| world.step());
        let camera = FrameBuilder::default().draw(world).camera(&world.settings().camera, 0.0);
        let (to_eye, face) = ((camera.eye - camera.focus).with_y(0.0).normalize(), world.player().unwrap().rotation());
        assert!((to_eye.dot(face * glam::Vec3::Z) - ahead).abs() < 0.02, "{side}: {to_eye}");
    }
}
