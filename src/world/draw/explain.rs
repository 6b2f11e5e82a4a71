//! Views that show how things work: springs, particles, colliders, axes and the lamp's samples.

use std::collections::BTreeSet;

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::cache::Pool;
use super::springs;
use crate::mesh::{FlatVertex, Mesh};
use crate::physics::contact::OrientedBox;
use crate::scene::frame::{Frame, Geometry, Item, Label, Line, Material, Part};
use crate::world::World;
use crate::world::settings::view::SpringView;

pub(super) type Colour = [u8; 4];

const PARTICLE: Colour = [255, 225, 60, 255];
const COLLIDER: Colour = [60, 255, 230, 255];
const GRID: Colour = [255, 255, 255, 70];
const INSIDE: Colour = [40, 220, 90, 255];
const OUTSIDE: Colour = [150, 140, 170, 255];
const SEGMENT: Colour = [80, 230, 255, 255];
const CROSSING: Colour = [255, 255, 255, 255];
const AXES: [(Vec3, Colour); 3] =
    [(Vec3::X, [240, 60, 60, 255]), (Vec3::Y, [70, 230, 70, 255]), (Vec3::Z, [70, 120, 255, 255])];

/// No part of the cape gets further than this from the wearer's shoulders.
const CAPE_REACH: f32 = 1.8;
/// On finer grids the lamp's marks would merge into a wash, and its numbers could not be read at any distance.
const FINEST_MARKED_GRID: usize = 128;

pub(super) fn draw(world: &World, pool: &mut Pool<Vec<Line>>, frame: &mut Frame) {
    let view = &world.settings.view;
    frame.legend = springs::legend(view);
    let mut add = |material, draw: &mut dyn FnMut(&mut Vec<Line>)| {
        let lines = pool.fill(|lines| {
            lines.clear();
            draw(lines);
        });
        frame.items.push(Item::new("lines", Part::Effect, Geometry::Lines(lines), material));
    };
    if view.springs != SpringView::Off {
        add(Material::Lines, &mut |lines| springs::draw(world, lines));
    }
    if view.particles {
        add(Material::Lines, &mut |lines| draw_particles(world, lines));
    }
    if let Some((player, cape)) = world.player().zip(world.cape()).filter(|_| view.colliders) {
        let origin = world.space[cape.cloth].origin();
        let solids = world.layout.solids.iter().map(|&block| block.into());
        let is_near = |shape: &OrientedBox| shape.nearest(origin).distance(origin) < CAPE_REACH;
        let shapes = player.limb_boxes(player.position()).into_iter().chain(solids.filter(is_near));
        add(Material::LinesOnTop, &mut |lines| shapes.clone().for_each(|shape| outline(&shape, COLLIDER, lines)));
    }
    if view.axes {
        add(Material::LinesOnTop, &mut |lines| draw_axes(world, lines));
    }
    if view.lamp_samples && world.parts.lamp.is_some() {
        add(Material::Lines, &mut |lines| draw_lamp_samples(world, lines, &mut frame.labels));
        frame.legend.extend([(INSIDE, "Over the threshold"), (OUTSIDE, "Under it"), (SEGMENT, "A cell's segment")]);
    }
}

fn dot(at: Vec3, colour: Colour, width: f32) -> Line {
    Line { ends: [at; 2], colour, width }
}

fn draw_particles(world: &World, lines: &mut Vec<Line>) {
    let slime = world.slimes().flat_map(|slime| {
        let numbered = slime.body().positions().iter().enumerate();
        numbered
            .filter(move |&(particle, _)| springs::shows_particle(slime, particle, &world.settings.view))
            .map(|(_, at)| at)
    });
    let cape = world.cloths().flat_map(|cloth| cloth.positions());
    lines.extend(slime.map(|&at| dot(at, PARTICLE, 5.0)).chain(cape.map(|&at| dot(at, PARTICLE, 3.0))));
}

fn outline(shape: &OrientedBox, colour: Colour, lines: &mut Vec<Line>) {
    let corner = |bits: u8| {
        let signs = Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
        shape.centre + shape.rotation * (signs * shape.half_extents)
    };
    for (from, bit) in (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, bit))).filter(|(from, bit)| from & bit == 0) {
        lines.push(Line { ends: [corner(from), corner(from | bit)], colour, width: 1.5 });
    }
}

fn draw_axes(world: &World, lines: &mut Vec<Line>) {
    let mut axes = |(origin, rotation): (Vec3, Quat), length: f32| {
        lines.extend(AXES.map(|(axis, colour)| Line {
            ends: [origin, origin + rotation * axis * length],
            colour,
            width: 3.0,
        }));
    };
    axes((Vec3::ZERO, Quat::IDENTITY), 1.0);
    if let Some((player, cape)) = world.player().zip(world.cape()) {
        axes((player.position(), player.rotation()), 0.6);
        axes(cape.axes(&world.space), 0.4);
    }
}

fn draw_lamp_samples(world: &World, lines: &mut Vec<Line>, labels: &mut Vec<Label>) {
    let Some(part) = &world.parts.lamp else { return };
    let (field, placement) = (part.lamp.field(&world.settings.lamp), part.placement);
    let (grid, threshold) = (world.settings.lamp.grid as usize, world.settings.lamp.threshold);
    let cell = 1.0 / grid as f32;
    let at = |x: usize, y: usize| placement.transform_point3(Vec3::new(x as f32 * cell, y as f32 * cell, 0.01));
    let stride = grid.div_ceil(FINEST_MARKED_GRID);
    for i in (0..=grid).step_by(stride) {
        lines.extend([[at(i, 0), at(i, grid)], [at(0, i), at(grid, i)]].map(|ends| Line {
            ends,
            colour: GRID,
            width: 1.0,
        }));
    }
    let mark = (150.0 * cell * stride as f32).clamp(1.5, 8.0);
    for (x, y) in (0..=grid).step_by(stride).flat_map(|y| (0..=grid).step_by(stride).map(move |x| (x, y))) {
        let value = field.value(Vec2::new(x as f32, y as f32));
        lines.push(if value >= threshold { dot(at(x, y), INSIDE, mark) } else { dot(at(x, y), OUTSIDE, mark / 2.0) });
        if stride == 1 {
            let text = if value < 9.995 { format!("{value:.2}") } else { format!("{:.0}", value.min(9999.0)) };
            labels.push(Label { position: at(x, y), text, room: cell * placement.x_axis.length() });
        }
    }
    let mut wax = Mesh::default();
    field.mesh(&mut Vec::new(), &mut wax);
    draw_segments(&wax, placement, mark, lines);
}

/// The edges of the wax that lie on the threshold and have a triangle on one side only. Each cell has two at most.
fn draw_segments(wax: &Mesh<FlatVertex>, placement: Affine3A, mark: f32, lines: &mut Vec<Line>) {
    let is_on_outline =
        |&(from, to): &(u32, u32)| [from, to].iter().all(|&end| wax.vertices[end as usize].value <= 1.0);
    let edges = wax.indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let edges: BTreeSet<(u32, u32)> = edges.filter(is_on_outline).collect();
    for &(from, to) in edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from))) {
        let ends = [from, to].map(|end| placement.transform_point3(wax.vertices[end as usize].position.extend(0.012)));
        lines.push(Line { ends, colour: SEGMENT, width: (mark / 2.0).max(1.5) });
        lines.extend(ends.map(|end| dot(end, CROSSING, 0.7 * mark)));
    }
}
