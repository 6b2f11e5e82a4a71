//! Where everything stands: the exhibits, what can be bumped into, and the blocks that are drawn for it.

mod banners;
mod basin;
mod moon;
mod park;
pub(super) mod village;

use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::pool::Pond;
use super::settings::Settings;
use super::stage::{Ground, StageSettings};
use super::volume::VOLUME_SIZE;
use crate::characters::{PLAYERS, SLIMES, trampoline};
use crate::physics::contact::{Aabb, Collider, Colliders, Shape};
use crate::scene::texture_id::TextureId::{
    self, Dirt, GrassSide, GrassTop, Leaves, LogSide, LogTop, MossyBricks, Planks, Regolith, Stone, StoneBricks,
};

/// The edge of a tank and of the lamp, in blocks.
const EXHIBIT_SIZE: f32 = 2.0;
/// The height that the camera looks at, unless a tank or the volume gives another.
const EXHIBIT_CENTRE: f32 = 2.1;
const PILLAR_HEIGHT: f32 = 1.5;
const LAMP_BASE_HEIGHT: f32 = 1.0;
/// The depth of the lamp's glass, as a share of its width.
pub(super) const LAMP_DEPTH: f32 = 0.3;
const PLINTH_HEIGHT: f32 = 0.5;
const ROW_SPACING: f32 = 3.0;
/// Exhibits stand this far back when they share a lawn with characters.
const ROW_BEHIND: f32 = -4.0;
const PEN_HALF_WIDTH: f32 = 7.0;
const GARDEN_HALF_WIDTH: f32 = 10.0;
/// Walls stand at least this far from a build, so that there is room to go round it.
const ROOM_AROUND_BUILD: f32 = 6.0;
const WALL_HEIGHT: f32 = 2.0;
/// The x and z of the garden's three tanks and its lamp. The slime fits easily between any two.
const GARDEN_SPOTS: [[f32; 2]; 4] = [[-2.5, -6.5], [1.0, -6.5], [-6.0, -6.0], [5.0, -5.0]];

/// The width and the top of each tier of the stand.
const STAND_TIERS: [[f32; 2]; 2] = [[2.0, 0.25], [1.5, 0.5]];

/// The textures of a prop's top and of its sides.
type Facing = [TextureId; 2];

/// The object of a prop that was given none.
const LOOSE_BLOCKS: (u32, &str) = (u32::MAX, "blocks");

/// A box that is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prop {
    pub(super) block: Aabb,
    pub(super) facing: Facing,
    /// It is left out when the background is plain or clear.
    pub(super) is_landscape: bool,
    /// The serial number and the name of what it is a piece of, in an exported file.
    pub(super) object: (u32, &'static str),
}

#[derive(Clone, Debug)]
pub(super) struct TankStand {
    /// From the unit cube to the world.
    pub(super) placement: Affine3A,
    /// The indices of its boxes among the solids, and so among the colliders.
    pub(super) solids: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// The blocks that are collided with.
    pub(super) solids: Vec<Aabb>,
    /// Those that are bounced on too.
    trampolines: Vec<Aabb>,
    /// How far the walls stand from the origin, if there are any. They keep the slimes and the player in at any height.
    walls: Option<f32>,
    /// The walls as they are drawn, and the trees beyond them, which is how liquid and cloth meet them.
    enclosure: Vec<Aabb>,
    pub(super) props: Vec<Prop>,
    pub(super) tanks: Vec<TankStand>,
    /// From the unit square to the world.
    pub(super) lamp: Option<Affine3A>,
    /// The middle of the volume.
    pub(super) volume: Option<Vec3>,
    /// The point on the ground between the poles of each banner.
    pub(super) banners: Vec<Vec3>,
    /// The outside of the glass basin.
    pub(super) basin: Option<Aabb>,
    /// The ground that is there, which is a lawn if a build has taken the village's place.
    pub(super) ground: Ground,
    /// The box around the build.
    pub(super) build: Option<Aabb>,
    /// What the camera looks at when there is nobody to follow.
    pub(super) centre: Vec3,
}

fn block(min: [f32; 3], max: [f32; 3]) -> Aabb {
    Aabb { min: min.into(), max: max.into() }
}

fn foot_at([x, z]: [f32; 2], level: f32) -> Vec3 {
    Vec3::new(x, level, z)
}

