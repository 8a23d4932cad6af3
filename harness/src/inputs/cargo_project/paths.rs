//! Keeps this machine's paths out of the bitcode, which should be the same in every checkout.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};

use super::settings::Settings;
use crate::process::scratch::Scratch;

/// What the components `rust-src` and `rustc-dev` add to a sysroot's `lib/rustlib`.
const SOURCES: [&str; 2] = ["src", "rustc-src"];

/// The flags for rustc. Where both fit a path, the last one holds.
pub(super) fn remapping(project: &Path, workspace_root: &Path) -> Vec<String> {
    let named_home = env::var_os("CARGO_HOME").filter(|home| !home.is_empty());
    let home = named_home.map(|home| project.join(home));
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let remap = |from: &Path, to: &str| format!("--remap-path-prefix={}={to}", from.display());
    home.iter().map(|home| remap(home, "cargo")).chain([remap(workspace_root, ".")]).collect()
}

/// If the toolchain has its sources installed, a sysroot of links to all else that it has.
///
/// Where rustc finds the sources, it puts their place for `/rustc/HASH` in the standard library's
/// paths. Remapping does not undo that, since debug info then splits each path differently into
/// folder and file.
pub(super) fn sysroot_without_sources(
    project: &Path,
    settings: &Settings,
    scratch: &Scratch,
) -> Result<Option<PathBuf>> {
    let printed = settings.ask_rustc(project, &["--print=sysroot", "--print=target-libdir"])?;
    let (sysroot, libraries) = printed.split_once('\n').context("rustc names no sysroot")?;
    let has = |sources| project.join(sysroot).join("lib/rustlib").join(sources).exists();
    if !cfg!(unix) || !SOURCES.iter().any(has) {
        return Ok(None);
    }
    // They are in `rustlib/TARGET/lib`, which some systems have under `lib64`.
    let libraries = project.join(libraries);
    let rustlib = libraries.ancestors().nth(2).context("rustc names no folder of libraries")?;
    let bare = scratch.path().join("sysroot");
    link_all_but_sources(rustlib, &bare.join("lib/rustlib"))
        .with_context(|| format!("cannot link to the toolchain from {}", bare.display()))?;
    Ok(Some(bare))
}

fn link_all_but_sources(rustlib: &Path, links: &Path) -> io::Result<()> {
    fs::create_dir_all(links)?;
    for entry in fs::read_dir(rustlib)? {
        let name = entry?.file_name();
        if !SOURCES.iter().any(|sources| name == *sources) {
            #[cfg(unix)]
            std::os::unix::fs::symlink(rustlib.join(&name), links.join(&name))?;
        }
    }
    Ok(())
}
