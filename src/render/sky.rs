//! The sky as a mesh around the eye, so that a pixel of it costs next to nothing. `shaders/sky.wgsl` colours it.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use wgpu::util::DeviceExt;

use super::Gpu;
use crate::mesh::Mesh;

const DOME_SECTORS: u32 = 24;
/// The heights of the dome's rings. They crowd at the horizon, where the colour changes fastest. The shader
/// moves the lowest to the edge of the ground.
const DOME_RINGS: [f32; 10] = [-0.5, 0.0, 0.04, 0.09, 0.16, 0.25, 0.37, 0.55, 0.8, 1.0];
const STAR_COUNT: usize = 700;
const SUN_HALF_WIDTH: f32 = 0.06;
const MOON_HALF_WIDTH: f32 = 0.045;
/// Clouds are slabs on a grid of unit cells, out to this many cells.
const CLOUD_REACH: i32 = 22;
const CLOUD_COUNT: usize = 95;
const CLOUD_HEIGHT: f32 = 3.6;
const CLOUD_THICKNESS: f32 = 0.22;
/// The layer of cloud sinks by this much a cell, so that a low camera still sees some.
const CLOUD_SAG: f32 = 0.095;
const HILL_STEPS: u32 = 220;
const HILL_TERRACES: f32 = 130.0;
/// From the farthest range: its height, the phase of its outline, and how much of the air it hides.
const RANGES: [(f32, f32, f32); 2] = [(0.085, 2.0, 0.3), (0.05, 5.0, 0.52)];

#[derive(Clone, Copy)]
enum Kind {
    Dome,
    Star,
    Sun,
    Moon,
    Cloud,
    Hill,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SkyVertex {
    /// From the eye. The sun, the moon and the stars are placed about +Z, and the shader turns them with the hour.
    place: Vec3,
    shade: f32,
    kind: u32,
}

pub(super) struct Sky {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// Where the indices of the stars start and end, and where all end.
    ends: [u32; 3],
}

impl Sky {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let (mut sky, mut random) = (Builder::default(), Pcg32::seed_from_u64(11));
        sky.add_dome();
        let first_star = sky.0.indices.len() as u32;
        sky.add_stars(&mut random);
        let last_star = sky.0.indices.len() as u32;
        sky.add_sun_and_moon();
        sky.add_clouds(&mut random);
        sky.add_hills();
        let buffer = |contents, usage| {
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        Self {
            vertices: buffer(bytemuck::cast_slice(&sky.0.vertices), wgpu::BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&sky.0.indices), wgpu::BufferUsages::INDEX),
            ends: [first_star, last_star, sky.0.indices.len() as u32],
        }
    }

    pub(super) fn draw(&self, has_stars: bool, pass: &mut wgpu::RenderPass) {
        let [first_star, last_star, end] = self.ends;
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..if has_stars { last_star } else { first_star }, 0, 0..1);
        pass.draw_indexed(last_star..end, 0, 0..1);
    }
}

#[derive(Default)]
struct Builder(Mesh<SkyVertex>);

fn direction(bearing: f32, height: f32) -> Vec3 {
    let level = Vec2::from_angle(bearing) * (1.0 - height * height).sqrt();
    vec3(level.y, height, level.x)
}

impl Builder {
    fn add(&mut self, kind: Kind, shade: f32, corners: [Vec3; 4]) {
        self.0.push_quad(corners.map(|place| SkyVertex { place, shade, kind: kind as u32 }));
    }

    /// Between two bearings and two heights.
    fn add_band(&mut self, kind: Kind, shade: f32, [left, right]: [f32; 2], [low, high]: [f32; 2]) {
        let corners = [(left, low), (right, low), (right, high), (left, high)];
        self.add(kind, shade, corners.map(|(bearing, height)| direction(bearing, height)));
    }

    fn add_square(&mut self, kind: Kind, shade: f32, centre: Vec3, half_width: f32) {
        let (across, up) = centre.normalize().any_orthonormal_pair();
        self.add(
            kind,
            shade,
            [across + up, up - across, -across - up, across - up].map(|way| centre + way * half_width),
        );
    }

