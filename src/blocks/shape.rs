//! The boxes that a block is made of. It is collided with as these, and drawn as these unless a pack has its model.

use glam::Vec3;

use super::{Block, Direction, Family};
use crate::physics::contact::Aabb;

/// The lowest corner and then the highest, in pixels.
type Pixels = [f32; 6];

const SIDE: f32 = 16.0;
const WHOLE: Pixels = [0.0, 0.0, 0.0, SIDE, SIDE, SIDE];
/// A picture on a wall or on the floor lies between these distances from it.
const PICTURE: [f32; 2] = [0.4, 0.5];

impl Block {
    /// Within the unit cube. Fluids and plants have none.
    pub(crate) fn boxes(&self) -> Vec<Aabb> {
        let in_blocks = |[left, bottom, back, right, top, front]: Pixels| Aabb {
            min: Vec3::new(left, bottom, back) / SIDE,
            max: Vec3::new(right, top, front) / SIDE,
        };
        self.pixels().into_iter().map(in_blocks).collect()
    }

    /// Whether it is one box that fills its cell.
    pub(crate) fn is_whole(&self) -> bool {
        self.family() == Family::Cube || (self.family() == Family::Slab && self.get("type") == "double")
    }

    fn pixels(&self) -> Vec<Pixels> {
        let facing = |boxes: Vec<Pixels>| boxes.into_iter().map(|own| toward(own, self.facing())).collect();
        let is_on_wall = self.path().contains("wall_");
        match self.family() {
            Family::Air | Family::Unseen | Family::Water | Family::Lava | Family::Plant => Vec::new(),
            _ if self.is_whole() => vec![WHOLE],
            Family::Cube | Family::Slab => vec![self.in_half("type", layer(0.0, 8.0))],
            Family::Low(height) => vec![layer(0.0, height.into())],
            Family::Snow => vec![layer(0.0, 2.0 * f32::from(self.get("layers").parse().unwrap_or(1_u8).clamp(1, 8)))],
            Family::Small(width, height) => {
                let standing = post(width.into(), 0.0, height.into());
                vec![if self.is("hanging") { flipped(standing) } else { standing }]
            }
            Family::Stairs => facing(self.stairs()),
            Family::Fence => self.joined(post(4.0, 0.0, SIDE), &[arm(2.0, 6.0, 9.0, 6.0), arm(2.0, 12.0, 15.0, 6.0)]),
            Family::Wall => self.wall(),
            Family::Pane => self.joined(post(2.0, 0.0, SIDE), &[arm(2.0, 0.0, SIDE, 7.0)]),
            Family::Gate => facing(self.gate()),
            Family::Door => facing(vec![self.door()]),
            Family::Trapdoor if self.given("short").is_some() => {
                facing(vec![board(0.0, 4.0), arm(4.0, 6.0, 10.0, SIDE)])
            }
            Family::Trapdoor if self.is("open") => facing(vec![board(13.0, SIDE)]),
            Family::Trapdoor => vec![self.in_half("half", layer(0.0, 3.0))],
            Family::Tub => {
                let walls = Direction::LEVEL.map(|side| toward([0.0, 4.0, 0.0, 14.0, SIDE, 2.0], side));
                walls.into_iter().chain([layer(0.0, 4.0)]).collect()
            }
            Family::Rod => vec![toward(arm(2.0, 7.0, 9.0, SIDE), self.length_wise())],
            Family::Plate => vec![post(14.0, 0.0, 1.0)],
            Family::Button => vec![toward([5.0, 6.0, 14.0, 11.0, 10.0, SIDE], self.away_from_support())],
            Family::Torch => vec![post(2.0, 0.0, 10.0)],
            Family::Sign if is_on_wall => facing(vec![[0.0, 4.5, 14.0, SIDE, 12.5, SIDE]]),
            Family::Sign => self.on_pole([0.0, 8.0, 7.0, SIDE, SIDE, 9.0]),
            Family::Banner if is_on_wall => facing(vec![[1.0, 0.0, 14.0, 15.0, SIDE, 15.0]]),
            Family::Banner => self.on_pole([1.0, 3.0, 7.0, 15.0, SIDE, 9.0]),
            Family::Ladder => self.hangings(),
            Family::Rail => vec![layer(PICTURE[0], PICTURE[1])],
        }
    }

    /// A box of the lower half, turned upside down if the property `key` says so.
    fn in_half(&self, key: &str, lower: Pixels) -> Pixels {
        if self.get(key) == "top" { flipped(lower) } else { lower }
    }

    /// They rise to the north.
    fn stairs(&self) -> Vec<Pixels> {
        let quarter = |left: f32, back: f32| [left, 8.0, back, left + 8.0, SIDE, back + 8.0];
        let step = [0.0, 8.0, 0.0, SIDE, SIDE, 8.0];
        let upper = match self.get("shape") {
            "outer_left" => vec![quarter(0.0, 0.0)],
            "outer_right" => vec![quarter(8.0, 0.0)],
            "inner_left" => vec![step, quarter(0.0, 8.0)],
            "inner_right" => vec![step, quarter(8.0, 8.0)],
            _ => vec![step],
        };
        upper.into_iter().chain([layer(0.0, 8.0)]).map(|own| self.in_half("half", own)).collect()
    }

