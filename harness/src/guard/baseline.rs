//! The figures that the guard holds to, and the file that keeps them.
//!
//! The file is written line by line, since it is meant to be read in a diff: one line a kind, one
//! a figure, in a fixed order.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use irweigh_subject::{Group, KindLayout, Measurement, round_glibc};
use serde::Deserialize;

use super::toml_file;
use crate::method;

const VERSION: u32 = 1;
const TITLE: &str = "# The baseline of `irweigh guard`.";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Baseline {
    version: u32,
    pub(super) target: String,
    pub(super) compiler: String,
    #[serde(default)]
    pub(super) subjects: BTreeMap<String, Guarded>,
}

/// One variant or outside subject.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Guarded {
    pub(super) kinds: BTreeMap<String, Kind>,
    pub(super) modules: BTreeMap<String, Figures>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Kind {
    pub(super) size: u64,
    pub(super) align: u64,
    #[serde(default)]
    pub(super) fields: Vec<Field>,
}

/// Written as `name 8..16`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Field {
    pub(super) name: String,
    offset: u64,
    pub(super) size: u64,
}

/// One module in one subject. All of it repeats exactly: bytes are as requested, and the rounded
/// ones are worked out from the block sizes, since glibc's own can vary.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Figures {
    /// Empty for a census whose inputs are not known.
    pub(super) file_digest: String,
    #[serde(skip)]
    pub(super) input: Input,
    pub(super) values: u64,
    pub(super) bytes_per_value: Option<f64>,
    pub(super) heap_bytes: u64,
    pub(super) glibc_bytes: u64,
    pub(super) jemalloc_bytes: u64,
    pub(super) allocations: u64,
    /// Only after a pipeline of passes.
    pub(super) peak_bytes: Option<u64>,
    /// Only for a census: all that was live in the program, and the most that ever was.
    pub(super) program_heap_bytes: Option<u64>,
    pub(super) program_peak_bytes: Option<u64>,
    /// Machine instructions in one run of each workload that the config names.
    #[serde(default)]
    pub(super) instructions: BTreeMap<String, u64>,
    #[serde(default)]
    pub(super) rows: BTreeMap<String, RowFigures>,
}

/// What this build's figures were taken on. The file keeps only the digest.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Input {
    #[default]
    File,
    /// A crate of a Cargo project, which every commit may change.
    Crate,
    /// The paths that the command of a census names.
    OfCommand(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RowFigures {
    pub(super) count: u64,
    pub(super) bytes: u64,
}

impl Baseline {
    pub(super) fn of_this_build() -> Self {
        let (target, compiler) = (method::TARGET.into(), method::COMPILER.into());
        Self { version: VERSION, target, compiler, subjects: BTreeMap::new() }
    }

    pub(super) fn read(file: &Path) -> Result<Self> {
        let parsed = toml_file::read(file).and_then(|text| toml_file::parse(&text, VERSION));
        parsed.with_context(|| format!("the baseline {}", file.display()))
    }

    /// Whether a file that does not parse is a damaged baseline, and not some other file.
    pub(super) fn is_damaged(file: &Path, error: &anyhow::Error) -> bool {
        let is_ours = |text: String| text.trim().is_empty() || text.contains(TITLE);
        !error.is::<toml_file::Newer>() && toml_file::read(file).is_ok_and(is_ours)
    }
}

impl Guarded {
    pub(super) fn add_kinds(&mut self, kinds: &[KindLayout]) {
        for kind in kinds {
            let fields = kind.fields.iter().map(|field| Field {
                name: field.name.clone(),
                offset: field.offset,
                size: field.size,
            });
            let size = kind.size;
            let align = kind.align;
            let fields = fields.collect();
            self.kinds.insert(kind.name.clone(), Kind { size, align, fields });
        }
    }
}

impl Figures {
    pub(super) fn new(file_digest: &str, measured: &Measurement) -> Self {
        let rows = || measured.ledger.iter();
        let of_values = rows().filter(|row| matches!(row.group, Group::Values | Group::Uses));
        let value_bytes: f64 = of_values.map(|row| row.requested_bytes as f64).sum();
        let per_value = (value_bytes / measured.values as f64 * 1000.0).round() / 1000.0;
        Self {
            file_digest: file_digest.to_owned(),
            input: Input::File,
            values: measured.values,
            bytes_per_value: Some(per_value).filter(|bytes| bytes.is_normal()),
            heap_bytes: measured.requested_bytes,
            glibc_bytes: measured.predicted_bytes(round_glibc),
            jemalloc_bytes: measured.predicted_jemalloc_bytes(),
            allocations: measured.allocations,
            program_heap_bytes: None,
            program_peak_bytes: None,
            peak_bytes: None,
            instructions: BTreeMap::new(),
            rows: rows()
                .map(|row| {
                    (row.name.clone(), RowFigures { count: row.count, bytes: row.requested_bytes })
                })
                .collect(),
        }
    }

    pub(super) fn is_of_census(&self) -> bool {
        self.program_heap_bytes.is_some()
    }

    /// False unless both inputs are known.
    pub(super) fn has_other_input_than(&self, other: &Self) -> bool {
        let digests = [&self.file_digest, &other.file_digest];
        digests[0] != digests[1] && digests.iter().all(|digest| !digest.is_empty())
    }

    /// The heap that is in no row of the ledger. Negative when the ledger claims too much.
    pub(super) fn unexplained_bytes(&self) -> f64 {
        self.heap_bytes as f64 - self.rows.values().map(|row| row.bytes as f64).sum::<f64>()
    }
}

impl TryFrom<String> for Field {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let (name, range) = text.rsplit_once(' ')?;
            let (start, end) = range.split_once("..")?;
            let offset = start.parse().ok()?;
            let end = end.parse::<u64>().ok()?;
            Some(Self { name: name.to_owned(), offset, size: end.checked_sub(offset)? })
        };
        parse().ok_or_else(|| format!("expected a field such as \"name 8..16\", not {text:?}"))
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{TITLE} `irweigh guard --bless` writes it.")?;
        writeln!(
            f,
            "# Bytes are as requested; glibc_bytes and jemalloc_bytes add their rounding."
        )?;
        writeln!(f, "version = {}", self.version)?;
        writeln!(f, "target = {}\ncompiler = {}", string(&self.target), string(&self.compiler))?;
        for (name, guarded) in &self.subjects {
            let subject = format!("subjects.{}", key(name));
            for (module, figures) in &guarded.modules {
                write_figures(f, &format!("{subject}.modules.{}", key(module)), figures)?;
            }
            writeln!(f, "\n[{subject}.kinds]")?;
            for (name, Kind { size, align, fields }) in &guarded.kinds {
                write!(f, "{} = {{ size = {size}, align = {align}", key(name))?;
                let fields = fields.iter().map(|Field { name, offset, size }| {
                    string(&format!("{name} {offset}..{}", offset.saturating_add(*size)))
                });
                match fields.collect::<Vec<_>>().join(", ").as_str() {
                    "" => writeln!(f, " }}")?,
                    fields => writeln!(f, ", fields = [{fields}] }}")?,
                }
            }
        }
        Ok(())
    }
}

