//! Pieces of English sentences.

use std::fmt::Display;

use irweigh_results::Origin;

use crate::units;

/// `1 module`, `7 modules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", units::count(count as u64), if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed<T: Display>(items: &[T]) -> String {
    let items: Vec<String> = items.iter().map(T::to_string).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Like [`listed`], with those past the first few counted and not named.
pub(crate) fn listed_briefly<T: Display>(items: &[T]) -> String {
    const NAMED: usize = 4;
    if items.len() <= NAMED + 1 { listed(items) } else { some_of(items, NAMED) }
}

/// The least and the most of some figures: `5.1`, or `4.2 to 5.1`.
pub(crate) fn range(figures: &[f64], show: fn(f64) -> String) -> String {
    let end = |pick| figures.iter().copied().reduce(pick).map(show).unwrap_or_default();
    let least = end(f64::min as fn(f64, f64) -> f64);
    let most = end(f64::max);
    if least == most { least } else { format!("{least} to {most}") }
}

/// The start of a commit or a digest. A suffix such as `-dirty` stays.
pub(crate) fn abbreviated(id: &str) -> String {
    const KEPT: usize = 8;
    let (prefix, rest) = id.split_at(id.find(':').map_or(0, |colon| colon + 1));
    let digits = rest.bytes().take_while(u8::is_ascii_hexdigit).count();
    format!("{prefix}{}{}", &rest[..digits.min(KEPT)], &rest[digits..])
}

/// The first few items with commas between them, and how many are left.
pub(crate) fn some_of<T: Display>(items: &[T], shown: usize) -> String {
    let items: Vec<String> = items.iter().map(T::to_string).collect();
    match items.len().checked_sub(shown) {
        Some(more @ 2..) => format!("{} and {more} more", items[..shown].join(", ")),
        _ => items.join(", "),
    }
}

/// Such as `old is LLVM 19.1.7 and new is LLVM 22.1.8.`, unless no subject is a build of LLVM.
pub(crate) fn versions<'a>(
    subjects: impl Iterator<Item = (&'a str, &'a Origin)>,
) -> Option<String> {
    let clause = |(name, origin): (&str, &Origin)| match origin {
        Origin::Llvm { version } => Some(format!("{name} is LLVM {version}")),
        _ => None,
    };
    let clauses: Vec<String> = subjects.filter_map(clause).collect();
    (!clauses.is_empty()).then(|| format!("{}.", listed(&clauses)))
}
