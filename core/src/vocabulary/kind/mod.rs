//! The kinds of value, declared once.
//!
//! A new kind is one row here and one entry in `behaviour.rs`. A row's comment gives the operands
//! in their order, and what the fields mean.

#[macro_use]
mod declare;
mod behaviour;
mod contract;
mod place;

pub(crate) use contract::{Behaviour, Container, Fields, OperandChange, Successors, Words};
pub(crate) use place::{Family, Link};

use std::hint::select_unpredictable;

use crate::vocabulary::{Access, AttributeListId, Binding, Flags, ListId, Shape, TypeId};

kinds! { $
    /// `undef`
    Undef "undef" Plain {}
    /// `poison`
    Poison "poison" Plain {}
    /// `null`, `zeroinitializer` or `none`, by its type. A scalar zero is a number instead.
    Null "null" Plain {}
    /// An integer, or a constant of a byte type, of at most 64 bits, zero-extended.
    Integer "integer" Plain { payload: u64 }
    /// A wider one; the payload names a list of words, the lowest first.
    WideInteger "wide-integer" Plain { payload: u64 }
    /// A floating-point number of at most 64 bits.
    Float "float" Plain { payload: u64 }
    /// A wider floating-point number; the payload names a list of words, the lowest first.
    WideFloat "wide-float" Plain { payload: u64 }
    /// An array or vector of plain numbers; the payload names their little-endian bytes.
    Data "data" Plain { payload: u64 }

    /// Any other array, struct or vector: `[element...]`.
    Aggregate "aggregate" Uniqued {}
    /// A constant expression, with the operands of the instruction of its opcode. `list` is a
    /// `getelementptr`'s `inrange`: two signed 64-bit bounds, each as its low and its high word.
    Expression "expression" Uniqued { flags: Flags, element: TypeId, list: ListId }
    /// `blockaddress`: `[function, block]`.
    BlockAddress "blockaddress" Uniqued {}
    /// `dso_local_equivalent`: `[global]`.
    DsoLocalEquivalent "dso-local-equivalent" Uniqued {}
    /// `no_cfi`: `[global]`.
    NoCfi "no-cfi" Uniqued {}
    /// `ptrauth`: `[pointer, key, discriminator, address discriminator, deactivation symbol]`.
    PtrAuth "ptrauth" Uniqued {}
    /// Inline assembly of signature `element`; `list` is its text and its constraints, as strings.
    InlineAsm "inline-asm" Uniqued { flags: Flags, element: TypeId, list: ListId }
    /// Metadata used as a value; the payload names it.
    MetadataValue "metadata-value" Uniqued { payload: u64 }

    /// A global variable: `[initializer?]`. `list` is its section, partition and code model, and
    /// its attributes are the function set of `attributes`.
    Variable "variable" Global {
        flags: Flags, access: Access, binding: Binding, element: TypeId,
        attributes: AttributeListId, list: ListId
    }
    /// A function: `[personality?, prefix?, prologue?]`, as its flags say. `list` is its section,
    /// partition, garbage collector and preferred alignment.
    Function "function" Function {
        flags: Flags, access: Access, binding: Binding, element: TypeId,
        attributes: AttributeListId, list: ListId
    }
    /// An alias: `[aliasee]`. `list` is its partition.
    Alias "alias" Global { flags: Flags, binding: Binding, element: TypeId, list: ListId }
    /// An indirect function: `[resolver]`. `list` is its partition.
    IFunc "ifunc" Global { flags: Flags, binding: Binding, element: TypeId, list: ListId }

    /// A function's argument.
    Argument "argument" Argument {}
    /// A basic block.
    Block "block" Block {}
    /// Stands for a value that a reader has not met yet. None is left after a load.
    Placeholder "placeholder" Placeholder {}

    /// `ret`: `[value?]`.
    Return "ret" Instruction {}
    /// `br`: `[destination]` or `[condition, if true, if false]`.
    Branch "br" Instruction {}
    /// `switch`: `[value, default, (case, destination)...]`.
    Switch "switch" Instruction {}
    /// `indirectbr`: `[address, destination...]`.
    IndirectBranch "indirectbr" Instruction {}
    /// `invoke`: the operands of a call, then `[normal, unwind]`.
    Invoke "invoke" Instruction {
        flags: Flags, element: TypeId, attributes: AttributeListId, list: ListId
    }
    /// `resume`: `[exception]`.
    Resume "resume" Instruction {}
    /// `unreachable`
    Unreachable "unreachable" Instruction {}
    /// `cleanupret`: `[pad, unwind?]`.
    CleanupReturn "cleanupret" Instruction {}
    /// `catchret`: `[pad, destination]`.
    CatchReturn "catchret" Instruction {}
    /// `catchswitch`: `[parent pad, unwind?, handler...]`, as its flags say.
    CatchSwitch "catchswitch" Instruction { flags: Flags }
    /// `callbr`: the operands of a call, then `count` destinations, the default one first.
    CallBranch "callbr" Instruction {
        flags: Flags, element: TypeId, attributes: AttributeListId, list: ListId, count: u32
    }

    /// `fneg`: `[value]`.
    Unary "unary" Instruction { flags: Flags }
    /// Arithmetic and logic: `[left, right]`.
    Binary "binary" Instruction { flags: Flags }
    /// A conversion to `ty`: `[value]`.
    Cast "cast" Instruction { flags: Flags }
    /// `icmp` or `fcmp`: `[left, right]`.
    Compare "compare" Instruction { flags: Flags }
    /// `select`: `[condition, if true, if false]`.
    Select "select" Instruction { flags: Flags }
    /// `freeze`: `[value]`.
    Freeze "freeze" Instruction {}
    /// `phi`: `[(value, block)...]`.
    Phi "phi" Instruction { flags: Flags }
    /// `call`: `[callee, argument..., bundle operand...]`. `list` is each operand bundle's tag, as
    /// a string, and its number of operands.
    Call "call" Instruction {
        flags: Flags, element: TypeId, attributes: AttributeListId, list: ListId
    }
    /// `va_arg`: `[list]`.
    VaArg "va_arg" Instruction {}
    /// `alloca`: `[count]`.
    Alloca "alloca" Instruction { flags: Flags, access: Access, element: TypeId }
    /// `load`: `[pointer]`.
    Load "load" Instruction { flags: Flags, access: Access }
    /// `store`: `[value, pointer]`.
    Store "store" Instruction { flags: Flags, access: Access }
    /// `getelementptr`: `[pointer, index...]`.
    GetElementPtr "getelementptr" Instruction { flags: Flags, element: TypeId }
    /// `fence`
    Fence "fence" Instruction { access: Access }
    /// `cmpxchg`: `[pointer, expected, new]`.
    CmpXchg "cmpxchg" Instruction { flags: Flags, access: Access }
    /// `atomicrmw`: `[pointer, value]`.
    AtomicRmw "atomicrmw" Instruction { flags: Flags, access: Access }
    /// `extractelement`: `[vector, index]`.
    ExtractElement "extractelement" Instruction {}
    /// `insertelement`: `[vector, element, index]`.
    InsertElement "insertelement" Instruction {}
    /// `shufflevector`: `[left, right, mask]`.
    ShuffleVector "shufflevector" Instruction {}
    /// `extractvalue`: `[aggregate]`. `list` is the indices.
    ExtractValue "extractvalue" Instruction { list: ListId }
    /// `insertvalue`: `[aggregate, element]`. `list` is the indices.
    InsertValue "insertvalue" Instruction { list: ListId }
    /// `landingpad`: `[clause...]`. A clause of array type is a filter, any other a catch.
    LandingPad "landingpad" Instruction { flags: Flags }
    /// `catchpad` or `cleanuppad`: `[parent pad, argument...]`.
    Pad "pad" Instruction {}
}

