//! The cloth side of the peer benchmarks.
