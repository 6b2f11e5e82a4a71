//! The 256 cases of marching cubes, generated from one rule.
//!
//! Walking counter-clockwise round each face, every edge that enters the inside is joined to the next edge that
//! leaves it. The rule looks at one face only, so the two cubes that share a face agree and there are no cracks.
//! The segments chain into loops. Each loop is fanned from a vertex whose diagonals lie in no face, because a
//! diagonal in a face could be drawn by the neighbour too, and four triangles would meet there.

use std::sync::LazyLock;

use glam::UVec3;

/// The two corners of each edge, lower first. Edges 0 to 3 run along X, 4 to 7 along Y, and 8 to 11 along Z.
pub(crate) const EDGES: [[u8; 2]; 12] =
    [[0, 1], [2, 3], [4, 5], [6, 7], [0, 2], [1, 3], [4, 6], [5, 7], [0, 4], [1, 5], [2, 6], [3, 7]];

/// The corners of each face, counter-clockwise from outside.
const FACES: [[u8; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// Where a corner is in its cube. Corner `c` is bit `c` of the case index, which is set when it is inside.
pub(crate) fn corner_offset(corner: u8) -> UVec3 {
    UVec3::new(corner.into(), (corner >> 1).into(), (corner >> 2).into()) & 1
}

/// The triangles of a case, as the edges that their vertices lie on, counter-clockwise from outside.
pub(crate) fn triangles(case: u8) -> &'static [[u8; 3]] {
    static TABLE: LazyLock<Vec<Vec<[u8; 3]>>> = LazyLock::new(|| (0..=u8::MAX).map(triangulate).collect());
    &TABLE[usize::from(case)]
}

/// Whether one end of an edge is inside and the other outside.
pub(crate) fn is_crossed(case: u8, edge: u8) -> bool {
    let [from, to] = EDGES[usize::from(edge)];
    is_inside(case, from) != is_inside(case, to)
}

/// Whether the corners allow more than one surface: like corners face each other across a face, or across the cube.
pub(crate) fn is_ambiguous(case: u8) -> bool {
    let is_saddle = |face: &[u8; 4]| (0..4).all(|side| is_crossed(case, face_edge(face, side)));
    FACES.iter().any(is_saddle) || loops(case).len() > 1
}

/// The base case that a case is a turned or an inverted copy of. It has no more than four corners inside.
pub(crate) fn base_case(case: u8) -> u8 {
    // A quarter turn about Z, and a third of a turn about the diagonal, make all 24 turns between them.
    let turns: [fn(UVec3) -> UVec3; 2] = [|at| UVec3::new(1 - at.y, at.x, at.z), |at| UVec3::new(at.y, at.z, at.x)];
    let turned = |case: u8, turn: fn(UVec3) -> UVec3| {
        let inside = (0..8).filter(|&corner| is_inside(case, corner));
        inside.map(|corner| 1 << turn(corner_offset(corner)).dot(UVec3::new(1, 2, 4))).sum::<u8>()
    };
    let (mut copies, mut done) = (vec![case, !case], 0);
    while let Some(&copy) = copies.get(done) {
        for new in turns.map(|turn| turned(copy, turn)) {
            copies.extend((!copies.contains(&new)).then_some(new));
        }
        done += 1;
    }
    copies.into_iter().min_by_key(|copy| (copy.count_ones(), *copy)).unwrap_or(case)
}

fn is_inside(case: u8, corner: u8) -> bool {
    case >> corner & 1 == 1
}

/// The edge from a face's corner number `side` to its next.
fn face_edge(face: &[u8; 4], side: usize) -> u8 {
    let (from, to) = (face[side % 4], face[(side + 1) % 4]);
    EDGES.iter().take_while(|&&edge| edge != [from.min(to), from.max(to)]).count() as u8
}

/// The closed paths that the surface draws on the cube's faces.
fn loops(case: u8) -> Vec<Vec<u8>> {
    let mut next = [None; EDGES.len()];
    for face in &FACES {
        let inside = |side: usize| is_inside(case, face[side % 4]);
        for entry in (0..4).filter(|&side| !inside(side) && inside(side + 1)) {
            let exit = (entry + 1..entry + 4).find(|&side| !inside(side + 1));
            next[usize::from(face_edge(face, entry))] = exit.map(|side| face_edge(face, side));
        }
    }
    let mut loops = Vec::new();
    for mut edge in 0..EDGES.len() as u8 {
        let mut path = Vec::new();
        while let Some(following) = next[usize::from(edge)].take() {
            path.push(edge);
            edge = following;
        }
        if !path.is_empty() {
            loops.push(path);
        }
    }
    loops
}

fn triangulate(case: u8) -> Vec<[u8; 3]> {
    let share_a_face =
        |a, b| FACES.iter().any(|face| [a, b].iter().all(|&edge| (0..4).any(|side| face_edge(face, side) == edge)));
    let mut triangles = Vec::new();
    for mut path in loops(case) {
        for _ in 0..path.len() {
            if path[2..path.len() - 1].iter().any(|&far| share_a_face(path[0], far)) {
                path.rotate_left(1);
            }
        }
        triangles.extend(path[1..].windows(2).map(|pair| [path[0], pair[0], pair[1]]));
    }
    triangles
}

#[cfg(test)]
mod tests {
    #[test]
    fn there_are_fifteen_base_cases_with_the_known_numbers_of_copies() {
        let mut copies = [0; 256];
        (0..=u8::MAX).for_each(|case| copies[usize::from(super::base_case(case))] += 1);
        let mut copies: Vec<u32> = copies.into_iter().filter(|&count| count > 0).collect();
        copies.sort_unstable();
        assert_eq!(copies, [2, 2, 6, 6, 8, 8, 12, 12, 16, 16, 24, 24, 24, 48, 48]);
    }
}
