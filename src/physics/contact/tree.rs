//! The broad phase: a tree of bounding boxes, halved at the median of its longest axis.

use super::Aabb;

/// A branch of this many boxes or fewer is not split.
const LEAF_SIZE: usize = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct BoundsTree {
    /// Each box with its index, ordered so that those of any branch lie together.
    items: Vec<(usize, Aabb)>,
    /// The bounds of each branch. The halves of branch n are 2n + 1 and 2n + 2.
    branches: Vec<Aabb>,
}

impl BoundsTree {
    pub(crate) fn new(items: impl Iterator<Item = (usize, Aabb)>) -> Self {
        let mut tree = Self::default();
        tree.rebuild(items);
        tree
    }

    /// Replaces what it holds, and keeps its memory.
    pub(crate) fn rebuild(&mut self, items: impl Iterator<Item = (usize, Aabb)>) {
        self.items.clear();
        self.items.extend(items);
        self.branches.resize(2 * self.items.len().div_ceil(LEAF_SIZE).next_power_of_two(), Aabb::EVERYWHERE);
        split(&mut self.items, 0, &mut self.branches);
    }

    /// Calls `visit` with the index of each box that overlaps `region`, in no particular order.
    pub(crate) fn overlapping(&self, region: &Aabb, visit: &mut impl FnMut(usize)) {
        self.any(region, &mut |index| {
            visit(index);
            false
        });
    }

    /// Whether a box that overlaps `region` passes `test`, which is given its index. The search ends at the first.
    pub(crate) fn any(&self, region: &Aabb, test: &mut impl FnMut(usize) -> bool) -> bool {
        self.search(&self.items, 0, region, test)
    }

    fn search(
        &self,
        items: &[(usize, Aabb)],
        branch: usize,
        region: &Aabb,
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

fn split(items: &mut [(usize, Aabb)], branch: usize, branches: &mut [Aabb]) {
    if items.len() <= LEAF_SIZE {
        return;
    }
    branches[branch] = Aabb::around(items.iter().flat_map(|(_, bounds)| [bounds.min, bounds.max]));
    let axis = Aabb::around(items.iter().map(|(_, bounds)| bounds.centre())).half_extents().max_position();
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
    let (first, second) = items.split_at_mut(middle);
    split(first, 2 * branch + 1, branches);
    split(second, 2 * branch + 2, branches);
}
