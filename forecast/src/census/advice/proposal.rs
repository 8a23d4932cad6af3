//! One change that could be advised, with its price and the facts that speak for it.

use serde::Serialize;

use super::candidates::{Candidate, Rivals};
use super::from_values::Headroom;
use crate::census::graph::{Form, NodeId, Role};
use crate::census::names::without_generics;
use crate::census::{Model, peak_bytes};
use crate::change::{Action, Change};
use crate::cost::{Cost, NewSize, Range, judge};

/// What an allocation weighs in the choice among rivals, for its time.
const BYTES_PER_ALLOCATION: f64 = 16.0;

/// A change, priced by itself.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Proposal {
    /// With the shortest name that is unique.
    #[serde(flatten)]
    pub change: Change,
    /// What it brings.
    #[serde(rename = "change")]
    pub cost: Cost,
    /// The ends of that, where the facts do not decide.
    pub range: Option<Range>,
    /// The resident bytes that it saves at worst, as a share of the heap's peak, if that is known.
    pub share_of_peak: Option<f64>,
    /// The type or the field.
    pub name: String,
    /// For an enum, those that are boxed, the largest first.
    pub variants: Vec<String>,
    /// For a type, those that are narrowed or moved, or all in their new order.
    pub fields: Vec<String>,
    /// Of the enum's nodes, those that are boxed. Of a field's, those that are `Some`, that fit
    /// inline, that repeat another, or that differ from the commonest value.
    pub share: Option<f64>,
    /// For integers that are narrowed.
    #[serde(flatten)]
    pub headroom: Option<Headroom>,
    /// Whether the field is a string.
    #[serde(skip)]
    pub is_text: bool,
    /// The type that is changed.
    pub size: Option<NewSize>,
    /// False if the model does not give today's layout of some type that this changes.
    pub is_modelled: bool,
    /// As in a prediction.
    pub caveats: Vec<String>,
    #[serde(skip)]
    pub(super) candidate: Candidate,
}

impl Proposal {
    /// `None` for a change that cannot be made, such as unboxing a type within itself.
    pub(super) fn new(model: &Model, rivals: &Rivals, candidate: &Candidate) -> Option<Self> {
        let graph = &model.graph;
        let change = candidate.change(rivals.name);
        let prediction = model.predict(std::slice::from_ref(&change)).ok()?;
        let owner = graph[rivals.nodes[0]].owner.map(|row| without_generics(&row.name));
        let is_owner = |size: &&NewSize| Some(without_generics(&size.name)) == owner;
        let containers = graph.containers_in(rivals.nodes[0]);
        let parts = candidate
            .parts
            .iter()
            .flat_map(|part| model.names.get(&format!("{}{part}", rivals.name)));
        let parts: Vec<NodeId> = parts.copied().collect();
        let names =
            candidate.parts.iter().map(|part| part.trim_start_matches([':', '.']).to_owned());
        let names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
        let names = new_order(model, rivals.nodes, candidate.action).unwrap_or(names);
        let is_of_variants = candidate.action == Action::Box;
        let saving = -prediction.at_worst().resident_bytes as f64;
        Some(Self {
            cost: prediction.change,
            range: prediction.range,
            share_of_peak: peak_bytes(model.subject).map(|peak| saving / peak as f64),
            name: rivals.name.to_owned(),
            variants: if is_of_variants { names.clone() } else { Vec::new() },
            fields: if is_of_variants { Vec::new() } else { names },
            share: share(model, rivals.nodes, &parts, candidate.action),
            headroom: match candidate.action {
                Action::Resize { bytes } => Headroom::new(graph, &parts, bytes),
                _ => None,
            },
            is_text: containers.iter().any(|&id| graph[id].type_name == "alloc::string::String"),
            size: prediction.sizes.iter().find(is_owner).cloned(),
            is_modelled: prediction.sizes.iter().all(|size| size.is_modelled),
            caveats: prediction.caveats,
            candidate: candidate.clone(),
            change,
        })
    }

