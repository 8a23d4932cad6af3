//! The workloads that a live process is asked for.

use irweigh_variants::Workload;

/// What to ask for, and in what order: first what needs a tidy heap for a second copy of the
/// module, and last what edits the first copy. `load` stands for `drop` too.
pub(super) fn requests(workloads: &[Workload]) -> Vec<Workload> {
    let load = Workload::from_name("load").expect("loading is a workload");
    let asked = workloads.iter().map(|&each| if each.name() == "drop" { load } else { each });
    let mut requests: Vec<_> = asked.collect();
    requests.sort_by_key(|&each| (each.name() != "load", !takes_second_copy(each), each.edits()));
    requests.dedup_by_key(|each| each.name());
    requests
}

/// Such a workload has no run before it to warm the caches, since its module is new each time.
pub(super) fn takes_second_copy(workload: Workload) -> bool {
    workload.name() == "load" || workload.needs_fresh_module()
}
