//! Cloth: a rectangle of point masses and springs, held by any of its particles.
//!
//! It is simulated in a frame that moves with whatever carries it, but does not turn. The cloth feels that frame's
//! acceleration and the air that passes it, but not where it is, so a teleport costs nothing. docs/physics.md gives the
//! methods and their limits.

mod air;
mod contact;
mod coupling;
mod creases;
mod folds;
mod grab;
mod grid;
mod limiter;
mod pins;
mod self_contact;
mod springs;
mod step;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};

use self::contact::CLEARANCE;
pub(crate) use self::folds::Folds;
use self::grab::Grab;
use self::grid::{Grid, Vectors};
use self::pins::Pins;
use self::step::Workspace;
use super::contact::{Aabb, Collider, Membership, Piece, Topology};
use super::hash::StateHash;
use super::sleep::StillShape;
use super::{Scratch, Spring, SpringKind};

/// How far particles keep from other things, in thicknesses: a half, and a little for a corner between two particles.
const MARGIN: f32 = 0.6;

/// The ends of each spring that starts at a particle, as columns and rows from there.
const SPRINGS: [(SpringKind, [(usize, usize); 2]); 6] = [
    (SpringKind::Structural, [(0, 0), (1, 0)]),
    (SpringKind::Structural, [(0, 0), (0, 1)]),
    (SpringKind::Shear, [(0, 0), (1, 1)]),
    (SpringKind::Shear, [(1, 0), (0, 1)]),
    (SpringKind::Bending, [(0, 0), (2, 0)]),
    (SpringKind::Bending, [(0, 0), (0, 2)]),
];

/// What a cloth is made of. It may change between steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fabric {
    pub(crate) mass: f32,
    /// It keeps a little over half of this from colliders, and folds no tighter than about one and a half times this.
    pub(crate) thickness: f32,
    /// Multipliers on each kind of spring.
    pub(crate) structural: f32,
    pub(crate) shear: f32,
    pub(crate) bending: f32,
    pub(crate) folds: Folds,
    /// The most that a structural spring may stretch: 0.1 is 10%.
    pub(crate) max_stretch: f32,
    /// A multiplier on the air's drag.
    pub(crate) drag: f32,
    /// A multiplier on the eddies, which ripple it.
    pub(crate) flutter: f32,
    /// The eddies repeat each time that this length of air has passed.
    pub(crate) eddy_length: f32,
    pub(crate) friction: f32,
    pub(crate) self_collision: bool,
}

impl Fabric {
    /// How far its particles keep from other things.
    fn margin(&self) -> f32 {
        MARGIN * self.thickness
    }
}

/// What carries a cloth through its next step.
#[derive(Clone, Debug, Default)]
struct Carrier {
    /// Where the cloth's frame is in the world at the end of the step, and how far it moves during it.
    origin: Vec3,
    travel: Vec3,
    /// Where each pin is at the end of the step, and the cloth's own colliders, in that frame.
    pins: Vec<Vec3>,
    pieces: Vec<Piece>,
}

/// Where a flat cloth lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    /// The middle of its first row.
    pub(crate) top: Vec3,
    /// The unit vectors along which its columns and its rows are counted. Seen from its front, they point right and down.
    pub(crate) across: Vec3,
    pub(crate) down: Vec3,
}

#[derive(Clone, Debug)]
pub(crate) struct Cloth {
    pub(crate) membership: Membership,
    fabric: Fabric,
    /// The velocity of the air in the world.
    wind: Vec3,
    carrier: Carrier,
    /// Whether it is only posed from outside, and takes no part in the physics.
    pub(crate) is_plate: bool,
    topology: Arc<Topology>,
    grid: Grid,
    pins: Arc<Pins>,
    /// In its own frame, row by row.
    points: Vec<Vec3>,
    velocities: Vectors,
    origin: Vec3,
    frame_velocity: Vec3,
    /// Turns of the eddies' repeat, from 0 to 1.
    eddy_phase: f32,
    grab: Option<Grab>,
    /// The box around the points, and the points in the world.
    bounds: Aabb,
    positions: Vec<Vec3>,
    still_shape: StillShape,
    workspace: Scratch<Option<Box<Workspace>>>,
}

