//! A space in a game of your own. A jelly and some water fall into a hammock, and the game is saved and loaded on the way.
//!
//!     cargo run --no-default-features --example hammock

use std::error::Error;
use std::io::Write;

use wobblebox::{Cloth, Collider, Liquid, LiquidKind, SoftBody, Space, Thing};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];

fn main() -> Result<(), Box<dyn Error>> {
    let mut space = Space::new();
    space.colliders_mut().add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;

    // It is laid level, and then its four corners are drawn in.
    let mut cloth = Cloth::new([2.0, 2.0], [16, 16], 20.0, &[0, 15, 240, 255])?;
    cloth.place([0.0, 2.0, 1.0], [1.0, 0.0, 0.0, 1.0])?;
    cloth.move_pins(&[[-0.9, 2.0, 0.9], [0.9, 2.0, 0.9], [-0.9, 2.0, -0.9], [0.9, 2.0, -0.9]])?;
    space.add_cloth(cloth);

    let mut jelly = SoftBody::new([0.5; 3], [6; 3], 60.0)?;
    jelly.place([0.0, 2.6, 0.0], [0.0, 0.0, 0.0, 1.0])?;
    let jelly = space.add_soft_body(jelly);
    (0..120).try_for_each(|_| space.step(GRAVITY, DT))?;

    let mut space = Space::load(&space.save())?;
    let water = space.add_liquid(Liquid::new(LiquidKind::Water, 0.06)?);
    let count = space.fill(water, [0.0, 2.3, 0.0], [0.3, 0.24, 0.3], [0.0; 3])?;
    (0..240).try_for_each(|_| space.step(GRAVITY, DT))?;

    let caught = space.liquid(water)?.positions().filter(|position| position[1] > 1.0).count();
    let [x, height, z] = space.soft_body(jelly)?.centre();
    let hit = space.cast_ray([x, 0.1, z], [0.0, 1.0, 0.0], 5.0)?.ok_or("the ray met nothing")?;
    let lowest = hit.point[1];
    writeln!(
        std::io::stdout(),
        "The hammock sags to {lowest:.2} m, with the jelly and {caught} of {count} drops in it."
    )?;
    assert!(matches!(hit.thing, Thing::Body(_)) && (1.0..height).contains(&lowest) && caught > 0);
    Ok(())
}
