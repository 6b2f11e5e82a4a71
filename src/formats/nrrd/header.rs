//! The text at the start of an NRRD file. Fields that do not bear on a grid of scalars are passed over.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec3, UVec3, Vec3};

use crate::field::BitGrid;

const LONGEST_HEADER: u64 = 1 << 20;
/// Values from the file are cut to this many characters in messages.
const LONGEST_QUOTE: usize = 60;
const SPACING_LIMITS: std::ops::RangeInclusive<f64> = 1e-12..=1e12;
/// The most that one axis's spacing may be of another's.
const GREATEST_STRETCH: f32 = 1e4;

/// A type of sample.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scalar {
    pub(super) bytes: usize,
    /// Appends the samples in some bytes, which are big-endian if the flag is set.
    pub(super) decode: fn(&[u8], bool, &mut Vec<f32>),
}

macro_rules! scalar {
    ($kind:ty) => {
        Scalar {
            bytes: size_of::<$kind>(),
            decode: |bytes, is_big_endian, values| match (bytes.as_chunks().0.iter(), is_big_endian) {
                (samples, true) => values.extend(samples.map(|&sample| <$kind>::from_be_bytes(sample) as f32)),
                (samples, false) => values.extend(samples.map(|&sample| <$kind>::from_le_bytes(sample) as f32)),
            },
        }
    };
}

#[derive(Debug)]
pub(super) struct Header {
    pub(super) size: UVec3,
    pub(super) spacing: Vec3,
    pub(super) scalar: Scalar,
    pub(super) is_big_endian: bool,
    pub(super) is_gzip: bool,
    /// Where the samples are, if they do not follow the header.
    pub(super) data_file: Option<String>,
    pub(super) line_skip: u64,
    /// Without one, the samples are the last bytes of their file.
    pub(super) byte_skip: Option<u64>,
    /// The `key:=value` pairs.
    pub(super) notes: BTreeMap<String, String>,
}

/// Fields by name, in lower case and without spaces, since `byte skip` is also written `byteskip`.
#[derive(Default)]
struct Fields(BTreeMap<String, String>);

impl Header {
    /// Reads up to the blank line that ends the header.
    pub(super) fn read(reader: &mut impl BufRead) -> Result<Self> {
        let (fields, notes) = read_lines(reader)?;
        let (size, scalar) = (fields.size()?, fields.scalar()?);
        let is_gzip = match fields.required("encoding")?.to_lowercase().as_str() {
            "raw" => false,
            "gzip" | "gz" => true,
            other => bail!("the encoding {} is not supported; `raw` and `gzip` are", quote(other)),
        };
        let is_big_endian = scalar.bytes > 1
            && match fields.required("endian")?.to_lowercase().as_str() {
                "little" => false,
                "big" => true,
                other => bail!("`endian` must be `little` or `big`, not {}", quote(other)),
            };
        let byte_skip = match fields.get("byte skip") {
            Some("-1") if is_gzip => bail!("`byte skip: -1` needs the encoding `raw`"),
            Some("-1") => None,
            _ => Some(fields.count("byte skip")?),
        };
        let data_file = fields.get("data file").map(str::to_owned);
        let is_series = |name: &&str| {
            name.split(' ').next() == Some("LIST") || (name.contains('%') && name.split_whitespace().count() >= 4)
        };
        ensure!(data_file.as_deref().filter(is_series).is_none(), "samples in several files are not supported");
        let (spacing, line_skip) = (fields.spacing()?, fields.count("line skip")?);
        Ok(Self { size, spacing, scalar, is_big_endian, is_gzip, data_file, line_skip, byte_skip, notes })
    }

    pub(super) fn data_length(&self) -> u64 {
        u64::from(self.size.element_product()) * self.scalar.bytes as u64
    }
}

fn read_lines(reader: &mut impl BufRead) -> Result<(Fields, BTreeMap<String, String>)> {
    let (mut reader, mut fields, mut notes) = (reader.take(LONGEST_HEADER), Fields::default(), BTreeMap::new());
    let mut next_line = || -> Result<String> {
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        ensure!(reader.limit() > 0, "it is not an NRRD file, or its header is over {} MiB", LONGEST_HEADER >> 20);
        Ok(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).to_owned())
    };
    let magic = next_line()?;
    ensure!(magic.starts_with("NRRD00"), "it is not an NRRD file: those begin with `NRRD0001` to `NRRD0005`");
    loop {
        let line = next_line()?;
        match line.split_once(':') {
            _ if line.is_empty() => return Ok((fields, notes)),
            _ if line.starts_with('#') => {}
            _ if fields.get("data file").is_some_and(|name| name.starts_with("LIST")) => return Ok((fields, notes)),
            Some((name, value)) if !line.contains(":=") || value.starts_with(' ') => {
                let repeated = fields.0.insert(plain(name), value.trim().to_owned()).is_some();
                ensure!(!repeated, "the header gives {} twice", quote(name));
            }
            _ => {
                let pair = line.split_once(":=");
                let (key, value) = pair.with_context(|| format!("the header's line {} is no field", quote(&line)))?;
                notes.insert(key.to_owned(), value.to_owned());
            }
        }
    }
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(' ', "")
}

