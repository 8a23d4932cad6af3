//! Each kind's own methods.

use super::Kind;
use super::contract::{Behaviour, Container, OperandChange, Successors};
use super::fields::*;

const NONE: Successors = Successors { first: 0, step: 1, count: 0 };

/// The last `count` operands.
#[inline]
fn last(count: u32, operands: u32) -> Successors {
    Successors { first: operands - count, step: 1, count }
}

impl Container {
    #[inline]
    pub(crate) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Block => Self::Function,
            _ if kind.is_instruction() => Self::Block,
            _ => Self::Neither,
        }
    }
}

macro_rules! behave {
    ($(
        $($kind:ident)+: $change:ident, |$this:pat_param, $operands:pat_param| $successors:expr;
    )*) => {$($(
        impl Behaviour for $kind {
            #[inline]
            fn successors(&self, $operands: u32) -> Successors {
                let $this = self;
                $successors
            }

            #[inline]
            fn operand_change(&self) -> OperandChange {
                OperandChange::$change
            }

            #[inline]
            fn container(&self) -> Container {
                Container::of(Kind::$kind)
            }
        }
    )+)*};
}

behave! {
    Undef Poison Null Integer WideInteger Float WideFloat Data: Reunique, |_, _| NONE;
    Aggregate: Refold, |_, _| NONE;
    Expression BlockAddress DsoLocalEquivalent NoCfi PtrAuth: Reunique, |_, _| NONE;
    InlineAsm MetadataValue: Reunique, |_, _| NONE;
    Variable Function Alias IFunc Argument Block Placeholder: InPlace, |_, _| NONE;

    Return Resume Unreachable: InPlace, |_, _| NONE;
    Branch: InPlace, |_, operands| last(operands.min(2), operands);
    Switch: InPlace, |_, operands| Successors { first: 1, step: 2, count: operands / 2 };
    IndirectBranch CleanupReturn CatchReturn CatchSwitch:
        InPlace, |_, operands| last(operands - 1, operands);
    Invoke: InPlace, |_, operands| last(2, operands);
    CallBranch: InPlace, |call, operands| last(call.count, operands);

    Unary Binary Cast Compare Select Freeze Phi Call VaArg: InPlace, |_, _| NONE;
    Alloca Load Store GetElementPtr Fence CmpXchg AtomicRmw: InPlace, |_, _| NONE;
    ExtractElement InsertElement ShuffleVector ExtractValue InsertValue: InPlace, |_, _| NONE;
    LandingPad Pad: InPlace, |_, _| NONE;
}
