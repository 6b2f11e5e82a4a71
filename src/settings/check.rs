//! The one place where values are held to their declared types and ranges.

use toml::{Table, Value};

use super::schema::{self, Field, Kind, Schema};
use super::{SettingsError, refuse};
use crate::limits::excerpt;

/// How alike two names must be, from 0 to 1, for one to be offered in place of the other.
const NEAR_MISS: f64 = 0.8;
/// Only this many characters of a name are compared.
const LONGEST_NAME: usize = 60;
/// Text is a name or a path, and no usual system takes a path of more bytes.
const LONGEST_TEXT: usize = 4096;

pub(super) const BACKSLASH_ADVICE: &str = "Between double quotes a backslash starts an escape: write a path with \
    forward slashes, as \"C:/art/cape.png\", or in single quotes, as 'C:\\art\\cape.png'";

impl Schema {
    /// Checks all that a preset gives.
    pub(crate) fn check_preset(&self, preset: &mut Value) -> Result<(), SettingsError> {
        self.check("", preset, &self.root)
    }

    /// Checks `value`, which stands at `key`, and turns a decimal such as `32.0` into the whole number that it means.
    pub(super) fn check(&self, key: &str, value: &mut Value, kind: &Kind) -> Result<(), SettingsError> {
        match (kind, &mut *value) {
            (Kind::Number { min, max, whole: true }, Value::Float(number))
                if number.fract() == 0.0 && (*min..=*max).contains(number) =>
            {
                *value = Value::Integer(*number as i64);
            }
            // Parameters are stored as `f32`, where 0.1 is a little over 0.1.
            (Kind::Number { min, max, whole: false }, Value::Float(number))
                if (*min as f32..=*max as f32).contains(&(*number as f32)) && (*number as f32).is_finite() => {}
            (Kind::Number { min, max, .. }, Value::Integer(number)) if (*min..=*max).contains(&(*number as f64)) => {}
            (Kind::Toggle, Value::Boolean(_)) => {}
            (Kind::Choice(choices), Value::String(name)) if choices.iter().any(|choice| choice.name == *name) => {}
            (Kind::Text, Value::String(text)) if text.contains(char::is_control) => {
                refuse!("`{key}` is {:?}, which holds a control character. {BACKSLASH_ADVICE}", excerpt(text))
            }
            (Kind::Text, Value::String(text)) if text.len() > LONGEST_TEXT => {
                refuse!("`{key}` is longer than the limit of {LONGEST_TEXT} bytes")
            }
            (Kind::Text | Kind::Packed, Value::String(_)) => {}
            (Kind::List { item, least, most }, Value::Array(items)) if (*least..=*most).contains(&items.len()) => {
                for (index, value) in items.iter_mut().enumerate() {
                    self.check(&format!("{key}[{index}]"), value, item)?;
                }
            }
            (Kind::Table(fields), Value::Table(table)) => self.check_table(key, table, fields)?,
            (Kind::Edits, Value::Table(_)) => {}
            _ => refuse!("`{key}` must be {}, not {}", describe(kind), excerpt(value)),
        }
        Ok(())
    }

    fn check_table(&self, prefix: &str, table: &mut Table, fields: &[Field]) -> Result<(), SettingsError> {
        for (name, value) in table.iter_mut() {
            let key = schema::join(prefix, name);
            match fields.iter().find(|field| field.key == *name) {
                Some(field) => self.check(&key, value, &field.kind)?,
                None => return Err(self.unknown_key(&key, name, fields)),
            }
        }
        if let Some(missing) = fields.iter().find(|field| field.required && !table.contains_key(&field.key)) {
            refuse!("`{prefix}` needs `{}`, {}", missing.key, describe(&missing.kind));
        }
        Ok(())
    }

    /// The error for `key`, whose last part `name` is none of `siblings`.
    pub(super) fn unknown_key(&self, key: &str, name: &str, siblings: &[Field]) -> SettingsError {
        let prefix = &key[..key.len() - name.len()];
        let sibling =
            nearest(name, siblings.iter().map(|field| field.key.as_str())).map(|near| format!("{prefix}{near}"));
        let same_name = |field: &&Field| field.key.rsplit('.').next() == Some(name);
        let misplaced: Vec<&str> = self.parameters().iter().filter(same_name).map(|field| field.key.as_str()).collect();
        let advice = match sibling {
            Some(near) => format!("did you mean `{near}`?"),
            None if !misplaced.is_empty() => format!("did you mean `{}`?", misplaced.join("` or `")),
            None if siblings.is_empty() => "`wobblebox params` lists them all".to_owned(),
            None => format!("the keys here are {}", list(siblings.iter().map(|field| field.key.as_str()))),
        };
        SettingsError(format!("unknown key `{}`; {advice}", excerpt(key)))
    }
}

/// The known name that `name` most likely meant.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.to_lowercase().chars().take(LONGEST_NAME).collect();
    let likeness =
        |other: &str| strsim::jaro_winkler(&name, other) + strsim::normalized_damerau_levenshtein(&name, other);
    let best = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (strsim::jaro_winkler(&name, best) >= NEAR_MISS).then_some(best)
}

pub(crate) fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// What would be accepted, in words.
pub(super) fn describe(kind: &Kind) -> String {
    match kind {
        Kind::Number { min, max, whole: true } => format!("a whole number from {min} to {max}"),
        Kind::Number { min, max, whole: false } => format!("a number from {min} to {max}"),
        Kind::Toggle => "true or false".to_owned(),
        Kind::Choice(choices) => format!("one of {}", list(choices.iter().map(|choice| choice.name.as_str()))),
        Kind::Text => "text".to_owned(),
        Kind::Packed => "packed numbers, as text".to_owned(),
        Kind::List { item, least, most } if least == most => {
            format!("a list of {most} values, each {}", describe(item))
        }
        Kind::List { item, most: usize::MAX, .. } => format!("a list of values, each {}", describe(item)),
        Kind::List { item, most, .. } => format!("a list of at most {most} values, each {}", describe(item)),
        Kind::Table(fields) => format!("a table of {}", list(fields.iter().map(|field| field.key.as_str()))),
        Kind::Edits => "a table such as { \"slime.stiffness\" = 200 }".to_owned(),
    }
}
