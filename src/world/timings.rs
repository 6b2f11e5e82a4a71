//! Where a tick's time goes.

use super::PartKind;
use super::stage::StageSettings;

/// The milliseconds that each kind of part took when it last stepped, and when it was last drawn.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timings {
    pub(super) steps: [f32; PartKind::ALL.len()],
    pub(super) drawings: [f32; PartKind::ALL.len()],
}

/// Tells the seconds since some fixed moment.
pub(crate) type Clock = fn() -> f64;

/// Does some work, and returns the milliseconds that it took, or zero without a clock.
pub(super) fn timed(clock: Option<Clock>, work: impl FnOnce()) -> f32 {
    let now = || clock.map_or(0.0, |clock| clock());
    let start = now();
    work();
    ((now() - start) * 1e3) as f32
}

/// The system's clock, for the window and for `bench`. The library never reads it, since WebAssembly has none.
#[cfg(feature = "app")]
pub(crate) fn system_clock() -> f64 {
    use std::sync::LazyLock;
    use std::time::Instant;

    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

impl Timings {
    /// Adds the `time` of the space's step to those of the parts, in proportion to what their own bodies cost in it.
    pub(super) fn share_out(&mut self, time: f32, costs: [f64; PartKind::ALL.len()]) {
        let total = costs.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.steps.iter_mut().zip(costs).for_each(|(step, cost)| *step += time * (cost / total) as f32);
    }

    /// The figures for the parts that a stage has, by their keys in the output of `bench --json`.
    pub(crate) fn rows(&self, stage: &StageSettings) -> Vec<(&'static str, f32)> {
        let mut rows: Vec<(&str, f32)> = Vec::new();
        for (timer, times) in [self.steps, self.drawings].into_iter().enumerate() {
            let staged = PartKind::ALL.iter().zip(times).filter(|(kind, _)| kind.is_staged(stage));
            for (name, time) in staged.filter_map(|(kind, time)| Some((kind.timers()[timer]?, time))) {
                match rows.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, sum)) => *sum += time,
                    None => rows.push((name, time)),
                }
            }
        }
        rows
    }

    /// Moves each figure the share `weight` of the way to `other`'s.
    pub(crate) fn blend(&mut self, other: &Self, weight: f32) {
        let own = self.steps.iter_mut().chain(&mut self.drawings);
        own.zip(other.steps.into_iter().chain(other.drawings)).for_each(|(own, other)| *own += (other - *own) * weight);
    }
}
