//! The `.animation.json` of Bedrock and GeckoLib.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use glam::Vec3;
use serde_json::Value;

use crate::formats::import::draft::Draft;
use crate::formats::import::files::Files;
use crate::formats::import::json;
use crate::formats::import::keyframes::{self, CHANNELS, Handle, Interpolation, Keyframe, bedrock_signs, note};
use crate::limits::excerpt;
use crate::model::{Animation, Channel};

pub(super) fn read_file(path: &Path, draft: &mut Draft, files: &mut Files) -> Result<()> {
    let root = json::parse(&files.read(path)?)?;
    let bones = draft.bones().iter().enumerate().rev().map(|(index, bone)| (bone.name.to_lowercase(), index)).collect();
    for (name, entry) in root["animations"].as_object().context("it has no `animations`")? {
        let animation = read(name, entry, &bones, draft)?;
        draft.add_animation(animation);
    }
    Ok(())
}

/// `bones` gives the index of each by its name in lower case.
fn read(name: &str, entry: &Value, bones: &HashMap<String, usize>, draft: &mut Draft) -> Result<Animation> {
    let is_looping = entry["loop"] == true || entry["loop"] == "true" || entry["loop"] == "loop";
    let mut animation = Animation { name: name.to_owned(), ..Animation::default() };
    for (bone_name, channels) in entry["bones"].as_object().into_iter().flatten() {
        let Some(&bone) = bones.get(&bone_name.to_lowercase()) else {
            note(&mut animation, format!("`{}` is not a bone, so it was skipped.", excerpt(bone_name)));
            continue;
        };
        for (key, channel) in CHANNELS.into_iter().filter(|(key, _)| !channels[key].is_null()) {
            let frames = read_channel(&channels[key], channel, &mut animation);
            animation.tracks.push(keyframes::track(bone, channel, frames, is_looping, draft)?);
        }
        if !channels["relative_to"].is_null() {
            note(&mut animation, format!("`{}` turns with its parent, not with the entity.", excerpt(bone_name)));
        }
    }
    if let Some(clock) = entry["anim_time_update"].as_str() {
        note(&mut animation, format!("The expression `{}` was skipped.", excerpt(clock)));
    }
    let length = json::number(&entry["animation_length"]);
    animation.length = length.map_or_else(|| keyframes::last_time(&animation), |length| length.max(0.0));
    Ok(animation)
}

/// A channel is a map from times to keyframes, or one keyframe that holds throughout.
fn read_channel(value: &Value, channel: Channel, animation: &mut Animation) -> Vec<Keyframe> {
    let entries = value.as_object().into_iter().flatten();
    let mut timed: Vec<_> = entries.filter_map(|(key, own)| Some((json::number(&key.as_str().into())?, own))).collect();
    if timed.is_empty() && value.as_object().is_none_or(|keys| !keys.is_empty()) {
        timed.push((0.0, value));
    }
    timed.into_iter().map(|(seconds, own)| read_keyframe(seconds, own, channel, animation)).collect()
}

fn read_keyframe(seconds: f32, value: &Value, channel: Channel, animation: &mut Animation) -> Keyframe {
    let (pre, post) = (value.get("pre"), value.get("post"));
    keyframes::note_easing(animation, value["easing"].as_str());
    Keyframe {
        seconds,
        pre: read_vector(pre.or(post).unwrap_or(value), channel, animation),
        post: read_vector(post.or(pre).unwrap_or(value), channel, animation),
        interpolation: Interpolation::named(value["lerp_mode"].as_str()),
        left: Handle::default(),
        right: Handle::default(),
    }
}

/// One value, bare or in a list, stands for all three axes.
fn read_vector(value: &Value, channel: Channel, animation: &mut Animation) -> Vec3 {
    let value = value.get("vector").unwrap_or(value);
    let axis = |index: usize| match value.as_array().map(Vec::as_slice) {
        Some([only]) => only,
        Some(_) => &value[index],
        None => value,
    };
    Vec3::from([0, 1, 2].map(|index| keyframes::component(axis(index), channel, animation))) * bedrock_signs(channel)
}
