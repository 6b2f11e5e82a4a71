//! The models and the build that a run may use. Whoever can read files fills it, since a run reads none once it has begun.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::{BUILT_IN, Lump, Model, TOYS, toys};
use crate::blocks::Build;

/// The name of the player's own figure.
pub(crate) const PLAYER: &str = "player";

/// A model as the settings name it, or as softening has made it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    /// It is empty for the cube, and is otherwise a built-in name or a path.
    pub(crate) model: String,
    /// The path of a picture for a model that names none. It may be empty.
    pub(crate) texture: String,
    /// Softened blocks have no name, and are their own model.
    pub(crate) lump: Option<Arc<Lump>>,
}

impl Source {
    pub(crate) fn of_lump(lump: Arc<Lump>) -> Self {
        Self { lump: Some(lump), ..Self::default() }
    }

    pub(crate) fn is_cube(&self) -> bool {
        self.model.is_empty() && self.lump.is_none()
    }

    /// Whether it has to be read. The cube, the player, the toys and a lump are always at hand.
    pub(crate) fn needs_reading(&self) -> bool {
        Self::is_path(&self.model) || BUILT_IN.contains(&self.model.as_str())
    }

    /// Every model that has a name, and no file of the user's.
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        [PLAYER].into_iter().chain(BUILT_IN).chain(TOYS)
    }

    /// Whether a model's name is that of a file of the user's.
    pub(crate) fn is_path(model: &str) -> bool {
        !model.is_empty() && Self::names().all(|name| name != model)
    }
}

/// Clones share their models.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shelf {
    models: Arc<BTreeMap<Source, Arc<Model>>>,
    /// The one build that has been read, and its path.
    build: Option<(Arc<str>, Arc<Build>)>,
}

impl Shelf {
    pub(crate) fn get<'a>(&'a self, source: &'a Source) -> Option<&'a Arc<Model>> {
        static CUBE: LazyLock<Arc<Model>> = LazyLock::new(|| Arc::new(Model::cube()));
        static FIGURE: LazyLock<Arc<Model>> = LazyLock::new(|| Arc::new(Model::player()));
        match (source.model.as_str(), &source.lump) {
            (_, Some(lump)) => Some(&lump.model),
            ("", None) => Some(&CUBE),
            (PLAYER, None) => Some(&FIGURE),
            (name, None) => toys::named(name).or_else(|| self.models.get(source)),
        }
    }

    pub(crate) fn insert(&mut self, source: Source, model: Arc<Model>) {
        Arc::make_mut(&mut self.models).insert(source, model);
    }

    pub(crate) fn build(&self, path: &str) -> Option<&Arc<Build>> {
        self.build.as_ref().filter(|(own, _)| **own == *path).map(|(_, build)| build)
    }

    pub(crate) fn set_build(&mut self, path: &str, build: Build) {
        self.build = Some((path.into(), Arc::new(build)));
    }
}
