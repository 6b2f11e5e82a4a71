use serde_json::{Value, json};

use super::*;

const PIE: &str = "assets/farm/models/block/pie.json";

pub(super) fn block() -> Value {
    let faces = json!({"north": {"texture": "#side"}, "south": {"texture": "#side"}, "up": {"texture": "#side"}});
    let rotation = json!({"origin": [8, 8, 8], "axis": "y", "angle": 0, "rescale": true});
    json!({"parent": "block/block", "textures": {"side": "#all", "all": "farm:block/crust"},
        "elements": [{"from": [0, 0, 0], "to": [16, 16, 16], "rotation": rotation, "faces": faces}]})
}

fn pack() -> Folder {
    let folder = Folder::new();
    folder.write("assets/farm/textures/block/crust.png", png(2, &[QUARTERS, [WHITE; 4]].concat()));
    folder.write("assets/farm/textures/block/plum.png", png(1, &[BLUE]));
    folder
}

fn read(definition: &Value) -> Model {
    let import = pack().read(PIE, definition.to_string());
    assert_eq!((import.warnings.len(), import.format), (0, ModelFormat::Java));
    import.model
}

#[test]
fn a_face_with_no_uv_shows_the_part_of_the_block_that_it_covers() {
    assert_eq!(front(&read(&block())), QUARTERS);
    let mut corner = block();
    corner["elements"][0]["to"] = json!([8, 8, 8]);
    let model = read(&corner);
    let seen = [Vec3::Z, Vec3::NEG_Z, Vec3::Y].map(|from| colour_seen(&model, from, model.bounds().centre()));
    assert_eq!(seen, [WHITE, BLUE, RED]);
}

#[test]
fn rescaling_keeps_a_turned_plane_across_the_block() {
    let mut plane = block();
    (plane["elements"][0]["from"], plane["elements"][0]["to"]) = (json!([0, 0, 8]), json!([16, 16, 8]));
    plane["elements"][0]["rotation"]["angle"] = 45.into();
    assert_near(size(&read(&plane)), [1.0; 3]);
    plane["elements"][0]["rotation"] = json!({"origin": [8, 8, 8], "x": 90});
    assert_near(size(&read(&plane)), [1.0, 0.0, 1.0]);
}

#[test]
fn a_child_takes_its_parents_elements_and_overrides_its_textures() {
    let folder = pack();
    let parent = folder.write(PIE, block().to_string());
    let child = json!({"parent": "farm:block/pie", "textures": {"all": {"sprite": "farm:block/plum"}}});
    let import = folder.read("assets/farm/models/item/pie.json", child.to_string());
    assert!(front(&import.model) == [BLUE; 4] && import.paths.contains(&parent));
}

#[test]
fn the_games_own_parents_have_stand_ins() {
    let column = read(
        &json!({"parent": "minecraft:block/cube_column", "textures": {"side": "farm:block/crust", "end": "farm:block/plum"}}),
    );
    assert_eq!((front(&column), quarters_seen(&column, Vec3::Y, Vec3::Z)), (QUARTERS, [BLUE; 4]));
    assert_near(
        size(&read(&json!({"parent": "block/slab", "textures": {"side": "farm:block/plum"}}))),
        [1.0, 0.5, 1.0],
    );
    let item = read(&json!({"parent": "item/handheld", "textures": {"layer0": "farm:block/crust"}}));
    assert_near(size(&item), [1.0, 1.0, 0.0625]);
    assert_eq!(front(&item), QUARTERS);
}

#[test]
fn what_is_missing_is_named() {
    let import = Folder::new().read(PIE, block().to_string());
    assert_warns(&import, "farm:block/crust was not found");
    assert_eq!(front(&import.model), [PLAIN; 4]);
    assert_refused("pie.json", r#"{"parent": "farm:block/tart"}"#, "its parent farm:block/tart was not found");
    assert_refused(PIE, r#"{"parent": "farm:block/pie"}"#, "circle");
    let mut circle = block();
    circle["textures"]["all"] = "#side".into();
    assert_warns(&pack().read(PIE, circle.to_string()), "`#side` is not defined");
}
