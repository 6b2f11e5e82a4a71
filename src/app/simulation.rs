//! The simulation's thread: a fixed tick, whatever the display does and however heavy the scene is.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::Waker;
use super::models::{ModelNews, Models};
use super::play::{Moment, Play};
use crate::blocks::Art;
use crate::characters::DT;
use crate::scene::frame::Frame;
use crate::ui::Pace;
use crate::world::draw::FrameBuilder;
use crate::world::history::{History, Input};
use crate::world::script::{Control, Entry};
use crate::world::settings::Settings;
use crate::world::timings::{Timings, system_clock};
use crate::world::volume::Scan;
use crate::world::{Readings, World};

/// After this many ticks without meshing, the world is drawn and the rest of the backlog is given up.
const MOST_CATCH_UP: u32 = 4;
const SLOW_MOTION: u32 = 4;
/// How much of each new measurement goes into the figures on show.
const SMOOTHING: f32 = 0.08;
/// Below this share of the wanted speed, the slowdown is worth telling.
const NOTICEABLE_SPEED: f32 = 0.9;
/// A picture may run this far outside its tick, in ticks, which hides a frame that comes a little early or late.
const LEEWAY: f32 = 0.25;

pub(super) enum Command {
    /// With the samples of `volume.file`, if they have been read.
    Restart(Box<Settings>, Option<Scan>, Play),
    StopScript,
    Apply(Entry),
    /// The user's hand is on the controls, and holds these. It ends any script.
    Hold(Vec<Control>),
    Heading(f32),
    Pace(Pace),
    Step,
    /// Whether the skin has slim arms, and how the blocks look.
    Looks(bool, Art),
    /// Reads again any model whose files have changed.
    RefreshModels,
    /// Takes the world to a tick of its history.
    GoTo(u64),
    /// Asks for the world and its history, as they are now.
    Remember(Sender<(World, History)>),
}

enum Message {
    Command(Command),
    Visit(Box<dyn FnOnce(&mut Runner) + Send>),
}

/// A way for any thread to reach the world, after the commands sent so far. It still works after a panic in a tick.
#[derive(Clone)]
pub(super) struct WorldHandle(Sender<Message>);

impl WorldHandle {
    fn send(&self, visit: impl FnOnce(&mut Runner) + Send + 'static) {
        // The thread outlives every handle.
        self.0.send(Message::Visit(Box::new(visit))).ok();
    }

    pub(super) fn visit(&self, visit: impl FnOnce(&mut World) + Send + 'static) {
        self.send(|runner| visit(&mut runner.world));
    }

    pub(super) fn look(&self, look: impl FnOnce(Moment) + Send + 'static) {
        self.send(|runner| look(runner.moment()));
    }

    /// Where a copy of the world will arrive.
    pub(super) fn copy(&self) -> Receiver<World> {
        let (sender, receiver) = mpsc::channel();
        self.visit(move |world| drop(sender.send(world.clone())));
        receiver
    }
}

/// One tick, ready to be shown.
pub(super) struct Snapshot {
    pub(super) frame: Frame,
    pub(super) settings: Arc<Settings>,
    pub(super) readings: Readings,
    pub(super) models: Arc<ModelNews>,
    pub(super) timings: Timings,
    pub(super) overload: Option<f32>,
    /// The tick that the world had reached before it was taken back, or else its own.
    pub(super) latest_tick: u64,
    /// How many commands had been carried out.
    pub(super) commands_done: u64,
    /// When this tick's motion begins on screen, and how long it lasts. A paused world has none.
    showing: Option<(Instant, Duration)>,
}

impl Snapshot {
    /// How many ticks before the frame's own a picture at `now` should be.
    pub(super) fn lag(&self, now: Instant) -> f32 {
        let Some((start, length)) = self.showing.filter(|_| self.overload.is_none()) else { return 0.0 };
        let elapsed =
            now.saturating_duration_since(start).as_secs_f32() - start.saturating_duration_since(now).as_secs_f32();
        (1.0 - elapsed / length.as_secs_f32()).clamp(-LEEWAY, 1.0 + LEEWAY)
    }
}

