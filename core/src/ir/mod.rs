//! The IR as its users see it: everything here is written once, above [`Storage`].

mod attributes;
mod build;
mod compaction;
mod constants;
pub(crate) mod data_layout;
mod distributions;
mod edit;
pub(crate) mod expansion;
mod globals;
mod metadata;
mod module;
mod module_assembly;
mod named_metadata;
mod numbers;
mod records;
mod requests;
mod sizing;
mod types;
mod values;
pub(crate) mod views;
mod weigh;

pub(crate) use attributes::Attribute;
pub(crate) use build::{Draft, TypedValue};
pub use compaction::Renumbering;
pub use constants::Data;
pub use edit::Position;
pub(crate) use globals::{FunctionParts, GlobalExtras};
pub use metadata::Attachment;
pub(crate) use metadata::Metadata;
pub(crate) use module::{Comdat, Module, Selection};
pub(crate) use module_assembly::{AssemblyProperties, AssemblyText};
pub(crate) use named_metadata::NamedNodes;
pub(crate) use records::{Assignment, DebugRecord, RecordKind};
pub use requests::{Constructions, KeyClass, Requests};
pub use types::{Signature, Struct, Type};
pub use values::CallSite;
pub use weigh::ValueCounts;

use crate::storage::table::Table;
use crate::storage::{Layout, Part, Pools, Storage, Variant};
use crate::support::{BitSet, Invalid, limits};
use crate::vocabulary::{ListId, StrId};

/// How many values, operands or words may be added between two looks at the range of the ids.
const ITEMS_BETWEEN_CHECKS: usize = 1 << 12;

/// A context with its modules: types, constants and metadata are uniqued across all of them.
///
/// `Ir<Variant<L, T>>` is compiled for one layout and table. A reference or a box of one coerces to
/// plain `Ir`, which works with any variant at the cost of a virtual call for each access.
///
/// The id of an erased value is given to a later one. Until then, methods that edit return an error
/// for it; [`contains`](Self::contains), [`is_used`](Self::is_used) and [`uses`](Self::uses) find
/// nothing; and other methods that read panic.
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
    /// Built when an edit first needs them.
    holders: Option<Box<edit::Holders>>,
    large_aggregates: Option<Box<edit::LargeAggregates>>,
    /// Whether nodes wait to be uniqued again, until `updating_metadata_once` ends.
    defers_holders: bool,
    /// What the input that is being read may still gain by being written out.
    expansion_room: u64,
    /// Values and nodes that may be made before the next look at the range of the ids.
    unchecked_room: u32,
    pub(crate) id_limit: usize,
    /// Where keys are put together.
    scratch: Vec<u32>,
    pub(crate) store: S,
}

impl<L: Layout, T: Table> Default for Ir<Variant<L, T>> {
    fn default() -> Self {
        let mut ir = Self::with_store(Variant::default());
        let erased: &mut Ir = &mut ir;
        erased.intern_fixed_types();
        ir
    }
}

impl<S> Ir<S> {
    fn with_store(store: S) -> Self {
        Self {
            modules: Vec::new(),
            scopes: Vec::new(),
            sized_types: BitSet::default(),
            member_types: BitSet::default(),
            named_by_metadata: BitSet::default(),
            has_forwards: false,
            holders: None,
            large_aggregates: None,
            defers_holders: false,
            expansion_room: expansion::UNLIMITED,
            unchecked_room: 0,
            id_limit: limits::IDS,
            scratch: Vec::new(),
            store,
        }
    }
}

impl Ir {
    fn swap_all_but_stores(&mut self, other: &mut Ir) {
        // The pattern has no `..`, so a field that is missing here does not compile.
        macro_rules! swap {
            ($($field:ident)*) => {
                let Self { $($field,)* store: _ } = self;
                $(std::mem::swap($field, &mut other.$field);)*
            };
        }
        swap!(modules scopes sized_types member_types named_by_metadata has_forwards holders
            large_aggregates defers_holders expansion_room unchecked_room id_limit scratch);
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
        if words.is_empty() { ListId::EMPTY } else { self.store.intern(0, words) }
    }

    /// The words of an interned list.
    #[inline]
    pub fn list(&self, id: ListId) -> &[u32] {
        self.store.content(id).1
    }

    /// The number of a synchronisation scope, for `Access::scope`. The empty name is the system's.
    pub(crate) fn sync_scope(&mut self, name: &[u8]) -> Result<u8, Invalid> {
        let name = self.intern(name);
        if name == StrId::EMPTY {
            return Ok(0);
        }
        let at = self.scopes.iter().position(|&known| known == name).unwrap_or(self.scopes.len());
        let number = u8::try_from(at + 1)
            .map_err(|_| Invalid::limit("more than 255 synchronisation scopes"))?;
        if at == self.scopes.len() {
            self.scopes.push(name);
        }
        Ok(number)
    }

    pub(crate) fn sync_scope_name(&self, number: u8) -> StrId {
        let name = usize::from(number).checked_sub(1).and_then(|at| self.scopes.get(at));
        name.copied().unwrap_or_default()
    }

    /// For a reader: says how much of a part it has read, so that a store can grow to its final
    /// size in few steps.
    pub(crate) fn note_progress(&mut self, part: Part, read: u64, all: u64) {
        // A later module's share says nothing of what a store holds.
        if self.modules.len() == 1 {
            self.store.expect_growth(part, all.max(read) as f32 / read.max(1) as f32);
        }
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
        match u32::try_from(items).ok().and_then(|items| self.unchecked_room.checked_sub(items)) {
            Some(unchecked_room) => self.unchecked_room = unchecked_room,
            None => self.check_room(items)?,
        }
        Ok(())
    }

    #[cold]
    fn check_room(&mut self, items: usize) -> Result<(), Invalid> {
        let room = self.id_limit.saturating_sub(self.store.extent());
        if items >= room {
            let cause = "the module is too large: it would outgrow the range of 32-bit ids";
            return Err(Invalid::limit(cause));
        }
        self.unchecked_room = (room - items).min(ITEMS_BETWEEN_CHECKS) as u32;
        Ok(())
    }

    /// Lends a key of `head` and then a word for each item. A short one is on the stack.
    #[inline(always)]
    fn with_words<T: Copy, R>(
        &mut self,
        head: &[u32],
        items: &[T],
        word: impl Fn(T) -> u32,
        work: impl FnOnce(&mut Self, &[u32]) -> R,
    ) -> R {
        let len = head.len() + items.len();
        let mut short = [0; 8];
        let mut long = None;
        let words = short.get_mut(..len).unwrap_or_else(|| {
            self.scratch.resize(len, 0);
            long.insert(std::mem::take(&mut self.scratch))
        });
        words[..head.len()].copy_from_slice(head);
        words[head.len()..].iter_mut().zip(items).for_each(|(out, &item)| *out = word(item));
        let result = work(self, words);
        if let Some(long) = long {
            self.scratch = long;
        }
        result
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
