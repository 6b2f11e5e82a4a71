// Textured surfaces at low quality. All light is worked out at the vertices and made ready for the display there, so
// a pixel costs one texel, one shadow lookup and a few products.

// Shadows are coarse, so whatever is small looks for them this many blocks towards the sun, and never shades itself.
const SELF_SHADOW_GAP = 1.3;
// The lawn's patches fade out between these distances from the focus, where its vertices grow too sparse for them.
const PATCH_REACH = vec2f(7.0, 13.0);
// A liquid cannot refract here, so it is drawn clearer than its texture, for its bed to show.
const LIQUID_OPACITY = 0.76;
// How much paler it is drawn.
const LIQUID_PALENESS = vec3f(0.1, 0.55, 0.45);

struct LowPoint {
    @builtin(position) clip: vec4f,
    @location(0) local: vec3f,
    @location(1) in_shadow_map: vec3f,
    // Both have the fog taken out of them.
    @location(2) shaded: vec3f,
    @location(3) sunlit: vec3f,
    // What is added whatever the texture's colour: the fog, and the shine of wet things.
    @location(4) added: vec3f,
    @location(5) position: vec3f,
    @location(6) normal: vec3f,
    @location(7) flow: vec4f,
}

fn shine(corner: Corner) -> vec3f {
    let to_eye = normalize(lighting.eye - corner.position);
    let glint = pow(max(dot(corner.normal, normalize(to_eye + lighting.key_direction)), 1e-4), 40.0);
    let glancing = 1.0 - min(abs(dot(corner.normal, to_eye)), 1.0);
    return (0.5 * glint * lighting.key_colour + 0.3 * glancing * glancing * glancing * lighting.horizon) * (1.0 - item.emission);
}

fn low_point(corner: Corner) -> LowPoint {
    lighting = globals.lighting;
    var lit_normal = corner.normal;
    if paint == LIQUID && is_translucent && !is_voxel {
        // Shading each bump would make it look solid. Its shine shows its form.
        lit_normal = normalize(corner.normal + vec3f(0.0, 1.6, 0.0));
    }
    var light = light_on(corner.position, lit_normal);
    var filter_colour = vec3f(1.0);
    if paint == GROUND {
        let away = distance(corner.position.xz, globals.focus.xz);
        filter_colour = lawn(corner.position.xz, 1.0 - smoothstep(PATCH_REACH.x, PATCH_REACH.y, away));
    }
    if paint == LIQUID {
        light = Light(mix(light.fill, vec3f(0.7 + 0.55 * face_shade(corner.normal)), item.emission), light.key * (1.0 - item.emission));
    }
    let fog = fog(corner.position);
    var kept = 1.0 - fog.a;
    var added = stored(fog.rgb) * fog.a;
    if paint == MASONRY {
        kept *= 1.0 - OCCLUSION * (1.0 - corner.local.z);
    }
    if paint == CLOTH {
        kept *= corner.local.z;
    }
    if paint == JELLY || paint == LIQUID || paint == TINTED {
        added += shine(corner) * kept;
    }
    if paint == WET {
        added += shine(corner) * kept * 0.4 * corner.local.z;
    }
    var lift = corner.normal * 1.5 * lighting.shadow_texel;
    if paint != GROUND && paint != MASONRY && paint != TERRAIN && paint != PLANT {
        lift = lighting.key_direction * SELF_SHADOW_GAP;
    }
    return LowPoint(
        projected(corner.position),
        corner.local,
        in_shadow_map(corner.position + lift),
        encode(light.fill * filter_colour) * kept,
        encode((light.fill + light.key) * filter_colour) * kept,
        added,
        corner.position,
        corner.normal,
        vec4f(0.0),
    );
}

@vertex
fn unwrapped_vertex(vertex: UnwrappedVertex) -> LowPoint {
    var corner = unwrapped_corner(vertex);
    // The middle of a far pane is large and all but unseen, so it shrinks to a point.
    if paint == GLASS && corner.local.z == 0.0 && dot(corner.normal, globals.lighting.eye - corner.position) < -1e-3 {
        corner.position = vec3f(0.0);
    }
    return low_point(corner);
}

