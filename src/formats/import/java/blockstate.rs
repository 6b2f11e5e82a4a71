//! A pack's blockstates, which say which models a block has, by its properties, and how each is turned.

use anyhow::{Result, bail};
use glam::{Mat3, Vec3};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::blocks::Block;
use crate::formats::import::json::{self, Number, Switch};

/// One model of a block's.
#[derive(Deserialize)]
pub(super) struct Placed {
    pub(super) model: String,
    /// In degrees, clockwise as seen along each axis toward the origin.
    #[serde(default)]
    x: Number,
    #[serde(default)]
    y: Number,
    #[serde(default)]
    z: Number,
    #[serde(default)]
    pub(super) uvlock: Switch,
}

impl Placed {
    /// The game allows only quarter turns, so the matrix is exact.
    pub(super) fn turn(&self) -> Mat3 {
        let about = |axis: Vec3, Number(degrees): Number| {
            let turn = Mat3::from_axis_angle(axis, -((degrees / 90.0).round() * 90.0).to_radians());
            Mat3::from_cols_array(&turn.to_cols_array().map(f32::round))
        };
        about(Vec3::Z, self.z) * about(Vec3::Y, self.y) * about(Vec3::X, self.x)
    }
}

/// The models that a blockstate gives to a block. There are none if no variant fits it.
pub(super) fn models(state: &Value, block: &Block) -> Result<Option<Vec<Placed>>> {
    let chosen: Vec<&Value> = match (state["variants"].as_object(), state["multipart"].as_array()) {
        (Some(variants), _) => match variant(variants, block) {
            Some(variant) => vec![variant],
            None => return Ok(None),
        },
        (_, Some(parts)) => {
            parts.iter().filter(|part| holds(&part["when"], block)).map(|part| &part["apply"]).collect()
        }
        _ => bail!("it has neither `variants` nor `multipart`"),
    };
    // Of several that the game chooses among at random, the first is taken.
    chosen.into_iter().map(|own| json::typed(own.get(0).unwrap_or(own))).collect::<Result<_>>().map(Some)
}

/// The first variant that the block's properties do not contradict. Where the block leaves some out, it is the one
/// that has most of the game's defaults for those.
fn variant<'a>(variants: &'a Map<String, Value>, block: &Block) -> Option<&'a Value> {
    fn pairs(key: &str) -> impl Iterator<Item = (&str, &str)> {
        key.split(',').filter_map(|pair| pair.split_once('='))
    }
    let fitting = variants
        .iter()
        .filter(|(key, _)| pairs(key).all(|(name, value)| block.given(name).is_none_or(|own| own == value)));
    fitting
        .min_by_key(|(key, _)| pairs(key).filter(|&(name, value)| block.get(name) != value).count())
        .map(|(_, variant)| variant)
}

/// A part without a condition is always there.
fn holds(condition: &Value, block: &Block) -> bool {
    condition.as_object().into_iter().flatten().all(|(name, wanted)| match (name.as_str(), wanted) {
        ("OR", Value::Array(choices)) => choices.iter().any(|choice| holds(choice, block)),
        ("AND", Value::Array(all)) => all.iter().all(|own| holds(own, block)),
        _ => {
            let wanted = wanted.as_str().map_or_else(|| wanted.to_string(), str::to_owned);
            let (list, is_negated) = wanted.strip_prefix('!').map_or((&*wanted, false), |rest| (rest, true));
            list.split('|').any(|value| value == block.get(name)) != is_negated
        }
    })
}
