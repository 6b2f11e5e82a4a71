//! The volume's mesh, in bricks, so that a stroke meshes and uploads again only those that it touches.
//!
//! After any changes the bricks are, bit for bit, those of a full rebuild. Triangles are counted before they are
//! built, and a mesh that would have too many is refused, which leaves the last one standing.

use std::sync::Arc;

use glam::{Affine3A, UVec3};
use rayon::prelude::*;

use super::Exhibit;
use crate::field::volume::{Window, tiles};
use crate::field::{BitGrid, Brick, Field};
use crate::limits::check_memory;
use crate::mesh::{Isosurface, MeshScratch, Mesher};
use crate::scene::volume_mesh::{MOST_TRIANGLES, MeshRefusal, VolumeMesh};

/// No mesher makes more for one cell.
const MOST_CELL_TRIANGLES: usize = 12;
/// A smooth mesh takes the most: three indices and a little over half a vertex.
const BYTES_PER_TRIANGLE: usize = 32;
/// This many bricks are meshed in less time than it takes to wake other threads.
const FEW_BRICKS: usize = 18;
/// Ambient occlusion uploads a bit for every sample after each change, so larger volumes go without.
const MOST_OCCLUDERS: usize = 1 << 23;

/// Small bricks make a stroke cheap, but each is a draw of its own, so a large grid has larger ones.
fn brick_side(size: UVec3) -> u32 {
    if size.element_product() <= 256_u32.pow(3) { 16 } else { 32 }
}

/// Whether a mesh may have `added` triangles besides those that are `kept`.
fn check_count(kept: usize, added: usize) -> Result<(), MeshRefusal> {
    if kept + added > MOST_TRIANGLES {
        return Err(MeshRefusal::TooManyTriangles(kept + added));
    }
    Ok(check_memory(added * BYTES_PER_TRIANGLE, "the volume's surface")?)
}

/// Everything that a mesh is made from, but for the samples' values.
#[derive(Clone, Copy, PartialEq)]
struct Source {
    threshold: f32,
    mesher: Mesher,
    window: Brick,
}

/// Keeps a mesh up to date with a volume.
#[derive(Default)]
pub(crate) struct Bricks {
    pub(crate) mesh: Arc<VolumeMesh>,
    /// Why the mesh is an old one, if it is.
    pub(crate) refusal: Option<MeshRefusal>,
    /// The volume that was last seen, how it was meshed, and how many changes it had had.
    seen: Option<(Arc<()>, Source, usize)>,
    inside: BitGrid,
    scratch: MeshScratch,
}

impl Bricks {
    /// How many triangles a volume would have, if it could be meshed. Nothing is built.
    pub(crate) fn check(volume: &Exhibit, mesher: Mesher) -> Result<usize, MeshRefusal> {
        let mut inside = BitGrid::default();
        Window::new(volume.samples, volume.window, volume.presentation.threshold).classify(&mut inside);
        let bricks = tiles(inside.whole(), Brick::MAX_SIDE, inside.size());
        let count = bricks.map(|brick| mesher.count_triangles(&inside, brick)).sum();
        check_count(0, count).map(|()| count)
    }

    pub(crate) fn update(&mut self, volume: &Exhibit, mesher: Mesher) {
        let source = Source { threshold: volume.presentation.threshold, mesher, window: volume.window };
        let (field, changes) = (Window::new(volume.samples, source.window, source.threshold), volume.changes);
        let seen = self.seen.replace((Arc::clone(&changes.identity), source, changes.count));
        let seen = seen.filter(|(identity, old, _)| Arc::ptr_eq(identity, &changes.identity) && *old == source);
        match seen.and_then(|(.., count)| changes.count.checked_sub(count)) {
            Some(0) => {}
            Some(missed) if missed <= changes.latest.len() && self.refusal.is_none() => {
                let regions = changes.latest.iter().rev().take(missed);
                let touched = self.reclassify(&field, source.window, regions);
                self.refusal = self.mesh_bricks(&field, mesher, touched, false).err();
            }
            _ => {
                field.classify(&mut self.inside);
                let all = tiles(self.inside.whole(), brick_side(field.size()), field.size()).collect();
                self.refusal = self.mesh_bricks(&field, mesher, all, true).err();
            }
        }
        let placement = volume.placement * Affine3A::from_translation(source.window.min.as_vec3());
        if self.refusal.is_none() && self.mesh.placement != placement {
            Arc::make_mut(&mut self.mesh).placement = placement;
        }
    }

