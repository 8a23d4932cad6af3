//! The blocks whose type no owner tells, by where they were allocated.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use irweigh_subject::census::Site;

use crate::hash::Map;
use crate::program::from_here;
use crate::walk::{Knowledge, State, Walk};

pub(super) fn rows(walk: &Walk) -> Vec<Site> {
    let mut by_birth = Map::<_, Site>::default();
    for block in walk.memory.ids().filter(|_| walk.births.are_known()) {
        let knowledge = walk.knowledge[block.index()];
        let size = walk.memory[block].size;
        let bytes = match walk.is_whole_program {
            true if knowledge != Knowledge::NotFromSite => size,
            true => walk.untyped_bytes_in(block),
            false if walk.states[block.index()] == State::Unseen => size,
            false => 0,
        };
        if bytes == 0 {
            continue;
        }
        let site = by_birth.entry((walk.births.index(block), knowledge)).or_insert_with(|| {
            let birth = walk.births.of(block);
            let container =
                birth.container.as_ref().filter(|_| knowledge != Knowledge::NotFromSite);
            Site {
                function: birth.function.clone(),
                location: birth
                    .location
                    .as_ref()
                    .map(|it| from_here(it.as_ref()).display().to_string()),
                type_name: container.map(|container| container.name.clone()),
                is_counted: knowledge == Knowledge::Counted,
                ..Site::default()
            }
        });
        site.bytes += bytes;
        site.blocks += 1;
    }

    // One line may be reached by many stacks.
    let mut merged = BTreeMap::<_, Site>::new();
    for site in by_birth.into_values() {
        let key =
            (site.function.clone(), site.location.clone(), site.type_name.clone(), site.is_counted);
        let row = merged.entry(key).or_insert_with(|| Site { bytes: 0, blocks: 0, ..site.clone() });
        row.bytes += site.bytes;
        row.blocks += site.blocks;
    }
    let mut sites: Vec<Site> = merged.into_values().collect();
    sites.sort_by_key(|site| Reverse(site.bytes));
    sites
}
