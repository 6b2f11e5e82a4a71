//! A cube of 16 cells a side, which takes memory only for the cells that hold a block.

use glam::IVec3;

use super::Block;
use crate::physics::simd::SetBits;

pub(super) const SIDE: i32 = 16;
pub(super) const CELL_COUNT: usize = SIDE.pow(3) as usize;
const WORD_BITS: usize = u64::BITS as usize;
const WORD_COUNT: usize = CELL_COUNT / WORD_BITS;

/// Where a chunk is, counted in chunks.
pub(crate) type Key = [i32; 3];

pub(super) fn key_of(at: IVec3) -> Key {
    at.div_euclid(IVec3::splat(SIDE)).into()
}

/// The lowest cell of a chunk.
pub(super) fn corner_of(key: Key) -> IVec3 {
    IVec3::from(key) * SIDE
}

/// The number of a cell within its chunk. X runs fastest, then Y, then Z.
pub(super) fn place_of(at: IVec3) -> usize {
    let within = at.rem_euclid(IVec3::splat(SIDE));
    (within.x + SIDE * (within.y + SIDE * within.z)) as usize
}

fn cell_of(place: usize) -> IVec3 {
    let place = place as i32;
    IVec3::new(place % SIDE, place / SIDE % SIDE, place / (SIDE * SIDE))
}

#[derive(Clone, Debug)]
pub(super) struct Chunk {
    /// A bit for each place that holds a block, and for each word how many are set before it.
    taken: [u64; WORD_COUNT],
    earlier: [u16; WORD_COUNT],
    /// For each of those places in turn, its block in the palette.
    entries: Vec<u16>,
    palette: Vec<Block>,
}

impl Default for Chunk {
    fn default() -> Self {
        Self { taken: [0; WORD_COUNT], earlier: [0; WORD_COUNT], entries: Vec::new(), palette: Vec::new() }
    }
}

impl Chunk {
    /// `cells` has places in rising order, each with its entry in the `palette`.
    pub(super) fn new(cells: impl Iterator<Item = (usize, u16)>, palette: Vec<Block>) -> Self {
        let mut chunk = Self { palette, ..Self::default() };
        for (place, entry) in cells {
            chunk.taken[place / WORD_BITS] |= 1 << (place % WORD_BITS);
            chunk.entries.push(entry);
        }
        chunk.entries.shrink_to_fit();
        chunk.count_words();
        chunk
    }

    fn count_words(&mut self) {
        for word in 1..WORD_COUNT {
            self.earlier[word] = self.earlier[word - 1] + self.taken[word - 1].count_ones() as u16;
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Each block that it holds, once.
    pub(super) fn palette(&self) -> &[Block] {
        &self.palette
    }

    /// Where a place is among the entries, or else where it would go.
    fn rank(&self, place: usize) -> Result<usize, usize> {
        let (word, bit) = (place / WORD_BITS, 1_u64 << (place % WORD_BITS));
        let rank = usize::from(self.earlier[word]) + (self.taken[word] & (bit - 1)).count_ones() as usize;
        if self.taken[word] & bit == 0 { Err(rank) } else { Ok(rank) }
    }

    /// Where the block of a place is in the palette.
    pub(super) fn entry(&self, place: usize) -> Option<usize> {
        self.rank(place).ok().map(|rank| self.entries[rank].into())
    }

    pub(super) fn get(&self, place: usize) -> Option<&Block> {
        self.entry(place).map(|entry| &self.palette[entry])
    }

    /// Each cell that holds a block, from the chunk's own corner, with that block's entry in the palette.
    pub(super) fn cells(&self) -> impl Iterator<Item = (IVec3, usize)> {
        let words = self.taken.iter().enumerate();
        let places = words.flat_map(|(word, &bits)| SetBits(bits).map(move |bit| word * WORD_BITS + bit));
        places.zip(&self.entries).map(|(place, &entry)| (cell_of(place), entry.into()))
    }

    /// How often a cell whose block `fills` it lies beside one whose block does not.
    pub(super) fn exposed_sides(&self, fills: impl Fn(&Block) -> bool) -> u64 {
        const WIDTH: usize = SIDE as usize;
        let (is_filling, mut rows): (Vec<bool>, _) = (self.palette.iter().map(fills).collect(), [0_u16; WIDTH * WIDTH]);
        self.cells().for_each(|(at, entry)| rows[place_of(at) / WIDTH] |= u16::from(is_filling[entry]) << at.x);
        let changes = |(index, &row): (usize, &u16)| {
            let above = rows.get(index + 1).filter(|_| (index + 1) % WIDTH > 0);
            let across = [above, rows.get(index + WIDTH)].into_iter().flatten().map(|next| (row ^ next).count_ones());
            u64::from(((row ^ row >> 1) << 1).count_ones() + across.sum::<u32>())
        };
        rows.iter().enumerate().map(changes).sum()
    }

    pub(super) fn set(&mut self, place: usize, block: Option<Block>) {
        let (word, bit) = (place / WORD_BITS, 1_u64 << (place % WORD_BITS));
        if let Ok(rank) = self.rank(place) {
            let entry = self.entries.remove(rank);
            self.taken[word] &= !bit;
            self.drop_if_unused(entry);
        }
        if let (Some(block), Err(rank)) = (block, self.rank(place)) {
            let entry = self.palette.iter().position(|known| *known == block).unwrap_or(self.palette.len());
            self.palette.extend((entry == self.palette.len()).then_some(block));
            self.entries.insert(rank, entry as u16);
            self.taken[word] |= bit;
        }
        self.count_words();
    }

    fn drop_if_unused(&mut self, entry: u16) {
        if !self.entries.contains(&entry) {
            self.palette.remove(entry.into());
            self.entries.iter_mut().filter(|later| **later > entry).for_each(|later| *later -= 1);
        }
    }
}
