//! One glTF animation, written a frame at a time.
//!
//! Each model's frames are cut into [runs](Run) that one mesh can show. A model that needs only one run is one node.
//! Any other is a node with a child for each run, and the children take turns to be seen.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::document::Document;
use super::run::Run;
use super::run_writer::{Clock, RunWriter};
use super::skinned::SkinnedRun;
use crate::figure::Transform;
use crate::formats::atomic::naming;
use crate::formats::model::{Model, Motion, Names};
use crate::formats::series::check_size;

/// Readers hold the whole file in memory, several times over.
const MOST_BYTES: u64 = 1 << 30;
/// The description of one frame of a model takes up to about this many bytes.
const BYTES_TO_DESCRIBE: usize = 1600;

/// Dropping it unfinished leaves the target untouched.
pub(crate) struct GlbAnimation {
    path: PathBuf,
    document: Document,
    clock: Clock,
    /// The frame that is to come.
    frame: u32,
    tracks: Vec<Track>,
    /// Those of the models that have a rig, and have been there up to now.
    skinned: Vec<SkinnedRun>,
    limb_names: Names,
}

/// One model through all the frames.
struct Track {
    name: String,
    /// There is none while the model is gone or empty.
    run: Option<Run>,
    /// The nodes of the runs that have ended.
    children: Vec<usize>,
}

impl GlbAnimation {
    /// An animation of the frames from 0 up to and including `last`, which are `step` seconds apart.
    pub(crate) fn create(path: &Path, step: f64, last: u32) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            document: Document::create(path)?,
            clock: Clock { step, last },
            frame: 0,
            tracks: Vec::new(),
            skinned: Vec::new(),
            limb_names: Names::default(),
        })
    }

    /// Adds a frame. A model is known from frame to frame by its name, which must be plain and unique.
    pub(crate) fn push(&mut self, models: &[Arc<Model>]) -> Result<()> {
        let result = self.push_frame(models);
        naming(&self.path, result)
    }

    fn push_frame(&mut self, models: &[Arc<Model>]) -> Result<()> {
        // The first frame stands for them all, so that too much work is refused before it is done.
        if self.frame == 0 {
            let bytes: usize = models.iter().map(|model| bytes_per_frame(model)).sum();
            check_size(bytes as u64 * u64::from(self.clock.last), MOST_BYTES)?;
        }
        let (rigged, models): (Vec<_>, Vec<_>) = models.iter().cloned().partition(|model| model.rig.is_some());
        self.advance_skinned(&rigged)?;
        for model in &models {
            if self.tracks.iter().all(|track| track.name != model.name) {
                self.tracks.push(Track { name: model.name.clone(), run: None, children: Vec::new() });
            }
        }
        for index in 0..self.tracks.len() {
            let model = models.iter().find(|model| model.name == self.tracks[index].name);
            self.advance(index, model.filter(|model| !model.pieces.is_empty()))?;
        }
        self.frame += 1;
        check_size(self.document.length(), MOST_BYTES)
    }

    /// Gives each of the models a pose, and ends the runs that none of them goes on with.
    fn advance_skinned(&mut self, models: &[Arc<Model>]) -> Result<()> {
        let mut earlier = std::mem::take(&mut self.skinned);
        for (model, rig) in models.iter().filter_map(|model| Some((model, model.rig.as_ref()?))) {
            let known = earlier.extract_if(.., |run| run.has(rig)).next();
            self.skinned.push_mut(known.unwrap_or_else(|| SkinnedRun::new(self.frame, model, rig))).push(model)?;
        }
        earlier.into_iter().try_for_each(|run| run.write(self.clock, &mut self.limb_names, &mut self.document))
    }

    fn advance(&mut self, track: usize, model: Option<&Arc<Model>>) -> Result<()> {
        let frame = self.frame;
        let run = self.tracks[track].run.take();
        self.tracks[track].run = match (run, model) {
            (Some(mut run), Some(model)) if run.can_show(model) => {
                if run.is_full() {
                    // The two runs share a frame, so that the motion goes on unbroken.
                    let next = Run::new(frame - 1, run.latest())?;
                    self.end_run(track, std::mem::replace(&mut run, next), Some(frame - 1))?;
                }
                run.push(frame, model, &mut self.document)?;
                Some(run)
            }
            (run, model) => {
                run.map(|run| self.end_run(track, run, Some(frame))).transpose()?;
                model.map(|model| Run::new(frame, model)).transpose()?
            }
        };
        Ok(())
    }

    /// Makes a child of a run, which is seen from its first frame until the frame `end`, or else to the last.
    fn end_run(&mut self, track: usize, run: Run, end: Option<u32>) -> Result<()> {
        let Track { name, children, .. } = &mut self.tracks[track];
        let name = format!("{name}_{:04}", run.first);
        children.push(RunWriter::new(run, end, self.clock, &mut self.document)?.write(&name, &mut self.limb_names)?);
        Ok(())
    }

    /// Puts the file in place, with `name` as that of its animation.
    pub(crate) fn finish(mut self, name: &str) -> Result<()> {
        let result = self.end_tracks();
        naming(&self.path, result)?;
        self.document.finish(name)
    }

    fn end_tracks(&mut self) -> Result<()> {
        self.advance_skinned(&[])?;
        for index in 0..self.tracks.len() {
            let name = self.tracks[index].name.clone();
            let root = match self.tracks[index].run.take() {
                Some(run) if run.first == 0 => {
                    RunWriter::new(run, None, self.clock, &mut self.document)?.write(&name, &mut self.limb_names)?
                }
                run => {
                    run.map(|run| self.end_run(index, run, None)).transpose()?;
                    let mut node = json!({ "name": name });
                    if !self.tracks[index].children.is_empty() {
                        node["children"] = json!(self.tracks[index].children);
                    }
                    self.document.nodes.push(&node)?
                }
            };
            self.document.roots.push(root);
        }
        // An animation must have a channel, even if nothing moves.
        if !self.document.is_animated() {
            let node = self.document.first_root()?;
            let timeline = self.document.push_timeline(&[0.0, self.clock.time(self.clock.last)], "STEP")?;
            self.document.push_channel(node, "scale", timeline, &[[1.0; 3]; 2])?;
        }
        Ok(())
    }
}

/// About what each further frame of a model adds to the file, if it keeps moving.
fn bytes_per_frame(model: &Model) -> usize {
    let vertex_count = model.vertices().count();
    let index_count: usize = model.pieces.iter().map(|piece| piece.mesh.indices.len()).sum();
    match model.motion {
        _ if let Some(rig) = &model.rig => size_of::<Transform>() * rig.joints.len(),
        Motion::Still => 0,
        Motion::Remeshed => 44 * vertex_count + 2 * index_count + BYTES_TO_DESCRIBE,
        Motion::Bending => 24 * vertex_count + BYTES_TO_DESCRIBE,
        Motion::Jointed(limbs) => 32 * (limbs.len() + 1),
    }
}
