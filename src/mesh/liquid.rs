//! The surface of a liquid, on a grid that has no bounds.
//!
//! Space is cut into bricks, and each brick that holds liquid is sampled within the box around its own particles and
//! meshed by the usual meshers. So the cost follows the liquid, and a far drop costs no more than a near one. Bricks
//! agree on the samples that they share, bit for bit, which keeps the whole surface closed.
//!
//! Each kind can have a closed surface of its own. Together those hold just the samples that the whole liquid does, so
//! there is no gap between them.

mod flow;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::{IVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

pub(crate) use self::flow::FlowField;
use super::buffers::QUAD_TRIANGLES;
use super::{Isosurface, Mesh, MeshScratch, Mesher, SurfaceVertex};
use crate::field::{Brick, Field, Footprints, Span, Splat, StoredField};
use crate::physics::liquid::{Bin, Bins, KindSet, Liquid, MOST_KINDS};
use crate::physics::simd::{self, LANES};

/// A brick's cells. With all that is sampled around them, a row is at most two words of bits. Smaller bricks sample more
/// particles twice, along their seams, and larger ones more of the air between stray drops.
const BRICK: IVec3 = IVec3::new(116, 60, 52);
/// A corner of brick zero. The ground and the middle of a scene are then well within a brick.
const ORIGIN: IVec3 = IVec3::new(-58, -4, -26);
/// A vertex depends on samples up to this many cells outside its brick.
const APRON: i32 = 2;
const POLISHING_PASSES: usize = 2;

/// How a liquid is meshed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surfacing {
    pub(crate) mesher: Mesher,
    /// The edge of a cell, in metres. The mesh is in cells, and cell zero starts at the origin.
    pub(crate) cell: f32,
    /// The field is 1 within the liquid. At 0.6 a pool keeps its volume, and lone drops show.
    pub(crate) threshold: f32,
}

/// Which surfaces of a liquid are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Surfaces {
    /// One around all of it, which goes by the number of the first kind.
    Whole,
    /// One around each of these kinds.
    Of(KindSet),
}

/// One brick's share of a surface.
#[derive(Debug, Default)]
pub(crate) struct Piece {
    /// The cell that the surface's coordinates start from.
    pub(crate) origin: IVec3,
    pub(crate) surface: Isosurface,
    /// The brick's own cells, in those coordinates.
    cells: [Vec3; 2],
}

/// Working memory for one brick at a time.
#[derive(Debug, Default)]
struct Bench {
    /// One for each kind that is in the brick, and then any spare ones.
    layers: [Layer; MOST_KINDS],
    scratch: MeshScratch,
}

/// The particles of one surface within a brick, and their field.
#[derive(Debug, Default)]
struct Layer {
    kind: u8,
    footprints: Vec<Footprints>,
    samples: Vec<f32>,
}

/// What stays the same from brick to brick.
#[derive(Clone, Copy)]
struct Job<'a> {
    level: Level,
    liquid: &'a Liquid,
    splat: Splat,
    surfacing: Surfacing,
    surfaces: Surfaces,
}

/// Numbers the vertices of one piece after another, as those of one mesh.
#[derive(Debug, Default)]
struct Joiner {
    vertex_count: u32,
    /// The vertices that other pieces may share, by the middles of their edges in half cells.
    seams: HashMap<u128, u32>,
    /// The number of each of the present piece's vertices.
    numbers: Vec<u32>,
}

/// Meshes a liquid again and again, and keeps its memory.
#[derive(Debug, Default)]
pub(crate) struct LiquidMesher {
    bins: Bins,
    /// For each brick, a piece for each kind.
    pieces: Vec<[Piece; MOST_KINDS]>,
    /// As many as there have been bricks in work at once.
    #[expect(clippy::vec_box, reason = "each is large, and is handed to and fro")]
    benches: Mutex<Vec<Box<Bench>>>,
    joiner: Joiner,
    sums: Vec<[Vec4; 2]>,
}

impl LiquidMesher {
    /// Meshes a liquid as it is now, in pieces.
    pub(crate) fn mesh(&mut self, liquid: &Liquid, surfacing: Surfacing, surfaces: Surfaces) {
        let scale = liquid.spacing() / surfacing.cell;
        let job = Job { level: simd::level(), liquid, splat: Splat::new(scale), surfacing, surfaces };
        let reach = (job.splat.radius() + APRON as f32) / scale;
        self.bins.fill(liquid.particles(), ORIGIN.as_vec3() / scale, BRICK.as_vec3() / scale, reach);
        let bins: Vec<Bin> = self.bins.iter().collect();
        self.pieces.resize_with(bins.len(), Default::default);
        let benches = || self.benches.lock().unwrap_or_else(PoisonError::into_inner);
        self.pieces.par_iter_mut().zip(bins).with_max_len(1).for_each(|(pieces, bin)| {
            let mut bench = benches().pop().unwrap_or_default();
            bench.mesh_brick(job, bin, pieces);
            benches().push(bench);
        });
    }

