//! Animated GLB files, played by the rules of glTF.

use glam::{Affine3A, Quat, Vec3};
use gltf::animation::{Interpolation, Property, util::ReadOutputs};

use crate::{Folder, refusal, text};

struct Glb(gltf::Gltf);

impl Glb {
    fn export(arguments: &str) -> Self {
        let folder = Folder::new();
        folder.run(&format!("export {arguments} -o out.glb"));
        Self(gltf::Gltf::from_slice(&folder.read("out.glb")).expect("a GLB"))
    }

    fn node(&self, name: &str) -> gltf::Node<'_> {
        self.0.nodes().find(|node| node.name() == Some(name)).unwrap_or_else(|| panic!("there is no {name}"))
    }

    fn channels(&self) -> impl Iterator<Item = gltf::animation::Channel<'_>> {
        self.0.animations().flat_map(|animation| animation.channels())
    }

    fn duration(&self) -> f32 {
        let times = self.channels().filter_map(|channel| channel.reader(|_| self.0.blob.as_deref()).read_inputs());
        times.flatten().fold(0.0, f32::max)
    }

    /// The value of a node's property, if that is animated.
    fn sample(&self, node: &gltf::Node, property: Property, time: f32) -> Option<Vec<f32>> {
        let is_it = |channel: &gltf::animation::Channel| {
            channel.target().node().index() == node.index() && channel.target().property() == property
        };
        let channel = self.channels().find(is_it)?;
        let reader = channel.reader(|_| self.0.blob.as_deref());
        let times = Vec::from_iter(reader.read_inputs()?);
        let values: Vec<f32> = match reader.read_outputs()? {
            ReadOutputs::Translations(values) | ReadOutputs::Scales(values) => values.flatten().collect(),
            ReadOutputs::Rotations(values) => values.into_f32().flatten().collect(),
            ReadOutputs::MorphTargetWeights(values) => values.into_f32().collect(),
        };
        let keys = Vec::from_iter(values.chunks(values.len() / times.len()));
        let from = times.partition_point(|&key| key <= time).max(1) - 1;
        let share = match times.get(from + 1).filter(|_| channel.sampler().interpolation() == Interpolation::Linear) {
            Some(next) => ((time - times[from]) / (next - times[from])).max(0.0),
            None => return Some(keys[from].to_vec()),
        };
        Some(keys[from].iter().zip(keys[from + 1]).map(|(from, to)| from + (to - from) * share).collect())
    }

    /// The corners of every triangle that is seen under the node of this name.
    fn corners(&self, name: &str, time: f32) -> Vec<Vec3> {
        self.corners_under(&self.node(name), Affine3A::IDENTITY, time)
    }

    fn corners_under(&self, node: &gltf::Node, parent: Affine3A, time: f32) -> Vec<Vec3> {
        let (translation, rotation, scale) = node.transform().decomposed();
        let value = |property, still: &[f32]| self.sample(node, property, time).unwrap_or(still.to_vec());
        let scale = Vec3::from_slice(&value(Property::Scale, &scale));
        // Godot 3 blends between the keys of a transform even where they step, so a scale must never hide anything.
        assert_eq!(scale, Vec3::ONE);
        let rotation = Quat::from_slice(&value(Property::Rotation, &rotation)).normalize();
        let translation = Vec3::from_slice(&value(Property::Translation, &translation));
        let transform = parent * Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        let (weights, mut corners) = (value(Property::MorphTargetWeights, &[]), Vec::new());
        assert!(weights.iter().filter(|&&weight| weight != 0.0).count() <= 2);
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let reader = primitive.reader(|_| self.0.blob.as_deref());
            let mut positions = Vec::from_iter(reader.read_positions().expect("positions").map(Vec3::from));
            assert!(primitive.morph_targets().len() <= 64);
            let mut has_normals = true;
            for ((offsets, normals, _), weight) in
                reader.read_morph_targets().zip(&weights).filter(|(_, weight)| **weight != 0.0)
            {
                has_normals &= normals.is_some();
                positions
                    .iter_mut()
                    .zip(offsets.expect("positions"))
                    .for_each(|(own, offset)| *own += Vec3::from(offset) * weight);
            }
            if positions.iter().all(|&position| position == Vec3::ZERO) {
                continue;
            }
            assert!(has_normals, "{:?} is neither whole nor hidden at {time} s", node.name());
            let indices = reader.read_indices().expect("indices").into_u32();
            corners.extend(indices.map(|index| transform.transform_point3(positions[index as usize])));
        }
        corners.extend(node.children().flat_map(|child| self.corners_under(&child, transform, time)));
        corners
    }
}

