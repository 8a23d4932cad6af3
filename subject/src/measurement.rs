//! The one JSON object that a subject, and `irweigh measure`, prints.

use crate::census::Census;
use crate::rounding::{SMALLEST_PAGE, round_glibc, round_jemalloc_with_page};
use crate::{Counts, Distribution, KindLayout, Row};

/// The version of the protocol that this crate writes.
pub const PROTOCOL_VERSION: u32 = 1;

/// One module, held by one subject, under one allocator, in one process.
///
/// Heap figures leave out whatever was live before the load, the input buffer included.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Measurement {
    /// The version of the protocol.
    pub protocol: u32,
    /// The subject's name, such as `tagged-folding` or `llvm-22`.
    pub variant: String,
    /// `system` or `jemalloc`.
    pub allocator: String,
    /// The input's format, such as `text` or `bitcode`.
    #[cfg_attr(feature = "protocol", serde(default))]
    pub input_format: String,
    /// A digest of the content held, where the subject has one.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub digest: Option<String>,
    /// Instructions held.
    pub instructions: u64,
    /// Values held.
    pub values: u64,
    /// Live heap after the load, as requested.
    pub requested_bytes: u64,
    /// Live heap after the load, as the allocator rounds it.
    pub live_bytes: u64,
    /// The same after edits to every function, where the subject has a workload for that.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub edited_bytes: Option<u64>,
    /// The most heap at any time during the load, as the allocator rounds it.
    pub peak_bytes: u64,
    /// The most heap at any time during the load, as requested.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub peak_requested_bytes: Option<u64>,
    /// Blocks live after the load.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub live_blocks: Option<u64>,
    /// Calls to the allocator during the load, `realloc` too.
    pub allocations: u64,
    /// Resident memory after the load. Shown, never gated on.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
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
    #[cfg_attr(feature = "protocol", serde(default))]
    pub kinds: Vec<KindLayout>,
    /// Timed workloads.
    #[cfg_attr(feature = "protocol", serde(default))]
    pub timings: Vec<Timing>,
    /// How long the module's lists are.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub distributions: Vec<Distribution>,
    /// The size of jemalloc's pages on the machine that measured, where that is not 4 KiB.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub jemalloc_page_bytes: Option<u64>,
    /// The census that the ledger was made from.
    #[doc(hidden)]
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub census: Option<Box<Census>>,
    /// Whether the subject can stay alive and take turns with others, for paired times.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub takes_turns: bool,
}

impl Measurement {
    /// An empty measurement in the current version of the protocol.
    pub fn new(variant: impl Into<String>, allocator: impl Into<String>) -> Self {
        let (variant, allocator) = (variant.into(), allocator.into());
        Self { protocol: PROTOCOL_VERSION, variant, allocator, ..Self::default() }
    }

    /// Sets the heap figures, the ledger, and what the ledger leaves unexplained.
    pub fn set_heap(&mut self, counts: Counts, ledger: Vec<Row>) {
        self.requested_bytes = counts.requested_bytes;
        self.live_bytes = counts.live_bytes;
        self.peak_bytes = counts.peak_bytes;
        self.peak_requested_bytes = Some(counts.peak_requested_bytes);
        self.live_blocks = Some(counts.live_blocks);
        self.allocations = counts.allocations;
        let attributed: u64 = ledger.iter().map(|row| row.bytes).sum();
        self.unattributed_bytes = counts.live_bytes as i64 - attributed as i64;
        self.ledger = ledger;
    }

    /// As [`round_jemalloc`](crate::round_jemalloc), for the machine that measured.
    pub fn round_jemalloc(&self, size: u64) -> u64 {
        let is_page = |bytes: &u64| bytes.is_power_of_two() && *bytes >= SMALLEST_PAGE;
        let page = self.jemalloc_page_bytes.filter(is_page).unwrap_or(SMALLEST_PAGE);
        round_jemalloc_with_page(size, page)
    }

    /// The live heap under an allocator that rounds so, worked out from the ledger's blocks. What
    /// is in no block counts as it was requested.
    #[doc(hidden)]
    pub fn predicted_bytes(&self, round: impl Fn(u64) -> u64) -> u64 {
        let blocks = self.ledger.iter().flat_map(|row| &row.blocks);
        let rounding =
            blocks.map(|bar| round(bar.size).saturating_sub(bar.size).saturating_mul(bar.count));
        rounding.fold(self.requested_bytes, u64::saturating_add)
    }

    /// The same for jemalloc.
    #[doc(hidden)]
    pub fn predicted_jemalloc_bytes(&self) -> u64 {
        self.predicted_bytes(|size| self.round_jemalloc(size))
    }

    /// Whether the allocator said how it rounds. Of the system's allocators only glibc does, and
    /// under another the rounded figures are the requested ones again.
    pub fn is_rounded(&self) -> bool {
        let mut blocks = self.ledger.iter().flat_map(|row| &row.blocks).peekable();
        let fill_their_classes =
            blocks.peek().is_some() && blocks.all(|bar| round_glibc(bar.size) == bar.size);
        self.allocator != "system" || self.live_bytes != self.requested_bytes || fill_their_classes
    }
}

/// Repeated runs of one workload.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Timing {
    /// The workload, such as `load`, `lookup`, `walk` or `drop`.
    pub workload: String,
    /// Operations in one run: lookups, or instructions loaded, walked or dropped.
    pub operations: u64,
    /// Nanoseconds that each run took. With turns, the median of each generation.
    pub samples_ns: Vec<f64>,
    /// Calls to the allocator in one run, counted apart from the timing.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub allocations: Option<u64>,
    /// For a workload that edits, the rounded live heap after one run.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub live_bytes_after: Option<u64>,
    /// Timings of one series have their first samples from the same generation of processes, their
    /// second from the next, and so on.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub series: Option<u32>,
    /// Whether the samples are warm processor times, from a process that took turns with the others.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub paired: bool,
    /// What the processor does in one run.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "Option::is_none"))]
    pub events: Option<Events>,
}

/// One run of a workload as Cachegrind counts it, without the kernel's part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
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
