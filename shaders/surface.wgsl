// Textured surfaces: characters by their own coordinates, and blocks and liquids by position.

// How a pipeline finds its texture coordinates.
const UNWRAPPED = 0u;
const BLOCK = 1u;
const TRIPLANAR = 2u;
const GROUND = 3u;
const PLANT = 4u;
override mapping: u32;
// Texels whose alpha is outside this range are left to another pass.
override least_alpha: f32;
override most_alpha: f32;
override is_blended: bool;
// Filtered texel edges and soft shadows. A software adapter pays for every sample in the code, even on a branch
// that is not taken, so this cannot be a uniform.
override is_high_quality: bool;

@group(1) @binding(0) var occluders: texture_2d<u32>;
@group(2) @binding(0) var top_texture: texture_2d<f32>;
@group(2) @binding(1) var top_sampler: sampler;
@group(3) @binding(0) var side_texture: texture_2d<f32>;
@group(3) @binding(1) var side_sampler: sampler;

const OCCLUDER_WIDTH = 2048u;
const OCCLUSION = 0.38;
const SUNLIT = vec3f(1.06, 1.04, 0.98);
const SHADED = vec3f(0.66, 0.70, 0.80);
// The game's face shading already darkens what is turned from the sun, so that counts as partly lit.
const TURNED_AWAY = 0.55;
// The lawn is a little darker than its texture, so that a green slime stands out on it.
const LAWN = vec3f(0.93, 0.89, 0.93);
const GLOW_COLOUR = vec3f(0.55, 0.26, 0.05);
const GLOW_REACH = 4.0;

struct Point {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The texture coordinates and the opacity, or for a surface textured by position, the place in its grid.
    // At the centroid, so that a pixel on an edge never reads beyond its picture.
    @location(2) @interpolate(perspective, centroid) local: vec3f,
}

fn place(position: vec3f, normal: vec3f, local: vec3f) -> Point {
    let world = item.placement * vec4f(position, 1.0);
    return Point(globals.clip_from_world * world, world.xyz, normal, local);
}

@vertex
fn unwrapped_vertex(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) motion: vec4f,
) -> Point {
    return place(position - motion.xyz * globals.lag, normal, vec3f(uv, motion.w));
}

// A placement may turn and stretch its axes, but not shear them.
fn placed_normal(normal: vec3f) -> vec3f {
    let axes = mat3x3f(item.placement[0].xyz, item.placement[1].xyz, item.placement[2].xyz);
    return normalize(axes * (normal / vec3f(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]))));
}

@vertex
fn surface_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Point {
    return place(position, placed_normal(normal), position);
}

// Expands one corner of a packed quad. The packing is described in `src/mesh/quad.rs`.
@vertex
fn quad_vertex(@builtin(vertex_index) index: u32, @location(0) quad: vec2u) -> Point {
    let cell = vec3f((vec3u(quad.x) >> vec3u(0u, 10u, 20u)) & vec3u(1023u));
    let size = vec3f((vec3u(quad.y) >> vec3u(0u, 9u, 18u)) & vec3u(511u)) + 1.0;
    let axis = vec3f(vec3u(quad.y >> 28u) == vec3u(0u, 1u, 2u));
    let is_far_side = ((quad.y >> 27u) & 1u) == 1u;
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    let wound = select(corner.yx, corner, is_far_side);
    let position = cell + size * (axis * f32(is_far_side) + axis.zxy * wound.x + axis.yzx * wound.y);
    return place(position, placed_normal(select(-axis, axis, is_far_side)), position);
}

// Crisp texels with smooth edges: the filter only blends within one pixel of a texel's border.
fn texel(picture: texture_2d<f32>, picture_sampler: sampler, uv: vec2f, dx: vec2f, dy: vec2f) -> vec4f {
    if !is_high_quality {
        return textureSample(picture, picture_sampler, uv);
    }
    let size = vec2f(textureDimensions(picture));
    let border = round(uv * size);
    let pixel = clamp((abs(dx) + abs(dy)) * size, vec2f(1e-4), vec2f(1.0));
    let sharp = border + clamp((uv * size - border) / pixel, vec2f(-0.5), vec2f(0.5));
    return textureSampleGrad(picture, picture_sampler, sharp / size, dx, dy);
}

