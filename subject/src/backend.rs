//! How much the allocator that a [`Counting`](crate::Counting) wraps really hands out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::any::type_name;

use crate::AllocatorModel;

/// The name of an allocator that is not known, and was not asked.
const OTHER: &str = "another allocator";

/// An allocator that can say so itself, for [`Counting::of_backend`](crate::Counting::of_backend).
pub trait Backend: GlobalAlloc {
    /// The allocator's name in results. `system`, `glibc`, `jemalloc` and `mimalloc` are known.
    fn name(&self) -> &'static str;

    /// The bytes that this block holds, after the allocator's rounding. It is called from within
    /// the global allocator, so it must not allocate, and a panic in it aborts the program.
    ///
    /// # Safety
    ///
    /// `block` must be live, and must have come from this allocator with this layout.
    unsafe fn usable_size(&self, block: *mut u8, layout: Layout) -> usize;

    /// The usable size that a request of this size is expected to get.
    fn round(&self, size: u64) -> u64;
}

/// Rounding is known for glibc. Other system allocators count requested bytes.
impl Backend for System {
    fn name(&self) -> &'static str {
        "system"
    }

    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe fn usable_size(&self, block: *mut u8, _: Layout) -> usize {
        // SAFETY: `System` takes its blocks from `malloc`, and the caller promises a live one.
        unsafe { libc::malloc_usable_size(block.cast()) }
    }

    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    unsafe fn usable_size(&self, _: *mut u8, layout: Layout) -> usize {
        layout.size()
    }

    fn round(&self, size: u64) -> u64 {
        let model = system_model();
        model.footprint(size) - model.header_bytes()
    }
}

/// The methods of a [`Backend`], for an allocator that need not be one.
#[derive(Debug)]
pub(crate) struct Sizes<A> {
    pub(crate) name: fn(&A) -> &'static str,
    pub(crate) usable_size: unsafe fn(&A, *mut u8, Layout) -> usize,
    pub(crate) round: fn(&A, u64) -> u64,
}

impl<A> Sizes<A> {
    /// glibc is asked, and jemalloc and mimalloc are modelled. Any other counts requested bytes.
    pub(crate) const BY_TYPE: Self = Self {
        name: |_| name_of::<A>(),
        usable_size: usable_size_by_type,
        round: |_, size| round_by_type::<A>(size),
    };
}

impl<A: Backend> Sizes<A> {
    pub(crate) const OF_BACKEND: Self =
        Self { name: A::name, usable_size: A::usable_size, round: A::round };
}

fn name_of<A>() -> &'static str {
    match type_name::<A>() {
        name if name == type_name::<System>() => System.name(),
        name if name.ends_with("::Jemalloc") => "jemalloc",
        name if name.ends_with("::MiMalloc") => "mimalloc",
        _ => OTHER,
    }
}

fn round_by_type<A>(size: u64) -> u64 {
    let model = AllocatorModel::named(name_of::<A>());
    model.footprint(size) - model.header_bytes()
}

/// # Safety
///
/// As for [`Backend::usable_size`].
unsafe fn usable_size_by_type<A>(_: &A, block: *mut u8, layout: Layout) -> usize {
    match type_name::<A>() == type_name::<System>() {
        // SAFETY: the caller's promise.
        true => unsafe { System.usable_size(block, layout) },
        false => round_by_type::<A>(layout.size() as u64) as usize,
    }
}

impl AllocatorModel {
    /// The model of the allocator that has this name on this machine.
    pub fn named(name: &str) -> Self {
        match name {
            "system" => return system_model(),
            OTHER => return Self::Unrounded,
            _ => {}
        }
        let known = Self::NAMES.iter().find(|(_, known)| *known == name);
        known.map_or(Self::Other, |&(model, _)| model)
    }
}

/// `LD_PRELOAD` or a sanitizer may have replaced glibc's `malloc`. Only glibc's own gives a byte
/// at least 24, and 8 less than a multiple of 16.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn system_model() -> AllocatorModel {
    static IS_GLIBC: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        // SAFETY: the block is fresh, or null, and is freed once.
        let usable = unsafe {
            let block = libc::malloc(1);
            let usable = libc::malloc_usable_size(block);
            libc::free(block);
            usable
        };
        usable >= 24 && usable % 16 == 8
    });
    if *IS_GLIBC { AllocatorModel::Glibc } else { AllocatorModel::Other }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn system_model() -> AllocatorModel {
    AllocatorModel::Unrounded
}
