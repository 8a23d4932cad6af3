//! One life of a module: load, the workloads, drop. Each is either timed or counted, never both.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use irweigh_core::Input;
use irweigh_subject::Timing;
use irweigh_variants::NamedVariant;

use crate::contenders::variants;
use crate::process::allocator::HEAP;
use crate::timing::samples::COMPACT;

pub(super) fn run(
    variant: &NamedVariant,
    input: &Input,
    names: &[String],
    counting: bool,
) -> Result<Vec<Timing>> {
    let workloads = variants::select_workloads(names);
    // Room for all, so that the list adds nothing to the heap that is counted.
    let mut usages = Vec::with_capacity(workloads.len() + 2);
    if counting {
        HEAP.start();
    }
    let (loaded, load) = Usage::of(|| variant.load(input));
    let mut loaded = loaded?;
    let instructions = loaded.ir().counts().instructions;
    usages.push(("load", instructions, load));
    for workload in workloads.iter().filter(|workload| !matches!(workload.name(), "load" | "drop"))
    {
        let mut run = workload.prepare(&mut loaded, input)?;
        run.reset();
        let before = (workload.name() == COMPACT).then(|| HEAP.counts().live_bytes);
        let (operations, mut usage) = Usage::of(|| run.run());
        drop(run);
        usage.live_bytes_before = before;
        usage.live_bytes_after = workload.edits().then(|| HEAP.counts().live_bytes);
        usages.push((workload.name(), operations, usage));
    }
    loaded.discard_recording();
    usages.push(("drop", instructions, Usage::of(|| drop(loaded)).1));
    HEAP.stop();

    // A module may have no request of some class, and then there is no cost to give.
    usages.retain(|&(name, operations, _)| {
        names.iter().any(|wanted| wanted == name) && (operations > 0 || name == "load")
    });
    Ok(usages
        .into_iter()
        .map(|(name, operations, usage)| usage.timing(name, operations, counting))
        .collect())
}

struct Usage {
    nanoseconds: f64,
    allocations: u64,
    live_bytes_before: Option<u64>,
    live_bytes_after: Option<u64>,
}

impl Usage {
    fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let before = HEAP.counts().allocations;
        let start = Instant::now();
        let result = black_box(work());
        let nanoseconds = start.elapsed().as_nanos() as f64;
        let allocations = HEAP.counts().allocations - before;
        (result, Self { nanoseconds, allocations, live_bytes_before: None, live_bytes_after: None })
    }

    /// Counting slows a run down, so a run gives counts or a time.
    fn timing(self, workload: &str, operations: u64, counting: bool) -> Timing {
        let mut timing = Timing::new(workload, operations, Vec::new());
        if counting {
            timing.allocations = Some(self.allocations);
            timing.live_bytes_before = self.live_bytes_before;
            timing.live_bytes_after = self.live_bytes_after;
        } else {
            timing.samples_ns.push(self.nanoseconds);
        }
        timing
    }
}
