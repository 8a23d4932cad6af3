//! The classes that a call of an allocator may be for.
//!
//! Clang names the class of a plain `new` when it optimises. Otherwise the constructor in the same
//! expression tells, whether it is inlined or called, or failing that the pointers of the function.

use gimli::{DwAt, UnitOffset, constants as dw};

use crate::cpp_names;
use crate::program::unit::{Die, Entry, Unit, number};
use crate::program::{Call, Program};
use crate::types::TypeId;

const DW_AT_LLVM_ALLOC_TYPE: DwAt = DwAt(0x3e09);
/// What may stand between the start of a `new` expression and the name of its class.
const LONGEST_NEW: usize = "::new (std::nothrow) const ".len();

/// The block's size decides among them.
#[derive(Clone, Default)]
pub(crate) struct Candidates {
    /// What the code says that it makes.
    pub(crate) constructed: Option<TypeId>,
    /// Whether it calls `operator new[]`.
    pub(crate) is_array: bool,
    /// What the function's result and its variables point to.
    pub(crate) pointed_to: Vec<TypeId>,
}

/// A call that the optimiser has kept or inlined.
struct Invocation {
    callee: Option<Die>,
    place: Place,
    /// What Clang says that it allocates.
    allocated: Option<Die>,
}

enum Place {
    /// In the file.
    ReturnAddress(u64),
    /// The function, itself inlined or not, that has the call, and the call's line and column.
    Inlined { caller: UnitOffset, position: (u64, u64) },
}

