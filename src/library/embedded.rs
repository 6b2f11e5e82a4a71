//! A game's own mesh, riding in a soft body that was made to fit it.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Mesh;
use super::error::{self, Error, ErrorKind, within};
use crate::figure::{Deformation, Figure, Patch, Solid};
use crate::mesh;
use crate::model::{Corner, Model};
use crate::physics::Scratch;
use crate::physics::soft_body::SoftBody;

const MOST_TRIANGLES: usize = 1_000_000;
const FEWEST_PARTICLES: u32 = 64;
const MOST_PARTICLES: u32 = 8000;

/// What a body was made from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    indices: Vec<u32>,
    most_particles: u32,
}

impl Description {
    pub(super) fn new(mesh: &Mesh, most_particles: u32) -> Self {
        let Mesh { positions, normals, uvs, indices } = mesh.clone();
        Self { positions, normals, uvs, indices, most_particles }
    }

    fn check(&self) -> Result<(), Error> {
        let count = self.positions.len();
        within("the number of particles", self.most_particles, FEWEST_PARTICLES..=MOST_PARTICLES)?;
        within("the number of triangles", self.indices.len() / 3, 1..=MOST_TRIANGLES)?;
        error::length(
            "indices, at three for each triangle,",
            self.indices.len(),
            self.indices.len().next_multiple_of(3),
        )?;
        for (name, length) in [("normals", self.normals.len()), ("texture coordinates", self.uvs.len())] {
            error::length(name, length, if length == 0 { 0 } else { count })?;
        }
        if let Some(index) = self.indices.iter().find(|&&index| index as usize >= count) {
            return Err(Error::new(
                ErrorKind::OutOfRange,
                format!("an index is {index}, and there are {count} vertices"),
            ));
        }
        self.uvs.iter().try_for_each(|&[u, v]| error::vector("a texture coordinate", [u, v, 0.0], 1e5).map(drop))?;
        self.normals.iter().try_for_each(|&normal| error::vector("a normal", normal, 1e5).map(drop))?;
        self.positions.iter().try_for_each(|&position| error::point("a vertex", position).map(drop))
    }

    /// A mesh that has no normals gets the mean of each vertex's triangles.
    fn vertices(&self) -> Vec<Corner> {
        let mut normals: Vec<Vec3> = self.normals.iter().map(|&normal| normal.into()).collect();
        if normals.is_empty() {
            normals.resize(self.positions.len(), Vec3::ZERO);
            for triangle in self.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| Vec3::from(self.positions[index as usize]));
                triangle.iter().for_each(|&index| normals[index as usize] += (b - a).cross(c - a));
            }
        }
        let corner = |(&position, normal): (&[f32; 3], Vec3)| Corner {
            position: position.into(),
            normal: normal.normalize_or(Vec3::Y),
            ..Corner::default()
        };
        self.positions.iter().zip(normals).map(corner).collect()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Embedded {
    pub(super) description: Arc<Description>,
    pub(super) figure: Arc<Figure>,
    patch: Arc<Patch>,
    deformation: Scratch<Mutex<Deformation>>,
}

impl Embedded {
    pub(super) fn new(description: Description) -> Result<Self, Error> {
        description.check()?;
        let vertices = description.vertices();
        let corners: Vec<Corner> = description.indices.iter().map(|&index| vertices[index as usize]).collect();
        let model = Model { triangle_paints: vec![0; corners.len() / 3], corners, ..Model::default() };
        within("the mesh's longest side", 2.0 * model.bounds().half_extents().max_element(), 0.02..=50.0)?;
        let figure = Figure::new(Solid::whole(Arc::new(model)), description.most_particles as usize);
        let patch = Arc::new(figure.embed(mesh::Mesh { vertices, indices: description.indices.clone() }));
        Ok(Self {
            description: Arc::new(description),
            figure: Arc::new(figure),
            patch,
            deformation: Scratch::default(),
        })
    }

    pub(super) fn refill(&self, body: &SoftBody, mesh: &mut Mesh) {
        let mut deformation = self.deformation.lock().unwrap_or_else(PoisonError::into_inner);
        deformation.update(&self.figure, body, &[]);
        mesh.clear();
        for vertex in deformation.vertices(&self.patch, body) {
            mesh.positions.push(vertex.position.into());
            mesh.normals.push(vertex.normal.into());
        }
        mesh.uvs.extend_from_slice(&self.description.uvs);
        mesh.indices.extend_from_slice(&self.description.indices);
    }

    /// Where each particle lies in the mesh as it was given.
    pub(super) fn rest(&self) -> impl Iterator<Item = Vec3> {
        self.figure.lattice.rest.iter().map(|&rest| rest + self.figure.centre)
    }
}

/// The place in `points` of the one that is nearest to `point`.
pub(super) fn nearest(points: &[Vec3], point: Vec3) -> usize {
    let distances = points.iter().map(|own| own.distance_squared(point)).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
}