@vertex
fn smooth_vertex(vertex: SmoothVertex) -> LowPoint {
    return low_point(smooth_corner(vertex));
}

@vertex
fn quad_vertex(vertex: QuadVertex) -> LowPoint {
    return low_point(quad_corner(vertex));
}

@vertex
fn flowing_smooth_vertex(vertex: SmoothVertex, @location(2) flow: vec4f) -> LowPoint {
    var point = low_point(smooth_corner(vertex));
    point.flow = flow;
    return point;
}

@vertex
fn flowing_quad_vertex(vertex: QuadVertex, @location(2) flow: vec4f) -> LowPoint {
    var point = low_point(quad_corner(vertex));
    point.flow = flow;
    return point;
}

// The mipmap goes by the point's own place, since a flow stretches the texture unevenly.
fn flowing_texel(point: LowPoint) -> vec4f {
    let drift = drift(point.position, point.flow.xyz);
    let dx = along_axis(dpdx(point.position), point.normal);
    let dy = along_axis(dpdy(point.position), point.normal);
    let first = textureSampleGrad(top_texture, top_sampler, along_axis(drift.first, point.normal), dx, dy);
    let second = textureSampleGrad(top_texture, top_sampler, along_axis(drift.second, point.normal), dx, dy);
    return foamed(mix(first, second, drift.blend), point.flow.w, drift, point.normal);
}

fn texel(point: LowPoint) -> vec4f {
    if is_flowing {
        return flowing_texel(point);
    }
    if !is_textured_by_position() {
        return textureSample(top_texture, top_sampler, point.local.xy);
    }
    let uv = along_axis(point.position, point.normal);
    let top = textureSample(top_texture, top_sampler, uv);
    if paint == LIQUID {
        return top;
    }
    let is_top = is_level(point.normal) && (is_voxel || point.normal.y > 0.0);
    return select(textureSample(side_texture, side_sampler, uv), top, is_top);
}

@fragment
fn surface_fragment(point: LowPoint) -> @location(0) vec4f {
    var colour = texel(point);
    if least_alpha > 0.0 && colour.a < least_alpha {
        discard;
    }
    if paint == GROUND || paint == MASONRY {
        colour.a = 1.0;
    } else if !is_translucent {
        colour = vec4f(colour.rgb / max(colour.a, 1e-3), 1.0);
    }
    if paint == JELLY {
        let across = abs(across_face(point.local.xy));
        let rim = smoothstep(0.7, 1.0, max(across.x, across.y)) * 4.0 * colour.a * (1.0 - colour.a);
        colour = mix(colour, vec4f(sqrt(colour.rgb / max(colour.a, 1e-3)) * 1.1, 1.0), 0.6 * rim) * point.local.z;
    }
    if paint == TINTED {
        colour *= TINTED_ALPHA;
    }
    if paint == LIQUID && is_translucent {
        // Texels that are nearly opaque stay as they are, and so stand out as ripples and foam.
        let pale = mix(colour.rgb, sqrt(colour.rgb * colour.a), LIQUID_PALENESS);
        colour = mix(vec4f(pale, colour.a) * LIQUID_OPACITY, colour, smoothstep(0.86, 1.0, colour.a));
    }
    var light = point.sunlit;
    if paint != GLASS {
        let sun = textureSampleCompareLevel(shadow_map, shadow_sampler, point.in_shadow_map.xy, point.in_shadow_map.z);
        light = mix(point.shaded, light, sun);
    }
    if is_voxel {
        light *= voxel_openness(point.local, point.normal);
    }
    var lit = colour.rgb * light + point.added * colour.a;
    if is_translucent {
        lit = min(lit, vec3f(colour.a));
    }
    return faded(vec4f(lit, colour.a));
}
