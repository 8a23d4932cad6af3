//! The ledger and the field layouts of packed values.

use irweigh_subject::{Group, KindLayout, Ledger};

use super::column::Column;
use super::values::PackedValues;
use crate::storage::interface::{ValueStore, account_table, kind_row, uses_row};
use crate::vocabulary::{Kind, Use};

/// A row across columns, as wide as they are now, with each border at the nearest byte. A store
/// that is `empty` has no widths yet, and is shown at its widest.
pub(super) fn row_layout(
    name: &str,
    columns: impl Iterator<Item = (&'static str, usize)>,
    empty: bool,
) -> KindLayout {
    let mut layout = KindLayout::new(name, 0, 1);
    layout.in_arena = true;
    let mut bits = 0;
    for (name, width) in columns {
        bits += if empty { u32::BITS as usize } else { width };
        let start = layout.size as usize;
        let end = (bits + 4) / 8;
        layout.add_field(name, start, end - start);
        layout.size = end as u64;
    }
    layout
}

pub(super) fn width<'a>((name, column): (&'a str, &Column)) -> (&'a str, usize) {
    (name, column.bits())
}

pub(super) fn kinds(values: &PackedValues) -> Vec<KindLayout> {
    let empty = values.bound() == 1;
    let row = |kind: &Kind| {
        let columns =
            [("shape", values.shape.bits())].into_iter().chain(values.rows.named().map(width));
        let mut layout = row_layout(kind.name(), columns, empty);
        let payload = if kind.has_payload() { size_of::<u64>() } else { 0 };
        layout.add_field("payload", layout.size as usize, payload);
        layout.size += payload as u64;
        layout
    };
    Kind::ALL
        .iter()
        .map(row)
        .chain([row_layout("uses", values.operands.named().map(width), empty)])
        .collect()
}

pub(super) fn account(values: &PackedValues, ledger: &mut Ledger) {
    let mut kinds = [(0, 0); Kind::ALL.len()];
    let mut uses = 0;
    let mut use_bits = 0;
    for user in values.ids() {
        let kind = values.kind(user);
        let (count, bits) = &mut kinds[kind as usize];
        *count += 1;
        *bits += values.shape.bits_of(user.raw());
        *bits += values.rows.named().map(|(_, column)| column.bits_of(user.raw())).sum::<u64>();
        *bits += if kind.has_payload() { u64::BITS.into() } else { 0 };
        for slot in (0..values.operand_count(user)).map(|index| values.slot(Use { user, index })) {
            uses += 1;
            use_bits +=
                values.operands.named().map(|(_, column)| column.bits_of(slot)).sum::<u64>();
        }
    }
    let kinds = kinds.map(|(count, bits)| (count, bits / 8));
    let use_bytes = use_bits / 8;
    for (&kind, (count, bytes)) in Kind::ALL.iter().zip(kinds) {
        let row = kind_row(ledger, kind);
        row.in_arena = true;
        row.count += count;
        row.split.fields += bytes;
    }
    let row = ledger.row(Group::Values, "value arena");
    values.rows.named().for_each(|(_, column)| column.account(row));
    values.shape.account(row);
    row.add_arena(&values.payloads);
    row.split.spare += size_of_val(values.payloads.as_slice()) as u64;
    row.split.spare -= kinds.iter().map(|(_, bytes)| bytes).sum::<u64>();

    let row = uses_row(ledger);
    row.in_arena = true;
    row.count += uses;
    row.split.fields += use_bytes;
    let row = ledger.row(Group::Uses, "use arena");
    values.operands.named().for_each(|(_, column)| column.account(row));
    row.add_vec(&values.free_runs);
    row.split.spare -= use_bytes;

    values.shapes.account(ledger.row(Group::Values, "shapes"));
    let row = ledger.row(Group::Values, "global links");
    row.count += values.globals.len() as u64;
    account_table(&values.globals, row);
}
