//! Input as data. Keys, sliders, buttons and the mouse all become entries, so any run can be replayed.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::blocks::Block;
use crate::characters::controls::Controls;
use crate::characters::slime::SlimeSettings;
use crate::model::Source;
use crate::scene::frame::Grabbable;
use crate::settings::Edits;
use crate::world::pool::LiquidKind;

/// How far from the origin a script may point, in blocks. Beyond it `f32` is too coarse for cloth.
pub(crate) const REACH: f32 = 10_000.0;

choices! {
    enum Control {
        Forward,
        Back,
        Left,
        Right,
        Jump,
        Sprint,
        Sneak,
    }
}

choices! {
    enum Action {
        Fix,
        Flatten,
        Scramble,
        Mirror,
        Teleport,
        Spawn,
        Split,
        Merge,
        Recount,
        Grab,
        Pull,
        Release,
        Add,
        Carve,
        Smooth,
        Undo,
        Redo,
        Repeat,
        Pour,
        Scoop,
        Drain,
        Cut,
        Place,
        Break,
        Extend,
        Soften,
        Drive,
    }
}

impl Action {
    /// Whether it changes the blocks, other than by undoing or redoing.
    pub(crate) fn builds(self) -> bool {
        matches!(self, Self::Place | Self::Break | Self::Extend | Self::Soften)
    }
}

/// What happens after one tick's output and before the next step. The fields apply in the order below.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    #[schemars(range(min = 0, max = 4_294_967_295_u32))]
    pub(crate) tick: u64,
    #[serde(default, skip_serializing_if = "Edits::is_empty")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub(crate) set: Edits,
    #[schemars(range(min = -1e6, max = 1e6))]
    pub(crate) heading: Option<f32>,
    pub(crate) hold: Option<Vec<Control>>,
    pub(crate) action: Option<Action>,
    /// What `grab` takes hold of.
    pub(crate) part: Option<Grabbable>,
    /// What `pour` pours, in place of `pool.kind`.
    pub(crate) kind: Option<LiquidKind>,
    /// The point of the world that the action concerns.
    #[schemars(inner(range(min = -REACH, max = REACH)))]
    pub(crate) to: Option<[f32; 3]>,
    /// Square to the plane that `cut` cuts along. It may have any length but none.
    #[schemars(inner(range(min = -REACH, max = REACH)))]
    pub(crate) normal: Option<[f32; 3]>,
    /// The shape of what `spawn` adds, as in `slime.model`.
    pub(crate) model: Option<String>,
    /// What `place` puts there, such as `stone` or `minecraft:oak_stairs[facing=east]`.
    pub(crate) block: Option<String>,
}

impl Entry {
    pub(crate) fn action(action: Action) -> Self {
        Self { action: Some(action), ..Self::default() }
    }

    pub(crate) fn action_at(action: Action, to: glam::Vec3) -> Self {
        Self { to: Some(to.to_array().map(|axis| axis.clamp(-REACH, REACH))), ..Self::action(action) }
    }

    /// Adds a slime of the shape that the `settings` give to the driven one.
    pub(crate) fn spawn(to: glam::Vec3, settings: &SlimeSettings) -> Self {
        Self {
            model: Some(settings.model.clone()).filter(|model| !model.is_empty()),
            ..Self::action_at(Action::Spawn, to)
        }
    }

    pub(crate) fn cut(to: glam::Vec3, normal: glam::Vec3) -> Self {
        Self { normal: Some(normal.into()), ..Self::action_at(Action::Cut, to) }
    }

    /// An action on the block in the cell `at`.
    pub(crate) fn in_cell(action: Action, at: glam::IVec3) -> Self {
        Self::action_at(action, at.as_vec3() + 0.5)
    }

    pub(crate) fn place(at: glam::IVec3, block: &Block) -> Self {
        Self { block: Some(block.text().to_owned()), ..Self::in_cell(Action::Place, at) }
    }

    /// The models that it brings in, where the slime has these `settings`. It makes its edits of the model in those.
    pub(crate) fn sources(&self, settings: &mut SlimeSettings) -> impl Iterator<Item = Source> + use<> {
        let mut is_edited = false;
        for (key, name) in [("slime.model", &mut settings.model), ("slime.model_texture", &mut settings.model_texture)]
        {
            if let Some(new) = self.set.get(key).and_then(toml::Value::as_str) {
                (*name, is_edited) = (new.to_owned(), true);
            }
        }
        is_edited
            .then(|| settings.source())
            .into_iter()
            .chain(self.model.as_ref().map(|model| settings.source_of(model)))
    }

