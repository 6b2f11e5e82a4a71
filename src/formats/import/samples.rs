//! Other people's models, which are no part of the project. They are read from `../shared/imports/models`.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::read_model;
use super::tests::{assert_is_sound, posed, texel, volume};
use crate::model::{Animation, Model, Shelf};
use crate::physics::contact::Aabb;
use crate::world::World;
use crate::world::settings::Settings;

/// The size of each, along its file's own axes and in its own units, as other programs measured it.
const SIZES: [(&str, [f32; 3]); 27] = [
    ("bbmodel/butterfly.bbmodel", [5.2426, 3.1213, 4.0]),
    ("bbmodel/box_uv.bbmodel", [41.941, 16.0, 19.314]),
    ("bbmodel/female_template.bbmodel", [32.0, 31.907, 8.7853]),
    ("bbmodel/sword.bbmodel", [11.52, 1.8, 33.12]),
    ("bbmodel/knight.bbmodel", [15.469, 30.719, 41.334]),
    ("bedrock/robot.geo.json", [13.187, 27.891, 14.794]),
    ("bedrock/gremlin.geo.json", [19.681, 20.202, 21.933]),
    ("bedrock/campghost.geo.json", [8.0, 26.0, 8.0]),
    ("bedrock/gecko_armor.geo.json", [16.04, 39.52, 30.193]),
    ("java/assets/farmersdelight/models/block/cooking_pot.json", [16.0, 14.469, 12.0]),
    ("java/assets/farmersdelight/models/block/apple_pie.json", [12.0, 4.0, 12.0]),
    ("java/assets/farmersdelight/models/item/skillet.json", [14.0, 4.0, 26.0]),
    ("java/assets/farmersdelight/models/block/cabbages_stage7.json", [14.4, 16.0, 14.4]),
    ("vox/mob_bear.vox", [8.0, 17.0, 11.0]),
    ("vox/chr_beardo3.vox", [8.0, 8.0, 11.0]),
    ("vox/test_multiple_model_scene.vox", [106.0, 106.0, 16.0]),
    ("vox/axes.vox", [260.0, 265.0, 199.0]),
    ("gltf/Fox.glb", [25.185, 79.029, 154.72]),
    ("gltf/character.glb", [1.2, 1.1, 0.635]),
    ("gltf/female_template.glb", [32.0, 31.907, 8.7853]),
    ("gltf/cakeBirthday.glb", [0.6392, 0.36377, 0.6392]),
    ("gltf/BoxVertexColors.gltf", [1.0, 1.0, 1.0]),
    ("obj/food_burger.obj", [0.95, 0.8572, 0.95]),
    ("obj/chair_model.obj", [0.53102, 0.66376, 0.52673]),
    ("stl/teapot.stl", [63.17, 39.308, 29.481]),
    ("stl/angle_block.STL", [1.3386, 1.0, 1.352]),
    ("stl/multibody.stl", [0.63603, 1.0884, 0.33993]),
];
/// The samples that have something to warn of.
const WARNED: [&str; 2] = ["bedrock/campghost.geo.json", "obj/chair_model.obj"];
const PIXEL: f32 = 1.0 / 16.0;
/// The template is two blocks wide, and its GLB is scaled to one.
const GLB_SCALE: f32 = 2.0;

