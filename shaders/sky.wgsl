// The sky: a gradient, a square sun, flat clouds and stepped hills. It depends on the direction alone.

const SUN_HALF_WIDTH = 0.06;
const CLOUD_CELLS = 7.0;
const CLOUD_COVER = 0.66;
const HILL_STEPS = 220.0;
const TAU = 6.2831853;

struct SkyPoint {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyPoint {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let offset = globals.offset_from_clip * vec4f(corner, 1.0, 1.0);
    return SkyPoint(vec4f(corner, 0.0, 1.0), offset.xyz / offset.w);
}

fn sunlight(direction: vec3f) -> f32 {
    let across = normalize(cross(globals.sun, vec3f(0.0, 1.0, 0.0)));
    let apart = max(abs(dot(direction, across)), abs(dot(direction, cross(across, globals.sun))));
    let towards = max(dot(direction, globals.sun), 0.0);
    return step(apart, SUN_HALF_WIDTH * towards) + 0.3 * pow(towards, 40.0);
}

fn cloud(direction: vec3f) -> f32 {
    // The sheet of cloud sags towards the horizon, so that a low camera still sees some.
    let cell = floor(direction.xz / (max(direction.y, 0.0) + 0.12) * CLOUD_CELLS * 0.5);
    return step(CLOUD_COVER, smooth_noise(cell * 0.37 + 11.0)) * smoothstep(0.03, 0.2, direction.y);
}

// How much of a range of hills shows in this direction. Its foot is lost in the fog.
fn hills(direction: vec3f, height: f32, seed: f32) -> f32 {
    let angle = floor(atan2(direction.x, direction.z) / TAU * HILL_STEPS) * TAU / HILL_STEPS;
    let rise = smooth_noise(vec2f(cos(angle), sin(angle)) * 4.5 + seed);
    let top = ceil(rise * rise * height * 110.0) / 110.0;
    return step(direction.y, top) * smoothstep(0.0, 0.05, direction.y);
}

@fragment
fn sky_fragment(point: SkyPoint) -> @location(0) vec4f {
    let direction = normalize(point.offset);
    var colour = mix(HORIZON, ZENITH, 1.0 - exp(-3.5 * max(direction.y, 0.0)));
    colour = mix(colour, vec3f(1.0, 0.98, 0.85), min(sunlight(direction), 1.0));
    colour = mix(colour, vec3f(1.0), 0.75 * cloud(direction));
    colour = mix(colour, vec3f(0.58, 0.72, 0.90), hills(direction, 0.11, 20.0));
    colour = mix(colour, vec3f(0.50, 0.68, 0.74), hills(direction, 0.06, 50.0));
    return output(vec4f(colour, 1.0));
}
