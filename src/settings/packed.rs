//! Long lists of numbers in a preset: little-endian `f32`s, compressed by zlib and written in base64.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("contentEncoding" = "base64"))]
pub(crate) struct Packed(String);

impl Packed {
    pub(crate) fn new(numbers: impl IntoIterator<Item = f32>) -> Self {
        let bytes: Vec<u8> = numbers.into_iter().flat_map(f32::to_le_bytes).collect();
        let mut stream = ZlibEncoder::new(Vec::new(), Compression::fast());
        let compressed = stream.write_all(&bytes).and_then(|()| stream.finish()).expect("memory can be written to");
        Self(STANDARD.encode(compressed))
    }

    /// The numbers, of which there may be up to `most`. The error completes a sentence that begins with their key.
    pub(crate) fn unpack(&self, most: usize) -> Result<Vec<f32>, String> {
        let compressed = STANDARD.decode(&self.0).map_err(|error| format!("is damaged: {error}"))?;
        let (mut bytes, limit) = (Vec::new(), (most + 1) * size_of::<f32>());
        let mut stream = ZlibDecoder::new(compressed.as_slice()).take(limit as u64);
        stream.read_to_end(&mut bytes).map_err(|error| format!("is damaged: {error}"))?;
        match bytes.as_chunks() {
            (numbers, _) if numbers.len() > most => Err(format!("holds more than {most} numbers")),
            (numbers, []) => Ok(numbers.iter().copied().map(f32::from_le_bytes).collect()),
            _ => Err("is damaged: it ends within a number".to_owned()),
        }
    }
}
