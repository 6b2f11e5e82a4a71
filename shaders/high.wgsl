// Textured surfaces at high quality: lit for each pixel, in linear light with alpha multiplied in.

@group(0) @binding(3) var tint_map: texture_2d<f32>;
@group(0) @binding(4) var smooth_sampler: sampler;

// A tint map holds half of what it lets through, so that a lens may brighten what lies under it.
const TINT_RANGE = 2.0;
// The radius over which the edge of a shadow is softened, in its texels.
const SHADOW_BLUR = 1.1;
// Cloth looks for shadows from this far out on its sunny side, which is more than it is thick.
const CLOTH_THICKNESS = 0.085;
// The share of the key light that comes through cloth.
const CLOTH_TRANSLUCENCY = 1.2;
const CLOTH_SHEEN = 0.4;
// How much brighter than white the darkest and the brightest texels of lava are.
const EMBER = vec2f(0.7, 6.5);
// How much of a liquid's shine a model of jelly has.
const WET_SHEEN = 0.25;
// An axis adds nothing to a texel that could be seen, if it has less than this share of the heaviest one's weight.
const LEAST_AXIS_SHARE = 0.004;

fn high_point(corner: Corner) -> HighPoint {
    var point = lit_point();
    point.clip = projected(corner.position);
    point.position = corner.position;
    point.normal = corner.normal;
    point.local = corner.local;
    point.uv = corner.local.xy;
    return point;
}

@vertex
fn unwrapped_vertex(vertex: UnwrappedVertex) -> HighPoint {
    return high_point(unwrapped_corner(vertex));
}

@vertex
fn smooth_vertex(vertex: SmoothVertex) -> HighPoint {
    return high_point(smooth_corner(vertex));
}

@vertex
fn quad_vertex(vertex: QuadVertex) -> HighPoint {
    return high_point(quad_corner(vertex));
}

@vertex
fn flowing_smooth_vertex(vertex: SmoothVertex, @location(2) flow: vec4f) -> HighPoint {
    var point = high_point(smooth_corner(vertex));
    point.flow = flow;
    return point;
}

@vertex
fn flowing_quad_vertex(vertex: QuadVertex, @location(2) flow: vec4f) -> HighPoint {
    var point = high_point(quad_corner(vertex));
    point.flow = flow;
    return point;
}

// Crisp texels with smooth edges: the filter only blends within one pixel of a texel's border.
fn crisp_uv(uv: vec2f, size: vec2f, dx: vec2f, dy: vec2f) -> vec2f {
    let border = round(uv * size);
    let pixel = clamp((abs(dx) + abs(dy)) * size, vec2f(1e-4), vec2f(1.0));
    return (border + clamp((uv * size - border) / pixel, vec2f(-0.5), vec2f(0.5))) / size;
}

fn crisp(picture: texture_2d<f32>, picture_sampler: sampler, uv: vec2f, dx: vec2f, dy: vec2f) -> vec4f {
    return textureSampleGrad(picture, picture_sampler, crisp_uv(uv, vec2f(textureDimensions(picture)), dx, dy), dx, dy);
}

fn texel_along(axis: vec3f, is_top: bool, at: vec3f, dx: vec3f, dy: vec3f) -> vec4f {
    let uv = along_axis(at, axis);
    if paint == LIQUID || is_top {
        return crisp(top_texture, top_sampler, uv, along_axis(dx, axis), along_axis(dy, axis));
    }
    return crisp(side_texture, side_sampler, uv, along_axis(dx, axis), along_axis(dy, axis));
}

fn texel(point: HighPoint, normal: vec3f) -> vec4f {
    // A model's sampler knows whether its picture is pixel art.
    if paint == WET || paint == TINTED {
        return textureSampleGrad(top_texture, top_sampler, point.local.xy, dpdx(point.uv), dpdy(point.uv));
    }
    if !is_textured_by_position() {
        return crisp(top_texture, top_sampler, point.local.xy, dpdx(point.uv), dpdy(point.uv));
    }
    let dx = dpdx(point.position);
    let dy = dpdy(point.position);
    if !is_flowing {
        return texel_at(point.position, normal, dx, dy);
    }
    let drift = drift(point.position, point.flow.xyz);
    let both = mix(texel_at(drift.first, normal, dx, dy), texel_at(drift.second, normal, dx, dy), drift.blend);
    return foamed(both, point.flow.w, drift, normal);
}

