//! The questions that a default run answers, and which subjects it sets against which.

use crate::statistics::newest_llvm;
use crate::{Module, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Trait objects against tags and enums, with the table held fixed.
    Dispatch,
    /// Standard maps against a folding set and open addressing, with the layout held fixed.
    Uniquing,
    /// The smallest variant against LLVM.
    Smallest,
}

impl Topic {
    /// The workloads that answer it, the most telling first.
    pub fn workloads(self) -> &'static [&'static str] {
        match self {
            Self::Dispatch => &["successors", "walk"],
            Self::Uniquing => &["lookup"],
            Self::Smallest => &["load", "walk", "lookup"],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question<'a> {
    pub topic: Topic,
    /// What the others are measured against.
    pub against: &'a str,
    /// Never empty.
    pub subjects: Vec<&'a str>,
}

impl<'a> Question<'a> {
    /// Those that these subjects can answer. `heap` gives a subject's size, on any one scale.
    pub fn all(
        subjects: &[(&'a str, &'a Origin)],
        heap: impl Fn(&str) -> Option<f64>,
    ) -> Vec<Self> {
        let variants: Vec<Variant> = subjects.iter().filter_map(Variant::of).collect();
        let llvm = newest_llvm(subjects.iter().copied());
        let questions = [dispatch(&variants), uniquing(&variants), smallest(&variants, llvm, heap)];
        questions.into_iter().flatten().collect()
    }

    pub fn involves(&self, subject: &str) -> bool {
        self.against == subject || self.subjects.contains(&subject)
    }
}

impl Module {
    /// The questions that the subjects which held it can answer.
    pub fn questions(&self) -> Vec<Question<'_>> {
        let held = self.subjects.iter().filter(|subject| !subject.measurements.is_empty());
        let held: Vec<_> = held.map(|subject| (&*subject.name, &subject.origin)).collect();
        Question::all(&held, |name| {
            Some(self.subject(name)?.measurements.first()?.live_bytes as f64)
        })
    }
}

struct Variant<'a> {
    name: &'a str,
    layout: &'a str,
    table: &'a str,
}

impl<'a> Variant<'a> {
    fn of(&(name, origin): &(&'a str, &'a Origin)) -> Option<Self> {
        let Origin::Variant { layout, table } = origin else { return None };
        Some(Self { name, layout, table })
    }
}

fn dispatch<'a>(variants: &[Variant<'a>]) -> Option<Question<'a>> {
    let tagged = variants.iter().filter(|variant| variant.layout == "tagged");
    with_most_rivals(Topic::Dispatch, tagged, variants, |tagged, rival| {
        rival.table == tagged.table && matches!(rival.layout, "dyn" | "enum")
    })
}

fn uniquing<'a>(variants: &[Variant<'a>]) -> Option<Question<'a>> {
    let folding = variants.iter().filter(|variant| variant.table == "folding");
    with_most_rivals(Topic::Uniquing, folding, variants, |folding, rival| {
        rival.layout == folding.layout && rival.table != folding.table
    })
}

/// Of several candidates with as many rivals, the last is chosen.
fn with_most_rivals<'a: 'v, 'v>(
    topic: Topic,
    candidates: impl Iterator<Item = &'v Variant<'a>>,
    variants: &[Variant<'a>],
    is_rival: fn(&Variant, &Variant) -> bool,
) -> Option<Question<'a>> {
    let question = |candidate: &Variant<'a>| {
        let rivals = variants.iter().filter(|rival| is_rival(candidate, rival));
        Question { topic, against: candidate.name, subjects: rivals.map(|it| it.name).collect() }
    };
    let questions = candidates.map(question).filter(|question| !question.subjects.is_empty());
    questions.max_by_key(|question| question.subjects.len())
}

/// Without LLVM, it is set against the first variant.
fn smallest<'a>(
    variants: &[Variant<'a>],
    llvm: Option<&'a str>,
    heap: impl Fn(&str) -> Option<f64>,
) -> Option<Question<'a>> {
    let against = llvm.or(variants.first().map(|first| first.name))?;
    let heaps = variants.iter().filter_map(|variant| Some((variant.name, heap(variant.name)?)));
    let (smallest, _) = heaps.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let question = Question { topic: Topic::Smallest, against, subjects: vec![smallest] };
    (smallest != against).then_some(question)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each question as `subjects / against`. A later subject is smaller.
    fn asked_of(names: &[&str]) -> Vec<String> {
        let origin = |name: &&str| match name.split_once('-').unwrap() {
            ("llvm", version) => Origin::Llvm { version: version.into() },
            (layout, table) => Origin::Variant { layout: layout.into(), table: table.into() },
        };
        let origins: Vec<_> = names.iter().map(origin).collect();
        let subjects: Vec<_> = names.iter().copied().zip(&origins).collect();
        let heap = |name: &str| names.iter().rev().position(|it| *it == name).map(|at| at as f64);
        let line = |it: &Question| format!("{} / {}", it.subjects.join(" "), it.against);
        Question::all(&subjects, heap).iter().map(line).collect()
    }

    #[test]
    fn each_question_varies_one_thing() {
        let variants = ["dyn-btree", "dyn-folding", "tagged-btree", "tagged-folding"];
        let more = ["tagged-dense", "enum-folding", "packed-dense", "llvm-19", "llvm-22"];
        assert_eq!(
            asked_of(&[&variants[..], &more].concat()),
            [
                "dyn-folding enum-folding / tagged-folding",
                "tagged-btree tagged-dense / tagged-folding",
                "packed-dense / llvm-22"
            ]
        );
    }

    #[test]
    fn a_question_without_its_subjects_is_not_asked() {
        assert_eq!(asked_of(&["dyn-btree", "tagged-dense"]), ["tagged-dense / dyn-btree"]);
        assert!(asked_of(&["tagged-dense", "dyn-btree"][..1]).is_empty());
        assert!(asked_of(&["llvm-19", "llvm-22"]).is_empty());
    }
}
