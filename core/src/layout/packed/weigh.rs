//! The ledger and the field layouts of packed values.

use irweigh_subject::{Group, KindLayout, Ledger};

use super::column::Column;
use super::values::PackedValues;
use crate::ids::Use;
use crate::kind::Kind;
use crate::storage::{ValueStore, account_table, kind_row, uses_row};

/// A row across columns, as wide as they are now. A store that is `empty` has no widths yet, and is
/// shown at its widest.
pub(super) fn row_layout<'a>(
    name: &str,
    columns: impl Iterator<Item = (&'static str, &'a Column)>,
    empty: bool,
) -> KindLayout {
    let mut layout = KindLayout::new(name, 0, 1);
    layout.in_arena = true;
    for (name, column) in columns {
        let width = if empty { size_of::<u32>() } else { column.width() };
        layout.add_field(name, layout.size as usize, width);
        layout.size += width as u64;
    }
    layout
}

pub(super) fn kinds(values: &PackedValues) -> Vec<KindLayout> {
    let empty = values.bound() == 1;
    let row = |kind: &Kind| {
        let mut layout = row_layout(kind.name(), values.rows.named(), empty);
        let payload = if kind.has_payload() { size_of::<u64>() } else { 0 };
        layout.add_field("payload", layout.size as usize, payload);
        layout.size += payload as u64;
        layout
    };
    Kind::ALL.iter().map(row).chain([row_layout("uses", values.operands.named(), empty)]).collect()
}

pub(super) fn account(values: &PackedValues, ledger: &mut Ledger) {
    let mut kinds = [(0, 0); Kind::ALL.len()];
    let (mut uses, mut use_bytes) = (0, 0);
    for user in values.ids() {
        let kind = values.kind(user);
        let row: usize = values.rows.named().map(|(_, column)| column.bytes_of(user.raw())).sum();
        kinds[kind as usize].0 += 1;
        kinds[kind as usize].1 +=
            (row + if kind.has_payload() { size_of::<u64>() } else { 0 }) as u64;
        for slot in (0..values.operand_count(user)).map(|index| values.slot(Use { user, index })) {
            uses += 1;
            use_bytes += values
                .operands
                .named()
                .map(|(_, column)| column.bytes_of(slot) as u64)
                .sum::<u64>();
        }
    }
    for (&kind, (count, bytes)) in Kind::ALL.iter().zip(kinds) {
        let row = kind_row(ledger, kind);
        row.in_arena = true;
        row.count += count;
        row.split.fields += bytes;
    }
    let row = ledger.row(Group::Values, "value arena");
    values.rows.named().for_each(|(_, column)| column.account(row));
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
