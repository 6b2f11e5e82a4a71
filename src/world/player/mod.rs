//! The player, as a part of the world.

mod draw;
mod stroll;

use glam::{Quat, Vec3};
use serde::Serialize;

pub(super) use self::draw::PlayerDrawing;
pub(super) use self::stroll::Round;
use self::stroll::{GARDEN_ROUND, Stroll};
use crate::characters::controls::Controls;
use crate::characters::player::Player;
use crate::physics::contact::{Collider, OrientedBox};
use crate::physics::hash::StateHash;
use crate::physics::space::Space;
use crate::scene::frame::Frame;
use crate::world::World;
use crate::world::layout::village;
use crate::world::parts::{Command, ScenePart};
use crate::world::saved::Saved;
use crate::world::script::Action;
use crate::world::settings::{Character, Settings};
use crate::world::stage::StageSettings;

#[derive(Clone)]
pub(in crate::world) struct PlayerPart {
    pub(in crate::world) player: Player,
    stroll: Stroll,
}

#[derive(Serialize)]
struct Report {
    position: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    boxes: Option<[BoxReport; 6]>,
}

#[derive(Serialize)]
struct BoxReport {
    name: &'static str,
    centre: Vec3,
    half_extents: Vec3,
    rotation: Quat,
}

impl ScenePart for PlayerPart {
    const TIMERS: [Option<&str>; 2] = [Some("step_player"), Some("mesh_characters")];

    type Drawing = PlayerDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.player
    }

    fn new(world: &World, _: &mut Space) -> Self {
        Self { player: Player::new(&world.settings.player, world.surroundings()), stroll: Stroll::default() }
    }

    fn save(&self, _: &Space, saved: &mut Saved) {
        saved.player = Some(self.player.save());
    }

    fn restore(&mut self, saved: &Saved, world: &World, _: &mut Space) {
        if let Some(player) = saved.player {
            self.player = Player::restored(player, world.surroundings());
        }
    }

    fn apply(&mut self, old: &Settings, world: &World, _: &mut Space) {
        self.player.apply(&old.player, &world.settings.player, world.surroundings());
    }

    fn act(&mut self, command: Command, world: &World, _: &mut Space) {
        if command.action == Action::Teleport && world.settings.driven() == Some(Character::Player) {
            self.player.teleport(command.to, world.surroundings());
        }
    }

    fn prepare(&mut self, world: &World, _: &mut Space) {
        let controls = match world.controls_of(Character::Player) {
            Some(controls) => controls,
            None if world.settings.stage.stroll => {
                let round = if world.settings.stage.is_village() { &village::STROLL } else { &GARDEN_ROUND };
                self.stroll.steer(self.player.position(), round)
            }
            None => Controls::default(),
        };
        self.player.step(&world.settings.player, &controls, world.surroundings());
    }

    fn conclude(&mut self, world: &World, space: &mut Space) {
        self.player.give_way(space, world.surroundings());
    }

    fn colliders(&self, world: &World) -> impl IntoIterator<Item = Collider> {
        // The player stands on the bottom of any liquid, and so has to be heavier in a heavy one.
        let heaviness = world.liquid().map_or(1.0, |liquid| liquid.heaviness_near(&self.player.bounds()));
        self.player.limbs().map(|mut limb| {
            limb.inertia.iter_mut().for_each(|inertia| inertia.mobility /= heaviness);
            limb
        })
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.player.hash(hash);
        self.stroll.hash(hash);
    }

    fn draw(&self, world: &World, drawing: &mut PlayerDrawing, frame: &mut Frame) {
        drawing.draw(world, &self.player, Vec3::ZERO, frame);
    }

    fn report(&self, world: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        let report =
            |(name, OrientedBox { centre, half_extents, rotation })| BoxReport { name, centre, half_extents, rotation };
        let boxes = state.then(|| self.player.parts(world.slim_arms).map(report));
        Some(Report { position: self.player.position(), boxes })
    }
}
