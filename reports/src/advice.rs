//! Advice and wins as people read them, in a report and from `what-if`.

use irweigh_forecast::{Action, Advice, Cost, Headroom, Proposal, Win, Wins};
use irweigh_subject::AllocatorModel;

use crate::document::{self, Block, Item, Line};
use crate::prose::{counted, listed_briefly};
use crate::short_names::short_location;
use crate::units::{bytes, count, percent};
use crate::{Cell, Terminal, TextTable};

/// Figures that differ by less than this share are taken to be the same.
const NOTABLE_DIFFERENCE: f64 = 0.05;

/// The items with their alternatives.
pub(crate) fn terminal(advice: &[Advice], allocator: AllocatorModel, terminal: Terminal) -> String {
    let mut blocks = vec![Block::Numbered(items(advice))];
    blocks.extend(conclusion(advice, allocator));
    document::terminal(&blocks, terminal)
}

/// Sentences that wrap, such as a prediction's caveats.
pub(crate) fn notes(notes: &[String], terminal: Terminal) -> String {
    document::terminal(&[Block::List(notes.to_vec())], terminal)
}

pub(crate) fn items(advice: &[Advice]) -> Vec<Item> {
    let mut items = Vec::new();
    let mut earlier = Cost::default();
    for item in advice {
        let mut text = sentence(&item.proposal);
        text[..1].make_ascii_uppercase();
        let on_top = item.with_earlier - earlier;
        if differ(on_top.resident_bytes, item.proposal.cost.resident_bytes) {
            text += &format!(" After those above: {}.", more_or_less(on_top.resident_bytes));
        }
        earlier = item.with_earlier;

        let mut lines = vec![Line::Text(text)];
        lines.extend(item.location.as_deref().map(|at| Line::Code(short_location(at).to_owned())));
        lines.push(Line::Code(item.proposal.change.option()));
        let alternative = |other: &Proposal| {
            [Line::Text(format!("Or {}", sentence(other))), Line::Code(other.change.option())]
        };
        let alternatives = item.alternatives.iter().flat_map(alternative).collect();
        items.push(Item { number: items.len() + 1, lines, alternatives });
    }
    items
}

/// What the items save together, and what their figures mean.
pub(crate) fn conclusion(advice: &[Advice], allocator: AllocatorModel) -> Option<Block> {
    let all = advice.last()?.with_earlier;
    let together = match advice.len() {
        1 => String::new(),
        count => format!(
            "All {count} together: {}{}. ",
            more_or_less(all.resident_bytes),
            allocations(all)
        ),
    };
    Some(Block::Text(format!(
        "{together}Savings are in resident memory under {}, for this input.",
        allocator.name()
    )))
}

/// Starts in lower case.
fn sentence(proposal: &Proposal) -> String {
    let mut text = format!("{}: ", deed(proposal));
    if let Some(size) = proposal.size.as_ref().filter(|size| size.size != size.new_size) {
        if proposal.variants.is_empty() && proposal.fields.is_empty() {
            let path = size.name.split('<').next().unwrap_or_default();
            text += &format!("{} from ", path.rsplit("::").next().unwrap_or_default());
        }
        text += &format!("{} to {} bytes, ", size.size, size.new_size);
    }
    text += &saving(proposal);
    text += &allocations(proposal.cost);
    text + if proposal.is_modelled { "." } else { " (an estimate)." }
}

