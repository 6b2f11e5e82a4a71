//! NRRD volumes: a 3D grid of scalars, raw or in gzip, after its header or in a file of its own.
//!
//! Samples are converted to `f32` as they stream in, so reading takes little more memory than the result. Whatever
//! the header alone shows to be wrong is refused before any of that is taken.

mod header;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::write_atomically;
use crate::field::volume::Samples;
use header::Header;

const SAMPLES_AT_A_TIME: usize = 1 << 19;

/// The `key:=value` pairs of a header.
type Notes = BTreeMap<String, String>;

/// `progress` is told the share that is done, and an error from it abandons the work.
pub(crate) fn read_nrrd(path: &Path, progress: &dyn Fn(f32) -> Result<()>) -> Result<(Samples, Notes)> {
    let read = || {
        let mut file = open(path)?;
        let header = Header::read(&mut file)?;
        let values = match &header.data_file {
            Some(name) => {
                let path = path.with_file_name(name);
                let values = open(&path).and_then(|file| read_samples(&header, file, progress));
                values.with_context(|| format!("its data file {}", path.display()))?
            }
            None => read_samples(&header, file, progress)?,
        };
        anyhow::Ok((Samples { size: header.size, spacing: header.spacing, values }, header.notes))
    };
    read().with_context(|| format!("cannot open {}", path.display()))
}

/// The file that holds a volume's samples, if its header names one.
pub(super) fn data_file(path: &Path) -> Option<std::path::PathBuf> {
    Some(path.with_file_name(Header::read(&mut open(path).ok()?).ok()?.data_file?))
}

fn open(path: &Path) -> Result<BufReader<File>> {
    // Opening a pipe would wait for ever.
    ensure!(path.metadata()?.is_file(), "it is not a file");
    Ok(BufReader::new(File::open(path)?))
}

fn read_samples(header: &Header, mut file: BufReader<File>, progress: &dyn Fn(f32) -> Result<()>) -> Result<Vec<f32>> {
    for _ in 0..header.line_skip {
        ensure!(file.skip_until(b'\n')? > 0, "it is truncated: it ends within its `line skip`");
    }
    let (left, needed) =
        (file.get_ref().metadata()?.len().saturating_sub(file.stream_position()?), header.data_length());
    let skip = header.byte_skip.unwrap_or(left.saturating_sub(needed));
    if !header.is_gzip {
        let present = left.saturating_sub(skip);
        ensure!(present >= needed, "it is truncated: its samples take {needed} bytes, and {present} are there");
        file.seek_relative(skip as i64)?;
        return decode(header, &mut file, progress);
    }
    let mut stream = MultiGzDecoder::new(file);
    io::copy(&mut stream.by_ref().take(skip), &mut io::sink()).map_err(explain)?;
    let values = decode(header, &mut stream, progress)?;
    // The checksum is only met by reading past the samples.
    stream.read(&mut [0]).map_err(explain)?;
    Ok(values)
}

fn decode(header: &Header, stream: &mut impl Read, progress: &dyn Fn(f32) -> Result<()>) -> Result<Vec<f32>> {
    let (count, mut values) = (header.size.element_product() as usize, Vec::new());
    values.try_reserve_exact(count).context("there is not enough memory for it")?;
    let mut buffer = vec![0; count.min(SAMPLES_AT_A_TIME) * header.scalar.bytes];
    while values.len() < count {
        progress(values.len() as f32 / count as f32)?;
        let bytes = &mut buffer[..(count - values.len()).min(SAMPLES_AT_A_TIME) * header.scalar.bytes];
        stream.read_exact(bytes).map_err(explain)?;
        (header.scalar.decode)(bytes, header.is_big_endian, &mut values);
    }
    Ok(values)
}

fn explain(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => anyhow::anyhow!("it is truncated: its data ends too soon"),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            anyhow::anyhow!("its gzip data is damaged: {error}")
        }
        _ => error.into(),
    }
}

/// Writes every sample as the `f32` that it is, in gzip after the header.
pub(crate) fn write_nrrd(
    path: &Path,
    samples: &Samples,
    notes: &Notes,
    progress: &dyn Fn(f32) -> Result<()>,
) -> Result<()> {
    let Samples { size, spacing, values } = samples;
    let endian = if cfg!(target_endian = "big") { "big" } else { "little" };
    write_atomically(path, |out| {
        writeln!(out, "NRRD0004\ntype: float\ndimension: 3\nsizes: {} {} {}", size.x, size.y, size.z)?;
        writeln!(out, "spacings: {} {} {}\nendian: {endian}\nencoding: gzip", spacing.x, spacing.y, spacing.z)?;
        notes.iter().try_for_each(|(key, value)| writeln!(out, "{key}:={value}"))?;
        writeln!(out)?;
        let mut stream = GzEncoder::new(out, Compression::fast());
        for (index, chunk) in values.chunks(SAMPLES_AT_A_TIME).enumerate() {
            progress((index * SAMPLES_AT_A_TIME) as f32 / values.len() as f32)?;
            stream.write_all(bytemuck::cast_slice(chunk))?;
        }
        Ok(stream.try_finish()?)
    })
}
