//! Which fields own each block that has several owners. Removing one of them frees nothing.

use std::collections::BTreeSet;

use crate::containers::ReferenceCounts;
use crate::hash::Map;
use crate::memory::BlockId;
use crate::plan::BlockClass;

/// An index into the sets of sites.
type SetId = usize;

struct SharedBlock {
    /// As it is booked to its first owner.
    class: BlockClass,
    owners: SetId,
    /// The pointers to it that are yet to be found.
    unfound: u64,
}

#[derive(Default)]
pub(crate) struct CoOwners {
    blocks: Map<BlockId, SharedBlock>,
    /// Many blocks have the same owners, so each set is kept once.
    sets: Vec<BTreeSet<u32>>,
    ids: Map<BTreeSet<u32>, SetId>,
    /// What a set, or the empty one, becomes with one more site.
    unions: Map<(Option<SetId>, u32), SetId>,
}

/// The blocks of one class that have the same owners.
pub(crate) struct Group<'a> {
    pub(crate) class: BlockClass,
    pub(crate) sites: &'a BTreeSet<u32>,
    pub(crate) has_other_owner: bool,
    pub(crate) count: u64,
}

impl CoOwners {
    pub(super) fn add_first(&mut self, block: BlockId, class: BlockClass, counts: ReferenceCounts) {
        if let unfound @ 1.. = counts.strong.saturating_add(counts.weak).saturating_sub(1) {
            let owners = self.union(None, class.site);
            self.blocks.insert(block, SharedBlock { class, owners, unfound });
        }
    }

    pub(super) fn add_further(&mut self, block: BlockId, site: u32) {
        let Some(&SharedBlock { class, owners, unfound }) = self.blocks.get(&block) else { return };
        let owners = self.union(Some(owners), site);
        self.blocks
            .insert(block, SharedBlock { class, owners, unfound: unfound.saturating_sub(1) });
    }

    fn union(&mut self, set: Option<SetId>, site: u32) -> SetId {
        *self.unions.entry((set, site)).or_insert_with(|| {
            let mut sites = set.map(|set| self.sets[set].clone()).unwrap_or_default();
            sites.insert(site);
            *self.ids.entry(sites).or_insert_with_key(|sites| {
                self.sets.push(sites.clone());
                self.sets.len() - 1
            })
        })
    }

    pub(crate) fn groups(&self) -> Vec<Group<'_>> {
        let mut counts = Map::<_, u64>::default();
        for block in self.blocks.values() {
            *counts.entry((block.class, block.owners, block.unfound > 0)).or_default() += 1;
        }
        let group = |((class, owners, has_other_owner), count): ((_, SetId, _), _)| Group {
            class,
            sites: &self.sets[owners],
            has_other_owner,
            count,
        };
        counts.into_iter().map(group).collect()
    }
}
