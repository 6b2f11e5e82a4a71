//! Playing a model's own animation.
//!
//! The animation moves the shape that the joints and the posture pull toward, and never a particle. So the jelly follows
//! it a little late, which is the wobble, and still meets the world by its real surface.

use glam::{Affine3A, Vec3};

use super::drive::has_footing;
use super::{SlimeMut, SlimeSettings};
use crate::characters::DT;
use crate::physics::Environment;
use crate::physics::contact::{Aabb, Obstacles};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::HORIZON;

/// It eases into an animation, or out of one, over this many ticks.
const EASING_TICKS: u32 = 15;
/// While it plays, its posture is this many times as quick, or the limbs would ring at the pace of a walk.
pub(super) const PLAYING_POSTURE: f32 = 2.0;
/// An animation that lifts it off the ground by more than this many blocks carries it there.
const LEAST_LIFT: f32 = 0.01;
/// It is carried while it is within this many blocks of where it should be.
const CARRYING_REACH: f32 = 0.15;
/// The spring and the damper that carry it.
const CARRYING_STIFFNESS: f32 = 500.0;
const CARRYING_DAMPING: f32 = 35.0;
const STRONGEST_CARRYING: f32 = 60.0;
/// Left to itself, it plays on the spot. Its drift is damped at this rate, per second.
const DRIFT_DAMPING: f32 = 8.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Acting {
    /// Its place among the model's animations, and for how many ticks it has played.
    animation: Option<usize>,
    ticks: u32,
    /// Where each bone has the model. It is empty at rest.
    pub(super) pose: Vec<Affine3A>,
    /// How far the pose has its lowest particle off the ground, in blocks.
    lift: f32,
    /// Whether it is being held in the air, and so has something to push against.
    pub(super) is_carried: bool,
    goal: Vec<Affine3A>,
    /// Where the pose has each particle, in blocks.
    pub(super) stance: Vec<Vec3>,
}

impl Acting {
    pub(super) fn is_playing(&self) -> bool {
        !self.pose.is_empty()
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.ticks, self.is_carried.into()]);
        hash.add(&[self.lift]);
    }
}

impl SlimeMut<'_> {
    /// Takes the animation on by a tick, and gives the body the stance that goes with it.
    pub(super) fn act(&mut self, settings: &SlimeSettings, environment: &Environment) {
        let Some(figure) = self.state.form.standing() else { return };
        let (model, acting, size) = (figure.model(), &mut self.state.acting, self.state.size);
        let animation = model.animation(&settings.animation);
        let number = animation.and_then(|own| model.animations.element_offset(own));
        if std::mem::replace(&mut acting.animation, number) != number {
            acting.ticks = 0;
            acting.pose.resize(model.bones.len(), Affine3A::IDENTITY);
        }
        if !acting.is_playing() {
            return;
        }
        acting.ticks += 1;
        match animation {
            Some(own) => {
                model.pose(own, (acting.ticks as f32 * DT) % own.length.max(f32::MIN_POSITIVE), &mut acting.goal)
            }
            None => acting.goal = vec![Affine3A::IDENTITY; model.bones.len()],
        }
        let share = (EASING_TICKS.saturating_sub(acting.ticks) as f32 / 2.0 + 1.0).recip();
        acting.pose.iter_mut().zip(&acting.goal).for_each(|(own, goal)| *own = blend(own, goal, share));
        figure.stance(&acting.pose, &mut acting.stance);
        acting.stance.iter_mut().for_each(|point| *point *= size);
        if animation.is_none() && acting.ticks >= EASING_TICKS {
            *acting = Acting::default();
        }
        self.body.set_stance(&acting.stance);
        let lift = acting.stance.iter().map(|point| point.y).reduce(f32::min).unwrap_or_default().max(0.0);
        let rise = (lift - std::mem::replace(&mut acting.lift, lift)) / DT;
        self.carry(rise, environment);
    }

    /// Its own forces cannot lift it as a whole, so a hop or a hover in the animation is helped along.
    fn carry(&mut self, rise: f32, environment: &Environment) {
        let (lift, velocity) = (self.state.acting.lift, self.body.fit().velocity);
        let foot = self.centre().with_y(self.body.bounds().min.y);
        let below = foot - Vec3::Y * (lift + CARRYING_REACH);
        let ground =
            || Obstacles::for_points(environment.colliders, &Aabb::around([foot, below]), HORIZON).slide(foot, below);
        let is_free = self.state.grab.is_none() && self.state.trick.is_none();
        let gap = (lift > LEAST_LIFT && is_free).then(ground).flatten().map(|slide| foot.y - slide.end.y);
        self.state.acting.is_carried = gap.is_some();
        let lifting = gap.map_or(0.0, |gap| {
            let pull = CARRYING_STIFFNESS * (lift - gap) + CARRYING_DAMPING * (rise - velocity.y);
            (pull - environment.gravity.y).clamp(0.0, STRONGEST_CARRYING)
        });
        let is_standing = is_free && self.state.drive.is_idle() && (gap.is_some() || has_footing(self.body));
        let braking = if is_standing { velocity * -DRIFT_DAMPING } else { Vec3::ZERO };
        self.body.accelerate(|_, _| braking.with_y(lifting));
    }
}

fn blend(from: &Affine3A, to: &Affine3A, share: f32) -> Affine3A {
    let matrix3 = from.matrix3 * (1.0 - share) + to.matrix3 * share;
    Affine3A { matrix3, translation: from.translation * (1.0 - share) + to.translation * share }
}
