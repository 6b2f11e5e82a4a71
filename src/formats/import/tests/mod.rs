//! Each test writes its own small files, and looks at the model as a viewer would.

mod bbmodel;
mod bedrock;
mod blockstates;
mod fuzz;
mod gltf;
mod java;
mod meshes;
mod voxels;

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use base64::Engine;
use glam::{Vec2, Vec3};
use image::{ImageFormat, Rgba, RgbaImage};
use tempfile::TempDir;

use super::paints::MOST_PAINTS;
use super::{Import, ModelFormat, is_model, read_model};
use crate::model::{Animation, BUILT_IN, Corner, Model, Paint, Picture};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];
/// The quarters of the test picture, in reading order.
const QUARTERS: [[u8; 4]; 4] = [RED, GREEN, BLUE, WHITE];
const PLAIN: [u8; 4] = [200, 196, 208, 255];

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn try_read(&self, name: &str, bytes: impl AsRef<[u8]>) -> anyhow::Result<Import> {
        read_model(self.write(name, bytes).to_str().unwrap(), None).inspect(|import| assert_is_sound(&import.model))
    }

    fn read(&self, name: &str, bytes: impl AsRef<[u8]>) -> Import {
        self.try_read(name, bytes).unwrap()
    }
}

/// Reads a file that needs no other, and gives no warning.
#[track_caller]
fn model(name: &str, bytes: impl AsRef<[u8]>) -> Model {
    let import = Folder::new().read(name, bytes);
    assert_eq!(import.warnings, [""; 0]);
    import.model
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = format!("{:#}", Folder::new().try_read(name, bytes).map(|_| ()).unwrap_err());
    assert!(message.contains(name) && message.contains(cause), "{message}");
}

#[track_caller]
fn assert_warns(import: &Import, cause: &str) {
    assert!(matches!(&import.warnings[..], [only] if only.contains(cause)), "{:?}", import.warnings);
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-3), "{found} is not {expected:?}");
}

