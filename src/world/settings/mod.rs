//! The root of all settings, and the ways in: built-in scenes, presets and edits.

#[cfg(feature = "app")]
mod command_line;
mod edit;
pub(crate) mod examples;
mod migration;
mod preset;
mod rules;
pub(crate) mod scenes;
#[cfg(test)]
mod tests;
pub(crate) mod textures;
pub(crate) mod view;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

#[cfg(feature = "app")]
pub(crate) use command_line::Shell;
use textures::TextureSettings;
use view::{CaptureSettings, ViewSettings};

use crate::characters::PhysicsSettings;
use crate::characters::cape::CapeSettings;
use crate::characters::player::PlayerSettings;
use crate::characters::slime::{SavedSlime, SlimeSettings};
use crate::characters::wind::WindSettings;
use crate::model::Source;
use crate::scene::camera::CameraSettings;
use crate::settings::schema::Schema;
use crate::world::inspector::InspectorSettings;
use crate::world::lamp::LampSettings;
use crate::world::pool::PoolSettings;
use crate::world::saved::Saved;
use crate::world::script::Entry;
use crate::world::stage::StageSettings;
use crate::world::tank::TankSettings;
use crate::world::volume::VolumeSettings;

/// Every parameter as data, read from the declarations.
pub(crate) static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Settings>);

choices! {
    #[derive(Default)]
    enum Character {
        #[default]
        Slime,
        Player,
    }
}

sections! {
    /// Everything that decides a run: the parts in the scene, their parameters, the seed, the script, and any things
    /// that were saved with them.
    ///
    /// Values are checked on the way in, so a `Settings` is always valid.
    struct Settings {
        #[schemars(skip)]
        scene: String,
        /// Decides the random blobs, droplets and terrain. The same seed gives the same run.
        #[schemars(title = "Seed", range(min = 0, max = 4_294_967_295_u32), extend("unit" = ""))]
        seed: u32,
        /// Whom the keys and the script drive.
        #[schemars(title = "You play as")]
        control: Character,
        stage: StageSettings,
        physics: PhysicsSettings,
        tank: TankSettings,
        lamp: LampSettings,
        volume: VolumeSettings,
        pool: PoolSettings,
        slime: SlimeSettings,
        player: PlayerSettings,
        cape: CapeSettings,
        wind: WindSettings,
        textures: TextureSettings,
        camera: CameraSettings,
        view: ViewSettings,
        inspector: InspectorSettings,
        capture: CaptureSettings,
        script: Vec<Entry>,
        #[schemars(skip)]
        #[serde(skip_serializing_if = "Saved::is_empty")]
        saved: Saved,
    }
}

impl Settings {
    /// Whether a SCENE is a file. A bare word that is no file is taken for a name, perhaps a misspelt one.
    pub(crate) fn is_file(scene: &Path) -> bool {
        let name = scene.to_string_lossy();
        scenes::names().all(|known| known != name) && (scene.exists() || name.contains(['.', '/', '\\']))
    }

    /// Whom the keys drive: the chosen character, or the other when the chosen one is not in the scene.
    pub(crate) fn driven(&self) -> Option<Character> {
        match (self.stage.slime, self.stage.player) {
            (true, true) => Some(self.control),
            (true, false) => Some(Character::Slime),
            (false, true) => Some(Character::Player),
            (false, false) => None,
        }
    }

    /// Puts a gait in the place of the script's own driving, so that a reset keeps it. The script's actions stay.
    pub(crate) fn replace_driving(&mut self, gait: Option<Entry>) {
        let rest = self.script.drain(..).map(|entry| Entry { hold: None, heading: None, ..entry });
        self.script =
            gait.into_iter().chain(rest.filter(|entry| entry.action.is_some() || !entry.set.is_empty())).collect();
    }

    /// Whether anybody wears a cape.
    pub(crate) fn has_cape(&self) -> bool {
        self.stage.player || (self.stage.slime && self.slime.caped)
    }

    /// Whether anything is made of the cape's cloth.
    pub(crate) fn has_cloth(&self) -> bool {
        self.has_cape() || self.stage.banners > 0 || self.stage.all_sheets().next().is_some()
    }

    /// Takes over whatever changes only the picture, and never the simulated state.
    pub(crate) fn adopt_looks(&mut self, other: &Self) {
        self.textures.clone_from(&other.textures);
        self.camera.clone_from(&other.camera);
        self.view.clone_from(&other.view);
        self.inspector.clone_from(&other.inspector);
        self.capture.clone_from(&other.capture);
    }

    /// Whether `key` is among those that [`Self::adopt_looks`] copies.
    pub(crate) fn is_look(key: &str) -> bool {
        matches!(key.split('.').next(), Some("textures" | "camera" | "view" | "inspector" | "capture"))
    }

    /// The values that are paths of files.
    fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let (mut models, mut files) = (
            vec![&mut self.slime.model],
            vec![&mut self.volume.file, &mut self.stage.build, &mut self.slime.model_texture],
        );
        for slime in &mut self.saved.slimes {
            models.push(&mut slime.model);
            files.push(&mut slime.texture);
        }
        for Entry { set, model, .. } in &mut self.script {
            models.extend(model);
            for (key, value) in set.iter_mut() {
                match (key.as_str(), value) {
                    ("slime.model", toml::Value::String(model)) => models.push(model),
                    ("slime.model_texture", toml::Value::String(file)) => files.push(file),
                    _ => {}
                }
            }
        }
        models.retain(|model| Source::is_path(model));
        self.textures.paths_mut().chain(files.into_iter().filter(|file| !file.is_empty())).chain(models)
    }

    /// Whether any file of the user's is in the scene.
    pub(crate) fn names_a_file(&self) -> bool {
        let files = [&self.volume.file, &self.stage.build];
        Source::is_path(&self.slime.model)
            || files.iter().any(|file| !file.is_empty())
            || self.textures.clone().paths_mut().next().is_some()
    }

    /// Every model that a run of these settings needs to have been read.
    pub(crate) fn sources(&self) -> BTreeSet<Source> {
        self.named_models().into_iter().filter(Source::needs_reading).collect()
    }

    fn named_models(&self) -> BTreeSet<Source> {
        let earlier = self.saved.saved_under.iter().map(|old| old.slime.source());
        let mut sources: BTreeSet<Source> = self.saved.slimes.iter().map(SavedSlime::source).chain(earlier).collect();
        let mut entries: Vec<&Entry> = self.script.iter().collect();
        entries.sort_by_key(|entry| entry.tick);
        let mut slime = self.slime.clone();
        sources.insert(slime.source());
        // A script that repeats begins its second round with the settings that its first has left.
        for entry in entries.iter().chain(&entries) {
            sources.extend(entry.sources(&mut slime));
        }
        sources
    }
}
