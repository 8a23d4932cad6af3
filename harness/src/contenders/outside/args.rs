//! The options that name subjects.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use irweigh_results::{Origin, Pipeline};

use super::{Passes, SubjectCommand};
use crate::contenders::llvm::{Build, Fields, Probe};
use crate::process::{console, interrupt};

const DEFAULT_TIMEOUT: u64 = 600;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "LLVM and other IRs")]
pub(crate) struct SubjectArgs {
    /// Weigh this LLVM (19 to 23): its llvm-config or its build tree, with NAME= in front to name
    /// the column. May be repeated [default: the newest on the PATH]
    #[arg(long, value_name = "LLVM_CONFIG")]
    pub(crate) llvm: Vec<PathBuf>,
    /// Do not look for LLVM on the PATH
    #[arg(long, conflicts_with = "llvm")]
    pub(crate) no_llvm: bool,
    /// Also weigh LLVM during and after this pipeline, written as for `opt -passes`, such as
    /// 'default<O2>'
    #[arg(long, value_name = "PIPELINE", conflicts_with = "no_llvm")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) llvm_passes: Option<String>,
    /// Also weigh LLVM while it makes an object file as llc does, after --llvm-passes if that is
    /// given
    #[arg(long, conflicts_with = "no_llvm")]
    pub(crate) llvm_codegen: bool,
    /// Weigh another IR, with a command that takes a module and prints a measurement. May be
    /// repeated
    #[arg(long, value_name = "NAME=COMMAND")]
    pub(crate) subject: Vec<String>,
    /// End a process of LLVM or of another IR after this long. 0 waits for ever
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT)]
    pub(crate) subject_timeout: u64,
}

impl Default for SubjectArgs {
    fn default() -> Self {
        Self {
            llvm: Vec::new(),
            no_llvm: false,
            llvm_passes: None,
            llvm_codegen: false,
            subject: Vec::new(),
            subject_timeout: DEFAULT_TIMEOUT,
        }
    }
}

impl SubjectArgs {
    /// What each LLVM is to run after the load, as a result without figures.
    pub(crate) fn pipeline(&self) -> Option<Pipeline> {
        (self.llvm_passes.is_some() || self.llvm_codegen).then(|| Pipeline {
            text: self.llvm_passes.clone().unwrap_or_default(),
            has_codegen: self.llvm_codegen,
            ..Pipeline::default()
        })
    }

    /// The builds of LLVM, with their probes compiled, and then the other subjects. An LLVM that
    /// was asked for must work; one that was only found may be left out, with a note.
    pub(crate) fn resolve(&self) -> Result<Vec<SubjectCommand>> {
        let outside = self.subject.iter().map(|option| self.outside(option));
        let outside: Vec<_> = outside.collect::<Result<_>>()?;
        let mut subjects = Vec::new();
        for option in &self.llvm {
            let (name, place) = split_name(option);
            let subject = Build::at(place).and_then(|llvm| self.llvm(&llvm, name, &subjects));
            subjects.push(subject.with_context(|| format!("--llvm {}", option.display()))?);
        }
        if self.llvm.is_empty() && !self.no_llvm {
            subjects.extend(self.llvm_on_path(&outside)?);
        }
        ensure!(
            self.pipeline().is_none() || !subjects.is_empty(),
            "a pipeline of passes needs an LLVM to run it: name one with --llvm LLVM_CONFIG"
        );
        subjects.extend(outside);

        for (at, SubjectCommand { name, .. }) in subjects.iter().enumerate() {
            ensure!(
                !is_taken(name, &subjects[..at]),
                "the name `{name}` is taken: give the subject another"
            );
        }
        Ok(subjects)
    }

    fn llvm_on_path(&self, others: &[SubjectCommand]) -> Result<Option<SubjectCommand>> {
        let subject = Build::on_path().map(|llvm| self.llvm(&llvm, None, others)).transpose();
        interrupt::check()?;
        match &subject {
            Err(_) if self.pipeline().is_some() => return subject,
            Ok(Some(_)) => {}
            Ok(None) => console::note(
                "for an LLVM column, install LLVM 19 to 23 with its headers (llvm-22-dev) or pass --llvm LLVM_CONFIG",
            ),
            Err(cause) => {
                let cause = format!("{cause:#}");
                let cause = cause.lines().next().unwrap_or_default();
                console::note(format!("no LLVM column ({cause}); --llvm LLVM_CONFIG says more"));
            }
        }
        Ok(subject.unwrap_or_default())
    }

