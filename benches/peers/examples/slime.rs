//! A soft body against rapier3d's, on one thread: a tilted cube lands at the speed of a 10-block drop.
//!
//! The fall itself is left out, since it costs our body almost nothing.

use wobblebox::Error;
use wobblebox_peers::jelly::{self, Landing, Ours, Rapier, Solver};
use wobblebox_peers::race;

const TICKS: usize = 180;
const HARD: [Landing; 1] = [Landing { centre: [0.0, 1.0, 0.0], speed: 14.0, tilt: [35.0, 10.0, 45.0] }];

fn main() -> Result<(), Error> {
    let hertz = jelly::matching_edge_hertz()?;
    let (small, large) = (Ours::new(&HARD, 8)?, Ours::new(&HARD, 16)?);
    jelly::check(small.clone(), Rapier::new(&HARD, hertz), TICKS);
    // The small body lands 8 times, so that every job runs about as long and is as likely to be interrupted.
    let [eight_small, large, rapier] = race([
        &mut || (0..8).map(|_| small.clone().run(TICKS).bodies.len()).sum(),
        &mut || large.clone().run(TICKS).bodies.len(),
        &mut || Rapier::new(&HARD, hertz).run(TICKS).bodies.len(),
    ])
    .map(|ms| ms / TICKS as f64);
    let small = eight_small / 8.0;
    println!("| Scene | Wobblebox, ms a tick | rapier3d, ms a tick | Times faster |\n|---|---|---|---|");
    println!("| 8³ cube, 10-block drop | {small:.3} | {rapier:.3} | {:.1} |\n", rapier / small);
    println!("| 8³, ms a tick | 16³, ms a tick | Growth in cost per particle |\n|---|---|---|");
    println!("| {small:.3} | {large:.3} | {:.2} |", large / small / 8.0);
    Ok(())
}
