//! A rig that checks the guarantees after every tick, with measures that share no code with the solver's.

mod collisions;
mod family;
mod feel;
mod integrators;
mod models;
mod physics;
mod torture;
mod tricks;

use glam::{DVec3, Vec3};

use super::settings::Start;
use super::{Slime, SlimeMut, SlimeSettings, Slimes};
use crate::characters::arena::Arena;
use crate::characters::controls::Controls;
use crate::characters::{Surroundings, TICK_RATE};
use crate::physics::contact::{Aabb, Collider, Motion, Shape};
use crate::physics::soft_body::corner_volume;
use crate::physics::space::Space;

const WALLS: f32 = 5.0;
const SETTLED_SPEED: f32 = 0.01;
/// It has settled when it stays under that speed for this many ticks, which is longer than any half swing.
const SETTLED_TICKS: u32 = 30;

const STILL: Controls = Controls {
    forward: false,
    back: false,
    left: false,
    right: false,
    jump: false,
    sprint: false,
    sneak: false,
    heading: 0.0,
};
const FORWARD: Controls = Controls { forward: true, ..STILL };
const JUMP: Controls = Controls { jump: true, ..STILL };

type Verdict = Result<(), String>;

fn require(holds: bool, fault: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(fault()) }
}

fn block(min: [f32; 3], max: [f32; 3]) -> Aabb {
    Aabb { min: min.into(), max: max.into() }
}

fn starting(position: [f32; 3], rotation: [f32; 3], velocity: [f32; 3]) -> SlimeSettings {
    SlimeSettings { start: Start { position, rotation, velocity }, ..SlimeSettings::default() }
}

fn player_at(foot: Vec3, velocity: Vec3) -> Vec<Collider> {
    let block = Aabb { min: foot - Vec3::new(0.3, 0.0, 0.3), max: foot + Vec3::new(0.3, 1.8, 0.3) };
    vec![Collider { friction: 0.0, ..Collider::moving(Shape::Aabb(block), Motion { velocity, spin: Vec3::ZERO }) }]
}

#[derive(Clone)]
struct Rig {
    slimes: Slimes,
    space: Space,
    settings: SlimeSettings,
    arena: Arena,
}

impl Rig {
    fn new(settings: SlimeSettings, blocks: &[Aabb]) -> Self {
        let (arena, mut space) = (Arena::new(Some(WALLS), blocks), Space::default());
        Self { slimes: arena.with(|around| Slimes::new(&settings, &mut space, around, 7)), space, settings, arena }
    }

    fn settled(settings: SlimeSettings, blocks: &[Aabb]) -> Self {
        let mut rig = Self::new(settings, blocks);
        rig.settle().unwrap();
        rig
    }

