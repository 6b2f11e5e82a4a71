//! The picture that a model or a block is painted with.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{UVec2, Vec2, Vec4};

/// Texels in sRGB, with straight alpha, in rows from the top. A plain colour is a picture of one texel.
#[derive(Debug, PartialEq)]
pub(crate) struct Picture {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) texels: Vec<[u8; 4]>,
    /// Whether it is pixel art or a palette, whose texels must never be blended.
    pub(crate) is_crisp: bool,
    /// A hash of all the above, which names it.
    pub(crate) fingerprint: u64,
}

impl Picture {
    pub(crate) fn new(width: u32, height: u32, texels: Vec<[u8; 4]>, is_crisp: bool) -> Self {
        let mut hasher = DefaultHasher::new();
        (width, &texels, is_crisp).hash(&mut hasher);
        Self { width, height, texels, is_crisp, fingerprint: hasher.finish() }
    }

    /// The texel at a place. The picture repeats outside 0 to 1.
    pub(crate) fn sample(&self, uv: Vec2) -> [u8; 4] {
        let size = UVec2::new(self.width, self.height);
        let texel = (uv.fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
        self.texels[(texel.y * size.x + texel.x) as usize]
    }

    /// Each texel counts by its alpha.
    pub(crate) fn mean_colour(&self) -> [u8; 3] {
        let weighted =
            self.texels.iter().map(|texel| Vec4::from(texel.map(f32::from)).with_w(1.0) * f32::from(texel[3]));
        let sum: Vec4 = weighted.sum();
        (sum.truncate() / sum.w.max(1.0)).to_array().map(|channel| channel.round() as u8)
    }
}
