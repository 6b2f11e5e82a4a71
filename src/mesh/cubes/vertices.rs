//! Puts a vertex on each crossed edge of a slab, sixteen at a time.

use fearless_simd::{f32x16, mask32x16, prelude::*};
use glam::Vec3;

use super::edges::{Bin, EdgeList};
use crate::field::{Crossings, Edges, Field, LANES, Probe};
use crate::mesh::SurfaceVertex;

/// Fills `vertices`, which has one for each edge of the list.
#[inline(always)]
pub(super) fn place<S: Simd>(simd: S, field: &impl Field, list: &EdgeList, vertices: &mut [SurfaceVertex]) {
    let mut probe = field.probe();
    for bins in list.bins.chunk_by(|first, second| first.block == second.block) {
        probe.focus(simd, bins[0].block);
        for &Bin { axis, ref places, .. } in bins {
            for (place, batch) in (places.start..).step_by(LANES).zip(list.vertices[places.clone()].chunks(LANES)) {
                let (from, starts_inside) = list.starts(simd, place);
                let edges = Edges { axis, from };
                let is_cap = from[axis].simd_lt(0) | from[axis].simd_ge(field.size()[axis] as i32 - 1);
                let (positions, normals) = finish(&edges, probe.crossings(simd, &edges), starts_inside, is_cap);
                for (lane, &vertex) in batch.iter().enumerate().take(LANES) {
                    vertices[vertex as usize] = SurfaceVertex {
                        position: Vec3::new(positions[0][lane], positions[1][lane], positions[2][lane]),
                        normal: Vec3::new(normals[0][lane], normals[1][lane], normals[2][lane]),
                    };
                }
            }
        }
    }
}

/// The positions and the normals of some vertices. One on a cap lies halfway along its edge, and faces along it.
#[inline(always)]
fn finish<S: Simd>(
    edges: &Edges<S>,
    crossings: Crossings<S>,
    starts_inside: mask32x16<S>,
    is_cap: mask32x16<S>,
) -> ([f32x16<S>; 3], [f32x16<S>; 3]) {
    let zero = f32x16::splat(crossings.along.simd, 0.0);
    let (along, outward) = (is_cap.select(zero + 0.5, crossings.along), starts_inside.select(zero + 1.0, zero - 1.0));
    let (mut positions, (mut normals, has_direction)) = ([zero; 3], normalise(crossings.gradient));
    for component in 0..3 {
        let (step, fallback) = if component == edges.axis { (along, outward) } else { (zero, zero) };
        positions[component] = edges.from[component].to_float::<f32x16<S>>() + 0.5 + step;
        normals[component] = (has_direction & !is_cap).select(-normals[component], fallback);
    }
    (positions, normals)
}

/// Unit vectors, and which of them mean anything. Scaling first keeps the squares of any units within range.
#[inline(always)]
fn normalise<S: Simd>([x, y, z]: [f32x16<S>; 3]) -> ([f32x16<S>; 3], mask32x16<S>) {
    let scale = (x.abs() + y.abs() + z.abs()).recip();
    let [x, y, z] = [x * scale, y * scale, z * scale];
    let inverse_length = (x * x + y * y + z * z).sqrt().recip();
    ([x * inverse_length, y * inverse_length, z * inverse_length], inverse_length.is_normal())
}
