//! Types, strings, lists and metadata with a block each.
//!
//! ```text
//! | length 4 | tag 1 | padding 3 | the table's link 0 or 4 | body ... |
//! ```

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ptr::NonNull;

use irweigh_subject::{KindLayout, Ledger};

use super::Slots;
use crate::storage::interface::{Codec, Element, Labels, NodeStore};
use crate::vocabulary::{Words, narrow};

#[repr(C)]
struct Head<E, L> {
    len: u32,
    tag: u8,
    link: L,
    body: [E; 0],
}

/// Owns one block, through a thin pointer.
struct Node<E, L>(NonNull<Head<E, L>>, PhantomData<Head<E, L>>);

impl<E, L> Node<E, L> {
    const BODY: usize = size_of::<Head<E, L>>();

    fn block(len: usize) -> Layout {
        Layout::from_size_align(Self::BODY + len * size_of::<E>(), align_of::<Head<E, L>>())
            .expect("a node is no larger than the slice that it copies")
    }

    #[inline]
    fn head(&self) -> &Head<E, L> {
        // SAFETY: the block begins with an initialised head, and lives as long as `self`.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    fn link_mut(&mut self) -> &mut L {
        // SAFETY: as in `head`, and `self` is the block's only owner.
        unsafe { &mut self.0.as_mut().link }
    }

    #[inline]
    fn body(&self) -> &[E] {
        // SAFETY: `new` wrote `len` elements after the head, whose size is a multiple of their
        // alignment.
        unsafe {
            std::slice::from_raw_parts(self.0.add(1).cast().as_ptr(), self.head().len as usize)
        }
    }
}

impl<E: Copy, L: Default> Node<E, L> {
    #[inline]
    fn new(tag: u8, body: &[E]) -> Self {
        let head = Head { len: narrow(body.len()), tag, link: L::default(), body: [] };
        let block = Self::block(body.len());
        // SAFETY: the block is not empty, and has room for the head and then the body.
        unsafe {
            let Some(start) = NonNull::new(alloc::alloc(block).cast::<Head<E, L>>()) else {
                alloc::handle_alloc_error(block)
            };
            start.write(head);
            start.add(1).cast::<E>().as_ptr().copy_from_nonoverlapping(body.as_ptr(), body.len());
            Self(start, PhantomData)
        }
    }
}

impl<E, L> Drop for Node<E, L> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated the block with this layout, and the length never changes.
        unsafe { alloc::dealloc(self.0.cast().as_ptr(), Self::block(self.head().len as usize)) }
    }
}

pub struct HeapNodes<E, L>(Slots<Node<E, L>>);

impl<E, L> Default for HeapNodes<E, L> {
    fn default() -> Self {
        Self(Slots::default())
    }
}

impl<E: Element, L: Words> NodeStore<E> for HeapNodes<E, L> {
    #[inline]
    fn reserve(&mut self) -> u32 {
        self.0.reserve()
    }

    #[inline]
    fn set(&mut self, id: u32, tag: u8, body: &[E]) {
        self.0.replace(id, Node::new(tag, body));
    }

    #[inline]
    fn get(&self, id: u32) -> (u8, &[E]) {
        self.0.find(id).map_or((0, &[]), |node| (node.head().tag, node.body()))
    }

    #[inline]
    fn chain(&self, id: u32) -> u32 {
        self.0.get(id).head().link.as_ref()[0]
    }

    #[inline]
    fn set_chain(&mut self, id: u32, next: u32) {
        self.0.get_mut(id).link_mut().as_mut()[0] = next;
    }

    fn bound(&self) -> u32 {
        narrow(self.0.bound())
    }

    fn extent(&self) -> usize {
        self.0.bound()
    }

    fn shrink(&mut self) {
        self.0.shrink();
    }

    fn account(&self, ledger: &mut Ledger, labels: &Labels) {
        let mut sizes = BTreeMap::<(u8, usize), usize>::new();
        for node in self.0.iter() {
            *sizes.entry((node.head().tag, node.body().len())).or_default() += 1;
        }
        let padding = Node::<E, L>::BODY - size_of::<u32>() - size_of::<u8>() - size_of::<L>();
        for ((tag, len), count) in sizes {
            let row = labels.kind_row(ledger, tag);
            let size = Node::<E, L>::block(len).size();
            row.count += count as u64;
            row.add_blocks(size, count, 0);
            row.split.fields += ((size - padding) * count) as u64;
            row.split.padding += (padding * count) as u64;
        }
        self.0.account(labels.store_row(ledger, "slots"));
    }

    fn layout(name: &str, fields: &[(&str, usize)]) -> Option<KindLayout> {
        let mut layout = KindLayout::new(name, 0, align_of::<Head<E, L>>());
        layout.add_field("length", offset_of!(Head<E, L>, len), size_of::<u32>());
        layout.add_field("kind", offset_of!(Head<E, L>, tag), size_of::<u8>());
        layout.add_field("chain", offset_of!(Head<E, L>, link), size_of::<L>());
        let mut at = Node::<E, L>::BODY;
        for &(name, words) in fields {
            layout.add_field(name, at, words * size_of::<u32>());
            at += words * size_of::<u32>();
        }
        layout.size = at as u64;
        Some(layout)
    }
}

/// Metadata as it comes: a word for every field.
pub struct PlainWords;

impl Codec for PlainWords {
    #[inline]
    fn encode<'a>(tag: u8, words: &'a [u32], _: bool, _: &'a mut Vec<u8>) -> (u8, &'a [u8]) {
        (tag, bytemuck::cast_slice(words))
    }

    fn decode(_: u8, bytes: &[u8], _: Option<usize>, words: &mut Vec<u32>) {
        words.extend(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes));
    }

    fn decode_word(bytes: &[u8]) -> u32 {
        bytes.first_chunk().copied().map_or(0, u32::from_ne_bytes)
    }
}
