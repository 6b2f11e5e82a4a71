//! What holds for any liquid, and how it compares with what physics predicts.

mod mixtures;

use std::sync::Arc;

use glam::{Affine3A, Quat, UVec3, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::physics::contact::{
    Collider, Colliders, FieldSamples, Filter, Motion, OrientedBox, Plane, SampledField, Shape,
};
use crate::physics::space::{Occupancy, Stepper};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
const PANE: f32 = 1.0 / 16.0;

pub(crate) fn block(min: [f32; 3], max: [f32; 3]) -> Aabb {
    Aabb { min: min.into(), max: max.into() }
}

/// Six thin panes around a box.
pub(crate) fn panes(inside: Aabb) -> Vec<Collider> {
    let pane = |side: usize| {
        let (axis, mut pane) = (side / 2, inside.grown(PANE));
        if side.is_multiple_of(2) {
            pane.max[axis] = inside.min[axis]
        } else {
            pane.min[axis] = inside.max[axis]
        }
        Collider::fixed(Shape::Aabb(pane))
    };
    (0..6).map(pane).collect()
}

pub(crate) struct Rig {
    pub(crate) liquid: Liquid,
    pub(crate) colliders: Colliders,
    pub(crate) gravity: Vec3,
}

impl Rig {
    pub(crate) fn new(resolution: f32, material: Material, colliders: impl IntoIterator<Item = Collider>) -> Self {
        Self {
            liquid: Liquid::new(resolution.recip(), material),
            colliders: colliders.into_iter().collect(),
            gravity: GRAVITY,
        }
    }

    pub(crate) fn filled(mut self, region: Aabb, inflow: impl Into<Inflow>) -> Self {
        self.liquid.fill(&region, inflow, MOST_PARTICLES, self.colliders.view(Filter::ALL), &|_, _| false);
        self
    }

    /// Fills a box with the kind that has this number, and gives that kind its material.
    pub(crate) fn with_kind(mut self, kind: u8, material: Material, region: Aabb) -> Self {
        self.liquid.set_material(kind, material);
        self.filled(region, Inflow { kind, ..Inflow::default() })
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        let mut stepper = Stepper::default();
        (0..ticks)
            .for_each(|_| stepper.step(std::slice::from_mut(&mut self.liquid), &self.colliders, self.gravity, DT));
    }

    /// The ticks until it sleeps, if that is within 20 s.
    pub(crate) fn settle(&mut self) -> Option<u32> {
        (1..=1200).find(|_| {
            self.run(1);
            self.liquid.is_asleep()
        })
    }

    fn mean_position(&self) -> Vec3 {
        (self.liquid.positions().map(Vec3::as_dvec3).sum::<glam::DVec3>() / self.liquid.count() as f64).as_vec3()
    }

    fn hash(&self) -> StateHash {
        let mut hash = StateHash::default();
        self.liquid.hash(&mut hash);
        hash
    }

    #[track_caller]
    fn assert_sound(&self, count: usize, room: Aabb) {
        assert_eq!(self.liquid.count(), count);
        let solids: Vec<_> = self.colliders.view(Filter::ALL).fixed(&room).collect();
        for (position, velocity) in self.liquid.positions().zip(self.liquid.velocities()) {
            assert!(room.depth(position) > 0.0, "{position} has left {room:?}");
            assert!(velocity.length() < 1.01 * SPEED_CAP, "{velocity}");
            let solid = solids.iter().find(|piece| piece.shape.buries(position, 0.0));
            assert!(solid.is_none(), "{position} is in {solid:?}");
        }
    }
}

/// A bowl that is carved in a slab, as samples.
fn bowl(is_blocky: bool) -> Collider {
    let (size, cell) = (UVec3::new(32, 12, 32), 1.0 / 16.0);
    let value = |index: u32| {
        let at = UVec3::new(index, index / size.x, index / (size.x * size.y)) % size;
        at.as_vec3().distance(Vec3::new(15.5, 16.0, 15.5)) - 13.0
    };
    let values: Vec<f32> = (0..size.element_product()).map(value).collect();
    let window = [UVec3::ZERO, size - 1];
    let samples = FieldSamples { values: Arc::new(values), size, window, threshold: 0.0, is_blocky, fingerprint: 1 };
    let placement = Affine3A::from_translation(Vec3::splat(cell / 2.0)) * Affine3A::from_scale(Vec3::splat(cell));
    Collider::fixed(Shape::Field(SampledField::new(samples, placement)))
}

#[test]
fn nothing_passes_a_thin_pane_at_the_top_speed() {
    let room = block([0.0; 3], [2.0, 1.5, 0.75]);
    let upright = Shape::Aabb(block([1.0, 0.0, 0.0], [1.0 + PANE, 1.5, 0.75]));
    let half_extents = Vec3::new(PANE / 2.0, 2.0, 2.0);
    let leaning = OrientedBox { centre: Vec3::new(1.1, 0.75, 0.4), half_extents, rotation: Quat::from_rotation_z(0.3) };
    for (resolution, pane) in [6.0, 16.0]
        .into_iter()
        .flat_map(|resolution| [upright.clone(), Shape::Box(leaning)].map(|pane| (resolution, pane)))
    {
        let colliders = panes(room).into_iter().chain([Collider::fixed(pane.clone())]);
        let mut rig =
            Rig::new(resolution, Material::WATER, colliders).filled(block([0.0; 3], [0.5, 1.0, 0.75]), Vec3::X * 100.0);
        let (count, pane) = (rig.liquid.count(), pane.as_box().unwrap());
        for tick in 0..40 {
            if tick % 10 == 0 {
                rig.liquid.add_velocities(|_| Vec3::X * 100.0);
            }
            rig.run(1);
            rig.assert_sound(count, room);
            assert!(rig.liquid.positions().all(|position| pane.local(position).x < 0.0));
        }
    }
}

#[test]
fn no_particle_is_lost_or_buried_among_random_colliders_and_none_explodes() {
    let room = block([0.0; 3], [2.0; 3]);
    for seed in 0..12 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let point = |random: &mut Pcg32| Vec3::from([(); 3].map(|()| random.random::<f32>()));
        let solid = |random: &mut Pcg32| {
            let (centre, half_extents) = (2.0 * point(random), 0.03 + 0.3 * point(random));
            Collider::fixed(match random.random_range(0..5) {
                0 => Shape::sphere(centre, half_extents.x),
                1 => Shape::Box(OrientedBox { centre, half_extents, rotation: Quat::from_scaled_axis(point(random)) }),
                _ => Shape::Aabb(Aabb::about(centre, half_extents)),
            })
        };
        let slope = Plane { point: Vec3::ONE.with_y(0.1), normal: Vec3::new(0.6, 0.8, 0.0) };
        let special = [bowl(false), bowl(true), Collider::fixed(Shape::Plane(slope))][seed as usize % 3].clone();
        let solids: Vec<Collider> = (0..6).map(|_| solid(random)).chain([special]).chain(panes(room)).collect();
        let extreme = |random: &mut Pcg32| [0.0, 0.1, 100.0][random.random_range(0..3)];
        let [viscosity, drag, cohesion, adhesion, tack] = [(); 5].map(|()| extreme(random));
        let resolution = [6.0, 11.0, 24.0, 16.0][seed as usize % 4];
        let mut rig =
            Rig::new(resolution, Material { viscosity, drag, cohesion, adhesion, tack, ..Material::WATER }, solids);
        rig =
            rig.filled(Aabb::about(Vec3::ONE.with_y(1.3), Vec3::splat(4.0 / resolution)), 20.0 * (point(random) - 0.5));
        rig.gravity *= [1.0, 4.0, 0.0, 2.0, 4.0][seed as usize % 5];
        let count = rig.liquid.count();
        assert!(count > 100);
        for tick in 0..180 {
            if tick == 30 {
                let inside = rig.liquid.positions().next().unwrap();
                rig.colliders.push(Collider::fixed(Shape::Aabb(Aabb::about(inside, Vec3::splat(0.2)))));
            }
            rig.run(1);
            rig.assert_sound(count, room);
        }
        let bound = if rig.gravity == Vec3::ZERO { 3.0 } else { 1.5 };
        assert!(rig.liquid.agitation < bound, "seed {seed} moves at {} m/s", rig.liquid.agitation);
    }
}