/// A block centred over `foot`, with the given width and depth, from the height `bottom` to `top`.
fn over(foot: Vec3, [width, depth]: [f32; 2], [bottom, top]: [f32; 2]) -> Aabb {
    Aabb {
        min: foot + Vec3::new(-width / 2.0, bottom, -depth / 2.0),
        max: foot + Vec3::new(width / 2.0, top, depth / 2.0),
    }
}

impl Layout {
    pub(super) fn new(Settings { stage, tank, .. }: &Settings, build: Option<Aabb>) -> Self {
        let ground = if stage.ground == Ground::Village && !stage.is_village() { Ground::Meadow } else { stage.ground };
        let mut layout = Self { centre: Vec3::Y * EXHIBIT_CENTRE, ground, build, ..Self::default() };
        let tank_count = stage.tanks as usize;
        let row_length = tank_count + usize::from(stage.lamp);
        let row_depth = if stage.slime || stage.player || stage.ground == Ground::Basin { ROW_BEHIND } else { 0.0 };
        let spot = |in_row: usize, number: usize| match ground {
            Ground::Garden | Ground::Park => foot_at(GARDEN_SPOTS[number], 0.0),
            Ground::Village => foot_at(village::EXHIBIT_SPOTS[number], village::LEVEL),
            _ => Vec3::new((in_row as f32 - (row_length - 1) as f32 / 2.0) * ROW_SPACING, 0.0, row_depth),
        };
        for foot in (0..tank_count).map(|index| spot(index, index)) {
            match tank.stand {
                true => layout.add_object("tank_stand", |layout| layout.add_tank(foot)),
                false => layout.add_bare_tank(foot),
            }
        }
        if stage.lamp {
            layout.add_object("lamp_stand", |layout| layout.add_lamp(spot(tank_count, 3)));
        }
        if stage.volume {
            layout.add_object("plinth", |layout| layout.add_volume(stage));
        }
        match ground {
            Ground::Meadow => {}
            Ground::Village => layout.centre.y = layout.centre.y.max(village::LEVEL + EXHIBIT_CENTRE),
            Ground::Moon => layout.add_moon(),
            Ground::Stand => layout.add_object("stand", Self::add_stand),
            Ground::Basin => layout.add_object("basin", Self::add_basin),
            Ground::Pen => layout.add_object("walls", |layout| layout.add_walls(PEN_HALF_WIDTH)),
            Ground::Garden => layout.add_garden(),
            Ground::Park => layout.add_park(),
        }
        layout.add_banners(stage);
        for sheet in stage.all_sheets() {
            layout.add_object("hammock_posts", |layout| {
                sheet.posts().for_each(|post| layout.add_solid(post, [LogTop, LogSide]))
            });
        }
        for &block in &stage.blocks {
            layout.add_solid(block.into(), if ground == Ground::Moon { [Regolith; 2] } else { [Stone, StoneBricks] });
        }
        layout
    }

