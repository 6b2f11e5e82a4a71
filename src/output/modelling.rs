//! From frames to textured models.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, IVec3, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};

use super::rigging::Rigs;
use crate::blocks::{BlockVertex, Opacity};
use crate::formats::{self, Blend, Model, Motion, Names, Piece, block_uv};
use crate::mesh::{Mesh, Picture, SurfaceVertex, Vertex};
use crate::scene::frame::{Frame, Geometry, Identity, Item, Material, Part, placed_normal};
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;

/// As in `shaders/common.wgsl`.
const TINTED_ALPHA: f32 = 0.66;

/// Some parts by themselves, and the way from their geometry to their own coordinates, if they have any but the world's.
pub(super) type Selection = (&'static [Part], Option<Affine3A>);

/// Turns the frames of one export into models, which keep their names and materials from frame to frame.
pub(super) struct Modeller<'a> {
    textures: &'a Textures,
    /// An animated texture is saved as it is at this tick.
    tick: u64,
    materials: BTreeMap<(TextureId, Blend), Arc<formats::Material>>,
    names: BTreeMap<Identity, String>,
    taken_names: Names,
    /// There are none unless bones are to stand in for jelly.
    rigs: Option<Rigs>,
    /// The models of the last frame that seldom change, with the items that they were made from.
    still: BTreeMap<Identity, (Vec<Item>, Arc<Model>)>,
}

impl<'a> Modeller<'a> {
    pub(super) fn new(textures: &'a Textures, tick: u64) -> Self {
        let (materials, names, still) = Default::default();
        Self { textures, tick, materials, names, taken_names: Names::default(), rigs: None, still }
    }

    /// The same, but it gives each jelly a skeleton.
    pub(super) fn with_rigs(self) -> Self {
        Self { rigs: Some(Rigs::default()), ..self }
    }

    /// A model for each thing of the selected part, or of the whole scene, as it was `lag` ticks before the frame's own.
    pub(super) fn models(&mut self, frame: &Frame, lag: f32, selection: Option<Selection>) -> Result<Vec<Arc<Model>>> {
        let is_wanted = |part: Part| selection.map_or(part != Part::Effect, |(wanted, _)| wanted.contains(&part));
        if let Some(volume) = frame.volume.as_ref().filter(|_| is_wanted(Part::Volume)) {
            volume.refusal.map_or(Ok(()), Err)?;
        }
        let (mut earlier, mut models) = (std::mem::take(&mut self.still), Vec::new());
        for items in things(frame.items.iter().filter(|item| is_wanted(item.part)), self.rigs.is_some()) {
            let identity = items[0].identity();
            let model = match earlier.remove(&identity) {
                Some((old, model)) if old.len() == items.len() && old.iter().zip(&items).all(is_unchanged) => model,
                _ => {
                    let welded = super::volumes::welded(frame, &items[0])?.map(|whole| vec![whole]);
                    Arc::new(self.model(
                        frame,
                        welded.as_ref().unwrap_or(&items),
                        lag,
                        selection.and_then(|(_, own)| own),
                    ))
                }
            };
            self.still.extend((model.motion == Motion::Still).then(|| (identity, (items, Arc::clone(&model)))));
            models.push(model);
        }
        Ok(models)
    }

    fn model(&mut self, frame: &Frame, items: &[Item], lag: f32, own_coordinates: Option<Affine3A>) -> Model {
        let (mut pieces, mut homes): (Vec<Piece>, _) = (Vec::new(), Vec::new());
        for item in items {
            for (id, mut mesh) in textured(frame, item, lag, own_coordinates) {
                place(&mut mesh, own_coordinates.unwrap_or(item.placement));
                let material = self.material(frame, id, item.material);
                let home =
                    pieces.iter().position(|piece| Arc::ptr_eq(&piece.material, &material)).unwrap_or(pieces.len());
                homes.push(home);
                match pieces.get_mut(home) {
                    Some(piece) => append(&mut piece.mesh, mesh),
                    None => pieces.extend((mesh.triangle_count() > 0).then_some(Piece { mesh, material })),
                }
            }
        }
        let first = &items[0];
        let name = self.names.entry(first.identity()).or_insert_with(|| self.taken_names.unique(first.name));
        let rig = self.rigs.as_mut().and_then(|rigs| rigs.of(items, &homes, &pieces));
        Model { name: name.clone(), pieces, motion: motion(first), rig }
    }

