// The sky: a gradient, a square sun, flat clouds and stepped hills. It depends on the direction alone.

const SUN_HALF_WIDTH = 0.06;
const CLOUD_CELLS = 7.0;
const CLOUD_COVER = 0.66;
const HILL_STEPS = 220.0;
const HILL_TERRACES = 130.0;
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
    let cell = floor(direction.xz / (max(direction.y, 0.0) + 0.2) * CLOUD_CELLS);
    return step(CLOUD_COVER, smooth_noise(cell * 0.37 + 11.0)) * smoothstep(0.03, 0.2, direction.y);
}

// How much of a range of hills shows at this bearing and rise. Its foot is lost in the fog.
fn hills(bearing: f32, rise: f32, height: f32, phase: f32) -> f32 {
    let swell = 0.5 + 0.3 * sin(5.0 * bearing + phase) + 0.2 * sin(13.0 * bearing + 3.0 * phase);
    let top = ceil((0.25 + swell * swell) * height * HILL_TERRACES) / HILL_TERRACES;
    return step(rise, top) * smoothstep(0.0, 0.03, rise);
}

@fragment
fn sky_fragment(point: SkyPoint) -> @location(0) vec4f {
    let direction = normalize(point.offset);
    var colour = mix(HORIZON, ZENITH, 1.0 - exp(-3.5 * max(direction.y, 0.0)));
    colour = mix(colour, vec3f(1.0, 0.98, 0.85), min(sunlight(direction), 1.0));
    colour = mix(colour, vec3f(1.0), 0.75 * cloud(direction));
    let bearing = floor(atan2(direction.x, direction.z) / TAU * HILL_STEPS) * TAU / HILL_STEPS;
    colour = mix(colour, vec3f(0.62, 0.75, 0.94), hills(bearing, direction.y, 0.085, 2.0));
    colour = mix(colour, vec3f(0.57, 0.73, 0.84), hills(bearing, direction.y, 0.05, 5.0));
    return output(vec4f(colour, 1.0));
}
