// Water, gel and jelly at high quality: bodies that bend, absorb and scatter the light that passes through them.

// What was drawn before this layer of bodies, the depth of what is solid, and the layer's thickness in blocks.
@group(0) @binding(5) var backdrop: texture_2d<f32>;
@group(0) @binding(6) var solid_depth: texture_2d<f32>;
@group(0) @binding(7) var thickness_map: texture_2d<f32>;

// As in `src/scene/camera.rs`.
const NEAR_PLANE = 0.03;
const REFRACTIVE_INDEX = 1.33;
// A body counts as at least this thick, which also serves for a surface that is not closed.
const THINNEST = 0.05;
// How far a liquid's texture tilts its surface, for each unit of brightness between two texels.
const RIPPLE = 1.6;
// The share of the key light that a body gathers on its far side.
const LENS = 0.9;
// The share of light that a wet surface mirrors straight back.
const MIRROR_HEAD_ON = 0.012;
// The powers of its hue that a thin liquid scatters. Red is lost soonest, so shallow water is turquoise.
const SHALLOWS = vec3f(0.9, 0.42, 0.7);
const TEXEL = 0.0625;
// The slime's faces are rounded from this share of the way to their edges.
const BEVEL = 0.62;
// A liquid's voxels are rounded from this far from the middle of a face, in cells.
const VOXEL_BEVEL = 0.26;

fn view_depth(position: vec3f) -> f32 {
    return projected(position).w;
}

fn depth_of_solids(pixel: vec2f) -> f32 {
    return NEAR_PLANE / max(textureLoad(solid_depth, vec2i(pixel), 0).r, 1e-5);
}

struct ThicknessPoint {
    @builtin(position) clip: vec4f,
    // The view depth, and the one from which the thickness is measured.
    @location(0) depths: vec2f,
}

fn thickness_point(corner: Corner) -> ThicknessPoint {
    let clip = projected(corner.position);
    return ThicknessPoint(clip, vec2f(clip.w, item.depth));
}

@vertex
fn unwrapped_thickness_vertex(vertex: UnwrappedVertex) -> ThicknessPoint {
    return thickness_point(unwrapped_corner(vertex));
}

@vertex
fn smooth_thickness_vertex(vertex: SmoothVertex) -> ThicknessPoint {
    return thickness_point(smooth_corner(vertex));
}

@vertex
fn quad_thickness_vertex(vertex: QuadVertex) -> ThicknessPoint {
    return thickness_point(quad_corner(vertex));
}

// Summed over a closed surface, this is the length of the eye's ray inside it, up to the first solid.
@fragment
fn thickness_fragment(point: ThicknessPoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let depth = min(point.depths.x, depth_of_solids(point.clip.xy)) - point.depths.y;
    return vec4f(select(depth, -depth, is_front));
}

// What a body lets through to its shadow. Where it faces the sun it is a lens, and gathers light from its rim.
@fragment
fn tint_fragment(point: HighPoint) -> @location(0) vec4f {
    lighting = lighting_at(point);
    let normal = normalize(point.normal);
    let texel = texel(point, normal);
    let hue = sqrt(item.colour / max(brightest(item.colour), 1e-3));
    var passed = hue * 1.25;
    if paint == JELLY {
        let across = abs(across_face(point.local.xy));
        passed = hue * hue * mix(0.85, 0.3, smoothstep(0.45, 1.0, max(across.x, across.y)));
    } else if paint == TINTED {
        passed = hue * hue * 0.7;
    } else if is_voxel {
        passed *= 0.5 + 0.5 * brightest(texel.rgb);
    } else {
        passed *= mix(0.35, 1.15, smoothstep(0.2, 1.0, dot(normal, lighting.key_direction)));
    }
    passed *= select(1.0 - smoothstep(0.92, 1.0, texel.a), 1.0, paint == TINTED);
    let cover = min(4.0 * texel.a, 1.0) * select(1.0, point.local.z, paint == JELLY);
    return vec4f(mix(vec3f(1.0), passed, cover) / TINT_RANGE, 1.0);
}

