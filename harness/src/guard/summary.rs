//! The guard's findings, for the terminal and for GitHub's step summary.

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};
use irweigh_reports::escape;

use super::findings::{Finding, Verdict};
use crate::console;

pub(super) struct Summary {
    pub(super) outcome: &'static str,
    pub(super) findings: Vec<Finding>,
    /// Closing sentences: what was checked, likely causes, what to do.
    pub(super) advice: Vec<String>,
}

impl Summary {
    pub(super) fn show(&self) -> Result<()> {
        console::print(&self.terminal())?;
        let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
        else {
            return Ok(());
        };
        let file = OpenOptions::new().append(true).create(true).open(&path);
        let written = file.and_then(|mut file| file.write_all(self.markdown().as_bytes()));
        // The verdict stands, whether or not it can be shown there.
        if let Err(error) = written.with_context(|| format!("cannot write {}", path.display())) {
            console::warning(error);
        }
        Ok(())
    }

    /// Each finding once, with all the subjects that share it, the worst first.
    fn merged(&self) -> Vec<Finding> {
        let mut merged: Vec<Finding> = Vec::new();
        for finding in &self.findings {
            let same = |other: &&mut Finding| {
                (other.verdict, &other.headline, &other.details)
                    == (finding.verdict, &finding.headline, &finding.details)
            };
            match merged.iter_mut().find(same) {
                Some(other) => other.subject += &format!(", {}", finding.subject),
                None => merged.push(finding.clone()),
            }
        }
        merged.sort_by_key(|finding| finding.verdict);
        merged
    }

    fn terminal(&self) -> String {
        let mut lines = Vec::new();
        for Finding { verdict, subject, headline, details } in self.merged() {
            lines.push(format!("{}: {subject}: {headline}", label(verdict)));
            lines.extend(details.iter().map(|detail| format!("    {detail}")));
        }
        if !lines.is_empty() {
            lines.push(String::new());
        }
        lines.push(format!("The guard {}.", self.outcome));
        lines.extend(self.advice.iter().cloned());
        lines.iter().map(|line| escape::terminal(line) + "\n").collect()
    }

    fn markdown(&self) -> String {
        let mut text = format!("### irweigh guard {}\n\n", self.outcome);
        for Finding { verdict, subject, headline, details } in self.merged() {
            let line = escape::markdown(&format!("{subject}: {headline}"));
            text += &format!("- **{}** {line}\n", label(verdict));
            text.extend(details.iter().map(|detail| format!("  - {}\n", escape::markdown(detail))));
        }
        text.extend(self.advice.iter().map(|line| format!("\n{}\n", escape::markdown(line))));
        text + "\n"
    }
}

fn label(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::OverLimit => "over the limit",
        Verdict::Worse => "worse",
        Verdict::Unmatched => "unmatched",
        Verdict::Better => "better",
        Verdict::Tolerated => "within tolerance",
    }
}
