//! One state of one block: a name and some properties, known or not.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use super::{Direction, Family, Substance};
use crate::limits::excerpt;
use crate::physics::hash::StateHash;

const GAME_NAMESPACE: &str = "minecraft";
/// In bytes, with the properties.
const LONGEST_TEXT: usize = 1024;
/// What the game gives a block that is named without these properties.
const DEFAULTS: [(&str, &str); 10] = [
    ("axis", "y"),
    ("facing", "north"),
    ("half", "bottom"),
    ("type", "bottom"),
    ("shape", "straight"),
    ("hinge", "left"),
    ("face", "wall"),
    ("part", "foot"),
    ("layers", "1"),
    ("level", "0"),
];

/// Clones share their text.
#[derive(Clone)]
pub(crate) struct Block(Arc<State>);

struct State {
    /// As in `minecraft:oak_stairs[facing=east,half=top]`, with the properties in the order of their names.
    text: Box<str>,
    fingerprint: u64,
    family: Family,
    substance: Substance,
}

impl Block {
    /// The error is a whole clause, which names the block.
    pub(crate) fn new<'a>(
        name: &str,
        properties: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, String> {
        let (namespace, path) = name.split_once(':').unwrap_or((GAME_NAMESPACE, name));
        let properties: BTreeMap<&str, &str> = properties.into_iter().collect();
        let pairs: Vec<String> = properties.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let text = match pairs.is_empty() {
            true => format!("{namespace}:{path}"),
            false => format!("{namespace}:{path}[{}]", pairs.join(",")),
        };
        let is_word = |word: &str| {
            !word.is_empty()
                && !word
                    .contains(|letter: char| "[],=".contains(letter) || letter.is_whitespace() || letter.is_control())
        };
        let mut words = [namespace, path].into_iter().chain(properties.iter().flat_map(|(key, value)| [*key, *value]));
        if !words.all(is_word) || text.len() > LONGEST_TEXT {
            return Err(not_a_block(text.strip_prefix("minecraft:").unwrap_or(&text)));
        }
        let mut hash = StateHash::default();
        hash.add(text.as_bytes());
        let (family, substance) = (Family::of(path), Substance::of(path));
        Ok(Self(Arc::new(State { text: text.into(), fingerprint: hash.0, family, substance })))
    }

    /// Reads a block as files write it.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let Some((name, list)) = text.split_once('[') else { return Self::new(text, []) };
        let pairs =
            list.strip_suffix(']').ok_or_else(|| not_a_block(text))?.split(',').filter(|pair| !pair.trim().is_empty());
        let pairs: Option<Vec<_>> = pairs.map(|pair| pair.split_once('=')).collect();
        let pairs = pairs.ok_or_else(|| not_a_block(text))?;
        Self::new(name.trim(), pairs.into_iter().map(|(key, value)| (key.trim(), value.trim())))
    }

    /// Reads a block as people type it, which may be with capitals, and with spaces in its name.
    pub(crate) fn typed(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let (name, properties) = text.split_at(text.find('[').unwrap_or(text.len()));
        Self::parse(&(name.split_whitespace().collect::<Vec<_>>().join("_") + properties))
    }

    /// One whose text is ours, and so is sound.
    pub(crate) fn known(text: &str) -> Self {
        Self::parse(text).expect("the program's own blocks are well formed")
    }

    pub(crate) fn air() -> Self {
        static AIR: LazyLock<Block> = LazyLock::new(|| Block::known("air"));
        AIR.clone()
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    /// With its namespace.
    pub(crate) fn name(&self) -> &str {
        self.text().split('[').next().unwrap_or_default()
    }

    pub(crate) fn namespace(&self) -> &str {
        self.name().split_once(':').unwrap_or_default().0
    }

    /// Its name without the namespace.
    pub(crate) fn path(&self) -> &str {
        self.name().split_once(':').unwrap_or_default().1
    }

    pub(crate) fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text()[self.name().len()..].trim_matches(['[', ']']).split(',').filter_map(|pair| pair.split_once('='))
    }

    /// A property, if it was given.
    pub(crate) fn given(&self, key: &str) -> Option<&str> {
        self.properties().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// A property as it was given, or else as the game would set it.
    pub(crate) fn get(&self, key: &str) -> &str {
        self.given(key).or_else(|| DEFAULTS.iter().find(|(own, _)| *own == key).map(|pair| pair.1)).unwrap_or("false")
    }

    pub(crate) fn is(&self, key: &str) -> bool {
        self.get(key) == "true"
    }

    pub(crate) fn facing(&self) -> Direction {
        Direction::named(self.get("facing")).unwrap_or(Direction::North)
    }

    /// The same block with some properties set. They are left out if they would make its text too long.
    pub(crate) fn with<'a>(&'a self, properties: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self::new(self.name(), self.properties().chain(properties)).unwrap_or_else(|_| self.clone())
    }

    pub(crate) fn family(&self) -> Family {
        self.0.family
    }

    pub(crate) fn substance(&self) -> Substance {
        self.0.substance
    }

    pub(crate) fn is_air(&self) -> bool {
        self.family() == Family::Air
    }

    /// The same on every platform and in every version.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }
}

fn not_a_block(text: &str) -> String {
    format!("{:?} is not a block such as \"stone\" or \"minecraft:oak_stairs[facing=east]\"", excerpt(text))
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.fingerprint() == other.fingerprint() && self.text() == other.text())
    }
}

impl Eq for Block {}

impl Hash for Block {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint().hash(state);
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.text())
    }
}
