//! Prices changes to the types of a census.
//!
//! A change becomes edits of the nodes of a graph. Their layouts are worked out again by a model
//! of rustc's rules, and then the blocks that hold them.

pub(crate) mod advice;
mod building;
mod candidates;
mod containers;
mod edits;
mod fit;
mod graph;
mod heap;
mod layout;
mod loss;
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
use sizes::Outcomes;

use crate::change::Change;
use crate::cost::Prediction;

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
        let edits = Edits::new(graph, names, changes)?;
        let scope = Scope::new(graph, &edits);
        let outcomes = Outcomes::new(graph, &edits, &scope)?;
        let sizes = sizes::new_sizes(graph, &edits, &outcomes);

        let mut caveats = edits.caveats.clone();
        for size in sizes.iter().filter(|size| !size.is_modelled) {
            caveats.insert(format!(
                "The model of rustc's layout does not give today's layout of `{}`. Its new size, \
                 and what follows from it, is an estimate.",
                size.name
            ));
        }
        let rows =
            Heap { subject, graph, edits: &edits, outcomes: &outcomes }.rows(&scope, &mut caveats);
        Ok(Prediction {
            sizes,
            caveats: caveats.into_iter().collect(),
            ..Prediction::of_rows(rows)
        })
    }
}
