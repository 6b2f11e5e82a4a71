//! The names by which geometry asks for a texture.

use crate::mesh::Picture;

/// A texture that geometry can be drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TextureId {
    Skin,
    /// The skin with only its outer layer.
    Overlay,
    Cape,
    Slime,
    /// The first tank's liquid, which the user chooses.
    Fluid,
    Water,
    Lava,
    Gel,
    /// The custom kind of liquid, until the user gives it a fluid.
    Potion,
    /// What gel leaves on a face.
    Coat,
    Steam,
    Bucket,
    GrassTop,
    GrassSide,
    Dirt,
    Stone,
    StoneBricks,
    MossyBricks,
    Planks,
    LogSide,
    LogTop,
    Leaves,
    Glass,
    Poppy,
    Dandelion,
    Tuft,
    Bone,
    Toadstool,
    Regolith,
    /// One of a model's own pictures, which comes with the frame.
    Picture {
        fingerprint: u64,
        is_crisp: bool,
    },
    /// The plain colour of a cut face.
    CutFace(Tone),
}

/// What a cut face takes its colour from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Tone {
    Slime,
    Skin,
    /// In sRGB.
    Colour([u8; 3]),
}

impl TextureId {
    pub(crate) fn of(picture: &Picture) -> Self {
        Self::Picture { fingerprint: picture.fingerprint, is_crisp: picture.is_crisp }
    }

    /// What an exported file calls it.
    pub(crate) fn name(self) -> String {
        match self {
            Self::Picture { .. } => "model".to_owned(),
            Self::CutFace(_) => "cut_face".to_owned(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }
}
