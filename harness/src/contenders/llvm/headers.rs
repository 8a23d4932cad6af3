//! Whether the headers that the probe includes are those that LLVM's libraries were built from.
//!
//! Two build folders over one checkout share its headers. Once those are patched, a probe for the
//! old build would report the new sizes, and read the old objects by the new layouts.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

/// The files that a rule for `make` depends on, as the compiler writes it for `-MM`.
pub(super) fn in_make_rule(rule: &str) -> Vec<PathBuf> {
    // No path holds a zero byte, so it can stand for an escaped space while the rule is split.
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0");
    let unescape = |word: &str| word.replace('\0', " ").replace("\\#", "#").replace("$$", "$");
    rule.split_ascii_whitespace().skip(1).map(|word| unescape(word).into()).collect()
}

/// The header that changed last, if that was after the last of the libraries was linked.
pub(super) fn newer_than<'a>(
    libraries: &[PathBuf],
    headers: &'a [PathBuf],
) -> Result<Option<&'a Path>> {
    let Some((linked, _)) = newest(libraries)? else { return Ok(None) };
    Ok(newest(headers)?.filter(|&(changed, _)| changed > linked).map(|(_, header)| header))
}

fn newest(files: &[PathBuf]) -> Result<Option<(SystemTime, &Path)>> {
    let mut newest = None;
    for file in files {
        let changed = fs::metadata(file).and_then(|metadata| metadata.modified());
        let changed = changed.with_context(|| format!("cannot find {}", file.display()))?;
        newest = newest.max(Some((changed, file.as_path())));
    }
    Ok(newest)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_rule_keeps_the_odd_characters_of_its_paths() {
        let files = in_make_rule("count.o: count.cpp \\\n /my\\ llvm/\\#1/$$a/Value.h\n");
        assert_eq!(files, [Path::new("count.cpp"), Path::new("/my llvm/#1/$a/Value.h")]);
    }

    #[test]
    fn only_a_header_that_changed_after_the_last_link_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, second| {
            let path = folder.path().join(name);
            let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(second);
            fs::File::create(&path).unwrap().set_modified(changed).unwrap();
            path
        };
        let libraries = [file("libSupport.a", 10), file("libCore.a", 30)];
        let headers = [file("Use.h", 20), file("User.h", 30), file("Value.h", 40)];
        assert_eq!(newer_than(&libraries, &headers[..2]).unwrap(), None);
        assert_eq!(newer_than(&libraries, &headers).unwrap(), Some(&*headers[2]));
    }
}
