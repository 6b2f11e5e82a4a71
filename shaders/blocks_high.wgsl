// Blocks at high quality, which are lit for each pixel.

// Its `local` is the layer, the share of its brightness that the point keeps, and 1 if it gives its own light.
@vertex
fn block_vertex(vertex: BlockVertex) -> HighPoint {
    let look = vec3f(f32(vertex.look.x), block_openness(vertex), f32(vertex.look.y));
    var point = high_point(Corner(vertex.position, vertex.facing.xyz, look));
    point.uv = vertex.uv;
    return point;
}

@fragment
fn block_fragment(point: HighPoint) -> @location(0) vec4f {
    lighting = lighting_at(point);
    let dx = dpdx(point.uv);
    let dy = dpdy(point.uv);
    let uv = crisp_uv(point.uv, vec2f(textureDimensions(block_pictures)), dx, dy);
    let texel = textureSampleGrad(block_pictures, block_sampler, uv, i32(round(point.local.x)), dx, dy);
    if may_have_holes() && is_left_out(texel.a, point.position) {
        discard;
    }
    let normal = normalize(point.normal);
    let albedo = albedo(texel);
    let light = light_on(point.position, normal);
    let lit = (light.fill + light.key * key_share(point.position, normal)) * point.local.y * point.local.y;
    var colour = vec4f(albedo * mix(lit, vec3f(BLOCK_GLOW * (1.0 + albedo.g)), point.local.z), 1.0);
    if is_translucent {
        // As with the tanks' glass, what is almost clear holds its own colour back, and mirrors the sky instead.
        let to_eye = normalize(lighting.eye - point.position);
        let mirror = 0.3 * fresnel(normal, to_eye) * (1.0 - texel.a);
        colour = colour * texel.a * mix(0.08, 1.0, smoothstep(0.1, 0.5, texel.a)) + vec4f(surroundings(reflect(-to_eye, normal)), 1.0) * mirror;
    }
    return fogged(colour, point.position);
}
