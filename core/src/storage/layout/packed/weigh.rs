//! The ledger and the field layouts of packed values.

use irweigh_subject::{Group, KindLayout, Ledger};

use super::folded_uses::FoldedUses;
use super::values::{PackedValues, SIDE_COLUMNS};
use crate::storage::interface::{ValueStore, kind_row, uses_row};
use crate::vocabulary::{Kind, ValueId};

const PLACE_FIELDS: [&str; 6] = ["shape", "parent", "previous", "next", "first_use", "start"];
const VALUE_FIELDS: usize = PLACE_FIELDS.len() + SIDE_COLUMNS.len();
const USE_FIELDS: [&str; 4] = ["value", "user", "next", "previous"];

/// How many rows there are of one kind, and the bits that all of them spend on each field.
#[derive(Clone, Copy)]
pub(super) struct Tally<const FIELDS: usize> {
    pub(super) count: u64,
    bits: [u64; FIELDS],
}

impl<const FIELDS: usize> Tally<FIELDS> {
    pub(super) const EMPTY: Self = Self { count: 0, bits: [0; FIELDS] };

    pub(super) fn add(&mut self, bits: [u64; FIELDS]) {
        self.count += 1;
        self.bits.iter_mut().zip(bits).for_each(|(sum, bits)| *sum += bits);
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bits.iter().sum::<u64>() / 8
    }

    /// The mean row, with each border at the nearest byte. With no rows there are no widths yet,
    /// and the fields are shown at their widest.
    pub(super) fn layout<'a>(
        &self,
        name: &str,
        fields: impl Iterator<Item = &'a str>,
    ) -> KindLayout {
        let mut layout = KindLayout::new(name, 0, 1);
        layout.in_arena = true;
        let mut bits = 0;
        for (field, sum) in fields.zip(self.bits) {
            bits += if self.count == 0 { u32::BITS.into() } else { sum };
            let end = (bits / self.count.max(1) + 4) / 8;
            layout.add_field(field, layout.size as usize, (end - layout.size) as usize);
            layout.size = end;
        }
        layout
    }
}

struct Tallies {
    kinds: [Tally<VALUE_FIELDS>; Kind::ALL.len()],
    uses: Tally<{ USE_FIELDS.len() }>,
}

fn value_bits(values: &PackedValues, id: ValueId) -> [u64; VALUE_FIELDS] {
    let id = id.raw();
    let ([parent, previous, next], first_use) = values.places.bits_of(id);
    let first_use = first_use + values.folded.uses.firsts.bits_of(id);
    let place = [values.shape.bits_of(id), parent, previous, next, first_use, values.starts.bits()];
    std::array::from_fn(|field| match field.checked_sub(place.len()) {
        None => place[field],
        Some(side) => values.side[side].bits_of(id),
    })
}

fn tally(values: &PackedValues) -> Tallies {
    let mut tallies = Tallies { kinds: [Tally::EMPTY; _], uses: Tally::EMPTY };
    for id in values.ids() {
        tallies.kinds[values.kind(id) as usize].add(value_bits(values, id));
        for slot in values.operand_slots(id) {
            let ([user, previous, next], _) = values.uses.bits_of(slot);
            tallies.uses.add([values.operands.bits(), user, next, previous]);
        }
    }
    // A folded use names its user and its index, in the place of all three links.
    let FoldedUses { uses, rests_of_indices, count, .. } = &values.folded.uses;
    let bits = (1..=*count).map(|at| uses.bits_of(at) + rests_of_indices.bits_of(at));
    tallies.uses.bits[1] += bits.sum::<u64>();
    tallies
}

fn payload_bytes(kind: Kind) -> usize {
    if kind.has_payload() { size_of::<u64>() } else { 0 }
}

/// A kind of which the module has no value is shown as the mean of all.
pub(super) fn kinds(values: &PackedValues) -> Vec<KindLayout> {
    let tallies = tally(values);
    let mut all = Tally::EMPTY;
    values.ids().for_each(|id| all.add(value_bits(values, id)));
    let row = |(&kind, own): (&Kind, &Tally<VALUE_FIELDS>)| {
        // No value has all five side links, so the widest has four.
        let sides = SIDE_COLUMNS.len() - usize::from(all.count == 0);
        let fields = PLACE_FIELDS.into_iter().chain(SIDE_COLUMNS.into_iter().take(sides));
        let mut layout = if own.count > 0 { own } else { &all }.layout(kind.name(), fields);
        layout.add_field("payload", layout.size as usize, payload_bytes(kind));
        layout.size += payload_bytes(kind) as u64;
        layout
    };
    let uses = tallies.uses.layout("uses", USE_FIELDS.into_iter());
    Kind::ALL.iter().zip(&tallies.kinds).map(row).chain([uses]).collect()
}

pub(super) fn account(values: &PackedValues, ledger: &mut Ledger) {
    let tallies = tally(values);
    let mut value_bytes = 0;
    for (&kind, tally) in Kind::ALL.iter().zip(&tallies.kinds) {
        let bytes = tally.bytes() + tally.count * payload_bytes(kind) as u64;
        let row = kind_row(ledger, kind);
        row.in_arena = true;
        row.count += tally.count;
        row.split.fields += bytes;
        value_bytes += bytes;
    }
    let FoldedUses { firsts, uses, rests_of_indices, .. } = &values.folded.uses;
    let row = ledger.row(Group::Values, "value arena");
    values.shape.account(row);
    values.starts.account(row);
    values.places.account(row);
    values.folded.bodies.account(row);
    values.folded.blocks.account(row);
    values.side.iter().chain([firsts]).for_each(|column| column.account(row));
    row.add_arena(&values.payloads);
    row.split.spare += size_of_val(values.payloads.as_slice()) as u64;
    row.split.spare -= value_bytes;
    values.scratch.account(row);

    let row = uses_row(ledger);
    row.in_arena = true;
    row.count += tallies.uses.count;
    row.split.fields += tallies.uses.bytes();
    let row = ledger.row(Group::Uses, "use arena");
    values.operands.account(row);
    values.uses.account(row);
    uses.account(row);
    rests_of_indices.account(row);
    values.free_runs.account(row);
    row.split.spare -= tallies.uses.bytes();

    values.shapes.account(ledger.row(Group::Values, "shapes"));
}
