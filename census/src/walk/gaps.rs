//! What the walk does not understand. It is dealt with last, so that it never takes a block from
//! an owner that is known.

use super::buffers::Lender;
use super::{BranchId, Frame, State, Walk};
use crate::containers::Tenure;
use crate::dump::BlockId;
use crate::hash::Map;
use crate::plan::{Cause, Site};
use crate::types::WORD;

/// An owning pointer may have a tag, or point past a header, but is no cursor deep in a block.
const LARGEST_HEADER: u64 = 64;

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

/// A word that is an address in a live block.
struct Suspect {
    block: BlockId,
    gap: usize,
    /// Where the block is booked, if the word may own it.
    owner: Option<BranchId>,
}

#[derive(Default)]
pub(super) struct Suspects {
    list: Vec<Suspect>,
    gap_by_site: Map<(u32, Cause), usize>,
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

    /// Notes a value that is not understood, and the blocks that its words point into.
    pub(super) fn stop(&mut self, site: &'p Site, cause: Cause, value: Frame<'p>) {
        let memory = self.memory;
        let may_own = match cause {
            Cause::OwningPointer => true,
            Cause::Declined | Cause::UnknownConcreteType => {
                site.tenure.is_some_and(|tenure| tenure != Tenure::Borrowed)
            }
            _ => false,
        };
        let mut counts = cause.hides_values();
        // What follows the address in a wide pointer is a length or a vtable.
        let length = if counts { value.plan.size } else { WORD };
        for word in memory.words(value.address, length) {
            let Some(block) = memory.block_around(word) else { continue };
            if self.states[block.index()] == State::Walked {
                continue;
            }
            counts = true;
            let is_owner = may_own && word - memory[block].start <= LARGEST_HEADER;
            let owner = is_owner.then(|| self.tree.branch(value.branch, site, self.is_borrowing));
            let gap = self.gap(site, cause);
            self.suspects.list.push(Suspect { block, gap, owner });
        }
        if counts {
            let gap = self.gap(site, cause);
            self.gaps[gap].count += 1;
        }
    }

    /// Gives each block that is left to the raw pointer that may own it. Nothing in it is counted.
    pub(super) fn claim_untyped(&mut self) {
        let suspects = std::mem::take(&mut self.suspects.list);
        let with_nodes = self.views.blocks_with_nodes();
        for &Suspect { block, gap, owner } in &suspects {
            // Text that references lead to is more likely an input than this pointer's own.
            let is_input =
                self.states[block.index()] == State::Viewed && !with_nodes.contains(&block);
            let Some(branch) = owner.filter(|_| !is_input) else { continue };
            if self.take(block, State::Claimed, branch) {
                let size = self.memory[block].size;
                *self.gaps[gap].blocks.entry(size).or_default() += 1;
                self.gaps[gap].rounding += self.memory[block].rounding;
                self.lenders.insert(block, Lender { branch, gap, unknown_bytes: size });
            }
        }
        for &Suspect { block, gap, .. } in &suspects {
            let gap = &mut self.gaps[gap];
            let has_nodes = self.lenders.contains_key(&block) || with_nodes.contains(&block);
            gap.hides_values |= has_nodes && gap.cause != Cause::Number;
        }
        self.suspects.list = suspects;
    }

    /// Estimates what lies behind each gap, by taking every word there for a pointer.
    pub(super) fn guess(&mut self) {
        let memory = self.memory;
        for Suspect { block, gap, .. } in std::mem::take(&mut self.suspects.list) {
            // An arena's chunks hold nodes that were read, and stale ones.
            let is_untyped = |lender: Lender| self.gaps[lender.gap].cause != Cause::NoReference;
            let mut unread = Vec::new();
            if self.lenders.remove(&block).is_some_and(is_untyped) || self.guess_one(block, gap) {
                unread.push(block);
            }
            while let Some(block) = unread.pop() {
                let words = memory.words(memory[block].start, memory[block].size);
                let blocks = words.filter_map(|word| memory.block_around(word));
                unread.extend(blocks.filter(|&block| self.guess_one(block, gap)));
            }
        }
    }

    fn guess_one(&mut self, block: BlockId, gap: usize) -> bool {
        let is_new = self.states[block.index()] == State::Unseen;
        if is_new {
            self.states[block.index()] = State::Guessed;
            *self.gaps[gap].guessed.entry(self.memory[block].size).or_default() += 1;
        }
        is_new
    }
}
