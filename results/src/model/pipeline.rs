//! The part of the result format that says what LLVM holds while its passes run.

use irweigh_subject::Measurement;
use serde::{Deserialize, Serialize};

/// One run of a pipeline of passes on a freshly loaded module. Bytes count as in `live_bytes`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Pipeline {
    /// As `opt -passes` takes it, such as `default<O2>`. It is empty if code was generated alone.
    pub text: String,
    /// Whether an object file was then made, as `llc` does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_codegen: bool,
    /// Whether LLVM had the module's target, without which passes use a generic cost model.
    pub has_target: bool,
    /// The heap and the ledger at the end. Its peak and its allocations span the load too.
    pub after: Measurement,
    /// The heap and the ledger at the peak. What is no part of the IR has rows by its arena or its
    /// allocation site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_peak: Option<Measurement>,
    /// The highest moment in each of up to 512 equal stretches of allocations, in order.
    pub curve: Vec<CurvePoint>,
    /// Each pass that ran. The load and the set-up are among them, with names in brackets.
    pub passes: Vec<PassHeap>,
}

/// When a heap was weighed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Moment {
    /// Right after the load.
    Load,
    /// At the end of a pipeline.
    After,
    /// When it was highest.
    Peak,
}

/// One point of a [`Pipeline`]'s curve.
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
    /// The family of the rows at the peak that are arenas outside the IR.
    pub const ARENAS: &str = "arena";
    /// That of the rows that are named for their allocation sites.
    pub const SITES: &str = "site";

    /// The first moment at which the heap was at its highest.
    pub fn peak(&self) -> Option<&CurvePoint> {
        self.curve.iter().rev().max_by_key(|point| point.bytes)
    }

    /// What it runs, such as `default<O2> and code generation`.
    pub fn title(&self) -> String {
        match (&*self.text, self.has_codegen) {
            (passes, false) => passes.to_owned(),
            ("", true) => "code generation".to_owned(),
            (passes, true) => format!("{passes} and code generation"),
        }
    }

    /// What reports and baselines call a module at a moment of this pipeline.
    pub fn label(&self, module: &str, moment: Moment) -> String {
        match moment {
            Moment::Load => module.to_owned(),
            Moment::After => format!("{module} after {}", self.title()),
            Moment::Peak => format!("{module} at the peak of {}", self.title()),
        }
    }

    /// Its measurements, each with its moment.
    pub fn moments(&self) -> impl Iterator<Item = (Moment, &Measurement)> {
        let at_peak = self.at_peak.as_ref().map(|measurement| (Moment::Peak, measurement));
        [(Moment::After, &self.after)].into_iter().chain(at_peak)
    }

    /// The same without their moments, to be changed.
    pub fn measurements_mut(&mut self) -> impl Iterator<Item = &mut Measurement> {
        [&mut self.after].into_iter().chain(&mut self.at_peak)
    }
}
