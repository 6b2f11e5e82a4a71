//! One square or cube, worked out with the meshers' own tables and interpolation.

use glam::Vec3;

use crate::field::Interpolation;
use crate::mesh::cubes::table;
use crate::mesh::squares;

/// How a mesher reads the samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    pub(crate) threshold: f32,
    /// Without one, edges are cut at their midpoints.
    pub(crate) interpolation: Option<Interpolation>,
}

/// Positions are within the unit square or cube.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub(crate) rule: Rule,
    /// Corner `c` is bit `c` of the case.
    pub(crate) corners: Vec<Corner>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) case: u8,
    pub(crate) is_ambiguous: bool,
    pub(crate) triangles: Vec<[Point; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    /// There is none beyond the grid.
    pub(crate) value: Option<f32>,
    pub(crate) is_inside: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    /// Its corners, the lower first.
    pub(crate) ends: [u8; 2],
    /// How far along it the surface crosses, if it does.
    pub(crate) crossing: Option<f32>,
}

/// A vertex of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Point {
    Corner(u8),
    Edge(u8),
}

impl Cell {
    /// `value` gives the sample at a corner's position.
    pub(crate) fn cube(rule: Rule, value: impl Fn(Vec3) -> Option<f32>) -> Self {
        let positions = (0..8).map(|corner| table::corner_offset(corner).as_vec3());
        let cell = Self::without_triangles(rule, positions, table::EDGES.into_iter(), value);
        let triangles = table::triangles(cell.case).iter().map(|edges| edges.map(Point::Edge)).collect();
        Self { is_ambiguous: table::is_ambiguous(cell.case), triangles, ..cell }
    }

    /// `is_joined` says whether the centre is inside, which decides a saddle.
    pub(crate) fn square(rule: Rule, value: impl Fn(Vec3) -> Option<f32>, is_joined: bool) -> Self {
        let positions = squares::CORNERS.into_iter().map(|corner| corner.as_vec2().extend(0.0));
        let edges = (0..4).map(|edge| {
            let mut ends = [edge, (edge + 1) % 4];
            ends.sort_by_key(|&corner| squares::CORNERS[usize::from(corner)].element_sum());
            ends
        });
        let cell = Self::without_triangles(rule, positions, edges, value);
        let point = |point: u8| if point.is_multiple_of(2) { Point::Corner(point / 2) } else { Point::Edge(point / 2) };
        let triangles = squares::triangles(cell.case, is_joined).iter().map(|points| points.map(point)).collect();
        Self { is_ambiguous: squares::is_saddle(cell.case), triangles, ..cell }
    }

    /// A case by itself, with every edge cut in the middle.
    pub(crate) fn of_case(case: u8, is_square: bool, is_joined: bool) -> Self {
        let rule = Rule { threshold: 1.0, interpolation: None };
        let build = |value: &dyn Fn(Vec3) -> Option<f32>| match is_square {
            true => Self::square(rule, value, is_joined),
            false => Self::cube(rule, value),
        };
        let corners = build(&|_| None).corners;
        build(&|at| corners.iter().position(|corner| corner.position == at).map(|bit| (case >> bit & 1).into()))
    }

    fn without_triangles(
        rule: Rule,
        positions: impl Iterator<Item = Vec3>,
        edges: impl Iterator<Item = [u8; 2]>,
        value: impl Fn(Vec3) -> Option<f32>,
    ) -> Self {
        let corner = |position| {
            let value = value(position);
            Corner { position, value, is_inside: value.is_some_and(|value| value >= rule.threshold) }
        };
        let corners: Vec<Corner> = positions.map(corner).collect();
        let edge = |ends: [u8; 2]| {
            let [from, to] = ends.map(|end| corners[usize::from(end)]);
            let [start, end] = [from, to].map(|corner| corner.value.unwrap_or(f32::NAN));
            let along = || rule.interpolation.map_or(0.5, |between| between.crossing(start, end, rule.threshold));
            Edge { ends, crossing: (from.is_inside != to.is_inside).then(along) }
        };
        let case = corners.iter().rev().fold(0, |case, corner| case << 1 | u8::from(corner.is_inside));
        Self { rule, edges: edges.map(edge).collect(), corners, case, is_ambiguous: false, triangles: Vec::new() }
    }

    pub(crate) fn is_square(&self) -> bool {
        self.corners.len() == squares::CORNERS.len()
    }

    pub(crate) fn position(&self, point: Point) -> Vec3 {
        match point {
            Point::Corner(corner) => self.corners[usize::from(corner)].position,
            Point::Edge(edge) => {
                let Edge { ends, crossing } = self.edges[usize::from(edge)];
                let [from, to] = ends.map(|corner| self.position(Point::Corner(corner)));
                from + (to - from) * crossing.unwrap_or_default()
            }
        }
    }

    /// A square's share of the contour: the sides between crossings that only one of its triangles has.
    pub(crate) fn contour(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let sides = || self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let is_outline = move |&[a, b]: &[Point; 2]| {
            matches!((a, b), (Point::Edge(_), Point::Edge(_))) && sides().all(|other| other != [b, a])
        };
        sides().filter(is_outline).map(|ends| ends.map(|point| self.position(point)))
    }
}
