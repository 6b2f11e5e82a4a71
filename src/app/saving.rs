//! The state of the one file that is being saved, as every thread sees it.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};

/// Clones share their state.
#[derive(Clone, Default)]
pub(super) struct Saving(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    /// The share that is done, while a save runs.
    progress: Option<f32>,
    is_cancelled: bool,
}

impl Saving {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn begin(&self) {
        *self.state() = State { progress: Some(0.0), is_cancelled: false };
    }

    /// Fails once the save has been cancelled.
    pub(super) fn advance(&self, share: f32) -> Result<()> {
        let mut state = self.state();
        state.progress = Some(share);
        ensure!(!state.is_cancelled, "cancelled");
        Ok(())
    }

    pub(super) fn end(&self) {
        self.state().progress = None;
        self.0.1.notify_all();
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.state().is_cancelled
    }

    pub(super) fn progress(&self) -> Option<f32> {
        self.state().progress
    }

    pub(super) fn cancel(&self) {
        self.state().is_cancelled = true;
    }

    /// Returns whether the save, if there is one, ended in time.
    pub(super) fn wait(&self, patience: Duration) -> bool {
        let waited = self.0.1.wait_timeout_while(self.state(), patience, |state| state.progress.is_some());
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }
}
