//! A census of rspirv's IR: `irweigh census -- target/release/census-spirv kernels.spv`

use std::alloc::System;
use std::error::Error;

use irweigh_subject::{Counting, snapshot};

#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: census-spirv MODULE")?;
    let module = rspirv::dr::load_bytes(std::fs::read(path)?)?;
    snapshot("loaded", &module);
    Ok(())
}
