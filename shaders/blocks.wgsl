// Blocks, each vertex of which names its picture in one array. This is what both qualities share.

@group(2) @binding(4) var block_pictures: texture_2d_array<f32>;
@group(2) @binding(5) var block_sampler: sampler;

// As in `src/scene/peephole.rs`.
const PEEPHOLE_START = 0.4;
const PEEPHOLE_TAPER = 1.2;
// How bright a block is that gives its own light, by day or by night.
const BLOCK_GLOW = 1.25;

struct BlockVertex {
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    // The normal, and how open the vertex lies.
    @location(2) facing: vec4f,
    // The picture's layer, and 1 if the block gives its own light.
    @location(3) look: vec2u,
}

// Whether a texel is left out, being a hole in its picture or in the way of the camera. Solid chunks never ask, since
// a shader that may discard is slower.
fn is_left_out(alpha: f32, position: vec3f) -> bool {
    let arm = position - globals.peephole.xyz;
    let direction = normalize(globals.lighting.eye - globals.peephole.xyz);
    let along = dot(arm, direction);
    let radius = globals.peephole.w * min((along - PEEPHOLE_START) / PEEPHOLE_TAPER, 1.0);
    return alpha < least_alpha || (arm.y > 0.0 && length(arm - direction * along) < radius);
}

fn may_have_holes() -> bool {
    return least_alpha > 0.0 || is_translucent;
}

fn block_openness(vertex: BlockVertex) -> f32 {
    return 1.0 - OCCLUSION * (1.0 - vertex.facing.w) * (1.0 - f32(vertex.look.y));
}

struct BlockDepthPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // The texture coordinates and the layer.
    @location(1) place: vec3f,
}

@vertex
fn block_depth_vertex(vertex: BlockVertex) -> BlockDepthPoint {
    return BlockDepthPoint(projected(vertex.position), vertex.position, vec3f(vertex.uv, f32(vertex.look.x)));
}

@fragment
fn block_cutout_fragment(point: BlockDepthPoint) {
    let alpha = textureSampleLevel(block_pictures, block_sampler, point.place.xy, i32(round(point.place.z)), 0.0).a;
    if is_left_out(alpha, point.position) {
        discard;
    }
}
