//! How long timing goes on.

use std::time::Duration;

use irweigh_results::statistics::MIN_RUNS;

use crate::process::machine;

/// Unless `--runs` says otherwise, there are this many generations however long they take.
const FEWEST_GENERATIONS: u32 = 6;
const DEFAULT_MOST_GENERATIONS: u32 = 20;
const DEFAULT_BUDGET: Duration = Duration::from_secs(50);
/// A larger module's generations take longer, and it needs as many. So the default budget grows
/// with the heap beyond this size, up to a limit.
const HEAP_FOR_DEFAULT_BUDGET: f64 = 50e6;
const MOST_STRETCH: f64 = 3.0;
const BUDGET_FOR_PRECISION: Duration = Duration::from_secs(600);

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Timing")]
pub(super) struct Effort {
    /// How many generations of fresh processes are timed. With 0, no times are taken. Beside
    /// --precision or --budget, it is the least number [default: 6 to 20, as the budget allows]
    #[arg(long, value_name = "N")]
    runs: Option<u32>,
    /// Go on until each ratio is known to ± this many percent, or the budget ends
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    precision: Option<f64>,
    /// How long the run may take. The modules share this time
    /// [default: 50, up to 150 for a large module, or 600 with --precision]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<u32>,
    /// The memory that the timed processes may take together. Beyond it they run in smaller groups,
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

    /// A module's share of the budget, given the largest heap that holds it.
    pub(super) fn stretched(&self, share: Duration, heap_bytes: u64) -> Duration {
        let stretch = (heap_bytes as f64 / HEAP_FOR_DEFAULT_BUDGET).clamp(1.0, MOST_STRETCH);
        if self.is_default() { share.mul_f64(stretch) } else { share }
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        let default = || machine::available_memory_bytes() / 2;
        self.memory_limit.map_or_else(default, |megabytes| u64::from(megabytes) * 1_000_000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_budget_grows_with_the_module() {
        let default = Effort { runs: None, precision: None, budget: None, memory_limit: None };
        let seconds = |effort: &Effort, heap| effort.stretched(effort.budget(), heap).as_secs();
        assert_eq!(
            [1 << 20, 100_000_000, 1 << 40].map(|heap| seconds(&default, heap)),
            [50, 100, 150]
        );
        assert_eq!(seconds(&Effort { budget: Some(15), ..default }, 1 << 40), 15);
    }
}
