//! Typed views of instructions and globals, so that a pass names an operand by its role.

use super::{Ir, Metadata};
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{
    AttributeSetId, Flags, Kind, Linkage, MetadataId, ModuleId, Opcode, Predicate, Shape, StrId,
    TypeId, Use, ValueId,
};

/// A `getelementptr`: an instruction or a constant expression.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gep {
    id: ValueId,
    pub(crate) base: ValueId,
    pub(crate) shape: Shape,
}

impl Gep {
    pub(crate) fn indices<'a>(&self, ir: &'a Ir) -> impl Iterator<Item = ValueId> + use<'a> {
        ir.operands(self.id).skip(1)
    }
}

/// An `icmp`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    pub(crate) predicate: Predicate,
    pub(crate) left: ValueId,
    pub(crate) right: ValueId,
}

/// A `load`, a `store`, an `atomicrmw` or a `cmpxchg`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryAccess {
    pub(crate) address: ValueId,
    /// What is written, or combined with what is there.
    pub(crate) stored: Option<ValueId>,
    /// The type of the memory.
    pub(crate) ty: TypeId,
}

impl Ir {
    /// What a cast, a `freeze` or a `resume` takes, an aggregate that is taken apart or added to,
    /// or what a branch or a `switch` decides by.
    pub(crate) fn subject(&self, id: ValueId) -> ValueId {
        self.operand(id, 0)
    }

    pub(crate) fn integer_comparison(&self, id: ValueId) -> Option<Comparison> {
        let code = (self.opcode(id) == Opcode::ICmp).then(|| self.shape(id).code)?;
        let predicate = Predicate::from_code(Opcode::ICmp, code)?;
        Some(Comparison { predicate, left: self.operand(id, 0), right: self.operand(id, 1) })
    }

    pub(crate) fn memory_access(&self, id: ValueId) -> Option<MemoryAccess> {
        let (address, stored) = match self.kind(id) {
            Kind::Load => (0, None),
            Kind::Store => (1, Some(0)),
            Kind::AtomicRmw => (0, Some(1)),
            Kind::CmpXchg => (0, Some(2)),
            _ => return None,
        };
        let stored = stored.map(|index| self.operand(id, index));
        let ty = self.type_of(stored.unwrap_or(id));
        Some(MemoryAccess { address: self.operand(id, address), stored, ty })
    }

    /// A `select`'s condition, and its values if that is true and if it is false.
    pub(crate) fn select(&self, id: ValueId) -> Option<[ValueId; 3]> {
        (self.kind(id) == Kind::Select).then(|| [0, 1, 2].map(|index| self.operand(id, index)))
    }

    /// A `phi`'s values, each with the block that it comes from.
    pub(crate) fn phi_entries(
        &self,
        phi: ValueId,
    ) -> impl Iterator<Item = (ValueId, ValueId)> + '_ {
        self.operands(phi).step_by(2).zip(self.operands(phi).skip(1).step_by(2))
    }

    /// The values of a `switch`'s cases. They go with its successors after the first.
    pub(crate) fn switch_cases(&self, switch: ValueId) -> impl Iterator<Item = ValueId> + '_ {
        self.operands(switch).skip(2).step_by(2)
    }

    /// What an instruction calls, if it is a call.
    pub(crate) fn callee(&self, instruction: ValueId) -> Option<ValueId> {
        self.kind(instruction).is_call().then(|| self.operand(instruction, 0))
    }

    pub(crate) fn gep(&self, id: ValueId) -> Option<Gep> {
        (self.opcode(id) == Opcode::GetElementPtr).then(|| Gep {
            id,
            base: self.operand(id, 0),
            shape: self.shape(id),
        })
    }

    /// Whether the operand is what a call calls.
    pub(crate) fn is_callee(&self, operand: Use) -> bool {
        operand.index == 0 && self.kind(operand.user).is_call()
    }

    /// The name of the intrinsic that an instruction calls, after `llvm.`.
    pub(crate) fn called_intrinsic(&self, instruction: ValueId) -> Option<&[u8]> {
        let callee = self.callee(instruction)?;
        if self.kind(callee) != Kind::Function {
            return None;
        }
        self.name(callee).strip_prefix(b"llvm.")
    }

    /// The text of a value of the kind [`Kind::InlineAsm`].
    pub(crate) fn assembly_text(&self, assembly: ValueId) -> &[u8] {
        self.string(StrId(self.list(self.shape(assembly).list)[0]))
    }

    pub(crate) fn is_named_by_metadata(&self, value: ValueId) -> bool {
        self.named_by_metadata.contains(value.index())
    }

    pub(crate) fn has_attribute(&self, set: AttributeSetId, kind: AttributeKind) -> bool {
        self.find_attribute(set, kind).is_some()
    }

    /// The elements of a tuple; nothing for any other metadata.
    pub(crate) fn tuple_elements(
        &self,
        id: MetadataId,
    ) -> impl Iterator<Item = Option<MetadataId>> + use<> {
        let mut words = Vec::new();
        if !matches!(self.node_words(id, &mut words), Metadata::Node { kind: NodeKind::Tuple, .. })
        {
            words.clear();
        }
        words.into_iter().map(MetadataId::from_raw)
    }

    /// Whether the module asks that the dynamic linker may override its exported definitions.
    pub(crate) fn has_semantic_interposition(&self, module: ModuleId) -> bool {
        self.has_module_flag(module, b"SemanticInterposition")
    }

    /// Whether the module has a flag of this name that is not 0.
    pub(crate) fn has_module_flag(&self, module: ModuleId, name: &[u8]) -> bool {
        let is_set = |flag| {
            let mut parts =
                self.tuple_elements(flag).skip(1).flatten().map(|part| self.metadata(part));
            matches!(parts.next(), Some(Metadata::String(key)) if self.string(key) == name)
                && !matches!(parts.next(), Some(Metadata::Value(value)) if self.is_null(value))
        };
        self.named_metadata(module)
            .any(|(name, mut flags)| self.string(name) == b"llvm.module.flags" && flags.any(is_set))
    }
}

impl Shape {
    /// Whether a global's definition may give way to one that does something else. The argument is
    /// the module's [`Ir::has_semantic_interposition`].
    pub(crate) fn is_interposable(&self, semantic_interposition: bool) -> bool {
        let linkage = self.binding.linkage;
        matches!(linkage, Linkage::LinkOnce | Linkage::Weak | Linkage::ExternWeak | Linkage::Common)
            || (semantic_interposition && !self.flags.contains(Flags::DSO_LOCAL))
    }

    /// Whether a global's definition is the very one that will run. An `_odr` one is not: it may
    /// give way to the same source, optimised otherwise.
    pub(crate) fn is_exact_definition(&self, semantic_interposition: bool) -> bool {
        (self.binding.linkage.is_local() || self.binding.linkage == Linkage::External)
            && !self.is_interposable(semantic_interposition)
    }

    /// Whether a global may be dropped once its module has no use for it.
    pub(crate) fn is_discardable(&self) -> bool {
        let linkage = self.binding.linkage;
        linkage.is_local()
            || matches!(
                linkage,
                Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally
            )
    }

    /// Whether a program may rely on a global's address being unlike any other.
    pub(crate) fn has_significant_address(&self) -> bool {
        let unnamed_here = self.flags.contains(Flags::LOCAL_UNNAMED_ADDR);
        !(self.flags.contains(Flags::UNNAMED_ADDR)
            || (unnamed_here && self.binding.linkage.is_local()))
    }
}
