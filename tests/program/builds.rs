//! Builds, from a script of blocks to a file and back.

use crate::{Folder, refusal, text};

const WALL: &str = "scene = 'slime'
script = [
    { tick = 0, action = 'place', to = [2, 0, -1], block = 'Gold Block' },
    { tick = 0, action = 'extend', to = [5.9, 2, -0.5] },
    { tick = 0, action = 'place', to = [2, 3, -1], block = 'mod:odd_stairs[half=top,age=3]' },
    { tick = 0, action = 'break', to = [5, 0, -1] },
]";

fn with_wall() -> Folder {
    let folder = Folder::new();
    folder.write("wall.toml", WALL);
    folder.run("export wall.toml --ticks 1 --part blocks -o wall.schem");
    folder
}

#[test]
fn exported_blocks_open_as_a_stage_as_a_jelly_and_as_meshes() {
    let folder = with_wall();
    assert!(folder.json_lines("simulate wall.toml")[0].get("blocks").is_none());
    folder.run("export wall.schem -o wall.nbt");
    for scene in ["wall.schem", "cape --set stage.build=wall.nbt"] {
        let blocks = &folder.json_lines(&format!("simulate {scene} --state"))[0]["blocks"];
        let stairs = serde_json::json!({ "at": [-2, 3, 0], "block": "mod:odd_stairs[age=3,half=top]" });
        assert!(blocks["count"] == 12 && blocks["cells"].as_array().unwrap().contains(&stairs), "{blocks}");
    }
    let jelly = &folder.json_lines("simulate slime --set slime.model=wall.schem --set slime.size=0.5")[0];
    assert!(
        (jelly["slime"]["volume"].as_f64().unwrap() - 11.75 / 8.0).abs() < 0.05 && jelly.get("blocks").is_none(),
        "{jelly}"
    );

    folder.run("export wall.schem --part blocks -o wall.obj");
    let heights = text(&folder.read("wall.obj"))
        .lines()
        .filter_map(|line| line.strip_prefix("v ")?.split(' ').nth(1)?.parse().ok())
        .fold(0.0, f32::max);
    assert_eq!((heights, text(&folder.read("wall.mtl")).matches("map_Kd").count()), (4.0, 2));
    folder.run("export wall.schem -o scene.glb");
    let scene = gltf::Gltf::from_slice(&folder.read("scene.glb")).unwrap();
    assert!(scene.nodes().any(|node| node.name() == Some("blocks")));
}

#[test]
fn blocks_are_drawn_in_their_colours_at_both_qualities() {
    let folder = with_wall();
    for quality in ["low", "high"] {
        folder.run(&format!("render wall.schem --size 96x96 --set view.quality={quality} -o out.png"));
        let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
        let is_gold = |&&image::Rgb([red, green, blue]): &&image::Rgb<u8>| red > green && green / 2 > blue && red > 110;
        let share = picture.pixels().filter(is_gold).count() as f32 / (96.0 * 96.0);
        assert!((0.08..0.5).contains(&share), "{quality}: {share}");
    }
}

#[test]
fn a_wrong_request_is_refused_with_its_cause() {
    let folder = with_wall();
    folder.write("broken.litematic", "not really");
    for (arguments, cause) in [
        ("simulate broken.litematic", "broken.litematic: it is not NBT"),
        ("simulate slime --set stage.build=lost.schem", "lost.schem: there is no such file"),
        ("export slime --part blocks -o none.schem", "there are no blocks"),
        ("export wall.schem --part slime -o slime.schem", "no other --part"),
        ("export wall.schem -o wall.schem", "it is the scene's build"),
        ("export wall.schem -o wall.litematic", ".schem or .nbt or .toml"),
    ] {
        let message = refusal(&mut folder.command(arguments));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!(folder.names_in(""), ["broken.litematic", "wall.schem", "wall.toml"]);
}
