//! Drawing the buckets, the steam and the coats of gel. None of them is exported.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

use crate::characters::DT;
use crate::mesh::cuboid::{Side, push_cuboid};
use crate::mesh::{Mesh, Vertex};
use crate::physics::contact::Aabb;
use crate::scene::frame::{Frame, Geometry, Item, Material, MovingMesh, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::draw::cache::{Cached, Pool, Track, fingerprint};
use crate::world::pool::coats::Coats;
use crate::world::pool::steam::Puff;
use crate::world::pool::{POURING_VELOCITY, Patch, Pool as FreePool};
use crate::world::stage::BASIN_SPOUT;

/// A bucket is a stack of square rings, each with its half width and the height of its top. Its mouth is 1 wide, at the
/// origin.
const RINGS: [(f32, f32); 4] = [(0.36, -0.66), (0.42, -0.36), (0.48, -0.1), (0.54, 0.0)];
const BUCKET_DEPTH: f32 = 0.95;
const WALL: f32 = 0.08;
/// A bucket that pours is turned by this many degrees.
const TIP: f32 = 143.0;
/// Its mouth is this many times as wide as the stream's radius.
const MOUTH_TO_STREAM: f32 = 3.3;
const SMALLEST_BUCKET: f32 = 0.45;
/// The way from the stream's beginning to the middle of the mouth, in widths of that. The stream begins out of sight.
const MOUTH_OFFSET: Vec3 = Vec3::new(-0.06, -0.17, 0.0);
/// The width of the bucket that scoops.
const SCOOP_WIDTH: f32 = 0.6;
/// It leans by this many degrees.
const SCOOP_LEAN: f32 = 35.0;
/// A coat stands this far off its face.
const COAT_GAP: f32 = 0.006;

#[derive(Default)]
pub(super) struct PropDrawing {
    buckets: Track,
    steam: Pool<MovingMesh>,
    coats: Cached<Coats, Arc<MovingMesh>>,
}

impl PropDrawing {
    pub(super) fn draw(&mut self, world: &World, pool: &FreePool, frame: &mut Frame) {
        let item = |name, mesh, material| Item::new(name, Part::Effect, Geometry::Unwrapped(mesh), material);
        let buckets = bucket_placements(world, pool);
        if !buckets.is_empty() {
            let source = fingerprint(|hash| buckets.iter().for_each(|own| hash.add(&own.to_cols_array())));
            let mesh =
                self.buckets.at(world.tick, source, |mesh| buckets.iter().for_each(|&own| push_bucket(mesh, own)));
            frame.items.push(item("bucket", mesh, Material::Solid(TextureId::Bucket)));
        }
        if let puffs @ [.., newest] = pool.steam.puffs() {
            let mesh = self.steam.fill(|mesh| mesh_steam(puffs, mesh));
            frame
                .items
                .push(Item { anchor: newest.position, ..item("steam", mesh, Material::Solid(TextureId::Steam)) });
        }
        if !pool.coats.is_empty() {
            let mesh = self.coats.get(pool.coats.clone(), || Arc::new(mesh_coats(&pool.coats)));
            // It lies on many things, and must not fade with any one of them.
            frame.items.push(Item { anchor: Vec3::NEG_Y, ..item("coat", mesh, Material::Masonry(TextureId::Coat)) });
        }
    }
}

/// The basin's own stream comes out of its nozzle, and needs no bucket.
fn bucket_placements(world: &World, pool: &FreePool) -> Vec<Affine3A> {
    let placed = |width: f32, degrees: f32, mouth: Vec3| {
        Affine3A::from_scale_rotation_translation(
            Vec3::splat(width),
            Quat::from_rotation_z(degrees.to_radians()),
            mouth,
        )
    };
    let stream_radius = (world.settings.pool.flow / (PI * POURING_VELOCITY.length())).sqrt();
    let width = (MOUTH_TO_STREAM * stream_radius).max(SMALLEST_BUCKET);
    let spout = pool
        .bucket
        .map(|bucket| bucket.spout.position())
        .filter(|&at| world.layout.basin.is_none() || at != BASIN_SPOUT);
    let pouring = spout.map(|at| placed(width, TIP, at + MOUTH_OFFSET * width));
    let scooping =
        pool.scoop().map(|scoop| placed(SCOOP_WIDTH, SCOOP_LEAN, scoop.centre + Vec3::Y * (SCOOP_WIDTH / 2.0)));
    pouring.into_iter().chain(scooping).collect()
}

fn push_bucket(mesh: &mut Mesh, placement: Affine3A) {
    let mut push = |part: Aabb| {
        let to_part = Affine3A::from_translation(part.min) * Affine3A::from_scale(part.max - part.min);
        push_cuboid(mesh, placement * to_part, |side, at| uv(to_part.transform_point3(side.point(at)), side.normal()));
    };
    let (base, mut bottom) = (RINGS[0].0 - WALL, -BUCKET_DEPTH);
    push(Aabb { min: Vec3::new(-base, bottom, -base), max: Vec3::new(base, bottom + WALL, base) });
    for (outer, top) in RINGS {
        let inner = outer - WALL;
        for [near, far] in [[-outer, -inner], [inner, outer]] {
            push(Aabb { min: Vec3::new(-outer, bottom, near), max: Vec3::new(outer, top, far) });
            push(Aabb { min: Vec3::new(near, bottom, -inner), max: Vec3::new(far, top, inner) });
        }
        bottom = top;
    }
}

/// The texture coordinates of a point on a face that is square to an axis.
fn uv(point: Vec3, normal: Vec3) -> glam::Vec2 {
    let upright = point.with_y(-point.y);
    [upright.zy(), point.xz(), upright.xy()][normal.abs().max_position()]
}

fn mesh_steam(puffs: &[Puff], MovingMesh { mesh, motion, .. }: &mut MovingMesh) {
    mesh.clear();
    motion.clear();
    for puff in puffs {
        let corner = Affine3A::from_translation(puff.position - puff.size() / 2.0);
        push_cuboid(mesh, corner * Affine3A::from_scale(Vec3::splat(puff.size())), |_, at| at);
        motion.resize(mesh.vertices.len(), (puff.velocity * DT).extend(1.0));
    }
    // Steam is lit from within, so its faces do not darken as those of a block do.
    mesh.vertices.iter_mut().for_each(|vertex| vertex.normal = (vertex.normal + 2.0 * Vec3::Y).normalize());
}

fn mesh_coats(coats: &Coats) -> MovingMesh {
    let mut mesh = Mesh::default();
    for &Patch { area, normal } in coats.patches() {
        let normal = normal.as_vec3();
        let Some(side) = Side::ALL.into_iter().find(|side| side.normal() == normal) else { continue };
        mesh.push_quad(side.corners().map(|corner| {
            let point = area.min + side.point(corner) * (area.max - area.min);
            Vertex { position: point + normal * COAT_GAP, normal, uv: uv(point, normal) }
        }));
    }
    MovingMesh::still(mesh)
}
