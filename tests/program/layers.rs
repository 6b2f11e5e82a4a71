//! Imports go one way, as docs/architecture.md describes.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules of `src/`. Each may import only those before it.
const LAYERS: [&str; 21] = [
    "limits",
    "physics",
    "settings",
    "field",
    "mesh",
    "blocks",
    "model",
    "figure",
    "characters",
    "scene",
    "world",
    "library",
    "bench",
    "textures",
    "formats",
    "render",
    "ui",
    "output",
    "app",
    "commands",
    "cli",
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().flat_map(|entry| sources(&entry.path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn each_module_imports_only_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    let mut faults = Vec::new();
    for file in sources(&root) {
        let top = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        if module == "lib" || module == "main" {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("`{module}` needs a place in LAYERS"));
        let text = fs::read_to_string(&file).unwrap();
        for path in text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .flat_map(|line| line.split("crate::").skip(1))
        {
            let name = path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
            if rank(name).is_none_or(|imported| imported > own) {
                faults.push(format!("{} imports crate::{path}", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
