//! The changes that would save the most resident memory, under the program's own allocator.

mod candidates;
mod from_values;
mod proposal;

use anyhow::Result;
use candidates::Rivals;
pub use from_values::Headroom;
use irweigh_subject::Measurement;
pub use proposal::Proposal;
use serde::Serialize;

use super::Model;
use crate::change::{Action, Change};
use crate::cost::Cost;

/// A change is left out unless it saves one part in this many of the heap, and these bytes.
const SMALLEST_SHARE: u64 = 200;
const LEAST_BYTES: u64 = 1000;
/// The mildest change is advised that is worth this much of its best rival.
const GOOD_ENOUGH: f64 = 0.8;
/// A redesign is left out if one local change saves this much of it, and all together enough.
const NEAR_REDESIGN: f64 = 2.0 / 3.0;
const MOST_ITEMS: usize = 12;
/// The types of one tree share the same subtrees, so further items would say the same again.
const MOST_HASH_CONSED: usize = 2;
/// The items that those above them make needless are many, and each is priced with all of those.
const MOST_TRIED: usize = 100;
/// Each candidate lays out again every type around it, which is quadratic in a type's width. So the
/// lightest are not priced once this many fields and variants have been laid out.
const MOST_FIELDS_LAID_OUT: usize = 1_000_000;
/// A longer list of integers to narrow is not searched for those that save nothing.
const MOST_PRUNED_FIELDS: usize = 24;

/// One item of the advice.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Advice {
    /// What is advised.
    #[serde(flatten)]
    pub proposal: Proposal,
    /// `FILE:LINE` of the type to change.
    pub location: Option<String>,
    /// This item and all before it, priced as one change. Savings overlap, and so do not add up.
    pub with_earlier: Cost,
    /// A milder change of the same type or field, and one that saves more, where there are such.
    pub alternatives: Vec<Proposal>,
}

/// Changes that are made together, and their price.
#[derive(Default)]
struct Taken {
    changes: Vec<Change>,
    cost: Cost,
}

impl Taken {
    /// `None` if the new change contradicts one of these.
    fn with(&self, model: &Model, change: &Change) -> Option<Self> {
        let changes = [&self.changes[..], std::slice::from_ref(change)].concat();
        Some(Self { cost: model.predict(&changes).ok()?.change, changes })
    }

    fn saving_since(&self, before: &Self) -> i64 {
        before.cost.resident_bytes.saturating_sub(self.cost.resident_bytes)
    }
}

/// The best first, by the resident bytes that they save at worst. Empty without a census.
pub fn advise(subject: &Measurement) -> Result<Vec<Advice>> {
    let Some(census) = &subject.census else { return Ok(Vec::new()) };
    let model = &Model::new(subject, census)?;
    let least = (subject.requested_bytes / SMALLEST_SHARE).max(LEAST_BYTES) as i64;

    let rivals = worth_pricing(model, least);
    let mut choices: Vec<_> = rivals.iter().flat_map(|it| choose(model, it, least)).collect();
    choices.sort_by_cached_key(Advice::rank);
    let (mut redesigns, local): (Vec<_>, Vec<_>) =
        choices.into_iter().partition(|it| it.proposal.change.action.is_redesign());

    // A redesign is a large step. It makes no local change needless, but they may make it so.
    let (local, all_local) = in_turn(model, local, |_| least);
    let best_local = local.first().map_or(0.0, |it| -it.proposal.cost.resident_bytes as f64);
    redesigns.truncate(MOST_TRIED);
    redesigns.retain(|Advice { proposal, .. }| {
        let alone = -proposal.cost.resident_bytes as f64;
        let on_top = all_local.with(model, &proposal.change).map(|it| it.saving_since(&all_local));
        best_local < NEAR_REDESIGN * alone
            || on_top.is_none_or(|on_top| on_top as f64 >= (1.0 - GOOD_ENOUGH) * alone)
    });

    let mut merged = [local, redesigns].concat();
    merged.sort_by_cached_key(Advice::rank);
    let (mut advice, _) =
        in_turn(model, merged, |action| if action.is_redesign() { least } else { 0 });
    for item in &mut advice {
        item.alternatives.iter_mut().chain([&mut item.proposal]).for_each(|it| it.shorten(model));
    }
    Ok(advice)
}

impl Advice {
    fn rank(&self) -> (i64, String) {
        (self.proposal.at_worst().resident_bytes, self.proposal.name.clone())
    }
}

/// Takes each item that still saves the least that its action must, after those before it.
fn in_turn(
    model: &Model,
    choices: Vec<Advice>,
    least: impl Fn(Action) -> i64,
) -> (Vec<Advice>, Taken) {
    let mut advice = Vec::new();
    let mut taken = Taken::default();
    for choice in choices.into_iter().take(MOST_TRIED) {
        let change = &choice.proposal.change;
        let alike = taken.changes.iter().filter(|it| it.action == change.action).count();
        if change.action == Action::HashCons && alike == MOST_HASH_CONSED {
            continue;
        }
        let together = taken.with(model, change);
        if let Some(together) =
            together.filter(|it| it.saving_since(&taken) >= least(change.action))
        {
            taken = together;
            advice.push(Advice { with_earlier: taken.cost, ..choice });
        }
        if advice.len() == MOST_ITEMS {
            break;
        }
    }
    (advice, taken)
}