impl Program<'_> {
    /// What a function such as `std::allocator<T>::allocate` returns a pointer to.
    pub(crate) fn pointee_of_result(&mut self, call: &Call) -> Option<TypeId> {
        self.pointee_of(self.info.declaration(call.die?))
    }

    fn pointee_of(&mut self, typed: Die) -> Option<TypeId> {
        let pointer =
            self.info.meant_type(self.info.referred_if_any(typed, dw::DW_AT_type)?).ok()??;
        let entry = self.info.unit(pointer.unit).ok()?.entry(pointer.offset).ok()?;
        let pointee = self.info.referred_if_any(pointer, dw::DW_AT_type);
        let pointee = pointee.filter(|_| entry.tag() == dw::DW_TAG_pointer_type)?;
        let pointee = self.info.meant_type(pointee).ok()??;
        self.read_type_once(pointee).ok()
    }

    /// For the call at this address of the process.
    pub(crate) fn candidates_at(&mut self, address: u64) -> Option<Candidates> {
        let calls = self.calls_at(address);
        let caller = calls.first()?.die?;
        let (_, in_file) = self.info.locate(address)?;
        let invocations = self.invocations_in(calls.last()?.die?)?;
        let own = invocations
            .iter()
            .find(|it| matches!(it.place, Place::ReturnAddress(next) if next == in_file + 1));
        let allocator =
            own.and_then(|it| self.info.cpp_name(self.info.declaration(it.callee?)).ok());
        let bias = address.wrapping_sub(in_file);
        let class = own
            .and_then(|it| it.allocated)
            .or_else(|| self.constructed_by(&calls[0], &invocations, bias));

        let mut typed = vec![self.info.declaration(caller)];
        typed.extend(self.variables_of(caller).into_iter().map(|it| self.info.declaration(it)));
        Some(Candidates {
            constructed: class.and_then(|class| self.read_type_once(class).ok()),
            is_array: allocator.is_some_and(|name| name.ends_with("[]")),
            pointed_to: typed.into_iter().filter_map(|typed| self.pointee_of(typed)).collect(),
        })
    }

    /// The class whose constructor belongs to the expression that allocates. Clang gives that call
    /// the position of the class's name, and GCC that of the `new` or of the end of its statement.
    fn constructed_by(&self, new: &Call, invocations: &[Invocation], bias: u64) -> Option<Die> {
        let (line, column) = Some(new.position).filter(|&(line, _)| line != 0)?;
        let with_distance = |invocation: &Invocation| {
            let class = self.class_of_constructor(invocation.callee?)?;
            let (caller, position) = match invocation.place {
                Place::Inlined { caller, position } => (caller, position),
                Place::ReturnAddress(next) => {
                    let calls = self.calls_at((next - 1).wrapping_add(bias));
                    (calls.first()?.die?.offset, calls[0].position)
                }
            };
            let distance = position.1.checked_sub(column)? as usize;
            // A class of a library is more often a temporary than what is made.
            let name = self.info.cpp_name(class).ok()?;
            let is_near = !cpp_names::is_in_library(&name) || distance <= LONGEST_NEW;
            (caller == new.die?.offset && position.0 == line && is_near)
                .then_some((distance, class))
        };
        let nearest = invocations.iter().filter_map(with_distance).min_by_key(|it| it.0);
        nearest.map(|(_, class)| class)
    }

    fn class_of_constructor(&self, function: Die) -> Option<Die> {
        let function = self.info.declaration(function);
        let unit = self.info.unit(function.unit).ok()?;
        let class = Die { offset: unit.type_around(function.offset)?, ..function };
        let name = unit.name(&unit.entry(function.offset).ok()?).ok()?;
        let name = name.split('<').next().unwrap_or(name);
        let class_name = cpp_names::own_name(&self.info.cpp_name(class).ok()?);
        (name == class_name || name.starts_with("__ct_")).then_some(class)
    }

    fn invocations_in(&self, function: Die) -> Option<Vec<Invocation>> {
        let unit = self.info.unit(function.unit).ok()?;
        let mut invocations = Vec::new();
        let mut unread = vec![(function.offset, function.offset)];
        while let Some((scope, caller)) = unread.pop() {
            for child in unit.children(scope).ok()? {
                let die = Die { offset: child.offset(), ..function };
                let referred = |attribute| self.info.referred_if_any(die, attribute);
                match child.tag() {
                    dw::DW_TAG_lexical_block => unread.push((die.offset, caller)),
                    dw::DW_TAG_inlined_subroutine => {
                        unread.push((die.offset, die.offset));
                        let number = |attribute| number(&child, attribute).unwrap_or(0);
                        let position = (number(dw::DW_AT_call_line), number(dw::DW_AT_call_column));
                        let place = Place::Inlined { caller, position };
                        invocations.push(Invocation { callee: Some(die), place, allocated: None });
                    }
                    dw::DW_TAG_call_site | dw::DW_TAG_GNU_call_site => {
                        let Some(address) = return_address(unit, &child) else { continue };
                        invocations.push(Invocation {
                            callee: referred(dw::DW_AT_call_origin)
                                .or_else(|| referred(dw::DW_AT_abstract_origin)),
                            place: Place::ReturnAddress(address),
                            allocated: referred(DW_AT_LLVM_ALLOC_TYPE),
                        });
                    }
                    _ => {}
                }
            }
        }
        Some(invocations)
    }

    /// Without those of the functions that are inlined into it.
    fn variables_of(&self, function: Die) -> Vec<Die> {
        let mut variables = Vec::new();
        let mut unread = vec![function.offset];
        while let (Some(scope), Ok(unit)) = (unread.pop(), self.info.unit(function.unit)) {
            for child in unit.children(scope).unwrap_or_default() {
                match child.tag() {
                    dw::DW_TAG_lexical_block => unread.push(child.offset()),
                    dw::DW_TAG_variable => {
                        variables.push(Die { offset: child.offset(), ..function })
                    }
                    _ => {}
                }
            }
        }
        variables
    }
}

fn return_address<'data>(unit: &Unit<'data>, call: &Entry<'data>) -> Option<u64> {
    let value =
        call.attr_value(dw::DW_AT_call_return_pc).or_else(|| call.attr_value(dw::DW_AT_low_pc))?;
    unit.dwarf.attr_address(&unit.unit, value).ok()?.filter(|&address| address != 0)
}
