// From the ways in which geometry is stored to corners in the world, and what is looked up by position.

const OCCLUDER_WIDTH = 2048u;
const OCCLUSION = 0.38;
// Plants shrink away between these distances from the focus, so that none is seen to appear.
const PLANT_REACH = vec2f(19.0, 24.0);
// The slime's sheet is this many faces of its outer cube wide and high.
const FACES_ON_SHEET = vec2f(8.0, 4.0);
// The speed of a flow of 1 in blocks a second, and the seconds after which a flowing texture starts afresh.
const FASTEST_FLOW = 2.5;
const FLOW_CYCLE = 0.6;
// What covers a liquid: foam, or a crust on one that glows.
const FOAM = vec3f(0.97, 0.99, 1.0);
const CRUST = vec3f(0.2, 0.17, 0.18);

struct Corner {
    position: vec3f,
    normal: vec3f,
    // The texture coordinates and the vertex's weight, or for a surface textured by position, the place in its grid.
    local: vec3f,
}

struct UnwrappedVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) motion: vec4f,
}

struct SmoothVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

struct QuadVertex {
    @builtin(vertex_index) index: u32,
    @location(0) quad: vec2u,
}

fn placed(position: vec3f) -> vec3f {
    return (item.placement * vec4f(position, 1.0)).xyz;
}

fn projected(position: vec3f) -> vec4f {
    return globals.clip_from_world * vec4f(position, 1.0);
}

// A placement may turn and stretch its axes, but not shear them.
fn placed_normal(normal: vec3f) -> vec3f {
    let axes = mat3x3f(item.placement[0].xyz, item.placement[1].xyz, item.placement[2].xyz);
    return normalize(axes * (normal / vec3f(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]))));
}

fn unwrapped_corner(vertex: UnwrappedVertex) -> Corner {
    var position = placed(vertex.position - vertex.motion.xyz * globals.lag);
    if paint == PLANT {
        position.y *= 1.0 - smoothstep(PLANT_REACH.x, PLANT_REACH.y, distance(position.xz, globals.focus.xz));
    }
    return Corner(position, vertex.normal, vec3f(vertex.uv, vertex.motion.w));
}

fn smooth_corner(vertex: SmoothVertex) -> Corner {
    return Corner(placed(vertex.position), placed_normal(vertex.normal), vertex.position);
}

// Expands one corner of a packed quad. The packing is described in `src/mesh/quad.rs`.
fn quad_corner(vertex: QuadVertex) -> Corner {
    let quad = vertex.quad;
    let cell = vec3f((vec3u(quad.x) >> vec3u(0u, 10u, 20u)) & vec3u(1023u));
    let size = vec3f((vec3u(quad.y) >> vec3u(0u, 9u, 18u)) & vec3u(511u)) + 1.0;
    let axis = vec3f(vec3u(quad.y >> 28u) == vec3u(0u, 1u, 2u));
    let is_far_side = ((quad.y >> 27u) & 1u) == 1u;
    let corner = vec2f(f32(vertex.index & 1u), f32((vertex.index >> 1u) & 1u));
    let wound = select(corner.yx, corner, is_far_side);
    let position = cell + size * (axis * f32(is_far_side) + axis.zxy * wound.x + axis.yzx * wound.y);
    return Corner(placed(position), placed_normal(select(-axis, axis, is_far_side)), position);
}

fn is_textured_by_position() -> bool {
    return paint == TERRAIN || paint == LIQUID;
}

fn is_level(normal: vec3f) -> bool {
    return abs(normal.y) >= max(abs(normal.x), abs(normal.z));
}

// The texture coordinates of a position, seen along the axis that `normal` is nearest to.
fn along_axis(position: vec3f, normal: vec3f) -> vec2f {
    let side = vec2f(select(position.x, position.z, abs(normal.x) > abs(normal.z)), -position.y);
    return select(side, position.xz, is_level(normal));
}

// The two places whose texels a flow has carried to a point, and the share of the second.
struct Drift {
    first: vec3f,
    second: vec3f,
    blend: f32,
}

// A flow would tear a texture apart in time. So two copies take turns, and each goes back while it is unseen (Vlachos,
// "Water Flow in Portal 2", 2010).
fn drift(position: vec3f, flow: vec3f) -> Drift {
    let phases = fract(globals.flow_phase + vec2f(0.0, 0.5)) - 0.5;
    let way = flow * (FASTEST_FLOW * FLOW_CYCLE);
    return Drift(position - way * phases.x, position - way * phases.y, smoothstep(0.12, 0.38, abs(phases.x)));
}

// Foam covers more and more whole texels as its amount grows.
fn foamed(texel: vec4f, amount: f32, drift: Drift, normal: vec3f) -> vec4f {
    let cell = floor(along_axis(select(drift.first, drift.second, drift.blend > 0.5), normal) * 16.0);
    let cover = smoothstep(0.0, 0.35, amount * mix(1.05, 1.5, item.emission) - 0.08 - 0.85 * hash(cell));
    return mix(texel, vec4f(mix(FOAM, CRUST, item.emission), 1.0), cover * 0.9);
}

// From -1 to 1 across a face of the slime's outer cube.
fn across_face(uv: vec2f) -> vec2f {
    return 2.0 * fract(uv * FACES_ON_SHEET) - 1.0;
}

fn is_solid(at: vec3f) -> f32 {
    let cell = min(vec3u(max(at, vec3f(0.0))), max(item.grid, vec3u(1u)) - 1u);
    let word = (cell.z * item.grid.y + cell.y) * item.row_words + cell.x / 32u;
    let bits = textureLoad(occluders, vec2u(word % OCCLUDER_WIDTH, word / OCCLUDER_WIDTH), 0).x;
    return f32((bits >> (cell.x % 32u)) & 1u) * f32(all(at >= vec3f(0.0)) && all(at < vec3f(item.grid)));
}

// The share of its brightness that a point of a voxel face keeps, by the three cells around the nearest corner in
// front of it. It is found for each pixel, so that merged faces look the same as single ones.
fn voxel_openness(local: vec3f, world_normal: vec3f) -> f32 {
    let normal = round(normalize((vec4f(world_normal, 0.0) * item.placement).xyz));
    let front = floor(local + normal * 0.5) + 0.5;
    let u = abs(normal.zxy) * (local - front);
    let v = abs(normal.yzx) * (local - front);
    let near = smoothstep(vec2f(0.0), vec2f(0.7), abs(vec2f(u.x + u.y + u.z, v.x + v.y + v.z)));
    let sides = vec2f(is_solid(front + sign(u)), is_solid(front + sign(v))) * near;
    let corner = is_solid(front + sign(u) + sign(v)) * near.x * near.y / 0.8;
    return 1.0 - OCCLUSION * (1.0 - 0.5 * item.emission) * max(sides.x + sides.y - sides.x * sides.y, corner);
}
