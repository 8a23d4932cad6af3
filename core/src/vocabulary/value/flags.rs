//! The one-bit properties of values.

bitflags::bitflags! {
    /// The one-bit properties of a value. Instructions and constant expressions share one set of
    /// bits; globals and inline assembly use the same bits for their own.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Flags: u32 {
        /// `nuw`
        const NO_UNSIGNED_WRAP = 1 << 0;
        /// `nsw`
        const NO_SIGNED_WRAP = 1 << 1;
        /// `exact`
        const EXACT = 1 << 2;
        /// `disjoint`
        const DISJOINT = 1 << 3;
        /// `nneg`
        const NON_NEGATIVE = 1 << 4;
        /// `samesign`
        const SAME_SIGN = 1 << 5;
        /// `inbounds`, which the builder completes with `nusw`.
        const IN_BOUNDS = 1 << 6;
        /// `nusw`
        const NO_UNSIGNED_SIGNED_WRAP = 1 << 7;

        /// `reassoc`
        const REASSOCIATE = 1 << 8;
        /// `nnan`
        const NO_NANS = 1 << 9;
        /// `ninf`
        const NO_INFINITIES = 1 << 10;
        /// `nsz`
        const NO_SIGNED_ZEROS = 1 << 11;
        /// `arcp`
        const RECIPROCAL = 1 << 12;
        /// `contract`
        const CONTRACT = 1 << 13;
        /// `afn`
        const APPROXIMATE_FUNCTIONS = 1 << 14;
        /// `fast`: all seven of the floating-point flags.
        const FAST = 0x7f << 8;

        /// `volatile`
        const VOLATILE = 1 << 15;
        /// `cmpxchg weak`
        const WEAK = 1 << 16;
        /// `tail call`
        const TAIL = 1 << 17;
        /// `musttail call`
        const MUST_TAIL = 1 << 18;
        /// `notail call`
        const NO_TAIL = 1 << 19;
        /// `landingpad cleanup`
        const CLEANUP = 1 << 20;
        /// `alloca inalloca`
        const IN_ALLOCA = 1 << 21;
        /// `alloca swifterror`
        const SWIFT_ERROR = 1 << 22;
        /// A `catchswitch` that unwinds to a block, not to the caller.
        const UNWINDS_TO_BLOCK = 1 << 23;
        /// `atomicrmw elementwise`
        const ELEMENTWISE = 1 << 24;

        /// A global's `dso_local`, whether written or implied by its linkage or visibility.
        const DSO_LOCAL = 1 << 0;
        /// A global's `unnamed_addr`.
        const UNNAMED_ADDR = 1 << 1;
        /// A global's `local_unnamed_addr`.
        const LOCAL_UNNAMED_ADDR = 1 << 2;
        /// A variable that is `constant`.
        const CONSTANT = 1 << 3;
        /// A variable's `externally_initialized`.
        const EXTERNALLY_INITIALIZED = 1 << 4;
        /// A variable's `no_sanitize_address`.
        const NO_SANITIZE_ADDRESS = 1 << 5;
        /// A variable's `no_sanitize_hwaddress`.
        const NO_SANITIZE_HWADDRESS = 1 << 6;
        /// A variable's `sanitize_memtag`.
        const SANITIZE_MEMTAG = 1 << 7;
        /// A variable's `sanitize_address_dyninit`.
        const SANITIZE_ADDRESS_DYNINIT = 1 << 8;
        /// A function with a `personality` operand.
        const HAS_PERSONALITY = 1 << 9;
        /// A function with a `prefix` operand.
        const HAS_PREFIX = 1 << 10;
        /// A function with a `prologue` operand.
        const HAS_PROLOGUE = 1 << 11;

        /// `asm sideeffect`
        const SIDE_EFFECT = 1 << 0;
        /// `asm alignstack`
        const ALIGN_STACK = 1 << 1;
        /// `asm inteldialect`
        const INTEL_DIALECT = 1 << 2;
        /// `asm unwind`
        const UNWIND = 1 << 3;
    }
}
