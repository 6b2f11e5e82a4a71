//! Every parameter at each of its extremes, and in random combinations, in mid-run.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use toml::Value;

use super::{Easel, is_finite};
use crate::settings::schema::{Field, Kind};
use crate::settings::{Edits, lookup};
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::script::Entry;
use crate::world::settings::SCHEMA;
use crate::world::settings::Settings;

/// Small, so that the extremes are all that costs time.
const BUSY_GARDEN: &str = "stage = { tanks = 1, banners = 1 }\nslime.count = 2\npool.resolution = 6
    script = [{ tick = 0, hold = ['forward', 'left', 'jump', 'sprint'] }]";
/// Both kinds of real liquid, as coarse as they come.
const BUSY_POOL: &str =
    "scene = 'pool'\nstage.tanks = 1\npool.resolution = 6\ntank = { contents = 'liquid', fill = 0.1 }";

fn extremes(kind: &Kind) -> Vec<Value> {
    match kind {
        Kind::Number { min, max, whole: true } => vec![(*min as i64).into(), (*max as i64).into()],
        Kind::Number { min, max, .. } => vec![(*min).into(), (*max).into()],
        Kind::Toggle => vec![true.into(), false.into()],
        Kind::Choice(choices) => choices.iter().map(|choice| choice.name.as_str().into()).collect(),
        Kind::List { item, least, most } => {
            let lists = extremes(item).into_iter().map(|item| vec![item; *most].into());
            lists.chain((*least == 0).then(|| Value::Array(Vec::new()))).collect()
        }
        Kind::Table(fields) => {
            // The corners of a block must differ, so each keeps to its own end.
            let value = |field: &Field, end: usize| {
                let end = ["min", "max"].iter().position(|&corner| corner == field.key).unwrap_or(end);
                // The only text in a table is the name of a bone.
                (field.key.clone(), extremes(&field.kind).into_iter().nth(end).unwrap_or("body".into()))
            };
            [0, 1].map(|end| Value::Table(fields.iter().map(|field| value(field, end)).collect())).into()
        }
        // Text names files, which have tests of their own.
        Kind::Text | Kind::Packed | Kind::Edits => Vec::new(),
    }
}

fn anywhere(field: &Field, random: &mut Pcg32) -> Option<Value> {
    match field.kind {
        Kind::Number { min, max, whole } if random.random_bool(0.6) => {
            let number = min + (max - min) * random.random::<f64>().powi(if field.logarithmic { 4 } else { 1 });
            Some(if whole { (number as i64).into() } else { number.into() })
        }
        _ => extremes(&field.kind).choose(random).cloned(),
    }
}

struct Trial {
    world: World,
    builder: FrameBuilder,
    easel: Easel,
}

impl Trial {
    fn new(preset: &str) -> Self {
        Self {
            world: World::new(Settings::parse(preset).unwrap()),
            builder: FrameBuilder::default(),
            easel: Easel::new(),
        }
    }

    fn survive_extremes(&mut self, field: &Field) {
        let before = lookup(&self.world.settings().values(), &field.key).cloned();
        for value in extremes(&field.kind) {
            self.survive(Edits::from_iter([(field.key.clone(), value)]), 4);
        }
        let set = before.map(|value| (field.key.clone(), value)).into_iter().collect();
        self.world.apply(Entry { set, ..Entry::default() });
    }

    fn survive(&mut self, edits: Edits, ticks: u32) {
        let keys: Vec<String> = edits.keys().cloned().collect();
        Settings::clone(self.world.settings()).edit(&edits).unwrap();
        self.world.apply(Entry { set: edits, ..Entry::default() });
        (0..ticks).for_each(|_| self.world.step());
        let frame = self.builder.draw(&self.world);
        // JSON has no NaN, and writes null for it.
        assert!(is_finite(&frame) && !self.world.report(&frame, true).contains("null"), "after {keys:?}");
        // Any validation error fails the drawing.
        self.easel.draw(&frame, self.world.settings(), [48, 32]);
    }
}

#[test]
fn each_parameter_at_each_extreme() {
    let (mut garden, mut volume) = (Trial::new(BUSY_GARDEN), Trial::new("scene = 'volume'"));
    let mut pool = Trial::new(BUSY_POOL);
    for field in SCHEMA.parameters() {
        let trial = match field.key.split_once('.') {
            Some(("volume", _)) => &mut volume,
            Some(("pool", _) | ("tank", "gravity")) => &mut pool,
            _ => &mut garden,
        };
        trial.survive_extremes(field);
    }
}

#[test]
fn a_model_at_each_extreme() {
    let mut trial =
        Trial::new("scene = 'slime'\nslime.model = 'player'\nscript = [{ tick = 0, hold = ['left', 'jump'] }]");
    let is_its_own = |field: &&Field| field.key.starts_with("slime.") || field.key.starts_with("view.s");
    SCHEMA.parameters().iter().filter(is_its_own).for_each(|field| trial.survive_extremes(field));
}

#[test]
fn random_combinations() {
    let (mut trial, mut random) = (Trial::new(BUSY_GARDEN), Pcg32::seed_from_u64(7));
    for round in 0..40 {
        // A change of stage starts everything afresh, so most rounds leave it alone.
        let is_free = |field: &&Field| round % 8 == 7 || !(field.key.starts_with("stage.") || field.key == "seed");
        let mut change = |field: &Field| {
            random.random_bool(0.25).then(|| anywhere(field, &mut random))?.map(|value| (field.key.clone(), value))
        };
        let mut edits: Edits = SCHEMA.parameters().iter().filter(is_free).filter_map(&mut change).collect();
        // The costs multiply: a tick of 64 of the finest slimes, at the most substeps, takes many seconds.
        if let Some(Value::Integer(count)) = edits.get_mut("slime.count") {
            *count = (*count).min(4);
        }
        if round % 8 == 0 {
            edits.extend(["stage.slime", "stage.player", "stage.lamp"].map(|key| (key.to_owned(), true.into())));
        }
        trial.survive(edits, 6);
    }
}
