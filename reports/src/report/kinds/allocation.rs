//! How the nodes of a kind were allocated, by the ledger. The allocator rounds a node together with
//! the operands in its block, so the kind's size alone would mislead.

use std::collections::BTreeMap;

use irweigh_results::statistics::{distinct, total};
use irweigh_subject::{AllocatorModel, Blocks, KindLayout, Measurement};

use crate::figures::allocator_phrase;
use crate::prose;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Allocation {
    /// The commonest size of a node's block, as requested.
    pub(super) usual_bytes: u64,
    /// What such a block holds beside the node.
    pub(super) trailing: String,
    /// A sentence on what each allocator spends on the average node.
    pub(super) mean: String,
}

impl Allocation {
    /// `firsts` has a subject's first measurement of each module, and `all` those under every
    /// allocator. Nothing unless each node of the kind has one block.
    pub(super) fn of(
        kind: &KindLayout,
        firsts: &[&Measurement],
        all: &[&Measurement],
    ) -> Option<Self> {
        let rows = || firsts.iter().flat_map(|it| &it.ledger).filter(|row| row.name == kind.name);
        let blocks: Vec<&Blocks> = rows().flat_map(|row| &row.blocks).collect();
        let nodes = total(rows().map(|row| row.count));
        let is_one_each = total(blocks.iter().map(|it| it.count)) == nodes && nodes > 0.0;
        if kind.in_arena || !is_one_each || blocks.iter().any(|it| it.size < kind.size) {
            return None;
        }

        let mut counts = BTreeMap::<_, f64>::new();
        for block in &blocks {
            *counts.entry((block.size, block.uses)).or_default() += block.count as f64;
        }
        let ((usual_bytes, uses), _) = counts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let trailing = match uses {
            0 => "trailing data".to_owned(),
            _ => prose::counted(uses as usize, "operand"),
        };

        let modelled = all.iter().filter(|it| it.is_rounded());
        let modelled = modelled.filter(|it| it.allocator_model != AllocatorModel::Other);
        let mean = |(allocator, model): (&str, AllocatorModel)| {
            let spent = blocks.iter().map(|it| model.footprint(it.size) as f64 * it.count as f64);
            format!("{:.1} bytes under {}", spent.sum::<f64>() / nodes, allocator_phrase(allocator))
        };
        let allocators = distinct(modelled.map(|it| (&*it.allocator, it.allocator_model)));
        let means: Vec<String> = allocators.into_iter().map(mean).collect();
        let mean = match means[..] {
            [] => String::new(),
            _ => format!("On average, a node costs {}.", prose::listed(&means)),
        };
        Some(Self { usual_bytes, trailing, mean })
    }
}
