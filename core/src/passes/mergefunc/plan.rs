//! What the linker and the language allow to become of each function in a class.

use smallvec::SmallVec;

use super::target;
use crate::ir::{Ir, Metadata, Selection};
use crate::passes::assembly;
use crate::passes::entry_point::is_entry_point;
use crate::support::hash::Set;
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::schema::calling_convention::KEYWORDS as CONVENTIONS;
use crate::vocabulary::{DllStorage, Flags, Kind, Linkage, ModuleId, Shape, Use, ValueId};

/// The call and the return.
const THUNK_SIZE: usize = 2;

/// Conventions in which one function may call another in the plain way. Kernels, shaders and
/// interrupt handlers are entered from outside, and those for tail calls promise to need no stack.
const PLAIN_CONVENTIONS: [u32; 12] = [
    CONVENTIONS.constant("ccc"),
    CONVENTIONS.constant("fastcc"),
    CONVENTIONS.constant("coldcc"),
    CONVENTIONS.constant("swiftcc"),
    CONVENTIONS.constant("x86_stdcallcc"),
    CONVENTIONS.constant("x86_fastcallcc"),
    CONVENTIONS.constant("x86_thiscallcc"),
    CONVENTIONS.constant("x86_64_sysvcc"),
    CONVENTIONS.constant("win64cc"),
    CONVENTIONS.constant("arm_aapcscc"),
    CONVENTIONS.constant("arm_aapcs_vfpcc"),
    CONVENTIONS.constant("spir_func"),
];

/// What becomes of a function whose equal stays. Unless it is interposable, its direct calls go to
/// that equal in every case. The order is from the least saved to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Action {
    /// It keeps its body.
    Keep,
    /// It keeps its name and its own address, and calls its equal.
    Thunk,
    /// It keeps its name, at the address of its equal.
    Alias,
    /// Its equal takes all its uses.
    Erase,
}

/// How one class is merged.
///
/// The body ends in an exact definition outside any comdat. The linker may swap any other for a
/// copy from another module, which may make promises that do not hold for the rest of the class,
/// or be a thunk that calls back.
pub(super) struct Plan {
    /// The function whose body stays.
    pub(super) donor: ValueId,
    /// Whether the donor becomes internal, which makes it exact.
    pub(super) internalises: bool,
    /// The donor's own action, if its body has to move to a new internal function.
    pub(super) moves_body: Option<Action>,
    pub(super) others: Vec<(ValueId, Action)>,
}

#[derive(Clone, Copy, Default)]
struct ComdatMembers {
    members: u32,
    has_local: bool,
}

/// How a function is used beside being called.
#[derive(Clone, Copy)]
enum Exposure {
    OnlyCalled,
    AddressTaken,
    /// Something needs this very symbol.
    Pinned,
}

/// What holds for one module.
pub(super) struct Rules {
    pub(super) module: ModuleId,
    pub(super) semantic_interposition: bool,
    has_aliases: bool,
    /// By comdat.
    groups: Vec<ComdatMembers>,
    /// Functions that assembly text names, or that named metadata marks, as kernels for example.
    known_by_name: Set<ValueId>,
}

impl Rules {
    pub(super) fn of(ir: &Ir, module: ModuleId) -> Self {
        let mut groups = vec![ComdatMembers::default(); ir.module(module).comdats.len()];
        for global in ir.globals(module, Kind::Variable).chain(ir.globals(module, Kind::Function)) {
            if let Some(comdat) = ir.comdat(global) {
                let group = &mut groups[comdat.0 as usize];
                group.members += 1;
                group.has_local |= ir.shape(global).binding.linkage.is_local();
            }
        }
        let parts = ir
            .named_metadata(module)
            .flat_map(|(_, nodes)| nodes)
            .flat_map(|node| ir.tuple_elements(node).flatten());
        let annotated = parts.filter_map(|part| match ir.metadata(part) {
            Metadata::Value(value) => Some(value),
            _ => None,
        });
        let mut known_by_name = assembly::named_globals(ir, module);
        known_by_name.extend(annotated);
        let triple = String::from_utf8_lossy(ir.string(ir.module(module).triple));
        Self {
            module,
            semantic_interposition: ir.has_semantic_interposition(module),
            has_aliases: target::is_elf(&triple),
            groups,
            known_by_name,
        }
    }