fn deed(proposal: &Proposal) -> String {
    let name = &proposal.name;
    let share = percent(proposal.share.unwrap_or(0.0));
    let fields = match &proposal.fields[..] {
        [] => name.clone(),
        fields => format!("{} of {name}", listed_briefly(fields)),
    };
    match (proposal.change.action, &proposal.variants[..]) {
        (Action::Box, []) => format!("box what {name} holds ({share} are Some)"),
        (Action::Box, [only]) => format!("box the variant {only} of {name} ({share} of its nodes)"),
        (Action::Box, variants) => {
            format!(
                "box the variants {} of {name} ({share} of its nodes)",
                listed_briefly(variants)
            )
        }
        (Action::Unbox, _) => format!("take {name} out of its Box"),
        (Action::ShrinkToFit, _) => format!("drop the spare capacity of {name}"),
        (Action::BoxedSlice, _) if proposal.is_text => format!("make {name} a Box<str>"),
        (Action::BoxedSlice, _) => format!("make {name} a boxed slice"),
        (Action::Thin, _) => format!("make {name} a ThinVec"),
        (Action::Inline { capacity }, _) => {
            format!("make {name} a small vector with room for {capacity} inline ({share} fit)")
        }
        (Action::Intern, _) => format!("intern {name} ({share} repeat another)"),
        (Action::Reorder, _) => {
            format!("order the members of {name} as {}", proposal.fields.join(", "))
        }
        (Action::HashCons, _) => format!("keep one copy of each {name} ({share} repeat another)"),
        (Action::BoxRare | Action::SideTable, _) if proposal.share == Some(0.0) => {
            let place = match proposal.change.action {
                Action::BoxRare => "behind one optional Box",
                _ => "to a side table",
            };
            format!("move {fields} {place} (no instance differs from the others)")
        }
        (Action::BoxRare, _) => format!("move {fields} behind one optional Box ({share} need it)"),
        (Action::SideTable, _) => format!("move {name} to a side table ({share} need an entry)"),
        (Action::Resize { bytes }, _) if let Some(seen) = proposal.headroom => {
            format!("narrow {fields} to {} bits ({})", 8 * bytes, headroom(seen))
        }
        _ => format!("make the change {}", proposal.change),
    }
}

fn headroom(Headroom { least, largest, headroom }: Headroom) -> String {
    let seen = match least {
        0 if largest == 0 => return "it is always 0 here".to_owned(),
        0.. => format!("the largest seen is {}", count(largest.unsigned_abs())),
        _ => format!("those seen are from {least} to {largest}"),
    };
    format!("{seen}, which leaves room for {} times as much", count(headroom as u64))
}

/// Starts with a comma, unless it is empty.
fn allocations(cost: Cost) -> String {
    let allocations = counted(cost.allocations.unsigned_abs() as usize, "allocation");
    match cost.allocations {
        0 => String::new(),
        1.. => format!(", {allocations} more"),
        _ => format!(", {allocations} fewer"),
    }
}

fn saving(proposal: &Proposal) -> String {
    let worst = proposal.at_worst();
    let best = proposal.range.map_or(worst, |range| range.least);
    let mut text = more_or_less(worst.resident_bytes);
    if differ(best.resident_bytes, worst.resident_bytes) {
        text = format!(
            "{} to {}",
            bytes(-worst.resident_bytes as f64),
            more_or_less(best.resident_bytes)
        );
    }
    let mut remarks =
        Vec::from_iter(proposal.share_of_peak.map(|it| format!("{} of the peak", percent(it))));
    if differ(worst.requested_bytes, worst.resident_bytes) {
        remarks.push(format!("{} as requested", more_or_less(worst.requested_bytes)));
    }
    if remarks.is_empty() { text } else { format!("{text} ({})", remarks.join("; ")) }
}

fn more_or_less(change: i64) -> String {
    let direction = if change > 0 { "more" } else { "less" };
    format!("{} {direction}", bytes(change.unsigned_abs() as f64))
}

fn differ(a: i64, b: i64) -> bool {
    a.abs_diff(b) as f64 > NOTABLE_DIFFERENCE * a.unsigned_abs().max(b.unsigned_abs()) as f64
}

/// The first `top` under each allocator, if there are any.
pub(crate) fn wins(wins: &Wins, top: usize) -> Option<TextTable> {
    let mut table = TextTable::new(&["Cheapest wins", "Count", "Under", "Saves", "Requested"]);
    let mut push = |win: &Win, allocator: &str, change: i64| {
        table.push(vec![
            Cell::text(format!("{} off {}", counted(win.cut as usize, "byte"), win.kind)),
            Cell::count(win.count),
            Cell::text(allocator),
            Cell::bytes(-(change as f64)),
            Cell::bytes(-(win.cost.requested_bytes as f64)),
        ]);
    };
    for win in wins.glibc_wins.iter().take(top) {
        push(win, "glibc", win.cost.glibc_bytes);
    }
    for win in wins.jemalloc_wins.iter().take(top) {
        push(win, "jemalloc", win.cost.jemalloc_bytes);
    }
    (!table.rows.is_empty()).then_some(table)
}
