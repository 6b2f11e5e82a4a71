//! Drawing for the inspector: the growing mesh, the lines over it, and what its panel shows.

use std::any::Any;
use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::cache::Cached;
use crate::mesh::{Isosurface, Mesh, Quad, SurfaceVertex};
use crate::scene::frame::{Frame, Geometry, Item, Line, Material, Part, placed_normal};
use crate::scene::inspection::{Grid, Inspection, Slice};
use crate::world::World;
use crate::world::inspector::{InspectorSettings, March, Page, SliceAxis, Subject};

const WIRE: [u8; 4] = [16, 18, 26, 190];
const NORMAL: [u8; 4] = [90, 170, 255, 255];
const TANGENT: [u8; 4] = [255, 80, 70, 255];
/// Normals and tangents are this share of a cell long, but no shorter than can be seen, in blocks.
const VECTOR_LENGTH: f32 = 0.6;
const SHORTEST_VECTOR: f32 = 0.05;
/// A mesh of more triangles than this has lines only within so many cells of the inspected one.
const MOST_LINED_TRIANGLES: usize = 120_000;
const LINED_REACH: f32 = 20.0;

/// A mesh, which equals only itself, and where it stands.
#[derive(Clone)]
struct Origin(Arc<dyn Any + Send + Sync>, Grid);

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) && self.1 == other.1
    }
}

/// The mesh, how far it has grown, which kinds of line are drawn, and the cell that they keep near.
type LinesKey = (Origin, Option<u32>, [bool; 3], Option<IVec3>);

#[derive(Default)]
pub(super) struct InspectorDrawing {
    march: Cached<Origin, (Arc<March>, Geometry)>,
    /// The mesh so far, and the same with both its sides.
    grown: Cached<(Origin, u32), [Geometry; 2]>,
    lines: Cached<LinesKey, Arc<Vec<Line>>>,
    slice: Cached<(Origin, SliceAxis, f32), Arc<Slice>>,
}

impl InspectorDrawing {
    /// It comes after the parts, whose items it reads and may hide.
    pub(super) fn draw(&mut self, world: &World, frame: &mut Frame) {
        let settings = &world.settings.inspector;
        let subject = (settings.show && settings.page == Page::Cell).then(|| Subject::of(world, frame)).flatten();
        let Some((origin, subject)) = subject.and_then(|subject| Some((origin(subject.grid, frame)?, subject))) else {
            return *self = Self::default();
        };
        let (march, whole) = self.march.get(origin.clone(), || {
            let whole = whole_mesh(subject.grid.part, frame);
            (Arc::new(March::new(&subject, whole.clone())), whole)
        });

        let grid = subject.grid;
        let step_count = if settings.skip_empty { march.busy_cells.len() as u32 } else { grid.cell_count() };
        let step = world.playhead.step(settings, step_count);
        let reached = match step.saturating_sub(1) {
            done if settings.skip_empty => march.busy_cells.get(done as usize).copied().unwrap_or_default(),
            done => done,
        };
        let end = settings.march.then_some(reached + step.min(1));
        let at = match settings {
            InspectorSettings { march: true, .. } => grid.numbered(reached),
            InspectorSettings { auto_cell: true, .. } => march.example,
            InspectorSettings { cell, .. } => grid.cell_at(IVec3::from(*cell).as_vec3()),
        };
        let shown = end.map_or(whole, |end| {
            let [grown, two_sided] = self.grown.get((origin.clone(), end), || {
                let grown = march.up_to(end);
                [grown.clone(), two_sided(grown)]
            });
            replace_mesh(grid.part, &two_sided, frame);
            grown
        });

        let kinds = [settings.wireframe, settings.normals, settings.tangents];
        let near = (kinds.contains(&true) && shown.triangle_count() > MOST_LINED_TRIANGLES).then_some(at);
        if kinds.contains(&true) {
            let lines =
                self.lines.get((origin.clone(), end, kinds, near), || Arc::new(lines(&shown, grid, kinds, near)));
            frame.items.push(Item::new("lines", Part::Effect, Geometry::Lines(lines), Material::Lines));
        }
        let slice = (settings.slice as usize).checked_sub(SliceAxis::X as usize).map(|axis| {
            let key = (origin, settings.slice, settings.slice_at);
            self.slice.get(key, || Arc::new(subject.slice(axis, settings.slice_at)))
        });
        let (cell, counts, has_few_lines) = (subject.cell(at), march.counts, near.is_some());
        frame.inspection = Some(Inspection { grid, at, cell, step, step_count, counts, slice, has_few_lines });
    }
}

fn origin(grid: Grid, frame: &Frame) -> Option<Origin> {
    let mesh: Arc<dyn Any + Send + Sync> = match frame.items_of(grid.part).next().map(|item| &item.geometry) {
        _ if grid.part == Part::Volume => frame.volume.as_ref()?.mesh.clone(),
        Some(Geometry::Surface(surface)) => surface.clone(),
        Some(Geometry::Flat(sheet)) => sheet.clone(),
        _ => return None,
    };
    Some(Origin(mesh, grid))
}

