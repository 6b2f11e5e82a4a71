//! Scalar fields on grids, and which of their samples are inside.
