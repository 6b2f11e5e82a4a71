//! A figure's own triangles, riding in its lattice.
//!
//! They are cut along the planes of the grids, so that a large face can bend. Each vertex is a blend of one cell's
//! corners, plus whatever way is left from there, which turns and stretches with the material around it.

use std::collections::HashMap;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::clipping::{dice, fan};
use super::parts::bone_of;
use super::{Figure, Triangle};
use crate::mesh::{Mesh, Vertex};
use crate::model::Corner;
use crate::physics::soft_body::{Cell, Sample, SoftBody};

/// A vertex is traced back into its fitted cell in this many steps.
const TRACING_STEPS: usize = 3;
/// Vertices are one if they agree to this share of a cell, and as closely in their normals and their textures.
const WELDING_DISTANCE: f32 = 1e-4;

/// A point of the model, as a place in the lattice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    cell: u32,
    within: Vec3,
    /// From there to the point.
    offset: Vec3,
}

/// One bone's say in where a vertex is.
#[derive(Clone, Copy, Debug)]
struct Tie {
    anchor: Anchor,
    bone: Option<u16>,
    weight: f32,
}

/// The triangles of one paint, or the cut faces.
#[derive(Debug, Default)]
pub(crate) struct Patch {
    pub(crate) paint: Option<u16>,
    /// At rest, in the model.
    pub(crate) mesh: Mesh<Corner>,
    /// Each vertex has one for each of its bones, or one if it has none.
    ties: Vec<Tie>,
}

impl Anchor {
    #[inline]
    fn weights(&self) -> [f32; 8] {
        let ([x, y, z], [left, down, back]) = (self.within.to_array(), (1.0 - self.within).to_array());
        let rows = [down * back, y * back, down * z, y * z];
        std::array::from_fn(|corner| rows[corner / 2] * if corner % 2 == 0 { left } else { x })
    }

    fn blend(&self, cell: &Cell, values: &[Vec3]) -> Vec3 {
        cell.corners_in(values).into_iter().zip(self.weights()).map(|(value, weight)| value * weight).sum()
    }
}

impl Figure {
    /// Where a point that follows `bone` is in the lattice.
    pub(crate) fn anchor(&self, bone: Option<usize>, point: Vec3) -> Anchor {
        let part = &self.parts[self.carrier(bone)];
        let (goal, mut place) = (part.grid.place_of(point), part.grid.place_of(point));
        let mut best = Anchor { cell: 0, within: Vec3::ZERO, offset: Vec3::INFINITY };
        for _ in 0..TRACING_STEPS {
            let (cell, low, within) = part.locate(place);
            let anchor = Anchor { cell, within, offset: Vec3::ZERO };
            let reached = anchor.blend(&self.lattice.cells[cell as usize], &self.lattice.rest) + self.centre;
            if point.distance_squared(reached) < best.offset.length_squared() {
                best = Anchor { offset: point - reached, ..anchor };
            }
            place = low.as_vec3() + within + (goal - part.grid.place_of(reached));
        }
        best
    }

    /// Lets some vertices ride in the lattice as they are, with no more added.
    pub(crate) fn embed(&self, Mesh { vertices, indices }: Mesh<Corner>) -> Patch {
        let mut patch = Patch { mesh: Mesh { vertices: Vec::new(), indices }, ..Patch::default() };
        vertices.into_iter().for_each(|corner| _ = patch.add(corner, self));
        patch
    }

    /// For each particle of another figure of the same model, where it is in this one's lattice.
    pub(crate) fn anchors_of(&self, other: &Self) -> Vec<Anchor> {
        let of_part = |part: &super::Part| {
            let (bone, rest) = (part.bone, &other.lattice.rest[part.particles.clone()]);
            rest.iter().map(move |&point| self.anchor(bone, point + other.centre))
        };
        other.parts.iter().flat_map(of_part).collect()
    }
}

pub(super) fn patches(figure: &Figure) -> Vec<Patch> {
    let (mut triangles, is_jointed): (Vec<&Triangle>, _) =
        (figure.solid.triangles.iter().collect(), figure.solid.is_jointed());
    triangles.sort_by_key(|triangle| triangle.paint);
    let patch = |triangles: &[&Triangle]| {
        let (mut patch, mut numbers) = (Patch { paint: triangles[0].paint, ..Patch::default() }, HashMap::new());
        for triangle in triangles {
            // A skin that runs from one part to the next is cut by one grid throughout, or it would crack between them.
            let part = if is_jointed { figure.carrier(bone_of(triangle)) } else { 0 };
            dice(&triangle.corners, &figure.parts[part].grid, &mut |piece: &[Corner]| {
                for corner in fan(piece).flatten() {
                    let number =
                        *numbers.entry(welding_key(&corner, figure.cell)).or_insert_with(|| patch.add(corner, figure));
                    patch.mesh.indices.push(number);
                }
            });
        }
        patch
    };
    triangles.chunk_by(|a, b| a.paint == b.paint).map(patch).collect()
}

fn welding_key(corner: &Corner, cell: f32) -> ([i32; 8], Option<usize>) {
    let ([x, y, z], [i, j, k], [u, v]) = ((corner.position / cell).into(), corner.normal.into(), corner.uv.into());
    (
        [x, y, z, i, j, k, u, v].map(|value: f32| (value / WELDING_DISTANCE).round() as i32),
        corner.influences.strongest(),
    )
}

