//! The types that changed between two censuses. Their ledgers' rows are fields.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use irweigh_results::diff::{
    LibraryChange, LibraryChanges, Matched, Matching, MemberDiff, Pair, arrow,
};
use irweigh_results::statistics::total;
use irweigh_subject::census::{Census, Field, Type};

use crate::document::Block;
use crate::short_names::ShortNames;
use crate::{Cell, TextTable, prose, units};

/// Types shown, unless all are asked for.
const LARGEST: usize = 10;

pub(super) fn explain(censuses: [&Census; 2], all_rows: bool) -> Vec<Block> {
    let names = ShortNames::new(&censuses);
    let [old, new] = censuses.map(|census| census.types.iter().filter(|row| !row.is_library));
    let growth = |row: Matched<&Type>| row.growth(|side| side.size as f64 * side.count as f64);
    let mut changed = Matching::new(old, new).by_key(|row| &row.name).finish();
    changed.retain(|&row| growth(row) != 0.0);
    changed.sort_by_key(|&row| (Reverse(growth(row).abs() as u64), &row.latest().name));
    changed.truncate(if all_rows { usize::MAX } else { LARGEST });

    let mut table = TextTable::new(&["type", "size", "count", "in all"]);
    let libraries = LibraryChanges::new(censuses);
    let mut remarks: Vec<String> = libraries.changes.iter().map(cause).collect();
    for row in changed {
        let sides = row.sides();
        let both = |figure: fn(&Type) -> u64| {
            let [old, new] =
                sides.map(|side| side.map_or("none".into(), |it| units::count(figure(it))));
            Cell::figure(sides[1].map_or(0, figure) as f64, arrow(&old, &new))
        };
        let name = names.of(&row.latest().name);
        let cells = [both(|row| row.size), both(|row| row.count), Cell::bytes_change(growth(row))];
        table.push([Cell::text(&name)].into_iter().chain(cells).collect());
        let members = row.both().and_then(|sides| members(sides, &libraries));
        remarks.extend(members.map(|what| format!("{name}: {what}.")));
    }
    if table.rows.is_empty() {
        return Vec::new();
    }
    let note = "A type that lies inline in another is in both rows, so these do not add up.";
    vec![Block::Table(table), Block::note(note), Block::List(remarks)]
}

/// What the figures above leave out, if that has changed.
pub(super) fn arenas(pair: &Pair) -> Option<Block> {
    let censuses = pair.censuses()?;
    let [old, new] = censuses.map(|it| total(it.arenas.iter().map(|arena| arena.reserved_bytes)));
    (censuses[0].free_arena_bytes() != censuses[1].free_arena_bytes()).then(|| {
        Block::Note(format!(
            "Arenas count by what they have handed out. Those of {} reserve {}.",
            pair.module(),
            arrow(&units::bytes(old), &units::bytes(new)),
        ))
    })
}

fn cause(&LibraryChange { path, sizes: [old, new], holders }: &LibraryChange) -> String {
    let holders = prose::counted(holders, "type");
    format!("The library's {path} went from {old} to {new} bytes. It lies inline in {holders}.")
}

/// The fields or variants whose sizes changed, the largest change first. Those that only follow a
/// library's type are left out.
fn members(sides: [&Type; 2], libraries: &LibraryChanges) -> Option<String> {
    let [old, new] = sides.map(|row| {
        let variants = row.variants.iter().map(|variant| (&*variant.name, &variant.fields[..]));
        let fields = row.fields.iter().map(|field| (&*field.name, std::slice::from_ref(field)));
        BTreeMap::from_iter(fields.chain(variants))
    });
    let only_follows = |name: &str| {
        let follows =
            |(old, new): (&Field, &Field)| old.size == new.size || libraries.explain([old, new]);
        old[name].len() == new[name].len() && old[name].iter().zip(new[name]).all(follows)
    };
    let payload = |fields: &[Field]| fields.iter().map(|it| it.size).fold(0, u64::saturating_add);
    let mut changed = MemberDiff::all(
        [&old, &new].map(|members| members.iter().map(|(&name, fields)| (name, payload(fields)))),
    );
    changed
        .retain(|member| !matches!(member, MemberDiff::Resized { name, .. } if only_follows(name)));
    changed.sort_by_key(|member| Reverse(member.difference()));
    let describe = |member| match member {
        MemberDiff::Resized { name, old, new } => format!("{name} {old} → {new} B"),
        MemberDiff::Added { name, size } => format!("{name} is new ({size} B)"),
        MemberDiff::Gone { name, .. } => format!("{name} is gone"),
    };
    let changed: Vec<String> = changed.into_iter().map(describe).collect();
    (!changed.is_empty()).then(|| prose::listed_briefly(&changed))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn census(vector: u64, flags: u64) -> Census {
        let row = |name: &str, fields: &[(&str, &str, u64)]| Type {
            name: name.to_owned(),
            size: fields.iter().map(|field| field.2).sum(),
            count: 10,
            is_library: !name.starts_with("ast::"),
            fields: Vec::from_iter(fields.iter().map(|&(name, of, size)| Field {
                name: name.to_owned(),
                type_name: of.to_owned(),
                size,
                ..Field::default()
            })),
            ..Type::default()
        };
        let types = vec![
            row("arena::Vec<u8>", &[("raw", "usize", vector)]),
            row("Option<arena::Vec<u8>>", &[("0", "arena::Vec<u8>", vector)]),
            row(
                "ast::Call",
                &[("args", "Option<arena::Vec<u8>>", vector), ("flags", "Flags", flags)],
            ),
            row("ast::Stmt", &[("call", "ast::Call", vector + flags)]),
        ];
        Census { types, ..Census::default() }
    }

    #[test]
    fn a_librarys_type_is_named_once_and_not_each_field_that_holds_it() {
        let blocks = explain([&census(32, 4), &census(24, 8)], false);
        let Some(Block::List(remarks)) = blocks.last() else { panic!("no remarks") };
        let cause = "The library's arena::Vec went from 32 to 24 bytes. It lies inline in 2 types.";
        assert_eq!(remarks, &[cause, "Call: flags 4 → 8 B."]);
    }
}