type Slot = Arc<Mutex<Option<Snapshot>>>;

pub(super) struct Simulation {
    pub(super) world: WorldHandle,
    pub(super) commands_sent: u64,
    latest: Slot,
    has_died: Arc<AtomicBool>,
}

impl Simulation {
    /// Starts the thread, and gives the scene's first tick.
    pub(super) fn start(settings: Settings, records: bool, play: Play, wake: Waker) -> (Self, Snapshot) {
        let (commands, inbox) = mpsc::channel();
        let mut runner = Runner { play, ..Runner::new(settings, records) };
        let (first, latest) = (runner.snapshot(None), Slot::default());
        let has_died = Arc::<AtomicBool>::default();
        let (slot, death) = (Arc::clone(&latest), Arc::clone(&has_died));
        std::thread::spawn(move || {
            let publish = |snapshot| {
                *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(snapshot);
                wake();
            };
            if catch_unwind(AssertUnwindSafe(|| runner.run(&inbox, publish))).is_err() {
                death.store(true, Relaxed);
                wake();
                runner.history.mend(&mut runner.world);
                runner.receive_visits(&inbox);
            }
            // The play's file is free by the time that the waker is gone.
            drop(runner);
        });
        (Self { world: WorldHandle(commands), commands_sent: 0, latest, has_died }, first)
    }

    pub(super) fn send(&mut self, command: Command) {
        self.commands_sent += 1;
        self.world.0.send(Message::Command(command)).ok();
    }

    /// The newest tick, if there is one that has not been taken.
    pub(super) fn take(&self) -> Option<Snapshot> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub(super) fn has_died(&self) -> bool {
        self.has_died.load(Relaxed)
    }
}

/// The keys, as the next tick should see them.
#[derive(Default)]
struct Hand {
    held: Vec<Control>,
    /// Pressed since the last tick. A tap shorter than a tick still counts for one.
    latched: Vec<Control>,
    heading: f32,
    /// What the world was last told. There is none until the user takes over.
    told: Option<(Vec<Control>, f32)>,
    is_in_control: bool,
}

impl Hand {
    /// The entry that tells the world of any change.
    fn news(&mut self) -> Option<Entry> {
        let mut held = std::mem::replace(&mut self.latched, self.held.clone());
        held.sort_by_key(|&control| control as u8);
        held.dedup();
        let is_known = self
            .told
            .as_ref()
            .is_some_and(|(told, heading)| *told == held && (held.is_empty() || *heading == self.heading));
        if is_known || !self.is_in_control {
            return None;
        }
        self.told = Some((held.clone(), self.heading));
        Some(Entry { hold: Some(held), heading: Some(self.heading), ..Entry::default() })
    }
}

struct Runner {
    world: World,
    history: History,
    models: Models,
    play: Play,
    /// Whether the user has done anything since the world began.
    has_input: bool,
    /// Where the timeline has been dragged to. Of several such places in a row, only the last is gone to.
    wanted_tick: Option<u64>,
    builder: FrameBuilder,
    records: bool,
    hand: Hand,
    pace: Pace,
    next_tick: Instant,
    commands_done: u64,
    timings: Timings,
    /// The share of the wanted speed that is reached.
    speed: f32,
    /// The seconds from a tick's being due to its being drawn.
    latency: f32,
}

fn new_world(settings: Settings, records: bool, models: &mut Models) -> World {
    let shelf = models.open(&settings);
    let mut world = if records { World::recorded(settings, shelf) } else { World::with_models(settings, shelf) };
    world.clock = Some(system_clock);
    world
}

