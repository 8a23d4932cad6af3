//! Keeps names from a user's module or path as text, whatever they hold.

/// Spells out the characters that could steer a terminal, break a line or reorder the text around
/// them. Every other output starts from this.
pub fn terminal(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders || matches!(c, '\u{fffe}' | '\u{ffff}') {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// Text for a GitHub Markdown paragraph, heading or table cell.
pub fn markdown(text: &str) -> String {
    let text = terminal(text);
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let before = &text[..at];
        let after = &text[at + c.len_utf8()..];
        let ends_list_number = matches!(c, '.' | ')')
            && after.starts_with(' ')
            && before.bytes().all(|byte| byte.is_ascii_digit());
        let is_bullet = matches!(c, '-' | '+') && at == 0 && after.starts_with([' ', '-']);
        if "\\`*_[]<>|~&#$".contains(c) || ends_list_number || is_bullet {
            safe.push('\\');
        }
        safe.push(c);
        if would_link(before, c, after) {
            safe.push_str(WORD_JOINER);
        }
    }
    safe
}

/// Text for a `<summary>` element within Markdown.
pub(crate) fn markdown_summary(text: &str) -> String {
    let text = terminal(text);
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '<' | '>' | '&' => safe += &format!("&#{};", u32::from(c)),
            _ => safe.push(c),
        }
        if would_link(&text[..at], c, &text[at + c.len_utf8()..]) {
            safe.push_str(WORD_JOINER);
        }
    }
    safe
}

/// GitHub finds mentions, issue numbers, emoji and bare links after it has undone backslashes.
/// This invisible character stops that.
const WORD_JOINER: &str = "&#8288;";

fn would_link(before: &str, c: char, after: &str) -> bool {
    match c {
        '@' | '#' => true,
        ':' => after.starts_with(|next: char| next.is_alphabetic() || next == '/'),
        '.' => before
            .get(before.len().saturating_sub(3)..)
            .is_some_and(|end| end.eq_ignore_ascii_case("www")),
        _ => false,
    }
}

/// A CSV field that no spreadsheet takes for a formula. Quoting is the CSV writer's job.
pub(crate) fn spreadsheet(text: &str) -> String {
    let text = terminal(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
