//! The presets of the panel's menu of examples, each with a caption that says what to watch and what to try.

use Named::{Buckets, Energy, Fabrics, Feels, Gaits, Key, Sides};

/// Something in the panel that a caption names, and which therefore stands under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Named {
    /// The editor of a parameter.
    Key(&'static str),
    /// Jelly, Rubber and Goo.
    Feels,
    /// Silk, Wool and Leather.
    Fabrics,
    Gaits,
    /// The sides from which the camera can see a cape.
    Sides,
    /// The tank's Fill and Drain.
    Buckets,
    /// The plot of the slime's energy.
    Energy,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Example {
    /// The submenu that it is in.
    pub(crate) topic: &'static str,
    pub(crate) title: &'static str,
    pub(crate) caption: &'static str,
    pub(crate) controls: &'static [Named],
    pub(crate) preset: &'static str,
}

macro_rules! examples {
    ($($topic:literal { $($file:literal, $title:literal, $controls:expr, $caption:literal;)* })*) => {
        &[$($(Example {
            topic: $topic,
            title: $title,
            caption: $caption,
            controls: &$controls,
            preset: include_str!(concat!("../../../assets/presets/", $file, ".toml")),
        },)*)*]
    };
}

pub(crate) const ALL: &[Example] = examples! {
    "Slimes" {
        "pile", "A pile of slimes", [],
        "They dent each other as they land, and the pile comes to rest. Drag one out from the bottom, or press M \
         to merge them.";
        "split_merge", "Split and merge", [Feels],
        "The pieces always add up to the same volume. Press X and M yourself, and then try it as Goo.";
        "caped_slime", "A slime in a cape", [Fabrics],
        "The cape rides on the slime as it squashes. Drive it with WASD, and try the cape in Silk.";
        "hammock", "Hammocks", [Key("stage.sheets")],
        "The slime sags one hammock and water fills the other. Drag the cloth, or add a sheet of your own.";
        "moon", "Stepping stones on the Moon", [Key("stage.blocks")],
        "Gravity is a sixth of the Earth's. Hop up the floating stones with Space, and add a box of your own.";
        "park", "The park", [],
        "Bounce up the toadstools to the lookout, or splash through the pond. C swaps the slime for the player.";
    }
    "Models" {
        "menagerie", "Anything as jelly", [Key("slime.model")],
        "Each is a model with its own bones. Drop a file of your own on the window, or take the knife with 6 and swipe.";
        "jiggle", "Wobble on an animation", [Key("slime.bones")],
        "The bunny plays its own hop. Its body is firm, so only the ears and the tail wobble. Save and export takes that out.";
        "sliced", "Sliced jelly", [],
        "Each cut keeps the volume, and leaves a flat face. Cut some more with the knife, and press M to make it whole.";
        "jelly_house", "A house of jelly", [],
        "Build your own with 2 and 3, and click it with Soften, which is 5. Or drop a schematic on the window.";
    }
    "The spring lab" {
        "slime_springs", "Inside the slime", [Key("view.spring_layer")],
        "Red springs are stretched and blue ones are squeezed. Turn on slow motion, and choose one layer to follow \
         the wave of a landing.";
        "no_shear", "What shear springs are for", [Key("slime.structural"), Key("slime.shear"), Key("slime.bending")],
        "Without its diagonal springs, a cube folds like a bookcase with no back. Once it stands again, take \
         another kind of spring down to 0.";
        "explicit_euler", "Why explicit Euler blows up", [Energy, Key("slime.integrator")],
        "Each substep adds a little energy, and the plot shows it grow. Choose the symplectic integrator, and then \
         stiffen the springs until that blows up too.";
        "collapse", "Why plain springs collapse", [Key("slime.protection")],
        "A spring cannot tell a cell from its mirror image, so the dent stays. Tick Keeps its shape, and press R \
         to drop it again.";
        "tent_poles", "Why corner springs are no cure", [Key("slime.corner_springs")],
        "Long springs hold the corners apart, and stick out like tent poles as it lands. Slide Corner springs to \
         0, and compare.";
    }
    "Liquid" {
        "dam_break", "A dam breaks", [],
        "A wall of water falls, runs up the far side and sloshes back. Drag the timeline back, raise the \
         viscosity, and play it again.";
        "gel", "Clinging gel", [],
        "Gel hangs from the ledge in strings and blobs. Change the surface tension, or pour more with the hotbar.";
        "lava_fall", "A lava fall at dusk", [],
        "Lava creeps down the steps and lights them. Lower the viscosity, or draw it as blocks.";
        "quench", "Lava meets water", [],
        "The water hisses into steam, and the lava sets into stone. Break that with the pickaxe, or pour some more.";
        "layers", "Liquids in layers", [Key("pool.custom_density"), Key("pool.reactions")],
        "Gel and lava sink, and your own fluid floats. Raise its Weight, or turn Reactions on.";
        "fountain", "Springs and a drain", [],
        "Springs pour for ever, and B offers them with the other blocks. Jump on what the gel has coated.";
        "weightless", "Water without weight", [],
        "Real liquid gathers into blobs that join and part. Raise the tank's gravity, and watch it rain down.";
    }
    "Capes and banners" {
        "banners", "Through the banners", [],
        "The cloth parts round the player. Raise the wind, or drop your own cape on the window to fly its design.";
        "compare_capes", "Cloth against the game's cape", [Gaits, Sides],
        "One cape is cloth, and the other is the game's stiff plate. Choose a gait, and look at them from the \
         side.";
        "gale", "A blocky cape in a gale", [],
        "Each pixel of the cape is a little box. Turn the wind down, or drag the cape with the mouse.";
    }
    "Blobs and volumes" {
        "molten", "Molten metaballs", [],
        "The blobs reach for each other before they touch. Drag one about, and lower the threshold until they all \
         join.";
        "half_tank", "Half a tank", [Buckets],
        "The blobs swell and shrink so that the tank stays half full. Press Fill and Drain to change it by the \
         bucket.";
        "caves", "An island with caves", [Key("volume.clip")],
        "The island is hollow. Slide Clip to look inside, and drag on it to sculpt.";
        "bowl", "A slime in a carved bowl", [Key("volume.tool")],
        "The slime lies on the very surface that is drawn. Hold Ctrl and drag to carve the bowl away under it.";
    }
    "Marching squares and cubes" {
        "squares_lesson", "Marching squares, by numbers", [Key("lamp.interpolate")],
        "The outline runs between the samples that are over the threshold and those that are under it. Pause, and \
         turn Interpolate off.";
        "cubes_lesson", "Marching cubes, cell by cell", [],
        "The mesh grows by one cell at a time. Press Next under March to take it slowly, and look up each cell among the 15 \
         cases.";
        "field_slice", "A slice through the field", [Key("inspector.slice_at")],
        "The heat map is the field, and its contour is the surface. Move the slice, and click a cell to see its \
         numbers.";
    }
};
