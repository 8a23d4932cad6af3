//! One value's block, behind a safe interface.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ops::Deref;
use std::ptr::NonNull;
use std::slice;

use irweigh_subject::KindLayout;

use super::dispatch::{Dispatch, Methods};
use crate::storage::layout::heap::{Body, Header, Operand};
use crate::vocabulary::{
    Container, Fields, Kind, OperandChange, Shape, Successors, Use, ValueId, Words, fields,
    for_kind, narrow,
};

const ALIGN: usize = 8;

/// How every node begins. It is packed to 4 bytes so that the pointer of `dyn` adds itself and no
/// padding.
#[repr(C, packed(4))]
pub(super) struct Prefix<D: Dispatch> {
    pointer: D::Pointer,
    header: Header,
    pub(super) operands: u32,
}

/// A node of the kind `K`.
#[repr(C, align(8))]
pub(super) struct Whole<D: Dispatch, K: Fields, L: Words> {
    pub(super) prefix: Prefix<D>,
    pub(super) body: Body<K, L>,
}

/// The bytes before a node with this many operands.
#[inline]
pub(super) fn operand_bytes(count: usize) -> usize {
    (count * size_of::<Operand>()).next_multiple_of(ALIGN)
}

fn block(operands: usize, node: usize) -> Layout {
    Layout::from_size_align(operand_bytes(operands) + node, ALIGN).expect("operands fit in memory")
}

/// Owns a block. It points at the `Whole`, whose kind is the header's and never changes.
pub(super) struct Node<D: Dispatch, L: Words>(NonNull<Prefix<D>>, PhantomData<L>);

impl<D: Dispatch, L: Words> Node<D, L> {
    /// For each kind, where its links begin and how many there are.
    const PLACES: [(u8, u8); Kind::ALL.len()] = {
        let mut places = [(0, 0); Kind::ALL.len()];
        let mut at = 0;
        while at < places.len() {
            places[at] = for_kind!(Kind::ALL[at], K => (
                offset_of!(Whole<D, K, L>, body) as u8,
                <K as Fields>::Place::<L>::LEN as u8,
            ));
            at += 1;
        }
        places
    };

    /// Allocates a block, writes the operands, and returns where the node of `size` bytes goes.
    #[inline]
    fn allocate(operands: &[ValueId], size: usize) -> NonNull<u8> {
        let block = block(operands.len(), size);
        // SAFETY: the block is not empty. The operands fit before the node, and end at it.
        unsafe {
            let Some(start) = NonNull::new(alloc::alloc(block)) else {
                alloc::handle_alloc_error(block)
            };
            let node = start.add(operand_bytes(operands.len()));
            let first = node.cast::<Operand>().sub(operands.len());
            for (at, &value) in operands.iter().enumerate() {
                first.add(at).write(Operand::new(value));
            }
            node
        }
    }

    #[inline]
    pub(super) fn new(shape: &Shape, operands: &[ValueId]) -> Self {
        let prefix = Prefix {
            pointer: D::pointer::<L>(shape.kind),
            header: Header::new(shape),
            operands: narrow(operands.len()),
        };
        let node =
            Self::allocate(operands, for_kind!(shape.kind, K => size_of::<Whole<D, K, L>>()));
        // SAFETY: there is room for a `Whole` of this kind, aligned to 8.
        unsafe {
            node.cast::<Prefix<D>>().write(prefix);
            for_kind!(shape.kind, K => {
                (&raw mut (*node.cast::<Whole<D, K, L>>().as_ptr()).body).write(Body::new(shape));
            });
        }
        Self(node.cast(), PhantomData)
    }

    /// A copy with other operands.
    pub(super) fn with_operands(&self, operands: &[ValueId]) -> Self {
        let size = self.size();
        let count = narrow(operands.len());
        let node = Self::allocate(operands, size);
        // SAFETY: both nodes are `size` bytes of plain data, in different blocks.
        unsafe {
            node.copy_from_nonoverlapping(self.0.cast(), size);
            node.cast::<Prefix<D>>().as_mut().operands = count;
        }
        Self(node.cast(), PhantomData)
    }

    #[inline]
    fn prefix(&self) -> &Prefix<D> {
        // SAFETY: the node is live as long as `self`.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub(super) fn header(&self) -> &Header {
        &self.prefix().header
    }

    // The header is never lent for writing: every cast below trusts its kind.
    #[inline]
    pub(super) fn set_first_use(&mut self, first: Option<Use>) {
        // SAFETY: `self` is the block's only owner.
        unsafe { self.0.as_mut().header.first_use = first }
    }