    fn material(&mut self, frame: &Frame, id: TextureId, drawn_as: Material) -> Arc<formats::Material> {
        let (blend, is_tinted) = (blend(drawn_as, self.textures), matches!(drawn_as, Material::Tinted(_)));
        let material = self.materials.entry((id, blend)).or_insert_with(|| {
            let name = if matches!(drawn_as, Material::Blocks(_)) { "block".to_owned() } else { id.name() };
            let mut texture = self.textures.image_among(&frame.pictures, id, self.tick).into_owned();
            if is_tinted {
                texture.pixels_mut().for_each(|texel| texel[3] = (f32::from(texel[3]) * TINTED_ALPHA) as u8);
            }
            Arc::new(formats::Material { name, texture, blend, glows: self.textures.glows(id) })
        });
        Arc::clone(material)
    }
}

/// The items of each thing, in the frame's order. The layers of a body with limbs are one thing, whatever their names, and
/// so are those of a jelly that `is_rigged`.
fn things<'a>(items: impl Iterator<Item = &'a Item>, is_rigged: bool) -> Vec<Vec<Item>> {
    let has_bones = |item: &Item| !item.limbs.is_empty() || (is_rigged && item.jelly.is_some());
    let key = |item: &Item| (item.part, (!has_bones(item)).then_some(item.name), item.serial);
    let mut things: Vec<Vec<Item>> = Vec::new();
    for item in items {
        match things.iter_mut().rfind(|thing| key(&thing[0]) == key(item)) {
            Some(thing) => thing.push(item.clone()),
            None => things.push(vec![item.clone()]),
        }
    }
    things
}

fn is_unchanged((old, new): (&Item, &Item)) -> bool {
    let is_shared = match (&old.geometry, &new.geometry) {
        (Geometry::Unwrapped(old), Geometry::Unwrapped(new)) => Arc::ptr_eq(old, new),
        (Geometry::Surface(old), Geometry::Surface(new)) => Arc::ptr_eq(old, new),
        (Geometry::Blocks(old), Geometry::Blocks(new)) => Arc::ptr_eq(old, new),
        _ => false,
    };
    is_shared && (old.placement, old.material) == (new.placement, new.material)
}

fn motion(item: &Item) -> Motion {
    match (item.part, &item.geometry) {
        (Part::Scenery | Part::Landscape | Part::Volume | Part::Blocks, _) => Motion::Still,
        (_, Geometry::Unwrapped(_)) if item.limbs.is_empty() => Motion::Bending,
        (_, Geometry::Unwrapped(_)) => Motion::Jointed(item.limbs),
        _ => Motion::Remeshed,
    }
}

fn blend(material: Material, textures: &Textures) -> Blend {
    match material {
        Material::Liquid(id) | Material::Shell(id @ TextureId::Slime) if textures.is_translucent(id) => {
            Blend::Refractive
        }
        Material::Shell(id) if textures.is_translucent(id) => Blend::Translucent,
        Material::Blocks(Opacity::Translucent) => Blend::Translucent,
        Material::Tinted(_) => Blend::Refractive,
        Material::Cutout(_) | Material::Shell(_) | Material::Wet(_) | Material::Blocks(Opacity::Cutout) => {
            Blend::Cutout
        }
        _ => Blend::Opaque,
    }
}

fn append(mesh: &mut Mesh, more: Mesh) {
    let first = mesh.vertices.len() as u32;
    mesh.indices.extend(more.indices.iter().map(|index| first + index));
    mesh.vertices.extend(more.vertices);
}

/// A scan's own coordinates may shear a mesh or mirror it, and its faces must still point outwards.
fn place(mesh: &mut Mesh, placement: Affine3A) {
    let for_normals = placement.matrix3.inverse().transpose();
    for vertex in &mut mesh.vertices {
        vertex.position = placement.transform_point3(vertex.position);
        vertex.normal = (for_normals * vertex.normal).normalize_or(vertex.normal);
    }
    if placement.matrix3.determinant() < 0.0 {
        mesh.indices.chunks_exact_mut(3).for_each(<[u32]>::reverse);
    }
}

