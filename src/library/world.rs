//! The scenes of the `wobblebox` program, without their window.

use std::path::Path;

use super::LiquidKind;
use super::error::{self, Error, ErrorKind, refused, within};
use crate::model::Source;
use crate::scene::frame::Grabbable;
use crate::settings::Edits;
use crate::world;
use crate::world::draw::FrameBuilder;
use crate::world::script::{self, Entry, REACH};
use crate::world::settings::{self, SCHEMA};

fn one_edit(key: &str, value: &str) -> Edits {
    Edits::from_iter([(key.to_owned(), SCHEMA.parse_value(key, value))])
}

fn refuse_models(sources: impl IntoIterator<Item = Source>) -> Result<(), Error> {
    match sources.into_iter().any(|source| source.needs_reading()) {
        true => Err(Error::new(
            ErrorKind::Settings,
            "a `World` cannot read a model; give its triangles to `SoftBody::from_mesh`",
        )),
        false => Ok(()),
    }
}

/// Everything that decides a run: the parts in the scene, their parameters, the seed and the script.
#[derive(Clone, Debug)]
pub struct Settings(settings::Settings);

impl Settings {
    /// A built-in scene: `playground`, `tank`, `lamp`, `volume`, `slime`, `cape`, `pool` or `stand`.
    pub fn scene(name: &str) -> Result<Self, Error> {
        settings::Settings::scene(name).map(Self).map_err(refused)
    }

    /// Reads a preset. Paths in it are taken relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        settings::Settings::load(path.as_ref()).map(Self).map_err(refused)
    }

    /// Changes a parameter, as `--set KEY=VALUE` does. After an error nothing has changed.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        self.0.edit(&one_edit(key, value)).map_err(refused)
    }

    /// The text of a preset that holds every value.
    pub fn to_preset(&self) -> String {
        self.0.to_preset()
    }
}

/// A key that drives the slime or the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// Moves along the heading.
    Forward,
    /// Moves against the heading.
    Back,
    /// Moves to the left of the heading.
    Left,
    /// Moves to the right of the heading.
    Right,
    /// Jumps whenever there is ground to jump from.
    Jump,
    /// Moves faster.
    Sprint,
    /// Moves more slowly.
    Sneak,
}

/// What a button or the mouse does in the window. One that concerns a part which the scene lacks does nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Eases the slime back to an upright cube.
    Fix,
    /// Presses the slime flat, and lets go.
    Flatten,
    /// Throws the slime's particles into disorder.
    Scramble,
    /// Turns the slime inside out.
    Mirror,
    /// Moves whoever is driven to the free place nearest to a point.
    Teleport([f32; 3]),
    /// Takes hold of the slime near a point.
    GrabSlime([f32; 3]),
    /// Takes hold of the cape near a point.
    GrabCape([f32; 3]),
    /// Takes hold of the tanks' blob that is nearest to a point.
    GrabTank([f32; 3]),
    /// Takes hold of the lamp's blob that is nearest to a point.
    GrabLamp([f32; 3]),
    /// Starts a stroke that adds to the volume at a point.
    Add([f32; 3]),
    /// Starts a stroke that carves the volume at a point.
    Carve([f32; 3]),
    /// Starts a stroke that smooths the volume at a point.
    Smooth([f32; 3]),
    /// Moves the hand, or carries the stroke on, to a point.
    Pull([f32; 3]),
    /// Lets go, or ends the stroke.
    Release,
    /// Takes back the last stroke.
    Undo,
    /// Makes again the stroke that was last taken back.
    Redo,
    /// Pours `pool.kind` from a point, in any scene. [`Self::Pull`] moves the spout, and [`Self::Release`] stops it.
    Pour([f32; 3]),
    /// The same for one kind, whatever `pool.kind` is.
    PourKind(LiquidKind, [f32; 3]),
    /// Dips an empty bucket into the free liquid at a point, which takes that away until it is released.
    Scoop([f32; 3]),
    /// Dips a ball into the free liquid at a point, to stir it with.
    GrabPool([f32; 3]),
    /// Takes all the free liquid away.
    Drain,
    /// Adds a slime at the free place nearest to a point.
    Spawn([f32; 3]),
    /// Bursts the driven slime into eight.
    Split,
    /// Draws the other slimes into the driven one.
    Merge,
    /// Cuts the slime that is nearest to a point, along the plane through that point.
    Cut {
        /// A point of the plane.
        to: [f32; 3],
        /// Square to the plane, and not zero.
        normal: [f32; 3],
    },
}

