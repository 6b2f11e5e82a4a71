//! Figures of made-up models: how their lattices fit, and how they are cut.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::mesh::Mesh;
use crate::mesh::cuboid::push_cuboid;
use crate::model::{Bone, Influences, Paint};
use crate::physics::contact::{Plane, nearest_on_triangle};
use crate::physics::soft_body::corner_volume;

pub(crate) const PIXEL: f32 = 1.0 / 16.0;

/// A bone with one box: its parent, the box's least corner and size, and its pivot, in pixels.
type Limb = (Option<usize>, [f32; 3], [f32; 3], [f32; 3]);

fn jointed(limbs: &[Limb]) -> Model {
    let mut model = Model { paints: vec![Paint::SlimeCore], ..Model::default() };
    for (bone, &(parent, min, size, pivot)) in limbs.iter().enumerate() {
        model.bones.push(Bone {
            name: format!("bone{bone}"),
            parent,
            pivot: Vec3::from(pivot) * PIXEL,
            ..Bone::default()
        });
        let (mut mesh, size) = (Mesh::default(), Vec3::from(size).max(Vec3::splat(0.004)) * PIXEL);
        push_cuboid(
            &mut mesh,
            Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, Vec3::from(min) * PIXEL),
            |_, at| at,
        );
        let vertices = mesh.indices.iter().map(|&index| mesh.vertices[index as usize]);
        let influences = Influences::of(bone as u16);
        model.corners.extend(vertices.map(|own| Corner {
            position: own.position,
            normal: own.normal,
            uv: own.uv,
            influences,
        }));
    }
    model.triangle_paints = vec![0; model.corners.len() / 3];
    model
}

fn without_bones(mut model: Model) -> Model {
    model.corners.iter_mut().for_each(|corner| corner.influences = Influences::default());
    Model { bones: Vec::new(), ..model }
}

pub(crate) fn animal() -> Model {
    let leg = |x: f32, z: f32| (Some(0), [x, 0.0, z], [4.0, 6.0, 4.0], [x + 2.0, 6.0, z + 2.0]);
    let (body, head) = (
        (None, [-5.0, 6.0, -11.0], [10.0, 8.0, 16.0], [0.0, 10.0, 0.0]),
        (Some(0), [-4.0, 8.0, 3.0], [8.0; 3], [0.0, 12.0, 4.0]),
    );
    jointed(&[body, head, leg(-5.0, -11.0), leg(1.0, -11.0), leg(-5.0, 0.0), leg(1.0, 0.0)])
}

/// It is small and slender, and its weight is not over the middle of its feet.
pub(crate) fn hound() -> Model {
    let leg = |x: f32, z: f32| (Some(0), [x, 0.0, z], [0.8, 3.5, 0.8], [x + 0.4, 3.5, z + 0.4]);
    let body = (None, [-1.2, 3.5, -4.0], [2.4, 2.8, 8.0], [0.0, 5.0, 0.0]);
    let head = (Some(0), [-0.8, 5.0, 4.0], [2.2, 2.2, 3.0], [0.0, 5.5, 4.0]);
    let tail = (Some(0), [-0.6, 4.0, -9.0], [1.2, 1.2, 5.0], [0.0, 4.6, -4.0]);
    jointed(&[body, head, tail, leg(-1.1, -3.8), leg(0.3, -3.8), leg(-1.1, 2.5), leg(0.3, 2.5)])
}

pub(crate) fn table() -> Model {
    let leg = |x: f32, z: f32| (Some(0), [x, 0.0, z], [2.0, 14.0, 2.0], [0.0; 3]);
    let top = (None, [-12.0, 14.0, -8.0], [24.0, 2.0, 16.0], [0.0; 3]);
    without_bones(jointed(&[top, leg(-11.0, -7.0), leg(9.0, -7.0), leg(-11.0, 5.0), leg(9.0, 5.0)]))
}

/// Its legs and its feet have no thickness.
pub(crate) fn bird() -> Model {
    let body = (None, [-3.0, 5.0, -5.0], [6.0, 6.0, 8.0], [0.0, 8.0, 0.0]);
    let head = (Some(0), [-2.0, 9.0, 2.0], [4.0, 6.0, 3.0], [0.0, 9.0, 3.0]);
    let wing = |x: f32| (Some(0), [x, 7.0, -4.0], [1.0, 4.0, 6.0], [x + 0.5, 11.0, -1.0]);
    let leg = |x: f32| (Some(0), [x, 0.0, -1.0], [2.5, 5.0, 0.0], [x + 1.25, 5.0, -1.0]);
    let foot = |parent: usize, x: f32| (Some(parent), [x, 0.0, -1.0], [2.5, 0.0, 3.0], [x + 1.25, 0.0, -1.0]);
    jointed(&[body, head, wing(-4.0), wing(3.0), leg(-3.0), leg(0.5), foot(4, -3.0), foot(5, 0.5)])
}

