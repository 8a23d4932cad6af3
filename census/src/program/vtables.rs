//! The types that each vtable may be for.
//!
//! The debug info has a variable for each vtable that a cast to `dyn` uses. It has none for the
//! vtable of a second supertrait, which is found through the pointer to it in the first. If the
//! optimiser has done the upcast and dropped the first, only its functions tell its type.
//!
//! Vtables that are alike are merged. When LLVM does that, each variable keeps the address. When
//! rustc does, which it can only for those without methods, all but one lose it. When the linker
//! does, all but one get the address 0, as do those that it drops for being unused.

use std::cell::OnceCell;

use anyhow::Result;
use gimli::constants as dw;

use super::files::DebugInfo;
use super::image::Image;
use super::methods::{self, Methods};
use super::unit::Die;
use crate::hash::Map;
use crate::types::WORD;

// The words of a vtable.
const DROP: u64 = 0;
const SIZE: u64 = 1;
const ALIGN: u64 = 2;
const FIRST_METHOD: u64 = 3;

#[derive(Clone, Copy)]
struct Vtable {
    concrete: Die,
    /// The debug info gives none for a pointer or an array.
    concrete_size: Option<u64>,
    words: u64,
    points_to_supertrait: bool,
}

#[derive(Default)]
pub(super) struct Vtables<'data> {
    by_address: Map<u64, Vec<Vtable>>,
    merged_by_rustc: Vec<Vtable>,
    removed_by_linker: Vec<Vtable>,
    /// Those that the optimiser dropped, and whose supertraits may have kept theirs.
    upcast_early: Vec<Vtable>,
    /// For the vtable of a supertrait, the addresses of those that point to it.
    subtraits: Map<u64, Vec<u64>>,
    methods: OnceCell<Methods<'data>>,
}

impl<'data> Vtables<'data> {
    /// What cannot be read is left unknown, which the census then reports.
    pub(super) fn read(info: &DebugInfo) -> Self {
        let mut vtables = Self::default();
        for unit in 0..info.unit_count() {
            let found = info.unit(unit).and_then(|unit| unit.vtables());
            for (offset, address) in found.unwrap_or_default() {
                if let Ok(vtable) = Vtable::read(info, Die { unit, offset }) {
                    vtables.add(vtable, address, info.image());
                }
            }
        }
        vtables
    }

    fn add(&mut self, vtable: Vtable, address: Option<u64>, image: &Image) {
        match address {
            Some(address) if address != 0 && image.addresses.contains(&address) => {
                self.by_address.entry(address).or_default().push(vtable);
                for supertrait in supertraits(address, vtable.words, image) {
                    self.subtraits.entry(supertrait).or_default().push(address);
                }
            }
            Some(_) => self.removed_by_linker.push(vtable),
            None if vtable.words == FIRST_METHOD => self.merged_by_rustc.push(vtable),
            None if vtable.points_to_supertrait => self.upcast_early.push(vtable),
            None => {}
        }
    }

    pub(super) fn candidates(&self, address: u64, info: &DebugInfo<'data>) -> Vec<Die> {
        let subtraits = self.subtraits.get(&address).into_iter().flatten().copied();
        let addresses = std::iter::once(address).chain(subtraits);
        let described: Vec<Die> =
            addresses.flat_map(|address| self.described_at(address, info.image())).collect();
        if described.is_empty() { self.told_by_functions(address, info) } else { described }
    }