/// How far the farthest pair of corners is apart.
fn gap(one: &[Vec3], other: &[Vec3]) -> f32 {
    assert!(one.len() == other.len() && !one.is_empty(), "{} corners and {}", one.len(), other.len());
    one.iter().zip(other).map(|(one, &other)| one.distance(other)).fold(0.0, f32::max)
}

fn middle(corners: &[Vec3]) -> Vec3 {
    corners.iter().sum::<Vec3>() / corners.len() as f32
}

#[test]
fn each_frame_is_the_still_export_of_its_tick() {
    let moving = Glb::export("playground --ticks 10 --seconds 1 --fps 4");
    assert_eq!((moving.0.animations().len(), moving.duration()), (1, 1.0));
    for (time, ticks) in [(0.0, 10), (0.5, 40), (1.0, 70)] {
        let still = Glb::export(&format!("playground --ticks {ticks}"));
        for name in ["slime_shell", "slime_core", "cape", "liquid", "liquid_3", "lamp", "tank_stand", "blocks", "glass"]
        {
            assert!(gap(&moving.corners(name, time), &still.corners(name, 0.0)) < 1e-4, "{name} at {time} s");
        }
        // The limbs come in another order.
        let limbs = moving.corners("player", time);
        assert!(still.corners("player", 0.0).iter().all(|corner| limbs.iter().any(|own| own.distance(*corner) < 1e-4)));
    }
    assert!(moving.node("body").children().filter_map(|limb| limb.name()).eq(["head", "right_arm", "left_arm"]));
    assert!(moving.channels().all(|channel| channel.target().node().name() != Some("blocks")));
}

#[test]
fn a_long_take_goes_on_unbroken_from_one_mesh_to_the_next() {
    let (long, short) = (
        Glb::export("cape --part cape --seconds 2.2 --fps 60"),
        Glb::export("cape --part cape --ticks 120 --seconds 0.2 --fps 60"),
    );
    let runs = long.node("cape").children().filter_map(|run| run.name());
    assert!(runs.eq(["cape_0000", "cape_0063", "cape_0126"]));
    for ticks in [5.0, 5.5, 5.9, 6.0, 6.5, 7.0] {
        assert!(
            gap(&long.corners("cape", (120.0 + ticks) / 60.0), &short.corners("cape", ticks / 60.0)) < 1e-3,
            "{ticks}"
        );
    }
}

#[test]
fn a_liquid_has_one_whole_shape_at_any_time_and_at_rest() {
    let moving = Glb::export("tank --part liquid --seconds 0.5 --fps 10 --set tank.speed=4");
    for frame in 0..5_u8 {
        let still = Glb::export(&format!("tank --part liquid --set tank.speed=4 --ticks {}", 6 * frame));
        for share in [0.001, 0.5, 0.9995] {
            let time = (f32::from(frame) + share) / 10.0;
            assert!(gap(&moving.corners("liquid", time), &still.corners("liquid", 0.0)) < 1e-6, "at {time} s");
        }
    }
    let hidden_at_rest = moving.node("liquid").children().map(|turn| turn.mesh().unwrap().weights().unwrap()[0]);
    assert!(hidden_at_rest.eq([0.0, 1.0, 1.0, 1.0, 1.0, 1.0]));
}

#[test]
fn the_player_can_come_and_go_in_the_middle_of_a_take() {
    let script = r#"{ tick = 20, set = { "stage.player" = true } }, { tick = 50, set = { "stage.player" = false } }"#;
    let moving = Glb::export(&format!("slime --set 'script=[{script}]' --seconds 1 --fps 4"));
    assert_eq!([0.3, 0.5, 0.9, 1.0].map(|time| moving.corners("player", time).is_empty()), [true, false, false, true]);
}

