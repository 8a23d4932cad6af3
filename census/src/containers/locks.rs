//! The locks that say whether a thread is changing what they guard.

use crate::types::{Integer, TypeId, Types};

/// The low bits of the standard library's `RwLock`, which are all set while a writer has it.
const STD_WRITER: u64 = (1 << 30) - 1;
const PARKING_LOT_LOCKED: u64 = 0b1;
const PARKING_LOT_WRITER: u64 = 0b1000;

#[derive(Clone, Copy)]
pub(crate) struct Lock {
    pub(crate) state: Integer,
    pub(crate) is_held: fn(u64) -> bool,
}

impl Lock {
    /// For the raw lock inside a `Mutex` or a `RwLock`.
    pub(crate) fn of(types: &Types, id: TypeId) -> Option<Self> {
        let (field, is_held): (_, fn(u64) -> bool) = match types[id].path() {
            "std::sys::sync::mutex::futex::Mutex" => ("futex", |state| state != 0),
            "std::sys::sync::rwlock::futex::RwLock" => {
                ("state", |state| state & STD_WRITER == STD_WRITER)
            }
            "parking_lot::raw_mutex::RawMutex" => {
                ("state", |state| state & PARKING_LOT_LOCKED != 0)
            }
            "parking_lot::raw_rwlock::RawRwLock" => {
                ("state", |state| state & PARKING_LOT_WRITER != 0)
            }
            _ => return None,
        };
        Some(Self { state: types.integer(id, field)?, is_held })
    }
}
