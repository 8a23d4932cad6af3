//! The changes that the values suggest: narrower integers, rare fields, and equal subtrees.

use std::collections::BTreeSet;

use serde::Serialize;

use super::candidates::Candidate;
use crate::census::Model;
use crate::census::containers::Container;
use crate::census::graph::{Form, Graph, NodeId, Role};
use crate::census::layout::WORD;
use crate::census::names::without_generics;
use crate::change::Action;

/// The new sizes of an integer, each with the bits that the largest value must leave spare. A small
/// type is soon outgrown by a larger input, and so must leave more.
const WIDTHS: [(u64, u32); 4] = [(8, 1), (4, 1), (2, 4), (1, 4)];
/// A field is rare if at most one in this many instances differs from its commonest value.
const RARE: u64 = 4;
/// A side table costs a lookup, so its field must be rarer.
const VERY_RARE: u64 = 20;
const MOST_RARE_FIELDS: usize = 12;
/// With fewer instances, what their values have in common may be chance.
const FEWEST_INSTANCES: u64 = 32;
/// Hash consing is tried where at least one in this many instances repeats another.
const RAREST_DUPLICATES: u64 = 4;

/// How far the integers that were seen are from the limits of a narrower type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Headroom {
    /// The least value seen.
    pub least: i64,
    /// The largest value seen.
    pub largest: i64,
    /// How many times the one that is further from zero the new type holds.
    pub headroom: f64,
}

impl Headroom {
    pub(super) fn new(graph: &Graph, integers: &[NodeId], bytes: u64) -> Option<Self> {
        let all = || integers.iter().filter_map(|&id| graph[id].numbers);
        let least = all().filter_map(|numbers| numbers.least).min()?;
        let largest = all().filter_map(|numbers| numbers.largest).max()?;
        let is_signed = all().any(|numbers| numbers.is_signed);
        let limit = 2_f64.powi(8 * bytes as i32 - i32::from(is_signed)) - 1.0;
        let furthest = least.unsigned_abs().max(largest.unsigned_abs()).max(1);
        Some(Self { least, largest, headroom: limit / furthest as f64 })
    }
}

/// For each narrower size, all the integers in a type or an element that fit it. One alone would
/// most often only leave padding.
pub(super) fn narrowings(model: &Model, name: &str, id: NodeId) -> Vec<Candidate> {
    let graph = &model.graph;
    let integers = integers_in(graph, id);
    let of_width = |(bytes, spare_bits): (u64, u32)| {
        let fits = |place: &String| {
            let mut instances = model.names.get(place).iter().filter(|&&id| graph[id].count > 0);
            instances.all(|&id| {
                let fits = |bits: u32| u64::from(bits.saturating_add(spare_bits)) <= 8 * bytes;
                graph[id].today.size > bytes && graph[id].numbers.is_some_and(|it| fits(it.bits))
            })
        };
        let places = integers.iter().map(|&id| without_generics(&graph[id].place)).filter(fits);
        let parts: Vec<_> =
            places.filter_map(|it| Some(it.strip_prefix(name)?.to_owned())).collect();
        (!parts.is_empty()).then_some(Candidate { action: Action::Resize { bytes }, parts })
    };
    WIDTHS.into_iter().filter_map(of_width).collect()
}

/// Those that have names of their own in its declaration.
fn integers_in(graph: &Graph, id: NodeId) -> Vec<NodeId> {
    let node = &graph[id];
    match node.form {
        _ if node.role == Role::Inner => Vec::new(),
        Form::Fixed if node.numbers.is_some() => vec![id],
        Form::Struct(_) | Form::Class(..) | Form::Enum(_) | Form::Variant => {
            node.children.iter().flat_map(|&child| integers_in(graph, child)).collect()
        }
        _ => Vec::new(),
    }
}

fn is_rare(graph: &Graph, field: NodeId, one_in: u64) -> bool {
    let node = &graph[field];
    node.field.is_some() && node.count >= FEWEST_INSTANCES && node.unusual() <= node.count / one_in
}

/// The rarest field of a struct, then the two rarest, and so on.
pub(super) fn sets_of_rare_fields(graph: &Graph, id: NodeId) -> Vec<Candidate> {
    let mut fields = graph[id].children.clone();
    fields.retain(|&field| graph[field].today.size > 0 && is_rare(graph, field, RARE));
    fields.sort_by_key(|&field| (graph[field].unusual(), u64::MAX - graph[field].today.size));
    fields.truncate(MOST_RARE_FIELDS);

    let candidate = |count: usize| {
        let set = &fields[..count];
        let names = set.iter().filter_map(|&field| Some(format!(".{}", graph[field].field?.name)));
        let is_large = set.iter().map(|&field| graph[field].today.size).sum::<u64>() > WORD;
        is_large.then(|| Candidate { action: Action::BoxRare, parts: names.collect() })
    };
    // One field alone is left to the changes of that field.
    (2..=fields.len()).filter_map(candidate).collect()
}

/// The instances of a variant have no identity of their own to be a key.
pub(super) fn suits_side_table(graph: &Graph, field: NodeId) -> bool {
    let is_struct = |&id: &NodeId| matches!(graph[id].form, Form::Struct(_));
    let has_siblings = |&id: &NodeId| graph[id].children.len() > 1;
    is_rare(graph, field, VERY_RARE)
        && graph.parents(field).iter().all(|id| is_struct(id) && has_siblings(id))
}

/// A generic type would need a table for each of its instances, so it is advised for only one.
pub(super) fn hash_consing(graph: &Graph, instances: &[NodeId]) -> Option<Candidate> {
    let occurring: Vec<_> = instances.iter().copied().filter(|&id| graph[id].count > 0).collect();
    let [id] = occurring[..] else { return None };
    let row = graph[id].row.filter(|row| row.count >= FEWEST_INSTANCES)?;
    let has_many = row.duplicates? >= row.count / RAREST_DUPLICATES;
    (has_many && can_be_key(graph, id)).then(|| Candidate::whole(Action::HashCons))
}

/// A value that is shared must not change, and a hash map has no hash. What a reference or an `Rc`
/// leads to is compared by its address.
fn can_be_key(graph: &Graph, id: NodeId) -> bool {
    let mut seen = BTreeSet::from([id]);
    let mut unvisited = vec![id];
    while let Some(id) = unvisited.pop() {
        let node = &graph[id];
        match node.container() {
            Some(Container::Reference | Container::Headed { .. }) => {}
            _ if node.count == 0 => {}
            Some(Container::HashTable) => return false,
            _ if node.type_name.starts_with("core::cell::UnsafeCell<") => return false,
            _ => unvisited.extend(node.parts().filter(|&part| seen.insert(part))),
        }
    }
    true
}
