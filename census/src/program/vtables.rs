//! The types that each vtable may be for.
//!
//! The debug info has a variable for each vtable that a cast to `dyn` uses. It has none for the
//! vtable of a second supertrait, which is found through the pointer to it in the first.
//!
//! Vtables that are alike are merged. When LLVM does that, each variable keeps the address. When
//! rustc does, which it can only for those without methods, all but one lose it. When the linker
//! does, all but one get the address 0, as do those that it drops for being unused.

use anyhow::Result;
use gimli::constants as dw;

use super::files::DebugInfo;
use super::image::Image;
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
}

#[derive(Default)]
pub(super) struct Vtables {
    by_address: Map<u64, Vec<Vtable>>,
    merged_by_rustc: Vec<Vtable>,
    removed_by_linker: Vec<Vtable>,
    /// For the vtable of a supertrait, the addresses of those that point to it.
    subtraits: Map<u64, Vec<u64>>,
}

impl Vtables {
    /// What cannot be read is left unknown, which the census then reports.
    pub(super) fn read(info: &DebugInfo) -> Self {
        let mut vtables = Self::default();
        for unit in 0..info.unit_count() {
            let found = info.unit(unit).and_then(|unit| unit.vtables());
            for (offset, address) in found.unwrap_or_default() {
                if let Ok(vtable) = Vtable::read(info, Die { unit, offset }) {
                    vtables.add(vtable, address, &info.image);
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
            None => {}
        }
    }

    pub(super) fn candidates(&self, address: u64, image: &Image) -> Vec<Die> {
        let subtraits = self.subtraits.get(&address).into_iter().flatten().copied();
        let addresses = std::iter::once(address).chain(subtraits);
        addresses.flat_map(|address| self.described_at(address, image)).collect()
    }

    fn described_at(&self, address: u64, image: &Image) -> Vec<Die> {
        let Some(here) = self.by_address.get(&address) else { return Vec::new() };
        let size = image.word(address, SIZE);
        let words = here[0].words;
        let may_be_here = |lost: &&Vtable| {
            lost.words == words && lost.concrete_size.is_none_or(|lost| Some(lost) == size)
        };
        let folded = self.removed_by_linker.iter().filter(|_| may_be_folded(address, words, image));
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
        Ok(Self { concrete, concrete_size: size(concrete), words })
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
