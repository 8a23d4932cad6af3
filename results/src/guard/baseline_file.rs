//! The file that keeps a baseline.
//!
//! It is written line by line, since it is meant to be read in a diff: one line a kind, one a
//! figure, in a fixed order.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use irweigh_subject::{FieldLayout, KindLayout, Row};
use serde::Deserialize;

use super::baseline::{Baseline, Figures, Guarded};
use super::toml_file;

const VERSION: u32 = 2;
const TITLE: &str = "# The baseline of `irweigh guard`.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBaseline {
    version: u32,
    target: String,
    compiler: String,
    #[serde(default)]
    subjects: BTreeMap<String, StoredSubject>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredSubject {
    kinds: BTreeMap<String, StoredKind>,
    modules: BTreeMap<String, Figures>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredKind {
    size: u64,
    align: u64,
    #[serde(default)]
    fields: Vec<StoredField>,
}

/// Written as `name 8..16`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct StoredField(FieldLayout);

impl Baseline {
    pub fn read(file: &Path) -> Result<Self> {
        let parsed = toml_file::read(file).and_then(|text| Self::parse(&text));
        parsed.with_context(|| format!("the baseline {}", file.display()))
    }

    /// Takes this version and the one before.
    pub fn parse(text: &str) -> Result<Self> {
        let StoredBaseline { version, target, compiler, subjects } =
            toml_file::parse(text, VERSION)?;
        let subjects = subjects.into_iter().map(|(name, stored)| (name, stored.convert(version)));
        Ok(Self { target, compiler, subjects: subjects.collect() })
    }

    /// Whether a file that does not parse is a damaged baseline, and not some other file.
    pub fn is_damaged(file: &Path, error: &anyhow::Error) -> bool {
        let is_ours = |text: String| text.trim().is_empty() || text.contains(TITLE);
        !error.is::<toml_file::Newer>() && toml_file::read(file).is_ok_and(is_ours)
    }
}

impl StoredSubject {
    fn convert(self, version: u32) -> Guarded {
        let mut guarded = Guarded { kinds: BTreeMap::new(), modules: self.modules };
        for (name, figures) in &mut guarded.modules {
            figures.name.clone_from(name);
            figures.glibc_bytes_lack_headers |= version == 1;
        }
        for (name, StoredKind { size, align, fields }) in self.kinds {
            let fields = fields.into_iter().map(|field| field.0).collect();
            let kind =
                KindLayout { name: name.clone(), size, align, fields, ..KindLayout::default() };
            guarded.kinds.insert(name, kind);
        }
        guarded
    }
}

impl TryFrom<String> for StoredField {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let (name, range) = text.rsplit_once(' ')?;
            let (start, end) = range.split_once("..")?;
            let offset = start.parse().ok()?;
            let size = end.parse::<u64>().ok()?.checked_sub(offset)?;
            Some(Self(FieldLayout { name: name.to_owned(), offset, size }))
        };
        parse().ok_or_else(|| format!("expected a field such as \"name 8..16\", not {text:?}"))
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{TITLE} `irweigh guard --bless` writes it.")?;
        writeln!(
            f,
            "# Bytes are as requested; glibc_bytes and jemalloc_bytes are what those spend."
        )?;
        writeln!(f, "version = {VERSION}")?;
        writeln!(f, "target = {}\ncompiler = {}", string(&self.target), string(&self.compiler))?;
        for (name, guarded) in &self.subjects {
            let subject = format!("subjects.{}", key(name));
            for (module, figures) in &guarded.modules {
                write_figures(f, &format!("{subject}.modules.{}", key(module)), figures)?;
            }
            writeln!(f, "\n[{subject}.kinds]")?;
            for (name, KindLayout { size, align, fields, .. }) in &guarded.kinds {
                write!(f, "{} = {{ size = {size}, align = {align}", key(name))?;
                let fields = fields.iter().map(|FieldLayout { name, offset, size }| {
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
    if figures.glibc_bytes_lack_headers {
        writeln!(f, "glibc_bytes_lack_headers = true")?;
    }
    writeln!(f, "jemalloc_bytes = {}", figures.jemalloc_bytes)?;
    writeln!(f, "allocations = {}", figures.allocations)?;
    if let Some(bytes) = figures.heap_in_use_bytes {
        writeln!(f, "heap_in_use_bytes = {bytes}")?;
    }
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
    figures.rows.iter().try_for_each(|Row { name, count, requested_bytes, .. }| {
        writeln!(f, "{} = {{ count = {count}, bytes = {requested_bytes} }}", key(name))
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
    use irweigh_subject::Measurement;

    use super::*;

    #[test]
    fn any_name_survives_the_file() {
        let name = "a.b \"c\" 'd'\n\\ é ]";
        let mut kind = KindLayout::new(name, 8, 8);
        kind.add_field(name, 0, 8);
        let mut baseline = Baseline::default();
        let guarded = baseline.subjects.entry(name.into()).or_default();
        guarded.add_kinds([&kind]);
        guarded.modules.insert(name.into(), Figures::new(name, "0", &Measurement::default()));
        assert_eq!(Baseline::parse(&baseline.to_string()).unwrap(), baseline);
    }
}
