//! What a draw can be: how its geometry is stored, how it is painted, and how it combines with what is there.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, Face};

/// A shell's texels count as solid from here up.
const SOLID_ALPHA: f64 = 0.99;

/// How geometry is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Shape {
    Unwrapped,
    Smooth,
    Quads,
    Blocks,
    Flat,
    Lines,
    Sky,
}

/// Where a fragment's colour comes from. Up to `Tinted`, these are the values of `paint` in `shaders/common.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Paint {
    Skin,
    Cloth,
    Core,
    Jelly,
    Glass,
    Plant,
    Ground,
    Masonry,
    Terrain,
    Liquid,
    Wet,
    Tinted,
    Blocks,
    Wax,
    Halo,
    Shade,
    Lines,
    Sky,
}

/// Which faces and texels are drawn, and how they combine with what is there. In the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Pass {
    /// Depth alone, from the sun or from the eye.
    Depth,
    /// The same, with the texture's holes left out.
    CutoutDepth,
    /// The colour that a translucent body gives to its shadow.
    Tint,
    /// The length of the eye's ray within a translucent body.
    Thickness,
    Solid,
    Cutout,
    /// The opaque texels of a shell.
    ShellSolids,
    /// After the other solids, so that none of it is shaded only to be covered.
    Backdrop,
    Decal,
    Sky,
    Lines,
    FarSide,
    /// Finds a liquid's nearest surface, so that `Body` blends that alone and no faces need sorting.
    Nearest,
    /// Something solid that stands in the camera's way.
    Faded,
    /// Liquid or jelly, which refracts at high quality.
    Body,
    NearSide,
    OnTop,
}

/// Everything that a pipeline depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Key {
    pub(super) pass: Pass,
    pub(super) paint: Paint,
    pub(super) shape: Shape,
    pub(super) is_high_quality: bool,
    /// Whether it reads a liquid's flow, which carries the texture along and foams.
    pub(super) is_flowing: bool,
}

impl Paint {
    pub(super) const ALL: [Self; 18] = {
        use Paint::*;
        [
            Skin, Cloth, Core, Jelly, Glass, Plant, Ground, Masonry, Terrain, Liquid, Wet, Tinted, Blocks, Wax, Halo,
            Shade, Lines, Sky,
        ]
    };

    pub(super) fn is_jelly(self) -> bool {
        matches!(self, Self::Jelly | Self::Tinted)
    }

    pub(super) fn shapes(self) -> &'static [Shape] {
        match self {
            Self::Terrain | Self::Liquid => &[Shape::Smooth, Shape::Quads],
            Self::Blocks => &[Shape::Blocks],
            Self::Wax | Self::Halo => &[Shape::Flat],
            Self::Lines => &[Shape::Lines],
            Self::Sky => &[Shape::Sky],
            _ => &[Shape::Unwrapped],
        }
    }

    /// Every pass that a plan may ask of it.
    pub(super) fn passes(self, is_high_quality: bool) -> &'static [Pass] {
        use Pass::*;
        match (self, is_high_quality) {
            (Self::Skin, _) => &[Depth, CutoutDepth, Solid, ShellSolids, FarSide, NearSide],
            (Self::Cloth, _) => &[Depth, CutoutDepth, Solid, Cutout],
            (Self::Core | Self::Plant, true) => &[CutoutDepth, Cutout],
            (Self::Core | Self::Plant, false) => &[Cutout],
            (Self::Wet, _) => &[CutoutDepth, Cutout],
            (Self::Tinted, false) => &[CutoutDepth, Body],
            (Self::Jelly | Self::Tinted, true) => &[Tint, Thickness, Body],
            (Self::Jelly, false) => &[Depth, Body],
            (Self::Glass, true) => &[CutoutDepth, ShellSolids, FarSide, NearSide],
            (Self::Glass, false) => &[FarSide, NearSide],
            (Self::Ground, true) => &[Depth, Backdrop],
            (Self::Ground, false) => &[Backdrop],
            (Self::Masonry | Self::Terrain, _) | (Self::Halo, true) => &[Depth, Solid, Faded],
            (Self::Liquid, true) => &[Depth, Tint, Thickness, Solid, Nearest, Faded, Body],
            (Self::Liquid, false) => &[Depth, Solid, Nearest, Faded, Body],
            (Self::Wax, _) | (Self::Halo, false) => &[Solid, Faded],
            (Self::Blocks, _) => &[Depth, CutoutDepth, Solid, Cutout, NearSide],
            (Self::Shade, _) => &[Decal],
            (Self::Lines, _) => &[Lines, OnTop],
            (Self::Sky, _) => &[Sky],
        }
    }
}

