//! The workloads that a live process is asked for.

use irweigh_variants::Workload;

/// What to ask for, and in what order: first what needs a tidy heap for a second copy of the
/// module, and last what edits the first copy. `load` stands for `drop` too.
pub(super) fn requests(workloads: &[Workload]) -> Vec<Workload> {
    let is_asked = |request: &Workload| {
        let names = workloads.iter().map(|workload| workload.name());
        names.map(|name| if name == "drop" { "load" } else { name }).any(|it| it == request.name())
    };
    let mut requests: Vec<_> = Workload::ALL.iter().copied().filter(is_asked).collect();
    requests.sort_by_key(|&each| (!takes_second_copy(each), each.edits()));
    requests
}

/// Such a workload has no run before it to warm the caches, since its module is new each time.
pub(super) fn takes_second_copy(workload: Workload) -> bool {
    workload.name() == "load" || workload.needs_fresh_module()
}

pub(super) fn edits_first_copy(workload: Workload) -> bool {
    workload.edits() && !takes_second_copy(workload)
}