    /// A post, with `arms` toward each side that it is joined on.
    fn joined(&self, post: Pixels, arms: &[Pixels]) -> Vec<Pixels> {
        let sides = Direction::LEVEL.into_iter().filter(|side| !matches!(self.get(side.name()), "false" | "none"));
        sides.flat_map(|side| arms.iter().map(move |&arm| toward(arm, side))).chain([post]).collect()
    }

    fn wall(&self) -> Vec<Pixels> {
        let height = if Direction::LEVEL.iter().any(|side| self.get(side.name()) == "tall") { SIDE } else { 14.0 };
        let (width, top) = if self.given("up") == Some("false") { (6.0, height) } else { (8.0, SIDE) };
        self.joined(post(width, 0.0, top), &[arm(6.0, 0.0, height, (SIDE - width) / 2.0)])
    }

    fn gate(&self) -> Vec<Pixels> {
        let posts = [0.0, 14.0].map(|left| [left, 5.0, 7.0, left + 2.0, SIDE, 9.0]);
        let bars = |bottom: f32| match self.is("open") {
            true => [0.0, 14.0].map(|left| [left, bottom, 1.0, left + 2.0, bottom + 3.0, 7.0]),
            false => [2.0, 8.0].map(|left| [left, bottom, 7.0, left + 6.0, bottom + 3.0, 9.0]),
        };
        [posts, bars(6.0), bars(12.0)].concat()
    }

    fn door(&self) -> Pixels {
        let side = match (self.is("open"), self.get("hinge")) {
            (false, _) => Direction::South,
            (true, "right") => Direction::East,
            (true, _) => Direction::West,
        };
        toward(board(0.0, 3.0), side)
    }

    /// The way that a log, a chain or a rod lies.
    pub(crate) fn length_wise(&self) -> Direction {
        match self.given("axis") {
            Some("x") => Direction::East,
            Some("z") => Direction::South,
            None if self.family() == Family::Rod && self.given("facing").is_some() => self.facing(),
            _ => Direction::Up,
        }
    }

    fn away_from_support(&self) -> Direction {
        match self.get("face") {
            "floor" => Direction::Up,
            "ceiling" => Direction::Down,
            _ => self.facing(),
        }
    }

    /// The game turns a standing sign in sixteenths, of which the nearest quarter is shown.
    fn on_pole(&self, board: Pixels) -> Vec<Pixels> {
        let quarters = (usize::from(self.get("rotation").parse().unwrap_or(0_u8)) + 2) / 4;
        vec![post(2.0, 0.0, board[1]), toward(board, Direction::South.turned(quarters))]
    }

    /// A vine names the sides that it clings to, and a ladder the way that it faces.
    fn hangings(&self) -> Vec<Pixels> {
        let mut sides: Vec<Direction> = Direction::ALL.into_iter().filter(|side| self.is(side.name())).collect();
        sides.extend(sides.is_empty().then(|| self.facing().opposite()));
        sides.into_iter().map(|side| toward(board(PICTURE[0], PICTURE[1]), side)).collect()
    }
}

fn layer(bottom: f32, top: f32) -> Pixels {
    [0.0, bottom, 0.0, SIDE, top, SIDE]
}

/// It stands square to the north.
fn board(back: f32, front: f32) -> Pixels {
    [0.0, 0.0, back, SIDE, SIDE, front]
}

fn post(width: f32, bottom: f32, top: f32) -> Pixels {
    let (near, far) = ((SIDE - width) / 2.0, (SIDE + width) / 2.0);
    [near, bottom, near, far, top, far]
}

/// It reaches in from the north.
fn arm(width: f32, bottom: f32, top: f32, length: f32) -> Pixels {
    [(SIDE - width) / 2.0, bottom, 0.0, (SIDE + width) / 2.0, top, length]
}

fn flipped([left, bottom, back, right, top, front]: Pixels) -> Pixels {
    [left, SIDE - top, back, right, SIDE - bottom, front]
}

/// Turns a box with its block, so that what was north comes to point in `direction`.
fn toward([left, bottom, back, right, top, front]: Pixels, direction: Direction) -> Pixels {
    match direction {
        Direction::North => [left, bottom, back, right, top, front],
        Direction::East => [SIDE - front, bottom, left, SIDE - back, top, right],
        Direction::South => [SIDE - right, bottom, SIDE - front, SIDE - left, top, SIDE - back],
        Direction::West => [back, bottom, SIDE - right, front, top, SIDE - left],
        Direction::Up => [left, SIDE - front, bottom, right, SIDE - back, top],
        Direction::Down => [left, back, SIDE - top, right, front, SIDE - bottom],
    }
}
