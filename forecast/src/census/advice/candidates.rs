//! The changes that are worth pricing.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::from_values;
use crate::census::containers::{Container, List};
use crate::census::graph::{Form, Graph, NodeId, Role};
use crate::census::layout::{self, Repr, WORD};
use crate::census::{Model, edits};
use crate::change::{Action, Change};

/// Each set of variants has those of the one before. Real enums need far fewer.
const MOST_SIZES_OF_VARIANTS: usize = 24;
/// Beyond this, a small vector is no longer small.
const MOST_INLINE_BYTES: u64 = 256;
const MOST_INLINE_CAPACITIES: usize = 16;
/// Interning is tried where at least one in this many strings repeats another.
const RAREST_DUPLICATES: u64 = 4;

/// Changes of one type or one field, of which only one would be made. The mildest comes first.
pub(super) struct Rivals<'a> {
    /// The full name, without generic arguments.
    pub(super) name: &'a str,
    pub(super) nodes: &'a [NodeId],
    pub(super) candidates: Vec<Candidate>,
}

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) action: Action,
    /// The variants or fields that it changes, each as it follows the name: `::Call` or `.line`.
    pub(super) parts: Vec<String>,
}

impl Candidate {
    pub(super) fn whole(action: Action) -> Self {
        Self { action, parts: Vec::new() }
    }

    /// Parts with the same holder are listed by their own names, as in `Op::Call,Phi`.
    pub(super) fn change(&self, name: &str) -> Change {
        let Some((first, others)) = self.parts.split_first() else { return self.action.to(name) };
        let holder = first.rfind([':', '.']).map_or("", |end| &first[..=end]);
        let mut target = format!("{name}{first}");
        for part in others {
            match part.strip_prefix(holder).filter(|own| !own.contains([':', '.'])) {
                Some(own) => target += &format!(",{own}"),
                None => target += &format!(",{name}{part}"),
            }
        }
        self.action.to(&target)
    }
}

/// For each type and each field, the heaviest first. Of a generic type, the heaviest instance
/// suggests them.
pub(super) fn all<'a>(model: &'a Model) -> Vec<Rivals<'a>> {
    let graph = &model.graph;
    let mut all = Vec::new();
    for (name, nodes) in model.names.all() {
        let Some(&id) = nodes.iter().max_by_key(|&&id| bytes(graph, id)) else { continue };
        let mut add = |mut candidates: Vec<Candidate>| {
            candidates.retain(|candidate| candidate.action.suits(graph[id].language()));
            all.extend((!candidates.is_empty()).then_some(Rivals { name, nodes, candidates }));
        };
        match graph[id].role {
            Role::Type => {
                let mut candidates = match graph[id].form {
                    Form::Enum(fit) => sets_of_variants(graph, id, fit.repr),
                    Form::Class(_, fit) if fit.is_exact => vec![Candidate::whole(Action::Reorder)],
                    _ => from_values::sets_of_rare_fields(graph, id),
                };
                candidates.extend(from_values::hash_consing(graph, nodes));
                add(candidates);
                add(from_values::narrowings(model, name, id));
            }
            Role::Field => {
                add(of_field(graph, id).into_iter().map(Candidate::whole).collect());
                if name.ends_with("[]") {
                    add(from_values::narrowings(model, name, id));
                }
            }
            Role::Variant | Role::Inner => {}
        }
    }
    all.sort_by_cached_key(|rivals| Reverse(rivals.nodes.iter().map(|&id| bytes(graph, id)).max()));
    all
}

/// What the instances take, with the blocks of their own containers.
fn bytes(graph: &Graph, id: NodeId) -> u64 {
    let inline = graph[id].count.saturating_mul(graph[id].today.size);
    let blocks = graph.containers_in(id).into_iter().map(|id| graph[id].total(|field| field.bytes));
    blocks.fold(inline, u64::saturating_add)
}

