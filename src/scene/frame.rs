//! What the world looks like at one tick: plain data for the renderer, the exporters and the mouse.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};

use crate::blocks::{BlockVertex, Opacity};
use crate::field::BitGrid;
use crate::figure::Figure;
use crate::mesh::body::Limb;
use crate::mesh::{FlatVertex, Isosurface, Mesh};
use crate::model::Picture;
use crate::physics::contact::Aabb;
use crate::scene::block_view::BlockView;
use crate::scene::camera::{Camera, CameraSettings};
use crate::scene::inspection::Inspection;
use crate::scene::texture_id::TextureId;
use crate::scene::volume_mesh::VolumeView;

#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub(crate) tick: u64,
    pub(crate) items: Vec<Item>,
    /// Those that the items' materials name.
    pub(crate) pictures: Vec<Arc<Picture>>,
    /// The shape of the driven slime, unless that is a whole cube.
    pub(crate) figure: Option<Arc<Figure>>,
    /// What the camera looks at, and how far that moved in the last tick.
    pub(crate) focus: Vec3,
    pub(crate) focus_motion: Vec3,
    /// What is drawn of the character that the camera follows, if it follows one.
    pub(crate) followed: &'static [Part],
    /// The degrees by which the camera has swung round with its subject, and how many of them in the last tick.
    pub(crate) swing: f32,
    pub(crate) swing_motion: f32,
    /// Whether that swing is a spin, which the light goes round with.
    pub(crate) is_spinning: bool,
    /// Whether the sky is black, as on the Moon.
    pub(crate) is_airless: bool,
    /// What fades when it hides the camera's subject, with all the items whose anchors it holds.
    pub(crate) obstacles: Vec<Aabb>,
    pub(crate) glows: Vec<Glow>,
    pub(crate) handles: Vec<Handle>,
    /// The share of the first tank that its liquid takes.
    pub(crate) fill_share: Option<f32>,
    pub(crate) labels: Vec<Label>,
    /// What the colours of an explanatory view mean.
    pub(crate) legend: Vec<([u8; 4], &'static str)>,
    /// What the user should be told about the scene just now, such as a limit that was reached.
    pub(crate) remark: Option<&'static str>,
    pub(crate) blocks: BlockView,
    pub(crate) volume: Option<VolumeView>,
    /// What the user should know about the volume: how its file was read, and why it is not shown if it is not.
    pub(crate) volume_warnings: Vec<String>,
    pub(crate) inspection: Option<Inspection>,
}

impl Frame {
    /// The focus as it was `lag` ticks ago.
    pub(crate) fn focus_at(&self, lag: f32) -> Vec3 {
        self.focus - self.focus_motion * lag
    }

    /// The camera as it was `lag` ticks ago.
    pub(crate) fn camera(&self, settings: &CameraSettings, lag: f32) -> Camera {
        let yaw = settings.yaw + self.swing - self.swing_motion * lag;
        Camera::orbit(&CameraSettings { yaw, ..settings.clone() }, self.focus_at(lag))
    }

    /// The degrees by which the scene had spun `lag` ticks ago.
    pub(crate) fn spin_at(&self, lag: f32) -> f32 {
        if self.is_spinning { self.swing - self.swing_motion * lag } else { 0.0 }
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.items.iter().map(|item| item.geometry.triangle_count()).sum()
    }

    pub(crate) fn items_of(&self, part: Part) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.part == part)
    }

    /// Whether an item is of any slime but the driven one, which is drawn first.
    pub(crate) fn is_other_slime(&self, item: &Item) -> bool {
        item.part == Part::Slime && self.items_of(Part::Slime).next().is_some_and(|first| first.serial != item.serial)
    }
}

