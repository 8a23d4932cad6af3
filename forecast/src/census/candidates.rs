//! The changes that are worth pricing.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Model;
use super::containers::{Container, List};
use super::edits;
use super::graph::{Form, Graph, NodeId, Role};
use super::layout::{self, Repr, WORD};
use crate::change::Action;

/// Each set of variants has those of the one before. Real enums need far fewer.
const MOST_SIZES_OF_VARIANTS: usize = 24;
/// Beyond this, a small vector is no longer small.
const MOST_INLINE_BYTES: u64 = 256;
const MOST_INLINE_CAPACITIES: usize = 16;
/// Interning is tried where at least one in this many strings repeats another.
const RAREST_DUPLICATES: u64 = 4;

/// Changes of one enum or one field, of which only one would be made. The mildest comes first.
pub(super) struct Rivals<'a> {
    /// The full name, without generic arguments.
    pub(super) name: &'a str,
    pub(super) nodes: &'a [NodeId],
    pub(super) candidates: Vec<Candidate>,
}

pub(super) struct Candidate {
    pub(super) action: Action,
    /// For an enum, those that it changes.
    pub(super) variants: Vec<String>,
}

/// For each enum and each field, the heaviest first. Of a generic type, the heaviest instance
/// suggests them.
pub(super) fn all<'a>(model: &'a Model) -> Vec<Rivals<'a>> {
    let graph = &model.graph;
    let mut all = Vec::new();
    for (name, nodes) in model.names.all() {
        let Some(&id) = nodes.iter().max_by_key(|&&id| bytes(graph, id)) else { continue };
        let candidates = match (graph[id].role, graph[id].form) {
            (Role::Type, Form::Enum(fit)) => sets_of_variants(graph, id, fit.repr),
            (Role::Field, _) => {
                let plain = |action| Candidate { action, variants: Vec::new() };
                of_field(graph, id).into_iter().map(plain).collect()
            }
            _ => continue,
        };
        all.push(Rivals { name, nodes, candidates });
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
            let names = set.iter().map(|(_, variant)| variant.type_name.to_owned()).collect();
            sets.push(Candidate { action: Action::Box, variants: names });
        }
    }
    sets.retain(|set| !set.variants.is_empty());
    sets.dedup_by(|a, b| a.variants == b.variants);
    sets
}

fn of_field(graph: &Graph, id: NodeId) -> Vec<Action> {
    let mut actions = Vec::new();
    // A tuple's parts have names of their own.
    if let [container] = graph.containers_in(id)[..]
        && graph[container].place == graph[id].place
    {
        actions = of_container(graph, container);
    }
    if graph.inside_option(id).is_some_and(|inside| graph[inside].today.size > WORD) {
        actions.push(Action::Box);
    }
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
