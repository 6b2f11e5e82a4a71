//! What the commands do for a volume: reading its file, and timing a stroke against a rebuild.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;

use crate::output::volumes;
use crate::scene::ray::Ray;
use crate::world::World;
use crate::world::script::{Action, Entry};
use crate::world::settings::Settings;
use crate::world::volume::{Bricks, VolumeSettings};

pub(super) const TIMED_SIDE: u32 = 256;
pub(super) const TIMED_BRUSH: f32 = 16.0;
const TIMED_ROUNDS: usize = 9;
const STROKES_PER_ROUND: usize = 7;

/// Reads `volume.file` into a world that has not been stepped, and refuses a surface that could not be drawn.
pub(super) fn open(world: &mut World) -> Result<()> {
    let file = world.settings().volume.file.clone();
    if !file.is_empty() {
        let scan = super::with_progress_bar("Reading the volume", |progress| volumes::open(Path::new(&file), progress));
        world.open_scan(scan.context("`volume.file`")?);
    }
    world.volume_notices().iter().for_each(|notice| log::warn!("{notice}"));
    if let Some(fault) = world.volume_fault() {
        bail!(fault);
    }
    world.volume().map(|volume| Bricks::check(&volume, world.settings().volume.mesher)).transpose()?;
    Ok(())
}

/// The milliseconds that strokes on the scene's built-in shape take, from the dab to the finished bricks, and those
/// that rebuilding all its bricks takes. It fails if the two ever give different meshes.
pub(super) fn time_sculpting(settings: &Settings) -> Result<[Vec<f32>; 2]> {
    let VolumeSettings { shape, mesher, .. } = settings.volume;
    let volume = VolumeSettings { shape, mesher, size: [TIMED_SIDE; 3], brush_size: TIMED_BRUSH, ..Default::default() };
    let mut world = World::new(Settings { volume, seed: settings.seed, ..Settings::scene("volume")? });
    let timed = |bricks: &mut Bricks, world: &mut World, entry: Entry| {
        let start = Instant::now();
        world.apply(entry);
        world.volume().iter().for_each(|volume| bricks.update(volume, mesher));
        start.elapsed().as_secs_f32() * 1e3
    };
    let (mut sculpted, mut strokes, mut rebuilds) = (Bricks::default(), Vec::new(), Vec::new());
    timed(&mut sculpted, &mut world, Entry::default());
    let centre = sculpted.mesh.placement.transform_point3(Vec3::splat(TIMED_SIDE as f32 / 2.0));
    for round in 0..TIMED_ROUNDS {
        for index in round * STROKES_PER_ROUND..(round + 1) * STROKES_PER_ROUND {
            // From above, round a ring that lies over every shape.
            let (sine, cosine) = (index as f32).sin_cos();
            let ray = Ray { origin: centre + Vec3::new(sine, 5.0, cosine), direction: Vec3::NEG_Y };
            let (point, _) = sculpted.mesh.pick(ray).context("a timed stroke found no surface")?;
            let action = if index % 2 == 0 { Action::Add } else { Action::Carve };
            strokes.push(timed(&mut sculpted, &mut world, Entry::action_at(action, point)));
        }
        let mut rebuilt = Bricks::default();
        rebuilds.push(timed(&mut rebuilt, &mut world, Entry::default()));
        ensure!(rebuilt.mesh == sculpted.mesh, "the strokes left a mesh that differs from a full rebuild");
    }
    Ok([strokes, rebuilds])
}
