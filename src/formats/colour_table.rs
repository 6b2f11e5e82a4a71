//! A value for each 24-bit colour, found without a search.
//!
//! The colours of a picture lie in clusters. So the cube of colours is cut into small cells, and only a cell that is
//! asked for takes memory.

/// A cell holds the colours that differ only in this many of each channel's low bits.
const CELL_BITS: u32 = 2;
const CELL_COLOURS: usize = 1 << (3 * CELL_BITS);
const CELL_COUNT: usize = (1 << 24) / CELL_COLOURS;
const UNUSED: u32 = u32::MAX;

pub(super) struct ColourTable<T> {
    /// Where each cell is among the `cells`.
    places: Vec<u32>,
    /// The darkest colour of each, and its values.
    cells: Vec<([u8; 3], [T; CELL_COLOURS])>,
}

impl<T> Default for ColourTable<T> {
    fn default() -> Self {
        Self { places: vec![UNUSED; CELL_COUNT], cells: Vec::new() }
    }
}

impl<T: Copy + Default> ColourTable<T> {
    /// A colour's value starts as the default.
    #[inline]
    pub(super) fn entry(&mut self, [red, green, blue]: [u8; 3]) -> &mut T {
        let joined = |part: fn(u8) -> u8, bits: u32| {
            usize::from(part(red)) | usize::from(part(green)) << bits | usize::from(part(blue)) << (2 * bits)
        };
        let place = &mut self.places[joined(|channel| channel >> CELL_BITS, u8::BITS - CELL_BITS)];
        if *place == UNUSED {
            *place = self.cells.len() as u32;
            let darkest = [red, green, blue].map(|channel| channel - low_bits(channel));
            self.cells.push((darkest, [T::default(); CELL_COLOURS]));
        }
        &mut self.cells[*place as usize].1[joined(low_bits, CELL_BITS)]
    }

    /// Every colour that has been asked for, and some of their neighbours.
    pub(super) fn iter(&self) -> impl Iterator<Item = ([u8; 3], T)> {
        self.cells.iter().flat_map(|(darkest, values)| {
            (0..).zip(values).map(|(index, &value): (u8, _)| {
                let channel = |channel: usize| darkest[channel] + low_bits(index >> (channel as u32 * CELL_BITS));
                (std::array::from_fn(channel), value)
            })
        })
    }
}

fn low_bits(channel: u8) -> u8 {
    channel & ((1 << CELL_BITS) - 1)
}
