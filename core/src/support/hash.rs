//! The one hasher of every hashed table. Its seed is fixed, so that counts repeat exactly.

use std::hash::{BuildHasher, Hasher};

pub(crate) use foldhash::fast::FixedState as State;

pub(crate) type Map<K, V> = hashbrown::HashMap<K, V, State>;
pub(crate) type Set<K> = hashbrown::HashSet<K, State>;

#[inline]
pub(crate) fn hasher() -> impl Hasher {
    State::default().build_hasher()
}

/// Two words that hold all of 4 to 16 bytes, some of them twice. The lengths of keys follow no
/// pattern, so there is no branch among those.
#[inline(always)]
pub(crate) fn short_words(bytes: &[u8]) -> Option<[u64; 2]> {
    let last = bytes.len().checked_sub(4).filter(|&last| last <= 12)?;
    let four = |at: usize| bytes[at..].first_chunk().map_or(0, |&four| u32::from_le_bytes(four));
    let pair = |low: usize, high: usize| u64::from(four(low)) | u64::from(four(high)) << 32;
    Some([pair(0, last.min(4)), pair(last.min(8), last)])
}

#[inline(always)]
pub(crate) fn hash_bytes(tag: u8, bytes: &[u8]) -> u64 {
    let Some([low, high]) = short_words(bytes) else { return hash_any_bytes(tag, bytes) };
    let mut hasher = State::with_seed((bytes.len() as u64) << 8 | u64::from(tag)).build_hasher();
    hasher.write_u64(low);
    hasher.write_u64(high);
    hasher.finish()
}

#[inline]
fn hash_any_bytes(tag: u8, bytes: &[u8]) -> u64 {
    let mut hasher = hasher();
    hasher.write(bytes);
    hasher.write_u8(tag);
    hasher.finish()
}
