//! Prices changes to the types of a census.
//!
//! A change becomes edits of the nodes of a graph. Their layouts are worked out again by a model
//! of rustc's rules, and then the blocks that hold them.

pub(crate) mod advice;
mod building;
mod containers;
mod edits;
mod fit;
mod graph;
mod heap;
mod itanium;
mod layout;
mod names;
mod scope;
mod sizes;

use anyhow::Result;
use edits::Edits;
use graph::Graph;
use heap::Heap;
use irweigh_subject::Measurement;
use irweigh_subject::census::Census;
use names::Names;
use scope::Scope;
use sizes::{Outcomes, Reprs};

use crate::change::Change;
use crate::cost::{NewSize, Prediction};

/// The highest heap of the run, with the allocator's rounding.
pub(crate) fn peak_bytes(subject: &Measurement) -> Option<u64> {
    subject.census.as_ref()?.peak_bytes.map(|_| subject.peak_bytes).filter(|&bytes| bytes > 0)
}

/// A census, ready for any number of predictions.
pub(crate) struct Model<'a> {
    subject: &'a Measurement,
    graph: Graph<'a>,
    names: Names,
}

impl<'a> Model<'a> {
    pub(crate) fn new(subject: &'a Measurement, census: &'a Census) -> Result<Self> {
        let graph = building::graph(subject, census)?;
        Ok(Self { subject, names: Names::new(&graph), graph })
    }

    fn scope(&self, change: &Change) -> Result<Scope> {
        let edits = Edits::new(&self.graph, &self.names, std::slice::from_ref(change))?;
        Ok(Scope::new(&self.graph, &edits))
    }

    pub(crate) fn predict(&self, changes: &[Change]) -> Result<Prediction> {
        let Self { subject, graph, names } = self;
        let edits = &Edits::new(graph, names, changes)?;
        let scope = &Scope::new(graph, edits);
        let price = |outcomes| Heap { subject, graph, edits, scope, outcomes }.bill();

        let outcomes = Outcomes::new(graph, edits, scope, Reprs::Likely)?;
        let mut sizes = sizes::new_sizes(graph, edits, &outcomes);
        let mut bill = price(&outcomes);
        bill.caveats.extend(edits.caveats.iter().cloned());
        bill.caveats.extend(sizes.iter().filter(|size| !size.is_modelled).map(not_modelled));

        let has_doubt = scope.ids().any(|id| graph[id].other_repr().is_some());
        let other = has_doubt.then(|| Outcomes::new(graph, edits, scope, Reprs::Other));
        if let Some(other) = &other.transpose()? {
            let other_sizes = sizes::new_sizes(graph, edits, other);
            let doubtful = sizes::differences(&mut sizes, &other_sizes);
            if let Some(name) = doubtful.first() {
                bill.total = bill.total.or(price(other).total);
                bill.caveats.insert(format!(
                    "The new size of `{name}` depends on a `repr` that the source leaves open, or \
                     whose source was not found. Today's layout fits either."
                ));
            }
        }
        Ok(Prediction {
            sizes,
            range: (!bill.total.is_certain()).then_some(bill.total.range),
            caveats: bill.caveats.into_iter().collect(),
            ..Prediction::of_rows(bill.rows)
        })
    }
}

fn not_modelled(size: &NewSize) -> String {
    format!(
        "The model of the compiler's layout does not give today's layout of `{}`. Its new size, \
         and what follows from it, is an estimate.",
        size.name
    )
}
