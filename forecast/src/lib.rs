//! What a change would cost, worked out from a measurement before the change is made, and the
//! changes that would save the most. This crate is a part of the `irweigh` command, and has no
//! stable interface.

mod census;
mod change;
mod cost;
mod ledger;
mod spelling;
mod wins;

use anyhow::Result;
pub use census::advice::{Advice, Proposal, advise};
pub use change::{Action, Change};
pub use cost::{Cost, NewSize, Prediction, RowCost};
use irweigh_subject::Measurement;
pub use wins::{Win, Wins};

/// Prices the changes as one. With a census they may be of any sort; a ledger alone can only grow.
pub fn predict(subject: &Measurement, changes: &[Change]) -> Result<Prediction> {
    match &subject.census {
        Some(census) => census::Model::new(subject, census)?.predict(changes),
        None => ledger::predict(subject, changes),
    }
}
