//! The kinds of a ledger that the target of a change names.

use anyhow::{Result, bail};
use irweigh_subject::{KindLayout, Measurement, Row};

use crate::spelling::closest;

/// A family comes before a kind of its name, and the exact spelling before another case. A class
/// stands for itself and for all that derive from it.
pub(super) fn named<'a>(subject: &'a Measurement, target: &str) -> Result<Vec<&'a str>> {
    let is_like = |name: &str| name.eq_ignore_ascii_case(target);
    let rows = || subject.ledger.iter();
    let names = || {
        let classes = subject.kinds.iter().flat_map(|kind| kind.bases.iter().chain([&kind.name]));
        rows().map(|row| &row.name).chain(classes).map(String::as_str)
    };

    let family = rows().filter(|row| row.families.iter().any(|family| is_like(family)));
    let family: Vec<_> = family.collect();
    if !family.is_empty() {
        return Ok(with_absent_kinds(subject, &family));
    }
    let exact = names().find(|&name| name == target);
    if let Some(name) = exact.or_else(|| names().find(|name| is_like(name))) {
        let derived = subject.kinds.iter().filter(|kind| kind.bases.iter().any(|b| b == name));
        return Ok(derived.map(|kind| &*kind.name).chain([name]).collect());
    }

    let mut families: Vec<_> = rows().flat_map(|row| &row.families).map(String::as_str).collect();
    families.sort_unstable();
    families.dedup();
    let members = subject.kinds.iter().flat_map(|kind| &kind.member_types).map(String::as_str);
    let hint = match closest(target, names().chain(families.iter().copied()).chain(members)) {
        Some(name) => format!("did you mean `{name}`?"),
        None if families.is_empty() => "a kind is named as its ledger row is".to_owned(),
        None => format!("name a ledger row, or one of {}", families.join(", ")),
    };
    bail!("no kind or family is called `{target}`: {hint}")
}

/// The classes that have members of this type, each with how many.
pub(super) fn holding<'a>(subject: &'a Measurement, target: &str) -> Vec<(&'a KindLayout, i64)> {
    let name = target.strip_prefix("llvm::").unwrap_or(target);
    let count =
        |kind: &KindLayout| kind.member_types.iter().filter(|it| *it == name).count() as i64;
    let counted = subject.kinds.iter().map(|kind| (&**kind, count(kind)));
    counted.filter(|&(_, count)| count > 0).collect()
}

/// A kind that the module lacks has no row to name its families, yet can set the size of a shared
/// slot. It is taken to be in the family when all the kinds present in its arena are.
fn with_absent_kinds<'a>(subject: &'a Measurement, family: &[&'a Row]) -> Vec<&'a str> {
    let mut names: Vec<&str> = family.iter().map(|row| &*row.name).collect();
    let is_present = |name: &str| subject.ledger.iter().any(|row| row.name == name);
    let is_covered = |arena: &String| {
        let sharing = subject.kinds.iter().filter(|kind| kind.shared_arena.as_ref() == Some(arena));
        let mut present = sharing.filter(|kind| is_present(&kind.name)).peekable();
        present.peek().is_some()
            && present.all(|kind| family.iter().any(|row| row.name == kind.name))
    };
    let absent = subject.kinds.iter().filter(|kind| !is_present(&kind.name));
    let covered = absent.filter(|kind| kind.shared_arena.as_ref().is_some_and(is_covered));
    names.extend(covered.map(|kind| &*kind.name));
    names
}
