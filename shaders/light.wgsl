// The light that reaches a point, and the air between it and the eye. High quality asks for each pixel, and low
// quality for each vertex.

const GLOW_REACH = 9.0;
// The light of all the glows together stays under this, so that what is next to lava keeps its texture.
const BRIGHTEST_GLOW = 3.5;
// The lawn is darker and duller than its texture, so that a green slime stands out on it.
const LAWN = vec3f(0.80, 0.66, 0.74);
const LAWN_PATCH_WIDTH = 5.0;
// Characters get more of the sky's light than blocks do, and less of its blue, so that they keep their own colours.
const CHARACTER_FILL = 1.3;
// A cape is as often in its wearer's shadow as not, and gets this much more again.
const CLOTH_FILL = 1.35;

struct Light {
    // What is there even in a shadow.
    fill: vec3f,
    // What the sun or the moon adds to that.
    key: vec3f,
}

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

fn lawn(at: vec2f, strength: f32) -> vec3f {
    let patches = mix(vec3f(0.76, 0.84, 0.94), vec3f(1.28, 1.12, 0.92), smooth_noise(at / LAWN_PATCH_WIDTH));
    let grass = LAWN * mix(vec3f(1.0), patches, strength * lighting.lawn_patches);
    return mix(vec3f(mix(1.0, patches.g, strength)), grass, lighting.atmosphere);
}

// The clear sky in a direction. Below the horizon it is the colour of the fog.
fn air(direction: vec3f) -> vec3f {
    let rise = max(direction.y, 0.0);
    let towards = 0.5 + 0.5 * dot(direction, lighting.sun);
    let afterglow = towards * towards * exp(-4.5 * rise) + 0.2 * exp(-12.0 * rise);
    return mix(lighting.zenith, lighting.horizon, exp(-5.0 * rise)) + lighting.afterglow * afterglow;
}

// The fog's colour at a point, and how much of the point it hides to the eye.
fn fog(position: vec3f) -> vec4f {
    let way = position - lighting.eye;
    let level = vec3f(way.x, 0.0, way.z) / (length(way) + 1e-4);
    return vec4f(air(level), smoothstep(0.0, lighting.fog_depth, length(way) - lighting.fog_start));
}

// The game's fixed factor for each face of a block.
fn face_shade(normal: vec3f) -> f32 {
    return dot(normal * normal, vec3f(0.6, select(0.5, 1.0, normal.y > 0.0), 0.8));
}

// The eye adapts as the daylight fails, and so whatever shines seems brighter.
fn glow_gain() -> f32 {
    return mix(2.2, 1.3, smoothstep(0.15, 0.39, lighting.ambient.g));
}

fn light_of(glow: Glow, position: vec3f, normal: vec3f) -> vec3f {
    let way = glow.position - position;
    let squared = dot(way, way) + 1e-4;
    let within = max(1.0 - squared * (1.0 / (GLOW_REACH * GLOW_REACH)), 0.0);
    // A glow is as wide as a tank, so its light wraps a little way around things.
    let apart = sqrt(squared);
    let facing = max(0.25 * apart + 0.75 * dot(normal, way), 0.0);
    return glow.colour * (facing * within * within / (apart * (1.6 + 0.22 * squared)));
}

// The glows are written out, since software indexes an array separately for each pixel or vertex.
fn glow_light(position: vec3f, normal: vec3f) -> vec3f {
    if glow_count == 0u {
        return vec3f(0.0);
    }
    var light = light_of(lighting.glows[0], position, normal) + light_of(lighting.glows[1], position, normal);
    if glow_count > 2u {
        light += light_of(lighting.glows[2], position, normal) + light_of(lighting.glows[3], position, normal);
    }
    if glow_count > 4u && is_high_quality {
        light += light_of(lighting.glows[4], position, normal) + light_of(lighting.glows[5], position, normal);
    }
    light *= glow_gain();
    return light * (BRIGHTEST_GLOW / (BRIGHTEST_GLOW + brightest(light)));
}

fn light_on(position: vec3f, normal: vec3f) -> Light {
    let facing = dot(normal, lighting.key_direction);
    let to_eye = normalize(lighting.eye - position);
    var fill = lighting.ambient * face_shade(normal);
    // Rising faster than the cosine, so that the faces of a block are near the game's brightness at most hours.
    var key = max(facing, 0.0) * 1.45 / (0.55 + abs(facing));
    if paint == SKIN || paint == CLOTH || paint == CORE || paint == WET {
        fill = mix(fill, lighting.ambient, 0.5);
        fill = mix(fill, vec3f(fill.g), 0.6 * (1.0 - lighting.starlight)) * CHARACTER_FILL;
        key = max(facing, 0.0) * 0.92 / (0.1 + abs(facing));
    }
    if paint == CLOTH {
        // Folds are shallow, so they are lit from beside the eye, where they show the most.
        let aside = normalize(cross(to_eye, vec3f(0.0, 1.0, 0.0)) * 0.55 + vec3f(0.0, 0.6, 0.0) + to_eye * 0.6);
        let fold = 1.0 + 0.55 * (dot(normal, aside) - 0.5);
        fill *= CLOTH_FILL * fold;
        key = smoothstep(0.0, 0.9, facing) * 0.45 * fold;
    }
    if paint == CORE || paint == JELLY || paint == LIQUID || paint == TINTED {
        // Light scatters inside these, and comes out on every side.
        fill = mix(fill, lighting.ambient * CHARACTER_FILL, 0.5);
        key = mix(key, 0.75, select(0.5, 0.25, paint == LIQUID));
    }
    if paint == TERRAIN && !is_voxel {
        // A matt surface has no glint to show its form, so it darkens as it turns from the eye.
        fill *= 0.65 + 0.55 * max(dot(normal, to_eye), 0.0);
        key = max(facing, 0.0);
    }
    return Light(fill + glow_light(position, normal), lighting.key_colour * key);
}

// Where a point is in the shadow map, and its depth there.
fn in_shadow_map(position: vec3f) -> vec3f {
    let clip = lighting.shadow_from_world * vec4f(position, 1.0);
    return vec3f(clip.xy * vec2f(0.5, -0.5) + 0.5, clip.z);
}

// The darkening of the ground at the foot of a block.
struct ShadePoint {
    @builtin(position) clip: vec4f,
    // At the centroid, since the middle of a pixel may lie outside a thin triangle, where the weight is far above 1.
    @location(0) @interpolate(perspective, centroid) weight: f32,
}

@vertex
fn shade_vertex(vertex: UnwrappedVertex) -> ShadePoint {
    lighting = globals.lighting;
    let corner = unwrapped_corner(vertex);
    return ShadePoint(projected(corner.position), corner.local.z * (1.0 - fog(corner.position).a));
}

@fragment
fn shade_fragment(point: ShadePoint) -> @location(0) vec4f {
    let kept = 1.0 - OCCLUSION * point.weight * point.weight;
    return vec4f(0.0, 0.0, 0.0, 1.0 - select(kept, kept * kept, is_high_quality));
}
