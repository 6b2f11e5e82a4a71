//! Writes a layer's indices with no map from edges to vertices.
//!
//! A row of cubes touches eight rows of edges: four along X, two along Y and two along Z. The vertices of each are
//! numbered in the order in which the cubes meet them, so one counter for each row of edges names them all. A
//! case's indices are then a shuffle of the counters, with no branch.

use std::sync::LazyLock;

use fearless_simd::{prelude::*, u8x32, u32x8};

use super::scan::Layer;
use super::table;

const COUNTER_COUNT: usize = 8;

/// For each counter, the edge of the cube whose vertex it names.
const COUNTED_EDGES: [u8; COUNTER_COUNT] = [0, 1, 2, 3, 4, 6, 8, 10];

/// For each edge, its counter. The Y and Z edges on the cube's far side follow those on its near side.
const COUNTER_OF_EDGE: [usize; 12] = [0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 7, 7];

/// Room for the five triangles that a case can have, in two vectors.
const MOST_INDICES: usize = 2 * COUNTER_COUNT;

/// One case, laid out for SIMD.
#[derive(Default)]
struct Recipe {
    /// For each index, the bytes of its counter.
    shuffles: [[u8; 4 * COUNTER_COUNT]; 2],
    /// For each index, 1 if its vertex comes just after the one that its counter names.
    offsets: [[u32; COUNTER_COUNT]; 2],
    /// For each counter, 1 if this cube passes a vertex.
    steps: [u32; COUNTER_COUNT],
    index_count: usize,
}

impl Recipe {
    fn new(case: u8) -> Self {
        let edges = table::triangles(case).as_flattened();
        let steps = COUNTED_EDGES.map(|edge| table::is_crossed(case, edge).into());
        let mut recipe = Self { steps, index_count: edges.len(), ..Self::default() };
        for (index, &edge) in edges.iter().enumerate() {
            let counter = COUNTER_OF_EDGE[usize::from(edge)];
            let bytes = [0, 1, 2, 3].map(|byte| 4 * counter as u8 + byte);
            recipe.shuffles.as_flattened_mut()[4 * index..][..4].copy_from_slice(&bytes);
            recipe.offsets.as_flattened_mut()[index] = if edge == COUNTED_EDGES[counter] { 0 } else { steps[counter] };
        }
        recipe
    }
}

static RECIPES: LazyLock<[Recipe; 256]> = LazyLock::new(|| std::array::from_fn(|case| Recipe::new(case as u8)));

#[inline(always)]
pub(super) fn write_indices<S: Simd>(simd: S, layer: &Layer, above: &Layer, indices: &mut [u32]) {
    let recipes = &*RECIPES;
    let mut counters = u32x8::load_array(simd, first_counters(layer, above));
    let mut written = 0;
    for cube in &layer.cubes {
        let recipe = &recipes[cube.case()];
        let mut all = [0; MOST_INDICES];
        for (half, target) in all.chunks_exact_mut(COUNTER_COUNT).enumerate() {
            let shuffled = counters.swizzle_dyn(u8x32::load_array(simd, recipe.shuffles[half]));
            (shuffled + u32x8::load_array(simd, recipe.offsets[half])).store_slice(target);
        }
        let count = if cube.is_ghost() { 0 } else { recipe.index_count };
        // The next cube overwrites the surplus, which is cheaper than a copy of varying length.
        match indices.get_mut(written..written + MOST_INDICES) {
            Some(target) => target.copy_from_slice(&all),
            None => copy_last(all, &mut indices[written..written + count]),
        }
        written += count;
        counters += u32x8::load_array(simd, recipe.steps);
    }
}

#[cold]
fn copy_last(all: [u32; MOST_INDICES], target: &mut [u32]) {
    target.copy_from_slice(&all[..target.len()]);
}

/// The first vertex in each row of edges that the layer's first row of cubes touches.
fn first_counters(layer: &Layer, above: &Layer) -> [u32; COUNTER_COUNT] {
    let start = |layer: &Layer, axis: usize| layer.first_vertex + layer.counts[..axis].iter().sum::<u32>();
    let second_row = |layer: &Layer, axis: usize| {
        let first_row = layer.cubes.iter().take_while(|cube| cube.is_in_first_row());
        start(layer, axis) + first_row.filter(|cube| cube.has_vertex(axis)).count() as u32
    };
    [
        start(layer, 0),
        second_row(layer, 0),
        start(above, 0),
        second_row(above, 0),
        start(layer, 1),
        start(above, 1),
        start(layer, 2),
        second_row(layer, 2),
    ]
}
