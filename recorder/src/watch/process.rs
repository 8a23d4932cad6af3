//! What the kernel tells of another process, through `/proc`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use procfs_core::FromRead;
use procfs_core::process::{
    MMPermissions, MMapPath, MemoryMap, MemoryMaps, Schedstat, Status, Syscall,
};

use super::module::Module;
use super::wire::{PAGE, Words};

/// What the kernel adds to the path of a file that has none any more.
const DELETED: &str = " (deleted)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Process(pub(super) u32);

/// A thread that sleeps in the kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Sleeper {
    pub(super) rip: u64,
    pub(super) rsp: u64,
}

pub(super) struct ResidentBytes {
    pub(super) files: u64,
    pub(super) anonymous: u64,
    /// Of both, so far.
    pub(super) most: u64,
}

/// A module in one process.
#[derive(Clone)]
pub(super) struct Loaded {
    pub(super) module: Arc<Module>,
    /// What to add to an address in the file to get that in the process.
    pub(super) bias: u64,
}

/// The modules of a process.
#[derive(Clone, Default)]
pub(super) struct AddressSpace {
    pub(super) mappings: Vec<MemoryMap>,
    pub(super) modules: Vec<Loaded>,
}

/// The files that have been read, by their inodes and the times of their last change.
#[derive(Default)]
pub(super) struct Modules(BTreeMap<(u64, u64, i64, i64), Arc<Module>>);

impl Modules {
    fn open(&mut self, path: &Path, readable: &Path) -> Result<Arc<Module>> {
        let file =
            readable.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let key = (file.dev(), file.ino(), file.ctime(), file.ctime_nsec());
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        let module = Arc::new(Module::open(path, readable)?);
        self.0.insert(key, module.clone());
        Ok(module)
    }
}

fn without_deleted(path: &Path) -> PathBuf {
    path.to_str().and_then(|path| path.strip_suffix(DELETED)).map_or(path, Path::new).to_owned()
}

pub(super) fn addresses(mapping: &MemoryMap) -> Range<u64> {
    mapping.address.0..mapping.address.1
}

impl Process {
    pub(super) fn file(self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.0).into()
    }

    fn parse<T: FromRead>(self, name: &str) -> Result<T> {
        let path = self.file(name);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(T::from_read(String::from_utf8_lossy(&bytes).as_bytes())?)
    }

    pub(super) fn status(self) -> Result<Status> {
        self.parse("status")
    }

    pub(super) fn resident(self) -> Result<ResidentBytes> {
        let status = self.status()?;
        let bytes = |kibibytes: Option<u64>| kibibytes.unwrap_or(0) * 1024;
        Ok(ResidentBytes {
            files: bytes(status.rssfile) + bytes(status.rssshmem),
            anonymous: bytes(status.rssanon),
            most: bytes(status.vmhwm),
        })
    }

    /// The mappings, each with its resident bytes. Unlike the page tables, these leave out the page
    /// of zeros that a read of untouched memory maps.
    pub(super) fn resident_by_mapping(self) -> Result<Vec<(MemoryMap, u64)>> {
        let with_bytes = |mapping: MemoryMap| {
            let bytes = mapping.extension.map.get("Anonymous").copied().unwrap_or(0);
            (mapping, bytes)
        };
        Ok(self.parse::<MemoryMaps>("smaps")?.into_iter().map(with_bytes).collect())
    }

    /// Those of the mapping at this address.
    pub(super) fn resident_at(self, address: u64) -> Result<u64> {
        let mut mappings = self.resident_by_mapping()?.into_iter();
        Ok(mappings.find(|(it, _)| addresses(it).contains(&address)).map_or(0, |(_, bytes)| bytes))
    }

    pub(super) fn program_path(self) -> Result<PathBuf> {
        Ok(without_deleted(&fs::read_link(self.file("exe"))?))
    }

    pub(super) fn program(self, modules: &mut Modules) -> Result<Arc<Module>> {
        modules.open(&self.program_path()?, &self.file("exe"))
    }

    /// A module that cannot be read is left out.
    pub(super) fn address_space(self, modules: &mut Modules) -> Result<AddressSpace> {
        let mappings = self.parse::<MemoryMaps>("maps")?.0;
        let program = self.file("exe").metadata()?;
        let program_path = self.program_path()?;
        let mut loaded = Vec::new();
        for of_file in mappings.chunk_by(|a, b| a.pathname == b.pathname && b.offset != 0) {
            let MMapPath::Path(path) = &of_file[0].pathname else { continue };
            let has_code = of_file.iter().any(|it| it.perms.contains(MMPermissions::EXECUTE));
            let path = without_deleted(path);
            let module = match path.to_str() {
                _ if !has_code => continue,
                _ if of_file[0].inode == program.ino() || path == program_path => {
                    self.program(modules)
                }
                Some(name) if name.starts_with("/memfd:") => {
                    modules.open(&path, &own_file(of_file[0].inode).unwrap_or_default())
                }
                _ => modules.open(&path, &path),
            };
            if let Ok(module) = module {
                let bias =
                    of_file[0].address.0.wrapping_sub(module.addresses().start / PAGE * PAGE);
                loaded.push(Loaded { module, bias });
            }
        }
        Ok(AddressSpace { mappings, modules: loaded })
    }

    /// Its threads, each with where it sleeps unless it runs. Where that may not be asked, there
    /// are none.
    pub(super) fn threads(self) -> BTreeMap<u64, Option<Sleeper>> {
        let entries = fs::read_dir(self.file("task")).into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let thread = |id: u64| match self.parse(&format!("task/{id}/syscall")).ok()? {
            Syscall::Blocked { stack_pointer: rsp, program_counter: rip, .. } => {
                Some((id, Some(Sleeper { rip, rsp })))
            }
            _ => Some((id, None)),
        };
        ids.filter_map(thread).collect()
    }

    /// The same once the threads that run have had the time to reach their next allocation, where a
    /// pause makes them sleep. On a busy machine they may have to wait for their turn.
    pub(super) fn settled_threads(self) -> BTreeMap<u64, Option<Sleeper>> {
        const PROCESSOR_TIME: Duration = Duration::from_millis(2);
        const LONGEST_WAIT: Duration = Duration::from_millis(200);
        let start = Instant::now();
        let mut times_at_start = BTreeMap::new();
        loop {
            let threads = self.threads();
            let mut running = threads.iter().filter(|(_, sleeper)| sleeper.is_none());
            let has_had_time = |(&id, _): (&u64, _)| {
                let time = self.parse::<Schedstat>(&format!("task/{id}/schedstat"));
                let time =
                    time.map_or(start.elapsed(), |it| Duration::from_nanos(it.sum_exec_runtime));
                time.saturating_sub(*times_at_start.entry(id).or_insert(time)) >= PROCESSOR_TIME
            };
            if threads.len() < 2 || running.all(has_had_time) || start.elapsed() > LONGEST_WAIT {
                return threads;
            }
            std::thread::sleep(PROCESSOR_TIME / 20);
        }
    }

    pub(super) fn memory(self) -> Result<Memory> {
        let open = |name| {
            File::open(self.file(name)).context(
                "cannot read the program's memory. A sandbox forbids it, or \
                 /proc/sys/kernel/yama/ptrace_scope is above 1, or the program has made itself \
                 unreadable",
            )
        };
        Ok(Memory { bytes: open("mem")?, pages: open("pagemap")? })
    }
}

