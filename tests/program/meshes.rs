use std::collections::BTreeMap;

use glam::Vec3;

use crate::{Folder, text};

/// An exported OBJ file, read back.
struct Obj {
    objects: Vec<String>,
    positions: Vec<Vec3>,
    uvs: Vec<f32>,
    triangles: Vec<[usize; 3]>,
}

impl Obj {
    fn export(arguments: &str) -> Self {
        let folder = Folder::new();
        folder.run(&format!("export {arguments} -o out.obj"));
        Self::read(&folder, "out.obj")
    }

    fn read(folder: &Folder, name: &str) -> Self {
        let source = text(&folder.read(name));
        let rows = |kind: &'static str| {
            source
                .lines()
                .filter_map(move |line| line.strip_prefix(kind))
                .map(|rest| rest.split(' ').collect::<Vec<_>>())
        };
        let corner = |corner: &str| {
            corner.split('/').next().and_then(|index| index.parse::<usize>().ok()).expect("an index") - 1
        };
        Self {
            objects: rows("o ").map(|words| words.concat()).collect(),
            positions: rows("v ")
                .map(|words| Vec3::from([0, 1, 2].map(|axis| words[axis].parse().expect("a number"))))
                .collect(),
            uvs: rows("vt ").flatten().map(|word| word.parse().expect("a number")).collect(),
            triangles: rows("f ").map(|words| [0, 1, 2].map(|index| corner(words[index]))).collect(),
        }
    }

    fn sum(&self, term: impl Fn([Vec3; 3]) -> f32) -> f32 {
        self.triangles.iter().map(|triangle| term(triangle.map(|index| self.positions[index]))).sum()
    }

    fn volume(&self) -> f32 {
        self.sum(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
    }

    /// Whether every edge is used once each way.
    fn is_closed(&self) -> bool {
        let mut uses = BTreeMap::new();
        self.triangles
            .iter()
            .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
            .for_each(|edge| *uses.entry(edge).or_insert(0) += 1);
        uses.iter().all(|(&(a, b), &count)| count == 1 && uses.get(&(b, a)) == Some(&1))
    }
}

#[test]
fn the_liquid_is_a_closed_ball_in_the_unit_cube() {
    let ball = "--set 'tank.blobs=[{ position = [0.5, 0.4, 0.6], radius = 0.3 }]' --set tank.grid=48";
    let [voxel, greedy, smooth] = ["voxel", "greedy", "smooth"]
        .map(|mesher| Obj::export(&format!("tank --part liquid {ball} --set tank.mesher={mesher}")));
    for mesh in [&voxel, &greedy, &smooth] {
        assert!((mesh.volume() / (4.0 / 3.0 * std::f32::consts::PI * 0.027) - 1.0).abs() < 0.02, "{}", mesh.volume());
        let [least, greatest] = [f32::min, f32::max].map(|pick| mesh.uvs.iter().copied().reduce(pick).unwrap());
        assert!((0.08..0.2).contains(&least) && (0.8..0.92).contains(&greatest), "UVs from {least} to {greatest}");
    }
    assert!(voxel.is_closed() && smooth.is_closed() && greedy.triangles.len() < voxel.triangles.len());
    assert!(smooth.positions.iter().all(|position| (position.distance(Vec3::new(0.5, 0.4, 0.6)) - 0.3).abs() < 0.002));
}

#[test]
fn the_lamp_is_one_sheet_facing_forward_in_the_unit_square() {
    let lamp = Obj::export("lamp --part lamp --set 'lamp.blobs=[{ position = [0.3, 0.6], radius = 0.25 }]'");
    assert!(
        lamp.positions.iter().all(|position| position.z == 0.0 && position.distance(Vec3::new(0.3, 0.6, 0.0)) < 0.252)
    );
    assert!((lamp.sum(|[a, b, c]| (b - a).cross(c - a).z / 2.0) / (std::f32::consts::PI * 0.0625) - 1.0).abs() < 0.01);
}

