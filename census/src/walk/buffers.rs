//! Books a container's buffers: as blocks of its own, or as parts of the blocks of others.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{BranchId, Frame, Walk};
use crate::containers::{Buffer, Contents, Ownership};
use crate::hash::{Map, Set};
use crate::memory::{BlockId, PAGE};
use crate::plan::{BlockClass, Booked, Cause, List, Site};

/// What the walk knows of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Unseen,
    /// Something points into it, but its owner has not been found.
    Viewed,
    /// It has an owner, through which all its values are visited.
    Walked,
    /// It has an owner, but references may lead to values in it that are not yet counted.
    Claimed,
}

impl State {
    pub(super) fn has_owner(self) -> bool {
        matches!(self, Self::Walked | Self::Claimed)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Totals {
    pub(crate) reached: Amount,
    pub(crate) borrowed: Amount,
    pub(crate) shared: Amount,
    pub(crate) held_outside: Amount,
    /// The part of the reached bytes that has no known type.
    pub(crate) untyped_bytes: u64,
    /// What the allocator was asked for beyond the sizes that the containers have.
    pub(crate) unrequested_bytes: u64,
    /// The blocks that hold nodes and have no known owner, and the bytes of those nodes.
    pub(crate) ownerless: Amount,
    pub(crate) ownerless_node_bytes: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Amount {
    pub(crate) bytes: u64,
    pub(crate) blocks: u64,
}

impl Amount {
    fn add(&mut self, size: u64) {
        self.bytes += size;
        self.blocks += 1;
    }
}

/// How the values of a container are to be visited. They are passed over only for these reasons.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    /// The owner of their block visits them.
    CountedElsewhere,
    /// They are constants, or text that is in no heap. Neither can own anything.
    OutsideHeap,
    /// They cannot be read, which makes a gap.
    Refused(Cause),
    Inline,
    Exclusive(BranchId),
    Shared(BranchId),
}

/// A block, such as an arena's, whose bytes have a type only as far as something points to them.
pub(super) struct UntypedBlock {
    pub(super) branch: BranchId,
    pub(super) gap: usize,
    /// What is neither free nor, so far, a node.
    pub(super) unknown_bytes: u64,
}

/// What the fields on one branch point to in one block. Whose block it is shows only at the end.
struct View {
    block: BlockId,
    branch: BranchId,
    bytes: u64,
    spare: u64,
    elements: u64,
    /// False for a reference to text, which is most often into the program's input.
    is_node: bool,
}

#[derive(Default)]
pub(super) struct Views {
    list: Vec<View>,
    index: Map<(BlockId, BranchId), usize>,
}

impl Views {
    pub(super) fn blocks_with_nodes(&self) -> Set<BlockId> {
        self.list.iter().filter(|view| view.is_node).map(|view| view.block).collect()
    }
}

impl<'p> Walk<'p, '_> {
    pub(super) fn book(
        &mut self,
        site: &'p Site,
        contents: &Contents,
        holder: Frame<'p>,
        has_raw_storage: bool,
    ) -> Entry {
        let memory = self.memory;
        let block_of = |buffer: &Buffer| memory.block(buffer.address, buffer.size);
        let is_borrowed = site.is_reference();
        let block = contents.buffers.first().filter(|_| !is_borrowed).and_then(block_of);
        if let Some(address) =
            contents.described_address.filter(|_| !is_borrowed && block.is_none())
        {
            self.suspect_description(site, address, holder);
        }
        let Some(&first) = contents.buffers.first() else {
            self.count_container(site, contents, self.list(site, contents, None));
            return Entry::Inline;
        };
        let branch = self.tree.branch(holder.branch, site, self.is_borrowing);

        match block {
            Some(block) if self.states[block.index()].has_owner() => {
                self.share(site, block, contents);
                Entry::CountedElsewhere
            }
            Some(block) if contents.buffers[1..].iter().all(|it| block_of(it).is_some()) => {
                let list = self.list(site, contents, Some(block));
                self.count_container(site, contents, list);
                self.count_stored(site, contents, list);
                if let Some(counts) = contents.counts {
                    self.co_owners.add_first(block, self.class(site, &first), counts);
                }
                if contents.counts.is_some_and(|counts| counts.strong > 1) {
                    self.sharing.shared.insert(block);
                }
                let others = contents.buffers[1..].iter().filter_map(block_of);
                let blocks = std::iter::once(block).chain(others);
                let is_viewed = blocks.clone().any(|it| self.states[it.index()] == State::Viewed);
                let is_exclusive = !is_viewed && !has_raw_storage;
                for (block, buffer) in blocks.zip(&contents.buffers) {
                    let state = if is_exclusive { State::Walked } else { State::Claimed };
                    self.claim(block, state, buffer, site, branch);
                    self.sharing.add_block(holder.within, block);
                }
                if is_exclusive { Entry::Exclusive(branch) } else { Entry::Shared(branch) }
            }
            // Constants are no part of any heap, and are not in the copy.
            None if self.is_constant(first, is_borrowed) => {
                self.count_container(site, contents, self.list(site, contents, None));
                Entry::OutsideHeap
            }
            None if is_borrowed || site.ownership == Some(Ownership::Placed) => {
                let is_text = is_borrowed && site.is_text;
                if memory.bytes(first.address, first.size).is_none() {
                    return if is_text {
                        Entry::OutsideHeap
                    } else {
                        Entry::Refused(Cause::NotCopied)
                    };
                }
                let around = memory.block_around(first.address);
                if around.is_some_and(|block| memory[block].end() < first.address + first.size) {
                    return Entry::Refused(Cause::Declined);
                }
                self.count_container(site, contents, self.list(site, contents, None));
                let new_bytes = self.view(first, branch, !is_text);
                if !is_borrowed {
                    let size = new_bytes.unwrap_or(0);
                    self.booked.bytes += size;
                    self.values.add_block(self.class(site, &Buffer { size, ..first }));
                }
                new_bytes.map_or(Entry::CountedElsewhere, |_| Entry::Shared(branch))
            }
            _ => Entry::Refused(Cause::Declined),
        }
    }

    /// A static that can be written to may own a heap, so references to one are followed.
    fn is_constant(&self, buffer: Buffer, is_borrowed: bool) -> bool {
        self.planner.program.is_static(buffer.address)
            && !(is_borrowed && self.memory.bytes(buffer.address, buffer.size).is_some())
    }

    /// For a container with a length. `block` is its own, if it has one.
    fn list(&self, site: &Site, contents: &Contents, block: Option<BlockId>) -> Option<List> {
        let (length, capacity) = contents.lengths?;
        let (filled_by, source) = match (block, &site.elements[..]) {
            (Some(block), &[element]) if self.births.are_known() => {
                self.births.of(block).origin.of_list(element, &self.planner.program.types)
            }
            _ => (None, None),
        };
        Some(List { length, capacity, filled_by, source })
    }

    fn class(&self, site: &Site, &Buffer { size, slots, .. }: &Buffer) -> BlockClass {
        BlockClass { site: site.id, is_borrowed: self.is_borrowing, size, slots }
    }

    fn count_container(&self, site: &Site, contents: &Contents, list: Option<List>) {
        let mut tally = site.tallies[usize::from(self.is_borrowing)].borrow_mut();
        tally.containers += 1;
        tally.elements = tally.elements.saturating_add(contents.elements());
        if let Some(list) = list {
            *tally.lists.entry(list).or_default() += 1;
        }
    }

    fn count_stored(&self, site: &Site, contents: &Contents, list: Option<List>) {
        let mut tally = site.tallies[usize::from(self.is_borrowing)].borrow_mut();
        tally.stored_elements += contents.elements();
        if let (true, [run], Some(list)) = (site.is_text, &contents.runs[..], list) {
            let text = self.memory.bytes(run.address, run.count).unwrap_or_default();
            if !tally.text_hashes.insert(FixedState::default().hash_one(text)) {
                *tally.duplicates.entry(list).or_default() += 1;
            }
        }
    }

    fn share(&mut self, site: &'p Site, block: BlockId, contents: &Contents) {
        let mut tally = site.tallies[usize::from(self.is_borrowing)].borrow_mut();
        tally.containers += 1;
        tally.shared += 1;
        self.co_owners.add_further(block, site.id);
        if contents.is_owned_by_others() {
            return;
        }
        self.sharing.shared.insert(block);
        let can_share = contents.counts.is_some() || site.ownership == Some(Ownership::Placed);
        // Without a root, a block may have been claimed by its site or by a stale variable.
        if !can_share && !self.is_borrowing && !self.is_whole_program {
            self.count_gap(site, Cause::TwoOwners);
            let bytes = self.memory[block].size;
            site.doubtful.heap.update(|heap| Booked { bytes: heap.bytes + bytes, ..heap });
        }
    }

    pub(super) fn total_shared(&mut self) {
        for block in self.sharing.held_outside() {
            if self.states[block.index()].has_owner() && !self.is_borrowed[block.index()] {
                self.totals.held_outside.add(self.memory[block].size);
                self.sharing.shared.insert(block);
            }
        }
        for &block in &self.sharing.shared {
            self.totals.shared.add(self.memory[block].size);
        }
    }

    fn claim(
        &mut self,
        block: BlockId,
        state: State,
        buffer: &Buffer,
        site: &'p Site,
        branch: BranchId,
    ) {
        if !self.take(block, buffer.size, state, branch) {
            return;
        }
        let unrequested = self.memory[block].size - buffer.size;
        self.totals.unrequested_bytes += unrequested;
        let rounding = self.memory[block].rounding + unrequested;
        self.booked.bytes += buffer.size;
        self.booked.blocks += 1;
        self.booked.rounding += rounding;
        self.values.add_block(self.class(site, buffer));
        let mut tally = site.tallies[usize::from(self.is_borrowing)].borrow_mut();
        *tally.blocks.entry((buffer.size, buffer.slots)).or_default() += 1;
        tally.spare += buffer.spare;
        if buffer.spare >= PAGE {
            let zeros = self.memory.bytes_in_zero_pages(block);
            *tally.untouched.get_or_insert(0) += zeros.min(buffer.spare);
        }
        tally.rounding += rounding;
        if site.ownership == Some(Ownership::Arena) && site.elements.is_empty() {
            let gap = self.gap(site, Cause::NoReference);
            self.gaps[gap].count += 1;
            let unknown_bytes = buffer.size - buffer.spare;
            self.untyped_blocks.insert(block, UntypedBlock { branch, gap, unknown_bytes });
        }
    }

    /// Gives a block to a branch, unless it has an owner.
    pub(super) fn take(
        &mut self,
        block: BlockId,
        size: u64,
        state: State,
        branch: BranchId,
    ) -> bool {
        if self.states[block.index()].has_owner() {
            return false;
        }
        self.states[block.index()] = state;
        self.is_borrowed[block.index()] = self.tree[branch].is_borrowed;
        self.tree[branch].bytes += size;
        match self.tree[branch].is_borrowed {
            true => self.totals.borrowed.add(size),
            false => self.totals.reached.add(size),
        }
        true
    }

    /// What no owner and no reference gives a type to, in a block that was claimed without one.
    pub(crate) fn untyped_bytes_in(&self, block: BlockId) -> u64 {
        self.untyped_blocks.get(&block).map_or(0, |untyped| untyped.unknown_bytes)
    }

    /// Notes a buffer that is no block of its own. Returns how many of its bytes in the heap are
    /// new, or `None` if its values are visited through the block's owner.
    pub(super) fn view(&mut self, buffer: Buffer, branch: BranchId, is_node: bool) -> Option<u64> {
        let Some(block) = self.memory.block_around(buffer.address) else { return Some(0) };
        let state = &mut self.states[block.index()];
        match *state {
            State::Walked => return None,
            State::Unseen => *state = State::Viewed,
            _ => {}
        }
        let end = self.memory[block].end().min(buffer.address + buffer.size);
        let new_bytes = self.visited.cover(buffer.address..end);

        let views = &mut self.views;
        let index = *views.index.entry((block, branch)).or_insert_with(|| {
            views.list.push(View { block, branch, bytes: 0, spare: 0, elements: 0, is_node });
            views.list.len() - 1
        });
        let view = &mut views.list[index];
        view.bytes += new_bytes;
        view.spare += buffer.spare.min(new_bytes);
        if let Some(each) = buffer.size.checked_div(buffer.slots) {
            view.elements += new_bytes.saturating_sub(buffer.spare) / each.max(1);
        }
        Some(new_bytes)
    }

    /// Now that every owner is known, books what lies in arenas and in ownerless blocks.
    pub(super) fn book_interior_pointers(&mut self) {
        let mut seen = Set::default();
        let mut with_nodes = Set::default();
        for view in std::mem::take(&mut self.views).list {
            let size = self.memory[view.block].size;
            if let Some(untyped) = self.untyped_blocks.get_mut(&view.block) {
                untyped.unknown_bytes = untyped.unknown_bytes.saturating_sub(view.bytes);
                let gap = &mut self.gaps[untyped.gap];
                match gap.cause {
                    Cause::NoReference => self.tree.tally(untyped.branch).lent_bytes += view.bytes,
                    _ => gap.lent_bytes += view.bytes,
                }
                self.tree[untyped.branch].bytes -= view.bytes;
            } else if self.states[view.block.index()] == State::Viewed {
                if seen.insert(view.block) {
                    self.totals.borrowed.add(size);
                    let mut tally = self.tree.tally(view.branch);
                    tally.seen_blocks += 1;
                    tally.seen_bytes += size;
                }
                if !view.is_node {
                    continue;
                }
                // A block that is one node, such as a `Box` of someone else, is no arena.
                if view.bytes < size {
                    self.totals.ownerless_node_bytes += view.bytes;
                    if with_nodes.insert(view.block) {
                        self.totals.ownerless.add(size);
                    }
                }
            } else {
                continue;
            }
            let mut tally = self.tree.tally(view.branch);
            tally.placed_bytes += view.bytes;
            tally.spare += view.spare;
            tally.stored_elements += view.elements;
            self.tree[view.branch].bytes += view.bytes;
        }
        for untyped in self.untyped_blocks.values() {
            self.gaps[untyped.gap].untyped_bytes += untyped.unknown_bytes;
            if !self.tree[untyped.branch].is_borrowed {
                self.totals.untyped_bytes += untyped.unknown_bytes;
            }
        }
    }
}
