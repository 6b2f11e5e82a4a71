//! The keyframes of Blockbench and Bedrock animations, turned into tracks.

use anyhow::Result;
use glam::Vec3;
use serde_json::Value;

use super::draft::Draft;
use super::json;
use crate::limits::excerpt;
use crate::model::{Animation, Channel, Curve, Key, Track};

/// An animation names at most this many things that were skipped, and then says that there are more.
const MOST_NOTES: usize = 8;
/// A Bézier span is played as this many straight ones, since each axis has a timing of its own.
const BEZIER_PIECES: usize = 16;
/// Halving this often finds a time on a Bézier span to a millionth of its length.
const BISECTIONS: usize = 20;

pub(in crate::formats) const CHANNELS: [(&str, Channel); 3] =
    [("position", Channel::Position), ("rotation", Channel::Rotation), ("scale", Channel::Scale)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interpolation {
    Linear,
    Step,
    CatmullRom,
    Bezier,
}

impl Interpolation {
    pub(super) fn named(name: Option<&str>) -> Self {
        match name {
            Some("step") => Self::Step,
            Some("catmullrom") => Self::CatmullRom,
            Some("bezier") => Self::Bezier,
            _ => Self::Linear,
        }
    }
}

/// A Bézier handle for each axis, as an offset from its keyframe.
#[derive(Clone, Copy, Default)]
pub(super) struct Handle {
    pub(super) seconds: Vec3,
    pub(super) value: Vec3,
}

#[derive(Clone, Copy)]
pub(super) struct Keyframe {
    pub(super) seconds: f32,
    pub(super) pre: Vec3,
    pub(super) post: Vec3,
    pub(super) interpolation: Interpolation,
    pub(super) left: Handle,
    pub(super) right: Handle,
}

/// Records something that an animation plays without.
pub(super) fn note(animation: &mut Animation, sentence: String) {
    let skipped = &mut animation.skipped;
    if skipped.len() <= MOST_NOTES && !skipped.contains(&sentence) {
        skipped.push(if skipped.len() < MOST_NOTES { sentence } else { "More was skipped besides.".to_owned() });
    }
}

/// GeckoLib's easing changes only the pace between two keyframes.
pub(super) fn note_easing(animation: &mut Animation, easing: Option<&str>) {
    if easing.is_some_and(|name| name != "linear") {
        note(animation, "Easing was skipped, so those keyframes are joined evenly.".to_owned());
    }
}

/// One number of a keyframe. An expression is noted, and counts as no offset.
pub(super) fn component(value: &Value, channel: Channel, animation: &mut Animation) -> f32 {
    json::number(value).unwrap_or_else(|| {
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.replace(char::is_control, " "));
        if !value.is_null() && !text.trim().is_empty() {
            note(animation, format!("The expression `{}` was skipped.", excerpt(text.trim())));
        }
        if channel == Channel::Scale { 1.0 } else { 0.0 }
    })
}

/// What a value with Bedrock's signs is multiplied by to have Blockbench's.
pub(in crate::formats) fn bedrock_signs(channel: Channel) -> Vec3 {
    match channel {
        Channel::Position => Vec3::new(-1.0, 1.0, 1.0),
        Channel::Rotation => Vec3::new(-1.0, -1.0, 1.0),
        Channel::Scale => Vec3::ONE,
    }
}

/// The time of the animation's last key.
pub(super) fn last_time(animation: &Animation) -> f32 {
    animation.tracks.iter().filter_map(|track| track.keys.last()).map(|key| key.seconds).fold(0.0, f32::max)
}

pub(super) fn track(
    bone: usize,
    channel: Channel,
    mut frames: Vec<Keyframe>,
    is_looping: bool,
    draft: &mut Draft,
) -> Result<Track> {
    frames.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let mut keys = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        let interpolation = frames.get(index + 1).map_or(Interpolation::Step, |next| span_interpolation(frame, next));
        draft.admit_keys(if interpolation == Interpolation::Bezier { BEZIER_PIECES } else { 1 })?;
        let curve = match interpolation {
            Interpolation::Step => Curve::Step,
            Interpolation::CatmullRom => catmull_rom(&frames, index, is_looping),
            Interpolation::Linear | Interpolation::Bezier => Curve::Linear,
        };
        keys.push(Key {
            seconds: frame.seconds,
            arriving: frame.pre.extend(0.0),
            leaving: frame.post.extend(0.0),
            curve,
        });
        if interpolation == Interpolation::Bezier {
            keys.extend((1..BEZIER_PIECES).map(|piece| bezier_key(frame, &frames[index + 1], piece)));
        }
    }
    Ok(Track { bone, channel, keys })
}

/// A step holds the span after it, whereas a curved keyframe curves the spans on both its sides.
fn span_interpolation(from: &Keyframe, to: &Keyframe) -> Interpolation {
    if from.interpolation == Interpolation::Step {
        return Interpolation::Step;
    }
    let is_at_an_end = |curve: &Interpolation| [from.interpolation, to.interpolation].contains(curve);
    [Interpolation::CatmullRom, Interpolation::Bezier].into_iter().find(is_at_an_end).unwrap_or(Interpolation::Linear)
}

/// The span that starts at `index`. A loop's first and last keyframes are one pose, so it finds neighbours past them.
fn catmull_rom(frames: &[Keyframe], index: usize, is_looping: bool) -> Curve {
    let (from, to) = (&frames[index], &frames[index + 1]);
    let wraps = is_looping && frames.len() >= 3;
    let before = frames[..index].last().or_else(|| wraps.then(|| &frames[frames.len() - 2]));
    let after = frames.get(index + 2).or_else(|| wraps.then(|| &frames[1]));
    let before = before.filter(|_| from.pre == from.post).map_or(from.post, |frame| frame.post);
    let after = after.filter(|_| to.pre == to.post).map_or(to.pre, |frame| frame.pre);
    Curve::Hermite {
        start_slope: ((to.pre - before) / 2.0).extend(0.0),
        end_slope: ((after - from.post) / 2.0).extend(0.0),
    }
}

fn bezier_key(from: &Keyframe, to: &Keyframe, piece: usize) -> Key {
    let span = to.seconds - from.seconds;
    let elapsed = span * piece as f32 / BEZIER_PIECES as f32;
    let within = |seconds: Vec3| seconds.clamp(Vec3::ZERO, Vec3::splat(span));
    let times = [Vec3::ZERO, within(from.right.seconds), within(span + to.left.seconds), Vec3::splat(span)];
    let (mut low, mut high) = (Vec3::ZERO, Vec3::ONE);
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        let is_early = bezier(times, middle).cmplt(Vec3::splat(elapsed));
        (low, high) = (Vec3::select(is_early, middle, low), Vec3::select(is_early, high, middle));
    }
    let value = bezier([from.post, from.post + from.right.value, to.pre + to.left.value, to.pre], low).extend(0.0);
    Key { seconds: (from.seconds + elapsed).min(to.seconds), arriving: value, leaving: value, curve: Curve::Linear }
}

fn bezier([a, b, c, d]: [Vec3; 4], share: Vec3) -> Vec3 {
    let left = 1.0 - share;
    (a * left + 3.0 * b * share) * left * left + (3.0 * c * left + d * share) * share * share
}
