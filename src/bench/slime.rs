//! The slime side of the peer benchmarks.
