//! A function as a row of words. Two functions with equal keys do the same, once `reconcile` has
//! weakened the promises that the key leaves out; the order of keys is the total order of
//! functions.
//!
//! Keys hold ids, so their order differs between layouts. Only their equality decides anything.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::attachments::{Role, SCOPE_DECLARATION};
use super::likeness::Likeness;
use super::walk::Walk;
use crate::ir::Ir;
use crate::ir::data_layout::DataLayout;
use crate::ir::views::Gep;
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{Flags, Kind, MetadataId, Shape, ValueId, narrow};

/// Intrinsics whose result or effect depends on which function, or which frame, they are in.
const BOUND_TO_THE_FRAME: &[&[u8]] = &[
    b"addressofreturnaddress",
    b"coro.",
    b"eh.dwarf.cfa",
    b"eh.return",
    b"eh.sjlj.",
    b"eh.unwind.init",
    b"experimental.deoptimize",
    b"experimental.patchpoint",
    b"experimental.stackmap",
    b"frameaddress",
    b"localaddress",
    b"localescape",
    b"read_register",
    b"read_volatile_register",
    b"returnaddress",
    b"sponentry",
    b"stackaddress",
    b"swift.async.context.addr",
    b"write_register",
];

/// What a word stands for, in its high half, wherever more than one thing may follow.
#[derive(Clone, Copy)]
enum Tag {
    Local,
    Unreachable,
    Constant,
    ConstantAddress,
    Metadata,
    OwnFunction,
    Operands,
    Terms,
    Attachments,
}

/// Makes the keys of one module's functions.
#[derive(Default)]
pub(super) struct Keys {
    /// None if addresses are compared by type.
    pub(super) offsets: Option<DataLayout>,
    semantic_interposition: bool,
    pub(super) likeness: Likeness,
    pub(super) walk: Walk,
    words: Vec<u64>,
}

impl Keys {
    pub(super) fn enter_module(
        &mut self,
        offsets: Option<DataLayout>,
        semantic_interposition: bool,
    ) {
        self.offsets = offsets;
        self.semantic_interposition = semantic_interposition;
    }

    /// None if the body holds something that forbids a merge.
    pub(super) fn key(&mut self, ir: &Ir, function: ValueId) -> Option<&[u64]> {
        self.words.clear();
        let size = self.walk.through(ir, function).len();
        let shape = ir.shape(function);
        let attributes = self.likeness.of_attributes(ir, shape.attributes);
        // The very same type, since a call names it. The list is the section and the like.
        self.pair(narrow(size), shape.element.0);
        self.pair(shape.ty.0, shape.code.into());
        self.pair(attributes, shape.list.0);
        self.pair(0, ValueId::raw_or_zero(ir.function_parts(function).personality));
        self.attachments(ir, function);
        // A call of an interposable function from its own body may reach another body.
        let own = (!shape.is_interposable(self.semantic_interposition)).then_some(function);
        for at in 0..size {
            self.instruction(ir, self.walk.instructions()[at], own)?;
        }
        Some(&self.words)
    }

    fn instruction(&mut self, ir: &Ir, instruction: ValueId, own: Option<ValueId>) -> Option<()> {
        let shape = ir.shape(instruction);
        let [operation, _, _, access, ..] = shape.words();
        let ty = self.likeness.of_type(ir, shape.ty);
        self.pair(operation, ty);
        if shape.kind == Kind::GetElementPtr {
            self.gep(ir, &ir.gep(instruction)?);
        } else {
            let element = self.likeness.of_type(ir, shape.element);
            self.pair(shape.flags.bits(), access);
            self.pair(element, shape.list.0);
            let mut operands = ir.operands(instruction);
            self.tagged(Tag::Operands, narrow(operands.len()));
            if shape.kind.is_call() {
                self.callee(ir, &shape, operands.next()?, own)?;
                match ir.called_intrinsic(instruction) {
                    Some(SCOPE_DECLARATION) => drop(operands.next()),
                    Some(name)
                        if BOUND_TO_THE_FRAME.iter().any(|bound| name.starts_with(bound)) =>
                    {
                        return None;
                    }
                    _ => {}
                }
            }
            operands.for_each(|operand| self.operand(ir, operand));
        }
        self.attachments(ir, instruction);
        Some(())
    }

