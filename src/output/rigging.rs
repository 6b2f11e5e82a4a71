//! A skeleton for each jelly of an export, which lasts for as long as that jelly keeps its shape and its size.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use crate::figure::{Figure, Rig};
use crate::formats::Piece;
use crate::model::Corner;
use crate::scene::frame::Item;

/// A jelly that has grown or shrunk by this share gets a new skeleton, since joints do not scale their children.
const GROWTH: f32 = 0.03;

struct Known {
    figure: Option<Arc<Figure>>,
    size: f32,
    rig: Arc<Rig>,
}

/// By the jellies' serials.
#[derive(Default)]
pub(super) struct Rigs(BTreeMap<u32, Known>);

impl Rigs {
    /// The rig of the thing that `items` draw, if that is jelly. `pieces` are its meshes, and each item has gone into the
    /// piece that `homes` gives for it.
    pub(super) fn of(&mut self, items: &[Item], homes: &[usize], pieces: &[Piece]) -> Option<Arc<Rig>> {
        let (source, count) =
            (items[0].jelly.as_ref()?, pieces.iter().map(|piece| piece.mesh.vertices.len()).sum::<usize>());
        let figure = source.patch.as_ref().map(|(figure, _)| Arc::clone(figure));
        let still_fits = |known: &&Known| {
            known.figure.as_ref().map(Arc::as_ptr) == figure.as_ref().map(Arc::as_ptr)
                && (known.size / source.size - 1.0).abs() < GROWTH
                && known.rig.vertices.len() == count
        };
        if let Some(known) = self.0.get(&items[0].serial).filter(still_fits) {
            return Some(Arc::clone(&known.rig));
        }
        let vertices = if figure.is_some() { at_rest(items, homes, source.size) } else { as_shown(pieces) };
        let rig = Arc::new(Rig::new(vertices, figure.as_deref().map(|figure| &**figure.model()), source.size));
        self.0.insert(items[0].serial, Known { figure, size: source.size, rig: Arc::clone(&rig) });
        Some(rig)
    }
}

fn at_rest(items: &[Item], homes: &[usize], size: f32) -> Vec<Corner> {
    let mut placed: Vec<(&usize, &Item)> = homes.iter().zip(items).collect();
    placed.sort_by_key(|own| own.0);
    let patches = placed.into_iter().filter_map(|(_, item)| item.jelly.as_ref()?.patch.as_ref());
    let corners = patches.flat_map(|(figure, patch)| &figure.patches[*patch].mesh.vertices);
    corners.map(|&corner| Corner { position: corner.position * size, ..corner }).collect()
}

/// A cube is bound in the shape in which it is first seen, with the middle of its foot at the origin.
fn as_shown(pieces: &[Piece]) -> Vec<Corner> {
    let vertices = || pieces.iter().flat_map(|piece| &piece.mesh.vertices);
    let (min, max) =
        vertices().fold((Vec3::MAX, Vec3::MIN), |(min, max), own| (min.min(own.position), max.max(own.position)));
    let foot = min.midpoint(max).with_y(min.y);
    vertices()
        .map(|own| Corner { position: own.position - foot, normal: own.normal, uv: own.uv, ..Corner::default() })
        .collect()
}
