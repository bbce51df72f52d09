//! SHA-256, in the two forms that tpbench uses.

use sha2::{Digest, Sha256};

/// As `sha256sum` prints it.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Its first 64 bits.
pub fn short_hash(bytes: impl AsRef<[u8]>) -> u64 {
    let digest = Sha256::digest(bytes);
    u64::from_be_bytes(std::array::from_fn(|at| digest[at]))
}
