//! What a store of nodes provides. A node is a tag and a slice: a type, an attribute set, a list,
//! a string or a piece of metadata.

use bytemuck::Pod;
use irweigh_subject::{Group, KindLayout, Ledger, Row};

/// What a node's body is made of: bytes or words.
pub trait Element: Pod + Eq + From<u8> {}

impl Element for u8 {}
impl Element for u32 {}

/// A layout's nodes. Ids count from 1. Id 0, and an id that is only reserved, read as tag 0 with
/// an empty body.
pub trait NodeStore<E: Element>: Default {
    /// A new id, with no node yet.
    fn reserve(&mut self) -> u32;
    /// Gives an id its node, or another node.
    fn set(&mut self, id: u32, tag: u8, body: &[E]);
    /// Both at once.
    #[inline]
    fn push(&mut self, tag: u8, body: &[E]) -> u32 {
        let id = self.reserve();
        self.set(id, tag, body);
        id
    }
    fn get(&self, id: u32) -> (u8, &[E]);
    /// The word of the table's link.
    fn chain(&self, id: u32) -> u32;
    fn set_chain(&mut self, id: u32, next: u32);
    /// More than every id.
    fn bound(&self) -> u32;
    /// The largest index or offset in use.
    fn extent(&self) -> usize;
    /// Says that the load is likely to end with so many times the nodes that there are now.
    fn expect_growth(&mut self, _factor: f32) {}
    /// Gives back spare capacity after a load.
    fn shrink(&mut self);
    fn account(&self, ledger: &mut Ledger, labels: &Labels);
    /// A node with these fields, each a name and a number of words, if its size is fixed.
    fn layout(name: &str, fields: &[(&str, usize)]) -> Option<KindLayout>;
}

/// How the ledger calls the nodes of one store.
pub struct Labels {
    pub(crate) group: Group,
    /// One node, such as `type`. It is also the family of every kind in the store.
    pub(crate) noun: &'static str,
    /// The kind that a tag stands for.
    pub(crate) kind: fn(u8) -> &'static str,
}

impl Labels {
    /// The row of the nodes with this tag.
    pub(crate) fn kind_row<'a>(&self, ledger: &'a mut Ledger, tag: u8) -> &'a mut Row {
        let row = ledger.row(self.group, (self.kind)(tag));
        row.set_families(&[self.noun]);
        row
    }

    /// The row of what the store needs beside its nodes, such as `slots`.
    pub(crate) fn store_row<'a>(&self, ledger: &'a mut Ledger, part: &str) -> &'a mut Row {
        ledger.row(self.group, &format!("{} {part}", self.noun))
    }
}

/// How a layout turns the words of a metadata node into the bytes that it stores and compares.
/// Equal nodes must give equal bytes. The tag's top bit is the codec's own.
pub trait Codec {
    /// `fixed` says that the tag tells how many words there are.
    fn encode<'a>(
        tag: u8,
        words: &'a [u32],
        fixed: bool,
        scratch: &'a mut Vec<u8>,
    ) -> (u8, &'a [u8]);
    /// Appends the words, of which there are `fixed` if the tag tells.
    fn decode(tag: u8, bytes: &[u8], fixed: Option<usize>, words: &mut Vec<u32>);
    /// The word of a node whose tag tells that it has one.
    fn decode_word(bytes: &[u8]) -> u32;
}
