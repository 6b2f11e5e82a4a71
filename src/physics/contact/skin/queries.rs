//! Where points and rays meet a skin.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::{Vec2, Vec3, Vec3A, Vec4};

use super::Skin;
use crate::physics::contact::query::Touch;
use crate::physics::contact::{Aabb, Patch, Points, SKIN};
use crate::physics::simd::{self, LANES, Pack, Wide, each_axis};

/// A quad is turned to a point if their normals oppose by this cosine.
const LEAST_FACING: f32 = 0.1;
/// A point that lies beside a quad may sink below it by this multiple of how far beside it is.
const BEVEL: f32 = 2.0;
/// A point that is this many cells outside the skin is not behind any quad, whichever way it is turned.
const CLEAR_DISTANCE: f32 = 0.25;
/// A point that is this many cells inside the skin must have a contact, whichever way it is turned.
const SUNK_DISTANCE: f32 = 0.1;
/// A way out that agrees with a point's own normal by this cosine leads on through the far side.
const FAR_SIDE: f32 = 0.5;
/// Within this many cells of the skin, a normal leans toward that of the quad, since the way to the point is mostly error.
const STEADYING_DISTANCE: f32 = 0.05;
/// A point is expelled from up to this many cells deep.
const EXPELLED_DEPTH: f32 = 2.0;
/// Two normals belong to one side if they agree by this cosine.
const SAME_SIDE: f32 = 0.7;

/// For each lane, the nearest quad, and the nearest of those that are turned to its point. It is -1 where there is none.
struct Found {
    nearest: [f32; LANES],
    facing: [f32; LANES],
    /// To the nearest.
    distances_squared: [f32; LANES],
}

/// The box around those of the points that are in a region. It is inside out if there are none.
#[inline(always)]
fn bounds_within<S: Simd>(points: Wide<S>, region: &Aabb) -> Aabb {
    let gaps = each_axis!(at = points, low = region.min, high = region.max => (at - high).max(-at + low));
    let (is_within, far) = (gaps.x.max(gaps.y).max(gaps.z).simd_lt(0.0), f32x16::splat(points.x.simd, f32::MAX));
    let axes = [points.x, points.y, points.z];
    let (mut min, mut max) = (Vec3::ZERO, Vec3::ZERO);
    for (axis, at) in axes.into_iter().enumerate() {
        (min[axis], max[axis]) = (is_within.select(at, far).reduce_min(), is_within.select(at, -far).reduce_max());
    }
    Aabb { min, max }
}

/// The place on a quad that is nearest to a point.
struct Foot {
    quad: [u32; 4],
    weights: Vec4,
    normal: Vec3A,
    /// The way from there to the point: along the normal, and the rest.
    height: f32,
    beside: Vec3A,
}

impl Skin {
    /// Whether any of its quads may reach into `region`.
    pub(crate) fn reaches(&self, region: &Aabb) -> bool {
        self.bounds.overlaps(region) && dispatch!(simd::level(), simd => self.has_face_in(simd, region))
    }

    #[inline(always)]
    fn has_face_in<S: Simd>(&self, simd: S, region: &Aabb) -> bool {
        for (chunk, groups) in self.group_bounds.iter().enumerate() {
            for group in groups.overlapping(simd, region) {
                if self.face_bounds[chunk * LANES + group].overlapping(simd, region).0 != 0 {
                    return true;
                }
            }
        }
        false
    }

    /// Calls `visit` for each of the points that is within `reach` of the skin, or up to `depth` inside it.
    pub(crate) fn touches(&self, points: &Points, reach: f32, depth: f32, visit: &mut dyn FnMut(Touch)) {
        let found = dispatch!(simd::level(), simd => self.search(simd, points, reach.max(depth)));
        for lane in (0..points.count).filter(|&lane| found.nearest[lane] >= 0.0) {
            let (point, own) = (points.positions.lane(lane).into(), points.normals.lane(lane));
            let touch = match own != Vec3::ZERO && self.topology.is_closed {
                true => self.touch_of_solid(lane, point, own, &found),
                // An open skin that a solid's point has its back to is on the wrong side of it, and must not be held there.
                false => Some(self.touch(lane, point, found.nearest[lane] as usize))
                    .filter(|touch| own.dot(touch.normal) <= 0.0 && self.bears_out(touch, point)),
            };
            touch.filter(|touch| (-depth..reach).contains(&touch.distance)).into_iter().for_each(&mut *visit);
        }
    }

