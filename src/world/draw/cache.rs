//! Reusing buffers, and not refilling those that would come out the same.

use std::sync::Arc;

use glam::Vec4;

use crate::mesh::Mesh;
use crate::physics::hash::StateHash;
use crate::scene::frame::MovingMesh;

/// Buffers that are shared with frames, and refilled once no frame holds them.
#[derive(Default)]
pub(in crate::world) struct Pool<T>(Vec<Arc<T>>);

impl<T: Clone + Default> Pool<T> {
    /// `fill` is handed a buffer that may still hold old contents.
    pub(in crate::world) fn fill(&mut self, fill: impl FnOnce(&mut T)) -> Arc<T> {
        let free = self.0.iter().position(|buffer| Arc::strong_count(buffer) == 1);
        let mut buffer = free.map_or_else(Arc::default, |index| self.0.swap_remove(index));
        fill(Arc::make_mut(&mut buffer));
        self.0.push(Arc::clone(&buffer));
        buffer
    }
}

/// The last result, and what it was made from.
pub(in crate::world) struct Cached<Key, T>(Option<(Key, T)>);

impl<Key, T> Default for Cached<Key, T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, T: Clone> Cached<Key, T> {
    pub(in crate::world) fn get(&mut self, key: Key, make: impl FnOnce() -> T) -> T {
        self.0.take_if(|(old, _)| *old != key);
        self.0.get_or_insert_with(|| (key, make())).1.clone()
    }
}

pub(in crate::world) fn fingerprint(add: impl FnOnce(&mut StateHash)) -> StateHash {
    let mut hash = StateHash::default();
    add(&mut hash);
    hash
}

/// A mesh that keeps its vertices from tick to tick, so that their motion can be measured.
#[derive(Default)]
pub(in crate::world) struct Track {
    pool: Pool<MovingMesh>,
    last: Option<Snapshot>,
    weights: Vec<f32>,
}

struct Snapshot {
    source: StateHash,
    tick: u64,
    is_still: bool,
    mesh: Arc<MovingMesh>,
}

impl Track {
    /// The mesh at `tick`. `source` is a fingerprint of all that `build` reads.
    pub(in crate::world) fn at(
        &mut self,
        tick: u64,
        source: StateHash,
        build: impl FnOnce(&mut Mesh),
    ) -> Arc<MovingMesh> {
        self.detailed_at(tick, source, |mesh, _, _| build(mesh))
    }

    /// The same, where `build` may also list a weight for each vertex, and the coarse indices.
    pub(in crate::world) fn detailed_at(
        &mut self,
        tick: u64,
        source: StateHash,
        build: impl FnOnce(&mut Mesh, &mut Vec<f32>, &mut Vec<u32>),
    ) -> Arc<MovingMesh> {
        let last = self.last.as_mut();
        if let Some(last) = last.filter(|last| last.source == source && (last.is_still || last.tick == tick)) {
            last.tick = tick;
            return Arc::clone(&last.mesh);
        }
        let earlier = self.last.as_ref().filter(|last| last.tick < tick);
        let mesh = self.pool.fill(|MovingMesh { mesh, motion, coarse_indices }| {
            mesh.clear();
            self.weights.clear();
            coarse_indices.clear();
            build(mesh, &mut self.weights, coarse_indices);
            motion.clear();
            match earlier.filter(|earlier| earlier.mesh.mesh.vertices.len() == mesh.vertices.len()) {
                Some(earlier) => {
                    let (ticks, pairs) =
                        ((tick - earlier.tick) as f32, mesh.vertices.iter().zip(&earlier.mesh.mesh.vertices));
                    motion.extend(pairs.map(|(now, then)| ((now.position - then.position) / ticks).extend(1.0)));
                }
                None => motion.resize(mesh.vertices.len(), Vec4::W),
            }
            motion.iter_mut().zip(&self.weights).for_each(|(motion, &weight)| motion.w = weight);
        });
        let is_still = earlier.is_none_or(|earlier| earlier.source == source);
        self.last = Some(Snapshot { source, tick, is_still, mesh: Arc::clone(&mesh) });
        mesh
    }
}
