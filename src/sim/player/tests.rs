//! The player against the game's figures and the arena.
