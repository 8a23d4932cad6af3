//! The figures that the guard holds to.

use std::collections::BTreeMap;
use std::path::Path;

use irweigh_subject::{AllocatorModel, Group, KindLayout, Measurement, Row};

use crate::diff::WeighedModule;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    pub target: String,
    pub compiler: String,
    pub subjects: BTreeMap<String, Guarded>,
}

/// One variant or outside subject. Kinds and modules are kept by their names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guarded {
    pub kinds: BTreeMap<String, KindLayout>,
    pub modules: BTreeMap<String, Figures>,
}

/// One module in one subject. All of it repeats exactly: bytes are as requested, and those of the
/// allocators are worked out from the block sizes, since glibc's own can vary.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figures {
    #[serde(skip)]
    pub name: String,
    /// Empty for a census whose inputs are not known.
    pub file_digest: String,
    #[serde(skip)]
    pub input: Input,
    pub values: u64,
    pub bytes_per_value: Option<f64>,
    pub heap_bytes: u64,
    pub glibc_bytes: u64,
    /// So it is in version 1, which did not keep the number of blocks either.
    #[serde(default)]
    pub glibc_bytes_lack_headers: bool,
    pub jemalloc_bytes: u64,
    pub allocations: u64,
    /// Those that the ledger lists. The file does not keep this.
    #[serde(skip)]
    pub blocks: u64,
    /// Only after a pipeline of passes.
    pub peak_bytes: Option<u64>,
    /// Only for a census: all that was live in the program, and the most that ever was.
    pub program_heap_bytes: Option<u64>,
    pub program_peak_bytes: Option<u64>,
    /// Only for a census with arenas that have free room: its heap without that.
    pub heap_in_use_bytes: Option<u64>,
    /// Whether it is a census without a root. The file does not keep this.
    #[serde(skip)]
    pub is_of_whole_program: bool,
    /// Machine instructions in one run of each workload that the config names.
    #[serde(default)]
    pub instructions: BTreeMap<String, u64>,
    /// By name. Each has only its count and its requested bytes.
    #[serde(default, deserialize_with = "read_rows")]
    pub rows: Vec<Row>,
}

/// What this build's figures were taken on. The file keeps only the digest.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Input {
    #[default]
    Unknown,
    /// A baseline may know a file by its path as it was given, and text by the digest of its bytes
    /// on the machine that blessed it.
    File { path: Option<String>, other_digests: Vec<String> },
    /// A crate of a Cargo project, which every commit may change.
    Crate,
    /// The paths that the command of a census names.
    OfCommand(Vec<String>),
}

fn read_rows<'de, D: serde::Deserializer<'de>>(table: D) -> Result<Vec<Row>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Stored {
        count: u64,
        bytes: u64,
    }
    let rows: BTreeMap<String, Stored> = serde::Deserialize::deserialize(table)?;
    Ok(rows.into_iter().map(|(name, row)| guarded_row(name, row.count, row.bytes)).collect())
}

fn guarded_row(name: String, count: u64, requested_bytes: u64) -> Row {
    Row { name, count, requested_bytes, ..Row::default() }
}

impl Guarded {
    pub fn add_kinds<'a>(&mut self, kinds: impl IntoIterator<Item = &'a KindLayout>) {
        let guarded = |kind: &KindLayout| KindLayout { member_types: Vec::new(), ..kind.clone() };
        self.kinds.extend(kinds.into_iter().map(|kind| (kind.name.clone(), guarded(kind))));
    }
}

impl Figures {
    pub fn new(name: &str, file_digest: &str, measured: &Measurement) -> Self {
        let ledger = measured.ledger.iter();
        let of_values =
            ledger.clone().filter(|row| matches!(row.group, Group::Values | Group::Uses));
        let value_bytes: f64 = of_values.map(|row| row.requested_bytes as f64).sum();
        let per_value = (value_bytes / measured.values as f64 * 1000.0).round() / 1000.0;
        let mut rows: Vec<Row> = ledger
            .map(|row| guarded_row(row.name.clone(), row.count, row.requested_bytes))
            .collect();
        rows.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            name: name.to_owned(),
            file_digest: file_digest.to_owned(),
            values: measured.values,
            bytes_per_value: Some(per_value).filter(|bytes| bytes.is_normal()),
            heap_bytes: measured.requested_bytes,
            glibc_bytes: measured.predicted_bytes(AllocatorModel::Glibc),
            jemalloc_bytes: measured.predicted_bytes(AllocatorModel::Jemalloc),
            allocations: measured.allocations,
            blocks: measured.listed_blocks(),
            rows,
            ..Self::default()
        }
    }

    pub fn is_of_census(&self) -> bool {
        self.program_heap_bytes.is_some()
    }

    fn has_input_of(&self, old: &Self) -> bool {
        let is_other_digest = match &self.input {
            Input::File { other_digests, .. } => other_digests.contains(&old.file_digest),
            _ => false,
        };
        self.file_digest == old.file_digest || is_other_digest
    }

    /// False unless both inputs are known.
    pub fn has_other_input_than(&self, old: &Self) -> bool {
        !self.has_input_of(old) && !self.file_digest.is_empty() && !old.file_digest.is_empty()
    }

    /// Whether the old name is only another path to the same file.
    pub fn is_respelling_of(&self, old: &Self) -> bool {
        let Input::File { path: Some(path), .. } = &self.input else { return false };
        let has_file_name = Path::new(&old.name).file_name() == Path::new(path).file_name();
        old.name == *path || (has_file_name && self.has_input_of(old))
    }

    /// The heap that is in no row of the ledger. Negative when the ledger claims too much.
    pub fn unexplained_bytes(&self) -> f64 {
        self.heap_bytes as f64 - self.rows.iter().map(|row| row.requested_bytes as f64).sum::<f64>()
    }

    /// The growth of `glibc_bytes` since the old figures. If those lack their headers, each call
    /// to the allocator that was added since then is taken to have added a block.
    pub fn glibc_growth_since(&self, old: &Self) -> f64 {
        let mut old_bytes = old.glibc_bytes as f64;
        if old.glibc_bytes_lack_headers && self.blocks > 0 {
            let old_blocks =
                self.blocks.saturating_add(old.allocations).saturating_sub(self.allocations);
            old_bytes += old_blocks as f64 * AllocatorModel::Glibc.header_bytes() as f64;
        }
        self.glibc_bytes as f64 - old_bytes
    }
}

impl WeighedModule for Figures {
    fn name(&self) -> &str {
        &self.name
    }

    /// A digest is not enough, since the snapshots of a program share one, and so do its pipelines.
    fn was(&self, old: &Self) -> bool {
        let has_same_figures =
            (self.heap_bytes, self.allocations) == (old.heap_bytes, old.allocations);
        self.is_respelling_of(old) || (self.has_input_of(old) && has_same_figures)
    }
}
