//! Which old measurement is compared with which new one.

use irweigh_subject::Measurement;
use irweigh_subject::census::Census;

use super::DiffOptions;
use crate::error::Cause;
use crate::figures::{SYSTEM, distinct};
use crate::{Module, Origin, Pipeline, SubjectResult, prose};

/// An old and a new measurement under one allocator.
pub(super) struct Pair<'a> {
    pub(super) modules: [&'a Module; 2],
    pub(super) subjects: [&'a SubjectResult; 2],
    pub(super) old: &'a Measurement,
    pub(super) new: &'a Measurement,
    /// The pipelines that the measurements end, unless they are of fresh loads.
    pub(super) pipelines: Option<[&'a Pipeline; 2]>,
}

impl Pair<'_> {
    /// The same subjects after their passes, if both ran the same ones.
    fn after_passes(&self) -> Option<Self> {
        let old = self.subjects[0].pipeline.as_ref()?;
        let new = self.subjects[1].pipeline.as_ref().filter(|new| new.text == old.text)?;
        Some(Self { old: &old.after, new: &new.after, pipelines: Some([old, new]), ..*self })
    }

    pub(super) fn censuses(&self) -> Option<[&Census; 2]> {
        Some([self.old.census.as_deref()?, self.new.census.as_deref()?])
    }

    pub(super) fn module(&self) -> String {
        let name = arrow(&self.modules[0].name, &self.modules[1].name);
        match self.pipelines {
            Some([pipeline, _]) => pipeline.label(&name),
            None => name,
        }
    }

    pub(super) fn subject(&self) -> String {
        arrow(&self.subjects[0].name, &self.subjects[1].name)
    }

    pub(super) fn title(&self) -> String {
        format!("{} on {}", self.subject(), self.module())
    }

    pub(super) fn heap_change(&self) -> f64 {
        self.new.live_bytes as f64 - self.old.live_bytes as f64
    }
}

/// `old → new`, or just one when they are the same.
pub(super) fn arrow(old: &str, new: &str) -> String {
    if old == new { old.to_owned() } else { format!("{old} → {new}") }
}

/// The pairs, and a sentence for whatever has no partner.
pub(super) fn find<'a>(
    old: &'a [Module],
    new: &'a [Module],
    options: &DiffOptions,
) -> Result<(Vec<Pair<'a>>, Vec<String>), Cause> {
    check_names(old, new, options)?;
    let mut alone = [Vec::new(), Vec::new()];
    let mut pairs = Vec::new();
    let modules = pair_up(
        [old, new],
        &[
            &|a, b| a.name == b.name,
            &|a, b| a.file_digest == b.file_digest && !a.file_digest.is_empty(),
            &|_, _| old.len() == 1 && new.len() == 1,
        ],
        &mut |side, module| alone[side].push(module.name.clone()),
    );
    for modules in modules {
        for subjects in pair_subjects(modules, options, &mut alone) {
            match measurements(subjects, options.allocator.as_deref()) {
                Some([old, new]) => {
                    let loaded = Pair { modules, subjects, old, new, pipelines: None };
                    let after_passes = loaded.after_passes();
                    pairs.push(loaded);
                    pairs.extend(after_passes);
                }
                None => note_unmeasured(subjects, options, &mut alone),
            }
        }
    }
    let sentence = |(names, side): (Vec<String>, &str)| {
        let names = prose::listed_briefly(&distinct(names));
        (!names.is_empty()).then(|| format!("Only the {side} side has figures for {names}."))
    };
    let unpaired: Vec<String> =
        alone.into_iter().zip(["old", "new"]).filter_map(sentence).collect();
    match pairs.is_empty() {
        true => {
            Err(Cause::NothingInCommon(unpaired.iter().map(|text| format!(" {text}")).collect()))
        }
        false => Ok((pairs, unpaired)),
    }
}

