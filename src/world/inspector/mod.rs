//! The inspector: how a field becomes triangles, shown on the scene's own samples and meshes.
//!
//! It has no tables or formulas of its own. A cell is worked out with the meshers', and the march reveals the mesh
//! that they made.

mod march;
mod settings;
mod slice;
mod subject;
#[cfg(test)]
mod tests;

pub(crate) use march::March;
pub(crate) use settings::{InspectorSettings, Page, SliceAxis};
pub(crate) use subject::Subject;

use crate::characters::DT;

/// How far a march that is playing has gone by itself.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Playhead {
    /// The step that it set out from.
    start: u32,
    cells: f64,
}

impl Playhead {
    /// Goes on by one tick.
    pub(super) fn advance(&mut self, settings: &InspectorSettings) {
        let cells = if settings.play { self.cells(settings) + f64::from(settings.speed * DT) } else { 0.0 };
        *self = Self { start: settings.step, cells };
    }

    fn cells(&self, settings: &InspectorSettings) -> f64 {
        if settings.play && settings.step == self.start { self.cells } else { 0.0 }
    }

    /// The step that it has reached, in a march of `step_count`.
    pub(super) fn step(&self, settings: &InspectorSettings, step_count: u32) -> u32 {
        let step = u64::from(settings.step.min(step_count)) + self.cells(settings) as u64;
        (step % (u64::from(step_count) + 1)) as u32
    }
}
