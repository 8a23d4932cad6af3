//! A module's own lookups in the uniquing tables.

use irweigh_core::{Constructions, Error, Input, KeyClass, Requests};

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

/// Asks the constructors again for what the module uses, and checks their answers.
pub(super) fn in_module_order(any_ir: &mut dyn AnyIr) -> Box<dyn Run + '_> {
    let calls = Constructions::in_module_order(any_ir.ir());
    Box::new(move || any_ir.construct(&calls).expect("the module holds all that is asked for"))
}

/// Asks the loaded module's tables again for keys that they have.
pub(super) fn hits<'a>(requests: Requests, any_ir: &'a mut dyn AnyIr) -> Box<dyn Run + 'a> {
    Box::new(move || any_ir.replay(&requests))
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
        self.any_ir.replay(&self.adopted)
    }
}
