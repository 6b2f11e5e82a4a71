//! Which of a pack's textures are fluids, and what to call them.

use std::collections::{BTreeMap, BTreeSet};

use super::Pack;
use crate::textures::built_in;

const FLUID_FOLDERS: [&str; 4] = ["fluid", "fluids", "liquid", "liquids"];
/// Shader packs keep maps of normals, gloss and height beside the colours.
const MAP_SUFFIXES: [&str; 6] = ["_n", "_s", "_mer", "_mers", "_normal", "_heightmap"];

impl Pack {
    /// The path of each fluid besides the built-in ones, by its name.
    pub(in crate::textures) fn fluids(&self) -> BTreeMap<String, String> {
        let built_in: BTreeSet<_> = built_in::ENTRIES.iter().flat_map(built_in::Entry::paths).collect();
        let mut fluids = BTreeMap::new();
        for path in self.files.keys().filter(|path| !built_in.contains(*path)) {
            let Some((namespace, name)) = path.strip_suffix(".png").and_then(|path| path.split_once("/textures/"))
            else {
                continue;
            };
            let is_animated = self.contains(&format!("{path}.mcmeta")) || self.flipbook(path).is_some();
            if !namespace.contains('/') && is_fluid(name, is_animated) {
                // A dot would make the name read as a file's.
                let qualified = |name: &str| format!("{namespace}:{}", name.replace('.', "_"));
                let short = qualified(&short_name(name));
                fluids.insert(if fluids.contains_key(&short) { qualified(name) } else { short }, path.clone());
            }
        }
        fluids
    }
}

/// Mods register fluids in code, so only their habits of naming tell which textures those are.
fn is_fluid(name: &str, is_animated: bool) -> bool {
    let has_word = |words: &[&str]| name.split(['/', '_']).any(|word| words.contains(&word));
    let in_fluid_folder = name.split('/').any(|part| FLUID_FOLDERS.contains(&part));
    let is_extra = name.contains("/.") || MAP_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
    let is_other_use = has_word(&["flow", "flowing", "overlay", "item", "items", "gui"]);
    !is_extra && !is_other_use && (has_word(&["still"]) || (in_fluid_folder && is_animated))
}

/// `block/fluid/molten/iron/still` becomes `molten/iron`.
fn short_name(name: &str) -> String {
    let mut parts: Vec<_> = name.split('/').filter(|part| !["block", "blocks", "still"].contains(part)).collect();
    if parts.len() > 1 && FLUID_FOLDERS.contains(&parts[0]) {
        parts.remove(0);
    }
    let short = parts.join("/");
    if short.is_empty() { name.to_owned() } else { short.trim_end_matches("_still").to_owned() }
}
