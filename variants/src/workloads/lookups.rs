//! A module's own lookups in the uniquing tables.

use std::hint::black_box;
use std::ops::Range;

use irweigh_core::{Constructions, Error, Input, KeyClass, Requests};

use super::segments::{SEGMENT_OPERATIONS, Segments};
use super::{AnyIr, Run};

/// The requests of one load, by class and outcome. One recording serves all lookup workloads.
#[derive(Default)]
pub(crate) struct Recording(Vec<(KeyClass, bool, Requests)>);

impl Recording {
    pub(super) fn take(
        &mut self,
        class: KeyClass,
        hits: bool,
        like: &dyn AnyIr,
        input: &Input,
    ) -> Result<Requests, Error> {
        loop {
            let wanted = |&(of, found, _): &(_, _, _)| of == class && found == hits;
            if let Some(at) = self.0.iter().position(wanted) {
                let (_, _, requests) = self.0.swap_remove(at);
                return Ok(requests);
            }
            // A variant gives the same ids on every load, so the keys fit the first copy too.
            let mut copy = like.empty();
            self.0 = copy.ir_mut().record_requests(|ir| input.read_into(ir))?;
        }
    }
}

/// Asks the constructors again for what the module uses.
pub(super) struct InModuleOrder(Constructions);

impl InModuleOrder {
    pub(super) fn new(any_ir: &mut dyn AnyIr) -> Self {
        let calls = Constructions::in_module_order(any_ir.ir());
        calls.check(any_ir.ir_mut()).expect("the module holds all that is asked for");
        Self(calls)
    }

    fn calls(&self, segment: usize) -> Range<usize> {
        let start = segment * SEGMENT_OPERATIONS;
        start..self.0.count().min(start + SEGMENT_OPERATIONS)
    }
}

impl Segments for InModuleOrder {
    fn count(&self) -> usize {
        self.0.count().div_ceil(SEGMENT_OPERATIONS)
    }

    fn operations(&self, segment: usize) -> u64 {
        self.calls(segment).len() as u64
    }

    fn warm(&mut self, any_ir: &mut dyn AnyIr, segment: usize) {
        self.0.reverse(self.calls(segment));
        black_box(self.run(any_ir, segment));
        self.0.reverse(self.calls(segment));
    }

    fn run(&self, any_ir: &mut dyn AnyIr, segment: usize) -> u64 {
        any_ir.construct(&self.0, self.calls(segment)).expect("the calls have been checked")
    }
}

/// Asks the tables again for keys that they have. Each segment is held forwards and backwards.
pub(crate) struct Hits(Vec<[Requests; 2]>);

impl Hits {
    pub(crate) fn new(requests: &Requests) -> Self {
        Self(requests.split(SEGMENT_OPERATIONS))
    }
}

impl Segments for Hits {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn operations(&self, segment: usize) -> u64 {
        let [forwards, _] = &self.0[segment];
        forwards.count()
    }

    fn warm(&mut self, any_ir: &mut dyn AnyIr, segment: usize) {
        let [forwards, backwards] = &self.0[segment];
        black_box(any_ir.replay(backwards));
        black_box(forwards.checksum());
    }

    fn run(&self, any_ir: &mut dyn AnyIr, segment: usize) -> u64 {
        let [forwards, _] = &self.0[segment];
        any_ir.replay(forwards)
    }
}

/// Asks an empty IR for the keys that a load had to add. Each costs a failed search, a new node,
/// and its share of the table's growth.
pub(super) fn misses(requests: Requests, like: &dyn AnyIr) -> Box<dyn Run> {
    Box::new(Misses { recorded: requests, adopted: Requests::default(), any_ir: like.empty() })
}

struct Misses {
    recorded: Requests,
    adopted: Requests,
    any_ir: Box<dyn AnyIr>,
}

impl Run for Misses {
    fn reset(&mut self) {
        self.any_ir = self.any_ir.empty();
        self.adopted = self.any_ir.ir_mut().adopt(&self.recorded);
    }

    fn run(&mut self) -> u64 {
        black_box(self.any_ir.replay(&self.adopted));
        self.adopted.count()
    }
}
