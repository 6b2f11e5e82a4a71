//! The checks of the guarantees, which the tests of the capes and of the banners make at the end of every tick.

use glam::Vec3;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::CapeSettings;
use crate::characters::player::{PIXEL, Player};
use crate::characters::wind::WindSettings;
use crate::physics::cloth::Cloth;
use crate::physics::contact::OrientedBox;

/// The worst that a run has seen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Faults {
    /// Ticks in which a spring was beyond the limit, or a particle was not finite.
    pub(crate) overstretched: u32,
    /// Ticks in which a particle was in something solid or under the floor.
    pub(crate) inside: u32,
    /// Ticks in which a part of the player, with its overlay, reached through the cloth.
    pub(crate) showing: u32,
    /// Ticks in which the cloth passed through itself.
    pub(crate) crossed: u32,
    /// The greatest share of its length that a column has lost.
    pub(crate) shrinkage: f32,
}

impl Faults {
    pub(crate) fn check_cloth(&mut self, cloth: &Cloth, settings: &CapeSettings, is_solid: impl Fn(Vec3) -> bool) {
        let (points, columns) = (cloth.positions(), cloth.columns());
        let spacing = cloth.width() / (columns - 1) as f32;
        let is_held = |index: usize| {
            let reaches =
                |other: usize| points[index].distance(points[other]) <= (1.0 + settings.max_stretch) * spacing;
            reaches(index - columns) && (index.is_multiple_of(columns) || reaches(index - 1))
        };
        self.overstretched += u32::from(!(columns..points.len()).all(is_held));
        self.inside += u32::from(points[columns..].iter().any(|&point| point.y < 0.0 || is_solid(point)));
        self.crossed += u32::from(crosses_itself(cloth.points(), columns));
        for column in 0..columns {
            let down = cloth.points()[column..].iter().step_by(columns);
            let length: f32 = down.clone().zip(down.skip(1)).map(|(a, b)| a.distance(*b)).sum();
            self.shrinkage = self.shrinkage.max(1.0 - length / (spacing * (points.len() / columns - 1) as f32));
        }
    }

    /// The same for cloth that the player is near.
    pub(crate) fn check_on(&mut self, player: &Player, cloth: &Cloth, settings: &CapeSettings) {
        let parts = player.parts(false);
        self.check_cloth(cloth, settings, |point| parts.iter().any(|(_, part)| depth(part, point) > 0.0));
        if settings.subdivision == 2 {
            self.showing += u32::from(shows_through(player, cloth));
        }
    }

    /// Panics unless the guarantees were kept that hold at any settings.
    #[track_caller]
    pub(crate) fn assert_whole_and_clear(&self, case: impl std::fmt::Debug) {
        let counts = [self.overstretched, self.inside, self.showing];
        assert!(counts == [0; 3] && self.shrinkage <= 0.015, "{self:?} with {case:?}");
    }

    #[track_caller]
    pub(crate) fn assert_none(&self, case: impl std::fmt::Debug) {
        assert!(self.crossed == 0, "{self:?} with {case:?}");
        self.assert_whole_and_clear(case);
    }
}

/// How far inside a box a point is; negative outside.
pub(crate) fn depth(shape: &OrientedBox, point: Vec3) -> f32 {
    (shape.half_extents - (shape.rotation.inverse() * (point - shape.centre)).abs()).min_element()
}

fn triangles(count: usize, columns: usize) -> impl Iterator<Item = [usize; 3]> {
    let cells = (0..count - columns).filter(move |index| (index + 1) % columns != 0);
    cells.flat_map(move |a| [[a, a + columns, a + columns + 1], [a, a + columns + 1, a + 1]])
}

/// Whether an overlay reaches the middle of the cloth's thickness, half a pixel short of being seen.
fn shows_through(player: &Player, cloth: &Cloth) -> bool {
    let (points, parts) = (cloth.positions(), player.parts(false));
    triangles(points.len(), cloth.columns()).any(|triangle| {
        let [a, b, c] = triangle.map(|index| points[index]);
        parts.iter().any(|(name, part)| {
            let overlay = PIXEL * if *name == "head" { 0.5 } else { 0.25 };
            let samples = [a, a.midpoint(b), b.midpoint(c), c.midpoint(a)];
            depth(part, a) > -2.0 * PIXEL && samples.iter().any(|&sample| depth(part, sample) > -overlay)
        })
    })
}

/// Whether any edge pierces a triangle that it has no corner in common with.
fn crosses_itself(points: &[Vec3], columns: usize) -> bool {
    let bound = |triangle: [usize; 3]| {
        let [a, b, c] = triangle.map(|index| points[index]);
        (a.min(b).min(c), a.max(b).max(c), triangle)
    };
    let mut all: Vec<_> = triangles(points.len(), columns).map(bound).collect();
    let extent =
        all.iter().fold(Vec3::MIN, |most, t| most.max(t.1)) - all.iter().fold(Vec3::MAX, |least, t| least.min(t.0));
    let axis = extent.max_position();
    all.sort_unstable_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    let pierces = |edges: [usize; 3], face: [usize; 3]| {
        let [a, b, c] = face.map(|index| points[index]);
        (0..3).any(|edge| {
            let (from, to) = (points[edges[edge]], points[edges[(edge + 1) % 3]]);
            let height = |point: Vec3| (b - a).cross(c - a).normalize_or_zero().dot(point - a);
            let turns = [(a, b), (b, c), (c, a)].map(|(p, q)| (p - from).cross(q - from).dot(to - from));
            let straddles = height(from).min(height(to)) < -1e-6 && height(from).max(height(to)) > 1e-6;
            straddles && (turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0))
        })
    };
    all.iter().enumerate().any(|(index, &(min, max, first))| {
        all[index + 1..].iter().take_while(|other| other.0[axis] <= max[axis]).any(|&(low, high, second)| {
            (low.cmple(max) & min.cmple(high)).all()
                && first.iter().all(|corner| !second.contains(corner))
                && (pierces(first, second) || pierces(second, first))
        })
    })
}

/// Each slider is at one of its ends, or anywhere between.
pub(crate) fn random_settings(random: &mut Pcg32) -> CapeSettings {
    let mut slider = |min: f32, max: f32| [min, max, random.random_range(min..max)][random.random_range(0..3)];
    CapeSettings {
        stiffness: slider(0.1, 10.0),
        folds: slider(0.0, 1.0),
        drag: slider(0.0, 2.0),
        max_stretch: slider(0.01, 0.1),
        structural: slider(0.25, 4.0),
        shear: slider(0.0, 4.0),
        bending: slider(0.0, 4.0),
        subdivision: random.random_range(1..=4),
        self_collision: random.random_bool(0.5),
        ..Default::default()
    }
}

/// Half the time it is the strongest that there is.
pub(crate) fn random_wind(random: &mut Pcg32) -> WindSettings {
    let speed = if random.random_bool(0.5) { 20.0 } else { random.random_range(0.0..8.0) };
    WindSettings { speed, direction: random.random_range(0.0..360.0), gusts: 1.0 }
}

pub(crate) fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// How far a cloth is from its own mirror image in the plane x = 0.
pub(crate) fn asymmetry(points: &[Vec3], columns: usize) -> f32 {
    let mirrored = points.chunks(columns).flat_map(|row| row.iter().rev().map(|point| point.with_x(-point.x)));
    farthest(points, &mirrored.collect::<Vec<_>>())
}
