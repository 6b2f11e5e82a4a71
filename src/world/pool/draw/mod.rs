//! Drawing the free liquid, and what goes with it.

mod props;

use glam::{Affine3A, IVec3, Vec3, Vec4, Vec4Swizzles};

use self::props::PropDrawing;
use super::{LiquidKind, Pool as FreePool};
use crate::field::BitGrid;
use crate::mesh::liquid::{FlowField, LiquidMesher, Surfaces, Surfacing};
use crate::mesh::{Isosurface, Mesher};
use crate::physics::hash::StateHash;
use crate::physics::liquid::Liquid;
use crate::scene::frame::{Frame, Geometry, Glow, Item, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::draw::cache::{Cached, Pool};
use crate::world::settings::Settings;
use crate::world::settings::textures::Glow as FluidGlow;

/// The liquid in each cube of this edge shines as one light.
const GLOW_SPACING: f32 = 4.0;
/// The light is this far above its middle.
const GLOW_LIFT: f32 = 0.5;
/// Only the brightest shine.
const MOST_GLOWS: usize = 4;
/// This many cubic blocks of lava are as bright as a tank of it.
const FULL_GLOW_VOLUME: f32 = 2.0;
/// Blocks of liquid are drawn this far off the grid, so that they do not fight for depth with the props that are on it.
const BLOCK_OFFSET: Vec3 = Vec3::splat(0.002);

#[derive(Default)]
pub(in crate::world) struct PoolDrawing {
    meshing: Meshing,
    /// One for each body, so that a pond at rest is not meshed again while another body moves.
    last: Vec<Cached<(StateHash, Look), Vec<Drawn>>>,
    props: PropDrawing,
}

#[derive(Default)]
struct Meshing {
    mesher: LiquidMesher,
    flow: FlowField,
    surfaces: Pool<Isosurface>,
    cells: Pool<BitGrid>,
}

/// All that the settings say of how liquid is drawn.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    surfacing: Surfacing,
    /// One for each kind.
    textures: [TextureId; LiquidKind::ALL.len()],
    fluid_may_glow: bool,
}

/// One kind in one body.
#[derive(Clone)]
struct Drawn {
    kind: u8,
    items: Vec<Item>,
    glows: Vec<Glow>,
}

/// Each kind has its own texture. The user's fluid is worn by the custom kind, and by whichever `pool.kind` names.
fn texture(kind: LiquidKind, settings: &Settings) -> TextureId {
    let own = [TextureId::Water, TextureId::Gel, TextureId::Lava, TextureId::Potion][usize::from(kind.number())];
    let wears_fluid = match settings.textures.fluid.as_str() {
        "" => kind == LiquidKind::Water,
        built_in @ ("water" | "gel" | "lava") => built_in == kind.name(),
        _ => kind == LiquidKind::Custom || kind == settings.pool.kind,
    };
    if wears_fluid { TextureId::Fluid } else { own }
}

impl Look {
    fn new(settings: &Settings) -> Self {
        Self {
            surfacing: settings.pool.surfacing(),
            textures: LiquidKind::ALL.map(|kind| texture(kind, settings)),
            fluid_may_glow: settings.textures.fluid != "water" || settings.textures.fluid_glow == FluidGlow::On,
        }
    }

    fn may_glow(&self, texture: TextureId) -> bool {
        texture == TextureId::Lava || (texture == TextureId::Fluid && self.fluid_may_glow)
    }
}

impl PoolDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, pool: &FreePool, frame: &mut Frame) {
        let (liquid, look) = (pool.liquid(&world.space), Look::new(&world.settings));
        self.last.resize_with(liquid.bodies().count(), Cached::default);
        let bodies = liquid.bodies().zip(&mut self.last);
        let mut all: Vec<Drawn> =
            bodies.flat_map(|(body, last)| last.get((body.stamp(), look), || self.meshing.draw(body, look))).collect();
        // A light kind lies on a heavy one, which is seen through it, and so has to be drawn before it.
        let density = |drawn: &Drawn| world.settings.pool.material(LiquidKind::ALL[usize::from(drawn.kind)]).density;
        all.sort_by(|a, b| density(b).total_cmp(&density(a)).then(a.kind.cmp(&b.kind)));
        // Sharing the basin's anchor puts the liquid between its far panes and its near ones.
        let anchor = world.layout.basin.or(liquid.bounds()).map_or(Vec3::ZERO, |bounds| bounds.centre());
        for Drawn { items, glows, .. } in all {
            frame.items.extend(items.into_iter().map(|item| Item { anchor, ..item }));
            frame.glows.extend(glows);
        }
        self.props.draw(world, pool, frame);
    }
}

