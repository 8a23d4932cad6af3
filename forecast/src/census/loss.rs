//! What is no longer there once a field that owned it is removed, or becomes a number.
//!
//! A census knows the bytes below each field, but not which blocks those are. So where only some of
//! a type's instances go, they are taken to be like the rest, and scaled to those bytes.

use std::collections::BTreeMap;

use super::containers::Container;
use super::edits::{Becomes, Edits};
use super::graph::{Form, Graph, NodeId};

/// Each round goes one type further from the root.
const MOST_ROUNDS: usize = 300;

/// The instances of a type that are reached in one round.
#[derive(Clone, Copy, Default)]
struct Reached {
    all: f64,
    lost: f64,
}

/// For each node, the share of its instances that are lost, if any are.
pub(super) fn shares(graph: &Graph, edits: &Edits) -> Option<Vec<f64>> {
    if !edits.all().any(|(id, _)| is_dropped(edits, id)) {
        return None;
    }
    let mut shares = vec![0.0; graph.nodes.len()];
    let mut of_types = BTreeMap::<NodeId, f64>::new();
    for _ in 0..MOST_ROUNDS {
        let mut reached = BTreeMap::<NodeId, Reached>::new();
        let mut unvisited: Vec<_> = graph.roots.iter().map(|&root| (root, 0.0)).collect();
        unvisited.extend(of_types.iter().map(|(&id, &share)| (id, share)));
        while let Some((id, share)) = unvisited.pop() {
            let node = &graph[id];
            let share = if is_dropped(edits, id) { 1.0 } else { share };
            shares[id.0] = share;
            match node.form {
                Form::Use if node.count == 0 => {}
                Form::Use => {
                    let instances = reached.entry(node.children[0]).or_default();
                    instances.all += node.count as f64;
                    instances.lost += node.count as f64 * share;
                }
                // What a reference leads to stays with its owner.
                Form::Container(Container::Reference) => {
                    shares[id.0] = 0.0;
                    unvisited.extend(node.children.iter().map(|&child| (child, 0.0)));
                }
                _ => unvisited.extend(node.children.iter().map(|&child| (child, share))),
            }
        }
        let next = reached.into_iter().map(|(id, it)| (id, it.lost / it.all)).collect();
        if std::mem::replace(&mut of_types, next) == of_types {
            break;
        }
    }
    scale(graph, edits, &mut shares);
    Some(shares)
}

/// Of several fields, one may own instances of another, so that their bytes cannot be added up.
fn scale(graph: &Graph, edits: &Edits, shares: &mut [f64]) {
    let dropped = edits.all().filter(|&(id, _)| is_dropped(edits, id));
    let owned = dropped.map(|(id, _)| graph[id].owned_bytes).filter(|&bytes| bytes != Some(0));
    let [Some(owned)] = owned.collect::<Vec<_>>()[..] else { return };

    let mut wholly_lost = 0.0;
    let mut partly_lost = 0.0;
    for (node, &share) in graph.nodes.iter().zip(shares.iter()) {
        let bytes = node.total(|field| field.bytes.saturating_add(field.placed_bytes)) as f64;
        *(if share == 1.0 { &mut wholly_lost } else { &mut partly_lost }) += bytes * share;
    }
    if partly_lost > 0.0 {
        let factor = (owned as f64 - wholly_lost) / partly_lost;
        for share in shares.iter_mut().filter(|share| **share < 1.0) {
            *share = (*share * factor).clamp(0.0, 1.0);
        }
    }
}

fn is_dropped(edits: &Edits, id: NodeId) -> bool {
    matches!(edits.becomes(id), Some(Becomes::Plain(_)))
}