    /// Whether a point that a touch puts well inside really is inside.
    fn bears_out(&self, touch: &Touch, point: Vec3A) -> bool {
        touch.distance > -CLEAR_DISTANCE * self.cell() || self.encloses(point.into())
    }

    /// A point of another solid, whose normal is `own`, meets the skin head on. In a deep dent, the quad that is turned
    /// to it can be far from the wall that it is going through. No way out is shorter than the shortest, so one that
    /// claims to be gives way to that.
    fn touch_of_solid(&self, lane: usize, point: Vec3A, own: Vec3, found: &Found) -> Option<Touch> {
        let (nearest, facing, sunk) = (found.nearest[lane], found.facing[lane], SUNK_DISTANCE * self.cell());
        let head_on = (facing >= 0.0).then(|| self.touch_head_on(lane, point, facing as usize));
        let is_plain = facing == nearest && self.face(nearest as usize).height(point) >= 0.0;
        if is_plain || found.distances_squared[lane] <= sunk * sunk {
            return head_on;
        }
        let shortest = self.touch(lane, point, nearest as usize);
        if shortest.distance > CLEAR_DISTANCE * self.cell() {
            return head_on.filter(|touch| touch.distance >= 0.0);
        }
        let is_missed = shortest.distance < -sunk && head_on.is_none_or(|touch| touch.distance > shortest.distance);
        if is_missed && own.dot(shortest.normal) < FAR_SIDE && self.bears_out(&shortest, point) {
            Some(shortest)
        } else {
            head_on
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, points: &Points, reach: f32) -> Found {
        let (positions, normals) = (points.positions.load(simd), points.normals.load(simd));
        let region = bounds_within(positions, &self.bounds.grown(reach)).grown(reach);
        let (mut least, mut found) = ([f32x16::splat(simd, reach * reach); 2], [f32x16::splat(simd, -1.0); 2]);
        for (chunk, groups) in self.group_bounds.iter().enumerate() {
            for group in groups.overlapping(simd, &region).map(|lane| chunk * LANES + lane) {
                let faces = &self.faces[group];
                for lane in self.face_bounds[group].overlapping(simd, &region).map(|lane| lane % LANES) {
                    let squared = faces.distances_squared(simd, lane, positions);
                    let number = f32x16::splat(simd, (group * LANES + lane) as i32 as f32);
                    let is_facing = normals.dot(Wide::splat(simd, faces.normals.lane(lane))).simd_lt(-LEAST_FACING);
                    let is_better = [squared.simd_lt(least[0]), is_facing.select(squared, least[1]).simd_lt(least[1])];
                    for kind in 0..2 {
                        least[kind] = is_better[kind].select(squared, least[kind]);
                        found[kind] = is_better[kind].select(number, found[kind]);
                    }
                }
            }
        }
        Found { nearest: found[0].to_array(), facing: found[1].to_array(), distances_squared: least[0].to_array() }
    }

    #[inline]
    fn foot(&self, index: usize, point: Vec3A) -> Foot {
        let (face, quad) = (self.face(index), self.topology.quads[index]);
        let [a, b, c, d] = self.corners(quad);
        // The twist is what the parallelogram leaves out. One Newton step allows for it.
        let (twist, limit) = (a - b + (d - c), Vec2::splat(0.5));
        let guess = face.coordinates(point - face.centre).clamp(-limit, limit);
        let offset = point - face.centre - twist * (guess.x * guess.y);
        let place = face.coordinates(offset);
        let within = place.clamp(-limit, limit);
        let (beyond, Vec2 { x: u, y: v }) = (place - within, within + 0.5);
        Foot {
            quad,
            weights: Vec4::new((1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v),
            normal: face.normal,
            height: offset.dot(face.normal),
            beside: (b - a).lerp(d - c, v) * beyond.x + (c - a).lerp(d - b, u) * beyond.y,
        }
    }

    fn patch(&self, foot: &Foot) -> Option<Patch> {
        Some(Patch {
            particles: std::array::from_fn(|corner| self.topology.particles[foot.quad[corner] as usize]),
            weights: foot.weights,
        })
    }

    /// The shortest way between a point and a quad.
    fn touch(&self, lane: usize, point: Vec3A, index: usize) -> Touch {
        let foot = self.foot(index, point);
        let offset = foot.normal * foot.height + foot.beside;
        // At an edge, only the blend of the normals around tells the inside from the outside.
        let blend = Vec3A::from_vec4(
            (0..4).map(|corner| self.normals[foot.quad[corner] as usize] * foot.weights[corner]).sum(),
        );
        let (way, front) = match self.topology.is_closed {
            true => (offset * offset.dot(blend).signum(), foot.normal),
            false => (offset, foot.normal * foot.height.signum()),
        };
        let normal = (way + front * (STEADYING_DISTANCE * self.cell())).normalize_or(front);
        Touch { lane, distance: offset.dot(normal), normal: normal.into(), patch: self.patch(&foot) }
    }

    /// A point of another solid leaves only by a quad that is turned to it. Otherwise one cube could not stand flush on
    /// another, and a thin edge would be drawn on through.
    fn touch_head_on(&self, lane: usize, point: Vec3A, facing: usize) -> Touch {
        let foot = self.foot(facing, point);
        Touch {
            lane,
            distance: foot.height + BEVEL * foot.beside.length(),
            normal: foot.normal.into(),
            patch: self.patch(&foot),
        }
    }

    /// How far along a ray it is first met, and its normal on that side.
    pub(crate) fn cast_ray(&self, from: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let hits = (0..self.topology.quads.len()).flat_map(|quad| self.hits(quad, from, direction));
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(distance, normal)| (distance, normal * -direction.dot(normal).signum()))
    }

    /// How far along a ray it meets each triangle of a quad, and that triangle's outward normal.
    fn hits(&self, quad: usize, from: Vec3, direction: Vec3) -> impl Iterator<Item = (f32, Vec3)> {
        let [a, b, c, d] = self.corners(self.topology.quads[quad]).map(|corner| Vec3::from(corner) - from);
        [[a, b, d], [a, d, c]].into_iter().filter_map(move |[a, b, c]| {
            let turns =
                Vec3::from([(a, b), (b, c), (c, a)].map(|(start, end)| start.cross(end - start).dot(direction)));
            let normal = (b - a).cross(c - a).try_normalize()?;
            let distance = a.dot(normal) / direction.dot(normal);
            (distance >= 0.0 && (turns.min_element() >= 0.0 || turns.max_element() <= 0.0))
                .then_some((distance, normal))
        })
    }

    /// Whether a ray from a point leaves it more often than it enters. Beside a knife edge, the nearest quad cannot tell.
    fn encloses(&self, point: Vec3) -> bool {
        let (ray, mut winding) = (Aabb { min: point, max: point.with_y(f32::MAX) }.grown(SKIN), 0.0);
        dispatch!(simd::level(), simd => for (group, bounds) in self.face_bounds.iter().enumerate() {
            for lane in bounds.overlapping(simd, &ray) {
                winding += self.hits(group * LANES + lane, point, Vec3::Y).map(|(_, normal)| normal.y.signum()).sum::<f32>();
            }
        });
        winding > 0.0
    }

    /// The signed distance of one point, if that is less than `reach`.
    pub(crate) fn distance(&self, point: Vec3, reach: f32) -> Option<f32> {
        self.touch_of(point, reach, self.bounds.depth(point).max(0.0) + reach).map(|touch| touch.distance)
    }

    /// Where a point must go to be `clearance` outside, if it is not. From inside it leaves on the side of `neighbour`, so
    /// that cloth is never split between two sides of a body.
    pub(crate) fn expel(&self, point: Vec3, neighbour: Vec3, clearance: f32) -> Option<Vec3> {
        let depth = EXPELLED_DEPTH * self.cell();
        let own = self.touch_of(point, clearance, depth)?;
        let (normal, distance) = match (own.distance < 0.0).then(|| self.touch_of(neighbour, depth, depth)).flatten() {
            Some(Touch { normal, distance, .. }) if normal.dot(own.normal) < SAME_SIDE => {
                (normal, distance + normal.dot(point - neighbour))
            }
            _ => (own.normal, own.distance),
        };
        Some(point + normal * (clearance - distance))
    }

    fn touch_of(&self, point: Vec3, reach: f32, depth: f32) -> Option<Touch> {
        let mut found = None;
        if self.bounds.depth(point) > -reach {
            let points =
                Points { positions: Pack::splat(point), count: 1, bounds: Aabb::around([point]), ..Points::default() };
            self.touches(&points, reach, depth, &mut |touch| found = Some(touch));
        }
        found
    }
}