impl Patch {
    fn add(&mut self, corner: Corner, figure: &Figure) -> u32 {
        let bones = corner.influences.iter().map(|(bone, weight)| (Some(bone), weight));
        let none = corner.influences.strongest().is_none().then_some((None, 1.0));
        self.ties.extend(bones.chain(none).map(|(bone, weight)| Tie {
            anchor: figure.anchor(bone, corner.position),
            bone: bone.map(|bone| bone as u16),
            weight,
        }));
        self.mesh.vertices.push(corner);
        self.mesh.vertices.len() as u32 - 1
    }
}

/// How a body has deformed its figure. It keeps its memory from one update to the next.
#[derive(Debug, Default)]
pub(crate) struct Deformation {
    /// At each particle, what has become of a small step in the model.
    gradients: Vec<Mat3A>,
    /// For each bone, what its pose does beyond the motion of the part that carries it. It is empty at rest.
    residuals: Vec<Affine3A>,
}

impl Deformation {
    /// `pose` is that of the figure's bones, or is empty.
    pub(crate) fn update(&mut self, figure: &Figure, body: &SoftBody, pose: &[Affine3A]) {
        let lattice = &figure.lattice;
        self.gradients.clear();
        self.gradients.resize(lattice.rest.len(), Mat3A::ZERO);
        for cell in &lattice.cells {
            let gradient = mean_edges(cell, body.positions()) * mean_edges(cell, &lattice.rest).inverse();
            for particle in cell.corners.map(|particle| particle as usize) {
                self.gradients[particle] += gradient * (cell.mass / (8.0 * lattice.masses[particle]));
            }
        }
        let undone: Vec<Affine3A> =
            figure.part_motions(pose).filter(|_| !pose.is_empty()).map(|motion| motion.inverse()).collect();
        self.residuals.clear();
        self.residuals
            .extend(pose.iter().enumerate().map(|(bone, &matrix)| undone[figure.carrier(Some(bone))] * matrix));
    }

    /// Where an anchor's place in the lattice has got to, and the gradient there.
    #[inline]
    fn at(&self, anchor: &Anchor, body: &SoftBody) -> (Vec3A, Mat3A) {
        let (corners, positions) = (body.lattice().cells[anchor.cell as usize].corners, body.positions());
        // Summing differences keeps it precise far from the origin.
        let (first, mut way, mut gradient) = (Vec3A::from(positions[corners[0] as usize]), Vec3A::ZERO, Mat3A::ZERO);
        for (particle, weight) in corners.into_iter().zip(anchor.weights()) {
            way += (Vec3A::from(positions[particle as usize]) - first) * weight;
            gradient += self.gradients[particle as usize] * weight;
        }
        (first + way, gradient)
    }

    /// The state of the material at an anchor.
    pub(crate) fn sample(&self, anchor: &Anchor, body: &SoftBody) -> Sample {
        let ((position, gradient), cell) = (self.at(anchor, body), &body.lattice().cells[anchor.cell as usize]);
        let nearest = anchor.within.round().dot(Vec3::new(1.0, 2.0, 4.0)) as usize;
        Sample {
            position: Vec3::from(position) + gradient * anchor.offset,
            velocity: anchor.blend(cell, body.velocities()),
            nearest: cell.corners[nearest] as usize,
        }
    }

    /// The vertices of a patch, as the body has them.
    pub(crate) fn vertices(&self, patch: &Patch, body: &SoftBody) -> impl Iterator<Item = Vertex> {
        let mut ties = patch.ties.iter();
        patch.mesh.vertices.iter().map(move |corner| {
            let (mut position, mut normal) = (Vec3A::ZERO, Vec3A::ZERO);
            for tie in ties.by_ref().take(corner.influences.iter().count().max(1)) {
                let ((reached, gradient), mut offset, mut facing) =
                    (self.at(&tie.anchor, body), tie.anchor.offset, corner.normal);
                if let Some(residual) = tie.bone.and_then(|bone| self.residuals.get(usize::from(bone))) {
                    offset += residual.transform_point3(corner.position) - corner.position;
                    facing = residual.transform_vector3(facing);
                }
                position += (reached + gradient * Vec3A::from(offset)) * tie.weight;
                normal += cofactors(gradient) * Vec3A::from(facing) * tie.weight;
            }
            Vertex { position: position.into(), normal: Vec3::from(normal).normalize_or(corner.normal), uv: corner.uv }
        })
    }
}

/// Four times a cell's mean edge along each of its axes.
#[inline]
fn mean_edges(cell: &Cell, points: &[Vec3]) -> Mat3A {
    let corners = cell.corners_in(points);
    let [a, b, c, d] = [7, 1, 2, 4].map(|to| Vec3A::from(corners[to] - corners[7 - to]));
    Mat3A::from_cols(a + b - c - d, a - b + c - d, a - b - c + d)
}

/// What a matrix does to normals, up to their length.
#[inline]
fn cofactors(Mat3A { x_axis: x, y_axis: y, z_axis: z }: Mat3A) -> Mat3A {
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

impl Patch {
    /// Appends its triangles, as the body has them.
    pub(crate) fn append_to(&self, mesh: &mut Mesh, deformation: &Deformation, body: &SoftBody) {
        let first = mesh.vertices.len() as u32;
        mesh.vertices.extend(deformation.vertices(self, body));
        mesh.indices.extend(self.mesh.indices.iter().map(|index| first + index));
    }
}
