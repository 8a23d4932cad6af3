//! A model of how rustc lays out structs and enums.
//!
//! The language does not specify this. So `fit` holds the model to today's offsets of each type,
//! and the tests hold it to the compiler.

use std::cmp::Reverse;

use irweigh_subject::census::{Field, Niche, Tag};

/// The size of a pointer. Only 64-bit programs take snapshots.
pub(super) const WORD: u64 = 8;
/// The size of the widest integer, and so of the widest tag.
const WIDEST_INTEGER: u64 = 16;

/// All that a type's holder needs to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) size: u64,
    pub(super) align: u64,
    /// Its largest. An enum around it may keep its tag there.
    pub(super) niche: Option<Niche>,
    /// For a class of C++, the bytes at its end that a derived class may use.
    pub(super) tail_padding: u64,
}

impl Layout {
    pub(super) const NOTHING: Self = Self::plain(0, 1);
    pub(super) const NUMBER: Self = Self::plain(WORD, WORD);
    pub(super) const POINTER: Self = Self::never_zero(WORD);

    pub(super) const fn plain(size: u64, align: u64) -> Self {
        Self { size, align, niche: None, tail_padding: 0 }
    }

    pub(super) const fn never_zero(size: u64) -> Self {
        Self { niche: Some(Niche { offset: 0, size, values: 1 }), ..Self::plain(size, size) }
    }

    pub(super) fn of(field: &Field) -> Self {
        Self { niche: field.niche, ..Self::plain(field.size, field.align) }
    }

    pub(super) fn repeated(self, length: u64) -> Self {
        let niche = self.niche.filter(|_| length > 0);
        Self { size: self.size.saturating_mul(length), niche, tail_padding: 0, ..self }
    }

    pub(super) fn spare_values(self) -> u128 {
        self.niche.map_or(0, Niche::spare_values)
    }

    /// The bytes before the niche, and those after it.
    fn around_niche(self) -> (u64, u64) {
        let Some(niche) = self.niche else { return (0, 0) };
        (niche.offset, self.size.saturating_sub(niche.offset + niche.size))
    }
}

/// What a type's declaration says of its layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Repr {
    pub(super) order: Order,
    /// From `repr(packed)`.
    pub(super) most_align: Option<u64>,
    /// From `repr(align)`.
    pub(super) least_align: u64,
    pub(super) tag: TagRule,
    /// How many values an enum's tag takes, if it has a tag of its own.
    pub(super) tag_values: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Order {
    #[default]
    Free,
    /// In a tuple, and in a struct whose last field may be unsized.
    KeepLast,
    Declared,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum TagRule {
    /// In a niche, or else as wide as the variants leave room for.
    #[default]
    Free,
    /// From `repr(u8)` and its likes. Each variant's fields follow the tag.
    Integer { size: u64 },
    /// From `repr(C)`. All variants begin at one offset.
    C { size: u64 },
}

/// A type's layout, and where its parts lie.
#[derive(Debug)]
pub(super) struct Arrangement {
    pub(super) layout: Layout,
    /// In the order of declaration, and for an enum one variant after the other.
    pub(super) offsets: Vec<u64>,
    pub(super) tag: Option<Tag>,
}

/// How the fields of one struct or variant are sorted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sorting {
    NicheFirst,
    NicheLast,
    /// Small fields first, to fill the room after a tag that ends at this offset.
    AfterTag(u64),
}

/// A niche goes to the struct's start, unless it leaves more room in one piece at the end.
pub(super) fn of_struct(fields: &[Layout], repr: Repr) -> Arrangement {
    let early = arrange(fields, repr, Sorting::NicheFirst);
    let (before, after) = early.layout.around_niche();
    if repr.order != Order::Free || before == 0 || after == 0 {
        return early;
    }
    let late = arrange(fields, repr, Sorting::NicheLast);
    if late.layout.around_niche().0 > before.max(after) { late } else { early }
}

fn arrange(fields: &[Layout], repr: Repr, sorting: Sorting) -> Arrangement {
    let mut layout = Layout::plain(0, repr.least_align.max(1));
    if let Sorting::AfterTag(end) = sorting {
        layout.size = end;
    }
    let mut offsets = vec![0; fields.len()];
    for index in order(fields, repr, sorting) {
        let field = fields[index];
        let align = field.align.min(repr.most_align.unwrap_or(u64::MAX));
        let offset = layout.size.next_multiple_of(align);
        let has_better_niche = match sorting {
            Sorting::NicheLast => field.spare_values() >= layout.spare_values(),
            _ => field.spare_values() > layout.spare_values(),
        };
        if let Some(niche) = field.niche.filter(|_| has_better_niche) {
            layout.niche = Some(Niche { offset: offset + niche.offset, ..niche });
        }
        offsets[index] = offset;
        layout.size = offset + field.size;
        layout.align = layout.align.max(align);
    }
    layout.size = layout.size.next_multiple_of(layout.align);
    Arrangement { layout, offsets, tag: None }
}

