//! How blocks look, which whoever has read the textures decides.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::{Block, Direction, Facet};
use crate::mesh::Picture;

/// Texels with less alpha than the first are holes, and those with more than the second are solid.
const PARTIAL_ALPHAS: std::ops::RangeInclusive<u8> = 26..=229;

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub(crate) facet: Facet,
    pub(crate) picture: Arc<Picture>,
}

/// All the faces of one block.
pub(crate) type Look = Vec<Face>;

/// How a picture hides what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opacity {
    Solid,
    /// Each texel is there or not.
    Cutout,
    Translucent,
}

impl Opacity {
    pub(crate) const ALL: [Self; 3] = [Self::Solid, Self::Cutout, Self::Translucent];

    pub(crate) fn of(picture: &Picture) -> Self {
        let mut alphas = picture.texels.iter().map(|texel| texel[3]);
        if alphas.clone().any(|alpha| PARTIAL_ALPHAS.contains(&alpha)) {
            Self::Translucent
        } else if alphas.any(|alpha| alpha < *PARTIAL_ALPHAS.start()) {
            Self::Cutout
        } else {
            Self::Solid
        }
    }
}

pub(crate) trait Artist: Send + Sync {
    /// What a block shows on one side, where it is drawn in the shape that its name gives it.
    fn picture(&self, block: &Block, side: Direction) -> Arc<Picture>;

    /// A block's own model, if there is one.
    fn model(&self, _block: &Block) -> Option<Look> {
        None
    }

    /// Why some of the blocks that have been asked for do not look as they were meant to.
    fn faults(&self) -> Vec<String> {
        Vec::new()
    }
}

/// An artist that clones share. Without one every block is grey.
#[derive(Clone, Default)]
pub(crate) struct Art(Option<Arc<dyn Artist>>);

impl Art {
    pub(crate) fn new(artist: impl Artist + 'static) -> Self {
        Self(Some(Arc::new(artist)))
    }

    pub(crate) fn picture(&self, block: &Block, side: Direction) -> Arc<Picture> {
        static GREY: LazyLock<Arc<Picture>> =
            LazyLock::new(|| Arc::new(Picture::new(1, 1, vec![[128, 128, 128, 255]], true)));
        self.0.as_ref().map_or_else(|| Arc::clone(&GREY), |artist| artist.picture(block, side))
    }

    pub(crate) fn look(&self, block: &Block) -> Look {
        let painted = |facet: Facet| Face { facet, picture: self.picture(block, facet.side()) };
        let model = self.0.as_ref().filter(|_| !block.family().is_fluid()).and_then(|artist| artist.model(block));
        model.unwrap_or_else(|| block.facets().into_iter().map(painted).collect())
    }

    pub(crate) fn faults(&self) -> Vec<String> {
        self.0.as_ref().map(|artist| artist.faults()).unwrap_or_default()
    }
}

impl PartialEq for Art {
    fn eq(&self, other: &Self) -> bool {
        let address = |art: &Self| art.0.as_ref().map(|artist| Arc::as_ptr(artist).addr());
        address(self) == address(other)
    }
}

impl fmt::Debug for Art {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Art")
    }
}
