use std::fmt::Write;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::Folder;

const ONE_MINUTE: u32 = 3600;
const TEN_MINUTES: u32 = 10 * ONE_MINUTE;

/// Every kind of part, in small numbers.
const SMALL_PLAYGROUND: &str = "stage.banners = 1\nslime.count = 2\npool = { resolution = 6, capacity = 3 }\n";
/// What is done at these ticks of every minute.
const ACTIONS: [(u32, &str); 6] = [
    (100, "action = 'pour'\nto = [-2, 2, 4]"),
    (400, "action = 'release'"),
    (900, "action = 'split'"),
    (1000, "action = 'merge'"),
    (1600, "action = 'spawn'\nto = [0, 3, 0]"),
    (3000, "action = 'drain'"),
];

/// The most memory that a process has had, in KiB.
fn peak_memory(process: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).expect("the process is running");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("a peak");
    peak.trim_end_matches("kB").trim().parse().expect("a number")
}

/// Runs `simulate`, and gives its peak memory by each of the given lines of its output.
fn memory_by_line<const N: usize>(folder: &Folder, arguments: &str, lines: [usize; N]) -> [u64; N] {
    let mut child = folder
        .command(&format!("simulate {arguments} --ticks 99999999"))
        .stdout(Stdio::piped())
        .spawn()
        .expect("it starts");
    let mut output = BufReader::new(child.stdout.take().expect("a pipe")).lines().enumerate();
    let peaks = lines.map(|line| output.find(|(number, _)| *number == line).map(|_| peak_memory(child.id())));
    child.kill().and_then(|()| child.wait()).expect("it stops");
    peaks.map(|peak| peak.expect("it runs to the end"))
}

#[test]
fn ten_minutes_of_random_keys_and_sliders_leave_memory_flat() {
    // Each goes from the value that takes the least memory to the one that takes the most.
    let sliders: [(&str, i32, i32); _] = [
        ("tank.grid", 4, 48),
        ("tank.blob_count", 0, 40),
        ("tank.threshold", 3, 1),
        ("lamp.grid", 4, 200),
        ("slime.lattice", 5, 7),
        ("slime.stiffness", 25, 2000),
        ("cape.subdivision", 1, 2),
        ("wind.speed", 0, 20),
        ("pool.resolution", 6, 7),
        ("pool.viscosity", 1, 50),
        ("slime.substeps", 2, 4),
    ];
    let (mut random, mut preset) = (rand_pcg::Pcg32::seed_from_u64(3), SMALL_PLAYGROUND.to_owned());
    for tick in (0..TEN_MINUTES).step_by(20) {
        let keys = ["forward", "back", "left", "right", "jump", "sprint", "sneak"];
        let held: Vec<_> = keys.into_iter().filter(|_| random.random_bool(0.35)).collect();
        let &(key, lightest, heaviest) = sliders.choose(&mut random).unwrap();
        let value = random.random_range(lightest.min(heaviest)..=lightest.max(heaviest));
        // The heaviest scene comes first. Otherwise meeting it later by chance would count as a leak.
        let (value, heading) = (if tick < ONE_MINUTE { heaviest } else { value }, random.random_range(0..360));
        let (driven, mesher) =
            (["slime", "player"][tick as usize / 600 % 2], ["voxel", "greedy", "smooth"][tick as usize / 400 % 3]);
        let set = format!("{{ {key:?} = {value}, control = {driven:?}, tank.mesher = {mesher:?} }}");
        writeln!(preset, "[[script]]\ntick = {tick}\nhold = {held:?}\nheading = {heading}\nset = {set}").unwrap();
        if let Some((_, action)) = ACTIONS.iter().find(|(due, _)| *due == tick % ONE_MINUTE) {
            writeln!(preset, "{action}").unwrap();
        }
    }
    let folder = Folder::new();
    folder.write("soak.toml", &preset);
    let [early, late] = memory_by_line(&folder, "soak.toml --every 10 --threads 1", [720, TEN_MINUTES as usize / 10]);
    assert!(late < early + 2048, "{early} KiB after two minutes and {late} KiB after ten");
}

#[test]
fn the_largest_benchmark_tank_fits_in_400_megabytes() {
    for mesher in ["voxel", "greedy", "smooth"] {
        let tank = format!("tank --every 1 --set tank.grid=256 --set tank.blob_count=256 --set tank.mesher={mesher}");
        let [peak] = memory_by_line(&Folder::new(), &tank, [3]);
        assert!(peak * 1024 < 400_000_000, "{mesher}: {peak} KiB");
    }
}