impl Cloth {
    /// Flat and at rest. It has two or more particles along each side, and `pins` lists those that are held, once each.
    pub(crate) fn new(size: Vec2, counts: UVec2, pins: &[usize], fabric: Fabric, placement: Placement) -> Self {
        let columns = counts.x as usize;
        let grid = Grid::new(size, counts, pins.len() == columns && pins.iter().all(|&pin| pin < columns));
        let mut cloth = Self {
            membership: Membership::default(),
            fabric,
            wind: Vec3::ZERO,
            carrier: Carrier::default(),
            is_plate: false,
            topology: Arc::new(Topology::new(grid.quads(), false, |particle| grid.rest(particle).extend(0.0))),
            grid,
            pins: Arc::new(Pins::new(grid, pins)),
            points: Vec::new(),
            velocities: Vectors::zeroed(grid),
            origin: Vec3::ZERO,
            frame_velocity: Vec3::ZERO,
            eddy_phase: 0.0,
            grab: None,
            positions: Vec::new(),
            bounds: Aabb::EMPTY,
            still_shape: StillShape::default(),
            workspace: Scratch::default(),
        };
        cloth.lay_flat(placement);
        cloth
    }

    /// Where a particle lies while the cloth is flat.
    pub(crate) fn flat_point(&self, placement: Placement, particle: usize) -> Vec3 {
        let rest = self.grid.rest(particle);
        placement.top + placement.across * rest.x + placement.down * rest.y
    }

    /// Lays it flat in its frame, and stops it there.
    pub(crate) fn lay_flat(&mut self, placement: Placement) {
        self.stop_at((0..self.grid.count()).map(|particle| self.flat_point(placement, particle)).collect());
    }

    /// Lays it in a bowl whose rows and columns are arcs that end at a slope of `angle`, and stops it there. Its corners lie
    /// in the plane of `placement`, about the same middle, and it bulges toward its back. No thread is stretched.
    pub(crate) fn slacken(&mut self, placement: Placement, angle: f32) {
        let half_size = self.grid.rest(self.grid.count() - 1) * Vec2::new(1.0, 0.5);
        let arc = |along: f32, half: f32| {
            let (sin, cos) = libm::sincosf(angle * along / half);
            Vec2::new(sin, cos - libm::cosf(angle)) * (half / angle)
        };
        let point = |particle: usize| {
            let rest = self.grid.rest(particle);
            let (row, column) = (arc(rest.x, half_size.x), arc(rest.y - half_size.y, half_size.y));
            let back = placement.across.cross(placement.down);
            placement.top
                + placement.across * row.x
                + placement.down * (half_size.y + column.x)
                + back * (row.y + column.y)
        };
        self.stop_at((0..self.grid.count()).map(point).collect());
    }

    /// Lays it in its folds, and stops it there. Its first row lies where it would if it were flat.
    pub(crate) fn drape(&mut self, placement: Placement, folds: Folds) {
        self.stop_at(folds.drape(self.grid, placement));
    }

    fn stop_at(&mut self, points: Vec<Vec3>) {
        self.points = points;
        self.velocities.packs.fill(Default::default());
        self.take_up_shape();
    }

    /// Leaves the pins where they now are, and wakes it.
    fn take_up_shape(&mut self) {
        self.carrier.pins.clear();
        self.carrier.pins.extend(self.pins.particles.iter().map(|&pin| self.points[pin]));
        self.move_frame(self.origin, self.frame_velocity);
        self.membership.sleep.wake();
    }

    /// Lays it through a grid of points of the world, of any fineness, and stops it there. Its pins stay where they are.
    pub(crate) fn lay_through(&mut self, points: &[Vec3], columns: usize) {
        let other = Grid::new(Vec2::ONE, UVec2::new(columns as u32, (points.len() / columns) as u32), false);
        let mut points: Vec<Vec3> = self.grid.resample(other, points).into_iter().map(|at| at - self.origin).collect();
        self.pins.particles.iter().for_each(|&pin| points[pin] = self.points[pin]);
        self.stop_at(points);
    }

