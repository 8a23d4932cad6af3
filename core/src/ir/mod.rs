//! The IR as its users see it: everything here is written once, above [`Storage`].

mod attributes;
mod constants;
mod globals;
mod metadata;
mod module;
mod numbers;
mod records;
mod requests;
mod sizing;
mod types;
mod values;
pub(crate) mod views;
mod weigh;

pub(crate) use attributes::Attribute;
pub use constants::Data;
pub(crate) use globals::{FunctionParts, GlobalExtras};
pub use metadata::Attachment;
pub(crate) use metadata::Metadata;
pub(crate) use module::{Comdat, ComdatId, Module, Selection};
pub(crate) use records::{Assignment, DebugRecord, RecordKind};
pub use requests::{KeyClass, Requests};
pub use types::{Signature, Struct, Type};
pub use values::CallSite;
pub use weigh::Counts;

use crate::bit_set::BitSet;
use crate::hash::{Map, Set};
use crate::ids::{ListId, MetadataId, StrId};
use crate::invalid::{Invalid, require};
use crate::limits;
use crate::storage::{Layout, Pool, Storage, Variant};
use crate::table::Table;

/// A context with its modules: types, constants and metadata are uniqued across all of them.
///
/// `Ir<Variant<L, T>>` is compiled for one layout and table. A reference or a box of one coerces to
/// plain `Ir`, which works with any variant at the cost of a virtual call for each access.
///
/// Methods that read panic if given an id that names nothing; methods that edit return an error.
pub struct Ir<S: ?Sized = dyn Storage> {
    modules: Vec<Module>,
    /// The names of the synchronisation scopes after the system's own.
    scopes: Vec<StrId>,
    /// A bit for each type that is known to have a size.
    pub(crate) sized_types: BitSet,
    /// A bit for each type that another type holds.
    member_types: BitSet,
    /// A bit for each value that metadata names, so that an edit of any other skips the lookup.
    pub(crate) named_by_metadata: BitSet,
    /// Whether any metadata has been merged into other metadata.
    pub(crate) has_forwards: bool,
    /// For each value as metadata, the nodes that hold it. Built when an edit first needs it.
    pub(crate) holders: Option<Map<MetadataId, Set<MetadataId>>>,
    recorder: Option<Box<requests::Recorder>>,
    /// Values and nodes that may be made before the next look at the range of the ids.
    credit: u32,
    id_limit: usize,
    /// Where keys are put together.
    scratch: Vec<u32>,
    pub(crate) store: S,
}

impl<L: Layout, T: Table> Default for Ir<Variant<L, T>> {
    fn default() -> Self {
        let mut ir = Self {
            modules: Vec::new(),
            scopes: Vec::new(),
            sized_types: BitSet::default(),
            member_types: BitSet::default(),
            named_by_metadata: BitSet::default(),
            has_forwards: false,
            holders: None,
            recorder: None,
            credit: 0,
            id_limit: limits::IDS,
            scratch: Vec::new(),
            store: Variant::default(),
        };
        let erased: &mut Ir = &mut ir;
        erased.intern_fixed_types();
        ir
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Interns a name or any other bytes.
    #[inline]
    pub fn intern(&mut self, bytes: &[u8]) -> StrId {
        if bytes.is_empty() { StrId::EMPTY } else { self.store.intern_string(bytes) }
    }

    /// The bytes of an interned string.
    #[inline]
    pub fn string(&self, id: StrId) -> &[u8] {
        self.store.string(id)
    }

    /// Interns a list of words, such as the indices of an `extractvalue`.
    #[inline]
    pub fn intern_list(&mut self, words: &[u32]) -> ListId {
        if words.is_empty() {
            ListId::EMPTY
        } else {
            ListId(self.store.intern_node(Pool::Lists, 0, words))
        }
    }

    /// The words of an interned list.
    #[inline]
    pub fn list(&self, id: ListId) -> &[u32] {
        self.store.node(Pool::Lists, id.0).1
    }

    /// The number of a synchronisation scope, for `Access::scope`. The empty name is the system's.
    pub(crate) fn sync_scope(&mut self, name: &[u8]) -> Result<u8, Invalid> {
        let name = self.intern(name);
        if name == StrId::EMPTY {
            return Ok(0);
        }
        let at = self.scopes.iter().position(|&known| known == name).unwrap_or(self.scopes.len());
        let number = u8::try_from(at + 1)
            .map_err(|_| Invalid::new("more than 255 synchronisation scopes"))?;
        if at == self.scopes.len() {
            self.scopes.push(name);
        }
        Ok(number)
    }

    pub(crate) fn sync_scope_name(&self, number: u8) -> &[u8] {
        let name = usize::from(number).checked_sub(1).and_then(|at| self.scopes.get(at));
        name.map_or(&[], |&name| self.string(name))
    }

    /// Gives back the spare capacity that growth left. Every load ends with it, in every variant.
    pub fn shrink_to_fit(&mut self) {
        self.store.shrink();
        self.modules.iter_mut().for_each(Module::shrink);
        self.modules.shrink_to_fit();
        self.sized_types.shrink();
        self.member_types.shrink();
        self.named_by_metadata.shrink();
        self.scratch = Vec::new();
    }

    /// Refuses to go on once a store nears the range of the ids. `items` is how many values,
    /// operands or words the caller is about to add; the stores are looked at only now and then.
    #[inline]
    pub(crate) fn make_room(&mut self, items: usize) -> Result<(), Invalid> {
        match u32::try_from(items).ok().and_then(|items| self.credit.checked_sub(items)) {
            Some(credit) => self.credit = credit,
            None => self.check_room(items)?,
        }
        Ok(())
    }

    #[cold]
    fn check_room(&mut self, items: usize) -> Result<(), Invalid> {
        let room = self.id_limit.saturating_sub(self.store.extent());
        require(items < room, "the module is too large: it would outgrow the range of 32-bit ids")?;
        self.credit = (room - items).min(1 << 12) as u32;
        Ok(())
    }

    /// Lends the scratch words, emptied.
    #[inline]
    pub(crate) fn with_scratch<R>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Vec<u32>) -> R,
    ) -> R {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.clear();
        let result = work(self, &mut scratch);
        self.scratch = scratch;
        result
    }
}

#[cfg(all(test, feature = "layout-packed", feature = "table-dense"))]
mod tests {
    use super::*;
    use crate::{Input, layout::Packed, table::Dense};

    #[test]
    fn a_module_past_the_range_of_the_ids_is_refused_with_that_cause() {
        let text = format!("define void @f() {{\n{}ret void\n}}", "fence seq_cst\n".repeat(9000));
        let input = Input::from_bytes("large.ll", text.into()).unwrap();
        let read = |id_limit| {
            input.read_into(&mut Ir::<Variant<Packed, Dense>> { id_limit, ..Ir::default() })
        };
        assert!(read(10_000).is_ok());
        assert!(read(8000).unwrap_err().to_string().contains("range of 32-bit ids"));
    }
}
