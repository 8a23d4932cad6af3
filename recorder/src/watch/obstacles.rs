//! Why the library does not get into a program.

use std::ffi::OsStr;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use object::NativeEndian;
use object::elf::{ELFCLASS32, PT_INTERP};
use object::read::elf::{ElfFile64, ProgramHeader};
use rustix::process::{getgid, getuid};

use crate::map;

const SET_USER_ID: u32 = 0o4000;
const SET_GROUP_ID: u32 = 0o2000;

/// The file that a command's first word names.
pub(super) fn file_of(command: &OsStr) -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let is_searched = !command.as_encoded_bytes().contains(&b'/');
    let folders = std::env::split_paths(&folders).filter(|_| is_searched);
    let found = folders.map(|folder| folder.join(command)).find(|file| file.is_file());
    found.unwrap_or_else(|| command.into())
}

pub(super) fn is_script(file: &Path) -> bool {
    map(file).is_ok_and(|bytes| bytes.starts_with(b"#!"))
}

/// What there is about this file that keeps the library out, to follow its name.
pub(super) fn of(file: &Path) -> Option<&'static str> {
    let about = file.metadata().ok()?;
    let has = |bit| about.permissions().mode() & bit != 0;
    if has(SET_USER_ID) && about.uid() != getuid().as_raw()
        || has(SET_GROUP_ID) && about.gid() != getgid().as_raw()
    {
        return Some(
            "is set-user-id or set-group-id, and the loader lets nothing watch such a program. Run \
             a copy that is not",
        );
    }
    let bytes = map(file).ok().filter(|bytes| bytes.starts_with(b"\x7fELF"))?;
    if bytes.get(4) == Some(&ELFCLASS32.0) {
        return Some("is a 32-bit program. Build it for x86-64");
    }
    let program = ElfFile64::<NativeEndian>::parse(&*bytes).ok()?;
    let mut headers = program.elf_program_headers().iter();
    let loader = headers.find(|header| header.p_type(NativeEndian) == PT_INTERP);
    match loader.and_then(|header| header.interpreter(NativeEndian, &*bytes).ok()?) {
        None => Some(
            "is linked statically, so no library can be loaded into it. Build it for \
             x86_64-unknown-linux-gnu, without `crt-static`",
        ),
        Some(loader) if String::from_utf8_lossy(loader).contains("musl") => {
            Some("is linked with musl. Build it for x86_64-unknown-linux-gnu")
        }
        Some(_) => None,
    }
}