    /// The pieces of one of the last surfaces, but for those that are empty.
    pub(crate) fn pieces(&mut self, kind: u8) -> impl Iterator<Item = &mut Piece> {
        let pieces = self.pieces.iter_mut().map(move |pieces| &mut pieces[usize::from(kind)]);
        pieces.filter(|piece| piece.surface.triangle_count() > 0)
    }

    /// Replaces `whole` with the triangles of one of the last surfaces. A smooth mesh shares the vertices along its
    /// bricks' seams.
    pub(crate) fn join(&mut self, kind: u8, whole: &mut Mesh<SurfaceVertex>) {
        let Mesh { vertices, indices } = whole;
        vertices.clear();
        self.join_into(kind, indices, |run, offset| {
            vertices.extend(run.iter().map(|&vertex| SurfaceVertex { position: vertex.position + offset, ..vertex }));
        });
    }

    /// The same for vertices in any form. `append` is given them in runs, each with the offset of its positions.
    pub(crate) fn join_into(
        &mut self,
        kind: u8,
        indices: &mut Vec<u32>,
        mut append: impl FnMut(&[SurfaceVertex], Vec3),
    ) {
        indices.clear();
        self.joiner.vertex_count = 0;
        self.joiner.seams.clear();
        for piece in self.pieces.iter().map(|pieces| &pieces[usize::from(kind)]) {
            self.joiner.join(piece, indices, |run| append(run, piece.origin.as_vec3()));
        }
    }

    /// Smooths away the grain of the particles, in the normals of a whole smooth mesh. The shape stays as it is.
    pub(crate) fn polish(&mut self, mesh: &mut Mesh<SurfaceVertex>) {
        for _ in 0..POLISHING_PASSES {
            self.sums.clear();
            self.sums.extend(mesh.vertices.iter().map(|vertex| [vertex.normal.extend(0.0), Vec4::ZERO]));
            for corners in mesh.indices.as_chunks::<3>().0 {
                let sum: Vec4 = corners.iter().map(|&corner| self.sums[corner as usize][0]).sum();
                corners.iter().for_each(|&corner| self.sums[corner as usize][1] += sum);
            }
            for (vertex, [_, sum]) in mesh.vertices.iter_mut().zip(&self.sums) {
                vertex.normal = sum.truncate().normalize_or(vertex.normal);
            }
        }
    }

    /// Replaces `surface` with that of a liquid within the first `side` cells along each axis, closed at their faces.
    pub(crate) fn mesh_cube(&mut self, liquid: &Liquid, surfacing: Surfacing, side: u32, surface: &mut Isosurface) {
        let benches = self.benches.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut bench = benches.pop().unwrap_or_default();
        let splat = Splat::new(liquid.spacing() / surfacing.cell);
        let (cube, margin) = (Span { min: IVec3::ZERO, max: IVec3::splat(side as i32) }, splat.width() as i32);
        let span = Span { min: cube.min - margin, max: cube.max + margin };
        let Bench { layers: [Layer { footprints, samples, .. }, ..], scratch } = &mut *bench;
        dispatch!(simd::level(), simd => {
            splat.locate(simd, liquid.particles().chunks(LANES), None, cube, footprints);
            splat.sample(simd, footprints, span, samples);
        });
        let (side, margin, wide) = (side as usize, margin as usize, span.size().x as usize);
        for (index, (y, z)) in (0..side).flat_map(|z| (0..side).map(move |y| (y, z))).enumerate() {
            let start = margin + (margin + y + (margin + z) * wide) * wide;
            samples.copy_within(start..start + side, index * side);
        }
        let field = StoredField::new(&samples[..side.pow(3)], cube.size(), surfacing.threshold);
        surface.rebuild(surfacing.mesher, &field, scratch);
        benches.push(bench);
    }
}

impl Bench {
    fn mesh_brick(&mut self, job: Job, bin: Bin, pieces: &mut [Piece; MOST_KINDS]) {
        let min = ORIGIN + bin.brick() * BRICK;
        let (count, span) = self.locate(job, bin, Span { min: min - APRON, max: min + BRICK + APRON });
        let (layers, mut meshed) = (&mut self.layers[..count], KindSet::default());
        if let Some(span) = span {
            for Layer { footprints, samples, .. } in layers.iter_mut() {
                dispatch!(job.level, simd => job.splat.sample(simd, footprints, span, samples));
            }
            dispatch!(job.level, simd => share_out(simd, layers, job.surfacing));
            for layer in layers.iter().filter(|layer| job.surfaces.has(layer.kind)) {
                let field = StoredField::new(&layer.samples, span.size(), job.surfacing.threshold);
                pieces[usize::from(layer.kind)].mesh(&field, span, min, job.surfacing.mesher, &mut self.scratch);
                meshed = meshed.with(KindSet::of(layer.kind));
            }
        }
        for (_, Piece { surface, .. }) in (0..).zip(pieces).filter(|&(kind, _)| !meshed.has(kind)) {
            surface.quads.clear();
            surface.triangles.clear();
        }
    }

