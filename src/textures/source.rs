//! Image files: as they were read, and decoded.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::RgbaImage;

use super::animation::Step;
use super::decode::Encoded;
use super::mcmeta::Mcmeta;
use crate::limits::reserved;

const MIB: u64 = 1 << 20;
pub(super) const MAX_IMAGE_BYTES: u64 = 64 * MIB;
pub(super) const MAX_JSON_BYTES: u64 = MIB;

/// An image file that has been read but not decoded, with the description of its animation.
pub(super) struct ImageFile {
    /// Its path, on disk or within a pack.
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
    pub(super) mcmeta: Option<Mcmeta>,
}

/// A decoded image, before anything is known of its layout.
pub(super) struct Source {
    /// One picture, or the frames of a GIF. Never empty, and all of one size.
    pub(super) pictures: Vec<RgbaImage>,
    /// A GIF's own timing, with a step for each picture.
    pub(super) steps: Vec<Step>,
    pub(super) mcmeta: Option<Mcmeta>,
}

impl ImageFile {
    /// Reads an image, and the `.mcmeta` beside it if there is one.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let bytes = read_file(path, MAX_IMAGE_BYTES)?;
        let sidecar = mcmeta_path(path);
        let mcmeta = sidecar.exists().then(|| read_file(&sidecar, MAX_JSON_BYTES)).transpose()?;
        Self::new(path.display().to_string(), bytes, mcmeta.as_deref())
    }

    pub(super) fn new(name: String, bytes: Vec<u8>, mcmeta: Option<&[u8]>) -> Result<Self> {
        let mcmeta = mcmeta.map(Mcmeta::parse).transpose().with_context(|| format!("{name}.mcmeta"))?.flatten();
        Ok(Self { name, bytes, mcmeta })
    }

    pub(super) fn decode(&self) -> Result<Source> {
        let decoded = Encoded::inspect(&self.name, &self.bytes).and_then(|image| image.decode());
        let (pictures, steps) = decoded.with_context(|| self.name.clone())?;
        Ok(Source { pictures, steps, mcmeta: self.mcmeta.clone() })
    }
}

impl Source {
    pub(super) fn first(&self) -> &RgbaImage {
        &self.pictures[0]
    }

    pub(super) fn is_animated_gif(&self) -> bool {
        self.pictures.len() > 1
    }
}

pub(crate) fn mcmeta_path(image: &Path) -> PathBuf {
    image.with_added_extension("mcmeta")
}

/// Opens an ordinary file. Opening a pipe could wait for ever.
pub(crate) fn open_file(path: &Path) -> Result<File> {
    ensure!(fs::metadata(path)?.is_file(), "it is not a file");
    Ok(File::open(path)?)
}

pub(super) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = |file: File| read_limited(&mut &file, file.metadata()?.len(), limit);
    open_file(path).and_then(read).with_context(|| path.display().to_string())
}

/// Reads no more than the stated size, which in a zip may be a lie.
pub(crate) fn read_limited(reader: &mut dyn Read, size: u64, limit: u64) -> Result<Vec<u8>> {
    ensure!(size <= limit, "it is {} MiB, and the limit is {} MiB", size.div_ceil(MIB), limit / MIB);
    let mut bytes = reserved(size as usize + 1, "the file")?;
    // The extra byte takes the reader to its end, where a zip checks its checksum.
    reader.take(size + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
