//! The animations of a glTF's nodes.

use anyhow::{Context, Result, ensure};
use glam::Vec4;
use gltf::json::accessor::Type;
use gltf::json::animation::{Interpolation, Property, Sampler};
use gltf::json::validation::Checked;

use super::Document;
use super::accessor::Accessor;
use super::nodes::Nodes;
use crate::formats::import::draft::Draft;
use crate::formats::import::keyframes::{last_time, note};
use crate::formats::import::limits::is_in_range;
use crate::model::{Animation, Channel, Curve, Key, Track};

pub(super) fn read(
    document: &Document,
    entry: &gltf::json::Animation,
    name: &str,
    nodes: &Nodes,
    draft: &mut Draft,
) -> Result<Animation> {
    let mut animation = Animation { name: name.to_owned(), ..Animation::default() };
    for own in &entry.channels {
        let channel = match own.target.path {
            Checked::Valid(Property::Translation) => Some(Channel::Position),
            Checked::Valid(Property::Rotation) => Some(Channel::Rotation),
            Checked::Valid(Property::Scale) => Some(Channel::Scale),
            Checked::Valid(Property::MorphTargetWeights) | Checked::Invalid => None,
        };
        let Some((channel, bone)) = channel.zip(nodes.bones.get(own.target.node.value()).copied().flatten()) else {
            note(&mut animation, "Whatever does not move a node, such as morph targets, was skipped.".to_owned());
            continue;
        };
        let sampler = entry.samplers.get(own.sampler.value()).context("it names a sampler that it does not have")?;
        animation.tracks.push(Track { bone, channel, keys: keys(document, sampler, channel, draft)? });
    }
    animation.length = last_time(&animation);
    Ok(animation)
}

fn keys(document: &Document, sampler: &Sampler, channel: Channel, draft: &mut Draft) -> Result<Vec<Key>> {
    let times = Accessor::new(document, sampler.input, &[Type::Scalar])?;
    let kind = if channel == Channel::Rotation { Type::Vec4 } else { Type::Vec3 };
    let values = Accessor::new(document, sampler.output, &[kind])?;
    draft.admit_keys(times.count)?;
    let read = |accessor: &Accessor, index| -> Result<Vec4> {
        let vector = accessor.vector(index)?;
        ensure!(vector.to_array().into_iter().all(is_in_range), "a keyframe is not a number, or is far too large");
        Ok(vector)
    };
    let key = |index: usize| {
        let seconds = read(&times, index)?.x;
        let is_last = index + 1 == times.count;
        let span = if is_last { 0.0 } else { read(&times, index + 1)?.x - seconds };
        ensure!(span >= 0.0, "its keyframes are out of order");
        let (value, curve) = match sampler.interpolation {
            // Each value stands between the slope that arrives at it and the slope that leaves it.
            Checked::Valid(Interpolation::CubicSpline) if is_last => (3 * index + 1, Curve::Step),
            Checked::Valid(Interpolation::CubicSpline) => {
                let (start_slope, end_slope) =
                    (read(&values, 3 * index + 2)? * span, read(&values, 3 * index + 3)? * span);
                (3 * index + 1, Curve::Hermite { start_slope, end_slope })
            }
            Checked::Valid(Interpolation::Step) => (index, Curve::Step),
            _ => (index, Curve::Linear),
        };
        let value = read(&values, value)?;
        let value = if channel == Channel::Rotation { value.normalize_or(Vec4::W) } else { value };
        Ok(Key { seconds, arriving: value, leaving: value, curve })
    };
    (0..times.count).map(key).collect()
}
