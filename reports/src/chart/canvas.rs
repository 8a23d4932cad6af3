//! The few shapes that charts are made of, drawn with plotters.

use std::cell::RefCell;

use askama::filters::{Html, escape as escape_markup};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Colour;
use crate::escape;

pub(super) const WIDTH: i32 = 380;
/// The height that a line of text needs.
pub(super) const LINE: i32 = 15;
const FONT_PIXELS: f64 = 11.5;
/// The advance of common monospaced fonts is 0.6 of their size.
const CHARACTER: i32 = 7;
/// plotters divides a font's size by this.
const POINTS_PER_PIXEL: f64 = 1.24;

pub(super) type Point = (i32, i32);

/// Stands where a tooltip will go, since plotters writes none. No name holds it: see [`label`].
const TOOLTIP: char = '\u{ffff}';

pub(super) struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    /// The whole names of the labels that were shortened, in the order of drawing.
    tooltips: RefCell<Vec<String>>,
}

impl Canvas<'_> {
    /// The markup of a chart of this height.
    pub(super) fn draw(height: i32, paint: &dyn Fn(&Canvas)) -> String {
        let mut svg = String::new();
        let size = (WIDTH as u32, height as u32);
        let tooltips = {
            let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            let canvas = Canvas { area, tooltips: RefCell::default() };
            paint(&canvas);
            canvas.tooltips.take()
        };
        // The style sheet says these once, which makes a report a third smaller. Quotes in text are
        // escaped, so no label can match.
        let font = format!(r#" font-family="monospace" font-size="{FONT_PIXELS}""#);
        for needless in [&font, r#" opacity="1""#, r#" stroke="none""#, "\n"] {
            svg = svg.replace(needless, "");
        }
        for name in tooltips {
            let Ok(name) = escape_markup(name, Html);
            svg = svg.replacen(TOOLTIP, &format!("<title>{name}</title>"), 1);
        }
        svg
    }

    pub(super) fn rectangle(&self, from: Point, to: Point, colour: Colour) {
        drawn(self.area.draw(&Rectangle::new([from, to], colour.rgb().filled())));
    }

    pub(super) fn area(&self, corners: &[Point], colour: Colour) {
        drawn(self.area.draw(&Polygon::new(corners, colour.rgb().filled())));
    }

    pub(super) fn line(&self, points: &[Point], colour: Colour, width: u32) {
        drawn(self.area.draw(&PathElement::new(points, colour.rgb().stroke_width(width))));
    }

    /// A pale line from a point to its name, which must not pass for data.
    pub(super) fn leader(&self, points: &[Point], colour: Colour) {
        drawn(self.area.draw(&PathElement::new(points, colour.rgb().mix(0.4))));
    }

    pub(super) fn dot(&self, at: Point, colour: Colour) {
        drawn(self.area.draw(&Circle::new(at, 3, colour.rgb().filled())));
    }

    pub(super) fn diamond(&self, (x, y): Point, colour: Colour) {
        let corners = [(x - 6, y), (x, y - 6), (x + 6, y), (x, y + 6)];
        self.area(&corners, colour);
    }

    /// A name in at most `room` pixels. If it must be shortened, its tooltip has all of it.
    pub(super) fn name(&self, name: &str, room: i32, at: Point, anchor: HPos, colour: Colour) {
        let whole = escape::terminal(name);
        let mut text = label(name, room);
        if text != whole {
            text.push(TOOLTIP);
            self.tooltips.borrow_mut().push(whole);
        }
        self.text(&text, at, anchor, colour);
    }

    /// Text that is centred on `at` from top to bottom.
    pub(super) fn text(&self, text: &str, at: Point, anchor: HPos, colour: Colour) {
        let style = ("monospace", FONT_PIXELS * POINTS_PER_PIXEL).into_font().color(&colour.rgb());
        drawn(self.area.draw_text(text, &style.pos(Pos::new(anchor, VPos::Center)), at));
    }
}

fn drawn<E: std::fmt::Debug>(result: Result<(), E>) {
    result.expect("drawing into a string cannot fail");
}

/// The most room that text can take. Other scripts come from fonts with wider letters.
pub(super) fn text_width(text: &str) -> i32 {
    let narrow = |c: char| c.is_ascii() || "±×µ…≈↕".contains(c);
    text.chars().map(|c| if narrow(c) { CHARACTER } else { 2 * CHARACTER }).sum()
}

/// The room that [`Canvas::name`] takes.
pub(super) fn name_width(name: &str, room: i32) -> i32 {
    text_width(&label(name, room))
}

/// A name with its control characters spelled out, in at most `room` pixels. The middle goes first,
/// as names differ at their ends.
fn label(name: &str, room: i32) -> String {
    let name = escape::terminal(name);
    if text_width(&name) <= room {
        return name;
    }
    let letters: Vec<char> = name.chars().collect();
    let most = letters.len().min((room / CHARACTER).max(0) as usize);
    let shortened = |kept: usize| -> String {
        let start = &letters[..kept.div_ceil(2)];
        let end = &letters[letters.len() - kept / 2..];
        start.iter().chain(&['…']).chain(end).collect()
    };
    (0..most).rev().map(shortened).find(|text| text_width(text) <= room).unwrap_or_default()
}
