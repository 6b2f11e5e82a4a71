//! NRRD volumes: a 3D grid of scalars, after its header or in a file of its own.
//!
//! Samples are converted to `f32`, thinned and merged as they stream in, so reading takes little more memory than the
//! result. Whatever the header alone shows to be wrong is refused before any of that is taken.

mod axes;
mod fields;
mod header;
mod scalar;
mod stream;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use glam::{DVec3, UVec3};

use super::write_atomically;
use crate::field::volume::{Provenance, Samples};
use axes::Axes;
use fields::plain;
use header::Header;
use scalar::Scalar;
use stream::Numbers;

/// Progress is told after about this many samples.
const SAMPLES_AT_A_TIME: usize = 1 << 19;
const SURPLUS_NOTICE: &str = "it has more data than its header describes, so its samples may be shifted or cut short; \
    check its `sizes`, `type` and `byte skip`";

/// `progress` is told the share that is done, and an error from it abandons the work.
pub(crate) fn read_nrrd(path: &Path, progress: &dyn Fn(f32) -> Result<()>) -> Result<(Samples, Provenance)> {
    let read = || {
        let mut file = open(path)?;
        let header = Header::read(&mut file)?;
        let Some(name) = &header.data_file else { return read_samples(&header, file, progress) };
        let path = path.with_file_name(name);
        let samples = open(&path).and_then(|file| read_samples(&header, file, progress));
        samples.with_context(|| format!("its data file {}", path.display()))
    };
    let (samples, mut provenance) = read().with_context(|| format!("cannot open {}", path.display()))?;
    provenance.notices.iter_mut().for_each(|notice| *notice = format!("{}: {notice}", path.display()));
    Ok((samples, provenance))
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

fn read_samples(
    header: &Header,
    mut file: BufReader<File>,
    progress: &dyn Fn(f32) -> Result<()>,
) -> Result<(Samples, Provenance)> {
    let (axes @ Axes { size, inner_layers, .. }, steps) = (header.axes, header.axes.thinning());
    let mut provenance = header.provenance(steps);
    let mut numbers = Numbers::open(header, &mut file, &|| progress(0.0))?;
    let (space, row_length) = (provenance.space, (size.x * inner_layers) as usize);
    let mut samples = Samples::zeroed(axes.thinned_size(steps), space.spacing())?;

    let (mut row, mut rows_done, reverses_rows) = (Vec::new(), 0_u64, space.reverses_rows());
    for layer in 0..axes.outer_layers {
        let mut targets = space.rows(samples.size);
        for (y, z) in (0..size.z).flat_map(|z| (0..size.y).map(move |y| (y, z))) {
            if rows_done.is_multiple_of(SAMPLES_AT_A_TIME.div_ceil(row_length) as u64) {
                progress((rows_done * row_length as u64) as f32 / axes.value_count() as f32)?;
            }
            numbers.read(row_length, &mut row)?;
            rows_done += 1;
            let is_kept = y.is_multiple_of(steps.y) && z.is_multiple_of(steps.z);
            let Some(target) = is_kept.then(|| targets.next()).flatten() else { continue };
            reduce_row(&mut row, inner_layers as usize, steps.x as usize);
            if reverses_rows {
                row.reverse();
            }
            match &mut samples.values[target] {
                target if layer == 0 => target.copy_from_slice(&row),
                target => target.iter_mut().zip(&row).for_each(|(known, &value)| *known = known.max(value)),
            }
        }
    }
    provenance.notices.extend(numbers.has_surplus()?.then(|| SURPLUS_NOTICE.to_owned()));
    Ok((samples, provenance))
}

/// Leaves one sample in `step`, each the greatest of its layers.
fn reduce_row(row: &mut Vec<f32>, layer_count: usize, step: usize) {
    if layer_count * step > 1 {
        let kept = row.chunks(layer_count).step_by(step);
        *row = kept.filter_map(|layers| layers.iter().copied().reduce(f32::max)).collect();
    }
}

/// Writes every sample exactly, in gzip after the header: in the type that it came in if that holds them all, and
/// otherwise as `float`.
pub(crate) fn write_nrrd(
    path: &Path,
    samples: &Samples,
    provenance: &Provenance,
    progress: &dyn Fn(f32) -> Result<()>,
) -> Result<()> {
    let holds = |name: &&str| Scalar::named(name).is_ok_and(|scalar| (scalar.holds)(&samples.values));
    let sample_type = provenance.sample_type.as_deref().filter(holds).unwrap_or("float");
    let (scalar, space) = (Scalar::named(sample_type)?, provenance.space);
    write_atomically(path, |out| {
        write_header(out, sample_type, samples.size, provenance)?;
        let mut stream = GzEncoder::new(out, Compression::fast());
        let (mut waiting, mut bytes, mut done) = (Vec::new(), Vec::new(), 0);
        for row in space.rows(samples.size).map(|row| &samples.values[row]) {
            if space.reverses_rows() {
                waiting.extend(row.iter().rev());
            } else {
                waiting.extend_from_slice(row);
            }
            done += row.len();
            if waiting.len() >= SAMPLES_AT_A_TIME || done == samples.values.len() {
                progress(done as f32 / samples.values.len() as f32)?;
                (scalar.encode)(&waiting, &mut bytes);
                stream.write_all(&bytes)?;
                waiting.clear();
                bytes.clear();
            }
        }
        Ok(stream.try_finish()?)
    })
}

fn write_header(out: &mut dyn Write, sample_type: &str, size: UVec3, provenance: &Provenance) -> Result<()> {
    let Provenance { space, fields, notes, .. } = provenance;
    writeln!(out, "NRRD0005\ntype: {sample_type}\ndimension: 3\nsizes: {} {} {}", size.x, size.y, size.z)?;
    // Other readers want the space named before anything is said in it.
    let names_space = |(name, _): &&(String, String)| ["space", "spacedimension"].contains(&plain(name).as_str());
    let (space_names, others): (Vec<_>, Vec<_>) = fields.iter().partition(names_space);
    if space.has_directions && space_names.is_empty() {
        writeln!(out, "space dimension: 3")?;
    }
    space_names.iter().chain(&others).try_for_each(|(name, value)| writeln!(out, "{name}: {value}"))?;
    let steps @ [x, y, z] = space.steps();
    if space.has_directions {
        let vectors = steps.map(|DVec3 { x, y, z }| format!("({x},{y},{z})"));
        writeln!(out, "space directions: {}", vectors.join(" "))?;
    } else {
        writeln!(out, "spacings: {} {} {}", x.x, y.y, z.z)?;
    }
    writeln!(out, "endian: little\nencoding: gzip")?;
    notes.iter().try_for_each(|(key, value)| writeln!(out, "{key}:={value}"))?;
    Ok(writeln!(out)?)
}
