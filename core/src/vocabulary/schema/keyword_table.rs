//! A list of names for numbers, with a hash index that is built at compile time.

const SLOTS: usize = 512;

/// Names for numbers, looked up in either direction.
#[derive(Debug)]
pub(crate) struct KeywordTable {
    /// What one entry is called in an error message.
    pub(crate) noun: &'static str,
    pub(crate) entries: &'static [(&'static str, u32)],
    /// Open addressing; a slot holds an index into `entries`, plus one.
    slots: [u8; SLOTS],
}

impl KeywordTable {
    pub(crate) const fn new(noun: &'static str, entries: &'static [(&'static str, u32)]) -> Self {
        assert!(entries.len() < u8::MAX as usize);
        let mut slots = [0; SLOTS];
        let mut index = 0;
        while index < entries.len() {
            let mut slot = first_slot(entries[index].0.as_bytes());
            while slots[slot] != 0 {
                slot = (slot + 1) % SLOTS;
            }
            index += 1;
            slots[slot] = index as u8;
        }
        Self { noun, entries, slots }
    }

    #[inline]
    pub(crate) fn value(&self, name: &[u8]) -> Option<u32> {
        let mut slot = first_slot(name);
        loop {
            let (candidate, value) = self.entries[usize::from(self.slots[slot].checked_sub(1)?)];
            if candidate.as_bytes() == name {
                return Some(value);
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    /// The value of a name that is known to be there, for use in constants.
    pub(crate) const fn constant(&self, name: &str) -> u32 {
        let mut index = 0;
        while !same_name(self.entries[index].0, name) {
            index += 1;
        }
        self.entries[index].1
    }

    pub(crate) fn name(&self, value: u64) -> Option<&'static str> {
        self.entries.iter().find(|entry| u64::from(entry.1) == value).map(|entry| entry.0)
    }

    /// Names the bits of `flags` and returns those that have no name.
    /// An entry of several bits must be listed before the entries for its parts.
    pub(crate) fn split_flags(&self, mut flags: u32, mut each: impl FnMut(&'static str)) -> u32 {
        for &(name, bits) in self.entries {
            if flags == 0 {
                break;
            }
            if bits != 0 && flags & bits == bits {
                each(name);
                flags &= !bits;
            }
        }
        flags
    }
}

/// Names share their prefixes, so this looks at the length, the middle and the end.
#[inline]
const fn first_slot(name: &[u8]) -> usize {
    let length = name.len();
    if length == 0 {
        return 0;
    }
    let sample = [name[length - 1], name[length.saturating_sub(2)], name[length / 2], length as u8];
    (u32::from_le_bytes(sample).wrapping_mul(0x9e37_79b1) >> (32 - SLOTS.ilog2())) as usize
}

/// `==`, which constants cannot use.
pub(super) const fn same_name(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let mut index = 0;
    while index < a.len() && index < b.len() && a[index] == b[index] {
        index += 1;
    }
    index == a.len() && index == b.len()
}

/// Declares a [`KeywordTable`] whose names share a prefix.
macro_rules! keyword_table {
    ($table:ident, $noun:literal, $prefix:literal, { $($name:ident = $value:expr),* $(,)? }) => {
        pub(crate) static $table: $crate::vocabulary::schema::KeywordTable =
            $crate::vocabulary::schema::KeywordTable::new($noun, &[$((concat!($prefix, stringify!($name)), $value)),*]);
    };
}

#[cfg(test)]
mod tests {
    use crate::vocabulary::schema::dwarf::{FLAGS, OPERATIONS, TAGS};

    #[test]
    fn every_name_finds_its_own_value() {
        for vocabulary in [&OPERATIONS, &TAGS, &FLAGS] {
            for &(name, value) in vocabulary.entries {
                assert_eq!(vocabulary.value(name.as_bytes()), Some(value));
            }
            assert_eq!(vocabulary.value(b"DW_TAG_"), None);
        }
    }

    #[test]
    fn a_flag_of_two_bits_is_named_once() {
        let mut names = Vec::new();
        let unnamed = FLAGS.split_flags(3 | 1 << 6 | 1 << 31, |name| names.push(name));
        assert_eq!((names, unnamed), (vec!["DIFlagPublic", "DIFlagArtificial"], 1 << 31));
    }
}
