// What a vertex hands to its pixels at high quality, on a graphics card.

struct HighPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // At the centroid, so that a pixel on an edge never reads beyond its picture.
    @location(2) @interpolate(perspective, centroid) local: vec3f,
    // The texture coordinates at the pixel's middle, whose derivatives are sound on an edge too.
    @location(3) uv: vec2f,
    @location(4) flow: vec4f,
}

fn lit_point() -> HighPoint {
    return HighPoint();
}

fn lighting_at(point: HighPoint) -> Lighting {
    return globals.lighting;
}
