//! Smooths away the crossings that the limiter can leave at a whipping edge.
//!
//! The solver never bends the cloth sharply, but the limiter drags single particles, and now and then folds one cell
//! through another that is too near for the balls of self-collision to tell apart. Creases are cheap to find, so the
//! exact search for crossings runs only around them. A crease that crosses nothing is left alone: smoothing it would
//! push the cloth into its other layers.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use glam::Vec3;

use super::grid::Grid;

/// Indices into the points, which hold every particle, row by row. The first is the first corner of its cell.
type Triangle = [usize; 3];

/// Smooths the cloth within `reach` cells of each crossing, and says whether there was any.
pub(super) fn smooth_crossings(grid: Grid, points: &mut [Vec3], reach: usize) -> bool {
    let columns = grid.columns;
    let mut suspects = Vec::new();
    for cell in creased_cells(grid, points) {
        let [across, down] = around(grid, cell, grid.layers + 1);
        suspects.extend(down.flat_map(|row| across.clone().map(move |column| row * columns + column)));
    }
    suspects.sort_unstable();
    suspects.dedup();
    let crossed = crossed_cells(&suspects, points, columns);
    crossed.iter().for_each(|&cell| smooth(grid, points, around(grid, cell, reach)));
    !crossed.is_empty()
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
    let (columns, least) = (grid.columns, (FRAC_PI_2 / grid.layers as f32).cos().powi(2));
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

/// Those of `cells` that pass through another of them. Their boxes are swept along X, so few pairs are tested.
fn crossed_cells(cells: &[usize], points: &[Vec3], columns: usize) -> Vec<usize> {
    let corners = |triangle: Triangle| triangle.map(|corner| points[corner]);
    let boxed = |triangle: Triangle| {
        let [a, b, c] = corners(triangle);
        (a.min(b).min(c), a.max(b).max(c), triangle)
    };
    let mut boxes: Vec<_> = cells.iter().flat_map(|&cell| triangles(cell, columns)).map(boxed).collect();
    boxes.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let mut crossed = Vec::new();
    for (index, &(min, max, first)) in boxes.iter().enumerate() {
        for &(low, high, second) in boxes[index + 1..].iter().take_while(|other| other.0.x <= max.x) {
            let may_meet =
                (low.cmple(max) & min.cmple(high)).all() && !first.iter().any(|corner| second.contains(corner));
            if may_meet && (pierces(corners(first), corners(second)) || pierces(corners(second), corners(first))) {
                crossed.extend([first[0], second[0]]);
            }
        }
    }
    crossed.sort_unstable();
    crossed.dedup();
    crossed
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
