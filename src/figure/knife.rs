//! Cutting a solid into closed pieces along a plane.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::clipping::{Halves, dice, fan, halve};
use super::grid::steps;
use super::parts::bone_of;
use super::voxels::Voxels;
use super::{Solid, Triangle, caps};
use crate::model::Corner;
use crate::physics::contact::{Aabb, Plane};
use crate::physics::soft_body::{index, places};

/// A cut that would leave less than this many cells on one side misses.
const THINNEST_SLICE: f32 = 0.3;
/// A crumb whose longest side is under this many cells stays with the nearest piece on its side.
const SMALLEST_PIECE: f32 = 1.0;
/// The plane is moved by this many cells, so that it never lies in a face or between two boxes that touch.
const NUDGE: f32 = 1.37e-3;
/// A voxel that the surface touches counts as at least this full. Flat pieces then have some weight.
const SURFACE_FILL: f32 = 0.01;

/// Triangles that hang together.
#[derive(Default)]
struct Lump {
    triangles: Vec<Triangle>,
    bounds: Aabb,
    volume: f32,
}

impl Solid {
    /// The pieces on both sides of a plane, or none if it misses. `cell` is the size of the solid's cells. They share its
    /// volume between them.
    pub(crate) fn cut(&self, plane: &Plane, cell: f32) -> Vec<Self> {
        let plane = plane.raised(NUDGE * cell);
        let heights = self.triangles.iter().flat_map(Triangle::positions).map(|at| plane.height(at));
        let (lowest, highest) = heights.fold((0.0, 0.0), |(low, high), height| (height.min(low), height.max(high)));
        if highest.min(-lowest) < THINNEST_SLICE * cell {
            return Vec::new();
        }
        let lumps: Vec<Lump> = self.halves(&plane).iter().flat_map(|half| lumps(half, cell)).collect();
        let total: f32 = lumps.iter().map(|lump| lump.volume).sum();
        let piece = |Lump { triangles, bounds, volume }| Self {
            model: Arc::clone(&self.model),
            triangles,
            bounds,
            volume: self.volume * (volume / total),
            span: self.span,
            parent_cell: Some(cell),
        };
        lumps.into_iter().map(piece).collect()
    }

    /// What is behind the plane, and what is in front of it. Each bone gets a face of its own, since it moves by itself.
    fn halves(&self, plane: &Plane) -> [Vec<Triangle>; 2] {
        let (mut halves, is_jointed) = ([Vec::new(), Vec::new()], self.is_jointed());
        let mut outlines: BTreeMap<Option<usize>, Vec<[Corner; 2]>> = BTreeMap::new();
        for triangle in &self.triangles {
            let Halves { below, above, seam } = halve(&triangle.corners, |at| plane.height(at));
            for (half, polygon) in halves.iter_mut().zip([below, above]) {
                half.extend(fan(&polygon).map(|corners| Triangle { corners, ..*triangle }));
            }
            if let Some(seam) = seam {
                outlines.entry(bone_of(triangle).filter(|_| is_jointed)).or_default().push(seam);
            }
        }
        for cap in outlines.values().flat_map(|outline| caps::fill(outline, plane)) {
            let [a, b, c] = cap.corners.map(|corner| Corner { normal: -corner.normal, ..corner });
            halves[0].push(cap);
            halves[1].push(Triangle { corners: [c, b, a], ..cap });
        }
        halves
    }
}

/// Parts one side of a cut into the lumps that do not touch.
fn lumps(triangles: &[Triangle], cell: f32) -> Vec<Lump> {
    let voxels = Voxels::around(triangles);
    let grid = &voxels.grid;
    let number = |point: Vec3| index(grid.counts, grid.cell_at(grid.place_of(point)));
    let mut fills: Vec<f32> = (0..grid.cell_count()).map(|voxel| voxels.fill(voxel)).collect();
    let mut touch =
        |piece: &[Vec3]| piece.iter().for_each(|&at| fills[number(at)] = fills[number(at)].max(SURFACE_FILL));
    triangles.iter().for_each(|triangle| dice(&triangle.positions(), grid, &mut touch));
    let (mut labels, mut lumps): (_, Vec<Lump>) = (vec![usize::MAX; fills.len()], Vec::new());
    for seed in places(grid.counts) {
        let (mut waiting, mut volume) = (vec![seed.as_ivec3()], 0.0);
        while let Some(voxel) = waiting.pop() {
            if let Some(own) = grid.number(voxel).filter(|&own| fills[own] > 0.0 && labels[own] == usize::MAX) {
                (labels[own], volume) = (lumps.len(), volume + fills[own]);
                // The surface holds a lump together at its corners too, but its inside needs only the faces.
                let reach = if fills[own] < 1.0 { 3 } else { 1 };
                waiting.extend(steps(-1, 1).filter(|step| step.length_squared() <= reach).map(|step| voxel + step));
            }
        }
        lumps.extend(
            (volume > 0.0).then(|| Lump { volume: volume * grid.spacing().element_product(), ..Lump::default() }),
        );
    }
    for triangle in triangles {
        let lump = &mut lumps[labels[number(triangle.corners[0].position)]];
        lump.triangles.push(*triangle);
        lump.bounds = lump.bounds.union(&Aabb::around(triangle.positions()));
    }
    gather_crumbs(lumps, cell)
}

fn gather_crumbs(mut lumps: Vec<Lump>, cell: f32) -> Vec<Lump> {
    lumps.retain(|lump| !lump.triangles.is_empty());
    lumps.sort_by(|a, b| b.volume.total_cmp(&a.volume));
    let mut pieces: Vec<Lump> = Vec::new();
    for lump in lumps {
        let (centre, is_crumb) =
            (lump.bounds.centre(), 2.0 * lump.bounds.half_extents().max_element() < SMALLEST_PIECE * cell);
        let gap = |piece: &Lump| piece.bounds.nearest(centre).distance(centre);
        match pieces.iter_mut().filter(|_| is_crumb).min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            Some(piece) => {
                (piece.bounds, piece.volume) = (piece.bounds.union(&lump.bounds), piece.volume + lump.volume);
                piece.triangles.extend(lump.triangles);
            }
            None => pieces.push(lump),
        }
    }
    pieces
}
