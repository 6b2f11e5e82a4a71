//! Animations that end as they began.
//!
//! The length is fitted to the character's own rhythm, and the blobs are steered back to where they began. Jelly and
//! cloth never repeat exactly, so the loop opens on the pose that follows its end and eases into its own motion. Whatever
//! is then still apart at the seam is named to the user.

mod period;
mod things;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Vec3};

use self::things::{Thing, are_near, are_same, ease, is_living, things};
use super::Progress;
use super::reel::{Moment, Reel};
use crate::scene::frame::{Frame, Geometry, Item, Material, Part};
use crate::world::World;
use crate::world::settings::Character;

/// A loop eases from its last pose into its own motion over this share of its length.
const EASING_SHARE: f32 = 0.5;
/// During the easing, things are compared with what follows the loop's end once in this many ticks.
const COMPARING_TICKS: usize = 4;

pub(super) struct Loop {
    pub(super) ticks: u64,
    /// The same world one loop later.
    ahead: World,
    /// The first frame, and the one that follows the last.
    ends: [Frame; 2],
    subject: Option<Character>,
    /// How far the subject goes over the ground.
    travel: Vec3,
    rhythm: Rhythm,
    /// The things that are eased.
    eased: BTreeMap<Thing, Easing>,
    /// Those that are too far apart at the seam for that, and what the user is to call them.
    jumping: BTreeSet<(Part, &'static str)>,
    changes_settings: bool,
}

/// How a thing gets from where it is at the loop's end into its own motion.
#[derive(Clone, Copy, PartialEq)]
enum Easing {
    /// From the motion that follows the end, so that its speed is unbroken too.
    Crossfade,
    /// Only the gap at the seam fades. A crossfade would flatten a hop that is in just one of the two motions.
    Gap,
}

/// How the subject goes on after the loop's end.
#[derive(Clone, Copy, PartialEq)]
enum Rhythm {
    /// As it did from the start, as in a gait.
    Steady,
    /// It is back in its first pose, but does something else from there, as after a single hop.
    Once,
    /// It is never back in its first pose.
    None,
}

impl Loop {
    /// A loop of about `asked` ticks. The world's blobs are set on paths of that length.
    pub(super) fn fit(
        world: &mut World,
        asked: u64,
        subject: Option<Character>,
        in_place: Option<Character>,
        progress: Progress,
    ) -> Result<Self> {
        let [searching, rest] = super::split(progress, 1.0 / 3.0);
        let [running, comparing] = super::split(&rest, 0.5);
        let period = subject.map_or(Ok(Some(asked)), |character| period::find(world, character, asked, &searching))?;
        let ticks = period.unwrap_or(asked);
        world.loop_blobs(ticks);
        let mut ahead = world.clone();
        (0..ticks).try_for_each(|tick| running(tick as f32 / ticks as f32).map(|()| ahead.step()))?;
        let traveller = subject.filter(|_| in_place.is_none());
        let mut looping = Self {
            ticks,
            ends: [&*world, &ahead].map(|world| Reel::new(world.clone(), in_place).frame(Moment::default())),
            subject,
            travel: traveller.map_or(Vec3::ZERO, |who| ahead.ground_under(who) - world.ground_under(who)),
            rhythm: if period.is_some() { Rhythm::Steady } else { Rhythm::None },
            eased: BTreeMap::new(),
            jumping: BTreeSet::new(),
            changes_settings: world.settings() != ahead.settings(),
            ahead,
        };
        looping.compare_ends();
        looping.compare_motions(world, in_place, &comparing)?;
        Ok(looping)
    }

    fn compare_ends(&mut self) {
        let [first, last] = self.ends.each_ref().map(things);
        for (&thing, items) in first.iter().chain(&last) {
            let [first, last] = [&first, &last].map(|things| things.get(&thing).map_or(&[][..], Vec::as_slice));
            let travel = self.travel_of(thing.0);
            if travel == Vec3::ZERO && !is_living(items[0]) && are_same(first, last) {
                continue;
            }
            if are_near(first, last, travel) {
                self.eased.insert(thing, Easing::Crossfade);
            } else {
                let name = match thing.0 {
                    Part::Slime if self.ends.iter().all(|end| end.is_other_slime(items[0])) => "other slimes",
                    Part::Slime => "slime",
                    _ => items[0].name,
                };
                self.jumping.insert((thing.0, name));
            }
        }
    }

    /// Plays the loop's start beside what follows its end. Whatever goes two different ways cannot be crossfaded.
    fn compare_motions(&mut self, world: &World, in_place: Option<Character>, progress: Progress) -> Result<()> {
        let mut reels = [world, &self.ahead].map(|world| Reel::new(world.clone(), in_place));
        let length = if self.eased.is_empty() { 0 } else { (EASING_SHARE * self.ticks as f32) as u64 };
        for ticks in (0..length).step_by(COMPARING_TICKS) {
            progress(ticks as f32 / length as f32)?;
            let frames = reels.each_mut().map(|reel| reel.frame(Moment { ticks, lag: 0.0 }));
            let is_in_step = self.subject.is_none_or(|who| period::is_in_step([&reels[0].world, &reels[1].world], who));
            if self.rhythm == Rhythm::Steady && !is_in_step {
                self.rhythm = Rhythm::Once;
            }
            let [own, later] = frames.each_ref().map(things);
            let strays = |thing: &Thing| {
                let is_near = |(own, later): (&Vec<_>, &Vec<_>)| are_near(own, later, self.travel_of(thing.0));
                !own.get(thing).zip(later.get(thing)).is_some_and(is_near)
                    || (self.rhythm == Rhythm::Once && self.is_subject(thing.0))
            };
            let strayed = Vec::from_iter(self.eased.keys().copied().filter(strays));
            self.eased.extend(strayed.into_iter().map(|thing| (thing, Easing::Gap)));
        }
        Ok(())
    }