/// The preloaded library has no name, but we have it open.
fn own_file(inode: u64) -> Option<PathBuf> {
    let mut files = fs::read_dir("/proc/self/fd").ok()?.flatten().map(|entry| entry.path());
    files.find(|file| file.metadata().is_ok_and(|it| it.is_file() && it.ino() == inode))
}

impl Loaded {
    pub(super) fn addresses(&self) -> Range<u64> {
        let Range { start, end } = self.module.addresses();
        start.wrapping_add(self.bias)..end.wrapping_add(self.bias)
    }
}

impl AddressSpace {
    pub(super) fn module_at(&self, address: u64) -> Option<&Loaded> {
        self.modules.iter().find(|loaded| loaded.addresses().contains(&address))
    }

    pub(super) fn mapping_at(&self, address: u64) -> Option<&MemoryMap> {
        let at = self.mappings.partition_point(|mapping| mapping.address.1 <= address);
        self.mappings.get(at).filter(|mapping| mapping.address.0 <= address)
    }

    pub(super) fn find(&self, module: &Arc<Module>) -> Result<&Loaded> {
        let found = self.modules.iter().find(|loaded| Arc::ptr_eq(&loaded.module, module));
        found.with_context(|| format!("{} is not in its own process", module.path.display()))
    }
}

pub(super) struct Memory {
    bytes: File,
    pages: File,
}

/// Whether a page has ever been written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Page {
    Untouched,
    Resident,
    Swapped,
}

impl Memory {
    pub(super) fn read(&self, address: u64, into: &mut [u8]) -> Result<()> {
        self.bytes.read_exact_at(into, address).context("the program's memory cannot be read")
    }

    pub(super) fn value<T: Words>(&self, address: u64) -> Result<T> {
        let mut value = T::zeroed();
        self.read(address, value.bytes_mut())?;
        Ok(value)
    }

    pub(super) fn array<T: Words>(&self, address: u64, count: u64) -> Result<Vec<T>> {
        let mut bytes = vec![0; count as usize * size_of::<T>()];
        self.read(address, &mut bytes)?;
        bytes.chunks(size_of::<T>()).map(|one| Ok(T::receive(one)?)).collect()
    }

    /// Calls `visit` with each run of these whole pages that are alike.
    pub(super) fn for_each_run(
        &self,
        pages: Range<u64>,
        mut visit: impl FnMut(Range<u64>, Page) -> Result<()>,
    ) -> Result<()> {
        const AT_ONCE: u64 = 64 << 20;
        let page = |entry: &[u8; 8]| match u64::from_ne_bytes(*entry) >> 62 {
            0 => Page::Untouched,
            1 => Page::Swapped,
            _ => Page::Resident,
        };
        for mut start in pages.clone().step_by(AT_ONCE as usize) {
            let mut entries = vec![0; (AT_ONCE.min(pages.end - start) / PAGE * 8) as usize];
            self.pages.read_exact_at(&mut entries, start / PAGE * 8)?;
            for run in entries.as_chunks().0.chunk_by(|a, b| page(a) == page(b)) {
                let end = start + run.len() as u64 * PAGE;
                visit(start..end, page(&run[0]))?;
                start = end;
            }
        }
        Ok(())
    }
}
