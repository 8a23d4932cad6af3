//! The part of the result format that says what LLVM holds while its passes run.

use irweigh_subject::Measurement;
use serde::{Deserialize, Serialize};

/// One run of a pipeline of passes on a freshly loaded module. Bytes count as in `live_bytes`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Pipeline {
    /// As `opt -passes` takes it, such as `default<O2>`.
    pub text: String,
    /// Whether LLVM had the module's target, without which passes use a generic cost model.
    pub has_target: bool,
    /// The heap and the ledger at the end. Its peak and its allocations span the load too.
    pub after: Measurement,
    /// The highest moment in each of up to 512 equal stretches of allocations, in order.
    pub curve: Vec<CurvePoint>,
    /// Each pass that ran. The load and the set-up are among them, with names in brackets.
    pub passes: Vec<PassHeap>,
}

/// One moment of a [`Pipeline`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CurvePoint {
    /// Calls to the allocator so far.
    pub allocations: u64,
    /// The live heap.
    pub bytes: u64,
    /// The innermost pass that was running.
    pub pass: String,
}

/// All runs of one pass, with the analyses that it asked for and without the passes within it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PassHeap {
    /// The name of its class, such as `InstCombinePass`.
    pub name: String,
    /// How often it ran.
    pub runs: u64,
    /// Its calls to the allocator.
    pub allocations: u64,
    /// The most that the whole heap held while it ran.
    pub peak_bytes: u64,
    /// What it allocated, less what it freed.
    pub growth_bytes: i64,
}

impl Pipeline {
    /// The first moment at which the heap was at its highest.
    pub fn peak(&self) -> Option<&CurvePoint> {
        self.curve.iter().rev().max_by_key(|point| point.bytes)
    }

    /// What reports and baselines call a module that has been through this pipeline.
    pub fn label(&self, module: &str) -> String {
        format!("{module} after {}", self.text)
    }
}
