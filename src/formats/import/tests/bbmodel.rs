use serde_json::{Value, json};

use super::*;

/// A block on a bone at the origin, with the whole test picture on every face.
pub(super) fn project(version: &str) -> Value {
    let face = json!({"uv": [0, 0, 16, 16], "texture": 0});
    json!({
        "meta": {"format_version": version, "model_format": "free"},
        "resolution": {"width": 16, "height": 16},
        "elements": [{"uuid": "c", "name": "box", "from": [0, 0, 0], "to": [16, 16, 16],
            "faces": {"north": face, "east": face, "south": face, "west": face, "up": face, "down": face}}],
        "outliner": [{"uuid": "g", "name": "body", "origin": [0, 0, 0], "children": ["c"]}],
        "textures": [{"name": "skin.png", "source": data_uri(&png(2, &QUARTERS))}],
    })
}

pub(super) fn animated(version: &str, keyframes: Value) -> Value {
    let mut project = project(version);
    project["animations"] = json!([{"name": "move", "length": 3, "animators": {"g": {"keyframes": keyframes}}}]);
    project
}

fn key(channel: &str, time: f32, interpolation: &str, [x, y, z]: [f32; 3]) -> Value {
    json!({"channel": channel, "time": time, "interpolation": interpolation, "data_points": [{"x": x, "y": y.to_string(), "z": z}]})
}

fn read(project: &Value) -> Model {
    model("a.bbmodel", project.to_string())
}

fn edited(edit: impl FnOnce(&mut Value)) -> Value {
    let mut project = project("4.10");
    edit(&mut project);
    project
}

#[test]
fn every_face_shows_its_picture_the_right_way_round() {
    let model = read(&project("4.10"));
    assert_near(size(&model), [1.0; 3]);
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        assert_eq!(quarters_seen(&model, side, Vec3::Y), QUARTERS);
    }
    assert_eq!(quarters_seen(&model, Vec3::Y, Vec3::Z), QUARTERS);
    assert_eq!(quarters_seen(&model, Vec3::NEG_Y, Vec3::NEG_Z), QUARTERS);
}

#[test]
fn north_becomes_the_front_and_its_picture_can_turn_or_mirror() {
    let with = |key: &str, value: Value| front(&read(&edited(|own| own["elements"][0]["faces"]["north"][key] = value)));
    assert_eq!(with("rotation", json!(90)), [BLUE, RED, WHITE, GREEN]);
    assert_eq!(with("uv", json!([16, 0, 0, 16])), [GREEN, RED, WHITE, BLUE]);
    assert_eq!(with("texture", json!(false)), [PLAIN; 4]);
    assert_eq!(read(&edited(|own| own["elements"][0]["faces"]["up"]["texture"] = Value::Null)).triangles().len(), 10);
}

#[test]
fn a_column_of_frames_shows_the_first_and_a_texture_may_have_its_own_grid() {
    let column = data_uri(&png(2, &[QUARTERS, [WHITE; 4], [BLUE; 4]].concat()));
    assert_eq!(front(&read(&edited(|own| own["textures"][0]["source"] = column.into()))), QUARTERS);
    let mut wide =
        edited(|own| (own["textures"][0]["uv_width"], own["textures"][0]["uv_height"]) = (32.into(), 32.into()));
    assert_eq!(front(&read(&wide)), [RED; 4]);
    wide["meta"]["model_format"] = "java_block".into();
    assert_eq!(front(&read(&wide)), QUARTERS);
}

#[test]
fn inverted_and_flat_cubes_are_closed_and_face_outward() {
    for to in [[-16, 16, 16], [-16, -16, 16], [-16, -16, -16]] {
        assert!((volume(&read(&edited(|own| own["elements"][0]["to"] = json!(to)))) - 1.0).abs() < 1e-4);
    }
    let flat = read(&edited(|own| own["elements"][0]["to"] = json!([16, 16, 0])));
    assert_eq!(flat.triangles().len(), 12);
    assert!((1e-4..1e-3).contains(&volume(&flat)), "{}", volume(&flat));
}

#[test]
fn groups_turn_their_children_in_every_version() {
    let turned = |version: &str, degrees: i32| {
        let mut project = project(version);
        project["outliner"][0]["rotation"] = json!([0, 0, degrees]);
        project["elements"][0]["to"] = json!([32, 8, 4]);
        project
    };
    let model = read(&turned("4.10", 90));
    assert_near(size(&model), [0.5, 2.0, 0.25]);
    assert_near(model.bones[0].pivot, [-0.25, 0.0, 0.125]);
    assert_eq!(read(&turned("3.0", -90)).corners, model.corners);
    let mut newest = turned("5.0", 90);
    newest["groups"] = newest["outliner"].take();
    newest["outliner"] = json!([{"uuid": "g", "children": ["c"]}]);
    assert_eq!((read(&newest).corners, &read(&newest).bones), (model.corners, &model.bones));
}

#[test]
fn a_mesh_turns_about_z_first_and_its_quads_are_put_in_order() {
    let mesh = |order: [&str; 4], rotation: [i32; 3]| {
        read(&edited(|own| {
            own["elements"][0] = json!({"uuid": "c", "type": "mesh", "rotation": rotation,
                "vertices": {"a": [0, 0, 0], "b": [0, 16, 0], "c": [32, 16, 0], "d": [32, 0, 0]},
                "faces": {"f": {"vertices": order, "texture": 0, "uv": {"a": [16, 16], "b": [16, 0], "c": [0, 0], "d": [0, 16]}}}});
        }))
    };
    for order in [["a", "b", "c", "d"], ["a", "b", "d", "c"], ["a", "c", "d", "b"]] {
        assert_eq!(front(&mesh(order, [0; 3])), QUARTERS);
    }
    assert_near(size(&mesh(["a", "b", "c", "d"], [90, 0, 90])), [1.0, 0.0, 2.0]);
}

