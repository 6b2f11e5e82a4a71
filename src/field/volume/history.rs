//! Undo and redo. A stroke keeps the small tiles of samples that it touched, as they were before it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::{Change, Samples, tiles};
use crate::field::Brick;

const TILE_SIDE: u32 = 8;
/// What a tile is counted as: its samples, and its entry in a map.
const TILE_BYTES: usize = TILE_SIDE.pow(3) as usize * size_of::<f32>() + 128;

/// Tiles by the index of their first sample.
type Stroke = BTreeMap<usize, (Brick, Vec<f32>)>;

#[derive(Clone, Debug)]
pub(crate) struct History {
    done: VecDeque<Arc<Stroke>>,
    undone: Vec<Arc<Stroke>>,
    /// Whether the last of `done` is still being made.
    is_open: bool,
    tile_count: usize,
    most_tiles: usize,
}

impl History {
    /// It forgets its oldest strokes to stay within `most_bytes`, which must be room for two dabs.
    pub(crate) fn new(most_bytes: usize) -> Self {
        let most_tiles = most_bytes / TILE_BYTES;
        Self { done: VecDeque::new(), undone: Vec::new(), is_open: false, tile_count: 0, most_tiles }
    }

    /// How many strokes can be undone, and how many redone.
    pub(crate) fn depth(&self) -> [usize; 2] {
        [self.done.len(), self.undone.len()]
    }

    /// Notes the samples of `region`, which are about to change.
    pub(crate) fn keep(&mut self, region: Brick, samples: &Samples) {
        self.tile_count -= self.undone.drain(..).map(|stroke| stroke.len()).sum::<usize>();
        // A very long stroke is cut into several, so that its newest part can always be undone.
        let has_room = self.done.back().is_some_and(|stroke| stroke.len() < self.most_tiles / 2);
        let mut stroke = self.done.pop_back_if(|_| self.is_open && has_room).unwrap_or_default();
        let (known, kept) = (stroke.len(), Arc::make_mut(&mut stroke));
        for tile in tiles(region, TILE_SIDE, samples.size) {
            kept.entry(samples.index(tile.min)).or_insert_with(|| (tile, samples.copy(tile)));
        }
        self.tile_count += stroke.len() - known;
        while self.tile_count > self.most_tiles
            && let Some(oldest) = self.done.pop_front()
        {
            self.tile_count -= oldest.len();
        }
        self.done.push_back(stroke);
        self.is_open = true;
    }

    pub(crate) fn end_stroke(&mut self) {
        self.is_open = false;
    }

    pub(crate) fn undo(&mut self, samples: &mut Arc<Samples>) -> Change {
        self.end_stroke();
        let Some(mut stroke) = self.done.pop_back() else { return Change::default() };
        let change = exchange(&mut stroke, samples);
        self.undone.push(stroke);
        change
    }

    pub(crate) fn redo(&mut self, samples: &mut Arc<Samples>) -> Change {
        self.end_stroke();
        let Some(mut stroke) = self.undone.pop() else { return Change::default() };
        let change = exchange(&mut stroke, samples);
        self.done.push_back(stroke);
        change
    }
}

/// Puts a stroke's tiles into the volume and leaves it holding what they replaced, which makes it its own opposite.
fn exchange(stroke: &mut Arc<Stroke>, samples: &mut Arc<Samples>) -> Change {
    let (mut change, samples) = (Change::default(), Arc::make_mut(samples));
    Arc::make_mut(stroke).values_mut().for_each(|(tile, values)| samples.swap(*tile, values, &mut change));
    change
}
