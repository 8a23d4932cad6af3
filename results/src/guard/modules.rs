//! The judgement on one module's figures.

use super::baseline::{Figures, Input};
use super::gates::{FigureDiff, GATES, Tolerance};
use super::judgement::Judgement;

#[derive(Debug)]
pub struct FiguresDiff<'a> {
    pub sides: [&'a Figures; 2],
    pub judgement: Judgement,
    pub doubt: Option<Doubt>,
    pub figures: Vec<FigureDiff>,
}

/// Why the two sides cannot be compared, or why a gain may only be less that was counted.
#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    OtherInput,
    /// The same file gives another number of values.
    OtherValues,
    /// The ledger claims so many bytes more than the heap.
    Overclaimed(f64),
    /// It leaves so many more unexplained.
    Unexplained(f64),
}

impl<'a> FiguresDiff<'a> {
    /// None if nothing has changed.
    pub fn new(sides: [&'a Figures; 2], tolerance: &Tolerance) -> Option<Self> {
        // With more values, each seems smaller without being so.
        let is_diluted = |key: &str, figure: &FigureDiff| {
            key == "bytes_per_value"
                && sides[1].values > sides[0].values
                && figure.sides[1] < figure.sides[0]
        };
        let mut figures = Vec::new();
        for gate in &GATES {
            figures.extend(
                gate.diffs(sides, tolerance).into_iter().filter(|it| !is_diluted(gate.key, it)),
            );
        }
        let worst = figures.iter().map(|figure| figure.judgement).min();
        let doubt = doubt(sides, worst);
        let has_moved = worst.is_some_and(|worst| worst < Judgement::Note);
        let judgement = match (doubt, &sides[1].input) {
            // What a command names is only taken for its input, so that alone does not fail.
            (Some(Doubt::OtherInput), Input::OfCommand(_)) if !has_moved => Judgement::Note,
            (Some(Doubt::OtherInput), _) => Judgement::Unmatched,
            (Some(_), _) => Judgement::Unmatched.min(worst.unwrap_or(Judgement::Unmatched)),
            (None, _) => worst?,
        };
        Some(Self { sides, judgement, doubt, figures })
    }
}

fn doubt([old, new]: [&Figures; 2], worst: Option<Judgement>) -> Option<Doubt> {
    if new.has_other_input_than(old) {
        return Some(Doubt::OtherInput);
    }
    // What a pipeline leaves behind depends on the passes, and not on the file alone.
    if old.values != new.values && new.peak_bytes.is_none() {
        return Some(Doubt::OtherValues);
    }
    if worst != Some(Judgement::Better) {
        return None;
    }
    if new.unexplained_bytes() < 0.0 && old.unexplained_bytes() >= 0.0 {
        return Some(Doubt::Overclaimed(-new.unexplained_bytes()));
    }
    let saved = (old.bytes_per_value? - new.bytes_per_value?) * new.values as f64;
    let dropped = new.unexplained_bytes() - old.unexplained_bytes().max(0.0);
    let is_mostly_dropped = saved > 0.0 && dropped > saved / 2.0;
    is_mostly_dropped.then_some(Doubt::Unexplained(dropped))
}
