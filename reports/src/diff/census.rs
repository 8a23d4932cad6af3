//! The types that changed between two censuses. Their ledgers' rows are fields.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use irweigh_subject::census::{Census, Field, Type};

use super::pairs::arrow;
use crate::document::Block;
use crate::short_names::ShortNames;
use crate::{Cell, TextTable, prose, units};

/// Types shown, unless all are asked for.
const LARGEST: usize = 10;

type Sides<'a> = [Option<&'a Type>; 2];

fn bytes(side: Option<&Type>) -> f64 {
    side.map_or(0.0, |row| row.size as f64 * row.count as f64)
}

pub(super) fn explain(censuses: [&Census; 2], all_rows: bool) -> Vec<Block> {
    let names = ShortNames::new(&censuses);
    let mut types = BTreeMap::<&str, Sides>::new();
    for (side, census) in censuses.into_iter().enumerate() {
        for row in census.types.iter().filter(|row| !row.is_library) {
            types.entry(&row.name).or_default()[side] = Some(row);
        }
    }
    let change = |[old, new]: Sides| bytes(new) - bytes(old);
    let mut changed: Vec<_> =
        types.into_iter().filter(|(_, sides)| change(*sides) != 0.0).collect();
    changed.sort_by_key(|(_, sides)| Reverse(change(*sides).abs() as u64));
    changed.truncate(if all_rows { usize::MAX } else { LARGEST });

    let mut table = TextTable::new(&["type", "size", "count", "in all"]);
    let mut remarks = Vec::new();
    for (name, sides) in changed {
        let both = |figure: fn(&Type) -> u64| {
            let [old, new] =
                sides.map(|side| side.map_or("none".into(), |it| units::count(figure(it))));
            Cell::figure(sides[1].map_or(0, figure) as f64, arrow(&old, &new))
        };
        let name = names.of(name);
        let cells =
            [both(|row| row.size), both(|row| row.count), Cell::bytes_change(change(sides))];
        table.push([Cell::text(&name)].into_iter().chain(cells).collect());
        if let [Some(old), Some(new)] = sides {
            remarks.extend(members(old, new).map(|what| format!("{name}: {what}.")));
        }
    }
    if table.rows.is_empty() {
        return Vec::new();
    }
    let note = "A type that lies inline in another is in both rows, so these do not add up.";
    vec![Block::Table(table), Block::note(note), Block::List(remarks)]
}

/// The fields or variants whose sizes changed, the largest change first.
fn members(old: &Type, new: &Type) -> Option<String> {
    let mut sizes = BTreeMap::<&str, [Option<u64>; 2]>::new();
    for (side, row) in [old, new].into_iter().enumerate() {
        let payload =
            |fields: &[Field]| fields.iter().map(|it| it.size).fold(0, u64::saturating_add);
        let variants = row.variants.iter().map(|variant| (&variant.name, payload(&variant.fields)));
        for (name, size) in row.fields.iter().map(|field| (&field.name, field.size)).chain(variants)
        {
            sizes.entry(name).or_default()[side] = Some(size);
        }
    }
    let mut changed: Vec<_> = sizes.into_iter().filter(|(_, [old, new])| old != new).collect();
    changed.sort_by_key(|(_, [old, new])| Reverse(old.unwrap_or(0).abs_diff(new.unwrap_or(0))));
    let describe = |(name, sizes): (&str, [Option<u64>; 2])| match sizes {
        [Some(old), Some(new)] => format!("{name} {old} → {new} B"),
        [None, Some(new)] => format!("{name} is new ({new} B)"),
        _ => format!("{name} is gone"),
    };
    let changed: Vec<String> = changed.into_iter().map(describe).collect();
    (!changed.is_empty()).then(|| prose::listed_briefly(&changed))
}
