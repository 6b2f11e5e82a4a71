//! Turning a frame's items into draws, in the order that makes translucency come out right.

use super::Picture;
use super::pipelines::{Paint, Pass, Shape};
use super::uploads::shape_of;
use crate::scene::frame::{Item, Material};
use crate::world::settings::view::Background;

/// At low quality a mesh larger than this is drawn once, opaque and with no shadow, so that the panel stays lively.
const HEAVY_TRIANGLES: usize = 200_000;

#[derive(Clone, Copy)]
pub(super) struct Draw {
    /// The index of its item. The sky has none.
    pub(super) item: Option<usize>,
    pub(super) shape: Shape,
    pub(super) paint: Paint,
    pub(super) pass: Pass,
}

/// Every draw of the picture. Those for shadows come first.
pub(super) fn plan(picture: &Picture) -> Vec<Draw> {
    let items = &picture.frame.items;
    let mut draws = Vec::new();
    for (index, item) in items.iter().enumerate().filter(|(_, item)| !item.hidden) {
        let shape = shape_of(&item.geometry);
        let (paint, passes) = treatment(picture, item, shape);
        let wanted = passes.iter().filter(|&&pass| pass != Pass::Shadow || picture.settings.shadows);
        draws.extend(wanted.map(|&pass| Draw { item: Some(index), shape, paint, pass }));
    }
    if picture.settings.background == Background::Sky {
        draws.push(Draw { item: None, shape: Shape::Sky, paint: Paint::Sky, pass: Pass::Sky });
    }
    draws.sort_by_key(|draw| {
        let sorted = draw.item.filter(|_| draw.pass.is_sorted());
        let distance = sorted.map_or(0.0, |index| items[index].anchor.distance(picture.view.camera.eye));
        let phase = if draw.pass.is_sorted() { Pass::ShellFarSide } else { draw.pass };
        // The ground goes last among solids, so that none of it is shaded only to be covered.
        (phase, std::cmp::Reverse(distance.to_bits()), draw.pass, draw.paint == Paint::Ground)
    });
    draws
}

fn treatment(picture: &Picture, item: &Item, shape: Shape) -> (Paint, &'static [Pass]) {
    use Pass::{Cutout, Liquid, LiquidDepth, Shadow, ShellFarSide, ShellNearSide, ShellSolids, Solid};
    let by_position = if shape == Shape::Quads || item.occluders.is_some() { Paint::Block } else { Paint::Triplanar };
    let is_heavy = !picture.high_quality && item.geometry.triangle_count() > HEAVY_TRIANGLES;
    match item.material {
        Material::Block { .. } | Material::Liquid(_) if is_heavy => (by_position, &[Solid]),
        Material::Liquid(id) if picture.textures.is_translucent(id) => (by_position, &[Shadow, LiquidDepth, Liquid]),
        Material::Block { .. } | Material::Liquid(_) => (by_position, &[Shadow, Solid]),
        Material::Ground => (Paint::Ground, &[Solid]),
        Material::Solid(_) => (Paint::Unwrapped, &[Shadow, Solid]),
        Material::Cutout(_) => (Paint::Unwrapped, &[Shadow, Cutout]),
        Material::Plant(_) => (Paint::Plant, &[Shadow, Cutout]),
        Material::Shell(_) => (Paint::Unwrapped, &[Shadow, ShellSolids, ShellFarSide, ShellNearSide]),
        Material::Wax => (Paint::Wax, &[Solid]),
        Material::Halo => (Paint::Halo, &[Shadow, Solid]),
        Material::Lines => (Paint::Lines, &[Pass::Lines]),
        Material::LinesOnTop => (Paint::Lines, &[Pass::OnTop]),
    }
}
