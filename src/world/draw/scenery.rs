//! Drawing what stands still: the ground, the props, the glass and the plants. It is meshed once for a layout.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::masonry::{push_face, push_ground_shade};
use crate::mesh::cuboid::{Side, push_cuboid};
use crate::mesh::{Isosurface, Mesh, SurfaceVertex, Vertex};
use crate::physics::contact::Aabb;
use crate::scene::camera::USUAL_FARTHEST;
use crate::scene::frame::{Frame, Geometry, Item, Material, MovingMesh, Part};
use crate::scene::texture_id::TextureId;
use crate::world::layout::{LAMP_DEPTH, Layout, Prop, village};
use crate::world::settings::Settings;
use crate::world::settings::view::Background;
use crate::world::stage::Ground;
use crate::world::volume::VOLUME_SIZE;

/// The ground follows the focus in steps of this many blocks, and its vertices are as far apart near the focus.
const GROUND_STEP: f32 = 2.0;
/// Where its vertices lie on either side of the focus. It ends well into the fog from the usual distances.
const GROUND_LINES: [f32; 14] = [2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 16.0, 22.0, 30.0, 42.0, 58.0, 84.0, 130.0, 320.0];
/// Where a build draws the camera far back, it goes on to these.
const FAR_GROUND_LINES: [f32; 7] = [500.0, 750.0, 1100.0, 1700.0, 2600.0, 5000.0, 12_000.0];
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
/// The lamp's frame stands out from its sheet by this share of the sheet's width.
const LAMP_FRAME: f32 = 0.25;

/// Some of the props, with what goes with them.
#[derive(Default)]
struct Props {
    items: Vec<Item>,
    obstacles: Vec<Aabb>,
}

pub(super) struct Scenery {
    layout: Arc<Layout>,
    fixtures: Props,
    landscape: Props,
    /// The boxes that the exhibits fill, each with its stand.
    exhibits: Vec<Aabb>,
    /// The usual one, and a wider one.
    grounds: [Item; 2],
    plants: Vec<Item>,
}

impl Scenery {
    pub(super) fn new(layout: &Arc<Layout>) -> Self {
        let exhibits = exhibits(layout);
        let [mut fixtures, mut landscape] =
            [false, true].map(|is_landscape| Props::new(layout, is_landscape, &exhibits));
        let tanks = layout.tanks.iter().map(|stand| glass_case(stand.placement, 0.0, 1.0));
        let lamp = layout.lamp.map(|placement| glass_case(placement, -LAMP_DEPTH / 2.0, LAMP_DEPTH / 2.0));
        fixtures.items.extend(tanks.zip(0..).map(|(glass, serial)| Item { serial, ..glass }));
        fixtures.items.extend(lamp.map(|glass| Item { name: "lamp_glass", ..glass }));
        fixtures.items.extend(layout.basin.map(|basin| Item { name: "basin_glass", ..glass_box(basin, false) }));
        let mut shade = MovingMesh::default();
        layout.props.iter().for_each(|prop| push_ground_shade(&mut shade, prop.block));
        landscape.items.push(Item::new("shade", Part::Effect, Geometry::Unwrapped(Arc::new(shade)), Material::Shade));
        Self {
            layout: Arc::clone(layout),
            fixtures,
            landscape,
            exhibits,
            grounds: [false, true].map(|is_wide| mesh_ground(is_wide, layout.ground)),
            plants: if layout.ground == Ground::Moon { Vec::new() } else { mesh_plants(layout) },
        }
    }

    pub(super) fn shows(&self, layout: &Arc<Layout>) -> bool {
        Arc::ptr_eq(&self.layout, layout)
    }