// The texel at a position. `dx` and `dy` lead to the positions at the next pixels.
fn texel_at(at: vec3f, normal: vec3f, dx: vec3f, dy: vec3f) -> vec4f {
    if is_voxel {
        return texel_along(normal, is_level(normal), at, dx, dy);
    }
    // A narrow blend, since pixel art turns to mud in a wide one.
    var weights = pow(abs(normal) + 1e-3, vec3f(12.0));
    let least = LEAST_AXIS_SHARE * brightest(weights);
    var sum = vec4f(0.0);
    var total = 0.0;
    var axis_count = 0;
    // From the heaviest axis down, since most points need only one. Software cannot skip a branch, but it can end a loop.
    loop {
        let weight = brightest(weights);
        let upright = select(vec3f(0.0, 0.0, 1.0), vec3f(1.0, 0.0, 0.0), weights.x == weight);
        let axis = select(upright, vec3f(0.0, 1.0, 0.0), weights.y == weight);
        sum += weight * texel_along(axis, axis.y * normal.y > 0.0, at, dx, dy);
        total += weight;
        axis_count++;
        weights *= 1.0 - axis;
        continuing {
            break if axis_count == 3 || brightest(weights) < least;
        }
    }
    return sum / total;
}

// A texel's linear colour, with its alpha divided out. The curve is within half a level in 255 of `decode`, and takes
// software a tenth of the time.
fn albedo(texel: vec4f) -> vec3f {
    let shown = saturate(texel.rgb * (1.0 / max(texel.a, 1e-3)));
    return shown * shown * (0.372 + 0.8996 * sqrt(shown) - 0.2716 * shown);
}

// The share of the key light that reaches a point.
fn key_share(position: vec3f, normal: vec3f) -> vec3f {
    var lift = normal * (SHADOW_BLUR + 1.3) * lighting.shadow_texel;
    if paint == CLOTH && dot(normal, lighting.key_direction) < 0.0 {
        lift = -lift - normal * CLOTH_THICKNESS;
    }
    let place = in_shadow_map(position + lift);
    let outward = abs(2.0 * place.xy - 1.0);
    let beyond = smoothstep(0.85, 1.0, max(outward.x, outward.y));
    // The maps are too large for a cache, so lookups whose results are known all go to the same few texels.
    let at = select(place, vec3f(0.0), beyond == 1.0);
    let step = SHADOW_BLUR / vec2f(textureDimensions(shadow_map)) * vec2f(0.92, 0.38);
    let turned = vec2f(-step.y, step.x);
    var share = vec3f(0.25) * (textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy + step, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy - step, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy + turned, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, at.xy - turned, at.z));
    // What casts a tint would otherwise be tinted by itself.
    if paint != CORE && paint != JELLY && paint != LIQUID && paint != GLASS && paint != TINTED {
        let is_tinted = all(at.xy > lighting.tinted.xy) && all(at.xy < lighting.tinted.zw);
        let tint = textureSampleLevel(tint_map, smooth_sampler, select(lighting.tinted.xy, at.xy, is_tinted), 0.0).rgb;
        share *= select(vec3f(1.0), TINT_RANGE * tint, is_tinted);
    }
    return mix(share, vec3f(1.0), beyond);
}

// The sun through cloth. A dye lets more through than it throws back, so even a dark lining glows in its own hue.
fn shining_through(albedo: vec3f, normal: vec3f, to_eye: vec3f) -> vec3f {
    let dye = albedo * inverseSqrt(max(brightest(albedo), 1e-3));
    let straight = max(-dot(to_eye, lighting.key_direction), 0.0);
    let behind = smoothstep(0.0, 0.8, -dot(normal, lighting.key_direction));
    return dye * lighting.key_colour * (CLOTH_TRANSLUCENCY * behind * (1.0 + straight * straight));
}

// Threads catch the light where the cloth turns from the eye, which outlines the crest of each fold.
fn sheen(albedo: vec3f, normal: vec3f, to_eye: vec3f) -> vec3f {
    return sqrt(albedo) * CLOTH_SHEEN * smoothstep(0.45, 1.0, 1.0 - dot(normal, to_eye));
}

// What a wet surface mirrors of the sky and the ground.
fn surroundings(direction: vec3f) -> vec3f {
    let ground = (lighting.ambient + lighting.key_colour) * vec3f(0.2, 0.34, 0.24);
    return mix(ground, 1.35 * air(direction), smoothstep(-0.7, -0.05, direction.y));
}

fn glint_of(glow: Glow, position: vec3f, mirrored: vec3f) -> vec3f {
    // A pond is level all over, so a broad glint would cover the whole of it.
    let is_pond = paint == LIQUID && !is_voxel;
    let way = glow.position - position;
    let apart = length(way) + 1e-3;
    let glint = pow(max(dot(mirrored, way) / apart, 1e-4), select(30.0, 160.0, is_pond)) * select(1.0, 0.12, is_pond);
    return glow.colour * (glint / (1.0 + 0.5 * apart));
}

