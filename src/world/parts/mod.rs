//! The kinds of part that a scene can have. The list at the end of this file is the only one.

mod banners;
mod cape;
mod cloth;
mod lamp;
mod player;
mod pool;
mod slime;
mod tanks;
mod volume;

use glam::Vec3;
use serde::Serialize;
use serde::ser::SerializeMap;

use self::banners::Banners;
pub(super) use self::cape::CapePart;
pub(super) use self::lamp::LampPart;
pub(super) use self::player::PlayerPart;
pub(super) use self::tanks::Tanks;
use self::volume::Sculpture;
use super::World;
use super::pool::Pool;
use super::saved::Saved;
use super::script::Action;
use super::settings::Settings;
use super::stage::StageSettings;
use super::timings::{Timings, timed};
use crate::characters::slime::Slimes;
use crate::physics::colliders::Collider;
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Grabbable};

/// An action of a script entry, with what it concerns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Command {
    pub(super) action: Action,
    pub(super) part: Option<Grabbable>,
    pub(super) to: Vec3,
}

/// What the world asks of each part. While a part is being changed, the world that it is shown lacks that part, and
/// has the other parts' colliders among its own.
pub(super) trait ScenePart: Clone {
    /// The rows of `bench` that its step, if it has one, and its drawing count toward.
    const TIMERS: [Option<&'static str>; 2];

    /// The buffers and results that its drawing keeps from frame to frame.
    type Drawing: Default;

    fn is_staged(stage: &StageSettings) -> bool;

    fn new(world: &World) -> Self;

    /// Adds its things to a world that is being saved.
    fn save(&self, _saved: &mut Saved) {}

    /// Takes up its saved things, if there are any, just after it is made.
    fn restore(&mut self, _saved: &Saved, _world: &World) {}

    /// Takes up a change of settings, which may not concern it.
    fn apply(&mut self, _old: &Settings, _world: &World) {}

    /// Carries out a command, which may not concern it.
    fn act(&mut self, _command: Command, _world: &World) {}

    /// Advances by one tick, after the parts that are before it in the list.
    fn step(&mut self, _world: &World) {}

    /// What the other parts collide with.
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
struct SurfaceReport<Blobs> {
    triangles: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    blobs: Option<Blobs>,
}

impl World {
    /// Changes one part, if the scene has it.
    fn change<P>(&mut self, slot: fn(&mut Parts) -> &mut Option<P>, change: impl FnOnce(&mut P, &Self)) {
        let Some(mut part) = slot(&mut self.parts).take() else { return };
        self.among_parts(|world| change(&mut part, world));
        *slot(&mut self.parts) = Some(part);
    }

    /// The parts' colliders are there only for the time of `work`, since a field's would keep its samples from being
    /// sculpted in place.
    fn among_parts<T>(&mut self, work: impl FnOnce(&Self) -> T) -> T {
        let (fixed_count, colliders) = (self.colliders.len(), self.parts.colliders(self));
        self.colliders.extend(colliders);
        let result = work(self);
        self.colliders.truncate(fixed_count);
        result
    }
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

        impl World {
            /// Starts every part that the stage has from its `saved` things, or else afresh.
            pub(super) fn create_parts(&mut self, saved: &Saved) {
                self.parts = Parts::default();
                $(self.parts.$key = <$part>::is_staged(&self.settings.stage).then(|| self.among_parts(<$part as ScenePart>::new));
                self.change(|parts| &mut parts.$key, |part, world| ScenePart::restore(part, saved, world));)*
            }

            pub(super) fn save_parts(&self, saved: &mut Saved) {
                $(self.parts.$key.iter().for_each(|part| ScenePart::save(part, saved));)*
            }

            /// Takes up a change of settings, by which a part may also come or go.
            pub(super) fn update_parts(&mut self, old: &Settings) {
                $(match (self.parts.$key.is_some(), <$part>::is_staged(&self.settings.stage)) {
                    (true, true) => self.change(|parts| &mut parts.$key, |part, world| ScenePart::apply(part, old, world)),
                    (_, is_staged) => self.parts.$key = is_staged.then(|| self.among_parts(<$part as ScenePart>::new)),
                })*
            }

            pub(super) fn command_parts(&mut self, command: Command) {
                $(self.change(|parts| &mut parts.$key, |part, world| part.act(command, world));)*
            }

            pub(super) fn step_parts(&mut self) {
                $(self.timings.steps[PartKind::$kind as usize] =
                    timed(|| self.change(|parts| &mut parts.$key, ScenePart::step));)*
            }

            pub(super) fn hash_parts(&self, hash: &mut StateHash) {
                $(self.parts.$key.iter().for_each(|part| ScenePart::hash(part, self, hash));)*
            }

            /// Returns the timings of the last tick, with those of this drawing.
            pub(super) fn draw_parts(&self, drawings: &mut Drawings, frame: &mut Frame) -> Timings {
                let mut timings = self.timings;
                $(timings.drawings[PartKind::$kind as usize] =
                    timed(|| self.parts.$key.iter().for_each(|part| part.draw(self, &mut drawings.$key, frame)));)*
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
    tank: Tank(Tanks),
    lamp: Lamp(LampPart),
    volume: Volume(Sculpture),
    player: Player(PlayerPart),
    slime: Slime(Slimes),
    pool: Pool(Pool),
    cape: Cape(CapePart),
    banners: Banners(Banners),
}
