//! A flattened key, as `btree` and `hashmap` keep it.
//!
//! ```text
//! short | tag 1 | length 1 | bytes 16 |            so that integers and most types need no block
//! long  | tag 1 | pointer 8 | length 4 | owned 1 |
//! ```
//!
//! `BTreeMap::entry` takes its key by value, before it is known whether the key is new. So a long
//! key can begin as a loan of the caller's bytes, and take a block only when it is to stay.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use irweigh_subject::Row;

use crate::vocabulary::narrow;

const INLINE_BYTES: usize = 16;

pub(super) struct FlatKey(Bytes);

enum Bytes {
    Short {
        len: u8,
        bytes: [u8; INLINE_BYTES],
    },
    /// Atomics, only because a map lends its keys out as shared.
    Long {
        start: AtomicPtr<u8>,
        len: u32,
        is_owned: AtomicBool,
    },
}

impl FlatKey {
    #[cfg(feature = "table-hashmap")]
    pub(super) fn new(bytes: &[u8]) -> Self {
        // SAFETY: the key owns its bytes before the loan ends.
        let key = unsafe { Self::lent(bytes) };
        key.own();
        key
    }

    /// # Safety
    ///
    /// The key, and all that it lends out, must be dropped while `bytes` is still borrowed, unless
    /// [`Self::own`] is called in that time. That frees only the key itself from this rule.
    #[inline]
    pub(super) unsafe fn lent(bytes: &[u8]) -> Self {
        let mut inline = [0; INLINE_BYTES];
        Self(match inline.get_mut(..bytes.len()) {
            Some(used) => {
                used.copy_from_slice(bytes);
                Bytes::Short { len: bytes.len() as u8, bytes: inline }
            }
            None => Bytes::Long {
                start: AtomicPtr::new(bytes.as_ptr().cast_mut()),
                len: narrow(bytes.len()),
                is_owned: AtomicBool::new(false),
            },
        })
    }

    /// Copies lent bytes into a block of the key's own.
    pub(super) fn own(&self) {
        if let Bytes::Long { start, is_owned, .. } = &self.0
            && !is_owned.load(Relaxed)
        {
            start.store(Box::into_raw(Box::<[u8]>::from(self.bytes())).cast(), Relaxed);
            is_owned.store(true, Relaxed);
        }
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        match &self.0 {
            Bytes::Short { len, bytes } => &bytes[..usize::from(*len).min(INLINE_BYTES)],
            // SAFETY: the bytes are the key's own block, or a loan that outlasts this borrow.
            Bytes::Long { start, len, .. } => unsafe {
                std::slice::from_raw_parts(start.load(Relaxed), *len as usize)
            },
        }
    }

    /// Counts the key, and its block if it has one.
    pub(super) fn account(&self, row: &mut Row) {
        let block = if let Bytes::Long { len, .. } = self.0 { len as usize } else { 0 };
        row.add_blocks(block, 1, 0);
        row.split.duplicated_keys += (size_of::<Self>() + block) as u64;
    }
}

impl Drop for FlatKey {
    #[inline]
    fn drop(&mut self) {
        if let Bytes::Long { start, len, is_owned } = &mut self.0
            && *is_owned.get_mut()
        {
            let block = std::ptr::slice_from_raw_parts_mut(*start.get_mut(), *len as usize);
            // SAFETY: `own` made the block from a box of this length, and nothing else frees it.
            drop(unsafe { Box::from_raw(block) });
        }
    }
}

impl Borrow<[u8]> for FlatKey {
    #[inline]
    fn borrow(&self) -> &[u8] {
        self.bytes()
    }
}

impl Hash for FlatKey {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bytes().hash(hasher);
    }
}

impl Ord for FlatKey {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.bytes().cmp(other.bytes())
    }
}

impl PartialOrd for FlatKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for FlatKey {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for FlatKey {}
