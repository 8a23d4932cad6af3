//! What measuring needs to know about this machine, and to ask of it.

use std::fs;
use std::process::Command;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// Within a container's limit, if there is one. Where it is not known, there is no bound.
pub(crate) fn available_memory_bytes() -> u64 {
    let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let Ok(system) = System::new_with_specifics(wanted) else { return u64::MAX };
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    system.available_memory().min(limit)
}

/// That of this process, where it is known.
pub(crate) fn resident_bytes() -> Option<u64> {
    let id = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    let wanted = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    Some(system.process(id)?.memory())
}

/// The size of the last-level cache. Known on Linux only.
pub(crate) fn cache_bytes() -> Option<u64> {
    let levels = fs::read_dir("/sys/devices/system/cpu/cpu0/cache").ok()?;
    let sizes = levels.filter_map(|level| fs::read_to_string(level.ok()?.path().join("size")).ok());
    sizes.filter_map(|size| Some(size.trim().strip_suffix('K')?.parse::<u64>().ok()? << 10)).max()
}

/// The core that the system has found free enough for this process. Known on Linux only.
pub(crate) fn current_core() -> Option<usize> {
    #[cfg(target_os = "linux")]
    // SAFETY: it only reads.
    return usize::try_from(unsafe { libc::sched_getcpu() }).ok();
    #[cfg(not(target_os = "linux"))]
    None
}

/// Takes this much memory and frees it, so that the next process is given the same pages. A virtual
/// machine may hand idle pages back to its host, and the first touch of one then costs several
/// times as much. Which process meets such pages is luck.
pub(crate) fn ready_pages(bytes: u64) {
    // If there is no room, the times are only noisier.
    let _ = memmap2::MmapOptions::new().len(bytes as usize).populate().map_anon();
}

/// Keeps a process on one core, where the system allows it.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub(crate) fn pin(command: &mut Command, core: Option<usize>) {
    #[cfg(target_os = "linux")]
    if let Some(core) = core.filter(|&core| core < libc::CPU_SETSIZE as usize) {
        use std::os::unix::process::CommandExt;
        // SAFETY: an empty set is all zeros and has room for the core. `sched_setaffinity` is a
        // bare system call, and so may run between `fork` and `exec`.
        unsafe {
            let mut cores: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(core, &mut cores);
            command.pre_exec(move || {
                libc::sched_setaffinity(0, size_of_val(&cores), &cores);
                Ok(())
            });
        }
    }
}
