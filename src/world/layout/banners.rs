//! Where the banners stand. All of them face +Z, which is nearly into the default wind.

use glam::Vec3;

use super::{Layout, foot_at, village};
use crate::characters::banner::Banner;
use crate::physics::contact::Aabb;
use crate::scene::texture_id::TextureId::{LogSide, LogTop, Planks};
use crate::world::stage::{Ground, StageSettings};

/// A row of this many fits into the pen, and the player fits between any two of them.
const ROW_LENGTH: usize = 4;
const SPACING: f32 = 3.5;
/// The z of each place for a row, from the best: behind the subject, as the camera first sees it.
const ROWS: [f32; 4] = [-3.0, -5.5, 3.0, 5.5];
/// A row is taken only if nothing else stands within this distance of it.
const ROW_CLEARANCE: f32 = 0.75;
/// The x and z of the garden's banners, which keep clear of its exhibits, its steps and the player's stroll.
const GARDEN_SPOTS: [[f32; 2]; 8] =
    [[-6.5, -2.0], [8.0, -7.0], [3.0, -8.5], [-0.75, -8.5], [-4.5, -8.5], [-7.5, 5.5], [1.0, 8.0], [8.0, 1.5]];

impl Layout {
    /// `stage.blocks` are not avoided, since they may change while the banners stay where they are.
    pub(super) fn add_banners(&mut self, stage: &StageSettings) {
        let count = stage.banners as usize;
        let on_spots = |spots: [[f32; 2]; 8], level| spots.map(|spot| foot_at(spot, level))[..count].to_vec();
        self.banners = match self.ground {
            Ground::Garden | Ground::Park => on_spots(GARDEN_SPOTS, 0.0),
            Ground::Village => on_spots(village::BANNER_SPOTS, village::LEVEL),
            // The player alone is seen from behind, and sets out along +Z.
            _ => self.rows_of_banners(count, if stage.player && !stage.slime { -1.0 } else { 1.0 }),
        };
        for foot in self.banners.clone() {
            let (poles, bar) = (Banner::poles(foot), Banner::bar(foot));
            self.add_object("banner_poles", |layout| {
                poles.into_iter().for_each(|pole| layout.add_solid(pole, [LogTop, LogSide]));
                layout.add_solid(bar, [Planks; 2]);
            });
        }
    }

    /// `side` is the sign of Z on the camera's side.
    fn rows_of_banners(&self, count: usize, side: f32) -> Vec<Vec3> {
        let mut rows = ROWS.map(|z| side * z);
        rows.sort_by_key(|&z| {
            let strip = Aabb::about(Vec3::Z * z, Vec3::MAX.with_z(ROW_CLEARANCE));
            self.solids.iter().any(|solid| solid.overlaps(&strip))
        });
        let foot = |index: usize| {
            let (row, place) = (index / ROW_LENGTH, index % ROW_LENGTH);
            let length = (count - row * ROW_LENGTH).min(ROW_LENGTH);
            Vec3::new((place as f32 - (length - 1) as f32 / 2.0) * SPACING, 0.0, rows[row])
        };
        (0..count).map(foot).collect()
    }
}
