//! How a liquid moves and foams along its surface, so that its texture can be carried with it.
//!
//! The particles are averaged on a coarse grid, which is read at each vertex. The grid wraps round, so it is never larger
//! than a bound however far the liquid has spread.

use glam::{IVec3, UVec3, Vec3, Vec3A, Vec4};

use crate::mesh::{Flow, Isosurface};
use crate::physics::liquid::{Liquid, Particle};

/// The distance between nodes, in spacings.
const CELL: f32 = 2.0;
const MOST_NODES: UVec3 = UVec3::new(64, 32, 64);
/// Liquid turns to spray as its density falls through this range.
const SPRAY_DENSITIES: [f32; 2] = [0.56, 0.36];
/// Spray is faster than this many m/s.
const SPRAY_SPEED: f32 = 1.0;
/// A particle with a greater density is too deep to show.
const SHOWING_DENSITY: f32 = 0.985;

/// The sums of some particles' velocities and foam, and how many those are.
#[derive(Clone, Copy, Debug, Default)]
struct Node {
    sum: Vec4,
    count: f32,
}

#[derive(Debug, Default)]
pub(crate) struct FlowField {
    nodes: Vec<Node>,
    /// Each is a power of two.
    size: UVec3,
    nodes_per_metre: f32,
}

impl FlowField {
    /// Takes up the particles of one kind.
    pub(crate) fn update(&mut self, liquid: &Liquid, kind: u8) {
        self.nodes_per_metre = (CELL * liquid.spacing()).recip();
        let extent = liquid.bounds().map_or(Vec3::ZERO, |bounds| (bounds.max - bounds.min) * self.nodes_per_metre);
        self.size = (extent.as_uvec3() + 3).min(MOST_NODES).map(u32::next_power_of_two);
        self.nodes.clear();
        self.nodes.resize(self.size.element_product() as usize, Node::default());
        let (sprays, spray_speed) = (liquid.material(kind).tack == 0.0, SPRAY_SPEED / liquid.spacing());
        for particle in liquid.particles().iter().filter(|own| own.kind == kind && own.density < SHOWING_DENSITY) {
            let foam = if sprays { particle.foam.max(spray(particle, spray_speed)) } else { particle.foam };
            let [x, y, z] = self.offsets(floor(particle.place() * CELL.recip() + 0.5));
            let node = &mut self.nodes[x + y + z];
            node.sum += (particle.velocity * (liquid.spacing() / Flow::FASTEST)).extend(foam);
            node.count += 1.0;
        }
    }

    /// Gives a surface its flow. Its coordinates are in cells with an edge of `cell` metres, from the cell at `origin`.
    pub(crate) fn paint(&self, surface: &mut Isosurface, origin: IVec3, cell: f32) {
        let (origin, scale) = (origin.as_vec3a(), cell * self.nodes_per_metre);
        let flow = |position: Vec3| self.at((Vec3A::from(position) + origin) * scale);
        surface.flow.clear();
        surface.flow.extend(surface.triangles.vertices.iter().map(|vertex| flow(vertex.position)));
        surface.flow.extend(surface.quads.iter().flat_map(|quad| quad.corners().map(flow)));
    }

    /// Their sum is the index of a node.
    fn offsets(&self, node: IVec3) -> [usize; 3] {
        let wrapped = node.as_uvec3() & (self.size - 1);
        [wrapped.x, wrapped.y * self.size.x, wrapped.z * self.size.x * self.size.y].map(|offset| offset as usize)
    }

    fn at(&self, place: Vec3A) -> Flow {
        let first = floor(place);
        let far = place - first.as_vec3a();
        let (offsets, weights) = ([self.offsets(first), self.offsets(first + 1)], [1.0 - far, far]);
        let (mut sum, mut count) = (Vec4::ZERO, 1e-6);
        for corner in 0..8 {
            let [x, y, z] = [corner & 1, corner >> 1 & 1, corner >> 2];
            let node = &self.nodes[offsets[x][0] + offsets[y][1] + offsets[z][2]];
            let weight = weights[x].x * weights[y].y * weights[z].z;
            (sum, count) = (sum + node.sum * weight, count + node.count * weight);
        }
        Flow((sum * (f32::from(i8::MAX) / count)).to_array().map(|part| part as i8))
    }
}

/// Within the liquid's horizon this is quicker than rounding down, for which older processors have no instruction.
fn floor(place: Vec3A) -> IVec3 {
    const LIFT: i32 = 1 << 14;
    (place + LIFT as f32).as_ivec3() - LIFT
}

fn spray(particle: &Particle, least_speed: f32) -> f32 {
    let [dense, thin] = SPRAY_DENSITIES;
    let is_fast = particle.velocity.length_squared() > least_speed * least_speed;
    if is_fast { ((dense - particle.density) / (dense - thin)).min(1.0) } else { 0.0 }
}
