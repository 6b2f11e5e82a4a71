//! Image files, decoded within limits that are checked before anything is allocated for them.

use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, Limits, RgbaImage};

use super::animation::{Step, UNITS_PER_SECOND};
use super::mcmeta::Mcmeta;

const MIB: u64 = 1 << 20;
pub(super) const MAX_IMAGE_BYTES: u64 = 64 * MIB;
pub(super) const MAX_MCMETA_BYTES: u64 = MIB;
const MAX_FRAME_SIDE: u32 = 4096;
const MAX_FRAME_COUNT: u64 = 4096;
/// Over all the frames of one texture.
const MAX_PIXELS: u64 = 1 << 26;

/// An image file as it was saved, before anything is known of its layout.
pub(super) struct Source {
    /// What messages call it.
    pub(super) name: String,
    /// A PNG, or the frames of a GIF. Never empty, and all of one size.
    pub(super) pictures: Vec<RgbaImage>,
    /// A GIF's own timing, with a step for each picture.
    pub(super) steps: Vec<Step>,
    pub(super) mcmeta: Option<Mcmeta>,
}

impl Source {
    /// Reads an image, and the `.mcmeta` beside it if there is one.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let image = read_file(path, MAX_IMAGE_BYTES)?;
        let sidecar = mcmeta_path(path);
        let mcmeta = sidecar.exists().then(|| read_file(&sidecar, MAX_MCMETA_BYTES)).transpose()?;
        Self::decode(path.display().to_string(), &image, mcmeta.as_deref())
    }

    pub(super) fn decode(name: String, image: &[u8], mcmeta: Option<&[u8]>) -> Result<Self> {
        let (pictures, steps) = decode_image(image).with_context(|| name.clone())?;
        let mcmeta = mcmeta.map(Mcmeta::parse).transpose().with_context(|| format!("{name}.mcmeta"))?.flatten();
        Ok(Self { name, pictures, steps, mcmeta })
    }

    pub(super) fn first(&self) -> &RgbaImage {
        &self.pictures[0]
    }

    pub(super) fn is_animated_gif(&self) -> bool {
        self.pictures.len() > 1
    }
}

pub(super) fn mcmeta_path(image: &Path) -> PathBuf {
    image.with_added_extension("mcmeta")
}

/// Opens an ordinary file. Opening a pipe could wait for ever.
pub(super) fn open_file(path: &Path) -> Result<File> {
    ensure!(fs::metadata(path)?.is_file(), "it is not a file");
    Ok(File::open(path)?)
}

pub(super) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = |file: File| read_limited(&mut &file, file.metadata()?.len(), limit);
    open_file(path).and_then(read).with_context(|| path.display().to_string())
}

/// Reads no more than the stated size, which in a zip may be a lie.
pub(super) fn read_limited(reader: &mut dyn Read, size: u64, limit: u64) -> Result<Vec<u8>> {
    ensure!(size <= limit, "it is {} MiB, and the limit is {} MiB", size.div_ceil(MIB), limit / MIB);
    let mut bytes = Vec::new();
    // The extra byte takes the reader to its end, where a zip checks its checksum.
    reader.take(size + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Refuses a texture whose frames would be too large or too many.
pub(super) fn check_frames(width: u32, height: u32, count: u64) -> Result<()> {
    ensure!(width.min(height) > 0, "it has no pixels");
    ensure!(
        width.max(height) <= MAX_FRAME_SIDE,
        "a frame would be {width}x{height}, and the limit is {MAX_FRAME_SIDE} pixels a side"
    );
    ensure!(count <= MAX_FRAME_COUNT, "it has more frames than the limit of {MAX_FRAME_COUNT}");
    ensure!(
        u64::from(width * height) * count <= MAX_PIXELS,
        "its {width}x{height} frames add up to more than the limit of {MAX_PIXELS} pixels"
    );
    Ok(())
}

fn decode_image(bytes: &[u8]) -> Result<(Vec<RgbaImage>, Vec<Step>)> {
    ensure!(!bytes.is_empty(), "the file is empty");
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => Ok((vec![decode_png(bytes)?], Vec::new())),
        Ok(ImageFormat::Gif) => decode_gif(bytes),
        Ok(other) => bail!("it is a {} image; save it as a PNG", format!("{other:?}").to_uppercase()),
        Err(_) => bail!("it is not a PNG or GIF image"),
    }
}

/// Image errors repeat their causes in their own text, so the chain is cut.
fn damaged(error: image::ImageError) -> anyhow::Error {
    anyhow::anyhow!("the image is damaged or only partly saved ({error})")
}

fn decode_png(bytes: &[u8]) -> Result<RgbaImage> {
    let decoder = PngDecoder::with_limits(Cursor::new(bytes), Limits::default()).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    ensure!(
        u64::from(width) * u64::from(height) <= MAX_PIXELS,
        "it is {width}x{height}, and the limit is {MAX_PIXELS} pixels"
    );
    Ok(DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8())
}

fn decode_gif(bytes: &[u8]) -> Result<(Vec<RgbaImage>, Vec<Step>)> {
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_frames(width, height, 1)?;
    decoder.set_limits(Limits::default()).map_err(damaged)?;
    let (mut pictures, mut steps) = (Vec::new(), Vec::new());
    for (index, frame) in decoder.into_frames().enumerate() {
        check_frames(width, height, index as u64 + 1)?;
        let frame = frame.map_err(damaged)?;
        let milliseconds = std::time::Duration::from(frame.delay()).as_millis() as u64;
        // Browsers play delays under 20 ms at 100 ms, and GIFs are made to look right there.
        let milliseconds = if milliseconds < 20 { 100 } else { milliseconds };
        steps.push(Step { frame: index, duration: milliseconds * UNITS_PER_SECOND / 1000 });
        pictures.push(frame.into_buffer());
    }
    ensure!(!pictures.is_empty(), "the GIF has no frames");
    Ok((pictures, steps))
}
