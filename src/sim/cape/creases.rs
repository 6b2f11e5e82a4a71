//! Irons out the creases that the limiter can leave at a whipping edge.
//!
//! The solver never bends the cloth sharply, but the limiter drags single particles, and now and then folds one cell
//! through the next. Those are too close together for the balls of self-collision to tell apart.

use glam::Vec3;

use super::sheet::Grid;

/// How many cells from a sharp fold a crossing is looked for.
const NEARBY: usize = 2;

/// Smooths wherever the cloth crosses itself beside a fold of more than a right angle, and says whether it did.
/// Sharp folds that cross nothing are left alone: smoothing those pushes the cloth into its other layers.
/// `points` holds every particle, row by row.
pub(super) fn iron(grid: Grid, points: &mut [Vec3]) -> bool {
    let (columns, rows) = (grid.columns(), grid.rows());
    let mut has_creases = false;
    for row in 0..rows - 1 {
        for column in 0..columns - 1 {
            let cell = row * columns + column;
            let [upper, lower] = normals(points, cell, columns);
            let is_creased = upper.dot(lower) < 0.0
                || (column > 0 && normals(points, cell - 1, columns)[0].dot(lower) < 0.0)
                || (row > 0 && normals(points, cell - columns, columns)[1].dot(upper) < 0.0);
            if is_creased && crosses_nearby(grid, points, column, row) {
                has_creases = true;
                smooth_around(grid, points, column, row);
            }
        }
    }
    has_creases
}

/// Of the upper and the lower triangle of the cell whose first corner is at `cell`.
#[inline]
fn normals(points: &[Vec3], cell: usize, columns: usize) -> [Vec3; 2] {
    let [across, down, diagonal] = [1, columns, columns + 1].map(|step| points[cell + step] - points[cell]);
    [diagonal.cross(across), down.cross(diagonal)]
}

/// Whether any two triangles near a cell pass through each other.
fn crosses_nearby(grid: Grid, points: &[Vec3], column: usize, row: usize) -> bool {
    let columns = grid.columns();
    let near = |middle: usize, count: usize| middle.saturating_sub(NEARBY)..(middle + NEARBY + 1).min(count - 1);
    let cells = near(row, grid.rows()).flat_map(|row| near(column, columns).map(move |column| row * columns + column));
    let triangles =
        cells.flat_map(|cell| [[cell, cell + columns, cell + columns + 1], [cell, cell + columns + 1, cell + 1]]);
    triangles.clone().any(|face| {
        let mut strangers = triangles.clone().filter(|other| other.iter().all(|corner| !face.contains(corner)));
        let face = face.map(|corner| points[corner]);
        strangers
            .any(|[a, b, c]| [(a, b), (b, c), (c, a)].iter().any(|&(from, to)| pierces(points[from], points[to], face)))
    })
}

fn pierces(from: Vec3, to: Vec3, [a, b, c]: [Vec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    if normal.dot(from - a) * normal.dot(to - a) >= 0.0 {
        return false;
    }
    let turns = [(a, b), (b, c), (c, a)].map(|(p, q)| (p - from).cross(q - from).dot(to - from));
    turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0)
}

/// Moves the particles in and around a cell halfway to the middle of their neighbours, along the rows and then down
/// the columns. The pinned row stays.
fn smooth_around(grid: Grid, points: &mut [Vec3], column: usize, row: usize) {
    let (columns, rows) = (grid.columns(), grid.rows());
    for row in row.saturating_sub(1).max(1)..(row + 3).min(rows) {
        for column in column.saturating_sub(1)..(column + 3).min(columns) {
            let index = row * columns + column;
            if (1..columns - 1).contains(&column) {
                points[index] = points[index].midpoint(points[index - 1].midpoint(points[index + 1]));
            }
            if row < rows - 1 {
                points[index] = points[index].midpoint(points[index - columns].midpoint(points[index + columns]));
            }
        }
    }
}
