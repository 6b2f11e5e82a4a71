//! Opening and saving the volume, and readying its mesh for export.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::Affine3A;

use super::Progress;
use crate::formats::{format_of, is_same_file, read_nrrd, write_nrrd};
use crate::limits::check_memory;
use crate::scene::frame::{Frame, Geometry, Item, Part};
use crate::world::World;
use crate::world::volume::Scan;

/// An export holds a surface several times over: welded, with texture coordinates, and on its way into the file.
const EXPORT_BYTES_PER_TRIANGLE: usize = 200;

/// Whether a file is named as a volume.
pub(crate) fn is_volume(path: &Path) -> bool {
    format_of(path, &[("nrrd", ()), ("nhdr", ())]).is_ok()
}

pub(crate) fn open(path: &Path, progress: Progress) -> Result<Scan> {
    read_nrrd(path, progress).map(|(samples, provenance)| Scan::new(samples, provenance))
}

pub(crate) fn save(world: &World, path: &Path, progress: Progress) -> Result<()> {
    format_of(path, &[("nrrd", ())])?;
    let (scan, presentation) = world.sculpture().context("there is no volume to save")?;
    ensure!(
        !(scan.provenance.is_partial && is_same_file(Path::new(&world.settings().volume.file), path)),
        "{} holds samples or layers that were left out when it was opened; save under another name to keep them",
        path.display()
    );
    write_nrrd(path, &scan.samples, &scan.provenance_with(presentation), progress)
}

/// The whole volume as one item, if `brick` is a piece of it, so that a file gets one mesh with no seams.
pub(super) fn welded(frame: &Frame, brick: &Item) -> Result<Option<Item>> {
    let Some(volume) = frame.volume.as_ref().filter(|_| brick.part == Part::Volume) else { return Ok(None) };
    check_memory(volume.mesh.triangle_count() * EXPORT_BYTES_PER_TRIANGLE, "the volume's mesh")?;
    Ok(Some(Item { geometry: Geometry::Surface(Arc::new(volume.mesh.welded())), ..brick.clone() }))
}

/// From the volume's geometry to the coordinates that `volume.space` chooses.
pub(super) fn own_coordinates(frame: &Frame) -> Affine3A {
    frame.volume.as_ref().map_or(Affine3A::IDENTITY, |volume| volume.own_coordinates)
}
