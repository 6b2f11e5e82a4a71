//! Which textures to use, and how to read them.

use super::Settings;
use crate::limits::excerpt;
use crate::model::PLAYER;
use crate::scene::texture_id::TextureId;
use crate::world::PartKind;
use crate::world::script::Action;
use crate::world::volume::Look;

choices! {
    /// How wide the player's arms are.
    enum Arms {
        /// Guess from the skin's pixels.
        Auto,
        /// Four pixels.
        Wide,
        /// Three pixels.
        Slim,
    }
}

choices! {
    /// How to read a cape whose size could mean several things.
    enum CapeLayout {
        /// Go by its shape: a sheet, a crop of one, or a strip of frames.
        Auto,
        /// Show only the first frame.
        Still,
        /// Put the whole image on the smallest of 64x32, 128x64, 256x128 and so on that holds it.
        Padded,
    }
}

choices! {
    /// How to read a fluid's image.
    enum FluidLayout {
        /// Go by its `.mcmeta`, or else take a column of squares for frames.
        Auto,
        /// Show the whole image as one still picture.
        Picture,
    }
}

choices! {
    /// Whether the fluid gives off its own light.
    enum Glow {
        /// When its name mentions lava, magma or molten.
        Auto,
        /// Always.
        On,
        /// Never.
        Off,
    }
}

parameters! {
    /// Your own textures, in place of the built-in ones.
    struct TextureSettings {
        /// A resource pack or a mod, as a folder, zip, jar or mcpack. Whatever it lacks comes from the built-in pack.
        #[schemars(title = "Pack")]
        pack: String = String::new(),
        /// A player skin: a PNG of 64x64 or 64x32, or a multiple. Empty uses the pack's or the built-in one.
        #[schemars(title = "Skin")]
        skin: String = String::new(),
        /// A cape: a PNG of 64x32, 22x17 or 46x22, a multiple, a strip of frames or a GIF. Empty uses the built-in one.
        #[schemars(title = "Cape")]
        cape: String = String::new(),
        /// A slime in the game's layout: a PNG of 64x32 or a multiple. Empty uses the pack's or the built-in one.
        #[schemars(title = "Slime")]
        slime: String = String::new(),
        /// The liquid of the first tank and of the pool: water, lava, gel, the name of a fluid in the pack, or a PNG strip of frames.
        #[schemars(title = "Fluid")]
        fluid: String = "water".into(),
        /// How wide the player's arms are. A skin does not record this, so the guess can be wrong.
        #[schemars(title = "Arms")]
        arms: Arms = Arms::Auto,
        /// How to read a cape whose size could mean several things.
        #[schemars(title = "Cape layout")]
        cape_layout: CapeLayout = CapeLayout::Auto,
        /// Whether the fluid's image is a strip of frames or one picture.
        #[schemars(title = "Fluid layout")]
        fluid_layout: FluidLayout = FluidLayout::Auto,
        /// The colour that the fluid is multiplied by: #RRGGBB, none, or auto, which tints water as the game does.
        #[schemars(title = "Fluid tint")]
        tint: String = "auto".into(),
        /// Whether the fluid gives off its own light, as lava does.
        #[schemars(title = "Fluid glow")]
        fluid_glow: Glow = Glow::Auto,
    }
}

/// A place for one of the user's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Pack,
    Skin,
    Cape,
    Slime,
    Fluid,
}

impl Slot {
    /// The scene to switch to, if this one lacks the part that wears it. A pack shows anywhere.
    pub(crate) fn missing_scene(self, settings: &Settings) -> Option<&'static str> {
        let (wearer, scene) = match self {
            Self::Pack => return None,
            Self::Cape if settings.has_cloth() => return None,
            Self::Skin | Self::Cape => (PartKind::Player, "cape"),
            Self::Slime => (PartKind::Slime, "slime"),
            Self::Fluid if settings.stage.pool => return None,
            Self::Fluid => (PartKind::Tank, "tank"),
        };
        (!wearer.is_staged(&settings.stage)).then_some(scene)
    }

    /// The parameter that names its file.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Pack => "textures.pack",
            Self::Skin => "textures.skin",
            Self::Cape => "textures.cape",
            Self::Slime => "textures.slime",
            Self::Fluid => "textures.fluid",
        }
    }
}

/// What `textures.tint` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tint {
    Auto,
    None,
    Colour([u8; 3]),
}

