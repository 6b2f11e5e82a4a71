//! `--gait`: a steady way of moving, without a script that would need quotes.

use crate::ui::GAITS;
use crate::world::script::{Control, Entry};
use crate::world::settings::Settings;

/// The panel calls this one "Hop on the spot".
const JUMP: (&str, &[Control]) = ("Jump", &[Control::Jump]);

/// Every gait's name on the command line, with the controls that it holds.
fn all() -> impl Iterator<Item = (String, &'static [Control])> {
    GAITS.into_iter().chain([JUMP]).map(|(label, held)| (label.to_lowercase(), held))
}

pub(super) fn help() -> String {
    format!("Keep the driven character in one gait: {}", names())
}

fn names() -> String {
    all().map(|(name, _)| name).collect::<Vec<_>>().join(", ")
}

/// The script entry that starts the gait of this name.
pub(super) fn parse(name: &str) -> Result<Entry, String> {
    let (_, held) = all().find(|(known, _)| known == name).ok_or_else(|| format!("the gaits are {}", names()))?;
    Ok(Entry { hold: Some(held.to_vec()), ..Entry::default() })
}

pub(super) fn apply(gait: &Entry, settings: &mut Settings) -> anyhow::Result<()> {
    anyhow::ensure!(settings.driven().is_some(), "--gait needs a scene with the slime or the player in it");
    settings.replace_driving(Some(gait.clone()));
    Ok(())
}