fn encoded(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn png(width: u32, texels: &[[u8; 4]]) -> Vec<u8> {
    encoded(&RgbaImage::from_fn(width, texels.len() as u32 / width, |x, y| Rgba(texels[(y * width + x) as usize])))
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

fn size(model: &Model) -> Vec3 {
    model.bounds().max - model.bounds().min
}

/// It is negative for a closed surface that is inside out.
pub(super) fn volume(model: &Model) -> f32 {
    model.triangles().iter().map(|[a, b, c]| a.position.dot(b.position.cross(c.position)) / 6.0).sum()
}

fn picture(model: &Model, paint: usize) -> &Picture {
    let Some(Paint::Picture(picture)) = model.paints.get(paint) else { panic!("paint {paint} is not a picture") };
    picture
}

pub(super) fn texel(model: &Model, triangle: usize, uv: Vec2) -> [u8; 4] {
    let picture = picture(model, model.triangle_paints[triangle].into());
    let at = (uv.fract_gl() * glam::uvec2(picture.width, picture.height).as_vec2()).as_uvec2();
    picture.texels[(at.y * picture.width + at.x) as usize]
}

/// The colour that is seen at `point` by looking at the model from the side `from`.
#[track_caller]
fn colour_seen(model: &Model, from: Vec3, point: Vec3) -> [u8; 4] {
    let hit = |(index, [a, b, c]): (usize, &[Corner; 3])| {
        let axes = glam::Mat3::from_cols(b.position - a.position, c.position - a.position, -from);
        let at = (axes.determinant() < -1e-9).then(|| axes.inverse() * (point - a.position))?;
        let uv = a.uv + (b.uv - a.uv) * at.x + (c.uv - a.uv) * at.y;
        (at.x.min(at.y) >= -1e-5 && at.x + at.y <= 1.0 + 1e-5).then_some((at.z, index, uv))
    };
    let nearest = model.triangles().iter().enumerate().filter_map(hit).max_by(|a, b| a.0.total_cmp(&b.0));
    let (_, triangle, uv) = nearest.expect("a triangle faces that way");
    texel(model, triangle, uv)
}

/// The colours in the four quarters of the model, in reading order, as seen from the side `from` with `up` at the top.
#[track_caller]
fn quarters_seen(model: &Model, from: Vec3, up: Vec3) -> [[u8; 4]; 4] {
    let point =
        |[right, high]: [f32; 2]| model.bounds().centre() + (up.cross(from) * right + up * high) * size(model) / 4.0;
    [[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(|quarter| colour_seen(model, from, point(quarter)))
}

#[track_caller]
fn front(model: &Model) -> [[u8; 4]; 4] {
    quarters_seen(model, Vec3::Z, Vec3::Y)
}

/// Where each corner is at a moment of an animation.
pub(super) fn posed(model: &Model, animation: &Animation, seconds: f32) -> Vec<Vec3> {
    let mut pose = Vec::new();
    model.pose(animation, seconds, &mut pose);
    let place = |corner: &Corner| {
        let shifts = corner
            .influences
            .iter()
            .map(|(bone, weight)| (pose[bone].transform_point3(corner.position) - corner.position) * weight);
        corner.position + shifts.sum::<Vec3>()
    };
    model.corners.iter().map(place).collect()
}

/// Where the first animation takes a point that follows a bone, with both points in the file's coordinates.
fn moved(model: &Model, bone: usize, seconds: f32, point: [f32; 3]) -> Vec3 {
    let mut pose = Vec::new();
    model.pose(&model.animations[0], seconds, &mut pose);
    (model.placement.inverse() * pose[bone] * model.placement).transform_point3(point.into())
}

/// Everything that the documentation of `Model` promises.
pub(super) fn assert_is_sound(model: &Model) {
    let bounds = model.bounds();
    assert!(bounds.centre().with_y(bounds.min.y).length() < 0.01 * size(model).max_element(), "{bounds:?}");
    assert_eq!(model.corners.len(), 3 * model.triangle_paints.len());
    assert!(model.paints.len() <= MOST_PAINTS);
    assert!(model.triangle_paints.iter().all(|&paint| usize::from(paint) < model.paints.len()));
    for picture in (0..model.paints.len()).map(|paint| picture(model, paint)) {
        assert!(!picture.texels.is_empty() && picture.texels.len() == (picture.width * picture.height) as usize);
    }
    for corner in &model.corners {
        assert!(corner.position.is_finite() && corner.uv.is_finite() && corner.normal.is_normalized(), "{corner:?}");
        let total: f32 = corner.influences.weights.iter().sum();
        assert!(total == 0.0 || (total - 1.0).abs() < 1e-4, "{corner:?}");
        assert!(corner.influences.iter().all(|(bone, _)| bone < model.bones.len()));
    }
    for (index, bone) in model.bones.iter().enumerate() {
        assert!(bone.pivot.is_finite() && bone.parent.is_none_or(|parent| parent < index));
    }
    let mut pose = Vec::new();
    for animation in &model.animations {
        assert!(animation.length.is_finite() && animation.length >= 0.0);
        for share in [0.0, 0.3, 1.0] {
            model.pose(animation, share * animation.length, &mut pose);
            assert!(pose.len() == model.bones.len() && pose.iter().all(|matrix| matrix.is_finite()));
        }
    }
}

#[test]
fn the_built_in_models_are_whole_and_their_animations_loop() {
    let expected: [&[&str]; 5] = [&["idle", "hop"], &["walk"], &["waddle", "flap"], &["wave", "walk"], &[]];
    for (name, animations) in BUILT_IN.into_iter().zip(expected) {
        let Import { model, warnings, paths, format } = read_model(name, None).unwrap();
        assert_is_sound(&model);
        assert_eq!((warnings.len(), paths.len(), format), (0, 0, ModelFormat::Blockbench), "{name}");
        assert!((0.8..=1.9).contains(&size(&model).max_element()) && model.bones.len() > 4, "{name}");
        assert!(model.animations.iter().map(|animation| animation.name.as_str()).eq(animations.iter().copied()));
        for animation in &model.animations {
            let [start, middle, end] = [0.0, 0.3, 1.0].map(|share| posed(&model, animation, share * animation.length));
            let gap = |other: &[Vec3]| start.iter().zip(other).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
            assert!(
                gap(&end) < 1e-4 && gap(&middle) > 0.05 && animation.skipped.is_empty(),
                "{name} {}",
                animation.name
            );
        }
    }
}

#[test]
fn a_pose_reuses_its_buffer_and_has_the_same_bits_everywhere() {
    let model = read_model("bunny", None).unwrap().model;
    let mut pose = Vec::new();
    model.pose(&model.animations[0], 0.0, &mut pose);
    let buffer = (pose.as_ptr(), pose.capacity());
    model.pose(&model.animations[1], 0.37, &mut pose);
    assert_eq!((pose.as_ptr(), pose.capacity()), buffer);
    let positions = model.corners.iter().flat_map(|corner| corner.position.to_array());
    let numbers = positions.chain(pose.iter().flat_map(|matrix| matrix.to_cols_array()));
    let hash = numbers.fold(0_u32, |hash, number| hash.wrapping_mul(31).wrapping_add((number + 0.0).to_bits()));
    assert_eq!(hash, 1_042_647_022);
}

#[test]
fn models_go_by_their_extension_in_any_case() {
    let is = |name: &str| is_model(name.as_ref());
    assert!(is("a.BBModel") && is("a.geo.json") && is("a.STL"));
    assert!(!is("a.png") && !is("obj") && !is("a.toml"));
}

#[test]
fn a_file_that_is_no_model_is_refused_with_the_cause() {
    for name in ["a.bbmodel", "a.json", "a.vox", "a.glb", "a.gltf", "a.obj", "a.stl", "a.png"] {
        assert_refused(name, "", "empty");
        assert_refused(name, b"PK\x03\x04....", "compressed as a zip");
        assert_refused(name, "version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    }
    assert_refused("a.bbmodel", "<lz>abc", "compressed");
    assert_refused("a.bbmodel", "{\n\"meta\": {", "not valid JSON");
    assert_refused("a.json", "[".repeat(100_000), "not valid JSON");
    assert_refused("a.json", r#"{"animations": {}}"#, "only animations");
    assert_refused("a.json", "[1]", "not a Blockbench, Bedrock or Java model");
    assert_refused("a.fbx", "x", "bunny, piglet");
    assert!(format!("{:#}", read_model("absent.obj", None).unwrap_err()).contains("absent.obj: there is no such file"));
}

#[test]
fn a_file_past_a_limit_is_refused_before_it_is_parsed() {
    assert_refused("a.json", format!("[{}", "0,".repeat(4_000_001)), "more values than the limit");
    let folder = Folder::new();
    let path = folder.path("vast.stl");
    fs::File::create(&path).unwrap().set_len(257 << 20).unwrap();
    assert!(format!("{:#}", read_model(path.to_str().unwrap(), None).unwrap_err()).contains("the limit is 256 MiB"));
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let json = serde_json::to_string_pretty(&bbmodel::project("4.5")).unwrap();
    let commented = json.replacen('{', "// Mine\n{ /* all mine */", 1);
    let files = [
        ("a.bbmodel", &json, &commented),
        ("a.obj", &meshes::TETRAHEDRON.to_owned(), &meshes::TETRAHEDRON.replace('\n', " # note\n")),
    ];
    let stl = meshes::text_stl(&meshes::tetrahedron());
    for (name, clean, loose) in files.into_iter().chain([("a.stl", &stl, &stl.to_uppercase())]) {
        let marked = format!("\u{feff}{}", loose.replace('\n', "\r\n"));
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.into_bytes(), little, big, clean.replace('\n', "\r").into_bytes()] {
            assert_eq!(model(name, bytes).corners, model(name, clean).corners, "{name}");
        }
    }
}
