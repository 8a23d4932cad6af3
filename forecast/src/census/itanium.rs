//! How the Itanium ABI lays out the classes of C++. GCC and Clang follow it on Linux.
//!
//! The members stay in their order. A base class lends the padding at its end to what follows it,
//! unless it is plain old data. A census lists virtual bases last, which is where they lie.

use std::cmp::Reverse;

use irweigh_subject::census::{Field, Type};

use super::layout::{self, Layout};

/// What kind of part of its class a field is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Placement {
    #[default]
    Member,
    /// The pointer to the vtable.
    First,
    /// Also a member with `no_unique_address`.
    Base,
    Bits {
        width: u64,
    },
}

impl Placement {
    /// `next` is the field after it.
    pub(super) fn of(field: &Field, next: Option<&Field>) -> Self {
        let is_overlapped =
            next.is_some_and(|next| next.offset < field.offset.saturating_add(field.size));
        match field.bits {
            Some(bits) => Self::Bits { width: bits.width.min(8 * field.size.min(16)) },
            None if field.is_base || is_overlapped => Self::Base,
            None if field.name == "vtable" && field.offset == 0 => Self::First,
            None => Self::Member,
        }
    }
}

pub(super) type Part = (Layout, Placement);

/// What a class's declaration says of its layout.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Class {
    lends_tail_padding: bool,
    /// From `packed`.
    most_align: Option<u64>,
    /// From `alignas`.
    least_align: u64,
}

/// How far a class has been laid out.
#[derive(Clone, Copy, Default)]
struct Cursor {
    bits: u64,
    /// In bytes. A base's padding may reach beyond the data.
    end: u64,
    align: u64,
}

impl Class {
    /// The first that gives today's layout, and whether any does.
    pub(super) fn fitting(row: &Type, parts: &[Part]) -> (Self, bool) {
        let plain = Self { lends_tail_padding: row.lends_tail_padding, ..Self::default() };
        let aligned = Self { least_align: row.align, ..plain };
        let packed = Self { most_align: Some(row.align), ..plain };
        let offset = |field: &Field| {
            field.offset.saturating_mul(8).saturating_add(field.bits.map_or(0, |it| it.first))
        };
        let fits = |class: &Self| {
            let (layout, offsets) = class.arrange(parts);
            (layout.size, layout.align) == (row.size, row.align)
                && row.fields.iter().map(offset).eq(offsets)
        };
        [plain, aligned, packed]
            .into_iter()
            .find(fits)
            .map_or((plain, false), |class| (class, true))
    }

    pub(super) fn layout(self, parts: &[Part]) -> Layout {
        self.arrange(parts).0
    }

    /// Also gives each part's offset in bits.
    fn arrange(self, parts: &[Part]) -> (Layout, Vec<u64>) {
        let mut cursor = Cursor { align: self.least_align.max(1), ..Cursor::default() };
        let offsets = parts.iter().map(|&part| self.place(&mut cursor, part)).collect();
        let data = cursor.bits.div_ceil(8);
        let size = data.max(cursor.end).max(1).next_multiple_of(cursor.align);
        let tail_padding = if self.lends_tail_padding || data == 0 { size - data } else { 0 };
        (Layout { tail_padding, ..Layout::plain(size, cursor.align) }, offsets)
    }

    /// Returns the part's offset in bits.
    fn place(self, cursor: &mut Cursor, (layout, placement): Part) -> u64 {
        let align = layout.align.min(self.most_align.unwrap_or(u64::MAX));
        cursor.align = cursor.align.max(align);
        let aligned = cursor.bits.next_multiple_of(8 * align);
        let (offset, bits) = match placement {
            // A bit-field does not cross a boundary of its declared type.
            Placement::Bits { width } => {
                let fits = cursor.bits % (8 * align) + width <= 8 * layout.size
                    || self.most_align.is_some();
                (if fits { cursor.bits } else { aligned }, width)
            }
            Placement::Base => (aligned, 8 * layout.size.saturating_sub(layout.tail_padding)),
            Placement::Member | Placement::First => (aligned, 8 * layout.size),
        };
        cursor.bits = offset + bits;
        if placement == Placement::Base {
            cursor.end = cursor.end.max(offset / 8 + layout.size);
        }
        offset
    }

    /// The indices of the parts, in an order that leaves little padding. Bases keep their places.
    pub(super) fn best_order(self, parts: &[Part]) -> Vec<usize> {
        let is_fixed = |part: &&Part| matches!(part.1, Placement::Base | Placement::First);
        let first_member = parts.iter().take_while(is_fixed).count();
        let fixed = Vec::from_iter(0..first_member);
        let mut members = Vec::from_iter(first_member..end_of_members(parts).max(first_member));
        let virtual_bases = first_member + members.len()..parts.len();
        let is_bits = |index: usize| matches!(parts[index].1, Placement::Bits { .. });
        members.sort_by_key(|&index| (is_bits(index), Reverse(parts[index].0.align)));
        let mut by_alignment = [&fixed[..], &members].concat();
        by_alignment.extend(virtual_bases.clone());

        // Small members may first have to fill the padding of a base.
        let mut filling = fixed;
        let mut cursor = Cursor::default();
        filling.iter().for_each(|&index| _ = self.place(&mut cursor, parts[index]));
        while !members.is_empty() {
            let gap = |&at: &usize| self.place(&mut { cursor }, parts[members[at]]) - cursor.bits;
            let next = members.remove((0..members.len()).min_by_key(gap).unwrap_or(0));
            self.place(&mut cursor, parts[next]);
            filling.push(next);
        }
        filling.extend(virtual_bases);

        let sizes = |order: &Vec<usize>| {
            let layout = self.layout(&Vec::from_iter(order.iter().map(|&index| parts[index])));
            (layout.size, Reverse(layout.tail_padding))
        };
        [(0..parts.len()).collect(), by_alignment, filling]
            .into_iter()
            .min_by_key(sizes)
            .unwrap_or_default()
    }
}

/// Where a new member goes: before the virtual bases, which are those that follow a member.
pub(super) fn end_of_members(parts: &[Part]) -> usize {
    parts.iter().rposition(|part| part.1 != Placement::Base).map_or(parts.len(), |last| last + 1)
}

/// That of `std::optional` and `std::variant`: a union, and then its tag.
pub(super) fn of_tagged_union(members: &[Layout], tag_size: u64) -> Layout {
    let parts = [layout::of_union(members), Layout::plain(tag_size, tag_size)];
    Class::default().layout(&parts.map(|layout| (layout, Placement::Member)))
}
