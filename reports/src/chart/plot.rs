//! Points and lines between two axes. Each series is named in the margin, at the end of a leader,
//! so that names never overlap however close the points are.

use std::convert::identity;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, LINE, Point, WIDTH, name_width};
use super::{Chart, Colour};

const TOP: i32 = 28;
const LEAST_HEIGHT: i32 = 190;
const WIDEST_NAME: i32 = 119;
const WIDEST_TICK: i32 = 84;
const LEADER: i32 = 16;
const GAP: i32 = 6;

pub(crate) struct Series {
    pub(crate) name: String,
    pub(crate) colour: Colour,
    /// Joined by a line, in this order.
    pub(crate) points: Vec<(f64, f64)>,
    /// Upright intervals, as x, low and high.
    pub(crate) intervals: Vec<(f64, f64, f64)>,
    /// Drawn as a diamond, to stand out.
    pub(crate) marked: bool,
}

impl Series {
    pub(crate) fn new(name: &str, colour: Colour, points: Vec<(f64, f64)>) -> Self {
        Self { name: name.to_owned(), colour, points, intervals: Vec::new(), marked: false }
    }
}

pub(crate) struct Axis {
    title: String,
    scale: RangedCoordf64,
    ticks: Vec<(f64, String)>,
    /// Where a value lies on the scale.
    position: fn(f64) -> f64,
}

impl Axis {
    /// An axis that holds zero and these values, with round ticks.
    pub(crate) fn from_zero(title: &str, values: &[f64], show: fn(f64) -> String) -> Self {
        let finite = || values.iter().copied().filter(|value| value.abs() < 1e30);
        let (least, most) = (finite().fold(0.0, f64::min), finite().fold(0.0, f64::max));
        let margin = if most - least > 1e-9 { (most - least) * 0.06 } else { 0.01 };
        let start = if least < 0.0 { least - margin } else { 0.0 };
        let scale = RangedCoordf64::from(start..most + margin);
        let ticks = scale.key_points(6).into_iter().map(|at| (at, show(at))).collect();
        Self { title: title.to_owned(), scale, ticks, position: identity }
    }

    /// An axis from the first of these ticks to the last.
    pub(crate) fn with_ticks(title: &str, ticks: Vec<(f64, String)>) -> Self {
        let at = |tick: Option<&(f64, String)>| tick.map_or(0.0, |tick| tick.0);
        let scale = RangedCoordf64::from(at(ticks.first()) - 0.2..at(ticks.last()) + 0.2);
        Self { title: title.to_owned(), scale, ticks, position: identity }
    }

    /// An axis around these values, with ticks at `steps` times each power of ten.
    pub(crate) fn logarithmic(
        title: &str,
        values: &[f64],
        steps: &[f64],
        show: fn(f64) -> String,
    ) -> Self {
        let marks =
            (-1..12).flat_map(|power| steps.iter().map(move |step| step * 10f64.powi(power)));
        let marks: Vec<f64> = marks.collect();
        let first =
            marks.iter().rposition(|mark| values.iter().all(|value| mark <= value)).unwrap_or(0);
        let last = marks.iter().position(|mark| values.iter().all(|value| mark >= value));
        let marks = &marks[first..=last.unwrap_or(marks.len() - 1).max(first)];
        let scale =
            RangedCoordf64::from(marks[0].log10() - 0.1..marks[marks.len() - 1].log10() + 0.1);
        let ticks = marks.iter().map(|&at| (at, show(at))).collect();
        Self { title: title.to_owned(), scale, ticks, position: f64::log10 }
    }

    /// The room that the ticks of an upright axis take.
    pub(super) fn margin(&self) -> Option<i32> {
        let widths = self.ticks.iter().map(|tick| name_width(&tick.1, WIDEST_TICK));
        Some(widths.max()? + GAP + 1)
    }

    pub(super) fn place(&self, value: f64, pixels: (i32, i32)) -> i32 {
        let value = (self.position)(value);
        let range = self.scale.range();
        self.scale.map(&value.max(range.start).min(range.end), pixels)
    }
}

