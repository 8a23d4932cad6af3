//! What changed in the layout of each kind. A field in a shared header changes many kinds alike,
//! and those are told as one finding.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use irweigh_reports::units::{bytes_change, count};

use super::baseline::{Guarded, Kind};
use super::findings::{Finding, Verdict, pairs, some_of};

const KINDS_SHOWN: usize = 8;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    verdict: Verdict,
    bytes: i128,
    what: String,
}

pub(super) fn compare(subject: &str, old: &Guarded, new: &Guarded) -> Vec<Finding> {
    let mut groups = BTreeMap::<Change, Vec<(&str, String)>>::new();
    for (name, before, after) in pairs(&old.kinds, &new.kinds) {
        let unmatched =
            |what: &str| Change { verdict: Verdict::Unmatched, bytes: 0, what: what.into() };
        let (change, sizes) = match (before, after) {
            (Some(before), Some(after)) if before == after => continue,
            (Some(before), Some(after)) if before.size != after.size => {
                (change(before, after), format!(" ({} → {})", before.size, after.size))
            }
            (Some(before), Some(after)) => (change(before, after), String::new()),
            (Some(_), None) => (unmatched("in the baseline, but gone"), String::new()),
            (None, _) => (unmatched("not in the baseline"), String::new()),
        };
        groups.entry(change).or_default().push((name, sizes));
    }
    groups.into_iter().map(|(change, kinds)| finding(subject, new, change, kinds)).collect()
}

fn finding(
    subject: &str,
    now: &Guarded,
    change: Change,
    mut kinds: Vec<(&str, String)>,
) -> Finding {
    let nodes =
        |module: &str, kind: &str| now.modules[module].rows.get(kind).map_or(0, |row| row.count);
    kinds.sort_by_key(|(kind, _)| {
        Reverse(now.modules.keys().map(|module| nodes(module, kind)).max())
    });
    let names: Vec<_> = kinds.iter().map(|(name, sizes)| format!("{name}{sizes}")).collect();
    let who = match names.as_slice() {
        [only] => format!("the kind {only}"),
        many => format!("{} kinds", many.len()),
    };
    let mut finding = Finding::new(change.verdict, subject, format!("{who}: {}", change.what));
    if names.len() > 1 {
        finding.details.push(some_of(&names, KINDS_SHOWN));
    }
    for module in now.modules.keys().filter(|_| change.bytes != 0) {
        let nodes = kinds.iter().map(|(kind, _)| nodes(module, kind)).fold(0, u64::saturating_add);
        let cost = bytes_change(nodes as f64 * change.bytes as f64);
        finding.details.push(format!("cost on {module}: {cost} in {} nodes", count(nodes)));
    }
    finding
}

fn change(old: &Kind, new: &Kind) -> Change {
    let sizes = |kind: &Kind| {
        let mut sizes = BTreeMap::<String, u64>::new();
        for field in &kind.fields {
            let size = sizes.entry(field.name.clone()).or_default();
            *size = size.saturating_add(field.size);
        }
        sizes
    };
    let (old_sizes, new_sizes) = (sizes(old), sizes(new));
    let mut takes_more = new.align > old.align;
    let mut causes = Vec::new();
    for (name, before, after) in pairs(&old_sizes, &new_sizes) {
        takes_more |= after > before;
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
        // Padding that is used up now is growth for the next field.
        Ordering::Equal if takes_more => {
            (Verdict::Worse, "the same size, with less to spare".into())
        }
        Ordering::Equal => (Verdict::Better, "the same size".into()),
    };
    causes.insert(0, size);
    Change { verdict, bytes: growth, what: causes.join("; ") }
}

fn bytes(count: i128) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