#[test]
fn a_loop_lasts_a_whole_number_of_frames_and_says_how_many() {
    let hop = r#"slime --part slime --set 'script=[{ tick = 0, hold = ["jump"] }]' --ticks 120 --seconds 1.2"#;
    for (scene, fps) in [(hop, 24.0), (hop, 7.5), ("tank --part liquid --seconds 1.1", 24.0)] {
        let folder = Folder::new();
        let output = folder.run(&format!("export {scene} --fps {fps} --set capture.seamless=true -o out.glb"));
        let frames = Glb(gltf::Gltf::from_slice(&folder.read("out.glb")).unwrap()).duration() * fps;
        assert!((frames - frames.round()).abs() < 1e-4, "{scene} is {frames} frames long");
        assert!(text(&output.stdout).contains(&format!("is {} frames long", frames.round())), "{output:?}");
    }
}

#[test]
fn a_slime_can_change_its_mesh_and_go_in_the_middle_of_a_take() {
    let script = r#"--set 'script=[{ tick = 20, set = { "slime.lattice" = 5 } }, { tick = 50, set = { "stage.slime" = false } }]'"#;
    let (moving, still) = (
        Glb::export(&format!("slime {script} --seconds 1 --fps 4")),
        Glb::export(&format!("slime {script} --ticks 45")),
    );
    assert!(gap(&moving.corners("slime_shell", 0.75), &still.corners("slime_shell", 0.0)) < 1e-4);
    assert!(moving.corners("slime_shell", 0.25).len() > still.corners("slime_shell", 0.0).len());
    assert!(moving.corners("slime_shell", 1.0).is_empty());
}

#[test]
fn slimes_come_and_go_as_they_spawn_split_and_merge() {
    let actions = r#"{ tick = 8, action = "spawn", to = [2, 1, 0] }, { tick = 20, action = "split" }, { tick = 50, action = "merge" }"#;
    let scene = format!("slime --set slime.lattice=5 --set 'script=[{actions}]'");
    let moving = Glb::export(&format!("{scene} --part slime --seconds 3 --fps 4"));
    let seen = |glb: &Glb, time: f32| {
        let roots = glb.0.scenes().flat_map(|scene| scene.nodes());
        let mut meshes = Vec::from_iter(roots.map(|node| glb.corners_under(&node, Affine3A::IDENTITY, time)));
        meshes.retain(|corners| !corners.is_empty());
        meshes
    };
    for (ticks, slime_count) in [(0, 1), (15, 2), (45, 9), (180, 1)] {
        let shown = seen(&moving, ticks as f32 / 60.0);
        let still = seen(&Glb::export(&format!("{scene} --part slime --ticks {ticks}")), 0.0);
        assert_eq!([shown.len(), still.len()], [2 * slime_count; 2], "at tick {ticks}");
        let is_shown = |mesh: &Vec<Vec3>| shown.iter().any(|own| own.len() == mesh.len() && gap(own, mesh) < 1e-4);
        assert!(still.iter().all(is_shown), "at tick {ticks}");
    }
}

#[test]
fn each_cape_stays_with_its_own_wearer() {
    let scene = r#"playground --set slime.caped=true --set 'script=[{ tick = 0, hold = ["forward"] }]' --ticks 40"#;
    for driven in ["slime", "player"] {
        let glb = Glb::export(&format!("{scene} --set control={driven} --in-place"));
        for [wearer, cape] in [["slime_shell", "slime_cape"], ["player", "cape"]] {
            let apart = middle(&glb.corners(wearer, 0.0)).distance(middle(&glb.corners(cape, 0.0)));
            assert!(apart < 1.0, "{cape} is {apart} from {wearer} while the {driven} is driven");
        }
    }
}