/// Leaves out the candidates that touch too little heap to save these bytes.
fn worth_pricing<'a>(model: &'a Model, least: i64) -> Vec<Rivals<'a>> {
    let graph = &model.graph;
    let mut all = Vec::new();
    let mut fields_laid_out = 0;
    for mut rivals in candidates::all(model) {
        let rows = rivals.nodes.iter().filter_map(|&id| graph[id].row);
        let owned = rows.map(|row| row.owned_bytes).fold(0, u64::saturating_add);
        rivals.candidates.retain(|candidate| {
            let Ok(scope) = model.scope(&candidate.change(rivals.name)) else { return false };
            let freed = if candidate.action == Action::HashCons { owned } else { 0 };
            let may_save = scope.heap_bytes(graph).saturating_add(freed) >= least as u64;
            fields_laid_out += if may_save { scope.width(graph) } else { 0 };
            may_save
        });
        all.push(rivals);
        if fields_laid_out > MOST_FIELDS_LAID_OUT {
            break;
        }
    }
    all
}

/// The best of some rivals. If that is a redesign, also the best of the local changes.
fn choose(model: &Model, rivals: &Rivals, least: i64) -> Vec<Advice> {
    let priced = rivals.candidates.iter().filter_map(|it| Proposal::new(model, rivals, it));
    let mut priced: Vec<_> = priced.filter(|it| it.saves(model, least)).collect();
    keep_best(&mut priced, |action| matches!(action, Action::Inline { .. }));
    keep_best(&mut priced, |action| action == Action::BoxRare);

    let mut chosen = Vec::from_iter(mildest_good(model, rivals, &priced, least));
    if let Some(redesign) = chosen.first_mut().filter(|it| it.proposal.change.action.is_redesign())
    {
        redesign.alternatives.retain(|it| it.change.action.is_redesign());
        priced.retain(|it| !it.change.action.is_redesign());
        chosen.extend(mildest_good(model, rivals, &priced, least));
    }
    chosen
}

fn mildest_good(model: &Model, rivals: &Rivals, priced: &[Proposal], least: i64) -> Option<Advice> {
    let most = priced.iter().map(Proposal::worth).reduce(f64::max)?;
    // A narrower integer risks an overflow, so the widest that saves anything is good enough.
    let is_good = |it: &Proposal| it.headroom.is_some() || it.worth() >= GOOD_ENOUGH * most;
    let chosen = priced.iter().position(is_good)?;

    let proposal = without_idle_fields(model, rivals, priced[chosen].clone());
    let milder = best_of(priced[..chosen].iter());
    let bolder = best_of(priced[chosen + 1..].iter());
    let bolder = bolder.filter(|it| it.worth() - proposal.worth() >= least as f64);
    let alternatives = milder.into_iter().chain(bolder);
    Some(Advice {
        proposal,
        location: model.graph[rivals.nodes[0]].owner.and_then(|row| row.location.clone()),
        with_earlier: Cost::default(),
        alternatives: alternatives
            .map(|it| without_idle_fields(model, rivals, it.clone()))
            .collect(),
    })
}

/// The first of those that are worth the most.
fn best_of<'a>(proposals: impl Iterator<Item = &'a Proposal>) -> Option<&'a Proposal> {
    proposals.min_by(|a, b| b.worth().total_cmp(&a.worth()))
}

/// Of the changes of one sort, none is milder than another.
fn keep_best(priced: &mut Vec<Proposal>, is_of_sort: fn(Action) -> bool) {
    let of_sort = priced.iter().filter(|it| is_of_sort(it.change.action));
    let best = best_of(of_sort).map(|best| best.change.clone());
    priced.retain(|it| !is_of_sort(it.change.action) || Some(&it.change) == best.as_ref());
}

/// Leaves out each integer whose narrowing would only make padding.
fn without_idle_fields(model: &Model, rivals: &Rivals, mut proposal: Proposal) -> Proposal {
    let count = proposal.candidate.parts.len();
    if proposal.headroom.is_none() || count > MOST_PRUNED_FIELDS {
        return proposal;
    }
    for index in (0..count).rev() {
        let mut fewer = proposal.candidate.clone();
        fewer.parts.remove(index);
        let fewer =
            (!fewer.parts.is_empty()).then(|| Proposal::new(model, rivals, &fewer)).flatten();
        proposal = fewer.filter(|fewer| fewer.worth() >= proposal.worth()).unwrap_or(proposal);
    }
    proposal
}
