//! What the walk does not understand. It is dealt with last, so that it never takes a block from
//! an owner that is known.

use std::ops::Range;

use anyhow::Result;

use super::buffers::UntypedBlock;
use super::unowned::Holder;
use super::{BranchId, Frame, Knowledge, State, Walk};
use crate::containers::Ownership;
use crate::hash::{Map, Set};
use crate::memory::BlockId;
use crate::plan::{Cause, Doubt, Site};
use crate::program::Trust;
use crate::types::{Language, WORD};

/// An owning pointer may have a tag, or point past a header, but is no cursor deep in a block.
const LARGEST_HEADER: u64 = 64;
/// The bits of a word that an address needs. A tag or a NaN may be in the others.
const ADDRESS_BITS: u64 = (1 << 48) - 1;

/// Whether a field is of a crate that erases the types behind its pointers. Even a root's census
/// takes those from the allocation sites.
fn erases_types(site: &Site) -> bool {
    ["rowan::", "salsa::"].iter().any(|name| site.place.owner.starts_with(name))
}

pub(crate) struct Gap<'p> {
    pub(crate) site: &'p Site,
    pub(crate) cause: Cause,
    pub(crate) count: u64,
    /// How many of the blocks that it is taken to own have each size.
    pub(crate) blocks: Map<u64, u64>,
    pub(crate) rounding: u64,
    /// What other sites have placed in those blocks, and the rest of them.
    pub(crate) lent_bytes: u64,
    pub(crate) untyped_bytes: u64,
    pub(crate) guessed: Map<u64, u64>,
    /// Whether it points at values that are not counted.
    pub(crate) hides_values: bool,
}

impl Gap<'_> {
    /// Where the walk went on in spite of a doubt, what it counted there.
    pub(crate) fn doubtful_bytes(&self) -> Option<u64> {
        let is_doubt = matches!(self.cause, Cause::MaybeTaken | Cause::Locked | Cause::TwoOwners);
        is_doubt.then(|| self.site.doubtful.heap.get().bytes)
    }
}

/// A word that is an address in a live block.
#[derive(Clone, Copy)]
struct Suspect {
    block: BlockId,
    gap: usize,
    /// Where the block is booked, if the word is taken to own it.
    owner: Option<BranchId>,
    /// The nearest counted block on the way to the word.
    within: Option<BlockId>,
    /// Whether the root may own, through this word, what seems to be borrowed.
    is_of_root: bool,
    is_at_start: bool,
}

#[derive(Default)]
pub(super) struct Suspects {
    list: Vec<Suspect>,
    /// How many of those have been tried by their sites.
    followed: usize,
    gap_by_site: Map<(u32, Cause), usize>,
    /// The first address in each block that a described container points to.
    described: Map<BlockId, u64>,
    /// The blocks that hold the buffers of several described containers, and so belong to none.
    pools: Set<BlockId>,
}