impl Pass {
    /// The pass that draws the depth of the same texels.
    pub(super) fn depth_only(self) -> Self {
        if matches!(self, Self::Cutout | Self::ShellSolids) { Self::CutoutDepth } else { Self::Depth }
    }

    /// Whether a liquid's flow makes any difference to it.
    pub(super) fn shows_flow(self) -> bool {
        matches!(self, Self::Solid | Self::Body)
    }

    /// Whether its draws must run from far to near.
    pub(super) fn is_sorted(self) -> bool {
        (Self::FarSide..=Self::NearSide).contains(&self)
    }
}

impl Key {
    /// Every key of one quality.
    pub(super) fn all(is_high_quality: bool) -> impl Iterator<Item = Self> {
        let still = Paint::ALL.into_iter().flat_map(move |paint| {
            let key = move |shape, &pass| Self { pass, paint, shape, is_high_quality, is_flowing: false };
            let passes = move |&shape| paint.passes(is_high_quality).iter().map(move |pass| key(shape, pass));
            paint.shapes().iter().flat_map(passes)
        });
        let flowing = still.clone().filter(|key| key.paint == Paint::Liquid && key.pass.shows_flow());
        still.chain(flowing.map(|key| Self { is_flowing: true, ..key }))
    }

    /// The names of its vertex and fragment shaders.
    pub(super) fn entry_points(self) -> (&'static str, Option<&'static str>) {
        let is_depth = matches!(self.pass, Pass::Depth | Pass::CutoutDepth | Pass::Nearest);
        let is_thickness = self.pass == Pass::Thickness;
        let vertex = match (self.shape, self.paint) {
            (Shape::Unwrapped, Paint::Shade) => "shade_vertex",
            (Shape::Unwrapped, _) if is_depth => "unwrapped_depth_vertex",
            (Shape::Smooth, _) if is_depth => "smooth_depth_vertex",
            (Shape::Quads, _) if is_depth => "quad_depth_vertex",
            (Shape::Blocks, _) if is_depth => "block_depth_vertex",
            (Shape::Blocks, _) => "block_vertex",
            (Shape::Unwrapped, _) if is_thickness => "unwrapped_thickness_vertex",
            (Shape::Smooth, _) if is_thickness => "smooth_thickness_vertex",
            (Shape::Quads, _) if is_thickness => "quad_thickness_vertex",
            (Shape::Smooth, _) if self.is_flowing => "flowing_smooth_vertex",
            (Shape::Quads, _) if self.is_flowing => "flowing_quad_vertex",
            (Shape::Unwrapped, _) => "unwrapped_vertex",
            (Shape::Smooth, _) => "smooth_vertex",
            (Shape::Quads, _) => "quad_vertex",
            (Shape::Flat, Paint::Wax) => "wax_vertex",
            (Shape::Flat, _) => "halo_vertex",
            (Shape::Lines, _) => "line_vertex",
            (Shape::Sky, _) => "sky_vertex",
        };
        let fragment = match (self.pass, self.paint) {
            (Pass::CutoutDepth, Paint::Blocks) => "block_cutout_fragment",
            (Pass::CutoutDepth, _) => "cutout_fragment",
            (Pass::Depth, _) => return (vertex, None),
            (Pass::Nearest, _) => "blank_fragment",
            (Pass::Tint, _) => "tint_fragment",
            (Pass::Thickness, _) => "thickness_fragment",
            (Pass::Body, _) if self.is_high_quality => "body_fragment",
            (_, Paint::Blocks) => "block_fragment",
            (_, Paint::Wax) => "wax_fragment",
            (_, Paint::Halo) => "halo_fragment",
            (_, Paint::Shade) => "shade_fragment",
            (_, Paint::Lines) => "line_fragment",
            (_, Paint::Sky) => "sky_fragment",
            _ => "surface_fragment",
        };
        (vertex, Some(fragment))
    }