    /// Whether a definition may take part at all.
    pub(super) fn may_merge(&self, ir: &Ir, function: ValueId) -> bool {
        use AttributeKind::*;
        let shape = ir.shape(function);
        let attributes = ir.function_attributes(shape.attributes);
        let forbidding = [Naked, NoIpa, NoMerge, PresplitCoroutine, ReturnsTwice];
        // Code outside a comdat cannot name its local members, and a linker may compare its copies.
        let free_of_comdat = ir.comdat(function).is_none_or(|comdat| {
            let group = self.groups[comdat.0 as usize];
            ir.module(self.module).comdats[comdat.0 as usize].selection == Selection::Any
                && (group.members == 1 || !group.has_local)
        });
        free_of_comdat
            && shape.binding.linkage != Linkage::AvailableExternally
            && PLAIN_CONVENTIONS.contains(&shape.code.into())
            && !shape.flags.intersects(Flags::HAS_PREFIX | Flags::HAS_PROLOGUE)
            && !forbidding.into_iter().any(|kind| ir.has_attribute(attributes, kind))
            && !is_entry_point(ir, function)
            && !self.known_by_name.contains(&function)
            && ir.uses(function).all(|at| !needs_own_body(ir, at))
    }

    /// None if nothing is gained. The members are equal, of this size, and in the module's order.
    pub(super) fn plan(&self, ir: &Ir, members: &[ValueId], size: usize) -> Option<Plan> {
        let forwards = size > THUNK_SIZE && can_be_forwarded(ir, members[0]);
        let mut others: Vec<_> =
            members.iter().map(|&member| (member, self.action(ir, member, forwards))).collect();
        let is_exact = |function| {
            ir.shape(function).is_exact_definition(self.semantic_interposition)
                && ir.comdat(function).is_none()
        };
        let changes = |&(function, action): &(ValueId, Action)| {
            let interposable = ir.shape(function).is_interposable(self.semantic_interposition);
            action != Action::Keep
                || (!interposable && ir.uses(function).any(|at| ir.is_callee(at)))
        };
        // Of the exact definitions, the one that would save the least by giving way.
        let exact =
            (0..others.len()).filter(|&at| is_exact(others[at].0)).min_by_key(|&at| others[at].1);
        if let Some(at) = exact {
            let donor = others.remove(at).0;
            others.retain(changes);
            let plan = Plan { donor, internalises: false, moves_body: None, others };
            return Some(plan).filter(|plan| !plan.others.is_empty());
        }
        let count = |wanted: fn(Action) -> bool| {
            others.iter().filter(|&&(_, action)| wanted(action)).count()
        };
        let giving_way = count(|action| action != Action::Keep);
        let thunks = count(|action| action == Action::Thunk);
        if size * giving_way.saturating_sub(1) <= THUNK_SIZE * thunks {
            return None;
        }
        let at = (0..others.len()).rev().max_by_key(|&at| others[at].1)?;
        let (donor, action) = others.remove(at);
        others.retain(changes);
        let internalises = action == Action::Erase;
        Some(Plan { donor, internalises, moves_body: (!internalises).then_some(action), others })
    }

    fn action(&self, ir: &Ir, function: ValueId, forwards: bool) -> Action {
        let shape = ir.shape(function);
        let shares_address = match self.exposure(ir, function, &shape) {
            Exposure::Pinned => false,
            Exposure::AddressTaken => !shape.has_significant_address(),
            Exposure::OnlyCalled => {
                !shape.has_significant_address() || self.can_vanish(ir, function, &shape)
            }
        };
        if shares_address && self.can_vanish(ir, function, &shape) {
            Action::Erase
        } else if shares_address && self.can_become_alias(ir, function, &shape) {
            Action::Alias
        } else if forwards {
            Action::Thunk
        } else {
            Action::Keep
        }
    }

