//! Saving a world as meshes, block models or a resource pack, still or in motion.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine3A, Vec3};

use super::baking::{self, Baker};
use super::modelling::{Modeller, Selection};
use super::take::Plan;
use super::{Progress, Remarks};
use crate::field::BitGrid;
use crate::formats::{
    BlockModelWriter, BoneKeys, Destination, Flipbook, GlbAnimation, Guard, MeshExport, MeshFormat, Model, ObjWriter,
    PackedLiquid, PartName, ResourcePack, Series, naming, write_build, write_glb,
};
use crate::scene::frame::{Frame, Geometry, Part};
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;
use crate::world::World;
use crate::world::script::Action;
use crate::world::settings::view::Rigging;
use crate::world::settings::{Character, Settings};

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
            Self::Sheets => &[Part::Sheet],
            Self::Pool => &[Part::Pool],
            Self::Blocks => &[Part::Blocks],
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
    match MeshFormat::of(path)? {
        MeshFormat::Obj | MeshFormat::Glb => {}
        MeshFormat::BlockModel | MeshFormat::ResourcePack => ensure!(
            export.part == Some(PartName::Liquid),
            "{}: a block model or a resource pack holds only a tank's liquid, so it needs --part liquid",
            path.display()
        ),
        MeshFormat::Build(_) => ensure!(
            export.part.is_none_or(|part| part == PartName::Blocks) && !export.is_animated && !export.is_in_place,
            "{}: this holds the blocks as they stand, so it takes no other --part, and no --seconds or --in-place",
            path.display()
        ),
        format @ (MeshFormat::BoneAnimation | MeshFormat::Blockbench) => {
            ensure!(
                export.part == Some(PartName::Slime) && export.is_animated,
                "{}: this holds the driven slime's motion, so it needs --part slime and --seconds",
                path.display()
            );
            naming(path, baking::check(&settings.slime.source(), format))?;
        }
    }
    ensure!(
        !export.is_in_place || export.character(settings).is_some(),
        "--in-place takes out the travel of the slime or the player, and this export has neither"
    );
    Ok(())
}

/// Refuses, before any tick has run, an export that would be refused wherever the scene's script had got to.
pub(crate) fn check_ahead(export: MeshExport, settings: &Settings, path: &Path) -> Result<()> {
    let Err(refusal) = check(export, settings, path) else { return Ok(()) };
    let mut later = settings.clone();
    let mut script = std::mem::take(&mut later.script);
    script.sort_by_key(|entry| entry.tick);
    for entry in script {
        // Checking a model reads its file, and most entries of a recording change no setting.
        if entry.set.is_empty() && entry.action != Some(Action::Pour) {
            continue;
        }
        later.edit(&entry.set)?;
        later.stage.pool |= entry.action == Some(Action::Pour);
        if check(export, &later, path).is_ok() {
            return Ok(());
        }
    }
    Err(refusal)
}