    /// The values of the overrides in `shaders/common.wgsl`.
    pub(super) fn constants(self, glow_count: usize) -> [(&'static str, f64); 8] {
        let least_alpha = match self.pass {
            Pass::CutoutDepth | Pass::Cutout => 0.5,
            Pass::Body if self.paint == Paint::Tinted => 0.1,
            Pass::ShellSolids => SOLID_ALPHA,
            _ => 0.0,
        };
        [
            ("paint", f64::from(self.paint as u8)),
            ("is_voxel", f64::from(self.shape == Shape::Quads)),
            ("is_flowing", f64::from(self.is_flowing)),
            ("least_alpha", least_alpha),
            ("is_translucent", f64::from(matches!(self.pass, Pass::FarSide | Pass::Body | Pass::NearSide))),
            ("is_faded", f64::from(self.pass == Pass::Faded)),
            ("is_high_quality", f64::from(self.is_high_quality)),
            ("glow_count", glow_count as f64),
        ]
    }

    pub(super) fn blend(self) -> Option<BlendState> {
        let both = |src_factor, dst_factor| {
            let component = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
            BlendState { color: component, alpha: component }
        };
        match self.pass {
            // Twice the product, since the tint map holds halves.
            Pass::Tint => Some(both(BlendFactor::Dst, BlendFactor::Src)),
            Pass::Thickness => Some(both(BlendFactor::One, BlendFactor::One)),
            Pass::Depth | Pass::CutoutDepth => None,
            Pass::Solid | Pass::Cutout | Pass::ShellSolids | Pass::Backdrop | Pass::Sky => None,
            _ => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        }
    }

    pub(super) fn culled_face(self) -> Option<Face> {
        match self.pass {
            _ if matches!(self.shape, Shape::Flat | Shape::Lines | Shape::Sky) => None,
            // What is seen from both sides has a face for each.
            _ if self.shape == Shape::Blocks => Some(Face::Back),
            // The core is closed, and its far side is never seen.
            Pass::Cutout if self.paint == Paint::Core => Some(Face::Back),
            Pass::CutoutDepth | Pass::Thickness | Pass::Cutout | Pass::ShellSolids | Pass::Decal => None,
            Pass::FarSide => Some(Face::Front),
            _ => Some(Face::Back),
        }
    }

    /// Depth is reversed: greater is nearer.
    pub(super) fn depth_state(self, format: wgpu::TextureFormat) -> Option<wgpu::DepthStencilState> {
        let behind = |slope_scale| wgpu::DepthBiasState { constant: -64, slope_scale, clamp: 0.0 };
        let bias = match self.pass {
            // A shell's far side may lie exactly on the floor or a wall, and then yields to it.
            Pass::FarSide => behind(-1.0),
            // Two shaders need not round a position alike, and GLSL ES has no way to ask for that which naga writes.
            Pass::Nearest => behind(-0.05),
            _ => wgpu::DepthBiasState::default(),
        };
        let writes = match self.pass {
            Pass::Tint | Pass::Decal | Pass::Sky | Pass::FarSide | Pass::NearSide | Pass::OnTop => false,
            Pass::Body => self.paint.is_jelly(),
            _ => true,
        };
        let compare = if self.pass == Pass::OnTop { CompareFunction::Always } else { CompareFunction::GreaterEqual };
        (self.pass != Pass::Thickness).then(|| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(writes),
            depth_compare: Some(compare),
            stencil: wgpu::StencilState::default(),
            bias,
        })
    }
}
