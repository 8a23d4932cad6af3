//! Which old measurement is compared with which new one.

use irweigh_subject::Measurement;
use irweigh_subject::census::Census;

use super::matching::{Matched, Matching, WeighedModule};
use crate::{Module, Moment, Pipeline, SYSTEM, SubjectResult};

/// An old and a new measurement under one allocator.
#[derive(Debug)]
pub struct Pair<'a> {
    pub modules: [&'a Module; 2],
    pub subjects: [&'a SubjectResult; 2],
    pub old: &'a Measurement,
    pub new: &'a Measurement,
    pub moment: Moment,
    /// The pipelines that the measurements are of, unless they are of fresh loads.
    pub pipelines: Option<[&'a Pipeline; 2]>,
}

impl Pair<'_> {
    /// The same subjects after their passes and at their peaks, if both ran the same ones.
    fn of_pipelines(&self) -> Vec<Self> {
        let [Some(old), Some(new)] = self.subjects.map(|it| it.pipeline.as_ref()) else {
            return Vec::new();
        };
        let pipelines = Some([old, new]);
        let both = old.moments().zip(new.moments()).filter(|_| old.title() == new.title());
        both.map(|((moment, old), (_, new))| Self { old, new, moment, pipelines, ..*self })
            .collect()
    }

    /// Whether more values share the bytes of the same input. They then seem smaller than before
    /// without being so.
    pub fn has_gained_values(&self) -> bool {
        self.new.values > self.old.values && self.modules[1].was(self.modules[0])
    }

    pub fn censuses(&self) -> Option<[&Census; 2]> {
        Some([self.old.census.as_deref()?, self.new.census.as_deref()?])
    }

    pub fn module(&self) -> String {
        let name = arrow(&self.modules[0].name, &self.modules[1].name);
        match self.pipelines {
            Some([pipeline, _]) => pipeline.label(&name, self.moment),
            None => name,
        }
    }

    pub fn subject(&self) -> String {
        arrow(&self.subjects[0].name, &self.subjects[1].name)
    }

    pub fn title(&self) -> String {
        format!("{} on {}", self.subject(), self.module())
    }

    pub fn heap_change(&self) -> f64 {
        self.new.live_bytes as f64 - self.old.live_bytes as f64
    }

    /// Whether both peaks were counted in one way. One that was converted from version 1 lacks the
    /// second block of a `realloc`.
    pub fn have_like_peaks(&self) -> bool {
        self.old.converted == self.new.converted
    }

    /// Peaks that can be compared: as requested, unless both were counted in one way.
    pub fn peaks(&self) -> Option<[u64; 2]> {
        if self.have_like_peaks() {
            return Some([self.old.peak_bytes, self.new.peak_bytes]);
        }
        Some([self.old.peak_requested_bytes?, self.new.peak_requested_bytes?])
    }
}

/// `old → new`, or just one when they are the same.
pub fn arrow(old: &str, new: &str) -> String {
    if old == new { old.to_owned() } else { format!("{old} → {new}") }
}

impl WeighedModule for Module {
    fn name(&self) -> &str {
        &self.name
    }

    fn was(&self, old: &Self) -> bool {
        self.file_digest == old.file_digest && !self.file_digest.is_empty()
    }
}

/// What is to be compared.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// An old and a new subject to set side by side. Without them, subjects pair up by name.
    pub subjects: Option<[String; 2]>,
    /// The allocator to compare under. Without one, the system's where both sides have it.
    pub allocator: Option<String>,
}

#[derive(Debug, Default)]
pub struct Pairs<'a> {
    pub all: Vec<Pair<'a>>,
    /// For each side, the modules and subjects that have no partner.
    pub unpaired: [Vec<String>; 2],
}

impl<'a> Pairs<'a> {
    pub fn find(old: &'a [Module], new: &'a [Module], selection: &Selection) -> Self {
        let are_single = old.len() == 1 && new.len() == 1;
        let mut pairs = Self::default();
        for module in Matching::of_modules(old, new).by_rule(|_, _| are_single).finish() {
            match module.both() {
                Some(modules) => pairs.add_modules(modules, selection),
                None => pairs.note_unpaired(module.sides().map(|side| Some(&side?.name))),
            }
        }
        pairs
    }

    fn add_modules(&mut self, modules: [&'a Module; 2], selection: &Selection) {
        let Some(names) = &selection.subjects else {
            for subject in match_subjects(modules) {
                match subject.both() {
                    Some(subjects) => self.add_subjects(modules, subjects, selection),
                    None => self.note_unpaired(subject.sides().map(|side| Some(&side?.name))),
                }
            }
            return;
        };
        match [0, 1].map(|side| modules[side].subject(&names[side])) {
            [Some(old), Some(new)] => self.add_subjects(modules, [old, new], selection),
            found => {
                self.note_unpaired([0, 1].map(|side| found[side].map(|_| &modules[side].name)))
            }
        }
    }

    fn add_subjects(
        &mut self,
        modules: [&'a Module; 2],
        subjects: [&'a SubjectResult; 2],
        selection: &Selection,
    ) {
        let asked = selection.allocator.as_deref();
        if let Some([old, new]) = measurements(subjects, asked) {
            let loaded =
                Pair { modules, subjects, old, new, moment: Moment::Load, pipelines: None };
            let of_pipelines = loaded.of_pipelines();
            self.all.push(loaded);
            self.all.extend(of_pipelines);
            return;
        }
        for (subject, unpaired) in subjects.into_iter().zip(&mut self.unpaired) {
            let allocators = subject.measurements.iter().map(|measurement| &measurement.allocator);
            let allocators = allocators.filter(|&name| asked.is_none_or(|asked| asked == name));
            unpaired.extend(allocators.map(|name| format!("{} ({name})", subject.name)));
        }
    }

    fn note_unpaired(&mut self, names: [Option<&String>; 2]) {
        for (name, unpaired) in names.into_iter().zip(&mut self.unpaired) {
            unpaired.extend(name.cloned());
        }
    }
}

fn match_subjects(modules: [&Module; 2]) -> Vec<Matched<&SubjectResult>> {
    // Two runs with one LLVM each are a before and an after, whatever the builds are called.
    let has_one_llvm =
        |module: &&Module| module.subjects.iter().filter(|s| s.is_llvm()).count() == 1;
    let have_one_llvm = modules.iter().all(has_one_llvm);
    // So are two programs that took a snapshot.
    let is_census = |module: &&Module| match &module.subjects[..] {
        [only] => only.measurements.iter().any(|measurement| measurement.census.is_some()),
        _ => false,
    };
    let are_censuses = modules.iter().all(is_census);
    Matching::new(&modules[0].subjects, &modules[1].subjects)
        .by_key(|subject| &subject.name)
        .by_rule(|old, new| are_censuses || (have_one_llvm && old.is_llvm() && new.is_llvm()))
        .finish()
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