// The tilt of a liquid's surface: the slope of its texture's brightness, so that the ripples move as the texture does.
fn ripple(position: vec3f, normal: vec3f) -> vec3f {
    let uv = along_axis(position, normal);
    let at = select(uv, (floor(uv / TEXEL) + 0.5) * TEXEL, is_voxel);
    let here = textureSampleLevel(top_texture, top_sampler, at, 0.0).g;
    let slope = here - vec2f(
        textureSampleLevel(top_texture, top_sampler, at + vec2f(TEXEL, 0.0), 0.0).g,
        textureSampleLevel(top_texture, top_sampler, at + vec2f(0.0, TEXEL), 0.0).g,
    );
    let upright = select(vec3f(slope.x, -slope.y, 0.0), vec3f(0.0, -slope.y, slope.x), abs(normal.x) > abs(normal.z));
    let tilt = select(upright, vec3f(slope.x, 0.0, slope.y), is_level(normal));
    return tilt * RIPPLE * select(0.3, 0.7, is_voxel);
}

fn flowing_ripple(point: HighPoint, normal: vec3f) -> vec3f {
    if !is_flowing {
        return ripple(point.position, normal);
    }
    let drift = drift(point.position, point.flow.xyz);
    return mix(ripple(drift.first, normal), ripple(drift.second, normal), drift.blend);
}

// Rounds the outer edges of voxels. Being flat, their faces would have no rim, and would all glint at once or not at all.
fn rounded(point: HighPoint, world_normal: vec3f) -> vec3f {
    let normal = round(normalize((vec4f(world_normal, 0.0) * item.placement).xyz));
    let cell = floor(point.local - normal * 0.5) + 0.5;
    let u = abs(normal.zxy) * (point.local - cell);
    let v = abs(normal.yzx) * (point.local - cell);
    let near = smoothstep(vec2f(VOXEL_BEVEL), vec2f(0.55), vec2f(length(u), length(v)));
    let lean = sign(u) * near.x * (1.0 - is_solid(cell + sign(u))) + sign(v) * near.y * (1.0 - is_solid(cell + sign(v)));
    // An edge that is finer than a pixel would only twinkle.
    let cells_to_a_pixel = length(fwidth(point.local));
    return placed_normal(normal + lean * 1.5 * (1.0 - smoothstep(0.3, 0.8, cells_to_a_pixel)));
}

// Rounds a face of the slime towards its edges, which is where jelly catches the light.
fn bevelled(point: HighPoint, normal: vec3f) -> vec3f {
    let across = across_face(point.local.xy);
    let lean = sign(across) * smoothstep(vec2f(BEVEL), vec2f(1.15), abs(across)) + 0.14 * across;
    let dx = dpdx(point.uv);
    let dy = dpdy(point.uv);
    let handedness = sign(dx.x * dy.y - dx.y * dy.x);
    let u = (dpdx(point.position) * dy.y - dpdy(point.position) * dx.y) * handedness;
    let v = (dpdy(point.position) * dx.x - dpdx(point.position) * dy.x) * handedness;
    return normalize(normal + 1.3 * (u / (length(u) + 1e-20) * lean.x + v / (length(v) + 1e-20) * lean.y));
}

// The pixel that is seen through a point, once the ray has been bent and has gone on for `travel` blocks.
fn refracted_pixel(point: HighPoint, to_eye: vec3f, normal: vec3f, travel: f32) -> vec2f {
    let aside = (refract(-to_eye, normal, 1.0 / REFRACTIVE_INDEX) + to_eye) * travel * globals.refraction;
    let here = projected(point.position);
    let there = projected(point.position + aside);
    let shift = (there.xy / max(there.w, NEAR_PLANE) - here.xy / here.w) * vec2f(0.5, -0.5) * globals.size;
    let limited = shift * inverseSqrt(1.0 + dot(shift, shift) / (globals.longest_shift * globals.longest_shift));
    let pixel = clamp(point.clip.xy + limited, vec2f(0.5), globals.size - 0.5);
    // What stands before the body cannot be seen through it.
    return select(pixel, point.clip.xy, depth_of_solids(pixel) < here.w - 0.02);
}

struct Medium {
    // The share of each colour that comes through from behind.
    passed: vec3f,
    // The light that the body itself sends to the eye.
    scattered: vec3f,
}

fn liquid(texel: vec4f, light: vec3f, thickness: f32) -> Medium {
    let albedo = albedo(texel);
    let hue = max(albedo / max(brightest(albedo), 1e-3), vec3f(1e-3));
    // A texture that is nearly opaque is a milky liquid, and one that is opaque hides all.
    let opaque = smoothstep(0.92, 1.0, texel.a);
    let milkiness = mix(1.0 - exp(-(0.2 + 0.5 * thickness) * texel.a * texel.a), 1.0, opaque);
    let passed = pow(hue, vec3f((0.5 + 0.75 * thickness) * texel.a)) * (1.0 - milkiness);
    // Light that has gone only a little way in comes back pale and bright.
    let depth = max(1.0 - exp(-0.9 * thickness), opaque);
    let scattered = pow(hue, mix(SHALLOWS, vec3f(1.0), depth)) * brightest(albedo) * mix(2.9, 1.0, depth);
    return Medium(passed, scattered * mix(light, vec3f(EMBER.y), item.emission) * milkiness);
}

