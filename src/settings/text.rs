//! The text of a preset, as nested tables.

use std::borrow::Cow;

use toml::{Table, Value};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::SettingsError;
use super::check::BACKSLASH_ADVICE;
use crate::limits::excerpt;

/// Characters that take no room: the soft hyphen, zero-width spaces and joiners, and marks of direction or byte order.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub(crate) fn parse_toml(text: &str) -> Result<Table, SettingsError> {
    let text = with_plain_spaces(text);
    text.parse().map_err(|error| describe_fault(&text, &error))
}

/// The text as it looks. Web pages and some keyboards give no-break spaces and invisible characters, which TOML does not
/// take for space. Strings and comments are left as they are.
pub(super) fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let is_odd = |letter: char| !letter.is_ascii() && letter.is_whitespace() || is_invisible(letter);
    let (mut plain, mut rest) = (String::new(), text);
    // The lexer takes a string that follows such a space for part of a bare word, so it starts again after each.
    while let Some((at, letter)) = letters_outside_strings(rest).find(|&(_, letter)| is_odd(letter)) {
        plain.extend([&rest[..at], if letter.is_whitespace() { " " } else { "" }]);
        // It would also pass over a byte-order mark at its start.
        rest = rest[at + letter.len_utf8()..].trim_start_matches(is_invisible);
    }
    (plain + rest).into()
}

/// The characters of the keys, numbers and bare words, each with its offset.
fn letters_outside_strings(text: &str) -> impl Iterator<Item = (usize, char)> {
    let words = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Atom).map(|token| token.span());
    words.flat_map(|word| text[word.start()..word.end()].char_indices().map(move |(at, own)| (word.start() + at, own)))
}

/// The parser's own account repeats the whole line, however long that is.
fn describe_fault(text: &str, error: &toml::de::Error) -> SettingsError {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let (number, column) = line_and_column_after(before);
    let line = text.lines().nth(number - 1).and_then(|line| line.split('\r').next()).unwrap_or_default();
    let (cause, advice, line) = (error.message(), advice_for(line), excerpt(line.trim()));
    let message = format!("TOML parse error at line {number}, column {column}: {cause}\n    {line}\n{advice}");
    SettingsError(message.trim_end().to_owned())
}

/// Names the cause where a line looks right and is not.
fn advice_for(line: &str) -> String {
    if line.trim_start().starts_with("```") {
        return "This line marks code in Markdown, and is no part of the preset; remove it".to_owned();
    }
    let Some((_, letter)) = letters_outside_strings(line).find(|(_, letter)| !letter.is_ascii()) else {
        return if line.contains('\\') { BACKSLASH_ADVICE } else { "" }.to_owned();
    };
    let fix = match letter {
        '‘'..='‟' | '«' | '»' => "is a typographic quote; type \" in its place",
        '‐'..='―' | '−' => "is a typographic dash; type - in its place",
        _ => "can stand only between quotes, since keys, numbers and punctuation are plain ASCII",
    };
    format!("The character {letter} (U+{:04X}) {fix}", u32::from(letter))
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
