//! A change of size as the user writes it, and the kinds of one subject that it names.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, bail};
use irweigh_reports::escape;
use irweigh_subject::{Measurement, Row};

use super::census;
use super::predict::Growth;

/// Keeps every product of a growth and a count far from overflow.
const LARGEST_CHANGE: i64 = 1 << 12;

/// `KIND=BYTES`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(super) struct Change {
    /// A kind or a family.
    pub(super) target: String,
    pub(super) bytes: i64,
}

impl Change {
    pub(super) fn grow(text: &str) -> Result<Self, String> {
        let (target, bytes) =
            text.rsplit_once('=').ok_or("expected KIND=BYTES, such as instruction=8")?;
        let bytes = bytes
            .trim()
            .parse()
            .ok()
            .filter(|bytes| (-LARGEST_CHANGE..=LARGEST_CHANGE).contains(bytes));
        let bytes = bytes.ok_or(format!(
            "BYTES must be a whole number from -{LARGEST_CHANGE} to {LARGEST_CHANGE}"
        ))?;
        Ok(Self { target: target.trim().to_owned(), bytes })
    }

    pub(super) fn shrink(text: &str) -> Result<Self, String> {
        match Self::grow(text)? {
            Self { bytes: ..0, .. } => Err("--shrink takes a positive number of bytes".into()),
            Self { target, bytes } => Ok(Self { target, bytes: -bytes }),
        }
    }

    /// A family comes before a kind of its name, and the exact spelling before another case. A
    /// class stands for itself and for all that derive from it.
    fn kinds<'a>(&self, subject: &'a Measurement) -> Result<Vec<&'a str>> {
        let is_like = |name: &str| name.eq_ignore_ascii_case(&self.target);
        let rows = || subject.ledger.iter();
        let names = || {
            let classes =
                subject.kinds.iter().flat_map(|kind| kind.bases.iter().chain([&kind.name]));
            rows().map(|row| &row.name).chain(classes).map(String::as_str)
        };

        let census = subject.census.as_deref();
        let types = census.map(|it| census::types_named(it, &self.target)).unwrap_or_default();
        let paths: BTreeSet<&str> = types.iter().map(|row| census::path(row)).collect();
        match Vec::from_iter(paths)[..] {
            [] => {}
            [_] => return Ok(types.iter().map(|row| &*row.name).collect()),
            ref several => bail!("`{}` may be {}", self.target, several.join(" or ")),
        }

        let family = rows().filter(|row| row.families.iter().any(|family| is_like(family)));
        let family: Vec<_> = family.collect();
        if !family.is_empty() {
            return Ok(with_absent_kinds(subject, &family));
        }
        let exact = names().find(|&name| name == self.target);
        if let Some(name) = exact.or_else(|| names().find(|name| is_like(name))) {
            let derived = subject.kinds.iter().filter(|kind| kind.bases.iter().any(|b| b == name));
            return Ok(derived.map(|kind| &*kind.name).chain([name]).collect());
        }

        let mut families: Vec<_> =
            rows().flat_map(|row| &row.families).map(String::as_str).collect();
        families.sort_unstable();
        families.dedup();
        let target = self.target.to_lowercase();
        let likeness = |name: &str| {
            let last = name.rsplit("::").next().unwrap_or(name);
            let like = |name: &str| strsim::jaro_winkler(&name.to_lowercase(), &target);
            like(name).max(like(last))
        };
        let close = names().chain(families.iter().copied()).filter(|name| likeness(name) > 0.8);
        let hint = match close.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(name) => format!("did you mean `{name}`?"),
            None if families.is_empty() => "a kind is named as its ledger row is".to_owned(),
            None => format!("name a ledger row, or one of {}", families.join(", ")),
        };
        bail!(escape::terminal(&format!("no kind or family is called `{}`: {hint}", self.target)))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:+} bytes", self.target, self.bytes)
    }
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

/// Changes that name the same kind add up.
pub(super) fn growth<'a>(changes: &[Change], subject: &'a Measurement) -> Result<Growth<'a>> {
    let mut growth = Growth::new();
    for change in changes {
        for kind in change.kinds(subject)? {
            *growth.entry(kind).or_default() += change.bytes;
        }
    }
    census::carry(subject, &mut growth);
    Ok(growth)
}