/// A ring round the vertical, of the radius `major`, or a ball where that is 0. It stands on the ground.
pub(crate) fn round(major: f32, minor: f32) -> Model {
    const STEPS: usize = 24;
    let sweep = if major > 0.0 { std::f32::consts::TAU } else { std::f32::consts::PI };
    let corner = |(u, v): (usize, usize)| {
        let (around, over) =
            ((u % STEPS) as f32 / STEPS as f32 * std::f32::consts::TAU, v as f32 / STEPS as f32 * sweep);
        let outward = Vec3::new(around.sin(), 0.0, around.cos());
        let normal = outward * over.sin() - Vec3::Y * over.cos();
        Corner { position: outward * major + (normal + Vec3::Y) * minor, normal, ..Corner::default() }
    };
    let quads = (0..STEPS).flat_map(|u| (0..STEPS).map(move |v| (u, v)));
    let corners: Vec<Corner> = quads
        .flat_map(|(u, v)| [(u, v), (u + 1, v), (u + 1, v + 1), (u, v), (u + 1, v + 1), (u, v + 1)])
        .map(corner)
        .collect();
    Model { triangle_paints: vec![0; corners.len() / 3], corners, paints: vec![Paint::SlimeCore], ..Model::default() }
}

fn figure(model: Model, particle_count: usize) -> Figure {
    Figure::new(Solid::whole(Arc::new(model)), particle_count)
}

