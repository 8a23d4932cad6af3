//! Pairs kinds and modules whose names have changed, since a name costs no memory.

use std::collections::{BTreeMap, VecDeque};

use super::baseline::{Figures, Kind};

type Entry<'a, T> = (&'a str, &'a T);

/// What the baseline and this build have.
pub(super) struct Matching<'a, T> {
    pub(super) pairs: Vec<[Entry<'a, T>; 2]>,
    pub(super) gone: Vec<Entry<'a, T>>,
    pub(super) added: Vec<Entry<'a, T>>,
}

impl<'a, T> Matching<'a, T> {
    fn new(old: &'a BTreeMap<String, T>, new: &'a BTreeMap<String, T>) -> Self {
        let entries = |all: &'a BTreeMap<String, T>| all.iter().map(|(k, v)| (&**k, v)).collect();
        Self { pairs: Vec::new(), gone: entries(old), added: entries(new) }
    }

    /// Pairs those that are still alone and have equal keys, in their order.
    fn pair_by<K: Ord>(&mut self, key: impl Fn(&'a str, &'a T) -> K) {
        let mut waiting = BTreeMap::<K, VecDeque<Entry<T>>>::new();
        for (name, value) in self.gone.drain(..) {
            waiting.entry(key(name, value)).or_default().push_back((name, value));
        }
        self.added.retain(|&(name, value)| {
            let old = waiting.get_mut(&key(name, value)).and_then(VecDeque::pop_front);
            self.pairs.extend(old.map(|old| [old, (name, value)]));
            old.is_none()
        });
        self.gone.extend(waiting.into_values().flatten());
    }
}

/// When rustc renumbers closures, one takes the name of another. So for such names the layout
/// decides first.
pub(super) fn kinds<'a>(
    old: &'a BTreeMap<String, Kind>,
    new: &'a BTreeMap<String, Kind>,
) -> Matching<'a, Kind> {
    let field_names = |kind: &'a Kind| Vec::from_iter(kind.fields.iter().map(|it| &it.name));
    let mut matching = Matching::new(old, new);
    matching.pair_by(|name, kind| (name, kind));
    matching.pair_by(|name, kind| (without_numbers(name), kind));
    matching.pair_by(|name, kind| (without_numbers(name), kind.size));
    matching.pair_by(|name, kind| (without_numbers(name), field_names(kind)));
    matching.pair_by(|name, _| name);
    matching.pair_by(|_, kind| kind);
    matching
}

pub(super) fn modules<'a>(
    old: &'a BTreeMap<String, Figures>,
    new: &'a BTreeMap<String, Figures>,
) -> Matching<'a, Figures> {
    let mut matching = Matching::new(old, new);
    matching.pair_by(|name, _| name);
    matching.pair_by(|_, it| (&it.file_digest, it.heap_bytes, it.allocations));
    matching
}

/// Without the numbers of `{impl#0}` and `{closure_env#1}`, and the ` #2` of a namesake.
fn without_numbers(name: &str) -> String {
    let mut pieces = name.split('#');
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.trim_start_matches(|it: char| it.is_ascii_digit()));
    std::iter::once(first).chain(rest).collect::<String>().trim_end().to_owned()
}