impl Meshing {
    fn draw(&mut self, body: &Liquid, look: Look) -> Vec<Drawn> {
        self.mesher.mesh(body, look.surfacing, Surfaces::Of(body.kinds()));
        let draw = |kind: u8| {
            let texture = look.textures[usize::from(kind)];
            let items = self.items(body, kind, look.surfacing, texture);
            Drawn { kind, items, glows: if look.may_glow(texture) { glows(body, kind, texture) } else { Vec::new() } }
        };
        body.kinds().iter().map(draw).collect()
    }

    fn items(&mut self, body: &Liquid, kind: u8, surfacing: Surfacing, texture: TextureId) -> Vec<Item> {
        let Self { mesher, flow, surfaces, cells } = self;
        let flow = (!body.is_asleep()).then(|| {
            flow.update(body, kind);
            &*flow
        });
        let paint = |surface: &mut Isosurface, origin: IVec3| match flow {
            Some(flow) => flow.paint(surface, origin, surfacing.cell),
            None => surface.flow.clear(),
        };
        let item = |surface| Item {
            placement: Affine3A::from_scale(Vec3::splat(surfacing.cell)),
            ..Item::new("pool", Part::Pool, Geometry::Surface(surface), Material::Liquid(texture))
        };
        if surfacing.mesher == Mesher::Smooth {
            return vec![item(surfaces.fill(|surface| {
                surface.quads.clear();
                mesher.join(kind, &mut surface.triangles);
                mesher.polish(&mut surface.triangles);
                paint(surface, IVec3::ZERO);
            }))];
        }
        let pieces = mesher.pieces(kind).map(|piece| {
            let item = item(surfaces.fill(|surface| {
                surface.triangles.clear();
                std::mem::swap(&mut surface.quads, &mut piece.surface.quads);
                paint(surface, piece.origin);
            }));
            let corner = Affine3A::from_translation(piece.origin.as_vec3());
            Item {
                placement: Affine3A::from_translation(BLOCK_OFFSET) * item.placement * corner,
                occluders: Some(cells.fill(|cells| cells.clone_from(&piece.surface.inside))),
                ..item
            }
        });
        pieces.collect()
    }
}

/// Each light moves and brightens smoothly as liquid comes and goes.
fn glows(liquid: &Liquid, kind: u8, texture: TextureId) -> Vec<Glow> {
    /// A spray over more cubes than this is too thin to light anything.
    const MOST_CUBES: usize = 32;
    let mut cubes: Vec<(IVec3, Vec4)> = Vec::new();
    for position in liquid.particles().iter().filter(|own| own.kind == kind).map(|own| own.position * liquid.spacing())
    {
        let cube = ((position + GLOW_SPACING / 2.0) / GLOW_SPACING + 1e3).as_ivec3();
        match cubes.iter().rposition(|(known, _)| *known == cube) {
            Some(index) => cubes[index].1 += position.extend(1.0),
            None if cubes.len() < MOST_CUBES => cubes.push((cube, position.extend(1.0))),
            None => {}
        }
    }
    cubes.sort_by(|a, b| b.1.w.total_cmp(&a.1.w));
    let glow = |&(_, sum): &(IVec3, Vec4)| Glow {
        position: sum.xyz() / sum.w + Vec3::Y * GLOW_LIFT,
        strength: (sum.w * liquid.spacing().powi(3) / FULL_GLOW_VOLUME).min(1.0).sqrt(),
        texture: Some(texture),
    };
    cubes.iter().take(MOST_GLOWS).map(glow).collect()
}
