//! One build of LLVM, as its `llvm-config` describes it.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::child;

/// The major versions that the probe is known to work with. Newer ones are tried when asked for.
const KNOWN: RangeInclusive<u32> = 19..=22;
const PROGRAM: &str = "llvm-config";
const TIMEOUT: Duration = Duration::from_secs(30);

/// An installed LLVM or a build tree, with its headers.
#[derive(Debug)]
pub(crate) struct Build {
    config: PathBuf,
    pub(crate) version: String,
    pub(crate) major: u32,
}

impl Build {
    /// `place` is an `llvm-config`, by path or by name, or a folder that has `bin/llvm-config`.
    pub(crate) fn at(place: &Path) -> Result<Self> {
        let config = if place.is_dir() { place.join("bin").join(PROGRAM) } else { place.into() };
        let mut build = Self { config, version: String::new(), major: 0 };
        build.version = build.ask(&["--version"])?;
        let major = build.version.split_once('.').and_then(|(major, _)| major.parse().ok());
        build.major = major.context("it does not answer `--version` as llvm-config does")?;
        let version = &build.version;
        let oldest = KNOWN.start();
        ensure!(
            build.major >= *oldest,
            "this is LLVM {version}, and the probe needs {oldest} or newer"
        );
        let headers = build.ask(&["--includedir"])?;
        ensure!(
            Path::new(&headers).join("llvm/IR/Module.h").is_file(),
            "LLVM's headers are not in {headers} (on Debian, install llvm-{}-dev)",
            build.major
        );
        Ok(build)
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
        Ok(self.ask(&["--assertion-mode"])? == "ON")
    }

    /// The folder of the libraries, which tells this build from every other.
    pub(super) fn library_folder(&self) -> Result<PathBuf> {
        let folder = self.ask(&["--libdir"])?;
        fs::canonicalize(&folder).with_context(|| format!("LLVM's libraries are not in {folder}"))
    }

    /// An answer that is a list of flags or files.
    pub(super) fn ask_list(&self, question: &[&str]) -> Result<Vec<String>> {
        let answer = self.ask(question)?;
        shlex::split(&answer).with_context(|| format!("a quote is left open in `{answer}`"))
    }

    fn ask(&self, question: &[&str]) -> Result<String> {
        let answer = child::run(Command::new(&self.config).args(question), Some(TIMEOUT))?;
        Ok(String::from_utf8_lossy(&answer).trim().to_owned())
    }
}
