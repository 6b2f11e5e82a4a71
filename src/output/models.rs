//! A frame as textured models, for OBJ and GLB files.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use crate::formats::{Blend, Guard, MeshFormat, Model, PartName, write_glb, write_obj};
use crate::mesh::{Mesh, SurfaceVertex, Vertex};
use crate::scene::frame::{Frame, Geometry, Item, Material, Part, placed_normal};
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::settings::Settings;

impl PartName {
    /// The part, and the way from its geometry to its own coordinates.
    fn locate(self, settings: &Settings, frame: &Frame) -> (Part, Affine3A) {
        match self {
            Self::Liquid => (Part::Liquid(0), Affine3A::from_scale(Vec3::splat(1.0 / settings.tank.grid as f32))),
            Self::Lamp => (Part::Lamp, Affine3A::IDENTITY),
            Self::Volume => (Part::Volume, super::volumes::own_coordinates(frame)),
            Self::Slime => (Part::Slime, Affine3A::IDENTITY),
            Self::Cape => (Part::Cape, Affine3A::IDENTITY),
            Self::Player => (Part::Player, Affine3A::IDENTITY),
        }
    }
}

/// Saves one part of `world`, or all of it, and gives what the user should be told.
pub(crate) fn save(
    world: World,
    textures: &Textures,
    part: Option<PartName>,
    path: &Path,
    guard: &Guard,
) -> Result<Vec<String>> {
    let (format, mut frame) = (MeshFormat::of(path)?, FrameBuilder::default().draw(&world));
    super::volumes::weld(&mut frame)?;
    let present: Vec<_> = PartName::present(world.settings()).map(PartName::name).collect();
    if let Some(name) = part.map(PartName::name) {
        ensure!(present.contains(&name), "--part: this scene has no {name}; its parts are: {}", present.join(", "));
    }
    let chosen = |item: &Item| match part.map(|part| part.locate(world.settings(), &frame)) {
        Some((part, own)) => (item.part == part).then_some(own),
        None => (item.part != Part::Effect).then_some(item.placement),
    };
    let mut models: Vec<Model> = Vec::new();
    let mut seen = Vec::new();
    for (item, placement) in frame.items.iter().filter_map(|item| Some((item, chosen(item)?))) {
        if !seen.contains(&item.identity()) {
            seen.push(item.identity());
        }
        let count = &seen.iter().filter(|(_, name, _)| *name == item.name).count();
        for (id, mut mesh) in textured(item) {
            place(&mut mesh, placement);
            models.push(Model {
                name: if *count == 1 { item.name.to_owned() } else { format!("{}_{count}", item.name) },
                mesh,
                texture: textures.image(id, frame.tick).into_owned(),
                texture_name: format!("{id:?}").to_lowercase(),
                blend: blend(item.material, textures),
                glows: textures.glows(id),
            });
        }
    }
    match format {
        MeshFormat::Obj => write_obj(path, &models, guard),
        MeshFormat::Glb => write_glb(path, &models).map(|()| Vec::new()),
    }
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

fn blend(material: Material, textures: &Textures) -> Blend {
    match material {
        Material::Liquid(id) | Material::Shell(id) if textures.is_translucent(id) => Blend::Translucent,
        Material::Cutout(_) | Material::Shell(_) => Blend::Cutout,
        _ => Blend::Opaque,
    }
}

/// An item's meshes with texture coordinates, one for each of its textures.
fn textured(item: &Item) -> BTreeMap<TextureId, Mesh> {
    let [top, side] = item.material.textures().unwrap_or([TextureId::Lava; 2]);
    match &item.geometry {
        Geometry::Unwrapped(moving) => [(top, moving.mesh.clone())].into(),
        Geometry::Flat(sheet) => {
            let vertex = |position: Vec2| {
                let position = position.extend(0.0);
                Vertex { position, normal: Vec3::Z, uv: project(item.placement.transform_point3(position), 2) }
            };
            let vertices = sheet.vertices.iter().map(|corner| vertex(corner.position)).collect();
            [(top, Mesh { vertices, indices: sheet.indices.clone() })].into()
        }
        Geometry::Surface(surface) => projected(&surface.to_triangles(), item.placement, [top, side]),
        Geometry::Lines(_) => BTreeMap::new(),
    }
}

/// The texture coordinates of a point of the world, seen along an axis, as the shaders have them.
fn project(point: Vec3, axis: usize) -> Vec2 {
    [point.zy() * Vec2::new(1.0, -1.0), point.xz(), point.xy() * Vec2::new(1.0, -1.0)][axis]
}

/// Files cannot blend three projections as the shader does, so each triangle takes the one that it faces most.
/// Vertices stay shared, but for those on a seam between projections.
fn projected(
    surface: &Mesh<SurfaceVertex>,
    placement: Affine3A,
    [top, side]: [TextureId; 2],
) -> BTreeMap<TextureId, Mesh> {
    let mut meshes = BTreeMap::from([(side, Mesh::default())]);
    let mut copies: Vec<[Option<u32>; 4]> = vec![[None; 4]; surface.vertices.len()];
    for triangle in surface.indices.chunks_exact(3) {
        let facing: Vec3 = triangle.iter().map(|&index| surface.vertices[index as usize].normal).sum();
        let facing = placed_normal(placement, facing);
        let axis = facing.abs().max_position();
        let is_top = axis == 1 && facing.y > 0.0;
        let mesh = meshes.entry(if is_top { top } else { side }).or_default();
        for &index in triangle {
            let SurfaceVertex { position, normal } = surface.vertices[index as usize];
            let copy = copies[index as usize][if is_top { 3 } else { axis }].get_or_insert_with(|| {
                mesh.vertices.push(Vertex {
                    position,
                    normal,
                    uv: project(placement.transform_point3(position), axis),
                });
                mesh.vertices.len() as u32 - 1
            });
            mesh.indices.push(*copy);
        }
    }
    meshes
}