fn on_side(position: vec3f, faces_x: bool) -> vec2f {
    return vec2f(select(position.x, position.z, faces_x), -position.y);
}

fn albedo(point: Point, normal: vec3f) -> vec4f {
    if mapping == UNWRAPPED || mapping == PLANT {
        return texel(top_texture, top_sampler, point.local.xy, dpdx(point.local.xy), dpdy(point.local.xy));
    }
    let at = point.position;
    let dx = dpdx(at);
    let dy = dpdy(at);
    if mapping == GROUND {
        return texel(top_texture, top_sampler, at.xz, dx.xz, dy.xz);
    }
    if mapping == BLOCK {
        let faces_x = abs(normal.x) > 0.5;
        let side = texel(side_texture, side_sampler, on_side(at, faces_x), on_side(dx, faces_x), on_side(dy, faces_x));
        return select(side, texel(top_texture, top_sampler, at.xz, dx.xz, dy.xz), abs(normal.y) > 0.5);
    }
    // A narrow blend, since pixel art turns to mud in a wide one.
    let weights = pow(abs(normal) + 1e-3, vec3f(12.0));
    let underside = texel(side_texture, side_sampler, at.xz, dx.xz, dy.xz);
    let level = select(texel(top_texture, top_sampler, at.xz, dx.xz, dy.xz), underside, normal.y < 0.0);
    let x = texel(side_texture, side_sampler, on_side(at, true), on_side(dx, true), on_side(dy, true));
    let z = texel(side_texture, side_sampler, on_side(at, false), on_side(dx, false), on_side(dy, false));
    return (x * weights.x + level * weights.y + z * weights.z) / (weights.x + weights.y + weights.z);
}

fn is_solid(at: vec3f) -> f32 {
    if any(at < vec3f(0.0)) || any(at >= vec3f(item.grid)) {
        return 0.0;
    }
    let cell = vec3u(at);
    let word = (cell.z * item.grid.y + cell.y) * item.row_words + cell.x / 32u;
    let bits = textureLoad(occluders, vec2u(word % OCCLUDER_WIDTH, word / OCCLUDER_WIDTH), 0).x;
    return f32((bits >> (cell.x % 32u)) & 1u);
}

// How hemmed in a point of a voxel face is, by the three cells around the nearest corner in front of it.
fn occlusion(local: vec3f, normal: vec3f) -> f32 {
    let front = floor(local + normal * 0.5) + 0.5;
    let u = abs(normal.zxy) * (local - front);
    let v = abs(normal.yzx) * (local - front);
    let near = smoothstep(vec2f(0.0), vec2f(0.7), vec2f(length(u), length(v)));
    let sides = vec2f(is_solid(front + sign(u)), is_solid(front + sign(v))) * near;
    let corner = is_solid(front + sign(u) + sign(v)) * near.x * near.y / 0.8;
    return max(sides.x + sides.y - sides.x * sides.y, corner);
}

fn sun_reaches(position: vec3f, normal: vec3f) -> f32 {
    if globals.has_shadows == 0u {
        return 1.0;
    }
    let lifted = position + (normal * 2.0 + globals.sun) * globals.shadow_texel;
    let clip = (globals.shadow_from_world * vec4f(lifted, 1.0)).xyz;
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
    var light = 0.0;
    if !is_high_quality {
        light = textureSampleCompareLevel(shadow_map, shadow_sampler, uv, clip.z);
    } else {
        let step = 0.6 / vec2f(textureDimensions(shadow_map));
        light += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step, clip.z);
        light += textureSampleCompareLevel(shadow_map, shadow_sampler, uv - step, clip.z);
        light += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step * vec2f(1.0, -1.0), clip.z);
        light += textureSampleCompareLevel(shadow_map, shadow_sampler, uv - step * vec2f(1.0, -1.0), clip.z);
        light /= 4.0;
    }
    return mix(light, 1.0, smoothstep(0.85, 1.0, max(abs(clip.x), abs(clip.y))));
}

