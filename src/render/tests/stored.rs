//! Small pictures of every scene, compared with those in `tests/pictures`.
//!
//! They show tick 0, so that a change to the physics leaves them alone. After a change that is meant to show, run the
//! test with `UPDATE_PICTURES=1`, and look at what it wrote.

use std::path::Path;

use super::{Easel, difference, scene};
use crate::world::settings::scenes;

const SIZE: [u32; 2] = [192, 128];
/// The share of pixels that may differ plainly. Drivers disagree along edges, and in their choice of mipmap.
const STRAY_PIXELS: f32 = 0.02;
/// The mean difference of a channel, out of 255, which catches a faint change to the whole picture.
const DRIFT: f32 = 1.5;

#[test]
fn every_scene_looks_as_stored_at_both_qualities() {
    let (mut easel, folder) = (Easel::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pictures"));
    let by_day = scenes::names().map(|name| (name.to_owned(), format!("format = 2\nscene = '{name}'")));
    let grounds = [("park", "stage.ground = 'park'"), ("moon", "scene = 'slime'\nstage.ground = 'moon'")];
    let grounds = grounds.map(|(name, preset)| (name.to_owned(), preset.to_owned()));
    let later = [("dusk", 18.3), ("night", 23.0)].map(|(name, hour)| (name.to_owned(), format!("view.time = {hour}")));
    let mut changed = Vec::new();
    for (name, preset) in by_day.chain(later).chain(grounds) {
        for quality in ["low", "high"] {
            let (frame, settings) = scene(&format!("{preset}\nview.quality = '{quality}'"));
            let (drawn, path) = (easel.draw(&frame, &settings, SIZE), folder.join(format!("{name}-{quality}.png")));
            if std::env::var_os("UPDATE_PICTURES").is_some() {
                image::DynamicImage::from(drawn.clone()).into_rgb8().save(&path).unwrap();
            }
            let stored = image::open(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).into_rgba8();
            let total: f32 = drawn.iter().zip(stored.iter()).map(|(a, b)| f32::from(a.abs_diff(*b))).sum();
            let (stray, drift) = (difference(&drawn, &stored), total / drawn.len() as f32);
            if stray > STRAY_PIXELS || drift > DRIFT {
                changed.push(format!("{name}-{quality}: {:.1}% of pixels, and {drift:.1} on average", 100.0 * stray));
            }
        }
    }
    assert!(changed.is_empty(), "if these changes are meant, run with UPDATE_PICTURES=1:\n{}", changed.join("\n"));
}
