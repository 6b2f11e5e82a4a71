//! Puts a vertex on each crossed edge of a layer, sixteen at a time.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};
use glam::{IVec3, Vec3};

use super::scan::{Cube, Layer};
use crate::field::{Edges, Field, Interpolation, LANES};
use crate::mesh::SurfaceVertex;

/// Cubes that are sifted for crossed edges at a time.
const SIFTED: usize = 512;

/// Fills `vertices` for the layer whose lowest sample is `origin`.
#[inline(always)]
pub(super) fn place<S: Simd>(
    simd: S,
    field: &impl Field,
    origin: IVec3,
    layer: &Layer,
    mut vertices: &mut [SurfaceVertex],
) {
    let interpolation = field.interpolation();
    let mut waiting = [0; SIFTED + 2 * LANES];
    for axis in 0..3 {
        let (mut count, mut chunks) = (0, layer.cubes.chunks(SIFTED).peekable());
        while let Some(cubes) = chunks.next() {
            let (vectors, rest) = bytemuck::cast_slice::<Cube, i32>(cubes).as_chunks::<LANES>();
            let mut last = [0; LANES];
            last[..rest.len()].copy_from_slice(rest);
            for vector in vectors.iter().chain([&last]) {
                let cubes = i32x16::load_array_ref(simd, vector);
                let kept = Cube::have_vertices(cubes, axis);
                cubes.compress(kept).store_slice(&mut waiting[count..count + LANES]);
                count += kept.to_bitmask().count_ones() as usize;
            }
            // A part-filled vector waits for more, unless there is no more.
            let ready = if chunks.peek().is_some() { count - count % LANES } else { count };
            for first in (0..ready).step_by(LANES) {
                let cubes = i32x16::from_slice(simd, &waiting[first..first + LANES]);
                let (batch, rest) = vertices.split_at_mut(LANES.min(ready - first));
                place_batch(simd, field, interpolation, origin, axis, cubes, batch);
                vertices = rest;
            }
            waiting.copy_within(ready..ready + LANES, 0);
            count -= ready;
        }
    }
}

#[inline(always)]
fn place_batch<S: Simd>(
    simd: S,
    field: &impl Field,
    interpolation: Interpolation,
    origin: IVec3,
    axis: usize,
    cubes: i32x16<S>,
    vertices: &mut [SurfaceVertex],
) {
    let x = (cubes & ((1 << Cube::Y_SHIFT) - 1)) >> Cube::X_SHIFT;
    let from = [x + origin.x, (cubes >> Cube::Y_SHIFT) + origin.y, i32x16::splat(simd, origin.z)];
    let edges = Edges { axis, from };
    let is_cap = from[axis].simd_lt(0) | from[axis].simd_ge(field.size()[axis] as i32 - 1);

    let ([start, end], threshold) = (field.ends(simd, &edges), field.threshold());
    let (start, end) = (is_cap.select(f32x16::splat(simd, f32::NAN), start).to_array(), end.to_array());
    let mut along = [0.0; LANES];
    for lane in 0..LANES {
        along[lane] = interpolation.crossing(start[lane], end[lane], threshold);
    }
    let along = f32x16::load_array(simd, along);

    let (mut normals, has_direction) = normalise(field.gradient(simd, &edges, along));
    let zero = f32x16::splat(simd, 0.0);
    // The lowest bit of a case says whether the edge starts inside, and so which way is out.
    let outward = (cubes & 1).simd_eq(1).select(zero + 1.0, zero - 1.0);
    let mut positions = [zero; 3];
    for component in 0..3 {
        let (step, fallback) = if component == axis { (along, outward) } else { (zero, zero) };
        positions[component] = from[component].to_float::<f32x16<S>>() + 0.5 + step;
        normals[component] = (has_direction & !is_cap).select(-normals[component], fallback);
    }
    for (lane, vertex) in vertices.iter_mut().enumerate().take(LANES) {
        vertex.position = Vec3::new(positions[0][lane], positions[1][lane], positions[2][lane]);
        vertex.normal = Vec3::new(normals[0][lane], normals[1][lane], normals[2][lane]);
    }
}

/// Unit vectors, and which of them mean anything. Scaling first keeps the squares of any units within range.
#[inline(always)]
fn normalise<S: Simd>([x, y, z]: [f32x16<S>; 3]) -> ([f32x16<S>; 3], mask32x16<S>) {
    let scale = (x.abs() + y.abs() + z.abs()).recip();
    let [x, y, z] = [x * scale, y * scale, z * scale];
    let inverse_length = (x * x + y * y + z * z).sqrt().recip();
    ([x * inverse_length, y * inverse_length, z * inverse_length], inverse_length.is_normal())
}
