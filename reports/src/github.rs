//! Keeps Markdown within what GitHub takes, and says what that left out.

use crate::prose;

/// The most that a comment holds, less some room for a marker or a link that a workflow adds.
/// GitHub counts characters, which are never more than the bytes counted here.
pub const COMMENT_BYTES: usize = 65_536 - 512;
/// The most that the summary of one step holds.
pub const SUMMARY_BYTES: usize = 1 << 20;

const FOLD_START: &str = "<details><summary>";
const FOLD_END: &str = "</details>\n";
/// Room for the closing sentence.
const CLOSING_BYTES: usize = 1024;
const LONGEST_TITLE: usize = 100;

/// The text if it fits, and otherwise its first lines and a sentence on the rest, which ends with
/// `advice`. The limit must leave room for that sentence.
pub fn fit(markdown: &str, limit: usize, advice: &str) -> String {
    if markdown.len() <= limit {
        return markdown.to_owned();
    }
    let mut lines = markdown.split_inclusive('\n').peekable();
    let mut kept = String::new();
    let mut open_folds = 0_usize;
    while let Some(line) = lines.peek() {
        let endings = (open_folds + 1) * (FOLD_END.len() + 1);
        if kept.len() + line.len() + endings + CLOSING_BYTES > limit {
            break;
        }
        open_folds += usize::from(line.starts_with(FOLD_START));
        open_folds = open_folds.saturating_sub(usize::from(*line == FOLD_END));
        kept += line;
        lines.next();
    }
    kept += &format!("\n{FOLD_END}").repeat(open_folds);

    let rest: Vec<&str> = lines.filter(|&line| line != "\n" && line != FOLD_END).collect();
    let titles = rest.iter().filter_map(|line| line.strip_prefix(FOLD_START)?.split('<').next());
    let titles: Vec<&str> = titles.filter(|title| title.len() <= LONGEST_TITLE).collect();
    let mut left_out = prose::counted(rest.len(), "more line");
    if !titles.is_empty() {
        left_out += &format!(", with all of {}", prose::listed_briefly(&titles));
    }
    // The titles are escaped as HTML, so the sentence is HTML too.
    format!("{kept}\n<p>Left out, to fit GitHub's limit: {left_out}. {advice}</p>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folds() -> String {
        let fold =
            |n| format!("{FOLD_START}模块 {n}</summary>\n\n{}\n{FOLD_END}\n", "- ü\n".repeat(99));
        (0..20).map(fold).collect()
    }

    #[test]
    fn text_that_fits_is_left_alone() {
        assert_eq!(fit(&folds(), folds().len(), "See the page."), folds());
    }

    #[test]
    fn a_cut_keeps_to_the_limit_closes_its_folds_and_counts_what_is_gone() {
        let whole = folds();
        for limit in (CLOSING_BYTES..whole.len()).step_by(37) {
            let cut = fit(&whole, limit, "See the page.");
            assert!(cut.len() <= limit);
            let begun = cut.matches(FOLD_START).count();
            assert_eq!(begun, cut.matches(FOLD_END).count());
            let gone = 20 * 100 - begun - cut.matches("- ü\n").count();
            assert!(cut.contains(&prose::counted(gone, "more line")), "{cut}");
            assert_eq!(cut.contains(&format!("with all of 模块 {begun}")), begun < 20);
            assert!(cut.ends_with("See the page.</p>\n"));
        }
    }
}
