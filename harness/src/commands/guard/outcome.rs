//! Whether the guard passes, and what it says beside its findings.

use std::fs::OpenOptions;
use std::io::{self, Write};

use anyhow::{Context, Result};
use irweigh_reports::github;
use irweigh_reports::guard::{BLESS, Item, Summary};
use irweigh_reports::prose::counted;
use irweigh_results::guard::{Baseline, Figures, Judgement};

use super::args::Purpose;
use crate::config::Config;
use crate::process::console;
use crate::process::status::{BAD_INPUT, REGRESSION};

/// The outcome in words, the exit status, and what to do next.
pub(super) fn judge(
    findings: &[Item],
    config: &Config,
    purpose: Purpose,
    is_incomplete: bool,
) -> (&'static str, u8, Vec<String>) {
    let is_committed = purpose != Purpose::Against;
    let bless_to =
        |aim: &str| is_committed.then(|| format!("{aim}, run {BLESS} and commit the baseline."));
    let accept = bless_to("If the change is meant");
    let keep = bless_to("To keep the gain");
    let (outcome, status, advice) = match findings.iter().map(|finding| finding.judgement).min() {
        _ if is_incomplete => {
            ("could not weigh everything", BAD_INPUT, Some("See the errors.".into()))
        }
        Some(Judgement::OverLimit) => {
            let advice = "A limit cannot be blessed: keep to it, or change it in the config file.";
            ("failed", REGRESSION, Some(advice.into()))
        }
        _ if purpose == Purpose::Bless => ("wrote the baseline", 0, Some("Commit it.".into())),
        Some(Judgement::Worse | Judgement::Unmatched) => ("failed", REGRESSION, accept),
        Some(Judgement::Better) if config.fail_on_improvement && is_committed => {
            ("failed", REGRESSION, keep)
        }
        Some(Judgement::Better) => ("passed, and found an improvement", 0, keep),
        Some(Judgement::Note) => ("passed", 0, bless_to("To guard what is noted too")),
        Some(Judgement::Tolerated) | None => ("passed", 0, None),
    };
    (outcome, status, Vec::from_iter(advice))
}

pub(super) fn scope(now: &Baseline, config: &Config) -> String {
    let guarded = || now.subjects.values();
    let kinds: usize = guarded().map(|guarded| guarded.kinds.len()).sum();
    let modules: std::collections::BTreeSet<_> = guarded().flat_map(|g| g.modules.keys()).collect();
    format!(
        "The baseline {} covers {} in {}, on {}.",
        config.baseline.display(),
        counted(kinds, "type"),
        counted(now.subjects.len(), "subject"),
        counted(modules.len(), "input"),
    )
}

pub(super) fn other_causes(old: &Baseline, now: &Baseline) -> Vec<String> {
    let sides = [("target", &old.target, &now.target), ("compiler", &old.compiler, &now.compiler)];
    let differing = sides.into_iter().filter(|(_, old, now)| old != now);
    let cause = |(what, old, now)| {
        format!("The {what} may be the cause: the baseline's is {old}, and this build's {now}.")
    };
    let mut causes: Vec<String> = differing.map(cause).collect();
    let has_census = |side: &Baseline| {
        side.subjects.values().flat_map(|it| it.modules.values()).any(Figures::is_of_census)
    };
    if has_census(now) && !has_census(old) {
        causes.push("The baseline may be from an irweigh whose census reached less.".to_owned());
    }
    causes
}

/// Prints the summary, and adds it to that of a step of GitHub Actions.
pub(super) fn show(summary: &Summary, as_markdown: bool) -> Result<()> {
    let text =
        if as_markdown { summary.markdown(github::COMMENT_BYTES) } else { summary.terminal() };
    console::print(&text)?;
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = OpenOptions::new().append(true).create(true).open(&path);
    let written = file.and_then(|mut file| {
        let earlier = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        let room = github::SUMMARY_BYTES.saturating_sub(earlier);
        let text = summary.markdown(room);
        // Past its limit, GitHub shows nothing of the step.
        if text.len() > room {
            return Err(io::Error::other("the summary is full"));
        }
        file.write_all(text.as_bytes())
    });
    // The outcome stands, whether or not it can be shown there.
    if let Err(error) = written.with_context(|| format!("cannot write {}", path.display())) {
        console::warning(error);
    }
    Ok(())
}