/// Nothing when no series has a point.
pub(crate) fn plot(title: &str, x: &Axis, y: &Axis, series: &[Series]) -> Option<Chart> {
    let series: Vec<&Series> = series.iter().filter(|series| !series.points.is_empty()).collect();
    let widest_name = series.iter().map(|series| name_width(&series.name, WIDEST_NAME)).max()?;
    let right = WIDTH - widest_name - LEADER - 2;
    let left = y.margin()?;
    let bottom = TOP + LEAST_HEIGHT.max(LINE * series.len() as i32);
    let place =
        |&(across, up): &(f64, f64)| (x.place(across, (left, right)), y.place(up, (bottom, TOP)));
    let lines: Vec<Vec<Point>> =
        series.iter().map(|series| series.points.iter().map(place).collect()).collect();
    let ends: Vec<Point> = lines.iter().map(|line| line[line.len() - 1]).collect();
    let rows = spread(&ends, bottom);

    let svg = Canvas::draw(bottom + 3 * LINE, &|canvas| {
        draw_axes(canvas, x, y, (left, right), (TOP, bottom));
        for (at, &end) in ends.iter().enumerate() {
            let leader = [end, (right, end.1), (right + LEADER - 3, rows[at])];
            canvas.leader(&leader, series[at].colour);
            let name_at = (right + LEADER, rows[at]);
            canvas.name(&series[at].name, WIDEST_NAME, name_at, HPos::Left, Colour::INK);
        }
        for (series, line) in series.iter().zip(&lines) {
            canvas.line(line, series.colour, 2);
            for &(across, low, high) in &series.intervals {
                canvas.line(&[place(&(across, low)), place(&(across, high))], series.colour, 1);
            }
            for &point in line {
                match series.marked {
                    true => canvas.diamond(point, Colour::INK),
                    false => canvas.dot(point, series.colour),
                }
            }
        }
    });
    Some(Chart::new(title, svg))
}

pub(super) fn draw_axes(
    canvas: &Canvas,
    x: &Axis,
    y: &Axis,
    (left, right): (i32, i32),
    (top, bottom): (i32, i32),
) {
    canvas.text(&y.title, (1, LINE - 4), HPos::Left, Colour::FAINT);
    let middle = (left.midpoint(right), bottom + 2 * LINE + 3);
    canvas.text(&x.title, middle, HPos::Center, Colour::FAINT);
    for (value, text) in &y.ticks {
        let up = y.place(*value, (bottom, top));
        canvas.line(&[(left, up), (right, up)], Colour::GRID, 1);
        canvas.name(text, WIDEST_TICK, (left - GAP, up), HPos::Right, Colour::FAINT);
    }
    // From the right, so that the newest commit of a history is always named.
    let mut free_until = WIDTH;
    for (value, text) in x.ticks.iter().rev() {
        let across = x.place(*value, (left, right));
        let half = name_width(text, WIDEST_TICK) / 2 + GAP / 2;
        canvas.line(&[(across, top), (across, bottom + 3)], Colour::GRID, 1);
        if across + half <= free_until && across >= half {
            canvas.name(text, WIDEST_TICK, (across, bottom + LINE), HPos::Center, Colour::FAINT);
            free_until = across - half;
        }
    }
    canvas.line(&[(left, top), (left, bottom), (right, bottom)], Colour::FAINT, 1);
}

/// A height for each name: near its point, a line apart from the others, and above `bottom`.
fn spread(points: &[Point], bottom: i32) -> Vec<i32> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by_key(|&at| points[at].1);
    let mut rows = vec![0; points.len()];
    let mut free = TOP;
    for (rank, &at) in order.iter().enumerate() {
        let lowest = bottom - LINE * (points.len() - 1 - rank) as i32;
        rows[at] = points[at].1.max(free).min(lowest);
        free = rows[at] + LINE;
    }
    rows
}
