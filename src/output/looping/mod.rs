//! Animations that end as they began.
//!
//! The length is fitted to the character's own rhythm, and the blobs are steered back to where they began. Jelly and
//! cloth never repeat exactly, so the loop opens on the pose that follows its end and eases into its own motion. Whatever
//! is then still apart at the seam is named to the user.

mod period;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Vec3};

use super::Progress;
use super::reel::{Moment, Reel};
use crate::scene::frame::{Frame, Geometry, Identity, Item, Material, MovingMesh, Part};
use crate::world::World;
use crate::world::settings::Character;

/// A loop eases from its last pose into its own motion over this share of its length.
const EASING_SHARE: f32 = 0.5;
/// A mesh is not eased if its vertices would have to go, on average, more than this share of its diagonal.
const WIDEST_GAP: f32 = 0.35;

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
    /// The meshes that are eased, and the things that are too far apart at the seam for that.
    eased: BTreeSet<Identity>,
    jumping: BTreeSet<Identity>,
    changes_settings: bool,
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
        let easing_ticks = (EASING_SHARE * ticks as f32) as u64;
        let rhythm = match (period, subject) {
            (None, _) => Rhythm::None,
            (_, Some(character)) if !period::keeps_step([world, &ahead], character, easing_ticks, &comparing)? => {
                Rhythm::Once
            }
            _ => Rhythm::Steady,
        };
        let traveller = subject.filter(|_| in_place.is_none());
        let mut looping = Self {
            ticks,
            ends: [&*world, &ahead].map(|world| Reel::new(world.clone(), in_place).frame(Moment::default())),
            subject,
            travel: traveller.map_or(Vec3::ZERO, |who| ahead.ground_under(who) - world.ground_under(who)),
            rhythm,
            eased: BTreeSet::new(),
            jumping: BTreeSet::new(),
            changes_settings: world.settings() != ahead.settings(),
            ahead,
        };
        looping.compare_ends();
        Ok(looping)
    }

    fn compare_ends(&mut self) {
        let [first, last] = self.ends.each_ref().map(things);
        for &identity in first.keys().chain(last.keys()) {
            let Some((first, last)) = first.get(&identity).zip(last.get(&identity)).filter(|(a, b)| a.len() == b.len())
            else {
                self.jumping.insert(identity);
                continue;
            };
            let (pairs, travel) = (|| first.iter().zip(last), self.travel_of(identity.0));
            if travel == Vec3::ZERO && pairs().all(|(first, last)| is_same(first, last)) && !is_living(first[0]) {
                continue;
            }
            let can_ease = pairs().all(|(first, last)| can_ease(first, last, travel));
            if can_ease { &mut self.eased } else { &mut self.jumping }.insert(identity);
        }
    }

    fn is_subject(&self, part: Part) -> bool {
        self.subject.is_some_and(|character| character.parts().contains(&part))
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
        let jumping = self.jumping.iter().filter(|(part, ..)| is_saved(*part));
        let names = Vec::from_iter(jumping.map(|(_, name, _)| *name).collect::<BTreeSet<_>>());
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

    /// The same for pictures, which also show where things are from the camera.
    pub(super) fn faults_of_pictures(&self) -> Vec<String> {
        let (mut faults, settings) = (self.faults(|_| true), self.ahead.settings());
        let is_landmark = |item: &Item| item.part != Part::Effect && !self.is_subject(item.part);
        if self.travels() && !settings.camera.follow {
            faults.push("the loop will jump, since the character travels and `camera.follow` is off".to_owned());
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

/// The items of each thing that must end as it began. The other effects follow the camera or come from these things.
fn things(frame: &Frame) -> BTreeMap<Identity, Vec<&Item>> {
    let mut things: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in
        frame.items.iter().filter(|item| item.part != Part::Effect || matches!(item.geometry, Geometry::Lines(_)))
    {
        things.entry(item.identity()).or_default().push(item);
    }
    things
}

/// Whether it is a mesh that may move. Such a one can be in the same place at both ends, and yet go on differently.
fn is_living(item: &Item) -> bool {
    matches!(item.geometry, Geometry::Unwrapped(_)) && !matches!(item.part, Part::Scenery | Part::Landscape)
}

fn is_same(one: &Item, other: &Item) -> bool {
    let bytes = bytemuck::cast_slice::<_, u8>;
    one.placement == other.placement
        && match (&one.geometry, &other.geometry) {
            (Geometry::Unwrapped(one), Geometry::Unwrapped(other)) => one.mesh == other.mesh,
            (Geometry::Surface(one), Geometry::Surface(other)) => one == other,
            (Geometry::Flat(one), Geometry::Flat(other)) => one == other,
            (Geometry::Lines(one), Geometry::Lines(other)) => bytes(one) == bytes(other),
            _ => false,
        }
}

fn can_ease(first: &Item, last: &Item, travel: Vec3) -> bool {
    let (Geometry::Unwrapped(first), Geometry::Unwrapped(last)) = (&first.geometry, &last.geometry) else {
        return false;
    };
    let positions = || first.mesh.vertices.iter().map(|vertex| vertex.position);
    let diagonal = positions().fold(Vec3::MIN, Vec3::max).distance(positions().fold(Vec3::MAX, Vec3::min));
    let gap: f32 = positions().zip(&last.mesh.vertices).map(|(from, to)| from.distance(to.position - travel)).sum();
    first.mesh.indices == last.mesh.indices && gap <= WIDEST_GAP * diagonal * positions().len() as f32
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
        let follows = looping.ahead.settings().camera.follow;
        if progress < EASING_SHARE {
            let left = 1.0 - progress / EASING_SHARE;
            // Fading from what follows the end would flatten a single hop, so there only the gap at the seam is faded.
            let [own, later] = match looping.rhythm {
                Rhythm::Once => looping.ends.clone(),
                Rhythm::Steady | Rhythm::None => [frame.clone(), self.ahead.frame(moment)],
            };
            let weight = left * left * (3.0 - 2.0 * left);
            let travel = if follows { looping.travel } else { Vec3::ZERO };
            frame.focus += (later.focus - travel - own.focus) * weight;
            frame.focus_motion += (later.focus_motion - own.focus_motion) * weight;
            looping.ease(frame, [&own, &later], weight);
            if looping.rhythm != Rhythm::Once {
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

impl Loop {
    /// Adds `weight` times the difference between two frames to each mesh that is eased.
    fn ease(&self, frame: &mut Frame, [own, later]: [&Frame; 2], weight: f32) {
        for &identity in &self.eased {
            let is_it = |item: &Item| item.identity() == identity;
            let pairs = own.items.iter().filter(|item| is_it(item)).zip(later.items.iter().filter(|item| is_it(item)));
            for (item, (own, later)) in frame.items.iter_mut().filter(|item| is_it(item)).zip(pairs) {
                if let (Geometry::Unwrapped(mesh), Geometry::Unwrapped(own), Geometry::Unwrapped(later)) =
                    (&mut item.geometry, &own.geometry, &later.geometry)
                {
                    add_difference(Arc::make_mut(mesh), [own, later], self.travel_of(identity.0), weight);
                }
            }
        }
    }
}

fn add_difference(moving: &mut MovingMesh, [own, later]: [&MovingMesh; 2], travel: Vec3, weight: f32) {
    if [own, later].iter().any(|other| other.motion.len() != moving.motion.len()) {
        return;
    }
    for (vertex, (own, later)) in
        moving.mesh.vertices.iter_mut().zip(own.mesh.vertices.iter().zip(&later.mesh.vertices))
    {
        vertex.position += (later.position - travel - own.position) * weight;
        vertex.normal = (vertex.normal + (later.normal - own.normal) * weight).normalize_or(vertex.normal);
    }
    for (motion, (&own, &later)) in moving.motion.iter_mut().zip(own.motion.iter().zip(&later.motion)) {
        *motion += (later - own) * weight;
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