    /// Takes in changed samples, and gives the bricks whose meshes depend on them.
    fn reclassify<'a>(
        &mut self,
        field: &Window,
        window: Brick,
        changed: impl Iterator<Item = &'a Brick>,
    ) -> Vec<Brick> {
        let (size, mut touched) = (window.size(), Vec::new());
        let within = |corner: UVec3| corner.saturating_sub(window.min).min(size);
        for region in changed {
            field.reclassify(Brick { min: within(region.min), max: within(region.max) }, &mut self.inside);
            // Cube c lies between the samples c - 1 and c, and its normals read one sample further each way.
            let cubes = Brick { min: within(region.min.saturating_sub(UVec3::ONE)), max: within(region.max + 2) };
            touched.extend(tiles(cubes, brick_side(size), size).filter(|_| cubes.cell_count() > 0));
        }
        touched.sort_unstable_by_key(|brick| brick.min.to_array());
        touched.dedup();
        touched
    }

    /// Meshes `bricks`, which replace their old selves, or with `is_whole`, the whole of the old mesh.
    fn mesh_bricks(
        &mut self,
        field: &Window,
        mesher: Mesher,
        mut bricks: Vec<Brick>,
        is_whole: bool,
    ) -> Result<(), MeshRefusal> {
        let (inside, old, side) = (&self.inside, &self.mesh, brick_side(field.size()));
        let old_count = |brick: &Brick| old.bricks.get(&brick.min.to_array()).map_or(0, |old| old.triangle_count());
        let kept_count = if is_whole { 0 } else { old.triangle_count - bricks.iter().map(old_count).sum::<usize>() };
        let replaced = bricks.clone();
        if kept_count + bricks.len() * MOST_CELL_TRIANGLES * side.pow(3) as usize > MOST_TRIANGLES {
            let counts: Vec<usize> = bricks.par_iter().map(|&brick| mesher.count_triangles(inside, brick)).collect();
            check_count(kept_count, counts.iter().sum())?;
            bricks = bricks.into_iter().zip(counts).filter(|(_, count)| *count > 0).map(|(brick, _)| brick).collect();
        }

        let build = |scratch: &mut MeshScratch, &brick: &Brick| {
            let mut surface = Isosurface::default();
            mesher.mesh_brick(field, inside, brick, scratch, &mut surface.quads, &mut surface.triangles);
            surface.quads.shrink_to_fit();
            (surface.triangle_count() > 0).then(|| (brick.min.to_array(), Arc::new(surface)))
        };
        let built: Vec<_> = match bricks.len() {
            ..=FEW_BRICKS => bricks.iter().filter_map(|brick| build(&mut self.scratch, brick)).collect(),
            _ => bricks.par_iter().map_init(MeshScratch::default, build).flatten_iter().collect(),
        };

        if is_whole {
            self.mesh = Arc::default();
        }
        let mesh = Arc::make_mut(&mut self.mesh);
        replaced.iter().for_each(|brick| drop(mesh.bricks.remove(&brick.min.to_array())));
        mesh.triangle_count = kept_count + built.iter().map(|(_, surface)| surface.triangle_count()).sum::<usize>();
        mesh.bricks.extend(built);
        mesh.brick_side = side;
        let has_occluders = mesher != Mesher::Smooth && inside.whole().cell_count() <= MOST_OCCLUDERS;
        mesh.occluders = has_occluders.then(|| Arc::new(inside.clone()));
        Ok(())
    }
}