#[test]
fn keyframes_have_bedrocks_signs_before_version_5() {
    let keys =
        json!([key("rotation", 0.0, "linear", [90.0, 0.0, 0.0]), key("position", 0.0, "linear", [1.0, 2.0, 3.0])]);
    assert_near(moved(&read(&animated("5.0", keys.clone())), 0, 1.0, [0.0, 1.0, 0.0]), [1.0, 2.0, 4.0]);
    assert_near(moved(&read(&animated("4.10", keys)), 0, 1.0, [0.0, 1.0, 0.0]), [-1.0, 2.0, 2.0]);
}

#[test]
fn keyed_angles_add_to_those_at_rest_axis_by_axis() {
    let mut project = animated("5.0", json!([key("rotation", 0.0, "linear", [0.0, 0.0, 90.0])]));
    project["outliner"][0]["rotation"] = json!([90, 0, 0]);
    assert_near(moved(&read(&project), 0, 0.0, [1.0, 0.0, 0.0]), [0.0, 1.0, 0.0]);
}

#[test]
fn each_interpolation_takes_its_own_way_between_keyframes() {
    let height = |interpolation: &str, seconds: f32| {
        let mut keys = [(2.0, 16.0), (0.0, 0.0), (1.0, 0.0), (3.0, 0.0)]
            .map(|(at, y)| key("position", at, interpolation, [0.0, y, 0.0]));
        (keys[2]["bezier_right_time"], keys[0]["bezier_left_time"]) = (json!([0, 0.5, 0]), json!([0, -0.5, 0]));
        keys[2]["bezier_right_value"] = json!([0, 8, 0]);
        moved(&read(&animated("5.0", json!(keys))), 0, seconds, [0.0; 3])
    };
    assert_near(height("linear", 1.25), [0.0, 4.0, 0.0]);
    assert_near(height("step", 1.9), [0.0; 3]);
    assert_near(height("step", 2.0), [0.0, 16.0, 0.0]);
    assert_near(height("catmullrom", 1.5), [0.0, 9.0, 0.0]);
    assert_near(height("bezier", 1.5), [0.0, 11.0, 0.0]);
}

#[test]
fn expressions_are_named_briefly_and_give_no_offset() {
    let key = |index| json!({"channel": "scale", "time": index, "data_points": [{"x": format!("q.wave({index})"), "y": "2", "z": ""}]});
    let model = read(&animated("5.0", (0..100).map(key).collect()));
    assert_near(moved(&model, 0, 0.5, [1.0; 3]), [1.0, 2.0, 1.0]);
    let skipped = &model.animations[0].skipped;
    assert!(skipped[0].contains("q.wave(0)") && skipped.len() < 10, "{skipped:?}");
}

#[test]
fn a_texture_that_is_not_embedded_is_found_or_chosen_or_warned_of() {
    let (folder, text) =
        (Folder::new(), edited(|own| own["textures"][0] = json!({"relative_path": "../Skin.png"})).to_string());
    let missing = folder.read("inner/a.bbmodel", &text);
    assert_warns(&missing, "Skin.png was not found");
    assert!(front(&missing.model) == [PLAIN; 4] && missing.paths.contains(&folder.path("inner/Skin.png")));
    let chosen = folder.write("chosen.png", png(1, &[BLUE]));
    let with_chosen = || read_model(folder.path("inner/a.bbmodel").to_str().unwrap(), Some(&chosen)).unwrap();
    assert_eq!((front(&with_chosen().model), with_chosen().warnings.len()), ([BLUE; 4], 0));
    folder.write("inner/skin.png", png(2, &QUARTERS));
    assert_eq!(front(&with_chosen().model), QUARTERS);
    assert_warns(&with_chosen(), "chosen.png is not used");
}

#[test]
fn many_textures_share_an_atlas_and_the_main_colour_is_not_a_mean() {
    let colour = |index: u8| if index < 30 { [250, 0, 0, 255] } else { [0, 5 * index, 255, 255] };
    let project = edited(|own| {
        let cube = |index: u8| json!({"from": [16 * i32::from(index), 0, 0], "to": [16 * i32::from(index) + 16, 16, 16], "faces": {"north": {"uv": [0, 0, 16, 16], "texture": index}}});
        own["elements"] = (0..50).map(cube).collect();
        own["textures"] = (0..50)
            .map(|index| json!({"source": data_uri(&png(2, &[colour(index), colour(index), colour(index), WHITE]))}))
            .collect();
    });
    let model = read(&project);
    for index in 0..50 {
        let seen = |x: f32, y| colour_seen(&model, Vec3::Z, Vec3::new(24.0 + x - f32::from(index), y, 0.0));
        assert_eq!([seen(0.01, 0.99), seen(0.99, 0.01)], [colour(index), WHITE]);
    }
    assert_eq!(model.main_colour, [250, 0, 0]);
}

#[test]
fn a_project_that_cannot_be_shown_is_refused() {
    let refused = |key: &str, value: Value, cause| {
        assert_refused("a.bbmodel", edited(|own| own["elements"][0][key] = value).to_string(), cause)
    };
    refused("visibility", json!(false), "no visible faces");
    refused("to", json!([1100, 1, 1]), "the limit is 64 blocks");
    refused("to", json!([0.5, 0.5, 0.5]), "too small");
    refused("to", json!([1, "NaN", 1]), "elements[0].to");
    let crowd = edited(|own| own["outliner"] = (0..4097).map(|_| json!({"name": "bone"})).collect());
    assert_refused("a.bbmodel", crowd.to_string(), "more bones than the limit");
}
