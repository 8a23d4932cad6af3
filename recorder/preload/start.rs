//! Before anything else in the process runs, this asks irweigh what to watch.

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::atomic::Ordering::Relaxed;

use crate::system::{self, Call, MAP_FIXED_NOREPLACE, READ_EXECUTE, READ_WRITE};
use crate::wire::{PAGE, Patch, SOCKET_VARIABLE, Setup, Words, ask};
use crate::{channel, copy, entries, lanes, level, memory, moments, shadow, stacks};

type Strings = *const *const c_char;

#[used]
#[unsafe(link_section = ".init_array")]
static START: unsafe extern "C" fn(c_int, Strings, Strings) = start;

/// The C library has not started yet, so `getenv` knows nothing.
unsafe extern "C" fn start(_count: c_int, _arguments: Strings, environment: Strings) {
    // SAFETY: the loader passes C strings, and a null pointer after the last.
    let variables = (0..).map_while(|index| unsafe {
        environment.add(index).read().as_ref().map(|variable| CStr::from_ptr(variable).to_bytes())
    });
    let mut values = variables.filter_map(|variable| {
        variable.strip_prefix(SOCKET_VARIABLE.as_bytes())?.strip_prefix(b"=")
    });
    let Some(Ok(socket)) = values.next().map(OsStr::from_bytes).map(SocketAddr::from_pathname)
    else {
        return;
    };
    channel::SOCKET.get_or_init(|| socket);
    let _ = channel::request(ask::START, 0, |stream| {
        entries::addresses().send(stream)?;
        let error = set_up(stream).err().map(|error| error.raw_os_error().unwrap_or(-1));
        (error.unwrap_or(0) as u64).send(stream)
    });
}

fn set_up(stream: &UnixStream) -> io::Result<()> {
    let setup = Setup::receive(stream)?;
    if setup.patches == 0 {
        return Ok(());
    }
    channel::PROGRAM.store(setup.program, Relaxed);
    memory::reserve()?;
    shadow::start()?;
    stacks::start()?;
    moments::start();
    system::pthread_atfork(None, None, Some(start_forked));
    (0..setup.patches).try_for_each(|_| apply(stream))
}

/// A child has only the thread that forked, and would wait for ever for what the others held.
extern "C" fn start_forked() {
    lanes::forget_other_threads();
    level::start_forked();
    copy::forget_copies();
    moments::start();
}

fn apply(mut stream: &UnixStream) -> io::Result<()> {
    let Patch { address, length, is_new } = Patch::receive(stream)?;
    let first_page = address / PAGE * PAGE;
    let span = address + length - first_page;
    if is_new == 1 {
        system::map(first_page, span, MAP_FIXED_NOREPLACE)?;
    }
    // SAFETY: irweigh has chosen these bytes, in code that is not running: there is one thread. The
    // pages stay executable, since they may hold the functions that are called here.
    unsafe {
        system::call(Call::Mprotect, &[first_page, span, READ_WRITE | READ_EXECUTE])?;
        stream.read_exact(std::slice::from_raw_parts_mut(address as *mut u8, length as usize))?;
        system::call(Call::Mprotect, &[first_page, span, READ_EXECUTE])?;
    }
    Ok(())
}
