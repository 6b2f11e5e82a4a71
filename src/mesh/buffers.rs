//! The buffers that meshers fill. Their layout is the GPU's, so they upload as they are.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// A vertex that names its place in a texture.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    /// Of unit length, pointing out of the solid.
    pub(crate) normal: Vec3,
    /// From 0 to 1 across the texture, starting at its top left.
    pub(crate) uv: Vec2,
}

/// The corners of the two triangles over a quad.
pub(super) const QUAD_TRIANGLES: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// A vertex of an isosurface, which is textured by position.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct SurfaceVertex {
    pub(crate) position: Vec3,
    /// Of unit length, pointing out of the solid.
    pub(crate) normal: Vec3,
}

/// How a liquid moves at a vertex: its velocity as a share of [`Flow::FASTEST`], and then its foam, all in 127ths.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct Flow(pub(crate) [i8; 4]);

impl Flow {
    /// In m/s, as in `shaders/geometry.wgsl`.
    pub(crate) const FASTEST: f32 = 2.5;
}

/// Indexed triangles, counter-clockwise when seen from outside.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mesh<V = Vertex> {
    pub(crate) vertices: Vec<V>,
    /// Three indices into `vertices` for each triangle.
    pub(crate) indices: Vec<u32>,
}

impl<V> Default for Mesh<V> {
    fn default() -> Self {
        Self { vertices: Vec::new(), indices: Vec::new() }
    }
}

impl<V> Mesh<V> {
    /// Empties the mesh and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.vertices.clear();
        self.indices.clear();
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// Appends two triangles over four corners that run counter-clockwise.
    pub(crate) fn push_quad(&mut self, corners: [V; 4]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.indices.extend(QUAD_TRIANGLES.map(|corner| first + corner));
    }
}
