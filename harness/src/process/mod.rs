//! This process and those that it starts: their allocator, signals, streams and temporary files.

#[allow(unsafe_code)]
pub(crate) mod allocator;
pub(crate) mod child;
pub(crate) mod console;
#[allow(unsafe_code)]
pub(crate) mod interrupt;
#[allow(unsafe_code)]
pub(crate) mod launcher;
#[allow(unsafe_code)]
pub(crate) mod leftovers;
#[allow(unsafe_code)]
pub(crate) mod machine;
#[allow(unsafe_code)]
pub(crate) mod private;
pub(crate) mod progress;
pub(crate) mod scratch;
pub(crate) mod status;
