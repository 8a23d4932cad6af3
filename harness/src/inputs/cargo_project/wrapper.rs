//! irweigh as Cargo's `RUSTC_WRAPPER`, which adds flags after those that Cargo has worked out.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::process::launcher::own_binary;

/// It holds a [`Wrapper`] as JSON, and tells irweigh that Cargo has started it.
const VARIABLE: &str = "IRWEIGH_RUSTC_WRAPPER";
/// It stands apart because it changes with each run, which must not make the crates stale.
const SYSROOT_VARIABLE: &str = "IRWEIGH_SYSROOT";
const CARGOS_VARIABLE: &str = "RUSTC_WRAPPER";
/// The extension of an empty file beside the bitcode of a crate that aborts on a panic.
const ABORTS: &str = "aborts";

#[derive(Serialize, Deserialize)]
pub(super) struct Wrapper {
    /// The project's own wrapper, which this one calls.
    pub(super) inner: Option<PathBuf>,
    /// For the crates of the program.
    pub(super) target_flags: Vec<String>,
    /// For build scripts, procedural macros and their dependencies.
    pub(super) host_flags: Vec<String>,
}

impl Wrapper {
    /// The program's crates are compiled with `sysroot`, if there is one.
    pub(super) fn install(&self, cargo: &mut Command, sysroot: Option<&Path>) -> Result<()> {
        cargo.env(CARGOS_VARIABLE, own_binary()?);
        cargo.env(VARIABLE, serde_json::to_string(self)?);
        cargo.env(SYSROOT_VARIABLE, sysroot.unwrap_or(Path::new("")));
        Ok(())
    }

    /// Runs the compiler and its arguments. Whatever it starts sees the project's own wrapper.
    fn compile(&self, words: &[OsString]) -> Result<ExitStatus> {
        let inner = self.inner.iter().map(|inner| inner.as_os_str());
        let mut words = inner.chain(words.iter().map(OsString::as_os_str));
        let program = words.next().with_context(|| format!("{VARIABLE} is set outside a build"))?;
        let mut command = Command::new(program);
        command.args(words).env_remove(VARIABLE);
        match &self.inner {
            Some(inner) => command.env(CARGOS_VARIABLE, inner),
            None => command.env_remove(CARGOS_VARIABLE),
        };
        command.status().with_context(|| format!("cannot start {}", program.display()))
    }
}

/// Does the wrapper's work, if this process was started as one.
pub(crate) fn run_as_wrapper() -> Option<Result<ExitCode>> {
    env::var(VARIABLE).ok().map(|json| run(&json))
}

/// Whether the crate of this bitcode was built with `panic = "abort"`.
pub(super) fn aborts(bitcode: &Path) -> bool {
    bitcode.with_extension(ABORTS).exists()
}

fn run(json: &str) -> Result<ExitCode> {
    let wrapper: Wrapper = serde_json::from_str(json).context(VARIABLE)?;
    let mut words: Vec<OsString> = env::args_os().skip(1).collect();
    let unit = Unit::compiled_by(&words);
    match &unit {
        Some(unit) if unit.is_for_target => {
            words.extend(wrapper.target_flags.iter().map(OsString::from));
            if let Some(sysroot) = env::var_os(SYSROOT_VARIABLE).filter(|path| !path.is_empty()) {
                set_sysroot(&mut words, sysroot);
            }
        }
        Some(_) => words.extend(wrapper.host_flags.iter().map(OsString::from)),
        None => {}
    }
    let status = wrapper.compile(&words)?;
    if let Some(unit) = unit.filter(|_| status.success()) {
        unit.record(json).with_context(|| format!("cannot write {}", unit.dep_info.display()))?;
    }
    let Some(code) = status.code() else { bail!("the compiler was ended by {status}") };
    Ok(ExitCode::from(u8::try_from(code).unwrap_or(u8::MAX)))
}

/// rustc refuses a second `--sysroot`.
fn set_sysroot(words: &mut Vec<OsString>, sysroot: OsString) {
    if let Some(at) = words.windows(2).position(|pair| pair[0] == "--sysroot") {
        words.drain(at..at + 2);
    }
    words.retain(|word| !word.as_encoded_bytes().starts_with(b"--sysroot="));
    words.extend(["--sysroot".into(), sysroot]);
}

/// One crate that Cargo has rustc compile.
struct Unit {
    /// The file that tells Cargo when to compile it again.
    dep_info: PathBuf,
    is_for_target: bool,
    aborts: bool,
}

impl Unit {
    /// Returns `None` for Cargo's questions to rustc, and for a build script's own calls.
    fn compiled_by(words: &[OsString]) -> Option<Self> {
        let words = with_argument_files(words);
        let values = |option: &'static str| {
            words.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1].as_str())
        };
        let setting = |name| values("-C").find_map(|setting| setting.strip_prefix(name));
        let name = values("--crate-name").next()?;
        if env::var_os("CARGO_CRATE_NAME")? != name {
            return None;
        }
        let suffix = setting("extra-filename=").unwrap_or_default();
        Some(Self {
            dep_info: Path::new(values("--out-dir").next()?).join(format!("{name}{suffix}.d")),
            is_for_target: values("--target").next().is_some(),
            aborts: setting("panic=").is_some_and(|strategy| strategy != "unwind"),
        })
    }

    /// Cargo does not know of our flags. It is told that the crate reads the variable that holds
    /// them, as Clippy does it, and then compiles the crate again when they change.
    fn record(&self, json: &str) -> std::io::Result<()> {
        let mut dep_info = fs::File::options().append(true).open(&self.dep_info)?;
        writeln!(dep_info, "\n# env-dep:{VARIABLE}={}", json.replace('\\', r"\\"))?;
        if self.aborts {
            fs::write(self.dep_info.with_extension(ABORTS), "")?;
        }
        Ok(())
    }
}

/// Cargo passes a command that is too long as `@FILE`, with an argument on each line.
fn with_argument_files(words: &[OsString]) -> Vec<String> {
    let mut all = Vec::new();
    for word in words.iter().map(|word| word.to_string_lossy()) {
        match word.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()) {
            Some(text) => all.extend(text.lines().map(String::from)),
            None => all.push(word.into_owned()),
        }
    }
    all
}
