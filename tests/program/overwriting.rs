//! No output replaces an input, and no side file replaces anything but its own earlier self.

use image::{Rgba, RgbaImage};

use crate::{Folder, refusal, text};

fn paint(folder: &Folder, name: &str, [width, height]: [u32; 2], red: u8) {
    std::fs::create_dir_all(folder.path(name).with_file_name("")).expect("the folder is writable");
    let picture = RgbaImage::from_fn(width, height, |_, y| Rgba([red, y as u8, 0, 255]));
    picture.save(folder.path(name)).expect("the folder is writable");
}

/// The files that an OBJ names: its MTL file, and then its textures.
fn side_files(folder: &Folder, obj: &str) -> Vec<String> {
    let named = |file: &str, keyword: &str| -> Vec<String> {
        text(&folder.read(file)).lines().filter_map(|line| line.strip_prefix(keyword)).map(String::from).collect()
    };
    let library = named(obj, "mtllib ");
    [library.clone(), named(&library[0], "map_Kd ")].concat()
}

fn cape_red(folder: &Folder, obj: &str) -> u8 {
    image::open(folder.path(&side_files(folder, obj)[1])).expect("a PNG").into_rgba8()[(1, 1)][0]
}

#[test]
fn an_input_is_refused_as_an_output_before_any_work_however_it_is_spelled() {
    const WATER: &str = "pack/assets/minecraft/textures/block/water_still.png";
    let folder = Folder::new();
    paint(&folder, "cape.png", [64, 32], 1);
    paint(&folder, WATER, [16, 16], 2);
    paint(&folder, "bedrock/textures/blocks/stone.png", [16, 16], 2);
    folder.write("bedrock/manifest.json", "{}");
    folder.write("cape.png.mcmeta", "{}");
    folder.write("mine.toml", "scene = 'cape'\ntextures.cape = 'cape.png'");
    folder
        .write("scan.nhdr", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: data.glb\n");
    folder.write("data.glb", "abcdefgh");
    std::fs::hard_link(folder.path("cape.png"), folder.path("twin.png")).unwrap();
    let mut cases = vec![
        ("render mine.toml -o", "cape.png"),
        ("render mine.toml -o", "pack/../cape.png"),
        ("render mine.toml -o", "twin.png"),
        ("render tank --set textures.pack=pack -o", WATER),
        ("render tank --set textures.pack=bedrock -o", "bedrock/textures/blocks/stone.png"),
        ("export volume --set volume.file=scan.nhdr -o", "data.glb"),
        ("mine.toml --record", "./mine.toml"),
        ("mine.toml --record", "cape.png.mcmeta"),
        ("volume --set volume.file=scan.nhdr --record", "scan.nhdr"),
    ];
    #[cfg(unix)]
    {
        use std::os::unix::fs::symlink;
        paint(&folder, "lava.png", [16, 16], 3);
        symlink("cape.png", folder.path("link.png")).unwrap();
        symlink(folder.path("lava.png"), folder.path(&WATER.replace("water", "lava"))).unwrap();
        cases.push(("render mine.toml -o", "link.png"));
        cases.push(("render cape --set textures.cape=link.png -o", "cape.png"));
        cases.push(("render tank --set textures.pack=pack -o", "lava.png"));
    }
    for (command, output) in cases.drain(..) {
        // This much work would never end.
        let ticks = if command.ends_with("-o") { "--ticks 999999999999" } else { "" };
        let before = folder.read(output);
        let message = refusal(&mut folder.command(&format!("{command} {output} {ticks}")));
        assert!(message.contains(&format!("will not write {output}: it is")), "{command} {output}: {message}");
        assert_eq!(folder.read(output), before);
    }
    // What merely lies in a pack's folder is no input.
    (0..2).for_each(|_| drop(folder.run("export tank --set textures.pack=pack -o pack/tank.glb")));
}

#[test]
fn a_recording_that_could_not_be_written_is_refused_at_the_start() {
    let folder = Folder::new();
    folder.write("locked.toml", "");
    let mut permissions = folder.path("locked.toml").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("locked.toml"), permissions).unwrap();
    for name in ["locked.toml", ".", "new/", &"n".repeat(300)] {
        let message = refusal(&mut folder.command(&format!("tank --record {name}")));
        assert!(message.contains(&format!("--record: cannot write {name}")), "{message}");
    }
}

