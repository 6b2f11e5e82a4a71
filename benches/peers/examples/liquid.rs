//! Times a dam break against SPlisHSPlasH, and its meshing against splashsurf, once their outputs are seen to agree.
//!
//! `cargo run --release --example liquid [JOB...]` runs the named jobs, or all: `solver`, `surface`, `threads`,
//! `sparse` and `large`. The first two run a script with `python3`, which must have pysplishsplash, pysplashsurf and numpy.
//!
//! A column 1 m wide and 2 m high collapses in a tank 5 m long, for 120 ticks. It is 1 m deep, or 4 m. The times are
//! CPU time on one thread, but those of `threads` are by the wall's clock and need an idle machine.

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use cpu_time::ProcessTime;
use rayon::ThreadPoolBuilder;
use wobblebox::{Collider, Colliders, Liquid, LiquidKind, Mesh, Mesher};
use wobblebox_peers::{DT, GRAVITY};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;
type Point = [f32; 3];

const JOBS: [&str; 5] = ["solver", "surface", "threads", "sparse", "large"];
const DEPTHS: [f32; 2] = [1.0, 4.0];
const SPACING: f32 = 1.0 / 16.0;
/// This gives our water the peer's viscosity of 0.001 m²/s, and walls nearly as slippery. It saves no work.
const THINNING: f32 = 1.0 / 12.0;
const TICKS: usize = 120;
const TICKS_PER_FRAME: usize = 6;
/// Each side runs this often, in turns, and its best time is kept.
const ROUNDS: usize = 3;
const MESHING_ROUNDS: usize = 50;
/// The ticks that are meshed, each with the percentage by which the volume may be off. Spray is drawn larger than it is.
const MESHED_FRAMES: [(&str, usize, f32); 2] = [("splashing", TICKS, 10.0), ("pooled", 5 * TICKS, 5.0)];

#[derive(Clone, Copy)]
enum Clock {
    Wall,
    Cpu,
}

struct Dam {
    water: Liquid,
    walls: Colliders,
}

impl Dam {
    /// A tank of this `depth`, with its column, at each of the `places` along X.
    fn new(depth: f32, places: &[f32]) -> Outcome<Self> {
        let (mut water, mut walls) = (Liquid::new(LiquidKind::Water, SPACING)?, Colliders::new());
        water.set_viscosity(THINNING)?;
        for &place in places {
            let (size, centre) = ([5.0, 4.0, depth], [place + 2.5, 2.0, depth / 2.0]);
            for (axis, side) in (0..3).flat_map(|axis| [(axis, -0.5), (axis, 0.5)]) {
                let (mut pane, mut middle) = (size.map(|side| side + 2.0 * SPACING), centre);
                (pane[axis], middle[axis]) = (SPACING, centre[axis] + side * (size[axis] + SPACING));
                walls.add(Collider::cuboid(middle, pane))?;
            }
            water.fill([place + 0.5, 1.0, depth / 2.0], [1.0, 2.0, depth], [0.0; 3], &walls)?;
        }
        Ok(Self { water, walls })
    }

    fn run(&mut self, ticks: usize) -> Outcome {
        Ok((0..ticks).try_for_each(|_| self.water.step(&self.walls, GRAVITY, DT))?)
    }

    /// The milliseconds for each tick with its mesh, and the last mesh.
    fn run_meshed(mut self, clock: Clock) -> Outcome<(f64, Mesh)> {
        let (wall, cpu, mut mesh) = (Instant::now(), ProcessTime::now(), Mesh::default());
        for _ in 0..TICKS {
            self.run(1)?;
            self.water.mesh(Mesher::Smooth, SPACING, &mut mesh)?;
        }
        let elapsed = match clock {
            Clock::Wall => wall.elapsed(),
            Clock::Cpu => cpu.elapsed(),
        };
        Ok((elapsed.as_secs_f64() * 1e3 / TICKS as f64, mesh))
    }
}

