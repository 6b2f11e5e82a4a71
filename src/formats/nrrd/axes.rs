//! What a header's axes are: which three run through space, where they point, and how much of them is kept.

use anyhow::{Context, Result, bail, ensure};
use glam::{DAffine3, DMat3, DVec3, UVec3, Vec3};

use super::fields::{Fields, plain, quote};
use crate::field::BitGrid;
use crate::field::volume::{MOST_SAMPLES, Space};

/// The most samples along an axis of a file, and the most layers. Together they bound the memory for one row.
const LONGEST_SIDE: u32 = 1 << 16;
const MOST_LAYERS: u32 = 256;
const SPACING_LIMITS: std::ops::RangeInclusive<f64> = 1e-12..=1e12;
/// The most that one axis's spacing may be of another's.
const GREATEST_STRETCH: f32 = 1e4;
/// Directions that span less than this share of a right-angled cell are taken to lie in one plane.
const FLATTEST_CELL: f64 = 1e-3;
const SPATIAL_KINDS: [&str; 4] = ["domain", "space", "none", "???"];
const LAYER_KINDS: [&str; 2] = ["list", "time"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Axes {
    pub(super) size: UVec3,
    /// How many layers lie side by side within each sample, and how many whole grids follow one another.
    pub(super) inner_layers: u32,
    pub(super) outer_layers: u32,
    pub(super) space: Space,
}

impl Axes {
    pub(super) fn read(fields: &Fields) -> Result<Self> {
        let (sizes, directions) = (sizes(fields)?, vectors(fields, "space directions")?);
        let count = directions.as_ref().map_or(sizes.len(), Vec::len);
        ensure!(count == sizes.len(), "`space directions` must give one direction for each of {} axes", sizes.len());
        check_kinds(fields, &sizes)?;
        let layer_axis = (sizes.len() > 3).then(|| layer_axis(fields, &sizes, directions.as_deref())).transpose()?;
        let (inner_layers, outer_layers) = match layer_axis.map(|axis| (axis, sizes[axis])) {
            None | Some((_, 1)) => (1, 1),
            Some((_, count)) if count > MOST_LAYERS => bail!("it has {count} layers, and the most is {MOST_LAYERS}"),
            Some((0, count)) => (count, 1),
            Some((3, count)) => (1, count),
            Some(_) => bail!("its layers must be its first axis or its last"),
        };
        let spatial = [0, 1, 2].map(|axis| axis + usize::from(layer_axis.is_some_and(|layers| layers <= axis)));
        let space = space(fields, spatial, directions.as_deref())?;
        Ok(Self { size: UVec3::from(spatial.map(|axis| sizes[axis])), inner_layers, outer_layers, space })
    }

    pub(super) fn layer_count(&self) -> u32 {
        self.inner_layers * self.outer_layers
    }

    /// How many numbers the file holds.
    pub(super) fn value_count(&self) -> u64 {
        self.size.as_u64vec3().element_product() * u64::from(self.layer_count())
    }

    /// One sample in how many to keep along each axis, for the grid to fit. The finest axis gives way first.
    pub(super) fn thinning(&self) -> UVec3 {
        let mut steps = (self.size + BitGrid::MAX_SIDE - 1) / BitGrid::MAX_SIDE;
        while self.thinned_size(steps).element_product() > MOST_SAMPLES {
            // Where axes are equally fine, the last of them.
            let spacing = (self.space.spacing() * steps.as_vec3()).to_array();
            steps[(0..3).rev().min_by(|&a, &b| spacing[a].total_cmp(&spacing[b])).unwrap_or(2)] += 1;
        }
        steps
    }

    pub(super) fn thinned_size(&self, steps: UVec3) -> UVec3 {
        (self.size + steps - 1) / steps
    }
}

fn sizes(fields: &Fields) -> Result<Vec<u32>> {
    let (dimension, text) = (fields.required("dimension")?, fields.required("sizes")?);
    ensure!(
        ["3", "4"].contains(&dimension),
        "its dimension is {}, and only 3D volumes open, with or without a fourth axis of layers",
        quote(dimension)
    );
    let sizes: Option<Vec<u64>> = text.split_whitespace().map(|word| word.parse().ok().filter(|&n| n > 0)).collect();
    let sizes = sizes.filter(|sizes| sizes.len().to_string() == dimension);
    let sizes = sizes.with_context(|| format!("`sizes` must be {dimension} counts, not {}", quote(text)))?;
    let is_bounded = sizes.iter().all(|&size| size <= LONGEST_SIDE.into());
    ensure!(is_bounded, "it is too large: its sizes are {}, and the most is {LONGEST_SIDE} a side", quote(text));
    Ok(sizes.into_iter().map(|size| size as u32).collect())
}

fn kind(fields: &Fields, axis: usize) -> &str {
    fields.word("kinds", axis).unwrap_or("none")
}

fn is_among(kind: &str, kinds: &[&str]) -> bool {
    kinds.contains(&plain(kind).as_str())
}

/// Refuses an axis that runs through the components of a colour or a vector.
fn check_kinds(fields: &Fields, sizes: &[u32]) -> Result<()> {
    for (axis, &size) in sizes.iter().enumerate() {
        let kind = kind(fields, axis);
        ensure!(
            size == 1 || is_among(kind, &SPATIAL_KINDS) || is_among(kind, &LAYER_KINDS),
            "it is a {} of colours or vectors (an axis of the kind {}), and only volumes of single numbers open",
            if sizes.len() == 3 { "2D picture" } else { "volume" },
            quote(kind),
        );
    }
    Ok(())
}

/// Which of four axes does not run through space: one that the header says so of, or else one of a single sample.
fn layer_axis(fields: &Fields, sizes: &[u32], directions: Option<&[Option<Vec<f64>>]>) -> Result<usize> {
    let lacks_direction = |axis: usize| directions.is_some_and(|directions| directions[axis].is_none());
    let declared =
        (0..sizes.len()).find(|&axis| lacks_direction(axis) || !is_among(kind(fields, axis), &SPATIAL_KINDS));
    declared
        .or(sizes.iter().rposition(|&size| size == 1))
        .context("it has four axes, and neither `kinds` nor `space directions` says which one lists its layers")
}

/// The vectors of a field such as `none (1,0,0) (0,1,0)`, if it is there. A vector of NaNs means `none` too.
fn vectors(fields: &Fields, name: &str) -> Result<Option<Vec<Option<Vec<f64>>>>> {
    let Some(text) = fields.get(name) else { return Ok(None) };
    let vector = |vector: &str| {
        let words = vector.trim().strip_prefix('(')?.split(',');
        let components: Vec<f64> = words.map(|word| word.trim().parse().ok()).collect::<Option<_>>()?;
        Some(Some(components).filter(|components| !components.iter().any(|component| component.is_nan())))
    };
    let vectors: Option<_> = text.replace("none", "(nan)").split_terminator(')').map(vector).collect();
    vectors.map(Some).with_context(|| format!("`{name}` must give vectors such as (1,0,0), not {}", quote(text)))
}

/// The distance between samples along each of the `spatial` axes: from its direction, or else `spacings`, or else 1.
fn step_lengths(fields: &Fields, spatial: [usize; 3], directions: Option<&[Option<Vec<f64>>]>) -> Result<DVec3> {
    let name = if directions.is_some() { "space directions" } else { "spacings" };
    let length = |axis: usize| match (directions, fields.get(name)) {
        (Some(directions), _) => Some(
            directions[axis].as_ref().map_or(1.0, |step| step.iter().map(|along| along * along).sum::<f64>().sqrt()),
        ),
        (None, Some(_)) => {
            fields.word(name, axis)?.parse().ok().map(|step: f64| if step.is_nan() { 1.0 } else { step })
        }
        (None, None) => Some(1.0),
    };
    let [Some(x), Some(y), Some(z)] =
        spatial.map(|axis| length(axis).filter(|step| SPACING_LIMITS.contains(&step.abs())))
    else {
        bail!("`{name}` must give three lengths, not {}", quote(fields.required(name)?))
    };
    let lengths = DVec3::new(x, y, z);
    let spacing: Vec3 = lengths.abs().as_vec3();
    let is_even = spacing.max_element() <= GREATEST_STRETCH * spacing.min_element();
    ensure!(is_even, "`{name}` makes one axis over {GREATEST_STRETCH} times as coarse as another");
    Ok(lengths)
}

/// Where the samples lie. Directions that do not span space give only their lengths.
fn space(fields: &Fields, spatial: [usize; 3], directions: Option<&[Option<Vec<f64>>]>) -> Result<Space> {
    let lengths = step_lengths(fields, spatial, directions)?;
    let steps = match spatial.map(|axis| point(directions?[axis].as_deref()?)) {
        [Some(x), Some(y), Some(z)] => Some(DMat3::from_cols(x, y, z)),
        _ => None,
    };
    let steps = steps.filter(|steps| steps.determinant().abs() > FLATTEST_CELL * lengths.element_product());
    let origin = vectors(fields, "space origin").ok().flatten().and_then(|origin| point(origin.first()?.as_deref()?));
    let origin =
        origin.unwrap_or_else(|| DVec3::from([0, 1, 2].map(|at| axis_start(fields, spatial[at], lengths[at]))));
    let to_patient = match fields.get("space").map(plain).as_deref() {
        Some("right-anterior-superior" | "ras") => DVec3::new(-1.0, -1.0, 1.0),
        Some("left-anterior-superior" | "las" | "3d-left-handed") => DVec3::new(1.0, -1.0, 1.0),
        _ => DVec3::ONE,
    };
    let from_index = DAffine3::from_mat3_translation(steps.unwrap_or(DMat3::from_diagonal(lengths)), origin);
    Ok(Space { from_index, to_patient, has_directions: steps.is_some() })
}

fn point(components: &[f64]) -> Option<DVec3> {
    <[f64; 3]>::try_from(components).ok().map(DVec3::from).filter(|point| point.as_vec3().is_finite())
}

/// Where an axis's first sample lies by `axis mins`, which gives the edge of its cell unless the axis is of nodes.
fn axis_start(fields: &Fields, axis: usize, step: f64) -> f64 {
    let is_node = ["centers", "centerings"].iter().any(|name| fields.word(name, axis) == Some("node"));
    let least = fields.word("axis mins", axis).and_then(|word| word.parse::<f64>().ok());
    let least = least.filter(|least| (*least as f32).is_finite());
    least.map_or(0.0, |least| if is_node { least } else { least + step / 2.0 })
}
