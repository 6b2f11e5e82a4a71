//! STL, binary or as text, with every solid that it holds. Its normals are often wrong, so the winding alone is used.

use anyhow::{Context, Result, bail, ensure};
use glam::{Vec2, Vec3};

use super::draft::{Colouring, Draft, Space, corner};
use super::files::text;
use crate::limits::excerpt;

/// The bytes of free text before the count of triangles.
const TITLE_BYTES: usize = 80;
const HEADER_BYTES: usize = TITLE_BYTES + 4;
/// A normal, three corners and two spare bytes.
const RECORD_BYTES: usize = 50;

pub(super) fn read(bytes: &[u8]) -> Result<Draft> {
    let count = bytes.get(TITLE_BYTES..).and_then(|rest| rest.first_chunk()).map(|&word| u32::from_le_bytes(word));
    let records = bytes.get(HEADER_BYTES..).unwrap_or_default().as_chunks().0;
    // Any four bytes of text make a count that is far too large, even if the title begins with `solid`.
    if let Some(records) = count.and_then(|count| records.get(..count as usize)) {
        return read_binary(records);
    }
    let text = text(bytes);
    match count {
        Some(count) if text.contains('\0') => {
            bail!("it is damaged or only partly saved: it holds {} of its {count} triangles", records.len())
        }
        _ => read_text(&text),
    }
}

fn read_binary(records: &[[u8; RECORD_BYTES]]) -> Result<Draft> {
    let mut draft = Draft::new(Space::ZUp);
    draft.reserve(records.len())?;
    for record in records {
        let words = record.as_chunks().0;
        let point = |vector: usize| Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(words[3 * vector + axis])));
        draft.add_triangle([1, 2, 3].map(|vector| corner(point(vector), Vec2::ZERO, None)), Colouring::PLAIN)?;
    }
    Ok(draft)
}

fn read_text(text: &str) -> Result<Draft> {
    let mut draft = Draft::new(Space::ZUp);
    let (mut ring, mut is_stl, mut is_open) = (Vec::new(), false, false);
    for (number, line) in (1..).zip(text.lines()).flat_map(|(at, line)| line.split('\r').map(move |own| (at, own))) {
        let mut words = line.split_whitespace();
        let keyword = words.next().unwrap_or_default();
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        if is("vertex") {
            let point = read_point(words)
                .with_context(|| format!("line {number} is not a vertex: {}", excerpt(line.trim())))?;
            ensure!(ring.len() < 3, "line {number} gives a facet a fourth vertex");
            ring.push(corner(point, Vec2::ZERO, None));
        } else if is("endloop") {
            let corners = ring[..].try_into().ok().with_context(|| format!("line {number} ends a facet too soon"))?;
            draft.add_triangle(corners, Colouring::PLAIN)?;
            ring.clear();
        } else if is("solid") || is("facet") || is("endsolid") {
            (is_stl, is_open) = (true, !is("endsolid"));
        }
    }
    ensure!(is_stl, "it is not an STL file");
    ensure!(!is_open, "it is only partly saved: it ends before its `endsolid`");
    Ok(draft)
}

/// Some programs write a decimal comma, which cannot be mistaken here since spaces part the numbers.
fn read_point<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<Vec3> {
    let mut number = || words.next().and_then(|word| word.parse().or_else(|_| word.replace(',', ".").parse()).ok());
    Some(Vec3::new(number()?, number()?, number()?))
}
