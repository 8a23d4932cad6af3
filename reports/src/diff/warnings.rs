//! Why two results may differ for reasons other than the code.

use irweigh_results::diff::Pair;
use irweigh_results::statistics::{Benchmark, distinct};
use irweigh_results::{Method, Results};
use irweigh_subject::{Measurement, Timing};

use super::pipelines;
use crate::gaps::{failures, unattributed};
use crate::{prose, units};

pub(super) fn times_compare(old: &Method, new: &Method) -> bool {
    (&old.machine, &old.target, &old.profile) == (&new.machine, &new.target, &new.profile)
}

pub(super) fn all(old: &Results, new: &Results, pairs: &[Pair]) -> Vec<String> {
    let mut warnings = methods(&old.method, &new.method);
    let runs = if old == new {
        &[("the run", old)][..]
    } else {
        &[("the old run", old), ("the new run", new)]
    };
    for (run, results) in runs {
        if !results.finished {
            warnings.push(format!("Figures may be missing, since {run} did not finish."));
        }
        warnings.extend(failures(&results.modules).iter().map(|text| format!("In {run}, {text}")));
    }
    let loads = || pairs.iter().filter(|pair| pair.pipelines.is_none());
    for (at, side) in ["old", "new"].into_iter().enumerate() {
        let measurements = pairs.iter().map(|pair| [pair.old, pair.new][at]);
        warnings.extend(unattributed(&format!("the {side} side"), measurements));
    }
    warnings.extend(loads().filter_map(inputs));
    warnings.extend(loads().filter_map(pipelines::mismatch));
    warnings.extend(loads().filter_map(first_edits));
    warnings.extend(timed_differently(pairs));
    distinct(warnings)
}

/// From the names that have no partner on the old side, and on the new.
pub(super) fn unpaired(names: [Vec<String>; 2]) -> Vec<String> {
    let sentence = |(names, side): (Vec<String>, &str)| {
        let names = prose::listed_briefly(&distinct(names));
        (!names.is_empty()).then(|| format!("Only the {side} side has figures for {names}."))
    };
    names.into_iter().zip(["old", "new"]).filter_map(sentence).collect()
}

/// A variant without `edited_bytes` ran these workloads on a module that was edited already.
fn first_edits(pair: &Pair) -> Option<String> {
    let is_affected = |side: &Measurement| {
        side.timings.iter().any(|timing| matches!(&*timing.workload, "clone" | "replace-uses"))
    };
    let are_variants = pair.subjects.iter().all(|side| side.is_variant());
    let differ = pair.old.edited_bytes.is_some() != pair.new.edited_bytes.is_some();
    (are_variants && differ && is_affected(pair.old) && is_affected(pair.new)).then(|| {
        "Only one side timed clone and replace-uses on fresh copies: those times cannot be compared."
            .to_owned()
    })
}

/// A time by one method is never set against a time by another.
fn timed_differently(pairs: &[Pair]) -> Option<String> {
    let mut workloads = Vec::new();
    for pair in pairs {
        for old in pair.old.timings.iter().filter(|timing| !timing.samples_ns.is_empty()) {
            let is_timed =
                |new: &&Timing| new.workload == old.workload && !new.samples_ns.is_empty();
            let new: Vec<_> = pair.new.timings.iter().filter(is_timed).collect();
            let is_shared = |new: &&Timing| Benchmark::of(new).timing(pair.old).is_some();
            if !new.is_empty() && !new.iter().any(is_shared) {
                workloads.push(&old.workload);
            }
        }
    }
    (!workloads.is_empty()).then(|| {
        format!(
            "Only one side timed {} hot and cold, so those times are left out.",
            prose::listed_briefly(&distinct(workloads))
        )
    })
}

fn methods(old: &Method, new: &Method) -> Vec<String> {
    let mut facts = vec![
        ("target", &old.target, &new.target, "sizes cannot be compared, and times are left out"),
        ("compiler", &old.compiler, &new.compiler, "it may have changed layouts and times"),
        ("profile", &old.profile, &new.profile, "times cannot be compared and are left out"),
        ("machine", &old.machine, &new.machine, "times cannot be compared and are left out"),
    ];
    for old in &old.allocators {
        let same = new.allocators.iter().filter(|new| new.name == old.name);
        facts.extend(
            same.map(|new| ("allocator", &old.version, &new.version, "it may round differently")),
        );
    }
    facts.retain(|(_, old, new, _)| old != new);
    let sentence =
        |(what, old, new, effect)| format!("The {what} differs ({old} → {new}): {effect}.");
    facts.into_iter().map(sentence).collect()
}

/// The most serious way in which the two sides did not weigh the same thing.
fn inputs(pair: &Pair) -> Option<String> {
    let [old, new] = pair.modules;
    let module = pair.module();
    let contents = old.content_digest.as_ref().zip(new.content_digest.as_ref());
    let same_content = contents.is_some_and(|(old, new)| old == new);
    let [old_input, new_input] =
        [pair.old, pair.new].map(|side| side.census.as_ref()?.input_digest.as_ref());
    let census_input_changed = old_input.zip(new_input).is_some_and(|(old, new)| old != new);
    if (old.file_digest != new.file_digest && !same_content) || census_input_changed {
        Some(format!(
            "{module} is not the same input file on both sides: its figures cannot be compared."
        ))
    } else if old.input_format != new.input_format {
        let (old, new) = (&old.input_format, &new.input_format);
        Some(format!(
            "{module} was read from {old}, then from {new}: that alone changes heaps and load times."
        ))
    } else if pair.old.instructions != pair.new.instructions {
        let [old, new] = [pair.old, pair.new].map(|side| units::count(side.instructions));
        Some(format!(
            "{module} is held as {old} instructions on the old side and {new} on the new."
        ))
    } else if contents.is_some() && !same_content {
        Some(format!("{module} is the same file, but the digest of its content changed."))
    } else {
        None
    }
}