/// Saves `world` as it stands or as it goes on from there.
pub(crate) fn save(
    world: World,
    textures: &Textures,
    export: MeshExport,
    path: &Path,
    guard: &Guard,
    progress: Progress,
) -> Result<Remarks> {
    check(export, world.settings(), path)?;
    let holds_only_blocks =
        export.part == Some(PartName::Blocks) || matches!(MeshFormat::of(path)?, MeshFormat::Build(_));
    ensure!(
        !holds_only_blocks || !world.blocks().is_empty(),
        "there are no blocks to export; place some, or open a build"
    );
    let (character, is_pack) = (export.character(world.settings()), MeshFormat::of(path)? == MeshFormat::ResourcePack);
    let is_loop = export.is_animated && world.settings().capture.seamless;
    let mut plan = Plan::plain(world, character.filter(|_| export.is_in_place))
        .at_rate(|fps| if is_pack { Flipbook::playable_rate(fps) } else { fps });
    let [fitting, writing] = super::split(progress, if is_loop { FITTING_SHARE } else { 0.0 });
    if is_loop {
        try_first_frame(&plan, textures, export, path, guard)?;
        plan = plan.looped_if_asked(character, &fitting)?;
    }
    let mut remarks = Job { plan: &plan, textures, export, progress: &writing }.save(path, guard)?;
    let is_saved = |part| export.part.map_or(part != Part::Effect, |chosen| chosen.parts().contains(&part));
    remarks.warnings.extend(plan.looping.iter().flat_map(|looping| looping.faults(is_saved)));
    remarks.notes.splice(..0, plan.describe_loop());
    Ok(remarks)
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
    fn save(&self, path: &Path, guard: &Guard) -> Result<Remarks> {
        let count = self.export.is_animated.then(|| self.plan.frames().0);
        let series = || Series::create(Destination::new(path, count), guard);
        match (MeshFormat::of(path)?, count) {
            (MeshFormat::Obj, _) => self.save_obj(series()?, count.unwrap_or(1)).map(Remarks::from),
            (MeshFormat::BlockModel, _) => self.save_block_models(series()?, count.unwrap_or(1)).map(Remarks::from),
            (MeshFormat::Build(format), _) => {
                write_build(path, format, self.plan.world().blocks(), self.plan.world().build()).map(Remarks::from)
            }
            (MeshFormat::ResourcePack, _) => self.save_resource_pack(path, count),
            (format @ (MeshFormat::BoneAnimation | MeshFormat::Blockbench), _) => self.save_bake(path, format),
            (MeshFormat::Glb, Some(count)) => self.save_animation(path, count).map(|()| Remarks::default()),
            (MeshFormat::Glb, None) => {
                self.for_models(self.modeller(), 1, |models| write_glb(path, models)).map(|()| Remarks::default())
            }
        }
    }

    /// Hands on each of the first `count` frames, with its lag and its world.
    fn for_frames(&self, count: u32, mut keep: impl FnMut(&Frame, f32, &World) -> Result<()>) -> Result<()> {
        let (mut take, (_, step)) = (self.plan.take(), self.plan.frames());
        (0..count).try_for_each(|index| {
            let (frame, lag) = take.at(f64::from(index) * step);
            (self.progress)(index as f32 / count as f32)?;
            keep(&frame, lag, take.world())
        })
    }

    fn modeller(&self) -> Modeller<'_> {
        Modeller::new(self.textures, self.plan.world().tick())
    }

    fn for_models(
        &self,
        mut modeller: Modeller,
        count: u32,
        mut keep: impl FnMut(&[Arc<Model>]) -> Result<()>,
    ) -> Result<()> {
        self.for_frames(count, |frame, lag, world| {
            keep(&modeller.models(frame, lag, self.export.part.map(|part| part.locate(world.settings(), frame)))?)
        })
    }

    fn save_obj(&self, series: Series, count: u32) -> Result<Vec<String>> {
        let mut writer = ObjWriter::new(series);
        self.for_models(self.modeller(), count, |models| writer.push(models))?;
        (self.progress)(1.0)?;
        writer.finish()
    }

    /// It has a key at its very end too, so that it lasts as long as its frames do.
    fn save_animation(&self, path: &Path, count: u32) -> Result<()> {
        let mut writer = GlbAnimation::create(path, 1.0 / self.plan.fps, count)?;
        let modeller = match self.plan.world().settings().capture.rig {
            Rigging::Morphs => self.modeller(),
            Rigging::Bones => self.modeller().with_rigs(),
        };
        self.for_models(modeller, count + 1, |models| writer.push(models))?;
        writer.finish(&path.file_stem().unwrap_or_default().to_string_lossy())
    }

    /// It has a key at its very end too, which in a loop repeats the first.
    fn save_bake(&self, path: &Path, format: MeshFormat) -> Result<Remarks> {
        let world = self.plan.world();
        let figure = world.slime().and_then(|slime| slime.figure()).filter(|figure| !figure.is_piece());
        let figure =
            figure.context("the driven slime is not a whole model; Merge makes one that was cut whole again")?;
        let travel = if self.export.is_in_place { world.ground_under(Character::Slime) } else { Vec3::ZERO };
        let mut baker = Baker::new(Arc::clone(figure), Affine3A::from_translation(-travel) * world.slime_base());
        self.for_frames(self.plan.frames().0 + 1, |frame, lag, _| naming(path, baker.push(frame, lag)))?;
        let (error, source) = (baker.mean_error(), &world.settings().slime.model);
        let keys = BoneKeys {
            model: figure.model(),
            source,
            frames: baker.frames,
            fps: self.plan.fps,
            is_looping: self.plan.looping.is_some(),
        };
        let name =
            if format == MeshFormat::Blockbench { keys.write_project(path) } else { keys.write_animation(path) }?;
        let is_stranded = figure.model().corners.iter().any(|corner| corner.influences.strongest().is_none());
        let stranded = is_stranded
            .then(|| "Some of the model is in no group, and will stay where it is. Put it in one.".to_owned());
        let note = format!(
            "The animation is called {name}. On average, its bones come within {error:.2} pixels of the jelly."
        );
        Ok(Remarks { notes: vec![note], warnings: Vec::from_iter(stranded) })
    }

    fn save_block_models(&self, series: Series, count: u32) -> Result<Vec<String>> {
        let mut writer = BlockModelWriter::new(series, self.textures);
        self.for_frames(count, |frame, _, world| writer.push(tank_cells(frame)?, world.settings().capture.trim_faces))?;
        (self.progress)(1.0)?;
        let mut warnings = writer.finish(self.plan.world().settings().capture.chosen_namespace())?;
        warnings.extend(self.cut_pixels_warning());
        Ok(warnings)
    }

    fn save_resource_pack(&self, path: &Path, count: Option<u32>) -> Result<Remarks> {
        let capture = &self.plan.world().settings().capture;
        let liquid = match count {
            Some(count) => PackedLiquid::Moving(self.flipbook(path, count)?),
            None => {
                let inside = tank_cells(&self.plan.take().at(0.0).0)?.clone();
                PackedLiquid::Still { inside, trims_faces: capture.trim_faces }
            }
        };
        (self.progress)(1.0)?;
        let pack = ResourcePack::new(path, capture.chosen_namespace());
        pack.write(&liquid, self.textures)?;
        let jump = count.filter(|_| !capture.seamless).map(|count| {
            format!("The game jumps back to the start after its {count} frames. `capture.seamless` makes them loop.")
        });
        let notes = jump.into_iter().chain([pack.instructions()]).collect();
        Ok(Remarks { notes, warnings: Vec::from_iter(self.cut_pixels_warning()) })
    }

    fn flipbook(&self, path: &Path, count: u32) -> Result<Flipbook> {
        let (mut flipbook, textures) = (Flipbook::new(count, self.plan.fps), self.plan.textures(self.textures));
        self.for_frames(count, |frame, _, world| {
            naming(path, flipbook.push(tank_cells(frame)?, &textures.image(TextureId::Fluid, world.tick())))
        })?;
        Ok(flipbook)
    }

    fn cut_pixels_warning(&self) -> Option<String> {
        let (pixels, grid) = (self.textures.image(TextureId::Fluid, 0).width(), self.plan.world().settings().tank.grid);
        (!pixels.is_multiple_of(grid)).then(|| {
            format!("`tank.grid` is {grid}, which does not divide the texture's {pixels} pixels, so the boxes cut through pixels")
        })
    }
}

/// Which cells of the first tank hold liquid.
fn tank_cells(frame: &Frame) -> Result<&BitGrid> {
    match &frame.items_of(Part::Liquid(0)).next().context("the script takes the tank away")?.geometry {
        Geometry::Surface(surface) => Ok(&surface.inside),
        _ => bail!("the tank's liquid is not made of cells"),
    }
}
