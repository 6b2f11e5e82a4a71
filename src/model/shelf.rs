//! The models that a run may use. Whoever can read files fills it, since a run reads none once it has begun.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::{BUILT_IN, Model};

/// The name of the player's own figure.
pub(crate) const PLAYER: &str = "player";

/// A model as the settings name it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    /// It is empty for the cube, and is otherwise a built-in name or a path.
    pub(crate) model: String,
    /// The path of a picture for a model that names none. It may be empty.
    pub(crate) texture: String,
}

impl Source {
    pub(crate) fn is_cube(&self) -> bool {
        self.model.is_empty()
    }

    /// Whether it has to be read. The cube and the player are always at hand.
    pub(crate) fn needs_reading(&self) -> bool {
        !self.is_cube() && self.model != PLAYER
    }

    /// Whether a model's name is that of a file of the user's.
    pub(crate) fn is_path(model: &str) -> bool {
        !model.is_empty() && model != PLAYER && !BUILT_IN.contains(&model)
    }
}

/// Clones share their models.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shelf(Arc<BTreeMap<Source, Arc<Model>>>);

impl Shelf {
    pub(crate) fn get(&self, source: &Source) -> Option<&Arc<Model>> {
        static CUBE: LazyLock<Arc<Model>> = LazyLock::new(|| Arc::new(Model::cube()));
        static FIGURE: LazyLock<Arc<Model>> = LazyLock::new(|| Arc::new(Model::player()));
        match source.model.as_str() {
            "" => Some(&CUBE),
            PLAYER => Some(&FIGURE),
            _ => self.0.get(source),
        }
    }

    pub(crate) fn insert(&mut self, source: Source, model: Arc<Model>) {
        Arc::make_mut(&mut self.0).insert(source, model);
    }
}
