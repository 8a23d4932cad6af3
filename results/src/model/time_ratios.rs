//! The part of the result format that sets each subject's times against a baseline's.

use irweigh_subject::{Cache, Timing};
use serde::{Deserialize, Serialize};

/// One subject's time for a workload, divided by another's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TimeRatio {
    /// Such as `load`.
    pub workload: String,
    /// The state of the cache on both sides, or null for whole runs with the cache as it was.
    pub cache: Option<Cache>,
    /// Whose time is divided.
    pub subject: String,
    /// By whose.
    pub against: String,
    /// Above 1, the subject is slower.
    pub ratio: f64,
    /// The lower end of the 95% interval. A single run has none.
    pub low: Option<f64>,
    /// Its upper end.
    pub high: Option<f64>,
    /// Whether the difference stands, given the number of comparisons on the module.
    pub clear: bool,
    /// Whether both sides took turns.
    pub paired: bool,
    /// Such as `3.1% slower (2.0 to 4.2)`, `the same within ±2%` or `not resolved (±9%)`.
    pub verdict: String,
}

/// A second copy of one subject, timed like any other. What it differs by is noise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Control {
    /// The subject that it is a copy of.
    pub subject: String,
    /// The copy's times.
    pub timings: Vec<Timing>,
    /// The copy against the subject.
    pub ratios: Vec<TimeRatio>,
}

impl Control {
    /// A control with no times yet.
    pub fn new(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..Self::default() }
    }
}
