//! Turning a frame's items into draws: what is in sight, how it is painted, and in what order.

use glam::Mat4;

use super::Picture;
use super::bounds::{Bounds, Patch};
use super::layers::{self, Strata, Translucent};
use super::passes::{Key, Paint, Pass, Shape};
use super::quads::{Facings, Viewpoint};
use super::uploads::shape_of;
use crate::blocks::Opacity;
use crate::scene::frame::{Geometry, Item, Material};
use crate::scene::peephole::Peephole;
use crate::scene::sight::Sight;
use crate::scene::texture_id::TextureId;
use crate::world::settings::view::Background;

/// At low quality a mesh larger than this is drawn once, opaque and with no shadow, so that the panel stays lively.
const HEAVY_TRIANGLES: usize = 200_000;
/// Software shades blocks of 16 pixels, however small a triangle is. So at low quality, a mesh that has fewer pixels than
/// this for each triangle is drawn coarsely if it can be.
const LEAST_PIXELS_PER_TRIANGLE: f32 = 16.0;

#[derive(Clone, Copy)]
pub(super) struct Draw {
    /// The index of its item. The sky has none.
    pub(super) item: Option<usize>,
    pub(super) key: Key,
    pub(super) is_coarse: bool,
    /// Which voxel faces may show their front.
    pub(super) facings: Facings,
}

/// Translucent things that are drawn over one backdrop.
#[derive(Default)]
pub(super) struct Layer {
    pub(super) thickness: Vec<Draw>,
    pub(super) draws: Vec<Draw>,
}

/// Every draw of a picture.
#[derive(Default)]
pub(super) struct Plan {
    /// Of each item of the frame.
    pub(super) opacities: Vec<f32>,
    pub(super) shadows: Vec<Draw>,
    pub(super) tints: Vec<Draw>,
    /// What the tints may cover of their map, if there are any.
    pub(super) tinted: Option<Patch>,
    /// What the bodies that refract may cover of the picture.
    pub(super) refracted: Option<Patch>,
    /// The depth of the solids, for bodies that refract. It is empty when there are none.
    pub(super) depths: Vec<Draw>,
    /// The first holds the solids and whatever else needs no backdrop. Low quality has no other.
    pub(super) layers: Vec<Layer>,
}

/// How one item is drawn.
struct Treatment {
    paint: Paint,
    /// What the sun sees of it.
    shadow: Option<Pass>,
    passes: &'static [Pass],
}

impl Plan {
    /// `bounds_of` gives an item's bounds in the world, unless it has nothing to draw.
    pub(super) fn new(
        picture: &Picture,
        shadow_from_world: Mat4,
        peephole: Peephole,
        bounds_of: impl Fn(&Item) -> Option<Bounds>,
    ) -> Self {
        let (items, is_high_quality) = (&picture.frame.items, picture.detail.is_high_quality);
        let sight = Sight::new(picture.frame, picture.view.camera);
        let [sun, eye] = [shadow_from_world, picture.view.clip_from_world].map(Viewpoint::of);
        let mut plan = Self { opacities: items.iter().map(|item| sight.opacity(item)).collect(), ..Self::default() };
        let (mut solids, mut on_top, mut translucents) = (Vec::new(), Vec::new(), Vec::new());
        let mut strata = Strata::default();
        for (index, item) in items.iter().enumerate().filter(|(_, item)| !item.hidden) {
            let Some(bounds) = bounds_of(item) else { continue };
            let shape = shape_of(&item.geometry);
            let is_in_the_way =
                plan.opacities[index] < 1.0 || (shape == Shape::Blocks && peephole.may_reach(&bounds.as_box()));
            let Treatment { paint, shadow, passes } = treatment(picture, item, is_in_the_way);
            let has_flow = matches!(&item.geometry, Geometry::Surface(surface) if !surface.flow.is_empty());
            let key =
                |pass: Pass| Key { pass, paint, shape, is_high_quality, is_flowing: has_flow && pass.shows_flow() };
            let stratum = strata.of(item);
            let draw = |pass, is_coarse, viewpoint: Viewpoint| Draw {
                item: Some(index),
                key: key(pass),
                is_coarse,
                facings: viewpoint.facings(item.placement, bounds),
            };
            let shadow_draw = |pass| draw(pass, !is_high_quality, sun);
            match shadow
                .filter(|_| picture.settings.shadows)
                .and_then(|pass| Some((pass, bounds.patch(shadow_from_world)?)))
            {
                Some((Pass::Tint, patch)) => {
                    plan.tints.push(shadow_draw(Pass::Tint));
                    plan.tinted = Some(plan.tinted.unwrap_or(patch).union(patch));
                }
                other => plan.shadows.extend(other.map(|(pass, _)| shadow_draw(pass))),
            }
            // A line is as wide from afar as from near, so no box in the world holds it.
            let patch =
                if shape == Shape::Lines { Some(Patch::ALL) } else { bounds.patch(picture.view.clip_from_world) };
            let Some(patch) = patch else { continue };
            let is_coarse = !is_high_quality && is_minor(picture, item, patch);
            let draw = |pass| draw(pass, is_coarse, eye);
            for &pass in passes {
                match pass {
                    Pass::OnTop => on_top.push(draw(pass)),
                    _ if pass.is_sorted() => {
                        translucents.push(Translucent { draw: draw(pass), anchor: item.anchor, stratum, bounds, patch })
                    }
                    _ => solids.push(draw(pass)),
                }
            }
        }
        if picture.settings.background == Background::Sky {
            let key = Key { pass: Pass::Sky, paint: Paint::Sky, shape: Shape::Sky, is_high_quality, is_flowing: false };
            solids.push(Draw { item: None, key, is_coarse: false, facings: Facings::ALL });
        }
        // Like draws go together, since every change of pipeline or texture costs.
        let textures = |draw: &Draw| draw.item.and_then(|index| items[index].material.textures());
        plan.shadows.sort_by_key(|draw| (draw.key, textures(draw)));
        // The nearest chunks go first, so that what they hide is not shaded.
        let distance =
            |draw: &Draw| draw.item.map(|index| items[index].anchor.distance(picture.view.camera.eye).to_bits());
        solids
            .sort_by_key(|draw| (draw.key, textures(draw), distance(draw).filter(|_| draw.key.paint == Paint::Blocks)));
        let bodies = translucents.iter().filter(|part| part.draw.key.pass == Pass::Body);
        plan.refracted = bodies.map(|body| body.patch).reduce(Patch::union);
        plan.layers = layers::arrange(translucents, picture.view.camera.eye);
        if plan.layers.len() > 1 {
            plan.depths = solids.iter().filter_map(|draw| draw.in_pass(draw.key.pass.depth_only())).collect();
        }
        plan.layers[0].draws.splice(..0, solids);
        plan.layers.last_mut().into_iter().for_each(|last| last.draws.append(&mut on_top));
        plan
    }
}