    /// Puts every particle back as it was saved. All are the world's.
    pub(crate) fn restore(&mut self, positions: &[Vec3], velocities: &[Vec3]) {
        self.points = positions.iter().map(|&position| position - self.origin).collect();
        let own = |&velocity: &Vec3| (velocity - self.frame_velocity).clamp_length_max(air::MAX_SPEED);
        self.velocities.pack(&velocities.iter().map(own).collect::<Vec<_>>());
        self.take_up_shape();
    }

    pub(crate) fn fabric(&self) -> &Fabric {
        &self.fabric
    }

    pub(crate) fn set_fabric(&mut self, fabric: Fabric) {
        if std::mem::replace(&mut self.fabric, fabric) != fabric {
            self.membership.sleep.wake();
        }
    }

    pub(crate) fn wind(&self) -> Vec3 {
        self.wind
    }

    pub(crate) fn set_wind(&mut self, wind: Vec3) {
        if std::mem::replace(&mut self.wind, wind) != wind {
            self.membership.sleep.wake();
        }
    }

    /// Says where its frame is to be at the end of the next step, how far that moves during it, and where each pin is to
    /// be in that frame. They then stay there.
    pub(crate) fn carry(&mut self, origin: Vec3, travel: Vec3, pins: &[Vec3]) {
        if self.is_asleep() && (origin != self.origin || travel != Vec3::ZERO || pins != self.carrier.pins) {
            self.membership.sleep.wake();
        }
        (self.carrier.origin, self.carrier.travel) = (origin, travel);
        self.carrier.pins.copy_from_slice(pins);
    }

    /// Gives it colliders of its own, which are described in its frame, such as a wearer's limbs. They win where it is
    /// pinched, and nothing else meets them.
    pub(crate) fn set_carried(&mut self, colliders: &[Collider]) {
        if self.is_asleep() && colliders.iter().any(|collider| self.is_pressed_by(collider)) {
            self.membership.sleep.wake();
        }
        self.carrier.pieces.clear();
        self.carrier.pieces.extend(colliders.iter().map(Collider::whole));
    }

    /// Whether a collider in its frame is moving, and has come nearer than a step would leave it. An arm that only sways
    /// beside a cape lets it sleep.
    fn is_pressed_by(&self, collider: &Collider) -> bool {
        let clearance = CLEARANCE * self.fabric.margin();
        let reach = collider.shape.bounds().grown(clearance);
        let is_near = |point: Vec3| collider.shape.tangent(point).is_none_or(|plane| plane.height(point) < clearance);
        collider.motion.is_some_and(|motion| motion != Default::default())
            && self.points.iter().any(|&point| reach.depth(point) > 0.0 && is_near(point))
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.membership.sleep.is_asleep()
    }

    /// Puts its frame elsewhere, and changes that frame's velocity, without its feeling either.
    pub(crate) fn move_frame(&mut self, origin: Vec3, velocity: Vec3) {
        (self.origin, self.frame_velocity) = (origin, velocity);
        (self.carrier.origin, self.carrier.travel) = (origin, Vec3::ZERO);
        self.bounds = Aabb::around(self.points.iter().copied());
        self.positions.clear();
        self.positions.extend(self.points.iter().map(|&point| origin + point));
    }

    /// Puts its frame elsewhere, without its feeling that.
    pub(crate) fn set_origin(&mut self, origin: Vec3) {
        if origin != self.origin {
            self.move_frame(origin, self.frame_velocity);
        }
    }

    /// Takes on the shape and the motion of a cloth that it is `scale` times as large as, and that may have other numbers
    /// of particles.
    pub(crate) fn imitate(&mut self, other: &Self, scale: f32) {
        let mut velocities = Vec::new();
        other.velocities.unpack(&mut velocities);
        self.velocities.pack(&self.grid.resample(other.grid, &velocities));
        (self.points, self.eddy_phase) = (self.grid.resample(other.grid, &other.points), other.eddy_phase);
        self.points.iter_mut().for_each(|point| *point *= scale);
        self.grab = other.grab.as_ref().map(|grab| grab.resampled(other.grid, self.grid, scale));
        (self.origin, self.frame_velocity, self.wind) = (other.origin, other.frame_velocity, other.wind);
        (self.membership, self.is_plate) = (other.membership.clone(), other.is_plate);
        self.carrier.pieces.clone_from(&other.carrier.pieces);
        self.take_up_shape();
    }

