// Segments and dots of constant width on screen, one instance each.

struct LinePoint {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
}

// Lines lean this share of their distance towards the eye, so that those on a surface show, and dots a little more.
const LINE_LEAN = 0.002;

@vertex
fn line_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) colour: vec4f,
    @location(3) width: f32,
) -> LinePoint {
    let a = globals.clip_from_world * item.placement * vec4f(start, 1.0);
    let b = globals.clip_from_world * item.placement * vec4f(end, 1.0);
    let span = (b.xy * a.w - a.xy * b.w) * globals.size;
    let is_dot = length(span) < 1e-6;
    let along = select(normalize(span), vec2f(1.0, 0.0), is_dot);
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let offset = (along * corner.x + vec2f(-along.y, along.x) * corner.y) * width * globals.line_scale / globals.size;
    let clip = select(a, b, corner.x > 0.0);
    let depth = clip.z * (1.0 + select(LINE_LEAN, 2.0 * LINE_LEAN, is_dot));
    let rgb = select(colour.rgb, decode(colour.rgb), is_high_quality);
    return LinePoint(vec4f(clip.xy + offset * clip.w, depth, clip.w), vec4f(rgb * colour.a, colour.a));
}

@fragment
fn line_fragment(point: LinePoint) -> @location(0) vec4f {
    return point.colour;
}
