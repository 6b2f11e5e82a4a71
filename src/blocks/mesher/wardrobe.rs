//! The look of each block that has been met, with all that meshing asks of it worked out once.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::blocks::{Art, Block, Direction, Face, Facet, Family, Opacity};
use crate::mesh::Picture;

/// Blocks whose pictures come after this many others show the first.
const MOST_LAYERS: usize = 2040;
/// A block that stands in water is drawn this much larger, so that its sides never lie in the water's.
const SOAKED_SCALE: f32 = 1.004;

/// One face of an outfit.
pub(super) struct Garment {
    pub(super) facet: Facet,
    pub(super) normal: Vec3,
    pub(super) side: Direction,
    pub(super) boundary: Option<Direction>,
    pub(super) layer: u16,
    pub(super) opacity: Opacity,
    pub(super) gives_light: bool,
}

#[derive(Default)]
pub(super) struct Outfit {
    pub(super) garments: Vec<Garment>,
    /// For each direction: whether it fills that side of its cell, and with what.
    fillings: [Option<(Opacity, u16)>; 6],
    /// If it is nothing but an opaque cube, its garment for each direction.
    pub(super) cube: Option<[usize; 6]>,
    pub(super) fluid: Option<(Family, f32)>,
    pub(super) gives_light: bool,
    pub(super) is_air: bool,
}

impl Outfit {
    /// Whether it hides what its neighbour has on the `side` that they share. Glass hides only the same glass.
    pub(super) fn hides(&self, neighbour: &Self, side: Direction) -> bool {
        let filling = self.fillings[side.opposite() as usize];
        filling.is_some_and(|(opacity, _)| opacity == Opacity::Solid || filling == neighbour.fillings[side as usize])
    }
}

#[derive(Default)]
pub(super) struct Wardrobe {
    pub(super) art: Art,
    pub(super) outfits: Vec<Outfit>,
    numbers: HashMap<Block, u32>,
    pub(super) layers: Vec<Arc<Picture>>,
    /// By the pictures' fingerprints.
    layer_of: HashMap<u64, (u16, Opacity)>,
}

impl Wardrobe {
    pub(super) fn new(art: Art) -> Self {
        Self { art, ..Self::default() }
    }

    /// Where a block's outfit is among the others.
    pub(super) fn number(&mut self, block: &Block) -> u32 {
        if let Some(&number) = self.numbers.get(block) {
            return number;
        }
        let (outfit, number) = (self.tailor(block), self.outfits.len() as u32);
        self.outfits.push(outfit);
        self.numbers.insert(block.clone(), number);
        number
    }

    fn tailor(&mut self, block: &Block) -> Outfit {
        let look = if block.is_air() { Vec::new() } else { self.art.look(block) };
        let mut garments: Vec<Garment> = look.into_iter().map(|face| self.garment(face, block)).collect();
        let filler = |side: Direction| garments.iter().position(|own| own.facet.filled_side() == Some(side));
        let fillers = Direction::ALL.map(filler);
        let fillings = fillers.map(|filler| filler.map(|index| (garments[index].opacity, garments[index].layer)));
        let is_plain = |own: &Garment| own.opacity == Opacity::Solid && own.facet.can_repeat();
        let is_cube = garments.len() == fillers.len() && !fillers.contains(&None) && garments.iter().all(is_plain);
        let fluid = block.fluid().filter(|_| !is_cube);
        if fluid.is_some() {
            let swelling = Affine3A::from_translation(Vec3::splat(0.5 - 0.5 * SOAKED_SCALE))
                * Affine3A::from_scale(Vec3::splat(SOAKED_SCALE));
            garments.iter_mut().for_each(|own| own.facet = own.facet.moved(swelling));
        }
        let cube = is_cube.then(|| fillers.map(Option::unwrap_or_default));
        Outfit { garments, fillings, cube, fluid, gives_light: block.gives_light(), is_air: block.is_air() }
    }

    fn garment(&mut self, Face { facet, picture }: Face, block: &Block) -> Garment {
        let (layer, opacity) = *self.layer_of.entry(picture.fingerprint).or_insert_with(|| {
            let (layer, opacity) = (self.layers.len(), Opacity::of(&picture));
            self.layers.extend((layer < MOST_LAYERS).then_some(picture));
            (if layer < MOST_LAYERS { layer as u16 } else { 0 }, opacity)
        });
        // A plant is lit like the ground that it grows from.
        let normal = if block.family() == Family::Plant { Vec3::Y } else { facet.area().normalize_or(Vec3::Y) };
        let (side, boundary, gives_light) = (facet.side(), facet.boundary(), block.gives_light());
        Garment { facet, normal, side, boundary, layer, opacity, gives_light }
    }
}