fn check_names(old: &[Module], new: &[Module], options: &DiffOptions) -> Result<(), Cause> {
    let wanted = options.subjects.as_ref();
    for (modules, name) in [(old, wanted.map(|both| &both.0)), (new, wanted.map(|both| &both.1))] {
        let subjects = || modules.iter().flat_map(|module| &module.subjects);
        let names = distinct(subjects().map(|subject| subject.name.as_str()));
        let allocators =
            distinct(subjects().flat_map(|s| &s.measurements).map(|m| m.allocator.as_str()));
        for (what, name, known) in
            [("subject", name, names), ("allocator", options.allocator.as_ref(), allocators)]
        {
            if let Some(name) = name.filter(|name| !known.contains(&name.as_str())) {
                return Err(Cause::unknown(what, name, &known));
            }
        }
    }
    Ok(())
}

fn pair_subjects<'a>(
    modules: [&'a Module; 2],
    options: &DiffOptions,
    alone: &mut [Vec<String>; 2],
) -> Vec<[&'a SubjectResult; 2]> {
    if let Some((old, new)) = &options.subjects {
        let found = [modules[0].subject(old), modules[1].subject(new)];
        if let [Some(old), Some(new)] = found {
            return vec![[old, new]];
        }
        for side in (0..2).filter(|&side| found[side].is_some()) {
            alone[side].push(modules[side].name.clone());
        }
        return Vec::new();
    }
    // Two runs with one LLVM each are a before and an after, whatever the builds are called.
    let is_llvm = |subject: &SubjectResult| matches!(subject.origin, Origin::Llvm { .. });
    let one_each = modules.iter().all(|m| m.subjects.iter().filter(|s| is_llvm(s)).count() == 1);
    // So are two programs that took a snapshot.
    let is_census = |module: &&Module| match &module.subjects[..] {
        [only] => only.measurements.iter().any(|measurement| measurement.census.is_some()),
        _ => false,
    };
    let are_censuses = modules.iter().all(is_census);
    pair_up(
        modules.map(|module| &module.subjects[..]),
        &[&|a, b| a.name == b.name, &|a, b| one_each && is_llvm(a) && is_llvm(b), &|_, _| {
            are_censuses
        }],
        &mut |side, subject| alone[side].push(subject.name.clone()),
    )
}

fn note_unmeasured(
    subjects: [&SubjectResult; 2],
    options: &DiffOptions,
    alone: &mut [Vec<String>; 2],
) {
    for (subject, alone) in subjects.into_iter().zip(alone) {
        let asked =
            |m: &&Measurement| options.allocator.as_ref().is_none_or(|name| *name == m.allocator);
        let measurements = subject.measurements.iter().filter(asked);
        alone.extend(measurements.map(|m| format!("{} ({})", subject.name, m.allocator)));
    }
}

fn measurements<'a>(
    [old, new]: [&'a SubjectResult; 2],
    asked: Option<&str>,
) -> Option<[&'a Measurement; 2]> {
    let under = |allocator: &str| Some([old.under(allocator)?, new.under(allocator)?]);
    match asked {
        Some(allocator) => under(allocator),
        None => under(SYSTEM).or_else(|| old.measurements.iter().find_map(|m| under(&m.allocator))),
    }
}

type Rule<'a, T> = &'a dyn Fn(&T, &T) -> bool;

/// Pairs old with new items by the first rule, those left over by the next, and so on. The rest go
/// to `unpaired` with their side, 0 for old.
fn pair_up<'a, T>(
    [old, new]: [&'a [T]; 2],
    rules: &[Rule<T>],
    unpaired: &mut dyn FnMut(usize, &T),
) -> Vec<[&'a T; 2]> {
    let (mut old, mut new): (Vec<&T>, Vec<&T>) = (old.iter().collect(), new.iter().collect());
    let mut pairs = Vec::new();
    for rule in rules {
        old.retain(|&item| {
            let partner = new.iter().position(|other| rule(item, other));
            pairs.extend(partner.map(|at| [item, new.remove(at)]));
            partner.is_none()
        });
    }
    old.into_iter().for_each(|item| unpaired(0, item));
    new.into_iter().for_each(|item| unpaired(1, item));
    pairs
}
