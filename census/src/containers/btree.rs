//! `BTreeMap`: nodes of up to 11 keys and values. An inner node is a leaf with edges after it.

use super::{BoxedReader, Buffer, Contents, Reader, Role, Source};
use crate::types::{Integer, Shape, TypeId, Types, WORD};

struct BTree {
    node: Node,
    entry_size: u64,
    length: Integer,
    /// Null in a map that never held anything.
    root: Integer,
    height: Integer,
    leaf_size: u64,
    inner_size: u64,
    edges: u64,
}

pub(super) fn reader(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let leaf = types.pointee(types.follow(id, "root.node")?.type_id)?;
    let inner = types.pointee(types.find(leaf, "parent")?.type_id)?;
    let node = Node::new(types, leaf)?;
    types.find(inner, "data").filter(|data| data.offset == 0)?;
    Some(Box::new(BTree {
        entry_size: types[node.key].size + types[node.value].size,
        node,
        length: types.integer(id, "length")?,
        root: types.integer(id, "root.node")?,
        height: types.integer(id, "root.height")?,
        leaf_size: types[leaf].size,
        inner_size: types[inner].size,
        edges: types.find(inner, "edges")?.offset,
    }))
}

impl Reader for BTree {
    fn elements(&self) -> Vec<TypeId> {
        self.node.elements()
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let mut unread = match memory.integer(at, self.root)? {
            0 => Vec::new(),
            root => vec![(root, memory.integer(at, self.height)?)],
        };
        let slots = self.node.slots;
        let mut entries = 0;
        while let Some((node, height)) = unread.pop() {
            if contents.buffers.len() > memory.blocks().len() {
                return None;
            }
            let length = self.node.add_entries(node, source, contents)?;
            let spare = (slots - length) * self.entry_size;
            let size = if height == 0 { self.leaf_size } else { self.inner_size };
            contents.add_buffer(Buffer { address: node, size, spare, slots });
            entries += length;
            if height > 0 {
                for edge in 0..=length {
                    unread.push((memory.word(node + self.edges + edge * WORD)?, height - 1));
                }
            }
        }
        contents.lengths = Some((entries, contents.buffers.len() as u64 * slots));
        (entries == memory.integer(at, self.length)?).then_some(())
    }
}

/// By itself it is read only where its map was not found, and each node is known by its site.
struct Node {
    key: TypeId,
    value: TypeId,
    length: Integer,
    slots: u64,
    keys: u64,
    values: u64,
}

pub(super) fn node(types: &Types, id: TypeId) -> Option<BoxedReader> {
    Some(Box::new(Node::new(types, id)?))
}

impl Node {
    /// For a leaf, or for an inner node, which begins with one.
    fn new(types: &Types, id: TypeId) -> Option<Self> {
        let keys = types.find(id, "keys")?;
        let Shape::Array { length: slots, .. } = types[keys.type_id].shape else { return None };
        Some(Self {
            key: types[id].parameter("K")?,
            value: types[id].parameter("V")?,
            length: types.integer(id, "len")?,
            slots,
            keys: keys.offset,
            values: types.find(id, "vals")?.offset,
        })
    }

    /// Returns how many it has.
    fn add_entries(&self, at: u64, source: &Source, contents: &mut Contents) -> Option<u64> {
        let length = source.memory.integer(at, self.length).filter(|&it| it <= self.slots)?;
        contents.add_run(Role::Key, self.key, at + self.keys, length);
        contents.add_run(Role::Value, self.value, at + self.values, length);
        Some(length)
    }
}

impl Reader for Node {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.key, self.value]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        contents.lengths = Some((self.add_entries(at, source, contents)?, self.slots));
        Some(())
    }
}
