//! The tanks, as a part of the world.

use std::ops::Range;

use glam::{Affine3A, Vec3};
use serde::Serialize;

use super::draw::TankDrawing;
use super::{Contents, Tank, TankLiquid};
use crate::characters::slime::Slime;
use crate::physics::contact::Impulses;
use crate::physics::hash::StateHash;
use crate::physics::space::Space;
use crate::scene::frame::{Frame, Grabbable, Handle, Part};
use crate::world::World;
use crate::world::parts::{Command, ScenePart, SurfaceReport};
use crate::world::pool::LiquidKind;
use crate::world::saved::{Saved, SavedTank};
use crate::world::script::Action;
use crate::world::settings::Settings;
use crate::world::stage::StageSettings;

/// The speed that a tank's blobs gain, in tanks a second, for each block a second lost against its pillar.
const JOLT: f32 = 0.25;
/// The same for real liquid.
const SLOSH: f32 = 0.2;
/// A fainter bump than this, such as that of leaning on the pillar, lets it sleep.
const FAINTEST_BUMP: f32 = 0.25;
/// A blob looks this much larger than its radius, since its neighbours add to its field.
const GRIP_MARGIN: f32 = 1.4;
/// However small a blob is, the mouse can take it within this share of its tank.
const LEAST_GRIP: f32 = 0.05;

#[derive(Clone)]
pub(in crate::world) struct Tanks {
    pub(in crate::world) tanks: Vec<Tank>,
    /// One for each tank while they hold real liquid, and otherwise none.
    pub(in crate::world) liquids: Vec<TankLiquid>,
    /// The tank and the blob that the mouse has hold of.
    held: Option<(usize, usize)>,
}

/// Where the mouse can take a blob of a field with this `threshold`, whose unit cube stands at `placement`.
pub(in crate::world) fn blob_handle(
    part: Grabbable,
    placement: Affine3A,
    position: Vec3,
    radius: f32,
    threshold: f32,
) -> Handle {
    let reach = (radius / threshold.sqrt() * GRIP_MARGIN).clamp(LEAST_GRIP, 0.5);
    Handle { part, centre: placement.transform_point3(position), radius: reach * placement.x_axis.length() }
}

/// The key of the handle that is nearest to a point.
pub(in crate::world) fn nearest<Key>(handles: impl Iterator<Item = (Key, Handle)>, to: Vec3) -> Option<Key> {
    handles.min_by(|a, b| a.1.centre.distance(to).total_cmp(&b.1.centre.distance(to))).map(|(key, _)| key)
}

/// The velocity that the characters lost against some colliders in the last tick.
fn bump(world: &World, space: &Space, colliders: Range<usize>) -> Vec3 {
    let on = |impulses: &Impulses| colliders.clone().map(|collider| impulses.on(collider)).sum::<Vec3>();
    let slimes =
        world.parts.slime.iter().flat_map(|slimes| slimes.all(space)).map(Slime::body).filter(|body| !body.is_asleep());
    // A slime that is smaller than a block bumps more gently, and a larger one no harder.
    let bumps = slimes.map(|body| on(body.impulses()) / body.mass() * body.lattice().scale.min(1.0));
    bumps.chain(world.player().map(|player| on(player.bumps()))).sum()
}

fn liquids(world: &World) -> Vec<TankLiquid> {
    let settings = &world.settings.tank;
    let count = if settings.contents == Contents::Liquid { world.layout.tanks.len() } else { 0 };
    let kinds = [LiquidKind::Water, LiquidKind::Lava, LiquidKind::Gel].into_iter().take(count);
    kinds.map(|kind| TankLiquid::new(settings, kind)).collect()
}

#[derive(Serialize)]
struct Report<Blobs> {
    #[serde(flatten)]
    surface: SurfaceReport<Blobs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<Vec<Vec3>>,
}

impl Tanks {
    fn handles(&self, world: &World) -> impl Iterator<Item = ((usize, usize), Handle)> {
        let settings = &world.settings.tank;
        // Real liquid has no blobs to take hold of.
        let tanks = self.tanks.iter().zip(&world.layout.tanks).filter(|_| self.liquids.is_empty());
        tanks.enumerate().flat_map(move |(index, (tank, stand))| {
            tank.blobs(settings).into_iter().enumerate().map(move |(blob, ball)| {
                let position = ball.position.into();
                (
                    (index, blob),
                    blob_handle(Grabbable::Tank, stand.placement, position, ball.radius, settings.threshold),
                )
            })
        })
    }
}