    fn add_dome(&mut self) {
        for sector in 0..DOME_SECTORS {
            let bearings = [sector, (sector + 1) % DOME_SECTORS].map(|edge| edge as f32 * TAU / DOME_SECTORS as f32);
            DOME_RINGS.array_windows().for_each(|&heights| self.add_band(Kind::Dome, 0.0, bearings, heights));
        }
    }

    fn add_stars(&mut self, random: &mut Pcg32) {
        for _ in 0..STAR_COUNT {
            let centre = direction(random.random_range(0.0..TAU), random.random_range(-1.0..1.0));
            let magnitude = random.random::<f32>().powi(3);
            self.add_square(Kind::Star, 0.15 + 0.85 * magnitude, centre, 0.0011 + 0.0011 * magnitude);
        }
    }

    fn add_sun_and_moon(&mut self) {
        self.add_square(Kind::Sun, 0.3, Vec3::Z, SUN_HALF_WIDTH);
        self.add_square(Kind::Sun, 1.0, Vec3::Z, 0.75 * SUN_HALF_WIDTH);
        self.add_square(Kind::Moon, 1.0, Vec3::Z, MOON_HALF_WIDTH);
        for [x, y, half_width] in [[-0.375, 0.375, 0.25], [0.5, -0.25, 0.125], [-0.125, -0.5, 0.125]] {
            let centre = Vec3::Z + vec3(x, y, 0.0) * MOON_HALF_WIDTH;
            self.add_square(Kind::Moon, 0.4, centre, half_width * MOON_HALF_WIDTH);
        }
    }

    /// The undersides of the cells, and those of their sides that face the eye, from the farthest cell to the nearest.
    fn add_clouds(&mut self, random: &mut Pcg32) {
        let mut cells = Vec::new();
        for _ in 0..CLOUD_COUNT {
            let mut pick = |low: i32, high: i32| IVec2::from([(); 2].map(|()| random.random_range(low..=high)));
            let (corner, size) = (pick(-CLOUD_REACH, CLOUD_REACH), pick(1, 3));
            cells.extend((0..size.x).flat_map(|x| (0..size.y).map(move |z| corner + IVec2::new(x, z))));
        }
        cells.retain(|cell| cell.length_squared() < CLOUD_REACH * CLOUD_REACH);
        cells.sort_by_key(|cell| (-(2 * cell + 1).length_squared(), cell.x, cell.y));
        cells.dedup();
        let below = |corner: IVec2| {
            let level = corner.as_vec2();
            vec3(level.x, CLOUD_HEIGHT - CLOUD_SAG * level.length(), level.y)
        };
        for &cell in &cells {
            let corners = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|corner| cell + corner);
            for (index, outward) in [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X].into_iter().enumerate() {
                let [from, to] = [index, (index + 1) % 4].map(|corner| below(corners[corner]));
                if outward.dot(corners[index]) < 0 && !cells.contains(&(cell + outward)) {
                    let (up, shade) = (Vec3::Y * CLOUD_THICKNESS, if outward.x == 0 { 1.0 } else { 0.8 });
                    self.add(Kind::Cloud, shade, [from, to, to + up, from + up]);
                }
            }
            self.add(Kind::Cloud, 0.5, corners.map(below));
        }
    }

    fn add_hills(&mut self) {
        let bearing = |step: u32| (step % HILL_STEPS) as f32 * TAU / HILL_STEPS as f32;
        for (height, phase, cover) in RANGES {
            for step in 0..HILL_STEPS {
                let at = bearing(step);
                let swell = 0.5 + 0.3 * (5.0 * at + phase).sin() + 0.2 * (13.0 * at + 3.0 * phase).sin();
                let top = ((0.25 + swell * swell) * height * HILL_TERRACES).ceil() / HILL_TERRACES;
                self.add_band(Kind::Hill, cover, [at, bearing(step + 1)], [0.0, top]);
            }
        }
    }
}
