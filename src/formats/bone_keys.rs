//! Motion as keys on the bones of a Blockbench or a Bedrock model, and the two files that hold such keys.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Result, ensure};
use glam::Vec3;
use serde_json::{Map, Value, json};

use super::atomic::write_atomically;
use super::import::{CHANNELS, OpenProject, bedrock_signs, open_project};
use super::model::Names;
use crate::model::{Channel, Model};
use crate::world::settings::view::is_resource_letter;

/// Values are rounded to this share of a pixel, of a degree or of a bone's size, and times to this share of a second.
const PRECISION: f64 = 1e4;
/// A channel that never leaves its rest by more than this is left out. It is in pixels, degrees or hundredths.
const NEGLIGIBLE: f32 = 5e-3;

/// How a bone is moved from its rest, in Blockbench's signs: in pixels, in degrees that add to its own, and by a factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BoneKey {
    pub(crate) position: Vec3,
    pub(crate) degrees: Vec3,
    pub(crate) scale: Vec3,
}

impl BoneKey {
    pub(crate) const REST: Self = Self { position: Vec3::ZERO, degrees: Vec3::ZERO, scale: Vec3::ONE };

    fn of(&self, channel: Channel) -> Vec3 {
        match channel {
            Channel::Position => self.position,
            Channel::Rotation => self.degrees,
            Channel::Scale => self.scale,
        }
    }
}

/// An animation, with a key for every bone in every frame.
pub(crate) struct BoneKeys<'a> {
    pub(crate) model: &'a Model,
    /// As in `slime.model`.
    pub(crate) source: &'a str,
    /// The last is at the very end.
    pub(crate) frames: Vec<Vec<BoneKey>>,
    pub(crate) fps: f64,
    pub(crate) is_looping: bool,
}

fn rounded(number: f64) -> f64 {
    (number * PRECISION).round() / PRECISION + 0.0
}

