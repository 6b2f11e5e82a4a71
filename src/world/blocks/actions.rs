//! Placing, breaking and softening blocks, and undoing that.

use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::undo::{Drag, Step};
use crate::blocks::{Block, Cells};
use crate::characters::TICK_RATE;
use crate::characters::slime::Slime;
use crate::model::Lump;
use crate::physics::contact::Aabb;
use crate::world::World;
use crate::world::script::{Action, Entry};

/// The most cells in the box that one drag covers.
const LARGEST_DRAG: u64 = 32_768;
/// A body may reach this far into a cell that a block is put in, since jelly bulges a little past where it stands.
const BULGE: f32 = 0.05;
const REMARK_TICKS: u64 = 4 * TICK_RATE as u64;

impl World {
    /// The blocks' part in a script action. Returns whether that was all of it.
    pub(in crate::world) fn build_by(&mut self, action: Action, entry: &Entry) -> bool {
        let at = Vec3::from(entry.to.unwrap_or_default()).floor().as_ivec3();
        let drag = self.site.history.drag.take();
        match action {
            Action::Place | Action::Break => {
                let block = entry.block.as_deref().and_then(|text| Block::typed(text).ok());
                self.drag_to(Drag { start: at, block: block.filter(|block| !block.is_air()), has_step: false }, at);
            }
            Action::Extend => drag.into_iter().for_each(|drag| self.drag_to(drag, at)),
            Action::Soften => self.soften(at),
            Action::Undo => return self.undo_step(),
            Action::Redo => return self.redo_step(),
            _ => {
                self.site.history.drag = drag;
                return false;
            }
        }
        true
    }

    /// Makes a drag cover the box from its start to `end`, in place of what it covered before. Beyond its first cell it
    /// places blocks only where there are none.
    fn drag_to(&mut self, drag: Drag, end: IVec3) {
        let covered = Cells::between(drag.start, end);
        if covered.count() > LARGEST_DRAG {
            self.site.history.drag = Some(drag);
            return self.remark("One step can change at most 32,768 blocks.");
        }
        if let Some(mut earlier) = drag.has_step.then(|| self.site.history.pop_done(0)).flatten() {
            self.site.exchange(&mut earlier.cells);
        }
        let is_changed = |&at: &IVec3| match (self.blocks().get(at), &drag.block) {
            (Some(old), Some(new)) => old != new && (at == drag.start || old.family().is_fluid()),
            (old, new) => old.is_some() != new.is_some(),
        };
        let (mut cells, mut hindrance) = (Vec::new(), None);
        for at in covered.iter().filter(is_changed) {
            match drag.block.as_ref().and_then(|_| self.hindrance(at)) {
                None => cells.push((at, drag.block.clone())),
                found => hindrance = found,
            }
        }
        hindrance.into_iter().for_each(|text| self.remark(text));
        let has_step = !cells.is_empty();
        if has_step {
            self.site.exchange(&mut cells);
            self.site.history.add(Step { cells, lump: None, strokes: self.stroke_depth()[0] });
        }
        self.site.history.drag = Some(Drag { has_step, ..drag });
    }

    /// Why no block can be put in a cell, if none can.
    pub(in crate::world) fn hindrance(&self, at: IVec3) -> Option<&'static str> {
        let cell = Aabb::from(Cells::between(at, at)).grown(-BULGE);
        let is_in = |slime: Slime| {
            let (body, overlaps) = (slime.body(), |corners: [Vec3; 8]| Aabb::around(corners).overlaps(&cell));
            body.bounds().overlaps(&cell)
                && body.lattice().cells.iter().any(|own| overlaps(own.corners_in(body.positions())))
        };
        if at.y < 0 {
            Some("A block cannot go under the floor.")
        } else if self.slimes().any(is_in) {
            Some("A block cannot go inside a jelly.")
        } else {
            self.player()
                .filter(|player| player.bounds().overlaps(&cell))
                .map(|_| "A block cannot go inside the player.")
        }
    }

    fn soften(&mut self, at: IVec3) {
        if self.blocks().get(at).is_some_and(|block| self.site.ground.get(at) == Some(block)) {
            return self.remark("The ground stays firm. Try the house, a tree, or something that you have built.");
        }
        let joined = || self.blocks().lump(at, Lump::MOST_BLOCKS, &self.site.ground).ok_or(Lump::TOO_LARGE);
        let lump = self.room_for_jelly().and_then(|()| joined());
        match lump.and_then(Lump::new) {
            Ok(lump) => {
                let cells = lump.blocks.iter().map(|(at, _)| (at, None)).collect();
                let mut step = Step { cells, lump: Some(Arc::new(lump)), strokes: self.stroke_depth()[0] };
                self.carry_out(&mut step);
                self.site.history.add(step);
            }
            Err(text) => self.remark(text),
        }
    }

    fn room_for_jelly(&self) -> Result<(), &'static str> {
        match &self.parts.slime {
            None => Err("Blocks turn into jelly only in a scene that has the slime."),
            Some(slimes) if slimes.is_full() => Err("There can be no more than 64 slimes."),
            Some(_) => Ok(()),
        }
    }

    fn carry_out(&mut self, step: &mut Step) {
        self.site.exchange(&mut step.cells);
        if let Some(lump) = step.lump.clone() {
            self.change_slimes(|slimes, world, space, around| {
                slimes.soften(lump, &world.settings.slime, space, around)
            });
        }
    }

    /// Returns whether it was the blocks' turn, and not the volume's.
    fn undo_step(&mut self) -> bool {
        let Some(mut step) = self.site.history.pop_done(self.stroke_depth()[0]) else { return false };
        self.site.exchange(&mut step.cells);
        if let Some(lump) = &step.lump {
            self.change_slimes(|slimes, world, space, around| {
                slimes.harden(lump, &world.settings.slime, space, around)
            });
        }
        self.site.history.push_undone(step);
        true
    }

    fn redo_step(&mut self) -> bool {
        let [done, undone] = self.stroke_depth();
        let Some(mut step) = self.site.history.pop_undone(if undone == 0 { usize::MAX } else { done }) else {
            return false;
        };
        match self.room_for_jelly() {
            Err(text) if step.lump.is_some() => {
                self.remark(text);
                self.site.history.push_undone(step);
            }
            _ => {
                self.carry_out(&mut step);
                self.site.history.push_done(Step { strokes: done, ..step });
            }
        }
        true
    }

    fn remark(&mut self, text: &'static str) {
        if self.block_remark() != Some(text) {
            log::warn!("{text}");
        }
        self.site.remark = Some((text, self.tick));
    }

    /// What was refused in the last few seconds.
    pub(super) fn block_remark(&self) -> Option<&'static str> {
        self.site.remark.filter(|(_, tick)| self.tick < tick + REMARK_TICKS).map(|(text, _)| text)
    }
}
