//! A program's side of the census: it records the live blocks, and copies its memory into files.
//! irweigh does the rest.

#[cfg(all(target_os = "linux", target_pointer_width = "64", not(miri)))]
pub(crate) mod linux;
#[cfg(all(target_os = "linux", target_pointer_width = "64", not(miri)))]
pub(crate) use linux as platform;

/// Elsewhere no census ever runs.
#[cfg(not(all(target_os = "linux", target_pointer_width = "64", not(miri))))]
pub(crate) mod platform {
    pub(crate) fn is_wanted() -> bool {
        false
    }
    pub(crate) fn begin(_allocator: &'static str, _model: crate::AllocatorModel) {}
    pub(crate) fn record(_block: crate::block::Block) {}
    pub(crate) fn end_move(_block: crate::block::Block, _held_during_copy: usize) {}
    pub(crate) use {record as erase, record as begin_move};
    pub(super) fn dump(_name: &str, _reference: usize, _marker: usize) {}
}

use std::any::TypeId;
use std::ffi::CStr;
use std::hint::black_box;
use std::marker::PhantomData;

/// The variable that names the folder for snapshots. irweigh sets it.
pub const CENSUS_VARIABLE: &CStr = c"IRWEIGH_CENSUS";

/// Lets `irweigh census` account for every byte that `root` owns or borrows, under this name.
/// Outside irweigh it does nothing.
///
/// [`Counting`](crate::Counting) must be the global allocator, and the program needs full debug
/// info. The copy is of one instant, and other threads wait at their next allocation until it is
/// written.
///
/// ```
/// use irweigh_subject::Counting;
/// use std::alloc::System;
///
/// #[global_allocator]
/// static HEAP: Counting<System> = Counting::new(System);
///
/// let words: Vec<String> = "a few words".split(' ').map(String::from).collect();
/// irweigh_subject::snapshot("split", &words);
/// ```
pub fn snapshot<T: ?Sized>(name: &str, root: &T) {
    if platform::is_wanted() {
        let reference = black_box(&raw const root).expose_provenance();
        let marker: fn() -> TypeId = marker::<&T>;
        platform::dump(name, reference, marker as usize);
    }
}

/// Never called. The debug info at this function's address names `Root`. Each instance returns a
/// different value, so that neither the compiler nor the linker can merge two of them.
#[inline(never)]
fn marker<Root>() -> TypeId {
    let root: &dyn Identified = &PhantomData::<Root>;
    // SAFETY: only a lifetime changes, of a value that holds nothing. Lifetimes are erased before
    // code is generated, and nobody uses the id.
    let root: &(dyn Identified + 'static) = unsafe { std::mem::transmute(root) };
    root.id()
}

/// Gives a `TypeId` to a type that borrows.
trait Identified {
    fn id(&self) -> TypeId
    where
        Self: 'static;
}

impl<T> Identified for PhantomData<T> {
    fn id(&self) -> TypeId
    where
        Self: 'static,
    {
        TypeId::of::<T>()
    }
}
