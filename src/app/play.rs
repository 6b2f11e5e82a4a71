//! What the user has made of one scene, and the file in the recovery folder that keeps it for a later window.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::recovery::{RecoveryFile, Work};
use crate::world::World;
use crate::world::script::{Action, Entry};
use crate::world::settings::Settings;

/// How many plays of windows that have ended are kept, besides those with sculpting.
const MOST_PLAYS: usize = 30;

/// It lasts through resets, and through visits to other scenes. Clones share their state, and once the last of them is
/// dropped, the file can be offered again.
#[derive(Clone, Default)]
pub(super) struct Play {
    /// A scene that has only been watched gets no file, so that it never stands before one that was played in.
    is_touched: Arc<AtomicBool>,
    kept: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    file: Option<RecoveryFile>,
    /// Tells the world that the file holds from any other.
    stamp: Option<([u64; 3], Arc<Settings>)>,
}

impl Play {
    /// Goes on in the file of an earlier window.
    pub(super) fn in_file(file: RecoveryFile) -> Self {
        Self { kept: Arc::new(Mutex::new(Kept { file: Some(file), stamp: None })), ..Self::default() }
    }

    /// Returns whether this is the first touch.
    pub(super) fn touch(&self) -> bool {
        !self.is_touched.swap(true, Relaxed)
    }

    pub(super) fn is_touched(&self) -> bool {
        self.is_touched.load(Relaxed)
    }
}

/// A copy of the window's world, with what the user is doing to it.
pub(super) struct Moment {
    pub(super) world: World,
    pub(super) play: Play,
    /// Whether the user has done anything since the world began.
    pub(super) has_input: bool,
    /// Whether the keys drive, and not a script or a gait.
    pub(super) is_driven_by_keys: bool,
    pub(super) is_held_by_mouse: bool,
}

impl Moment {
    /// The world with the user's hands taken off it, since they will not be there when it opens.
    pub(super) fn save(&self) -> Settings {
        let mut world = self.world.clone();
        let (hold, action) = (self.is_driven_by_keys.then(Vec::new), self.is_held_by_mouse.then_some(Action::Release));
        world.apply(Entry { hold, action, ..Entry::default() });
        world.save()
    }

    /// Writes the play's file in the recovery `folder`, if there is anything new for it.
    pub(super) fn keep(&self, folder: &Path) -> Result<()> {
        let (world, mut kept) = (&self.world, self.play.kept.lock().unwrap_or_else(PoisonError::into_inner));
        let stamp = Some(([world.tick(), world.hash(), world.sculpting()], Arc::clone(world.settings())));
        if !self.play.is_touched() || kept.stamp == stamp && kept.file.as_ref().is_some_and(|file| file.path.exists()) {
            return Ok(());
        }
        let is_new = kept.file.is_none();
        RecoveryFile::write(&mut kept.file, folder, Work::Play, &self.save())?;
        kept.stamp = stamp;
        if is_new {
            remove_oldest_plays(folder);
        }
        Ok(())
    }
}

/// Sculpting and building may be hours of work, so a play that has either stays until the user deletes it. So does one that this version
/// cannot read.
fn remove_oldest_plays(folder: &Path) {
    let is_plain = |file: &RecoveryFile| Settings::load(&file.path).is_ok_and(|play| !play.saved.has_handiwork());
    let oldest = RecoveryFile::abandoned(folder, |work| work == Work::Play).skip(MOST_PLAYS);
    oldest.filter(is_plain).for_each(|file| RecoveryFile::remove(Some(file)));
}
