//! The order in which the bones or nodes of a flat list can be built.

use anyhow::{Result, ensure};

/// Every index, depth first, so that a parent comes before its children. Siblings keep their order.
pub(super) fn parents_first(parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let mut children = vec![Vec::new(); parents.len()];
    let mut waiting = Vec::new();
    for (index, parent) in parents.iter().enumerate().rev() {
        parent.map_or(&mut waiting, |parent| &mut children[parent]).push(index);
    }
    let mut order = Vec::with_capacity(parents.len());
    while let Some(index) = waiting.pop() {
        order.push(index);
        waiting.append(&mut children[index]);
    }
    ensure!(order.len() == parents.len(), "its hierarchy goes round in a circle");
    Ok(order)
}
