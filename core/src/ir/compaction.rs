//! Making an edited IR as small as a loaded one.

use super::Ir;
use crate::storage::Storage;
use crate::support::BitSet;
use crate::vocabulary::{Kind, ValueId};

/// What [`Ir::compact`] has made of each id. It takes four bytes a value until it is dropped.
#[derive(Clone, Debug)]
pub struct Renumbering(Vec<u32>);

impl Renumbering {
    /// The id that a value has now, given the one that it had. `None` if that named no value.
    pub fn get(&self, old: ValueId) -> Option<ValueId> {
        ValueId::from_raw(*self.0.get(old.index())?)
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Stores all values and debug records anew, as a load does, and frees the room of those that
    /// were erased. It takes linear time, and leaves the content and the digest as they were.
    ///
    /// **Every value gets a new id.** Look up each [`ValueId`] that you keep in the result, since
    /// the old one may now name another value. Other ids stay. Use lists get a new order.
    pub fn compact(&mut self) -> Renumbering {
        // Both are built again when an edit needs them.
        self.holders = None;
        self.large_aggregates = None;

        let functions: Vec<ValueId> = self.all_globals(Kind::Function).collect();
        let renumbering = Renumbering(self.store.compact(&functions));
        for module in &mut self.modules {
            let globals = module.heads.iter_mut().flatten().chain(&mut module.symbols);
            globals.for_each(|id| *id = renumbering.get(*id).expect("every value is copied"));
        }
        let mut named = BitSet::default();
        for (old, &new) in renumbering.0.iter().enumerate() {
            if self.named_by_metadata.contains(old) {
                named.insert(new as usize);
            }
        }
        self.named_by_metadata = named;
        self.shrink_to_fit();
        renumbering
    }
}