/// Runs a script, whose last argument is a file of floats. Returns what it leaves there.
fn python(script: &str, arguments: &[String], input: &[f32]) -> Outcome<Vec<f32>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, input.iter().flat_map(|number| number.to_ne_bytes()).collect::<Vec<u8>>())?;
    let mut command = Command::new("python3");
    command.arg(format!("{}/{script}", env!("CARGO_MANIFEST_DIR"))).args(arguments).arg(file.path());
    let output = command.output().map_err(|why| format!("python3: {why}"))?;
    if !output.status.success() {
        return Err(format!("{script} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(std::fs::read(&file)?.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes)).collect())
}

/// How much more room the particles take than at rest, judged by a wide kernel that neither solver uses. Only those
/// count that are clear of the walls and have liquid evenly all round them.
fn volume_error(frames: &[Point], depth: f32) -> f32 {
    const RADIUS: f32 = 3.0 * SPACING;
    let kernel =
        |way: Point| (1.0 - way.iter().map(|part| part * part).sum::<f32>() / (RADIUS * RADIUS)).max(0.0).powi(3);
    let lattice = (0..343).map(|site| [site % 7, site / 7 % 7, site / 49].map(|at| (at - 3) as f32 * SPACING));
    let (at_rest, mut errors) = (lattice.map(kernel).sum::<f32>(), Vec::new());
    let is_clear =
        |point: &&Point| point.iter().zip([5.0, 4.0, depth]).all(|(&at, side)| RADIUS < at && at < side - RADIUS);
    for frame in frames.chunks(frames.len() * TICKS_PER_FRAME / TICKS) {
        for centre in frame.iter().filter(is_clear).step_by(7 * depth as usize) {
            let (mut density, mut lean) = (0.0, [0.0; 3]);
            for way in frame.iter().map(|other| [0, 1, 2].map(|axis| other[axis] - centre[axis])) {
                let weight = kernel(way) / at_rest;
                (density, lean) = (density + weight, [0, 1, 2].map(|axis| lean[axis] + weight * way[axis]));
            }
            let is_surrounded = density > 0.8 && lean.iter().all(|part| part.abs() < 0.015 * SPACING);
            errors.extend(is_surrounded.then(|| 1.0 / density - 1.0));
        }
    }
    errors.iter().sum::<f32>() / errors.len() as f32
}

/// Checks that both runs keep their volume and their particles, and that their centres of mass take the same path.
fn check_runs(runs: [&[Point]; 2], depth: f32) -> [f32; 2] {
    let count = runs[0].len() * TICKS_PER_FRAME / TICKS;
    assert_eq!([runs[1].len(), count], [runs[0].len(), 8192 * depth as usize]);
    let is_in_tank =
        |point: &Point| point.iter().zip([5.0, 4.0, depth]).all(|(&at, side)| -SPACING < at && at < side + SPACING);
    assert!(runs.iter().all(|run| run.iter().all(is_in_tank)), "a particle has escaped");
    let centre = |frame: &[Point], axis: usize| frame.iter().map(|point| point[axis]).sum::<f32>() / count as f32;
    for ((ours, theirs), axis) in
        runs[0].chunks(count).zip(runs[1].chunks(count)).flat_map(|pair| [(pair, 0), (pair, 1)])
    {
        let [ours, theirs] = [centre(ours, axis), centre(theirs, axis)];
        assert!((ours - theirs).abs() < 0.25, "the centres of mass are at {ours} and {theirs}");
    }
    let errors = runs.map(|run| 100.0 * volume_error(run, depth));
    assert!(errors.iter().all(|error| error.abs() < 2.0), "the volumes are off by {errors:?}%");
    errors
}

fn solver() -> Outcome {
    println!(
        "| Particles | Wobblebox, ms a tick | Volume | SPlisHSPlasH, ms a tick | Volume | Times faster | Target |"
    );
    for depth in DEPTHS {
        let (mut ours, mut theirs, mut errors) = (f64::INFINITY, f64::INFINITY, [0.0; 2]);
        for _ in 0..ROUNDS {
            let (mut dam, mut frames, start) = (Dam::new(depth, &[0.0])?, Vec::new(), ProcessTime::now());
            for _ in 0..TICKS / TICKS_PER_FRAME {
                dam.run(TICKS_PER_FRAME)?;
                frames.extend(dam.water.positions());
            }
            ours = ours.min(start.elapsed().as_secs_f64() * 1e3 / TICKS as f64);
            let mut results = python("splishsplash.py", &[depth.to_string()], &[])?;
            theirs = theirs.min(results.pop().ok_or("splishsplash.py gave nothing")?.into());
            errors = check_runs([&frames, results.as_chunks().0], depth);
        }
        let ([own, their], count) = (errors, 8192.0 * depth);
        println!("| {count} | {ours:.2} | {own:+.1}% | {theirs:.1} | {their:+.1}% | {:.1} | 10 |", theirs / ours);
    }
    Ok(())
}

fn enclosed_volume(mesh: &Mesh) -> f32 {
    let cone = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize].map(f64::from));
        (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f64>()
    };
    (mesh.indices.as_chunks().0.iter().map(cone).sum::<f64>() / 6.0) as f32
}

