//! A census in sentences. What is not known comes first.

use irweigh_results::statistics::total;
use irweigh_subject::census::{Gap, Site, Type};

use super::{View, whole_program};
use crate::prose::{counted, listed, listed_briefly};
use crate::short_names::short_location;
use crate::units::{bytes, count, percent};

/// From this share on, what is not explained is the headline.
pub(super) const LARGE_SHARE: f64 = 0.01;

fn unexplained(gap: &Gap) -> f64 {
    gap.untyped_bytes as f64 + gap.guessed_bytes as f64
}

pub(super) fn warnings(view: &View) -> Vec<String> {
    let (mut doubts, gaps): (Vec<&Gap>, Vec<&Gap>) =
        view.census.gaps.iter().partition(|gap| gap.doubtful_bytes.is_some());
    let mut warnings = if view.census.is_of_whole_program() {
        // Every program with threads has some small ones, in its libraries.
        let least = LARGE_SHARE * view.census.heap_bytes as f64;
        doubts.retain(|gap| gap.doubtful_bytes.is_some_and(|bytes| bytes as f64 > least));
        whole_program::warnings(view)
    } else {
        of_root(view, &gaps)
    };
    doubts.sort_by_key(|gap| &gap.cause);
    warnings.extend(doubts.chunk_by(|a, b| a.cause == b.cause).map(|alike| doubt(view, alike)));
    warnings
}

fn of_root(view: &View, gaps: &[&Gap]) -> Vec<String> {
    let guessed = total(gaps.iter().map(|gap| gap.guessed_bytes));
    let whole = view.measurement.requested_bytes as f64 + guessed;
    let missing: f64 = gaps.iter().copied().map(unexplained).sum();
    let title = &view.title;

    let mut warnings = Vec::new();
    if let Some(largest) = gaps.first().filter(|_| missing > LARGE_SHARE * whole) {
        let remedy = match largest.is_arena {
            true => {
                "That may be garbage, padding, or nodes that only the rest of the program knows."
            }
            false => "Its nodes are in no count, until irweigh.toml describes the container.",
        };
        warnings.push(format!(
            "{} of {title} ({}{}) is not explained. The largest part is at {}: {}. {remedy}",
            percent(missing / whole),
            if guessed > 0.0 { "about " } else { "" },
            bytes(missing),
            view.names.of(&largest.field),
            largest.cause,
        ));
    }
    let without_bytes = gaps.iter().filter(|gap| unexplained(gap) == 0.0);
    let fields: Vec<String> = without_bytes.map(|gap| view.names.of(&gap.field)).collect();
    if !fields.is_empty() {
        let fields = listed_briefly(&fields);
        warnings.push(format!("Counts in {title} may be too low: the walk stops at {fields}."));
    }
    warnings
}

/// For gaps of one cause, at which the walk went on.
fn doubt(view: &View, gaps: &[&Gap]) -> String {
    let fields: Vec<String> = gaps.iter().map(|gap| view.names.of(&gap.field)).collect();
    let mut text = format!(
        "Counts in {} cannot be sure at {}: {}.",
        view.title,
        listed_briefly(&fields),
        gaps[0].cause
    );
    let counted = total(gaps.iter().filter_map(|gap| gap.doubtful_bytes));
    if counted > 0.0 {
        text += &format!(" They include {} there.", bytes(counted));
    }
    text
}

pub(super) fn all(view: &View) -> Vec<String> {
    let mut findings = match view.census.is_of_whole_program() {
        true => whole_program::findings(view),
        false => vec![owned(view), rest(view)],
    };
    findings.extend(largest_types(view));
    findings
}

fn largest_types(view: &View) -> Option<String> {
    const NAMED: usize = 3;
    let describe = |row: &Type| {
        let in_all = bytes(row.size as f64 * row.count as f64);
        format!("{} ({in_all}, {} bytes each)", view.names.of(&row.name), row.size)
    };
    let types = view.own_types().filter(|row| row.count > 0 && row.size > 0);
    let named: Vec<String> = types.take(NAMED).map(describe).collect();
    (!named.is_empty()).then(|| {
        format!("The largest types in all are {}. One may lie inside another.", listed(&named))
    })
}

/// Such as `1.2 MB of Vec<Token>, allocated in lex at src/lex.rs:7`.
pub(super) fn site_in_words(view: &View, site: &Site) -> String {
    let mut text = bytes(site.bytes as f64);
    site.type_name.iter().for_each(|name| text += &format!(" of {}", view.names.of(name)));
    match &*site.function {
        "" => text += " from an unknown site",
        function => text += &format!(", allocated in {}", view.names.of(function)),
    }
    site.location.iter().for_each(|at| text += &format!(" at {}", short_location(at)));
    text
}

fn amount(size: u64, blocks: u64) -> String {
    format!("{} in {}", bytes(size as f64), counted(blocks as usize, "block"))
}

fn owned(view: &View) -> String {
    let census = view.census;
    let is_incomplete = census.gaps.iter().any(|gap| gap.doubtful_bytes.is_none() && !gap.is_arena);
    let mut text = match census.reached_bytes.saturating_sub(census.typed_bytes) {
        _ if census.reached_blocks == 0 && is_incomplete => {
            "The root owns no heap, as far as the walk gets.".to_owned()
        }
        _ if census.reached_blocks == 0 => "The root owns no heap.".to_owned(),
        untyped => format!(
            "The root owns {} bytes in {}, {}.",
            count(census.reached_bytes),
            counted(census.reached_blocks as usize, "block"),
            match untyped {
                0 if is_incomplete => "as far as the walk gets".to_owned(),
                0 => "all of them typed".to_owned(),
                _ => format!("of which {} bytes are not typed", count(untyped)),
            }
        ),
    };
    let guessed = total(census.gaps.iter().map(|gap| gap.guessed_bytes));
    if guessed > 0.0 {
        text += &format!(" It may own about {} more, which the walk cannot read.", bytes(guessed));
    }
    if census.borrowed_blocks > 0 {
        text += &format!(" It borrows {}.", amount(census.borrowed_bytes, census.borrowed_blocks));
    }
    if census.shared_blocks > 0 {
        let shared = amount(census.shared_bytes, census.shared_blocks);
        text += &format!(" Shared, and counted once: {shared}.");
    }
    if census.held_outside_blocks > 0 {
        let held = bytes(census.held_outside_bytes as f64);
        text +=
            &format!(" Owners outside the root hold {held} of that, which a drop would not free.");
    }
    text
}

fn rest(view: &View) -> String {
    let census = view.census;
    let size = census.heap_bytes.saturating_sub(census.reached_bytes);
    let blocks = census.heap_blocks.saturating_sub(census.reached_blocks);
    let rest = amount(
        size.saturating_sub(census.borrowed_bytes),
        blocks.saturating_sub(census.borrowed_blocks),
    );
    let mut text = format!("The program holds another {rest}, which the walk did not reach.");
    if let Some(largest) = census.sites.first() {
        text += &format!(" The largest part is {}.", site_in_words(view, largest));
    }
    if let Some(peak) = census.peak_bytes {
        text += &format!(" Its heap peaked at {}.", bytes(peak as f64));
    }
    text
}
