//! How parameters are declared, described, read and checked. Nothing here knows a part of the world.

#[macro_use]
mod declare;

mod check;
mod edits;
mod packed;
mod pieces;
pub(crate) mod schema;
mod text;

pub(crate) use check::{list, nearest};
pub(crate) use edits::{Edits, assign, assign_within, lookup, shorten_decimals, to_value};
pub(crate) use packed::Packed;
pub(crate) use pieces::{append, read_pieces};
pub(crate) use text::{overlay, parse_toml};

/// Why a scene, a preset or a value was refused. It names the file or key, and what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct SettingsError(pub(crate) String);

impl SettingsError {
    /// The same error, saying where it happened.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

/// Returns a [`SettingsError`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::settings::SettingsError(format!($($message)*))) };
}
pub(crate) use refuse;
