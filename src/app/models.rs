//! The models of the world that the simulation's thread runs.
//!
//! That thread reads them itself, just before the world needs them. So the window stays live, and a recording replays
//! exactly as it was seen.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::formats::ModelFiles;
use crate::model::{Shelf, Source};
use crate::textures::Report;
use crate::world::World;
use crate::world::script::Entry;
use crate::world::settings::Settings;

/// What the window has to know of the models that are in use.
#[derive(Debug, Default, PartialEq)]
pub(super) struct ModelNews {
    pub(super) report: Report,
    pub(super) paths: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Models {
    files: ModelFiles,
    /// Those that the scene's script may yet bring in.
    scripted: BTreeSet<Source>,
    news: Arc<ModelNews>,
}

impl Models {
    /// The shelf for a world that is about to begin.
    pub(super) fn open(&mut self, settings: &Settings) -> Shelf {
        let sources = settings.sources();
        self.files.refresh(&sources);
        self.files.refresh_build(&settings.stage.build);
        self.scripted = sources.into_iter().filter(|source| *source != settings.slime.source()).collect();
        self.files.shelf.clone()
    }

    /// Reads what an entry is about to bring in, and whatever has been saved since it was read. Returns whether the build
    /// or a model that is in the scene has changed.
    pub(super) fn refresh(&mut self, world: &mut World, entry: Option<&Entry>) -> bool {
        let sources = match entry {
            Some(entry) => entry.sources(&mut world.settings().slime.clone()).collect(),
            None => self.in_use(world),
        };
        let read = self.files.refresh(&sources);
        let has_new_build = entry.is_none() && self.files.refresh_build(&world.settings().stage.build);
        let has_changed = has_new_build || world.sources().any(|source| read.contains(&source));
        if has_new_build || !read.is_empty() {
            world.restock(self.files.shelf.clone());
        }
        has_changed
    }

    fn in_use(&self, world: &World) -> BTreeSet<Source> {
        world.sources().chain(&self.scripted).cloned().chain([world.settings().slime.source()]).collect()
    }

    /// It is the same allocation for as long as nothing has changed.
    pub(super) fn news(&mut self, world: &World) -> Arc<ModelNews> {
        let sources = self.in_use(world);
        let news = ModelNews {
            report: self.files.report(&sources, &world.settings().slime),
            paths: self.files.paths(&sources),
        };
        if news != *self.news {
            self.news = Arc::new(news);
        }
        Arc::clone(&self.news)
    }
}
