//! Values by dotted key, as a slider, `--set` or a script gives them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::check::nearest;
use super::schema::{self, Kind, Schema};
use super::text::with_plain_spaces;
use super::{SettingsError, refuse};
use crate::limits::excerpt;

/// New values by dotted key. They take effect together.
pub(crate) type Edits = Table;

impl Schema {
    /// Reads the VALUE of `--set KEY=VALUE`: TOML, or else a bare word or path.
    pub(crate) fn parse_value(&self, key: &str, text: &str) -> Value {
        let wants_text = self.parameter(key).is_some_and(|field| matches!(field.kind, Kind::Text));
        match with_plain_spaces(text).trim().parse::<Value>() {
            // A file may well be called `2024`.
            Ok(value) if value.is_str() || !wants_text => value,
            _ => Value::String(text.to_owned()),
        }
    }

    /// Checks edits, and spells out any nested tables among them as dotted keys.
    pub(crate) fn checked(&self, edits: &Edits) -> Result<Edits, SettingsError> {
        let mut flat = Edits::new();
        for (key, value) in edits {
            self.flatten(key, value.clone(), &mut flat)?;
        }
        Ok(flat)
    }

    fn flatten(&self, key: &str, value: Value, flat: &mut Edits) -> Result<(), SettingsError> {
        match (self.kind_at(key)?, value) {
            (Kind::Table(_), Value::Table(table)) => {
                table.into_iter().try_for_each(|(name, value)| self.flatten(&schema::join(key, &name), value, flat))
            }
            (kind, mut value) => {
                self.check(key, &mut value, kind)?;
                flat.insert(key.to_owned(), value);
                Ok(())
            }
        }
    }

    fn kind_at(&self, key: &str) -> Result<&Kind, SettingsError> {
        let (mut kind, mut end) = (&self.root, 0);
        for name in key.split('.') {
            end += name.len();
            let fields = if let Kind::Table(fields) = kind { fields.as_slice() } else { &[] };
            match fields.iter().find(|field| field.key == name) {
                Some(field) => kind = &field.kind,
                None if end == key.len() => return Err(self.unknown_key(key, name, fields)),
                None => match nearest(key, self.parameters().iter().map(|field| field.key.as_str())) {
                    Some(near) => refuse!("unknown key `{}`; did you mean `{near}`?", excerpt(key)),
                    None => return Err(self.unknown_key(key, key, &[])),
                },
            }
            end += 1;
        }
        Ok(kind)
    }
}

pub(crate) fn shorten_decimals(value: &mut Value) {
    match value {
        Value::Float(number) => *number = schema::shortest(*number),
        Value::Array(items) => items.iter_mut().for_each(shorten_decimals),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| shorten_decimals(value)),
        _ => {}
    }
}

pub(crate) fn to_value(section: &impl Serialize) -> Value {
    let mut value = Value::try_from(section).expect("settings hold only what TOML can express");
    shorten_decimals(&mut value);
    value
}

/// Replaces the value at a dotted key within a section of the settings or, without a key, the whole section.
pub(crate) fn assign_within<T>(section: &mut T, key: Option<&str>, mut value: Value) -> Result<(), SettingsError>
where
    T: Serialize + DeserializeOwned,
{
    if let Some(key) = key {
        let mut values = Table::try_from(&*section).map_err(|error| SettingsError(error.to_string()))?;
        assign(&mut values, key, value);
        value = values.into();
    }
    *section = value.try_into().map_err(|error| SettingsError(error.to_string()))?;
    Ok(())
}

/// The value at a dotted key.
pub(crate) fn lookup<'a>(values: &'a Table, key: &str) -> Option<&'a Value> {
    match key.split_once('.') {
        Some((name, rest)) => lookup(values.get(name)?.as_table()?, rest),
        None => values.get(key),
    }
}

pub(crate) fn assign(values: &mut Table, key: &str, value: Value) {
    match key.split_once('.') {
        Some((name, rest)) => {
            if let Value::Table(inner) = values.entry(name).or_insert_with(|| Table::new().into()) {
                assign(inner, rest, value);
            }
        }
        None => drop(values.insert(key.to_owned(), value)),
    }
}