    /// Checks that the fields make sense together.
    pub(crate) fn check(&self) -> Result<(), String> {
        let needs_point = matches!(
            self.action,
            Some(
                Action::Teleport
                    | Action::Spawn
                    | Action::Grab
                    | Action::Pull
                    | Action::Pour
                    | Action::Scoop
                    | Action::Cut
            )
        ) || self
            .action
            .is_some_and(|action| action.tool().is_some() || action.builds() || action == Action::Drive);
        let (cuts, has_normal) = (
            self.action == Some(Action::Cut),
            self.normal.is_some_and(|own| glam::Vec3::from(own).try_normalize().is_some()),
        );
        let grabs = self.action == Some(Action::Grab);
        let fault = match self {
            Self { to: None, .. } if needs_point => "this action needs `to = [x, y, z]`",
            Self { to: Some(_), .. } if !needs_point => "`to` needs an action that takes a point, such as `teleport`",
            Self { part: None, .. } if grabs => {
                "`grab` needs a `part`: `slime`, `cape`, `banner`, `tank`, `lamp` or `pool`"
            }
            Self { part: Some(_), .. } if !grabs => "`part` goes with the action `grab`",
            Self { kind: Some(_), action, .. } if *action != Some(Action::Pour) => "`kind` goes with the action `pour`",
            _ if cuts && !has_normal => "`cut` needs `normal = [x, y, z]`, square to the blade and not all zero",
            Self { normal: Some(_), .. } if !cuts => "`normal` goes with the action `cut`",
            Self { model: Some(_), action, .. } if *action != Some(Action::Spawn) => {
                "`model` goes with the action `spawn`"
            }
            Self { block: None, action: Some(Action::Place), .. } => "`place` needs a `block`, such as \"stone\"",
            Self { block: Some(block), action: Some(Action::Place), .. } => return Block::typed(block).map(drop),
            Self { block: Some(_), .. } => "`block` goes with the action `place`",
            Self { tick: 0, action: Some(Action::Repeat), .. } => "`repeat` needs a tick of 1 or more",
            _ => return Ok(()),
        };
        Err(fault.to_owned())
    }
}

/// The controls with exactly `held` down.
pub(crate) fn hold(held: &[Control], heading: f32) -> Controls {
    Controls {
        forward: held.contains(&Control::Forward),
        back: held.contains(&Control::Back),
        left: held.contains(&Control::Left),
        right: held.contains(&Control::Right),
        jump: held.contains(&Control::Jump),
        sprint: held.contains(&Control::Sprint),
        sneak: held.contains(&Control::Sneak),
        heading,
    }
}

/// The controls that are down.
pub(super) fn held(controls: &Controls) -> Vec<Control> {
    let Controls { forward, back, left, right, jump, sprint, sneak, heading: _ } = *controls;
    let all = [
        (Control::Forward, forward),
        (Control::Back, back),
        (Control::Left, left),
        (Control::Right, right),
        (Control::Jump, jump),
        (Control::Sprint, sprint),
        (Control::Sneak, sneak),
    ];
    all.into_iter().filter_map(|(control, is_down)| is_down.then_some(control)).collect()
}

/// A script being played.
#[derive(Clone, Debug, Default)]
pub(super) struct Playback {
    entries: Arc<[Entry]>,
    next: usize,
    /// The world's tick at which the script last began.
    start: u64,
}

impl Playback {
    pub(super) fn new(mut entries: Vec<Entry>) -> Self {
        entries.sort_by_key(|entry| entry.tick);
        Self { entries: entries.into(), next: 0, start: 0 }
    }

    pub(super) fn is_over(&self) -> bool {
        self.next == self.entries.len()
    }

    /// A script that does from its tick 0 what this one would do from `tick` on.
    pub(super) fn rest(&self, tick: u64) -> Vec<Entry> {
        let (elapsed, (played, unplayed)) = (tick - self.start, self.entries.split_at(self.next));
        let mut rest: Vec<Entry> =
            unplayed.iter().map(|entry| Entry { tick: entry.tick.saturating_sub(elapsed), ..entry.clone() }).collect();
        let repeat = rest.iter().position(|entry| entry.action == Some(Action::Repeat));
        // A script that repeats is a ring, which is cut open at another place.
        if let Some(index) = repeat.filter(|_| elapsed > 0) {
            let (seam, period) = (rest[index].tick, unplayed[index].tick);
            rest.truncate(index + 1);
            rest[index].action = None;
            rest.pop_if(|last| *last == Entry { tick: seam, ..Entry::default() });
            rest.extend(played.iter().map(|entry| Entry { tick: seam + entry.tick, ..entry.clone() }));
            rest.push(Entry { tick: period, ..Entry::action(Action::Repeat) });
        }
        rest
    }

    /// The next entry that is due at `tick`. A `repeat` is carried out here and never handed on.
    pub(super) fn next_due(&mut self, tick: u64) -> Option<Entry> {
        let mut entry = self.entries.get(self.next).filter(|entry| self.start + entry.tick <= tick)?.clone();
        self.next += 1;
        if entry.action.take_if(|action| *action == Action::Repeat).is_some() {
            (self.next, self.start) = (0, tick);
        }
        Some(entry)
    }
}
