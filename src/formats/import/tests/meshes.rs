//! OBJ and STL files.

use super::*;

pub(super) const TETRAHEDRON: &str = "v 0 0 0\nv 4 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf -3 -2 -1\n";
pub(super) const SQUARE: &str = "mtllib my paints.mtl\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n\
    vn 0 0 1\nusemtl\tskin\nf 1/1/1 2/2/1 \\\n 3/3/1 4/4/1\n";

pub(super) fn tetrahedron() -> Vec<[Vec3; 3]> {
    let [o, x, y, z] = [Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 2.0, Vec3::Z];
    vec![[o, y, x], [o, x, z], [o, z, y], [x, y, z]]
}

/// Each triangle is a solid of its own.
pub(super) fn text_stl(triangles: &[[Vec3; 3]]) -> String {
    let solid = |triangle: &[Vec3; 3]| {
        let vertices = triangle.map(|point| format!("  vertex {:e} {} {}\n", point.x, point.y, point.z)).concat();
        format!("solid part\nfacet normal 0 0 0\n outer loop\n{vertices} endloop\nendfacet\nendsolid part\n")
    };
    triangles.iter().map(solid).collect()
}

/// Its title begins as a text file does.
pub(super) fn binary_stl(triangles: &[[Vec3; 3]]) -> Vec<u8> {
    let mut bytes = [format!("{:80}", "solid").as_bytes(), &(triangles.len() as u32).to_le_bytes()].concat();
    for &[a, b, c] in triangles {
        bytes.extend([Vec3::ZERO, a, b, c].iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).chain([0; 2]));
    }
    bytes
}

#[test]
fn an_obj_keeps_its_axes_and_an_stl_has_z_up() {
    let (obj, stl) = (model("a.obj", TETRAHEDRON), model("a.STL", binary_stl(&tetrahedron())));
    assert_near(obj.corners[0].position, [-0.5, 0.0, -0.125]);
    assert_near(size(&obj), [1.0, 0.5, 0.25]);
    assert_near(stl.corners[0].position, [-0.5, 0.0, 0.25]);
    assert_near(size(&stl), [1.0, 0.25, 0.5]);
    assert_eq!(model("a.stl", text_stl(&tetrahedron())).corners, stl.corners);
    let exported = model("a.obj", format!("# Made in Blockbench 5.0\n{TETRAHEDRON}"));
    assert_near(exported.corners[0].position, [0.5, 0.0, 0.125]);
}

#[test]
fn a_closed_shell_is_turned_right_side_out() {
    for flipped in 0..16 {
        let mut triangles = tetrahedron();
        (0..4).filter(|index| flipped >> index & 1 == 1).for_each(|index| triangles[index].reverse());
        let model = model("a.stl", binary_stl(&triangles));
        let centre = model.corners.iter().map(|corner| corner.position).sum::<Vec3>() / 12.0;
        assert!(model.corners.iter().all(|corner| corner.normal.dot(corner.position - centre) > 0.0), "{flipped}");
    }
    let cavity = tetrahedron().into_iter().map(|[a, b, c]| [c, b, a].map(|point| point / 2.0 + 0.01));
    let hollow = model("a.stl", binary_stl(&tetrahedron().into_iter().chain(cavity).collect::<Vec<_>>()));
    assert!((volume(&hollow) * 48.0 - 0.875).abs() < 1e-4);
}

#[test]
fn normals_are_smoothed_only_across_gentle_angles() {
    let roof = |drop: f32| {
        model("a.obj", format!("v 0 0 0\nv 0 0 1\nv 1 {0} 0\nv -1 {0} 0\nf 1 2 3\nf 1 4 2\nf 1 1 2\n", -drop))
    };
    assert_eq!(roof(0.2).triangles().len(), 2);
    assert_near(roof(0.2).corners[0].normal, [0.0, 1.0, 0.0]);
    assert_near(roof(0.75).corners[0].normal, [0.6, 0.8, 0.0]);
}

#[test]
fn a_concave_polygon_is_covered_and_no_more() {
    let arrow = model("a.obj", "v 0 0 0\nv 2 3 0\nv 4 0 0\nv 2 4 0\nf 1 2 3 4\n");
    let areas =
        arrow.triangles().iter().map(|[a, b, c]| (b.position - a.position).cross(c.position - a.position).z * 8.0);
    assert_eq!(areas.collect::<Vec<_>>(), [1.0, 1.0]);
}

#[test]
fn a_material_gives_a_texture_or_a_colour_and_a_missing_one_a_warning() {
    let folder = Folder::new();
    let missing = folder.read("a.obj", SQUARE);
    assert_warns(&missing, "my paints.mtl was not found");
    assert_eq!(front(&missing.model), [PLAIN; 4]);
    folder.write("my paints.mtl", "newmtl skin\nillum odd\nKd 0 1 0\nmap_Kd -bm 1 -s 1 1 1 C:\\art\\my skin.png\n");
    let coloured = folder.read("a.obj", SQUARE);
    assert_warns(&coloured, "my skin.png was not found");
    assert_eq!(front(&coloured.model), [GREEN; 4]);
    let texture = folder.write("textures/my skin.png", png(2, &QUARTERS));
    let textured = folder.read("a.obj", SQUARE);
    assert!(front(&textured.model) == QUARTERS && textured.warnings.is_empty() && textured.paths.contains(&texture));
}

#[test]
fn each_corner_keeps_its_vertex_colour() {
    let model = model("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n");
    assert_eq!(model.triangles()[0].map(|corner| texel(&model, 0, corner.uv)), [RED, GREEN, BLUE]);
}

#[test]
fn a_broken_mesh_is_refused_with_its_line() {
    assert_refused("a.obj", "v 0 0 0\n\nv 1 x 0\n", "line 3 cannot be read");
    for face in ["f 1 2 9", "f 1 2 0", "f -9 1 2", "f 1/-3 2/1 3/1"] {
        assert_refused("a.obj", format!("{TETRAHEDRON}vt 0 0\n{face}"), "line 10 names a vertex");
    }
    assert_refused("a.obj", TETRAHEDRON.replace("v 4", "v nan"), "not a number");
    assert_refused("a.obj", "hello", "no visible faces");
    assert_refused("a.obj", format!("v 0 0 0\nf {}", "1 ".repeat(1_000_003)), "more triangles than the limit");
    let (text, binary) = (text_stl(&tetrahedron()), binary_stl(&tetrahedron()));
    assert_refused("a.stl", &binary[..binary.len() - 1], "3 of its 4 triangles");
    assert_refused("a.stl", &text[..text.len() - 20], "partly saved");
    assert_refused("a.stl", text.replace("4e0", "four"), "line 6 is not a vertex");
    assert_refused("a.stl", "hello", "not an STL file");
}
