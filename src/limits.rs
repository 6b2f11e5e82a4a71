//! Keeping within bounds whatever the input: memory that is asked for before it is used, and messages that stay short.

use std::borrow::Cow;
use std::fmt::Display;

/// The most characters of a user's value that a message repeats.
const LONGEST_QUOTE: usize = 60;
/// The most characters in a whole message.
const LONGEST_MESSAGE: usize = 2000;

/// The system would not give the memory for a request that is within every stated limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is not enough memory for {purpose}, which needs {} MiB", bytes.div_ceil(1 << 20))]
pub(crate) struct OutOfMemory {
    purpose: &'static str,
    bytes: usize,
}

/// An empty list with room for `count` items. An ordinary allocation would abort the program where this fails.
pub(crate) fn reserved<T>(count: usize, purpose: &'static str) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    match items.try_reserve_exact(count) {
        Ok(()) => Ok(items),
        Err(_) => Err(OutOfMemory { purpose, bytes: count.saturating_mul(size_of::<T>()) }),
    }
}

/// A list of `count` copies of `value`.
pub(crate) fn filled<T: Clone>(count: usize, value: T, purpose: &'static str) -> Result<Vec<T>, OutOfMemory> {
    let mut items = reserved(count, purpose)?;
    items.resize(count, value);
    Ok(items)
}

/// Checks that `bytes` can be had, before work that takes them in many allocations or inside a library.
pub(crate) fn check_memory(bytes: usize, purpose: &'static str) -> Result<(), OutOfMemory> {
    // The optimiser would otherwise remove an allocation that is never used.
    reserved::<u8>(bytes, purpose).map(|room| drop(std::hint::black_box(room)))
}

/// Each coordinate brought within `limit` of zero, so that what is saved passes the check when it is read.
pub(crate) fn bounded<const N: usize>(vector: impl Into<[f32; N]>, limit: f32) -> [f32; N] {
    vector.into().map(|number| if number.is_nan() { 0.0 } else { number.clamp(-limit, limit) })
}

/// A user's value, key or name, cut to a length that suits a message.
pub(crate) fn excerpt(value: impl Display) -> String {
    without_middle(&value.to_string(), LONGEST_QUOTE).into_owned()
}

/// A message of readable length. Its start names the file and its end the cause, so the middle is what goes.
pub(crate) fn brief(message: &str) -> Cow<'_, str> {
    without_middle(message, LONGEST_MESSAGE)
}

fn without_middle(text: &str, longest: usize) -> Cow<'_, str> {
    let starts = || text.char_indices().map(|(at, _)| at);
    match (starts().nth(longest), starts().nth(longest / 2), starts().nth_back(longest / 2 - 2)) {
        (Some(_), Some(head), Some(tail)) => format!("{}…{}", &text[..head], &text[tail..]).into(),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_keeps_both_ends_and_short_text_is_left_alone() {
        let whole = "é".repeat(LONGEST_QUOTE);
        assert_eq!(excerpt(&whole), whole);
        let cut = excerpt(format!("start{whole}end"));
        assert!(cut.starts_with("starté") && cut.ends_with("éend") && cut.contains('…'), "{cut}");
        assert_eq!(cut.chars().count(), LONGEST_QUOTE);
    }

    #[test]
    fn memory_that_cannot_be_had_is_an_error() {
        let message = check_memory(1 << 60, "everything").unwrap_err().to_string();
        assert_eq!(message, "there is not enough memory for everything, which needs 1099511627776 MiB");
    }
}
