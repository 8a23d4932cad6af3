//! Figures as people read them. Sizes are decimal: a MB is a million bytes.

/// A whole number with its thousands marked: `1,234,567`.
pub fn count(n: u64) -> String {
    let digits = n.to_string();
    let mut text = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A size to three digits: `512 B`, `1.78 MB`.
pub fn bytes(n: f64) -> String {
    if n.abs() < 999.5 { format!("{n:.0} B") } else { scaled(n, &["B", "kB", "MB", "GB", "TB"]) }
}

/// A change in size, with its sign: `+1.78 MB`.
pub fn bytes_change(n: f64) -> String {
    signed(n, bytes(n))
}

/// A change given as a fraction, with its sign: `-1.9%`.
pub fn percent_change(fraction: f64) -> String {
    signed(fraction, percent(fraction))
}

/// A fraction as a percentage, with enough digits that a small one does not read as none.
pub fn percent(fraction: f64) -> String {
    let percent = fraction * 100.0;
    match percent.abs() {
        0.0 => "0%".to_owned(),
        ..0.005 => format!("{}<0.01%", if percent < 0.0 { "-" } else { "" }),
        ..0.995 => format!("{percent:.2}%"),
        size if size.is_finite() => format!("{percent:.1}%"),
        _ => "n/a".to_owned(),
    }
}

/// A round count as on an axis: `30k`, `1.5M`.
pub(crate) fn short_count(n: f64) -> String {
    trimmed(scaled(n, &["", "k", "M", "G"])).replace(' ', "")
}

pub(crate) fn duration(ns: f64) -> String {
    scaled(ns, &["ns", "µs", "ms", "s"])
}

/// Three significant digits, or all of the whole part.
pub(crate) fn number(n: f64) -> String {
    match n.abs() {
        0.0 => "0".to_owned(),
        ..0.09995 => format!("{n:.*}", (1.0 - n.abs().log10().floor()).min(9.0) as usize),
        ..9.995 => format!("{n:.2}"),
        ..99.95 => format!("{n:.1}"),
        size if size.is_finite() => {
            format!("{}{}", if n < 0.0 { "-" } else { "" }, count(size.round() as u64))
        }
        _ => "n/a".to_owned(),
    }
}

/// A figure without the zeros that end its fraction, as on an axis: `2.50 MB` becomes `2.5 MB`.
pub(crate) fn trimmed(figure: String) -> String {
    let Some(point) = figure.find('.') else { return figure };
    let end = point + 1 + figure[point + 1..].bytes().take_while(u8::is_ascii_digit).count();
    let (number, unit) = figure.split_at(end);
    format!("{}{unit}", number.trim_end_matches('0').trim_end_matches('.'))
}

fn signed(n: f64, text: String) -> String {
    if n > 0.0 && n.is_finite() { format!("+{text}") } else { text }
}

pub(crate) fn scaled(mut n: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while n.abs() >= 999.5 && unit + 1 < units.len() {
        n /= 1000.0;
        unit += 1;
    }
    format!("{} {}", number(n), units[unit])
}