    /// Adds `change(position, velocity)` to the velocity of every particle that is not pinned. All are the world's.
    pub(crate) fn add_velocities(&mut self, change: impl Fn(Vec3, Vec3) -> Vec3) {
        for particle in (0..self.grid.count()).filter(|&particle| !self.pins.holds(particle)) {
            let velocity = self.velocities.particle(particle);
            let velocity = velocity + change(self.positions[particle], velocity + self.frame_velocity);
            self.velocities.set_particle(particle, velocity.clamp_length_max(air::MAX_SPEED));
        }
        self.membership.sleep.wake();
    }

    /// Takes hold of the patch, `radius` wide each way, that is nearest to a point of the world.
    pub(crate) fn grab(&mut self, at: Vec3, radius: f32) {
        let distances = self.positions.iter().map(|position| position.distance_squared(at)).enumerate();
        let nearest = distances.filter(|&(particle, _)| !self.pins.holds(particle)).min_by(|a, b| a.1.total_cmp(&b.1));
        self.grab = nearest.map(|(particle, _)| Grab::new(self.grid, particle, radius, at));
        self.membership.sleep.wake();
    }

    /// Moves the hand that holds it, if one does.
    pub(crate) fn pull(&mut self, to: Vec3) {
        if let Some(grab) = &mut self.grab {
            grab.hand = to;
            self.membership.sleep.wake();
        }
    }

    pub(crate) fn release(&mut self) {
        if self.grab.take().is_some() {
            self.membership.sleep.wake();
        }
    }

    /// The length of a row at rest.
    pub(crate) fn width(&self) -> f32 {
        self.grid.spacing.x * (self.grid.columns - 1) as f32
    }

    /// How many particles a row has.
    pub(crate) fn columns(&self) -> usize {
        self.grid.columns
    }

    /// Every particle in the cloth's own frame, row by row.
    pub(crate) fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Every particle in the world, row by row.
    pub(crate) fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// How far a point of the world is from the nearest particle.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        self.positions.iter().map(|position| position.distance(point)).fold(f32::INFINITY, f32::min)
    }

    /// Where its frame is in the world.
    pub(crate) fn origin(&self) -> Vec3 {
        self.origin
    }

    /// How fast every particle moves in the world, row by row.
    pub(crate) fn velocities(&self) -> Vec<Vec3> {
        (0..self.grid.count()).map(|particle| self.velocities.particle(particle) + self.frame_velocity).collect()
    }

    /// The strain of the most stretched structural spring, or 0.
    pub(crate) fn stretch(&self) -> f32 {
        let (points, Grid { columns, spacing, .. }) = (&self.points, self.grid);
        let across = points.chunks(columns).flat_map(|row| row.iter().zip(&row[1..]));
        let down = points.iter().zip(&points[columns..]);
        let longer = |longest: f32, (a, b): (&Vec3, &Vec3)| longest.max(a.distance_squared(*b));
        let longest = Vec2::new(across.fold(0.0, longer).sqrt(), down.fold(0.0, longer).sqrt());
        ((longest / spacing).max_element() - 1.0).max(0.0)
    }

    pub(crate) fn springs(&self) -> impl Iterator<Item = Spring> + use<> {
        let grid = self.grid;
        (0..grid.count()).flat_map(move |particle| {
            SPRINGS.into_iter().filter_map(move |(kind, [start, end])| {
                let ends = [grid.neighbour(particle, start)?, grid.neighbour(particle, end)?];
                Some(Spring { kind, ends, rest_length: grid.rest(ends[0]).distance(grid.rest(ends[1])) })
            })
        })
    }

    /// Adds all that decides its later steps, apart from its description.
    pub(crate) fn hash(&self, hash: &mut StateHash) {
        hash.add(&self.points);
        hash.add(&[self.origin, self.frame_velocity]);
        hash.add(&[self.eddy_phase]);
        (0..self.grid.count()).for_each(|particle| hash.add(&[self.velocities.particle(particle)]));
        self.grab.iter().for_each(|grab| grab.hash(hash));
        self.still_shape.hash(hash);
        self.membership.sleep.hash(hash);
    }
}
