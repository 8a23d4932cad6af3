//! Opcodes, flags and alignments, as instructions and constant expressions both encode them.

use super::fields::{pick, unknown};
use crate::support::Error;
use crate::vocabulary::{Align, Flags, Opcode};

// In each list, the flag of the lowest bit comes first.
pub(super) const SANITIZER: &[Flags] = &[
    Flags::NO_SANITIZE_ADDRESS,
    Flags::NO_SANITIZE_HWADDRESS,
    Flags::SANITIZE_MEMTAG,
    Flags::SANITIZE_ADDRESS_DYNINIT,
];
pub(super) const ASSEMBLY: &[Flags] =
    &[Flags::SIDE_EFFECT, Flags::ALIGN_STACK, Flags::INTEL_DIALECT, Flags::UNWIND];
pub(super) const ADDRESS: &[Flags] =
    &[Flags::IN_BOUNDS, Flags::NO_UNSIGNED_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP];
const WRAPS: &[Flags] = &[Flags::NO_UNSIGNED_WRAP, Flags::NO_SIGNED_WRAP];
const FAST_MATH: &[Flags] = &[
    Flags::FAST,
    Flags::NO_NANS,
    Flags::NO_INFINITIES,
    Flags::NO_SIGNED_ZEROS,
    Flags::RECIPROCAL,
    Flags::CONTRACT,
    Flags::APPROXIMATE_FUNCTIONS,
    Flags::REASSOCIATE,
];

/// As in LLVM, a bit that has no meaning is ignored.
#[inline]
pub(super) fn decode(bits: u64, meanings: &[Flags]) -> Flags {
    let raw = |(at, flag): (usize, &Flags)| flag.bits() * (bits >> at & 1) as u32;
    Flags::from_bits_retain(meanings.iter().enumerate().map(raw).fold(0, |all, one| all | one))
}

/// The optional last field of an operation.
#[inline]
pub(super) fn of_operation(opcode: Opcode, bits: u64) -> Flags {
    use Opcode::*;
    match opcode {
        _ if bits == 0 => Flags::empty(),
        Add | Sub | Mul | Shl | Trunc => decode(bits, WRAPS),
        UDiv | SDiv | LShr | AShr => decode(bits, &[Flags::EXACT]),
        Or => decode(bits, &[Flags::DISJOINT]),
        ZExt => decode(bits, &[Flags::NON_NEGATIVE]),
        UiToFp => decode(bits, &[Flags::NON_NEGATIVE]) | decode(bits >> 1, FAST_MATH),
        ICmp => decode(bits, &[Flags::SAME_SIGN]),
        FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp => decode(bits, FAST_MATH),
        FpTrunc | FpExt | SiToFp | Phi | Select | Call => decode(bits, FAST_MATH),
        _ => Flags::empty(),
    }
}

/// Integers and floating-point numbers share their codes.
#[inline]
pub(super) fn binary_opcode(code: u64, floating: bool) -> Result<Opcode, Error> {
    use Opcode::*;
    match (floating, code) {
        (false, _) => {
            let all = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
            pick(&all, code, "operation")
        }
        (true, 0) => Ok(FAdd),
        (true, 1) => Ok(FSub),
        (true, 2) => Ok(FMul),
        (true, 4) => Ok(FDiv),
        (true, 6) => Ok(FRem),
        (true, _) => Err(unknown("floating-point operation", code)),
    }
}

#[inline]
pub(super) fn cast_opcode(code: u64) -> Result<Opcode, Error> {
    pick(&Opcode::ALL[Opcode::Trunc as usize..=Opcode::PtrToAddr as usize], code, "cast")
}

/// The predicates of integers start at 32.
#[inline]
pub(super) fn compare_opcode(predicate: u16) -> Opcode {
    if predicate < 32 { Opcode::FCmp } else { Opcode::ICmp }
}

/// The logarithm plus one, or 0 for none.
#[inline]
pub(super) fn alignment(code: u64) -> Result<Option<Align>, Error> {
    let align = |log2| Align::from_log2(log2).ok_or_else(|| unknown("alignment", code));
    code.checked_sub(1).map(align).transpose()
}
