//! How long the lists of one sort are, which is what decides an inline capacity.

/// A histogram of lengths, such as the number of uses of each value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Distribution {
    /// What is counted, such as `uses per value`. Unique within a measurement.
    pub name: String,
    /// The lengths that occur, rising.
    pub bars: Vec<Lists>,
}

/// One bar of a [`Distribution`]: the lists of one length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lists {
    /// The entries in each list.
    pub length: u64,
    /// How many lists.
    pub count: u64,
}

impl Distribution {
    /// The histogram of these lengths, one for each list.
    pub fn new(name: impl Into<String>, lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut counts = std::collections::BTreeMap::<u64, u64>::new();
        for length in lengths {
            *counts.entry(length as u64).or_default() += 1;
        }
        let bars = counts.into_iter().map(|(length, count)| Lists { length, count }).collect();
        Self { name: name.into(), bars }
    }
}
