// What a vertex hands to its pixels at high quality, in software.
//
// Mesa 22 fetches a uniform separately for each of the eight pixels that it shades at once, which takes longer than all
// the lighting does. An input that is the same all over a triangle costs one instruction. So here each vertex also carries
// the `Lighting`, which a graphics card would only be slowed by.

struct HighPoint {
    // These are as in `point.wgsl`.
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) local: vec3f,
    @location(3) uv: vec2f,
    @location(4) flow: vec4f,
    // Each ends with the number that follows it in `Lighting`.
    @location(5) @interpolate(flat, either) eye: vec4f,
    @location(6) @interpolate(flat, either) key_direction: vec4f,
    @location(7) @interpolate(flat, either) key_colour: vec4f,
    @location(8) @interpolate(flat, either) ambient: vec4f,
    @location(9) @interpolate(flat, either) zenith: vec4f,
    @location(10) @interpolate(flat, either) horizon: vec4f,
    @location(11) @interpolate(flat, either) afterglow: vec3f,
    @location(12) @interpolate(flat, either) sun: vec3f,
    // The rows of `shadow_from_world`.
    @location(13) @interpolate(flat, either) shadow_x: vec4f,
    @location(14) @interpolate(flat, either) shadow_y: vec4f,
    @location(15) @interpolate(flat, either) shadow_z: vec4f,
    // The position of each glow, and its red.
    @location(16) @interpolate(flat, either) glow_0: vec4f,
    @location(17) @interpolate(flat, either) glow_1: vec4f,
    @location(18) @interpolate(flat, either) glow_2: vec4f,
    @location(19) @interpolate(flat, either) glow_3: vec4f,
    @location(20) @interpolate(flat, either) glow_4: vec4f,
    @location(21) @interpolate(flat, either) glow_5: vec4f,
    // The green and the blue of two glows.
    @location(22) @interpolate(flat, either) glows_0_1: vec4f,
    @location(23) @interpolate(flat, either) glows_2_3: vec4f,
    @location(24) @interpolate(flat, either) glows_4_5: vec4f,
    @location(25) @interpolate(flat, either) tinted: vec4f,
}

fn lit_point() -> HighPoint {
    let own = globals.lighting;
    let rows = transpose(own.shadow_from_world);
    var point: HighPoint;
    point.eye = vec4f(own.eye, own.fog_start);
    point.key_direction = vec4f(own.key_direction, own.shadow_texel);
    point.key_colour = vec4f(own.key_colour, own.starlight);
    point.ambient = vec4f(own.ambient, own.lawn_patches);
    point.zenith = vec4f(own.zenith, own.atmosphere);
    point.horizon = vec4f(own.horizon, own.fog_depth);
    point.afterglow = own.afterglow;
    point.sun = own.sun;
    point.tinted = own.tinted;
    point.shadow_x = rows[0];
    point.shadow_y = rows[1];
    point.shadow_z = rows[2];
    point.glow_0 = vec4f(own.glows[0].position, own.glows[0].colour.r);
    point.glow_1 = vec4f(own.glows[1].position, own.glows[1].colour.r);
    point.glow_2 = vec4f(own.glows[2].position, own.glows[2].colour.r);
    point.glow_3 = vec4f(own.glows[3].position, own.glows[3].colour.r);
    point.glow_4 = vec4f(own.glows[4].position, own.glows[4].colour.r);
    point.glow_5 = vec4f(own.glows[5].position, own.glows[5].colour.r);
    point.glows_0_1 = vec4f(own.glows[0].colour.gb, own.glows[1].colour.gb);
    point.glows_2_3 = vec4f(own.glows[2].colour.gb, own.glows[3].colour.gb);
    point.glows_4_5 = vec4f(own.glows[4].colour.gb, own.glows[5].colour.gb);
    return point;
}

fn carried_glow(position_and_red: vec4f, green_and_blue: vec2f) -> Glow {
    return Glow(position_and_red.xyz, vec3f(position_and_red.w, green_and_blue));
}

fn lighting_at(point: HighPoint) -> Lighting {
    return Lighting(
        transpose(mat4x4f(point.shadow_x, point.shadow_y, point.shadow_z, vec4f(0.0, 0.0, 0.0, 1.0))),
        point.eye.xyz, point.eye.w,
        point.key_direction.xyz, point.key_direction.w,
        point.key_colour.rgb, point.key_colour.w,
        point.ambient.rgb, point.ambient.w,
        point.zenith.rgb, point.zenith.w,
        point.horizon.rgb, point.horizon.w,
        point.afterglow,
        point.sun,
        point.tinted,
        array(
            carried_glow(point.glow_0, point.glows_0_1.xy),
            carried_glow(point.glow_1, point.glows_0_1.zw),
            carried_glow(point.glow_2, point.glows_2_3.xy),
            carried_glow(point.glow_3, point.glows_2_3.zw),
            carried_glow(point.glow_4, point.glows_4_5.xy),
            carried_glow(point.glow_5, point.glows_4_5.zw),
        ),
    );
}