#[test]
fn a_column_two_blocks_deep_keeps_its_volume_and_sleeps_until_it_is_disturbed() {
    for (resolution, material) in
        [(8.0, Material::WATER), (16.0, Material::WATER), (12.0, Material::GEL), (12.0, Material::LAVA)]
    {
        let mut rig = Rig::new(resolution, material, panes(block([0.0; 3], [0.75, 4.0, 0.75])));
        rig = rig.filled(block([0.0; 3], [0.75, 2.0, 0.75]), Vec3::ZERO);
        assert!(rig.settle().is_some(), "{material:?}");
        assert!((rig.mean_position().y - 1.0).abs() < 0.02, "{resolution}: {}", rig.mean_position());

        let asleep = rig.hash();
        rig.run(10);
        assert_eq!(rig.hash(), asleep);
        let paddle = Shape::sphere(Vec3::new(0.3, 2.0, 0.3), 0.2);
        let paddle = rig.colliders.push(Collider::moving(paddle, Motion { velocity: Vec3::X, spin: Vec3::ZERO }));
        rig.run(1);
        assert!(!rig.liquid.is_asleep() && rig.liquid.membership.impulses.on(paddle).x < 0.0);
    }
}

#[test]
fn a_dam_break_comes_to_rest_near_the_origin_and_far_from_it() {
    for (material, offset) in
        [(Material::WATER, 0.0), (Material::GEL, 0.0), (Material::LAVA, 0.0), (Material::WATER, 1000.0)]
    {
        let offset = Vec3::X * offset;
        let mut rig = Rig::new(10.0, material, panes(block([0.0; 3], [3.0, 4.0, 0.6]).moved(offset)));
        rig = rig.filled(block([0.0; 3], [1.0, 2.0, 0.6]).moved(offset), Vec3::ZERO);
        let ticks = rig.settle();
        assert!(ticks.is_some(), "{material:?} at {offset} still moves at {} m/s", rig.liquid.agitation);
        let centre = rig.mean_position() - offset;
        // A tacky liquid stops a little short of level.
        let slack = if material.tack > 0.0 { 3.0 } else { 1.0 };
        assert!(
            (centre.x - 1.5).abs() < 0.05 * slack && (centre.y - 1.0 / 3.0).abs() < 0.015 * slack,
            "{material:?} stops at {centre}"
        );
    }
}