fn quote(text: &str) -> String {
    format!("`{}`", text.chars().take(LONGEST_QUOTE).collect::<String>().escape_debug())
}

impl Fields {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&plain(name)).map(String::as_str)
    }

    fn required(&self, name: &str) -> Result<&str> {
        self.get(name).with_context(|| format!("the header has no `{name}` field"))
    }

    /// A whole number that is 0 when it is not given.
    fn count(&self, name: &str) -> Result<u64> {
        let text = self.get(name).unwrap_or("0");
        text.parse().ok().with_context(|| format!("`{name}` must be a whole number, not {}", quote(text)))
    }

    fn size(&self) -> Result<UVec3> {
        let (dimension, text, most) = (self.required("dimension")?, self.required("sizes")?, BitGrid::MAX_SIDE);
        ensure!(dimension == "3", "its dimension is {}, and only 3D volumes of scalars open", quote(dimension));
        let sizes = three::<u64>(text.split_whitespace()).filter(|sizes| !sizes.contains(&0));
        let [x, y, z] = sizes.with_context(|| format!("`sizes` must be three counts, not {}", quote(text)))?;
        ensure!(
            x.max(y).max(z) <= most.into(),
            "it is too large: {x} x {y} x {z} samples, and the most is {most} a side"
        );
        Ok(UVec3::new(x as u32, y as u32, z as u32))
    }

    fn scalar(&self) -> Result<Scalar> {
        let name = self.required("type")?;
        Ok(match plain(name).trim_end_matches("_t") {
            "signedchar" | "int8" => scalar!(i8),
            "uchar" | "unsignedchar" | "uint8" => scalar!(u8),
            "short" | "shortint" | "signedshort" | "signedshortint" | "int16" => scalar!(i16),
            "ushort" | "unsignedshort" | "unsignedshortint" | "uint16" => scalar!(u16),
            "int" | "signedint" | "int32" => scalar!(i32),
            "uint" | "unsignedint" | "uint32" => scalar!(u32),
            "longlong" | "longlongint" | "signedlonglong" | "signedlonglongint" | "int64" => scalar!(i64),
            "ulonglong" | "unsignedlonglong" | "unsignedlonglongint" | "uint64" => scalar!(u64),
            "float" => scalar!(f32),
            "double" => scalar!(f64),
            _ => bail!("the type {} is not supported; integers of 8 to 64 bits, `float` and `double` are", quote(name)),
        })
    }

    /// The lengths of the `space directions`, or else the `spacings`. An axis that has neither gets 1.
    fn spacing(&self) -> Result<Vec3> {
        let (name, text, lengths) = match (self.get("space directions"), self.get("spacings")) {
            (Some(text), _) => ("space directions", text, direction_lengths(text)),
            (None, Some(text)) => ("spacings", text, three(text.split_whitespace())),
            (None, None) => return Ok(Vec3::ONE),
        };
        let lengths =
            lengths.map(|lengths| lengths.map(|length: f64| if length.is_nan() { 1.0 } else { length.abs() }));
        let lengths = lengths.filter(|lengths| lengths.iter().all(|length| SPACING_LIMITS.contains(length)));
        let lengths = lengths.with_context(|| format!("`{name}` must give three lengths, not {}", quote(text)))?;
        let spacing = DVec3::from(lengths).as_vec3();
        let is_even = spacing.max_element() <= GREATEST_STRETCH * spacing.min_element();
        ensure!(is_even, "`{name}` makes one axis over {GREATEST_STRETCH} times as coarse as another");
        Ok(spacing)
    }
}

fn three<'a, T: std::str::FromStr>(words: impl Iterator<Item = &'a str>) -> Option<[T; 3]> {
    words.map(|word| word.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

fn direction_lengths(text: &str) -> Option<[f64; 3]> {
    let length = |vector: &str| {
        let components = vector.trim().strip_prefix('(')?.split(',').map(|word| word.trim().parse::<f64>().ok());
        Some(components.map(|component| Some(component?.powi(2))).sum::<Option<f64>>()?.sqrt())
    };
    text.replace("none", "(nan)").split_terminator(')').map(length).collect::<Option<Vec<_>>>()?.try_into().ok()
}
