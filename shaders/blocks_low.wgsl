// Blocks at low quality, which are lit at their vertices like all else.

@vertex
fn block_vertex(vertex: BlockVertex) -> LowPoint {
    let normal = normalize(vertex.facing.xyz);
    var point = low_point(Corner(vertex.position, normal, vec3f(vertex.uv, f32(vertex.look.x))));
    let glow = vec3f(encode(vec3f(BLOCK_GLOW)) * (1.0 - fog(vertex.position).a));
    point.shaded = select(point.shaded * block_openness(vertex), glow, vertex.look.y == 1u);
    point.sunlit = select(point.sunlit * block_openness(vertex), glow, vertex.look.y == 1u);
    point.in_shadow_map = in_shadow_map(vertex.position + normal * 1.5 * lighting.shadow_texel);
    return point;
}

@fragment
fn block_fragment(point: LowPoint) -> @location(0) vec4f {
    var colour = textureSample(block_pictures, block_sampler, point.local.xy, i32(round(point.local.z)));
    if may_have_holes() && is_left_out(colour.a, point.position) {
        discard;
    }
    if !is_translucent {
        colour = vec4f(colour.rgb / max(colour.a, 1e-3), 1.0);
    }
    let sun = textureSampleCompareLevel(shadow_map, shadow_sampler, point.in_shadow_map.xy, point.in_shadow_map.z);
    let lit = colour.rgb * mix(point.shaded, point.sunlit, sun) + point.added * colour.a;
    return vec4f(min(lit, vec3f(colour.a)), colour.a);
}
