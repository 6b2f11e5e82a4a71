//! The one world: which parts it has, the order in which they step, and what touches what.

pub(crate) mod lamp;

pub(crate) mod tank;
