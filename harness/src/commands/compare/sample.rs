//! How much of a project is measured by default. Most of its modules are too small for a time to
//! be resolved.

use std::time::Duration;

use irweigh_results::statistics::FEW_MODULES;

use super::args::Args;
use super::plan::{Depth, Plan};
use crate::inputs::module_names::Named;
use crate::inputs::source::size_on_disk;
use crate::process::console;

const SAMPLE_BUDGET: Duration = Duration::from_secs(20);
/// Every variant under every allocator takes about a second and a megabyte for each module.
const MANY_MODULES: usize = 100;
/// The first three differ in their layout alone.
const ONE_OF_EACH_LAYOUT: [&str; 4] =
    ["dyn-folding", "tagged-folding", "enum-folding", "packed-dense"];

/// Keeps a run on very many modules short, by leaving out what was not asked for by name.
pub(super) fn narrow(plan: &mut Plan, args: &Args, modules: usize) {
    if modules <= MANY_MODULES || plan.is_depth_asked_for() || plan.variants_were_asked_for {
        return;
    }
    let is_kept = |name: &str| ONE_OF_EACH_LAYOUT.contains(&name) || plan.baseline == Some(name);
    if !plan.contenders.iter().any(|each| each.is_variant() && is_kept(each.name())) {
        return;
    }
    plan.contenders.retain(|each| !each.is_variant() || is_kept(each.name()));
    if args.allocators.is_empty() {
        plan.allocators.truncate(1);
    }
    console::note(format!(
        "with over {MANY_MODULES} modules the default is one variant of each layout, under one \
         allocator; --variants and --allocators name more"
    ));
}

/// The depth for each module, and the time that each of those which are timed may take.
pub(super) fn choose(plan: &Plan, modules: &[Named]) -> (Vec<Depth>, Duration) {
    if modules.len() <= FEW_MODULES || plan.is_depth_asked_for() {
        let shares = u32::try_from(modules.len()).unwrap_or(u32::MAX).max(1);
        return (vec![Depth::Full; modules.len()], plan.effort.budget() / shares);
    }
    // One module with all of the budget resolves more than several with a share each.
    let largest = modules.iter().max_by_key(|named| size_on_disk(&named.files));
    let depth = |named| if Some(named) == largest { Depth::Sampled } else { Depth::Memory };
    console::note(format!(
        "weighing {} modules, and timing the largest file; with --workloads, --runs or --budget \
         all are timed",
        modules.len()
    ));
    (modules.iter().map(depth).collect(), SAMPLE_BUDGET)
}