impl ScenePart for Tanks {
    const TIMERS: [Option<&str>; 2] = [Some("step_blobs"), Some("mesh_tank")];

    type Drawing = Vec<TankDrawing>;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.tanks > 0
    }

    fn new(world: &World, _: &mut Space) -> Self {
        let tank = |index: u64| Tank::new(&world.settings.tank, u64::from(world.settings.seed) + (index << 32));
        Self { tanks: (0..world.layout.tanks.len() as u64).map(tank).collect(), liquids: liquids(world), held: None }
    }

    fn save(&self, _: &Space, saved: &mut Saved) {
        let save = |(index, tank): (usize, &Tank)| SavedTank {
            blobs: tank.blobs.save(),
            liquid: self.liquids.get(index).map(TankLiquid::save).unwrap_or_default(),
        };
        saved.tanks = self.tanks.iter().enumerate().map(save).collect();
    }

    fn restore(&mut self, saved: &Saved, _: &World, _: &mut Space) {
        self.tanks.iter_mut().zip(&saved.tanks).for_each(|(tank, saved)| tank.blobs.restore(&saved.blobs));
        self.liquids.iter_mut().zip(&saved.tanks).for_each(|(liquid, saved)| liquid.restore(&saved.liquid));
    }

    fn apply(&mut self, old: &Settings, world: &World, _: &mut Space) {
        self.tanks.iter_mut().for_each(|tank| tank.apply(&old.tank, &world.settings.tank));
        if old.tank.contents != world.settings.tank.contents {
            self.liquids = liquids(world);
        }
    }

    fn act(&mut self, Command { action, part, to, .. }: Command, world: &World, _: &mut Space) {
        self.held = match action {
            Action::Grab if part == Some(Grabbable::Tank) => nearest(self.handles(world), to),
            Action::Pull => self.held,
            Action::Grab | Action::Release => None,
            _ => return,
        };
        for (index, (tank, stand)) in self.tanks.iter_mut().zip(&world.layout.tanks).enumerate() {
            let held = self.held.filter(|&(tank, _)| tank == index);
            tank.hold(held.map(|(_, blob)| (blob, stand.placement.inverse().transform_point3(to))));
        }
    }

    fn prepare(&mut self, world: &World, space: &mut Space) {
        for (tank, stand) in self.tanks.iter_mut().zip(&world.layout.tanks) {
            let bump = bump(world, space, stand.solids.clone());
            if bump != Vec3::ZERO {
                tank.jolt(bump * JOLT);
            }
            tank.step(&world.settings.tank);
        }
        for ((liquid, tank), stand) in self.liquids.iter_mut().zip(&self.tanks).zip(&world.layout.tanks) {
            let bump = bump(world, space, stand.solids.clone());
            if bump.length() > FAINTEST_BUMP {
                liquid.jolt(bump * SLOSH);
            }
            liquid.step(&world.settings.tank, world.settings.physics.gravity, tank.blob_positions());
        }
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.tanks.iter().for_each(|tank| tank.hash(hash));
        self.liquids.iter().for_each(|liquid| liquid.hash(hash));
    }

    fn draw(&self, world: &World, drawings: &mut Vec<TankDrawing>, frame: &mut Frame) {
        drawings.resize_with(self.tanks.len(), TankDrawing::default);
        for (index, (drawing, tank)) in drawings.iter_mut().zip(&self.tanks).enumerate() {
            drawing.draw(world, tank, self.liquids.get(index), index, frame);
        }
        frame.handles.extend(self.handles(world).map(|(_, handle)| handle));
    }

    fn report(&self, world: &World, frame: &Frame, state: bool) -> Option<impl Serialize> {
        let triangles = frame.items_of(Part::Liquid(0)).next()?.geometry.triangle_count();
        let blobs = (state && self.liquids.is_empty()).then(|| self.tanks[0].blobs(&world.settings.tank));
        let positions = self.liquids.first().filter(|_| state).map(TankLiquid::positions);
        Some(Report { surface: SurfaceReport { triangles, blobs }, positions })
    }
}
