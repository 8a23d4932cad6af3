//! The containers that have a block for each element, which follows the block's links.

use crate::containers::{BoxedReader, Buffer, Contents, Element, Reader, Role, Source};
use crate::types::{Integer, TypeId, Types, WORD};

struct Nodes {
    element: Element,
    /// The offset of the pointer to the first node, or to the root.
    first: u64,
    /// The offsets in a node of the pointers to further ones.
    links: &'static [u64],
    /// The bytes before the element.
    header: u64,
    /// For a hash table, the pointer to its buckets and their number.
    buckets: Option<[Integer; 2]>,
}

impl Nodes {
    /// The element is a parameter of the container, or of the member that does its work.
    fn new(
        types: &Types,
        holder: TypeId,
        parameter: &str,
        first: u64,
        links: &'static [u64],
        header: u64,
    ) -> Option<Self> {
        let element = Element::of_parameter(types, holder, parameter)?;
        Some(Self {
            element,
            first,
            links,
            header: header.next_multiple_of(element.align.max(1)),
            buckets: None,
        })
    }
}

/// A node has a colour, its parent, and its left and right children.
pub(super) fn tree(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let root = types.follow(id, "_M_header._M_parent")?.offset;
    let tree = types.find(id, "_M_t")?.type_id;
    Some(Box::new(Nodes::new(types, tree, "_Val", root, &[2 * WORD, 3 * WORD], 4 * WORD)?))
}

/// All nodes are in one list. Each may end in the hash of its key.
pub(super) fn hash_table(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let first = types.find(id, "_M_before_begin")?.offset;
    let nodes = Nodes::new(types, types.find(id, "_M_h")?.type_id, "_Value", first, &[0], WORD)?;
    let buckets = [types.integer(id, "_M_buckets")?, types.integer(id, "_M_bucket_count")?];
    Some(Box::new(Nodes { buckets: Some(buckets), ..nodes }))
}

/// The last node points back into the container.
pub(super) fn list(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let first = types.find(id, "_M_node")?.offset;
    Some(Box::new(Nodes::new(types, id, "_Tp", first, &[0], 2 * WORD)?))
}

pub(super) fn forward_list(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let first = types.find(id, "_M_head")?.offset;
    Some(Box::new(Nodes::new(types, id, "_Tp", first, &[0], WORD)?))
}

impl Reader for Nodes {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let mut unvisited = vec![memory.word(at + self.first)?];
        while let Some(address) = unvisited.pop() {
            if address == 0 || address == at + self.first {
                continue;
            }
            let block = memory[memory.block_around(address)?];
            let is_node = block.start == address && block.size >= self.header + self.element.size;
            // A container that is being changed may have a circle.
            (is_node && contents.buffers.len() < memory.blocks().len()).then_some(())?;
            contents.add_buffer(Buffer { address, size: block.size, spare: 0, slots: 1 });
            contents.add_run(Role::Element, self.element.type_id, address + self.header, 1);
            for link in self.links {
                unvisited.push(memory.word(address + link)?);
            }
        }
        let length = contents.buffers.len() as u64;
        contents.lengths = Some((length, length));

        // A lone bucket lies in the container itself.
        if let Some([buckets, count]) = self.buckets
            && let count @ 2.. = memory.integer(at, count)?
        {
            let address = memory.integer(at, buckets)?;
            contents.add_buffer(Buffer {
                address,
                size: count.checked_mul(WORD)?,
                ..Buffer::default()
            });
        }
        Some(())
    }
}
