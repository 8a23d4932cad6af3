//! A change to many modules: the rows of their total, then the modules that changed most.

use std::slice;

use irweigh_results::diff::{Pair, Pairs, Selection};
use irweigh_results::statistics::{FEW_MODULES, distinct};
use irweigh_results::{Module, project_total};

use super::{changed_most, sizes_of_each, summary};
use crate::document::Block;
use crate::units;

/// Nothing unless every subject is compared on a whole project.
pub(super) fn sizes(pairs: &[Pair], all_rows: bool) -> Option<Vec<Block>> {
    let loads = || pairs.iter().filter(|pair| pair.pipelines.is_none());
    let of_subject = |subject: String| {
        totals(&loads().filter(|pair| pair.subject() == subject).collect::<Vec<_>>())
    };
    let subjects = distinct(loads().map(Pair::subject));
    let totals: Vec<_> = subjects.into_iter().map(of_subject).collect::<Option<_>>()?;
    let total_pairs: Vec<Pair> = totals.iter().flat_map(Totals::pairs).collect();
    // Changes to single modules may cancel out.
    if changed_most(&total_pairs).is_empty() {
        return None;
    }

    let mut blocks = sizes_of_each(&total_pairs, all_rows);
    blocks.push(Block::Heading("Module by module".to_owned()));
    if all_rows {
        blocks.extend(sizes_of_each(pairs, true));
        return Some(blocks);
    }
    let changed = changed_most(pairs);
    let shown = &changed[..changed.len().min(FEW_MODULES)];
    blocks.push(Block::Table(summary(pairs, shown)));
    blocks.push(Block::Note(format!(
        "These are the {} largest of {} changes; diff --all shows each, with its rows.",
        shown.len(),
        units::count(changed.len() as u64)
    )));
    Some(blocks)
}

/// The old and the new total of one subject.
struct Totals {
    sides: [Module; 2],
    selection: Selection,
}

fn totals(pairs: &[&Pair]) -> Option<Totals> {
    let side =
        |at: usize| project_total(&pairs.iter().map(|pair| pair.subjects[at]).collect::<Vec<_>>());
    let first = pairs.first()?;
    let subjects = Some(first.subjects.map(|subject| subject.name.clone()));
    let selection = Selection { subjects, allocator: Some(first.old.allocator.clone()) };
    Some(Totals { sides: [side(0)?, side(1)?], selection })
}

impl Totals {
    /// That of the loads, and that after the passes if there were any.
    fn pairs(&self) -> Vec<Pair<'_>> {
        let [old, new] = self.sides.each_ref().map(slice::from_ref);
        Pairs::find(old, new, &self.selection).all
    }
}