// The images of the sun and of any glows in a wet surface.
fn glints(position: vec3f, mirrored: vec3f, key_share: vec3f) -> vec3f {
    let towards = max(dot(mirrored, lighting.key_direction), 1e-4);
    var light = lighting.key_colour * key_share * (7.0 * pow(towards, 70.0) + 0.25 * pow(towards, 8.0));
    if glow_count > 0u {
        light += glint_of(lighting.glows[0], position, mirrored) + glint_of(lighting.glows[1], position, mirrored);
    }
    if glow_count > 2u {
        light += glint_of(lighting.glows[2], position, mirrored) + glint_of(lighting.glows[3], position, mirrored);
    }
    if glow_count > 4u {
        light += glint_of(lighting.glows[4], position, mirrored) + glint_of(lighting.glows[5], position, mirrored);
    }
    return light;
}

// What a surface mirrors at a glancing angle: Schlick's approximation, with a wider rim than water really has.
fn fresnel(normal: vec3f, to_eye: vec3f) -> f32 {
    let glancing = 1.0 - clamp(dot(normal, to_eye), 0.0, 1.0);
    return 0.85 * pow(max(glancing, 1e-4), 4.0);
}

// The fog's share is squared, since it is given for the eye and mixed in linear light.
fn fogged(colour: vec4f, position: vec3f) -> vec4f {
    let fog = fog(position);
    return vec4f(mix(colour.rgb, fog.rgb * colour.a, fog.a * (0.3 + 0.7 * fog.a)), colour.a);
}

fn openness(point: HighPoint, normal: vec3f) -> f32 {
    var kept = 1.0;
    if is_voxel {
        kept = voxel_openness(point.local, normal);
    }
    if paint == CLOTH {
        kept = point.local.z;
    }
    if paint == MASONRY {
        kept = 1.0 - OCCLUSION * (1.0 - point.local.z);
    }
    return kept * kept;
}

@fragment
fn surface_fragment(point: HighPoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    lighting = lighting_at(point);
    let normal = normalize(point.normal) * select(-1.0, 1.0, is_front || paint == PLANT);
    let texel = texel(point, normal);
    let openness = openness(point, normal);
    if least_alpha > 0.0 && texel.a < least_alpha {
        discard;
    }
    var albedo = albedo(texel);
    if paint == GROUND {
        albedo *= lawn(floor(point.position.xz), 1.0);
    }
    let light = light_on(point.position, normal);
    let key_share = key_share(point.position, normal);
    var colour = vec4f(albedo * (light.fill + light.key * key_share), 1.0);
    let to_eye = normalize(lighting.eye - point.position);
    if paint == CLOTH {
        // Some light comes through even in a shadow, from the bright sky around the sun.
        let through = shining_through(albedo, normal, to_eye) * mix(vec3f(0.25), vec3f(1.0), key_share);
        colour += vec4f(through + sheen(albedo, normal, to_eye) * (light.fill + light.key * key_share), 0.0);
    }
    if paint == WET {
        let mirrored = reflect(-to_eye, normal);
        let wetness = WET_SHEEN * point.local.z;
        // Light goes a little way into jelly, and comes out again in its colour.
        let inner = albedo * lighting.ambient * (point.local.z - 1.0) * 0.2;
        let mirror = wetness * (0.02 + fresnel(normal, to_eye));
        colour = vec4f(mix(colour.rgb + inner, surroundings(mirrored), mirror) + 0.5 * wetness * glints(point.position, mirrored, key_share), 1.0);
    }
    if paint == LIQUID {
        let heat = mix(EMBER.x, EMBER.y, albedo.g) * (0.55 + 0.45 * face_shade(normal));
        let wet = colour.rgb + 0.3 * glints(point.position, reflect(-to_eye, normal), key_share);
        colour = vec4f(mix(wet, albedo * heat, item.emission), 1.0);
    }
    colour = vec4f(colour.rgb * openness, 1.0);
    if is_translucent {
        colour *= texel.a;
    }
    if paint == GLASS && is_translucent {
        // Thin as it is, a pane adds much light to what is dark in linear terms, so its own colour is held back.
        let mirror = 0.3 * fresnel(normal, to_eye) * (1.0 - texel.a);
        colour = colour * mix(0.08, 1.0, texel.a) + vec4f(surroundings(reflect(-to_eye, normal)), 1.0) * mirror;
    }
    return faded(fogged(colour, point.position));
}
