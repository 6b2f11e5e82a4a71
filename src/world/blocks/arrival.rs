//! Arriving at a build: where the characters start, and how the camera takes it all in.

use glam::Vec3;

use crate::physics::contact::Aabb;
use crate::scene::camera::{FARTHEST, distance_to_frame};
use crate::world::World;
use crate::world::settings::Settings;

/// The characters start this far to the south of the build, which is the side that the camera starts on.
const GAP: f32 = 2.0;
const ROOM_TO_STAND: f32 = 1.5;
/// Between these shares of the distance that frames the build, the camera's focus goes over from the character to it.
const HANDOVER: [f32; 2] = [0.3, 0.9];
/// The focus stays within this share of the camera's distance from the character, so that they stay in the picture.
const LONGEST_LEAD: f32 = 0.4;

/// The box around a build, and around the ground where the characters start.
fn with_forecourt(build: Aabb) -> Aabb {
    Aabb { max: build.max + Vec3::Z * (GAP + ROOM_TO_STAND), ..build }
}

impl Settings {
    /// Moves the starts and the camera out of a build's way. What the user has given stays as it is.
    pub(in crate::world) fn make_way_for(&mut self, build: Aabb) {
        let usual = self.built_in();
        let aside = build.max.z + GAP + self.slime.size / 2.0;
        if self.slime.start.position == usual.slime.start.position {
            self.slime.start.position[2] += aside;
        }
        if self.player.start.position == usual.player.start.position {
            self.player.start.position[2] += aside;
        }
        if self.camera.distance == usual.camera.distance {
            self.camera.distance = distance_to_frame(&with_forecourt(build)).clamp(usual.camera.distance, FARTHEST);
        }
    }
}

impl World {
    /// What the camera looks at, if it would look at `character` without a build. From near it is the character, and from
    /// far enough to see all of the build it is that.
    pub(in crate::world) fn toward_build(&self, character: Vec3) -> Vec3 {
        let Some(build) = self.site.build_bounds.map(with_forecourt) else { return character };
        let distance = self.settings.camera.distance;
        let share =
            ((distance / distance_to_frame(&build) - HANDOVER[0]) / (HANDOVER[1] - HANDOVER[0])).clamp(0.0, 1.0);
        character + (build.centre() - character).clamp_length_max(LONGEST_LEAD * distance) * share
    }
}