    /// The alias takes the uses of an interposable function, and metadata such as the call-graph
    /// profile and `!callees` must name functions.
    fn can_become_alias(&self, ir: &Ir, function: ValueId, shape: &Shape) -> bool {
        let is_needed_as_function =
            shape.is_interposable(self.semantic_interposition) && ir.is_named_by_metadata(function);
        self.has_aliases && ir.comdat(function).is_none() && !is_needed_as_function
    }

    /// Other modules count on a comdat having all its members.
    fn can_vanish(&self, ir: &Ir, function: ValueId, shape: &Shape) -> bool {
        shape.is_discardable()
            && !shape.is_interposable(self.semantic_interposition)
            && shape.binding.dll_storage == DllStorage::None
            && ir.comdat(function).is_none_or(|comdat| self.groups[comdat.0 as usize].members == 1)
    }

    fn exposure(&self, ir: &Ir, function: ValueId, shape: &Shape) -> Exposure {
        // An alias is in the comdat of what it names, and cannot name an interposable alias.
        let alias_may_move = |alias| {
            !ir.shape(alias).has_significant_address()
                && ir.comdat(function).is_none()
                && !shape.is_interposable(self.semantic_interposition)
        };
        let calls_assembly =
            |user| ir.call_site(user).is_some_and(|call| ir.kind(call.callee) == Kind::InlineAsm);
        let mut exposure = Exposure::OnlyCalled;
        let mut seen = Set::default();
        let mut stack = SmallVec::<[ValueId; 8]>::from_slice(&[function]);
        while let Some(value) = stack.pop() {
            for at in ir.uses(value).filter(|&at| !ir.is_callee(at)) {
                let pins = match ir.kind(at.user) {
                    Kind::Aggregate => {
                        stack.extend(seen.insert(at.user).then_some(at.user));
                        continue;
                    }
                    // A difference of addresses, say, may only link against this very symbol.
                    kind if kind.is_uniqued() => true,
                    Kind::Variable => ir.name(at.user).starts_with(b"llvm."),
                    Kind::Alias => !alias_may_move(at.user),
                    // A personality is known by its name.
                    Kind::Function | Kind::IFunc => true,
                    // Assembly may need the symbol, and an intrinsic a function and no alias.
                    _ => calls_assembly(at.user) || ir.called_intrinsic(at.user).is_some(),
                };
                if pins {
                    return Exposure::Pinned;
                }
                exposure = Exposure::AddressTaken;
            }
        }
        exposure
    }
}

/// Whether this use of a function reaches into its blocks or its frame.
fn needs_own_body(ir: &Ir, at: Use) -> bool {
    let intrinsic = ir.called_intrinsic(at.user).unwrap_or_default();
    ir.kind(at.user) == Kind::BlockAddress || matches!(intrinsic, b"localrecover" | b"eh.recoverfp")
}

/// Whether a plain call can pass on all that the function is given, and change nothing else.
/// `flatten` would have that call inlined again, and `nooutline` keeps code in its own function.
fn can_be_forwarded(ir: &Ir, function: ValueId) -> bool {
    use AttributeKind::*;
    let shape = ir.shape(function);
    let hindering = [InAlloca, Preallocated, SwiftAsync, Convergent, StrictFP, Flatten, NoOutline];
    let hinders = |&set| hindering.into_iter().any(|kind| ir.has_attribute(set, kind));
    let needs_tail_call = |block| {
        let before_end = ir.terminator(block).and_then(|end| ir.previous(end));
        before_end.is_some_and(|call| {
            ir.kind(call) == Kind::Call && ir.shape(call).flags.contains(Flags::MUST_TAIL)
        })
    };
    ir.signature(shape.element).is_some_and(|signature| !signature.variadic)
        && !ir.attribute_sets(shape.attributes).iter().any(hinders)
        && !ir.blocks(function).any(needs_tail_call)
}
