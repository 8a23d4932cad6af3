//! A project's description of its own containers, from its config file.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The containers that a project describes. A type is named by its full path, without generic
/// arguments, and a field inside a field as `buf.ptr`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hints {
    #[serde(rename = "vector")]
    pub(crate) vectors: Vec<VectorHint>,
    #[serde(rename = "pointer")]
    pub(crate) pointers: Vec<PointerHint>,
}

/// Elements side by side.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VectorHint {
    #[serde(rename = "type")]
    pub(crate) path: String,
    pub(crate) pointer: String,
    pub(crate) length: String,
    /// Without one, the length.
    pub(crate) capacity: Option<String>,
    /// A generic parameter or a full path. Without one, what the pointer points to.
    pub(crate) element: Option<String>,
    /// What lies before the elements that the pointer is to.
    pub(crate) header: Option<HeaderHint>,
    #[serde(default)]
    pub(crate) borrowed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "a number of bytes, or the full path of a type")]
pub(crate) enum HeaderHint {
    Bytes(u64),
    Type(String),
}

/// A pointer to one value, whose spare bits may say of which type.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PointerHint {
    #[serde(rename = "type")]
    pub(crate) path: String,
    pub(crate) pointer: String,
    #[serde(default)]
    pub(crate) tag_mask: u64,
    /// A generic parameter or a full path, for each tag that marks a pointer. Without any, what
    /// the field points to.
    #[serde(default)]
    pub(crate) targets: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) borrowed: bool,
}

impl Hints {
    /// The types that are described.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let vectors = self.vectors.iter().map(|hint| &*hint.path);
        vectors.chain(self.pointers.iter().map(|hint| &*hint.path))
    }
}
