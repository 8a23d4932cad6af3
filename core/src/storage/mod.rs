//! The sealed interface between the algorithms and the layouts.
//!
//! A [`Layout`] names three kinds of store: one of values, one of nodes for everything
//! uniqued by its content, and one of debug records. [`Variant`] joins them with a table, and
//! implements [`Storage`], on which the rest of the crate is written. Everything crosses by id and
//! by value, so a store may keep its data in any form.

mod constants;
mod interface;
mod interner;
mod nodes;
mod records;
pub(crate) mod tags;
mod values;
mod variant;

pub use interface::Storage;
pub(crate) use interface::{Pool, Stores};
pub(crate) use nodes::{Codec, Element, Labels, NodeStore};
pub(crate) use records::{RECORD_FIELDS, RecordStore, RecordWords};
pub(crate) use values::{ValueStore, kind_row, uses_row};
pub use variant::Variant;

use irweigh_subject::Row;

/// A way to hold a module in memory. The trait is sealed.
pub trait Layout: sealed::Parts {
    /// The first half of a variant's name.
    const NAME: &str;
}

pub(crate) use sealed::Parts;

mod sealed {
    use super::{Codec, Element, NodeStore, RecordStore, ValueStore};
    use crate::kind::Words;

    /// The stores of a layout. `L` is the link that the table wants in each uniqued node.
    pub trait Parts: 'static {
        type Values<L: Words>: ValueStore;
        type Nodes<E: Element, L: Words>: NodeStore<E>;
        type Metadata: Codec;
        type Records: RecordStore;
    }
}

/// Counts an open-addressed table: an entry and a control byte for each bucket.
pub(crate) fn account_table<T>(table: &hashbrown::HashTable<T>, row: &mut Row) {
    let (bucket, bytes) = (size_of::<T>() + 1, table.allocation_size());
    row.add_occupancy(table.len(), if bytes == 0 { 0 } else { table.num_buckets() });
    row.add_blocks(bytes, 1, 0);
    row.split.fields += (table.len() * bucket) as u64;
    row.split.spare += (bytes - table.len() * bucket) as u64;
}
