//! A layout and a table, chosen at run time.

use irweigh_core::{Error, Input, Ir, Layout, Table};
use irweigh_subject::KindLayout;

use crate::workloads::{AnyIr, Loaded};

/// A layout and a table.
#[derive(Debug)]
pub struct NamedVariant {
    name: &'static str,
    layout: &'static str,
    table: &'static str,
    create: fn() -> Box<dyn AnyIr>,
}

impl NamedVariant {
    #[allow(dead_code, reason = "a build may have no variant")]
    pub(crate) const fn new<L: Layout, T: Table>(name: &'static str) -> Self {
        let create = || -> Box<dyn AnyIr> { Box::<Ir<irweigh_core::Variant<L, T>>>::default() };
        Self { name, layout: L::NAME, table: T::NAME, create }
    }

    /// `<layout>-<table>`, which is also its cargo feature.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The layout's name.
    pub fn layout(&self) -> &'static str {
        self.layout
    }

    /// The table's name.
    pub fn table(&self) -> &'static str {
        self.table
    }

    /// The layout of each kind, before any module is loaded.
    pub fn kinds(&self) -> Vec<KindLayout> {
        self.empty().ir().kinds()
    }

    /// An IR with no module.
    pub fn empty(&self) -> Loaded {
        Loaded::new((self.create)())
    }

    /// Reads an input. What is live afterwards is the IR alone.
    pub fn load(&self, input: &Input) -> Result<Loaded, Error> {
        let mut loaded = self.empty();
        input.read_into(loaded.ir_mut())?;
        Ok(loaded)
    }
}
