//! What a module has beside its values.

use hashbrown::HashTable;
use irweigh_subject::{Group, Ledger};

use super::Ir;
use crate::storage::{Storage, account_table};
use crate::vocabulary::{ComdatId, ListId, ModuleId, StrId, TypeId, ValueId, keywords, narrow};

keywords! {
    /// How the linker chooses among comdats of one name.
    Selection {
        #[default] Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Comdat {
    pub(crate) name: StrId,
    pub(crate) selection: Selection,
}

#[derive(Default)]
pub(crate) struct Module {
    pub(crate) source_filename: StrId,
    pub(crate) triple: StrId,
    pub(crate) data_layout: StrId,
    /// The fragments of `module asm`.
    pub(super) assembly: ListId,
    /// The identified structs, in the order in which they were made.
    pub(crate) structs: Vec<TypeId>,
    pub(crate) comdats: Vec<Comdat>,
    /// Each name with its list of nodes.
    pub(super) named_metadata: Vec<(StrId, ListId)>,
    /// The first variable, function, alias and indirect function.
    pub(super) heads: [Option<ValueId>; 4],
    /// The globals that have a name, hashed by it.
    pub(super) symbols: HashTable<ValueId>,
}

impl Module {
    pub(crate) fn add_comdat(&mut self, comdat: Comdat) -> ComdatId {
        self.comdats.push(comdat);
        ComdatId(narrow(self.comdats.len() - 1))
    }

    pub(super) fn shrink(&mut self) {
        self.structs.shrink_to_fit();
        self.comdats.shrink_to_fit();
        self.named_metadata.shrink_to_fit();
    }

    pub(super) fn account(&self, ledger: &mut Ledger) {
        let row = ledger.row(Group::Other, "modules");
        row.count += 1;
        row.add_vec(&self.structs);
        row.add_vec(&self.named_metadata);
        let row = ledger.row(Group::Other, "comdats");
        row.count += self.comdats.len() as u64;
        row.add_vec(&self.comdats);
        let row = ledger.row(Group::Names, "symbol table");
        row.count += self.symbols.len() as u64;
        account_table(&self.symbols, row);
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Begins an empty module.
    pub fn add_module(&mut self) -> ModuleId {
        self.modules.push(Module::default());
        ModuleId(narrow(self.modules.len() - 1))
    }

    /// The modules, in the order in which they were read.
    pub fn modules(&self) -> impl ExactSizeIterator<Item = ModuleId> + use<S> {
        (0..narrow(self.modules.len())).map(ModuleId)
    }

    #[inline]
    pub(crate) fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.0 as usize]
    }

    #[inline]
    pub(crate) fn module_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.modules[id.0 as usize]
    }
}