impl Action {
    fn entry(self) -> Entry {
        let at = |action, to| Entry { to: Some(to), ..Entry::action(action) };
        let grab = |part, to| Entry { part: Some(part), ..at(script::Action::Grab, to) };
        match self {
            Self::Fix => Entry::action(script::Action::Fix),
            Self::Flatten => Entry::action(script::Action::Flatten),
            Self::Scramble => Entry::action(script::Action::Scramble),
            Self::Mirror => Entry::action(script::Action::Mirror),
            Self::Teleport(to) => at(script::Action::Teleport, to),
            Self::Spawn(to) => at(script::Action::Spawn, to),
            Self::Split => Entry::action(script::Action::Split),
            Self::Merge => Entry::action(script::Action::Merge),
            Self::Cut { to, normal } => Entry { normal: Some(normal), ..at(script::Action::Cut, to) },
            Self::GrabSlime(to) => grab(Grabbable::Slime, to),
            Self::GrabCape(to) => grab(Grabbable::Cape, to),
            Self::GrabTank(to) => grab(Grabbable::Tank, to),
            Self::GrabLamp(to) => grab(Grabbable::Lamp, to),
            Self::Add(to) => at(script::Action::Add, to),
            Self::Carve(to) => at(script::Action::Carve, to),
            Self::Smooth(to) => at(script::Action::Smooth, to),
            Self::Pull(to) => at(script::Action::Pull, to),
            Self::Release => Entry::action(script::Action::Release),
            Self::Undo => Entry::action(script::Action::Undo),
            Self::Redo => Entry::action(script::Action::Redo),
            Self::PourKind(kind, to) => Entry { kind: Some(kind.in_scenes()), ..at(script::Action::Pour, to) },
            Self::Scoop(to) => at(script::Action::Scoop, to),
            Self::Pour(to) => at(script::Action::Pour, to),
            Self::GrabPool(to) => grab(Grabbable::Pool, to),
            Self::Drain => Entry::action(script::Action::Drain),
        }
    }
}

/// A scene in motion. The same settings and input give the same ticks, on any number of threads.
///
/// ```
/// use wobblebox::{Control, Settings, World};
///
/// let mut world = World::new(&Settings::scene("cape")?)?;
/// world.stop_script();
/// world.set("player.speed", "2")?;
/// world.drive(&[Control::Forward], 90.0)?;
/// (0..60).for_each(|_| world.step());
/// assert!(world.player_position().is_some_and(|[x, _, _]| x > 7.0));
/// # Ok::<(), wobblebox::Error>(())
/// ```
pub struct World {
    world: world::World,
    builder: FrameBuilder,
}

impl World {
    /// The scene at tick 0. A world reads no files: it ignores `textures`, and refuses a `volume.file`, a `stage.build`
    /// and any model but `player`.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        if !settings.0.volume.file.is_empty() {
            return Err(Error::new(
                ErrorKind::Settings,
                "a `World` cannot read `volume.file`; mesh the samples with `isosurface`",
            ));
        }
        if !settings.0.stage.build.is_empty() {
            return Err(Error::new(
                ErrorKind::Settings,
                "a `World` cannot read `stage.build`; give its cells to `Collider::blocks`",
            ));
        }
        refuse_models(settings.0.sources())?;
        Ok(Self { world: world::World::new(settings.0.clone()), builder: FrameBuilder::default() })
    }

    /// Plays the script entries that are due, and advances by one tick of 1/60 s.
    pub fn step(&mut self) {
        self.world.step();
    }

    /// Drops what is left of the scene's script, as the first key press in the window does.
    pub fn stop_script(&mut self) {
        self.world.stop_script();
    }

    /// Changes a parameter in mid-run, as its slider does. `script` and the keys that name files are refused.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let set = settings::Settings::check_scripted(&one_edit(key, value)).map_err(refused)?;
        let entry = Entry { set, ..Entry::default() };
        refuse_models(entry.sources(&mut self.world.settings().slime.clone()))?;
        self.world.apply(entry);
        Ok(())
    }

    /// Holds exactly these controls down, until the next call. The `heading` is in degrees: 0 is +Z, and 90 is +X.
    pub fn drive(&mut self, held: &[Control], heading: f32) -> Result<(), Error> {
        let control = |control: &Control| match control {
            Control::Forward => script::Control::Forward,
            Control::Back => script::Control::Back,
            Control::Left => script::Control::Left,
            Control::Right => script::Control::Right,
            Control::Jump => script::Control::Jump,
            Control::Sprint => script::Control::Sprint,
            Control::Sneak => script::Control::Sneak,
        };
        let heading = Some(within("the heading", heading, -1e6..=1e6)?);
        self.world.apply(Entry { hold: Some(held.iter().map(control).collect()), heading, ..Entry::default() });
        Ok(())
    }

    /// Carries out an action now. Its point, if it has one, is within 10,000 of the origin along each axis.
    pub fn act(&mut self, action: Action) -> Result<(), Error> {
        let entry = action.entry();
        error::vector("an action's point", entry.to.unwrap_or_default(), REACH)?;
        entry.normal.map(|normal| error::direction("the normal", normal)).transpose()?;
        self.world.apply(entry);
        Ok(())
    }

    /// The slime's particles. Those of a cube run along its own X first, then Y, then Z. There are none in a scene without it.
    pub fn slime_positions(&self) -> &[[f32; 3]] {
        self.world.slime().map_or(&[], |slime| bytemuck::cast_slice(slime.body().positions()))
    }

    /// The cape's particles, row by row from the shoulders. It is the player's cape, or else the slime's, and there are
    /// none where nobody wears one.
    pub fn cape_positions(&self) -> &[[f32; 3]] {
        self.world.capes().next().map_or(&[], |cape| bytemuck::cast_slice(cape.positions()))
    }

    /// Where the player's feet are, if the scene has the player.
    pub fn player_position(&self) -> Option<[f32; 3]> {
        self.world.player().map(|player| player.position().into())
    }

    /// How many ticks have been stepped.
    pub fn tick(&self) -> u64 {
        self.world.tick()
    }

    /// The line of JSON that `wobblebox simulate --state` prints for this tick, with every blob and particle.
    pub fn report(&mut self) -> String {
        let frame = self.builder.draw(&self.world);
        self.world.report(&frame, true)
    }
}