/// What an item belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// The liquid of the tank with this index.
    Liquid(usize),
    Lamp,
    Volume,
    /// The free liquid.
    Pool,
    Slime,
    /// The player's.
    Cape,
    SlimeCape,
    Banner,
    Sheet,
    Player,
    /// The second player and cape, while capes are compared.
    Double,
    /// The build, and the blocks that have been placed.
    Blocks,
    /// Pillars, glass and the like.
    Scenery,
    /// Walls, trees and the like, which a plain or clear background leaves out.
    Landscape,
    /// What only makes sense on screen, and is never exported: the endless floor, particles, explanatory views.
    Effect,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    /// What an exported file calls it.
    pub(crate) name: &'static str,
    /// Tells things of one name apart, such as several slimes. Each keeps its number for as long as it lasts.
    pub(crate) serial: u32,
    pub(crate) part: Part,
    pub(crate) geometry: Geometry,
    /// Geometry of the same kind with fewer triangles, which looks the same from afar.
    pub(crate) coarse: Option<Geometry>,
    /// From the geometry's coordinates to the world's.
    pub(crate) placement: Affine3A,
    pub(crate) material: Material,
    /// The rigid boxes that its mesh is made of, if it is a jointed body.
    pub(crate) limbs: &'static [Limb],
    /// What its mesh is at rest, if it is jelly.
    pub(crate) jelly: Option<JellySource>,
    /// The solid cells that darken its corners, in the geometry's coordinates.
    pub(crate) occluders: Option<Arc<BitGrid>>,
    /// Translucent items are drawn from the farthest anchor to the nearest. Those that share one nest.
    pub(crate) anchor: Vec3,
    /// An explanatory view, or a mesh made for the screen, stands in its place. It is still exported, and can still be grabbed.
    pub(crate) hidden: bool,
}

/// Where the mesh of an item of jelly comes from.
#[derive(Clone, Debug)]
pub(crate) struct JellySource {
    /// A figure, and the patch whose vertices it has. A whole cube has none.
    pub(crate) patch: Option<(Arc<Figure>, usize)>,
    pub(crate) size: f32,
}

