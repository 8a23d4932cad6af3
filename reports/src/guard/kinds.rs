//! A group of kinds that changed alike, in words.

use irweigh_results::diff::{LayoutDiff, Matched, MemberDiff};
use irweigh_results::guard::{Judgement, KindGroup, KindOutcome};
use irweigh_subject::KindLayout;

use crate::prose::{counted, some_of};
use crate::units::bytes_change;

const KINDS_SHOWN: usize = 8;

pub(super) fn headline(group: &KindGroup) -> String {
    let who = match group.kinds[..] {
        [only] => format!("the kind {}", label(only)),
        _ => format!("{} kinds", group.kinds.len()),
    };
    let what = match &group.outcome {
        KindOutcome::Changed { layout, has_fields } => {
            let is_contrary = layout.growth < 0 && group.judgement == Judgement::Worse;
            let lead = if is_contrary { "larger on the heap, although by sizeof " } else { "" };
            format!("{lead}{}", changes(layout, *has_fields).join("; "))
        }
        KindOutcome::Renamed => "only the name has changed".to_owned(),
        KindOutcome::Emptied => "it has no size".to_owned(),
        KindOutcome::Gone => "in the baseline, but gone".to_owned(),
        KindOutcome::Added => "not in the baseline".to_owned(),
    };
    format!("{who}: {what}")
}

pub(super) fn details(group: &KindGroup) -> Vec<String> {
    let labels: Vec<String> = group.kinds.iter().copied().map(label).collect();
    let mut details = Vec::from_iter((labels.len() > 1).then(|| some_of(&labels, KINDS_SHOWN)));
    for cost in &group.costs {
        let nodes = counted(cost.nodes as usize, "node");
        details.push(format!("cost on {}: {} in {nodes}", cost.module, bytes_change(cost.bytes)));
    }
    details
}

fn label(kind: Matched<&KindLayout>) -> String {
    match kind.both() {
        Some([old, new]) if old.size != new.size => {
            format!("{} ({} → {})", new.name, old.size, new.size)
        }
        Some([old, new]) if old.name != new.name => format!("{} (was {})", new.name, old.name),
        _ => kind.latest().name.clone(),
    }
}

/// The change in size, and then its causes.
fn changes(layout: &LayoutDiff, has_fields: bool) -> Vec<String> {
    let bytes = |count: u64| counted(count as usize, "byte");
    let difference = bytes(layout.growth.unsigned_abs() as u64);
    let mut clauses = vec![match layout.growth {
        1.. => format!("{difference} larger"),
        ..0 => format!("{difference} smaller"),
        0 => "the same size".to_owned(),
    }];
    clauses.extend(layout.fields.iter().map(|&field| match field {
        MemberDiff::Added { name, size } => format!("new field '{name}' of {}", bytes(size)),
        MemberDiff::Gone { name, .. } => format!("field '{name}' is gone"),
        MemberDiff::Resized { name, old, new } => {
            let verb = if new > old { "grew" } else { "shrank" };
            format!("field '{name}' {verb} from {old} to {}", bytes(new))
        }
    }));
    clauses.extend(layout.alignments.map(|[old, new]| format!("alignment {old} → {new}")));
    if clauses.len() == 1 && has_fields {
        let cause = if layout.is_reordered { "fields moved" } else { "no listed field changed" };
        clauses.push(cause.to_owned());
    }
    clauses
}