fn jelly(texel: vec4f, light: vec3f, thickness: f32, rim: f32) -> Medium {
    let albedo = albedo(texel);
    let hue = albedo / max(brightest(albedo), 1e-3);
    let body = 1.0 - exp(-(0.12 + 1.5 * thickness * mix(0.3, 1.0, globals.refraction)) * texel.a);
    let milkiness = mix(max(body, rim * min(2.0 * texel.a, 1.0)), 1.0, smoothstep(0.62, 1.0, texel.a));
    let passed = pow(max(hue, vec3f(1e-3)), vec3f((0.15 + 0.9 * thickness) * texel.a)) * (1.0 - milkiness);
    let glow = mix(albedo * 1.25, sqrt(albedo) * 1.25, 0.7 * rim);
    return Medium(passed, mix(glow, albedo, smoothstep(0.85, 1.0, texel.a)) * light * milkiness);
}

@fragment
fn body_fragment(point: HighPoint) -> @location(0) vec4f {
    lighting = lighting_at(point);
    let flat_normal = normalize(point.normal);
    let texel = texel(point, flat_normal);
    let to_eye = normalize(lighting.eye - point.position);
    let thickness = clamp(textureLoad(thickness_map, vec2i(point.clip.xy), 0).r, THINNEST, 4.0);
    let lights = light_on(point.position, flat_normal);
    let key_share = key_share(point.position, flat_normal);
    // A body gathers the sun's light like a lens, and is bright again on its far side.
    let gathered = lighting.key_colour * LENS * smoothstep(0.35, 1.0, -dot(flat_normal, lighting.key_direction));
    let light = (lights.fill + (lights.key + gathered) * key_share) * openness(point, flat_normal);

    var normal: vec3f;
    var medium: Medium;
    var travel: f32;
    var opacity = item.opacity;
    if paint == JELLY {
        normal = bevelled(point, flat_normal);
        let across = abs(across_face(point.local.xy));
        medium = jelly(texel, light, thickness, 0.75 * smoothstep(0.78, 1.0, max(across.x, across.y)));
        travel = min(thickness, 0.5);
        opacity *= point.local.z;
    } else if paint == TINTED {
        normal = flat_normal;
        medium = jelly(texel * TINTED_ALPHA, light, thickness + 0.25, 0.6 * smoothstep(0.4, 1.0, 1.0 - dot(normal, to_eye)));
        travel = min(thickness, 0.3);
    } else {
        normal = flat_normal;
        if is_voxel {
            normal = rounded(point, flat_normal);
        }
        normal = normalize(normal + flowing_ripple(point, flat_normal));
        medium = liquid(texel, light, thickness);
        travel = min(thickness, 0.6) + 0.45 * clamp(depth_of_solids(point.clip.xy) - view_depth(point.position), 0.0, 2.0);
    }
    if least_alpha > 0.0 && texel.a < least_alpha {
        discard;
    }
    let mirrored = reflect(-to_eye, normal);
    let wetness = min(4.0 * texel.a, 1.0);
    let mirror = (MIRROR_HEAD_ON + fresnel(normal, to_eye)) * wetness;
    let own = mix(medium.scattered, surroundings(mirrored), mirror) + glints(point.position, mirrored, key_share) * wetness;
    let passed = medium.passed * (1.0 - mirror);

    // Blending lets one share through for all three colours, and from straight behind. The difference between that
    // and what is really seen comes from the backdrop. So bodies that overlap within a layer still blend soundly.
    let blended = min(passed.r, min(passed.g, passed.b));
    let straight = textureLoad(backdrop, vec2i(point.clip.xy), 0);
    let bent = textureSampleLevel(backdrop, smooth_sampler, refracted_pixel(point, to_eye, normal, travel) / globals.size, 0.0);
    // Where nothing is behind it, the body is coloured as if by daylight.
    let daylight = (passed - blended) * (1.0 - bent.a) * 0.6 * light;
    let surface = fogged(vec4f(own + daylight, 1.0 - blended), point.position);
    let through = mix(passed, vec3f(blended), fog(point.position).a);
    return (surface + vec4f(through, blended) * bent - blended * straight) * opacity;
}
