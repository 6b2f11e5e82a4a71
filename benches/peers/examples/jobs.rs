//! Runs one job for `benches/against`, which builds this file against two revisions. So it uses only what the release's
//! library has. With no argument it lists the jobs.

use std::io::Write;

use wobblebox::{Cloth, Collider, Colliders, Error, Liquid, LiquidKind, Settings, SoftBody, World};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];

type Job = fn() -> Result<(), Error>;

const JOBS: [(&str, Job); 9] = [
    ("cube", || (0..12).try_for_each(|_| pile(1, 14.0))),
    ("pile", || pile(32, 0.0)),
    ("cloth", cloth),
    ("dam", dam),
    ("playground", || scene("playground", 120, 3)),
    ("playground-at-length", || scene("playground", 900, 1)),
    ("slime", || scene("slime", 300, 6)),
    ("cape", || scene("cape", 900, 1)),
    ("pool", || scene("pool", 360, 1)),
];

/// A floor, and walls that stand some way from the origin along X and along Z.
fn pen([half_width, half_depth]: [f32; 2]) -> Result<Colliders, Error> {
    let mut colliders = Colliders::new();
    colliders.add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
    for [x, z] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        colliders.add(Collider::plane([half_width * x, 0.0, half_depth * z], [-x, 0.0, -z]))?;
    }
    Ok(colliders)
}

/// Tilted cubes of 8³ fall on each other, four to a layer. None may sleep.
fn pile(count: usize, speed: f32) -> Result<(), Error> {
    let cube = |index: usize| {
        let (layer, tilt) = ((index / 4) as f32, |rate: f32| 0.1 * ((index + 1) as f32 * rate).sin());
        let [x, z] = [index % 2, index / 2 % 2].map(|side| (side as f32 - 0.5) * 1.5);
        let centre = [x + 0.5 * (2.4 * layer).cos(), 0.8 + layer * 1.5, z + 0.5 * (2.4 * layer).sin()];
        let mut cube = SoftBody::new([1.0; 3], [8; 3], 1000.0)?;
        cube.place(centre, [tilt(1.7), tilt(2.9), tilt(4.3), 1.0])?;
        cube.push([0.0, -1000.0 * speed, 0.0]).map(|()| cube)
    };
    let (mut cubes, colliders) = ((0..count).map(cube).collect::<Result<Vec<_>, _>>()?, pen([5.0; 2])?);
    for _ in 0..180 {
        cubes.iter_mut().try_for_each(|cube| cube.push([0.0; 3]))?;
        SoftBody::step_together(&mut cubes, &colliders, GRAVITY, DT)?;
    }
    assert!(cubes.iter().all(|cube| (cube.volume_ratio() - 1.0).abs() < 0.1 && cube.centre()[1] > 0.2));
    Ok(())
}

/// A cloth like the cape is let go level, again and again.
fn cloth() -> Result<(), Error> {
    let mut cloth = Cloth::new([0.625, 1.0], [21, 33], 1.0, &(0..21).collect::<Vec<_>>())?;
    cloth.set_drag(0.0)?;
    cloth.set_self_collision(false);
    for _ in 0..16 {
        cloth.place([0.0; 3], [1.0, 0.0, 0.0, 1.0])?;
        (0..120).try_for_each(|_| cloth.step(&Colliders::new(), GRAVITY, DT))?;
        assert!(cloth.positions()[692][1] < -0.5);
    }
    Ok(())
}

/// A column of 8,192 particles collapses.
fn dam() -> Result<(), Error> {
    let (mut water, colliders) = (Liquid::new(LiquidKind::Water, 0.0625)?, pen([2.5, 0.5])?);
    water.fill([-2.0, 1.0, 0.0], [1.0, 2.0, 1.0], [0.0; 3], &colliders)?;
    (0..180).try_for_each(|_| water.step(&colliders, GRAVITY, DT))?;
    assert!(water.count() == 8192 && water.positions().any(|at| at[0] > 2.0));
    Ok(())
}

fn scene(name: &str, ticks: u32, rounds: u32) -> Result<(), Error> {
    for _ in 0..rounds {
        let mut world = World::new(&Settings::scene(name)?)?;
        (0..ticks).for_each(|_| world.step());
        assert_eq!(world.tick(), u64::from(ticks));
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match JOBS.iter().find(|(name, _)| std::env::args().any(|argument| argument == *name)) {
        Some((_, job)) => job()?,
        None => JOBS.iter().try_for_each(|(name, _)| writeln!(std::io::stdout(), "{name}"))?,
    }
    Ok(())
}