// The rows are ordered so that each of these is a range check.
impl Kind {
    /// Whether it is constant data, which keeps no use list.
    #[inline]
    pub fn is_plain(self) -> bool {
        self <= Self::Data
    }

    /// Whether equal values of this kind are one value.
    #[inline]
    pub fn is_uniqued(self) -> bool {
        self <= Self::MetadataValue
    }

    /// Whether it is a variable, a function, an alias or an indirect function.
    #[inline]
    pub fn is_global(self) -> bool {
        (Self::Variable..=Self::IFunc).contains(&self)
    }

    /// Whether it may be an operand of a constant. Globals may.
    #[inline]
    pub fn is_constant(self) -> bool {
        self <= Self::PtrAuth || self.is_global()
    }

    /// Whether it is an instruction.
    #[inline]
    pub fn is_instruction(self) -> bool {
        self >= Self::Return
    }

    /// Whether it is an instruction that ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        (Self::Return..=Self::CallBranch).contains(&self)
    }

    /// Whether it is a `call`, an `invoke` or a `callbr`.
    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBranch)
    }

    /// Whether it sits in a list, and may have a name.
    #[inline]
    pub(crate) fn is_placed(self) -> bool {
        !self.is_uniqued() && self != Self::Placeholder
    }

    /// Whether its shape has a payload.
    #[inline]
    pub(crate) fn has_payload(self) -> bool {
        (Self::Integer..=Self::Data).contains(&self) || self == Self::MetadataValue
    }
}

/// Declares `Shape::trimmed` over the fields that a kind may or may not keep.
macro_rules! trim {
    ($($field:ident)*) => {
        #[allow(non_camel_case_types, reason = "named after the fields")]
        enum Optional { $($field),* }

        impl Shape {
            /// The shape with the fields that its kind does not keep at their defaults. It goes by
            /// a table, since a `match` on the kind would be mispredicted for most instructions.
            #[inline(always)]
            pub(crate) fn trimmed(&self) -> Self {
                let kept = Kind::KEPT[self.kind as usize];
                let blank = Self::of(self.kind, self.ty);
                let keeps = |field: Optional| kept >> field as u16 & 1 == 1;
                $(
                    let is_kept = keeps(Optional::$field);
                    let $field = select_unpredictable(is_kept, self.$field, blank.$field);
                )*
                Self { $($field,)* ..*self }
            }
        }
    };
}
trim!(flags access binding element attributes list count payload);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_range_checks_agree_with_the_rows() {
        for &kind in Kind::ALL {
            let family = kind.family();
            assert_eq!(kind.is_plain(), family == Family::Plain);
            assert_eq!(kind.is_uniqued(), matches!(family, Family::Plain | Family::Uniqued));
            assert_eq!(kind.is_global(), matches!(family, Family::Global | Family::Function));
            assert_eq!(kind.is_instruction(), family == Family::Instruction);
            let payload = for_kind!(kind, K => K::FIELDS.iter().any(|field| field.0 == "payload"));
            assert_eq!(kind.has_payload(), payload);
        }
    }

    #[test]
    fn a_link_has_one_position_in_every_family_that_has_it() {
        for kind in Kind::ALL {
            for (at, link) in kind.family().links().iter().enumerate() {
                assert_eq!(link.position(), at, "{link:?} of {kind:?}");
            }
        }
    }
}
