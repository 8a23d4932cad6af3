//! One build of LLVM, as its `llvm-config` describes it.

use std::env;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::process::child;

/// The major versions that the probe is known to work with. Newer ones are tried when asked for.
const KNOWN: RangeInclusive<u32> = 19..=23;
const PROGRAM: &str = "llvm-config";
const TIMEOUT: Duration = Duration::from_secs(30);

/// An installed LLVM or a build tree, with its headers.
#[derive(Debug)]
pub(crate) struct Build {
    config: PathBuf,
    pub(crate) version: String,
    pub(crate) major: u32,
    /// The installation's prefix, or the build tree.
    root: String,
    /// The folders of the headers and of the libraries. The two tell this build from every other.
    pub(super) headers: String,
    pub(super) libraries: String,
}

impl Build {
    /// `place` is an `llvm-config`, by path or by name, or a folder that has `bin/llvm-config`.
    pub(crate) fn at(place: &Path) -> Result<Self> {
        let config = if place.is_dir() { place.join("bin").join(PROGRAM) } else { place.into() };
        let version = ask(&config, &["--version"])?;
        let major = version.split_once('.').and_then(|(major, _)| major.parse().ok());
        let major: u32 = major.context("it does not answer `--version` as llvm-config does")?;
        let oldest = KNOWN.start();
        ensure!(major >= *oldest, "this is LLVM {version}, and the probe needs {oldest} or newer");
        let headers = ask(&config, &["--includedir"])?;
        ensure!(
            Path::new(&headers).join("llvm/IR/Module.h").is_file(),
            "LLVM's headers are not in {headers} (on Debian, install llvm-{major}-dev)"
        );
        let libraries = ask(&config, &["--libdir"])?;
        ensure!(Path::new(&libraries).is_dir(), "LLVM's libraries are not in {libraries}");
        let root = ask(&config, &["--obj-root"])?;
        Ok(Self { config, version, major, root, headers, libraries })
    }

    /// The newest known LLVM on the `PATH` that has its headers. Among equals, the first.
    pub(crate) fn on_path() -> Option<Self> {
        let path = env::var_os("PATH")?;
        let versioned = KNOWN.rev().map(|major| format!("{PROGRAM}-{major}"));
        let names: Vec<_> = [PROGRAM.to_owned()].into_iter().chain(versioned).collect();
        env::split_paths(&path)
            // A relative entry would run whatever the current folder holds, unasked.
            .filter(|folder| folder.is_absolute())
            .flat_map(|folder| names.iter().map(move |name| folder.join(name)))
            .filter(|config| config.is_file())
            .filter_map(|config| Self::at(&config).ok())
            .filter(Self::is_known)
            .min_by_key(|build| std::cmp::Reverse(build.major))
    }

    pub(crate) fn is_known(&self) -> bool {
        KNOWN.contains(&self.major)
    }

    pub(crate) fn has_assertions(&self) -> Result<bool> {
        Ok(ask(&self.config, &["--assertion-mode"])? == "ON")
    }

    /// Whether it has headers of its own. A build tree uses those of its checkout.
    pub(super) fn is_installed(&self) -> bool {
        Path::new(&self.headers).starts_with(&self.root)
    }

    /// An answer that is a list of flags or files.
    pub(super) fn ask_list(&self, question: &[&str]) -> Result<Vec<String>> {
        let answer = ask(&self.config, question)?;
        split(&answer, [&self.root, &self.headers, &self.libraries])
            .with_context(|| format!("a quote is left open in `{answer}`"))
    }
}

fn ask(config: &Path, question: &[&str]) -> Result<String> {
    let answer = child::run(Command::new(config).args(question), Some(TIMEOUT))?;
    Ok(String::from_utf8_lossy(&answer).trim().to_owned())
}

/// Splits an answer into words. `llvm-config` does not quote its folders, so marks that no path
/// can hold stand in for them meanwhile.
fn split(answer: &str, mut folders: [&str; 3]) -> Option<Vec<String>> {
    const MARKS: [&str; 3] = ["\0a", "\0b", "\0c"];
    // One folder can lie in another.
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
    let pairs = || folders.into_iter().zip(MARKS).filter(|(folder, _)| !folder.is_empty());
    let marked = pairs().fold(answer.to_owned(), |text, (folder, mark)| text.replace(folder, mark));
    let restore =
        |word: String| pairs().fold(word, |word, (folder, mark)| word.replace(mark, folder));
    Some(shlex::split(&marked)?.into_iter().map(restore).collect())
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn a_folder_stays_one_word_whatever_its_name_holds() {
        let folders = ["/Jo's b", "/my llvm/include", "/Jo's b/lib 64"];
        let answer = "-I/my llvm/include -I/Jo's b/include  -DA='1 2' /Jo's b/lib 64/libCore.a";
        assert_eq!(
            split(answer, folders).unwrap(),
            ["-I/my llvm/include", "-I/Jo's b/include", "-DA=1 2", "/Jo's b/lib 64/libCore.a"]
        );
    }
}
