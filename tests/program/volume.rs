//! Volumes, from their files to their meshes.

use std::collections::HashMap;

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
