//! Which of the files in an output folder irweigh wrote, and may therefore replace or remove.
//!
//! Names are relative to the folder. irweigh writes no symbolic link, so each is someone else's.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use irweigh_reports::Report;
use irweigh_reports::authorship::{self, RESULTS_FILE};
use irweigh_results::disk;
use walkdir::WalkDir;

/// The folder of dhat's profiles.
const PROFILES: &str = "dhat";

/// The results and the report.
pub(super) fn files_of_a_run() -> Vec<PathBuf> {
    [RESULTS_FILE].into_iter().chain(authorship::report_files()).map(PathBuf::from).collect()
}

/// Writes each of its files atomically.
pub(super) fn write_report(report: &Report, folder: &Path) -> Result<()> {
    for (name, text) in report.files() {
        disk::write_atomically(&folder.join(name), &text)?;
    }
    Ok(())
}

/// The module's number keeps apart names that differ only in their separators.
pub(crate) fn profile_file(number: usize, module: &str, variant: &str) -> PathBuf {
    let module = module.replace(['/', '\\', ':'], "_");
    Path::new(PROFILES).join(format!("{number}-{module}.{variant}.json"))
}

/// Fails, and names the file, if writing these would replace one that is not irweigh's.
pub(super) fn ensure_replaceable(folder: &Path, names: &[impl AsRef<Path>]) -> Result<()> {
    for name in names.iter().map(AsRef::as_ref) {
        if name.starts_with(PROFILES) {
            ensure_folder_or_nothing(&folder.join(PROFILES))?;
        }
        let path = folder.join(name);
        if path.symlink_metadata().is_ok() && !is_ours(folder, name).with_context(unread(&path))? {
            return refuse(&path);
        }
    }
    Ok(())
}

/// The same for removing a whole folder.
pub(super) fn ensure_removable(folder: &Path) -> Result<()> {
    ensure_folder_or_nothing(folder)?;
    if !folder.exists() {
        return Ok(());
    }
    for entry in WalkDir::new(folder).min_depth(1) {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder)?;
        let is_profiles = entry.file_type().is_dir() && name == PROFILES;
        // A run that was killed may have been writing a file.
        let is_draft = entry.file_type().is_file() && disk::is_draft(name);
        if !is_profiles && !is_draft {
            ensure_replaceable(folder, &[name])?;
        }
    }
    Ok(())
}

/// Those that irweigh wrote. A file that cannot be read is not among them.
pub(super) fn our_files(folder: &Path) -> Vec<PathBuf> {
    let mut names = files_of_a_run();
    let profiles = folder.join(PROFILES);
    if !profiles.is_symlink() {
        let entries = fs::read_dir(profiles).into_iter().flatten().flatten();
        names.extend(entries.map(|entry| Path::new(PROFILES).join(entry.file_name())));
    }
    names.retain(|name| is_ours(folder, name).unwrap_or(false));
    names
}

/// Removes irweigh's files but for those that are kept.
pub(super) fn remove_ours(folder: &Path, kept: &[impl AsRef<Path>]) -> io::Result<()> {
    let kept: BTreeSet<&Path> = kept.iter().map(AsRef::as_ref).collect();
    let mut names = our_files(folder);
    names.retain(|name| !kept.contains(&**name));
    for name in &names {
        fs::remove_file(folder.join(name))?;
    }
    if names.iter().any(|name| name.starts_with(PROFILES))
        && !kept.iter().any(|name| name.starts_with(PROFILES))
    {
        // It stays if it holds anything else.
        let _ = fs::remove_dir(folder.join(PROFILES));
    }
    Ok(())
}

fn is_ours(folder: &Path, name: &Path) -> io::Result<bool> {
    let path = folder.join(name);
    if !path.symlink_metadata()?.is_file() {
        return Ok(false);
    }
    if name.starts_with(PROFILES) { is_profile(&path) } else { authorship::is_by_irweigh(&path) }
}

/// dhat records the command that it watched, which tells ours from another program's profile.
fn is_profile(path: &Path) -> io::Result<bool> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_numbered = name.split_once('-').is_some_and(|(start, _)| start.parse::<u64>().is_ok());
    if !is_numbered || !name.ends_with(".json") {
        return Ok(false);
    }
    let (start, _) = authorship::ends(path)?;
    Ok(start.contains("\"dhatFileVersion\"") && start.contains(r#" worker -- {\"Profile\":"#))
}

fn ensure_folder_or_nothing(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if !found.is_dir() => refuse(path),
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(error).with_context(unread(path))
        }
        _ => Ok(()),
    }
}

fn refuse(path: &Path) -> Result<()> {
    let what = if path.is_symlink() { "is a symbolic link" } else { "was not written by irweigh" };
    bail!(
        "{} {what}, and would be replaced: move it, or name another folder with --out",
        path.display()
    )
}

fn unread(path: &Path) -> impl FnOnce() -> String {
    move || format!("cannot read {} to see whether irweigh wrote it", path.display())
}

pub(super) fn unwritable(folder: &Path) -> String {
    format!("cannot write into {}", folder.display())
}