impl TextureSettings {
    /// The values that are paths: not the empty ones, and not a fluid's name.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let fluid = self.fluid_is_path().then_some(&mut self.fluid);
        let slots = [&mut self.pack, &mut self.skin, &mut self.cape, &mut self.slime];
        slots.into_iter().chain(fluid).filter(|path| !path.is_empty())
    }

    /// A fluid's name is a bare word, or `namespace:name`. Spelling alone decides, so that a preset means the same
    /// whichever files exist.
    pub(crate) fn fluid_is_path(&self) -> bool {
        match self.fluid.split_once(':') {
            // One letter before the colon is a Windows drive.
            Some((namespace, name)) => namespace.len() < 2 || namespace.contains(['/', '\\']) || name.contains('.'),
            None => self.fluid.contains(['.', '/', '\\']),
        }
    }

    pub(crate) fn parsed_tint(&self) -> Result<Tint, String> {
        let digits = self.tint.strip_prefix('#').filter(|hex| hex.len() == 6 && !hex.starts_with('+'));
        match (self.tint.as_str(), digits.and_then(|hex| u32::from_str_radix(hex, 16).ok())) {
            ("auto", _) => Ok(Tint::Auto),
            ("none", _) => Ok(Tint::None),
            (_, Some(colour)) => Ok(Tint::Colour([16, 8, 0].map(|shift| (colour >> shift) as u8))),
            (other, None) => {
                let other = excerpt(other);
                Err(format!("textures.tint is {other:?}; it must be \"auto\", \"none\" or a colour like \"#3F76E4\""))
            }
        }
    }

    /// Checks what types and ranges cannot say.
    pub(crate) fn check(&self) -> Result<(), String> {
        self.parsed_tint().map(drop)
    }
}

impl Settings {
    /// Whether a run could draw this texture at some tick.
    pub(crate) fn may_show(&self, id: TextureId) -> bool {
        let is_scripted = |key: &str| self.script.iter().any(|entry| entry.set.contains_key(key));
        let has_tanks = |count| self.stage.tanks >= count || is_scripted("stage.tanks");
        let has_fluid_volume = (self.stage.volume || is_scripted("stage.volume"))
            && (self.volume.look == Look::Fluid || is_scripted("volume.look"));
        let pours = self.script.iter().any(|entry| entry.action == Some(Action::Pour));
        let has_pool = self.stage.pool || pours || is_scripted("stage.pool");
        match id {
            TextureId::Skin => {
                self.stage.player
                    || is_scripted("stage.player")
                    || self.named_models().iter().any(|source| source.model == PLAYER)
            }
            TextureId::Cape => {
                self.has_cloth()
                    || self.slime.caped
                    || ["stage.player", "stage.banners", "slime.caped"].into_iter().any(is_scripted)
            }
            TextureId::Slime => self.stage.slime || is_scripted("stage.slime"),
            TextureId::Fluid => has_tanks(1) || has_fluid_volume || has_pool,
            // A tank shows water only as the chosen fluid.
            TextureId::Water => has_pool || !self.stage.build.is_empty(),
            TextureId::Potion => has_pool,
            TextureId::Lava => has_tanks(2) || has_pool,
            TextureId::Gel => has_tanks(3) || has_pool,
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_fluids_are_not_paths() {
        let paths = |fluid: &str| TextureSettings { fluid: fluid.into(), ..Default::default() }.paths_mut().count();
        for name in ["", "water", "lavva", "forge:magma", "my.mod:molten/iron"] {
            assert_eq!(paths(name), 0, "{name}");
        }
        for path in ["goo.PNG", "art/goo", r"C:\goo", "C:/goo", "at 12:30.png", "/a/b:c"] {
            assert_eq!(paths(path), 1, "{path}");
        }
    }

    #[test]
    fn a_tint_is_a_word_or_six_hex_digits() {
        let with = |tint: &str| TextureSettings { tint: tint.into(), ..Default::default() };
        assert_eq!(with("#fF8001").parsed_tint(), Ok(Tint::Colour([255, 128, 1])));
        assert_eq!(with("none").parsed_tint(), Ok(Tint::None));
        for wrong in ["", "red", "#fff", "ff8001", "#+f8001", "#ééé"] {
            assert!(with(wrong).check().unwrap_err().contains("textures.tint"), "{wrong}");
        }
    }
}