    fn slime(&self) -> Slime<'_> {
        self.slimes.driven(&self.space)
    }

    fn driven(&mut self) -> SlimeMut<'_> {
        self.slimes.driven_mut(&mut self.space)
    }

    fn all(&self) -> Vec<Slime<'_>> {
        self.slimes.all(&self.space).collect()
    }

    fn act(&mut self, action: impl FnOnce(&mut SlimeMut, Surroundings)) {
        self.arena.with(|around| action(&mut self.slimes.driven_mut(&mut self.space), around));
    }

    fn set(&mut self, settings: SlimeSettings) {
        self.arena.with(|around| self.slimes.apply(&self.settings, &settings, &mut self.space, around));
        self.settings = settings;
    }

    fn step(&mut self, controls: Controls) {
        self.arena.with(|around| {
            self.slimes.prepare(&self.settings, &controls, &mut self.space, around);
            around.step(&mut self.space);
            self.slimes.conclude(&self.settings, &mut self.space, around);
        });
    }

    /// One tick, wide awake, so that sleep cannot stand in for rest.
    fn tick(&mut self, controls: Controls) -> Verdict {
        self.driven().body.wake();
        self.step(controls);
        self.check()
    }

    /// What `measure` gives after each tick.
    fn trace<T>(&mut self, ticks: u32, controls: Controls, measure: impl Fn(&Self) -> T) -> Vec<T> {
        let tick = |_| {
            self.tick(controls).unwrap();
            measure(self)
        };
        (0..ticks).map(tick).collect()
    }

    fn run(&mut self, ticks: u32, controls: Controls) {
        self.trace(ticks, controls, |_| ());
    }

    /// What must hold after every tick.
    fn check(&self) -> Verdict {
        self.all().into_iter().try_for_each(|slime| self.check_slime(slime))
    }

    fn check_slime(&self, slime: Slime) -> Verdict {
        for (&at, velocity) in slime.body.positions().iter().zip(slime.body.velocities()) {
            require(at.is_finite() && velocity.is_finite(), || "not finite".into())?;
            require(at.y >= 0.0 && at.x.abs().max(at.z.abs()) <= WALLS, || format!("outside the arena at {at}"))?;
            let is_inside = |block: &Aabb| at.cmpgt(block.min).all() && at.cmplt(block.max).all();
            require(!self.arena.blocks.iter().any(is_inside), || format!("inside a block at {at}"))?;
        }
        let shift = slime.body.touches().guard_shift;
        require(shift <= 0.2, || format!("the guard moved it by {shift}"))?;
        require(slime.state.recovery.is_some() || least_jacobian(slime) > 0.0, || "inverted".into())
    }

    /// Leaves it alone for up to ten seconds, in which it must come to rest.
    fn rest(&mut self) -> Verdict {
        let mut still_ticks = 0;
        for _ in 0..10 * TICK_RATE {
            let before = self.slime().body.positions().to_vec();
            self.tick(STILL)?;
            // The barrier and the guard move particles without giving them a velocity.
            let speed = self.furthest_from(&before) * TICK_RATE as f32;
            still_ticks = if speed.max(self.slime().body.top_speed()) < SETTLED_SPEED { still_ticks + 1 } else { 0 };
            if still_ticks == SETTLED_TICKS {
                return Ok(());
            }
        }
        Err(format!("still moving at {} at {}", self.slime().body.top_speed(), self.slime().centre()))
    }

    /// It must come to rest, as a cube.
    fn settle(&mut self) -> Verdict {
        self.rest()?;
        require((self.volume() - 1.0).abs() < 0.02, || format!("volume {}", self.volume()))?;
        // Under a stiffness of 25, its weight alone takes it further from a cube.
        let limit = 0.05 * (25.0 / self.settings.stiffness).max(1.0);
        require(self.misshape() < limit, || format!("{} from a cube at {}", self.misshape(), self.slime().centre()))
    }

    fn furthest_from(&self, positions: &[Vec3]) -> f32 {
        greatest(self.slime().body.positions().iter().zip(positions).map(|(a, &b)| a.distance(b)))
    }

    fn at(&self, [x, y, z]: [usize; 3]) -> Vec3 {
        self.slime().body.positions()[x + (y + z * self.slime().side()) * self.slime().side()]
    }

    /// The volume that the surface encloses.
    fn volume(&self) -> f64 {
        let cone = |quad: [Vec3; 4]| {
            let [a, b, c, d] = quad.map(|corner| DVec3::from(corner - self.slime().centre()));
            (a + b + c + d).dot((c - a).cross(d - b)) / 24.0
        };
        surface_quads(self.slime()).map(cone).sum::<f64>() / f64::from(self.slime().size().powi(3))
    }

    /// The RMS distance from the best-fit cube. An error in the fit could only make it greater.
    fn misshape(&self) -> f32 {
        let (fit, positions) = (self.slime().body.best_fit(), self.slime().body.positions());
        let errors = positions
            .iter()
            .zip(&self.slime().body.lattice().rest)
            .map(|(at, &rest)| at.distance_squared(fit.centre + fit.rotation * rest));
        (errors.sum::<f32>() / positions.len() as f32).sqrt() / self.slime().size()
    }

    fn height(&self) -> f32 {
        let heights = || self.slime().body.positions().iter().map(|at| at.y);
        greatest(heights()) - least(heights())
    }

    fn axis(&self, axis: Vec3) -> Vec3 {
        self.slime().body.best_fit().rotation * axis
    }
}

fn least_jacobian(slime: Slime) -> f32 {
    if slime.figure().is_some() {
        let corners = slime.body.lattice().cells.iter().map(|cell| cell.corners_in(slime.body.positions()));
        return least(corners.flat_map(|corners| (0..8).map(move |corner| corner_volume(&corners, corner))));
    }
    let (side, positions) = (slime.side(), slime.body.positions());
    let mut least = f32::INFINITY;
    for (particle, &at) in positions.iter().enumerate() {
        // The edges before and after the particle along one axis. At the surface there is only one.
        let edges = |stride: usize| {
            let (i, edge) = (particle / stride % side, |from: usize| positions[from + stride] - positions[from]);
            let before = if i > 0 { at - positions[particle - stride] } else { edge(particle) };
            [before, if i + 1 < side { edge(particle) } else { before }]
        };
        let (xs, ys, zs) = (edges(1), edges(side), edges(side * side));
        for area in [ys[0].cross(zs[0]), ys[0].cross(zs[1]), ys[1].cross(zs[0]), ys[1].cross(zs[1])] {
            least = least.min(xs[0].dot(area)).min(xs[1].dot(area));
        }
    }
    least * (side - 1).pow(3) as f32
}

/// Their corners run counter-clockwise from outside.
fn surface_quads(slime: Slime) -> impl Iterator<Item = [Vec3; 4]> {
    let (side, last) = (slime.side(), slime.side() - 1);
    let faces = (0..3).flat_map(move |axis| [(axis, 0), (axis, last)]);
    faces.flat_map(move |(axis, layer)| {
        (0..last * last).map(move |quad| {
            let corners = if layer == 0 { [[0, 0], [0, 1], [1, 1], [1, 0]] } else { [[0, 0], [1, 0], [1, 1], [0, 1]] };
            corners.map(|[u, v]| {
                let mut place = [layer, quad % last + u, quad / last + v];
                place.rotate_right(axis);
                slime.body.positions()[place[0] + (place[1] + place[2] * side) * side]
            })
        })
    })
}

fn least(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::INFINITY, f32::min)
}

fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::NEG_INFINITY, f32::max)
}

/// How many times the values go from more than `margin` under `level` to more than `margin` over it.
fn swings(values: &[f32], level: f32, margin: f32) -> usize {
    let sides: Vec<_> =
        values.iter().filter(|&value| (value - level).abs() > margin).map(|&value| value > level).collect();
    sides.windows(2).filter(|pair| pair == &[false, true]).count()
}