/// Both mesh our own particles.
fn surface() -> Outcome {
    println!("| Particles | Wobblebox, ms | Volume | splashsurf, ms | Volume | Times faster | Target |");
    for (depth, (state, ticks, tolerance)) in DEPTHS.into_iter().flat_map(|depth| MESHED_FRAMES.map(|at| (depth, at))) {
        let (mut dam, mut mesh) = (Dam::new(depth, &[0.0])?, Mesh::default());
        dam.run(ticks)?;
        let (points, mut ours, mut theirs) =
            (dam.water.positions().flatten().collect::<Vec<_>>(), f64::INFINITY, f64::INFINITY);
        let mut errors = [0.0; 2];
        for _ in 0..ROUNDS {
            for _ in 0..MESHING_ROUNDS {
                let start = ProcessTime::now();
                dam.water.mesh(Mesher::Smooth, SPACING, &mut mesh)?;
                ours = ours.min(start.elapsed().as_secs_f64() * 1e3);
            }
            let results = python("splashsurf.py", &[], &points)?;
            theirs = theirs.min(results[0].into());
            errors = [enclosed_volume(&mesh), results[1]].map(|volume| 100.0 * (volume / (2.0 * depth) - 1.0));
            assert!(errors.iter().all(|error| error.abs() < tolerance), "the volumes are off by {errors:?}%");
        }
        let ([own, their], count) = (errors, dam.water.count());
        println!(
            "| {count}, {state} | {ours:.3} | {own:+.1}% | {theirs:.1} | {their:+.1}% | {:.1} | 30 |",
            theirs / ours
        );
    }
    Ok(())
}

/// The best time of a tick with its mesh for each job, which is a number of threads, a depth and the tanks' places.
fn race_meshed(clock: Clock, jobs: [(usize, f32, &[f32]); 2]) -> Outcome<[(f64, Mesh); 2]> {
    let mut best = [(); 2].map(|()| (f64::INFINITY, Mesh::default()));
    for _ in 0..ROUNDS {
        for (best, (threads, depth, places)) in best.iter_mut().zip(jobs) {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
            let (milliseconds, mesh) = pool.install(|| Dam::new(depth, places)?.run_meshed(clock))?;
            *best = (best.0.min(milliseconds), mesh);
        }
    }
    Ok(best)
}

fn threads() -> Outcome {
    println!("| Particles, meshed | One thread, ms a tick | Two threads, ms a tick | Times faster | Target |");
    for depth in DEPTHS {
        let [(one, first), (two, second)] =
            race_meshed(Clock::Wall, [1, 2].map(|threads| (threads, depth, &[0.0][..])))?;
        assert!(first == second, "the threads changed the result");
        println!("| {} | {one:.2} | {two:.2} | {:.2} | 1.6 |", 8192.0 * depth, one / two);
    }
    Ok(())
}

fn sparse() -> Outcome {
    println!("| Two tanks, meshed | Side by side, ms a tick | 1,000 m apart, ms a tick | Ratio |");
    let [(near, _), (far, _)] = race_meshed(Clock::Cpu, [(1, 1.0, &[0.0, 6.0]), (1, 1.0, &[0.0, 1000.0])])?;
    println!("| 16384 | {near:.2} | {far:.2} | {:.2} |", far / near);
    Ok(())
}

fn large() -> Outcome {
    println!("| Meshed | 32,768 particles, ms a tick | Ten times as many | Growth in cost per particle |");
    let [(usual, _), (large, _)] = race_meshed(Clock::Cpu, [(1, 4.0, &[0.0]), (1, 40.0, &[0.0])])?;
    println!("| | {usual:.1} | {large:.1} | {:.2} |", large / usual / 10.0);
    Ok(())
}

fn main() -> Outcome {
    let named: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = named.iter().find(|name| !JOBS.contains(&name.as_str())) {
        return Err(format!("there is no job `{unknown}`; the jobs are {JOBS:?}").into());
    }
    let one_thread = ThreadPoolBuilder::new().num_threads(1).build()?;
    for (name, job) in JOBS.into_iter().zip([solver, surface, threads, sparse, large]) {
        if named.is_empty() || named.iter().any(|own| own == name) {
            one_thread.install(job)?;
            println!();
        }
    }
    Ok(())
}
