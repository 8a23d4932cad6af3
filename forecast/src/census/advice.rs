//! The changes that would save the most.

use std::collections::BTreeSet;

use anyhow::Result;
use irweigh_subject::Measurement;
use serde::Serialize;

use super::Model;
use super::candidates::{self, Candidate, Rivals};
use super::graph::NodeId;
use super::names::without_generics;
use crate::change::{Action, Change};
use crate::cost::{Cost, NewSize};

/// A change is left out unless it saves one part in this many of the heap, and these bytes.
const SMALLEST_SHARE: u64 = 200;
const LEAST_BYTES: u64 = 1000;
/// What an allocation weighs in the choice among rivals, for its header and its time.
const BYTES_PER_ALLOCATION: i64 = 16;
/// The mildest change is advised that is worth this much of its best rival.
const GOOD_ENOUGH: f64 = 0.8;
const MOST_ITEMS: usize = 12;
/// Each candidate lays out again every type around it, which is quadratic in a type's width. So the
/// lightest are not priced once this many fields and variants have been laid out.
const MOST_FIELDS_LAID_OUT: usize = 1_000_000;

/// One item of the advice.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    /// What is advised.
    #[serde(flatten)]
    pub proposal: Proposal,
    /// `FILE:LINE` of the type to change.
    pub location: Option<String>,
    /// This item and all before it, priced as one change. Savings overlap, and so do not add up.
    pub with_earlier: Cost,
    /// A milder change of the same enum or field, and one that saves more, where there are such.
    pub alternatives: Vec<Proposal>,
}

/// A change, priced by itself.
#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    /// With the shortest name that is unique.
    #[serde(flatten)]
    pub change: Change,
    /// What it brings.
    #[serde(rename = "change")]
    pub cost: Cost,
    /// The enum or the field.
    pub name: String,
    /// For an enum, those that are boxed, the largest first.
    pub variants: Vec<String>,
    /// Of the enum's nodes, those that are boxed. Of a field's, those that are `Some`, that fit
    /// inline, or that repeat another.
    pub share: Option<f64>,
    /// Whether the field is a string.
    #[serde(skip)]
    pub is_text: bool,
    /// The type that is changed.
    pub size: Option<NewSize>,
    /// False if the model does not give today's layout of some type that this changes.
    pub is_modelled: bool,
}

/// The best first, by what they save under glibc. Empty without a census.
pub fn advise(subject: &Measurement) -> Result<Vec<Advice>> {
    let Some(census) = &subject.census else { return Ok(Vec::new()) };
    let model = Model::new(subject, census)?;
    let least = (subject.requested_bytes / SMALLEST_SHARE).max(LEAST_BYTES) as i64;

    let rivals = worth_pricing(&model, least);
    let mut choices: Vec<_> = rivals.iter().filter_map(|it| choose(&model, it, least)).collect();
    choices.sort_by_cached_key(|it| (it.proposal.cost.glibc_bytes, it.proposal.name.clone()));

    let mut advice: Vec<Advice> = Vec::new();
    let mut taken = Vec::new();
    for mut choice in choices {
        let before = advice.last().map_or(0, |last| last.with_earlier.glibc_bytes);
        let changes = [&taken[..], &[choice.proposal.change.clone()]].concat();
        let Ok(together) = model.predict(&changes) else { continue };
        if before.saturating_sub(together.change.glibc_bytes) < least {
            continue;
        }
        taken = changes;
        choice.with_earlier = together.change;
        for proposal in choice.alternatives.iter_mut().chain([&mut choice.proposal]) {
            proposal.shorten(&model);
        }
        advice.push(choice);
        if advice.len() == MOST_ITEMS {
            break;
        }
    }
    Ok(advice)
}

/// Leaves out the candidates that touch too little heap to save these bytes.
fn worth_pricing<'a>(model: &'a Model, least: i64) -> Vec<Rivals<'a>> {
    let mut all = Vec::new();
    let mut fields_laid_out = 0;
    for mut rivals in candidates::all(model) {
        rivals.candidates.retain(|candidate| {
            let Ok(scope) = model.scope(&change_of(rivals.name, candidate)) else { return false };
            let may_save = scope.heap_bytes(&model.graph) >= least as u64;
            fields_laid_out += if may_save { scope.width(&model.graph) } else { 0 };
            may_save
        });
        all.push(rivals);
        if fields_laid_out > MOST_FIELDS_LAID_OUT {
            break;
        }
    }
    all
}

fn change_of(name: &str, candidate: &Candidate) -> Change {
    candidate.action.to(&target(name, &candidate.variants))
}

