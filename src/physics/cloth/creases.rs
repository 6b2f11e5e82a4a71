//! Mends the crossings that the limiter can leave at a whipping edge, and the snags that it can leave on a jelly.
//!
//! The solver never bends the cloth sharply, but the limiter drags single particles, and now and then folds one cell
//! through another that is too near for the balls of self-collision to tell apart. Creases are cheap to find, so the
//! exact search for crossings runs only around them. A crease that crosses nothing is left alone: smoothing it would
//! push the cloth into its other layers.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use glam::Vec3;

use super::grid::Grid;
use super::limiter::Limits;
use crate::physics::rotation;

const SMOOTHINGS: usize = 8;
/// How many balls above a fault an ironing starts, and what share of the way to lying straight it takes the cloth.
const PARTIAL_IRONINGS: [(usize, f32); 6] = [(1, 0.3), (1, 0.7), (3, 0.5), (3, 0.9), (16, 0.5), (16, 0.8)];
/// The angles about the pinned row, in radians, at which it is then laid wholly straight. If none is free, it is pinched.
const IRONING_TURNS: [f32; 9] = [0.0, 0.4, -0.4, 0.8, -0.8, 1.3, -1.3, 1.8, -1.8];

/// Indices into the points, which hold every particle, row by row. The first is the first corner of its cell.
type Triangle = [usize; 3];

/// The working memory of the search.
#[derive(Debug, Default)]
pub(super) struct Creases {
    suspects: Vec<usize>,
    boxes: Vec<(Vec3, Vec3, Triangle)>,
    crossed: Vec<usize>,
    unironed: Vec<Vec3>,
}

impl Creases {
    /// Limits the cloth. Any crossings are then smoothed away, and what remains of them or of a snag is ironed out. The
    /// limiter may put either straight back, so each try reaches further.
    pub(super) fn limit(&mut self, limits: &Limits, points: &mut [Vec3], minds_crossings: bool) {
        let (grid, mut snag) = (limits.grid, limits.enforce(points));
        let mut is_crossed = minds_crossings && self.find_crossings(grid, points);
        for attempt in 0..SMOOTHINGS {
            if is_crossed {
                self.crossed.iter().for_each(|&cell| smooth(grid, points, around(grid, cell, 1 + attempt / 2)));
                snag = limits.enforce(points);
                is_crossed = self.find_crossings(grid, points);
            }
        }
        if let Some(row) = snag.or(is_crossed.then(|| self.crossed[0] / grid.columns)) {
            self.iron_out(limits, points, row, minds_crossings);
        }
    }

    /// Straightens the cloth, first a little and from just above a faulty `row`, and at last wholly and turned aside.
    fn iron_out(&mut self, limits: &Limits, points: &mut [Vec3], row: usize, minds_crossings: bool) {
        self.unironed.clear();
        self.unironed.extend_from_slice(points);
        let partial =
            PARTIAL_IRONINGS.map(|(reach, share)| (row.saturating_sub(reach * limits.grid.layers), share, 0.0));
        for (row, share, turn) in partial.into_iter().chain(IRONING_TURNS.map(|turn| (0, 1.0, turn))) {
            iron(limits.grid, points, row, share, turn);
            if limits.enforce(points).is_none() && !(minds_crossings && self.find_crossings(limits.grid, points)) {
                return;
            }
            points.copy_from_slice(&self.unironed);
        }
    }

    fn find_crossings(&mut self, grid: Grid, points: &[Vec3]) -> bool {
        self.suspects.clear();
        for cell in creased_cells(grid, points) {
            let [across, down] = around(grid, cell, grid.layers + 1);
            self.suspects.extend(down.flat_map(|row| across.clone().map(move |column| row * grid.columns + column)));
        }
        self.suspects.sort_unstable();
        self.suspects.dedup();
        self.find_crossed(points, grid.columns);
        !self.crossed.is_empty()
    }

