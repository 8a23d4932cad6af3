//! Makes a second command that writes into one folder wait for the first.

use std::fs::{File, TryLockError};
use std::path::Path;

use anyhow::Result;

use crate::process::{console, interrupt};

/// Held until it is dropped. It holds nothing where the folder is missing or cannot be locked.
pub(super) struct Lock {
    _folder: Option<File>,
}

impl Lock {
    pub(super) fn on(folder: &Path) -> Result<Self> {
        // Opening a pipe would block.
        let Some(Ok(mut handle)) = folder.is_dir().then(|| File::open(folder)) else {
            return Ok(Self { _folder: None });
        };
        if let Err(TryLockError::WouldBlock) = handle.try_lock() {
            console::note(format!("waiting for another run that writes into {}", folder.display()));
            handle = interrupt::wait_for(move || handle.lock().map(|()| handle))??;
        }
        Ok(Self { _folder: Some(handle) })
    }
}
