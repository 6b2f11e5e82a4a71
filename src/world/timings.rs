//! Where a tick's time goes.

use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Player,
    Slime,
    Cape,
    Blobs,
    TankMesh,
    LampMesh,
    VolumeMesh,
    CharacterMesh,
}

impl Stage {
    pub(crate) const ALL: [Self; 8] = [
        Self::Player,
        Self::Slime,
        Self::Cape,
        Self::Blobs,
        Self::TankMesh,
        Self::LampMesh,
        Self::VolumeMesh,
        Self::CharacterMesh,
    ];

    /// Its key in the output of `bench --json`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Player => "step_player",
            Self::Slime => "step_slime",
            Self::Cape => "step_cape",
            Self::Blobs => "step_blobs",
            Self::TankMesh => "mesh_tank",
            Self::LampMesh => "mesh_lamp",
            Self::VolumeMesh => "mesh_volume",
            Self::CharacterMesh => "mesh_characters",
        }
    }

    /// Whether a scene has any work for it.
    pub(crate) fn runs_on(self, stage: &super::stage::StageSettings) -> bool {
        match self {
            Self::Player | Self::Cape => stage.player,
            Self::Slime => stage.slime,
            Self::Blobs => stage.tanks > 0 || stage.lamp,
            Self::TankMesh => stage.tanks > 0,
            Self::LampMesh => stage.lamp,
            Self::VolumeMesh => stage.volume,
            Self::CharacterMesh => stage.slime || stage.player,
        }
    }
}

/// The milliseconds that each stage took when it last ran.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timings([f32; Stage::ALL.len()]);

impl Timings {
    pub(super) fn measure(&mut self, stage: Stage, work: impl FnOnce()) {
        let start = Instant::now();
        work();
        self.0[stage as usize] = start.elapsed().as_secs_f32() * 1e3;
    }

    pub(crate) fn of(&self, stage: Stage) -> f32 {
        self.0[stage as usize]
    }

    /// Moves each figure the share `weight` of the way to `other`'s.
    pub(crate) fn blend(&mut self, other: &Self, weight: f32) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += (other - *own) * weight);
    }
}
