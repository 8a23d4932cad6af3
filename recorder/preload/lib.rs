//! The library that irweigh preloads into a program. It notes each block with the call stack that
//! allocated it, and makes a frozen copy of the process when irweigh should look at the heap.
//!
//! It knows nothing of ELF files or of any allocator. irweigh tells it which bytes to patch, and
//! how to unwind each return address that it meets.
//!
//! All of it runs within the program's allocator. So it never allocates, keeps no descriptor open,
//! raises no signal and leaves `errno` alone.
#![cfg(can_record)]
#![allow(unsafe_code)]

mod channel;
mod copy;
mod entries;
mod hooks;
mod lanes;
mod level;
mod memory;
mod moments;
mod peak;
mod shadow;
mod stacks;
mod start;
mod system;
mod table;
#[path = "../src/watch/wire.rs"]
mod wire;
