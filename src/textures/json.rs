//! The JSON of packs, which the game reads leniently and which authors therefore write loosely.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_with::{As, DisplayFromStr};

/// Takes comments, trailing commas, single quotes and bare keys. An error names the line, or the key.
pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let json: Option<serde_json::Value> =
        jsonc_parser::parse_to_serde_value(&text, &Default::default()).context("it is not valid JSON")?;
    serde_path_to_error::deserialize(json.context("the file is empty")?).map_err(|error| anyhow!("{error}"))
}

/// A value that may stand in quotes, as in `"frametime": "2"`.
#[derive(Clone, Copy, Deserialize)]
#[serde(
    untagged,
    bound = "T: Deserialize<'de> + FromStr<Err: Display>",
    expecting = "expected a number, or true or false for a switch"
)]
pub(super) enum Quotable<T> {
    Bare(T),
    Quoted(#[serde(with = "As::<DisplayFromStr>")] T),
}

impl<T> Quotable<T> {
    pub(super) fn get(self) -> T {
        let (Self::Bare(value) | Self::Quoted(value)) = self;
        value
    }
}
