//! How a list came by its block, as the library's functions in the block's stack tell.

use irweigh_subject::census::Filling;

use crate::generics::without_generics;
use crate::program::{Call, Program};
use crate::types::{TypeId, Types};

/// The first row that has a function of the stack decides. Any other capacity was asked for.
const BY_FUNCTION: [(Filling, &[&str]); 7] = [
    (Filling::Reuse, &["from_iter_in_place"]),
    (Filling::Shrink, &["shrink", "shrink_to", "shrink_to_fit", "shrink_unchecked"]),
    (Filling::Push, &["grow_one", "insert", "push", "push_mut", "reserve_one_unchecked"]),
    (Filling::Exact, &["grow_exact", "reserve_exact", "try_reserve_exact"]),
    (Filling::Extend, &["do_reserve_and_handle", "grow_amortized", "reserve", "try_reserve"]),
    (Filling::Collect, &["collect", "from_iter"]),
    (Filling::Clone, &["clone", "to_owned", "to_string", "to_vec"]),
];
/// These are so small that an optimiser inlines them, and does not merge them with another type's.
const WRAPPERS: [&str; 6] = ["collect", "from_elem", "into_vec", "push", "to_vec", "with_capacity"];

/// What the calls between the allocator and the program's own code say.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    filled_by: Option<Filling>,
    /// What the block was allocated to hold, if it is a vector's.
    allocated_for: Option<TypeId>,
    /// Whether the function that names that type may stand in for one of another type of its size.
    may_be_merged: bool,
    /// The element of the vector that `collect` has consumed.
    collected_from: Option<TypeId>,
}

impl Origin {
    /// The calls are from the inside out.
    pub(crate) fn new(
        calls: &[Call],
        allocated_for: Option<TypeId>,
        program: &mut Program,
    ) -> Self {
        let Some(outermost) = calls.last() else { return Self::default() };
        let names: Vec<String> = calls.iter().map(own_name).collect();
        let is_called = |functions: &[&str]| names.iter().any(|name| functions.contains(&&**name));
        let row = BY_FUNCTION.iter().find(|(_, functions)| is_called(functions));
        let collect = calls.iter().find(|call| call.function.contains("::in_place_collect::"));
        let iterator = collect.and_then(|call| program.type_argument(call, "I"));
        Self {
            filled_by: Some(row.map_or(Filling::Exact, |(filling, _)| *filling)),
            allocated_for,
            may_be_merged: !outermost.is_inlined && !WRAPPERS.contains(&&*own_name(outermost)),
            collected_from: iterator
                .and_then(|iterator| consumed_element(&program.types, iterator)),
        }
    }

    /// How a list of these elements was filled, and the element of the vector that it came from.
    pub(crate) fn of_list(
        self,
        element: TypeId,
        types: &Types,
    ) -> (Option<Filling>, Option<TypeId>) {
        let element = &types[element];
        let is_source = |&source: &TypeId| {
            let source = &types[source];
            let is_larger = source.size > element.size;
            let is_as_large = source.size == element.size && !self.may_be_merged;
            source.name != element.name
                && source.align == element.align
                && (is_larger || is_as_large)
        };
        match (self.filled_by, self.collected_from, self.allocated_for.filter(is_source)) {
            (Some(Filling::Reuse), None, _) => (None, None),
            (Some(Filling::Reuse), source, _) | (_, _, source @ Some(_)) => {
                (Some(Filling::Reuse), source)
            }
            (filled_by, source, None) => (filled_by, source),
        }
    }
}

fn own_name(call: &Call) -> String {
    let path = without_generics(&call.function);
    path.rsplit("::").find(|name| !name.is_empty()).unwrap_or_default().to_owned()
}

/// The element of the `vec::IntoIter` at the start of a chain of adapters.
fn consumed_element(types: &Types, iterator: TypeId) -> Option<TypeId> {
    let (_, first) = types[iterator].parameters.first()?;
    match types[iterator].path() {
        "alloc::vec::into_iter::IntoIter" => Some(*first),
        _ => consumed_element(types, *first),
    }
}
