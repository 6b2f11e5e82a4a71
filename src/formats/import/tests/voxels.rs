//! MagicaVoxel files and extruded pictures.

use super::*;

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn chunk(name: &str, content: &[u8], children: &[u8]) -> Vec<u8> {
    [name.as_bytes(), &words(&[content.len() as u32, children.len() as u32]), content, children].concat()
}

fn dictionary(entries: &[(&str, &str)]) -> Vec<u8> {
    let texts = entries.iter().flat_map(|&(key, value)| [key, value]);
    let bytes = texts.flat_map(|text| [words(&[text.len() as u32]), text.into()].concat());
    words(&[entries.len() as u32]).into_iter().chain(bytes).collect()
}

/// A file with one model, whose colours 1 to 4 are those of the test picture.
fn file(size: [u32; 3], voxels: &[[u8; 4]], scene: &[u8]) -> Vec<u8> {
    let voxels = [&words(&[voxels.len() as u32]), voxels.as_flattened()].concat();
    let palette = QUARTERS.repeat(64);
    let model =
        [chunk("SIZE", &words(&size), &[]), chunk("XYZI", &voxels, &[]), chunk("RGBA", palette.as_flattened(), &[])];
    [b"VOX ", &words(&[150])[..], &chunk("MAIN", &[], &[&model.concat(), scene].concat())].concat()
}

/// A group that places the one model once with each frame. A placement with `_hidden` among its keys is hidden.
fn scene(frames: &[&[(&str, &str)]]) -> Vec<u8> {
    let count = frames.len() as u32;
    let transform = |id: u32, child: u32, frame: &[(&str, &str)]| {
        chunk(
            "nTRN",
            &[words(&[id]), dictionary(frame), words(&[child, u32::MAX, 0, 1]), dictionary(frame)].concat(),
            &[],
        )
    };
    let mut bytes = transform(0, 1, &[]);
    bytes.extend(chunk("nGRP", &words(&[1, 0, count].into_iter().chain(2..2 + count).collect::<Vec<_>>()), &[]));
    bytes.extend((2..).zip(frames).flat_map(|(id, frame)| transform(id, 2 + count, frame)));
    bytes.extend(chunk("nSHP", &words(&[2 + count, 0, 1, 0, 0]), &[]));
    bytes
}

/// A red and a green voxel, which are placed again above, turned half way round, and once more where they are hidden.
pub(super) fn placed_twice() -> Vec<u8> {
    let frames: [&[_]; 3] = [&[], &[("_t", "0 1 1"), ("_r", "52")], &[("_t", "9 9 9"), ("_hidden", "1")]];
    file([2, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 2]], &scene(&frames))
}

#[test]
fn z_is_up_and_the_front_is_negative_y() {
    let voxels = [[3, 0, 1, 1], [4, 0, 1, 2], [3, 0, 0, 3], [4, 0, 0, 4], [3, 1, 0, 1]];
    let model = model("a.vox", file([9; 3], &voxels, &[]));
    assert_eq!((front(&model), model.paints.len()), (QUARTERS, 1));
    assert!((volume(&model) - 5.0 / 8.0).abs() < 1e-5);
}

#[test]
fn only_exposed_faces_are_kept_and_they_are_merged() {
    let voxels: Vec<_> =
        (0..2000_u32).map(|at| [at % 20, at / 20 % 10, at / 200, 1].map(|value| value as u8)).collect();
    let model = model("a.vox", file([20, 10, 10], &voxels, &[]));
    assert_near(size(&model), [1.0, 0.5, 0.5]);
    assert_eq!(model.triangles().len(), 12);
}

#[test]
fn the_scene_places_turns_and_hides_models() {
    let model = model("a.vox", placed_twice());
    assert_near(size(&model), [1.0, 1.0, 0.5]);
    assert_eq!(front(&model), [GREEN, RED, RED, GREEN]);
}

#[test]
fn a_broken_or_vast_scene_is_refused() {
    let (whole, one) = (placed_twice(), [[0, 0, 0, 1]]);
    assert_refused("a.vox", &whole[..whole.len() - 5], "partly saved");
    assert_refused("a.vox", "not voxels", "not a MagicaVoxel file");
    assert_refused("a.vox", file([1; 3], &[], &[]), "no visible faces");
    assert_refused("a.vox", file([1; 3], &one, &scene(&[&[("_r", "0")]])), "`0` is not a rotation");
    assert_refused("a.vox", file([1; 3], &one, &chunk("nGRP", &words(&[0, 0, 2, 0, 0]), &[])), "circle");
    assert_refused("a.vox", file([1; 3], &one, &chunk("MAIN", &[], &chunk("MAIN", &[], &[]))), "damaged");
    assert_refused("a.vox", file([1; 3], &one.repeat(10_000), &scene(&[&[][..]; 2001])), "more voxels than the limit");
}

#[test]
fn a_picture_is_extruded_around_its_solid_texels() {
    let square = model("a.png", png(2, &QUARTERS));
    assert_near(size(&square), [1.0, 1.0, 0.0625]);
    assert_eq!((front(&square), square.triangles().len()), (QUARTERS, 12));
    assert_eq!(quarters_seen(&square, Vec3::X, Vec3::Y), [GREEN, GREEN, WHITE, WHITE]);
    let notched = model("a.png", png(2, &[RED, [0; 4], BLUE, WHITE]));
    assert!((volume(&notched) * 16.0 - 0.75).abs() < 1e-5);
    assert_eq!(quarters_seen(&notched, Vec3::X, Vec3::Y), [RED, RED, WHITE, WHITE]);
    assert_refused("a.png", png(1, &[[0; 4]]), "wholly transparent");
}

#[test]
fn a_tall_picture_is_a_column_of_frames_only_with_an_mcmeta() {
    let (folder, tall) = (Folder::new(), png(1, &[RED, BLUE]));
    assert_near(size(&folder.read("a.png", &tall).model), [0.5, 1.0, 0.0625]);
    folder.write("a.png.mcmeta", r#"{"animation": {}}"#);
    assert_eq!(front(&folder.read("a.png", &tall).model), [RED; 4]);
}
