//! Builds real programs, and holds the predictions to what rustc and the allocator then do.
#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod by_hand;
mod census;
mod expressions;
mod footprint;
mod generated;
mod resident;
mod source;
mod types;
mod values;
