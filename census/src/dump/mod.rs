//! The files that `irweigh_subject::snapshot` leaves. Its `files.rs` describes them.

mod blocks;
mod memory;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub(crate) use blocks::BlockId;
pub(crate) use memory::{Memory, map};

const VERSION: &str = "1";

/// The index of one snapshot.
#[derive(Debug, Default)]
pub(crate) struct Dump {
    index: PathBuf,
    pub(crate) name: String,
    pub(crate) allocator: String,
    pub(crate) allocations: u64,
    pub(crate) peak_bytes: u64,
    /// The address of a reference to the root.
    pub(crate) reference: u64,
    /// The address of a function whose debug info names the type of that reference.
    pub(crate) marker: u64,
    /// The file that holds that function, and where in it.
    pub(crate) program: PathBuf,
    pub(crate) marker_in_file: u64,
    regions: Vec<Range<u64>>,
}

impl Dump {
    /// The snapshots in a folder, in the order in which they were taken.
    pub(crate) fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let indexes = (0..).map(|number| folder.join(format!("{number}.index")));
        indexes.take_while(|index| index.exists()).map(Self::read).collect()
    }

    fn read(index: PathBuf) -> Result<Self> {
        let text = std::fs::read(&index).with_context(|| index.display().to_string())?;
        let text = String::from_utf8_lossy(&text);
        let Some((lines, name)) = text.split_once("\nend\n") else {
            bail!(
                "a snapshot was cut short: the program ended meanwhile, or the temporary folder \
                 is full (TMPDIR names another)"
            );
        };
        let mut dump = Self { index, name: name.to_owned(), ..Self::default() };
        for line in lines.lines() {
            dump.read_line(line).with_context(|| format!("snapshot `{name}`, at `{line}`"))?;
        }
        ensure!(
            !dump.allocator.is_empty(),
            "the program's global allocator does not record its blocks. Add:\n\n    \
             #[global_allocator]\n    \
             static HEAP: irweigh_subject::Counting<std::alloc::System> =\n        \
             irweigh_subject::Counting::new(std::alloc::System);\n\n\
             To keep another allocator, implement `irweigh_subject::Backend` for it and wrap that."
        );
        Ok(dump)
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let (key, value) = line.split_once(' ').context("no value")?;
        match key {
            "version" => ensure!(
                value == VERSION,
                "this irweigh reads version {VERSION}: use the same release of irweigh-subject"
            ),
            "allocator" => self.allocator = value.to_owned(),
            "allocations" => self.allocations = value.parse()?,
            "peak" => self.peak_bytes = value.parse()?,
            "reference" => self.reference = hexadecimal(value)?,
            "marker" => self.marker = hexadecimal(value)?,
            "region" => self.regions.push(addresses(value)?),
            "code" => {
                let words: Vec<&str> = value.splitn(6, ' ').collect();
                let [range, _, offset, _, _, path] = words[..] else { bail!("too few words") };
                let in_mapping = self.marker.wrapping_sub(addresses(range)?.start);
                self.marker_in_file = hexadecimal(offset)?.wrapping_add(in_mapping);
                self.program = path.trim_start().into();
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn memory(&self) -> Result<Memory> {
        let file = |extension| map(&self.index.with_extension(extension));
        Memory::new(&self.regions, file("memory")?, &file("marks")?)
            .with_context(|| format!("the snapshot `{}` is damaged", self.name))
    }
}

fn hexadecimal(text: &str) -> Result<u64> {
    Ok(u64::from_str_radix(text, 16)?)
}

fn addresses(text: &str) -> Result<Range<u64>> {
    let (start, end) = text.split_once('-').context("no range")?;
    Ok(hexadecimal(start)?..hexadecimal(end)?)
}
