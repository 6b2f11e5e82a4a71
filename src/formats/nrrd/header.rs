//! What an NRRD header says about how its samples are stored, and what of it is kept for a save.

use std::io::BufRead;

use anyhow::{Result, bail, ensure};
use glam::{DAffine3, UVec3};

use super::axes::Axes;
use super::fields::{Fields, plain, quote};
use super::scalar::Scalar;
use crate::field::BitGrid;
use crate::field::volume::{MOST_SAMPLES, Provenance, Space};

/// Fields that stay true whatever is done to the samples.
const KEPT_FIELDS: [&str; 7] =
    ["space", "spacedimension", "spaceunits", "spaceorigin", "measurementframe", "content", "sampleunits"];
/// Fields that stay true while the axes are those of the file.
const KEPT_AXIS_FIELDS: [&str; 8] =
    ["kinds", "centers", "centerings", "thicknesses", "axismins", "axismaxs", "labels", "units"];
/// Axes that are further than this from right angles, in degrees, are worth a notice.
const NOTICEABLE_SKEW: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Raw,
    Text,
    Gzip,
    Bzip2,
}

pub(super) struct Header {
    pub(super) axes: Axes,
    pub(super) scalar: Scalar,
    pub(super) is_big_endian: bool,
    pub(super) encoding: Encoding,
    /// Where the samples are, if they do not follow the header.
    pub(super) data_file: Option<String>,
    pub(super) line_skip: u64,
    /// Without one, the samples are the last bytes of their file.
    pub(super) byte_skip: Option<u64>,
    fields: Fields,
}

impl Header {
    /// Reads up to the blank line that ends the header.
    pub(super) fn read(reader: &mut impl BufRead) -> Result<Self> {
        let fields = Fields::read(reader)?;
        let (axes, scalar) = (Axes::read(&fields)?, Scalar::named(fields.required("type")?)?);
        let encoding = match fields.required("encoding")?.to_lowercase().as_str() {
            "raw" => Encoding::Raw,
            "text" | "txt" | "ascii" => Encoding::Text,
            "gzip" | "gz" => Encoding::Gzip,
            "bzip2" | "bz2" => Encoding::Bzip2,
            other => bail!("the encoding {} is not supported; `raw`, `text`, `gzip` and `bzip2` are", quote(other)),
        };
        let is_big_endian = scalar.bytes > 1
            && encoding != Encoding::Text
            && match fields.required("endian")?.to_lowercase().as_str() {
                "little" => false,
                "big" => true,
                other => bail!("`endian` must be `little` or `big`, not {}", quote(other)),
            };
        let byte_skip = match fields.get("byte skip") {
            Some("-1") if encoding == Encoding::Text => bail!("`byte skip: -1` cannot go with samples in text"),
            Some("-1") => None,
            _ => Some(fields.count("byte skip")?),
        };
        let data_file = fields.get("data file").map(str::to_owned);
        let is_series = |name: &&str| {
            name.split(' ').next() == Some("LIST") || (name.contains('%') && name.split_whitespace().count() >= 4)
        };
        ensure!(data_file.as_deref().filter(is_series).is_none(), "samples in several files are not supported");
        let line_skip = fields.count("line skip")?;
        Ok(Self { axes, scalar, is_big_endian, encoding, data_file, line_skip, byte_skip, fields })
    }

    /// In bytes, unless the samples are text.
    pub(super) fn data_length(&self) -> u64 {
        self.axes.value_count() * self.scalar.bytes as u64
    }

    /// What is known of the samples once one in `steps` has been kept, and their layers merged.
    pub(super) fn provenance(&self, steps: UVec3) -> Provenance {
        let Self { axes, fields, .. } = self;
        let (is_thinned, layer_count) = (steps != UVec3::ONE, axes.layer_count());
        let has_same_axes = !is_thinned && fields.get("dimension") == Some("3");
        let is_kept = |name: &str| KEPT_FIELDS.contains(&name) || (has_same_axes && KEPT_AXIS_FIELDS.contains(&name));
        let mut notes = fields.notes.clone();
        // 3D Slicer would look for these segments in layers that are no longer there.
        for (_, layer) in notes.iter_mut().filter(|(key, _)| key.starts_with("Segment") && key.ends_with("_Layer")) {
            *layer = "0".to_owned();
        }
        Provenance {
            space: Space { from_index: axes.space.from_index * DAffine3::from_scale(steps.as_dvec3()), ..axes.space },
            sample_type: fields.get("type").map(str::to_owned),
            fields: fields.named.iter().filter(|(name, _)| is_kept(&plain(name))).cloned().collect(),
            notes,
            notices: notices(axes, steps),
            is_partial: is_thinned || layer_count > 1,
        }
    }
}

/// How what is shown differs from what the file holds.
fn notices(axes: &Axes, steps: UVec3) -> Vec<String> {
    let (mut notices, layer_count) = (Vec::new(), axes.layer_count());
    if steps != UVec3::ONE {
        let [whole, kept] = [axes.size, axes.thinned_size(steps)].map(|UVec3 { x, y, z }| format!("{x} x {y} x {z}"));
        notices.push(format!(
            "it is thinned from {whole} samples to {kept}, since a volume holds {MOST_SAMPLES} at most, and {} a side",
            BitGrid::MAX_SIDE
        ));
    }
    if layer_count > 1 {
        notices.push(format!("its {layer_count} layers are merged; where they overlap, the greatest value is kept"));
    }
    if axes.space.skew() > NOTICEABLE_SKEW {
        notices.push(format!(
                "its slices are tilted by {:.0}°, but are drawn upright; an export with `volume.space` set to `file` has the tilt",
                axes.space.skew()
            ));
    }
    notices
}