/// An enum shrinks only when all its largest variants do. So each set has those from some size up.
fn sets_of_variants(graph: &Graph, id: NodeId, repr: Repr) -> Vec<Candidate> {
    let payload = |variant| layout::of_struct(&graph.layouts_in(variant), Repr::default()).layout;
    let size = |variant| layout::size_with_tag(&graph.layouts_in(variant), repr);
    let large = graph[id].children.iter().filter(|&&variant| payload(variant).size > WORD);
    let mut variants: Vec<_> = large.map(|&variant| (size(variant), &graph[variant])).collect();
    variants.sort_by_key(|&(size, variant)| (Reverse(size), variant.count));

    let mut sets = Vec::new();
    let mut end = 0;
    for alike in variants.chunk_by(|a, b| a.0 == b.0).take(MOST_SIZES_OF_VARIANTS) {
        end += alike.len();
        // The commonest may stay, and keep the tag in a niche.
        for set in [&variants[..end - 1], &variants[..end]] {
            let parts = set.iter().map(|(_, variant)| format!("::{}", variant.type_name)).collect();
            sets.push(Candidate { action: Action::Box, parts });
        }
    }
    sets.retain(|set| !set.parts.is_empty());
    sets.dedup_by(|a, b| a.parts == b.parts);
    sets
}

fn of_field(graph: &Graph, id: NodeId) -> Vec<Action> {
    let mut actions = Vec::new();
    let containers = graph.containers_in(id);
    // A tuple's parts have names of their own.
    if containers.iter().all(|&container| graph[container].place == graph[id].place) {
        match containers[..] {
            _ if edits::has_map(graph, id) => actions.push(Action::ShrinkToFit),
            [container] => actions = of_container(graph, container),
            _ => {}
        }
    }
    if graph.inside_option(id).is_some_and(|inside| graph[inside].today.size > WORD) {
        actions.push(Action::Box);
    }
    actions.extend(from_values::suits_side_table(graph, id).then_some(Action::SideTable));
    actions
}

fn of_container(graph: &Graph, id: NodeId) -> Vec<Action> {
    let node = &graph[id];
    // A lone value's block would only move to where its holder is, such as the stack.
    let is_common = node.count > 1;
    let list = match node.container() {
        Some(Container::Box) if is_common => return vec![Action::Unbox],
        Some(Container::List(list)) => list,
        _ => return Vec::new(),
    };
    let mut actions = Vec::new();
    if node.total(|field| field.spare_bytes) > 0 {
        actions.push(Action::ShrinkToFit);
    }
    let is_text = edits::is_text(graph, id);
    actions.extend((list != List::BoxedSlice).then_some(Action::BoxedSlice));
    actions.extend((list != List::Thin && !is_text).then_some(Action::Thin));
    if is_common {
        actions.extend(inline_capacities(graph, id).map(|capacity| Action::Inline { capacity }));
    }
    let duplicates = node.total(|field| field.duplicates);
    if is_text && duplicates > 0 && duplicates >= node.count / RAREST_DUPLICATES {
        actions.push(Action::Intern);
    }
    actions
}

/// Only a length that occurs can be the best.
fn inline_capacities(graph: &Graph, id: NodeId) -> impl Iterator<Item = u64> {
    let each = graph.layouts_in(id).first().map_or(0, |element| element.size);
    let bars = graph[id].holdings.iter().flat_map(|holding| &holding.field.lengths);
    let filled = |length: u64| {
        // Room comes in whole words.
        let room = length.max(1).checked_mul(each)?.checked_next_multiple_of(WORD)?;
        room.checked_div(each)
    };
    let capacities: BTreeSet<u64> = bars.filter_map(|bar| filled(bar.length)).collect();
    let is_small = move |capacity: &u64| *capacity == 1 || capacity * each <= MOST_INLINE_BYTES;
    capacities.into_iter().take_while(is_small).take(MOST_INLINE_CAPACITIES)
}
