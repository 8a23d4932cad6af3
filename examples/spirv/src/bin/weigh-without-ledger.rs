//! The subject of `main.rs` without `account` and `kinds`. irweigh takes both from a census.

use std::alloc::System;
use std::error::Error;
use std::process::ExitCode;

use irweigh_subject::{Counting, Subject};

#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

fn main() -> ExitCode {
    irweigh_subject::run::<Spirv>(&HEAP)
}

struct Spirv(rspirv::dr::Module);

impl Subject for Spirv {
    const NAME: &str = "rspirv";
    const INPUT_FORMAT: &str = "spirv";

    fn load(input: &[u8]) -> Result<Self, Box<dyn Error>> {
        Ok(Self(rspirv::dr::load_bytes(input)?))
    }

    fn instructions(&self) -> u64 {
        self.0.all_inst_iter().count() as u64
    }

    fn values(&self) -> u64 {
        self.0.all_inst_iter().filter(|instruction| instruction.result_id.is_some()).count() as u64
    }
}