    pub(super) fn draw(&self, settings: &Settings, frame: &mut Frame) {
        self.fixtures.draw(frame);
        // With nobody to follow, the exhibits are themselves the subject.
        if settings.driven().is_some() {
            frame.obstacles.extend(&self.exhibits);
        }
        if settings.view.background != Background::Sky {
            return;
        }
        self.landscape.draw(frame);

        let level = frame.focus.with_y(0.0);
        let placement = Affine3A::from_translation((level / GROUND_STEP).round() * GROUND_STEP);
        let is_wide = frame.is_airless || self.layout.build.is_some() || settings.camera.distance > USUAL_FARTHEST;
        frame.items.push(Item { placement, ..self.grounds[usize::from(is_wide)].clone() });
        // The four nearest patches reach half a patch from the focus, and the shader shrinks plants away by there.
        let patches =
            [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z].map(|next| ((level / PATCH).floor() + next) * PATCH);
        for placement in patches.into_iter().filter(|_| settings.view.plants).map(Affine3A::from_translation) {
            frame.items.extend(self.plants.iter().map(|plants| Item { placement, ..plants.clone() }));
        }
    }
}

fn holds(outer: &Aabb, inner: &Aabb) -> bool {
    outer.min.cmple(inner.min).all() && inner.max.cmple(outer.max).all()
}

fn exhibits(layout: &Layout) -> Vec<Aabb> {
    let spanning = |placement: Affine3A, min: Vec3, max: Vec3| Aabb {
        min: placement.transform_point3(min).with_y(0.0),
        max: placement.transform_point3(max),
    };
    let tanks = layout.tanks.iter().map(|stand| spanning(stand.placement, Vec3::ZERO, Vec3::ONE));
    let lamp = layout
        .lamp
        .map(|placement| spanning(placement, Vec3::splat(-LAMP_FRAME), Vec3::new(1.0, 1.0, 0.0) + LAMP_FRAME));
    let half = Vec3::splat(VOLUME_SIZE / 2.0);
    let volume = layout.volume.map(|middle| spanning(Affine3A::from_translation(middle), -half, half));
    tanks.chain(lamp).chain(volume).collect()
}

impl Props {
    fn new(layout: &Layout, is_landscape: bool, exhibits: &[Aabb]) -> Self {
        let props: Vec<Prop> = layout.props.iter().copied().filter(|prop| prop.is_landscape == is_landscape).collect();
        let blocks: Vec<Aabb> = layout.props.iter().map(|prop| prop.block).collect();
        let part = if is_landscape { Part::Landscape } else { Part::Scenery };
        let mut made = Self { items: plain_boxes(&props, part), ..Self::default() };
        made.items.push(shadow_caster(&props));
        // What fades together is drawn together: an exhibit's stand, or else each prop by itself.
        let mut groups: Vec<(Aabb, BTreeMap<TextureId, MovingMesh>)> = Vec::new();
        for &Prop { block, facing: [top, sides], .. } in &props {
            let stand = exhibits.iter().copied().find(|exhibit| holds(exhibit, &block));
            made.obstacles.extend(stand.is_none().then_some(block));
            let owner = stand.unwrap_or(block);
            let index = groups.iter().position(|(other, _)| *other == owner).unwrap_or_else(|| {
                groups.push((owner, BTreeMap::new()));
                groups.len() - 1
            });
            for side in Side::ALL.into_iter().filter(|&side| side != Side::Bottom || block.min.y > 0.0) {
                let mesh = groups[index].1.entry(if side.normal().y == 0.0 { sides } else { top }).or_default();
                push_face(mesh, block, side, &blocks);
            }
        }
        for (owner, meshes) in groups {
            made.items.extend(meshes.into_iter().map(|(texture, mesh)| Item {
                anchor: owner.min.midpoint(owner.max),
                ..Item::new("masonry", Part::Effect, Geometry::Unwrapped(Arc::new(mesh)), Material::Masonry(texture))
            }));
        }
        made
    }

    fn draw(&self, frame: &mut Frame) {
        frame.items.extend_from_slice(&self.items);
        frame.obstacles.extend(&self.obstacles);
    }
}

