//! A sheet of heavy cloth, which hangs from its corners as a hammock or lies loose.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CLOTH;
use super::cape::CapeSettings;
use crate::limits::bounded;
use crate::physics::cloth::{Cloth, Fabric, Folds, Placement};
use crate::physics::contact::Aabb;
use crate::physics::space::{Handle, Space};

pub(crate) const MOST_SHEETS: usize = 8;
/// The shortest and the longest side, and how far the middle may be from the origin along each axis, in blocks.
pub(crate) const SIDES: [f32; 2] = [0.5, 6.0];
pub(crate) const FURTHEST_SHEET: f32 = 100.0;

/// Its cells are about this wide.
const CELL: f32 = 1.0 / 8.0;
/// Along a side.
const MOST_CELLS: f32 = 31.0;
const MOST_PARTICLES: usize = (MOST_CELLS as usize + 1).pow(2);
/// In kg/m². It is felt as thick as it is drawn, and a third as dense as water.
const WEIGHT: f32 = 20.0;
/// A multiplier on the cape's drag, since it is so much heavier.
const DRAG: f32 = 0.15;
/// The slope at the edge of a hammock as it is hung up, in radians.
const SLACK: f32 = 0.5;
const POST_WIDTH: f32 = 0.1875;
/// No saved particle is further from the origin along any axis.
const FURTHEST_PARTICLE: f32 = 4096.0;

/// A level rectangle of cloth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SheetPlan {
    /// Where its middle starts. A hammock's corners are at this height.
    #[schemars(title = "Centre", inner(range(min = -FURTHEST_SHEET, max = FURTHEST_SHEET)), extend("unit" = "blocks"))]
    pub(crate) centre: [f32; 3],
    /// Its sides along X and along Z.
    #[schemars(title = "Size", inner(range(min = SIDES[0], max = SIDES[1])), extend("unit" = "blocks"))]
    pub(crate) size: [f32; 2],
    /// Whether it hangs from four posts by its corners, as a hammock. Otherwise it falls.
    #[schemars(title = "Pinned")]
    #[serde(default)]
    pub(crate) pinned: bool,
}

/// Where a sheet has got to, as a preset holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedSheet {
    /// How many of the points make a row.
    #[schemars(range(min = 2, max = 32))]
    columns: u32,
    /// A grid of points on it, row by row.
    #[schemars(length(max = MOST_PARTICLES))]
    points: Vec<SavedPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
struct SavedPoint(#[schemars(inner(range(min = -FURTHEST_PARTICLE, max = FURTHEST_PARTICLE)))] [f32; 3]);

impl SavedSheet {
    /// Checks that the points make a grid. `key` names it in a refusal.
    pub(crate) fn check(&self, key: &str) -> Result<(), String> {
        let (count, columns) = (self.points.len(), self.columns as usize);
        if count >= 2 * columns && count.is_multiple_of(columns) {
            return Ok(());
        }
        Err(format!("`{key}.points` must be two or more rows of {columns} points, but there are {count} points"))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sheet {
    pub(crate) plan: SheetPlan,
    pub(crate) cloth: Handle<Cloth>,
}

impl SheetPlan {
    /// Particles along each side.
    fn counts(&self) -> UVec2 {
        (Vec2::from(self.size) / CELL).round().min(Vec2::splat(MOST_CELLS)).as_uvec2() + 1
    }

    /// The four posts that a hammock hangs from. Each stands just beyond a corner, and reaches from the ground to above it.
    pub(crate) fn posts(&self) -> impl Iterator<Item = Aabb> {
        let (centre, reach) =
            (Vec3::from(self.centre), Vec2::from(self.size) * (libm::sinf(SLACK) / SLACK / 2.0) + POST_WIDTH / 2.0);
        let signs = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        signs.into_iter().filter(move |_| self.pinned && centre.y > 0.0).map(move |signs| {
            let top = centre + (signs * reach).extend(POST_WIDTH).xzy();
            Aabb::around([top.with_y(0.0), top])
                .widened_for(&Aabb::about(Vec3::ZERO, Vec3::splat(POST_WIDTH / 2.0).with_y(0.0)))
        })
    }

    fn fabric(&self, settings: &CapeSettings) -> Fabric {
        let fabric = settings.fabric(1.0);
        Fabric {
            mass: WEIGHT * self.size[0] * self.size[1],
            folds: Folds::default(),
            drag: fabric.drag * DRAG,
            eddy_length: fabric.eddy_length * self.size[1],
            ..fabric
        }
    }
}

impl Sheet {
    /// Its front faces up.
    pub(crate) fn new(plan: SheetPlan, settings: &CapeSettings, space: &mut Space) -> Self {
        let (size, counts) = (Vec2::from(plan.size), plan.counts());
        let (columns, count) = (counts.x as usize, counts.element_product() as usize);
        let corners = [0, columns - 1, count - columns, count - 1];
        let placement = Placement { top: Vec3::NEG_Z * size.y / 2.0, across: Vec3::X, down: Vec3::Z };
        let mut cloth =
            Cloth::new(size, counts, if plan.pinned { &corners } else { &[] }, plan.fabric(settings), placement);
        if plan.pinned {
            cloth.slacken(placement, SLACK);
        }
        cloth.move_frame(plan.centre.into(), Vec3::ZERO);
        cloth.membership.filter = CLOTH;
        Self { plan, cloth: space.add(cloth) }
    }

    /// Gets it ready for the space's next step.
    pub(crate) fn prepare(&self, settings: &CapeSettings, wind: Vec3, space: &mut Space) {
        space[self.cloth].set_fabric(self.plan.fabric(settings));
        space[self.cloth].set_wind(wind);
    }

    pub(crate) fn save(&self, space: &Space) -> SavedSheet {
        let cloth = &space[self.cloth];
        let points = cloth.positions().iter().map(|&at| SavedPoint(bounded(at, FURTHEST_PARTICLE)));
        SavedSheet { columns: cloth.columns() as u32, points: points.collect() }
    }

    /// Lays it through the saved points, at rest. A hammock's corners stay where its plan has them.
    pub(crate) fn restore(&self, saved: &SavedSheet, space: &mut Space) {
        let points: Vec<Vec3> = saved.points.iter().map(|point| point.0.into()).collect();
        space[self.cloth].lay_through(&points, saved.columns as usize);
    }
}
