//! What high quality promises of light: refraction, tinted shadows, glow, true colours and true alpha.

use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::{Easel, difference, scene};
use crate::render::daylight::Daylight;
use crate::scene::camera::{Camera, View};
use crate::scene::frame::{Frame, Item, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::settings::Settings;

const SIDE: u32 = 160;
const SIZE: [u32; 2] = [SIDE; 2];

fn fine(preset: &str) -> (Frame, Arc<Settings>) {
    scene(&format!("{preset}\nview.quality = 'high'"))
}

fn colour(pixel: &Rgba<u8>) -> Vec3 {
    Vec3::from_slice(&pixel.0.map(f32::from))
}

fn mean(image: &RgbaImage) -> Vec3 {
    image.pixels().map(colour).sum::<Vec3>() / image.pixels().len() as f32
}

fn without(frame: &Frame, is_dropped: impl Fn(&Item) -> bool) -> Frame {
    Frame { items: frame.items.iter().filter(|item| !is_dropped(item)).cloned().collect(), ..frame.clone() }
}

/// The mean colour of a hand's breadth of ground.
fn ground_at(easel: &mut Easel, frame: &Frame, settings: &Settings, focus: Vec3) -> Vec3 {
    let view = View::new(Camera { eye: focus + Vec3::new(0.0, 0.3, 0.05), focus }, Vec2::splat(16.0), 0.0);
    mean(&easel.draw_view(frame, settings, view))
}

/// The slime's items again, moved by `offset`.
fn slime_at(frame: &Frame, offset: Vec3) -> Vec<Item> {
    let placement = Affine3A::from_translation(offset);
    frame.items_of(Part::Slime).map(|item| Item { placement, anchor: item.anchor + offset, ..item.clone() }).collect()
}

#[test]
fn liquids_and_jelly_bend_what_is_behind_them() {
    let mut easel = Easel::new();
    let tank = "scene = 'tank'\ncamera = { pitch = 35, distance = 4 }\ntank.threshold = 0.6\ntank.mesher =";
    for preset in
        [format!("{tank} 'voxel'"), format!("{tank} 'smooth'"), "scene = 'slime'\ncamera.distance = 2.5".into()]
    {
        // Showing the particles turns refraction off, and the frame is the one without them.
        let ((frame, settings), (_, unbent)) = (fine(&preset), fine(&format!("{preset}\nview.particles = true")));
        let apart = difference(&easel.draw(&frame, &settings, SIZE), &easel.draw(&frame, &unbent, SIZE));
        assert!(apart > 0.005, "{preset}: {apart}");
    }
}

#[test]
fn a_thicker_liquid_has_a_deeper_colour() {
    let mut easel = Easel::new();
    let (frame, settings) =
        fine("scene = 'tank'\ntank.threshold = 0.3\nview.background = 'plain'\nview.colour = [255, 255, 255]");
    let liquid = without(&frame, |item| item.part != Part::Liquid(0));
    let middle = liquid.items[0].anchor;
    let view = View::new(Camera { eye: middle + Vec3::Z * 30.0, focus: middle }, Vec2::splat(SIDE as f32), 0.0);
    let [thin, thick] = [0.1, 1.0].map(|depth| {
        let (mut frame, to_middle) = (liquid.clone(), Affine3A::from_translation(middle));
        let squeeze = to_middle * Affine3A::from_scale(Vec3::new(1.0, 1.0, depth)) * to_middle.inverse();
        frame.items[0].placement = squeeze * frame.items[0].placement;
        255.0 - mean(&easel.draw_view(&frame, &settings, view))
    });
    // Even thin water takes most of the red.
    assert!(
        thick.cmpgt(thin).all() && thick.y > 1.3 * thin.y && thick.x > 1.5 * thick.z,
        "it takes {thin} when thin and {thick} when thick"
    );
}

#[test]
fn each_of_a_row_of_slimes_shows_through_the_one_before_it() {
    let mut easel = Easel::new();
    let (frame, settings) = fine("scene = 'slime'\nview.background = 'clear'\nview.shadows = false");
    let (shells, middle) = (without(&frame, |item| item.name != "slime_shell"), Vec3::Y * 0.5);
    let view = View::new(Camera { eye: middle + Vec3::Z * 3.0, focus: middle }, Vec2::splat(32.0), 0.0);
    let clearness = [1, 2, 3, 64].map(|count| {
        let items = (0..count).flat_map(|index| slime_at(&shells, Vec3::NEG_Z * 1.1 * index as f32)).collect();
        let pixel = easel.draw_view(&Frame { items, ..shells.clone() }, &settings, view)[(16, 16)];
        assert!(pixel[1] > pixel[0] && pixel[1] > pixel[2], "{count} slimes are {pixel:?}");
        255 - pixel[3]
    });
    assert!(clearness.is_sorted_by(|near, far| near > far), "{clearness:?}");
}

#[test]
fn jelly_casts_a_pale_shadow_in_its_own_colour() {
    let mut easel = Easel::new();
    let (frame, settings) = fine("scene = 'slime'\nview.plants = false");
    let (bare, lift) = (without(&frame, |item| item.part == Part::Slime), Vec3::Y * 2.0);
    let sun = Daylight::at(settings.view.time).key_direction;
    let spot = (lift + Vec3::Y * 0.5) - sun * (2.5 / sun.y);
    let mut shadow_of = |material: Option<Material>| {
        let mut frame_above = bare.clone();
        let shell = slime_at(&frame, lift).into_iter().find(|item| item.name == "slime_shell");
        frame_above.items.extend(shell.zip(material).map(|(shell, material)| Item { material, ..shell }));
        ground_at(&mut easel, &frame_above, &settings, spot)
    };
    let sunlit = shadow_of(None);
    let [tinted, solid] =
        [Material::Shell(TextureId::Slime), Material::Caster].map(|material| shadow_of(Some(material)) / sunlit);
    assert!(tinted.y > solid.y + 0.1 && tinted.y > tinted.x + 0.05, "jelly leaves {tinted}, and stone {solid}");
}

#[test]
fn lava_and_the_lamp_light_the_ground_at_either_quality() {
    let mut easel = Easel::new();
    for preset in ["scene = 'tank'\ntextures.fluid = 'lava'", "scene = 'lamp'"] {
        for quality in ["low", "high"] {
            let (mut frame, settings) = scene(&format!("{preset}\nview = {{ time = 21, quality = '{quality}' }}"));
            easel.textures.load(&settings.textures);
            let lit = ground_at(&mut easel, &frame, &settings, Vec3::Z * 2.0);
            frame.glows.clear();
            let unlit = ground_at(&mut easel, &frame, &settings, Vec3::Z * 2.0);
            assert!(lit.x > 1.5 * unlit.x, "{preset}, {quality}: {lit} and {unlit}");
        }
    }
}

#[test]
fn the_light_on_still_ground_is_steady_while_lava_moves() {
    let mut easel = Easel::new();
    let mut world = World::new(
        Settings::parse(
            "stage = { slime = false, player = false }\nview = { time = 22, shadows = false, quality = 'high' }",
        )
        .unwrap(),
    );
    let grounds = [0, 20, 20].map(|ticks| {
        (0..ticks).for_each(|_| world.step());
        ground_at(&mut easel, &FrameBuilder::default().draw(&world), world.settings(), Vec3::new(1.0, 0.0, -4.0))
    });
    assert_eq!(grounds, [grounds[0]; 3]);
}

#[test]
fn a_skin_in_daylight_keeps_its_own_colours() {
    let (mut easel, folder) = (Easel::new(), tempfile::tempdir().unwrap());
    for (index, own) in [[200, 60, 50], [40, 90, 210], [235, 235, 235], [224, 172, 130]].into_iter().enumerate() {
        let path = folder.path().join(format!("{index}.png"));
        let own = Rgba([own[0], own[1], own[2], 255]);
        RgbaImage::from_pixel(64, 64, own).save(&path).unwrap();
        let (frame, settings) =
            fine(&format!("scene = 'cape'\ncamera = {{ yaw = 0, pitch = 0 }}\ntextures.skin = '{}'", path.display()));
        easel.textures.load(&settings.textures);
        let chest = colour(&easel.draw(&frame, &settings, SIZE)[(SIDE / 2, SIDE / 2)]);
        assert!(chest.abs_diff_eq(colour(&own), 16.0), "{own:?} shows as {chest}");
    }
}

#[test]
fn a_cape_keeps_its_hue_and_most_of_its_brightness_even_in_the_shade() {
    let (mut easel, folder, own) = (Easel::new(), tempfile::tempdir().unwrap(), Rgba([200, 120, 60, 255]));
    let path = folder.path().join("cape.png");
    RgbaImage::from_pixel(64, 32, own).save(&path).unwrap();
    for (heading, yaw) in [(0, 150), (0, 210), (270, 90)] {
        // The hollow of a fold is meant to be darker.
        let place = format!("player.start.heading = {heading}\ncamera.yaw = {yaw}\ncape.folds = 0");
        let (frame, settings) = fine(&format!("scene = 'cape'\n{place}\ntextures.cape = '{}'", path.display()));
        easel.textures.load(&settings.textures);
        let kept = colour(&easel.draw(&frame, &settings, SIZE)[(SIDE / 2, SIDE / 2)]) / colour(&own);
        let (least, most) = (kept.min_element(), kept.max_element());
        assert!(least > 0.75 && most < 1.1 && most - least < 0.1, "{place}: {kept}");
    }
}

#[test]
fn a_cape_with_only_its_outside_painted_is_seen_from_both_sides() {
    let (mut easel, folder) = (Easel::new(), tempfile::tempdir().unwrap());
    assert!(easel.textures.is_whole_cloth(TextureId::Cape));
    let path = folder.path().join("cape.png");
    RgbaImage::from_fn(64, 32, |x, _| Rgba([200, 120, 60, if x < 11 { 255 } else { 0 }])).save(&path).unwrap();
    for yaw in [0, 180] {
        let view = format!("camera.yaw = {yaw}\nview.background = 'clear'");
        let (frame, settings) = fine(&format!("scene = 'cape'\n{view}\ntextures.cape = '{}'", path.display()));
        easel.textures.load(&settings.textures);
        let cape = without(&frame, |item| item.part != Part::Cape);
        assert_eq!(easel.draw(&cape, &settings, SIZE)[(SIDE / 2, SIDE / 2)][3], 255, "from {yaw} degrees");
    }
}

#[test]
fn the_sun_shows_through_the_cape() {
    let mut easel = Easel::new();
    let (frame, settings) =
        fine("scene = 'cape'\nplayer.start.heading = 90\ncamera.yaw = 270\nview.time = 8\nview.background = 'clear'");
    let cape = without(&frame, |item| item.part != Part::Cape);
    // The sun is on the side away from the eye, and a solid's near side would be in shade.
    let plank = Frame {
        items: vec![Item { material: Material::Solid(TextureId::Cape), ..cape.items[0].clone() }],
        ..cape.clone()
    };
    let [cloth, plank] = [cape, plank].map(|frame| mean(&easel.draw(&frame, &settings, SIZE)).element_sum());
    assert!(cloth > 1.3 * plank, "{cloth} and {plank}");
}

#[test]
fn a_clear_picture_laid_over_grey_is_close_to_one_drawn_on_grey() {
    let mut easel = Easel::new();
    for (name, quality) in ["playground", "slime"].into_iter().flat_map(|name| [(name, "low"), (name, "high")]) {
        let [clear, plain] = ["clear", "plain"].map(|background| {
            let view = format!("background = '{background}', colour = [90, 90, 90], quality = '{quality}'");
            let (frame, settings) = scene(&format!("scene = '{name}'\nview = {{ {view} }}"));
            easel.draw(&frame, &settings, SIZE)
        });
        assert!(
            clear.pixels().filter(|pixel| (30..225).contains(&pixel[3])).count() > 100,
            "{name} has no partial alpha"
        );
        for (clear, plain) in clear.pixels().zip(plain.pixels()) {
            let laid = Vec3::splat(90.0).lerp(colour(clear), f32::from(clear[3]) / 255.0);
            assert!(laid.abs_diff_eq(colour(plain), 2.5), "{name}, {quality}: {clear:?} and {plain:?}");
        }
    }
}

#[test]
fn the_night_is_dark_and_has_stars() {
    let mut easel = Easel::new();
    let view = View::new(Camera { eye: Vec3::Y, focus: Vec3::new(1.0, 2.0, 0.0) }, UVec2::splat(400).as_vec2(), 0.0);
    for quality in ["low", "high"] {
        let [day, night] = [12, 0].map(|hour| {
            let (frame, settings) =
                scene(&format!("scene = 'cape'\nview = {{ time = {hour}, quality = '{quality}' }}"));
            easel.draw_view(&without(&frame, |_| true), &settings, view)
        });
        let is_star = |&(x, y): &(u32, u32)| {
            let around = [(x - 3, y), (x + 3, y), (x, y - 3), (x, y + 3)];
            around.into_iter().all(|other| night[(x, y)][0] > night[other][0].saturating_add(40))
        };
        let stars = (3..397).flat_map(|x| (3..397).map(move |y| (x, y))).filter(is_star).count();
        assert!(stars > 5 && mean(&night).length() < 0.3 * mean(&day).length(), "{quality}: {stars} stars");
    }
}

#[test]
fn a_wall_between_the_camera_and_the_slime_fades() {
    let mut easel = Easel::new();
    for quality in ["low", "high"] {
        let (mut frame, settings) =
            scene(&format!("slime.start.position = [-8, 0.5, 9.4]\nview.quality = '{quality}'\nview.shadows = false"));
        let slime_shows = |easel: &mut Easel, frame: &Frame| {
            let gone = without(frame, |item| item.name == "slime_shell");
            difference(&easel.draw(frame, &settings, SIZE), &easel.draw(&gone, &settings, SIZE))
        };
        let faded = slime_shows(&mut easel, &frame);
        frame.obstacles.clear();
        let hidden = slime_shows(&mut easel, &frame);
        assert!(faded > 0.01 && hidden < 0.001, "{quality}: {faded} with the fade and {hidden} without");
    }
}

#[test]
fn a_wall_just_under_the_eye_fades_though_it_does_not_hide_the_slime() {
    let (mut easel, (mut frame, settings)) = (Easel::new(), scene("slime.start.position = [-2, 0.5, 4.5]"));
    let faded = easel.draw(&frame, &settings, SIZE);
    frame.obstacles.clear();
    assert!(difference(&faded, &easel.draw(&frame, &settings, SIZE)) > 0.15);
}

#[test]
fn the_shade_at_the_foot_of_a_block_has_no_dark_streaks_from_a_low_angle() {
    let (mut easel, mut darkest) = (Easel::new(), 1.0_f32);
    let (frame, settings) = fine("scene = 'slime'\nview.shadows = false\nview.plants = false");
    let shaded = without(&frame, |item| !matches!(item.material, Material::Ground(_) | Material::Shade));
    let bare = without(&shaded, |item| item.material == Material::Shade);
    for height in [0.2, 0.3, 0.45, 0.6, 0.8, 1.1] {
        let camera = Camera { eye: Vec3::new(3.0, height, 9.0), focus: Vec3::ZERO };
        let view = View::new(camera, Vec2::splat(SIDE as f32), 0.0);
        let [shaded, bare] = [&shaded, &bare].map(|frame| easel.draw_view(frame, &settings, view));
        let shares = shaded.pixels().zip(bare.pixels()).map(|(shaded, bare)| colour(shaded).y / colour(bare).y);
        darkest = shares.fold(darkest, f32::min);
    }
    // Full shade leaves 62% of the brightness.
    assert!((0.58..0.9).contains(&darkest), "{darkest}");
}