    /// Each figure at the end of its range that saves the least.
    pub fn at_worst(&self) -> Cost {
        self.range.map_or(self.cost, |range| range.most)
    }

    /// Whether it surely saves so many resident bytes, and takes no more from its allocator.
    pub(super) fn saves(&self, model: &Model, bytes: i64) -> bool {
        let worst = self.at_worst();
        worst.resident_bytes <= -bytes
            && worst.under(judge(model.subject)) <= 0
            && self.worth() > 0.0
    }

    pub(super) fn worth(&self) -> f64 {
        let worst = self.at_worst();
        -(worst.resident_bytes as f64) - worst.allocations as f64 * BYTES_PER_ALLOCATION
    }

    pub(super) fn shorten(&mut self, model: &Model) {
        let short = model.names.shortest(&model.graph, &self.name);
        let is_same = |target: &String| {
            let full = format!("{}{}", self.name, &target[short.len()..]);
            let roles = [Role::Type, Role::Variant, Role::Field];
            model
                .names
                .find(&model.graph, target, &roles)
                .is_ok_and(|ids| ids == model.names.get(&full))
        };
        let change = self.candidate.change(short);
        if change.targets().iter().all(is_same) {
            self.change = change;
            self.name = short.to_owned();
        }
    }
}

fn share(model: &Model, nodes: &[NodeId], parts: &[NodeId], action: Action) -> Option<f64> {
    let graph = &model.graph;
    let sum = |ids: &[NodeId], figure: &dyn Fn(NodeId) -> u64| {
        ids.iter().map(|&id| figure(id) as f64).sum::<f64>()
    };
    let count = |ids: &[NodeId]| sum(ids, &|id| graph[id].count);
    let lists: Vec<_> = nodes.iter().flat_map(|&id| graph.containers_in(id)).collect();
    let (part, whole) = match action {
        Action::Box if parts.is_empty() => {
            let filled: Vec<_> = nodes.iter().filter_map(|&id| graph.inside_option(id)).collect();
            (count(&filled), count(nodes))
        }
        Action::Box => (count(parts), count(nodes)),
        Action::Inline { capacity } => {
            let holdings = lists.iter().flat_map(|&id| &graph[id].holdings);
            let bars = holdings.flat_map(|holding| &holding.field.lengths);
            let fitting = bars.filter(|bar| bar.length <= capacity).map(|bar| bar.count as f64);
            (fitting.sum(), count(&lists))
        }
        Action::Intern => {
            (sum(&lists, &|id| graph[id].total(|field| field.duplicates)), count(&lists))
        }
        Action::HashCons => {
            let duplicates = |id: NodeId| graph[id].row.and_then(|row| row.duplicates).unwrap_or(0);
            (sum(nodes, &duplicates), count(nodes))
        }
        Action::SideTable => (sum(nodes, &|id| graph[id].unusual()), count(nodes)),
        Action::BoxRare => {
            let with_box = |id: NodeId| {
                let mut fields = graph[id].children.clone();
                fields.retain(|field| parts.contains(field));
                graph.unusual_in_any(id, &fields)[0]
            };
            (sum(nodes, &with_box), count(nodes))
        }
        _ => return None,
    };
    (whole > 0.0).then(|| part / whole)
}

/// For a class that is reordered, the names of its members.
fn new_order(model: &Model, instances: &[NodeId], action: Action) -> Option<Vec<String>> {
    let graph = &model.graph;
    let node = &graph[*instances.iter().max_by_key(|&&id| graph[id].count)?];
    let (Form::Class(class, _), Action::Reorder) = (node.form, action) else { return None };
    let order = class.best_order(&graph.parts_of(&node.children));
    let fields = order.into_iter().filter_map(|index| graph[node.children[index]].field);
    let members = fields.filter(|field| !field.is_base && field.name != "vtable");
    Some(members.map(|field| field.name.clone()).collect())
}
