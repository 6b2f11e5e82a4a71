//! The files of the built-in models.

use crate::model::BUILT_IN;

/// In the order of their names.
const FILES: [&[u8]; BUILT_IN.len()] = [
    include_bytes!("../../../assets/models/bunny.bbmodel"),
    include_bytes!("../../../assets/models/piglet.bbmodel"),
    include_bytes!("../../../assets/models/duck.bbmodel"),
    include_bytes!("../../../assets/models/robot.bbmodel"),
    include_bytes!("../../../assets/models/table.bbmodel"),
];

pub(super) fn bytes(name: &str) -> Option<&'static [u8]> {
    BUILT_IN.iter().position(|own| *own == name).map(|index| FILES[index])
}
