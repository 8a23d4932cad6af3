//! Before anything else in the process runs, this asks irweigh what to watch.

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::atomic::Ordering::Relaxed;

use crate::system::{self, Call, MAP_FIXED_NOREPLACE, READ_EXECUTE, READ_WRITE};
use crate::wire::{PAGE, Patch, SOCKET_VARIABLE, Setup, Words, ask};
use crate::{channel, copy, entries, lanes, level, memory, moments, peak, shadow, stacks};

type Strings = *const *const c_char;

#[used]
#[unsafe(link_section = ".init_array")]
static START: unsafe extern "C" fn(c_int, Strings, Strings) = start;

/// The C library has not started yet, so `getenv` knows nothing.
unsafe extern "C" fn start(_count: c_int, _arguments: Strings, environment: Strings) {
    // SAFETY: the loader passes C strings, and a null pointer after the last.
    let variables = (0..).map_while(|index| unsafe {
        let variable = environment.add(index).read();
        (!variable.is_null()).then(|| (variable, CStr::from_ptr(variable).to_bytes()))
    });
    let find = |name: &str| {
        variables.clone().find_map(|(variable, text)| {
            let value = text.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?;
            Some((variable.wrapping_add(name.len() + 1), value))
        })
    };
    let socket = find(SOCKET_VARIABLE).map(|(_, path)| OsStr::from_bytes(path));
    let Some(Ok(socket)) = socket.map(SocketAddr::from_pathname) else { return };
    channel::SOCKET.get_or_init(|| socket);
    let _ = channel::request(ask::START, 0, |stream| {
        entries::addresses().send(stream)?;
        let setup = Setup::receive(stream)?;
        if let (1, Some((address, libraries))) = (setup.spares_children, find("LD_PRELOAD")) {
            let end_of_others = libraries.iter().rposition(|&byte| byte == b':').unwrap_or(0);
            // SAFETY: a process may change its environment, and nothing else runs yet.
            unsafe { address.add(end_of_others).cast_mut().write(0) };
        }
        let error = set_up(setup, stream).err().map(|error| error.raw_os_error().unwrap_or(-1));
        (error.unwrap_or(0) as u64).send(stream)
    });
}

fn set_up(setup: Setup, stream: &UnixStream) -> io::Result<()> {
    if setup.patches == 0 {
        return Ok(());
    }
    channel::PROGRAM.store(setup.program, Relaxed);
    // Their pages were free when irweigh looked, so nothing else may be mapped before them.
    (0..setup.trampolines).try_for_each(|_| apply(stream))?;
    memory::reserve()?;
    shadow::start()?;
    stacks::start()?;
    moments::start();
    system::pthread_atfork(None, None, Some(start_forked));
    (setup.trampolines..setup.patches).try_for_each(|_| apply(stream))
}

/// A child has only the thread that forked, and would wait for ever for what the others held.
extern "C" fn start_forked() {
    lanes::forget_other_threads();
    level::start_forked();
    peak::start_forked();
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