fn choose(model: &Model, rivals: &Rivals, least: i64) -> Option<Advice> {
    let priced = rivals.candidates.iter().filter_map(|it| Proposal::new(model, rivals, it));
    let mut priced: Vec<_> =
        priced.filter(|it| it.cost.glibc_bytes <= -least && it.worth() > 0.0).collect();
    keep_best_capacity(&mut priced);
    let most = priced.iter().map(Proposal::worth).reduce(f64::max)?;
    let chosen = priced.iter().position(|it| it.worth() >= GOOD_ENOUGH * most)?;

    let best_of =
        |some: &[Proposal]| some.iter().min_by(|a, b| b.worth().total_cmp(&a.worth())).cloned();
    let proposal = priced[chosen].clone();
    let milder = best_of(&priced[..chosen]);
    let bolder =
        best_of(&priced[chosen + 1..]).filter(|it| it.worth() - proposal.worth() >= least as f64);
    Some(Advice {
        proposal,
        location: model.graph[rivals.nodes[0]].owner.and_then(|row| row.location.clone()),
        with_earlier: Cost::default(),
        alternatives: milder.into_iter().chain(bolder).collect(),
    })
}

/// One inline capacity is no milder than another.
fn keep_best_capacity(priced: &mut Vec<Proposal>) {
    let is_inline = |proposal: &Proposal| matches!(proposal.change.action, Action::Inline { .. });
    let inline = priced.iter().filter(|it| is_inline(it));
    let best = inline.min_by(|a, b| b.worth().total_cmp(&a.worth())).map(|it| it.change.action);
    priced.retain(|it| !is_inline(it) || Some(it.change.action) == best);
}

impl Proposal {
    /// `None` for a change that cannot be made, such as unboxing a type within itself.
    fn new(model: &Model, rivals: &Rivals, candidate: &Candidate) -> Option<Self> {
        let graph = &model.graph;
        let change = change_of(rivals.name, candidate);
        let prediction = model.predict(std::slice::from_ref(&change)).ok()?;
        let owner = graph[rivals.nodes[0]].owner.map(|row| without_generics(&row.name));
        let is_owner = |size: &&NewSize| Some(without_generics(&size.name)) == owner;
        let containers = graph.containers_in(rivals.nodes[0]);
        Some(Self {
            change,
            cost: prediction.change,
            name: rivals.name.to_owned(),
            variants: candidate.variants.clone(),
            share: share(model, rivals.nodes, candidate),
            is_text: containers.iter().any(|&id| graph[id].type_name == "alloc::string::String"),
            size: prediction.sizes.iter().find(is_owner).cloned(),
            is_modelled: prediction.sizes.iter().all(|size| size.is_modelled),
        })
    }

    fn worth(&self) -> f64 {
        -(self.cost.glibc_bytes as f64) - self.cost.allocations as f64 * BYTES_PER_ALLOCATION as f64
    }

    fn shorten(&mut self, model: &Model) {
        self.name = model.names.shortest(&model.graph, &self.name).to_owned();
        self.change.target = target(&self.name, &self.variants);
    }
}

fn target(name: &str, variants: &[String]) -> String {
    if variants.is_empty() { name.to_owned() } else { format!("{name}::{}", variants.join(",")) }
}

fn share(model: &Model, nodes: &[NodeId], candidate: &Candidate) -> Option<f64> {
    let graph = &model.graph;
    let count = |ids: &[NodeId]| ids.iter().map(|&id| graph[id].count as f64).sum::<f64>();
    let lists = || nodes.iter().flat_map(|&id| graph.containers_in(id)).collect::<Vec<_>>();
    let (part, whole) = match candidate.action {
        Action::Box if candidate.variants.is_empty() => {
            let filled: Vec<_> = nodes.iter().filter_map(|&id| graph.inside_option(id)).collect();
            (count(&filled), count(nodes))
        }
        Action::Box => {
            let mut boxed: Vec<_> =
                nodes.iter().flat_map(|&id| &graph[id].children).copied().collect();
            let names: BTreeSet<&str> = candidate.variants.iter().map(String::as_str).collect();
            boxed.retain(|&id| names.contains(graph[id].type_name));
            (count(&boxed), count(nodes))
        }
        Action::Inline { capacity } => {
            let holdings = lists().into_iter().flat_map(|id| &graph[id].holdings);
            let bars = holdings.flat_map(|holding| &holding.field.lengths);
            let fitting = bars.filter(|bar| bar.length <= capacity).map(|bar| bar.count as f64);
            (fitting.sum(), count(&lists()))
        }
        Action::Intern => {
            let duplicates = |id: NodeId| graph[id].total(|field| field.duplicates) as f64;
            (lists().into_iter().map(duplicates).sum(), count(&lists()))
        }
        _ => return None,
    };
    (whole > 0.0).then(|| part / whole)
}
