//! A cost that the facts may not decide.

use std::iter::Sum;
use std::ops::Add;

use serde::Serialize;

use super::Cost;

/// The two ends of each figure of a cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Range {
    /// The better end.
    pub least: Cost,
    /// The worse end.
    pub most: Cost,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Estimate {
    pub(crate) likely: Cost,
    pub(crate) range: Range,
}

impl From<Cost> for Estimate {
    fn from(cost: Cost) -> Self {
        Self { likely: cost, range: Range { least: cost, most: cost } }
    }
}

impl Estimate {
    /// Of several outcomes, the first of which is the likeliest.
    pub(crate) fn of_any(costs: impl Iterator<Item = Cost>) -> Self {
        costs.map(Self::from).reduce(Self::or).unwrap_or_default()
    }

    /// With its range widened to hold another outcome.
    pub(crate) fn or(self, other: impl Into<Self>) -> Self {
        let other = other.into().range;
        let least = self.range.least.combined(other.least, i64::min);
        let most = self.range.most.combined(other.most, i64::max);
        Self { range: Range { least, most }, ..self }
    }

    pub(crate) fn is_certain(self) -> bool {
        self.range.least == self.range.most
    }

    /// For a share that is not negative.
    pub(crate) fn times(self, share: f64) -> Self {
        let Range { least, most } = self.range;
        let range = Range { least: least.times(share), most: most.times(share) };
        Self { likely: self.likely.times(share), range }
    }
}

impl Add for Estimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let least = self.range.least + other.range.least;
        let most = self.range.most + other.range.most;
        Self { likely: self.likely + other.likely, range: Range { least, most } }
    }
}

impl Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(estimates: I) -> Self {
        estimates.fold(Self::default(), Self::add)
    }
}
