// What every pipeline of the scene shares. `src/render/uniforms.rs` fills these, and all their colours are linear.

struct Glow {
    position: vec3f,
    colour: vec3f,
}

// All that decides the light at a point.
struct Lighting {
    shadow_from_world: mat4x4f,
    eye: vec3f,
    fog_start: f32,
    // Towards whichever of the sun and the moon casts the shadows.
    key_direction: vec3f,
    // The width of a shadow texel, in blocks.
    shadow_texel: f32,
    key_colour: vec3f,
    starlight: f32,
    ambient: vec3f,
    lawn_patches: f32,
    zenith: vec3f,
    // 1 as a rule, and 0 on the Moon.
    atmosphere: f32,
    horizon: vec3f,
    fog_depth: f32,
    afterglow: vec3f,
    sun: vec3f,
    // Two corners of the part of the tint map that holds any tint.
    tinted: vec4f,
    // From the nearest to the focus. Those that are not in use are black.
    glows: array<Glow, 6>,
}

struct Globals {
    clip_from_world: mat4x4f,
    lighting: Lighting,
    // The character who is seen through the blocks, and the radius of that hole, which is mostly 0.
    peephole: vec4f,
    focus: vec3f,
    // How many ticks before the frame's own the picture is.
    lag: f32,
    size: vec2f,
    // 1 as a rule, and 0 while lines must be seen unbent through liquids and jelly.
    refraction: f32,
    // The farthest that refraction may reach, in pixels.
    longest_shift: f32,
    line_scale: f32,
    // How far a flowing texture is through its cycle.
    flow_phase: f32,
}

struct Item {
    placement: mat4x4f,
    // The size of the grid of occluders, or zero, and the 32-bit words in each of its rows.
    grid: vec3u,
    row_words: u32,
    // The mean colour of its texture.
    colour: vec3f,
    // 1 for what gives its own light.
    emission: f32,
    // Below 1 while it stands in the camera's way.
    opacity: f32,
    // The view depth from which its thickness is measured, since half floats are only exact near zero.
    depth: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(1) @binding(0) var<uniform> item: Item;
@group(2) @binding(0) var top_texture: texture_2d<f32>;
@group(2) @binding(1) var top_sampler: sampler;
@group(2) @binding(2) var side_texture: texture_2d<f32>;
@group(2) @binding(3) var side_sampler: sampler;
@group(3) @binding(0) var occluders: texture_2d<u32>;

// A shader that lights anything sets this first: from `globals`, or for a pixel at high quality, by `lighting_at`.
var<private> lighting: Lighting;

// The values of `paint`, as `Paint` in `src/render/passes.rs` numbers them.
const SKIN = 0u;
const CLOTH = 1u;
const CORE = 2u;
const JELLY = 3u;
const GLASS = 4u;
const PLANT = 5u;
const GROUND = 6u;
const MASONRY = 7u;
const TERRAIN = 8u;
const LIQUID = 9u;
const WET = 10u;
const TINTED = 11u;

// The opacity that a see-through model has where its texture is opaque.
const TINTED_ALPHA = 0.66;

// A software adapter pays for every line of a shader, even on a branch that is not taken. So whatever is known when a
// pipeline is made is a constant, and not a uniform.
override paint: u32;
override is_voxel: bool;
override is_flowing: bool;
// Texels with less alpha than this are left out.
override least_alpha: f32;
// Whether the texture's alpha is kept. Otherwise the texels that are drawn are opaque.
override is_translucent: bool;
override is_faded: bool;
override is_high_quality: bool;
// How many of the glows may be in use: 0, 2, 4 or 6.
override glow_count: u32;

// A linear colour as the target holds it: unchanged at high quality, and ready for the display at low.
fn stored(colour: vec3f) -> vec3f {
    if is_high_quality {
        return colour;
    }
    return encode(tone_map(colour));
}

fn faded(colour: vec4f) -> vec4f {
    if is_faded || is_translucent {
        return colour * item.opacity;
    }
    return colour;
}