fn all_models() -> [(&'static str, Model); 7] {
    let [ball, ring] = [round(0.0, 0.5), round(0.4, 0.15)];
    [
        ("cube", Model::cube()),
        ("player", Model::player()),
        ("animal", animal()),
        ("table", table()),
        ("bird", bird()),
        ("ball", ball),
        ("ring", ring),
    ]
}

fn distance_to_surface(solid: &Solid, point: Vec3) -> f32 {
    solid
        .triangles
        .iter()
        .map(|own| nearest_on_triangle(own.positions(), point).distance(point))
        .fold(f32::MAX, f32::min)
}

/// What the triangles enclose, as measured from `origin`. It is the same from anywhere only if they are closed.
fn enclosed(triangles: impl Iterator<Item = Triangle>, origin: Vec3) -> f32 {
    triangles.map(|own| own.doubled_area().dot(own.corners[0].position - origin)).sum::<f32>() / 6.0
}

#[test]
fn every_lattice_is_sound_keeps_to_its_budget_and_stands_where_its_model_does() {
    for ((name, model), most) in
        all_models().into_iter().flat_map(|own| [300, 700, 2000].map(|most| (own.clone(), most)))
    {
        let own = figure(model, most);
        let (lattice, count) = (&own.lattice, own.lattice.rest.len());
        assert!((most / 3..=most).contains(&count), "{name} has {count} of {most}");
        let is_sound = |corners: [Vec3; 8]| (0..8).all(|corner| corner_volume(&corners, corner) > 0.0);
        assert!(lattice.cells.iter().all(|cell| is_sound(cell.corners_in(&lattice.rest))), "{name} of {most}");
        let gap = lattice.bounds.min.y + own.centre.y - own.solid.bounds.min.y;
        assert!(gap.abs() < 0.3 * PIXEL, "{name} of {most} stands {gap} off the ground");
    }
}

#[test]
fn the_outer_particles_lie_on_the_true_surface() {
    for (model, limit) in
        [(animal(), 0.01), (Model::cube(), 0.01), (round(0.0, 0.5), 0.2), (round(0.4, 0.15), 0.2), (table(), 0.2)]
    {
        let own = figure(model, 700);
        let outer = (0..own.lattice.rest.len()).filter(|&particle| own.lattice.is_on_surface(particle));
        let gaps: Vec<f32> = outer
            .map(|particle| distance_to_surface(&own.solid, own.lattice.rest[particle] + own.centre) / own.cell)
            .collect();
        let mean = gaps.iter().sum::<f32>() / gaps.len() as f32;
        assert!(mean < limit, "{mean} cells off on average");
    }
}

#[test]
fn the_volume_is_found_in_spite_of_holes_flipped_faces_and_overlaps() {
    let (random, ball) = (&mut Pcg32::seed_from_u64(3), round(0.0, 0.5));
    let whole = Solid::whole(Arc::new(ball.clone()));
    assert!((whole.volume / enclosed(whole.triangles.iter().copied(), Vec3::ZERO) - 1.0).abs() < 0.01);
    let with = |triangles: Vec<[Corner; 3]>| {
        Solid::whole(Arc::new(Model {
            triangle_paints: vec![0; triangles.len()],
            corners: triangles.concat(),
            ..ball.clone()
        }))
        .volume
    };
    let all = || ball.triangles().iter().copied();
    let holed = with(all().filter(|corners| corners[0].position.y < 0.93).collect());
    let flipped = with(all().map(|[a, b, c]| if random.random_bool(0.1) { [c, b, a] } else { [a, b, c] }).collect());
    for volume in [holed, flipped, with(all().chain(all()).collect())] {
        assert!((volume / whole.volume - 1.0).abs() < 0.05, "{volume} against {}", whole.volume);
    }
}

#[test]
fn any_cut_leaves_closed_pieces_with_flat_faces_and_their_true_volumes() {
    let random = &mut Pcg32::seed_from_u64(5);
    let shell = |model: Model| Model { corners: model.corners[..36].to_vec(), triangle_paints: vec![0; 12], ..model };
    for model in [shell(Model::cube()), round(0.0, 0.5), round(0.4, 0.15), table()] {
        for _ in 0..4 {
            let mut solid = Solid::whole(Arc::new(model.clone()));
            for depth in 0..3 {
                let mut vector = || Vec3::from([(); 3].map(|()| random.random_range(-1.0..1.0)));
                let plane = Plane {
                    point: solid.bounds.centre() + vector() * solid.bounds.half_extents() * 0.3,
                    normal: vector().normalize(),
                };
                let pieces = solid.cut(&plane, 0.08);
                let Some(largest) = pieces.iter().max_by(|a, b| a.volume.total_cmp(&b.volume)) else { continue };
                assert!((pieces.iter().map(|own| own.volume).sum::<f32>() / solid.volume - 1.0).abs() < 1e-4);
                for piece in &pieces {
                    let [near, far] = [Vec3::ZERO, Vec3::new(3.0, -2.0, 1.0)]
                        .map(|origin| enclosed(piece.triangles.iter().copied(), origin));
                    assert!(
                        (near - far).abs() < 1e-3 * solid.volume + 1e-5,
                        "open after {depth} cuts: {near} and {far}"
                    );
                    assert!(
                        (near - piece.volume).abs() < 0.03 * Solid::whole(Arc::clone(&solid.model)).volume,
                        "{near} is drawn of {}",
                        piece.volume
                    );
                    let new_faces = piece
                        .triangles
                        .iter()
                        .filter(|own| own.paint.is_none() && own.corners[0].normal.cross(plane.normal).length() < 1e-6);
                    assert!(new_faces.flat_map(Triangle::positions).all(|at| plane.height(at).abs() < 1e-3));
                }
                solid = largest.clone();
            }
        }
    }
}

#[test]
fn legs_that_are_cut_off_are_pieces_of_their_own_and_a_ring_keeps_its_hole() {
    let level = |y: f32| Plane { point: Vec3::Y * y, normal: Vec3::Y };
    assert_eq!(Solid::whole(Arc::new(table())).cut(&level(0.4), 0.1).len(), 5);
    assert!(Solid::whole(Arc::new(table())).cut(&level(1.5), 0.1).is_empty());
    let halves = Solid::whole(Arc::new(round(0.4, 0.15))).cut(&level(0.15), 0.05);
    let area: f32 =
        halves[0].triangles.iter().filter(|own| own.paint.is_none()).map(|own| own.doubled_area().length() / 2.0).sum();
    assert!((area / (std::f32::consts::PI * (0.55 * 0.55 - 0.25 * 0.25)) - 1.0).abs() < 0.03, "{area}");
}

#[test]
fn a_hat_rides_on_its_head_and_each_limb_has_cells_of_its_own() {
    let head = (None, [-4.0, 0.0, -4.0], [8.0; 3], [0.0; 3]);
    let (hat, eye) =
        ((Some(0), [-4.25, 0.0, -4.25], [8.5; 3], [0.0; 3]), (Some(0), [1.0, 4.0, 4.2], [0.5, 0.5, 0.2], [0.0; 3]));
    assert_eq!(figure(jointed(&[head, hat, eye]), 500).parts.len(), 1);
    assert_eq!(figure(Model::player(), 700).soft_bones().count(), 6);
}
