//! `BTreeMap`: nodes of up to 11 keys and values. An inner node is a leaf with edges after it.

use super::{BoxedReader, Buffer, Contents, Element, Reader, Role, Source};
use crate::types::{Integer, Shape, TypeId, Types, WORD};

struct BTree {
    key: Element,
    value: Element,
    length: Integer,
    /// Null in a map that never held anything.
    root: Integer,
    height: Integer,
    leaf_size: u64,
    inner_size: u64,
    slots: u64,
    node_length: Integer,
    keys: u64,
    values: u64,
    edges: u64,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let leaf = types.pointee(types.follow(id, "root.node")?.type_id)?;
    let inner = types.pointee(types.find(leaf, "parent")?.type_id)?;
    let keys = types.find(leaf, "keys")?;
    let Shape::Array { length: slots, .. } = types[keys.type_id].shape else { return None };
    types.find(inner, "data").filter(|data| data.offset == 0)?;
    Some(Box::new(BTree {
        key: Element::of_parameter(types, id, "K")?,
        value: Element::of_parameter(types, id, "V")?,
        length: types.integer(id, "length")?,
        root: types.integer(id, "root.node")?,
        height: types.integer(id, "root.height")?,
        leaf_size: types[leaf].size,
        inner_size: types[inner].size,
        slots,
        node_length: types.integer(leaf, "len")?,
        keys: keys.offset,
        values: types.find(leaf, "vals")?.offset,
        edges: types.find(inner, "edges")?.offset,
    }))
}

impl Reader for BTree {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.key.type_id, self.value.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let mut unread = match memory.integer(at, self.root)? {
            0 => Vec::new(),
            root => vec![(root, memory.integer(at, self.height)?)],
        };
        let mut entries = 0;
        while let Some((node, height)) = unread.pop() {
            if contents.buffers.len() > memory.blocks().len() {
                return None;
            }
            let length = memory.integer(node, self.node_length)?;
            let spare = self.slots.checked_sub(length)? * (self.key.size + self.value.size);
            let size = if height == 0 { self.leaf_size } else { self.inner_size };
            contents.add_buffer(Buffer { address: node, size, spare, slots: self.slots });
            contents.add_run(Role::Key, self.key.type_id, node + self.keys, length);
            contents.add_run(Role::Value, self.value.type_id, node + self.values, length);
            entries += length;
            if height > 0 {
                for edge in 0..=length {
                    unread.push((memory.word(node + self.edges + edge * WORD)?, height - 1));
                }
            }
        }
        contents.lengths = Some((entries, contents.buffers.len() as u64 * self.slots));
        (entries == memory.integer(at, self.length)?).then_some(())
    }
}
