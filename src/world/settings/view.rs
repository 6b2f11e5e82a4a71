//! Parameters of the picture. None of them changes the simulated state.

choices! {
    enum Background {
        /// The landscape under a sky.
        Sky,
        /// One colour, and no landscape.
        Plain,
        /// Transparent in saved pictures and a chequerboard in the window, and no landscape.
        Clear,
    }
}

choices! {
    enum Quality {
        /// High in saved pictures, and in the window for as long as that runs smoothly.
        Auto,
        /// Simple light and plain shadows, which is fast even without a graphics card.
        Low,
        /// Refraction, tinted shadows, bloom and smooth edges.
        High,
    }
}

choices! {
    enum SpringView {
        /// Hidden.
        Off,
        /// Structural springs white, shear springs orange, bending springs blue and corner springs magenta.
        Kind,
        /// Blue where squeezed and red where stretched.
        Strain,
    }
}

choices! {
    enum SpringFilter {
        /// Every spring.
        All,
        /// Those between neighbours.
        Structural,
        /// Those across the faces of the cells.
        Shear,
        /// Those that skip one particle.
        Bending,
        /// Those between the slime's outer corners.
        Corner,
    }
}

parameters! {
    struct ViewSettings {
        /// What stands behind the scene.
        #[schemars(title = "Background")]
        background: Background = Background::Sky,
        /// The red, green and blue of the plain background.
        #[schemars(title = "Plain colour", inner(range(min = 0, max = 255)), extend("unit" = "", "colour" = true))]
        colour: [u8; 3] = [44, 49, 60],
        /// The hour. The sun rises at about half past five and sets at about half past six in the evening.
        #[schemars(title = "Time of day", range(min = 0, max = 24), extend("unit" = "h"))]
        time: f32 = 10.0,
        /// How much work goes into the light.
        #[schemars(title = "Quality")]
        quality: Quality = Quality::Auto,
        /// The share of the window's resolution at which the scene is drawn. The panel and saved pictures are always
        /// at full resolution. Giving it turns `view.auto_scale` off.
        #[schemars(title = "Resolution", range(min = 0.25, max = 1), extend("unit" = ""))]
        scale: f32 = 1.0,
        /// Lowers the scene's resolution for as long as the window would not run smoothly otherwise.
        #[schemars(title = "Automatic resolution")]
        auto_scale: bool = true,
        /// Whether the sun casts shadows.
        #[schemars(title = "Shadows")]
        shadows: bool = true,
        /// Flowers, tufts and lighter patches on the grass.
        #[schemars(title = "Plants")]
        plants: bool = true,
        /// Shows a short list of things to try in the village, and ticks off those that have been done.
        #[schemars(title = "Things to try")]
        things_to_try: bool = true,
        /// Draws a model as see-through jelly that is tinted by its texture, in place of its own look.
        #[schemars(title = "See-through")]
        see_through: bool = false,
        /// Draws the springs of the slime and the cape, in place of their insides.
        #[schemars(title = "Springs", extend("group" = "How it works"))]
        springs: SpringView = SpringView::Off,
        /// Which springs are drawn. Choosing a kind shows the springs.
        #[schemars(title = "Kind of spring", extend("group" = "How it works"))]
        spring_kind: SpringFilter = SpringFilter::All,
        /// Draws only one layer of the slime's springs and particles, counted from its face. 0 draws them all, and a
        /// number past its last layer draws the last. Choosing a layer shows the springs.
        #[schemars(title = "Layer", range(min = 0, max = 16), extend("unit" = "", "group" = "How it works"))]
        spring_layer: u32 = 0,
        /// Draws the point masses of the slime and the cape.
        #[schemars(title = "Particles", extend("group" = "How it works"))]
        particles: bool = false,
        /// Outlines the boxes that the cape collides with.
        #[schemars(title = "Colliders", extend("group" = "How it works"))]
        colliders: bool = false,
        /// Draws the axes of the world, the player and the cape: X red, Y green and Z blue.
        #[schemars(title = "Axes", extend("group" = "How it works"))]
        axes: bool = false,
        /// Adds a second player, whose cape is in the other mode.
        #[schemars(title = "Compare capes", extend("group" = "How it works"))]
        compare_capes: bool = false,
        /// Draws the lamp's grid and its outline's segments, marks the samples that are inside, and prints their values where there is room.
        #[schemars(title = "Lamp samples", extend("group" = "How it works"))]
        lamp_samples: bool = false,
    }
}

