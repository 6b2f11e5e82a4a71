//! A fingerprint of simulated state, for telling whether two runs agree.

use bytemuck::NoUninit;

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// FNV-1a. The standard hasher may change between Rust versions, and scripts compare these hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StateHash(pub(crate) u64);

impl Default for StateHash {
    fn default() -> Self {
        Self(FNV_OFFSET)
    }
}

impl StateHash {
    pub(crate) fn add<T: NoUninit>(&mut self, values: &[T]) {
        for &byte in bytemuck::cast_slice::<T, u8>(values) {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
        }
    }
}