/// Martin and Moyce (1952), Table 2, for a column twice as high as it is wide: the time, in units of √(a / 2g), and
/// the front's distance from the wall, in widths a.
const MEASURED_FRONT: [[f32; 2]; 9] = [
    [0.41, 1.11],
    [0.84, 1.22],
    [1.19, 1.44],
    [1.43, 1.67],
    [1.83, 2.11],
    [2.20, 2.56],
    [2.51, 3.00],
    [2.83, 3.44],
    [3.33, 4.11],
];

#[test]
fn the_front_of_a_dam_break_follows_martin_and_moyce() {
    let mut rig = Rig::new(16.0, Material::WATER, panes(block([0.0; 3], [5.0, 4.0, 1.0])));
    rig = rig.filled(block([0.0; 3], [1.0, 2.0, 1.0]), Vec3::ZERO);
    let front = |rig: &mut Rig| {
        // The leading row of sixteen particles, so that one flying drop is not taken for the front.
        let mut reaches: Vec<f32> = rig.liquid.positions().map(|position| position.x).collect();
        let front = *reaches.select_nth_unstable_by(15, |a, b| b.total_cmp(a)).1 + rig.liquid.spacing() / 2.0;
        rig.run(1);
        front
    };
    let fronts: Vec<f32> = (0..48).map(|_| front(&mut rig)).collect();
    for [time, measured] in MEASURED_FRONT {
        let tick = time / (2.0 * GRAVITY.length()).sqrt() / DT;
        let ours = fronts[tick as usize] + (fronts[tick as usize + 1] - fronts[tick as usize]) * tick.fract();
        assert!((ours / measured - 1.0).abs() < 0.15, "at {time} the front is at {ours}, and not {measured}");
    }
}

