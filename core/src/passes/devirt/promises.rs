//! What attributes promise about a call whose body is not followed.

use smallvec::SmallVec;

use super::program::Program;
use crate::ir::{Attribute, CallSite, Ir};
use crate::vocabulary::schema::attribute::{
    AttributeKind, CAPTURE_COMPONENTS, MEMORY_ACCESSES, MEMORY_LOCATIONS,
};
use crate::vocabulary::{AttributeListId, AttributeSetId, ValueId};

/// What a call may do with one argument.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passing {
    pub(super) captures: bool,
    pub(super) reads: bool,
    pub(super) writes: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Promises {
    pub(super) arguments: SmallVec<[Passing; 5]>,
    /// Whether it, or a thread that it waits for, may write to memory that its arguments do not
    /// point to.
    pub(super) writes_elsewhere: bool,
    pub(super) unwinds: bool,
    /// Whether the result is a new allocation.
    pub(super) allocates: bool,
    pub(super) non_null: bool,
    /// The argument that is also the result.
    pub(super) returned: Option<usize>,
}

/// The same place in the attributes of a call and of its callee. Either one's promise counts.
struct Sets<'a>(&'a Ir, [AttributeSetId; 2]);

impl Sets<'_> {
    fn has(&self, kind: AttributeKind) -> bool {
        self.1.iter().any(|&set| self.0.has_attribute(set, kind))
    }

    /// The bits that every attribute of this kind allows.
    fn allowed(&self, kind: AttributeKind) -> u64 {
        self.1.iter().fold(u64::MAX, |allowed, &set| match self.0.find_attribute(set, kind) {
            Some(Attribute::Integer(_, bits)) => allowed & bits,
            _ => allowed,
        })
    }

    fn forbids_writing(&self) -> bool {
        self.has(AttributeKind::ReadNone) || self.has(AttributeKind::ReadOnly)
    }
}

/// Operand bundles may do more than the callee's attributes say, and a call with one may not be
/// allowed to be direct. Only the one that names an exception's pad is known to be harmless.
pub(super) fn has_meaningful_bundle(ir: &Ir, call: &CallSite) -> bool {
    ir.bundles(&call.shape).any(|(tag, _)| ir.string(tag) != b"funclet")
}

impl Promises {
    /// `callee` is the function that is called, if that is known. Its attributes count only if the
    /// call fits it, and cannot reach another function in its place.
    pub(super) fn of(program: &Program<'_>, call: &CallSite, callee: Option<ValueId>) -> Self {
        use AttributeKind::*;
        let ir = program.ir;
        let fitting = callee.filter(|&callee| {
            program.fits(call, callee) && !program.linking.may_be_another(call.callee, callee)
        });
        let lists = match has_meaningful_bundle(ir, call) {
            true => [AttributeListId::EMPTY; 2],
            false => [
                call.shape.attributes,
                fitting.map(|it| ir.shape(it).attributes).unwrap_or_default(),
            ],
        };
        let function = Sets(ir, lists.map(|list| ir.function_attributes(list)));
        let result = Sets(ir, lists.map(|list| ir.result_attributes(list)));
        let parameter = |index| Sets(ir, lists.map(|list| ir.parameter_attributes(list, index)));

        let write = u64::from(MEMORY_ACCESSES.constant("write"));
        let write_to = |location| write << MEMORY_LOCATIONS.constant(location);
        let writes = match function.forbids_writing() {
            true => 0,
            false => function.allowed(Memory) & (write * 0x5555_5555_5555_5555),
        };
        let confined = [ArgMemOnly, InaccessibleMemOnly, InaccessibleMemOrArgMemOnly];
        let may_write_elsewhere = writes & !(write_to("argmem") | write_to("inaccessiblemem")) != 0
            && !confined.into_iter().any(|kind| function.has(kind));
        let provenance = u64::from(CAPTURE_COMPONENTS.constant("provenance"));
        let passing = |index| {
            let sets = parameter(index);
            let is_copied = sets.has(ByVal);
            let kept = sets.allowed(Captures) & (provenance << 4 | provenance);
            Passing {
                captures: !is_copied && !sets.has(NoCapture) && kept != 0,
                reads: is_copied || !(sets.has(ReadNone) || sets.has(WriteOnly)),
                writes: !is_copied && !sets.forbids_writing() && writes & write_to("argmem") != 0,
            }
        };
        let indices = 0..call.argument_count as usize;
        Self {
            arguments: indices.clone().map(passing).collect(),
            writes_elsewhere: may_write_elsewhere
                || program.synchronises(callee.unwrap_or(call.callee)),
            unwinds: !function.has(NoUnwind),
            allocates: result.has(NoAlias),
            non_null: result.has(NonNull),
            returned: indices.into_iter().find(|&index| parameter(index).has(Returned)),
        }
    }
}
