//! The last three quarters of a minute of a world, to go back to or to save.
//!
//! It is kept as copies of the world, each with the input that followed it. Any tick is then a short replay away. The
//! copies leave out the volume, whose samples are large, so the history begins anew whenever that is sculpted.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::World;
use super::script::{Action, Entry, Playback};
use super::volume::{Mark, Volume};
use crate::characters::TICK_RATE;

/// How many ticks are kept.
pub(crate) const SPAN: u64 = 45 * TICK_RATE as u64;
/// The ticks between two copies, while there is room. Beyond this many bytes they are thinned out, and going back is slower.
const SPACING: u64 = 15;
const MOST_BYTES: usize = 128 << 20;
/// A copy takes no more than this for each particle.
const BYTES_PER_PARTICLE: usize = 64;
/// It takes no more than this for everything else.
const BYTES_PER_COPY: usize = 96 << 10;

/// What the user does to a world between its ticks.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every input is an entry")]
pub(crate) enum Input {
    Apply(Entry),
    StopScript,
}

impl Input {
    fn carry_out(self, world: &mut World) {
        match self {
            Self::Apply(entry) => world.apply(entry),
            Self::StopScript => world.stop_script(),
        }
    }

    /// Whether the mouse holds something after this, given whether it did before.
    fn leaves_holding(&self, is_holding: bool) -> bool {
        match self {
            Self::Apply(Entry { action: Some(Action::Grab | Action::Pour), .. }) => true,
            Self::Apply(Entry { action: Some(Action::Release), .. }) => false,
            _ => is_holding,
        }
    }
}

#[derive(Clone)]
struct Keyframe {
    /// It has no volume and no recording.
    world: Arc<World>,
    bytes: usize,
    /// How many entries had been recorded.
    recorded: usize,
    is_holding: bool,
    /// What was done up to the next keyframe, each with its tick.
    inputs: Vec<(u64, Input)>,
}

/// Every step of the world and every input must go through it.
#[derive(Clone)]
pub(crate) struct History {
    keyframes: VecDeque<Keyframe>,
    latest_tick: u64,
    volume: Mark,
    /// Whether the mouse holds something, at the tick that the world stands at.
    is_holding: bool,
    /// While the world stands at an earlier tick: the recording's script up to the latest.
    recorded_future: Option<Arc<[Entry]>>,
}

impl History {
    pub(crate) fn new(world: &mut World) -> Self {
        let (latest_tick, volume) = (world.tick, world.volume.mark());
        let mut history =
            Self { keyframes: VecDeque::new(), latest_tick, volume, is_holding: false, recorded_future: None };
        history.add_keyframe(world);
        history
    }

    /// The ticks that the world can be taken to.
    pub(crate) fn ticks(&self) -> RangeInclusive<u64> {
        self.keyframes[0].world.tick.max(self.latest_tick.saturating_sub(SPAN))..=self.latest_tick
    }

    /// Whether the mouse holds something, or pours.
    pub(crate) fn is_holding(&self) -> bool {
        self.is_holding
    }

    /// A panic may have left the world without the part that was stepping. This gives it those of the latest copy,
    /// with the bodies that they hold.
    pub(crate) fn mend(&self, world: &mut World) {
        if let Some(last) = self.keyframes.back() {
            (world.parts, world.space) = (last.world.parts.clone(), last.world.space.clone());
        }
    }

    /// Carries out an input. One that changes only the looks is no part of the history, and keeps its future.
    pub(crate) fn take(&mut self, world: &mut World, input: Input) {
        let kept = match &input {
            Input::Apply(entry) => entry.without_looks().map(Input::Apply),
            Input::StopScript => (!world.playback.is_over()).then_some(Input::StopScript),
        };
        if let Some(kept) = kept {
            self.play_on(world);
            self.is_holding = kept.leaves_holding(self.is_holding);
            self.keyframes.back_mut().into_iter().for_each(|last| last.inputs.push((world.tick, kept.clone())));
        }
        input.carry_out(world);
        self.notice_sculpting(world);
    }

    pub(crate) fn step(&mut self, world: &mut World) {
        self.play_on(world);
        world.step();
        self.latest_tick = world.tick;
        self.notice_sculpting(world);
        if self.keyframes.back().is_some_and(|last| world.tick >= last.world.tick + SPACING) {
            self.add_keyframe(world);
            self.make_room();
        }
    }

