//! Cloth of any shape and with any pins. The cape's tests put the guarantees through many more trials.

use glam::Quat;
use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::*;
use crate::physics::contact::Colliders;
use crate::physics::contact::tests::{random_vector, shapes};
use crate::physics::space::Stepper;

const DT: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
const HANGING: Placement = Placement { top: Vec3::ZERO, across: Vec3::X, down: Vec3::NEG_Y };
const LEVEL: Placement = Placement { down: Vec3::Z, ..HANGING };
/// Sizes and particles: square and oblong cells, odd and even columns, and rows that fill the lanes or leave some spare.
const GRIDS: [([f32; 2], [u32; 2]); 5] =
    [([1.0, 1.0], [2, 2]), ([2.0, 0.5], [14, 7]), ([0.5, 2.0], [6, 17]), ([1.0, 1.5], [9, 23]), ([0.3, 3.0], [4, 40])];

#[derive(Clone)]
struct Rig {
    cloth: Cloth,
    fabric: Fabric,
    colliders: Colliders,
    pins: Vec<Vec3>,
    wind: Vec3,
}

impl Rig {
    fn new((size, counts): ([f32; 2], [u32; 2]), pins: &[usize], placement: Placement) -> Self {
        let fabric = Fabric {
            mass: 2.0,
            thickness: 0.04,
            structural: 1.0,
            shear: 1.0,
            bending: 1.0,
            folds: Folds::default(),
            max_stretch: 0.05,
            drag: 1.0,
            flutter: 1.0,
            eddy_length: 3.0,
            friction: 0.7,
            self_collision: false,
        };
        let cloth = Cloth::new(size.into(), counts.into(), pins, fabric, placement);
        let pins = pins.iter().map(|&pin| cloth.points[pin]).collect();
        Self { cloth, fabric, colliders: Colliders::default(), pins, wind: Vec3::ZERO }
    }

    fn hung(grid: ([f32; 2], [u32; 2]), placement: Placement) -> Self {
        Self::new(grid, &(0..grid.1[0] as usize).collect::<Vec<_>>(), placement)
    }

    fn run(&mut self, steps: u32) {
        self.cloth.set_fabric(self.fabric);
        self.cloth.set_wind(self.wind);
        self.cloth.carry(Vec3::ZERO, Vec3::ZERO, &self.pins);
        (0..steps)
            .for_each(|_| Stepper::default().step(std::slice::from_mut(&mut self.cloth), &self.colliders, GRAVITY, DT));
        assert!(self.cloth.points.iter().all(|point| point.is_finite()));
    }

    /// How far a particle is at most from where it would be if the cloth lay flat.
    fn distance_from(&self, placement: Placement) -> f32 {
        let points = self.cloth.points.iter().enumerate();
        points.map(|(particle, point)| point.distance(self.cloth.flat_point(placement, particle))).fold(0.0, f32::max)
    }
}

#[test]
fn any_cloth_that_hangs_from_its_first_row_keeps_its_limit_and_rests_as_a_rectangle() {
    let random = &mut Pcg32::seed_from_u64(1);
    for (grid, self_collision) in GRIDS.into_iter().flat_map(|grid| [(grid, false), (grid, true)]) {
        let mut rig = Rig::hung(grid, LEVEL);
        rig.fabric.self_collision = self_collision;
        for step in 0..120 {
            let turn = Quat::from_rotation_y((step as f32 * 0.1).sin());
            let rod = Placement { top: Vec3::Z * (step as f32 * 0.3).sin(), across: turn * Vec3::X, ..HANGING };
            rig.pins = (0..rig.pins.len()).map(|pin| rig.cloth.flat_point(rod, pin)).collect();
            rig.wind = random_vector(random, 10.0);
            rig.run(1);
            assert!(rig.cloth.stretch() <= rig.fabric.max_stretch, "{grid:?} stretched by {}", rig.cloth.stretch());
        }
        // Cloth that may pass through itself can stay twisted for good.
        if self_collision {
            (rig.pins, rig.wind) = (Rig::hung(grid, HANGING).pins, Vec3::ZERO);
            rig.run(600);
            assert!(rig.distance_from(HANGING) < 0.01, "{grid:?} is {} from a rectangle", rig.distance_from(HANGING));
        }
    }
}

#[test]
fn any_pins_stay_where_they_are_put_and_hold_the_cloth() {
    for grid @ (_, [columns, rows]) in GRIDS {
        let (columns, count) = (columns as usize, (columns * rows) as usize);
        let side: Vec<usize> = (0..count).step_by(columns).collect();
        for pins in [vec![0], vec![columns - 1, 0], vec![0, columns - 1, count - columns, count - 1], side] {
            let mut rig = Rig::new(grid, &pins, LEVEL);
            for _ in 0..180 {
                rig.pins.iter_mut().for_each(|pin| *pin += Vec3::new(0.02, 0.01, 0.0));
                rig.run(1);
                assert!(pins.iter().zip(&rig.pins).all(|(&pin, &at)| rig.cloth.points[pin] == at));
                assert!(rig.cloth.stretch() < 0.2, "{grid:?} on {pins:?} stretched by {}", rig.cloth.stretch());
            }
        }
    }
}

#[test]
fn without_pins_or_air_it_falls_flat() {
    for grid in GRIDS {
        let mut rig = Rig::new(grid, &[], LEVEL);
        rig.fabric.drag = 0.0;
        rig.run(30);
        let fall = GRAVITY * 0.5 * 0.5 / 2.0;
        assert!(rig.distance_from(Placement { top: fall, ..LEVEL }) < 0.005, "{grid:?}");
    }
}

#[test]
fn it_lies_on_a_collider_of_any_shape_with_its_weight() {
    for (shape, is_inside) in shapes(&mut Pcg32::seed_from_u64(4)) {
        let mut rig = Rig::new(([1.5, 1.5], [20, 20]), &[], Placement { top: Vec3::new(0.0, 1.8, -0.75), ..LEVEL });
        rig.fabric.friction = 2.0;
        rig.colliders.push(Collider::fixed(shape.clone()));
        let (mut received, start) = (Vec3::ZERO, rig.cloth.points.iter().sum::<Vec3>());
        for _ in 0..120 {
            rig.run(1);
            received += rig.cloth.membership.impulses.on(0);
            assert!(!rig.cloth.points.iter().any(|&point| is_inside(point)), "in {shape:?}");
        }
        assert!(
            received.y < -0.2 * 2.0 * 9.81 && rig.cloth.points.iter().sum::<Vec3>().y < start.y,
            "{received} on {shape:?}"
        );
    }
    let mut rig = Rig::new(GRIDS[3], &[], Placement { top: Vec3::Y * 0.1, ..LEVEL });
    rig.colliders.push(Collider::floor());
    rig.run(120);
    assert!(
        (rig.cloth.membership.impulses.on(0) / DT).distance(2.0 * GRAVITY) < 0.2,
        "{}",
        rig.cloth.membership.impulses.on(0) / DT
    );
}

#[test]
fn a_clone_has_no_working_memory_and_goes_on_alike() {
    let mut rig = Rig { wind: Vec3::X * 8.0, ..Rig::new(GRIDS[3], &[0, 8], LEVEL) };
    rig.fabric.self_collision = true;
    rig.run(15);
    let mut copy = rig.clone();
    assert!(rig.cloth.workspace.is_some() && copy.cloth.workspace.is_none());
    rig.run(30);
    copy.run(30);
    assert_eq!(rig.cloth.positions(), copy.cloth.positions());
}