/// The same in every frame for as long as a thing lasts. Items that share one are pieces of one thing.
pub(crate) type Identity = (Part, &'static str, u32);

impl Item {
    pub(crate) fn identity(&self) -> Identity {
        (self.part, self.name, self.serial)
    }

    /// An item whose geometry is in the world's coordinates.
    pub(crate) fn new(name: &'static str, part: Part, geometry: Geometry, material: Material) -> Self {
        Self {
            name,
            serial: 0,
            part,
            geometry,
            coarse: None,
            placement: Affine3A::IDENTITY,
            material,
            limbs: &[],
            jelly: None,
            occluders: None,
            anchor: Vec3::ZERO,
            hidden: false,
        }
    }
}

/// A normal of some geometry, once that is placed. A placement may turn and stretch its axes, but not shear them.
pub(crate) fn placed_normal(placement: Affine3A, normal: Vec3) -> Vec3 {
    let stretch = Vec3::from(Vec3::AXES.map(|axis| placement.transform_vector3(axis).length()));
    placement.transform_vector3(normal / stretch / stretch).normalize_or(normal)
}

/// Shared and never changed, so the same allocation means that nothing need be uploaded again.
#[derive(Clone, Debug)]
pub(crate) enum Geometry {
    /// Textured by its own coordinates.
    Unwrapped(Arc<MovingMesh>),
    /// Textured by position, at 16 texels a block.
    Surface(Arc<Isosurface>),
    /// Textured from the layers of the frame's blocks.
    Blocks(Arc<Mesh<BlockVertex>>),
    /// The lamp's sheet, coloured by the field.
    Flat(Arc<Mesh<FlatVertex>>),
    Lines(Arc<Vec<Line>>),
}

impl Geometry {
    pub(crate) fn triangle_count(&self) -> usize {
        match self {
            Self::Unwrapped(moving) => moving.mesh.triangle_count(),
            Self::Surface(surface) => surface.triangle_count(),
            Self::Blocks(mesh) => mesh.triangle_count(),
            Self::Flat(mesh) => mesh.triangle_count(),
            Self::Lines(_) => 0,
        }
    }
}

/// A mesh that can be drawn between ticks, so that it moves smoothly on any display.
#[derive(Clone, Debug, Default)]
pub(crate) struct MovingMesh {
    pub(crate) mesh: Mesh,
    /// For each vertex, how far it moved in the last tick, and then its opacity, or the weight that its material
    /// asks for.
    pub(crate) motion: Vec<Vec4>,
    /// Fewer and larger triangles over the same vertices, for when it is far away. Most meshes have none.
    pub(crate) coarse_indices: Vec<u32>,
}

impl MovingMesh {
    pub(crate) fn still(mesh: Mesh) -> Self {
        Self { motion: vec![Vec4::W; mesh.vertices.len()], mesh, coarse_indices: Vec::new() }
    }
}

/// A segment of constant width on screen. One of no length is a dot.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Line {
    pub(crate) ends: [Vec3; 2],
    pub(crate) colour: [u8; 4],
    /// In pixels of a picture 720 high.
    pub(crate) width: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Material {
    /// One texture on what faces up or down, and another on the sides.
    Block {
        top: TextureId,
        side: TextureId,
    },
    /// An unwrapped prop. A vertex's weight is how open it lies, from 0 in a corner to 1.
    Masonry(TextureId),
    /// Blocks of any kinds, each vertex of which names its own picture.
    Blocks(Opacity),
    /// Is not seen, but casts the shadow of masonry, with far fewer triangles.
    Caster,
    /// The top of the endless floor.
    Ground(TextureId),
    /// Darkens the ground by its vertices' weights.
    Shade,
    /// Opaque, or showing only its nearest surface, as its texture's alpha decides.
    Liquid(TextureId),
    /// Opaque.
    Solid(TextureId),
    /// Each texel is there or not. Both sides show, and unless it is the slime's core, it is lit as cloth. A
    /// vertex's weight is then the relief of the fold that it lies in.
    Cutout(TextureId),
    /// A cut-out that is lit like the ground that it grows from.
    Plant(TextureId),
    /// A see-through container: its far side, then what is in it, then its near side. The slime's is jelly.
    Shell(TextureId),
    /// A model of jelly in its own look. It is a cut-out, and a vertex's weight is how wet it is, from 1 up.
    Wet(TextureId),
    /// A model as see-through jelly, with the texture as its tint.
    Tinted(TextureId),
    /// The lamp's glowing wax.
    Wax,
    /// The lamp's liquid, lit by the wax near it.
    Halo,
    Lines,
    /// Lines that show through everything.
    LinesOnTop,
}

impl Material {
    /// The textures of what faces up, and of the sides.
    pub(crate) fn textures(self) -> Option<[TextureId; 2]> {
        match self {
            Self::Block { top, side } => Some([top, side]),
            Self::Ground(id)
            | Self::Masonry(id)
            | Self::Liquid(id)
            | Self::Solid(id)
            | Self::Cutout(id)
            | Self::Plant(id)
            | Self::Wet(id)
            | Self::Tinted(id)
            | Self::Shell(id) => Some([id; 2]),
            Self::Blocks(_) | Self::Caster | Self::Shade | Self::Wax | Self::Halo | Self::Lines | Self::LinesOnTop => {
                None
            }
        }
    }
}

/// Something that may light its surroundings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Glow {
    pub(crate) position: Vec3,
    /// 1 for a tank of lava.
    pub(crate) strength: f32,
    /// It shines only if this texture is one that glows, and then in its colour. Without one it is the lamp.
    pub(crate) texture: Option<TextureId>,
}

choices! {
    enum Grabbable {
        Slime,
        Cape,
        Banner,
        Sheet,
        Tank,
        Lamp,
        Pool,
    }
}

/// A blob, as a ball that the mouse can take hold of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handle {
    pub(crate) part: Grabbable,
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
}

/// Text at a point of the world.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub(crate) position: Vec3,
    pub(crate) text: String,
    /// The width that it may take, in blocks. It is left out when that is too small on screen.
    pub(crate) room: f32,
}
