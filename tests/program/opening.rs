//! Any file in the place of a scene, and `--gait` in the place of a script.

use std::path::Path;

use crate::{Folder, refusal, text};

/// Copies one of the built-in textures into `folder`.
pub(crate) fn copy_texture(folder: &Folder, built_in: &str, name: &str) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/pack/assets").join(built_in);
    std::fs::copy(source, folder.path(name)).expect("the texture is there");
}

/// Its size and its paint fit a skin, a cape and a slime.
fn write_ambiguous_image(folder: &Folder, name: &str) {
    let image = image::RgbaImage::from_pixel(64, 32, image::Rgba([200, 40, 40, 255]));
    image.save(folder.path(name)).expect("the folder is writable");
}

fn saved_world(folder: &Folder, arguments: &str) -> toml::Table {
    folder.run(&format!("export {arguments} -o world.toml"));
    text(&folder.read("world.toml")).parse().expect("a preset")
}

#[test]
fn each_kind_of_file_opens_in_the_scene_that_suits_it() {
    let folder = Folder::new();
    copy_texture(&folder, "wobblebox/textures/entity/cape.png", "my cape.PNG");
    copy_texture(&folder, "wobblebox/textures/entity/player/wide/adventurer.png", "skin.png");
    copy_texture(&folder, "minecraft/textures/entity/slime/slime.png", "slime.png");
    // Without an extension, this name would also be that of a built-in fluid.
    copy_texture(&folder, "minecraft/textures/block/lava_still.png", "water");
    folder.run("export tank --part liquid -o pack.zip");
    folder
        .write("scan.nrrd", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: ascii\n\n0 0 0 0 9 9 9 9\n");
    let cases = [
        ("my cape.PNG", "cape", "textures", "cape"),
        ("skin.png", "cape", "textures", "skin"),
        ("slime.png", "slime", "textures", "slime"),
        ("water", "tank", "textures", "fluid"),
        ("pack.zip", "playground", "textures", "pack"),
        ("scan.nrrd", "volume", "volume", "file"),
    ];
    for (file, scene, section, key) in cases {
        let world = saved_world(&folder, &format!("'{file}'"));
        assert_eq!(world["scene"].as_str(), Some(scene), "{file}");
        assert_eq!(Path::new(world[section][key].as_str().unwrap()), Path::new(".").join(file));
    }
    assert_eq!(folder.json_lines("simulate slime.png --ticks 2"), folder.json_lines("simulate slime --ticks 2"));
}

#[test]
fn a_preset_may_still_have_any_name() {
    let folder = Folder::new();
    folder.write("mine.txt", "scene = 'lamp'");
    assert_eq!(saved_world(&folder, "mine.txt")["scene"].as_str(), Some("lamp"));
}

#[test]
fn a_file_that_cannot_be_opened_is_refused_with_what_to_do() {
    let folder = Folder::new();
    write_ambiguous_image(&folder, "plain.png");
    copy_texture(&folder, "wobblebox/textures/entity/cape.png", "cape.png");
    folder.write("damaged.png", "not a picture");
    folder.write("letter.doc", "Dear reader");
    let cases = [
        ("simulate plain.png", "\n  cape --set textures.cape=plain.png\n  slime --set textures.slime=plain.png"),
        ("simulate damaged.png", "it is not a PNG, GIF or TGA image"),
        ("simulate letter.doc", "this is not a preset (.toml), a build, a model, a texture"),
        ("render cape.png -o cape.png", "part of the scene's textures"),
        ("plain.png --record plain.png", "a file that is being opened"),
        ("cape.png missing.png", "there is no such file"),
        ("simulate cape --gait gallop", "the gaits are idle, walk, sprint, sneak, hop, jump"),
        ("simulate tank --gait walk", "--gait needs a scene with the slime or the player"),
    ];
    for (arguments, expected) in cases {
        let message = refusal(&mut folder.command(arguments));
        assert!(message.contains(expected), "{arguments}: {message}");
    }
}

#[test]
fn a_gait_does_what_its_script_would() {
    let folder = Folder::new();
    for (scene, gait, held) in [("cape", "sprint", "'forward', 'sprint'"), ("slime", "jump", "'jump'")] {
        let last = |more: &str| folder.json_lines(&format!("simulate {scene} --ticks 70 {more}"));
        let by_gait = last(&format!("--gait {gait}"));
        assert_eq!(by_gait, last(&format!("--set \"script=[{{ tick = 0, hold = [{held}] }}]\"")));
        assert_ne!(by_gait, last(""));
    }
}
