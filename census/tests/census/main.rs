//! Builds real programs, takes their census, and holds it to what their allocator says.
#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod builds;
mod classes;
mod debug_info;
mod structures;
