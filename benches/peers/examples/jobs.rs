//! Runs one job for `benches/against`, which builds this file against two revisions. So it uses only what the release's
//! library has. With no argument it lists the jobs.

use std::io::Write;

use wobblebox::bench::{Method, StillTank, Surface};
use wobblebox::{Cloth, Collider, Colliders, Error, Liquid, LiquidKind, Settings, SoftBody, World};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];

type Job = fn() -> Result<(), Error>;

const JOBS: [(&str, Job); 11] = [
    ("cube", || (0..12).try_for_each(|_| pile(1, 14.0))),
    ("pile", || pile(32, 0.0)),
    ("cloth", cloth),
    ("small-dam", || dam(1.0)),
    ("dam", || dam(4.0)),
    ("rest", rest),
    ("blobs", blobs),
    ("park", || scene(&park()?, 600, 1)),
    ("slime", || scene(&Settings::scene("slime")?, 300, 6)),
    ("cape", || scene(&Settings::scene("cape")?, 900, 1)),
    ("pool", || scene(&Settings::scene("pool")?, 360, 1)),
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

/// A column collapses, with 8,192 particles for each metre of its `depth`.
fn dam(depth: f32) -> Result<(), Error> {
    let (mut water, colliders) = (Liquid::new(LiquidKind::Water, 0.0625)?, pen([2.5, depth / 2.0])?);
    water.fill([-2.0, 1.0, 0.0], [1.0, 2.0, depth], [0.0; 3], &colliders)?;
    (0..120).try_for_each(|_| water.step(&colliders, GRAVITY, DT))?;
    assert!(water.count() == 8192 * depth as usize && water.positions().any(|at| at[0] > 2.0));
    Ok(())
}

/// The release's playground, since a preset that names no format keeps the parts that its scene had then.
fn park() -> Result<Settings, Error> {
    let path = std::env::temp_dir().join(format!("wobblebox-park-{}.toml", std::process::id()));
    std::fs::write(&path, "scene = 'playground'").expect("a temporary file can be written");
    let settings = Settings::load(&path);
    std::fs::remove_file(path).expect("it has just been written");
    settings
}

/// The caped player and two banners stand in still air for a minute, with the time that they take to settle.
fn rest() -> Result<(), Error> {
    let mut settings = Settings::scene("cape")?;
    settings.set("stage.banners", "2")?;
    settings.set("wind.speed", "0")?;
    let mut world = World::new(&settings)?;
    world.stop_script();
    (0..3600).for_each(|_| world.step());
    assert!(!world.cape_positions().is_empty() && world.cape_positions().iter().all(|at| at[1] > 0.0));
    Ok(())
}

/// A tank of 256³ with 256 blobs is meshed smooth.
fn blobs() -> Result<(), Error> {
    let mut state = 1_u32;
    let mut random = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 24) as f32
    };
    let blob = |_| [0.1 + 0.8 * random(), 0.1 + 0.8 * random(), 0.1 + 0.8 * random(), 0.02 * (0.5 + random())];
    let (tank, mut surface) =
        (StillTank::new(Method::SMOOTH, &(0..256).map(blob).collect::<Vec<_>>(), 256), Surface::default());
    (0..30).for_each(|_| assert!(surface.mesh_tank(&tank) > 0));
    let share = surface.volume() / 256_f64.powi(3);
    assert!((0.1..0.2).contains(&share), "{share} of the tank is inside");
    Ok(())
}

fn scene(settings: &Settings, ticks: u32, rounds: u32) -> Result<(), Error> {
    for _ in 0..rounds {
        let mut world = World::new(settings)?;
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
