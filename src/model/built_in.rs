//! The models that come with the program.

/// The names that `slime.model` takes in place of a file.
pub(crate) const BUILT_IN: [&str; 5] = ["bunny", "piglet", "duck", "robot", "table"];
