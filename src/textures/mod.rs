//! Skins, capes, slimes, fluids and blocks: the built-in pack, and the user's files over it.
