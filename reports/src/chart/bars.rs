//! Horizontal bars from zero: plain, stacked, or with an interval.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, LINE, WIDTH, name_width};
use super::{Chart, Colour};

const ROW: i32 = 20;
const HALF_BAR: i32 = 6;
const GAP: i32 = 8;
/// If a name is wider, each bar has its name on a line above it.
const WIDEST_NAME: i32 = 140;
const WIDEST_FIGURE: i32 = 140;

pub(crate) struct Bar {
    pub(crate) name: String,
    /// Lengths, laid end to end.
    pub(crate) parts: Vec<(f64, Colour)>,
    pub(crate) interval: Option<(f64, f64)>,
    /// The figure, written after the bar.
    pub(crate) text: String,
}

impl Bar {
    pub(crate) fn new(name: &str, length: f64, colour: Colour, text: String) -> Self {
        Self { name: name.to_owned(), parts: vec![(length, colour)], interval: None, text }
    }

    fn length(&self) -> f64 {
        self.parts.iter().map(|(length, _)| length.max(0.0)).sum()
    }
}

/// One bar a row, with a line across them at `reference`. Nothing when there are no bars.
pub(crate) fn bars(title: &str, bars: &[Bar], reference: Option<f64>) -> Option<Chart> {
    let widest_name = bars.iter().map(|bar| name_width(&bar.name, WIDTH)).max()?;
    let are_names_above = widest_name > WIDEST_NAME;
    let left = if are_names_above { 1 } else { widest_name + GAP };
    let row_height = if are_names_above { ROW + LINE } else { ROW };
    let widest_figure = bars.iter().map(|bar| name_width(&bar.text, WIDEST_FIGURE)).max()?;
    let right = WIDTH - widest_figure - GAP;
    // One wild run must not squeeze every bar, so an interval may run off the scale.
    let longest = bars.iter().map(Bar::length).chain(reference).fold(f64::MIN_POSITIVE, f64::max);
    let reach = bars.iter().filter_map(|bar| Some(bar.interval?.1)).fold(longest, f64::max);
    let scale = reach.min(1.5 * longest);
    let x = |value: f64| left + ((value / scale).clamp(0.0, 1.0) * f64::from(right - left)) as i32;

    let height = row_height * bars.len() as i32;
    let svg = Canvas::draw(height, &|canvas| {
        for (row, bar) in bars.iter().enumerate() {
            let y = row_height * (row as i32 + 1) - ROW / 2;
            if are_names_above {
                canvas.name(&bar.name, WIDTH - 2, (left, y - LINE), HPos::Left, Colour::INK);
            } else {
                canvas.name(&bar.name, WIDEST_NAME, (left - GAP, y), HPos::Right, Colour::INK);
            }
            canvas.name(&bar.text, WIDEST_FIGURE, (WIDTH - 1, y), HPos::Right, Colour::INK);
            let mut start = 0.0;
            for &(length, colour) in bar.parts.iter().filter(|(length, _)| *length > 0.0) {
                let end = x(start + length).max(left + 1);
                canvas.rectangle((x(start), y - HALF_BAR), (end, y + HALF_BAR), colour);
                start += length;
            }
            if let Some((low, high)) = bar.interval {
                let cap = |at: f64| [(x(at), y), (x(at), y - 3), (x(at), y + 3), (x(at), y)];
                let end = if high <= scale { cap(high).to_vec() } else { vec![(right, y)] };
                canvas.line(&[&cap(low)[..], &end].concat(), Colour::INK, 1);
            }
            if let Some(across) = reference.map(x) {
                canvas.line(&[(across, y - ROW / 2), (across, y + ROW / 2)], Colour::FAINT, 1);
            }
        }
    });
    Some(Chart::new(title, svg))
}