    /// Takes the world to the nearest tick that is kept. Its looks stay as they are, and what came later is kept until
    /// the world goes on from there.
    pub(crate) fn go_to(&mut self, world: &mut World, tick: u64) {
        let tick = tick.clamp(*self.ticks().start(), self.latest_tick);
        let keyframe = &self.keyframes[self.keyframes.partition_point(|frame| frame.world.tick <= tick) - 1];
        let mut past = World::clone(&keyframe.world);
        (past.slim_arms, past.shelf, past.recording) = (world.slim_arms, world.shelf.clone(), world.recording.take());
        past.art = world.art.clone();
        let script = past.recording.as_mut().map(|recording| &mut recording.script);
        let whole = self.recorded_future.get_or_insert_with(|| script.as_deref().cloned().unwrap_or_default().into());
        script.into_iter().for_each(|script| *script = whole[..keyframe.recorded].to_vec());
        std::mem::swap(&mut past.volume, &mut world.volume);
        past.volume.apply(&past.settings);

        self.is_holding = keyframe.is_holding;
        for (due, input) in keyframe.inputs.iter().take_while(|(due, _)| *due <= tick) {
            past.step_to(*due);
            self.is_holding = input.leaves_holding(self.is_holding);
            input.clone().carry_out(&mut past);
        }
        past.step_to(tick);
        Arc::make_mut(&mut past.settings).adopt_looks(&world.settings);
        *world = past;
    }

    /// A world that stands up to `capture.seconds` before this one, and that will do by itself what this one has done
    /// since. Its `capture` settings ask for just that time. There is none if nothing has happened yet.
    pub(crate) fn clip(mut self, mut world: World) -> Option<World> {
        let (end, ticks) = (world.tick, world.settings.capture.duration() * f64::from(TICK_RATE));
        self.go_to(&mut world, end.saturating_sub(ticks.ceil() as u64));
        let (mut clip, start) = (world.clone(), world.tick);
        // A recording gathers the script's entries and the user's in the order in which they were applied.
        world.record();
        for (due, input) in self.keyframes.into_iter().flat_map(|keyframe| keyframe.inputs) {
            if (start + 1..end).contains(&due) {
                world.step_to(due);
                input.carry_out(&mut world);
            }
        }
        world.step_to(end);
        (clip.playback, clip.recording) = (Playback::new(world.recording().script), None);
        let capture = &mut Arc::make_mut(&mut clip.settings).capture;
        (capture.seconds, capture.seamless) = (capture.seconds.min((end - start) as f32 / TICK_RATE as f32), false);
        (end > start).then_some(clip)
    }

    /// Gives up what came after the tick that the world has been taken back to. The hand is no longer where it was then,
    /// so it lets go.
    fn play_on(&mut self, world: &mut World) {
        if self.recorded_future.take().is_none() {
            return;
        }
        self.latest_tick = world.tick;
        self.keyframes.retain(|keyframe| keyframe.world.tick <= world.tick);
        self.keyframes.back_mut().into_iter().for_each(|last| last.inputs.retain(|(due, _)| *due <= world.tick));
        if self.is_holding {
            self.take(world, Input::Apply(Entry::action(Action::Release)));
        }
    }

    fn notice_sculpting(&mut self, world: &mut World) {
        if self.volume != world.volume.mark() {
            *self = Self::new(world);
        }
    }

    fn add_keyframe(&mut self, world: &mut World) {
        let (volume, recording) =
            (std::mem::replace(&mut world.volume, Volume::new(&world.settings)), world.recording.take());
        let copy = Arc::new(world.clone());
        (world.volume, world.recording) = (volume, recording);
        self.keyframes.push_back(Keyframe {
            world: copy,
            bytes: BYTES_PER_COPY + BYTES_PER_PARTICLE * world.particle_count(),
            recorded: world.recording.as_ref().map_or(0, |recording| recording.script.len()),
            is_holding: self.is_holding,
            inputs: Vec::new(),
        });
    }

    /// Drops the keyframes that are too old, and then those that leave the smallest gaps.
    fn make_room(&mut self) {
        while self.keyframes.get(1).is_some_and(|second| second.world.tick + SPAN <= self.latest_tick) {
            self.keyframes.pop_front();
        }
        while self.keyframes.iter().map(|keyframe| keyframe.bytes).sum::<usize>() > MOST_BYTES {
            let gap = |&index: &usize| self.keyframes[index + 1].world.tick - self.keyframes[index - 1].world.tick;
            let Some(index) = (1..self.keyframes.len() - 1).min_by_key(gap) else { return };
            let inputs = self.keyframes.remove(index).into_iter().flat_map(|dropped| dropped.inputs);
            self.keyframes[index - 1].inputs.extend(inputs);
        }
    }
}

impl World {
    fn step_to(&mut self, tick: u64) {
        (self.tick..tick).for_each(|_| self.step());
    }

    pub(super) fn particle_count(&self) -> usize {
        let slimes = self.slimes().map(|slime| slime.body().positions().len());
        let tanks = self.parts.tank.iter().flat_map(|part| &part.liquids).map(|liquid| liquid.count());
        let cloths = self.cloths().map(|cloth| cloth.positions().len());
        slimes.chain(tanks).chain(cloths).chain(self.liquid().map(|liquid| liquid.count())).sum()
    }
}
