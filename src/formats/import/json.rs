//! The JSON of models, in which numbers are often written as text.

use anyhow::{Result, anyhow};
use glam::{Vec2, Vec3};
use serde::Deserialize;
use serde_json::Value;

use super::limits::{MOST_JSON_VALUES, check_count, is_in_range};
use crate::limits::{brief, check_memory, excerpt};
use crate::textures::parse_json;

/// What a value takes in a parsed tree, with its key and the spare room of its list.
const BYTES_PER_VALUE: usize = 200;

pub(super) fn parse(bytes: &[u8]) -> Result<Value> {
    // Each value in a list or an object follows one of these, and takes far more memory than its text.
    let value_count = bytes.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    check_count(value_count, MOST_JSON_VALUES, "values")?;
    check_memory(value_count * BYTES_PER_VALUE + bytes.len(), "the model")?;
    parse_json(bytes)
}

/// An error names the key at fault.
pub(super) fn typed<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| anyhow!("{}", brief(&error.to_string())))
}

/// A number within range, bare or in quotes.
pub(super) fn number(value: &Value) -> Option<f32> {
    let number = match value {
        Value::String(text) => text.trim().parse().ok(),
        _ => value.as_f64(),
    };
    number.map(|number| number as f32).filter(|&number| is_in_range(number))
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Number(pub(super) f32);

impl TryFrom<Value> for Number {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        // Blockbench writes null for a field that was left blank, and reads it as 0.
        let read = if value.is_null() { Some(0.0) } else { number(&value) };
        read.map(Self).ok_or_else(|| format!("{} is not a number, or is far too large", excerpt(&value)))
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(from = "[Number; 2]")]
pub(super) struct Pair(pub(super) Vec2);

impl From<[Number; 2]> for Pair {
    fn from(numbers: [Number; 2]) -> Self {
        Self(numbers.map(|number| number.0).into())
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(from = "[Number; 3]")]
pub(super) struct Triple(pub(super) Vec3);

impl From<[Number; 3]> for Triple {
    fn from(numbers: [Number; 3]) -> Self {
        Self(numbers.map(|number| number.0).into())
    }
}

/// True or false, bare or in quotes.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub(super) struct Switch(pub(super) bool);

impl From<Value> for Switch {
    fn from(value: Value) -> Self {
        Self(value == true || value == 1 || value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("true")))
    }
}
