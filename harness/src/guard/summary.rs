//! The guard's findings, for the terminal, a comment and GitHub's step summary.

use std::fs::OpenOptions;
use std::io::{self, Write};

use anyhow::{Context, Result};
use irweigh_reports::{escape, github};

use super::BLESS;
use super::findings::{Finding, Verdict};
use crate::console;

pub(super) struct Summary {
    pub(super) outcome: &'static str,
    pub(super) findings: Vec<Finding>,
    /// Closing sentences: what was checked, likely causes, what to do.
    pub(super) advice: Vec<String>,
}

impl Summary {
    pub(super) fn show(&self, as_markdown: bool) -> Result<()> {
        let text = if as_markdown { self.markdown(github::COMMENT_BYTES) } else { self.terminal() };
        console::print(&text)?;
        let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
        else {
            return Ok(());
        };
        let file = OpenOptions::new().append(true).create(true).open(&path);
        let written = file.and_then(|mut file| {
            let earlier = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
            let room = github::SUMMARY_BYTES.saturating_sub(earlier);
            let text = self.markdown(room);
            // Past its limit, GitHub shows nothing of the step.
            if text.len() > room {
                return Err(io::Error::other("the summary is full"));
            }
            file.write_all(text.as_bytes())
        });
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

    /// The worst findings come first, so those that do not fit are the mildest.
    fn markdown(&self, limit: usize) -> String {
        const REST: &str = "Without <code>--markdown</code>, the guard prints it all.";
        let advice: String = self.advice.iter().map(|line| paragraph(line)).collect();
        let advice = github::fit(&advice, limit / 2, REST) + "\n";
        let mut text = format!("### irweigh guard {}\n\n", self.outcome);
        for Finding { verdict, subject, headline, details } in self.merged() {
            let line = escape::markdown(&format!("{subject}: {headline}"));
            text += &format!("- **{}** {line}\n", label(verdict));
            text.extend(details.iter().map(|detail| format!("  - {}\n", escape::markdown(detail))));
        }
        github::fit(&text, limit.saturating_sub(advice.len()), REST) + &advice
    }
}

/// Our own command stays code, and all else is text.
fn paragraph(line: &str) -> String {
    let parts: Vec<String> = line.split(BLESS).map(escape::markdown).collect();
    format!("\n{}\n", parts.join(BLESS))
}

fn label(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::OverLimit => "over the limit",
        Verdict::Worse => "worse",
        Verdict::Unmatched => "unmatched",
        Verdict::Better => "better",
        Verdict::Note => "note",
        Verdict::Tolerated => "within tolerance",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_findings_lose_the_mildest_and_keep_the_advice() {
        let finding = |number: usize| Finding {
            verdict: if number == 4999 { Verdict::Worse } else { Verdict::Better },
            subject: "mine".to_owned(),
            headline: format!("`kind` {number} changed"),
            details: Vec::new(),
        };
        let findings = (0..5000).map(finding).collect();
        let summary =
            Summary { outcome: "failed", findings, advice: vec![format!("Run {BLESS}.")] };
        let text = summary.markdown(github::COMMENT_BYTES);
        assert!(text.len() <= github::COMMENT_BYTES);
        assert!(text.contains(r"- **worse** mine: \`kind\` 4999 changed"));
        let left_out = 5000 - text.matches("\n- ").count() as u64;
        assert!(text.contains(&format!("{} more lines", irweigh_reports::units::count(left_out))));
        assert!(text.ends_with("Run `irweigh guard --bless`.\n\n"));
    }
}
