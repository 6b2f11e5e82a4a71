// The lava lamp: wax that is hotter where the field is stronger, in a liquid that the wax lights up.

// The wax floats this share of the lamp's width before the halo, on whichever side the eye is.
const WAX_LIFT = 0.004;
// How much brighter than its colour the wax is at high quality, at its outline and at its heart.
const WAX_GLOW = vec2f(1.3, 2.3);

struct LampVertex {
    @location(0) local: vec2f,
    @location(1) value: f32,
}

struct LampPoint {
    @builtin(position) clip: vec4f,
    // All are taken at the centroid, or they would run far out of range when the sheet is seen from its edge.
    @location(0) @interpolate(perspective, centroid) fog: vec4f,
    @location(1) @interpolate(perspective, centroid) height: f32,
    // The field over the threshold: 1 on the wax's outline.
    @location(2) @interpolate(perspective, centroid) value: f32,
}

fn lamp_point(vertex: LampVertex, lift: f32) -> LampPoint {
    lighting = globals.lighting;
    let side = sign(dot(lighting.eye - item.placement[3].xyz, item.placement[2].xyz));
    let position = placed(vec3f(vertex.local, lift * side));
    let fog = fog(position);
    // The field has no bound near a blob's centre, but its inverse interpolates well.
    let value = select(vertex.value, 2.0 - 1.0 / vertex.value, vertex.value > 1.0);
    return LampPoint(projected(position), vec4f(stored(fog.rgb), fog.a), vertex.local.y, value);
}

@vertex
fn wax_vertex(vertex: LampVertex) -> LampPoint {
    return lamp_point(vertex, WAX_LIFT);
}

@vertex
fn halo_vertex(vertex: LampVertex) -> LampPoint {
    return lamp_point(vertex, 0.0);
}

fn lamp_colour(point: LampPoint, shown: vec3f, glow: f32) -> vec4f {
    var colour = shown;
    if is_high_quality {
        colour = decode(shown) * glow;
    }
    return faded(vec4f(mix(colour, point.fog.rgb, point.fog.a), 1.0));
}

@fragment
fn wax_fragment(point: LampPoint) -> @location(0) vec4f {
    let heat = clamp(point.value - 1.0, 0.0, 1.0) * (1.0 - 0.2 * point.height);
    var colour = mix(vec3f(1.0, 0.27, 0.10), vec3f(1.0, 0.60, 0.12), smoothstep(0.0, 0.45, heat));
    colour = mix(colour, vec3f(1.0, 0.93, 0.55), smoothstep(0.4, 1.0, heat));
    return lamp_colour(point, colour, mix(WAX_GLOW.x, WAX_GLOW.y, heat));
}

@fragment
fn halo_fragment(point: LampPoint) -> @location(0) vec4f {
    let liquid = mix(vec3f(0.30, 0.05, 0.30), vec3f(0.09, 0.04, 0.24), point.height);
    let near = clamp(point.value, 0.0, 1.0);
    return lamp_colour(point, liquid + near * near * near * vec3f(0.50, 0.08, 0.03), 1.0);
}
