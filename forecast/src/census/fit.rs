//! Finds the `repr` under which the model gives a type the layout that it has today. The debug info
//! does not record one.

use irweigh_subject::census::{Head, Type};

use super::layout::{self, Arrangement, Layout, Order, Repr, TagRule};

#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub(super) repr: Repr,
    /// What the model makes of today's fields.
    pub(super) layout: Layout,
    /// Whether that has today's size, alignment, offsets and tag.
    pub(super) is_exact: bool,
    /// Another that fits as well, if the source does not rule it out.
    pub(super) other: Option<Repr>,
}

impl Fit {
    /// For a type whose layout follows from its parts by a rule of its own.
    pub(super) fn by_size(layout: Layout, today: Layout) -> Self {
        Self { repr: Repr::default(), layout, is_exact: layout.size == today.size, other: None }
    }
}

/// For the fields before an unsized one.
pub(super) fn of_head(head: &Head, fields: &[Layout]) -> Repr {
    let fields = [fields, &[Layout::NOTHING]].concat();
    let free = Repr { order: Order::KeepLast, ..Repr::default() };
    let offsets = layout::of_struct(&fields, free).offsets;
    let fits =
        head.fields.iter().zip(offsets).all(|(it, offset)| it.size == 0 || it.offset == offset);
    if fits { free } else { Repr { order: Order::Declared, ..free } }
}

pub(super) fn of_struct(row: &Type, fields: &[Layout]) -> Fit {
    let orders = match () {
        _ if has_declared_order(row) => [Order::Declared, Order::Free, Order::KeepLast],
        _ if row.name.starts_with('(') => [Order::KeepLast, Order::Free, Order::Declared],
        _ => [Order::Free, Order::KeepLast, Order::Declared],
    };
    let plain = orders.map(|order| Repr { order, ..Repr::default() });
    let packed = plain.map(|repr| Repr { most_align: Some(row.align), ..repr });
    let is_packed = row.repr.iter().any(|hint| hint.starts_with("packed"));
    let reprs = if is_packed { [packed, plain] } else { [plain, packed] };
    first_that_fits(row, reprs.as_flattened(), |repr| layout::of_struct(fields, repr))
}

pub(super) fn of_enum(row: &Type, variants: &[Vec<Layout>]) -> Fit {
    let free = Repr { tag_values: tag_values(row), ..Repr::default() };
    let size = row.tag.as_ref().map_or(1, |tag| tag.size);
    let integer = Repr { order: Order::Declared, tag: TagRule::Integer { size }, ..free };
    let c = Repr { tag: TagRule::C { size }, ..integer };
    let reprs = match () {
        _ if row.repr.iter().any(|hint| hint == "C") => [c, integer, free],
        _ if has_declared_order(row) => [integer, c, free],
        _ => [free, integer, c],
    };
    first_that_fits(row, &reprs, |repr| layout::of_enum(variants, repr))
}

/// Whether its source says `repr(C)`, or names an integer.
fn has_declared_order(row: &Type) -> bool {
    row.repr.iter().any(|hint| hint == "C" || hint.starts_with(['u', 'i']))
}

fn tag_values(row: &Type) -> u64 {
    let values = || row.variants.iter().filter_map(|variant| variant.tag_value);
    let has_own_tag = row.tag.as_ref().is_some_and(|tag| !tag.is_niche);
    match values().min().zip(values().max()) {
        Some((least, most)) if has_own_tag => (most - least).saturating_add(1),
        _ => row.variants.len() as u64,
    }
}

/// If none fits, the first.
fn first_that_fits(row: &Type, reprs: &[Repr], arrange: impl Fn(Repr) -> Arrangement) -> Fit {
    let fit = |repr: Repr| {
        let arrangement = arrange(repr);
        Fit {
            repr,
            layout: arrangement.layout,
            is_exact: is_as_today(row, &arrangement),
            other: None,
        }
    };
    let is_aligned = row.repr.iter().any(|hint| hint.starts_with("align"));
    let least_aligns = if is_aligned { [row.align, 1] } else { [1, row.align] };
    let all = least_aligns
        .into_iter()
        .flat_map(|least_align| reprs.iter().map(move |&repr| Repr { least_align, ..repr }));
    let mut fitting = all.map(fit).filter(|fit| fit.is_exact);
    let Some(first) = fitting.next() else { return fit(reprs[0]) };
    let is_declared = |repr: Repr| repr.order == Order::Declared;
    let is_rival = |other: &Fit| is_declared(other.repr) != is_declared(first.repr);
    let other = may_have_other_repr(row).then(|| fitting.find(is_rival)).flatten();
    Fit { other: other.map(|other| other.repr), ..first }
}

/// A closure has no declaration, and no `repr` either.
fn may_have_other_repr(row: &Type) -> bool {
    let is_closure = row.name.split('<').next().is_some_and(|path| path.ends_with('}'));
    row.is_repr_in_doubt || !(row.is_library || is_closure || row.location.is_some())
}

fn is_as_today(row: &Type, model: &Arrangement) -> bool {
    let fields = row.fields.iter().chain(row.variants.iter().flat_map(|variant| &variant.fields));
    let mut placed = fields.zip(&model.offsets);
    model.layout.size == row.size
        && model.layout.align == row.align
        && (model.tag == row.tag || row.variants.len() == 1 && model.tag.is_none())
        && placed.all(|(field, &offset)| field.size == 0 || field.offset == offset)
}
