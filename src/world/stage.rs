//! Which parts a scene has, and what they stand on.

choices! {
    enum Ground {
        /// An endless lawn.
        Meadow,
        /// A lawn within four walls.
        Pen,
        /// A walled garden, with steps and blocks to hop on.
        Garden,
    }
}

parameters! {
    struct StageSettings {
        /// What the parts stand on. Changing it, or the parts, starts them all afresh.
        #[schemars(title = "Ground")]
        ground: Ground = Ground::Meadow,
        /// How many metaball tanks there are. The second holds lava and the third slime gel.
        #[schemars(title = "Tanks", range(min = 0, max = 3), extend("unit" = ""))]
        tanks: u32 = 0,
        /// Whether the lava lamp is there.
        #[schemars(title = "Lamp")]
        lamp: bool = false,
        /// Whether the volume is there, to look into and to sculpt.
        #[schemars(title = "Volume")]
        volume: bool = false,
        /// Whether the slime is there.
        #[schemars(title = "Slime")]
        slime: bool = false,
        /// Whether the caped player is there.
        #[schemars(title = "Player")]
        player: bool = false,
        /// The player walks about while the slime is driven.
        #[schemars(title = "Player strolls")]
        stroll: bool = true,
    }
}

impl StageSettings {
    pub(super) fn has_same_parts(&self, other: &Self) -> bool {
        *self == Self { stroll: self.stroll, ..other.clone() }
    }

    /// Whether the settings in this section of a preset have anything to act on.
    pub(crate) fn uses(&self, section: &str) -> bool {
        match section {
            "tank" => self.tanks > 0,
            "lamp" => self.lamp,
            "volume" => self.volume,
            "slime" => self.slime,
            "player" | "cape" | "wind" => self.player,
            _ => true,
        }
    }
}
