//! The pixels of PNG, GIF and TGA files, decoded within limits that are checked before anything is allocated for them.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, bail, ensure};
use image::codecs::gif::GifDecoder;
use image::codecs::tga::TgaDecoder;
use image::{AnimationDecoder, DynamicImage, GrayAlphaImage, ImageDecoder, ImageFormat, RgbaImage};

use super::animation::{Step, UNITS_PER_SECOND};
use crate::limits::check_memory;

const MAX_FRAME_SIDE: u32 = 4096;
const MAX_FRAME_COUNT: u64 = 4096;
/// Over all the frames of one texture.
const MAX_PIXELS: u64 = 1 << 26;
/// At the peak a pixel is held twice: as it was decoded, and in a frame.
const PEAK_BYTES_PER_PIXEL: usize = 8;

#[derive(Clone, Copy)]
enum Format {
    Png,
    Gif,
    Tga,
}

/// An image whose header has been read, and is within the limits.
pub(crate) struct Encoded<'a> {
    bytes: &'a [u8],
    format: Format,
    /// Over all its frames.
    pub(crate) pixel_count: u64,
}

impl<'a> Encoded<'a> {
    /// The content tells the format, except that a TGA has no signature and goes by its `name`.
    pub(crate) fn inspect(name: &str, bytes: &'a [u8]) -> Result<Self> {
        ensure!(!bytes.is_empty(), "the file is empty");
        let format = match image::guess_format(bytes) {
            Ok(ImageFormat::Png) => Format::Png,
            Ok(ImageFormat::Gif) => Format::Gif,
            _ if name.to_lowercase().ends_with(".tga") => Format::Tga,
            Ok(other) => bail!("it is a {} image; save it as a PNG", format!("{other:?}").to_uppercase()),
            Err(_) => bail!("it is not a PNG, GIF or TGA image"),
        };
        let ((width, height), frame_count) = match format {
            Format::Png => (png_decoder(bytes).read_header_info().map_err(damaged)?.size(), 1),
            Format::Gif => measure_gif(bytes)?,
            Format::Tga => (TgaDecoder::new(bytes).map_err(damaged)?.dimensions(), 1),
        };
        let pixel_count = u64::from(width) * u64::from(height) * frame_count;
        ensure!(pixel_count > 0, "it has no pixels");
        ensure!(pixel_count <= MAX_PIXELS, "it is {width}x{height}, and the limit is {MAX_PIXELS} pixels");
        Ok(Self { bytes, format, pixel_count })
    }

    /// Its pictures, which are all of one size, and for a GIF a step for each.
    pub(super) fn decode(&self) -> Result<(Vec<RgbaImage>, Vec<Step>)> {
        check_memory(self.pixel_count as usize * PEAK_BYTES_PER_PIXEL, "the image")?;
        let still = match self.format {
            Format::Gif => return decode_gif(self.bytes),
            Format::Png => decode_png(self.bytes)?,
            Format::Tga => TgaDecoder::new(self.bytes).and_then(DynamicImage::from_decoder).map_err(damaged)?,
        };
        Ok((vec![still.into_rgba8()], Vec::new()))
    }

    /// Its only picture, or the first frame of a GIF.
    pub(crate) fn decode_first(&self) -> Result<RgbaImage> {
        Ok(self.decode()?.0.swap_remove(0))
    }
}

/// Refuses a texture whose frames would be too large or too many.
pub(super) fn check_frames(width: u32, height: u32, count: u64) -> Result<()> {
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

/// The decoders describe a fault in terms of their own structures, which tell an artist nothing.
pub(crate) fn damaged(error: impl std::error::Error) -> anyhow::Error {
    log::debug!("decoding an image: {error}");
    anyhow!("the image is damaged or only partly saved")
}

fn png_decoder(bytes: &[u8]) -> png::Decoder<Cursor<&[u8]>> {
    use png::Transformations;
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    // The game ignores all three, and tools that protect packs break the checksums on purpose.
    decoder.ignore_checksums(true);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA | Transformations::STRIP_16);
    decoder
}

fn decode_png(bytes: &[u8]) -> Result<DynamicImage> {
    let mut reader = png_decoder(bytes).read_info().map_err(damaged)?;
    let mut samples = vec![0; reader.output_buffer_size().context("the image is too large")?];
    let png::OutputInfo { width, height, color_type, .. } = reader.next_frame(&mut samples).map_err(damaged)?;
    let image = match color_type {
        png::ColorType::GrayscaleAlpha => GrayAlphaImage::from_raw(width, height, samples).map(DynamicImage::from),
        _ => RgbaImage::from_raw(width, height, samples).map(DynamicImage::from),
    };
    image.context("the image is damaged")
}

fn measure_gif(bytes: &[u8]) -> Result<((u32, u32), u64)> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(bytes).map_err(damaged)?;
    let (width, height, mut count) = (decoder.width().into(), decoder.height().into(), 0);
    check_frames(width, height, 1)?;
    while decoder.read_next_frame().map_err(damaged)?.is_some() {
        count += 1;
        check_frames(width, height, count)?;
    }
    Ok(((width, height), count))
}

fn decode_gif(bytes: &[u8]) -> Result<(Vec<RgbaImage>, Vec<Step>)> {
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    decoder.set_limits(image::Limits::default()).map_err(damaged)?;
    let (mut pictures, mut steps) = (Vec::new(), Vec::new());
    for (index, frame) in decoder.into_frames().enumerate() {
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
