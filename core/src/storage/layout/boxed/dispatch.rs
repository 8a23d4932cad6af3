//! The one thing in which `dyn` and `tagged` differ: how a method finds the kind's own code.

use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;

use super::node::Whole;
use crate::storage::interface::Layout;
use crate::vocabulary::{
    Container, Fields, Kind, OperandChange, Shape, Successors, Words, for_kind,
};

/// A way to reach a kind's methods.
pub trait Dispatch: Sized + 'static {
    /// What each node holds for it.
    type Pointer: Copy;
    type Receiver<L: Words>: Methods + ?Sized;

    fn pointer<L: Words>(kind: Kind) -> Self::Pointer;
    fn methods<L: Words>(
        pointer: Self::Pointer,
        kind: Kind,
    ) -> impl Deref<Target = Self::Receiver<L>>;
}

/// The methods of the kind `K`.
struct Of<D, K, L>(PhantomData<(D, K, L)>);

/// Declares the virtual methods once: the trait, its implementation for each kind, and the `match`
/// that stands in for a vtable.
macro_rules! methods {
    ($(
        fn $name:ident($node:pat_param $(, $argument:ident: $ty:ty)*) -> $result:ty $body:block
    )*) => {
        /// The methods that depend on a value's kind. Each must be given a live node of the
        /// receiver's kind, which nothing else is using if the method writes to it.
        #[allow(clippy::missing_safety_doc, reason = "the trait's contract covers them all")]
        pub trait Methods {
            $(unsafe fn $name(&self, node: NonNull<()> $(, $argument: $ty)*) -> $result;)*
        }

        impl<D: Dispatch, K: Fields, L: Words> Methods for Of<D, K, L> {$(
            #[inline]
            #[allow(unused_unsafe, reason = "some methods never look at the node")]
            unsafe fn $name(&self, node: NonNull<()> $(, $argument: $ty)*) -> $result {
                let $node = node.cast::<Whole<D, K, L>>().as_ptr();
                // SAFETY: the caller vouches that the node is a live `Whole` of this kind.
                unsafe { $body }
            }
        )*}

        #[cfg(feature = "layout-tagged")]
        impl<L: Words> Methods for Switch<L> {$(
            // The compiler thinks so many arms too large to inline. Left to it, a tag would pay
            // for a call as well as for its jump.
            #[inline(always)]
            unsafe fn $name(&self, node: NonNull<()> $(, $argument: $ty)*) -> $result {
                // SAFETY: the arm that is taken is that of the node's own tag.
                unsafe {
                    for_kind!(self.0, K => {
                        Of::<Tagged, K, L>(PhantomData).$name(node $(, $argument)*)
                    })
                }
            }
        )*}
    };
}

// `size` is the destructor's part: no kind owns more than its block.
methods! {
    fn size(_) -> usize { size_of::<Whole<D, K, L>>() }
    fn describe(node, shape: &mut Shape) -> () { (*node).body.fields.describe(shape) }
    fn assign(node, shape: &Shape) -> () { (*node).body.fields = K::from_shape(shape) }
    fn successors(node) -> Successors { (*node).body.fields.successors((*node).prefix.operands) }
    fn operand_change(node) -> OperandChange { (*node).body.fields.operand_change() }
    fn container(node) -> Container { (*node).body.fields.container() }
}

/// The layout `dyn`: each value holds one pointer to a trait object, as a C++ object holds its
/// vtable's. Stable Rust has no thin trait objects, so the call takes one more load than in C++.
#[cfg(feature = "layout-dyn")]
pub struct Dyn;

#[cfg(feature = "layout-dyn")]
impl Layout for Dyn {
    const NAME: &str = "dyn";
}

#[cfg(feature = "layout-dyn")]
impl Dispatch for Dyn {
    type Pointer = &'static &'static dyn Methods;
    type Receiver<L: Words> = dyn Methods;

    #[inline]
    fn pointer<L: Words>(kind: Kind) -> Self::Pointer {
        for_kind!(kind, K => const { &(&Of::<Dyn, K, L>(PhantomData) as &'static dyn Methods) })
    }

    #[inline]
    fn methods<L: Words>(pointer: Self::Pointer, _: Kind) -> impl Deref<Target = dyn Methods> {
        *pointer
    }
}

/// The layout `tagged`: the blocks of `dyn` without the pointer, dispatched by a `match` on the
/// tag.
#[cfg(feature = "layout-tagged")]
pub struct Tagged;

#[cfg(feature = "layout-tagged")]
pub struct Switch<L>(Kind, PhantomData<L>);

#[cfg(feature = "layout-tagged")]
impl Layout for Tagged {
    const NAME: &str = "tagged";
}

#[cfg(feature = "layout-tagged")]
impl Dispatch for Tagged {
    type Pointer = ();
    type Receiver<L: Words> = Switch<L>;

    #[inline]
    fn pointer<L: Words>(_: Kind) {}

    #[inline]
    fn methods<L: Words>((): (), kind: Kind) -> impl Deref<Target = Switch<L>> {
        // Only for its `Deref`.
        std::mem::ManuallyDrop::new(Switch(kind, PhantomData))
    }
}
