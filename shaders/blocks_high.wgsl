// Blocks at high quality, which are lit for each pixel.

struct BlockPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The layer, the share of its brightness that the point keeps, and 1 if it gives its own light.
    @location(2) @interpolate(perspective, centroid) look: vec3f,
    @location(3) uv: vec2f,
}

@vertex
fn block_vertex(vertex: BlockVertex) -> BlockPoint {
    let look = vec3f(f32(vertex.look.x), block_openness(vertex), f32(vertex.look.y));
    return BlockPoint(projected(vertex.position), vertex.position, vertex.facing.xyz, look, vertex.uv);
}

@fragment
fn block_fragment(point: BlockPoint) -> @location(0) vec4f {
    let dx = dpdx(point.uv);
    let dy = dpdy(point.uv);
    let uv = crisp_uv(point.uv, vec2f(textureDimensions(block_pictures)), dx, dy);
    let texel = textureSampleGrad(block_pictures, block_sampler, uv, i32(round(point.look.x)), dx, dy);
    if may_have_holes() && is_left_out(texel.a, point.position) {
        discard;
    }
    let normal = normalize(point.normal);
    let albedo = albedo(texel);
    let light = light_on(point.position, normal);
    let lit = (light.fill + light.key * key_share(point.position, normal)) * point.look.y * point.look.y;
    var colour = vec4f(albedo * mix(lit, vec3f(BLOCK_GLOW * (1.0 + albedo.g)), point.look.z), 1.0);
    if is_translucent {
        // As with the tanks' glass, what is almost clear holds its own colour back, and mirrors the sky instead.
        let to_eye = normalize(globals.eye - point.position);
        let mirror = 0.3 * fresnel(normal, to_eye) * (1.0 - texel.a);
        colour = colour * texel.a * mix(0.08, 1.0, smoothstep(0.1, 0.5, texel.a)) + vec4f(surroundings(reflect(-to_eye, normal)), 1.0) * mirror;
    }
    return fogged(colour, point.position);
}
