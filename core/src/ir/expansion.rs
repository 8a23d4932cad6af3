//! Bounds what an input holds without spelling it out.
//!
//! A splat, a wide negative number or a shared type is a few bytes of input and may be megabytes
//! of IR. Each has a limit of its own; this one is on their total. The bytes are estimates that
//! are the same in every variant, so that all refuse the same inputs.

use super::{Ir, Struct, Type};
use crate::storage::Storage;
use crate::support::hash::Map;
use crate::support::{Invalid, limits};
use crate::vocabulary::{TypeId, narrow};

/// What one operand, one value, one attribute and one part of a printed type are counted as.
pub(crate) const OPERAND_BYTES: usize = 24;
pub(crate) const VALUE_BYTES: usize = 64;
pub(super) const ATTRIBUTE_BYTES: usize = 48;
const TYPE_PART_BYTES: usize = 8;
const MOST_PARTS_TO_RECOUNT: usize = 256;

/// No limit: edits are the caller's own doing.
pub(super) const UNLIMITED: u64 = u64::MAX;

impl<S: Storage + ?Sized> Ir<S> {
    /// Counts bytes that are about to be made from less input.
    #[inline]
    pub(crate) fn expand(&mut self, bytes: usize) -> Result<(), Invalid> {
        self.expansion_room =
            self.expansion_room.checked_sub(bytes as u64).ok_or_else(too_large)?;
        Ok(())
    }
}

impl Ir {
    /// Runs `read` under the limit for an input of this size.
    pub(crate) fn limiting_expansion<T>(
        &mut self,
        input_bytes: u64,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.expansion_room = limits::WRITTEN_OUT_BYTES + input_bytes * limits::WRITTEN_OUT_RATIO;
        let outcome = read(self);
        self.expansion_room = UNLIMITED;
        outcome
    }

    /// Counts the types from this index on as they are printed, with every shared part repeated.
    pub(crate) fn expand_types_from(&mut self, first: usize) -> Result<(), Invalid> {
        let mut large = Map::default();
        for ty in first..self.type_bound() {
            let parts = self.count_parts(TypeId(narrow(ty)), &mut large);
            self.expand(parts.saturating_mul(TYPE_PART_BYTES))?;
        }
        Ok(())
    }

    /// Recurses no deeper than types may nest. `large` spares counting a large type twice.
    fn count_parts(&self, ty: TypeId, large: &mut Map<TypeId, usize>) -> usize {
        if let Some(&count) = large.get(&ty) {
            return count;
        }
        let (parts, result) = match self.ty(ty) {
            Type::Struct(Struct { name: Some(_), .. }) => return 0,
            Type::Function(signature) => (signature.parameters, Some(signature.result)),
            _ => (self.parts(ty), None),
        };
        let within = parts.iter().chain(&result).map(|&part| self.count_parts(part, large));
        let count = within.fold(parts.len(), usize::saturating_add);
        if count > MOST_PARTS_TO_RECOUNT {
            large.insert(ty, count);
        }
        count
    }
}

#[cold]
fn too_large() -> Invalid {
    Invalid::limit(format!(
        "with its splats, wide numbers and shared parts written out, the module passes the limit \
         of {} MiB and {} times the size of the input",
        limits::WRITTEN_OUT_BYTES >> 20,
        limits::WRITTEN_OUT_RATIO
    ))
}