#[test]
fn a_side_file_spares_an_input_and_a_stranger_and_says_so() {
    let folder = Folder::new();
    paint(&folder, "my_cape.png", [64, 96], 1);
    folder.write("my.mtl", "newmtl mine");
    let before = ["my_cape.png", "my.mtl"].map(|name| folder.read(name));
    for ticks in [0, 30] {
        let command = format!("export cape --part cape --set textures.cape=my_cape.png --ticks {ticks} -o my.obj");
        let notices = text(&folder.run(&command).stderr);
        assert!(notices.contains("my_cape_2.png") && notices.contains("my_2.mtl"), "{notices}");
        assert_eq!(side_files(&folder, "my.obj"), ["my_2.mtl", "my_cape_2.png"]);
        assert_eq!(["my_cape.png", "my.mtl"].map(|name| folder.read(name)), before);
    }
}

#[test]
fn an_export_replaces_its_own_side_files_until_they_are_edited_or_used() {
    let folder = Folder::new();
    let export = |red, obj: &str| {
        paint(&folder, "art.png", [64, 32], red);
        let output = folder.run(&format!("export cape --part cape --set textures.cape=art.png -o '{obj}'"));
        assert_eq!(cape_red(&folder, obj), red);
        text(&output.stderr)
    };
    assert_eq!([export(1, "a b.obj"), export(2, "a b.obj")], ["", ""]);
    let names = folder.names_in("");
    std::fs::remove_file(folder.path("a b.obj")).unwrap();
    assert_eq!((export(2, "a b.obj"), folder.names_in("")), (String::new(), names));

    // Another export whose side files would have the same names.
    export(3, "a_b.obj");
    assert_eq!(cape_red(&folder, "a b.obj"), 2);

    export(4, "c.obj");
    paint(&folder, "c_cape.png", [64, 32], 99);
    let edited = folder.read("c_cape.png");
    assert!(export(5, "c.obj").contains("c_cape.png is in use") && folder.read("c_cape.png") == edited);

    folder.run("export cape --part cape --set textures.cape=c_cape_2.png -o c.obj");
    assert_eq!(side_files(&folder, "c.obj")[1], "c_cape_3.png");
}

#[test]
fn exporting_one_model_again_never_recolours_another() {
    let folder = Folder::new();
    let export = |red, obj: &str| {
        paint(&folder, "art.png", [64, 32], red);
        folder.run(&format!("export cape --part cape --set textures.cape=art.png -o '{obj}'"));
    };
    export(1, "my cape.obj");
    export(1, "my_cape.obj");
    assert!(side_files(&folder, "my cape.obj").iter().all(|name| !side_files(&folder, "my_cape.obj").contains(name)));
    std::fs::copy(folder.path("my cape.obj"), folder.path("backup.obj")).unwrap();
    export(2, "my cape.obj");
    assert_eq!(["my cape.obj", "my_cape.obj", "backup.obj"].map(|obj| cape_red(&folder, obj)), [2, 1, 1]);

    let export = |red, json: &str| {
        paint(&folder, "art.png", [16, 16], red);
        folder.run(&format!("export tank --part liquid --set textures.fluid=art.png -o '{json}'"));
    };
    let red_of = |json: &str| {
        let model: serde_json::Value = serde_json::from_slice(&folder.read(json)).unwrap();
        let texture = model["textures"]["liquid"].as_str().unwrap().replace("block/", "") + ".png";
        image::open(folder.path(&texture)).unwrap().into_rgba8()[(1, 1)][0]
    };
    export(1, "лава.json");
    export(1, "lava.json");
    export(2, "лава.json");
    assert_eq!(["лава.json", "lava.json"].map(red_of), [2, 1]);
}

#[test]
fn numbered_files_spare_inputs_share_their_side_files_and_point_out_leftovers() {
    let folder = Folder::new();
    paint(&folder, "art_0007.png", [64, 32], 1);
    let command = "render cape --set textures.cape=art_0007.png --seconds 1 -o art.png --ticks 999999999999";
    assert!(refusal(&mut folder.command(command)).contains("will not write art_0007.png: it is"));

    let export =
        |seconds| text(&folder.run(&format!("export cape --part cape --seconds {seconds} --fps 1 -o a.obj")).stderr);
    assert_eq!(export(3), "");
    assert!(export(2).contains("a_0002.obj was there already"));
    assert_eq!(side_files(&folder, "a_0001.obj"), ["a.mtl", "a_cape.png"]);
}
