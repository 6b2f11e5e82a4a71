//! Overlays: folders of a pack that replace its files in some versions of the game.
//!
//! A pack is shown as the newest version that it names would show it. Overlays for older versions are thus left out.
//! A range such as `[34, 999]` stands for every later version, and so ends with the newest that there is.

use std::ops::RangeInclusive;

use anyhow::Result;
use serde::Deserialize;

use crate::textures::json::{self, Quotable};

/// The pack format of Java Edition 26.2, which is the newest that is known here.
pub(crate) const NEWEST_PACK_FORMAT: u32 = 88;
/// A range that starts this far ahead names no real version. Authors switch an overlay off that way.
const UNREACHED_FORMAT: f64 = 2.0 * NEWEST_PACK_FORMAT as f64;

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with a \"pack\" key")]
struct PackMcmeta {
    pack: Versions,
    overlays: Overlays,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Overlays {
    entries: Vec<Versions>,
}

/// The formats of the pack, or of one overlay. The game has changed the spelling twice.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Versions {
    directory: String,
    pack_format: Option<Formats>,
    #[serde(alias = "supported_formats")]
    formats: Option<Formats>,
    min_format: Option<Formats>,
    max_format: Option<Formats>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a format's number, or a list of two")]
enum Formats {
    One(Quotable<f64>),
    /// A range, or under `min_format` and `max_format` a major and a minor number.
    List(Vec<f64>),
    Range {
        min_inclusive: f64,
        max_inclusive: f64,
    },
}

impl Formats {
    fn ends(&self) -> Option<[f64; 2]> {
        match self {
            Self::One(format) => Some([format.get(); 2]),
            Self::List(formats) => Some([*formats.first()?, *formats.last()?]),
            Self::Range { min_inclusive, max_inclusive } => Some([*min_inclusive, *max_inclusive]),
        }
    }
}

impl Versions {
    fn range(&self) -> Option<RangeInclusive<f64>> {
        let end = |formats: &Option<Formats>, end: usize| Some(formats.as_ref()?.ends()?[end]);
        let [least, most] = [(&self.min_format, 0), (&self.max_format, 1)]
            .map(|(major, side)| end(major, 0).or(end(&self.formats, side)).or(end(&self.pack_format, side)));
        Some(least?..=most?)
    }
}

/// The names of the folders that a `pack.mcmeta` lays over the pack, with the topmost last.
pub(super) fn applied(pack_mcmeta: &[u8]) -> Result<Vec<String>> {
    let PackMcmeta { pack, overlays } = json::parse(pack_mcmeta)?;
    let ranges = overlays.entries.iter().chain([&pack]).filter_map(Versions::range);
    let firsts = ranges.map(|range| *range.start()).filter(|&first| first < UNREACHED_FORMAT);
    let last = pack.range().map(|range| range.end().min(NEWEST_PACK_FORMAT.into()));
    let newest = firsts.chain(last).fold(0.0, f64::max);
    let applies = |overlay: &Versions| overlay.range().is_some_and(|range| range.contains(&newest));
    Ok(overlays.entries.into_iter().filter(applies).map(|overlay| overlay.directory).collect())
}
