//! The names by which geometry asks for a texture.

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
}
