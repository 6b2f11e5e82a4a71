//! Ordering what is translucent, from far to near, and cutting it into layers.
//!
//! A body that refracts reads a copy of all that lies behind it. Making that copy is costly, so bodies share one unless
//! they overlap in the picture. The number of layers is bounded: the farthest then share a copy even so, and still
//! blend with each other, but no longer bend each other's image.

use glam::Vec3;

use super::bounds::{Bounds, Patch};
use super::passes::{Paint, Pass};
use super::plan::{Draw, Layer};
use crate::scene::frame::{Item, Material};

const MOST_BACKDROPS: usize = 4;

pub(super) struct Translucent {
    pub(super) draw: Draw,
    pub(super) anchor: Vec3,
    pub(super) stratum: u32,
    pub(super) bounds: Bounds,
    pub(super) patch: Patch,
}

/// Numbers the liquids in the frame's order. Of two with one anchor, the earlier is seen through the later.
#[derive(Default)]
pub(super) struct Strata {
    last: Option<Material>,
    count: u32,
}

impl Strata {
    /// Items of one liquid follow each other, and get one number. Anything else gets 0.
    pub(super) fn of(&mut self, item: &Item) -> u32 {
        let Material::Liquid(_) = item.material else { return 0 };
        self.count += u32::from(self.last.replace(item.material) != Some(item.material));
        self.count
    }
}

impl Translucent {
    fn is_body(&self, paint: Paint) -> bool {
        self.draw.key.pass == Pass::Body && self.draw.key.paint == paint
    }

    /// A faded wall may be long, and its middle farther away than all that it stands before.
    fn distance(&self, eye: Vec3) -> f32 {
        let is_prop = self.draw.key.paint == Paint::Masonry;
        eye.distance(if is_prop { self.bounds.nearest_to(eye) } else { self.anchor })
    }

    fn thickness(&self) -> Option<Draw> {
        self.draw.in_pass(Pass::Thickness).filter(|_| self.draw.key.pass == Pass::Body)
    }
}

/// There is always a first layer, in which nothing refracts.
pub(super) fn arrange(mut translucents: Vec<Translucent>, eye: Vec3) -> Vec<Layer> {
    sort(&mut translucents, eye);
    let is_nested =
        |a: &Translucent, b: &Translucent| a.anchor == b.anchor && !(0 < a.stratum && a.stratum < b.stratum);
    let nests: Vec<&[Translucent]> = translucents.chunk_by(is_nested).collect();
    let refracts = |nest: &[Translucent]| nest.iter().any(|part| part.thickness().is_some());

    let mut placed: Vec<(Patch, usize)> = Vec::new();
    for nest in &nests {
        let patch = nest.iter().map(|part| part.patch).fold(nest[0].patch, Patch::union);
        let behind = placed.iter().filter(|(other, _)| other.overlaps(patch)).map(|&(_, layer)| layer).max();
        placed.push((patch, behind.unwrap_or(0) + usize::from(refracts(nest))));
    }
    let top = placed.iter().map(|&(_, layer)| layer).max().unwrap_or(0);
    let excess = top.saturating_sub(MOST_BACKDROPS);
    let mut layers: Vec<Layer> = (0..=top - excess).map(|_| Layer::default()).collect();
    for (nest, (_, layer)) in nests.into_iter().zip(placed) {
        let layer = &mut layers[layer.saturating_sub(excess).max(layer.min(1))];
        layer.thickness.extend(nest.iter().filter_map(Translucent::thickness));
        layer.draws.extend(nest.iter().map(|part| part.draw));
    }
    layers
}

/// From the farthest anchor to the nearest. Jelly that lies in a liquid goes before it, to be seen through it.
fn sort(translucents: &mut [Translucent], eye: Vec3) {
    let of = |paint| translucents.iter().filter(move |part| part.is_body(paint));
    let soaked: Vec<(Vec3, f32)> = of(Paint::Liquid)
        .flat_map(|liquid| {
            let within = of(Paint::Jelly).chain(of(Paint::Tinted)).filter(|jelly| liquid.bounds.overlaps(jelly.bounds));
            within.map(|jelly| (liquid.anchor, jelly.anchor.distance(eye).next_down()))
        })
        .collect();
    translucents.sort_by_cached_key(|part| {
        let nearer = soaked.iter().filter(|(anchor, _)| *anchor == part.anchor).map(|&(_, distance)| distance);
        let distance = nearer.fold(part.distance(eye), f32::min);
        let within_nest = (part.draw.key.pass == Pass::NearSide, part.stratum, part.draw.key.pass);
        (std::cmp::Reverse(distance.to_bits()), part.anchor.to_array().map(f32::to_bits), within_nest)
    });
}