    /// Equal functions are merged too, so a type is only ruled out by having its own elsewhere.
    fn told_by_functions(&self, vtable: u64, info: &DebugInfo<'data>) -> Vec<Die> {
        let image = info.image();
        let size = image.word(vtable, SIZE);
        let mut lost = self.upcast_early.clone();
        lost.retain(|lost| lost.may_have_size(size));
        if lost.is_empty() {
            return Vec::new();
        }
        let methods = self.methods.get_or_init(|| Methods::read(info));
        let functions = [DROP, FIRST_METHOD].map(|index| methods.at(image.word(vtable, index)?));
        let needs_no_drop = image.word(vtable, DROP) == Some(0);

        let mut candidates = Vec::new();
        let mut is_any_named = false;
        for Vtable { concrete, .. } in lost {
            let name = info.full_name(concrete).unwrap_or_default();
            let mut of_others = functions.iter().flatten().filter(|it| it.self_type != name);
            let is_ruled_out = of_others.any(|function| methods.has(&name, function.name))
                || (needs_no_drop && methods.has(&name, methods::DROP));
            if !is_ruled_out {
                is_any_named |= functions.iter().flatten().any(|it| it.self_type == name);
                candidates.push(concrete);
            }
        }
        // It may also be of a library that has no debug info.
        if is_any_named { candidates } else { Vec::new() }
    }

    fn described_at(&self, address: u64, image: &Image) -> Vec<Die> {
        let Some(here) = self.by_address.get(&address) else { return Vec::new() };
        let size = image.word(address, SIZE);
        let words = here[0].words;
        let may_be_here = |lost: &&Vtable| lost.words == words && lost.may_have_size(size);
        // The second test reads the whole table of symbols.
        let is_folded = !self.removed_by_linker.is_empty() && may_be_folded(address, words, image);
        let folded = if is_folded { &self.removed_by_linker[..] } else { &[] };
        let lost = self.merged_by_rustc.iter().chain(folded).filter(may_be_here);
        here.iter().chain(lost).map(|vtable| vtable.concrete).collect()
    }
}

impl Vtable {
    fn read(info: &DebugInfo, variable: Die) -> Result<Self> {
        let size = |die: Die| {
            let entry = info.unit(die.unit).ok()?.entry(die.offset).ok()?;
            entry.attr_value(dw::DW_AT_byte_size)?.udata_value()
        };
        let layout = info.referred(variable, dw::DW_AT_type)?;
        let concrete = info.referred(layout, dw::DW_AT_containing_type)?;
        let words = size(layout).unwrap_or(0) / WORD;
        let unit = info.unit(layout.unit)?;
        let is_supertrait = |slot| unit.name(slot).is_ok_and(|it| it.starts_with("__super_trait"));
        let points_to_supertrait = unit.children(layout.offset)?.iter().any(is_supertrait);
        Ok(Self { concrete, concrete_size: size(concrete), words, points_to_supertrait })
    }

    fn may_have_size(&self, size: Option<u64>) -> bool {
        self.concrete_size.is_none() || self.concrete_size == size
    }
}

/// The other vtables that one points to. Each repeats its size and its alignment.
fn supertraits(vtable: u64, words: u64, image: &Image) -> impl Iterator<Item = u64> {
    let layout = |vtable| [SIZE, ALIGN].map(|index| image.word(vtable, index));
    let pointers = (FIRST_METHOD..words).filter_map(move |index| image.word(vtable, index));
    pointers.filter(move |&pointer| pointer != 0 && layout(pointer) == layout(vtable))
}

/// The linker folds two vtables only after their functions, which then have the names of both.
fn may_be_folded(vtable: u64, words: u64, image: &Image) -> bool {
    let slots = std::iter::once(DROP).chain(FIRST_METHOD..words);
    let mut functions = slots.filter_map(|index| image.word(vtable, index));
    functions.all(|function| image.function_names(function).len() != 1)
}

/// Whether this is the vtable of the error that the standard library makes of a `String`, and that
/// holds nothing else. The library has no debug info for its own types.
pub(super) fn is_of_string_error(vtable: u64, image: &Image) -> bool {
    let is_its_own = |name: &&str| name.contains("boxed") && name.contains("StringError");
    let mut functions = [DROP, FIRST_METHOD].into_iter().filter_map(|it| image.word(vtable, it));
    image.word(vtable, SIZE) == Some(3 * WORD)
        && functions.any(|function| image.function_names(function).iter().any(is_its_own))
}