    #[inline]
    pub(super) fn operands(&self) -> &[Operand] {
        let count = self.prefix().operands as usize;
        // SAFETY: `allocate` wrote this many, ending at the node.
        unsafe { slice::from_raw_parts(self.0.cast::<Operand>().sub(count).as_ptr(), count) }
    }

    #[inline]
    pub(super) fn operands_mut(&mut self) -> &mut [Operand] {
        let count = self.prefix().operands as usize;
        // SAFETY: as in `operands`, and `self` is the block's only owner.
        unsafe { slice::from_raw_parts_mut(self.0.cast::<Operand>().sub(count).as_ptr(), count) }
    }

    #[inline]
    fn place_ptr(&self) -> NonNull<[u32]> {
        let (offset, len) = Self::PLACES[self.header().kind as usize];
        // SAFETY: the body lies within the node, and begins with its links.
        NonNull::slice_from_raw_parts(unsafe { self.0.byte_add(offset.into()) }.cast(), len.into())
    }

    #[inline]
    pub(super) fn place(&self) -> &[u32] {
        // SAFETY: the links are initialised words that live as long as `self`.
        unsafe { self.place_ptr().as_ref() }
    }

    #[inline]
    pub(super) fn place_mut(&mut self) -> &mut [u32] {
        // SAFETY: as in `place`, and `self` is the block's only owner.
        unsafe { self.place_ptr().as_mut() }
    }

    #[inline]
    fn methods(&self) -> impl Deref<Target = D::Receiver<L>> + use<D, L> {
        D::methods::<L>(self.prefix().pointer, self.header().kind)
    }

    #[inline]
    fn size(&self) -> usize {
        // SAFETY: these are the node's own methods.
        unsafe { self.methods().size(self.0.cast()) }
    }

    #[inline]
    pub(super) fn shape(&self) -> Shape {
        let mut shape = self.header().shape();
        // SAFETY: these are the node's own methods.
        unsafe { self.methods().describe(self.0.cast(), &mut shape) };
        shape
    }

    /// An integer is read after a test of its tag, with no dispatch, as a downcast is in LLVM.
    #[inline]
    pub(super) fn payload(&self) -> u64 {
        if self.header().kind != Kind::Integer {
            return self.shape().payload;
        }
        let mut shape = self.header().shape();
        // SAFETY: the tag says that the node is a `Whole` of this kind.
        let node = unsafe { self.0.cast::<Whole<D, fields::Integer, L>>().as_ref() };
        node.body.fields.describe(&mut shape);
        shape.payload
    }

    pub(super) fn set_shape(&mut self, shape: &Shape) {
        // SAFETY: `self` is the block's only owner, and `assign` leaves the kind as it is.
        unsafe { self.0.as_mut().header.assign(shape) };
        // SAFETY: these are the node's own methods, and `self` is its only owner.
        unsafe { self.methods().assign(self.0.cast(), shape) }
    }

    #[inline(always)]
    pub(super) fn successors(&self) -> Successors {
        // SAFETY: these are the node's own methods.
        unsafe { self.methods().successors(self.0.cast()) }
    }

    #[inline]
    pub(super) fn operand_change(&self) -> OperandChange {
        // SAFETY: these are the node's own methods.
        unsafe { self.methods().operand_change(self.0.cast()) }
    }

    #[inline]
    pub(super) fn container(&self) -> Container {
        // SAFETY: these are the node's own methods.
        unsafe { self.methods().container(self.0.cast()) }
    }

    pub(super) fn layout(kind: Kind) -> KindLayout {
        let size = for_kind!(kind, K => size_of::<Whole<D, K, L>>());
        let mut layout = KindLayout::new(kind.name(), size, ALIGN);
        layout.add_field("vtable", offset_of!(Prefix<D>, pointer), size_of::<D::Pointer>());
        layout.add_field("operand_count", offset_of!(Prefix<D>, operands), size_of::<u32>());
        Header::describe(&mut layout, offset_of!(Prefix<D>, header));
        let body = Self::PLACES[kind as usize].0.into();
        for_kind!(kind, K => Body::<K, L>::describe(kind, &mut layout, body));
        layout
    }
}

impl<D: Dispatch, L: Words> Drop for Node<D, L> {
    #[inline]
    fn drop(&mut self) {
        let operands = self.operands().len();
        let block = block(operands, self.size());
        // SAFETY: `allocate` made the block with this layout, this far before the node.
        unsafe { alloc::dealloc(self.0.cast::<u8>().sub(operand_bytes(operands)).as_ptr(), block) }
    }
}