impl Runner {
    fn new(settings: Settings, records: bool) -> Self {
        let mut models = Models::default();
        let mut world = new_world(settings, records, &mut models);
        Self {
            history: History::new(&mut world),
            models,
            play: Play::default(),
            has_input: false,
            wanted_tick: None,
            world,
            builder: FrameBuilder::default(),
            records,
            hand: Hand::default(),
            // Until the window is there to show it.
            pace: Pace { is_paused: true, is_slow: false },
            next_tick: Instant::now(),
            commands_done: 0,
            timings: Timings::default(),
            speed: 1.0,
            latency: 0.0,
        }
    }

    /// Runs until every handle is dropped.
    fn run(&mut self, inbox: &Receiver<Message>, publish: impl Fn(Snapshot)) {
        loop {
            let first = match self.pace.is_paused {
                true => inbox.recv().map_err(RecvTimeoutError::from),
                false => inbox.recv_timeout(self.next_tick.saturating_duration_since(Instant::now())),
            };
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            let commands_done = self.commands_done;
            for message in first.into_iter().chain(inbox.try_iter()) {
                match message {
                    Message::Command(command) => self.obey(command),
                    Message::Visit(visit) => {
                        self.go_to_wanted_tick();
                        visit(self);
                    }
                }
            }
            self.go_to_wanted_tick();
            if self.pace.is_paused {
                // A checkpoint does not wake a paused window.
                if self.commands_done > commands_done {
                    publish(self.snapshot(None));
                }
            } else if let Some(due) = self.catch_up() {
                publish(self.snapshot(Some(due)));
            }
        }
    }

    /// After a panic the world takes no more commands, but it can still be saved.
    fn receive_visits(&mut self, inbox: &Receiver<Message>) {
        for message in inbox {
            if let Message::Visit(visit) = message {
                visit(self);
            }
        }
    }

    fn obey(&mut self, command: Command) {
        self.commands_done += 1;
        if !matches!(command, Command::GoTo(_)) {
            self.go_to_wanted_tick();
        }
        self.has_input |= matches!(command, Command::Apply(_) | Command::Hold(_));
        match command {
            Command::Restart(settings, scan, play) => {
                let looks = (self.world.slim_arms, self.world.art.clone());
                self.world = new_world(*settings, self.records, &mut self.models);
                (self.world.slim_arms, self.world.art) = looks;
                scan.into_iter().for_each(|scan| self.world.open_scan(scan));
                (self.play, self.has_input) = (play, false);
                self.history = History::new(&mut self.world);
                self.hand = Hand { heading: self.hand.heading, ..Hand::default() };
                (self.next_tick, self.speed) = (Instant::now(), 1.0);
            }
            Command::Apply(entry) => {
                if entry.hold.is_some() {
                    self.take(Input::StopScript);
                    self.hand = Hand { heading: self.hand.heading, ..Hand::default() };
                }
                self.refresh_models(Some(&entry));
                self.take(Input::Apply(entry));
            }
            Command::RefreshModels => self.refresh_models(None),
            Command::Hold(held) => {
                self.take(Input::StopScript);
                self.hand.latched.retain(|control| {
                    held.contains(control) || !self.hand.told.as_ref().is_some_and(|told| told.0.contains(control))
                });
                self.hand.latched.extend(&held);
                (self.hand.held, self.hand.is_in_control) = (held, true);
            }
            Command::StopScript => self.take(Input::StopScript),
            Command::Heading(heading) => self.hand.heading = heading,
            Command::Pace(pace) => {
                self.hand.latched.clone_from(&self.hand.held);
                (self.pace, self.next_tick, self.speed) = (pace, Instant::now(), 1.0);
            }
            Command::Step => self.step(),
            Command::Looks(slim, art) => (self.world.slim_arms, self.world.art) = (slim, art),
            Command::GoTo(tick) => self.wanted_tick = Some(tick),
            Command::Remember(sender) => drop(sender.send((self.world.clone(), self.history.clone()))),
        }
    }

