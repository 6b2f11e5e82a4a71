//! Volumes, from their files to their meshes.

use std::collections::HashMap;

use glam::{Mat3, Vec3};

use crate::{Folder, refusal, text};

/// A detached NRRD of 5 x 4 x 3 bytes, all 200 but for the two planes at the lowest x, in a folder of its own.
fn folder_with_scan() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("scans")).expect("the folder is writable");
    let header =
        "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 5 4 3\nspacings: 0.5 2 3\nencoding: raw\ndata file: box.raw\n";
    folder.write("scans/box.nhdr", header);
    std::fs::write(folder.path("scans/box.raw"), [0, 0, 200, 200, 200].repeat(12)).expect("the folder is writable");
    folder
}

fn numbers<T: std::str::FromStr>(obj: &str, kind: &str) -> Vec<Vec<T>> {
    let number = |word: &str| word.split('/').next()?.parse().ok();
    obj.lines()
        .filter_map(|line| line.strip_prefix(kind))
        .map(|line| line.split(' ').filter_map(number).collect())
        .collect()
}

#[test]
fn an_exported_volume_is_closed_and_lies_at_its_indices_times_the_spacing() {
    let folder = folder_with_scan();
    folder.write("scans/preset.toml", "scene = 'volume'\nvolume = { file = 'box.nhdr', threshold = 50 }");
    folder.run("export scans/preset.toml --part volume -o box.obj");
    let obj = text(&folder.read("box.obj"));
    let (vertices, faces) = (numbers::<f32>(&obj, "v "), numbers::<usize>(&obj, "f "));
    let extent = |axis: usize| {
        let along = || vertices.iter().map(|vertex| vertex[axis]);
        [along().fold(f32::MAX, f32::min), along().fold(f32::MIN, f32::max)]
    };
    assert_eq!([0, 1, 2].map(extent), [[0.625, 2.25], [-1.0, 7.0], [-1.5, 7.5]]);

    let mut sides: HashMap<_, i32> = HashMap::new();
    for (face, corner) in faces.iter().flat_map(|face| (0..3).map(move |corner| (face, corner))) {
        let [from, to] = [corner, (corner + 1) % 3].map(|corner| format!("{:?}", vertices[face[corner] - 1]));
        *sides.entry((from.clone(), to.clone())).or_default() += 1;
        *sides.entry((to, from)).or_default() -= 1;
    }
    assert!(sides.values().all(|&unmatched| unmatched == 0));
    assert_eq!(folder.json_lines("simulate scans/preset.toml")[0]["volume"]["triangles"], faces.len());
}

/// The vertices of an OBJ in thousandths, in an order that does not depend on the file's.
fn sorted_vertices(obj: &str) -> Vec<[i32; 3]> {
    let mut vertices: Vec<_> = numbers::<f32>(obj, "v ")
        .iter()
        .map(|vertex| [0, 1, 2].map(|axis| (vertex[axis] * 1000.0).round() as i32))
        .collect();
    vertices.sort_unstable();
    vertices.dedup();
    vertices
}