// The game's fixed lighting: a factor for each face of a block, and two lights for characters.
fn face_shade(normal: vec3f) -> f32 {
    if mapping == UNWRAPPED {
        let first = max(dot(normal, normalize(vec3f(0.2, 1.0, -0.7))), 0.0);
        let second = max(dot(normal, normalize(vec3f(-0.2, 1.0, 0.7))), 0.0);
        return min(0.4 + 0.6 * (first + second), 1.0);
    }
    return dot(normal * normal, vec3f(0.6, select(0.5, 1.0, normal.y > 0.0), 0.8));
}

fn glow_light(position: vec3f, normal: vec3f) -> f32 {
    var light = 0.0;
    for (var index = 0u; index < globals.glow_count; index++) {
        let way = globals.glows[index].xyz - position;
        let fade = max(1.0 - length(way) / GLOW_REACH, 0.0);
        light += fade * (0.3 + 0.7 * max(dot(normal, way) / (length(way) + 1e-3), 0.0));
    }
    return light;
}

fn lighting(point: Point, normal: vec3f, sun: f32) -> vec3f {
    let facing = smoothstep(0.0, 0.2, dot(normal, globals.sun));
    // Daylight bounces, so no face is as dark as the game's own factor makes it.
    var light = mix(SHADED, SUNLIT, mix(TURNED_AWAY, sun, facing)) * mix(face_shade(normal), 1.0, 0.3);
    light = mix(light + GLOW_COLOUR * glow_light(point.position, normal), vec3f(0.85 + 0.25 * face_shade(normal)), item.glow);
    if (mapping == BLOCK || mapping == GROUND) && item.row_words != 0u {
        light *= 1.0 - OCCLUSION * (1.0 - 0.5 * item.glow) * occlusion(point.local, normalize((vec4f(normal, 0.0) * item.placement).xyz));
    }
    if mapping == TRIPLANAR && item.gloss == 0.0 {
        // A matt surface has no glint to show its form, so it darkens as it turns from the eye and from the sun.
        let turned = max(dot(normal, normalize(globals.eye - point.position)), 0.0) + dot(normal, globals.sun);
        light *= 0.76 + 0.22 * turned;
    }
    if mapping == GROUND {
        light *= LAWN;
    }
    if mapping == GROUND && globals.has_patches != 0u {
        light *= mix(vec3f(0.90, 0.93, 0.97), vec3f(1.10, 1.04, 0.96), smooth_noise(floor(point.position.xz) / 5.0));
    }
    return light;
}

// The wet look of slime and of smooth liquids: a glint of sun, and the sky at a glancing angle.
fn shine(position: vec3f, normal: vec3f, sun: f32) -> f32 {
    let to_eye = normalize(globals.eye - position);
    let glint = pow(max(dot(normal, normalize(to_eye + globals.sun)), 0.0), 60.0);
    return item.gloss * (0.45 * glint * sun + 0.2 * pow(1.0 - min(abs(dot(normal, to_eye)), 1.0), 3.0));
}

@fragment
fn surface_fragment(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let normal = normalize(point.normal) * select(-1.0, 1.0, is_front || mapping == PLANT);
    var colour = albedo(point, normal);
    if mapping == UNWRAPPED {
        colour *= point.local.z;
    }
    if least_alpha > 0.0 && (colour.a < least_alpha || colour.a > most_alpha) {
        discard;
    }
    if !is_blended {
        colour = vec4f(colour.rgb / max(colour.a, 1e-3), 1.0);
    }
    let sun = sun_reaches(point.position, normal);
    colour = vec4f(colour.rgb * lighting(point, normal, sun), colour.a);
    if mapping == UNWRAPPED || mapping == TRIPLANAR {
        colour = mix(colour, vec4f(1.0), shine(point.position, normal, sun) * min(2.0 * colour.a, 1.0));
    }
    return output(fogged(colour, point.position));
}

// Only the depth of an unwrapped surface's solid texels, for its shadow.
@fragment
fn cutout_fragment(point: Point) {
    if textureSampleLevel(top_texture, top_sampler, point.local.xy, 0.0).a * point.local.z < least_alpha {
        discard;
    }
}

@fragment
fn depth_fragment() -> @location(0) vec4f {
    return vec4f(0.0);
}
