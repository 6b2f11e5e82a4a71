//! What the mesh formats are given, and the preparation that they share.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::Vec3;
use image::RgbaImage;

use crate::figure::Rig;
use crate::mesh::body::Limb;
use crate::mesh::{Mesh, Vertex};

/// What a texture's alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Blend {
    Opaque,
    Cutout,
    /// A see-through sheet.
    Translucent,
    /// The surface of a see-through body, which bends and tints the light that goes through it.
    Refractive,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Material {
    pub(crate) name: String,
    pub(crate) texture: RgbaImage,
    pub(crate) blend: Blend,
    pub(crate) glows: bool,
}

/// A mesh with one material.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    pub(crate) mesh: Mesh,
    pub(crate) material: Arc<Material>,
}

/// How a model changes from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Motion {
    /// It changes seldom, if ever.
    Still,
    /// It has new triangles in every frame.
    Remeshed,
    /// Its vertices move, and keep their triangles.
    Bending,
    /// Each piece is a rigid box for each of these limbs.
    Jointed(&'static [Limb]),
}

/// One object of a file, in one frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Model {
    pub(crate) name: String,
    /// Each has at least one triangle.
    pub(crate) pieces: Vec<Piece>,
    pub(crate) motion: Motion,
    /// If bones are to stand in for its bending. The rig has the vertices of all its pieces, in their order.
    pub(crate) rig: Option<Arc<Rig>>,
}

impl Model {
    pub(super) fn vertices(&self) -> impl Iterator<Item = &Vertex> {
        self.pieces.iter().flat_map(|piece| &piece.mesh.vertices)
    }

    /// Refuses what no format can hold.
    pub(super) fn check(&self) -> Result<()> {
        let is_finite = |vertex: &Vertex| vertex.position.is_finite() && vertex.uv.is_finite();
        ensure!(self.vertices().all(is_finite), "{} has a vertex that is not a finite number", self.name);
        Ok(())
    }

    /// Whether the two differ only in their positions and normals.
    pub(super) fn has_topology_of(&self, other: &Self) -> bool {
        let is_alike = |(own, other): (&Piece, &Piece)| {
            let uv = |vertex: &Vertex| vertex.uv;
            Arc::ptr_eq(&own.material, &other.material)
                && own.mesh.indices == other.mesh.indices
                && own.mesh.vertices.iter().map(uv).eq(other.mesh.vertices.iter().map(uv))
        };
        self.pieces.len() == other.pieces.len() && self.pieces.iter().zip(&other.pieces).all(is_alike)
    }
}

/// The distinct materials of a file, in the order of their first use, each with a plain and unique name.
#[derive(Default)]
pub(super) struct Materials {
    pub(super) named: Vec<(String, Arc<Material>)>,
    names: Names,
}

impl Materials {
    pub(super) fn index_of(&mut self, material: &Arc<Material>) -> usize {
        let known = self.named.iter().position(|(_, known)| Arc::ptr_eq(known, material) || known == material);
        known.unwrap_or_else(|| {
            self.named.push((self.names.unique(&material.name), Arc::clone(material)));
            self.named.len() - 1
        })
    }
}

/// A collapsed triangle may have left a vertex without a direction.
pub(super) fn unit_normal(vertex: &Vertex) -> Vec3 {
    vertex.normal.normalize_or(Vec3::Y)
}

/// One word that is safe in a file name and on a line of an OBJ or MTL file.
pub(super) fn plain_name(name: &str) -> String {
    // MTL would take a leading hyphen for an option.
    let keeps = |index, letter: char| letter.is_alphanumeric() || (index > 0 && "-.".contains(letter));
    let plain: String = name.char_indices().map(|(at, letter)| if keeps(at, letter) { letter } else { '_' }).collect();
    if plain.is_empty() { "unnamed".into() } else { plain }
}

/// The names that have been given out, in lower case.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    /// A plain name, numbered if it would clash with an earlier one, even on a file system that ignores case.
    pub(crate) fn unique(&mut self, wanted: &str) -> String {
        let plain = plain_name(wanted);
        let (mut name, mut number) = (plain.clone(), 1);
        while !self.0.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{plain}_{number}");
        }
        name
    }
}