fn path(name: &str) -> String {
    format!("{}/../shared/imports/models/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn templates() -> [Model; 2] {
    ["bbmodel/female_template.bbmodel", "gltf/female_template.glb"]
        .map(|name| read_model(&path(name), None).unwrap().model)
}

#[test]
#[ignore = "needs ../shared/imports/models"]
fn every_sample_opens_at_its_measured_size() {
    for (name, expected) in SIZES {
        let import = read_model(&path(name), None).unwrap();
        let (model, expected) = (&import.model, Vec3::from(expected));
        assert_is_sound(model);
        let back = model.placement.inverse();
        let bounds = Aabb::around(model.corners.iter().map(|corner| back.transform_point3(corner.position)));
        let size = bounds.max - bounds.min;
        assert!(size.abs_diff_eq(expected, 1e-3 * expected.max_element()), "{name} is {size}");
        assert_eq!(import.warnings.len(), usize::from(WARNED.contains(&name)), "{:?}", import.warnings);
        assert!(name.contains("chair") || name.contains("cabbages") || volume(model) > 0.0, "{name} is inside out");
    }
}

/// For each corner of the export, the corners of the project that have its place, its bone and its texture coordinates.
fn counterparts(project: &Model, export: &Model) -> Vec<Vec<usize>> {
    let bone =
        |model: &Model, corner: usize| model.bones[usize::from(model.corners[corner].influences.bones[0])].name.clone();
    let of = |theirs: usize| {
        let is_alike = |&ours: &usize| {
            let (a, b) = (project.corners[ours], export.corners[theirs]);
            a.position.distance(b.position * GLB_SCALE) < 0.01 * PIXEL
                && a.uv.distance(b.uv) < 0.005
                && bone(project, ours) == bone(export, theirs)
        };
        (0..project.corners.len()).filter(is_alike).collect()
    };
    (0..export.corners.len()).map(of).collect()
}

#[test]
#[ignore = "needs ../shared/imports/models"]
fn a_project_matches_blockbenchs_export_at_rest() {
    let [project, export] = templates();
    assert_eq!(project.corners.len(), export.corners.len());
    for (corner, alike) in export.corners.iter().zip(counterparts(&project, &export)) {
        assert!(!alike.is_empty(), "nothing matches {corner:?}");
    }
    for (theirs, alike) in counterparts(&project, &export).iter().enumerate().step_by(3) {
        let middle = export.triangles()[theirs / 3].iter().map(|corner| corner.uv).sum::<Vec2>() / 3.0;
        let (ours, theirs) = (texel(&project, alike[0] / 3, middle), texel(&export, theirs / 3, middle));
        assert!(ours == theirs || ours[3] == 0 && theirs[3] == 0, "{ours:?} is not {theirs:?}");
    }
}

#[test]
#[ignore = "needs ../shared/imports/models"]
fn a_project_matches_blockbenchs_export_in_every_pose() {
    let [project, export] = templates();
    let counterparts = counterparts(&project, &export);
    assert_eq!((project.animations.len(), export.animations.len()), (5, 5));
    for (ours, theirs) in project.animations.iter().zip(&export.animations) {
        assert_eq!(ours.name, theirs.name);
        let (mut worst, mut farthest) = (0.0_f32, 0.0_f32);
        let densest = theirs.tracks.iter().max_by_key(|track| track.keys.len()).unwrap();
        for seconds in densest.keys.iter().map(|key| key.seconds) {
            let (our_places, their_places) = (posed(&project, ours, seconds), posed(&export, theirs, seconds));
            for ((corner, place), alike) in export.corners.iter().zip(their_places).zip(&counterparts) {
                if is_exact(&export, theirs, corner.influences.bones[0].into(), seconds) {
                    worst = worst.max(our_places[alike[0]].distance(place * GLB_SCALE));
                    farthest = farthest.max(corner.position.distance(place) * GLB_SCALE);
                }
            }
        }
        assert!(farthest > PIXEL && worst < 0.01 * PIXEL, "{} differs by {} pixels", ours.name, worst / PIXEL);
    }
}

/// The export joins samples of each curve with straight lines. So a bone is exact only at a time when it and all its
/// ancestors have a sample.
fn is_exact(export: &Model, animation: &Animation, bone: usize, seconds: f32) -> bool {
    let mut moving = animation.tracks.iter().filter(|track| track.bone == bone && track.keys.len() > 1);
    moving.all(|track| track.keys.iter().any(|key| (key.seconds - seconds).abs() < 1e-5))
        && export.bones[bone].parent.is_none_or(|parent| is_exact(export, animation, parent, seconds))
}

#[test]
#[ignore = "needs ../shared/imports/models"]
fn every_sample_lands_as_jelly_and_keeps_its_volume() {
    for (name, _) in SIZES {
        let mut settings = Settings::parse("scene = 'slime'\nscript = []\nslime.start.position = [0, 2, 0]").unwrap();
        settings.slime.model = path(name);
        let mut shelf = Shelf::default();
        shelf.insert(settings.slime.source(), Arc::new(read_model(&path(name), None).unwrap().model));
        let mut world = World::with_models(settings, shelf);
        let volume = world.slime().unwrap().volume();
        (0..120).for_each(|_| world.step());
        let slime = world.slime().unwrap();
        assert!(slime.figure().is_some() && slime.body().bounds().min.y.abs() < 4.0 * PIXEL, "{name} has not landed");
        assert!((slime.volume() / volume - 1.0).abs() < 0.05, "{name} has {} of {volume}", slime.volume());
    }
}
