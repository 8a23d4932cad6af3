//! How an instruction touches memory.

use std::num::NonZeroU8;

/// A power of two from 1 to 2³².
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(NonZeroU8);

impl Align {
    /// The alignment of this many bytes, if that is one.
    pub fn from_bytes(bytes: u64) -> Option<Self> {
        if !bytes.is_power_of_two() {
            return None;
        }
        Self::from_log2(bytes.ilog2().into())
    }

    /// The alignment of 2 to the power of `log2` bytes, if that is one.
    #[inline]
    pub fn from_log2(log2: u64) -> Option<Self> {
        (log2 <= 32).then(|| Self(NonZeroU8::MIN.saturating_add(log2 as u8)))
    }

    /// The alignment in bytes.
    #[inline]
    pub fn bytes(self) -> u64 {
        1 << (self.0.get() - 1)
    }
}

keywords! {
    /// The ordering of an atomic operation, numbered as in bitcode.
    Ordering {
        #[default] NotAtomic = "",
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcquireRelease = "acq_rel",
        SequentiallyConsistent = "seq_cst",
    }
}

keywords! {
    /// What an `atomicrmw` does, numbered as in bitcode.
    RmwOperation {
        #[default] Exchange = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        FMaximumNum = "fmaximumnum",
        FMinimumNum = "fminimumnum",
    }
}

/// Alignment and atomicity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Access {
    /// None where the input gave none.
    pub align: Option<Align>,
    /// For `cmpxchg`, the ordering on success.
    pub ordering: Ordering,
    /// For `cmpxchg`, the ordering on failure.
    pub failure: Ordering,
    /// The synchronisation scope, from `Ir::sync_scope`. 0 is the whole system.
    pub(crate) scope: u8,
}

impl Access {
    #[inline]
    pub(super) fn word(self) -> u32 {
        let align = self.align.map_or(0, |align| align.0.get());
        u32::from_le_bytes([align, self.ordering as u8, self.failure as u8, self.scope])
    }
}
