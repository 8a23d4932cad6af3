//! What a census found in one snapshot. Its JSON is what stays compatible.
//! Bytes are as requested, unless a name says otherwise.

use crate::Blocks;
#[cfg(feature = "protocol")]
use crate::json::is_default;

/// Declares plain records, of which each field may be missing from the JSON.
macro_rules! records {
    ($($record:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "protocol", serde(default))]
        $record
    )*};
}

records! {
    /// One snapshot.
    pub struct Census {
        pub name: String,
        /// The root's type. It is empty in a census of the whole program, which reaches every
        /// block.
        pub root: String,
        /// The compiler that laid the types out.
        pub compiler: String,
        /// The files and folders that the program's command named, and did not write to.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub inputs: Vec<String>,
        /// A digest of their contents, if that was taken.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub input_digest: Option<String>,
        /// The heap blocks that the root owns.
        pub reached_bytes: u64,
        pub reached_blocks: u64,
        /// The part of `reached_bytes` whose type is known.
        pub typed_bytes: u64,
        /// The blocks that the root sees only through references, and all that those own.
        pub borrowed_bytes: u64,
        pub borrowed_blocks: u64,
        /// The blocks that more than one pointer owns, and those that are held outside. The figures
        /// above have each of them once.
        pub shared_bytes: u64,
        pub shared_blocks: u64,
        /// The reached blocks that would outlive the root, since an `Rc` elsewhere leads to them.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub held_outside_bytes: u64,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub held_outside_blocks: u64,
        /// All that was live in the program.
        pub heap_bytes: u64,
        pub heap_blocks: u64,
        /// The most that the program had live up to this snapshot, or for its last, up to its exit.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub peak_bytes: Option<u64>,
        /// The largest in all first. Those that could occur, and do not, have a count of 0.
        pub types: Vec<Type>,
        /// The largest first.
        pub fields: Vec<OwningField>,
        /// The `Option`s that hold something, by field.
        pub filled_options: Vec<FilledOptions>,
        /// The range of each integer field that has many instances.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub numbers: Vec<Numbers>,
        /// Who owns what, each branch before its children.
        pub tree: Vec<Branch>,
        pub arenas: Vec<Arena>,
        /// The largest first.
        pub gaps: Vec<Gap>,
        /// The sizes that take the most of the heap that is neither reached nor borrowed.
        pub unreached: Vec<Blocks>,
        /// The blocks whose type no owner tells, or those that a root does not lead to. The largest
        /// first.
        pub sites: Vec<Site>,
        /// The name of the program's file, in a census of all of it.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub program: Option<String>,
        /// Why that has no types, if it lacks the debug info.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub lack_of_types: Option<String>,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub resident: Option<Resident>,
        /// The heap over the whole run.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub curve: Vec<CurvePoint>,
        /// Where this snapshot is on that curve.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub allocations_so_far: Option<u64>,
    }

    /// The blocks of one type that one line allocated.
    pub struct Site {
        /// The innermost that is no allocator's or container's. It is empty if that is not known.
        pub function: String,
        /// `FILE:LINE`, if the debug info has it.
        pub location: Option<String>,
        /// The container that the call stack names.
        #[cfg_attr(feature = "protocol", serde(rename = "type"))]
        pub type_name: Option<String>,
        /// Whether the values in these blocks are in the counts of their types.
        pub is_counted: bool,
        /// For blocks without a type, what no reference with a type leads to.
        pub bytes: u64,
        pub blocks: u64,
    }

    /// What lies between the heap, with the allocator's rounding, and resident memory.
    #[derive(Copy)]
    pub struct Resident {
        /// The most at any time of the run. The other figures are of the snapshot's moment.
        pub maximum_bytes: u64,
        /// The part of the heap that is not resident, since it was never written to.
        pub untouched_bytes: u64,
        /// What the allocator keeps between the blocks.
        pub free_bytes: u64,
        /// Code, constants and any other mapped file.
        pub file_bytes: u64,
        pub stack_bytes: u64,
        /// Statics, and anonymous mappings that hold no block.
        pub other_bytes: u64,
    }

    /// The highest heap since the point before.
    #[derive(Copy)]
    pub struct CurvePoint {
        /// The clock, which repeats from run to run.
        pub allocations: u64,
        pub bytes: u64,
    }

    /// A struct, an enum or a container that takes space.
    pub struct Type {
        /// The full path.
        pub name: String,
        pub size: u64,
        pub align: u64,
        /// Every live instance, inline ones too.
        pub count: u64,
        /// The blocks that may hold more instances, since their lengths are not known.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub uncounted_bytes: u64,
        /// In each instance of a struct, the bytes that no field covers.
        pub padding: u64,
        /// In all instances of an enum, the bytes that their variants do not need.
        pub unused_bytes: u64,
        /// The heap that the instances own, at any depth.
        pub owned_bytes: u64,
        /// Whether it is a tuple, or comes from the standard library or a known container's crate.
        pub is_library: bool,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub language: Language,
        /// For a class of C++, whether one that derives from it may use the padding at its end.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub lends_tail_padding: bool,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub fields: Vec<Field>,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub variants: Vec<Variant>,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub tag: Option<Tag>,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub niche: Option<Niche>,
        /// For a container, what one slot holds: an element, or a key and a value.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub elements: Vec<Field>,
        /// For a container whose blocks have fields before the elements, from the outside in.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub heads: Vec<Head>,
        /// For a union. Which of them is in use is not known, so they are not counted.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub members: Vec<Field>,
        /// For a struct, which of its mostly empty fields are filled in the same instances.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub filled_together: Vec<FilledTogether>,
        /// How many instances equal an earlier one, with all that they own. Library types and those
        /// of one word that own nothing are not compared.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub duplicates: Option<u64>,
        /// The blocks that those own, for the types whose duplicates own the most.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub duplicate_blocks: Option<Vec<FieldBlocks>>,
        /// `FILE:LINE` of its declaration, if the source was found.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub location: Option<String>,
        /// What `#[repr(..)]` lists there.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub repr: Vec<String>,
        /// Whether that depends on a `cfg`, or on a macro that could not be read.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub is_repr_in_doubt: bool,
    }

    /// The fields of a struct before its unsized last one.
    pub struct Head {
        pub fields: Vec<Field>,
    }

    /// The instances in which just these of the mostly empty fields are not empty.
    pub struct FilledTogether {
        pub fields: Vec<String>,
        pub count: u64,
    }

    /// Some of the blocks of an owning field.
    pub struct FieldBlocks {
        /// Its name in the ledger.
        pub row: String,
        pub blocks: Vec<Blocks>,
    }

    /// The integers of one type in one field.
    pub struct Numbers {
        /// As for an owning field.
        pub name: String,
        #[cfg_attr(feature = "protocol", serde(rename = "type"))]
        pub type_name: String,
        pub count: u64,
        pub is_signed: bool,
        /// How many bits the widest value needs, with its sign if the type has one.
        pub bits: u32,
        /// The two ends, only if a narrower type would hold them. Others may be keys or addresses.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub least: Option<i64>,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub largest: Option<i64>,
    }

    /// A field of a struct or a variant, or the room for elements inside a small vector.
    pub struct Field {
        pub name: String,
        #[cfg_attr(feature = "protocol", serde(rename = "type"))]
        pub type_name: String,
        pub offset: u64,
        pub size: u64,
        pub align: u64,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub niche: Option<Niche>,
        /// Whether it is a base class.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub is_base: bool,
        /// For a bit-field, whose `size` is that of its declared type.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub bits: Option<Bits>,
        /// In a type of the program's own, the heap that the field owns at any depth.
        pub owned_bytes: u64,
        /// Its blocks, and what the allocator adds to them.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub owned_blocks: u64,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub owned_rounding_bytes: u64,
        /// The instances in which it is `None`, zero or without elements, and owns nothing.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub empty: u64,
        /// At least so many have its commonest value, among the values that own nothing.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub commonest: u64,
    }

    /// Where a bit-field lies, from the byte at its offset on.
    #[derive(Copy)]
    pub struct Bits {
        pub first: u64,
        pub width: u64,
    }

    /// The number in a type that has the most values which it never takes.
    #[derive(Copy)]
    pub struct Niche {
        /// From the start of the type.
        pub offset: u64,
        pub size: u64,
        /// How many are spare. A tag of 16 bytes counts as one of 8, so that any JSON reader copes.
        pub values: u64,
    }

    /// A variant of an enum.
    pub struct Variant {
        pub name: String,
        pub count: u64,
        /// The bytes of its fields and its tag.
        pub size: u64,
        /// Whether it needs as much room as any variant does.
        pub sets_size: bool,
        /// The tag's value, unless every other value stands for this variant.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub tag_value: Option<u64>,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub fields: Vec<Field>,
        /// As for a struct.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub filled_together: Vec<FilledTogether>,
    }

    /// Where an enum says which variant it is.
    pub struct Tag {
        pub offset: u64,
        pub size: u64,
        /// Whether it lies in one variant's field, as values that the field cannot have.
        pub is_niche: bool,
    }

    /// The containers or references of one type, in one field of the program's own types.
    pub struct OwningField {
        /// Such as `ir::Func.locals`. `[]` stands for the elements of a container on the way.
        pub name: String,
        /// The type that declares the field. Empty for the root.
        pub owner: String,
        pub container: String,
        /// What one slot holds: an element, or a key and a value.
        pub element_types: Vec<String>,
        /// Whether the way here leads through a reference.
        pub is_borrowed: bool,
        /// Whether the type of the blocks comes from their allocation sites, and not from an owner.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub is_typed_by_site: bool,
        /// How many containers.
        pub count: u64,
        pub elements: u64,
        /// The heap blocks that they own.
        pub blocks: u64,
        pub bytes: u64,
        /// The part of `bytes` and `placed_bytes` that holds nothing yet.
        pub spare_bytes: u64,
        /// The part of that in pages that hold only zeros, if any block has a page to spare. Such
        /// pages are taken not to be resident.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub untouched_bytes: Option<u64>,
        /// What the allocator adds to `bytes`: its rounding and its headers.
        pub rounding_bytes: u64,
        /// What they take up inside the blocks of an arena, or of an owner that was not reached.
        pub placed_bytes: u64,
        /// The blocks that they are the first to point into, and whose owner was not reached.
        pub seen_blocks: u64,
        pub seen_bytes: u64,
        /// How many of them share a block that was counted before.
        pub shared: u64,
        /// Those of its blocks that have several owners.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub shared_blocks: Vec<SharedBlocks>,
        /// For owned strings and bytes, the lengths of those that repeat an earlier one.
        pub duplicate_bytes: u64,
        /// How many those are.
        pub duplicates: u64,
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub lengths: Vec<Lengths>,
    }

    /// The `Option`s of one type, in one field, that are `Some`.
    pub struct FilledOptions {
        /// As for an owning field.
        pub name: String,
        #[cfg_attr(feature = "protocol", serde(rename = "type"))]
        pub type_name: String,
        pub count: u64,
    }

    /// The blocks that the same fields share.
    pub struct SharedBlocks {
        /// The names of those owning fields.
        pub owners: Vec<String>,
        /// Whether their counts tell of a further owner, which was not found.
        pub has_other_owner: bool,
        pub blocks: Vec<Blocks>,
    }

    /// The containers of one length and capacity that were filled in one way.
    pub struct Lengths {
        pub length: u64,
        pub capacity: u64,
        pub count: u64,
        /// Unless they have no block, or its allocation site is not known.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub filled_by: Option<Filling>,
        /// The element of the vector that they were collected from.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub source: Option<Field>,
        /// For owned strings and bytes, how many repeat an earlier one.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub duplicates: u64,
    }

    /// An owning field, on one way from the root. A field that recurs is folded into its ancestor.
    pub struct Branch {
        pub name: String,
        /// 0 for the fields that the root holds inline.
        pub depth: u32,
        /// With all that lies below it, the branches that are too small to be listed too.
        pub bytes: u64,
    }

    /// The arenas in one field.
    pub struct Arena {
        pub name: String,
        pub blocks: u64,
        pub reserved_bytes: u64,
        /// What the nodes that were reached take up.
        pub node_bytes: u64,
        /// What was never handed out, where that is known.
        pub free_bytes: Option<u64>,
    }

    /// A field at which the walk had to stop, or beyond which it cannot be sure.
    pub struct Gap {
        pub field: String,
        #[cfg_attr(feature = "protocol", serde(rename = "type"))]
        pub type_name: String,
        /// Why, such as `raw pointer` or `union`.
        pub cause: String,
        /// Whether this is what an arena has handed out beyond the nodes that were reached.
        pub is_arena: bool,
        /// How many times.
        pub count: u64,
        /// The blocks that it is taken to own, without the nodes that were found in them.
        pub untyped_bytes: u64,
        /// Further blocks that it may own, found by taking every word for a pointer. This is a
        /// guess, and is no part of `reached_bytes`.
        pub guessed_bytes: u64,
        /// Where the walk went on, what it counted there although that may be stale.
        #[cfg_attr(feature = "protocol", serde(skip_serializing_if = "is_default"))]
        pub doubtful_bytes: Option<u64>,
        /// The sizes that take the most of both.
        pub blocks: Vec<Blocks>,
    }
}

