// From the scene as it was drawn to the picture: bloom, tone mapping, scaling up and the background.

struct Finish {
    // What shows where the scene is clear, with alpha multiplied in, on the even and the odd squares of a chequerboard.
    backgrounds: array<vec4f, 2>,
    // The scale and the offset from the scene's texture coordinates to the bloom's.
    bloom_from_scene: vec4f,
    // The width of a square of the chequerboard, in pixels.
    square: f32,
}

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var source_sampler: sampler;
@group(1) @binding(0) var bloom: texture_2d<f32>;
@group(1) @binding(1) var bloom_sampler: sampler;
@group(2) @binding(0) var<uniform> finish: Finish;

override is_high_quality: bool;
// The sky leaves no pixel clear.
override has_background: bool;
override is_srgb_target: bool;

// Only light beyond this blooms, so nothing that is merely white in daylight does.
const BLOOM_THRESHOLD = 1.1;
// A glint may be far brighter than this, and would then twinkle as it crossed pixels.
const BLOOM_CEILING = 4.0;
const BLOOM_STRENGTH = 0.26;

struct ScreenPoint {
    @builtin(position) clip: vec4f,
    // The texture coordinates, swapped. Mesa's software driver has a far quicker path for a shader that only copies a
    // texture, but it recognises one only if the coordinates are put together from their components.
    @location(0) vu: vec2f,
}

@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> ScreenPoint {
    let uv = 2.0 * vec2f(f32(index >> 1u), f32(index & 1u));
    return ScreenPoint(vec4f((2.0 * uv - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), uv.yx);
}

// The source, `offset` of its texels away.
fn near(uv: vec2f, offset: vec2f) -> vec3f {
    return textureSampleLevel(source, source_sampler, uv + offset / vec2f(textureDimensions(source)), 0.0).rgb;
}

fn excess_at(uv: vec2f) -> vec3f {
    let colour = textureSampleLevel(source, source_sampler, uv, 0.0).rgb;
    let peak = max(brightest(colour), 1e-4);
    return max(colour, vec3f(0.0)) * (clamp(peak - BLOOM_THRESHOLD, 0.0, BLOOM_CEILING) / peak);
}

@fragment
fn excess_fragment(point: ScreenPoint) -> @location(0) vec4f {
    // The middles of the four quarters of this pixel.
    let uv = point.vu.yx;
    let x = vec2f(0.25 * dpdx(uv.x), 0.0);
    let y = vec2f(0.0, 0.25 * dpdy(uv.y));
    let upper = excess_at(uv - x - y) + excess_at(uv + x - y);
    let lower = excess_at(uv - x + y) + excess_at(uv + x + y);
    return vec4f((upper + lower) / 4.0, 1.0);
}

// One step of the blur, whether to a smaller level or to a larger one.
@fragment
fn blur_fragment(point: ScreenPoint) -> @location(0) vec4f {
    let upper = near(point.vu.yx, vec2f(-0.8, -0.8)) + near(point.vu.yx, vec2f(0.8, -0.8));
    let lower = near(point.vu.yx, vec2f(-0.8, 0.8)) + near(point.vu.yx, vec2f(0.8, 0.8));
    return vec4f((upper + lower + near(point.vu.yx, vec2f(0.0))) / 5.0, 1.0);
}

@fragment
fn finish_fragment(point: ScreenPoint) -> @location(0) vec4f {
    var colour = textureSample(source, source_sampler, point.vu.yx);
    if is_high_quality {
        // Bloom stays within what is drawn, so that a clear or a plain background is left exactly as it is.
        let alpha = clamp(colour.a, 0.0, 1.0);
        let bloom_uv = point.vu.yx * finish.bloom_from_scene.xy + finish.bloom_from_scene.zw;
        let light = max(colour.rgb, vec3f(0.0)) / max(alpha, 1e-3);
        // What is bright already takes little of it, or lava would wash out its own pattern.
        let strength = BLOOM_STRENGTH * mix(1.0, 0.15, smoothstep(0.2, 0.7, brightest(light)));
        let glow = strength * textureSampleLevel(bloom, bloom_sampler, bloom_uv, 0.0).rgb;
        colour = vec4f(encode(tone_map(light + glow)), 1.0) * alpha;
    }
    if has_background {
        let square = floor(point.clip.xy / finish.square);
        let is_odd = 2.0 * fract((square.x + square.y) / 2.0);
        colour += mix(finish.backgrounds[0], finish.backgrounds[1], is_odd) * (1.0 - colour.a);
    }
    // An sRGB target encodes what it is given.
    if is_srgb_target {
        return vec4f(decode(colour.rgb), colour.a);
    }
    return colour;
}

// Puts the painted interface on the screen.
@fragment
fn copy_fragment(point: ScreenPoint) -> @location(0) vec4f {
    return textureSample(source, source_sampler, point.vu.yx);
}

// Wipes what is to be painted again.
@fragment
fn clear_fragment() -> @location(0) vec4f {
    return vec4f(0.0);
}
