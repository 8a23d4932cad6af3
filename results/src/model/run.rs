//! A run, its modules and their subjects.

use irweigh_subject::{Cache, Distribution, Measurement};
use serde::{Deserialize, Serialize};

use super::pipeline::Pipeline;
use super::time_ratios::{Control, TimeRatio};

/// What one run measured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    /// False while the run goes on, and so in the file that an interrupted run leaves.
    pub finished: bool,
    /// Where and how the figures were taken.
    pub method: Method,
    /// The modules, in the order they were given.
    pub modules: Vec<Module>,
    /// Lookup time against table size.
    pub sweep: Vec<SweepPoint>,
}

/// Where and how figures were taken. Text that is not known is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Method {
    /// The version of irweigh.
    pub irweigh: String,
    /// The processor, the number of cores and the operating system.
    pub machine: String,
    /// The size of the processor's last-level cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_bytes: Option<u64>,
    /// The Rust compiler that built the variants.
    pub compiler: String,
    /// The target triple.
    pub target: String,
    /// The cargo profile, with the settings that change speed.
    pub profile: String,
    /// The commit of the code that was weighed.
    pub commit: String,
    /// When the run began, as `2026-01-31T12:00:00Z`, so that dates sort as text.
    pub date: String,
    /// The allocators that were used.
    pub allocators: Vec<AllocatorRecord>,
}

/// An allocator, and how it rounds small requests.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AllocatorRecord {
    /// `system` or `jemalloc`, as in a measurement.
    pub name: String,
    /// The library and its version, such as `glibc 2.36`.
    pub version: String,
    /// The usable sizes that it hands out for requests of up to about 1 kB, rising.
    pub size_classes: Vec<u64>,
}

/// One input file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Module {
    /// Unique within a run. Results of different runs are paired by it.
    pub name: String,
    /// Such as `text` or `bitcode`.
    #[serde(default)]
    pub input_format: String,
    /// A digest of the file's bytes, or of the digests of files that were loaded together.
    #[serde(default)]
    pub file_digest: String,
    /// The digest of the content, on which all variants agreed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_digest: Option<String>,
    /// Why the module could not be weighed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Whatever held the module.
    pub subjects: Vec<SubjectResult>,
    /// Each subject's times against the baseline's, and the pairs that answer the project's
    /// questions. Reports work them out again from the samples.
    #[serde(default)]
    pub ratios: Vec<TimeRatio>,
    /// What shows the resolution of the times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub control: Option<Control>,
    /// The distributions of every variant, if all have the same. They then leave theirs out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) distributions: Vec<Distribution>,
}

/// One IR holding one module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SubjectResult {
    /// Unique within a module, such as `tagged-folding` or `llvm-22`.
    pub name: String,
    /// What kind of IR this is.
    pub origin: Origin,
    /// At most one for each allocator. Times belong to the allocator they were taken under.
    pub measurements: Vec<Measurement>,
    /// Whether the measurements after the first leave out what no allocator changes. They then have
    /// no `kinds` and no `distributions`, and their rows have only `name`, `count` and `bytes`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) abridged: bool,
    /// For a subject that cannot run under jemalloc, its live heap worked out from its block sizes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicted_jemalloc_bytes: Option<u64>,
    /// The load as dhat saw it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dhat: Option<Dhat>,
    /// For LLVM, its heap during and after a pipeline of passes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pipeline: Option<Pipeline>,
    /// Why some or all of the figures are missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

/// What kind of IR a subject is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Origin {
    /// One of irweigh's own variants.
    Variant {
        /// Such as `tagged`.
        layout: String,
        /// Such as `folding`.
        table: String,
    },
    /// A build of LLVM.
    Llvm {
        /// Such as `22.1.8`.
        version: String,
    },
    /// Another project's IR.
    #[default]
    #[serde(other)]
    Outside,
}

