//! Which of a project's modules are timed. Most are too small for a time to be resolved.

use std::fs;
use std::time::Duration;

use irweigh_reports::FEW_MODULES;

use super::plan::Plan;
use crate::console;
use crate::module_names::Named;

const SAMPLE_BUDGET: Duration = Duration::from_secs(20);

/// How much is found out about one module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// All that the plan has.
    Full,
    /// The same with the main workloads only.
    Sampled,
    /// The heaps, without times or dhat.
    Memory,
}

/// The depth for each module, and the time that each of those which are timed may take.
pub(super) fn choose(plan: &Plan, modules: &[Named]) -> (Vec<Depth>, Duration) {
    if modules.len() <= FEW_MODULES || plan.is_depth_asked_for() {
        let shares = u32::try_from(modules.len()).unwrap_or(u32::MAX).max(1);
        return (vec![Depth::Full; modules.len()], plan.effort.budget() / shares);
    }
    // One module with all of the budget resolves more than several with a share each.
    let size = |named: &Named| fs::metadata(&named.path).map_or(0, |file| file.len());
    let largest = modules.iter().max_by_key(|named| size(named));
    let depth = |named| if Some(named) == largest { Depth::Sampled } else { Depth::Memory };
    console::note(format!(
        "weighing {} modules, and timing the largest file; with --workloads, --runs or --budget \
         all are timed",
        modules.len()
    ));
    (modules.iter().map(depth).collect(), SAMPLE_BUDGET)
}
