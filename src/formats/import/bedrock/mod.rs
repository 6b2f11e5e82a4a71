//! The `.geo.json` of Bedrock and GeckoLib, in the layouts of 1.8 and 1.12.
//!
//! The file mirrors X. It is brought into Blockbench's coordinates as it is read, and so are its animations.

mod animation;
mod pack;

use std::collections::HashMap;

use anyhow::{Context, Result};
use glam::{Affine3A, Vec2, Vec3};
use serde::Deserialize;
use serde_json::Value;

use super::cube::{Cube, Face, Texture, box_uv, uv_size};
use super::draft::{Draft, Space};
use super::files::Files;
use super::hierarchy::parents_first;
use super::json::{self, Number, Pair, Switch, Triple};
use super::keyframes::bedrock_signs;
use super::limits::{MOST_BONES, check_count};
use crate::blocks::Direction;
use crate::limits::excerpt;
use crate::model::{Channel, LocalTransform, euler_rotation, turn_about};

const LIST_KEY: &str = "minecraft:geometry";
const NAME_PREFIX: &str = "geometry.";
const DEFAULT_UV_SIZE: Vec2 = Vec2::splat(64.0);
/// A geometry inherits through at most this many others, which also ends a circle.
const MOST_ANCESTORS: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Geometry {
    description: Description,
    texturewidth: Option<Number>,
    textureheight: Option<Number>,
    bones: Vec<BoneEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Description {
    identifier: String,
    texture_width: Option<Number>,
    texture_height: Option<Number>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BoneEntry {
    name: String,
    parent: Option<String>,
    pivot: Triple,
    rotation: Triple,
    /// It turns the bone's own cubes, and not its children.
    bind_pose_rotation: Triple,
    mirror: Switch,
    inflate: Number,
    #[serde(rename = "neverRender")]
    never_render: Switch,
    cubes: Vec<CubeEntry>,
    poly_mesh: Value,
    texture_meshes: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CubeEntry {
    origin: Triple,
    size: Triple,
    pivot: Option<Triple>,
    rotation: Triple,
    mirror: Option<Switch>,
    inflate: Option<Number>,
    /// The offset of box UV, or an entry for each face.
    uv: Value,
}

#[derive(Deserialize)]
struct FaceEntry {
    uv: Pair,
    uv_size: Option<Pair>,
    #[serde(default)]
    uv_rotation: Number,
}

pub(super) fn is_geometry(root: &Value) -> bool {
    root.as_object().is_some_and(|keys| keys.keys().any(|key| key == LIST_KEY || key.starts_with(NAME_PREFIX)))
}

pub(super) fn read(root: &Value, files: &mut Files) -> Result<Draft> {
    let geometry = choose(geometries(root)?, files)?;
    let names = pack::names(files.model(), geometry.name().trim_start_matches(NAME_PREFIX));
    let mut draft = Draft::new(Space::Entity);
    let image = files.chosen_texture().or_else(|| {
        let found = files.find(pack::texture_paths(files.model(), &names));
        let missing = || format!("{}.png was not found; choose one as slime.model_texture", names[0]);
        let image = found.with_context(missing).and_then(|path| files.read_picture(&path));
        files.or_chosen(image)
    });
    let texture = Texture::add(image.as_deref(), geometry.uv_size().unwrap_or(DEFAULT_UV_SIZE), &mut draft)?;
    add_bones(&geometry.bones, texture, &mut draft, files)?;
    if let Some(path) = files.find(pack::animation_paths(files.model(), &names))
        && let Err(error) = animation::read_file(&path, &mut draft, files)
    {
        files.warn(format!("its animations are left out: {}: {error:#}", path.display()));
    }
    Ok(draft)
}

fn geometries(root: &Value) -> Result<Vec<Geometry>> {
    if let Some(list) = root.get(LIST_KEY) {
        return json::typed(list).context(LIST_KEY);
    }
    let entries = root.as_object().into_iter().flatten().filter(|(key, _)| key.starts_with(NAME_PREFIX));
    let read = |(key, value): (&String, &Value)| {
        let mut geometry: Geometry = json::typed(value).with_context(|| excerpt(key))?;
        geometry.description.identifier.clone_from(key);
        Ok(geometry)
    };
    entries.map(read).collect()
}

/// The first geometry that has cubes, with whatever it inherits.
fn choose(mut all: Vec<Geometry>, files: &mut Files) -> Result<Geometry> {
    let first = all.iter().position(|geometry| geometry.bones.iter().any(|bone| !bone.cubes.is_empty()));
    let mut chosen = all.remove(first.context("it has no cubes")?);
    let mut base_name = chosen.base_name();
    for _ in 0..MOST_ANCESTORS {
        let Some(name) = base_name else { break };
        let Some(index) = all.iter().position(|geometry| geometry.name() == name) else {
            files.warn(format!("what it inherits from {} is left out, since that is in another file", excerpt(name)));
            break;
        };
        base_name = all[index].base_name();
        chosen.inherit(all.remove(index))?;
    }
    if !all.is_empty() {
        files.warn(format!("it holds several geometries, and only {} is shown", excerpt(chosen.name())));
    }
    Ok(chosen)
}

impl Geometry {
    fn name(&self) -> &str {
        self.description.identifier.split(':').next().unwrap_or_default()
    }

    /// `geometry.a:geometry.b` inherits from `geometry.b`.
    fn base_name(&self) -> Option<String> {
        let (_, base) = self.description.identifier.split_once(':')?;
        base.starts_with(NAME_PREFIX).then(|| base.to_owned())
    }

    fn uv_size(&self) -> Option<Vec2> {
        let Description { texture_width, texture_height, .. } = self.description;
        uv_size(texture_width.or(self.texturewidth), texture_height.or(self.textureheight))
    }

    fn inherit(&mut self, mut base: Self) -> Result<()> {
        check_count(self.bones.len().max(base.bones.len()), MOST_BONES, "bones")?;
        self.texturewidth = self.texturewidth.or(base.texturewidth);
        self.textureheight = self.textureheight.or(base.textureheight);
        base.bones.retain(|bone| !self.bones.iter().any(|own| own.name.eq_ignore_ascii_case(&bone.name)));
        self.bones.append(&mut base.bones);
        Ok(())
    }
}

fn add_bones(entries: &[BoneEntry], texture: Texture, draft: &mut Draft, files: &mut Files) -> Result<()> {
    // The game matches names in any case.
    let by_name: HashMap<_, _> =
        entries.iter().enumerate().rev().map(|(at, own)| (own.name.to_lowercase(), at)).collect();
    let parent_of = |entry: &BoneEntry| by_name.get(&entry.parent.as_ref()?.to_lowercase()).copied();
    let parents: Vec<_> = entries.iter().map(parent_of).collect();
    let mut bones = vec![0; entries.len()];
    for index in parents_first(&parents)? {
        let entry = &entries[index];
        let local = LocalTransform::Euler { pivot: point(entry.pivot), degrees: angles(entry.rotation) };
        bones[index] = draft.add_bone(&entry.name, parents[index].map(|parent| bones[parent]), local)?;
        for cube in entry.cubes.iter().filter(|_| !entry.never_render.0) {
            let added = cube.read(entry, bones[index], texture).and_then(|cube| cube.add_to(draft));
            added.with_context(|| format!("a cube of the bone `{}`", excerpt(&entry.name)))?;
        }
        if !entry.poly_mesh.is_null() || !entry.texture_meshes.is_null() {
            files.warn("its `poly_mesh` and `texture_meshes` are left out");
        }
    }
    Ok(())
}

fn point(triple: Triple) -> Vec3 {
    triple.0 * bedrock_signs(Channel::Position)
}

fn angles(triple: Triple) -> Vec3 {
    triple.0 * bedrock_signs(Channel::Rotation)
}

impl CubeEntry {
    fn read(&self, owner: &BoneEntry, bone: usize, texture: Texture) -> Result<Cube> {
        let from = point(self.origin) - Vec3::X * self.size.0.x;
        let to = from + self.size.0;
        let turn = |pivot, degrees| -> Affine3A { turn_about(pivot, euler_rotation(angles(degrees)), Vec3::ONE) };
        let transform = turn(point(owner.pivot), owner.bind_pose_rotation)
            * turn(self.pivot.map_or((from + to) / 2.0, point), self.rotation);
        let mut faces = [None; 6];
        for (face, side) in faces.iter_mut().zip(Direction::ALL) {
            *face = self.face(side, self.mirror.unwrap_or(owner.mirror).0, texture).context("its uv")?;
        }
        Ok(Cube { from, to, inflate: self.inflate.unwrap_or(owner.inflate).0, transform, bone: Some(bone), faces })
    }

    fn face(&self, side: Direction, is_mirrored: bool, texture: Texture) -> Result<Option<Face>> {
        if !self.uv.is_object() {
            let offset = json::typed::<Option<Pair>>(&self.uv)?.unwrap_or_default().0;
            return Ok(Some(Face { uv: box_uv(side, offset, self.size.0, is_mirrored), rotation: 0.0, texture }));
        }
        let Some(entry) = json::typed::<Option<FaceEntry>>(&self.uv[side.name()])? else { return Ok(None) };
        let [width, height, depth] = self.size.0.to_array();
        let (own_size, is_level) = match side {
            Direction::North | Direction::South => ([width, height], false),
            Direction::East | Direction::West => ([depth, height], false),
            Direction::Up | Direction::Down => ([width, depth], true),
        };
        let (near, far) = (entry.uv.0, entry.uv.0 + entry.uv_size.map_or(own_size.into(), |size| size.0));
        let uv = if is_level { [far.x, far.y, near.x, near.y] } else { [near.x, near.y, far.x, far.y] };
        Ok(Some(Face { uv, rotation: entry.uv_rotation.0, texture }))
    }
}
