//! Carrying out script entries: edits, controls, actions and grabs.

use std::sync::Arc;

use glam::Vec3;

use super::script::{self, Action, Entry, Playback};
use super::{Layout, Parts, World};
use crate::scene::frame::Grabbable;
use crate::settings::Edits;
use crate::world::settings::{Character, Settings};

/// A blob looks this much larger than its radius, since its neighbours add to its field.
const GRIP_MARGIN: f32 = 1.4;
/// However small a blob is, the mouse can take it within this share of its tank.
const LEAST_GRIP: f32 = 0.05;

/// What the mouse has hold of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Held {
    Slime,
    Cape,
    TankBlob { tank: usize, blob: usize },
    LampBlob(usize),
}

impl World {
    /// Applies an entry now, whatever tick it names.
    pub(crate) fn apply(&mut self, mut entry: Entry) {
        self.edit(&entry.set);
        self.controls.heading = entry.heading.unwrap_or(self.controls.heading);
        if let Some(held) = &entry.hold {
            self.controls = script::hold(held, self.controls.heading);
        }
        if let Some(action) = entry.action {
            self.act(action, entry.part, entry.to.unwrap_or_default().into());
        }
        if let Some(recording) = &mut self.recording {
            entry.set.retain(|key, _| !Settings::is_look(key));
            if entry != (Entry { tick: entry.tick, ..Entry::default() }) {
                recording.script.push(Entry { tick: self.tick, ..entry });
            }
        }
    }

    /// Drops what is left of the script.
    pub(crate) fn stop_script(&mut self) {
        self.playback = Playback::default();
    }

    fn edit(&mut self, edits: &Edits) {
        if edits.is_empty() {
            return;
        }
        let mut new = Settings::clone(&self.settings);
        if let Err(error) = new.edit(edits) {
            // Scripts and the panel check their edits first, so this is a fault of ours.
            return log::error!("{error}");
        }
        let old = std::mem::replace(&mut self.settings, Arc::new(new));
        self.volume.apply(&self.settings);
        if old.seed == self.settings.seed && old.stage.has_same_parts(&self.settings.stage) {
            self.update_parts(&old);
        } else {
            self.layout = Arc::new(Layout::new(&self.settings.stage));
            self.parts = Parts::new(&self.settings, &self.layout);
        }
    }

    fn update_parts(&mut self, old: &Settings) {
        let (new, arena, parts) = (&self.settings, &self.layout.arena, &mut self.parts);
        if old.tank != new.tank {
            parts.tanks.iter_mut().for_each(|tank| tank.apply(&old.tank, &new.tank));
        }
        if let Some(lamp) = parts.lamp.as_mut().filter(|_| old.lamp != new.lamp) {
            lamp.apply(&old.lamp, &new.lamp);
        }
        if let Some(slime) = parts.slime.as_mut().filter(|_| old.slime != new.slime) {
            slime.apply(&old.slime, &new.slime, arena);
        }
        let Some(wearer) = &mut parts.wearer else { return };
        if old.player != new.player {
            wearer.player.apply(&old.player, &new.player, arena);
        }
        if old.cape != new.cape {
            wearer.cape.apply(&old.cape, &new.cape, &wearer.player);
        }
        if old.cape != new.cape || old.view.compare_capes != new.view.compare_capes {
            wearer.dress_for_comparison(new);
        }
    }

    fn act(&mut self, action: Action, part: Option<Grabbable>, to: Vec3) {
        self.sculpt(action, to);
        let arena = &self.layout.arena;
        match (action, &mut self.parts.slime) {
            (Action::Fix, Some(slime)) => slime.fix(),
            (Action::Flatten, Some(slime)) => slime.flatten(),
            (Action::Scramble, Some(slime)) => slime.scramble(arena),
            (Action::Mirror, Some(slime)) => slime.mirror(arena),
            (Action::Fix | Action::Flatten | Action::Scramble | Action::Mirror, None) | (Action::Repeat, _) => {}
            (Action::Add | Action::Carve | Action::Smooth | Action::Undo | Action::Redo, _) => {}
            (Action::Teleport, Some(slime)) if self.settings.driven() == Some(Character::Slime) => {
                slime.teleport(to, arena)
            }
            (Action::Teleport, _) => self.parts.wearer.iter_mut().for_each(|wearer| wearer.player.teleport(to, arena)),
            (Action::Grab, _) => {
                self.pull(None);
                self.parts.held = part.and_then(|part| self.grab(part, to));
                self.pull(Some(to));
            }
            (Action::Pull, _) => self.pull(Some(to)),
            (Action::Release, _) => self.pull(None),
        }
    }

