//! Runs of one commit, merged into one set of figures.

use crate::statistics::distinct;
use crate::{Method, Module, Origin, Results, SYSTEM, SubjectResult, SweepPoint};

/// What is known about one commit.
#[derive(Debug)]
pub struct Commit {
    /// One for each run, oldest first. Never empty.
    pub methods: Vec<Method>,
    pub modules: Vec<Module>,
    pub sweep: Vec<SweepPoint>,
    /// What merging did that a reader should know.
    pub remarks: Vec<Remark>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Remark {
    /// A module got another name, since a fact about it differs from its namesake's.
    KeptApart { name: String, namesake: String, fact: &'static str },
    /// More than one run measured these subjects, and the newest figures were kept.
    Repeated(Vec<String>),
    /// An outside subject ran under its own allocator, and stands among the system allocator's.
    OwnAllocator { subject: String, allocator: String },
}

impl Commit {
    pub fn newest(&self) -> &Method {
        &self.methods[self.methods.len() - 1]
    }

    pub fn module(&self, name: &str) -> Option<&Module> {
        self.modules.iter().find(|module| module.name == name)
    }
}

/// One for each commit, in the order of their latest runs. `runs` are oldest first.
pub fn by_commit(runs: &[Results]) -> Vec<Commit> {
    let commits = distinct(runs.iter().rev().map(|run| &run.method.commit));
    let of = |commit: &&String| {
        merge(&runs.iter().filter(|run| run.method.commit == **commit).collect::<Vec<_>>())
    };
    commits.iter().rev().map(of).collect()
}

fn merge(runs: &[&Results]) -> Commit {
    let mut merged: Vec<Entry> = Vec::new();
    let mut sweep: Vec<SweepPoint> = Vec::new();
    let mut remarks = Vec::new();
    let mut repeated = Vec::new();
    for run in runs {
        for module in &run.modules {
            let new = Entry { name: &module.name, method: &run.method, module: module.clone() };
            let namesakes = || merged.iter().enumerate().filter(|(_, old)| old.name == new.name);
            if let Some((at, _)) = namesakes().find(|(_, old)| old.differs_in(&new).is_none()) {
                merged[at].absorb(new.module, &mut repeated);
                continue;
            }
            let mut name = module.name.clone();
            if let Some(fact) = namesakes().find_map(|(_, old)| old.differs_in(&new)) {
                name = format!("{name} ({})", namesakes().count() + 1);
                let namesake = new.name.to_owned();
                remarks.push(Remark::KeptApart { name: name.clone(), namesake, fact });
            }
            merged.push(Entry { module: Module { name, ..new.module }, ..new });
        }
        for point in &run.sweep {
            let place = (&point.table, point.entries, point.cache);
            sweep.retain(|old| (&old.table, old.entries, old.cache) != place);
            sweep.push(point.clone());
        }
    }
    if !repeated.is_empty() {
        remarks.push(Remark::Repeated(distinct(repeated)));
    }
    remarks.extend(distinct(admit_other_allocators(&mut merged)));
    let methods = runs.iter().map(|run| run.method.clone()).collect();
    let modules = merged.into_iter().map(|entry| entry.module).collect();
    Commit { methods, modules, sweep, remarks }
}

/// An outside subject brings whatever allocator it has. Its figures join the main tables all the
/// same, with a remark, or they would have nothing to stand beside.
fn admit_other_allocators(merged: &mut [Entry]) -> Vec<Remark> {
    let subjects = merged.iter().flat_map(|entry| &entry.module.subjects);
    if !subjects.flat_map(|subject| &subject.measurements).any(|m| m.allocator == SYSTEM) {
        return Vec::new();
    }
    let mut remarks = Vec::new();
    for subject in merged.iter_mut().flat_map(|entry| &mut entry.module.subjects) {
        if subject.origin == Origin::Outside
            && subject.under(SYSTEM).is_none()
            && let Some(measurement) = subject.measurements.first_mut()
        {
            let allocator = std::mem::replace(&mut measurement.allocator, SYSTEM.to_owned());
            remarks.push(Remark::OwnAllocator { subject: subject.name.clone(), allocator });
        }
    }
    remarks
}

struct Entry<'a> {
    /// The module's name in its run.
    name: &'a str,
    method: &'a Method,
    module: Module,
}

impl Entry<'_> {
    /// Why the two do not belong in one table. What one side does not know is no difference.
    fn differs_in(&self, other: &Self) -> Option<&'static str> {
        let content = |entry: &Self| entry.module.content_digest.clone().unwrap_or_default();
        let facts = [
            ("input file", &self.module.file_digest, &other.module.file_digest),
            ("content", &content(self), &content(other)),
            ("target", &self.method.target, &other.method.target),
            ("compiler", &self.method.compiler, &other.method.compiler),
            ("profile", &self.method.profile, &other.method.profile),
        ];
        let differs = |a: &str, b: &str| a != b && !a.is_empty() && !b.is_empty();
        facts.into_iter().find(|(_, a, b)| differs(a, b)).map(|fact| fact.0)
    }

    fn absorb(&mut self, new: Module, repeated: &mut Vec<String>) {
        let old = &mut self.module;
        if old.file_digest.is_empty() {
            old.file_digest = new.file_digest;
            old.input_format = new.input_format;
        }
        old.content_digest = old.content_digest.take().or(new.content_digest);
        old.failure = new.failure;
        old.control = new.control.or(old.control.take());
        for subject in new.subjects {
            match old.subjects.iter_mut().find(|old| old.name == subject.name) {
                Some(old) => absorb_subject(old, subject, repeated),
                None => old.subjects.push(subject),
            }
        }
    }
}

/// Newer figures replace older ones, but a failure replaces none.
fn absorb_subject(old: &mut SubjectResult, new: SubjectResult, repeated: &mut Vec<String>) {
    for measurement in new.measurements {
        match old.measurements.iter_mut().find(|old| old.allocator == measurement.allocator) {
            Some(replaced) => {
                *replaced = measurement;
                repeated.push(new.name.clone());
            }
            None => old.measurements.push(measurement),
        }
    }
    old.origin = new.origin;
    old.predicted_jemalloc_bytes = new.predicted_jemalloc_bytes.or(old.predicted_jemalloc_bytes);
    old.dhat = new.dhat.or(old.dhat.take());
    old.pipeline = new.pipeline.or(old.pipeline.take());
    old.failure = new.failure;
}