    pub(super) fn ponds(&self) -> &'static [Pond] {
        if self.ground == Ground::Village { &village::PONDS } else { &[] }
    }

    pub(super) fn colliders(&self) -> Colliders {
        let blocks = self.solids.iter().map(|&block| Collider::fixed(Shape::Aabb(block)));
        let trampolines = self.trampolines.iter().copied().map(Shape::Aabb).flat_map(trampoline);
        let characters = SLIMES.and(PLAYERS);
        let walls =
            self.walls.into_iter().flat_map(Collider::walls).map(|wall| Collider { filter: characters, ..wall });
        let as_drawn =
            |&block: &Aabb| Collider { filter: characters.opposite(), ..Collider::fixed(Shape::Aabb(block)) };
        blocks
            .chain(trampolines)
            .chain(walls)
            .chain(self.enclosure.iter().map(as_drawn))
            .chain([Collider::floor()])
            .collect()
    }

    /// Makes one named object of the props that `add` adds, apart from those that it names itself.
    fn add_object(&mut self, name: &'static str, add: impl FnOnce(&mut Self)) {
        let first = self.props.len();
        add(self);
        for prop in self.props[first..].iter_mut().filter(|prop| prop.object == LOOSE_BLOCKS) {
            prop.object = (first as u32, name);
        }
    }

    fn add_fixture(&mut self, block: Aabb, facing: Facing) {
        self.props.push(Prop { block, facing, is_landscape: false, object: LOOSE_BLOCKS });
    }

    /// A fixture that is collided with just where it is drawn.
    fn add_solid(&mut self, block: Aabb, facing: Facing) {
        self.add_fixture(block, facing);
        self.solids.push(block);
    }

    fn add_landscape(&mut self, block: Aabb, facing: Facing) {
        self.props.push(Prop { block, facing, is_landscape: true, object: LOOSE_BLOCKS });
    }

    fn add_solid_landscape(&mut self, block: Aabb, facing: Facing) {
        self.add_landscape(block, facing);
        self.solids.push(block);
    }

    fn add_stand(&mut self) {
        let mut bottom = 0.0;
        for [width, top] in STAND_TIERS {
            self.add_solid(over(Vec3::ZERO, [width; 2], [bottom, top]), [Planks, StoneBricks]);
            bottom = top;
        }
    }

    fn add_tank(&mut self, foot: Vec3) {
        let (wide, first) = ([EXHIBIT_SIZE; 2], self.solids.len());
        self.add_solid(over(foot, wide, [0.0, 0.5]), [Stone, StoneBricks]);
        self.add_solid(over(foot, [1.0; 2], [0.5, 1.0]), [StoneBricks; 2]);
        self.add_solid(over(foot, wide, [1.0, PILLAR_HEIGHT]), [Stone, StoneBricks]);
        let glass = over(foot, wide, [PILLAR_HEIGHT, PILLAR_HEIGHT + EXHIBIT_SIZE]);
        self.solids.push(glass);
        self.tanks.push(TankStand { placement: exhibit_at(glass.min), solids: first..self.solids.len() });
        self.centre.y = glass.centre().y;
    }

    /// It lies on the grid of blocks, so that a texture goes exactly once across it.
    fn add_bare_tank(&mut self, foot: Vec3) {
        let glass = Aabb { min: foot.floor(), max: foot.floor() + 1.0 };
        let solids = self.solids.len()..self.solids.len() + 1;
        self.tanks.push(TankStand { placement: Affine3A::from_translation(glass.min), solids });
        self.solids.push(glass);
        // The mean of the tanks so far.
        self.centre = self.centre.lerp(glass.centre(), 1.0 / self.tanks.len() as f32);
    }

    fn add_lamp(&mut self, foot: Vec3) {
        let (wide, top) = ([EXHIBIT_SIZE + 1.0, 1.0], LAMP_BASE_HEIGHT + EXHIBIT_SIZE);
        self.add_solid(over(foot, wide, [0.0, LAMP_BASE_HEIGHT]), [Stone, StoneBricks]);
        self.add_solid(over(foot, wide, [top, top + 0.5]), [Planks; 2]);
        for side in [-1.0, 1.0] {
            let post = foot + Vec3::X * side * (EXHIBIT_SIZE / 2.0 + 0.25);
            self.add_solid(over(post, [0.5, 1.0], [LAMP_BASE_HEIGHT, top]), [LogTop, LogSide]);
        }
        self.lamp = Some(exhibit_at(foot + Vec3::new(-EXHIBIT_SIZE / 2.0, LAMP_BASE_HEIGHT, 0.0)));
        self.solids.push(over(foot, [EXHIBIT_SIZE, LAMP_DEPTH * EXHIBIT_SIZE], [LAMP_BASE_HEIGHT, top]));
        // Tanks without stands would draw the camera down too far for the lamp.
        self.centre = Vec3::Y * self.centre.y.max(EXHIBIT_CENTRE);
    }

    /// It is large, so it stands behind the other exhibits, or to one side of the characters.
    fn add_volume(&mut self, stage: &StageSettings) {
        let foot = match self.ground {
            Ground::Village => foot_at(village::VOLUME_SPOT, village::LEVEL),
            Ground::Basin => Vec3::new(5.5, 0.0, 0.0),
            Ground::Garden | Ground::Park => Vec3::new(8.0, 0.0, -2.5),
            _ if stage.slime || stage.player => Vec3::new(-4.5, 0.0, 0.0),
            _ if stage.tanks > 0 || stage.lamp => Vec3::Z * ROW_BEHIND,
            _ => Vec3::ZERO,
        };
        let (wide, middle) = ([VOLUME_SIZE; 2], foot + Vec3::Y * (PLINTH_HEIGHT + VOLUME_SIZE / 2.0));
        self.add_solid(over(foot, wide, [0.0, PLINTH_HEIGHT]), [Planks, StoneBricks]);
        self.volume = Some(middle);
        if self.tanks.is_empty() && self.lamp.is_none() {
            self.centre = middle;
        }
    }

    /// Four walls with a post at each corner, and trees beyond them.
    fn add_walls(&mut self, half_width: f32) {
        let reach = |build: Aabb| build.max.max(-build.min).with_y(0.0).max_element() + ROOM_AROUND_BUILD;
        let half_width = self.build.map_or(0.0, reach).max(half_width);
        self.walls = Some(half_width);
        let first = self.props.len();
        let (middle, length) = (half_width + 0.5, 2.0 * half_width);
        let sides = [Vec3::NEG_Z, Vec3::X, Vec3::Z, Vec3::NEG_X];
        for (index, outward) in sides.into_iter().enumerate() {
            let along = Vec3::Y.cross(outward);
            let footprint = if outward.x == 0.0 { [length, 1.0] } else { [1.0, length] };
            self.add_landscape(over(outward * middle, footprint, [0.0, 1.0]), [MossyBricks; 2]);
            self.add_landscape(over(outward * middle, footprint, [1.0, WALL_HEIGHT]), [Stone, StoneBricks]);
            let post = over((outward + along) * middle, [1.0; 2], [0.0, WALL_HEIGHT + 1.0]);
            self.add_landscape(post, [LogTop, LogSide]);
            // The camera starts at +Z, so that side is left open.
            if outward != Vec3::Z {
                self.add_tree(outward * (middle + 4.0) + along * (4.0 + index as f32), 3.0);
                self.add_tree(outward * (middle + 6.0) - along * (5.0 - index as f32), 4.0);
            }
        }
        self.enclosure.extend(self.props[first..].iter().map(|prop| prop.block));
    }

    fn add_tree(&mut self, foot: Vec3, trunk: f32) {
        let foot = (foot * Vec3::new(1.0, 0.0, 1.0)).floor() + Vec3::new(0.5, 0.0, 0.5);
        self.add_object("tree", |tree| {
            tree.add_landscape(over(foot, [1.0; 2], [0.0, trunk]), [LogTop, LogSide]);
            for (width, bottom, top) in [(5.0, 0.0, 2.0), (3.0, 2.0, 3.0), (1.0, 3.0, 4.0)] {
                tree.add_landscape(over(foot, [width; 2], [trunk + bottom, trunk + top]), [Leaves; 2]);
            }
        });
    }

    fn add_garden(&mut self) {
        self.add_object("walls", |layout| layout.add_walls(GARDEN_HALF_WIDTH));
        let things = [
            ("step", block([-5.0, 0.0, 1.0], [-4.0, 0.5, 3.0]), [Planks; 2]),
            ("step", block([-6.0, 0.0, 1.0], [-5.0, 1.0, 3.0]), [Planks; 2]),
            ("step", block([-8.0, 0.0, 1.0], [-6.0, 1.5, 3.0]), [Planks; 2]),
            ("stump", block([5.0, 0.0, 0.0], [6.0, 1.0, 1.0]), [LogTop, LogSide]),
            ("mound", block([6.0, 0.0, 3.0], [10.0, 1.0, 7.0]), [GrassTop, GrassSide]),
            ("mound", block([-10.0, 0.0, -10.0], [-7.0, 1.0, -5.0]), [GrassTop, GrassSide]),
            ("mossy_block", block([-4.0, 0.0, 6.0], [-3.0, 1.0, 7.0]), [MossyBricks; 2]),
            ("dirt_block", block([9.0, 0.0, -10.0], [10.0, 1.0, -9.0]), [Dirt; 2]),
        ];
        for (name, block, facing) in things {
            self.add_object(name, |layout| layout.add_solid_landscape(block, facing));
        }
    }
}

fn exhibit_at(corner: Vec3) -> Affine3A {
    Affine3A::from_translation(corner) * Affine3A::from_scale(Vec3::splat(EXHIBIT_SIZE))
}