    /// The past cannot be replayed with a model that has changed since, so the history then begins anew.
    fn refresh_models(&mut self, entry: Option<&Entry>) {
        if self.models.refresh(&mut self.world, entry) {
            self.history = History::new(&mut self.world);
        }
    }

    fn moment(&self) -> Moment {
        Moment {
            world: self.world.clone(),
            play: self.play.clone(),
            has_input: self.has_input,
            is_driven_by_keys: self.hand.is_in_control,
            is_held_by_mouse: self.history.is_holding(),
        }
    }

    fn take(&mut self, input: Input) {
        self.history.take(&mut self.world, input);
    }

    fn go_to_wanted_tick(&mut self) {
        if let Some(tick) = self.wanted_tick.take() {
            self.history.go_to(&mut self.world, tick);
            // The world has the keys that were held then.
            self.hand.told = None;
        }
    }

    fn step(&mut self) {
        if let Some(entry) = self.hand.news() {
            self.take(Input::Apply(entry));
        }
        self.history.step(&mut self.world);
    }

    fn interval(&self) -> Duration {
        Duration::from_secs_f32(DT) * if self.pace.is_slow { SLOW_MOTION } else { 1 }
    }

    /// Steps the ticks that are due, and gives the time at which the last of them was.
    fn catch_up(&mut self) -> Option<Instant> {
        let overdue = Instant::now().checked_duration_since(self.next_tick)?;
        let wanted = 1 + overdue.div_duration_f32(self.interval()) as u32;
        let ticks = wanted.min(MOST_CATCH_UP);
        (0..ticks).for_each(|_| self.step());
        self.speed += (ticks as f32 / wanted as f32 - self.speed) * (SMOOTHING * ticks as f32);
        self.next_tick += self.interval() * wanted;
        Some(self.next_tick - self.interval())
    }

    fn snapshot(&mut self, due: Option<Instant>) -> Snapshot {
        let frame = self.builder.draw(&self.world);
        if let Some(due) = due {
            self.timings.blend(&self.builder.timings, SMOOTHING);
            self.latency += (due.elapsed().as_secs_f32() - self.latency) * SMOOTHING;
        }
        Snapshot {
            frame,
            settings: Arc::clone(self.world.settings()),
            readings: self.world.readings(),
            models: self.models.news(&self.world),
            timings: self.timings,
            overload: (self.speed < NOTICEABLE_SPEED).then_some(self.speed),
            latest_tick: *self.history.ticks().end(),
            commands_done: self.commands_done,
            showing: due.map(|due| (due + Duration::from_secs_f32(self.latency), self.interval())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_ticks_lasts_for_one() {
        let mut runner = Runner::new(Settings::scene("slime").unwrap(), true);
        runner.obey(Command::Hold(vec![Control::Jump]));
        runner.obey(Command::Hold(vec![]));
        (0..3).for_each(|_| runner.step());
        let held: Vec<_> =
            runner.world.finish_recording().script.into_iter().map(|entry| (entry.tick, entry.hold.unwrap())).collect();
        assert_eq!(held, [(0, vec![Control::Jump]), (1, vec![])]);
    }

    #[test]
    fn pictures_advance_evenly_on_any_display() {
        let mut snapshot = Runner::new(Settings::scene("lamp").unwrap(), false).snapshot(None);
        let (start, tick) = (Instant::now(), Duration::from_secs_f32(DT));
        for rate in [60.0, 75.0, 144.0] {
            for picture in 0..100 {
                let now = picture as f32 / rate;
                let newest = (now / DT) as u32;
                snapshot.showing = Some((start + tick * newest, tick));
                let shown = (newest as f32 + 1.0 - snapshot.lag(start + Duration::from_secs_f32(now))) * DT;
                assert!((shown - now).abs() < 1e-4, "{rate} Hz shows {shown} s at {now} s");
            }
        }
    }
}