fn write_figures(f: &mut fmt::Formatter<'_>, table: &str, figures: &Figures) -> fmt::Result {
    writeln!(f, "\n[{table}]\nfile_digest = {}", string(&figures.file_digest))?;
    writeln!(f, "values = {}", figures.values)?;
    if let Some(bytes) = figures.bytes_per_value {
        writeln!(f, "bytes_per_value = {bytes:?}")?;
    }
    writeln!(f, "heap_bytes = {}", figures.heap_bytes)?;
    writeln!(f, "glibc_bytes = {}", figures.glibc_bytes)?;
    writeln!(f, "jemalloc_bytes = {}", figures.jemalloc_bytes)?;
    writeln!(f, "allocations = {}", figures.allocations)?;
    if let Some(bytes) = figures.program_heap_bytes {
        writeln!(f, "program_heap_bytes = {bytes}")?;
    }
    if let Some(bytes) = figures.program_peak_bytes {
        writeln!(f, "program_peak_bytes = {bytes}")?;
    }
    if let Some(bytes) = figures.peak_bytes {
        writeln!(f, "peak_bytes = {bytes}")?;
    }
    for (workload, count) in &figures.instructions {
        writeln!(f, "instructions.{} = {count}", key(workload))?;
    }
    writeln!(f, "\n[{table}.rows]")?;
    figures.rows.iter().try_for_each(|(name, RowFigures { count, bytes })| {
        writeln!(f, "{} = {{ count = {count}, bytes = {bytes} }}", key(name))
    })
}

fn key(text: &str) -> String {
    toml_writer::ToTomlKey::to_toml_key(text)
}

fn string(text: &str) -> String {
    toml_writer::ToTomlValue::to_toml_value(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &str = "tests/fixtures/baseline-v1.toml";

    #[test]
    fn a_baseline_of_version_1_opens_and_is_written_back_as_it_was() {
        let baseline = Baseline::read(Path::new(FIXTURE)).unwrap();
        assert_eq!(baseline.subjects["mine"].kinds["Add"].fields[1].size, 4);
        assert_eq!(baseline.to_string(), std::fs::read_to_string(FIXTURE).unwrap());
    }

    #[test]
    fn a_baseline_with_a_pipeline_and_instructions_opens_and_is_written_back_as_it_was() {
        let file = Path::new("tests/fixtures/baseline-v1-pipeline.toml");
        let baseline = Baseline::read(file).unwrap();
        let after = &baseline.subjects["patched"].modules["app.bc after default<O2>"];
        assert_eq!(after.peak_bytes, Some(9000));
        assert_eq!(baseline.to_string(), std::fs::read_to_string(file).unwrap());
    }

    #[test]
    fn any_name_survives_the_file() {
        let name = "a.b \"c\" 'd'\n\\ é ]";
        let mut kind = KindLayout::new(name, 8, 8);
        kind.add_field(name, 0, 8);
        let mut baseline = Baseline::of_this_build();
        let guarded = baseline.subjects.entry(name.into()).or_default();
        guarded.add_kinds(&[kind]);
        guarded.modules.insert(name.into(), Figures::new("0", &Measurement::new(name, "system")));
        assert_eq!(toml_file::parse::<Baseline>(&baseline.to_string(), VERSION).unwrap(), baseline);
    }
}