    fn llvm(
        &self,
        llvm: &Build,
        name: Option<&str>,
        others: &[SubjectCommand],
    ) -> Result<SubjectCommand> {
        let name =
            name.map_or_else(|| free_name(&format!("llvm-{}", llvm.major), others), String::from);
        if !llvm.is_known() {
            console::warning(format!("{name}: LLVM {} is newer than the probe", llvm.version));
        }
        if llvm.has_assertions()? {
            console::warning(format!(
                "{name} has assertions on: it is slower and larger than a release"
            ));
        }
        let Probe { count, time, passes, fields } = Probe::get(llvm, self.pipeline().is_some())?;
        Ok(SubjectCommand {
            name,
            origin: Origin::Llvm { version: llvm.version.clone() },
            counter: vec![count.into()],
            timer: time.into_iter().map(Into::into).collect(),
            passes: passes.zip(self.pipeline()).map(|(runner, wanted)| Passes { runner, wanted }),
            fields,
            timeout: self.timeout(),
        })
    }

    fn outside(&self, option: &str) -> Result<SubjectCommand> {
        let fault = |cause| format!("--subject `{option}`: {cause}");
        let (name, command) =
            option.split_once('=').with_context(|| fault("expected NAME=COMMAND"))?;
        ensure!(!name.trim().is_empty(), fault("the name is empty"));
        let words = shlex::split(command).with_context(|| fault("a quote is left open"))?;
        ensure!(!words.is_empty(), fault("the command is empty"));
        let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
        Ok(SubjectCommand {
            name: name.trim().to_owned(),
            origin: Origin::Outside,
            counter: words.clone(),
            timer: words,
            passes: None,
            fields: Fields::default(),
            timeout: self.timeout(),
        })
    }

    pub(crate) fn timeout(&self) -> Option<Duration> {
        (self.subject_timeout > 0).then(|| Duration::from_secs(self.subject_timeout))
    }
}

/// Takes `NAME=` off the front of a path, unless the `=` is part of the path.
fn split_name(option: &Path) -> (Option<&str>, &Path) {
    match option.to_str().and_then(|text| text.split_once('=')) {
        Some((name, place)) if !name.is_empty() && !name.contains('/') && !option.exists() => {
            (Some(name), Path::new(place))
        }
        _ => (None, option),
    }
}

fn is_taken(name: &str, others: &[SubjectCommand]) -> bool {
    others.iter().any(|other| other.name == name)
}

/// `llvm-22`, or else `llvm-22-2`, and so on.
fn free_name(base: &str, others: &[SubjectCommand]) -> String {
    let numbered = (2..).map(|number| format!("{base}-{number}"));
    let mut names = [base.to_owned()].into_iter().chain(numbered);
    names.find(|name| !is_taken(name, others)).expect("the names never end")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(options: &[&str]) -> Result<Vec<SubjectCommand>> {
        let subject = options.iter().map(|&option| option.to_owned()).collect();
        SubjectArgs { no_llvm: true, subject, ..Default::default() }.resolve()
    }

    #[test]
    fn a_command_is_split_into_words_as_a_shell_would() {
        let subjects = resolve(&["mine=env A=1 './my ir' --fast"]).unwrap();
        assert_eq!(subjects[0].name, "mine");
        assert_eq!(subjects[0].counter, ["env", "A=1", "./my ir", "--fast"]);
    }

    #[test]
    fn a_faulty_option_is_refused_with_its_cause() {
        for (options, cause) in [
            (&["./weigh"][..], "expected NAME=COMMAND"),
            (&["=weigh"], "name is empty"),
            (&["mine= "], "command is empty"),
            (&["mine='weigh"], "quote"),
            (&["mine=a", "mine=b"], "`mine` is taken"),
        ] {
            let error = resolve(options).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_pipeline_without_an_llvm_is_refused() {
        let llvm_passes = Some("default<O2>".to_owned());
        let error = SubjectArgs { no_llvm: true, llvm_passes, ..Default::default() }.resolve();
        assert!(error.unwrap_err().to_string().contains("needs an LLVM"));
    }

    #[test]
    fn an_llvm_can_be_named_and_its_path_can_hold_an_equals_sign() {
        assert_eq!(split_name(Path::new("before=/a/b")), (Some("before"), Path::new("/a/b")));
        assert_eq!(split_name(Path::new("/a=b/c")), (None, Path::new("/a=b/c")));
    }

    #[test]
    fn two_builds_of_one_version_get_different_names() {
        assert_eq!(free_name("llvm-22", &resolve(&["llvm-22=a"]).unwrap()), "llvm-22-2");
    }
}
