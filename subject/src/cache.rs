//! The state of the processor's caches while something is timed.

/// Where a workload finds the data that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "protocol", serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Cache {
    /// Each part of the data was read just before it was timed.
    Hot,
    /// The heap was flushed from all caches before the run.
    Cold,
}

impl Cache {
    /// Both states.
    pub const ALL: [Self; 2] = [Self::Hot, Self::Cold];

    /// `hot` or `cold`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hot => "hot",
            Self::Cold => "cold",
        }
    }
}
