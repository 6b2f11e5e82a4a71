//! The types of sample, and their conversion to and from `f32`.

use anyhow::{Result, bail};

use super::fields::{plain, quote};

#[derive(Clone, Copy, Debug)]
pub(super) struct Scalar {
    pub(super) bytes: usize,
    /// Appends the samples in some bytes, which are big-endian if the flag is set.
    pub(super) decode: fn(&[u8], bool, &mut Vec<f32>),
    /// Appends the little-endian bytes of some samples.
    pub(super) encode: fn(&[f32], &mut Vec<u8>),
    /// Whether every one of some samples would be read back bit for bit.
    pub(super) holds: fn(&[f32]) -> bool,
}

macro_rules! scalar {
    ($kind:ty) => {
        Scalar {
            bytes: size_of::<$kind>(),
            decode: |bytes, is_big_endian, values| match (bytes.as_chunks().0.iter(), is_big_endian) {
                (samples, true) => values.extend(samples.map(|&sample| <$kind>::from_be_bytes(sample) as f32)),
                (samples, false) => values.extend(samples.map(|&sample| <$kind>::from_le_bytes(sample) as f32)),
            },
            encode: |values, bytes| bytes.extend(values.iter().flat_map(|&value| (value as $kind).to_le_bytes())),
            holds: |values| values.iter().all(|&value| (value as $kind as f32).to_bits() == value.to_bits()),
        }
    };
}

impl Scalar {
    pub(super) fn named(name: &str) -> Result<Self> {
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
}
