//! What changed in the layout of each kind. A field in a shared header changes many kinds alike,
//! and those are told as one finding.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use irweigh_reports::prose::counted;
use irweigh_reports::units::bytes_change;

use super::baseline::{Guarded, Kind, RowFigures};
use super::findings::{Finding, Verdict, pairs, some_of};
use super::renames;

const KINDS_SHOWN: usize = 8;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    verdict: Verdict,
    bytes: i128,
    what: String,
}

impl Change {
    fn without_bytes(verdict: Verdict, what: &str) -> Self {
        Self { verdict, bytes: 0, what: what.into() }
    }
}

/// One subject in the baseline and in this build.
#[derive(Clone, Copy)]
struct Sides<'a> {
    old: &'a Guarded,
    new: &'a Guarded,
}

impl<'a> Sides<'a> {
    /// The modules that both sides took from the same file.
    fn modules(self) -> impl Iterator<Item = &'a str> {
        pairs(&self.old.modules, &self.new.modules)
            .filter_map(|(name, old, new)| (!old?.has_other_input_than(new?)).then_some(name))
    }

    fn rows(self, module: &str, kind: &str) -> [RowFigures; 2] {
        [self.old, self.new]
            .map(|side| side.modules[module].rows.get(kind).copied().unwrap_or_default())
    }

    /// Whether a node takes more as measured, with what lies in its block beside its fields.
    fn grew_on_heap(self, kind: &str) -> bool {
        let growth = self.modules().filter_map(|module| {
            let [old, new] = self.rows(module, kind);
            let as_before = old.bytes as f64 * new.count as f64 / old.count as f64;
            (old.count > 0).then_some(new.bytes as f64 - as_before)
        });
        growth.sum::<f64>() > 0.0
    }
}

pub(super) fn compare(subject: &str, old: &Guarded, new: &Guarded) -> Vec<Finding> {
    let sides = Sides { old, new };
    let mut groups = BTreeMap::<Change, Vec<(&str, String)>>::new();
    let mut add = |change, name, remark| groups.entry(change).or_default().push((name, remark));
    let matching = renames::kinds(&old.kinds, &new.kinds);
    for [(old_name, before), (name, after)] in matching.pairs {
        if before == after {
            if old_name != name {
                let renamed = Change::without_bytes(Verdict::Note, "only the name has changed");
                add(renamed, name, format!(" (was {old_name})"));
            }
            continue;
        }
        let mut change = change(before, after);
        if change.bytes < 0 && sides.grew_on_heap(name) {
            change.verdict = Verdict::Worse;
            change.what.insert_str(0, "larger on the heap, although by sizeof ");
        }
        let sizes = (change.bytes != 0).then(|| format!(" ({} → {})", before.size, after.size));
        add(change, name, sizes.unwrap_or_default());
    }
    // What a kind costs shows in the heap. But a subject that lists none is no longer guarded.
    let if_gone = if new.kinds.is_empty() { Verdict::Unmatched } else { Verdict::Note };
    for (name, _) in matching.gone {
        add(Change::without_bytes(if_gone, "in the baseline, but gone"), name, String::new());
    }
    for (name, _) in matching.added {
        add(Change::without_bytes(Verdict::Note, "not in the baseline"), name, String::new());
    }
    groups.into_iter().map(|(change, kinds)| finding(subject, sides, change, kinds)).collect()
}

fn finding(subject: &str, sides: Sides, change: Change, mut kinds: Vec<(&str, String)>) -> Finding {
    let most_nodes = |kind| sides.modules().map(|module| sides.rows(module, kind)[1].count).max();
    kinds.sort_by_key(|&(kind, _)| Reverse(most_nodes(kind)));
    let names: Vec<_> = kinds.iter().map(|(name, sizes)| format!("{name}{sizes}")).collect();
    let who = match names.as_slice() {
        [only] => format!("the kind {only}"),
        many => format!("{} kinds", many.len()),
    };
    let mut finding = Finding::new(change.verdict, subject, format!("{who}: {}", change.what));
    if names.len() > 1 {
        finding.details.push(some_of(&names, KINDS_SHOWN));
    }
    for module in sides.modules().filter(|_| change.bytes != 0) {
        let rows = || kinds.iter().map(|(kind, _)| sides.rows(module, kind));
        let nodes = rows().map(|[_, new]| new.count).fold(0, u64::saturating_add);
        // The rows of a census are fields, and the finding on the module names them.
        if rows().flatten().all(|row| row == RowFigures::default()) {
            continue;
        }
        let cost = bytes_change(rows().map(|[old, new]| new.bytes as f64 - old.bytes as f64).sum());
        let nodes = counted(nodes as usize, "node");
        finding.details.push(format!("cost on {module}: {cost} in {nodes}"));
    }
    finding
}

fn change(old: &Kind, new: &Kind) -> Change {
    if new.size == 0 && old.size > 0 {
        return Change::without_bytes(Verdict::Unmatched, "it has no size");
    }
    let sizes = |kind: &Kind| {
        let mut sizes = BTreeMap::<String, u64>::new();
        for field in &kind.fields {
            let size = sizes.entry(field.name.clone()).or_default();
            *size = size.saturating_add(field.size);
        }
        sizes
    };
    let (old_sizes, new_sizes) = (sizes(old), sizes(new));
    let mut causes = Vec::new();
    for (name, before, after) in pairs(&old_sizes, &new_sizes) {
        causes.push(match (before, after) {
            (None, Some(&size)) => format!("new field '{name}' of {}", bytes(size.into())),
            (Some(_), None) => format!("field '{name}' is gone"),
            (Some(before), Some(&after)) if *before != after => {
                let verb = if after > *before { "grew" } else { "shrank" };
                format!("field '{name}' {verb} from {before} to {}", bytes(after.into()))
            }
            _ => continue,
        });
    }
    if old.align != new.align {
        causes.push(format!("alignment {} → {}", old.align, new.align));
    }
    if causes.is_empty() && !new.fields.is_empty() {
        let moved = old.fields != new.fields;
        causes.push(if moved { "fields moved" } else { "no listed field changed" }.into());
    }
    let growth = i128::from(new.size) - i128::from(old.size);
    let (verdict, size) = match growth.cmp(&0) {
        Ordering::Greater => (Verdict::Worse, format!("{} larger", bytes(growth))),
        Ordering::Less => (Verdict::Better, format!("{} smaller", bytes(-growth))),
        Ordering::Equal => (Verdict::Note, "the same size".into()),
    };
    causes.insert(0, size);
    Change { verdict, bytes: growth, what: causes.join("; ") }
}

fn bytes(count: i128) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
