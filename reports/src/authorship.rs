//! Tells the files that irweigh wrote, in this release or an earlier one, from others of the same
//! names. Only their content can say so, since earlier releases left no list of their files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

pub use crate::report::PAGE_FILE;
use crate::report::{ADVICE_WHEN_CUT, MARKDOWN_FILE};
use crate::spreadsheet;

/// What a run's results are called in its folder.
pub const RESULTS_FILE: &str = "results.json";

/// More than any heading row, or a page up to its title.
const TELLING_BYTES: u64 = 4096;

/// The names of [`Report::files`](crate::Report::files).
pub fn report_files() -> Vec<&'static str> {
    let sheets = spreadsheet::files(&[]).into_iter().map(|(name, _)| name);
    [PAGE_FILE, MARKDOWN_FILE].into_iter().chain(sheets).collect()
}

/// Whether a regular file holds what irweigh writes under its name.
pub fn is_by_irweigh(path: &Path) -> io::Result<bool> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (start, end) = ends(path)?;
    Ok(match &*name {
        RESULTS_FILE => irweigh_results::has_result_format(&start, path)?,
        PAGE_FILE => is_page(&start, &end),
        MARKDOWN_FILE => is_markdown(&start, &end),
        sheet => spreadsheet::has_headings(sheet, &start),
    })
}

/// The first and the last few kilobytes of a file.
pub fn ends(path: &Path) -> io::Result<(String, String)> {
    let mut file = File::open(path)?;
    let last_part = file.metadata()?.len().saturating_sub(TELLING_BYTES);
    let mut read_from = |offset| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset))?;
        file.by_ref().take(TELLING_BYTES).read_to_end(&mut bytes)?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok((read_from(0)?, read_from(last_part)?))
}

/// A report or a diff. The title alone would also fit someone's page about irweigh.
fn is_page(start: &str, end: &str) -> bool {
    // The template has the line ends of the checkout that irweigh was built in.
    let [start, end] = [start, end].map(|text| text.replace('\r', ""));
    start.starts_with("<!doctype html>\n")
        && start.contains("<link rel=\"icon\" href=\"data:,\">\n<title>irweigh: ")
        && end.trim_end().ends_with("</script>\n</body>\n</html>")
}

/// It ends with the folded section on the method, unless it was cut short.
fn is_markdown(start: &str, end: &str) -> bool {
    start.starts_with("### irweigh: ")
        && (end.ends_with("</details>\n") || end.ends_with(&format!("{ADVICE_WHEN_CUT}</p>\n")))
}
