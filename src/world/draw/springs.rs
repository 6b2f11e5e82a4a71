//! The view of the springs, and its legend.

use glam::Vec3;

use super::explain::Colour;
use crate::characters::slime::Slime;
use crate::physics::{Spring, SpringKind};
use crate::scene::frame::Line;
use crate::world::World;
use crate::world::settings::view::{SpringFilter, SpringView, ViewSettings};

/// The strain that is drawn in full red or blue. The legend names it.
const FULL_STRAIN: f32 = 0.08;
/// The width of a line, and of one in a single layer, where there is room for bolder ones.
const WIDTH: f32 = 1.2;
const LAYER_WIDTH: f32 = 2.4;

/// A kind's name in the legend, the filter that picks it, and its colour.
fn describe(kind: SpringKind) -> (&'static str, SpringFilter, Colour) {
    match kind {
        SpringKind::Structural => ("Structural springs resist stretching", SpringFilter::Structural, [255; 4]),
        SpringKind::Shear => ("Shear springs resist leaning", SpringFilter::Shear, [255, 150, 40, 255]),
        SpringKind::Bending => ("Bending springs resist creases", SpringFilter::Bending, [70, 130, 255, 255]),
        SpringKind::Corner => ("Corner springs brace the whole cube", SpringFilter::Corner, [255, 60, 220, 255]),
    }
}

fn is_shown(kind: SpringKind, view: &ViewSettings) -> bool {
    [SpringFilter::All, describe(kind).1].contains(&view.spring_kind)
}

fn strain_colour(strain: f32) -> Colour {
    let fade = (255.0 * (1.0 - (strain.abs() / FULL_STRAIN).min(1.0))) as u8;
    if strain > 0.0 { [255, fade, fade, 255] } else { [fade, fade, 255, 255] }
}

/// Whether a particle of a slime is shown. The view may be cut to one of as many layers as a cube of its detail has.
pub(super) fn shows_particle(slime: Slime, particle: usize, view: &ViewSettings) -> bool {
    let (lattice, last) = (slime.body().lattice(), (slime.side() - 1) as f32);
    let layer = ((lattice.bounds.max.z - lattice.rest[particle].z) / lattice.size().z * last).round();
    view.spring_layer == 0 || layer == ((view.spring_layer - 1) as f32).min(last)
}

pub(super) fn draw(world: &World, lines: &mut Vec<Line>) {
    let view = &world.settings.view;
    let mut add = |springs: &mut dyn Iterator<Item = Spring>, positions: &[Vec3], width: f32| {
        lines.extend(springs.filter(|spring| is_shown(spring.kind, view)).map(|spring| {
            let by_kind = view.springs == SpringView::Kind;
            let colour = if by_kind { describe(spring.kind).2 } else { strain_colour(spring.strain(positions)) };
            Line { ends: spring.ends.map(|end| positions[end]), colour, width }
        }));
    };
    for slime in world.slimes() {
        let mut springs =
            slime.body().springs().filter(|spring| spring.ends.iter().all(|&end| shows_particle(slime, end, view)));
        add(&mut springs, slime.body().positions(), if view.spring_layer == 0 { WIDTH } else { LAYER_WIDTH });
    }
    for cloth in world.cloths() {
        add(&mut cloth.springs(), cloth.positions(), WIDTH);
    }
}

pub(super) fn legend(view: &ViewSettings) -> Vec<(Colour, &'static str)> {
    let kinds = [SpringKind::Structural, SpringKind::Shear, SpringKind::Bending, SpringKind::Corner];
    match view.springs {
        SpringView::Off => Vec::new(),
        SpringView::Kind => {
            let shown = kinds.into_iter().filter(|&kind| is_shown(kind, view));
            shown.map(describe).map(|(name, _, colour)| (colour, name)).collect()
        }
        SpringView::Strain => {
            let marks =
                [(FULL_STRAIN, "Stretched by 8% or more"), (0.0, "At rest"), (-FULL_STRAIN, "Squeezed by 8% or more")];
            marks.map(|(strain, name)| (strain_colour(strain), name)).to_vec()
        }
    }
}
