//! The volume's parameters.

use glam::Vec3;

use crate::field::volume::{GREATEST_LABEL, SHAPE_THRESHOLD, Shape, Tool};
use crate::mesh::Mesher;

choices! {
    enum Look {
        /// Grass for a built-in shape, bone for a scan, and for a saved sculpture whatever it had.
        Auto,
        /// Grass on top, and stone on the sides.
        Grass,
        /// Plain ivory.
        Bone,
        /// The first tank's liquid.
        Fluid,
    }
}

choices! {
    enum Up {
        /// Y for a built-in shape, towards the head or else Z for a scan, and for a saved sculpture whatever it had.
        Auto,
        Y,
        Z,
    }
}

choices! {
    enum Coordinates {
        /// Sample (i, j, k) lies at (i, j, k) times the spacing, with one axis reversed if that would be a mirror image.
        Grid,
        /// The file's own origin and directions, so that the mesh overlays its scan.
        File,
    }
}

choices! {
    enum Side {
        Front,
        Back,
        Left,
        Right,
        Top,
        Bottom,
    }
}

impl Side {
    pub(super) fn outward(self) -> Vec3 {
        [Vec3::Z, Vec3::NEG_Z, Vec3::NEG_X, Vec3::X, Vec3::Y, Vec3::NEG_Y][self as usize]
    }
}

parameters! {
    /// A grid of samples to look into and to sculpt.
    struct VolumeSettings {
        /// An NRRD file to show in place of the built-in shape.
        #[schemars(title = "File")]
        file: String = String::new(),
        /// The built-in volume that is shown when there is no file.
        #[schemars(title = "Shape")]
        shape: Shape = Shape::Sphere,
        /// The built-in volume's samples along X, Y and Z.
        #[schemars(title = "Size", inner(range(min = 4, max = 512)), extend("unit" = "samples"))]
        size: [u32; 3] = [64, 64, 64],
        /// The level at which the surface lies, in the file's own units. A built-in volume runs from 0 to 1.
        #[schemars(title = "Threshold", range(min = -1e12, max = 1e12), extend("unit" = ""))]
        threshold: f32 = SHAPE_THRESHOLD,
        /// Chooses a level that suits the volume. Giving a threshold turns this off.
        #[schemars(title = "Auto threshold")]
        auto_threshold: bool = true,
        /// Shows only the samples of this value, in a label map, whatever the threshold. 0 shows all labels.
        #[schemars(title = "Label", range(min = 0, max = GREATEST_LABEL), extend("unit" = ""))]
        label: u32 = 0,
        /// How the volume is drawn: as blocks, as the same blocks in merged faces, or with a smooth skin.
        #[schemars(title = "Drawn as")]
        mesher: Mesher = Mesher::Smooth,
        /// What dragging over the volume does.
        #[schemars(title = "Tool")]
        tool: Tool = Tool::Add,
        /// How wide the brush is.
        #[schemars(title = "Brush size", range(min = 2, max = 96), extend("unit" = "samples", "log" = true))]
        brush_size: f32 = 16.0,
        /// How much each touch of the brush does.
        #[schemars(title = "Brush strength", range(min = 0.01, max = 1), extend("unit" = ""))]
        brush_strength: f32 = 0.3,
        /// The share of the volume that a plane cuts away, to look inside. The samples are left as they are.
        #[schemars(title = "Clip", range(min = 0, max = 1), extend("unit" = ""))]
        clip: f32 = 0.0,
        /// The side from which the clipping plane comes in.
        #[schemars(title = "Clip from")]
        clip_side: Side = Side::Front,
        /// What the surface is textured with.
        #[schemars(title = "Look")]
        look: Look = Look::Auto,
        /// The axis of the grid that points up in the scene.
        #[schemars(title = "Up axis")]
        up: Up = Up::Auto,
        /// The coordinates in which the volume is written when it is exported alone.
        #[schemars(title = "Export space")]
        space: Coordinates = Coordinates::Grid,
        /// Marks the corners of the grid, beyond which nothing can be sculpted.
        #[schemars(title = "Corners")]
        corners: bool = true,
    }
}
