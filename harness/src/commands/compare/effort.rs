//! How long timing goes on.

use std::time::Duration;

use irweigh_results::statistics::MIN_RUNS;

use crate::process::machine;

/// Unless `--runs` says otherwise, there are this many generations however long they take.
const FEWEST_GENERATIONS: u32 = 6;
const DEFAULT_MOST_GENERATIONS: u32 = 20;
const DEFAULT_BUDGET: Duration = Duration::from_secs(50);
const BUDGET_FOR_PRECISION: Duration = Duration::from_secs(600);

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Timing")]
pub(super) struct Effort {
    /// Generations of fresh processes that take turns; 0 takes no times. With --precision or
    /// --budget, the fewest [default: 6 to 20, as the budget allows]
    #[arg(long, value_name = "N")]
    runs: Option<u32>,
    /// Go on until each ratio is known to ± this many percent, or the budget ends
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    precision: Option<f64>,
    /// Start no generation that would end this long after the start; modules share the time
    /// [default: 50, or 600 with --precision]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<u32>,
    /// The memory that the processes may take together. Beyond it they live in smaller groups,
    /// which widens the intervals [default: half of what is available]
    #[arg(long, value_name = "MB")]
    memory_limit: Option<u32>,
}

fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok().filter(|n| *n > 0.0 && *n < 100.0);
    number.ok_or_else(|| "expected a percentage above 0 and below 100".to_owned())
}

impl Effort {
    pub(super) fn is_default(&self) -> bool {
        self.runs.is_none() && self.precision.is_none() && self.budget.is_none()
    }

    pub(super) fn fewest_generations(&self) -> u32 {
        self.runs.unwrap_or(FEWEST_GENERATIONS)
    }

    pub(super) fn most_generations(&self) -> u32 {
        match self.runs {
            Some(0) => 0,
            _ if self.precision.is_some() || self.budget.is_some() => u32::MAX,
            runs => runs.unwrap_or(DEFAULT_MOST_GENERATIONS),
        }
    }

    pub(super) fn generations_of_sweep(&self) -> u32 {
        self.runs.unwrap_or(MIN_RUNS as u32)
    }

    /// The precision in percent, if it was asked for.
    pub(super) fn asked_precision(&self) -> Option<f64> {
        self.precision
    }

    pub(super) fn budget(&self) -> Duration {
        let default = if self.precision.is_some() { BUDGET_FOR_PRECISION } else { DEFAULT_BUDGET };
        self.budget.map_or(default, |seconds| Duration::from_secs(seconds.into()))
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        let default = || machine::available_memory_bytes() / 2;
        self.memory_limit.map_or_else(default, |megabytes| u64::from(megabytes) * 1_000_000)
    }
}