#[test]
fn a_weightless_slab_draws_itself_into_a_ball() {
    let mut rig = Rig::new(12.0, Material { tack: 0.0, ..Material::GEL }, [])
        .filled(block([0.0; 3], [1.25, 0.5, 0.5]), Vec3::ZERO);
    rig.gravity = Vec3::ZERO;
    rig.run(480);
    let (centre, radius) = (rig.mean_position(), (rig.liquid.volume() * 0.75 / std::f32::consts::PI).cbrt());
    let furthest = rig.liquid.positions().map(|position| position.distance(centre)).fold(0.0, f32::max);
    assert!((0.85..1.15).contains(&(furthest / radius)), "{furthest} against {radius}");
    assert!(centre.distance(Vec3::new(0.625, 0.25, 0.25)) < 0.1, "it has drifted to {centre}");
}

#[test]
fn gel_runs_off_a_ledge_in_strings_where_water_breaks_into_drops() {
    let lone_drops = |material: Material| {
        let ledge = Collider::fixed(Shape::Aabb(block([-0.5, 1.5, -0.5], [0.5, 2.0, 0.5])));
        let mut rig = Rig::new(10.0, material, [ledge]).filled(block([-0.2, 2.5, -0.4], [0.6, 3.3, 0.4]), Vec3::ZERO);
        rig.run(60);
        assert!(rig.liquid.bounds().unwrap().min.y < 1.5);
        rig.liquid.particles.iter().filter(|particle| particle.density < 0.45).count()
    };
    let [gel, water] = [Material::GEL, Material::WATER].map(lone_drops);
    assert!(gel < 5 && water > 30, "{gel} and {water}");
}

#[test]
fn liquid_pools_in_a_sampled_bowl() {
    for is_blocky in [false, true] {
        let mut rig = Rig::new(12.0, Material::WATER, [bowl(is_blocky), Collider::floor()]);
        rig = rig.filled(block([0.75, 0.3, 0.75], [1.25, 0.8, 1.25]), Vec3::ZERO);
        assert!(
            rig.settle().is_some(),
            "{} m/s at most",
            rig.liquid.velocities().map(Vec3::length).fold(0.0, f32::max)
        );
        let bounds = rig.liquid.bounds().unwrap();
        assert!(bounds.min.y > 0.1 && bounds.max.y < 0.6, "{bounds:?}");
    }
}

#[test]
fn a_held_box_is_pushed_up_by_the_weight_of_what_it_displaces() {
    let shape = Aabb::about(Vec3::new(0.6, 0.5, 0.6), Vec3::splat(0.25));
    let mut rig = Rig::new(12.0, Material::WATER, panes(block([0.0; 3], [1.17, 2.0, 1.17])));
    let held = rig.colliders.push(Collider::moving(Shape::Aabb(shape), Motion::default()));
    let (colliders, region) = (rig.colliders.view(Filter::ALL), block([0.0; 3], [1.17, 1.1, 1.17]));
    let occupancy = Occupancy::of_colliders(colliders);
    rig.liquid.fill(&region, Vec3::ZERO, MOST_PARTICLES, colliders, &|point, margin| occupancy.is_taken(point, margin));
    rig.run(240);
    let lift = rig.liquid.membership.impulses.on(held).y / (DT * DENSITY * 0.125 * 9.81);
    assert!((lift - 1.0).abs() < 0.15, "{lift}");
}

