//! Offering what earlier windows left in the recovery folder: their plays, and files that they could not write.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Session;
use crate::app::play::Play;
use crate::app::recovery::{RecoveryFile, Work};
use crate::formats::{copy_atomically, format_of};
use crate::ui::{FileAction, Request};
use crate::world::settings::Settings;

/// The files that are on offer.
#[derive(Default)]
pub(super) struct Offers {
    play: Option<RecoveryFile>,
    pub(super) file: Option<RecoveryFile>,
}

impl Session {
    /// Offers the newest play that no window has open. Returns whether there is one.
    pub(super) fn offer_newest_play(&mut self) -> bool {
        self.offers.play = None;
        self.offer_earlier_play()
    }

    /// Offers the play before the one that is on offer, and after the oldest, the newest again.
    pub(super) fn offer_earlier_play(&mut self) -> bool {
        self.interface.notices.clear("play");
        let later = self.offers.play.take().map(|file| file.recency());
        let plays = || RecoveryFile::abandoned(&self.recovery_folder, |work| work == Work::Play);
        let earlier = later.and_then(|later| plays().find(|file| file.recency() < later));
        let Some(file) = earlier.or_else(|| plays().next()) else { return false };
        let text = format!("Go on where you left off? You played in the {} scene {}.", file.scene(), file.age());
        let notice = self.interface.notices.explain("play", text).add_button("Go on", Request::GoOn);
        // The buttons keep their places from one play to the next, so that no click meant for this one deletes.
        if plays().any(|other| other.path != file.path) {
            notice.add_button("Another one", Request::OfferEarlierPlay);
        }
        notice.add_button("Delete it", Request::DeletePlay);
        self.offers.play = Some(file);
        true
    }

    /// Someone who plays, or opens another scene, has answered the offer. The play stays under "Earlier play".
    pub(super) fn withdraw_play(&mut self) {
        self.offers.play = None;
        self.interface.notices.clear("play");
    }

    /// Opens the play that is on offer. A reset then starts its scene afresh, as it would have in its own window.
    pub(super) fn go_on(&mut self) -> Result<()> {
        let file = self.offers.play.as_ref().context("there is no play to go on with")?;
        let world = Settings::load(&file.path)?;
        // The scene's own script is for the scene's own ground.
        let scene = Some(world.built_in()).filter(|scene| scene.stage.ground == world.stage.ground);
        let script = scene.map(|scene| scene.script).unwrap_or_default();
        let start = Settings { script, saved: Default::default(), ..world.clone() };
        let play = self.offers.play.take().map(Play::in_file).unwrap_or_default();
        self.make_way_for(&start, None, play);
        self.begin(start, Some(world));
        self.touch();
        Ok(())
    }

    pub(super) fn delete_play(&mut self) {
        RecoveryFile::remove(self.offers.play.take());
        self.interface.notices.inform("play", "That play is deleted.".to_owned());
    }

    /// Offers the newest file that an earlier window could not put where it belonged.
    pub(super) fn offer_recovery(&mut self) {
        self.interface.notices.clear("recovery");
        self.offers.file = RecoveryFile::abandoned(&self.recovery_folder, |work| work != Work::Play).next();
        let Some(file) = &self.offers.file else { return };
        let what = match file.work {
            Work::Sculpting => "sculpting that was not saved",
            Work::Recording | Work::Play => "a recording that could not be written",
        };
        let text = format!("An earlier window left {what}, {}.", file.age());
        let path = FileAction::Recover.suggested_path("recovered", file.work.extension(), &self.shown);
        let recover = Request::AskForPath(FileAction::Recover, path);
        let notice = self.interface.notices.ask("recovery", text);
        notice.add_button("Recover…", recover).add_button("Delete it", Request::DeleteRecovery);
        log::warn!("the recovery file is {}", file.path.display());
    }

    /// Moves the file on offer to `path`, and opens it if it is a volume.
    pub(super) fn recover(&mut self, path: PathBuf) -> Result<()> {
        let file = self.offers.file.as_ref().context("there is nothing to recover")?;
        format_of(&path, &[(file.work.extension(), ())])?;
        let mut guard = self.guard();
        guard.protect(&file.path, "the recovery file itself");
        guard.check(&path)?;
        copy_atomically(&file.path, &path)?;
        self.interface
            .notices
            .inform("file", format!("Saved {}", std::path::absolute(&path)?.display()))
            .offer_to_show(&path);
        if file.work == Work::Sculpting {
            self.open_volume(&path);
        }
        self.delete_recovery();
        Ok(())
    }

    pub(super) fn delete_recovery(&mut self) {
        RecoveryFile::remove(self.offers.file.take());
        self.offer_recovery();
    }
}
