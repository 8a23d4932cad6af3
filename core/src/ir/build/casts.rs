//! Which conversions there are.

use crate::ir::Ir;
use crate::storage::Storage;
use crate::vocabulary::{Opcode, TypeId};

impl<S: Storage + ?Sized> Ir<S> {
    #[inline]
    pub(crate) fn is_valid_cast(&self, opcode: Opcode, from: TypeId, to: TypeId) -> bool {
        let ((source, source_lanes), (target, target_lanes)) = (self.lanes(from), self.lanes(to));
        let integer = |ty| self.integer_bits(ty);
        let float = |ty: TypeId| ty.float_format().map(|format| format.bits());
        let pointer = |ty| self.address_space(ty);
        let narrows = |from: Option<u32>, to: Option<u32>| to.is_some() && from > to;
        let lanewise = match opcode {
            Opcode::Trunc => narrows(integer(source), integer(target)),
            Opcode::ZExt | Opcode::SExt => narrows(integer(target), integer(source)),
            Opcode::FpTrunc => narrows(float(source), float(target)),
            Opcode::FpExt => narrows(float(target), float(source)),
            Opcode::FpToUi | Opcode::FpToSi => float(source).and(integer(target)).is_some(),
            Opcode::UiToFp | Opcode::SiToFp => integer(source).and(float(target)).is_some(),
            Opcode::PtrToInt | Opcode::PtrToAddr => pointer(source).and(integer(target)).is_some(),
            Opcode::IntToPtr => integer(source).and(pointer(target)).is_some(),
            Opcode::AddrSpaceCast => {
                pointer(source).zip(pointer(target)).is_some_and(|(from, to)| from != to)
            }
            _ if pointer(source).or(pointer(target)).is_some() => {
                if self.byte_bits(source).or(self.byte_bits(target)).is_some() {
                    // How wide a pointer is depends on the data layout, so LLVM does not check.
                    return true;
                }
                // A pointer and a vector of one pointer are the same bits.
                let lanes = |lanes: Option<(u32, bool)>| lanes.unwrap_or((1, false));
                return source == target && lanes(source_lanes) == lanes(target_lanes);
            }
            _ => {
                let size = |ty, lanes: Option<(u32, bool)>| {
                    let bits = self.integer_or_byte_bits(ty).or(float(ty));
                    let bits = bits.or((ty == TypeId::X86_AMX).then_some(8192));
                    let (len, scalable) = lanes.unwrap_or((1, false));
                    bits.map(|bits| (u64::from(bits) * u64::from(len), scalable))
                };
                let aggregate = matches!(
                    self.ty(from),
                    crate::ir::Type::Struct(_) | crate::ir::Type::Array { .. }
                );
                return match size(source, source_lanes) {
                    None => from == to && !aggregate && self.is_first_class(from),
                    sized => sized == size(target, target_lanes),
                };
            }
        };
        lanewise && source_lanes == target_lanes
    }
}
