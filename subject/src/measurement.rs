//! The one JSON object that a subject, and `irweigh measure`, prints.

use std::sync::Arc;

use crate::census::Census;
#[cfg(feature = "protocol")]
use crate::json::is_default;
use crate::{AllocatorModel, Cache, Counts, Distribution, KindLayout, Row};

/// The version of the protocol that this crate writes.
pub const PROTOCOL_VERSION: u32 = 2;

/// One module, held by one subject, under one allocator, in one process.
///
/// Heap figures leave out whatever was live before the load, the input buffer included.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Measurement {
    /// The version of the protocol.
    pub protocol: u32,
    /// The subject's name, such as `tagged-folding` or `llvm-22`.
    pub variant: String,
    /// `system`, `jemalloc` or another name.
    pub allocator: String,
    /// How that allocator rounds.
    #[cfg_attr(feature = "protocol", serde(default))]
    pub allocator_model: AllocatorModel,
    /// Whether it was converted from version 1 of the protocol. Its `peak_bytes` then lacks the
    /// second block of a `realloc`, and under glibc it and the heaps after edits are estimates.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub converted: bool,
    /// The input's format, such as `text` or `bitcode`.
    #[cfg_attr(feature = "protocol", serde(default))]
    pub input_format: String,
    /// A digest of the content held, where the subject has one.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub digest: Option<String>,
    /// Instructions held.
    pub instructions: u64,
    /// Values held.
    pub values: u64,
    /// Live heap after the load, as requested.
    pub requested_bytes: u64,
    /// The same with the allocator's rounding and headers. Under glibc it agrees with `mallinfo2`.
    pub live_bytes: u64,
    /// The same after edits to every function, where the subject has a workload for that.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub edited_bytes: Option<u64>,
    /// The same once the edited module has been compacted.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub compacted_bytes: Option<u64>,
    /// The most `live_bytes` during the load. A `realloc` that copies holds both blocks for a
    /// moment.
    pub peak_bytes: u64,
    /// The most `requested_bytes` during the load. A `realloc` replaces its old size.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub peak_requested_bytes: Option<u64>,
    /// Blocks live after the load.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub live_blocks: Option<u64>,
    /// Calls to the allocator during the load, `realloc` too.
    pub allocations: u64,
    /// Resident memory after the load. Shown, never gated on.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub resident_bytes: Option<u64>,
    /// Median time of a load with counting off, in milliseconds. 0 when it was not timed.
    #[cfg_attr(feature = "protocol", serde(default))]
    pub load_ms: f64,
    /// Where the live heap is.
    #[cfg_attr(feature = "protocol", serde(default))]
    pub ledger: Vec<Row>,
    /// `live_bytes` less the ledger's bytes. Negative when the ledger claims too much.
    #[cfg_attr(feature = "protocol", serde(default))]
    pub unattributed_bytes: i64,
    /// The layout of each kind.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub kinds: Vec<Arc<KindLayout>>,
    /// Timed workloads.
    #[cfg_attr(feature = "protocol", serde(default))]
    pub timings: Vec<Timing>,
    /// How long the module's lists are.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub distributions: Vec<Distribution>,
    /// The size of jemalloc's pages on the machine that measured, where that is not 4 KiB.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub jemalloc_page_bytes: Option<u64>,
    /// The census that the ledger was made from.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub census: Option<Box<Census>>,
    /// Whether the subject can stay alive and take turns with others, for paired times.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub takes_turns: bool,
}

impl Measurement {
    /// An empty measurement in the current version of the protocol.
    pub fn new(variant: &str, allocator: &str, allocator_model: AllocatorModel) -> Self {
        Self {
            protocol: PROTOCOL_VERSION,
            variant: variant.to_owned(),
            allocator: allocator.to_owned(),
            allocator_model,
            ..Self::default()
        }
    }

