//! What a result file holds once, and the measurements in memory each have.

use std::collections::BTreeMap;
use std::sync::Arc;

use irweigh_subject::{KindLayout, Measurement, Row};

use crate::model::{Module, Results, SubjectResult};

type Kinds = Vec<Arc<KindLayout>>;

/// By the subject's name.
pub(super) type SharedKinds = BTreeMap<String, Kinds>;

impl Results {
    /// Lets equal kinds share their memory. They are most of what a small module's results take.
    pub fn share_kinds(&mut self) {
        let mut known = BTreeMap::<String, Kinds>::new();
        let measurements = self.subjects_mut().flat_map(SubjectResult::all_measurements_mut);
        for kind in measurements.flat_map(|measurement| &mut measurement.kinds) {
            let namesakes = known.entry(kind.name.clone()).or_default();
            match namesakes.iter().find(|&namesake| namesake == kind) {
                Some(equal) => *kind = Arc::clone(equal),
                None => namesakes.push(Arc::clone(kind)),
            }
        }
    }
}

pub(super) fn abridge(results: &mut Results) -> SharedKinds {
    let mut by_subject = BTreeMap::<String, Vec<&mut Kinds>>::new();
    for subject in results.subjects_mut() {
        let lists = by_subject.entry(subject.name.clone()).or_default();
        lists.extend(subject.all_measurements_mut().map(|measurement| &mut measurement.kinds));
    }
    let shared = by_subject.into_iter();
    let shared =
        shared.filter_map(|(name, lists)| Some((name, take_usual_kinds(lists)?))).collect();
    for module in &mut results.modules {
        take_distributions(module);
        module.subjects.iter_mut().for_each(abridge_later_measurements);
    }
    shared
}

/// Undoes [`abridge`], in the reverse order.
pub(super) fn restore(results: &mut Results, shared: &SharedKinds) {
    for module in &mut results.modules {
        let distributions = std::mem::take(&mut module.distributions);
        for subject in &mut module.subjects {
            restore_later_measurements(subject);
            if subject.is_variant() && !distributions.is_empty() {
                for measurement in &mut subject.measurements {
                    measurement.distributions.clone_from(&distributions);
                }
            }
            let Some(usual) = shared.get(&subject.name) else { continue };
            for measurement in subject.all_measurements_mut() {
                let own = |kind: &Arc<KindLayout>| {
                    let differing = measurement.kinds.iter().find(|own| own.name == kind.name);
                    Arc::clone(differing.unwrap_or(kind))
                };
                measurement.kinds = usual.iter().map(own).collect();
            }
        }
    }
}

/// Takes the most frequent layout of each kind out of the lists, if all name the same kinds.
fn take_usual_kinds(mut lists: Vec<&mut Kinds>) -> Option<Kinds> {
    let first = lists.first().filter(|first| !first.is_empty())?;
    let has_same_names = |list: &&mut Kinds| {
        list.iter().map(|kind| &kind.name).eq(first.iter().map(|kind| &kind.name))
    };
    if !lists.iter().all(has_same_names) {
        return None;
    }
    let most_frequent = |at: usize| {
        let mut counts = BTreeMap::<&Arc<KindLayout>, usize>::new();
        lists.iter().for_each(|list| *counts.entry(&list[at]).or_default() += 1);
        counts.into_iter().max_by_key(|&(_, count)| count).map(|(kind, _)| Arc::clone(kind))
    };
    let usual: Kinds = (0..first.len()).filter_map(most_frequent).collect();
    for list in &mut lists {
        let mut usual = usual.iter();
        list.retain(|kind| usual.next() != Some(kind));
    }
    Some(usual)
}

fn take_distributions(module: &mut Module) {
    let variants = module.subjects.iter_mut().filter(|subject| subject.is_variant());
    let measurements = variants.flat_map(|variant| &mut variant.measurements);
    let lists: Vec<_> = measurements.map(|measurement| &mut measurement.distributions).collect();
    if lists.windows(2).all(|pair| pair[0] == pair[1]) {
        for list in lists {
            module.distributions = std::mem::take(list);
        }
    }
}

fn abridge_later_measurements(subject: &mut SubjectResult) {
    let [first, later @ ..] = &mut subject.measurements[..] else { return };
    let is_like_first = |measurement: &Measurement| {
        (&measurement.kinds, &measurement.distributions) == (&first.kinds, &first.distributions)
            && measurement.ledger == with_bytes_of(&measurement.ledger, &first.ledger)
    };
    subject.abridged = !later.is_empty() && later.iter().all(is_like_first);
    for measurement in later.iter_mut().filter(|_| subject.abridged) {
        measurement.kinds.clear();
        measurement.distributions.clear();
        measurement.ledger = measurement.ledger.iter().map(abridged).collect();
    }
}

fn abridged(row: &Row) -> Row {
    Row { name: row.name.clone(), count: row.count, bytes: row.bytes, ..Row::default() }
}

fn restore_later_measurements(subject: &mut SubjectResult) {
    let is_abridged = std::mem::take(&mut subject.abridged);
    let [first, later @ ..] = &mut subject.measurements[..] else { return };
    for measurement in later.iter_mut().filter(|_| is_abridged) {
        measurement.kinds.clone_from(&first.kinds);
        measurement.distributions.clone_from(&first.distributions);
        measurement.ledger = with_bytes_of(&measurement.ledger, &first.ledger);
    }
}

/// The first measurement's rows, as they are under the allocator of a later one.
fn with_bytes_of(later: &[Row], first: &[Row]) -> Vec<Row> {
    let first: BTreeMap<_, _> = first.iter().map(|row| (&row.name, row)).collect();
    let row = |later: &Row| {
        let Some(&namesake) = first.get(&later.name) else { return abridged(later) };
        let mut row = Row { count: later.count, bytes: later.bytes, ..namesake.clone() };
        row.split.rounding = row.bytes.saturating_sub(row.requested_bytes);
        row
    };
    later.iter().map(row).collect()
}
