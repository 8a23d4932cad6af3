//! What is missing from a run's figures, for reports and diffs alike.

use irweigh_results::Module;
use irweigh_subject::Measurement;

use crate::{prose, units};

/// The share of the heap that is in no row of the ledger, if that is enough to mislead. A census has
/// warnings of its own.
pub(crate) fn unknown_share(measurement: &Measurement) -> Option<f64> {
    const NOTABLE: f64 = 0.05;
    let share = measurement.unattributed_bytes as f64 / measurement.live_bytes.max(1) as f64;
    let has_rows = !measurement.ledger.is_empty() && measurement.census.is_none();
    (has_rows && share > NOTABLE).then_some(share)
}

/// Says so if much of a subject's heap is in no row.
pub(crate) fn unattributed<'a>(
    subject: &str,
    measurements: impl Iterator<Item = &'a Measurement>,
) -> Option<String> {
    let shares: Vec<f64> = measurements.filter_map(unknown_share).collect();
    (!shares.is_empty()).then(|| {
        format!(
            "{} of the heap of {subject} is in no row of its ledger. The totals count it, but no \
             row can explain it.",
            prose::range(&shares, units::percent)
        )
    })
}

/// A sentence for each module or subject that failed.
pub(crate) fn failures(modules: &[Module]) -> Vec<String> {
    // A diagnostic's first line has the place and the cause. The result file keeps the rest.
    let cause = |failure: &str| failure.lines().next().unwrap_or_default().to_owned();
    let mut sentences = Vec::new();
    for module in modules {
        if let Some(failure) = &module.failure {
            sentences.push(format!("{} failed: {}", module.name, cause(failure)));
        }
        for subject in &module.subjects {
            if let Some(failure) = &subject.failure {
                sentences.push(format!(
                    "{} failed on {}: {}",
                    subject.name,
                    module.name,
                    cause(failure)
                ));
            }
        }
    }
    sentences
}
