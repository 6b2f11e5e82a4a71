//! What holds where several kinds meet.

use super::*;

const OIL: Material = Material { density: 500.0, ..Material::WATER };

/// Layers that are each 5 spacings deep, from the bottom up, in a tank 12 spacings wide.
fn layers(materials: &[Material]) -> Rig {
    let rig = Rig::new(8.0, Material::WATER, panes(block([0.0; 3], [1.5, 4.0, 0.75])));
    (0..).zip(materials).fold(rig, |rig, (kind, &material)| {
        let bottom = 0.625 * f32::from(kind);
        rig.with_kind(kind, material, block([0.0, bottom, 0.0], [1.5, bottom + 0.625, 0.75]))
    })
}

fn mean_height(rig: &Rig, kind: u8) -> f32 {
    let own = rig.liquid.particles.iter().filter(|particle| particle.kind == kind);
    own.clone().map(|particle| particle.position.y * rig.liquid.spacing).sum::<f32>() / own.count() as f32
}

#[test]
fn a_heavy_kind_under_a_light_one_keeps_its_place_and_its_volume_and_sleeps() {
    let mut rig = layers(&[Material::LAVA, Material::GEL, Material::WATER]);
    assert!(rig.settle().is_some_and(|ticks| ticks < 600));
    for kind in 0..3 {
        let (height, at_rest) = (mean_height(&rig, kind), 0.625 * (f32::from(kind) + 0.5));
        assert!((height - at_rest).abs() < 0.03, "kind {kind} is at {height}");
    }
}

#[test]
fn a_heavy_kind_on_a_light_one_changes_places_with_it_and_sleeps() {
    let (water, gel, lava) = (Material::WATER, Material::GEL, Material::LAVA);
    for pair in [[water, gel], [water, lava], [gel, lava], [OIL, water], [OIL, Material { density: 4000.0, ..water }]] {
        let mut rig = layers(&pair);
        let counts = rig.liquid.counts();
        assert!(rig.settle().is_some(), "{pair:?}");
        let [light, heavy] = [0, 1].map(|kind| mean_height(&rig, kind));
        assert!(heavy < 0.37 && light > 0.88 && rig.liquid.counts() == counts, "{heavy} and {light} for {pair:?}");
    }
}

#[test]
fn kinds_that_collide_in_flight_keep_their_momentum() {
    let mut rig = Rig::new(10.0, Material::WATER, []).filled(block([-0.8, 0.0, 0.0], [-0.2, 0.6, 0.6]), Vec3::X * 3.0);
    rig = rig.with_kind(1, Material::LAVA, block([0.0; 3], [0.6; 3]));
    rig.gravity = Vec3::ZERO;
    rig.run(90);
    let momentum_of = |kind: u8| {
        let own = rig.liquid.particles.iter().filter(|particle| particle.kind == kind);
        own.map(|particle| particle.velocity * rig.liquid.spacing).sum::<Vec3>() * rig.liquid.material(kind).density
    };
    let [water, lava] = [0, 1].map(|kind| momentum_of(kind) / (216.0 * 3.0 * DENSITY));
    assert!((water + lava).distance(Vec3::X) < 0.02 && lava.x > 0.4, "{water} and {lava}");
}

#[test]
fn no_mixture_loses_a_particle_or_explodes() {
    let room = block([0.0; 3], [1.0, 2.0, 1.0]);
    for seed in 0..6 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let mut rig = Rig::new([7.0, 12.0, 20.0][seed as usize % 3], Material::WATER, panes(room));
        for kind in 0..4 {
            let [viscosity, drag, cohesion, adhesion, tack] =
                [(); 5].map(|()| [0.0, 0.1, 100.0][random.random_range(0..3)]);
            let density = [250.0, 1000.0, 4000.0][random.random_range(0..3)];
            let region =
                Aabb::about(Vec3::new(0.5, 0.3 + 0.45 * f32::from(kind), 0.5), Vec3::splat(2.0 * rig.liquid.spacing));
            rig = rig.with_kind(kind, Material { density, viscosity, drag, cohesion, adhesion, tack }, region);
        }
        let counts = rig.liquid.counts();
        for _ in 0..180 {
            rig.run(1);
            rig.assert_sound(counts.iter().sum(), room);
        }
        assert!(
            rig.liquid.counts() == counts && rig.liquid.agitation < 1.5,
            "seed {seed}: {} m/s",
            rig.liquid.agitation
        );
    }
}

#[test]
fn another_spacing_keeps_the_volume_and_the_place_of_each_kind() {
    let mut rig = layers(&[Material::LAVA, Material::WATER]);
    rig.liquid = rig.liquid.resampled(1.0 / 12.0, MOST_PARTICLES, rig.colliders.view(Filter::ALL));
    for (kind, height) in [(0, 0.31), (1, 0.94)] {
        let volume = rig.liquid.counts()[usize::from(kind)] as f32 / 12_f32.powi(3);
        assert!((volume / 0.703 - 1.0).abs() < 0.05 && (mean_height(&rig, kind) - height).abs() < 0.06, "{volume}");
    }
}

#[test]
fn a_splash_foams_and_the_foam_is_gone_before_it_sleeps() {
    let mut rig = layers(&[Material::WATER]).filled(block([0.5, 2.0, 0.25], [1.0, 2.5, 0.5]), Vec3::ZERO);
    let foaming = |rig: &Rig| rig.liquid.particles.iter().filter(|particle| particle.foam > 0.3).count();
    rig.run(20);
    assert_eq!(foaming(&rig), 0);
    rig.run(25);
    assert!(foaming(&rig) > 10, "{}", foaming(&rig));
    rig.run(180);
    assert_eq!(foaming(&rig), 0);
}
