//! Turning the closed shells of a mesh right side out.
//!
//! A shell is closed if each of its edges joins exactly two triangles. An open one has no inside, and is left alone.

use super::draft::{Colouring, Triangle};
use super::normals::{self, position_key};

/// The triangle across an edge, and whether the two disagree on which side is the outside.
type Neighbour = (u32, bool);

/// Triangles that are joined by edges.
struct Shell {
    /// Each with whether it disagrees with the first.
    members: Vec<Neighbour>,
    is_closed: bool,
}

pub(super) fn mend(triangles: &mut [Triangle]) {
    let neighbours = neighbours(triangles);
    let mut is_reached = vec![false; triangles.len()];
    let (mut consistent, mut consistent_volume) = (Vec::new(), 0.0);
    for first in 0..triangles.len() {
        let Some(shell) = Shell::grow(first, &neighbours, &mut is_reached).filter(|shell| shell.is_closed) else {
            continue;
        };
        let volume = shell.volume(triangles);
        if shell.members.iter().any(|&(_, disagrees)| disagrees) {
            let inward = shell.members.iter().filter(|&&(_, disagrees)| disagrees == (volume > 0.0));
            inward.for_each(|&(index, _)| flip(&mut triangles[index as usize]));
        } else {
            consistent.extend(shell.members);
            consistent_volume += volume;
        }
    }
    // One shell that faces inward may be a cavity, so these are judged together.
    if consistent_volume < 0.0 {
        consistent.iter().for_each(|&(index, _)| flip(&mut triangles[index as usize]));
    }
}

fn neighbours(triangles: &[Triangle]) -> Vec<[Option<Neighbour>; 3]> {
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for (index, triangle) in (0_u32..).zip(triangles) {
        let keys = triangle.positions().map(position_key);
        for side in 0..3 {
            let (from, to) = (keys[side], keys[(side + 1) % 3]);
            edges.push(((from.min(to), from.max(to)), index, side as u8, from < to));
        }
    }
    edges.sort_unstable();
    let mut neighbours = vec![[None; 3]; triangles.len()];
    for sharing in edges.chunk_by(|a, b| a.0 == b.0) {
        if let &[(_, a, a_side, a_rises), (_, b, b_side, b_rises)] = sharing {
            neighbours[a as usize][usize::from(a_side)] = Some((b, a_rises == b_rises));
            neighbours[b as usize][usize::from(b_side)] = Some((a, a_rises == b_rises));
        }
    }
    neighbours
}

impl Shell {
    /// The shell that holds `first`, unless that has been reached already.
    fn grow(first: usize, neighbours: &[[Option<Neighbour>; 3]], is_reached: &mut [bool]) -> Option<Self> {
        if std::mem::replace(&mut is_reached[first], true) {
            return None;
        }
        let (mut shell, mut next) = (Self { members: vec![(first as u32, false)], is_closed: true }, 0);
        while let Some(&(index, disagrees)) = shell.members.get(next) {
            let around = neighbours[index as usize];
            shell.is_closed &= !around.contains(&None);
            for (other, differs) in around.into_iter().flatten() {
                if !std::mem::replace(&mut is_reached[other as usize], true) {
                    shell.members.push((other, disagrees != differs));
                }
            }
            next += 1;
        }
        Some(shell)
    }

    /// Six times its volume, if every triangle were wound as the first is.
    fn volume(&self, triangles: &[Triangle]) -> f64 {
        let origin = triangles[self.members[0].0 as usize].corners[0].position.as_dvec3();
        let cone = |&(index, disagrees): &Neighbour| {
            let [a, b, c] = triangles[index as usize].positions().map(|position| position.as_dvec3() - origin);
            a.dot(b.cross(c)) * if disagrees { -1.0 } else { 1.0 }
        };
        self.members.iter().map(cone).sum()
    }
}

fn flip(triangle: &mut Triangle) {
    triangle.corners.swap(1, 2);
    if let Colouring::Corners(colours) = &mut triangle.colouring {
        colours.swap(1, 2);
    }
    let outward = normals::of(triangle.positions());
    for corner in triangle.corners.iter_mut().filter(|corner| corner.normal.dot(outward) < 0.0) {
        corner.normal = -corner.normal;
    }
}
