// Drawing depth alone: for shadows, and to find what is nearest.

struct DepthPoint {
    @builtin(position) clip: vec4f,
    @location(0) local: vec3f,
}

@vertex
fn unwrapped_depth_vertex(vertex: UnwrappedVertex) -> DepthPoint {
    let corner = unwrapped_corner(vertex);
    return DepthPoint(projected(corner.position), corner.local);
}

@vertex
fn smooth_depth_vertex(vertex: SmoothVertex) -> @builtin(position) vec4f {
    return projected(placed(vertex.position));
}

@vertex
fn quad_depth_vertex(vertex: QuadVertex) -> @builtin(position) vec4f {
    return projected(quad_corner(vertex).position);
}

@fragment
fn cutout_fragment(point: DepthPoint) {
    // The weight of a vertex of cloth is its relief, and no opacity.
    let opacity = select(point.local.z, 1.0, paint == CLOTH);
    if textureSampleLevel(top_texture, top_sampler, point.local.xy, 0.0).a * opacity < least_alpha {
        discard;
    }
}

// A pass with a colour target needs a fragment stage, even to write nothing.
@fragment
fn blank_fragment() -> @location(0) vec4f {
    return vec4f(0.0);
}