    /// Takes hold of the piece of `part` that is nearest to `at`.
    fn grab(&mut self, part: Grabbable, at: Vec3) -> Option<Held> {
        match part {
            Grabbable::Slime => self.parts.slime.as_mut()?.grab(at),
            Grabbable::Cape => self.parts.wearer.as_mut()?.cape.grab(at),
            Grabbable::Tank | Grabbable::Lamp => {
                let blobs = self.blobs().filter(|(_, handle)| handle.part == part);
                return blobs
                    .min_by(|a, b| a.1.centre.distance(at).total_cmp(&b.1.centre.distance(at)))
                    .map(|blob| blob.0);
            }
        }
        Some(if part == Grabbable::Slime { Held::Slime } else { Held::Cape })
    }

    /// Pulls what is held to a point, or lets go of it.
    fn pull(&mut self, to: Option<Vec3>) {
        let Parts { tanks, lamp, slime, wearer, held } = &mut self.parts;
        let cape = wearer.as_mut().map(|wearer| &mut wearer.cape);
        match (*held, to) {
            (None, _) => {}
            (Some(Held::Slime), Some(to)) => slime.iter_mut().for_each(|slime| slime.pull(to)),
            (Some(Held::Slime), None) => slime.iter_mut().for_each(|slime| slime.release()),
            (Some(Held::Cape), Some(to)) => cape.into_iter().for_each(|cape| cape.pull(to)),
            (Some(Held::Cape), None) => cape.into_iter().for_each(|cape| cape.release()),
            (Some(Held::TankBlob { tank, blob }), _) => {
                let inward = self.layout.tanks[tank].placement.inverse();
                tanks[tank].hold(to.map(|to| (blob, inward.transform_point3(to))));
            }
            (Some(Held::LampBlob(blob)), _) => {
                if let Some((lamp, placement)) = lamp.as_mut().zip(self.layout.lamp) {
                    lamp.hold(to.map(|to| (blob, placement.inverse().transform_point3(to).truncate())));
                }
            }
        }
        *held = held.filter(|_| to.is_some());
    }

    /// Every blob of the tanks and the lamp, in the world's coordinates.
    pub(super) fn blobs(&self) -> impl Iterator<Item = (Held, crate::scene::frame::Handle)> {
        let handle = |part, placement: glam::Affine3A, position: Vec3, radius: f32| crate::scene::frame::Handle {
            part,
            centre: placement.transform_point3(position),
            radius: (radius * GRIP_MARGIN).clamp(LEAST_GRIP, 0.5) * placement.x_axis.length(),
        };
        let tanks = self.parts.tanks.iter().zip(&self.layout.tanks).enumerate();
        let in_tanks = tanks.flat_map(move |(index, (tank, stand))| {
            tank.blobs(&self.settings.tank).into_iter().enumerate().map(move |(blob, ball)| {
                let handle = handle(
                    Grabbable::Tank,
                    stand.placement,
                    ball.position.into(),
                    ball.radius / self.settings.tank.threshold.sqrt(),
                );
                (Held::TankBlob { tank: index, blob }, handle)
            })
        });
        let in_lamp = self.parts.lamp.iter().zip(self.layout.lamp).flat_map(move |(lamp, placement)| {
            lamp.blobs(&self.settings.lamp).into_iter().enumerate().map(move |(blob, disc)| {
                let position = glam::Vec2::from(disc.position).extend(0.0);
                (
                    Held::LampBlob(blob),
                    handle(Grabbable::Lamp, placement, position, disc.radius / self.settings.lamp.threshold.sqrt()),
                )
            })
        });
        in_tanks.chain(in_lamp)
    }
}