/// Positive when the triangles face outwards.
fn enclosed_volume(obj: &str) -> f32 {
    let vertices = numbers::<f32>(obj, "v ");
    let corners = |face: &Vec<usize>| [0, 1, 2].map(|corner| Vec3::from_slice(&vertices[face[corner] - 1]));
    numbers::<usize>(obj, "f ").iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Writes one lopsided object, in the patient's cube from 0 to 3, as a scanner with these axes would record it.
fn write_scan(folder: &Folder, space: &str, to_file: Vec3, axes: Mat3) {
    const OBJECT: [[f32; 3]; 5] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let origin = 1.5 - axes * Vec3::splat(1.5);
    let is_inside = |at: usize| {
        let index = Vec3::from([at % 4, at / 4 % 4, at / 16].map(|along| along as f32));
        OBJECT.contains(&(origin + axes * index).to_array())
    };
    let [x, y, z, origin] = [axes.x_axis, axes.y_axis, axes.z_axis, origin + Vec3::new(10.0, 20.0, 30.0)]
        .map(|vector| (vector * to_file).to_array().map(|along| along.to_string()).join(","));
    let samples: Vec<_> = (0..64).map(|at| if is_inside(at) { "1" } else { "0" }).collect();
    let geometry = format!("space: {space}\nspace directions: ({x}) ({y}) ({z})\nspace origin: ({origin})");
    let header = format!("NRRD0005\ntype: uint8\ndimension: 3\nsizes: 4 4 4\n{geometry}\nencoding: text");
    folder.write("scan.nrrd", &format!("{header}\n\n{}", samples.join(" ")));
}

#[test]
fn one_object_stands_and_exports_alike_however_its_file_is_oriented() {
    let (folder, [x, y, z]) = (Folder::new(), Vec3::AXES);
    let export = |arguments: &str| {
        folder.run(&format!("export volume --set volume.file=scan.nrrd {arguments} -o scan.obj"));
        text(&folder.read("scan.obj"))
    };
    write_scan(&folder, "left-posterior-superior", Vec3::ONE, Mat3::IDENTITY);
    let [scene, grid, file] = ["", "--part volume", "--part volume --set volume.space=file"].map(export);
    let (grid, file) = (sorted_vertices(&grid), sorted_vertices(&file));
    assert!(grid.contains(&[2500, 1000, 0]) && file.contains(&[12_500, 21_000, 30_000]));

    for (space, to_file, axes) in [
        ("LPS", Vec3::ONE, [x, -y, z]),
        ("LPS", Vec3::ONE, [x, y, -z]),
        ("LPS", Vec3::ONE, [-x, -y, -z]),
        ("LPS", Vec3::ONE, [y, -z, x]),
        ("LPS", Vec3::ONE, [x, z, y]),
        ("right-anterior-superior", Vec3::new(-1.0, -1.0, 1.0), [-x, -y, z]),
        ("left-anterior-superior", Vec3::new(1.0, -1.0, 1.0), [x, -y, z]),
    ] {
        write_scan(&folder, space, to_file, Mat3::from_cols(axes[0], axes[1], axes[2]));
        assert!(sorted_vertices(&export("")) == sorted_vertices(&scene), "{space} {axes:?}");
        let overlay = export("--part volume --set volume.space=file");
        let mut expected: Vec<_> =
            file.iter().map(|&at| (glam::IVec3::from(at) * to_file.as_ivec3()).to_array()).collect();
        expected.sort_unstable();
        assert_eq!(sorted_vertices(&overlay), expected, "{space} {axes:?}");
        assert!(enclosed_volume(&overlay) > 0.0 && enclosed_volume(&export("--part volume")) > 0.0, "{space} {axes:?}");
    }
    write_scan(&folder, "LPS", Vec3::ONE, Mat3::from_cols(x, -y, z));
    assert_eq!(sorted_vertices(&export("--part volume")), grid);
}

#[test]
fn a_command_tells_how_a_file_was_read_and_refuses_a_label_that_is_not_there() {
    let folder = Folder::new();
    let header =
        "NRRD0005\ntype: uint8\ndimension: 4\nsizes: 2 3 1 1\nkinds: list domain domain domain\nencoding: text";
    folder.write("layers.seg.nrrd", &format!("{header}\nSegment0_Name:=Liver\n\n1 0  0 0  0 2"));
    let simulate = |label: u32| {
        format!(
            "simulate volume --set volume.file=layers.seg.nrrd --set volume.mesher=voxel --set volume.label={label}"
        )
    };
    assert_eq!(
        [0, 1, 2].map(|label| folder.json_lines(&simulate(label))[0]["volume"]["triangles"].clone()),
        [24, 12, 12]
    );
    assert!(text(&folder.run(&simulate(0)).stderr).starts_with("warning: layers.seg.nrrd: its 2 layers are merged"));
    assert!(refusal(&mut folder.command(&simulate(3))).contains("its labels are 1, 2"));
}

#[test]
fn a_file_shows_without_a_threshold_and_a_bad_one_is_refused() {
    let folder = folder_with_scan();
    let tick = &folder.json_lines("simulate volume --set volume.file=scans/box.nhdr --set volume.mesher=greedy")[0];
    assert_eq!(tick["volume"]["triangles"], 12);
    folder.write("scans/box.raw", "short");
    let message = refusal(&mut folder.command("simulate volume --set volume.file=scans/box.nhdr"));
    assert!(["volume.file", "box.raw", "truncated"].iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn scripted_strokes_give_the_same_state_on_any_number_of_threads() {
    let folder = Folder::new();
    let script = "[{ tick = 0, action = 'carve', to = [0, 3.9, 0] }, { tick = 1, action = 'undo' }]";
    folder.write("strokes.toml", &format!("scene = 'volume'\nscript = {script}"));
    let [one, three] =
        [1, 3].map(|n| folder.json_lines(&format!("simulate strokes.toml --ticks 2 --every 1 --threads {n}")));
    assert_eq!(one, three);
    for key in ["hash", "volume"] {
        assert!(one[0][key] != one[1][key] && one[0][key] == one[2][key], "{one:?}");
    }
}

#[test]
fn the_benchmark_times_a_stroke_against_a_rebuild() {
    let report = &Folder::new().json_lines("bench volume --ticks 1 --json")[0]["sculpting"];
    assert_eq!((report["side"].as_u64(), report["brush"].as_f64()), (Some(256), Some(16.0)));
    assert!(["stroke_ms", "rebuild_ms", "ratio"].iter().all(|key| report[key].as_f64() > Some(0.0)), "{report}");
}
