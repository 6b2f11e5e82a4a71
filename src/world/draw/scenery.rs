//! Drawing what stands still: the ground, the props, the glass and the plants. It is meshed once for a layout.

use std::sync::Arc;

use glam::{Affine3A, IVec3, UVec3, Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::field::{BitGrid, Brick};
use crate::mesh::cuboid::Side;
use crate::mesh::{Isosurface, Mesh, SurfaceVertex, Vertex};
use crate::physics::colliders::Block;
use crate::scene::frame::{Frame, Geometry, Item, Material, MovingMesh, Part};
use crate::scene::texture_id::TextureId;
use crate::world::layout::{Layout, Prop};
use crate::world::settings::view::{Background, ViewSettings};

/// Props are meshed in a grid of half blocks that holds them all.
const CELL: f32 = 0.5;
const GRID_SIZE: UVec3 = UVec3::new(96, 20, 96);
const GRID_CORNER: Vec3 = Vec3::new(-24.0, 0.0, -24.0);
/// The ground reaches this far from the focus, which is well into the fog from anywhere the camera can be.
const GROUND_REACH: f32 = 320.0;
/// Plants repeat in square patches of this width.
const PATCH: f32 = 48.0;
/// How many of each grow in a patch, and how tall they are.
const PLANTS: [(TextureId, usize, f32); 3] =
    [(TextureId::Tuft, 150, 0.6), (TextureId::Poppy, 40, 0.7), (TextureId::Dandelion, 40, 0.7)];
/// Nothing grows this near the origin, where the characters start.
const CLEARING: f32 = 2.2;
const TEXEL: f32 = 1.0 / 16.0;
/// Keeps the glass off the props that it touches.
const GLASS_GAP: f32 = 0.002;
const LAMP_DEPTH: f32 = 0.3;

pub(super) struct Scenery {
    layout: Arc<Layout>,
    fixtures: Vec<Item>,
    landscape: Vec<Item>,
    ground: Item,
    plants: Vec<Item>,
}

impl Scenery {
    pub(super) fn new(layout: &Arc<Layout>) -> Self {
        let occluders = Arc::new(occupied_cells(&layout.props));
        let props = |is_landscape: bool| {
            let props: Vec<Prop> =
                layout.props.iter().copied().filter(|prop| prop.is_landscape == is_landscape).collect();
            mesh_props(&props, &occluders)
        };
        let tanks = layout.tanks.iter().map(|stand| glass_case(stand.placement, 0.0, 1.0));
        let lamp = layout.lamp.map(|placement| glass_case(placement, -LAMP_DEPTH / 2.0, LAMP_DEPTH / 2.0));
        Self {
            layout: Arc::clone(layout),
            fixtures: props(false).into_iter().chain(tanks).chain(lamp).collect(),
            landscape: props(true),
            ground: mesh_ground(&occluders),
            plants: mesh_plants(layout),
        }
    }

    pub(super) fn shows(&self, layout: &Arc<Layout>) -> bool {
        Arc::ptr_eq(&self.layout, layout)
    }

    pub(super) fn draw(&self, view: &ViewSettings, frame: &mut Frame) {
        frame.items.extend_from_slice(&self.fixtures);
        frame.obstacles.extend(self.layout.tanks.iter().map(|stand| self.layout.arena.blocks[stand.pillar]));
        if view.background != Background::Sky {
            return;
        }
        frame.items.extend_from_slice(&self.landscape);
        frame.obstacles.extend(&self.layout.arena.blocks);
        frame.obstacles.extend(self.layout.props.iter().filter(|prop| prop.is_landscape).map(|prop| prop.block));

        let level = frame.focus * Vec3::new(1.0, 0.0, 1.0);
        let patch = (level / PATCH).round() * PATCH;
        let occluders = self.ground.occluders.clone().filter(|_| patch == Vec3::ZERO);
        frame.items.push(Item {
            placement: Affine3A::from_translation(patch) * self.ground.placement,
            occluders,
            ..self.ground.clone()
        });
        let patches = (-1..=1).flat_map(|x| (-1..=1).map(move |z| patch + IVec3::new(x, 0, z).as_vec3() * PATCH));
        for placement in patches.filter(|_| view.plants).map(Affine3A::from_translation) {
            frame.items.extend(self.plants.iter().map(|plants| Item { placement, ..plants.clone() }));
        }
    }
}

fn to_cells(point: Vec3) -> Vec3 {
    (point - GRID_CORNER) / CELL
}

fn occupied_cells(props: &[Prop]) -> BitGrid {
    let cell = |corner: Vec3| to_cells(corner).round().as_uvec3();
    BitGrid::of_bricks(
        GRID_SIZE,
        props.iter().map(|prop| Brick { min: cell(prop.block.min), max: cell(prop.block.max) }),
    )
}

/// Faces of blocks, as one item in the coordinates of the grid.
fn faces_item(name: &'static str, material: Material, faces: &[(Block, Side)], occluders: &Arc<BitGrid>) -> Item {
    let mut surface = Isosurface::default();
    for &(block, side) in faces {
        let vertex = |at| SurfaceVertex {
            position: to_cells(block.min + side.point(at) * (block.max - block.min)),
            normal: side.normal(),
        };
        surface.triangles.push_quad(side.corners().map(vertex));
    }
    Item {
        placement: Affine3A::from_translation(GRID_CORNER) * Affine3A::from_scale(Vec3::splat(CELL)),
        occluders: Some(Arc::clone(occluders)),
        ..Item::new(name, Part::Scenery, Geometry::Surface(Arc::new(surface)), material)
    }
}

/// One item for each pair of textures.
fn mesh_props(props: &[Prop], occluders: &Arc<BitGrid>) -> Vec<Item> {
    let facings: std::collections::BTreeSet<_> = props.iter().map(|prop| prop.facing).collect();
    let item = |facing @ [top, side]: [TextureId; 2]| {
        let blocks = props.iter().filter(|prop| prop.facing == facing).map(|prop| prop.block);
        let faces: Vec<_> = blocks.flat_map(|block| Side::ALL.map(|side| (block, side))).collect();
        faces_item("blocks", Material::Block { top, side }, &faces, occluders)
    };
    facings.into_iter().map(item).collect()
}

/// Tiles, since one huge quad would interpolate its coordinates too coarsely.
fn mesh_ground(occluders: &Arc<BitGrid>) -> Item {
    let edges = [-GROUND_REACH, -PATCH, 0.0, PATCH, GROUND_REACH];
    let spans = || edges.windows(2);
    let tile =
        |x: &[f32], z: &[f32]| (Block { min: Vec3::new(x[0], 0.0, z[0]), max: Vec3::new(x[1], 0.0, z[1]) }, Side::Top);
    let faces: Vec<_> = spans().flat_map(|x| spans().map(move |z| tile(x, z))).collect();
    Item { part: Part::Effect, ..faces_item("ground", Material::Ground, &faces, occluders) }
}

/// Panes around and over an exhibit. The texture's border stays one texel wide, and its middle stretches.
fn glass_case(exhibit: Affine3A, back: f32, front: f32) -> Item {
    let min = exhibit.transform_point3(Vec3::Z * back) + GLASS_GAP;
    let size = exhibit.transform_point3(Vec3::new(1.0, 1.0, front)) - GLASS_GAP - min;
    let mut mesh = Mesh::default();
    for side in Side::ALL.into_iter().filter(|&side| side != Side::Bottom) {
        let point = |at: Vec2| min + side.point(at) * size;
        let extent = Vec2::new(point(Vec2::X).distance(point(Vec2::ZERO)), point(Vec2::Y).distance(point(Vec2::ZERO)));
        let cut = |border: Vec2, index: Vec2| {
            let along = |border: f32, index: f32| [0.0, border, 1.0 - border, 1.0][index as usize];
            Vec2::new(along(border.x, index.x), along(border.y, index.y))
        };
        for slice in (0..9).map(|slice| Vec2::new((slice % 3) as f32, (slice / 3) as f32)) {
            mesh.push_quad(side.corners().map(|corner| Vertex {
                position: point(cut(TEXEL / extent, slice + corner)),
                normal: side.normal(),
                uv: cut(Vec2::splat(TEXEL), slice + corner),
            }));
        }
    }
    let geometry = Geometry::Unwrapped(Arc::new(MovingMesh::still(mesh)));
    let anchor = exhibit.transform_point3(Vec3::new(0.5, 0.5, (back + front) / 2.0));
    Item { anchor, ..Item::new("glass", Part::Scenery, geometry, Material::Shell(TextureId::Glass)) }
}

/// One patch of plants, each a cross of two upright quads.
fn mesh_plants(layout: &Layout) -> Vec<Item> {
    let mut random = Pcg32::seed_from_u64(5);
    let blocks = || layout.props.iter().map(|prop| prop.block).filter(|block| block.min.y == 0.0);
    let is_free = |foot: Vec3| {
        foot.length() > CLEARING && blocks().all(|block| foot.distance(foot.clamp(block.min, block.max)) > 0.4)
    };
    let item = |(texture, count, height): (TextureId, usize, f32)| {
        let mut mesh = Mesh::default();
        let feet =
            (0..count).map(|_| Vec3::new(random.random::<f32>() - 0.5, 0.0, random.random::<f32>() - 0.5) * PATCH);
        for foot in feet.filter(|&foot| is_free(foot)) {
            for across in [Vec3::new(1.0, 0.0, 1.0), Vec3::new(1.0, 0.0, -1.0)].map(Vec3::normalize) {
                mesh.push_quad(Side::Front.corners().map(|at| Vertex {
                    position: foot + (across * (at.x - 0.5) + Vec3::Y * (1.0 - at.y)) * height,
                    normal: Vec3::Y,
                    uv: at,
                }));
            }
        }
        Item::new(
            "plants",
            Part::Effect,
            Geometry::Unwrapped(Arc::new(MovingMesh::still(mesh))),
            Material::Plant(texture),
        )
    };
    PLANTS.map(item).into()
}