#[test]
fn a_spout_pours_at_its_rate_and_the_oldest_go_first() {
    let mut rig = Rig::new(12.0, Material::WATER, [Collider::floor()]);
    let mut spout = Spout::new(Vec3::Y * 2.0);
    let mut pour = |rig: &mut Rig, most: usize| {
        for _ in 0..60 {
            let points = spout.advance(Vec3::Y * 2.0, Vec3::NEG_Y * 2.5, 0.4, rig.liquid.spacing(), DT);
            rig.liquid.add(&points, (Vec3::NEG_Y * 2.5).into(), MOST_PARTICLES, rig.colliders.view(Filter::ALL));
            rig.liquid.keep_newest(most);
            rig.run(1);
        }
    };
    pour(&mut rig, MOST_PARTICLES);
    assert!((rig.liquid.volume() / 0.4 - 1.0).abs() < 0.06, "{}", rig.liquid.volume());
    pour(&mut rig, 500);
    assert_eq!(rig.liquid.count(), 500);
    assert!(rig.liquid.particles.iter().all(|particle| rig.liquid.next_serial - particle.serial <= 500));
}

#[test]
fn another_spacing_keeps_the_volume_and_the_place() {
    let mut rig = Rig::new(10.0, Material::WATER, panes(block([0.0; 3], [1.0, 2.0, 1.0])));
    rig = rig.filled(block([0.0; 3], [1.0, 0.7, 1.0]), Vec3::ZERO);
    rig.run(30);
    for resolution in [17.0_f32, 7.0, 12.0] {
        rig.liquid = rig.liquid.resampled(resolution.recip(), MOST_PARTICLES, rig.colliders.view(Filter::ALL));
        rig.run(30);
        assert!((rig.liquid.volume() - 0.7).abs() < 0.02, "{} at {resolution}", rig.liquid.volume());
        assert!(rig.mean_position().distance(Vec3::new(0.5, 0.35, 0.5)) < 0.06, "{}", rig.mean_position());
    }
}

#[test]
fn every_particle_finds_its_neighbours_however_many_there_are_and_however_far_apart() {
    let densities = |corners: &[Vec3], size: Vec3| {
        let empty = Rig { gravity: Vec3::ZERO, ..Rig::new(1.0, Material::WATER.scaled(1.0, 0.0), []) };
        let mut rig = corners.iter().fold(empty, |rig, &min| rig.filled(Aabb { min, max: min + size }, Vec3::ZERO));
        rig.run(1);
        rig.liquid.particles.iter().map(|particle| particle.density).collect::<Vec<_>>()
    };
    // Only the outermost layer lacks more than the jitter explains. One near neighbour gives 7% of the density.
    let count_full = |densities: Vec<f32>| densities.iter().filter(|density| (*density - 1.0).abs() < 0.04).count();
    assert_eq!(count_full(densities(&[Vec3::ZERO], Vec3::new(200.0, 4.0, 200.0))), 198 * 2 * 198);
    let corners = [Vec3::splat(1.0 - HORIZON), Vec3::splat(HORIZON - 13.0)];
    assert_eq!(count_full(densities(&corners, Vec3::splat(12.0))), 2 * 10 * 10 * 10);
}

#[test]
fn a_copy_goes_on_as_the_original_does() {
    let mut rig = Rig::new(8.0, Material::GEL, [Collider::floor()]).filled(block([0.0; 3], [1.0; 3]), Vec3::ONE);
    rig.run(10);
    let mut copy = Rig { liquid: rig.liquid.clone(), colliders: rig.colliders.clone(), gravity: GRAVITY };
    rig.run(20);
    copy.run(20);
    assert_eq!(rig.hash(), copy.hash());
}
