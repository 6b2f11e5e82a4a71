//! The text of a preset, as nested tables.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::{Table, Value};

use super::check::BACKSLASH_ADVICE;
use super::{SettingsError, refuse};

/// Room for a recording of an hour in which something changes on every tick.
const LARGEST_PRESET_MIB: u64 = 32;

pub(crate) fn read_text(path: &Path) -> Result<String, SettingsError> {
    let (limit, mut bytes) = (LARGEST_PRESET_MIB << 20, Vec::new());
    if let Err(error) = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
        refuse!("cannot read the preset: {error}");
    }
    if bytes.len() as u64 > limit {
        refuse!("a preset may be {LARGEST_PRESET_MIB} MiB at most");
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        refuse!("a preset is TOML text, and this is not valid UTF-8; save it again as UTF-8");
    }
    // An editor may be half way through saving it.
    if text.trim().is_empty() {
        refuse!("the file is empty; the shortest preset is a line such as `scene = \"tank\"`");
    }
    Ok(text.into_owned())
}

pub(crate) fn parse_toml(text: &str) -> Result<Table, SettingsError> {
    text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count();
        let has_backslash = text.lines().nth(line).is_some_and(|line| line.contains('\\'));
        let advice = if has_backslash { BACKSLASH_ADVICE } else { "" };
        SettingsError(format!("{error}{advice}").trim_end().to_owned())
    })
}

/// Lays `top` over `values`. Tables merge; anything else, a list included, replaces.
pub(crate) fn overlay(values: &mut Table, top: Value) {
    let Value::Table(top) = top else { return };
    for (name, value) in top {
        match values.get_mut(&name) {
            Some(Value::Table(inner)) => overlay(inner, value),
            _ => drop(values.insert(name, value)),
        }
    }
}