/// dhat's counts for one load, in requested bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Dhat {
    /// Blocks allocated during the load.
    pub total_blocks: u64,
    /// Bytes allocated during the load.
    pub total_bytes: u64,
    /// Blocks live after the load.
    pub live_blocks: u64,
    /// Bytes live after the load.
    pub live_bytes: u64,
    /// The most bytes live at any time.
    pub peak_bytes: u64,
    /// The places that allocated most often.
    pub call_sites: Vec<AllocationSite>,
}

/// A place that allocates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AllocationSite {
    /// The innermost function that is not the allocator's or the standard library's.
    pub function: String,
    /// Blocks allocated there.
    pub blocks: u64,
    /// Bytes allocated there.
    pub bytes: u64,
}

/// Timed lookups in one table of one size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SweepPoint {
    /// Such as `folding`.
    pub table: String,
    /// Entries in the table.
    pub entries: u64,
    /// The state that the cache was put in. Without one, it was left as it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache: Option<Cache>,
    /// Points with the same number took turns, and their samples pair up in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<u32>,
    /// Lookups in one run.
    pub operations: u64,
    /// Nanoseconds that each run took.
    pub samples_ns: Vec<f64>,
}

impl Results {
    /// An unfinished run with nothing measured yet.
    pub fn new(method: Method) -> Self {
        Self { method, ..Self::default() }
    }

    /// Each subject of each module.
    pub fn subjects(&self) -> impl Iterator<Item = &SubjectResult> {
        self.modules.iter().flat_map(|module| &module.subjects)
    }

    pub(crate) fn subjects_mut(&mut self) -> impl Iterator<Item = &mut SubjectResult> {
        self.modules.iter_mut().flat_map(|module| &mut module.subjects)
    }
}

impl AllocatorRecord {
    /// Requests up to this size cover every kind of node.
    const LARGEST_CLASS: u64 = 1024;

    /// Finds the size classes by asking `round` what a request gets.
    pub fn new(name: &str, version: &str, round: &dyn Fn(u64) -> u64) -> Self {
        let class = |request: u64| round(request).max(request);
        let next = |&last: &u64| (last < Self::LARGEST_CLASS).then(|| class(last + 1));
        let size_classes = std::iter::successors(Some(class(1)), next).collect();
        Self { name: name.to_owned(), version: version.to_owned(), size_classes }
    }
}

impl Module {
    /// A module that nothing has held yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The subject of this name.
    pub fn subject(&self, name: &str) -> Option<&SubjectResult> {
        self.subjects.iter().find(|subject| subject.name == name)
    }
}

impl SubjectResult {
    /// A subject with no figures yet.
    pub fn new(name: impl Into<String>, origin: Origin) -> Self {
        Self { name: name.into(), origin, ..Self::default() }
    }

    /// The measurement under this allocator.
    pub fn under(&self, allocator: &str) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| measurement.allocator == allocator)
    }

    /// Whether it is a build of LLVM.
    pub fn is_llvm(&self) -> bool {
        matches!(self.origin, Origin::Llvm { .. })
    }

    /// Whether it is one of irweigh's own variants.
    pub fn is_variant(&self) -> bool {
        matches!(self.origin, Origin::Variant { .. })
    }

    /// Those of the load, and those of the pipeline.
    pub(crate) fn all_measurements_mut(&mut self) -> impl Iterator<Item = &mut Measurement> {
        self.measurements
            .iter_mut()
            .chain(self.pipeline.iter_mut().flat_map(Pipeline::measurements_mut))
    }
}

impl AllocationSite {
    /// `function` allocated `blocks` blocks of `bytes` bytes in all.
    pub fn new(function: impl Into<String>, blocks: u64, bytes: u64) -> Self {
        Self { function: function.into(), blocks, bytes }
    }
}

impl SweepPoint {
    /// A point with no runs yet.
    pub fn new(table: impl Into<String>, entries: u64) -> Self {
        Self { table: table.into(), entries, ..Self::default() }
    }
}
