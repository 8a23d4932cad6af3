//! Reads the values on the walk's way: the range of each integer, the fields that are empty or
//! alike, and the instances that equal an earlier one.
//!
//! A value is known by a hash of all that it owns, as a derived `Hash` would give. Padding and
//! spare capacity are no part of it. What it only refers to, or shares, is known by its address,
//! since that often has a meaning: a slice of the source text also tells a position.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use crate::plan::{BlockClass, Body, FieldTally, Kind};

/// A value that owns more blocks than this is never found to be a duplicate.
const LONGEST_LOG: usize = 1 << 20;

/// What has been read so far of one value.
#[derive(Clone, Copy, Default)]
pub(super) struct Digest {
    hash: u64,
    /// Whether anything in it is other than `None`, zero or without elements.
    is_filled: bool,
    /// For a struct or a variant, the set of its fields that are filled.
    filled_fields: u64,
}

/// An instance that is being read.
pub(super) struct OpenInstance<'p> {
    kind: &'p Kind,
    outer: Digest,
    /// Where its blocks begin in the log.
    first_block: u64,
}

/// A field that is being read.
pub(super) struct OpenField<'p> {
    tally: &'p FieldTally,
    outer: Digest,
    /// The walk's total before it.
    booked_bytes: u64,
}

#[derive(Default)]
pub(super) struct Values {
    /// Of the innermost instance or field that is open.
    pub(super) digest: Digest,
    /// The blocks that were claimed since the last new value. A value that holds a new one is new
    /// itself, so no earlier block can turn out to be a duplicate's.
    log: Vec<BlockClass>,
    /// How many were claimed before those.
    log_start: u64,
}

impl Values {
    #[inline]
    fn mix(&mut self, part: impl Hash, is_filled: bool) {
        self.digest.hash = FixedState::default().hash_one((self.digest.hash, part));
        self.digest.is_filled |= is_filled;
    }

    /// Also a length, a tag or an address.
    #[inline]
    pub(super) fn add_number(&mut self, number: u64) {
        self.mix(number, number != 0);
    }

    pub(super) fn add_bytes(&mut self, bytes: &[u8]) {
        self.mix(bytes, !self.digest.is_filled && bytes.iter().any(|&byte| byte != 0));
    }

    pub(super) fn add_block(&mut self, block: BlockClass) {
        if self.log.len() == LONGEST_LOG {
            self.clear_log();
        }
        self.log.push(block);
    }

    #[inline]
    pub(super) fn open_field<'p>(
        &mut self,
        tally: &'p FieldTally,
        booked_bytes: u64,
    ) -> OpenField<'p> {
        OpenField { tally, outer: std::mem::take(&mut self.digest), booked_bytes }
    }

    #[inline]
    pub(super) fn close_field(&mut self, field: OpenField, booked_bytes: u64) {
        let OpenField { tally, outer, .. } = field;
        let Digest { hash, is_filled, .. } = std::mem::replace(&mut self.digest, outer);
        let owns_nothing = booked_bytes == field.booked_bytes;
        if owns_nothing {
            tally.commonest.borrow_mut().add(hash);
        }
        match owns_nothing && !is_filled {
            true => tally.empty.update(|count| count + 1),
            false => self.digest.filled_fields |= tally.bit,
        }
        self.mix(hash, is_filled);
    }

    /// After the last field of a struct or a variant.
    #[inline]
    pub(super) fn close_body(&mut self, body: &Body) {
        body.filled.borrow_mut().add(std::mem::take(&mut self.digest.filled_fields));
    }

    #[inline]
    pub(super) fn open_instance<'p>(&mut self, kind: &'p Kind) -> OpenInstance<'p> {
        OpenInstance { kind, outer: std::mem::take(&mut self.digest), first_block: self.log_end() }
    }

    #[inline]
    pub(super) fn close_instance(&mut self, instance: OpenInstance) {
        let OpenInstance { kind, outer, first_block } = instance;
        let Digest { hash, is_filled, .. } = std::mem::replace(&mut self.digest, outer);
        self.mix(hash, is_filled);
        let Some(duplicates) = &kind.duplicates else { return };
        let duplicates = &mut *duplicates.borrow_mut();
        if !duplicates.repeats(hash) || first_block < self.log_start {
            duplicates.added.clear();
            return self.clear_log();
        }
        duplicates.count += 1;
        if first_block == self.log_end() {
            return;
        }

        // The instances of its own type within it were duplicates too, and have been added.
        let mut end = self.log_end();
        loop {
            let inner = duplicates.added.pop_if(|inner| inner.start >= first_block);
            let start = inner.as_ref().map_or(first_block, |inner| inner.end);
            let in_log = |position: u64| (position - self.log_start) as usize;
            for &block in &self.log[in_log(start)..in_log(end)] {
                *duplicates.blocks.entry(block).or_default() += 1;
            }
            let Some(inner) = inner else { break };
            end = inner.start;
        }
        duplicates.added.push(first_block..self.log_end());
    }

    fn log_end(&self) -> u64 {
        self.log_start + self.log.len() as u64
    }

    fn clear_log(&mut self) {
        self.log_start = self.log_end();
        self.log.clear();
    }
}