/// Whose rules a type is laid out by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Language {
    /// rustc's.
    #[default]
    #[cfg_attr(feature = "protocol", serde(rename = "rust"))]
    Rust,
    /// Those of the Itanium ABI, which C follows too.
    #[cfg_attr(feature = "protocol", serde(rename = "c++"))]
    Cpp,
}

/// What gave a container its block, as the allocation site tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "protocol", serde(rename_all = "kebab-case"))]
pub enum Filling {
    /// It grew for one more element.
    Push,
    /// It grew for any number of them, as in `extend` and `reserve`.
    Extend,
    /// `collect` allocated it for the elements that the iterator promised.
    Collect,
    /// It is a copy of a slice.
    Clone,
    /// The program asked for this capacity.
    Exact,
    /// It was larger, and was cut down.
    Shrink,
    /// `collect` took over the block of a vector of other elements.
    Reuse,
}

impl Census {
    /// Whether it starts from every live block, and not from a root.
    pub fn is_of_whole_program(&self) -> bool {
        self.root.is_empty()
    }

    /// What its arenas have reserved, and not handed out.
    pub fn free_arena_bytes(&self) -> u64 {
        self.arenas.iter().filter_map(|arena| arena.free_bytes).fold(0, u64::saturating_add)
    }
}

impl Bits {
    /// How many bytes it touches.
    pub fn bytes(self) -> u64 {
        self.first.saturating_add(self.width).div_ceil(8)
    }
}

impl Niche {
    /// That of a number of this size, which takes this many of its values.
    pub fn of_number(size: u64, taken: u128) -> Option<Self> {
        let largest = u64::MAX.unbounded_shr(64 - 8 * size.min(8) as u32);
        let values = largest.checked_sub(taken.saturating_sub(1).try_into().ok()?)?;
        (values > 0).then_some(Self { offset: 0, size, values })
    }

    /// All spare values, also of a tag of 16 bytes. The compiler ranks niches by this.
    pub fn spare_values(self) -> u128 {
        // The only other niche of that size is the one value of a `NonZero`.
        let is_wide_tag = self.size > 8 && self.values > 1;
        let uncounted = if is_wide_tag { u128::MAX << 64 } else { 0 };
        uncounted + u128::from(self.values)
    }
}

/// The name of an owning field's row in the ledger, and of its branches.
pub fn row_name(field: &str, is_borrowed: bool) -> String {
    if is_borrowed { format!("{field} (borrowed)") } else { field.to_owned() }
}
