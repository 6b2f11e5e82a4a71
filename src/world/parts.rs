//! The kinds of part that a scene can have. Each has a folder of its own, and the list at the end of this file is the only one.

use glam::Vec3;
use serde::Serialize;
use serde::ser::SerializeMap;

use super::World;
use super::blocks::Blocks;
use super::cloth::{Banners, CapePart, Sheets};
use super::lamp::LampPart;
use super::player::PlayerPart;
use super::pool::{LiquidKind, Pool};
use super::saved::Saved;
use super::script::Action;
use super::settings::Settings;
use super::stage::StageSettings;
use super::tank::Tanks;
use super::timings::{Timings, timed};
use super::volume::Sculpture;
use crate::characters::Surroundings;
use crate::characters::slime::Slimes;
use crate::physics::contact::Collider;
use crate::physics::hash::StateHash;
use crate::physics::space::{BodyKey, Space};
use crate::scene::frame::{Frame, Grabbable};

/// An action of a script entry, with what it concerns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Command<'a> {
    pub(super) action: Action,
    pub(super) part: Option<Grabbable>,
    pub(super) kind: Option<LiquidKind>,
    pub(super) to: Vec3,
    pub(super) normal: Vec3,
    pub(super) model: &'a str,
}

/// What the world asks of each part. While a part is being changed, the world that it is shown lacks that part and the
/// space, which comes by itself, and has the parts' colliders among its own.
pub(super) trait ScenePart: Clone {
    /// The rows of `bench` that its step, if it has one, and its drawing count toward.
    const TIMERS: [Option<&'static str>; 2];

    /// The buffers and results that its drawing keeps from frame to frame.
    type Drawing: Default;

    fn is_staged(stage: &StageSettings) -> bool;

    fn new(world: &World, space: &mut Space) -> Self;

    /// Its bodies in the space, which leave that when the part leaves the stage.
    fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        std::iter::empty()
    }

    /// Adds its things to a world that is being saved.
    fn save(&self, _space: &Space, _saved: &mut Saved) {}

    /// Takes up its saved things, if there are any, just after it is made.
    fn restore(&mut self, _saved: &Saved, _world: &World, _space: &mut Space) {}

    /// Takes up a change of settings, which may not concern it.
    fn apply(&mut self, _old: &Settings, _world: &World, _space: &mut Space) {}

    /// Carries out a command, which may not concern it.
    fn act(&mut self, _command: Command, _world: &World, _space: &mut Space) {}

    /// Does its share of a tick that comes before the space steps, after the parts that are before it in the list.
    fn prepare(&mut self, _world: &World, _space: &mut Space) {}

    /// Does the share that comes after.
    fn conclude(&mut self, _world: &World, _space: &mut Space) {}

    /// What the bodies and the other parts collide with.
    fn colliders(&self, _world: &World) -> impl IntoIterator<Item = Collider> {
        []
    }

    /// Adds all of its state.
    fn hash(&self, world: &World, hash: &mut StateHash);

    fn draw(&self, world: &World, drawing: &mut Self::Drawing, frame: &mut Frame);

    /// Its entry in the output of `simulate`, if it has one. With `state`, that has every particle or blob.
    fn report(&self, world: &World, frame: &Frame, state: bool) -> Option<impl Serialize>;
}

/// The report of a part that is a surface.
#[derive(Serialize)]
pub(super) struct SurfaceReport<Blobs> {
    pub(super) triangles: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) blobs: Option<Blobs>,
}

impl World {
    /// Does some work on one part's place in the list, and on the space.
    pub(super) fn change<P>(
        &mut self,
        slot: fn(&mut Parts) -> &mut Option<P>,
        change: impl FnOnce(&mut Option<P>, &Self, &mut Space),
    ) {
        let (mut part, mut space) = (slot(&mut self.parts).take(), std::mem::take(&mut self.space));
        change(&mut part, self, &mut space);
        (*slot(&mut self.parts), self.space) = (part, space);
    }

    /// The parts' colliders are there only for the time of `work`, since a field's would keep its samples from being
    /// sculpted in place.
    pub(super) fn among_parts(&mut self, work: impl FnOnce(&mut Self)) {
        let (fixed_count, colliders) = (self.colliders.len(), self.parts.colliders(self));
        self.colliders.extend(colliders);
        work(self);
        self.colliders.truncate(fixed_count);
    }

    fn step_space(&mut self) {
        self.space.stepper.clock = self.clock;
        Surroundings { colliders: &self.colliders, physics: &self.settings.physics, shelf: &self.shelf }
            .step(&mut self.space);
    }
}

/// Makes a part, changes it or takes it away, as the stage now asks.
fn update<P: ScenePart>(slot: &mut Option<P>, old: &Settings, world: &World, space: &mut Space) {
    match (slot.as_mut(), P::is_staged(&world.settings.stage)) {
        (Some(part), true) => part.apply(old, world, space),
        (None, true) => *slot = Some(P::new(world, space)),
        (_, false) => slot.take().iter().flat_map(P::bodies).for_each(|body| drop(space.remove(body))),
    }
}