impl BoneKeys<'_> {
    fn length(&self) -> f64 {
        rounded((self.frames.len() - 1) as f64 / self.fps)
    }

    /// The times and the values of each of a bone's channels that moves. A key that only repeats both its neighbours is
    /// left out.
    fn channels(
        &self,
        bone: usize,
        has_bedrock_signs: bool,
    ) -> impl Iterator<Item = (&'static str, Vec<(f64, [f64; 3])>)> {
        let moves = move |&(_, channel): &(&str, Channel)| {
            let least = if channel == Channel::Scale { NEGLIGIBLE / 100.0 } else { NEGLIGIBLE };
            self.frames.iter().any(|frame| !frame[bone].of(channel).abs_diff_eq(BoneKey::REST.of(channel), least))
        };
        CHANNELS.into_iter().filter(moves).map(move |(name, channel)| {
            let signs = if has_bedrock_signs { bedrock_signs(channel) } else { Vec3::ONE };
            let value = |frame: usize| {
                Some((self.frames.get(frame)?[bone].of(channel) * signs).to_array().map(|own| rounded(own.into())))
            };
            let is_needed =
                |&frame: &usize| frame == 0 || value(frame - 1) != value(frame) || value(frame + 1) != value(frame);
            (
                name,
                (0..self.frames.len())
                    .filter(is_needed)
                    .filter_map(|frame| Some((rounded(frame as f64 / self.fps), value(frame)?)))
                    .collect(),
            )
        })
    }

    /// For Bedrock and GeckoLib. It returns the animation's name.
    pub(crate) fn write_animation(&self, path: &Path) -> Result<String> {
        let mut bones = Map::new();
        for (number, bone) in self.model.bones.iter().enumerate() {
            let timed = |keys: Vec<(f64, [f64; 3])>| {
                keys.into_iter().map(|(time, value)| (format!("{time:?}"), json!(value))).collect()
            };
            let channels: Map<String, Value> =
                self.channels(number, true).map(|(name, keys)| (name.to_owned(), Value::Object(timed(keys)))).collect();
            let is_ambiguous =
                self.model.bones.iter().filter(|other| other.name.eq_ignore_ascii_case(&bone.name)).count() > 1;
            ensure!(
                channels.is_empty() || !is_ambiguous,
                "{} has two bones called {:?}, and an .animation.json tells bones apart by their names; rename one, or export a .bbmodel",
                self.source,
                crate::limits::excerpt(&bone.name)
            );
            bones.extend((!channels.is_empty()).then(|| (bone.name.clone(), channels.into())));
        }
        let (model, own) = (identifier(Path::new(self.source)), identifier(path));
        let name = format!("animation.{model}.{}", if own == model { "wobble" } else { &own });
        let animation = json!({ "loop": self.is_looping, "animation_length": self.length(), "bones": bones });
        write_json(path, &json!({ "format_version": "1.8.0", "animations": { &name: animation } })).map(|()| name)
    }

    /// A copy of the model's own project, with one more animation. It returns that animation's name.
    pub(crate) fn write_project(&self, path: &Path) -> Result<String> {
        let OpenProject { mut root, groups, has_bedrock_signs } = open_project(self.source)?;
        ensure!(
            groups.iter().map(|group| &group.name).eq(self.model.bones.iter().map(|bone| &bone.name)),
            "{} has other bones than it had when it was read",
            self.source
        );
        let mut animations = root["animations"].as_array().cloned().unwrap_or_default();
        let mut names = Names::default();
        animations.iter().for_each(|own| drop(names.unique(own["name"].as_str().unwrap_or_default())));
        let name = names.unique("wobble");
        let mut animators = Map::new();
        for (bone, group) in groups.iter().enumerate() {
            let keyframes = Vec::from_iter(self.channels(bone, has_bedrock_signs).flat_map(|(channel, keys)| {
                let seed = (&name, bone, channel);
                keys.into_iter().map(move |(time, [x, y, z])| {
                    let uuid = uuid((seed, time.to_bits()));
                    json!({ "channel": channel, "data_points": [{ "x": x, "y": y, "z": z }], "uuid": uuid, "time": time, "interpolation": "linear" })
                })
            }));
            let animator =
                (!keyframes.is_empty()).then(|| json!({ "name": group.name, "type": "bone", "keyframes": keyframes }));
            animators.extend(animator.map(|animator| (group.uuid.clone(), animator)));
        }
        animations.push(json!({
            "uuid": uuid((&name, self.source, animations.len())),
            "name": name,
            "loop": if self.is_looping { "loop" } else { "once" },
            "override": false,
            "length": self.length(),
            "snapping": self.fps.round() as u32,
            "animators": animators,
        }));
        root["animations"] = animations.into();
        write_json(path, &root).map(|()| name)
    }
}

fn write_json(path: &Path, value: &Value) -> Result<()> {
    write_atomically(path, |file| Ok(file.write_all(&serde_json::to_vec(value)?)?))
}

/// A file's name up to its first dot, in the letters that the game allows.
fn identifier(path: &Path) -> String {
    let name = deunicode::deunicode(&path.file_name().unwrap_or_default().to_string_lossy()).to_lowercase();
    let stem = name.split('.').find(|part| !part.is_empty()).unwrap_or("model");
    stem.chars().map(|letter| if is_resource_letter(letter) && letter != '-' { letter } else { '_' }).collect()
}

/// It has the form of a random one, and is the same for the same `seed`, so that an export can be repeated.
fn uuid(seed: impl Hash) -> String {
    let [high, low] = [0, 1].map(|half| {
        let mut hasher = DefaultHasher::new();
        (half, &seed).hash(&mut hasher);
        hasher.finish()
    });
    let digits = format!("{high:016x}{low:016x}");
    format!("{}-{}-4{}-8{}-{}", &digits[..8], &digits[8..12], &digits[13..16], &digits[17..20], &digits[20..])
}