impl<'p> Walk<'p, '_> {
    pub(super) fn gap(&mut self, site: &'p Site, cause: Cause) -> usize {
        *self.suspects.gap_by_site.entry((site.id, cause)).or_insert_with(|| {
            self.gaps.push(Gap {
                site,
                cause,
                count: 0,
                blocks: Map::default(),
                rounding: 0,
                lent_bytes: 0,
                untyped_bytes: 0,
                guessed: Map::default(),
                hides_values: cause.hides_values(),
            });
            self.gaps.len() - 1
        })
    }

    pub(super) fn count_gap(&mut self, site: &'p Site, cause: Cause) {
        let gap = self.gap(site, cause);
        self.gaps[gap].count += 1;
    }

    pub(super) fn note_doubt(&mut self, doubt: Doubt<'p>, address: u64) {
        match doubt {
            Doubt::MaybeTaken(site) => {
                self.count_gap(site, Cause::MaybeTaken);
                self.start_counting(&site.doubtful);
            }
            Doubt::MaybeLocked(site, lock) => {
                let state = self.memory.integer(address, lock.state);
                if self.has_other_threads && state.is_some_and(lock.is_held) {
                    self.count_gap(site, Cause::Locked);
                }
            }
        }
    }

    /// Notes values that are not understood, and the blocks that their words point into.
    pub(super) fn stop(&mut self, site: &'p Site, cause: Cause, values: Frame<'p>) {
        let Frame { plan, address, count, trust, .. } = values;
        if trust != Trust::Sure {
            return;
        }
        if cause.hides_values() {
            self.count_gap(site, cause);
        }
        // What follows the address in a wide pointer is a length or a vtable.
        let length = if cause.is_pointer() { WORD } else { plan.size.saturating_mul(count) };
        // Only a whole word can be told to lie where it does in a packed struct.
        let start = if plan.size == WORD { address } else { address.next_multiple_of(WORD) };
        self.search(site, cause, start..address.saturating_add(length), values);
    }

    /// Notes the blocks that the words at these addresses point into.
    pub(super) fn search(
        &mut self,
        site: &'p Site,
        cause: Cause,
        words: Range<u64>,
        holder: Frame<'p>,
    ) {
        let memory = self.memory;
        let may_own = match cause {
            Cause::OwningPointer => true,
            Cause::Union => erases_types(site) || self.planner.program.language == Language::Cpp,
            Cause::Declined | Cause::UnknownConcreteType => {
                site.ownership.is_some_and(|ownership| ownership != Ownership::Borrowed)
            }
            _ => false,
        };
        // Text, hashes and stale bytes hit the inside of a large block by chance, not its start.
        let at_start = |address: u64| {
            memory.block_near(address).filter(|&block| address - memory[block].start < WORD)
        };
        let is_word = holder.plan.size == WORD && holder.plan.kind.is_none();
        let may_be_chance = cause == Cause::Number && !is_word;

        for word in memory.words(words) {
            let address = word & ADDRESS_BITS;
            let block = match (may_be_chance, word == address) {
                (true, true) => at_start(address),
                (true, false) => None,
                (false, false) if !cause.is_pointer() => at_start(address),
                (false, _) => memory.block_near(address),
            };
            let Some(block) = block else { continue };
            if self.states[block.index()] != State::Walked {
                let offset = Some(address - memory[block].start);
                self.suspect(
                    site,
                    cause,
                    block,
                    offset.filter(|&it| may_own && it <= LARGEST_HEADER),
                    holder,
                );
            }
        }
    }

    /// A described container points into a block that its description does not fill. That is an
    /// arena's, or else its own, with a header or more elements.
    pub(super) fn suspect_description(&mut self, site: &'p Site, address: u64, holder: Frame<'p>) {
        let Some(block) = self.memory.block_near(address) else { return };
        if !self.states[block.index()].has_owner() {
            if *self.suspects.described.entry(block).or_insert(address) != address {
                self.suspects.pools.insert(block);
            }
            self.suspect(
                site,
                Cause::Undescribed,
                block,
                Some(address - self.memory[block].start),
                holder,
            );
        }
    }

    /// `as_owner` is how far into the block the word points, if it is taken to own that.
    fn suspect(
        &mut self,
        site: &'p Site,
        cause: Cause,
        block: BlockId,
        as_owner: Option<u64>,
        holder: Frame<'p>,
    ) {
        let gap = self.gap(site, cause);
        self.gaps[gap].count += u64::from(!cause.hides_values());
        self.suspects.list.push(Suspect {
            block,
            gap,
            is_at_start: as_owner == Some(0),
            owner: as_owner.map(|_| self.tree.branch(holder.branch, site, self.is_borrowing)),
            within: holder.within,
            is_of_root: !self.is_borrowing && cause != Cause::BorrowingPointer,
        });
    }

    /// Goes on through each raw pointer to a block whose site tells what it holds.
    pub(super) fn follow_raw_pointers(&mut self) -> Result<()> {
        while let Some(&suspect) = self.suspects.list.get(self.suspects.followed) {
            self.suspects.followed += 1;
            self.adopt_suspect(suspect, Knowledge::Counted)?;
        }
        Ok(())
    }

    pub(super) fn adopt_uncountable_suspects(&mut self) -> Result<()> {
        (0..self.suspects.list.len()).try_for_each(|index| {
            self.adopt_suspect(self.suspects.list[index], Knowledge::Uncounted)
        })
    }

    fn adopt_suspect(&mut self, suspect: Suspect, wanted: Knowledge) -> Result<()> {
        let Suspect { block, gap, owner, within, is_at_start, .. } = suspect;
        let Gap { site, cause, .. } = self.gaps[gap];
        let is_allowed = self.is_whole_program || erases_types(site);
        let lacks_type =
            matches!(cause, Cause::OwningPointer | Cause::Union | Cause::UnknownConcreteType);
        match owner.filter(|_| is_allowed && lacks_type) {
            Some(branch) => {
                let holder = Holder { site, branch: self.tree[branch].parent, within, is_at_start };
                self.adopt(block, Some(holder), wanted)
            }
            None => Ok(()),
        }
    }

    /// Claims a block of which nothing is counted, unless it has an owner.
    pub(super) fn take_untyped(&mut self, block: BlockId, gap: usize, branch: BranchId) -> bool {
        let size = self.memory[block].size;
        let is_taken = self.take(block, size, State::Claimed, branch);
        if is_taken {
            *self.gaps[gap].blocks.entry(size).or_default() += 1;
            self.gaps[gap].rounding += self.memory[block].rounding;
            self.untyped_blocks.insert(block, UntypedBlock { branch, gap, unknown_bytes: size });
        }
        is_taken
    }

    /// Gives each block that is left to the raw pointer that may own it. Nothing in it is counted.
    pub(super) fn claim_untyped(&mut self) {
        let suspects = std::mem::take(&mut self.suspects.list);
        for &Suspect { block, gap, owner, within, .. } in &suspects {
            let is_described = self.gaps[gap].cause == Cause::Undescribed;
            let is_pool = is_described && self.suspects.pools.contains(&block);
            let Some(branch) = owner.filter(|_| !is_pool) else { continue };
            if self.take_untyped(block, gap, branch) {
                self.sharing.add_block(within, block);
            }
        }
        let with_nodes = self.views.blocks_with_nodes();
        for &Suspect { block, gap, .. } in &suspects {
            let gap = &mut self.gaps[gap];
            let has_nodes = self.untyped_blocks.contains_key(&block) || with_nodes.contains(&block);
            gap.hides_values |= has_nodes && gap.cause.is_pointer();
        }
        self.suspects.list = suspects;
    }

    /// Estimates what lies behind each gap, by taking every word there for a pointer. That includes
    /// what seems to be borrowed, since the root may own what it has references to.
    pub(super) fn scan_gaps_conservatively(&mut self) {
        let memory = self.memory;
        let mut is_searched = vec![false; self.states.len()];
        for Suspect { block, gap, is_of_root, .. } in std::mem::take(&mut self.suspects.list) {
            let is_untyped =
                self.untyped_blocks.contains_key(&block) && !self.is_arena_chunk(block);
            let may_be_owned = match self.states[block.index()] {
                State::Unseen => true,
                State::Viewed => is_of_root,
                State::Walked | State::Claimed => false,
            };
            if !(is_untyped || may_be_owned)
                || std::mem::replace(&mut is_searched[block.index()], true)
            {
                continue;
            }
            if may_be_owned {
                self.add_guess(gap, block);
            }
            let mut unread = vec![block];
            while let Some(holder) = unread.pop() {
                let start = memory[holder].start.next_multiple_of(WORD);
                for word in memory.words(start..memory[holder].end()) {
                    let found = self.guess_target(word, is_of_root);
                    if let Some(block) = found.filter(|block| !is_searched[block.index()]) {
                        is_searched[block.index()] = true;
                        self.add_guess(gap, block);
                        unread.push(block);
                    }
                }
            }
        }
    }

    /// The block that a word behind a gap may own.
    fn guess_target(&self, word: u64, is_of_root: bool) -> Option<BlockId> {
        let block = self.memory.block_around(word)?;
        let state = self.states[block.index()];
        let seems_borrowed = state == State::Viewed || self.is_borrowed[block.index()];
        let may_own_borrowed = is_of_root
            && word - self.memory[block].start <= LARGEST_HEADER
            && !self.untyped_blocks.contains_key(&block);
        (state == State::Unseen || (seems_borrowed && may_own_borrowed)).then_some(block)
    }

    /// An arena's chunks hold nodes that were read, and stale ones.
    fn is_arena_chunk(&self, block: BlockId) -> bool {
        self.untyped_blocks
            .get(&block)
            .is_some_and(|it| self.gaps[it.gap].cause == Cause::NoReference)
    }

    fn add_guess(&mut self, gap: usize, block: BlockId) {
        *self.gaps[gap].guessed.entry(self.memory[block].size).or_default() += 1;
    }
}
