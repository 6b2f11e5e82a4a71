//! The lines of an NRRD header, before any is given a meaning.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use anyhow::{Context, Result, ensure};

use crate::limits::excerpt;

const LONGEST_HEADER: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Fields {
    /// The `name: value` lines, in order.
    pub(super) named: Vec<(String, String)>,
    /// Where each is among those, by its plain name.
    places: BTreeMap<String, usize>,
    /// The `key:=value` lines.
    pub(super) notes: BTreeMap<String, String>,
}

impl Fields {
    /// Reads up to the blank line that ends the header.
    pub(super) fn read(reader: &mut impl BufRead) -> Result<Self> {
        let (mut reader, mut fields) = (reader.take(LONGEST_HEADER), Self::default());
        let mut next_line = || -> Result<String> {
            let mut line = Vec::new();
            reader.read_until(b'\n', &mut line)?;
            ensure!(reader.limit() > 0, "it is not an NRRD file, or its header is over {} MiB", LONGEST_HEADER >> 20);
            Ok(encoding_rs::UTF_8.decode_with_bom_removal(&line).0.trim_end_matches(['\r', '\n']).to_owned())
        };
        let magic = next_line()?;
        ensure!(magic.starts_with("NRRD00"), "it is not an NRRD file: those begin with `NRRD0001` to `NRRD0005`");
        loop {
            let line = next_line()?;
            match line.split_once(':') {
                _ if line.trim().is_empty() => return Ok(fields),
                _ if line.starts_with('#') => {}
                _ if fields.get("data file").is_some_and(|name| name.starts_with("LIST")) => return Ok(fields),
                Some((name, value)) if !line.contains(":=") || value.starts_with(' ') => {
                    let is_new = fields.places.insert(plain(name), fields.named.len()).is_none();
                    ensure!(is_new, "the header gives {} twice", quote(name));
                    fields.named.push((name.to_owned(), value.trim().to_owned()));
                }
                _ => {
                    let pair = line.split_once(":=");
                    let (key, value) =
                        pair.with_context(|| format!("the header's line {} is no field", quote(&line)))?;
                    fields.notes.insert(key.to_owned(), value.to_owned());
                }
            }
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.places.get(&plain(name)).map(|&place| self.named[place].1.as_str())
    }

    pub(super) fn required(&self, name: &str) -> Result<&str> {
        self.get(name).with_context(|| format!("the header has no `{name}` field"))
    }

    /// A whole number that is 0 when it is not given.
    pub(super) fn count(&self, name: &str) -> Result<u64> {
        let text = self.get(name).unwrap_or("0");
        text.parse().ok().with_context(|| format!("`{name}` must be a whole number, not {}", quote(text)))
    }

    /// The word that a field gives for one axis.
    pub(super) fn word(&self, name: &str, axis: usize) -> Option<&str> {
        self.get(name)?.split_whitespace().nth(axis)
    }
}

/// A name in lower case and without spaces, since `byte skip` is also written `byteskip`.
pub(super) fn plain(name: &str) -> String {
    name.to_lowercase().replace(' ', "")
}

pub(super) fn quote(text: &str) -> String {
    format!("`{}`", excerpt(text).escape_debug())
}
