//! Reads a preset's file in pieces, since the parser takes many times the memory of the text that it is given.
//!
//! Only a script and the lists of saved things can be long, so the cuts fall between their entries. The file is read in
//! sections, which end before a `[[script]]` or `[[saved.NAME]]` heading, and a section is cut again if it holds a long
//! `script = [...]`. Most presets are one piece.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use toml::{Table, Value};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::text::line_and_column_after;
use super::{SettingsError, parse_toml, refuse};
use crate::limits::check_memory;

/// The most that a preset may hold besides its `[[script]]` and `[[saved.NAME]]` entries, of which there may be any number.
const LARGEST_SECTION_MIB: usize = 32;
/// The most that a preset may hold besides its script.
const LARGEST_PIECE_MIB: usize = 2;
/// The most memory that the parser takes for a byte of text. Ordinary text takes 50, and nested dotted keys 300.
const PARSING_BYTES_PER_BYTE: usize = 400;
/// A piece of this many bytes ends where the next entry starts.
const USUAL_PIECE: usize = 1 << 18;

/// Hands a preset to `take` as a series of TOML documents, in the order of the file.
pub(crate) fn read_pieces(
    path: &Path,
    mut take: impl FnMut(Table) -> Result<(), SettingsError>,
) -> Result<(), SettingsError> {
    let unreadable = |error| SettingsError(format!("cannot read the preset: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let mut reader = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file));
    let (limit, mut bytes, mut first_line) = (LARGEST_SECTION_MIB << 20, Vec::new(), 1);
    loop {
        let line_start = bytes.len();
        let room = (limit + 1 - line_start) as u64;
        let is_last = reader.by_ref().take(room).read_until(b'\n', &mut bytes).map_err(unreadable)? == 0;
        if bytes.len() > limit {
            refuse!(
                "a preset may be {LARGEST_SECTION_MIB} MiB at most, not counting its `[[script]]` entries; write a \
                 long script with that heading above each entry"
            );
        }
        // An editor may be half way through saving it.
        if is_last && bytes.trim_ascii().is_empty() {
            refuse!("the file is empty; the shortest preset is a line such as `scene = \"tank\"`");
        }
        if is_last || (line_start >= USUAL_PIECE && is_entry_heading(bytes[line_start..].trim_ascii())) {
            read_section(&bytes[..line_start], first_line, &mut take)?;
            first_line += bytes.drain(..line_start).filter(|&byte| byte == b'\n').count();
        }
        if is_last {
            return Ok(());
        }
    }
}

/// A list within an entry, such as `[[saved.tanks.blobs]]`, stays with that entry.
fn is_entry_heading(line: &[u8]) -> bool {
    let list = line.strip_prefix(b"[[saved.").and_then(|rest| rest.strip_suffix(b"]]"));
    line == b"[[script]]" || list.is_some_and(|name| !name.contains(&b'.'))
}

/// Adds a piece to those before it. Tables merge, and a list goes on from where the last piece left it.
pub(crate) fn append(whole: &mut Table, piece: Value) {
    let Value::Table(piece) = piece else { return };
    for (name, value) in piece {
        match (whole.get_mut(&name), value) {
            (Some(Value::Table(inner)), value) => append(inner, value),
            (Some(Value::Array(items)), Value::Array(more)) => items.extend(more),
            (_, value) => drop(whole.insert(name, value)),
        }
    }
}

fn read_section(
    bytes: &[u8],
    first_line: usize,
    take: &mut impl FnMut(Table) -> Result<(), SettingsError>,
) -> Result<(), SettingsError> {
    let Ok(text) = str::from_utf8(bytes) else {
        refuse!("a preset is TOML text, and this is not valid UTF-8; save it again as UTF-8");
    };
    let mut start = 0;
    for cut in cuts_in_script_list(text).into_iter().map(Some).chain([None]) {
        let piece = &text[start..cut.unwrap_or(text.len())];
        if piece.len() > LARGEST_PIECE_MIB << 20 {
            refuse!("a preset may be {LARGEST_PIECE_MIB} MiB at most, not counting its script");
        }
        check_memory(piece.len() * PARSING_BYTES_PER_BYTE, "reading the preset")
            .map_err(|error| SettingsError(error.to_string()))?;
        // The list is closed before each cut and opened again after it.
        let (opening, closing) = (if start > 0 { "script = [" } else { "" }, if cut.is_some() { "]" } else { "" });
        parse_toml(&[opening, piece, closing].concat())
            .and_then(&mut *take)
            .map_err(|error| placed(error, first_line, &text[..start]))?;
        start += piece.len();
    }
    Ok(())
}

/// Where to cut a `script = [...]` into pieces of the usual size. Each cut follows the comma after an entry.
fn cuts_in_script_list(text: &str) -> Vec<usize> {
    let (mut cuts, mut depth, mut statement_start, mut is_script) = (Vec::new(), 0_usize, 0, false);
    for token in Source::new(text).lex() {
        let (start, end) = (token.span().start(), token.span().end());
        match token.kind() {
            TokenKind::Newline if depth == 0 => statement_start = end,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                if depth == 0 {
                    // A bracket with no key before it starts a heading, and the script's list cannot follow one.
                    let Some(key) = text[statement_start..start].trim().strip_suffix('=') else { break };
                    is_script = key.trim_end().trim_matches(['"', '\'']) == "script";
                    statement_start = end;
                }
                depth += 1;
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
            TokenKind::Comma if is_script && depth == 1 && end - cuts.last().unwrap_or(&0) >= USUAL_PIECE => {
                cuts.push(end);
            }
            _ => {}
        }
    }
    cuts
}

/// A fault's line and entry are counted from the start of its piece, so the message says where that is.
fn placed(error: SettingsError, first_line: usize, before: &str) -> SettingsError {
    let (line, column) = line_and_column_after(before);
    match (first_line + line - 1, column) {
        (1, 1) => error,
        (line, 1) => error.within(format!("counting from line {line}")),
        (line, column) => error.within(format!("counting from line {line}, column {column}")),
    }
}
