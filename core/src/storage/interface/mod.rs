//! The sealed interface: what a layout must provide, and what the floors above may ask of it.

mod body;
mod nodes;
#[allow(unsafe_code)]
mod operands;
mod pools;
mod records;
mod stores;
pub(crate) mod tags;
mod values;

pub(crate) use body::{Body, BodyOperand, BodyValue};
pub(crate) use nodes::{Codec, Element, Labels, NodeStore};
pub(in crate::storage) use operands::BeginsWithValue;
pub(crate) use operands::Operands;
pub(crate) use pools::{NodeId, Pool, Pooled, Pools};
pub(crate) use records::{RECORD_FIELDS, RecordStore, RecordWords};
pub use stores::Storage;
pub(crate) use stores::{LinkWord, Part, Stores};
pub(crate) use values::{UseCursor, ValueStore, kind_row, uses_row};

use irweigh_subject::Row;

/// A way to hold a module in memory. The trait is sealed.
pub trait Layout: sealed::Parts {
    /// The first half of a variant's name.
    const NAME: &str;
}

pub(crate) use sealed::Parts;

mod sealed {
    use super::{Codec, Element, NodeStore, RecordStore, ValueStore};
    use crate::vocabulary::Words;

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
    let bucket = size_of::<T>() + 1;
    let bytes = table.allocation_size();
    row.add_occupancy(table.len(), if bytes == 0 { 0 } else { table.num_buckets() });
    row.add_blocks(bytes, 1, 0);
    row.split.fields += (table.len() * bucket) as u64;
    row.split.spare += (bytes - table.len() * bucket) as u64;
}
