//! How large a model may be. Each limit is checked before the memory for it is taken.

use anyhow::{Result, ensure};

pub(super) const MOST_FILE_BYTES: u64 = 256 << 20;
/// Over a model and all the files that it names.
pub(super) const MOST_TOTAL_BYTES: u64 = 512 << 20;
pub(super) const MOST_FILES: usize = 4096;
pub(super) const MOST_JSON_VALUES: usize = 4_000_000;
/// With every instance of a mesh counted.
pub(super) const MOST_TRIANGLES: usize = 1_000_000;
/// With every placement counted. The largest model that MagicaVoxel makes has 256³.
pub(super) const MOST_VOXELS: usize = 20_000_000;
pub(super) const MOST_BONES: usize = 4096;
/// Over all the textures of a model.
pub(super) const MOST_TEXELS: usize = 1 << 27;
/// Over all the animations of a model.
pub(super) const MOST_KEYS: usize = 2_000_000;
/// The most that the longest side of a model in the game's units may be, in blocks.
pub(super) const LONGEST_SIDE: f32 = 64.0;
/// The least that it may be.
pub(super) const SHORTEST_SIDE: f32 = 1.0 / 16.0;
/// No coordinate or key is larger, so that their products stay finite.
pub(super) const LARGEST_NUMBER: f32 = 1e12;

/// `things` is the plural of what was counted.
pub(super) fn check_count(count: usize, limit: usize, things: &str) -> Result<()> {
    ensure!(count <= limit, "it has more {things} than the limit of {limit}");
    Ok(())
}

/// False for NaN too.
pub(super) fn is_in_range(number: f32) -> bool {
    number.abs() <= LARGEST_NUMBER
}