    /// Fills a layer for each surface that reaches into `wanted`. Returns how many those are, and a span that holds them.
    fn locate(&mut self, job: Job, bin: Bin, wanted: Span) -> (usize, Option<Span>) {
        let kinds = if job.surfaces == Surfaces::Whole { KindSet::of(0) } else { job.liquid.kinds() };
        let (mut count, mut whole) = (0, None);
        for kind in kinds.iter() {
            let (layer, groups) = (&mut self.layers[count], bin.groups(job.liquid.particles()).map(|(_, group)| group));
            let only = kinds.is_mixed().then_some(kind);
            if let Some(span) =
                dispatch!(job.level, simd => job.splat.locate(simd, groups, only, wanted, &mut layer.footprints))
            {
                (layer.kind, count, whole) = (kind, count + 1, Some(span.union(whole.unwrap_or(span))));
            }
        }
        (count, whole)
    }
}

impl Surfaces {
    fn has(self, kind: u8) -> bool {
        if let Self::Of(kinds) = self { kinds.has(kind) } else { true }
    }
}

/// Gives each sample's sum to the kind that has the most of it. A block is of that kind alone. For a smooth skin the others
/// get a share too, so each reaches a little way into its neighbours, and no two lie in one place where they would flicker.
#[inline(always)]
fn share_out<S: Simd>(simd: S, layers: &mut [Layer], surfacing: Surfacing) {
    let [first, _, ..] = layers else { return };
    let (count, zero) = (first.samples.len(), f32x16::splat(simd, 0.0));
    layers.iter_mut().for_each(|layer| layer.samples.resize(count.next_multiple_of(LANES), 0.0));
    for start in (0..count).step_by(LANES) {
        let (mut sum, mut most) = (zero, zero);
        for layer in layers.iter() {
            let own = f32x16::from_slice(simd, &layer.samples[start..start + LANES]);
            (sum, most) = (sum + own, most.max(own));
        }
        // Of kinds that have equal shares, the first leads.
        let mut unclaimed = sum.simd_gt(0.0);
        if !unclaimed.any_true() {
            continue;
        }
        let gain = if surfacing.mesher == Mesher::Smooth { unclaimed.select(sum / most, zero) } else { zero };
        for layer in layers.iter_mut() {
            let samples = &mut layer.samples[start..start + LANES];
            let own = f32x16::from_slice(simd, samples);
            let leads = unclaimed & own.simd_eq(most);
            leads.select(sum, own * gain).store_slice(samples);
            unclaimed &= !leads;
        }
    }
    layers.iter_mut().for_each(|layer| layer.samples.truncate(count));
}

impl Piece {
    /// The `field` covers `span`, and the brick begins at the cell `min`.
    fn mesh(&mut self, field: &StoredField, span: Span, min: IVec3, mesher: Mesher, scratch: &mut MeshScratch) {
        let Isosurface { quads, inside, triangles, .. } = &mut self.surface;
        field.classify(inside);
        let [low, high] = [min, min + BRICK].map(|corner| corner - span.min);
        let within = |corner: IVec3| corner.max(IVec3::ZERO).as_uvec3().min(span.size());
        mesher.mesh_brick(field, inside, Brick { min: within(low), max: within(high) }, scratch, quads, triangles);
        (self.origin, self.cells) = (span.min, [low.as_vec3(), high.as_vec3()]);
    }
}

impl Joiner {
    fn join(&mut self, piece: &Piece, indices: &mut Vec<u32>, mut append: impl FnMut(&[SurfaceVertex])) {
        let Isosurface { quads, triangles: Mesh { vertices, indices: own_indices }, .. } = &piece.surface;
        let ([low, high], mut start) = (piece.cells.map(|corner| Vec3A::from(corner - 0.5)), 0);
        self.numbers.clear();
        for (index, vertex) in vertices.iter().enumerate() {
            let position = Vec3A::from(vertex.position);
            if !(position.cmpeq(low) | position.cmpeq(high)).any() {
                continue;
            }
            let edge = ((position - 0.5).floor() + (position - 0.5).ceil()).as_ivec3() + 2 * piece.origin;
            let own_number = self.vertex_count + (index - start) as u32;
            let number = *self.seams.entry(bytemuck::cast(edge.extend(0))).or_insert(own_number);
            if number != own_number {
                append(self.number(&vertices[start..index]));
                self.numbers.push(number);
                start = index + 1;
            }
        }
        append(self.number(&vertices[start..]));
        let numbers = self.numbers.as_slice();
        indices.extend(own_indices.iter().map(move |&index| numbers[index as usize]));
        for quad in quads {
            indices.extend(QUAD_TRIANGLES.map(|corner| self.vertex_count + corner));
            append(self.number(&quad.corners().map(|position| SurfaceVertex { position, normal: quad.normal() })));
        }
    }

    /// Gives the next numbers to a run of new vertices.
    fn number<'a>(&mut self, run: &'a [SurfaceVertex]) -> &'a [SurfaceVertex] {
        let first = self.vertex_count;
        self.vertex_count += run.len() as u32;
        self.numbers.extend(first..self.vertex_count);
        run
    }
}
