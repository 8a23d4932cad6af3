//! Each type's niche: values that it never takes, and that an enum around it can use for its tag.
//!
//! The debug info does not record them. They follow from a few types that the compiler knows, and
//! from the values of each enum's tag.

use std::cell::RefCell;
use std::cmp::Reverse;

use irweigh_subject::census::Niche;

use crate::hash::Map;
use crate::types::{Enum, Field, Language, Shape, Type, TypeId, Types, WORD};

const NULL: Niche = Niche { offset: 0, size: WORD, values: 1 };

pub(super) struct Niches<'a> {
    types: &'a Types,
    known: RefCell<Map<TypeId, Option<Niche>>>,
}

impl<'a> Niches<'a> {
    pub(super) fn new(types: &'a Types) -> Self {
        Self { types, known: RefCell::default() }
    }

    pub(super) fn of(&self, id: TypeId) -> Option<Niche> {
        if let Some(&known) = self.known.borrow().get(&id) {
            return known;
        }
        let niche = self.find(&self.types[id]);
        self.known.borrow_mut().insert(id, niche);
        niche
    }

    fn find(&self, of: &Type) -> Option<Niche> {
        if let Some(name) = of.path().strip_prefix("core::num::niche_types::") {
            return of_restricted_number(name, of.size);
        }
        let is_raw = of.name.starts_with('*');
        match (&of.shape, of.path()) {
            _ if of.size == 0 || of.language == Language::Cpp => None,
            (_, "bool") => Niche::of_number(1, 2),
            (_, "char") => Niche::of_number(4, u128::from(char::MAX) + 1),
            (_, "core::cell::UnsafeCell") => None,
            (_, "core::ptr::non_null::NonNull") => Some(NULL),
            (Shape::Pointer(_), _) => (!is_raw).then_some(NULL),
            (Shape::Struct(fields), _) => match &fields[..] {
                [_, vtable] if is_raw && vtable.name == "vtable" => {
                    Some(Niche { offset: vtable.offset, ..NULL })
                }
                _ if is_raw => None,
                _ => self.largest(fields),
            },
            (Shape::Enum(cases), _) => self.of_enum(cases),
            (Shape::Array { element, .. }, _) => self.of(*element),
            (Shape::Scalar | Shape::Union(_), _) => None,
        }
    }

    fn largest(&self, fields: &[Field]) -> Option<Niche> {
        let within = |field: &Field| {
            let niche = self.of(field.type_id)?;
            Some(Niche { offset: field.offset + niche.offset, ..niche })
        };
        fields.iter().filter_map(within).min_by_key(|it| (Reverse(it.spare_values()), it.offset))
    }

    fn of_enum(&self, cases: &Enum) -> Option<Niche> {
        let mut possible = cases.variants.iter().filter(|it| self.types.is_possible(it));
        let Some(tag) = cases.tag else { return self.largest(&possible.next()?.fields) };
        let mut values: Vec<u128> = cases.variants.iter().filter_map(|it| it.tag_value).collect();
        values.sort_unstable();
        let taken = span(&values, tag.size);

        let niche = match cases.variants.iter().find(|variant| variant.tag_value.is_none()) {
            None => Niche::of_number(tag.size, taken)?,
            Some(untagged) => {
                let values = self.largest(&untagged.fields)?.values.checked_sub(taken as u64)?;
                Niche { offset: 0, size: tag.size, values }
            }
        };
        (niche.values > 0).then_some(Niche { offset: tag.offset, ..niche })
    }
}

/// The standard library's own, such as the one inside a `NonZero` and a vector's capacity.
fn of_restricted_number(name: &str, size: u64) -> Option<Niche> {
    match name {
        "NonZeroCharInner" => Niche::of_number(size, char::MAX.into()),
        "Nanoseconds" => Niche::of_number(size, 1_000_000_000),
        "UsizeNoHighBit" => Niche::of_number(size, 1 << 63),
        _ => Some(Niche { offset: 0, size, values: 1 }),
    }
}

/// The length of the shortest range that has all these rising values of a tag. It may wrap round.
fn span(values: &[u128], tag_size: u64) -> u128 {
    let mask = !u128::MAX.unbounded_shl(tag_size as u32 * 8);
    let before = values.last().into_iter().chain(values);
    let lengths = values.iter().zip(before).map(|(first, last)| last.wrapping_sub(*first) & mask);
    lengths.min().map_or(0, |length| length.saturating_add(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tags_values_may_wrap_round() {
        assert_eq!(span(&[0, 1, 2], 1), 3);
        assert_eq!(span(&[0, 1, 255], 1), 3);
        assert_eq!(span(&[7], 4), 1);
    }
}
