//! Finding when a character's motion comes round again, by running it.

use anyhow::Result;
use glam::Vec3;

use crate::output::Progress;
use crate::world::World;
use crate::world::settings::Character;

/// The search goes this many ticks past the length that was asked for, which is longer than any gait or hop.
const OVERRUN: f32 = 200.0;
/// A hop lasts longer as gravity weakens. The search does too, down to this share of the usual gravity.
const WEAKEST_GRAVITY: f32 = 0.1;
/// A difference in velocity counts as the distance that it would make in this many ticks.
const VELOCITY_TICKS: f32 = 3.0;
/// Two poses are alike if their points are this near, in blocks, as a root mean square.
const ALIKE: f32 = 0.15;
/// A mismatch that changes by less than this in a tick is that of a character at rest, which can loop at any length.
const LEVEL: f32 = 1e-4;
/// A mismatch of this many blocks is as bad as a loop that is e times too long or too short.
const MISMATCH_UNIT: f32 = 0.02;

/// The length near `asked` after which the character is best back in its present pose and motion, if it ever is.
pub(super) fn find(world: &World, character: Character, asked: u64, progress: Progress) -> Result<Option<u64>> {
    let searched = asked + (OVERRUN / world.settings().physics.gravity.clamp(WEAKEST_GRAVITY, 1.0)) as u64;
    let play = world.animation_ticks(character);
    let mut world = world.clone();
    let mut pose = world.pose_of(character);
    let mut next_state = || {
        world.step();
        let earlier = std::mem::replace(&mut pose, world.pose_of(character));
        let velocity = pose.iter().zip(&earlier).map(|(&now, &then)| (now - then) * VELOCITY_TICKS).collect();
        [earlier, velocity]
    };
    let (start, mut mismatches) = (next_state(), vec![0.0]);
    for tick in 0..searched {
        progress(tick as f32 / searched as f32)?;
        let [pose, velocity] = next_state();
        mismatches.push(distance(&pose, &start[0]).hypot(distance(&velocity, &start[1])));
    }
    // Any slow motion is nearly unchanged a tick later, so only a dip in the mismatch is a return.
    let dips = mismatches.windows(3).zip(1..).skip(1).filter(|(three, _)| three[1] <= three[0].min(three[2]) + LEVEL);
    // A gentle animation is nearly in its first pose all along, so its whole plays are tried first.
    let plays = play.into_iter().flat_map(|play| (1..).map(move |count| (count as f32 * play).round() as u64));
    let whole_play = best_return(plays.take_while(|&ticks| ticks <= searched), &mismatches, asked);
    Ok(whole_play.or_else(|| best_return(dips.map(|(_, ticks)| ticks), &mismatches, asked)))
}

/// Among `lengths`, the best compromise between a small mismatch and the length that was asked for.
fn best_return(lengths: impl Iterator<Item = u64>, mismatches: &[f32], asked: u64) -> Option<u64> {
    let cost = |ticks: u64| mismatches[ticks as usize] / MISMATCH_UNIT + (ticks as f32 / asked as f32).ln().abs();
    lengths.filter(|&ticks| mismatches[ticks as usize] <= ALIKE).min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
}

/// Whether the character has the same pose in two worlds.
pub(super) fn is_in_step([one, other]: [&World; 2], character: Character) -> bool {
    distance(&one.pose_of(character), &other.pose_of(character)) <= ALIKE
}

/// As a root mean square.
fn distance(one: &[Vec3], other: &[Vec3]) -> f32 {
    if one.len() != other.len() {
        return f32::INFINITY;
    }
    (one.iter().zip(other).map(|(one, &other)| one.distance_squared(other)).sum::<f32>() / one.len().max(1) as f32)
        .sqrt()
}
