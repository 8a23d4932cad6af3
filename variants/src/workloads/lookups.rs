//! Lookups in the uniquing tables: a module's own, and a sweep over sizes.

use std::sync::LazyLock;

use irweigh_core::{Error, Input, KeyClass, Requests};

use super::Run;
use crate::held::Held;

/// The requests of one load, by class and outcome. One recording serves all lookup workloads.
#[derive(Default)]
pub(crate) struct Recording(Vec<(KeyClass, bool, Requests)>);

impl Recording {
    pub(super) fn take(
        &mut self,
        class: KeyClass,
        hits: bool,
        like: &dyn Held,
        input: &Input,
    ) -> Result<Requests, Error> {
        loop {
            if let Some(at) = self.0.iter().position(|entry| (entry.0, entry.1) == (class, hits)) {
                return Ok(self.0.swap_remove(at).2);
            }
            // A variant gives the same ids on every load, so the keys fit the first copy too.
            let mut copy = like.empty();
            self.0 = copy.ir_mut().record_requests(|ir| input.read_into(ir))?;
        }
    }
}

/// Asks the loaded module again for keys that it has.
pub(super) fn hits<'a>(requests: Requests, held: &'a mut dyn Held) -> Box<dyn Run + 'a> {
    Box::new(move || held.replay(&requests))
}

/// Asks an empty IR for the keys that a load had to add. Each costs a failed search, a new node, and
/// its share of the table's growth.
pub(super) fn misses(requests: Requests, like: &dyn Held) -> Box<dyn Run> {
    Box::new(Misses { recorded: requests, adopted: Requests::default(), held: like.empty() })
}

struct Misses {
    recorded: Requests,
    adopted: Requests,
    held: Box<dyn Held>,
}

impl Run for Misses {
    fn reset(&mut self) {
        self.held = self.held.empty();
        self.adopted = self.held.ir_mut().adopt(&self.recorded);
    }

    fn run(&mut self) -> u64 {
        self.held.replay(&self.adopted)
    }
}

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
pub fn sweep(table: &str, entries: usize) -> Option<Box<dyn Run>> {
    const LOOKUPS: usize = 100_000;
    let with_table = crate::all().iter().filter(|variant| variant.table() == table);
    let mut held = with_table.min_by_key(|variant| variant.layout() != "tagged")?.empty().held;
    let entries = entries.max(1) as u64;
    for first in (0..entries).step_by(LOOKUPS) {
        held.replay(&Requests::integers((first..entries).take(LOOKUPS).map(scatter)));
    }

    struct Sweep(Box<dyn Held>, u64, fastrand::Rng, Requests);
    impl Run for Sweep {
        /// Other keys each time, or a second run would find the first one's in the cache.
        fn reset(&mut self) {
            self.3 = Requests::integers((0..LOOKUPS).map(|_| scatter(self.2.u64(..self.1))));
        }

        fn run(&mut self) -> u64 {
            self.0.replay(&self.3)
        }
    }
    Some(Box::new(Sweep(held, entries, fastrand::Rng::with_seed(1), Requests::default())))
}

/// A different number for each index, in no order that a table could gain from.
fn scatter(index: u64) -> u64 {
    index.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
