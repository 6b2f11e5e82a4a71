//! The text of a preset, as nested tables.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use toml::{Table, Value};

use super::check::BACKSLASH_ADVICE;
use super::{SettingsError, refuse};
use crate::limits::{check_memory, excerpt};

/// The most that a preset may hold besides its `[[script]]` entries, of which there may be any number.
const LARGEST_PIECE_MIB: usize = 2;
/// The most memory that the parser takes for a byte of text. Ordinary text takes 50, and nested dotted keys 300.
const PARSING_BYTES_PER_BYTE: usize = 400;
/// A piece of this many bytes ends where the next entry starts.
const USUAL_PIECE: usize = 1 << 18;
const ENTRY_HEADER: &[u8] = b"[[script]]";

/// Reads a preset as a series of TOML documents, cut between the entries of its script. Most presets are one piece.
pub(crate) fn read_pieces(
    path: &Path,
    mut take: impl FnMut(Table) -> Result<(), SettingsError>,
) -> Result<(), SettingsError> {
    let unreadable = |error| SettingsError(format!("cannot read the preset: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let mut reader = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file));
    let (limit, mut bytes, mut first_line) = (LARGEST_PIECE_MIB << 20, Vec::new(), 1);
    loop {
        let line_start = bytes.len();
        let room = (limit + 1 - line_start) as u64;
        let is_last = reader.by_ref().take(room).read_until(b'\n', &mut bytes).map_err(unreadable)? == 0;
        if bytes.len() > limit {
            refuse!(
                "a preset may be {LARGEST_PIECE_MIB} MiB at most, not counting its `[[script]]` entries; write a long \
                 script with that heading above each entry"
            );
        }
        if is_last || (line_start >= USUAL_PIECE && bytes[line_start..].trim_ascii() == ENTRY_HEADER) {
            let piece = &bytes[..line_start];
            parse_piece(piece, is_last).and_then(&mut take).map_err(|error| match first_line {
                1 => error,
                _ => error.within(format!("counting from line {first_line}")),
            })?;
            first_line += bytes.drain(..line_start).filter(|&byte| byte == b'\n').count();
        }
        if is_last {
            return Ok(());
        }
    }
}

fn parse_piece(bytes: &[u8], is_last: bool) -> Result<Table, SettingsError> {
    let Ok(text) = str::from_utf8(bytes) else {
        refuse!("a preset is TOML text, and this is not valid UTF-8; save it again as UTF-8");
    };
    // An editor may be half way through saving it.
    if is_last && text.trim().is_empty() {
        refuse!("the file is empty; the shortest preset is a line such as `scene = \"tank\"`");
    }
    check_memory(text.len() * PARSING_BYTES_PER_BYTE, "reading the preset")
        .map_err(|error| SettingsError(error.to_string()))?;
    parse_toml(text)
}

pub(crate) fn parse_toml(text: &str) -> Result<Table, SettingsError> {
    text.parse().map_err(|error| describe_fault(text, &error))
}

/// The parser's own account repeats the whole line, however long that is.
fn describe_fault(text: &str, error: &toml::de::Error) -> SettingsError {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    let (number, column) = (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let advice = if line.contains('\\') { BACKSLASH_ADVICE } else { "" };
    let (cause, line) = (error.message(), excerpt(line.trim()));
    let message = format!("TOML parse error at line {number}, column {column}: {cause}\n    {line}\n{advice}");
    SettingsError(message.trim_end().to_owned())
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
