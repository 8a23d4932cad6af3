//! A workload, and the way in which it was timed.

use std::fmt;

use irweigh_subject::{Cache, Measurement, Timing};

/// Two times are set against each other only if they are of the same benchmark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Benchmark<'a> {
    pub workload: &'a str,
    /// `None` for whole runs, with the cache left as it was.
    pub cache: Option<Cache>,
}

impl<'a> Benchmark<'a> {
    pub const LOAD: Self = Self::whole("load");

    pub const fn whole(workload: &'a str) -> Self {
        Self { workload, cache: None }
    }

    pub const fn hot(workload: &'a str) -> Self {
        Self { workload, cache: Some(Cache::Hot) }
    }

    pub const fn cold(workload: &'a str) -> Self {
        Self { workload, cache: Some(Cache::Cold) }
    }

    pub fn of(timing: &'a Timing) -> Self {
        Self { workload: &timing.workload, cache: timing.cache }
    }

    pub fn timing(self, measurement: &Measurement) -> Option<&Timing> {
        measurement.timings.iter().find(|timing| Benchmark::of(timing) == self)
    }

    /// Whether it is shown as the time of a whole run, and not of one operation.
    pub fn is_shown_whole(self) -> bool {
        matches!(self.workload, "load" | "drop" | "compact" | "mergefunc" | "devirt")
    }
}

/// `hot walk`, or `load`.
impl fmt::Display for Benchmark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cache {
            Some(cache) => write!(f, "{} {}", cache.name(), self.workload),
            None => f.write_str(self.workload),
        }
    }
}