/// The fields' indices, as they follow each other in memory.
fn order(fields: &[Layout], repr: Repr, sorting: Sorting) -> Vec<usize> {
    let mut order: Vec<usize> = (0..fields.len()).collect();
    let movable = match repr.order {
        Order::Free => fields,
        Order::KeepLast => &fields[..fields.len().saturating_sub(1)],
        Order::Declared => &[],
    };
    let widest = movable.iter().map(|field| field.align).fold(1, u64::max);
    let most_spare = movable.iter().map(|field| field.spare_values()).fold(0, u128::max);
    // A field goes with those of the alignment that its size would allow, as `[u8; 4]` with `u32`.
    let group = |field: Layout| {
        let by_size = 1 << field.size.max(field.align).trailing_zeros();
        match (repr.most_align, sorting) {
            (Some(most), _) => field.align.min(most),
            _ if most_spare == 0 => by_size,
            (_, Sorting::NicheLast) if field.spare_values() == most_spare => field.align,
            (_, Sorting::NicheLast) => by_size,
            _ => widest.min(by_size),
        }
    };

    let sorted = &mut order[..movable.len()];
    match sorting {
        Sorting::NicheFirst => sorted.sort_by_key(|&index| {
            let field = fields[index];
            (Reverse(group(field)), Reverse(field.spare_values()), field.around_niche().0)
        }),
        Sorting::NicheLast => sorted.sort_by_key(|&index| {
            let field = fields[index];
            (Reverse(group(field)), field.spare_values(), Reverse(field.around_niche().1))
        }),
        Sorting::AfterTag(_) => {
            sorted.sort_by_key(|&index| (group(fields[index]), fields[index].spare_values()));
        }
    }
    order
}

pub(super) fn of_union(members: &[Layout]) -> Layout {
    let align = members.iter().map(|member| member.align).fold(1, u64::max);
    let size = members.iter().map(|member| member.size).fold(0, u64::max);
    Layout::plain(size.next_multiple_of(align), align)
}

/// The smaller of the two ways to keep the tag, or else the one that leaves more values spare.
pub(super) fn of_enum(variants: &[Vec<Layout>], repr: Repr) -> Arrangement {
    match variants {
        _ if repr.tag != TagRule::Free => with_tag(variants, repr),
        [only] => of_struct(only, repr),
        _ => {
            let rank = |it: &Arrangement| (it.layout.size, Reverse(it.layout.spare_values()));
            let tagged = with_tag(variants, repr);
            in_niche(variants, repr).filter(|niched| rank(niched) < rank(&tagged)).unwrap_or(tagged)
        }
    }
}

/// The size of an enum with a tag of its own, if this were its largest variant.
pub(super) fn size_with_tag(fields: &[Layout], repr: Repr) -> u64 {
    with_tag(&[fields.to_vec()], repr).layout.size
}

fn with_tag(variants: &[Vec<Layout>], repr: Repr) -> Arrangement {
    let fields = || variants.iter().flatten();
    let least_size = match repr.tag {
        TagRule::Integer { size } | TagRule::C { size } => size,
        TagRule::Free if repr.tag_values <= 1 << 8 => 1,
        TagRule::Free if repr.tag_values <= 1 << 16 => 2,
        TagRule::Free => 4,
    };
    let align = fields().map(|field| field.align).fold(least_size, u64::max);
    let start = if matches!(repr.tag, TagRule::C { .. }) { align } else { least_size };

    let mut size = 0;
    let mut offsets = Vec::new();
    // The tag widens into the padding that every variant leaves after it.
    let mut first_aligns = Vec::new();
    for fields in variants {
        let variant = arrange(fields, repr, Sorting::AfterTag(start));
        let in_memory = order(fields, repr, Sorting::AfterTag(start)).into_iter();
        let first = in_memory.map(|index| fields[index]).find(|it| it.size > 0 || it.align > 1);
        first_aligns.extend(first.map(|field| field.align));
        size = size.max(variant.layout.size);
        offsets.extend(variant.offsets);
    }
    let room = first_aligns.into_iter().min().filter(|&room| room <= WIDEST_INTEGER);
    let tag_size = room.filter(|_| repr.tag == TagRule::Free).unwrap_or(1).max(least_size);

    let align = align.max(repr.least_align);
    let niche = Niche::of_number(tag_size, repr.tag_values.into());
    let tag = Tag { offset: 0, size: tag_size, is_niche: false };
    let layout = Layout { niche, ..Layout::plain(size.next_multiple_of(align), align) };
    Arrangement { layout, offsets, tag: Some(tag) }
}

/// The largest variant's niche names the others, which must each fit before it or after it.
fn in_niche(variants: &[Vec<Layout>], repr: Repr) -> Option<Arrangement> {
    let structs: Vec<_> = variants.iter().map(|fields| of_struct(fields, repr)).collect();
    let largest = (0..structs.len()).max_by_key(|&index| structs[index].layout.size)?;
    let niche = structs[largest].layout.niche?;
    // The values are one range, with a hole if the largest variant is in its midst.
    let is_at_an_end = largest == 0 || largest == structs.len() - 1;
    let values = niche.values.checked_sub(structs.len() as u64 - u64::from(is_at_an_end))?;
    let align = structs.iter().map(|variant| variant.layout.align).fold(1, u64::max);
    let size = structs[largest].layout.size.next_multiple_of(align);

    let mut offsets = Vec::new();
    for (index, variant) in structs.iter().enumerate() {
        let start = match index == largest || variant.layout.size <= niche.offset {
            true => 0,
            false => (niche.offset + niche.size).next_multiple_of(variant.layout.align),
        };
        if start + variant.layout.size > size {
            return None;
        }
        offsets.extend(variant.offsets.iter().map(|offset| start + offset));
    }
    let tag = Tag { offset: niche.offset, size: niche.size, is_niche: true };
    let niche = (values > 0).then_some(Niche { values, ..niche });
    Some(Arrangement {
        layout: Layout { niche, ..Layout::plain(size, align) },
        offsets,
        tag: Some(tag),
    })
}