/// An item's meshes with texture coordinates, one for each of its textures.
fn textured(frame: &Frame, item: &Item, lag: f32, own_coordinates: Option<Affine3A>) -> BTreeMap<TextureId, Mesh> {
    let [top, side] = item.material.textures().unwrap_or([TextureId::Lava; 2]);
    // A tank's liquid by itself is one block, and takes its texture as the game would, so that it fits in an atlas.
    let to_block = own_coordinates.filter(|_| matches!(item.part, Part::Liquid(_)));
    let uv = |position: Vec3, facing: IVec3| match to_block {
        Some(to_block) => block_uv(to_block.transform_point3(position), facing),
        None => project(item.placement.transform_point3(position), facing),
    };
    match &item.geometry {
        Geometry::Unwrapped(moving) => {
            let mut mesh = moving.mesh.clone();
            mesh.vertices.iter_mut().zip(&moving.motion).for_each(|(own, motion)| own.position -= motion.xyz() * lag);
            [(top, mesh)].into()
        }
        Geometry::Flat(sheet) => {
            let vertex = |position: Vec3| Vertex { position, normal: Vec3::Z, uv: uv(position, IVec3::Z) };
            let vertices = sheet.vertices.iter().map(|corner| vertex(corner.position.extend(0.0))).collect();
            [(top, Mesh { vertices, indices: sheet.indices.clone() })].into()
        }
        Geometry::Surface(surface) => projected(&surface.to_triangles(), item.placement, [top, side], uv),
        Geometry::Blocks(mesh) => by_picture(mesh, &frame.blocks.layers),
        Geometry::Lines(_) => BTreeMap::new(),
    }
}

/// Blocks are made of quads, each of which has one picture.
fn by_picture(blocks: &Mesh<BlockVertex>, layers: &[Arc<Picture>]) -> BTreeMap<TextureId, Mesh> {
    let mut meshes: BTreeMap<_, Mesh> = BTreeMap::new();
    for quad in blocks.vertices.as_chunks::<4>().0 {
        let mesh = meshes.entry(TextureId::of(&layers[usize::from(quad[0].layer)])).or_default();
        mesh.push_quad(quad.map(|own| Vertex { position: own.position, normal: own.normal(), uv: own.uv }));
    }
    meshes
}

/// The texture coordinates of a point of the world, seen along an axis, as the shaders have them.
fn project(point: Vec3, facing: IVec3) -> Vec2 {
    [point.zy() * Vec2::new(1.0, -1.0), point.xz(), point.xy() * Vec2::new(1.0, -1.0)][facing.abs().max_position()]
}

/// Files cannot blend three projections as the shader does, so each triangle takes the one that it faces most.
/// Vertices stay shared, but for those on a seam between projections.
fn projected(
    surface: &Mesh<SurfaceVertex>,
    placement: Affine3A,
    [top, side]: [TextureId; 2],
    uv: impl Fn(Vec3, IVec3) -> Vec2,
) -> BTreeMap<TextureId, Mesh> {
    const NO_COPY: u32 = u32::MAX;
    let mut meshes: BTreeMap<_, Mesh> = BTreeMap::new();
    let mut copies = vec![[NO_COPY; 6]; surface.vertices.len()];
    for triangle in surface.indices.chunks_exact(3) {
        let normal =
            placed_normal(placement, triangle.iter().map(|&index| surface.vertices[index as usize].normal).sum());
        let axis = normal.abs().max_position();
        let facing = IVec3::AXES[axis] * normal[axis].signum() as i32;
        let mesh = meshes.entry(if facing == IVec3::Y { top } else { side }).or_default();
        for &index in triangle {
            let copy = &mut copies[index as usize][2 * axis + usize::from(facing[axis] > 0)];
            if *copy == NO_COPY {
                let SurfaceVertex { position, normal } = surface.vertices[index as usize];
                *copy = mesh.vertices.len() as u32;
                mesh.vertices.push(Vertex { position, normal, uv: uv(position, facing) });
            }
            mesh.indices.push(*copy);
        }
    }
    meshes
}
