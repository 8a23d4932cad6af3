//! The files that `irweigh_subject::snapshot` leaves. Its `files.rs` describes them.

mod marks;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use irweigh_recorder::map;
use irweigh_subject::AllocatorModel;

use crate::memory::Memory;

const VERSION: &str = "1";

/// The index of one snapshot.
#[derive(Debug, Default)]
pub(crate) struct Dump {
    index: PathBuf,
    /// Among those of the command.
    pub(crate) number: usize,
    pub(crate) name: String,
    /// Empty if the program's allocator recorded nothing.
    pub(crate) allocator: String,
    pub(crate) allocator_model: AllocatorModel,
    pub(crate) allocations: u64,
    /// With the allocator's rounding and headers.
    pub(crate) peak_bytes: u64,
    /// Up to the snapshot, or if it is a process's last, up to the exit.
    pub(crate) requested_peak_bytes: Option<u64>,
    pub(crate) has_other_threads: bool,
    /// The address of a reference to the root.
    pub(crate) reference: u64,
    /// The address of a function whose debug info names the type of that reference.
    pub(crate) marker: u64,
    /// The file that holds that function, and where in it.
    pub(crate) program: PathBuf,
    pub(crate) marker_in_file: u64,
    /// Whether that file had been replaced or removed by the time of the snapshot.
    pub(crate) was_program_deleted: bool,
    regions: Vec<Range<u64>>,
}

impl Dump {
    /// The snapshots in a folder, in the order in which they were taken.
    pub(crate) fn all_in(folder: &Path) -> Vec<Result<Self>> {
        let indexes = (0..).map(|number| (folder.join(format!("{number}.index")), number));
        let indexes = indexes.take_while(|(index, _)| index.exists());
        indexes.map(|(index, number)| Self::read(index, number)).collect()
    }

    fn read(index: PathBuf, number: usize) -> Result<Self> {
        let text = std::fs::read(&index).with_context(|| index.display().to_string())?;
        let text = String::from_utf8_lossy(&text);
        let Some((lines, name)) = text.split_once("\nend\n") else {
            bail!(
                "a snapshot was cut short: the program ended meanwhile, or the temporary folder \
                 is full (TMPDIR names another)"
            );
        };
        let mut dump = Self { index, number, name: name.to_owned(), ..Self::default() };
        for line in lines.lines() {
            dump.read_line(line).with_context(|| format!("snapshot `{name}`, at `{line}`"))?;
        }
        let at_exit = std::fs::read_to_string(dump.index.with_extension("exit"));
        let at_exit = at_exit.ok().and_then(|text| text.parse().ok());
        dump.requested_peak_bytes = dump.requested_peak_bytes.max(at_exit);
        Ok(dump)
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let (key, value) = line.split_once(' ').context("no value")?;
        match key {
            "version" => ensure!(
                value == VERSION,
                "this irweigh reads version {VERSION}: use the same release of irweigh-subject"
            ),
            "allocator" => {
                self.allocator = value.to_owned();
                self.allocator_model = AllocatorModel::named(value);
            }
            "model" => self.allocator_model = AllocatorModel::named(value),
            "allocations" => self.allocations = value.parse()?,
            "peak" => self.peak_bytes = value.parse()?,
            "requested-peak" => self.requested_peak_bytes = Some(value.parse()?),
            "other-threads" => self.has_other_threads = value.parse()?,
            "reference" => self.reference = hexadecimal(value)?,
            "marker" => self.marker = hexadecimal(value)?,
            "region" => match (addresses(value)?, self.regions.last_mut()) {
                // A block may span neighbouring mappings.
                (region, Some(last)) if last.end == region.start => last.end = region.end,
                (region, _) => self.regions.push(region),
            },
            "code" => {
                let words: Vec<&str> = value.splitn(6, ' ').collect();
                let [range, _, offset, _, _, path] = words[..] else { bail!("too few words") };
                let in_mapping = self.marker.wrapping_sub(addresses(range)?.start);
                self.marker_in_file = hexadecimal(offset)?.wrapping_add(in_mapping);
                let path = path.trim_start();
                let deleted = path.strip_suffix(" (deleted)");
                self.was_program_deleted = deleted.is_some();
                self.program = deleted.unwrap_or(path).into();
            }
            _ => {}
        }
        Ok(())
    }

    /// The start of the program's file, as it was when it ran.
    pub(crate) fn program_header(&self) -> Vec<u8> {
        std::fs::read(self.index.with_extension("header")).unwrap_or_default()
    }

    pub(crate) fn time(&self) -> Result<SystemTime> {
        Ok(self.index.metadata()?.modified()?)
    }

    pub(crate) fn memory(&self) -> Result<Memory> {
        let file = |extension| map(&self.index.with_extension(extension));
        let bytes = file("memory")?;
        marks::blocks(&self.regions, &file("marks")?, self.allocator_model.header_bytes())
            .and_then(|blocks| Memory::new(&self.regions, bytes, blocks))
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
