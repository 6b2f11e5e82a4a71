//! The meshing side of the peer benchmarks.
