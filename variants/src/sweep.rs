//! Lookups in a table of any size, to see how each table scales.

use std::sync::LazyLock;

use irweigh_core::Requests;

use crate::workloads::{Hits, Loaded, Reading};

const LOOKUPS: usize = 10_000;

/// The tables of the variants in this build.
pub fn tables() -> &'static [&'static str] {
    static TABLES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let mut tables: Vec<_> = crate::all().iter().map(|variant| variant.table()).collect();
        tables.sort_unstable();
        tables.dedup();
        tables
    });
    &TABLES
}

/// Hits, at random, in a table of `entries` integer constants. The layout is `tagged` where the
/// build has it with this table, so that only the table differs.
pub fn sweep(table: &str, entries: usize) -> Option<(Loaded, Reading)> {
    let with_table = crate::all().iter().filter(|variant| variant.table() == table);
    let mut loaded = with_table.min_by_key(|variant| variant.layout() != "tagged")?.empty();
    let entries = entries.max(1) as u64;
    for first in (0..entries).step_by(LOOKUPS) {
        loaded.any_ir.replay(&Requests::integers((first..entries).take(LOOKUPS).map(scatter)));
    }

    let mut random = fastrand::Rng::with_seed(1);
    let requests = Requests::integers((0..LOOKUPS).map(|_| scatter(random.u64(..entries))));
    Some((loaded, Reading(Box::new(Hits::new(&requests)))))
}

/// A different number for each index, in no order that a table could gain from.
fn scatter(index: u64) -> u64 {
    index.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
