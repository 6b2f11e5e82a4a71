//! A world saved by `export`, and opened again.

use crate::{Folder, refusal, text};

const PLAY: &str = "scene = 'slime'
pool = { resolution = 6, flow = 2, soak = 0 }
script = [
    { tick = 0, action = 'split' },
    { tick = 0, action = 'pour', to = [3, 2, 3] },
    { tick = 20, action = 'release' },
    { tick = 40, action = 'spawn', to = [-3, 2, 0] },
]";

#[test]
fn the_things_are_there_and_no_entry_runs_twice() {
    let folder = Folder::new();
    folder.write("play.toml", PLAY);
    folder.run("export play.toml --ticks 30 -o first.toml");
    folder.run("export first.toml --ticks 30 -o second.TOML");
    let counts = |command: &str| {
        let last = &folder.json_lines(&format!("simulate {command}"))[0];
        (last["slimes"].as_array().unwrap().len(), last["pool"]["count"].as_u64().unwrap())
    };
    let (_, poured) = counts("play.toml --ticks 30");
    assert!(poured > 100 && text(&folder.read("first.toml")).starts_with("format = 2\n"));
    assert_eq!(["first.toml", "first.toml --ticks 10"].map(counts), [(8, poured); 2]);
    assert_eq!(["first.toml --ticks 11", "second.TOML --ticks 60"].map(counts), [(9, poured); 2]);

    assert!(refusal(&mut folder.command("export first.toml -o first.toml")).contains("the scene's preset"));
    assert!(refusal(&mut folder.command("export slime --part slime -o a.toml")).contains("takes no --part"));
}

#[test]
fn sculpting_on_a_file_moves_with_its_folder_and_names_a_file_that_no_longer_fits() {
    let folder = Folder::new();
    let write_scan = |name: &str, side: usize| {
        let samples: String = (0..side.pow(3)).map(|index| if index % side < side / 2 { "9 " } else { "1 " }).collect();
        let header = format!("NRRD0004\ntype: float\ndimension: 3\nsizes: {side} {side} {side}\nencoding: text\n\n");
        folder.write(name, &(header + &samples));
    };
    std::fs::create_dir(folder.path("mine")).unwrap();
    write_scan("mine/scan.nrrd", 20);
    let strokes = "script = [{ tick = 0, action = 'carve', to = [0, 2.5, 0] }]";
    folder.write("carve.toml", &format!("scene = 'volume'\nvolume.file = 'mine/scan.nrrd'\n{strokes}"));
    let hashes = folder.json_lines("simulate carve.toml --ticks 1 --every 1");
    folder.run("export carve.toml --ticks 1 -o mine/world.toml");

    std::fs::rename(folder.path("mine"), folder.path("sent")).unwrap();
    let reopened = &folder.json_lines("simulate sent/world.toml --set wind.speed=3")[0];
    assert!(reopened["hash"] == hashes[1]["hash"] && reopened["hash"] != hashes[0]["hash"]);
    write_scan("sent/scan.nrrd", 8);
    let message = refusal(&mut folder.command("simulate sent/world.toml"));
    assert!(message.contains("for a volume of [20, 20, 20]") && message.contains("has [8, 8, 8]"), "{message}");
}
