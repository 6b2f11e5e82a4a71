//! Java Edition block models.

use std::collections::HashSet;

use glam::{IVec3, Vec3};
use serde_json::Value;

use crate::{Folder, refusal, text};

fn json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).expect("JSON")
}

fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    (min.z..max.z).flat_map(move |z| (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec3::new(x, y, z))))
}

#[test]
fn a_ball_is_a_few_boxes_that_are_exactly_its_voxels_with_only_their_exposed_faces() {
    let (folder, centre) = (Folder::new(), Vec3::new(0.5, 0.25, 0.6));
    let ball = "--set 'tank.blobs=[{ position = [0.5, 0.25, 0.6], radius = 0.33 }]'";
    assert_eq!(text(&folder.run(&format!("export tank --part liquid {ball} -o ball.json")).stderr), "");
    let is_inside = |cell: &IVec3| ((cell.as_vec3() + 0.5) / 16.0).distance(centre) < 0.33;
    let voxels: HashSet<IVec3> = cells(IVec3::ZERO, IVec3::splat(16)).filter(is_inside).collect();

    let (model, mut covered) = (json(&folder, "ball.json"), HashSet::new());
    let elements = model["elements"].as_array().unwrap();
    for element in elements {
        let [from, to] = ["from", "to"].map(|key| serde_json::from_value::<IVec3>(element[key].clone()).unwrap());
        assert!(cells(from, to).all(|cell| covered.insert(cell)), "{element} overlaps another");
        let names = [["west", "east"], ["down", "up"], ["north", "south"]];
        for (name, normal) in
            names.into_iter().zip(IVec3::AXES).flat_map(|([back, front], axis)| [(back, -axis), (front, axis)])
        {
            let face = &element["faces"][name];
            assert_eq!(face.is_object(), cells(from, to).any(|cell| !voxels.contains(&(cell + normal))), "{element}");
            assert!(face["uv"].as_array().into_iter().flatten().all(|uv| uv.as_u64().is_some_and(|uv| uv <= 16)));
            assert_eq!(face["cullface"].is_string(), name == "down" && from.y == 0);
        }
    }
    assert!(
        covered == voxels && 8 * elements.len() < voxels.len(),
        "{} boxes for {} voxels",
        elements.len(),
        voxels.len()
    );
}

#[test]
fn the_whole_strip_goes_beside_it_under_a_name_that_the_game_allows() {
    let (folder, models) = (Folder::new(), "assets/demo/models/block");
    std::fs::create_dir_all(folder.path(models)).unwrap();
    folder.write(&format!("{models}/hot_goo.png.mcmeta"), "mine");
    for _ in 0..2 {
        folder.run(&format!("export tank --part liquid --set textures.fluid=lava -o '{models}/Hot Goo.json'"));
        assert_eq!(
            folder.names_in(models),
            ["Hot Goo.json", "hot_goo.png.mcmeta", "hot_goo_2.png", "hot_goo_2.png.mcmeta"]
        );
    }
    assert_eq!(json(&folder, &format!("{models}/Hot Goo.json"))["textures"]["liquid"], "demo:block/hot_goo_2");
    assert_eq!(image::image_dimensions(folder.path(&format!("{models}/hot_goo_2.png"))).unwrap(), (16, 512));
    let mcmeta = json(&folder, &format!("{models}/hot_goo_2.png.mcmeta"));
    assert_eq!(mcmeta, serde_json::json!({ "animation": { "frametime": 2, "interpolate": true } }));
}

#[test]
fn it_takes_the_chosen_namespace_and_glows_if_the_fluid_does() {
    let folder = Folder::new();
    folder.run("export tank --part liquid --set textures.fluid=lava --set capture.namespace=my_mod -o лава.json");
    assert_eq!(folder.names_in(""), ["lava.png", "lava.png.mcmeta", "лава.json"]);
    let model = json(&folder, "лава.json");
    assert_eq!(model["textures"]["liquid"], "my_mod:block/lava");
    assert_eq!(model["elements"][0]["light_emission"], 15);
}

#[test]
fn only_the_liquid_can_be_one_and_a_grid_that_cuts_pixels_is_pointed_out() {
    let folder = Folder::new();
    assert!(refusal(&mut folder.command("export tank -o a.json")).contains("--part liquid"));
    assert!(
        text(&folder.run("export tank --part liquid --set tank.grid=12 -o a.json").stderr)
            .contains("cut through pixels")
    );
}
