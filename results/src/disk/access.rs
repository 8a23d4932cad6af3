//! Who may read and write a file, carried over to the file that replaces it.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// A file's mode, owner, group and access control list.
#[derive(Debug)]
pub struct Access {
    metadata: Metadata,
    acl: Option<Vec<u8>>,
}

impl Access {
    /// Returns `None` if there is no such file.
    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        match path.metadata() {
            Ok(metadata) => Ok(Some(Self { metadata, acl: acl::of(path)? })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Lets in those whom the old file let in, and nobody else.
    #[cfg(unix)]
    pub fn give_to(&self, file: &File) -> io::Result<()> {
        use std::fs::Permissions;
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

        // Only root can give a file away, and others can only name a group that they are in.
        let _ = fchown(file, None, Some(self.metadata.gid()));
        let has_group = file.metadata()?.gid() == self.metadata.gid();
        acl::set(file, self.acl.as_deref().filter(|_| has_group))?;
        let mut mode = self.metadata.mode();
        if !has_group {
            // Other people are in the new group, so it gets only what everyone had.
            let for_everyone = if self.acl.is_some() { 0 } else { mode >> 3 & mode & 0o7 };
            mode = mode & 0o700 | for_everyone << 3 | for_everyone;
        }
        // A file system with one mode for all its files refuses to set any.
        if file.metadata()?.mode() != mode {
            file.set_permissions(Permissions::from_mode(mode))?;
        }
        let _ = fchown(file, Some(self.metadata.uid()), None);
        Ok(())
    }

    /// Keeps a read-only file so.
    #[cfg(not(unix))]
    pub fn give_to(&self, file: &File) -> io::Result<()> {
        acl::set(file, self.acl.as_deref())?;
        file.set_permissions(self.metadata.permissions())
    }
}

/// Where a file has such a list, the group's bits of its mode are a mask over the list's entries.
#[cfg(target_os = "linux")]
mod acl {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    use rustix::io::Errno;

    use super::{File, Path, io};

    const ATTRIBUTE: &str = "system.posix_acl_access";
    const LARGEST_ATTRIBUTE: usize = 64 << 10;

    pub(super) fn of(path: &Path) -> io::Result<Option<Vec<u8>>> {
        let mut list = vec![0; LARGEST_ATTRIBUTE];
        match getxattr(path, ATTRIBUTE, &mut list[..]) {
            Ok(length) => Ok(Some(list[..length].to_vec())),
            Err(Errno::NODATA | Errno::NOTSUP) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// `None` removes the list that a new file inherits from its folder.
    pub(super) fn set(file: &File, list: Option<&[u8]>) -> io::Result<()> {
        match list {
            Some(list) => Ok(fsetxattr(file, ATTRIBUTE, list, XattrFlags::empty())?),
            None => match fremovexattr(file, ATTRIBUTE) {
                Err(Errno::NODATA | Errno::NOTSUP) => Ok(()),
                removal => Ok(removal?),
            },
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod acl {
    use super::{File, Path, io};

    pub(super) fn of(_: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }

    pub(super) fn set(_: &File, _: Option<&[u8]>) -> io::Result<()> {
        Ok(())
    }
}
