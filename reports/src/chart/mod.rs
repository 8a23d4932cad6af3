//! Charts as SVG.
//!
//! Every chart is as wide as a phone, and a wide page shows several side by side. Labels are set
//! in a monospaced font, so their widths are known without asking the system for fonts.

mod bars;
mod bytes;
mod canvas;
mod curve;
mod plot;

pub(crate) use bars::{Bar, bars};
pub(crate) use bytes::{Node, byte_diagram};
pub(crate) use curve::{Moment, curve};
pub(crate) use plot::{Axis, Series, plot};
use plotters::style::RGBColor;

#[derive(Clone, Debug)]
pub(crate) struct Chart {
    pub(crate) title: String,
    /// Markup, in which all text is already escaped.
    pub(crate) svg: String,
    pub(crate) legend: Vec<(String, Colour)>,
    pub(crate) note: String,
    /// In a side-by-side view, the places in its menus of the subjects that this is about.
    pub(crate) subjects: Vec<usize>,
}

impl Chart {
    fn new(title: &str, svg: String) -> Self {
        let title = title.to_owned();
        Self { title, svg, legend: Vec::new(), note: String::new(), subjects: Vec::new() }
    }

    pub(crate) fn with_note(self, note: &str) -> Self {
        Self { note: note.to_owned(), ..self }
    }
}

/// A colour that reads on light and on dark. The style sheet swaps the first three in the dark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Colour(u32);

impl Colour {
    const INK: Self = Self(0x1f2328);
    const FAINT: Self = Self(0x59636e);
    const GRID: Self = Self(0xe2e6ea);
    /// Text on a coloured fill, dark in both themes.
    const ON_FILL: Self = Self(0x101010);
    pub(crate) const GREY: Self = Self(0x9aa3ad);
    pub(crate) const GROWN: Self = Self::nth(4);
    pub(crate) const SHRUNK: Self = Self::nth(2);
    const SERIES: [u32; 9] =
        [0x4e8fd9, 0xef8e3b, 0x3fb08a, 0xb77fd1, 0xe2625f, 0xd6bd3f, 0x6fcbe0, 0xa67c5b, 0xf0a3c0];

    pub(crate) const fn nth(n: usize) -> Self {
        Self(Self::SERIES[n % Self::SERIES.len()])
    }

    fn rgb(self) -> RGBColor {
        let [_, red, green, blue] = self.0.to_be_bytes();
        RGBColor(red, green, blue)
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