    /// Lists the suspects that pass through another of them. Their boxes are swept along X, so few pairs are tested.
    fn find_crossed(&mut self, points: &[Vec3], columns: usize) {
        let corners = |triangle: Triangle| triangle.map(|corner| points[corner]);
        let boxed = |triangle: Triangle| {
            let [a, b, c] = corners(triangle);
            (a.min(b).min(c), a.max(b).max(c), triangle)
        };
        self.boxes.clear();
        self.boxes.extend(self.suspects.iter().flat_map(|&cell| triangles(cell, columns)).map(boxed));
        self.boxes.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
        self.crossed.clear();
        for (index, &(min, max, first)) in self.boxes.iter().enumerate() {
            for &(low, high, second) in self.boxes[index + 1..].iter().take_while(|other| other.0.x <= max.x) {
                let may_meet =
                    (low.cmple(max) & min.cmple(high)).all() && !first.iter().any(|corner| second.contains(corner));
                if may_meet && (pierces(corners(first), corners(second)) || pierces(corners(second), corners(first))) {
                    self.crossed.extend([first[0], second[0]]);
                }
            }
        }
        self.crossed.sort_unstable();
        self.crossed.dedup();
    }
}

/// The columns and the rows of the cells within `reach` of one.
fn around(grid: Grid, cell: usize, reach: usize) -> [Range<usize>; 2] {
    let span = |middle: usize, points: usize| middle.saturating_sub(reach)..(middle + reach + 1).min(points - 1);
    [span(cell % grid.columns, grid.columns), span(cell / grid.columns, grid.rows)]
}

/// The upper and the lower triangle of a cell.
fn triangles(cell: usize, columns: usize) -> [Triangle; 2] {
    [[cell, cell + columns + 1, cell + 1], [cell, cell + columns, cell + columns + 1]]
}

/// The cells at which the cloth turns faster than a right angle from one ball to the next.
fn creased_cells(grid: Grid, points: &[Vec3]) -> impl Iterator<Item = usize> {
    let (columns, least) = (grid.columns, libm::cosf(FRAC_PI_2 / grid.layers as f32).powi(2));
    let normals =
        move |cell| triangles(cell, columns).map(|[a, b, c]| (points[b] - points[a]).cross(points[c] - points[a]));
    let is_sharp = move |a: Vec3, b: Vec3| a.dot(b) * a.dot(b).abs() < least * a.length_squared() * b.length_squared();
    let cells =
        (0..grid.rows - 1).flat_map(move |row| (0..columns - 1).map(move |column| (column, row * columns + column)));
    cells.filter_map(move |(column, cell)| {
        let [upper, lower] = normals(cell);
        let is_creased = is_sharp(upper, lower)
            || (column > 0 && is_sharp(normals(cell - 1)[0], lower))
            || (cell >= columns && is_sharp(normals(cell - columns)[1], upper));
        is_creased.then_some(cell)
    })
}

/// Whether an edge of one triangle passes through another.
fn pierces([p, q, r]: [Vec3; 3], [a, b, c]: [Vec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    [(p, q), (q, r), (r, p)].into_iter().any(|(from, to)| {
        let turns = || [(a, b), (b, c), (c, a)].map(|(start, end)| (start - from).cross(end - from).dot(to - from));
        normal.dot(from - a) * normal.dot(to - a) < 0.0
            && (turns().iter().all(|&turn| turn > 0.0) || turns().iter().all(|&turn| turn < 0.0))
    })
}

/// Moves the corners of a patch of cells halfway to the middle of their neighbours, along the rows and then down the
/// columns. The pinned row stays.
fn smooth(grid: Grid, points: &mut [Vec3], [across, down]: [Range<usize>; 2]) {
    let columns = grid.columns;
    for row in down.start.max(1)..=down.end {
        for column in across.start..=across.end {
            let index = row * columns + column;
            if (1..columns - 1).contains(&column) {
                points[index] = points[index].midpoint(points[index - 1].midpoint(points[index + 1]));
            }
            if row < grid.rows - 1 {
                points[index] = points[index].midpoint(points[index - columns].midpoint(points[index + columns]));
            }
        }
    }
}

/// Moves all the rows below `row` a `share` of the way to where they would be if they ran straight on from it. That is the
/// way that they lie, with a `turn` about the row.
fn iron(grid: Grid, points: &mut [Vec3], row: usize, share: f32, turn: f32) {
    let (upper, lower) = points.split_at_mut((row + 1) * grid.columns);
    let edge = &upper[row * grid.columns..];
    let way: Vec3 = lower.iter().zip(edge.iter().cycle()).map(|(point, start)| point - start).sum();
    let across = (edge[grid.columns - 1] - edge[0]).normalize_or(Vec3::X);
    let down = rotation::about(across, turn) * way.reject_from_normalized(across).normalize_or(Vec3::NEG_Y);
    for (index, (point, &start)) in lower.iter_mut().zip(edge.iter().cycle()).enumerate() {
        *point = point.lerp(start + down * (grid.spacing.y * (1 + index / grid.columns) as f32), share);
    }
}
