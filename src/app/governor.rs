//! Choosing the quality and the resolution of the window's scene from how long its frames take.
//!
//! The choices form a ladder, from the finest down. Slow frames step down it. A display that sets the pace hides how
//! much time is to spare, so the way up is to try, and each try that fails makes the next wait much longer.

use crate::render::Detail;
use crate::world::settings::view::{Quality, ViewSettings};

/// The longest frame that counts as smooth, in seconds. Resolution buys less in software, so there it asks only for
/// enough to keep the slower frames above 30 a second.
const BUDGET: f32 = 1.0 / 48.0;
const SOFTWARE_BUDGET: f32 = 1.0 / 36.0;
/// Times within this factor of each other count as the same.
const TOLERANCE: f32 = 1.15;
/// A rung takes about this much longer than the one below it.
const RUNG_COST: f32 = 1.3;
const SCALES: [f32; 6] = [1.0, 5.0 / 6.0, 2.0 / 3.0, 0.5, 1.0 / 3.0, 0.25];
/// The scene keeps at least this many rows of pixels.
const FEWEST_ROWS: f32 = 480.0;
/// High quality gives way to low rather than go under this many.
const FEWEST_FINE_ROWS: f32 = 720.0;
/// A verdict takes at least this many seconds and this many frames. It is their median, which ignores a hitch.
const WATCHING: (f32, usize) = (0.5, 5);
/// Seconds of smooth frames before the first try of a finer rung.
const FIRST_WAIT: f32 = 8.0;
/// A failure lengthens that wait by this factor.
const BACKOFF: f32 = 8.0;

/// What the choice is made under.
#[derive(Clone, Copy)]
pub(super) struct Conditions<'a> {
    pub(super) settings: &'a ViewSettings,
    /// Of the window, in pixels.
    pub(super) height: u32,
    pub(super) is_software: bool,
    pub(super) has_high_quality: bool,
    /// The time between two refreshes of the display, in seconds.
    pub(super) refresh: f32,
}

impl Conditions<'_> {
    fn ladder(&self) -> Vec<Detail> {
        let ViewSettings { quality, scale, auto_scale, .. } = *self.settings;
        let has_high =
            self.has_high_quality && (quality == Quality::High || quality == Quality::Auto && !self.is_software);
        let has_low = quality != Quality::High || !has_high;
        let rungs = |is_high_quality, fewest_rows: f32| {
            let is_enough = move |&scale: &f32| scale == 1.0 || (scale * self.height as f32).round() >= fewest_rows;
            let scales: Vec<f32> =
                if auto_scale { SCALES.into_iter().filter(is_enough).collect() } else { vec![scale] };
            scales.into_iter().map(move |scale| Detail { is_high_quality, scale })
        };
        let high = rungs(true, if has_low { FEWEST_FINE_ROWS } else { FEWEST_ROWS }).filter(|_| has_high);
        high.chain(rungs(false, FEWEST_ROWS).filter(|_| has_low)).collect()
    }

    fn budget(&self) -> f32 {
        (if self.is_software { SOFTWARE_BUDGET } else { BUDGET }).max(self.refresh * TOLERANCE)
    }
}

#[derive(Default)]
pub(super) struct Governor {
    /// Each rung, with how long its frames took when it was last stood on.
    ladder: Vec<(Detail, f32)>,
    rung: usize,
    frames: Vec<f32>,
    /// Seconds of smooth frames since the last slow ones.
    calm: f32,
    failed_tries: i32,
    has_climbed: bool,
    /// Stepping down did not help frames of this length, so something else is slow.
    futile_at: Option<f32>,
}

impl Governor {
    /// The detail of the next picture. New settings, or a window of another size, may begin the search again.
    pub(super) fn detail(&mut self, conditions: &Conditions) -> Detail {
        let ladder = conditions.ladder();
        if !self.rungs().eq(ladder.iter().copied()) {
            *self = Self { ladder: ladder.into_iter().map(|detail| (detail, f32::MAX)).collect(), ..Self::default() };
        }
        self.ladder[self.rung].0
    }

    /// All that it may choose.
    pub(super) fn rungs(&self) -> impl Iterator<Item = Detail> {
        self.ladder.iter().map(|rung| rung.0)
    }

    /// Another scene may be lighter, so a finer rung is soon tried again.
    pub(super) fn forgive(&mut self) {
        (self.failed_tries, self.futile_at) = (0, None);
    }

    /// Takes the seconds between two pictures, of which the second was wanted as soon as it could be had.
    pub(super) fn note(&mut self, seconds: f32, conditions: &Conditions) {
        self.frames.push(seconds);
        let watched: f32 = self.frames.iter().sum();
        if watched < WATCHING.0 || self.frames.len() < WATCHING.1 {
            return;
        }
        self.frames.sort_by(f32::total_cmp);
        let time = self.frames[self.frames.len() / 2];
        self.frames.clear();
        self.ladder[self.rung].1 = time;
        if time > conditions.budget() {
            self.calm = 0.0;
            return self.step_down(time, conditions);
        }
        (self.calm, self.futile_at) = (self.calm + watched, None);
        let may_have_room = time < conditions.refresh * TOLERANCE || time * RUNG_COST < conditions.budget();
        if self.rung > 0 && may_have_room && self.calm > FIRST_WAIT * BACKOFF.powi(self.failed_tries) {
            (self.rung, self.has_climbed) = (self.rung - 1, true);
        }
    }

