//! Where blobs have got to, as a preset holds it. Their number and their sizes follow from the settings.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, Blobs};
use crate::limits::bounded;

const FASTEST: f32 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedBlob {
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    position: [f32; 3],
    #[schemars(inner(range(min = -FASTEST, max = FASTEST)))]
    velocity: [f32; 3],
}

impl Blobs {
    pub(crate) fn save(&self) -> Vec<SavedBlob> {
        let save = |blob: &Blob| SavedBlob {
            position: bounded(blob.position.max(Vec3::ZERO), 1.0),
            velocity: bounded(blob.velocity, FASTEST),
        };
        self.blobs.iter().map(save).collect()
    }

    pub(crate) fn restore(&mut self, saved: &[SavedBlob]) {
        for (blob, saved) in self.blobs.iter_mut().zip(saved) {
            [blob.position, blob.velocity] =
                [saved.position, saved.velocity].map(|vector| Vec3::from(vector) * self.scatter.extent);
        }
    }
}
