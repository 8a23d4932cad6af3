//! What differs between an old and a new side. `irweigh diff` and the guard both use this.
//!
//! `matching` finds the partner of each module, kind and row. `kinds` says how two layouts differ,
//! and `ledger` joins the rows to their kinds. `pairs` and `measurements` apply them to results.
//! An array of two has the old side first.

mod arenas;
mod kinds;
mod ledger;
mod libraries;
mod matching;
mod measurements;
mod moves;
mod pairs;

pub use arenas::without_free_arena_bytes;
pub use kinds::{LayoutDiff, MemberDiff, match_kinds};
pub use ledger::{RowDiff, match_rows};
pub use libraries::{LibraryChange, LibraryChanges};
pub use matching::{Matched, Matching, WeighedModule};
pub use measurements::{Basis, Column, MeasurementDiff};
pub use moves::{Move, moves};
pub use pairs::{Pair, Pairs, Selection, arrow};
