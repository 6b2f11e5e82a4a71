//! Huge inputs and large requests, with the program's memory capped.

use crate::{Folder, refusal};

/// The message with which a command is refused when it may have only so much memory. An abort fails the test.
fn refusal_within(folder: &Folder, mebibytes: u64, arguments: &str) -> String {
    let cap = format!("--data={}", mebibytes << 20);
    refusal(&mut folder.command_under(&["prlimit", &cap], &format!("{arguments} --threads 2")))
}

#[test]
fn a_request_that_cannot_get_its_memory_says_so_and_writes_nothing() {
    let folder = Folder::new();
    // The header is all that is read before the memory is asked for.
    folder.write("scan.nrrd", "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 512 512 512\nencoding: text\n\n0");
    for (mebibytes, arguments, purpose) in [
        (400, "simulate volume --set volume.size=[512,512,512]", "the volume"),
        (400, "export volume --set volume.file=scan.nrrd -o out.glb", "the volume"),
        (1024, "render tank --size 16384x16384 -o out.png", "the picture"),
        (2048, "render tank --size 16384x16384 -o out.gif", "the picture"),
        (2048, "render tank --size 16384x16384 -o out.apng", "the picture"),
    ] {
        let message = refusal_within(&folder, mebibytes, arguments);
        assert!(message.contains(&format!("not enough memory for {purpose}, which needs")), "{arguments}: {message}");
    }
    assert_eq!(folder.names_in(""), ["scan.nrrd"]);
}

#[test]
fn a_build_that_unpacks_to_too_much_is_refused_in_little_memory() {
    use std::io::Write;
    let (folder, mut member) = (Folder::new(), flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    member.write_all(&vec![0; 1 << 20]).unwrap();
    std::fs::write(folder.path("bomb.schem"), member.finish().unwrap().repeat(1000)).unwrap();
    let message = refusal_within(&folder, 100, "simulate bomb.schem");
    assert!(message.contains("it unpacks to more than the limit of 320 MiB"), "{message}");
}

#[test]
fn a_huge_malformed_preset_is_refused_in_little_memory() {
    let folder = Folder::new();
    let junk = |number| format!("[[script]]\ntick = 0\n[junk{number}]\nlist = [{}]\n", "1,".repeat(150_000));
    for (preset, cause) in [
        (format!("a = [{}", "1,".repeat(15 << 20)), "2 MiB at most"),
        (format!("a = [{}", "{a.a=1},".repeat(250_000)), "not enough memory for reading the preset"),
        (format!("script = [{}", "{ junk = 1 },".repeat(2 << 20)), "unknown key"),
        ((0..100).map(junk).collect(), "unknown key `junk0`"),
    ] {
        folder.write("huge.toml", &preset);
        let message = refusal_within(&folder, 200, "simulate huge.toml");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_message_repeats_little_of_a_long_value() {
    let (folder, long) = (Folder::new(), "x".repeat(100_000));
    let presets = [
        ("scene = 'LONG'", "unknown scene"),
        ("scene = 'LONG", "line 1, column 100010"),
        ("format = 'LONG'", "`format` must be"),
        ("LONG = 1", "unknown key"),
        ("tank.grid = 'LONG'", "`tank.grid` must be"),
        ("textures.cape = \"\\nLONG\"", "control character"),
        ("volume.file = 'LONG'", "`volume.file` is longer"),
        ("script = [{ tick = 0, set = { 'tank.LONG.grid' = 1 } }]", "unknown key"),
    ];
    for (preset, cause) in presets {
        folder.write("long.toml", &preset.replace("LONG", &long));
        let message = refusal(&mut folder.command("simulate long.toml"));
        assert!(message.contains(cause) && message.len() < 400, "{preset}: {message}");
    }
    assert!(refusal(&mut folder.command(&format!("simulate tank --set {long}"))).len() < 400);
    for arguments in ["export tank -o LONG.stl", "render tank --size LONG -o a.png", "--LONG"] {
        assert!(refusal(&mut folder.command(&arguments.replace("LONG", &long))).len() < 2100, "{arguments}");
    }
}

#[test]
fn an_animation_that_would_be_too_large_is_refused_and_writes_nothing() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("export cape --seconds 600 --fps 120 -o a.glb", "the most is 1024 MiB"),
        (
            "export slime --set slime.count=64 --seconds 600 --set capture.seamless=true -o a.glb",
            "the most is 1024 MiB",
        ),
        ("export cape --seconds 600 --fps 120 -o a.obj --ticks 999999999999", "72000 files, and the most is 10000"),
        ("export tank --set tank.grid=128 --seconds 400 -o a.obj", "the most is 4096 MiB"),
    ] {
        let message = refusal(&mut folder.command(arguments));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert!(folder.names_in("").is_empty());
}

#[test]
fn an_animation_takes_far_less_memory_than_its_file() {
    const MEBIBYTES: u64 = 32;
    let (folder, cap) = (Folder::new(), format!("--data={}", MEBIBYTES << 20));
    let arguments =
        "export tank --part liquid --set tank.grid=32 --set tank.speed=8 --seconds 6 --fps 60 -o a.glb --threads 1";
    let output = folder.command_under(&["prlimit", &cap], arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(folder.path("a.glb").metadata().unwrap().len() > (2 * MEBIBYTES) << 20);
}
