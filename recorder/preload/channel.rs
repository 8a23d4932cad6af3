//! The way to irweigh.

use std::io::{self, ErrorKind};
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::system::keeping_errno;
use crate::wire::{Request, Words};

pub(crate) static SOCKET: OnceLock<SocketAddr> = OnceLock::new();
pub(crate) static PROGRAM: AtomicU64 = AtomicU64::new(0);
pub(crate) static UNLOADS: AtomicU64 = AtomicU64::new(0);

/// Sends a request, and has `talk` do the rest. It fails when irweigh has gone, and the program
/// then runs on.
pub(crate) fn request<T>(
    sort: u64,
    argument: u64,
    talk: impl FnOnce(&UnixStream) -> io::Result<T>,
) -> io::Result<T> {
    keeping_errno(|| {
        let socket = SOCKET.get().ok_or(ErrorKind::NotFound)?;
        let stream = loop {
            match UnixStream::connect_addr(socket) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                outcome => break outcome?,
            }
        };
        let program = PROGRAM.load(Relaxed);
        Request { sort, program, unloads: UNLOADS.load(Relaxed), argument }.send(&stream)?;
        talk(&stream)
    })
}
