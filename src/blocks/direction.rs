//! The six sides of a block, by the game's names.

use glam::{BVec3, IVec3, Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Direction {
    North,
    East,
    South,
    West,
    Up,
    Down,
}

impl Direction {
    pub(crate) const ALL: [Self; 6] = [Self::North, Self::East, Self::South, Self::West, Self::Up, Self::Down];
    /// Clockwise as seen from above.
    pub(crate) const LEVEL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    pub(crate) fn name(self) -> &'static str {
        ["north", "east", "south", "west", "up", "down"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.name() == name)
    }

    /// From a cell to its neighbour on this side.
    pub(crate) fn step(self) -> IVec3 {
        [IVec3::NEG_Z, IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y][self as usize]
    }

    pub(crate) fn normal(self) -> Vec3 {
        self.step().as_vec3()
    }

    pub(crate) fn axis(self) -> usize {
        [2, 0, 2, 0, 1, 1][self as usize]
    }

    pub(crate) fn nearest(way: Vec3) -> Self {
        let axis = way.abs().max_position();
        [[Self::West, Self::East], [Self::Down, Self::Up], [Self::North, Self::South]][axis]
            [usize::from(way[axis] > 0.0)]
    }

    pub(crate) fn opposite(self) -> Self {
        [Self::South, Self::West, Self::North, Self::East, Self::Down, Self::Up][self as usize]
    }

    /// After some quarter turns clockwise about the vertical.
    pub(crate) fn turned(self, quarters: usize) -> Self {
        if self.axis() == 1 { self } else { Self::LEVEL[(self as usize + quarters) % 4] }
    }

    /// This side's corners of the box between two points, clockwise from the top left as seen from outside.
    pub(crate) fn corners(self, from: Vec3, to: Vec3) -> [Vec3; 4] {
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
            .map(|uv| Vec3::select(BVec3::from(self.point(uv).to_array().map(|end| end == 1.0)), to, from))
    }

    /// Where a point of the unit cube lies in the picture on this side.
    pub(crate) fn uv(self, Vec3 { x, y, z }: Vec3) -> Vec2 {
        match self {
            Self::North => Vec2::new(1.0 - x, 1.0 - y),
            Self::East => Vec2::new(1.0 - z, 1.0 - y),
            Self::South => Vec2::new(x, 1.0 - y),
            Self::West => Vec2::new(z, 1.0 - y),
            Self::Up => Vec2::new(x, z),
            Self::Down => Vec2::new(x, 1.0 - z),
        }
    }

    /// The point on this side of the unit cube that shows a place of its picture.
    pub(crate) fn point(self, Vec2 { x: u, y: v }: Vec2) -> Vec3 {
        match self {
            Self::North => Vec3::new(1.0 - u, 1.0 - v, 0.0),
            Self::East => Vec3::new(1.0, 1.0 - v, 1.0 - u),
            Self::South => Vec3::new(u, 1.0 - v, 1.0),
            Self::West => Vec3::new(0.0, 1.0 - v, u),
            Self::Up => Vec3::new(u, 1.0, v),
            Self::Down => Vec3::new(u, 0.0, 1.0 - v),
        }
    }
}