/// The props as they are exported: six faces each, in one item for each object and pair of textures.
fn plain_boxes(props: &[Prop], part: Part) -> Vec<Item> {
    let mut surfaces: BTreeMap<_, Isosurface> = BTreeMap::new();
    for (prop, side) in props.iter().flat_map(|prop| Side::ALL.map(|side| (prop, side))) {
        let point = |at| prop.block.min + side.point(at) * (prop.block.max - prop.block.min);
        let vertex = |at| SurfaceVertex { position: point(at), normal: side.normal() };
        surfaces.entry((prop.object, prop.facing)).or_default().triangles.push_quad(side.corners().map(vertex));
    }
    let item = |(((serial, name), [top, side]), surface): ((_, [TextureId; 2]), _)| Item {
        serial,
        hidden: true,
        ..Item::new(name, part, Geometry::Surface(Arc::new(surface)), Material::Block { top, side })
    };
    surfaces.into_iter().map(item).collect()
}

fn shadow_caster(props: &[Prop]) -> Item {
    let mut mesh = Mesh::default();
    for Prop { block, .. } in props {
        let placement = Affine3A::from_translation(block.min) * Affine3A::from_scale(block.max - block.min);
        push_cuboid(&mut mesh, placement, |_, at| at);
    }
    Item::new("caster", Part::Effect, Geometry::Unwrapped(Arc::new(MovingMesh::still(mesh))), Material::Caster)
}

/// A grid that is fine near its middle, since low quality works out light and fog at the vertices.
fn mesh_ground(is_wide: bool, ground: Ground) -> Item {
    let outward = GROUND_LINES.into_iter().chain(FAR_GROUND_LINES.into_iter().filter(|_| is_wide));
    let lines: Vec<f32> = outward.clone().rev().map(|line| -line).chain([0.0]).chain(outward).collect();
    let (mut mesh, width) = (Mesh::default(), lines.len() as u32);
    for position in lines.iter().flat_map(|&z| lines.iter().map(move |&x| Vec3::new(x, 0.0, z))) {
        mesh.vertices.push(Vertex { position, normal: Vec3::Y, uv: position.xz() });
    }
    for cell in (0..width - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column)) {
        mesh.indices.extend([0, width, width + 1, 0, width + 1, 1].map(|corner| cell + corner));
    }
    let material = Material::Ground(if ground == Ground::Moon { TextureId::Regolith } else { TextureId::GrassTop });
    Item::new("ground", Part::Effect, Geometry::Unwrapped(Arc::new(MovingMesh::still(mesh))), material)
}

fn glass_case(exhibit: Affine3A, back: f32, front: f32) -> Item {
    let [min, max] = [Vec3::Z * back, Vec3::new(1.0, 1.0, front)].map(|corner| exhibit.transform_point3(corner));
    Item {
        anchor: exhibit.transform_point3(Vec3::new(0.5, 0.5, (back + front) / 2.0)),
        ..glass_box(Aabb { min, max }, true)
    }
}

/// Panes around a box. The texture's border stays one texel wide, and its middle stretches.
/// The middle has a weight of 0: it casts no shadow, and low quality leaves it out on the far side.
fn glass_box(outside: Aabb, has_lid: bool) -> Item {
    let min = outside.min + GLASS_GAP;
    let size = outside.max - GLASS_GAP - min;
    let (mut mesh, mut motion) = (Mesh::default(), Vec::new());
    for side in Side::ALL.into_iter().filter(|&side| side != Side::Bottom && (has_lid || side != Side::Top)) {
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
            motion.resize(mesh.vertices.len(), Vec4::W * f32::from(slice != Vec2::ONE));
        }
    }
    let geometry = Geometry::Unwrapped(Arc::new(MovingMesh { mesh, motion, ..MovingMesh::default() }));
    Item { anchor: outside.centre(), ..Item::new("glass", Part::Scenery, geometry, Material::Shell(TextureId::Glass)) }
}

/// One patch of plants, each a cross of two upright quads.
fn mesh_plants(layout: &Layout) -> Vec<Item> {
    let mut random = Pcg32::seed_from_u64(5);
    let land = village::land().bounds().filter(|_| layout.ground == Ground::Village).map(Aabb::from);
    let props = || layout.props.iter().map(|prop| prop.block);
    let blocks = || props().chain(layout.build).chain(land).filter(|block| block.min.y == 0.0);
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
