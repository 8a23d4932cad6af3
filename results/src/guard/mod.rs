//! The guard's baseline, and its judgement of the diff between that and this build.

mod baseline;
mod baseline_file;
mod findings;
mod gates;
mod judgement;
mod kinds;
mod limits;
mod modules;
pub mod toml_file;

pub use baseline::{Baseline, Figures, Guarded, Input};
pub use findings::{Finding, Topic, check_limit, compare};
pub use gates::{FigureDiff, GATES, Gate, Limit, Tolerance};
pub use judgement::Judgement;
pub use kinds::{KindCost, KindGroup, KindOutcome};
pub use limits::{Breach, Ceiling};
pub use modules::{Doubt, FiguresDiff};
