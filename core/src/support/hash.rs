//! The one hasher of every hashed table. Its seed is fixed, so that counts repeat exactly.

use std::hash::BuildHasher;

pub(crate) use foldhash::fast::FixedState as State;

pub(crate) type Map<K, V> = hashbrown::HashMap<K, V, State>;
pub(crate) type Set<K> = hashbrown::HashSet<K, State>;

#[inline]
pub(crate) fn hasher() -> impl std::hash::Hasher {
    State::default().build_hasher()
}

#[inline]
pub(crate) fn hash_bytes(tag: u8, bytes: &[u8]) -> u64 {
    use std::hash::Hasher;
    let mut hasher = hasher();
    hasher.write(bytes);
    hasher.write_u8(tag);
    hasher.finish()
}
