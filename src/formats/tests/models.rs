use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Vec3, Vec4};
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, MinFilter, WrappingMode};

use super::*;
use crate::mesh::cuboid::{Side, push_cuboid};
use crate::mesh::{Mesh, Vertex};

fn material(name: &str, blend: Blend) -> Material {
    Material { name: name.into(), texture: RgbaImage::from_pixel(2, 2, Rgba([1, 2, 3, 4])), blend, glows: false }
}

fn cube(name: &str, material: Material) -> Model {
    let mut mesh = Mesh::default();
    push_cuboid(&mut mesh, Affine3A::from_translation(Vec3::new(0.1, 2.0, -3.0)), |_, at| at * 0.75);
    Model {
        name: name.into(),
        pieces: vec![Piece { mesh, material: Arc::new(material) }],
        motion: Motion::Still,
        rig: None,
    }
}

/// Two that share a material, an empty one, and a collapsed one with awkward names.
fn scene() -> Vec<Model> {
    let mut collapsed =
        cube("a b\nf 1 2 3", Material { glows: true, ..material("../x #y\nKd 0 0 0", Blend::Translucent) });
    collapsed.pieces[0].mesh.vertices.fill(Vertex::default());
    let cape = cube("cape", material("red", Blend::Cutout));
    vec![
        cape.clone(),
        Model { name: "empty".into(), pieces: Vec::new(), motion: Motion::Still, rig: None },
        cape,
        collapsed,
    ]
}

fn shared(models: &[Model]) -> Vec<Arc<Model>> {
    models.iter().cloned().map(Arc::new).collect()
}

fn write_obj(path: &Path, models: &[Model], guard: &Guard) -> Result<Vec<String>> {
    let mut writer = ObjWriter::new(Series::create(Destination::new(path, None), guard)?);
    writer.push(&shared(models))?;
    writer.finish()
}

fn lines<'a>(text: &'a str, keyword: &str) -> Vec<&'a str> {
    text.lines().filter_map(|line| line.strip_prefix(keyword)?.strip_prefix(' ')).collect()
}

#[test]
fn an_obj_keeps_its_vertices_and_names_only_plain_files_that_exist() {
    let folder = tempfile::tempdir().unwrap();
    let models = scene();
    write_obj(&folder.path().join("ma scène.OBJ"), &models, &Guard::default()).unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let obj = read("ma scène.OBJ");
    assert_eq!(lines(&obj, "o"), ["cape", "empty", "cape_2", "a_b_f_1_2_3"]);

    let numbers = |line: &str| Vec::from_iter(line.split(' ').map(|number| number.parse::<f32>().unwrap()));
    let [positions, uvs, normals] =
        ["v", "vt", "vn"].map(|key| Vec::from_iter(lines(&obj, key).into_iter().map(numbers)));
    let corners = Vec::from_iter(lines(&obj, "f").into_iter().flat_map(|face| face.split(' ')));
    let pieces = models.iter().flat_map(|model| &model.pieces);
    let expected = pieces.flat_map(|piece| piece.mesh.indices.iter().map(|&i| piece.mesh.vertices[i as usize]));
    // Two cubes share each corner among three faces, and the third is squashed to a point.
    assert_eq!((positions.len(), uvs.len(), corners.len()), (8 + 8 + 1, 3 * 24, 3 * 36));
    for (corner, vertex) in corners.iter().zip(expected) {
        let at = Vec::from_iter(corner.split('/').map(|index| index.parse::<usize>().unwrap() - 1));
        assert_eq!(positions[at[0]], vertex.position.to_array());
        assert_eq!(uvs[at[1]], [vertex.uv.x, 1.0 - vertex.uv.y]);
        assert!(Vec3::from_slice(&normals[at[2]]).is_normalized());
    }

    let mtl = read(lines(&obj, "mtllib")[0]);
    assert!(lines(&obj, "usemtl").iter().all(|name| lines(&mtl, "newmtl").contains(name)));
    assert_eq!((lines(&mtl, "Kd"), lines(&mtl, "map_Ke").len()), (vec!["1 1 1"; 2], 1));
    for name in [lines(&mtl, "map_Kd"), lines(&mtl, "map_d")].concat() {
        assert!(!name.contains([' ', '/', '#']) && folder.path().join(name).is_file());
    }
    assert_eq!(file_names(folder.path()).len(), 6);
}

#[test]
fn an_obj_has_the_same_opacity_by_every_way_of_reading_it() {
    let texture = RgbaImage::from_fn(4, 1, |x, _| Rgba([200, 100, 50, [0, 100, 180, 255][x as usize]]));
    for (blend, expected) in [(Blend::Cutout, [0, 0, 255, 255]), (Blend::Translucent, [0, 100, 180, 255])] {
        let (folder, model) =
            (tempfile::tempdir().unwrap(), cube("a", Material { texture: texture.clone(), ..material("b", blend) }));
        write_obj(&folder.path().join("a.obj"), &[model], &Guard::default()).unwrap();
        let mtl = fs::read_to_string(folder.path().join("a.mtl")).unwrap();
        let [colours, opacities] =
            ["map_Kd", "map_d"].map(|key| image::open(folder.path().join(lines(&mtl, key)[0])).unwrap());
        assert_eq!(colours.to_rgb8().into_raw(), [200, 100, 50].repeat(4));
        let (colours, luminance, opacities) = (colours.into_rgba8(), opacities.to_luma8(), opacities.into_rgba8());
        let across = [0, 1, 2, 3].map(|x| (x, 0));
        let in_three_js = across.map(|at| (u32::from(colours[at][3]) * u32::from(opacities[at][1]) / 255) as u8);
        let in_blender = across.map(|at| opacities[at][3]);
        assert_eq!([in_three_js, in_blender, across.map(|at| luminance[at][0])], [expected; 3], "{blend:?}");
    }
}