#[test]
fn a_volume_with_two_textures_is_one_closed_object() {
    for mesher in ["smooth", "voxel"] {
        let ball =
            Obj::export(&format!("volume --part volume --set volume.size=[20,20,20] --set volume.mesher={mesher}"));
        assert!(ball.objects == ["volume"] && ball.is_closed() && ball.volume() > 0.0, "{mesher}: {:?}", ball.objects);
    }
}

#[test]
fn characters_are_exported_where_they_stand() {
    let slime = Obj::export("slime --part slime --set 'slime.start.position=[2, 3, 1]'");
    let corners = [Vec3::min, Vec3::max].map(|pick| slime.positions.iter().copied().reduce(pick).unwrap());
    assert!(
        corners[0].distance(Vec3::new(1.5, 2.5, 0.5)) < 1e-3 && corners[1].distance(Vec3::new(2.5, 3.5, 1.5)) < 1e-3,
        "{corners:?}"
    );
    assert_eq!(slime.objects, ["slime_shell", "slime_core"]);
    assert!((Obj::export("cape --part cape").volume() * 16.0 * 16.0 * 16.0 / 160.0 - 1.0).abs() < 0.05);
}

#[test]
fn a_whole_scene_has_every_part_by_name_in_both_formats() {
    let folder = Folder::new();
    folder.run("export playground -o garden.GLB");
    let glb = gltf::Gltf::from_slice(&folder.read("garden.GLB")).unwrap();
    let names: Vec<_> = glb.nodes().filter_map(|node| node.name()).collect();
    assert_eq!(names, Obj::export("playground").objects);
    for name in
        ["liquid", "liquid_2", "liquid_3", "lamp", "slime_shell", "slime_core", "player", "cape", "glass", "blocks"]
    {
        assert!(names.contains(&name), "{name} is not among {names:?}");
    }
    let park = Obj::export("playground --set stage.ground=park").objects;
    assert!(park.iter().any(|name| name == "walls") && park.iter().all(|name| !name.starts_with("blocks")), "{park:?}");
    let material = |name| glb.materials().find(|material| material.name() == Some(name)).unwrap().index().unwrap();
    let json: serde_json::Value =
        serde_json::from_slice(&gltf::Glb::from_slice(&folder.read("garden.GLB")).unwrap().json).unwrap();
    for (name, refracts) in [("slime", true), ("fluid", true), ("lava", false), ("glass", false)] {
        let extensions = &json["materials"][material(name)]["extensions"];
        assert_eq!(
            ["KHR_materials_transmission", "KHR_materials_volume"].map(|key| extensions[key].is_object()),
            [refracts; 2],
            "{name}"
        );
    }
    assert!(json.get("extensionsRequired").is_none());
}

#[test]
fn a_slime_and_a_cape_keep_their_vertices_in_every_frame_and_stay_closed() {
    for part in ["slime --part slime", "cape --part cape", "cape --part cape --set cape.style=blocky"] {
        let folder = Folder::new();
        folder.run(&format!("export {part} --seconds 1 --fps 4 -o hop.obj"));
        let frames = [0, 1, 2, 3].map(|frame| Obj::read(&folder, &format!("hop_000{frame}.obj")));
        assert!(frames[0].is_closed() && !folder.path("hop_0004.obj").exists(), "{part}");
        for frame in &frames[1..] {
            assert!(
                frame.triangles == frames[0].triangles && frame.positions.len() == frames[0].positions.len(),
                "{part}"
            );
        }
        let alone = Obj::export(&format!("{part} --ticks 45"));
        assert!(alone.triangles == frames[3].triangles && alone.positions == frames[3].positions, "{part}");
    }
}

#[test]
fn a_tank_without_its_stand_is_one_block_with_one_texture_across_it() {
    let tank = Obj::export("tank --set tank.stand=false --set tank.fill=1");
    assert_eq!(tank.objects, ["glass", "liquid"]);
    let corners = [Vec3::min, Vec3::max].map(|pick| tank.positions.iter().copied().reduce(pick).unwrap());
    assert!(corners[0].length() < 0.01 && corners[1].distance(Vec3::ONE) < 0.01, "{corners:?}");
}
