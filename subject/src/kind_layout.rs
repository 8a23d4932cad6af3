//! Where each field of a kind of node lies.

#[cfg(feature = "protocol")]
use crate::json::is_default;

/// The fixed part of one kind of node, byte by byte. Bytes that no field covers are padding.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct KindLayout {
    /// The kind, named as its ledger row is.
    pub name: String,
    /// Bytes, without trailing operands.
    pub size: u64,
    /// Alignment in bytes.
    pub align: u64,
    /// Whether nodes lie side by side in an arena, so that no size class applies to one.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub in_arena: bool,
    /// When several kinds share slots of one size, as the variants of an enum do, the ledger row
    /// that lists the blocks of their arena. The largest of those kinds sets the size for all.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub shared_arena: Option<String>,
    /// The classes that it derives from, directly or not. It grows with each of them.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub bases: Vec<String>,
    /// The class of each member that it has inline at any depth, as often as it has one.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub member_types: Vec<String>,
    /// The fields, by offset. Empty when they are not known.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub fields: Vec<FieldLayout>,
}

/// One field of a [`KindLayout`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FieldLayout {
    /// The field's name. A vtable pointer is called `vtable`.
    pub name: String,
    /// Bytes from the start of the node.
    pub offset: u64,
    /// Bytes.
    pub size: u64,
}

impl KindLayout {
    /// A kind with no fields yet.
    pub fn new(name: impl Into<String>, size: usize, align: usize) -> Self {
        Self { name: name.into(), size: size as u64, align: align as u64, ..Self::default() }
    }

    /// Adds a field, unless it takes no space.
    pub fn add_field(&mut self, name: impl Into<String>, offset: usize, size: usize) {
        if size > 0 {
            let field = FieldLayout { name: name.into(), offset: offset as u64, size: size as u64 };
            let at = self.fields.partition_point(|other| other.offset <= field.offset);
            self.fields.insert(at, field);
        }
    }

    /// The bytes that no field covers.
    pub fn padding(&self) -> u64 {
        self.size.saturating_sub(self.fields.iter().map(|field| field.size).sum())
    }
}

/// The [`KindLayout`] of a struct, from its type and the fields that are visible here.
///
/// ```
/// #[repr(C)]
/// struct Add {
///     opcode: u8,
///     operands: [u32; 2],
/// }
///
/// let layout = irweigh_subject::kind_layout!("Add", Add { opcode, operands });
/// assert_eq!((layout.size, layout.padding()), (12, 3));
/// assert_eq!(layout.fields[1].offset, 4);
/// ```
///
/// Every field must be named, so that a new one cannot pass for padding:
///
/// ```compile_fail
/// struct Add {
///     opcode: u8,
///     flags: u8,
/// }
///
/// irweigh_subject::kind_layout!("Add", Add { opcode });
/// ```
///
/// End the list with `..` when some fields are private. Their bytes then count as padding.
#[macro_export]
macro_rules! kind_layout {
    ($name:expr, $kind:path { $($field:ident,)* .. }) => {{
        fn size_of_field<K, F>(_: fn(&K) -> &F) -> usize {
            ::core::mem::size_of::<F>()
        }
        let mut layout = $crate::KindLayout::new(
            $name,
            ::core::mem::size_of::<$kind>(),
            ::core::mem::align_of::<$kind>(),
        );
        $(layout.add_field(
            stringify!($field),
            ::core::mem::offset_of!($kind, $field),
            size_of_field(|kind: &$kind| &kind.$field),
        );)*
        layout
    }};
    ($name:expr, $kind:path { $($field:ident),* $(,)? }) => {{
        let _names_every_field = |$kind { $($field: _),* }: &$kind| ();
        $crate::kind_layout!($name, $kind { $($field,)* .. })
    }};
}
