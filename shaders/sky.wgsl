// The sky, which is a mesh around the eye: a dome, then stars, a square sun and moon, clouds and stepped hills, each
// painted over those before it. `src/render/sky.rs` builds it.

// The values of `kind`, as `Kind` numbers them there.
const DOME = 0u;
const STAR = 1u;
const SUN = 2u;
const MOON = 3u;
const CLOUD = 4u;
const HILL = 5u;

// From the Moon, the Earth is seen in the moon's place, and stands still in this direction.
const EARTH = vec3f(-0.62, 0.17, -0.766);
// It is this many times as wide as the moon.
const EARTH_SIZE = 1.3;
// The ground of `src/world/draw/scenery.rs` reaches at least this far from the focus.
const GROUND_REACH = 300.0;

struct SkyPoint {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
    @location(1) colour: vec3f,
    // How much of the air behind it the thing hides.
    @location(2) cover: f32,
    // What `bright_air` reads of the lighting, which software gets far sooner from here than from a uniform.
    @location(3) @interpolate(flat, either) sun_and_atmosphere: vec4f,
    @location(4) @interpolate(flat, either) key_colour: vec3f,
    @location(5) @interpolate(flat, either) zenith: vec3f,
    @location(6) @interpolate(flat, either) horizon: vec3f,
    @location(7) @interpolate(flat, either) afterglow: vec3f,
}

// Turns +Z towards a heavenly body.
fn facing(body: vec3f) -> mat3x3f {
    let across = normalize(cross(vec3f(0.0, 1.0, 0.0), body));
    return mat3x3f(across, cross(body, across), body);
}

// The air, with the halo that the sun has in it.
fn bright_air(direction: vec3f) -> vec3f {
    let towards = max(dot(direction, lighting.sun), 1e-4);
    let above = smoothstep(0.0, 0.04, direction.y) * smoothstep(-0.08, 0.02, lighting.sun.y);
    return air(direction) + lighting.key_colour * (0.45 * pow(towards, 48.0) * above * lighting.atmosphere);
}

// A thing's own colour, and its cover. Everything is lost in the fog at the horizon.
fn sky_thing(kind: u32, direction: vec3f, shade: f32) -> vec4f {
    let low = smoothstep(0.0, 0.03, direction.y);
    switch kind {
        case STAR: {
            return vec4f(0.9, 0.95, 1.1, shade * lighting.starlight * smoothstep(0.02, 0.25, direction.y));
        }
        case SUN: {
            return vec4f(mix(vec3f(5.0, 1.9, 0.45), vec3f(6.0, 5.4, 3.6), smoothstep(0.0, 0.4, lighting.sun.y)) * shade, low);
        }
        case MOON: {
            let earth = select(vec3f(0.2, 0.62, 0.16), vec3f(0.05, 0.24, 0.95), shade == 1.0);
            return vec4f(mix(earth, vec3f(1.15, 1.25, 1.5) * shade, lighting.atmosphere), low * mix(0.4, 1.0, lighting.starlight));
        }
        case CLOUD: {
            let towards = 0.5 + 0.5 * dot(direction, lighting.sun);
            let light = lighting.ambient * 1.2 + lighting.key_colour * (0.35 + 0.4 * shade) + lighting.afterglow * towards * 0.6;
            return vec4f(light * mix(0.85, 1.0, shade), 0.88 * smoothstep(0.03, 0.2, direction.y));
        }
        case HILL: {
            let light = lighting.ambient + 0.3 * lighting.key_colour;
            return mix(vec4f(light * shade * 0.6, 1.0), vec4f(light * vec3f(0.22, 0.42, 0.50), shade * low), lighting.atmosphere);
        }
        default: {
            return vec4f(0.0);
        }
    }
}

@vertex
fn sky_vertex(@location(0) place: vec3f, @location(1) shade: f32, @location(2) kind: u32) -> SkyPoint {
    lighting = globals.lighting;
    var way = place;
    if kind == DOME && place.y < 0.0 {
        // The dome ends where the ground is sure to hide it, since software shades even the samples that are hidden.
        let level = normalize(place.xz) * max(GROUND_REACH - distance(lighting.eye.xz, globals.focus.xz), 1.0);
        way = normalize(vec3f(level.x, -lighting.eye.y, level.y));
    }
    if kind == STAR || kind == SUN || kind == MOON {
        way = facing(select(-lighting.sun, lighting.sun, kind == SUN)) * place;
    }
    if kind == MOON && lighting.atmosphere == 0.0 {
        way = facing(EARTH) * (place * vec3f(EARTH_SIZE, EARTH_SIZE, 1.0));
    }
    if kind == CLOUD && lighting.atmosphere == 0.0 {
        // A cloud would hide the stars even if it were clear, so it is drawn into one point.
        way = EARTH;
    }
    let direction = normalize(way);
    let thing = sky_thing(kind, direction, shade);
    // At depth 0, which is infinitely far.
    let clip = globals.clip_from_world * vec4f(way, 0.0) * vec4f(1.0, 1.0, 0.0, 1.0);
    let colour = select(stored(mix(bright_air(direction), thing.rgb, thing.a)), thing.rgb, is_high_quality);
    let sun = vec4f(lighting.sun, lighting.atmosphere);
    return SkyPoint(clip, way, colour, thing.a, sun, lighting.key_colour, lighting.zenith, lighting.horizon, lighting.afterglow);
}

@fragment
fn sky_fragment(point: SkyPoint) -> @location(0) vec4f {
    if is_high_quality {
        lighting.sun = point.sun_and_atmosphere.xyz;
        lighting.atmosphere = point.sun_and_atmosphere.w;
        lighting.key_colour = point.key_colour;
        lighting.zenith = point.zenith;
        lighting.horizon = point.horizon;
        lighting.afterglow = point.afterglow;
        return vec4f(mix(bright_air(normalize(point.direction)), point.colour, point.cover), 1.0);
    }
    return vec4f(point.colour, 1.0);
}
