//! Small models that are made in code, so that a scene can have them without reading anything.

use std::sync::{Arc, LazyLock};

use super::Model;
use super::lump::model_of;
use crate::blocks::{Fill, Grid};

/// The names that `slime.model` takes for them.
pub(crate) const TOYS: [&str; 3] = ["chick", "toadstool", "doughnut"];
/// Each is built of blocks, which are then shrunk to this size. They face +Z.
const VOXEL: f32 = 0.1;

const CHICK: &[Fill] = &[
    ("yellow_concrete", [1, 0, 1], [8, 7, 8]),
    ("yellow_concrete", [0, 2, 2], [9, 4, 6]),
    ("yellow_concrete", [3, 3, 0], [6, 5, 0]),
    ("red_concrete", [4, 8, 4], [5, 8, 7]),
    ("orange_concrete", [4, 3, 9], [5, 4, 9]),
    ("black_concrete", [2, 5, 8], [2, 6, 8]),
    ("black_concrete", [7, 5, 8], [7, 6, 8]),
];

const TOADSTOOL: &[Fill] = &[
    ("white_concrete", [2, 0, 2], [9, 4, 9]),
    ("red_concrete", [0, 5, 0], [11, 7, 11]),
    ("red_concrete", [2, 8, 2], [9, 8, 9]),
    ("white_concrete", [3, 8, 6], [4, 8, 7]),
    ("white_concrete", [7, 8, 3], [8, 8, 4]),
    ("white_concrete", [0, 6, 3], [1, 7, 4]),
    ("white_concrete", [10, 6, 7], [11, 7, 8]),
    ("white_concrete", [2, 6, 10], [3, 7, 11]),
    ("white_concrete", [7, 5, 11], [8, 6, 11]),
    ("white_concrete", [5, 6, 0], [6, 7, 1]),
    ("black_concrete", [3, 2, 9], [3, 3, 9]),
    ("black_concrete", [8, 2, 9], [8, 3, 9]),
    ("pink_concrete", [5, 1, 9], [6, 1, 9]),
];

const DOUGHNUT: &[Fill] = &[
    ("sand", [0, 0, 2], [13, 2, 11]),
    ("sand", [2, 0, 0], [11, 2, 13]),
    ("pink_concrete", [0, 3, 2], [13, 4, 11]),
    ("pink_concrete", [2, 3, 0], [11, 4, 13]),
    ("air", [5, 0, 5], [8, 4, 8]),
    ("white_concrete", [2, 4, 4], [2, 4, 5]),
    ("white_concrete", [9, 4, 11], [10, 4, 11]),
    ("yellow_concrete", [6, 4, 2], [7, 4, 2]),
    ("yellow_concrete", [3, 4, 9], [3, 4, 10]),
    ("light_blue_concrete", [11, 4, 5], [11, 4, 6]),
    ("light_blue_concrete", [5, 4, 12], [6, 4, 12]),
];

pub(super) fn named(name: &str) -> Option<&'static Arc<Model>> {
    static MODELS: LazyLock<[Arc<Model>; TOYS.len()]> = LazyLock::new(|| [CHICK, TOADSTOOL, DOUGHNUT].map(make));
    TOYS.iter().position(|own| *own == name).map(|index| &MODELS[index])
}

fn make(fills: &[Fill]) -> Arc<Model> {
    let mut model = model_of(&Grid::default().filled(fills)).expect("a toy has blocks");
    model.corners.iter_mut().for_each(|corner| corner.position *= VOXEL);
    Arc::new(Model { placement: glam::Affine3A::IDENTITY, ..model })
}
