//! The text of a preset, as nested tables.

use toml::{Table, Value};

use super::SettingsError;
use super::check::BACKSLASH_ADVICE;
use crate::limits::excerpt;

pub(crate) fn parse_toml(text: &str) -> Result<Table, SettingsError> {
    text.parse().map_err(|error| describe_fault(text, &error))
}

/// The parser's own account repeats the whole line, however long that is.
fn describe_fault(text: &str, error: &toml::de::Error) -> SettingsError {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let (number, column) = line_and_column_after(before);
    let line = text.lines().nth(number - 1).unwrap_or_default();
    let advice = if line.contains('\\') { BACKSLASH_ADVICE } else { "" };
    let (cause, line) = (error.message(), excerpt(line.trim()));
    let message = format!("TOML parse error at line {number}, column {column}: {cause}\n    {line}\n{advice}");
    SettingsError(message.trim_end().to_owned())
}

/// Where a text goes on after its start, `before`. Both count from 1.
pub(super) fn line_and_column_after(before: &str) -> (usize, usize) {
    (before.matches('\n').count() + 1, before.chars().rev().take_while(|&letter| letter != '\n').count() + 1)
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
