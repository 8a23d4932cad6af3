//! Everything that `what-if` says about one subject and one module.

use anyhow::{Context, Result, ensure};
use irweigh_results::Moment;
use irweigh_subject::census::Census;
use irweigh_subject::{AllocatorModel, Measurement};
use serde::Serialize;

use crate::census::advice::{Advice, advise};
use crate::change::Change;
use crate::cost::{Prediction, judge};
use crate::wins::Wins;
use crate::{census, ledger};

/// Prices the changes as one. With a census they may be of any sort; a ledger alone can only grow.
pub fn predict(subject: &Measurement, changes: &[Change]) -> Result<Prediction> {
    match &subject.census {
        Some(census) => census::Model::new(subject, census)?.predict(changes),
        None => ledger::predict(subject, changes),
    }
}

/// The live heap under one allocator, before the change.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Heap {
    #[serde(skip)]
    pub model: AllocatorModel,
    pub bytes: u64,
    /// False when it was worked out from the block sizes found under another allocator.
    pub measured: bool,
}

/// What `irweigh what-if --json` prints.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WhatIf<'a> {
    /// 2.
    version: u32,
    changes: &'a [Change],
    forecasts: &'a [Forecast],
}

impl<'a> WhatIf<'a> {
    pub fn new(changes: &'a [Change], forecasts: &'a [Forecast]) -> Self {
        Self { version: 2, changes, forecasts }
    }
}

/// All that is predicted for one subject on one module.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Forecast {
    pub module: String,
    pub subject: String,
    pub moment: Moment,
    /// The live heap today.
    pub requested_bytes: u64,
    /// The one that advice and resident bytes are for.
    pub allocator: AllocatorModel,
    /// The highest heap of a census's run under that, if it is known.
    pub peak_bytes: Option<u64>,
    pub glibc: Heap,
    pub jemalloc: Heap,
    pub jemalloc_5_3_0: Heap,
    pub mimalloc: Heap,
    /// The live blocks, where they were counted.
    pub allocations: Option<u64>,
    #[serde(flatten)]
    pub prediction: Prediction,
    #[serde(flatten)]
    pub wins: Wins,
    /// For a census, if no change was given.
    pub advice: Vec<Advice>,
    #[serde(skip)]
    pub census: Option<Box<Census>>,
}

impl Forecast {
    /// `measurements` are one subject's, under one allocator each.
    pub fn new(
        module: &str,
        subject: &str,
        moment: Moment,
        measurements: &[Measurement],
        changes: &[Change],
    ) -> Result<Self> {
        let first = measurements.first().context("it has no measurement")?;
        ensure!(!first.ledger.is_empty() || first.census.is_some(), "it has no ledger");
        let heap = |model| {
            let is_under = |each: &&Measurement| match each.allocator_model {
                AllocatorModel::GlibcWithoutHeaders => model == AllocatorModel::Glibc,
                own => own == model,
            };
            match measurements.iter().find(is_under) {
                Some(found) => Heap { model, bytes: found.live_bytes, measured: true },
                None => Heap { model, bytes: first.predicted_bytes(model), measured: false },
            }
        };
        let mut prediction = predict(first, changes)?;
        if moment == Moment::Peak && !changes.is_empty() {
            prediction
                .caveats
                .push("This assumes that the peak comes at the same point of the run.".to_owned());
        }
        if !changes.is_empty() {
            prediction.caveats.extend(first.census.as_deref().and_then(untyped_part));
        }
        Ok(Self {
            module: module.to_owned(),
            subject: subject.to_owned(),
            moment,
            requested_bytes: first.requested_bytes,
            allocator: judge(first),
            peak_bytes: census::peak_bytes(first),
            glibc: heap(AllocatorModel::Glibc),
            jemalloc: heap(AllocatorModel::Jemalloc),
            jemalloc_5_3_0: heap(AllocatorModel::Jemalloc530),
            mimalloc: heap(AllocatorModel::Mimalloc),
            allocations: first.live_blocks,
            prediction,
            wins: Wins::new(first),
            advice: if changes.is_empty() { advise(first)? } else { Vec::new() },
            census: first.census.clone(),
        })
    }
}

/// A caveat, if more than a hundredth of what a census has reached has no type.
fn untyped_part(census: &Census) -> Option<String> {
    let untyped = census.reached_bytes.saturating_sub(census.typed_bytes);
    let percent = 100.0 * untyped as f64 / census.reached_bytes as f64;
    (percent > 1.0).then(|| {
        format!("{percent:.1}% of the bytes have no type. Any instances there are not priced.")
    })
}
