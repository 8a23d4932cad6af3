//! The queue of functions to look at, and the tree that gathers the equal ones.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::key::Keys;
use crate::ir::Ir;
use crate::support::hash::Map;
use crate::vocabulary::ValueId;

/// A function that may yet be merged. Candidates are numbered in the module's order.
struct Candidate {
    function: ValueId,
    size: usize,
    /// Its key, while it is in a class.
    key: Option<Rc<[u64]>>,
}

/// The candidates: each is in the queue or in the class of its key.
#[derive(Default)]
pub(super) struct Classes {
    candidates: Vec<Candidate>,
    numbers: Map<ValueId, usize>,
    /// By size, then by number.
    queue: BTreeSet<(usize, usize)>,
    tree: BTreeMap<Rc<[u64]>, Vec<usize>>,
}

impl Classes {
    pub(super) fn add(&mut self, function: ValueId, size: usize) {
        self.candidates.push(Candidate { function, size, key: None });
        self.revive(self.candidates.len() - 1, function);
    }

    /// Queues a function under the number of a candidate that is not in play.
    pub(super) fn revive(&mut self, number: usize, function: ValueId) {
        self.candidates[number].function = function;
        self.numbers.insert(function, number);
        self.queue.insert((self.candidates[number].size, number));
    }

    /// Moves all queued candidates of the smallest size into their classes. Returns the first
    /// member of each class that one of them joined, in order; or None if the queue is empty.
    pub(super) fn sort_smallest(&mut self, ir: &Ir, keys: &mut Keys) -> Option<BTreeSet<usize>> {
        let smallest = self.queue.first()?.0;
        let mut grown = BTreeSet::new();
        while let Some(&(_, number)) = self.queue.first().filter(|entry| entry.0 == smallest) {
            self.queue.pop_first();
            let Some(key) = keys.key(ir, self.candidates[number].function) else { continue };
            let class = self.tree.entry(key.into());
            self.candidates[number].key = Some(Rc::clone(class.key()));
            let members = class.or_default();
            grown.extend(members.first());
            members.push(number);
        }
        Some(grown)
    }

    /// The functions of a candidate's class in the module's order, and their size.
    pub(super) fn class_of(&self, number: usize) -> Option<(Vec<ValueId>, usize)> {
        let mut members = self.tree.get(self.candidates[number].key.as_ref()?)?.clone();
        members.sort_unstable();
        let functions = members.into_iter().map(|member| self.candidates[member].function);
        Some((functions.collect(), self.candidates[number].size))
    }

    fn dissolve_class(&mut self, number: usize) -> Vec<usize> {
        let key = self.candidates[number].key.take();
        let members = key.and_then(|key| self.tree.remove(&key)).unwrap_or_default();
        members.iter().for_each(|&member| self.candidates[member].key = None);
        members
    }

    pub(super) fn retire_class(&mut self, number: usize) {
        for member in self.dissolve_class(number) {
            self.numbers.remove(&self.candidates[member].function);
        }
    }

    /// Queues a function whose key may have changed, with its equals, which mostly change with it.
    pub(super) fn look_again(&mut self, function: ValueId) {
        let Some(&number) = self.numbers.get(&function) else { return };
        for member in self.dissolve_class(number) {
            self.queue.insert((self.candidates[member].size, member));
        }
    }
}
