//! All that differs between the baseline and this build, each with its judgement.

use super::baseline::{Baseline, Figures, Guarded, Input};
use super::gates::{Limit, Tolerance};
use super::judgement::Judgement;
use super::kinds::{self, KindGroup};
use super::limits::{self, Breach};
use super::modules::FiguresDiff;
use crate::diff::{Matched, Matching};

#[derive(Debug)]
pub struct Finding<'a> {
    pub judgement: Judgement,
    /// None for a limit on all subjects that applies to none.
    pub subject: Option<&'a str>,
    pub topic: Topic<'a>,
}

#[derive(Debug)]
pub enum Topic<'a> {
    /// The subject, or one of its modules, is on one side only.
    Unmatched {
        module: Option<&'a str>,
        is_new: bool,
    },
    Renamed([&'a Figures; 2]),
    Figures(FiguresDiff<'a>),
    /// The crates that were edited, added or removed, which every commit does.
    Crates(Vec<Matched<&'a Figures>>),
    Kinds(KindGroup<'a>),
    Limit(Breach<'a>),
}

pub fn compare<'a>(
    old: &'a Baseline,
    new: &'a Baseline,
    tolerance: &Tolerance,
) -> Vec<Finding<'a>> {
    let mut findings = Vec::new();
    for subject in Matching::new(&old.subjects, &new.subjects).by_key(|(name, _)| name).finish() {
        let topics = match subject {
            Matched::Both([(_, old), (_, new)]) => compare_subject([old, new], tolerance),
            Matched::Gone(_) => vec![Topic::Unmatched { module: None, is_new: false }],
            Matched::Added(_) => vec![Topic::Unmatched { module: None, is_new: true }],
        };
        let (name, _) = subject.latest();
        findings.extend(topics.into_iter().map(|topic| Finding::new(Some(name), topic)));
    }
    findings
}

pub fn check_limit<'a>(limit: &'a Limit, now: &'a Baseline) -> Vec<Finding<'a>> {
    let breaches = limits::check(limit, now).into_iter();
    breaches.map(|breach| Finding::new(breach.subject, Topic::Limit(breach))).collect()
}

impl<'a> Finding<'a> {
    fn new(subject: Option<&'a str>, topic: Topic<'a>) -> Self {
        let judgement = match &topic {
            Topic::Unmatched { .. } => Judgement::Unmatched,
            Topic::Renamed(_) | Topic::Crates(_) => Judgement::Note,
            Topic::Figures(diff) => diff.judgement,
            Topic::Kinds(group) => group.judgement,
            Topic::Limit(_) => Judgement::OverLimit,
        };
        Self { judgement, subject, topic }
    }
}

fn compare_subject<'a>([old, new]: [&'a Guarded; 2], tolerance: &Tolerance) -> Vec<Topic<'a>> {
    let modules = Matching::of_modules(old.modules.values(), new.modules.values()).finish();
    let mut topics: Vec<Topic> =
        kinds::compare([old, new], &modules).into_iter().map(Topic::Kinds).collect();

    let is_crate = |figures: &Figures| figures.input == Input::Crate;
    let has_crates = new.modules.values().any(is_crate);
    let mut changed_crates = Vec::new();
    for module in modules {
        if let Matched::Both([old, new]) = module
            && old.name != new.name
            && !new.is_respelling_of(old)
        {
            topics.push(Topic::Renamed([old, new]));
        }
        let unmatched = |is_new| Topic::Unmatched { module: Some(&module.latest().name), is_new };
        match module {
            Matched::Both([old, new]) if is_crate(new) && new.has_other_input_than(old) => {
                changed_crates.push(module);
            }
            Matched::Gone(_) if has_crates => changed_crates.push(module),
            Matched::Added(new) if is_crate(new) => changed_crates.push(module),
            Matched::Both(both) => {
                topics.extend(FiguresDiff::new(both, tolerance).map(Topic::Figures))
            }
            Matched::Gone(_) => topics.push(unmatched(false)),
            Matched::Added(_) => topics.push(unmatched(true)),
        }
    }
    if !changed_crates.is_empty() {
        topics.push(Topic::Crates(changed_crates));
    }
    topics
}
