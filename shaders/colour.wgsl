// Between the values that textures and displays hold, and linear light.

const GAMMA = 2.2;
// Light up to here is shown as it is, so that a texture in daylight keeps its own colours.
const KNEE = 0.85;
// How fast light beyond the display's range turns white.
const BLEACHING = 0.02;

fn decode(colour: vec3f) -> vec3f {
    return pow(max(colour, vec3f(1e-9)), vec3f(GAMMA));
}

fn encode(colour: vec3f) -> vec3f {
    return pow(max(colour, vec3f(1e-9)), vec3f(1.0 / GAMMA));
}

fn brightest(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

// Scales all three channels alike, so that lava stays orange however bright it is.
fn tone_map(colour: vec3f) -> vec3f {
    let peak = max(brightest(colour), 1e-6);
    let over = max(peak - KNEE, 0.0);
    let shown = min(peak, KNEE) + (1.0 - KNEE) * over / (over + 1.0 - KNEE);
    return mix(vec3f(shown), colour * (shown / peak), 1.0 / (1.0 + BLEACHING * over * over));
}
