//! Finding each old item's partner among the new ones, by one rule after another.

use std::collections::{BTreeMap, VecDeque};

/// An item on either side, or on both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matched<T> {
    Both([T; 2]),
    Gone(T),
    Added(T),
}

impl<T: Copy> Matched<T> {
    pub fn sides(self) -> [Option<T>; 2] {
        match self {
            Self::Both(both) => both.map(Some),
            Self::Gone(old) => [Some(old), None],
            Self::Added(new) => [None, Some(new)],
        }
    }

    pub fn both(self) -> Option<[T; 2]> {
        if let Self::Both(both) = self { Some(both) } else { None }
    }

    /// The new item, or the old one if it is gone.
    pub fn latest(self) -> T {
        let (Self::Both([_, item]) | Self::Gone(item) | Self::Added(item)) = self;
        item
    }

    /// The new figure less the old. A missing side has 0.
    pub fn growth(self, figure: impl Fn(T) -> f64) -> f64 {
        let [old, new] = self.sides().map(|side| side.map_or(0.0, &figure));
        new - old
    }
}

/// A module as a result or a baseline has it.
pub trait WeighedModule {
    fn name(&self) -> &str;

    /// Whether this is the old module under another name.
    fn was(&self, old: &Self) -> bool;
}

/// Each rule pairs only the items that the rules before it have left alone.
#[derive(Debug)]
pub struct Matching<T> {
    /// Each old item, with its partner once it has one.
    old: Vec<(T, Option<T>)>,
    added: Vec<T>,
}

impl<T: Copy> Matching<T> {
    pub fn new(old: impl IntoIterator<Item = T>, new: impl IntoIterator<Item = T>) -> Self {
        let old = old.into_iter().map(|item| (item, None)).collect();
        Self { old, added: new.into_iter().collect() }
    }

    /// Pairs those with equal keys, in their order.
    pub fn by_key<K: Ord>(mut self, key: impl Fn(T) -> K) -> Self {
        let mut waiting = BTreeMap::<K, VecDeque<&mut Option<T>>>::new();
        for (old, partner) in self.old.iter_mut().filter(|(_, partner)| partner.is_none()) {
            waiting.entry(key(*old)).or_default().push_back(partner);
        }
        self.added.retain(|&new| {
            let place = waiting.get_mut(&key(new)).and_then(VecDeque::pop_front);
            place.map(|partner| *partner = Some(new)).is_none()
        });
        self
    }

    /// Pairs each old item with the first new one that the rule accepts. This tries every pair.
    pub fn by_rule(mut self, are_partners: impl Fn(T, T) -> bool) -> Self {
        for (old, partner) in self.old.iter_mut().filter(|(_, partner)| partner.is_none()) {
            let found = self.added.iter().position(|&new| are_partners(*old, new));
            *partner = found.map(|at| self.added.remove(at));
        }
        self
    }

    /// In the order of the old items, and then what was added.
    pub fn finish(self) -> Vec<Matched<T>> {
        let matched = self.old.into_iter().map(|(old, partner)| match partner {
            Some(new) => Matched::Both([old, new]),
            None => Matched::Gone(old),
        });
        matched.chain(self.added.into_iter().map(Matched::Added)).collect()
    }
}

impl<'a, M: WeighedModule> Matching<&'a M> {
    pub fn of_modules(
        old: impl IntoIterator<Item = &'a M>,
        new: impl IntoIterator<Item = &'a M>,
    ) -> Self {
        Self::new(old, new).by_key(M::name).by_rule(|old, new| new.was(old))
    }
}
