//! Taking the driven slime's wobble out as keys on its model's own bones.
//!
//! The bones are fitted to the vertices as they are shown, from the roots down. So a bake holds whatever moved them: the
//! wobble, the model's own animation, and the easing of a loop.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine3A, EulerRot, Quat, Vec3, Vec4Swizzles};

use crate::figure::{Figure, Transform};
use crate::formats::{BoneKey, MeshFormat, ModelFormat, read_model};
use crate::limits::excerpt;
use crate::model::{Bone, LocalTransform, Model, Source, euler_rotation, turn_about};
use crate::scene::frame::{Frame, Geometry, Part};

/// A parent that has been scaled to less than this volume hides its children, wherever they are.
const VANISHED: f32 = 1e-9;

/// Refuses a model whose bones a format cannot name.
pub(super) fn check(source: &Source, format: MeshFormat) -> Result<()> {
    const WAY_OUT: &str = "export a .glb with capture.rig = \"bones\", which makes a skeleton if need be";
    let name = if source.is_cube() { "the cube".to_owned() } else { excerpt(&source.model) };
    ensure!(
        source.needs_reading(),
        "{name} has no file with bones to put the wobble on; choose a .bbmodel or a .geo.json as `slime.model`, or {WAY_OUT}"
    );
    let import = read_model(&source.model, None)?;
    let has_bones = import.model.corners.iter().any(|corner| corner.influences.strongest().is_some());
    match (import.format, format) {
        _ if !has_bones => bail!("{name} has no bones to put the wobble on; {WAY_OUT}"),
        (ModelFormat::Blockbench, _) | (ModelFormat::Bedrock, MeshFormat::BoneAnimation) => Ok(()),
        (ModelFormat::Bedrock, _) => {
            bail!("{name} is not a Blockbench project, so there is none to add to; export an .animation.json")
        }
        _ => bail!("the bones of {name} are not those of a Blockbench or a Bedrock model; {WAY_OUT}"),
    }
}

/// A vertex in the file's coordinates: at rest, and as it is shown.
type Pair = (Vec3, Vec3);

pub(super) struct Baker {
    pub(super) figure: Arc<Figure>,
    /// From the world to the file's coordinates.
    to_file: Affine3A,
    pub(super) frames: Vec<Vec<BoneKey>>,
    /// Over all frames, in pixels: the sum of the distances between baked and shown vertices, and how many those are.
    errors: (f64, usize),
}

impl Baker {
    /// `base` takes the model to where it would stand at the start.
    pub(super) fn new(figure: Arc<Figure>, base: Affine3A) -> Self {
        Self { to_file: (base * figure.model().placement).inverse(), figure, frames: Vec::new(), errors: (0.0, 0) }
    }

    pub(super) fn mean_error(&self) -> f64 {
        self.errors.0 / self.errors.1.max(1) as f64
    }

    pub(super) fn push(&mut self, frame: &Frame, lag: f32) -> Result<()> {
        let by_bone = self
            .vertices(frame, lag)
            .context("the script cuts, splits or replaces the slime, and bones cannot follow that")?;
        let (model, mut placed, mut keys) = (self.figure.model(), Vec::<Affine3A>::new(), Vec::new());
        for (number, bone) in model.bones.iter().enumerate() {
            let parent = bone.parent.map_or(Affine3A::IDENTITY, |parent| placed[parent]);
            let last = self.frames.last().map_or(BoneKey::REST, |keys| keys[number]);
            let key = match by_bone[number].as_slice() {
                _ if parent.matrix3.determinant().abs() < VANISHED => last,
                [] => fit(bone, parent, &descendants(model, &by_bone, number), last, false),
                own => fit(bone, parent, own, last, true),
            };
            let moved = *placed.push_mut(parent * local_matrix(bone, key)) * bone.rest.world.inverse();
            let misses =
                by_bone[number].iter().map(|&(rest, shown)| f64::from(moved.transform_point3(rest).distance(shown)));
            self.errors = (self.errors.0 + misses.sum::<f64>(), self.errors.1 + by_bone[number].len());
            keys.push(key);
        }
        self.frames.push(keys);
        Ok(())
    }

    /// For each bone, its vertices. There are none if the driven slime is no longer this figure.
    fn vertices(&self, frame: &Frame, lag: f32) -> Option<Vec<Vec<Pair>>> {
        let model = self.figure.model();
        let (mut by_bone, from_model) = (vec![Vec::new(); model.bones.len()], model.placement.inverse());
        for item in frame.items_of(Part::Slime).filter(|item| !frame.is_other_slime(item)) {
            let (figure, patch) = item.jelly.as_ref()?.patch.as_ref()?;
            let Geometry::Unwrapped(moving) = &item.geometry else { continue };
            (Arc::ptr_eq(figure.model(), model) && !figure.is_piece()).then_some(())?;
            let shown =
                moving.mesh.vertices.iter().zip(&moving.motion).map(|(own, motion)| own.position - motion.xyz() * lag);
            for (corner, at) in figure.patches[*patch].mesh.vertices.iter().zip(shown) {
                let pair = (
                    from_model.transform_point3(corner.position),
                    (self.to_file * item.placement).transform_point3(at),
                );
                corner.influences.strongest().into_iter().for_each(|bone| by_bone[bone].push(pair));
            }
        }
        Some(by_bone)
    }
}

/// A bone that has no vertices of its own follows all that hang from it.
fn descendants(model: &Model, by_bone: &[Vec<Pair>], bone: usize) -> Vec<Pair> {
    let below = (bone..by_bone.len()).filter(|&other| model.lineage(Some(other)).any(|own| own == bone));
    below.flat_map(|other| by_bone[other].iter().copied()).collect()
}

fn rest_degrees(bone: &Bone) -> Vec3 {
    if let LocalTransform::Euler { degrees, .. } = bone.rest.local { degrees } else { Vec3::ZERO }
}

fn local_matrix(bone: &Bone, key: BoneKey) -> Affine3A {
    let rotation = euler_rotation(rest_degrees(bone) + key.degrees);
    Affine3A::from_translation(key.position) * turn_about(bone.rest.local.pivot(), rotation, key.scale)
}

/// The key that takes the `vertices` nearest to where they are shown, within a parent that has been placed.
fn fit(bone: &Bone, parent: Affine3A, vertices: &[Pair], last: BoneKey, may_scale: bool) -> BoneKey {
    let (pivot, rest, unturned, within_parent) =
        (bone.rest.local.pivot(), rest_degrees(bone), bone.rest.world.inverse(), parent.inverse());
    let points = vertices.iter().map(|&(at_rest, shown)| {
        (1.0, unturned.transform_point3(at_rest) - pivot, within_parent.transform_point3(shown) - pivot)
    });
    match Transform::fit(points, euler_rotation(rest + last.degrees), may_scale) {
        Some(Transform { scale, rotation, translation }) => {
            BoneKey { position: translation, degrees: nearest_degrees(rotation, rest + last.degrees) - rest, scale }
        }
        None => BoneKey::REST,
    }
}

/// The angles of a rotation that are nearest to `earlier`, since players blend angles and not rotations.
fn nearest_degrees(rotation: Quat, earlier: Vec3) -> Vec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    let first = Vec3::new(x, y, z).map(f32::to_degrees);
    let unwound = |degrees: Vec3| degrees - ((degrees - earlier) / 360.0).round() * 360.0;
    let [first, second] = [first, Vec3::new(first.x + 180.0, 180.0 - first.y, first.z + 180.0)].map(unwound);
    if first.distance(earlier) <= second.distance(earlier) { first } else { second }
}
