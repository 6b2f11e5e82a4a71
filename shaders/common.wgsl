// What every pipeline shares. Colours are sRGB values throughout, as in the game, with alpha multiplied in.

struct Globals {
    clip_from_world: mat4x4f,
    offset_from_clip: mat4x4f,
    shadow_from_world: mat4x4f,
    eye: vec3f,
    // How many ticks before the frame's own the picture is.
    lag: f32,
    sun: vec3f,
    // The width of a shadow texel, in blocks.
    shadow_texel: f32,
    size: vec2f,
    line_scale: f32,
    has_shadows: u32,
    fog_start: f32,
    has_patches: u32,
    is_srgb_target: u32,
    glow_count: u32,
    glows: array<vec4f, 4>,
}

struct Item {
    placement: mat4x4f,
    // The size of the grid of occluders, or zero, and the 32-bit words in each of its rows.
    grid: vec3u,
    row_words: u32,
    glow: f32,
    gloss: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(0) @binding(3) var<uniform> item: Item;

const ZENITH = vec3f(0.36, 0.58, 0.98);
const HORIZON = vec3f(0.77, 0.87, 1.0);
const FOG_DEPTH = 70.0;

fn hash(cell: vec2f) -> f32 {
    let whole = bitcast<vec2u>(vec2i(cell));
    var bits = (whole.x * 0x9e3779b1u) ^ (whole.y * 0x85ebca77u);
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return f32((bits ^ (bits >> 12u)) & 0xffffu) / 65535.0;
}

fn smooth_noise(at: vec2f) -> f32 {
    let cell = floor(at);
    let blend = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let near = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), blend.x);
    return mix(near, mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + 1.0), blend.x), blend.y);
}

fn fogged(colour: vec4f, position: vec3f) -> vec4f {
    let fog = smoothstep(0.0, FOG_DEPTH, distance(position, globals.eye) - globals.fog_start);
    return vec4f(mix(colour.rgb, HORIZON * colour.a, fog), colour.a);
}

// An sRGB target encodes what it is given, so on one of those the colour is decoded first.
fn output(colour: vec4f) -> vec4f {
    let rgb = min(colour.rgb, vec3f(colour.a));
    return vec4f(select(rgb, pow(max(rgb, vec3f(0.0)), vec3f(2.2)), globals.is_srgb_target != 0u), colour.a);
}
