//! The playground with live input. A simple bot makes the player chase the slime, and flattens it on arrival.
//!
//!     cargo run --no-default-features --example drive

use std::error::Error;
use std::io::Write;

use wobblebox::{Action, Control, Settings, World};

/// The player is this near to the slime's first particle when the two touch.
const REACH: f32 = 1.5;

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::new(&Settings::scene("playground")?)?;
    world.stop_script();
    world.act(Action::Teleport([0.0, 0.5, 8.0]))?;
    world.set("control", "player")?;

    while world.tick() < 600 {
        let (player, slime) = (world.player_position().ok_or("the scene has no player")?, world.slime_positions()[0]);
        let (x, z) = (slime[0] - player[0], slime[2] - player[2]);
        if x.hypot(z) < REACH {
            world.act(Action::Flatten)?;
            writeln!(std::io::stdout(), "The player caught the slime at tick {}.", world.tick())?;
            return Ok(());
        }
        world.drive(&[Control::Forward, Control::Sprint], x.atan2(z).to_degrees())?;
        world.step();
    }
    Err("the slime got away".into())
}
