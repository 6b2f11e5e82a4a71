//! What a file says about its samples: where they lie in space, and whatever else must survive a save.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, Mat3, UVec3, Vec3};

/// Everything in a volume's file besides its samples. The default is that of a built-in shape.
#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    pub(crate) space: Space,
    /// The type that the samples had in the file, by the file's name for it.
    pub(crate) sample_type: Option<String>,
    /// The header's fields that are written back as they were read, in order.
    pub(crate) fields: Vec<(String, String)>,
    /// The header's `key:=value` pairs.
    pub(crate) notes: BTreeMap<String, String>,
    /// What the user should know about how the file was read.
    pub(crate) notices: Vec<String>,
    /// Whether the file holds samples that were left out, by thinning or by merging its layers.
    pub(crate) is_partial: bool,
}

/// Where a file's samples lie.
///
/// A file whose axes are left-handed would be drawn as its own mirror image. Its samples are therefore held with one
/// axis reversed, which makes every grid in memory right-handed, and are put back in order when they are saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Space {
    /// From a sample's indices in the file to the file's own coordinates.
    pub(crate) from_index: DAffine3,
    /// The signs that turn those coordinates into the patient's: X to the left, Y to the back and Z to the head.
    pub(crate) to_patient: DVec3,
    /// Whether the file gave directions, and not only spacings.
    pub(crate) has_directions: bool,
}

impl Default for Space {
    fn default() -> Self {
        Self { from_index: DAffine3::IDENTITY, to_patient: DVec3::ONE, has_directions: false }
    }
}

impl Space {
    pub(crate) fn steps(&self) -> [DVec3; 3] {
        [0, 1, 2].map(|axis| self.from_index.matrix3.col(axis))
    }

    pub(crate) fn spacing(&self) -> Vec3 {
        DVec3::from(self.steps().map(DVec3::length)).as_vec3()
    }

    /// The way that each of the file's axes runs through the patient, as unit vectors.
    fn directions(&self) -> [DVec3; 3] {
        self.steps().map(|step| (step * self.to_patient).normalize())
    }

    /// How far the axes are from right angles, in degrees, as when a scanner's gantry is tilted.
    pub(crate) fn skew(&self) -> f64 {
        let [x, y, z] = self.directions();
        DVec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element().min(1.0).asin().to_degrees()
    }

    /// The axis that is reversed in memory, if one is: for choice, one that runs backwards through the patient.
    fn reversed_axis(&self) -> Option<usize> {
        let directions @ [x, y, z] = self.directions();
        let runs_backwards = |direction: &DVec3| direction[direction.abs().max_position()] < 0.0;
        (x.cross(y).dot(z) < 0.0).then(|| directions.iter().rposition(runs_backwards).unwrap_or(2))
    }

    /// From a sample's indices in memory to those in the file, and back.
    fn reversal(&self, size: UVec3) -> DAffine3 {
        let Some(axis) = self.reversed_axis() else { return DAffine3::IDENTITY };
        let along = DVec3::AXES[axis];
        DAffine3::from_translation(along * f64::from(size[axis] - 1)) * DAffine3::from_scale(1.0 - 2.0 * along)
    }

    /// From a sample's indices in memory to the file's own coordinates.
    pub(crate) fn file_from_grid(&self, size: UVec3) -> DAffine3 {
        self.from_index * self.reversal(size)
    }

    /// Where each of the file's rows is among the samples in memory, in the file's order.
    pub(crate) fn rows(&self, size: UVec3) -> impl Iterator<Item = Range<usize>> + use<> {
        let reversed = self.reversed_axis();
        let place = move |axis: usize, at: u32| if reversed == Some(axis) { size[axis] - 1 - at } else { at };
        (0..size.y * size.z).map(move |row| {
            let start = ((place(2, row / size.y) * size.y + place(1, row % size.y)) * size.x) as usize;
            start..start + size.x as usize
        })
    }

    /// Whether each row runs the other way in memory.
    pub(crate) fn reverses_rows(&self) -> bool {
        self.reversed_axis() == Some(0)
    }

    /// The quarter turns that bring the grid in memory nearest to the patient's axes.
    pub(crate) fn nearest_turn(&self) -> Mat3 {
        let [x, y, z] = self.directions();
        let grid = (DMat3::from_cols(x, y, z) * self.reversal(UVec3::ONE).matrix3).as_mat3();
        let ways = || Vec3::AXES.into_iter().flat_map(|axis| [axis, Vec3::ZERO - axis]);
        let turns = ways().flat_map(|x| ways().filter(move |y| x.dot(*y) == 0.0).map(move |y| (x, y)));
        let likeness = |turn: &Mat3| (0..3).map(|axis| turn.col(axis).dot(grid.col(axis))).sum::<f32>();
        let turns = turns.map(|(x, y)| Mat3::from_cols(x, y, x.cross(y)));
        turns.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(Mat3::IDENTITY)
    }
}
