//! The table that turns an id into a node, and uses freed ids again.

use irweigh_subject::Row;

use crate::vocabulary::narrow;

/// Id `n` is entry `n - 1`, so that id 0 is never found.
pub(in crate::storage::layout) struct Slots<T> {
    entries: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: Vec::new() }
    }
}

#[cold]
fn stale(id: u32) -> ! {
    panic!("id {id} names nothing: it was erased, or comes from another Ir")
}

impl<T> Slots<T> {
    #[inline]
    pub(in crate::storage::layout) fn insert(&mut self, entry: T) -> u32 {
        let id = self.free.pop().unwrap_or_else(|| self.reserve());
        self.entries[id as usize - 1] = Some(entry);
        id
    }

    /// A new id with no entry.
    #[inline]
    pub(in crate::storage::layout) fn reserve(&mut self) -> u32 {
        self.entries.push(None);
        narrow(self.entries.len())
    }

    #[inline]
    pub(in crate::storage::layout) fn replace(&mut self, id: u32, entry: T) -> Option<T> {
        self.entries[id as usize - 1].replace(entry)
    }

    #[inline]
    pub(in crate::storage::layout) fn remove(&mut self, id: u32) -> T {
        let entry = self.entries.get_mut((id as usize).wrapping_sub(1)).and_then(Option::take);
        let entry = entry.unwrap_or_else(|| stale(id));
        self.free.push(id);
        entry
    }

    #[inline]
    pub(in crate::storage::layout) fn find(&self, id: u32) -> Option<&T> {
        self.entries.get((id as usize).wrapping_sub(1))?.as_ref()
    }

    #[inline]
    pub(in crate::storage::layout) fn get(&self, id: u32) -> &T {
        self.find(id).unwrap_or_else(|| stale(id))
    }

    #[inline]
    pub(in crate::storage::layout) fn get_mut(&mut self, id: u32) -> &mut T {
        let entry = self.entries.get_mut((id as usize).wrapping_sub(1)).and_then(Option::as_mut);
        entry.unwrap_or_else(|| stale(id))
    }

    pub(in crate::storage::layout) fn iter(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().flatten()
    }

    /// More than every id.
    pub(in crate::storage::layout) fn bound(&self) -> usize {
        self.entries.len() + 1
    }

    /// How many ids are in use.
    pub(in crate::storage::layout) fn len(&self) -> usize {
        self.entries.len() - self.free.len()
    }

    pub(in crate::storage::layout) fn shrink(&mut self) {
        self.entries.shrink_to_fit();
        self.free.shrink_to_fit();
    }

    /// Counts all but the entries in use.
    pub(in crate::storage::layout) fn account_arena(&self, row: &mut Row) {
        row.add_arena(&self.entries);
        row.add_vec(&self.free);
        row.split.spare += (self.free.len() * size_of::<Option<T>>()) as u64;
    }

    pub(in crate::storage::layout) fn account(&self, row: &mut Row) {
        self.account_arena(row);
        row.count += self.len() as u64;
        row.split.fields += (self.len() * size_of::<Option<T>>()) as u64;
    }
}