    /// Sets the heap figures, the ledger, and what the ledger leaves unexplained.
    pub fn set_heap(&mut self, counts: Counts, ledger: Vec<Row>) {
        self.requested_bytes = counts.requested_bytes;
        self.live_bytes = counts.live_bytes;
        self.peak_bytes = counts.peak_bytes;
        self.peak_requested_bytes = Some(counts.peak_requested_bytes);
        self.live_blocks = Some(counts.live_blocks);
        self.allocations = counts.allocations;
        self.set_ledger(ledger);
    }

    /// Sets the ledger, and what it leaves unexplained of `live_bytes`.
    pub fn set_ledger(&mut self, ledger: Vec<Row>) {
        let attributed = ledger.iter().map(|row| row.bytes).fold(0, u64::saturating_add);
        self.unattributed_bytes = self.live_bytes.wrapping_sub(attributed).cast_signed();
        self.ledger = ledger;
    }

    /// Sets the kinds. They are shared, since many modules have the same.
    pub fn set_kinds(&mut self, kinds: impl IntoIterator<Item = KindLayout>) {
        self.kinds = kinds.into_iter().map(Arc::new).collect();
    }

    /// Whether `live_bytes` holds more than the requests.
    pub fn is_rounded(&self) -> bool {
        self.allocator_model != AllocatorModel::Unrounded
    }

    /// What an allocator would spend on a block of this size, on the machine that measured.
    pub fn footprint(&self, model: AllocatorModel, size: u64) -> u64 {
        model.footprint_with_page(size, self.jemalloc_page_bytes)
    }

    /// What it would add to the requests of one of these rows.
    pub fn predicted_overhead(&self, model: AllocatorModel, row: &Row) -> u64 {
        row.overhead(|size| self.footprint(model, size))
    }

    /// The live heap under it, from the ledger's blocks. What is in no block counts as requested.
    pub fn predicted_bytes(&self, model: AllocatorModel) -> u64 {
        let overheads = self.ledger.iter().map(|row| self.predicted_overhead(model, row));
        overheads.fold(self.requested_bytes, u64::saturating_add)
    }

    /// The blocks that the ledger lists.
    pub fn listed_blocks(&self) -> u64 {
        self.ledger.iter().map(Row::block_count).fold(0, u64::saturating_add)
    }
}

/// Repeated runs of one workload.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Timing {
    /// The workload, such as `load`, `lookup`, `walk` or `drop`.
    pub workload: String,
    /// The state that the cache was put in. A workload that only reads has a timing for each.
    /// Without one, whole runs were timed, and the cache was left as it was.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub cache: Option<Cache>,
    /// Operations in one run: lookups, or instructions loaded, walked or dropped.
    pub operations: u64,
    /// Nanoseconds that each run took. With turns, there is one sample for each generation.
    pub samples_ns: Vec<f64>,
    /// Calls to the allocator in one run, counted apart from the timing.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub allocations: Option<u64>,
    /// For a workload that edits, `live_bytes` after one run.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub live_bytes_after: Option<u64>,
    /// For a workload whose set-up edits, `live_bytes` after that.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub live_bytes_before: Option<u64>,
    /// Timings of one series have their first samples from the same generation of processes, their
    /// second from the next, and so on.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub series: Option<u32>,
    /// Whether the samples are from processes that took turns with the others.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub paired: bool,
    /// What the processor does in one run.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub events: Option<Events>,
}

/// One run of a workload as Cachegrind counts it, without the kernel's part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Events {
    /// Machine instructions.
    pub instructions: u64,
    /// Conditional and indirect branches.
    pub branches: u64,
    /// The indirect ones alone: virtual calls and jump tables.
    pub indirect_branches: u64,
    /// Branches that a simple predictor got wrong.
    pub mispredictions: u64,
    /// Accesses that missed a simulated first-level cache.
    pub first_level_misses: u64,
    /// Those that missed the last level too.
    pub last_level_misses: u64,
}

impl Timing {
    /// A workload with these samples.
    pub fn new(workload: impl Into<String>, operations: u64, samples_ns: Vec<f64>) -> Self {
        Self { workload: workload.into(), operations, samples_ns, ..Self::default() }
    }
}
