//! The files of a program.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use object::Object;

/// A program, its debug info, or a snapshot that it has finished writing.
pub fn map(path: &Path) -> Result<Mmap> {
    let name = || format!("cannot read {}", path.display());
    let file = File::open(path).with_context(name)?;
    // SAFETY: nothing writes to these. A linker replaces a program, and does not change it in
    // place.
    unsafe { Mmap::map(&file) }.with_context(name)
}

/// The file that `objcopy --add-gnu-debuglink` named, if the program has no debug info itself.
pub fn linked_debug_file(path: &Path, program: &object::File) -> Result<Option<PathBuf>> {
    let link = program.gnu_debuglink()?.filter(|_| !program.has_debug_symbols());
    let Some((name, checksum)) = link else { return Ok(None) };
    let name = String::from_utf8_lossy(name);
    let linked = path.with_file_name(&*name);
    ensure!(
        linked.exists(),
        "the debug info of {} is missing: put {name} beside it",
        path.display()
    );
    ensure!(
        crc32fast::hash(&map(&linked)?) == checksum,
        "{} is the debug info of another build",
        linked.display()
    );
    Ok(Some(linked))
}
