//! When enough generations have been timed.

/// A narrow interval from fewer generations may be luck.
pub const FEWEST_TO_TRUST: usize = 8;

/// Whether timing may stop, given the interval's half-width after each generation so far.
///
/// To stop as soon as an interval is narrow enough would pick the moments when the samples happen
/// to lie close, and such intervals miss the truth too often. So it must have been narrow enough
/// a third of the generations ago, and still be.
pub fn is_precise(half_widths: &[f64], wanted: f64) -> bool {
    let early = &half_widths[..half_widths.len() * 2 / 3];
    let was_narrow = early.iter().skip(FEWEST_TO_TRUST - 1).any(|&width| width <= wanted);
    was_narrow && half_widths.last().is_some_and(|&width| width <= wanted)
}
