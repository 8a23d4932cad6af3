//! A function, reduced to the steps that matter to the analysis. It is made once and run often.

use std::ops::Range;

use smallvec::SmallVec;

use super::promises::Promises;
use super::report::Reason;
use super::scalar::{Class, Scalar, Scalars};
use super::value::{Object, Value};
use crate::vocabulary::{Opcode, Predicate, ValueId};

/// Where a run keeps one scalar of an argument or an instruction. It starts out unknown.
pub(super) type Slot = u32;

#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Slot(Slot),
    Known(Value),
}

impl Operand {
    pub(super) const UNKNOWN: Self = Self::Known(Value::Unknown);
}

/// An index of a `getelementptr` that is left to run time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Index {
    pub(super) operand: Operand,
    pub(super) bits: u32,
    pub(super) stride: u64,
}

#[derive(Debug)]
pub(super) enum Step {
    Copy {
        to: Slot,
        from: Operand,
    },
    /// Gives a symbol to a pointer that is not followed.
    Name {
        to: Slot,
        reason: Reason,
    },
    /// Hands a value to something that is not followed.
    Escape(Operand),
    Compute {
        to: Slot,
        opcode: Opcode,
        bits: u32,
        result_bits: u32,
        left: Operand,
        right: Operand,
    },
    Compare {
        to: Slot,
        predicate: Predicate,
        bits: u32,
        left: Operand,
        right: Operand,
    },
    Select {
        to: Slot,
        class: Class,
        condition: Operand,
        choices: Box<[Operand; 2]>,
    },
    Offset {
        to: Slot,
        base: Operand,
        offset: i64,
        indices: Box<[Index]>,
    },
    Allocate {
        to: Slot,
    },
    Load {
        to: Slot,
        from: Operand,
        scalar: Scalar,
        grouped: bool,
    },
    Store {
        value: Operand,
        address: Operand,
        scalar: Scalar,
        grouped: bool,
    },
    /// Reads bytes that are then not followed.
    Reveal {
        from: Operand,
        size: Option<u64>,
    },
    Overwrite {
        address: Operand,
        size: Operand,
    },
    /// `memcpy`, as destination, source and size.
    Transfer(Box<[Operand; 3]>),
    /// Lets other threads, or other unseen code, write.
    Clobber,
    /// The start or the end of an allocation's lifetime.
    Reset(Operand),
    /// Gives a pointer a new invariant group, or none.
    Launder {
        to: Slot,
        from: Operand,
        strips: bool,
    },
    /// `llvm.invariant.start`; `span` names it, and `ends` is whether anything ends it.
    Freeze {
        span: Slot,
        ends: bool,
        from: Operand,
        size: u64,
    },
    Thaw {
        span: Slot,
    },
    Equate(Operand, Operand),
    /// By its index in [`Body::calls`].
    Call(usize),
}

/// One scalar of an argument.
#[derive(Clone, Copy, Debug)]
pub(super) struct Argument {
    pub(super) operand: Operand,
    pub(super) class: Class,
    /// Which argument it belongs to.
    pub(super) position: usize,
}

#[derive(Debug)]
pub(super) struct Call {
    pub(super) id: ValueId,
    /// Its index in [`Body::blocks`].
    pub(super) block: usize,
    pub(super) callee: Operand,
    /// Whether it is one of the calls that the pass is about.
    pub(super) is_indirect: bool,
    pub(super) arguments: Box<[Argument]>,
    /// The first slot of the results.
    pub(super) slot: Slot,
    pub(super) results: Scalars,
    pub(super) promises: Promises,
    /// Whether the callee is a constant whose body may be followed from here.
    pub(super) is_followed: bool,
}

/// How a block chooses among its edges.
#[derive(Debug)]
pub(super) enum End {
    /// Any of them, and perhaps an exception for the caller.
    Any { unwinds: bool },
    /// The first if true. `equal` is two pointers, and the truth value on which they are equal.
    Branch { condition: Operand, equal: Option<(Operand, Operand, bool)> },
    /// The first, unless a case matches; then the one after it by the case's position.
    Switch { value: Operand, cases: Box<[u64]> },
    /// The first on return, the second on an exception.
    Invoke(usize),
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) phis: SmallVec<[(Slot, Class); 1]>,
    pub(super) steps: Range<usize>,
    pub(super) end: End,
    /// Indices into [`Body::edges`].
    pub(super) incoming: SmallVec<[usize; 2]>,
    /// One for each successor, so an edge may repeat.
    pub(super) outgoing: SmallVec<[usize; 2]>,
    /// The last block that branches back to this one, or 0.
    pub(super) last_latch: usize,
    /// No block before this one can be reached from here.
    pub(super) earliest: usize,
}

#[derive(Debug)]
pub(super) struct Edge {
    /// None for a `ret`.
    pub(super) target: Option<usize>,
    /// For the target's `phi`s, or to return.
    pub(super) values: Vec<Operand>,
}

#[derive(Debug, Default)]
pub(super) struct Body {
    /// They have the first slots. Each has its class, and whether it is `noalias`.
    pub(super) parameters: Vec<(Class, bool)>,
    /// The reachable blocks, in reverse postorder.
    pub(super) blocks: Vec<Block>,
    pub(super) edges: Vec<Edge>,
    pub(super) steps: Vec<Step>,
    pub(super) calls: Vec<Call>,
    /// For each slot, the last block that uses it.
    pub(super) last_uses: Vec<usize>,
    /// Whether each `invoke` may reach its handler, even if its callee throws nothing.
    pub(super) catches_faults: bool,
    /// The global variables that it loads from by name.
    pub(super) variables: Vec<Object>,
}

impl Body {
    /// How many of the calls, from the first on, take in all that can run before this one.
    pub(super) fn calls_before(&self, call: usize) -> usize {
        let earliest = |call: &Call| self.blocks[call.block].earliest;
        let head = earliest(&self.calls[call]);
        let is_in_loop = self.blocks[head].last_latch != 0;
        if is_in_loop { self.calls.partition_point(|other| earliest(other) <= head) } else { call }
    }

    /// What a run has to set up, however little of the function it then visits.
    pub(super) fn size(&self) -> usize {
        self.last_uses.len() + self.blocks.len() + self.edges.len() + self.calls.len()
    }
}
