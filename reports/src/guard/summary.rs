//! All findings, the outcome, and what to do next.

use irweigh_results::guard::Judgement;

use super::findings::Item;
use crate::{escape, github};

/// The command that accepts a change. In advice it stays code.
pub const BLESS: &str = "`irweigh guard --bless`";

/// What the guard prints.
#[derive(Debug)]
pub struct Summary {
    /// Such as `passed`.
    pub outcome: &'static str,
    /// In any order.
    pub findings: Vec<Item>,
    /// Closing sentences: what was checked, likely causes, what to do.
    pub advice: Vec<String>,
}

impl Summary {
    /// Each finding once, with all the subjects that share it, the worst first.
    fn merged(&self) -> Vec<Item> {
        let mut merged: Vec<Item> = Vec::new();
        for finding in &self.findings {
            let same = |other: &&mut Item| {
                (other.judgement, &other.headline, &other.details)
                    == (finding.judgement, &finding.headline, &finding.details)
            };
            match merged.iter_mut().find(same) {
                Some(other) => other.subject += &format!(", {}", finding.subject),
                None => merged.push(finding.clone()),
            }
        }
        merged.sort_by_key(|finding| finding.judgement);
        merged
    }

    /// For a terminal or a log.
    pub fn terminal(&self) -> String {
        let mut lines = Vec::new();
        for Item { judgement, subject, headline, details } in self.merged() {
            lines.push(format!("{}: {subject}: {headline}", label(judgement)));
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
    pub fn markdown(&self, limit: usize) -> String {
        const REST: &str = "Without <code>--markdown</code>, the guard prints it all.";
        let advice: String = self.advice.iter().map(|line| paragraph(line)).collect();
        let advice = github::fit(&advice, limit / 2, REST) + "\n";
        let mut text = format!("### irweigh guard {}\n\n", self.outcome);
        for Item { judgement, subject, headline, details } in self.merged() {
            let line = escape::markdown(&format!("{subject}: {headline}"));
            text += &format!("- **{}** {line}\n", label(judgement));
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

fn label(judgement: Judgement) -> &'static str {
    match judgement {
        Judgement::OverLimit => "over the limit",
        Judgement::Worse => "worse",
        Judgement::Unmatched => "unmatched",
        Judgement::Better => "better",
        Judgement::Note => "note",
        Judgement::Tolerated => "within tolerance",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_findings_lose_the_mildest_and_keep_the_advice() {
        let finding = |number: usize| Item {
            judgement: if number == 4999 { Judgement::Worse } else { Judgement::Better },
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
        assert!(text.contains(&format!("{} more lines", crate::units::count(left_out))));
        assert!(text.ends_with("Run `irweigh guard --bless`.\n\n"));
    }
}
