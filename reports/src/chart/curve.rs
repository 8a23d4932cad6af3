//! A level over time, filled from zero in the colour of whatever was running.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, LINE, Point, WIDTH, name_width};
use super::plot::draw_axes;
use super::{Axis, Chart, Colour};

/// Leaves a line above the plot for the name of the peak.
const TOP: i32 = 44;
const BOTTOM: i32 = TOP + 170;
const RIGHT: i32 = WIDTH - 8;

pub(crate) struct Moment {
    pub(crate) at: (f64, f64),
    pub(crate) colour: Colour,
}

/// `moments` are in order, and the highest is marked and called `peak`. Nothing without moments.
pub(crate) fn curve(
    title: &str,
    x: &Axis,
    y: &Axis,
    moments: &[Moment],
    peak: &str,
) -> Option<Chart> {
    let left = y.margin()?;
    let place = |moment: &Moment| -> Point {
        (x.place(moment.at.0, (left, RIGHT)), y.place(moment.at.1, (BOTTOM, TOP)))
    };
    let highest = place(moments.iter().rev().max_by(|a, b| a.at.1.total_cmp(&b.at.1))?);

    // Of the moments that share a column of pixels, the highest stands for all.
    let mut columns: Vec<(Point, Colour)> = Vec::new();
    for moment in moments {
        let (across, up) = place(moment);
        match columns.last_mut() {
            Some(last) if last.0.0 == across && last.0.1 <= up => {}
            Some(last) if last.0.0 == across => *last = ((across, up), moment.colour),
            _ => columns.push(((across, up), moment.colour)),
        }
    }
    let half = name_width(peak, WIDTH - 2) / 2 + 1;
    let name_at = (highest.0.max(half).min(WIDTH - half), TOP - LINE);

    let svg = Canvas::draw(BOTTOM + 3 * LINE, &|canvas| {
        draw_axes(canvas, x, y, (left, RIGHT), (TOP, BOTTOM));
        let mut start = (left, BOTTOM);
        for run in columns.chunk_by(|a, b| a.1 == b.1) {
            let (end, colour) = run[run.len() - 1];
            let mut corners = vec![(start.0, BOTTOM), start];
            corners.extend(run.iter().map(|column| column.0));
            corners.push((end.0, BOTTOM));
            canvas.area(&corners, colour);
            start = end;
        }
        let outline: Vec<Point> = columns.iter().map(|column| column.0).collect();
        canvas.line(&outline, Colour::INK, 1);
        canvas.leader(&[highest, (highest.0, name_at.1 + LINE / 2)], Colour::INK);
        canvas.dot(highest, Colour::INK);
        canvas.name(peak, WIDTH - 2, name_at, HPos::Center, Colour::INK);
    });
    Some(Chart::new(title, svg))
}
