//! A change of a type in a census, carried to the fields that own it. The ledger's rows are those.
//!
//! A type that holds the changed one inline is taken to be the sum of its fields, and an enum its
//! largest variant, each rounded up to its alignment.

use std::collections::BTreeMap;

use irweigh_subject::Measurement;
use irweigh_subject::census::{Census, Field, Type, row_name};

use super::predict::Growth;

/// No real type nests this deep, but one in a damaged file may hold itself.
const DEEPEST: usize = 200;

/// The types of the program's own that a name may mean: its full path, or an end of that. Without
/// generic arguments it means every instance.
pub(super) fn types_named<'a>(census: &'a Census, name: &str) -> Vec<&'a Type> {
    let ends_in_name = |path: &str| {
        path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
    };
    let own = || census.types.iter().filter(|row| !row.is_library);
    let mut found: Vec<_> = own().filter(|row| row.name == name).collect();
    if found.is_empty() {
        found.extend(own().filter(|row| ends_in_name(path(row))));
    }
    if found.iter().any(|row| row.count > 0) {
        found.retain(|row| row.count > 0);
    }
    found
}

pub(super) fn path(row: &Type) -> &str {
    row.name.split('<').next().unwrap_or_default()
}

/// Adds to the growth of some types that of the ledger's rows.
pub(super) fn carry<'a>(subject: &'a Measurement, growth: &mut Growth<'a>) {
    let Some(census) = subject.census.as_deref() else { return };
    let types = census.types.iter().map(|row| (&*row.name, row)).collect();
    let mut sizes = Sizes { types, changed: growth.clone(), known: BTreeMap::new() };
    let rows: BTreeMap<&str, _> = subject.ledger.iter().map(|row| (&*row.name, row)).collect();
    for field in &census.fields {
        let gains = field.element_types.iter().map(|name| sizes.gain(name, 0));
        let gain = gains.fold(0, i64::saturating_add);
        if let Some(row) =
            rows.get(&*row_name(&field.name, field.is_borrowed)).filter(|_| gain != 0)
        {
            let entry = growth.entry(&row.name).or_default();
            *entry = entry.saturating_add(gain);
        }
    }
}

struct Sizes<'a> {
    types: BTreeMap<&'a str, &'a Type>,
    changed: Growth<'a>,
    known: BTreeMap<&'a str, i64>,
}

impl<'a> Sizes<'a> {
    fn gain(&mut self, name: &'a str, depth: usize) -> i64 {
        if let Some(&known) = self.known.get(name) {
            return known;
        }
        if depth == DEEPEST {
            return 0;
        }
        let array = name.strip_prefix('[').and_then(|it| it.strip_suffix(']')?.rsplit_once("; "));
        let inner = match (array, self.types.get(name)) {
            (Some((element, length)), _) => {
                self.gain(element, depth + 1).saturating_mul(length.parse().unwrap_or(0))
            }
            (None, Some(row)) => self.gain_of_members(row, depth + 1),
            (None, None) => 0,
        };
        let gain = inner.saturating_add(self.changed.get(name).copied().unwrap_or(0));
        self.known.insert(name, gain);
        gain
    }

    fn gain_of_members(&mut self, row: &'a Type, depth: usize) -> i64 {
        let mut before = 0;
        let mut after = 0;
        let whole = (row.size.saturating_sub(row.padding), &row.fields[..]);
        let variants = row.variants.iter().map(|variant| (variant.size, &variant.fields[..]));
        for (size, fields) in variants.chain(row.variants.is_empty().then_some(whole)) {
            let gains = fields.iter().map(|Field { type_name, .. }| self.gain(type_name, depth));
            let gain = gains.fold(0, i64::saturating_add);
            before = size.max(before);
            after = size.saturating_add_signed(gain).max(after);
        }
        let rounded = |size: u64| size.checked_next_multiple_of(row.align).unwrap_or(size) as i64;
        rounded(after).saturating_sub(rounded(before))
    }
}
