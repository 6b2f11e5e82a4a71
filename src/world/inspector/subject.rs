//! The tank, the lamp or the volume, as the inspector sees it: a grid of samples, where sample i lies at i.

use glam::{Affine3A, IVec3, UVec2, Vec3};

use super::settings::Inspected;
use crate::field::{Field, Interpolation, Metaballs};
use crate::scene::frame::{Frame, Part};
use crate::scene::inspection::{Cell, Grid, Rule};
use crate::world::World;
use crate::world::lamp::LampField;
use crate::world::tank::{Contents, TankSettings};
use crate::world::volume::Exhibit;

/// A heat map of blobs runs from this many halvings of the threshold to as many doublings.
const HEAT_OCTAVES: f32 = 2.0;

enum Source<'a> {
    Tank(Metaballs, &'a TankSettings),
    Lamp(LampField<'a>),
    Volume(Exhibit<'a>),
}

pub(crate) struct Subject<'a> {
    source: Source<'a>,
    pub(crate) grid: Grid,
    pub(crate) rule: Rule,
}

impl<'a> Subject<'a> {
    /// The part that the settings name, or else any that has been drawn into `frame`.
    pub(crate) fn of(world: &'a World, frame: &Frame) -> Option<Self> {
        let tank = || Self::tank(world, frame);
        let (lamp, volume) = (|| Self::lamp(world, frame), || Self::volume(world));
        let named = match world.settings.inspector.part {
            Inspected::Auto | Inspected::Tank => None,
            Inspected::Lamp => lamp(),
            Inspected::Volume => volume(),
        };
        named.or_else(tank).or_else(lamp).or_else(volume)
    }

    fn tank(world: &'a World, frame: &Frame) -> Option<Self> {
        let (tank, settings) = (world.parts.tank.as_ref()?.tanks.first()?, &world.settings.tank);
        if settings.contents != Contents::Blobs {
            return None;
        }
        let samples = [IVec3::ZERO, IVec3::splat(settings.grid as i32 - 1)];
        let field = tank.field(settings);
        let interpolation = Some(settings.sampled(&field).interpolation());
        Some(Self {
            source: Source::Tank(field, settings),
            grid: drawn_grid(frame, Part::Liquid(0), samples, Affine3A::from_translation(Vec3::splat(-0.5)))?,
            rule: Rule { threshold: settings.threshold, interpolation },
        })
    }

    fn lamp(world: &'a World, frame: &Frame) -> Option<Self> {
        let (lamp, settings) = (&world.parts.lamp.as_ref()?.lamp, &world.settings.lamp);
        let samples = [IVec3::ZERO, IVec3::splat(settings.grid as i32).with_z(0)];
        let interpolation = settings.interpolate.then_some(Interpolation::Linear);
        Some(Self {
            source: Source::Lamp(lamp.field(settings)),
            grid: drawn_grid(frame, Part::Lamp, samples, Affine3A::from_scale(Vec3::splat(settings.grid as f32)))?,
            rule: Rule { threshold: settings.threshold, interpolation },
        })
    }

    fn volume(world: &'a World) -> Option<Self> {
        let volume = world.volume()?;
        let grid = Grid {
            part: Part::Volume,
            samples: [volume.window.min.as_ivec3(), volume.window.max.as_ivec3() - 1],
            from_geometry: Affine3A::from_translation(volume.window.min.as_vec3() - 0.5),
            placement: volume.placement * Affine3A::from_translation(Vec3::splat(0.5)),
        };
        let rule = Rule { threshold: volume.presentation.threshold, interpolation: Some(Interpolation::Linear) };
        Some(Self { source: Source::Volume(volume), grid, rule })
    }

    /// There is none beyond the grid.
    pub(crate) fn value(&self, sample: IVec3) -> Option<f32> {
        let ([first, last], at) = (self.grid.samples, sample.as_uvec3());
        (sample.clamp(first, last) == sample).then(|| match &self.source {
            Source::Tank(field, settings) => settings.sampled(field).value(at),
            Source::Lamp(field) => field.value(at.truncate().as_vec2()),
            Source::Volume(volume) => volume.samples.get(at),
        })
    }

    pub(crate) fn cell(&self, cell: IVec3) -> Cell {
        let value = |corner: Vec3| self.value(cell + corner.as_ivec3());
        if self.grid.is_flat() {
            Cell::square(self.rule, value, self.is_joined(cell.truncate().as_uvec2()))
        } else {
            Cell::cube(self.rule, value)
        }
    }

    /// Whether a saddle is joined. Marching cubes always parts the inside corners of a face.
    pub(crate) fn is_joined(&self, cell: UVec2) -> bool {
        matches!(&self.source, Source::Lamp(field) if field.is_joined(cell))
    }

    /// A value's place on a heat map: from -1 to 1, with the threshold at 0.
    pub(crate) fn heat(&self, value: f32) -> f32 {
        let level = self.rule.threshold;
        let heat = match &self.source {
            Source::Volume(volume) => (value - level) / (volume.survey.range[usize::from(value > level)] - level).abs(),
            _ => (value / level).log2() / HEAT_OCTAVES,
        };
        let [least, most] = if value >= level { [0.0, 1.0] } else { [-1.0, -f32::EPSILON] };
        if heat.is_nan() { least } else { heat.clamp(least, most) }
    }
}

fn drawn_grid(frame: &Frame, part: Part, samples: [IVec3; 2], from_geometry: Affine3A) -> Option<Grid> {
    let placement = frame.items_of(part).next()?.placement * from_geometry.inverse();
    Some(Grid { part, samples, from_geometry, placement })
}