impl Draw {
    /// The same item in another pass, if its paint has that pass.
    pub(super) fn in_pass(self, pass: Pass) -> Option<Self> {
        let key = Key { pass, is_flowing: self.key.is_flowing && pass.shows_flow(), ..self.key };
        key.paint.passes(key.is_high_quality).contains(&pass).then_some(Self { key, ..self })
    }
}

/// The camera's subject keeps its detail, and so does everything while the inspector is open. The rest goes by the full
/// resolution, so that the scale changes no shape.
fn is_minor(picture: &Picture, item: &Item, patch: Patch) -> bool {
    let pixels = (patch.share() * picture.view.size).element_product();
    let is_subject = picture.frame.followed.contains(&item.part) && !picture.frame.is_other_slime(item);
    !is_subject
        && picture.frame.inspection.is_none()
        && pixels < LEAST_PIXELS_PER_TRIANGLE * item.geometry.triangle_count() as f32
}

fn treatment(picture: &Picture, item: &Item, is_faded: bool) -> Treatment {
    use Pass::*;
    let is_high = picture.detail.is_high_quality;
    let is_heavy = !is_high && item.geometry.triangle_count() > HEAVY_TRIANGLES;
    let solid: &[Pass] = if is_faded { &[Faded] } else { &[Solid] };
    let (shadow, fine_shadow) = ((!is_heavy).then_some(Depth), is_high.then_some(CutoutDepth));
    let tinted_shadow = if is_high { Some(Tint) } else { shadow };
    let (paint, shadow, passes): (_, _, &[Pass]) = match item.material {
        Material::Block { .. } => (Paint::Terrain, shadow, solid),
        Material::Masonry(_) => (Paint::Masonry, None, solid),
        Material::Blocks(Opacity::Solid) => (Paint::Blocks, shadow, if is_faded { &[Cutout] } else { &[Solid] }),
        Material::Blocks(Opacity::Cutout) => (Paint::Blocks, fine_shadow, &[Cutout]),
        Material::Blocks(Opacity::Translucent) => (Paint::Blocks, fine_shadow, &[NearSide]),
        Material::Caster => (Paint::Masonry, shadow, &[]),
        Material::Ground(_) => (Paint::Ground, None, &[Backdrop]),
        Material::Shade => (Paint::Shade, None, &[Decal]),
        Material::Liquid(id) if picture.textures.is_translucent(id) && !is_heavy => {
            (Paint::Liquid, tinted_shadow, &[Nearest, Body])
        }
        Material::Liquid(_) => (Paint::Liquid, shadow, solid),
        Material::Solid(_) => (Paint::Skin, shadow, &[Solid]),
        // The shell around it casts the shadow.
        Material::Cutout(TextureId::Slime) => (Paint::Core, None, &[Cutout]),
        // Without holes, the far side of cloth is never seen.
        Material::Cutout(id) if picture.textures.is_whole_cloth(id) => (Paint::Cloth, shadow, &[Solid]),
        Material::Cutout(_) => (Paint::Cloth, shadow.and(Some(CutoutDepth)), &[Cutout]),
        Material::Plant(_) => (Paint::Plant, fine_shadow, &[Cutout]),
        Material::Shell(TextureId::Slime) => (Paint::Jelly, tinted_shadow, &[Body]),
        Material::Shell(TextureId::Glass) if is_high && !is_faded => {
            (Paint::Glass, fine_shadow, &[ShellSolids, FarSide, NearSide])
        }
        Material::Shell(TextureId::Glass) => (Paint::Glass, fine_shadow, &[FarSide, NearSide]),
        Material::Shell(id) if picture.textures.is_translucent(id) => {
            (Paint::Skin, fine_shadow, &[ShellSolids, FarSide, NearSide])
        }
        Material::Shell(_) => (Paint::Skin, fine_shadow, &[ShellSolids]),
        Material::Wet(_) => (Paint::Wet, shadow.and(Some(CutoutDepth)), &[Cutout]),
        Material::Tinted(_) => {
            (Paint::Tinted, if is_high { Some(Tint) } else { shadow.and(Some(CutoutDepth)) }, &[Body])
        }
        Material::Wax => (Paint::Wax, None, solid),
        Material::Halo => (Paint::Halo, None, solid),
        Material::Lines => (Paint::Lines, None, &[Lines]),
        Material::LinesOnTop => (Paint::Lines, None, &[OnTop]),
    };
    Treatment { paint, shadow, passes }
}