/// The seconds that a part's bodies took in the space's last step.
fn cost<P: ScenePart>(slot: &Option<P>, space: &Space) -> f64 {
    slot.iter().flat_map(P::bodies).filter_map(|body| space.body(body)).map(|body| body.membership().cost).sum()
}

/// Takes each part's key in the report, its name as a kind, and its type.
macro_rules! parts {
    ($($key:ident: $kind:ident($part:ty),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum PartKind {
            $($kind,)*
        }

        impl PartKind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind,)*];

            pub(crate) fn is_staged(self, stage: &StageSettings) -> bool {
                match self {
                    $(Self::$kind => <$part>::is_staged(stage),)*
                }
            }

            pub(super) fn timers(self) -> [Option<&'static str>; 2] {
                match self {
                    $(Self::$kind => <$part>::TIMERS,)*
                }
            }
        }

        /// The parts that a scene has.
        #[derive(Clone, Default)]
        pub(super) struct Parts {
            $(pub(super) $key: Option<$part>,)*
        }

        impl Parts {
            fn colliders(&self, world: &World) -> Vec<Collider> {
                let mut colliders = Vec::new();
                $(colliders.extend(self.$key.iter().flat_map(|part| ScenePart::colliders(part, world)));)*
                colliders
            }
        }

        #[derive(Default)]
        pub(super) struct Drawings {
            $($key: <$part as ScenePart>::Drawing,)*
        }

        impl Drawings {
            /// Forgets the parts, which are about to be replaced. The blocks outlast them.
            pub(super) fn start_afresh(&mut self) {
                *self = Self { blocks: std::mem::take(&mut self.blocks), ..Self::default() };
            }
        }

        impl World {
            /// Starts every part that the stage has from its `saved` things, or else afresh.
            pub(super) fn create_parts(&mut self, saved: &Saved) {
                (self.parts, self.space) = Default::default();
                $(if <$part>::is_staged(&self.settings.stage) {
                    self.among_parts(|world| world.change(|parts| &mut parts.$key, |slot, world, space| {
                        ScenePart::restore(slot.insert(<$part as ScenePart>::new(world, space)), saved, world, space);
                    }));
                })*
            }

            pub(super) fn save_parts(&self, saved: &mut Saved) {
                $(self.parts.$key.iter().for_each(|part| ScenePart::save(part, &self.space, saved));)*
            }

            /// Takes up a change of settings, by which a part may also come or go.
            pub(super) fn update_parts(&mut self, old: &Settings) {
                $(self.among_parts(|world| world.change(|parts| &mut parts.$key, |slot, world, space| update(slot, old, world, space)));)*
            }

            pub(super) fn command_parts(&mut self, command: Command) {
                self.among_parts(|world| {
                    $(world.change(|parts| &mut parts.$key, |slot, world, space| {
                        slot.iter_mut().for_each(|part| part.act(command, world, space));
                    });)*
                });
            }

            /// Has each part do one share of a tick, and adds the time that it took to the timings.
            fn each_part(&mut self, is_before_space: bool) {
                $(if self.parts.$key.is_some() {
                    self.timings.steps[PartKind::$kind as usize] += timed(self.clock, || self.change(|parts| &mut parts.$key, |slot, world, space| {
                        let share = if is_before_space { <$part as ScenePart>::prepare } else { <$part as ScenePart>::conclude };
                        slot.iter_mut().for_each(|part| share(part, world, space));
                    }));
                })*
            }

            pub(super) fn step_parts(&mut self) {
                self.timings.steps = Default::default();
                self.among_parts(|world| world.each_part(true));
                // Whoever has moved since shows their colliders afresh.
                self.among_parts(|world| {
                    let time = timed(world.clock, || world.step_space());
                    world.timings.share_out(time, [$(cost(&world.parts.$key, &world.space)),*]);
                    world.each_part(false);
                });
            }

            pub(super) fn hash_parts(&self, hash: &mut StateHash) {
                $(self.parts.$key.iter().for_each(|part| ScenePart::hash(part, self, hash));)*
            }

            /// Returns the timings of the last tick, with those of this drawing.
            pub(super) fn draw_parts(&self, drawings: &mut Drawings, frame: &mut Frame) -> Timings {
                let mut timings = self.timings;
                $(timings.drawings[PartKind::$kind as usize] =
                    timed(self.clock, || self.parts.$key.iter().for_each(|part| part.draw(self, &mut drawings.$key, frame)));)*
                timings
            }

            pub(super) fn report_parts<M: SerializeMap>(&self, frame: &Frame, state: bool, map: &mut M) -> Result<(), M::Error> {
                $(if let Some(report) = self.parts.$key.as_ref().and_then(|part| part.report(self, frame, state)) {
                    map.serialize_entry(stringify!($key), &report)?;
                })*
                Ok(())
            }
        }
    };
}

// In the order in which they step and are drawn.
parts! {
    blocks: Blocks(Blocks),
    tank: Tank(Tanks),
    lamp: Lamp(LampPart),
    volume: Volume(Sculpture),
    player: Player(PlayerPart),
    slime: Slime(Slimes),
    pool: Pool(Pool),
    cape: Cape(CapePart),
    banners: Banners(Banners),
    sheets: Sheets(Sheets),
}
