//! irweigh's side of the preloaded library. Each module imports only from those after it.

mod server;

mod choice;

mod reading;

mod runs;

mod obstacles;
mod patches;

mod allocators;
mod detour;
mod unwinding;

mod process;

mod module;

#[allow(unsafe_code)]
mod wire;

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::JoinHandle;

use anyhow::{Context, Result, ensure};
use rustix::fs::{MemfdFlags, memfd_create};

use crate::{Recording, Wishes};
use runs::Runs;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));
const SOCKET: &str = "recorder";

/// Watches a command, and all that it starts.
#[derive(Debug)]
pub struct Recorder {
    command: OsString,
    socket: PathBuf,
    server: Option<JoinHandle<Runs>>,
    /// Kept open, since the program reaches the library and the socket through them.
    _files: [File; 2],
}

/// The path by which another process of this user finds a file that we have open.
///
/// It is short enough for a socket, has no space that would split `LD_PRELOAD`, and is on no file
/// system that forbids programs. Once irweigh has gone, nobody can put another file there.
fn shared_path(file: &File) -> PathBuf {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into()
}

impl Recorder {
    /// Sets the command's variables. Only this user may be able to enter the folder.
    pub fn attach(command: &mut Command, folder: &Path, wishes: Wishes) -> Result<Self> {
        ensure!(wishes.moments.len() <= patches::MOST_MOMENTS, "there are too many moments");
        let forbidden = |what| format!("cannot {what}, which a sandbox may forbid");
        let library = memfd_create(module::RECORDER_NAME, MemfdFlags::CLOEXEC);
        let mut library = File::from(library.with_context(|| forbidden("make a file in memory"))?);
        library.write_all(LIBRARY)?;
        let folder = File::open(folder)?;
        let socket = shared_path(&folder).join(SOCKET);
        let listener = UnixListener::bind(&socket);
        let listener = listener.with_context(|| forbidden("make a socket by way of /proc"))?;
        std::fs::set_permissions(&socket, PermissionsExt::from_mode(0o600))?;

        let mut preloaded = std::env::var_os("LD_PRELOAD").unwrap_or_default();
        if !preloaded.is_empty() {
            preloaded.push(":");
        }
        preloaded.push(shared_path(&library));
        command.env("LD_PRELOAD", preloaded).env(wire::SOCKET_VARIABLE, &socket);

        let server = std::thread::Builder::new().spawn(move || server::serve(&listener, wishes))?;
        let command = command.get_program().to_owned();
        Ok(Self { command, socket, server: Some(server), _files: [library, folder] })
    }

    /// To be called when the command has ended. If it took snapshots, there is no peak unless one
    /// was wished for.
    pub fn finish(mut self, has_snapshots: bool) -> Recording {
        match self.stop() {
            Ok(runs) => choice::recording(runs, &self.command, has_snapshots),
            Err(error) => Recording { errors: vec![error], ..Recording::default() },
        }
    }

    /// A connection of our own tells the server to stop.
    fn stop(&mut self) -> Result<Runs> {
        let server = self.server.take().context("the recorder has stopped")?;
        UnixStream::connect(&self.socket).context("the recorder's socket was removed")?;
        server.join().ok().context("the recorder failed")
    }
}

/// The copies of the program end with the server.
impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}
