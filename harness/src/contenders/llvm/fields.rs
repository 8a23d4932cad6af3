//! The fields of LLVM's classes. Most are private, so they are read from the debug info that the
//! compiler writes for `probe/fields.cpp`.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use irweigh_subject::{KindLayout, Measurement};
use serde::{Deserialize, Serialize};

/// The probe's template, of which there is one instance for each class.
const TEMPLATE: &str = "describe";

/// The fields and the base classes of each class.
#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Fields(Vec<KindLayout>);

impl Fields {
    pub(super) fn from_debug_info(library: &Path) -> Result<Self> {
        irweigh_census::class_layouts(library, TEMPLATE).map(Self)
    }

    /// Gives the kinds their fields, and moves their padding and vtable pointers in the ledger.
    pub(crate) fn add_to(&self, measurement: &mut Measurement) {
        for kind in measurement.kinds.iter_mut().map(Arc::make_mut) {
            let Some(class) = self.0.iter().find(|class| class.name == kind.name) else { continue };
            kind.bases.clone_from(&class.bases);
            kind.member_types.clone_from(&class.member_types);
            kind.fields.clone_from(&class.fields);
            let Some(row) = measurement.ledger.iter_mut().find(|row| row.name == kind.name) else {
                continue;
            };
            let vtable = kind.fields.iter().find(|field| field.name == "vtable");
            let split = &mut row.split;
            split.padding = kind.padding() * row.count;
            split.vtable = vtable.map_or(0, |field| field.size) * row.count;
            split.fields = split.fields.saturating_sub(split.padding + split.vtable);
        }
    }
}