    fn is_subject(&self, part: Part) -> bool {
        self.subject.is_some_and(|character| character.parts().contains(&part))
    }

    fn is_followed(&self) -> bool {
        !self.ends[0].followed.is_empty()
    }

    fn travel_of(&self, part: Part) -> Vec3 {
        if self.is_subject(part) { self.travel } else { Vec3::ZERO }
    }

    /// Whether the subject ends on another block than it began on.
    pub(super) fn travels(&self) -> bool {
        self.travel.round() != Vec3::ZERO
    }

    /// What the user should be told will not loop, of the parts that are saved.
    pub(super) fn faults(&self, is_saved: impl Fn(Part) -> bool) -> Vec<String> {
        let mut faults = Vec::new();
        let jumping = self.jumping.iter().filter(|(part, _)| is_saved(*part));
        let names = Vec::from_iter(jumping.map(|(_, name)| *name).collect::<BTreeSet<_>>());
        if !names.is_empty() {
            faults.push(format!("the loop will jump, since these do not end as they began: {}", names.join(", ")));
        }
        if let Some(character) = self.subject.filter(|_| self.rhythm == Rhythm::None) {
            faults.push(format!(
                "the {} never comes back to its first pose, so its motion cannot loop truly; hold one gait or a jump, \
                 and let it settle for two seconds first",
                format!("{character:?}").to_lowercase()
            ));
        }
        faults.extend(self.changes_settings.then(|| "the script changes parameters, which cannot loop".to_owned()));
        faults
    }

    /// What will not loop in pictures, which also show where things are from the camera.
    pub(super) fn faults_of_pictures(&self) -> Vec<String> {
        let (mut faults, settings) = (self.faults(|_| true), self.ahead.settings());
        let is_landmark = |item: &Item| item.part != Part::Effect && !self.is_subject(item.part);
        if self.travels() && !self.is_followed() {
            faults.push("the loop will jump, since the character travels and the camera does not follow".to_owned());
        } else if self.travels() && self.ends[0].items.iter().any(is_landmark) {
            faults.push(
                "the scenery cannot loop while the camera travels past it; `stage.ground = \"meadow\"` has no walls"
                    .to_owned(),
            );
        }
        let inspector = &settings.inspector;
        faults.extend((inspector.march && inspector.play).then(|| "the inspector's march cannot loop".to_owned()));
        faults
    }

    pub(super) fn seam(&self, in_place: Option<Character>) -> Seam<'_> {
        Seam { looping: self, ahead: Reel::new(self.ahead.clone(), in_place) }
    }
}

/// A loop as it is played once.
pub(super) struct Seam<'a> {
    pub(super) looping: &'a Loop,
    ahead: Reel,
}

impl Seam<'_> {
    /// Changes the world's own frame at a moment into the loop's.
    pub(super) fn close(&mut self, frame: &mut Frame, moment: Moment) {
        let looping = self.looping;
        let progress = (moment.ticks as f32 - moment.lag) / looping.ticks as f32;
        let follows = looping.is_followed();
        if progress < EASING_SHARE {
            let left = 1.0 - progress / EASING_SHARE;
            let (weight, own, later) = (left * left * (3.0 - 2.0 * left), frame.clone(), self.ahead.frame(moment));
            let frames = |easing| match easing {
                Easing::Crossfade => [&own, &later],
                Easing::Gap => looping.ends.each_ref(),
            };
            for (&thing, &easing) in &looping.eased {
                ease(frame, thing, frames(easing), looping.travel_of(thing.0), weight);
            }
            let is_once = looping.rhythm == Rhythm::Once;
            let [from, to] = frames(if is_once { Easing::Gap } else { Easing::Crossfade });
            let travel = if follows { looping.travel } else { Vec3::ZERO };
            frame.focus += (to.focus - travel - from.focus) * weight;
            frame.focus_motion += (to.focus_motion - from.focus_motion) * weight;
            if !is_once {
                fade_droplets(frame, &later, looping.travel, weight);
            }
        }
        // The subject slides a little, so that it covers a whole number of blocks and the grass lines up.
        let slide = (looping.travel.round() - looping.travel) * progress;
        frame.focus += if follows { slide } else { Vec3::ZERO };
        frame.labels.iter_mut().filter(|_| looping.subject.is_some()).for_each(|label| label.position += slide);
        for item in frame.items.iter_mut().filter(|item| looping.is_subject(item.part) || is_droplets(item)) {
            item.placement = Affine3A::from_translation(slide) * item.placement;
        }
    }
}

fn is_droplets(item: &Item) -> bool {
    item.part == Part::Effect && matches!(item.material, Material::Shell(_))
}

/// Droplets are thrown at random, so none can be matched with another. Those from after the end fade into the loop's own.
fn fade_droplets(frame: &mut Frame, later: &Frame, travel: Vec3, weight: f32) {
    let fade = |item: &mut Item, opacity: f32| {
        if let Geometry::Unwrapped(moving) = &mut item.geometry {
            Arc::make_mut(moving).motion.iter_mut().for_each(|motion| motion.w *= opacity);
        }
    };
    frame.items.iter_mut().filter(|item| is_droplets(item)).for_each(|item| fade(item, 1.0 - weight));
    for mut item in later.items.iter().filter(|item| is_droplets(item)).cloned() {
        fade(&mut item, weight);
        (item.placement, item.anchor) = (Affine3A::from_translation(-travel) * item.placement, item.anchor - travel);
        frame.items.push(item);
    }
}
