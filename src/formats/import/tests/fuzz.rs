//! Damaged files give an error or a sound model, and never a panic.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::{Value, json};

use super::*;

const ROUNDS: usize = 300;

fn mutate_bytes(bytes: &mut Vec<u8>, random: &mut Pcg32) {
    const SPLICES: [&[u8]; 8] =
        [b"\xff\xff\xff\xff", b"\0\0\0\0", b"\0\0\xc0\x7f", b"-", b"e38", b"\n", b"/", b"99999999999"];
    let at = random.random_range(0..bytes.len());
    let splice = SPLICES[random.random_range(0..SPLICES.len())];
    match random.random_range(0..8) {
        0 => bytes.truncate(at + 1),
        1 => drop(bytes.splice(at..at, splice.iter().copied())),
        2 | 3 => bytes[at..].iter_mut().zip(splice).for_each(|(byte, new)| *byte = *new),
        4 | 5 => bytes[at] = bytes[random.random_range(0..bytes.len())],
        _ => bytes[at] ^= 1 << random.random_range(0..8),
    }
}

/// Replaces or removes one value, most often a leaf, so that the file still parses.
fn mutate_tree(tree: &mut Value, random: &mut Pcg32) {
    let is_deeper = random.random_ratio(15, 16);
    match tree {
        Value::Array(items) if is_deeper && !items.is_empty() => {
            let index = random.random_range(0..items.len());
            mutate_tree(&mut items[index], random);
        }
        Value::Object(entries) if is_deeper && !entries.is_empty() => {
            let key = entries.keys().nth(random.random_range(0..entries.len())).unwrap().clone();
            if random.random_ratio(1, 16) {
                entries.remove(&key);
            } else {
                mutate_tree(&mut entries[&key], random);
            }
        }
        _ => {
            let values =
                json!([0, 1, 2, -1, 0.5, 1e-30, 1e11, -1e11, 1e39, u32::MAX, u64::MAX, "", "NaN", null, true, [], {}]);
            *tree = values[random.random_range(0..values.as_array().unwrap().len())].clone();
        }
    }
}

/// Reads `model` after each of many mutations of the file `name`. Some must be read and some not, or nothing was tried.
fn fuzz<T: Clone>(
    folder: &Folder,
    [name, model]: [&str; 2],
    seed: &T,
    mutate: fn(&mut T, &mut Pcg32),
    save: fn(T) -> Vec<u8>,
) {
    let (mut random, mut clean_count) = (Pcg32::seed_from_u64(1), 0);
    for _ in 0..ROUNDS {
        let mut file = seed.clone();
        (0..random.random_range(1..4)).for_each(|_| mutate(&mut file, &mut random));
        folder.write(name, save(file));
        if let Ok(import) = read_model(folder.path(model).to_str().unwrap(), None) {
            assert_is_sound(&import.model);
            clean_count += usize::from(import.warnings.is_empty());
        }
    }
    assert!(0 < clean_count && clean_count < ROUNDS, "{name} was read cleanly {clean_count} times");
    folder.write(name, save(seed.clone()));
}

#[test]
fn mutated_json_never_panics() {
    let folder = Folder::new();
    folder.write("frog.png", png(2, &QUARTERS));
    folder.write("crust.png", png(2, &QUARTERS));
    let key = |(time, kind): (usize, &str)| json!({"channel": "scale", "time": time, "interpolation": kind, "bezier_left_time": [-1, 0, 0], "data_points": [{"x": time}]});
    let mut project =
        bbmodel::animated("4.5", ["bezier", "step", "catmullrom", "linear"].into_iter().enumerate().map(key).collect());
    let mesh = json!({"type": "mesh", "vertices": {"a": [0, 0, 0], "b": [0, 9, 0], "c": [9, 9, 0], "d": [9, 0, 1]},
        "faces": {"f": {"vertices": ["a", "b", "d", "c"], "uv": {"a": [1, 1]}}}});
    project["elements"].as_array_mut().unwrap().push(mesh);
    let track = json!({"0": [0, 0, 0], "1": {"pre": [1, 2, 3], "post": 2, "lerp_mode": "catmullrom"}});
    let animation = json!({"animations": {"a": {"loop": true, "bones": {"arm": {"rotation": track, "scale": track}}}}});
    for (names, seed) in [
        (["a.bbmodel"; 2], project),
        (["frog.geo.json"; 2], bedrock::geometry(bedrock::bones())),
        (["frog.animation.json", "frog.geo.json"], animation),
        (["pie.json"; 2], java::block()),
        (["a.gltf"; 2], gltf::Gltf::skinned().embedded()),
    ] {
        fuzz(&folder, names, &seed, mutate_tree, |tree| tree.to_string().into_bytes());
    }
}

#[test]
fn mutated_bytes_never_panic() {
    let (folder, library) = (Folder::new(), "newmtl skin\nKd 1 0.5 0\nmap_Kd -o 1 2 -clamp on skin.png\n");
    folder.write("skin.png", png(2, &QUARTERS));
    folder.write("my paints.mtl", library);
    for (names, seed) in [
        (["a.obj"; 2], [meshes::SQUARE, meshes::TETRAHEDRON].concat().into_bytes()),
        (["my paints.mtl", "a.obj"], library.into()),
        (["a.stl"; 2], meshes::text_stl(&meshes::tetrahedron()).into_bytes()),
        (["a.stl"; 2], meshes::binary_stl(&meshes::tetrahedron())),
        (["a.vox"; 2], voxels::placed_twice()),
        (["a.glb"; 2], gltf::Gltf::skinned().glb()),
        (["a.png"; 2], png(2, &QUARTERS)),
    ] {
        fuzz(&folder, names, &seed, mutate_bytes, |bytes| bytes);
    }
}