parameters! {
    struct CaptureSettings {
        /// The width of saved pictures and animations.
        #[schemars(title = "Width", range(min = 1, max = 16384), extend("unit" = "px", "log" = true))]
        width: u32 = 1280,
        /// The height of saved pictures and animations.
        #[schemars(title = "Height", range(min = 1, max = 16384), extend("unit" = "px", "log" = true))]
        height: u32 = 720,
        /// How long an animation lasts.
        #[schemars(title = "Length", range(min = 0.02, max = 600), extend("unit" = "s", "log" = true))]
        seconds: f32 = 3.0,
        /// An animation's frames a second. A GIF runs at 50 at most.
        #[schemars(title = "Frame rate", range(min = 1, max = 120), extend("unit" = "fps"))]
        fps: f32 = 25.0,
        /// Circles the camera once around the scene during an animation, unless the scene spins already.
        #[schemars(title = "Turntable")]
        turntable: bool = false,
        /// Makes an animation end as it began. The length becomes a whole number of strides or hops, and the blobs are
        /// steered back to where they started.
        #[schemars(title = "Seamless loop")]
        seamless: bool = false,
        /// Zooms in until the subject just fits the picture, wherever it goes during an animation.
        #[schemars(title = "Crop to subject")]
        crop: bool = false,
        /// How jelly moves in an animated GLB.
        #[schemars(title = "Jelly in a GLB")]
        rig: Rigging = Rigging::Morphs,
        /// In a block model, cuts away the covered part of each face, which a see-through fluid would show. It takes
        /// more elements, some of them flat.
        #[schemars(title = "Trim faces")]
        trim_faces: bool = false,
        /// The namespace of an exported resource pack or block model, such as a mod's id. When it is empty, a pack has
        /// `wobblebox`, and a block model has that of the pack that it is saved in.
        #[schemars(title = "Namespace")]
        namespace: String = String::new(),
    }
}

choices! {
    enum Rigging {
        /// A morph target for each frame. It is exact.
        Morphs,
        /// A skeleton: the model's own bones, or a few that are made for it. It is small, and any engine can play it.
        Bones,
    }
}

/// Whether the game allows a letter in a namespace, or in the name of a file in a pack.
pub(crate) fn is_resource_letter(letter: char) -> bool {
    matches!(letter, 'a'..='z' | '0'..='9' | '_' | '-' | '.')
}

impl CaptureSettings {
    /// Checks what types and ranges cannot say.
    pub(crate) fn check(&self) -> Result<(), String> {
        // A namespace is also a folder's name, and those that are only dots lead out of the pack.
        let is_sound = |name: &str| name.chars().all(is_resource_letter) && name.contains(|letter| letter != '.');
        match self.chosen_namespace() {
            Some(name) if !is_sound(name) => Err(format!(
                "capture.namespace is {:?}; the game needs a name of lower-case letters from a to z, digits, `_`, `-` \
                 and `.`, such as \"my_mod\"",
                crate::limits::excerpt(name)
            )),
            _ => Ok(()),
        }
    }

    pub(crate) fn chosen_namespace(&self) -> Option<&str> {
        Some(self.namespace.as_str()).filter(|name| !name.is_empty())
    }

    /// The length in seconds as it was typed, without the error of an `f32`.
    pub(crate) fn duration(&self) -> f64 {
        (f64::from(self.seconds) * 1e4).round() / 1e4
    }

    /// How many frames take this long.
    pub(crate) fn frames_in(&self, seconds: f64) -> u32 {
        (seconds * f64::from(self.fps)).round().max(1.0) as u32
    }
}