fn whole_mesh(part: Part, frame: &Frame) -> Geometry {
    match (&frame.volume, frame.items_of(part).next()) {
        (Some(volume), _) if part == Part::Volume => Geometry::Surface(Arc::new(volume.mesh.welded())),
        (_, item) => item.map_or(Geometry::Surface(Arc::default()), |item| item.geometry.clone()),
    }
}

/// An unfinished surface is open, so the backs of its faces show.
fn two_sided(geometry: Geometry) -> Geometry {
    let Geometry::Surface(front) = &geometry else { return geometry };
    let (mut both, first) = (Isosurface::clone(front), front.triangles.vertices.len() as u32);
    let flipped = |vertex: &SurfaceVertex| SurfaceVertex { normal: -vertex.normal, ..*vertex };
    both.triangles.vertices.extend(front.triangles.vertices.iter().map(flipped));
    both.triangles.indices.extend(front.triangles.indices.iter().rev().map(|index| first + index));
    // A quad's back is the face of its neighbour, which below the grid has no number.
    both.quads.extend(front.quads.iter().filter_map(|quad| {
        let neighbour = quad.cell().checked_add_signed(quad.normal().as_ivec3())?;
        Some(Quad::new(neighbour, quad.size(), quad.face() ^ 1))
    }));
    Geometry::Surface(Arc::new(both))
}

/// Draws `grown` in place of a part, which is still counted and exported whole.
fn replace_mesh(part: Part, grown: &Geometry, frame: &mut Frame) {
    let is_replaced = |item: &Item| item.part == part;
    // The volume's bricks are one mesh.
    let first = frame.items_of(part).next();
    let copy = first.map(|item| Item {
        part: Part::Effect,
        geometry: grown.clone(),
        coarse: None,
        occluders: None,
        ..item.clone()
    });
    frame.items.iter_mut().filter(|item| is_replaced(item)).for_each(|item| item.hidden = true);
    frame.items.extend(copy);
}

/// The lines over a mesh, in the world's coordinates.
fn lines(mesh: &Geometry, grid: Grid, [wireframe, normals, tangents]: [bool; 3], near: Option<IVec3>) -> Vec<Line> {
    let placement = grid.placement * grid.from_geometry;
    let is_near = |point: Vec3| {
        near.is_none_or(|cell| grid.from_geometry.transform_point3(point).distance(cell.as_vec3()) < LINED_REACH)
    };
    let (mut lines, cell_width) = (Vec::new(), grid.placement.x_axis.length().min(grid.placement.z_axis.length()));
    let length = (VECTOR_LENGTH * cell_width).max(SHORTEST_VECTOR);
    for_each_part(mesh, &mut |part| match part {
        MeshPart::Side(ends) if wireframe && is_near(ends[0]) => {
            lines.push(Line { ends: ends.map(|end| placement.transform_point3(end)), colour: WIRE, width: 1.0 })
        }
        MeshPart::Vertex(vertex) if (normals || tangents) && is_near(vertex.position) => {
            let foot = placement.transform_point3(vertex.position);
            let line = |way: Vec3, colour| Line { ends: [foot, foot + way * length], colour, width: 1.3 };
            lines.extend(normals.then(|| line(placed_normal(placement, vertex.normal), NORMAL)));
            lines.extend(tangents.then(|| line(placement.transform_vector3(vertex.tangent()).normalize(), TANGENT)));
        }
        _ => {}
    });
    lines
}

enum MeshPart {
    Side([Vec3; 2]),
    Vertex(SurfaceVertex),
}

/// A quad counts as one vertex at its middle, since its corners share a normal.
fn for_each_part(mesh: &Geometry, visit: &mut dyn FnMut(MeshPart)) {
    fn triangles<V>(mesh: &Mesh<V>, vertex: impl Fn(&V) -> SurfaceVertex, visit: &mut dyn FnMut(MeshPart)) {
        for &[a, b, c] in mesh.indices.as_chunks().0 {
            for side in [[a, b], [b, c], [c, a]] {
                visit(MeshPart::Side(side.map(|index| vertex(&mesh.vertices[index as usize]).position)));
            }
        }
        mesh.vertices.iter().for_each(|corner| visit(MeshPart::Vertex(vertex(corner))));
    }
    match mesh {
        Geometry::Flat(sheet) => {
            triangles(sheet, |corner| SurfaceVertex { position: corner.position.extend(0.0), normal: Vec3::Z }, visit)
        }
        Geometry::Surface(surface) => {
            triangles(&surface.triangles, |vertex| *vertex, visit);
            for quad in &surface.quads {
                let [a, b, c, d] = quad.corners();
                [[a, b], [b, c], [c, d], [d, a]].into_iter().for_each(|side| visit(MeshPart::Side(side)));
                visit(MeshPart::Vertex(SurfaceVertex { position: a.midpoint(c), normal: quad.normal() }));
            }
        }
        Geometry::Unwrapped(_) | Geometry::Blocks(_) | Geometry::Lines(_) => {}
    }
}
