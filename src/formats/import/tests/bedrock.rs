use serde_json::{Value, json};

use super::*;

pub(super) fn geometry(bones: Value) -> Value {
    let description = json!({"identifier": "geometry.frog", "texture_width": 8, "texture_height": 4});
    json!({"format_version": "1.12.0", "minecraft:geometry": [{"description": description, "bones": bones}]})
}

/// An arm on the +X side of the file, listed before its parent.
pub(super) fn bones() -> Value {
    json!([
        {"name": "arm", "parent": "Body", "pivot": [2, 2, 0], "cubes": [{"origin": [2, 0, 0], "size": [6, 2, 2], "uv": [0, 0]}]},
        {"name": "body", "cubes": [{"origin": [0, 0, 0], "size": [2, 2, 2], "uv": [0, 0]}]},
    ])
}

/// Each texel holds its own column and row.
fn numbered() -> Vec<u8> {
    encoded(&RgbaImage::from_fn(8, 4, |x, y| Rgba([x as u8, y as u8, 0, 255])))
}

fn read(geometry: &Value, animation: Option<Value>) -> Model {
    let folder = Folder::new();
    folder.write("frog.png", numbered());
    if let Some(bones) = animation {
        folder.write("frog.animation.json", json!({"animations": {"jump": {"bones": bones}}}).to_string());
    }
    let import = folder.read("frog.geo.json", geometry.to_string());
    assert_eq!((import.warnings.len(), import.format), (0, ModelFormat::Bedrock));
    import.model
}

/// The texel at the top left of one side of a single cube.
fn top_left(extra: Value, from: Vec3, up: Vec3) -> [u8; 2] {
    let mut cube = json!({"origin": [0, 0, 0], "size": [2, 2, 2], "uv": [0, 0]});
    cube.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    let [column, row, ..] = quarters_seen(&read(&geometry(json!([{"name": "a", "cubes": [cube]}])), None), from, up)[0];
    [column, row]
}

#[test]
fn box_uv_unfolds_from_the_right_side_and_can_mirror() {
    let walls =
        |extra: Value| [Vec3::NEG_X, Vec3::Z, Vec3::X, Vec3::NEG_Z].map(|from| top_left(extra.clone(), from, Vec3::Y));
    assert_eq!(walls(json!({})), [[0, 2], [2, 2], [4, 2], [6, 2]]);
    assert_eq!(walls(json!({"mirror": true})), [[5, 2], [3, 2], [1, 2], [7, 2]]);
    assert_eq!(top_left(json!({}), Vec3::Y, Vec3::NEG_Z), [2, 0]);
    assert_eq!(top_left(json!({}), Vec3::NEG_Y, Vec3::Z), [4, 1]);
}

#[test]
fn a_face_may_have_its_own_rectangle() {
    let faces = json!({"uv": {"north": {"uv": [5, 1], "uv_size": [-2, 2]}, "up": {"uv": [2, 0], "uv_size": [2, 2]}}});
    assert_eq!(top_left(faces.clone(), Vec3::Z, Vec3::Y), [4, 1]);
    assert_eq!(top_left(faces, Vec3::Y, Vec3::NEG_Z), [2, 0]);
}

#[test]
fn the_files_positive_x_is_the_models_own_left() {
    let model = read(&geometry(bones()), None);
    assert_eq!((model.bones[1].name.as_str(), model.bones[1].parent), ("arm", Some(0)));
    assert_near(model.bones[1].pivot * 16.0, [-2.0, 2.0, 1.0]);
    let mut lowered = bones();
    lowered[0]["rotation"] = json!([0, 0, 90]);
    assert_near(size(&read(&geometry(lowered), None)) * 16.0, [2.0, 6.0, 2.0]);
}

#[test]
fn the_old_layout_reads_alike_and_inherits() {
    let [arm, body] = [0, 1].map(|index| bones()[index].take());
    let old = json!({
        "geometry.frog:geometry.base": {"bones": [arm]},
        "geometry.base": {"texturewidth": 8, "textureheight": "4", "bones": [body]},
    });
    assert_eq!(read(&old, None).corners, read(&geometry(bones()), None).corners);
}

#[test]
fn a_channel_may_be_written_in_any_of_its_forms() {
    let at = |channels: Value, seconds| {
        moved(&read(&geometry(bones()), Some(json!({"Body": channels}))), 1, seconds, [1.0; 3])
    };
    assert_near(at(json!({"scale": 2}), 0.0), [2.0; 3]);
    assert_near(at(json!({"position": [1, "2", "q.x"]}), 0.0), [0.0, 3.0, 1.0]);
    assert_near(at(json!({"rotation": {"vector": [0, 90, 0]}}), 0.0), [-1.0, 1.0, 1.0]);
    let jump = json!({"position": {"2.0": {"vector": [0, 0, 0]}, "0.0": [0, 0, 0], "1.0": {"pre": [0, 2, 0], "post": [0, 8, 0]}}});
    assert_near(at(jump.clone(), 0.5), [1.0, 2.0, 1.0]);
    assert_near(at(jump, 1.5), [1.0, 5.0, 1.0]);
}

#[test]
fn what_an_animation_skips_is_named() {
    let model =
        read(&geometry(bones()), Some(json!({"tail": {"scale": 2}, "arm": {"rotation": {"1.5": ["q.x * 2", 0, 0]}}})));
    let animation = &model.animations[0];
    assert_eq!(
        animation.skipped,
        ["`tail` is not a bone, so it was skipped.", "The expression `q.x * 2` was skipped."]
    );
    assert_eq!(animation.length, 1.5);
}

#[test]
fn the_texture_and_animations_are_found_in_a_pack() {
    for [model, texture, animation] in [
        ["models/entity/frog.geo.json", "textures/entity/frog/frog.png", "animations/frog.animation.json"],
        ["geo/item/hat/toad.geo.json", "textures/item/hat/toad.png", "animations/item/hat/toad.animation.json"],
        ["geckolib/models/toad.json", "textures/entity/frog.png", "geckolib/animations/frog.animation.json"],
    ] {
        let (folder, text) = (Folder::new(), geometry(bones()).to_string());
        let bare = folder.read(model, &text);
        assert_warns(&bare, "slime.model_texture");
        assert!(bare.paths.contains(&folder.write(texture, png(1, &[GREEN]))));
        assert!(bare.paths.contains(&folder.write(animation, "{")));
        assert_warns(&folder.read(model, &text), "its animations are left out");
        folder.write(animation, r#"{"animations": {"sit": {}}}"#);
        let found = folder.read(model, &text).model;
        assert_eq!((found.main_colour, found.animations.len()), ([0, 255, 0], 1));
    }
}

#[test]
fn bones_that_are_each_others_parents_are_refused() {
    let mut circle = bones();
    circle[1]["parent"] = "arm".into();
    assert_refused("a.geo.json", geometry(circle).to_string(), "circle");
    assert_refused("a.geo.json", geometry(json!([])).to_string(), "no cubes");
}