    /// Only as a callee is a function's own name like another's own name: addresses may be
    /// compared.
    fn callee(
        &mut self,
        ir: &Ir,
        call: &Shape,
        callee: ValueId,
        own: Option<ValueId>,
    ) -> Option<()> {
        let attributes = self.likeness.of_attributes(ir, call.attributes);
        self.pair(attributes, call.count);
        if Some(callee) == own {
            self.tagged(Tag::OwnFunction, 0);
        } else {
            self.operand(ir, callee);
        }
        let site = ir.function_attributes(call.attributes);
        (!ir.has_attribute(site, AttributeKind::NoMerge)
            && !ir.has_attribute(site, AttributeKind::NoRecurse))
        .then_some(())
    }

    /// The flags are left to `reconcile`.
    fn gep(&mut self, ir: &Ir, gep: &Gep) {
        self.operand(ir, gep.base);
        if let Some(mut address) = self.offsets.as_ref().and_then(|layout| layout.address(ir, gep))
        {
            self.tagged(Tag::Terms, narrow(address.terms.len()));
            self.words.push(address.offset as u64);
            address.terms.sort_by_key(|term| Reverse(term.stride));
            for term in address.terms {
                self.words.push(term.stride);
                self.operand(ir, term.index);
            }
        } else {
            let element = self.likeness.of_type(ir, gep.shape.element);
            self.tagged(Tag::Operands, narrow(gep.indices(ir).count()));
            self.pair(0, element);
            gep.indices(ir).for_each(|index| self.operand(ir, index));
        }
    }

    #[inline]
    fn operand(&mut self, ir: &Ir, value: ValueId) {
        if let Some(number) = self.walk.number(value) {
            return self.tagged(Tag::Local, number);
        }
        match ir.kind(value) {
            Kind::Expression if self.constant_address(ir, value).is_some() => {}
            // The value's id may be given out again when what it names is replaced; the node's is
            // not.
            Kind::MetadataValue => {
                self.tagged(Tag::Metadata, MetadataId::raw_or_zero(ir.metadata_of(value)))
            }
            // Only a `phi` can name it, for an edge that is never taken.
            kind if kind == Kind::Block || kind.is_instruction() => {
                self.tagged(Tag::Unreachable, 0)
            }
            _ => self.tagged(Tag::Constant, value.raw()),
        }
    }

    /// A constant's flags cannot be weakened in place, so they must be equal and mean the same.
    fn constant_address(&mut self, ir: &Ir, constant: ValueId) -> Option<()> {
        let gep = ir.gep(constant)?;
        let address = self.offsets.as_ref()?.address(ir, &gep)?;
        let offset = address.constant()?;
        let flags = gep.shape.flags;
        let unsigned_trouble = offset < 0 && flags.contains(Flags::NO_UNSIGNED_WRAP);
        (flags.is_empty() || (address.steady && !unsigned_trouble)).then(|| {
            self.tagged(Tag::ConstantAddress, gep.base.raw());
            self.pair(gep.shape.ty.0, flags.bits());
            self.pair(0, gep.shape.list.0);
            self.words.push(offset as u64);
        })
    }

    fn attachments(&mut self, ir: &Ir, value: ValueId) {
        let mut entries = SmallVec::<[(u32, u32); 8]>::new();
        for attachment in ir.attachments(value) {
            match Role::of(ir, &attachment) {
                Role::Meaning => entries.push((attachment.kind.0, attachment.node.raw())),
                Role::Loop => {
                    let properties = self.likeness.of_loop(ir, attachment.node);
                    entries.extend(properties.map(|number| (attachment.kind.0, number)));
                }
                Role::Remark | Role::TypeAliasing | Role::ScopedAliasing => {}
            }
        }
        entries.sort_by_key(|&(kind, _)| kind);
        self.tagged(Tag::Attachments, narrow(entries.len()));
        entries.into_iter().for_each(|(kind, node)| self.pair(kind, node));
    }

    #[inline]
    fn tagged(&mut self, tag: Tag, low: u32) {
        self.pair(tag as u32, low);
    }

    #[inline]
    fn pair(&mut self, high: u32, low: u32) {
        self.words.push(u64::from(high) << 32 | u64::from(low));
    }
}
