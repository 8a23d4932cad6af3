//! The keywords of a value's one-bit properties, in the order in which they are written.

use crate::vocabulary::Flags;

macro_rules! flag_keywords {
    ($table:ident, $noun:literal, { $($name:ident = $($flag:ident)|+),* $(,)? }) => {
        keyword_table!($table, $noun, "", { $($name = $(Flags::$flag.bits())|+),* });
    };
}

// These stand right after the opcode.
flag_keywords!(INSTRUCTION, "instruction flag", {
    fast = FAST, reassoc = REASSOCIATE, nnan = NO_NANS, ninf = NO_INFINITIES, nsz = NO_SIGNED_ZEROS,
    arcp = RECIPROCAL, contract = CONTRACT, afn = APPROXIMATE_FUNCTIONS,
    inbounds = IN_BOUNDS | NO_UNSIGNED_SIGNED_WRAP, nusw = NO_UNSIGNED_SIGNED_WRAP,
    nuw = NO_UNSIGNED_WRAP, nsw = NO_SIGNED_WRAP, exact = EXACT, disjoint = DISJOINT,
    nneg = NON_NEGATIVE, samesign = SAME_SIGN, inalloca = IN_ALLOCA, swifterror = SWIFT_ERROR,
    weak = WEAK, volatile = VOLATILE, elementwise = ELEMENTWISE,
});

flag_keywords!(TAIL_CALL, "kind of tail call", { tail = TAIL, musttail = MUST_TAIL, notail = NO_TAIL });

flag_keywords!(INLINE_ASM, "flag of inline assembly", {
    sideeffect = SIDE_EFFECT, alignstack = ALIGN_STACK, inteldialect = INTEL_DIALECT, unwind = UNWIND,
});

flag_keywords!(UNNAMED_ADDRESS, "kind of unnamed address", {
    unnamed_addr = UNNAMED_ADDR, local_unnamed_addr = LOCAL_UNNAMED_ADDR,
});

flag_keywords!(SANITIZER, "sanitizer flag", {
    no_sanitize_address = NO_SANITIZE_ADDRESS, no_sanitize_hwaddress = NO_SANITIZE_HWADDRESS,
    sanitize_memtag = SANITIZE_MEMTAG, sanitize_address_dyninit = SANITIZE_ADDRESS_DYNINIT,
});
