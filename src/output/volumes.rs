//! Opening and saving the volume, and readying its mesh for export.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{Affine3A, Vec3};

use super::pictures::Progress;
use crate::formats::{read_nrrd, write_nrrd};
use crate::scene::frame::{Frame, Geometry, Item, Part};
use crate::world::World;
use crate::world::volume::Scan;

/// Whether a file is named as a volume.
pub(crate) fn is_volume(path: &Path) -> bool {
    crate::formats::format_of(path, &[("nrrd", ()), ("nhdr", ())]).is_ok()
}

pub(crate) fn open(path: &Path, progress: Progress) -> Result<Scan> {
    read_nrrd(path, progress).map(|(samples, notes)| Scan::new(samples, &notes))
}

pub(crate) fn save(world: &World, path: &Path, progress: Progress) -> Result<()> {
    crate::formats::format_of(path, &[("nrrd", ())])?;
    let (samples, presentation) = world.sculpture().context("there is no volume to save")?;
    write_nrrd(path, samples, &presentation.notes(), progress)
}

/// Replaces the volume's bricks with one item, so that a file gets one mesh with no seams.
pub(super) fn weld(frame: &mut Frame) -> Result<()> {
    let Some(volume) = &frame.volume else { return Ok(()) };
    volume.refusal.map_or(Ok(()), Err)?;
    let surface = Geometry::Surface(Arc::new(volume.mesh.welded()));
    let whole = frame.items_of(Part::Volume).next().map(|brick| Item { geometry: surface, ..brick.clone() });
    frame.items.retain(|item| item.part != Part::Volume);
    frame.items.extend(whole);
    Ok(())
}

/// From the volume's geometry to its own coordinates, where a sample lies at its index times the spacing.
pub(super) fn own_coordinates(frame: &Frame) -> Affine3A {
    frame.volume.as_ref().map_or(Affine3A::IDENTITY, |volume| {
        Affine3A::from_scale(volume.spacing)
            * Affine3A::from_translation(volume.window.min.as_vec3() - Vec3::splat(0.5))
    })
}
