//! An endless grid of blocks, in chunks that its copies share until one of them changes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::chunk::{CELL_COUNT, Chunk, Key, corner_of, key_of, place_of};
use super::{Block, Direction};
use crate::physics::contact::Aabb;

/// A box of cells, from its lowest to its highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cells {
    pub(crate) first: IVec3,
    pub(crate) last: IVec3,
}

impl Cells {
    pub(crate) fn between(one: IVec3, other: IVec3) -> Self {
        Self { first: one.min(other), last: one.max(other) }
    }

    pub(crate) fn around(cells: impl IntoIterator<Item = IVec3>) -> Option<Self> {
        cells.into_iter().map(|at| Self::between(at, at)).reduce(Self::union)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    pub(crate) fn size(self) -> IVec3 {
        self.last - self.first + 1
    }

    pub(crate) fn count(self) -> u64 {
        self.size().as_u64vec3().element_product()
    }

    /// X runs fastest, then Z, then Y, as in the game's files.
    pub(crate) fn iter(self) -> impl Iterator<Item = IVec3> {
        let Self { first, last } = self;
        let rows = (first.y..=last.y).flat_map(move |y| (first.z..=last.z).map(move |z| (y, z)));
        rows.flat_map(move |(y, z)| (first.x..=last.x).map(move |x| IVec3::new(x, y, z)))
    }

    /// The chunks that hold these cells or any cell beside them.
    fn touched_chunks(self) -> impl Iterator<Item = Key> {
        Self::between(key_of(self.first - 1).into(), key_of(self.last + 1).into()).iter().map(Key::from)
    }
}

impl From<Cells> for Aabb {
    fn from(Cells { first, last }: Cells) -> Self {
        Self { min: first.as_vec3(), max: (last + 1).as_vec3() }
    }
}

/// Where a ray meets a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub(crate) cell: IVec3,
    pub(crate) distance: f32,
    pub(crate) side: Direction,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    pub(super) chunks: Arc<BTreeMap<Key, Arc<Chunk>>>,
    count: u64,
    fingerprint: u64,
}

/// One block's term in a fingerprint, which is a sum and so does not depend on the order of edits.
fn term(at: IVec3, block: &Block) -> u64 {
    /// The finaliser of SplitMix64.
    fn mix(bits: u64) -> u64 {
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }
    let place = at.to_array().into_iter().fold(0, |bits, axis| bits << 21 | (axis as u64 & 0x1f_ffff));
    mix(block.fingerprint() ^ mix(place))
}

