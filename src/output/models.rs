//! Saving a world as meshes or block models, still or in motion.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine3A, Vec3};

use super::Progress;
use super::modelling::{Modeller, Selection};
use super::take::Plan;
use crate::formats::{
    BlockModelWriter, Destination, GlbAnimation, Guard, MeshExport, MeshFormat, Model, ObjWriter, PartName, Series,
    write_glb,
};
use crate::scene::frame::{Frame, Geometry, Part};
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;
use crate::world::World;
use crate::world::settings::Settings;

/// About how much of the work of a loop goes into fitting it.
const FITTING_SHARE: f32 = 0.5;

impl PartName {
    fn parts(self) -> &'static [Part] {
        match self {
            Self::Liquid => &[Part::Liquid(0)],
            Self::Lamp => &[Part::Lamp],
            Self::Volume => &[Part::Volume],
            Self::Slime => &[Part::Slime],
            Self::Cape => &[Part::Cape, Part::SlimeCape],
            Self::Player => &[Part::Player],
            Self::Banners => &[Part::Banner],
            Self::Pool => &[Part::Pool],
        }
    }

    fn locate(self, settings: &Settings, frame: &Frame) -> Selection {
        let own_coordinates = match self {
            Self::Liquid => Some(Affine3A::from_scale(Vec3::splat(1.0 / settings.tank.grid as f32))),
            Self::Lamp => Some(Affine3A::IDENTITY),
            Self::Volume => Some(super::volumes::own_coordinates(frame)),
            _ => None,
        };
        (self.parts(), own_coordinates)
    }
}

/// Refuses what cannot be exported from a scene with these settings.
fn check(export: MeshExport, settings: &Settings, path: &Path) -> Result<()> {
    let present: Vec<_> = PartName::present(settings).map(PartName::name).collect();
    if let Some(name) = export.part.map(PartName::name) {
        ensure!(present.contains(&name), "--part: this scene has no {name}; its parts are: {}", present.join(", "));
    }
    ensure!(
        MeshFormat::of(path)? != MeshFormat::BlockModel || export.part == Some(PartName::Liquid),
        "{}: a block model holds only a tank's liquid, so it needs --part liquid",
        path.display()
    );
    ensure!(
        !export.is_in_place || export.character(settings).is_some(),
        "--in-place takes out the travel of the slime or the player, and this export has neither"
    );
    Ok(())
}

/// Saves `world` as it stands or as it goes on from there, and gives what the user should be told.
pub(crate) fn save(
    world: World,
    textures: &Textures,
    export: MeshExport,
    path: &Path,
    guard: &Guard,
    progress: Progress,
) -> Result<Vec<String>> {
    check(export, world.settings(), path)?;
    let character = export.character(world.settings());
    let is_loop = export.is_animated && world.settings().capture.seamless;
    if is_loop {
        try_first_frame(&Plan::plain(world.clone(), None), textures, export, path, guard)?;
    }
    let [fitting, writing] = super::split(progress, if is_loop { FITTING_SHARE } else { 0.0 });
    let plan = match export.is_animated {
        true => Plan::animated(world, character, export.is_in_place, &fitting)?,
        false => Plan::plain(world, character.filter(|_| export.is_in_place)),
    };
    let mut notices = Job { plan: &plan, textures, export, progress: &writing }.save(path, guard)?;
    let is_saved = |part| export.part.map_or(part != Part::Effect, |chosen| chosen.parts().contains(&part));
    notices.extend(plan.looping.iter().flat_map(|looping| looping.faults(is_saved)));
    Ok(notices)
}

/// Begins an export and abandons it after one frame, by when too large a file has been refused. So the refusal of a loop
/// comes before the work of fitting it.
fn try_first_frame(plan: &Plan, textures: &Textures, export: MeshExport, path: &Path, guard: &Guard) -> Result<()> {
    #[derive(Debug, thiserror::Error)]
    #[error("the first frame is done")]
    struct Done;

    let progress = &|share: f32| if share > 0.0 { Err(Done.into()) } else { Ok(()) };
    match (Job { plan, textures, export, progress }).save(path, guard) {
        Err(error) if !error.is::<Done>() => Err(error),
        _ => Ok(()),
    }
}

struct Job<'a> {
    plan: &'a Plan,
    textures: &'a Textures,
    export: MeshExport,
    progress: Progress<'a>,
}

impl Job<'_> {
    fn save(&self, path: &Path, guard: &Guard) -> Result<Vec<String>> {
        let count = self.export.is_animated.then(|| self.plan.frames().0);
        let series = || Series::create(Destination::new(path, count), guard);
        match (MeshFormat::of(path)?, count) {
            (MeshFormat::Obj, _) => self.save_obj(series()?, count.unwrap_or(1)),
            (MeshFormat::BlockModel, _) => self.save_block_models(series()?, count.unwrap_or(1)),
            (MeshFormat::Glb, Some(count)) => self.save_animation(path, count).map(|()| Vec::new()),
            (MeshFormat::Glb, None) => self.for_models(1, |models| write_glb(path, models)).map(|()| Vec::new()),
        }
    }

    /// Hands on each of the first `count` frames, with its lag and its settings.
    fn for_frames(&self, count: u32, mut keep: impl FnMut(&Frame, f32, &Settings) -> Result<()>) -> Result<()> {
        let (mut take, (_, step)) = (self.plan.take(), self.plan.frames());
        (0..count).try_for_each(|index| {
            let (frame, lag) = take.at(f64::from(index) * step);
            (self.progress)(index as f32 / count as f32)?;
            keep(&frame, lag, take.world().settings())
        })
    }

    fn for_models(&self, count: u32, mut keep: impl FnMut(&[Arc<Model>]) -> Result<()>) -> Result<()> {
        let mut modeller = Modeller::new(self.textures, self.plan.world().tick());
        self.for_frames(count, |frame, lag, settings| {
            keep(&modeller.models(frame, lag, self.export.part.map(|part| part.locate(settings, frame)))?)
        })
    }

    fn save_obj(&self, series: Series, count: u32) -> Result<Vec<String>> {
        let mut writer = ObjWriter::new(series);
        self.for_models(count, |models| writer.push(models))?;
        (self.progress)(1.0)?;
        writer.finish()
    }

    /// It has a key at its very end too, so that it lasts as long as its frames do.
    fn save_animation(&self, path: &Path, count: u32) -> Result<()> {
        let mut writer = GlbAnimation::create(path, self.plan.frames().1, count)?;
        self.for_models(count + 1, |models| writer.push(models))?;
        writer.finish(&path.file_stem().unwrap_or_default().to_string_lossy())
    }

    fn save_block_models(&self, series: Series, count: u32) -> Result<Vec<String>> {
        let mut writer = BlockModelWriter::new(series);
        self.for_frames(count, |frame, _, settings| {
            match &frame.items_of(Part::Liquid(0)).next().context("the script takes the tank away")?.geometry {
                Geometry::Surface(surface) => writer.push(&surface.inside, settings.capture.trim_faces),
                _ => bail!("the tank's liquid is not made of cells"),
            }
        })?;
        (self.progress)(1.0)?;
        let (strip, grid) = (self.textures.strip(TextureId::Fluid), self.plan.world().settings().tank.grid);
        let mut notices = writer.finish(&strip, self.textures.is_translucent(TextureId::Fluid))?;
        let pixels = strip.image.width();
        notices.extend((!pixels.is_multiple_of(grid)).then(|| {
            format!("`tank.grid` is {grid}, which does not divide the texture's {pixels} pixels, so the boxes cut through pixels")
        }));
        Ok(notices)
    }
}
