//! The tags of nodes, and their names in the ledger.

use irweigh_subject::Group;

use super::Labels;
use crate::vocabulary::schema::metadata::NodeKind;

/// The tags of types.
pub(crate) mod ty {
    pub(crate) const VOID: u8 = 0;
    pub(crate) const LABEL: u8 = 1;
    pub(crate) const METADATA: u8 = 2;
    pub(crate) const TOKEN: u8 = 3;
    pub(crate) const X86_AMX: u8 = 4;
    /// `[format]`
    pub(crate) const FLOAT: u8 = 5;
    /// `[bits]`
    pub(crate) const INTEGER: u8 = 6;
    /// `[bits]`
    pub(crate) const BYTE: u8 = 7;
    /// `[address space]`
    pub(crate) const POINTER: u8 = 8;
    /// `[element, length, scalable]`
    pub(crate) const VECTOR: u8 = 9;
    /// `[element, low word of the length, high word]`
    pub(crate) const ARRAY: u8 = 10;
    /// `[name, number of types, type..., integer...]`
    pub(crate) const TARGET: u8 = 11;
    /// `[result, variadic, parameter...]`
    pub(crate) const FUNCTION: u8 = 12;
    /// `[field...]`
    pub(crate) const STRUCT: u8 = 13;
    pub(crate) const PACKED_STRUCT: u8 = 14;
    /// `[name, field...]`, never uniqued.
    pub(crate) const NAMED: u8 = 15;
    pub(crate) const PACKED_NAMED: u8 = 16;
    pub(crate) const OPAQUE: u8 = 17;
}

/// The tags of metadata.
pub(crate) mod md {
    use std::hint::select_unpredictable;

    use crate::vocabulary::schema::field::Field;
    use crate::vocabulary::schema::metadata::{NodeKind, field};

    /// An id that is only reserved.
    pub(crate) const PENDING: u8 = 0;
    /// `[value]`
    pub(crate) const VALUE: u8 = 1;
    /// `[id]`: it turned out to equal that one, and whoever still names it means that one.
    pub(crate) const FORWARD: u8 = 2;
    const FIRST_NODE: u8 = 3;
    /// Marks a node that is not uniqued.
    pub(crate) const DISTINCT: u8 = 0x40;
    /// The bit that a codec may use.
    pub(crate) const CODEC: u8 = 0x80;

    const _: () = assert!(NodeKind::ALL.len() <= (DISTINCT - FIRST_NODE) as usize);

    #[inline]
    pub(crate) const fn of(kind: NodeKind) -> u8 {
        kind as u8 + FIRST_NODE
    }

    #[inline]
    pub(crate) fn kind(tag: u8) -> Option<NodeKind> {
        NodeKind::from_u8((tag & (DISTINCT - 1)).checked_sub(FIRST_NODE)?)
    }

    /// The highest index of the metadata that a node names, or 0.
    #[inline(always)]
    pub(crate) fn newest_named(tag: u8, words: &[u32]) -> u32 {
        // A string's id is odd, and has no index.
        let index = |word: u32| if word & 1 == 0 { word / 2 } else { 0 };
        let at = |field: Field| index(words[usize::from(field.word)]);
        match kind(tag) {
            None => 0,
            Some(NodeKind::DILocation) => {
                at(field!(DILocation.scope)).max(at(field!(DILocation.inlinedAt)))
            }
            Some(kind) => {
                let named =
                    |(at, &word)| select_unpredictable(kind.is_reference(at), index(word), 0);
                words.iter().enumerate().map(named).fold(0, u32::max)
            }
        }
    }

    /// How many words a node has, if its tag tells.
    #[inline]
    pub(crate) fn fixed_words(tag: u8) -> Option<usize> {
        const WORDS: [Option<u8>; DISTINCT as usize] = {
            let mut words = [Some(1); DISTINCT as usize];
            let mut at = 0;
            while at < NodeKind::ALL.len() {
                words[FIRST_NODE as usize + at] = match NodeKind::ALL[at].fixed_words() {
                    Some(count) => Some(count as u8),
                    None => None,
                };
                at += 1;
            }
            words
        };
        WORDS[usize::from(tag & (DISTINCT - 1))].map(usize::from)
    }
}

fn type_kind(tag: u8) -> &'static str {
    match tag {
        ty::INTEGER => "integer-type",
        ty::BYTE => "byte-type",
        ty::POINTER => "pointer-type",
        ty::VECTOR => "vector-type",
        ty::ARRAY => "array-type",
        ty::TARGET => "target-type",
        ty::FUNCTION => "function-type",
        ty::STRUCT | ty::PACKED_STRUCT => "struct-type",
        ty::NAMED | ty::PACKED_NAMED | ty::OPAQUE => "named-struct-type",
        _ => "simple-type",
    }
}

fn metadata_kind(tag: u8) -> &'static str {
    match (md::kind(tag), tag & !md::CODEC) {
        (Some(NodeKind::Tuple), _) => "tuple",
        (Some(kind), _) => kind.name(),
        (None, md::VALUE) => "value-as-metadata",
        (None, _) => "metadata-forward",
    }
}

/// The labels of each `Pool`, in its order.
pub(in crate::storage) const POOLS: [Labels; 4] = [
    Labels { group: Group::Types, noun: "type", kind: type_kind },
    Labels { group: Group::Attributes, noun: "attribute-set", kind: |_| "attribute-set" },
    Labels { group: Group::Attributes, noun: "attribute-list", kind: |_| "attribute-list" },
    Labels { group: Group::Metadata, noun: "list", kind: |_| "list" },
];
pub(in crate::storage) const STRINGS: Labels =
    Labels { group: Group::Names, noun: "string", kind: |_| "string" };
pub(in crate::storage) const METADATA: Labels =
    Labels { group: Group::Metadata, noun: "metadata", kind: metadata_kind };