fn through_glb(models: &[Model]) -> gltf::Gltf {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.glb");
    write_glb(&path, &shared(models)).unwrap();
    gltf::Gltf::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn a_glb_keeps_its_vertices_and_has_unit_tangents_across_its_normals() {
    let models = scene();
    let glb = through_glb(&models);
    assert_eq!((glb.nodes().len(), glb.meshes().len(), glb.materials().len()), (4, 3, 2));
    assert!(glb.nodes().filter_map(|node| node.name()).eq(["cape", "empty", "cape_2", "a_b_f_1_2_3"]));
    for (node, model) in glb.nodes().zip(&models).filter(|(node, _)| node.mesh().is_some()) {
        let primitive = node.mesh().unwrap().primitives().next().unwrap();
        let reader = primitive.reader(|_| glb.blob.as_deref());
        assert!(reader.read_indices().unwrap().into_u32().eq(model.pieces[0].mesh.indices.iter().copied()));
        assert!(
            reader.read_positions().unwrap().eq(model.pieces[0].mesh.vertices.iter().map(|v| v.position.to_array()))
        );
        assert!(
            reader.read_tex_coords(0).unwrap().into_f32().eq(model.pieces[0]
                .mesh
                .vertices
                .iter()
                .map(|v| v.uv.to_array()))
        );
        for (normal, tangent) in reader.read_normals().unwrap().zip(reader.read_tangents().unwrap()) {
            let (normal, tangent) = (Vec3::from(normal), Vec3::from_slice(&tangent));
            assert!(normal.is_normalized() && tangent.is_normalized() && normal.dot(tangent).abs() < 1e-6);
        }
    }
    assert!(glb.materials().map(|material| material.alpha_mode()).eq([AlphaMode::Mask, AlphaMode::Blend]));
    let sampler = glb.samplers().next().unwrap();
    assert_eq!((sampler.mag_filter(), sampler.min_filter()), (Some(MagFilter::Nearest), Some(MinFilter::Nearest)));
    assert_eq!(sampler.wrap_s(), WrappingMode::Repeat);
}

#[test]
fn tangents_point_across_the_image_and_bitangents_up_it() {
    let glb = through_glb(&[cube("cube", material("red", Blend::Opaque))]);
    let primitive = glb.meshes().next().unwrap().primitives().next().unwrap();
    let tangents = primitive.reader(|_| glb.blob.as_deref()).read_tangents().unwrap().map(Vec4::from);
    for (side, tangent) in Side::ALL.into_iter().zip(tangents.step_by(4)) {
        let along = |direction| side.point(direction) - side.point(glam::Vec2::ZERO);
        assert!(tangent.truncate().abs_diff_eq(along(glam::Vec2::X), 1e-6), "{side:?}");
        assert!((side.normal().cross(tangent.truncate()) * tangent.w).abs_diff_eq(along(glam::Vec2::NEG_Y), 1e-6));
    }
}

#[test]
fn nothing_at_all_is_a_valid_file_and_a_broken_mesh_is_not_written() {
    assert_eq!(through_glb(&[]).meshes().len(), 0);
    assert_eq!(through_glb(&scene()[1..2]).buffers().len(), 0);
    let folder = tempfile::tempdir().unwrap();
    write_obj(&folder.path().join("empty.obj"), &[], &Guard::default()).unwrap();
    let mut models = scene();
    models[0].pieces[0].mesh.vertices[0].position.x = f32::NAN;
    assert!(write_obj(&folder.path().join("broken.obj"), &models, &Guard::default()).is_err());
    assert!(write_glb(&folder.path().join("broken.glb"), &shared(&models)).is_err());
    assert_eq!(file_names(folder.path()), ["empty.mtl", "empty.obj"]);
}

#[test]
fn boxes_that_touch_are_welded_each_to_itself_alone() {
    let points = |gap: f32| {
        let mut model = Model { motion: Motion::Bending, ..cube("pair", material("red", Blend::Opaque)) };
        push_cuboid(&mut model.pieces[0].mesh, Affine3A::from_translation(Vec3::new(1.1 + gap, 2.0, -3.0)), |_, at| at);
        weld::Weld::by_seams(&model).points
    };
    assert_eq!(points(0.0), points(0.3));
    assert_eq!(points(0.0).into_iter().max(), Some(15));
}

#[test]
fn numbered_files_that_are_given_up_change_nothing() {
    let (folder, guard) = (tempfile::tempdir().unwrap(), Guard::default());
    fs::write(folder.path().join("hop_0000.obj"), "old").unwrap();
    let destination = Destination::new(&folder.path().join("hop.obj"), Some(3));
    let mut writer = ObjWriter::new(Series::create(destination, &guard).unwrap());
    (0..2).for_each(|_| writer.push(&shared(&scene())).unwrap());
    drop(writer);
    assert_eq!(file_names(folder.path()), ["hop_0000.obj"]);
    assert_eq!(fs::read(folder.path().join("hop_0000.obj")).unwrap(), b"old");
}
