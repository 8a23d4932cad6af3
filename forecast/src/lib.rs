//! What a change would cost, worked out from a measurement before the change is made, and the
//! changes that would save the most. This crate is a part of the `irweigh` command, and has no
//! stable interface.

mod census;
mod change;
mod cost;
#[allow(missing_docs)]
mod forecast;
mod ledger;
mod spelling;
mod wins;

pub use census::advice::{Advice, Headroom, Proposal, advise};
pub use change::{Action, Change};
pub use cost::{Cost, NewSize, Prediction, Range, RowCost, judge};
pub use forecast::{Forecast, Heap, WhatIf, predict};
pub use wins::{Win, Wins};
