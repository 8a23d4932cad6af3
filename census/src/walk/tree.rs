//! Who owns what. A branch is a field on one way from the root. A field that comes again on its own
//! way is folded into its first time, so a tree of any depth gives few branches.

use std::cell::RefMut;
use std::ops::{Index, IndexMut};

use crate::hash::Map;
use crate::plan::{Site, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BranchId(pub(crate) u32);

impl BranchId {
    pub(crate) const ROOT: Self = Self(0);
}

pub(crate) struct Branch<'p> {
    /// Only the root has none.
    pub(crate) site: Option<&'p Site>,
    pub(crate) is_borrowed: bool,
    pub(crate) parent: BranchId,
    /// Without what is below it.
    pub(crate) bytes: u64,
    pub(crate) padding: u64,
}

pub(crate) struct Tree<'p> {
    /// Parents come before their children.
    pub(crate) branches: Vec<Branch<'p>>,
    steps: Map<(BranchId, u32, bool), BranchId>,
}

impl<'p> Tree<'p> {
    pub(super) fn new() -> Self {
        let parent = BranchId::ROOT;
        let root = Branch { site: None, is_borrowed: false, parent, bytes: 0, padding: 0 };
        Self { branches: vec![root], steps: Map::default() }
    }

    pub(super) fn branch(
        &mut self,
        parent: BranchId,
        site: &'p Site,
        is_borrowed: bool,
    ) -> BranchId {
        let key = (parent, site.id, is_borrowed);
        if let Some(&known) = self.steps.get(&key) {
            return known;
        }
        let mut ancestor = parent;
        while let Some(other) = self[ancestor].site {
            if other.id == site.id && self[ancestor].is_borrowed == is_borrowed {
                break;
            }
            ancestor = self[ancestor].parent;
        }
        if ancestor == BranchId::ROOT {
            ancestor = BranchId(self.branches.len() as u32);
            self.branches.push(Branch {
                site: Some(site),
                is_borrowed,
                parent,
                bytes: 0,
                padding: 0,
            });
        }
        self.steps.insert(key, ancestor);
        ancestor
    }

    /// The tally of a branch's field.
    pub(crate) fn tally(&self, id: BranchId) -> RefMut<'p, Tally> {
        let site = self[id].site.expect("nothing is booked to the root");
        site.tallies[usize::from(self[id].is_borrowed)].borrow_mut()
    }
}

impl<'p> Index<BranchId> for Tree<'p> {
    type Output = Branch<'p>;

    fn index(&self, id: BranchId) -> &Branch<'p> {
        &self.branches[id.0 as usize]
    }
}

impl IndexMut<BranchId> for Tree<'_> {
    fn index_mut(&mut self, id: BranchId) -> &mut Self::Output {
        &mut self.branches[id.0 as usize]
    }
}
