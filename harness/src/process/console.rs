//! Results go to standard output; progress, notes and errors to standard error.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, Result};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::MultiProgress;
use irweigh_reports::escape;
use serde::Serialize;

/// Messages step around whatever bar is being drawn.
pub(crate) static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Writes to standard output. A reader that has left, such as `head`, is no error.
pub(crate) fn write(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        // The fault is in what was to be written, and the error names it.
        Err(error) if error.kind() == ErrorKind::InvalidData => Err(error.into()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints text for people.
pub(crate) fn print(text: &str) -> Result<()> {
    write(|out| out.write_all(without_ci_commands(text).as_bytes()))
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    // A `#` can only be in a string, where its escape reads the same.
    let json = serde_json::to_string_pretty(value)?.replace("##", r"#\u0023");
    write(|out| writeln!(out, "{json}"))
}

/// Writes whole lines to standard error.
pub(crate) fn tell(text: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = BARS.suspend(|| write!(anstream::stderr(), "{}", without_ci_commands(text)));
}

/// CI runners obey a line of the log that starts with `::`, or that holds `##[` or `##vso[`. Any
/// name can come to start a line, in a table or in wrapped text, so the finished text is checked.
fn without_ci_commands(text: &str) -> String {
    let text = text.replace("##[", r"##\[").replace("##vso[", r"##vso\[");
    let disarm = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", r"\::", 1),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(disarm).collect()
}

pub(crate) fn note(message: impl Display) {
    say(AnsiColor::Cyan.on_default(), "note", &message);
}

/// For what is found anew in each of many runs.
pub(crate) fn note_once(message: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().is_ok_and(|mut said| said.insert(message.clone())) {
        note(message);
    }
}

pub(crate) fn warning(message: impl Display) {
    say(AnsiColor::Yellow.on_default(), "warning", &message);
}

pub(crate) fn error(message: impl Display) {
    say(AnsiColor::Red.on_default(), "error", &message);
}

fn say(style: Style, label: &str, message: &dyn Display) {
    let style = style.bold();
    let lines: Vec<_> = format!("{message:#}").lines().map(escape::terminal).collect();
    tell(&format!("{style}{label}:{style:#} {}\n", lines.join("\n")));
}