    fn step_down(&mut self, time: f32, conditions: &Conditions) {
        if self.futile_at.is_some_and(|futile| time < futile * TOLERANCE) {
            return;
        }
        self.failed_tries += i32::from(std::mem::take(&mut self.has_climbed));
        if self.rung + 1 < self.ladder.len() {
            self.rung += 1;
        } else if self.failed_tries == 0 && !conditions.is_software {
            // In software the pixels take their time from the cores that do all the rest, so fewer always help.
            self.give_back(time);
        }
    }

    /// Even the last rung is slow, so the finest that is no slower is the best. That one may have been timed while the
    /// machine was less busy, so going back to it is a try, which fails unless it keeps up with the last rung's `time`.
    fn give_back(&mut self, time: f32) {
        let finest = self.ladder.iter().position(|rung| rung.1 <= time * TOLERANCE).unwrap_or(self.rung);
        (self.has_climbed, self.rung, self.futile_at) = (finest < self.rung, finest, Some(time));
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    const REFRESH: f32 = 1.0 / 60.0;

    fn conditions(settings: &ViewSettings, height: u32, is_software: bool) -> Conditions<'_> {
        Conditions { settings, height, is_software, has_high_quality: true, refresh: REFRESH }
    }

    /// Plays for five minutes with jitter and hitches. Gives each detail that was chosen, and from which second.
    fn play(conditions: Conditions, cost: impl Fn(Detail, f32) -> f32) -> Vec<(f32, Detail)> {
        let (mut governor, mut random) = (Governor::default(), Pcg32::seed_from_u64(1));
        let (mut now, mut choices) = (0.0, Vec::new());
        while now < 300.0 {
            let detail = governor.detail(&conditions);
            choices.push((now, detail));
            let hitch = if random.random_bool(0.01) { 0.3 } else { 0.0 };
            let seconds = (cost(detail, now) * random.random_range(0.9..1.1)).max(REFRESH) + hitch;
            governor.note(seconds, &conditions);
            now += seconds;
        }
        choices.dedup_by_key(|choice| choice.1);
        choices
    }

    fn by_pixels(full: f32) -> impl Fn(Detail, f32) -> f32 {
        move |detail, _| full * detail.scale * detail.scale * if detail.is_high_quality { 1.0 } else { 0.2 }
    }

    #[test]
    fn any_card_at_4k_soon_settles_on_what_is_smooth() {
        let settings = ViewSettings::default();
        for full in (0..60).map(|step| 0.004 * 1.1_f32.powi(step)) {
            let choices = play(conditions(&settings, 2160, false), by_pixels(full));
            let last = choices[choices.len() - 1].1;
            assert!(by_pixels(full)(last, 0.0) < BUDGET * 1.05, "{full}: {choices:?}");
            assert!(full > REFRESH || choices.len() == 1, "{full}: {choices:?}");
            let late = choices.iter().filter(|choice| choice.0 > 30.0).count();
            assert!(late <= 4, "{full} pumps: {choices:?}");
        }
    }

    #[test]
    fn software_at_720p_keeps_two_thirds_and_low_quality() {
        let choices = play(conditions(&ViewSettings::default(), 720, true), by_pixels(5.0));
        assert!(choices.iter().all(|(_, detail)| !detail.is_high_quality && detail.scale >= 2.0 / 3.0));
        assert_eq!(choices[choices.len() - 1].1.scale, 2.0 / 3.0);
    }

    #[test]
    fn detail_comes_back_after_a_busy_spell_and_when_giving_it_up_does_not_help() {
        let settings = ViewSettings::default();
        let busy_spell = |detail, now| by_pixels(if now < 20.0 { 0.1 } else { 0.005 })(detail, now);
        for choices in [
            play(conditions(&settings, 1440, false), busy_spell),
            play(conditions(&settings, 1440, false), |_, _| 0.05),
        ] {
            assert!(choices.len() > 2 && choices[choices.len() - 1].0 < 100.0, "{choices:?}");
            assert_eq!(choices[choices.len() - 1].1, Detail::full_size(true));
        }
    }

    #[test]
    fn a_slow_spell_on_the_last_rung_does_not_bring_back_a_slower_one() {
        let settings = ViewSettings { quality: Quality::Low, ..Default::default() };
        for (is_software, start) in [false, true].into_iter().flat_map(|kind| [1.2, 20.0].map(|start| (kind, start))) {
            let conditions = conditions(&settings, 720, is_software);
            let cost = |detail: Detail, now| {
                conditions.budget() * (0.75 + 0.45 * detail.scale.powi(2)) * if now < start { 1.0 } else { 1.2 }
            };
            let choices = play(conditions, cost);
            let (settled, last) = choices[choices.len() - 1];
            assert!(last.scale < 1.0 && settled < start + 3.0, "{choices:?}");
        }
    }

    #[test]
    fn what_the_user_chose_is_kept() {
        let settings = ViewSettings { quality: Quality::High, scale: 0.4, auto_scale: false, ..Default::default() };
        assert_eq!(
            play(conditions(&settings, 720, true), |_, _| 1.0),
            [(0.0, Detail { is_high_quality: true, scale: 0.4 })]
        );
    }
}
