//! Reading and writing files other than textures and presets.
