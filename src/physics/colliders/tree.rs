//! The broad phase: a tree of bounding boxes, halved at the median of its longest axis.

use super::Block;

/// A branch of this many boxes or fewer is not split.
const LEAF_SIZE: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct BoundsTree {
    /// Each box with its index, ordered so that those of any branch lie together.
    items: Vec<(usize, Block)>,
    /// The bounds of each branch. The halves of branch n are 2n + 1 and 2n + 2.
    branches: Vec<Block>,
}

impl BoundsTree {
    pub(crate) fn new(items: impl Iterator<Item = (usize, Block)>) -> Self {
        let mut items: Vec<_> = items.collect();
        let mut branches = vec![Block::EVERYWHERE; 2 * items.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        split(&mut items, 0, &mut branches);
        Self { items, branches }
    }

    /// Calls `visit` with the index of each box that overlaps `region`, in no particular order.
    pub(crate) fn overlapping(&self, region: &Block, visit: &mut impl FnMut(usize)) {
        self.any(region, &mut |index| {
            visit(index);
            false
        });
    }

    /// Whether a box that overlaps `region` passes `test`, which is given its index. The search ends at the first.
    pub(crate) fn any(&self, region: &Block, test: &mut impl FnMut(usize) -> bool) -> bool {
        self.search(&self.items, 0, region, test)
    }

    fn search(
        &self,
        items: &[(usize, Block)],
        branch: usize,
        region: &Block,
        test: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        if items.len() <= LEAF_SIZE {
            return items.iter().any(|&(index, bounds)| bounds.overlaps(region) && test(index));
        }
        let (first, second) = items.split_at(items.len() / 2);
        self.branches[branch].overlaps(region)
            && (self.search(first, 2 * branch + 1, region, test) || self.search(second, 2 * branch + 2, region, test))
    }
}

fn split(items: &mut [(usize, Block)], branch: usize, branches: &mut [Block]) {
    if items.len() <= LEAF_SIZE {
        return;
    }
    branches[branch] = Block::around(items.iter().flat_map(|(_, bounds)| [bounds.min, bounds.max]));
    let axis = Block::around(items.iter().map(|(_, bounds)| bounds.centre())).half_extents().max_position();
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
    let (first, second) = items.split_at_mut(middle);
    split(first, 2 * branch + 1, branches);
    split(second, 2 * branch + 2, branches);
}