/// The name of a block, and two opposite cells of a box that is full of it.
pub(crate) type Fill = (&'static str, [i32; 3], [i32; 3]);

impl Grid {
    /// The same with some boxes filled in turn. Air empties a box.
    pub(crate) fn filled(mut self, fills: &[Fill]) -> Self {
        for &(name, from, to) in fills {
            let block = Some(Block::known(name)).filter(|block| !block.is_air());
            Cells::between(from.into(), to.into()).iter().for_each(|at| drop(self.set(at, block.clone())));
        }
        self
    }

    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// It is 0 while the grid is empty.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub(crate) fn get(&self, at: IVec3) -> Option<&Block> {
        self.chunks.get(&key_of(at))?.get(place_of(at))
    }

    /// Returns what was there.
    pub(crate) fn set(&mut self, at: IVec3, block: Option<Block>) -> Option<Block> {
        let old = self.get(at).cloned();
        if old == block {
            return old;
        }
        let [gone, new] = [&old, &block].map(|own| own.as_ref().map_or(0, |own| term(at, own)));
        self.fingerprint = self.fingerprint.wrapping_sub(gone).wrapping_add(new);
        self.count = self.count + u64::from(block.is_some()) - u64::from(old.is_some());
        let chunks = Arc::make_mut(&mut self.chunks);
        let chunk = Arc::make_mut(chunks.entry(key_of(at)).or_default());
        chunk.set(place_of(at), block);
        if chunk.is_empty() {
            chunks.remove(&key_of(at));
        }
        old
    }

    /// The blocks of each chunk in turn.
    pub(crate) fn by_chunks(&self) -> impl Iterator<Item = impl Iterator<Item = (IVec3, &Block)>> {
        self.chunks.iter().map(|(&key, chunk)| {
            chunk.cells().map(move |(within, entry)| (corner_of(key) + within, &chunk.palette()[entry]))
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (IVec3, &Block)> {
        self.by_chunks().flatten()
    }

    /// It looks at every block.
    pub(crate) fn bounds(&self) -> Option<Cells> {
        Cells::around(self.iter().map(|(at, _)| at))
    }

    /// How many sides of the blocks that `fill` their cells touch no such block, leaving out those between chunks.
    pub(crate) fn exposed_sides(&self, fills: impl Fn(&Block) -> bool) -> u64 {
        self.chunks.values().map(|chunk| chunk.exposed_sides(&fills)).sum()
    }

    /// The chunks whose meshes or colliders may differ from those of an `earlier` copy.
    pub(super) fn touched_since(&self, earlier: &Self) -> BTreeSet<Key> {
        let mut touched = BTreeSet::new();
        if Arc::ptr_eq(&self.chunks, &earlier.chunks) {
            return touched;
        }
        for (own, other) in [(self, earlier), (earlier, self)] {
            for (&key, chunk) in own.chunks.iter() {
                let twin = other.chunks.get(&key);
                if twin.is_some_and(|twin| Arc::ptr_eq(twin, chunk)) {
                    continue;
                }
                let differs = |&(within, entry): &(IVec3, usize)| {
                    twin.and_then(|twin| twin.get(place_of(within))) != Some(&chunk.palette()[entry])
                };
                let changed = Cells::around(chunk.cells().filter(differs).map(|(within, _)| corner_of(key) + within));
                touched.extend(changed.into_iter().flat_map(Cells::touched_chunks));
            }
        }
        touched
    }

    /// The blocks that hang together with the one in `start` by their faces, unless there are more than `most`. Still
    /// water and lava join nothing, and nor do the blocks that are as they are in `ground`.
    pub(crate) fn lump(&self, start: IVec3, most: usize, ground: &Self) -> Option<Self> {
        let (mut lump, mut seen, mut waiting) = (Self::default(), HashSet::from([start]), vec![start]);
        while let Some(at) = waiting.pop() {
            let joins = |block: &&Block| !block.family().is_fluid() && ground.get(at) != Some(block);
            let Some(block) = self.get(at).filter(joins) else { continue };
            lump.set(at, Some(block.clone()));
            if lump.count() > most as u64 {
                return None;
            }
            waiting.extend(Direction::ALL.map(|side| at + side.step()).into_iter().filter(|&next| seen.insert(next)));
        }
        Some(lump)
    }

    /// The first block within `reach` along a ray that `is_wanted`, by the bounds of its shape. It walks from cell to cell,
    /// after Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing" (1987).
    pub(crate) fn cast(
        &self,
        from: Vec3,
        direction: Vec3,
        reach: f32,
        is_wanted: impl Fn(&Block, Vec3) -> bool,
    ) -> Option<Hit> {
        let (mut cell, step) = (from.floor().as_ivec3(), direction.signum().as_ivec3());
        let spacing = direction.abs().max(Vec3::splat(f32::MIN_POSITIVE)).recip();
        let mut crossings = ((cell + step.max(IVec3::ZERO)).as_vec3() - from).abs() * spacing;
        while !self.is_empty() {
            if let Some(block) = self.get(cell)
                && let bounds = self.outline(cell, block)
                && let Some([enters, _]) = bounds.clip(from, from + direction * reach)
                && let point = from + direction * (enters * reach)
                && is_wanted(block, point)
            {
                let side = Direction::nearest((point - bounds.centre()) / bounds.half_extents());
                return Some(Hit { cell, distance: enters * reach, side });
            }
            let axis = crossings.min_position();
            if !(0.0..reach).contains(&crossings[axis]) {
                break;
            }
            cell[axis] += step[axis];
            crossings[axis] += spacing[axis];
        }
        None
    }

    /// The box around the shape of the `block` in a cell. It is the whole cell for one that has no boxes.
    pub(crate) fn outline(&self, at: IVec3, block: &Block) -> Aabb {
        let bounds = self.joined(at, block).boxes().into_iter().reduce(|one, other| one.union(&other));
        bounds.unwrap_or(Aabb { min: Vec3::ZERO, max: Vec3::ONE }).moved(at.as_vec3())
    }
}

/// Makes a large grid more quickly than setting its cells one by one would.
#[derive(Default)]
pub(crate) struct GridBuilder {
    /// For each chunk, its places with their blocks' numbers.
    lists: Vec<(Key, Vec<[u16; 2]>)>,
    list_of: HashMap<Key, usize>,
    /// The list that was last added to, which the next cell most often belongs to as well.
    latest: usize,
}

impl GridBuilder {
    /// What building takes at its peak, in bytes for each block.
    pub(crate) const BYTES_PER_BLOCK: usize = 8;

    /// A later block takes the place of an earlier one.
    pub(crate) fn add(&mut self, at: IVec3, number: u16) {
        let key = key_of(at);
        if self.lists.get(self.latest).is_none_or(|(latest, _)| *latest != key) {
            self.latest = *self.list_of.entry(key).or_insert(self.lists.len());
            self.lists.extend((self.latest == self.lists.len()).then(|| (key, Vec::new())));
        }
        self.lists[self.latest].1.push([place_of(at) as u16, number]);
    }

    /// `palette` has the block of each number.
    pub(crate) fn finish(self, palette: &[Block]) -> Grid {
        let (mut chunks, mut entry_of) = (BTreeMap::new(), vec![None; palette.len()]);
        for (key, list) in self.lists {
            let (mut numbers, mut used) = ([None; CELL_COUNT], Vec::new());
            list.into_iter().for_each(|[place, number]| numbers[usize::from(place)] = Some(number));
            for number in numbers.iter_mut().flatten() {
                let own = usize::from(*number);
                *number = *entry_of[own].get_or_insert_with(|| {
                    used.push(own);
                    (used.len() - 1) as u16
                });
            }
            used.iter().for_each(|&number| entry_of[number] = None);
            let cells = numbers.into_iter().enumerate().filter_map(|(place, entry)| Some((place, entry?)));
            chunks
                .insert(key, Arc::new(Chunk::new(cells, used.iter().map(|&number| palette[number].clone()).collect())));
        }
        let grid = Grid { chunks: Arc::new(chunks), ..Grid::default() };
        let add = |(count, sum): (u64, u64), (at, block)| (count + 1, sum.wrapping_add(term(at, block)));
        let (count, fingerprint) = grid.iter().fold((0, 0), add);
        Grid { count, fingerprint, ..grid }
    }
}