#[test]
fn a_loop_in_place_stays_over_the_origin_and_ends_as_it_began() {
    for (scene, controls, names) in [
        ("cape", r#""forward", "sprint""#, ["player", "cape"]),
        ("cape --set player.speed=1.7", r#""forward""#, ["player", "cape"]),
        ("slime", r#""forward", "jump""#, ["slime_shell", "slime_core"]),
        ("slime --set slime.caped=true", r#""forward", "jump""#, ["slime_shell", "slime_cape"]),
    ] {
        let script =
            format!("--set stage.ground=meadow --set 'script=[{{ tick = 0, hold = [{controls}] }}]' --ticks 120");
        let glb = Glb::export(&format!("{scene} {script} --seconds 1.2 --in-place --set capture.seamless=true"));
        for name in names {
            let at = |step: u8| glb.corners(name, glb.duration() * f32::from(step) / 11.0);
            assert!(
                gap(&at(0), &at(11)) < 1e-4 && (1..11).any(|step| gap(&at(0), &at(step)) > 0.1),
                "{name} of {scene}"
            );
            let reach = if name.ends_with("cape") { 1.0 } else { 0.12 };
            assert!((0..11).all(|step| middle(&at(step)).with_y(0.0).length() < reach), "{name} of {scene}");
        }
    }
}

#[test]
fn a_single_hop_keeps_its_height_when_it_is_made_to_loop() {
    let [plain, looped] = [false, true]
        .map(|seamless| Glb::export(&format!("slime --part slime --seconds 3 --set capture.seamless={seamless}")));
    let peak =
        |glb: &Glb| (0..30).map(|step| middle(&glb.corners("slime_shell", step as f32 * 0.04)).y).fold(0.0, f32::max);
    assert!(peak(&plain) > 1.0 && (peak(&looped) - peak(&plain)).abs() < 0.1, "{} and {}", peak(&looped), peak(&plain));
    assert!(gap(&looped.corners("slime_shell", 0.0), &looped.corners("slime_shell", looped.duration())) < 1e-4);
}

#[test]
fn a_slow_hop_on_the_moon_loops_however_short_a_loop_is_asked_for() {
    let hopping = r#"--set physics.gravity=0.17 --set 'script=[{ tick = 0, hold = ["jump"] }]' --ticks 120"#;
    let glb = Glb::export(&format!("slime --part slime {hopping} --seconds 0.5 --fps 4 --set capture.seamless=true"));
    let at = |share: f32| glb.corners("slime_shell", share * glb.duration());
    assert!(gap(&at(0.0), &at(1.0)) < 1e-4 && gap(&at(0.0), &at(0.7)) > 2.0, "{} s", glb.duration());
}

#[test]
fn the_pool_is_a_mesh_for_each_frame() {
    let pool = "pool --part pool --set pool.resolution=6";
    let moving = Glb::export(&format!("{pool} --seconds 0.2 --fps 10"));
    assert!(moving.node("pool").children().filter_map(|turn| turn.name()).eq(["pool_0000", "pool_0001", "pool_0002"]));
    let still = Glb::export(&format!("{pool} --ticks 6"));
    assert!(gap(&moving.corners("pool", 0.1), &still.corners("pool", 0.0)) < 1e-4);
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    let folder = Folder::new();
    assert!(refusal(&mut folder.command("export tank --seconds 1 --in-place -o a.glb")).contains("--in-place"));
    assert!(refusal(&mut folder.command("export tank --fps 10 -o a.glb")).contains("needs --seconds"));
    assert!(refusal(&mut folder.command("export tank --seconds -1 -o a.glb")).contains("--seconds"));
}

#[test]
fn a_part_that_the_scene_lacks_is_refused_before_any_tick_unless_its_script_brings_it() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("tank --part slime -o a.glb", "this scene has no slime"),
        ("slime --part liquid -o a.zip", "this scene has no liquid"),
        ("tank -o a.zip", "needs --part liquid"),
        ("tank --in-place -o a.obj", "--in-place"),
    ] {
        // This much work would never end.
        let message = refusal(&mut folder.command(&format!("export {arguments} --ticks 999999999999")));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    for (entry, part) in
        [(r#"set = { "stage.slime" = true }"#, "slime"), (r#"action = "pour", to = [0, 3, 0]"#, "pool")]
    {
        folder.run(&format!("export tank --set 'script=[{{ tick = 2, {entry} }}]' --ticks 9 --part {part} -o a.glb"));
    }
}
