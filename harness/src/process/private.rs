//! Files and folders for their owner alone, whatever the umask.
//!
//! Each is made with its mode, so it is never open to others. The mode is then set again, since a
//! umask can also take the owner's rights away.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::process::Command;

#[cfg(unix)]
const FOLDER_MODE: u32 = 0o700;
#[cfg(unix)]
const FILE_MODE: u32 = 0o600;

/// Fails if the folder exists.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(FOLDER_MODE);
    builder.create(path)?;
    // Setting it without need would clear an inherited set-group-ID bit.
    #[cfg(unix)]
    if path.metadata()?.permissions().mode() & FOLDER_MODE != FOLDER_MODE {
        std::fs::set_permissions(path, PermissionsExt::from_mode(FOLDER_MODE))?;
    }
    Ok(())
}

/// Makes the folder and those above it, where they are missing.
pub(crate) fn create_folders(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        match create_folder(folder) {
            // Another run was quicker.
            Err(_) if folder.is_dir() => {}
            created => created?,
        }
    }
    Ok(())
}

pub(crate) fn create_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(FILE_MODE);
    options.write(true).create(true).truncate(true).open(path).inspect(restrict)
}

pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    create_file(path)?.write_all(bytes.as_ref())
}

/// For a file that was opened elsewhere, and that nobody else can reach yet.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(crate) fn restrict(file: &File) {
    // A file system without modes refuses, and has nothing to restrict.
    #[cfg(unix)]
    let _ = file.set_permissions(PermissionsExt::from_mode(FILE_MODE));
}

/// Does the same for the files that a command makes.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(crate) fn restrict_files_of(command: &mut Command) {
    #[cfg(unix)]
    // SAFETY: `umask` is a bare system call, and so may run between `fork` and `exec`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::umask(0o077);
            Ok(())
        });
    }
}
