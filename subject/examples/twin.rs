//! A subject that does a known amount of work, to try what paired timing can resolve.
//!
//! `TWIN_WORK` is that amount in percent, 100 unless it is set. `scripts/measure/resolution` runs it.

use std::alloc::System;
use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::process::ExitCode;

use irweigh_subject::{Counting, Subject};

#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

struct Lines {
    lines: Vec<String>,
    work: usize,
}

impl Subject for Lines {
    const NAME: &str = "twin";
    const INPUT_FORMAT: &str = "text";

    /// Keeps the first lines of the file, over and over: 200 for each percent of work.
    fn load(input: &[u8]) -> Result<Self, Box<dyn Error>> {
        let work = std::env::var("TWIN_WORK").map_or(Ok(100), |percent| percent.parse())?;
        let first: Vec<&str> = str::from_utf8(input)?.lines().take(200).collect();
        Ok(Self { lines: first.repeat(work).into_iter().map(String::from).collect(), work })
    }

    fn instructions(&self) -> u64 {
        self.lines.len() as u64
    }

    fn values(&self) -> u64 {
        self.lines.len() as u64
    }

    /// The number of operations is the same for any amount of work.
    fn workload(&self, name: &str) -> Option<u64> {
        (name == "walk").then(|| {
            let mut hasher = DefaultHasher::new();
            self.lines.hash(&mut hasher);
            black_box(hasher.finish());
            (self.lines.len() / self.work) as u64
        })
    }
}

fn main() -> ExitCode {
    irweigh_subject::run::<Lines>(&HEAP)
}
