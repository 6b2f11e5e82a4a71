//! The order of a tick, and when the slime sleeps through one.

use glam::Vec3;
use rand::RngExt;

use super::drive::Drive;
use super::dynamics::Surroundings;
use super::obstacles::grown;
use super::{GRAVITY, Slime, SlimeSettings, Visitor};
use crate::characters::DT;
use crate::characters::controls::Controls;
use crate::physics::colliders::{Arena, Block};

/// The share of its friction that is left while it glides or is shoved.
const GLIDING_GRIP: f32 = 0.1;
/// While it lies on the ground, these rates damp its spin and all its motion, per second. The last is added as its
/// fastest particle slows from the calm speed to none, which cuts a wobble's long, faint tail.
const ROCKING_DAMPING: f32 = 10.0;
const GROUND_DAMPING: f32 = 2.0;
const CALM_DAMPING: f32 = 7.0;
const CALM_SPEED: f32 = 0.6;
/// It sleeps once no particle has exceeded this speed for this many ticks.
const SLEEPING_SPEED: f32 = 2e-3;
const SLEEPING_TICKS: u32 = 60;
/// A visitor that moves within this distance wakes it.
const WAKING_DISTANCE: f32 = 0.1;

impl Slime {
    /// Advances by one tick.
    pub(crate) fn step(
        &mut self,
        settings: &SlimeSettings,
        controls: &Controls,
        arena: &Arena,
        visitor: Option<Visitor>,
    ) {
        let touched_ground = self.dynamics.touches.ground || self.is_asleep();
        self.notice(controls, arena, visitor);
        let is_shoved = self.dynamics.touches.visitor;
        self.dynamics.clear_touches(arena.blocks.len());
        self.droplets.step(arena);
        if !self.is_asleep() {
            self.gather_obstacles(arena);
            match self.trick {
                Some(trick) => self.trick = self.perform(trick, arena),
                None => self.simulate(settings, controls, visitor, touched_ground, is_shoved),
            }
            let velocity_before = self.fit.velocity;
            self.protect(arena);
            self.tame(velocity_before);
            self.damp(settings.damping);
            self.free_if_snagged(Drive::is_asked(controls), arena);
            self.shed_droplets(settings);
            self.easing.advance(&self.body.positions);
            self.count_still_ticks();
        }
        self.rescues += u64::from(std::mem::take(&mut self.was_rescued));
    }

    /// Wakes up for whatever has changed around it.
    fn notice(&mut self, controls: &Controls, arena: &Arena, visitor: Option<Visitor>) {
        if self.arena != *arena {
            self.finish_edit(arena);
        }
        // No particle of a slime at rest is further than an edge from its centre, so a distant visitor costs nothing.
        let around = grown(Block { min: self.fit.centre, max: self.fit.centre }, Vec3::ONE);
        let near = visitor.filter(|visitor| {
            visitor.is_within(WAKING_DISTANCE, around) && visitor.is_within(WAKING_DISTANCE, self.body.bounds())
        });
        if Drive::is_asked(controls) || near != self.visitor {
            self.wake();
        }
        self.visitor = near;
    }

    fn simulate(
        &mut self,
        settings: &SlimeSettings,
        controls: &Controls,
        visitor: Option<Visitor>,
        touched_ground: bool,
        is_shoved: bool,
    ) {
        let (body, fit) = (&mut self.body, &self.fit);
        if self.grab.is_some() {
            self.drive = Drive::default();
        }
        let push = self.drive.steer(settings, controls, body, fit, touched_ground);
        let particles = body.positions.iter().zip(&body.rest);
        self.accelerations.clear();
        self.accelerations.extend(particles.map(|(&at, rest)| push.at(at - fit.centre, rest.y) - Vec3::Y * GRAVITY));
        if let Some(grab) = &self.grab {
            grab.accelerate(body, fit, &mut self.accelerations);
        }

        let press = visitor.map(|visitor| visitor.press(fit.centre));
        let is_gliding = push.gliding || (is_shoved && press.is_some_and(|press| press.normal.y == 0.0));
        let friction = settings.friction * if is_gliding { GLIDING_GRIP } else { 1.0 };
        let surroundings = Surroundings {
            obstacles: &self.obstacles,
            press,
            friction,
            centre: fit.centre,
            accelerations: &self.accelerations,
        };
        self.dynamics.tick(body, &surroundings, self.is_protected);
    }

    /// Damps the wobble. The rigid motion is damped only while the slime is left to itself on the ground, where
    /// rocking and bobbing are mostly rigid and would go on for many seconds.
    fn damp(&mut self, rate: f32) {
        let share = |rate: f32| 1.0 - (-rate * DT).exp();
        let is_lying = self.dynamics.touches.ground && self.drive.is_idle() && !self.dynamics.touches.visitor;
        let calm = (1.0 - self.body.top_speed() / CALM_SPEED).max(0.0);
        let [wobble, rocking, all] = [rate, ROCKING_DAMPING, GROUND_DAMPING + CALM_DAMPING * calm].map(share);
        let (rocking, all) = if is_lying { (rocking, all) } else { (0.0, 0.0) };
        let fit = &mut self.fit;
        for (velocity, &position) in self.body.velocities.iter_mut().zip(&self.body.positions) {
            let turning = fit.spin.cross(position - fit.centre);
            *velocity += (fit.velocity + turning - *velocity) * wobble - turning * rocking;
            *velocity *= 1.0 - all;
        }
        fit.velocity *= 1.0 - all;
        fit.spin *= (1.0 - rocking) * (1.0 - all);
    }

    fn shed_droplets(&mut self, settings: &SlimeSettings) {
        for impact in &self.dynamics.touches.impacts {
            let is_outer = self.body.rest[impact.particle].abs().max_element() == 0.5;
            let speed = -impact.velocity.dot(impact.normal);
            if is_outer && speed > settings.droplet_threshold && self.random.random::<f32>() < settings.droplet_chance {
                let outward =
                    (impact.position - self.fit.centre).reject_from_normalized(impact.normal).normalize_or_zero();
                self.droplets.shed(impact.position, impact.normal, outward, speed, &mut self.random);
            }
        }
    }

    fn count_still_ticks(&mut self) {
        let is_busy = self.trick.is_some() || self.grab.is_some() || self.easing.positions().is_some();
        let is_still = !is_busy && self.drive.is_idle() && self.body.top_speed() < SLEEPING_SPEED;
        self.still_ticks = if is_still { self.still_ticks + 1 } else { 0 };
        if self.is_asleep() {
            self.body.velocities.fill(Vec3::ZERO);
            (self.fit.velocity, self.fit.spin) = (Vec3::ZERO, Vec3::ZERO);
        }
    }

    /// Whether it has come to rest, so that its particles stay as they are until something disturbs it.
    pub(crate) fn is_asleep(&self) -> bool {
        self.still_ticks >= SLEEPING_TICKS
    }
}
