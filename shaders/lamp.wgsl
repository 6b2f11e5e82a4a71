// The lava lamp: wax that is hotter where the field is stronger, in a liquid that the wax lights up.

struct LampPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) height: f32,
    // The field over the threshold: 1 on the wax's outline.
    @location(2) @interpolate(perspective, centroid) value: f32,
}

@vertex
fn lamp_vertex(@location(0) local: vec2f, @location(1) value: f32) -> LampPoint {
    let position = item.placement * vec4f(local, 0.0, 1.0);
    // The field has no bound near a blob's centre, but its inverse interpolates well.
    return LampPoint(globals.clip_from_world * position, position.xyz, local.y, select(value, 2.0 - 1.0 / value, value > 1.0));
}

@fragment
fn wax_fragment(point: LampPoint) -> @location(0) vec4f {
    let heat = clamp(point.value - 1.0, 0.0, 1.0) * (1.0 - 0.2 * point.height);
    var colour = mix(vec3f(1.0, 0.27, 0.10), vec3f(1.0, 0.60, 0.12), smoothstep(0.0, 0.45, heat));
    colour = mix(colour, vec3f(1.0, 0.93, 0.55), smoothstep(0.4, 1.0, heat));
    return output(fogged(vec4f(colour, 1.0), point.position));
}

@fragment
fn halo_fragment(point: LampPoint) -> @location(0) vec4f {
    let liquid = mix(vec3f(0.30, 0.05, 0.30), vec3f(0.09, 0.04, 0.24), point.height);
    let halo = pow(clamp(point.value, 0.0, 1.0), 3.0);
    return output(fogged(vec4f(liquid + halo * vec3f(0.50, 0.08, 0.03), 1.0), point.position));
}
