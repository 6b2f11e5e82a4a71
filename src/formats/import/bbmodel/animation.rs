//! The animations of a Blockbench project.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

use super::Version;
use crate::formats::import::draft::Draft;
use crate::formats::import::json::{self, Number, Switch, Triple};
use crate::formats::import::keyframes::{self, CHANNELS, Handle, Interpolation, Keyframe, bedrock_signs, note};
use crate::limits::excerpt;
use crate::model::{Animation, Channel};

/// Before this, keyframes had the signs of a Bedrock animation.
pub(super) const KEYFRAME_SIGN_VERSION: Version = (5, 0);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: String,
    length: Option<Number>,
    #[serde(rename = "loop")]
    repeat: Value,
    /// By the UUID of a group.
    animators: Option<BTreeMap<String, Animator>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Animator {
    name: String,
    rotation_global: Switch,
    keyframes: Vec<KeyframeEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct KeyframeEntry {
    channel: String,
    time: Number,
    interpolation: Option<String>,
    easing: Option<String>,
    /// One, or two where the value jumps.
    data_points: Vec<Point>,
    /// Old versions keep the one point in the keyframe itself.
    #[serde(flatten)]
    point: Point,
    bezier_left_time: Triple,
    bezier_left_value: Triple,
    bezier_right_time: Triple,
    bezier_right_value: Triple,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Point {
    x: Value,
    y: Value,
    z: Value,
}

/// `bones` gives the index of each group by its UUID.
pub(super) fn read(
    entry: &Value,
    version: Version,
    bones: &HashMap<String, usize>,
    draft: &mut Draft,
) -> Result<Animation> {
    let entry: Entry = json::typed(entry)?;
    let is_looping = entry.repeat == "loop" || entry.repeat == true;
    let mut animation = Animation { name: entry.name, ..Animation::default() };
    for (uuid, animator) in entry.animators.iter().flatten() {
        let by_name = || draft.bones().iter().position(|bone| bone.name == animator.name);
        let bone = bones.get(uuid).copied().or_else(by_name);
        for (name, channel) in CHANNELS {
            let signs = if version < KEYFRAME_SIGN_VERSION { bedrock_signs(channel) } else { Vec3::ONE };
            let own = animator.keyframes.iter().filter(|frame| frame.channel == name);
            let frames: Vec<_> = own.map(|frame| frame.read(channel, signs, &mut animation)).collect();
            match bone {
                _ if frames.is_empty() => {}
                Some(bone) => animation.tracks.push(keyframes::track(bone, channel, frames, is_looping, draft)?),
                None => {
                    note(&mut animation, format!("`{}` is not a bone, so it was skipped.", excerpt(&animator.name)))
                }
            }
        }
        if animator.rotation_global.0 {
            note(&mut animation, format!("`{}` turns with its parent, not in global space.", excerpt(&animator.name)));
        }
    }
    animation.length = entry.length.map_or_else(|| keyframes::last_time(&animation), |length| length.0.max(0.0));
    Ok(animation)
}

impl KeyframeEntry {
    fn read(&self, channel: Channel, signs: Vec3, animation: &mut Animation) -> Keyframe {
        keyframes::note_easing(animation, self.easing.as_deref());
        let mut value = |point: Option<&Point>| {
            let Point { x, y, z } = point.unwrap_or(&self.point);
            Vec3::from([x, y, z].map(|number| keyframes::component(number, channel, animation))) * signs
        };
        Keyframe {
            seconds: self.time.0,
            pre: value(self.data_points.first()),
            post: value(self.data_points.last()),
            interpolation: Interpolation::named(self.interpolation.as_deref()),
            left: Handle { seconds: self.bezier_left_time.0, value: self.bezier_left_value.0 * signs },
            right: Handle { seconds: self.bezier_right_time.0, value: self.bezier_right_value.0 * signs },
        }
    }
}
