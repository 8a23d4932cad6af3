//! What the walk has learnt of the values, as the census lists it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use irweigh_subject::{Blocks, census};

use super::fields::Names;
use crate::hash::Map;
use crate::plan::{BlockClass, Body, Kind, Site};
use crate::types::Field;
use crate::walk::Walk;

/// A field with fewer instances has no range worth knowing, and its ends would be its contents.
const FEWEST_NUMBERS: u64 = 32;
/// The sets of fields beyond the commonest are listed as one, their union.
const MOST_FILLED_SETS: usize = 32;
/// How many sizes of the duplicates' blocks are listed, over all types.
const MOST_DUPLICATE_BARS: usize = 3000;

pub(super) fn numbers(walk: &Walk) -> Vec<census::Numbers> {
    let describe = |site: &&Site| {
        let ends = *site.ends.as_ref()?.borrow();
        let of = &walk.planner.program.types[site.type_id];
        let fits_narrower = u64::from(ends.bits()) <= of.size * 8 / 2;
        let shown = |end: i128| i64::try_from(end).ok().filter(|_| fits_narrower);
        (ends.count >= FEWEST_NUMBERS).then(|| census::Numbers {
            name: site.place.name.clone(),
            type_name: of.name.clone(),
            count: ends.count,
            is_signed: ends.is_signed,
            bits: ends.bits(),
            least: shown(ends.least),
            largest: shown(ends.largest),
        })
    };
    let mut all: Vec<_> = walk.planner.sites.iter().filter_map(describe).collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

/// Only the fields that are empty in most instances are told apart. It takes two of those.
pub(super) fn filled_together(body: &Body, fields: &[Field]) -> Vec<census::FilledTogether> {
    let sets = &body.filled.borrow().0;
    let count: u64 = sets.values().sum();
    let mostly_empty = body.fields.iter().filter(|field| field.empty.get() > count / 2);
    let mask = mostly_empty.fold(0, |mask, field| mask | field.bit);
    if mask.count_ones() < 2 {
        return Vec::new();
    }
    let mut counts = Map::<u64, u64>::default();
    for (set, count) in sets {
        *counts.entry(set & mask).or_default() += count;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(set, count)| (Reverse(count), set));
    let rare = counts.split_off(counts.len().min(MOST_FILLED_SETS));
    counts.extend(rare.into_iter().reduce(|(a, m), (b, n)| (a | b, m + n)));

    let describe = |(set, count): (u64, u64)| {
        let filled = fields.iter().zip(&body.fields).filter(|(_, tally)| set & tally.bit != 0);
        let fields = filled.map(|(field, _)| field.name.clone()).collect();
        census::FilledTogether { fields, count }
    };
    counts.into_iter().map(describe).collect()
}

/// By the id of the kind. The kinds whose duplicates own the most are listed first.
pub(super) fn duplicate_blocks(walk: &Walk, names: &Names) -> Map<u32, Vec<census::FieldBlocks>> {
    let blocks_of =
        |kind: &&Kind| Some((kind.id, kind.duplicates.as_ref()?.borrow().blocks.clone()));
    let mut kinds: Vec<_> = walk.planner.kinds.iter().filter_map(blocks_of).collect();
    kinds.retain(|(_, blocks)| !blocks.is_empty());
    kinds.sort_by_cached_key(|(_, blocks)| {
        Reverse(blocks.iter().map(|(class, count)| class.size * count).sum::<u64>())
    });

    let mut room = MOST_DUPLICATE_BARS;
    let mut listed = Map::default();
    for (kind, blocks) in kinds {
        let Some(left) = room.checked_sub(blocks.len()) else { continue };
        room = left;
        let mut by_row = BTreeMap::<_, Vec<_>>::new();
        for (class, count) in blocks {
            let row = names.row(walk.planner.sites[class.site as usize], class.is_borrowed);
            by_row.entry(row).or_default().push(bar(class, count));
        }
        let describe = |(row, blocks)| census::FieldBlocks { row, blocks: sorted(blocks) };
        listed.insert(kind, by_row.into_iter().map(describe).collect());
    }
    listed
}

/// By the site that they are booked to, and whether that borrows them.
pub(super) fn shared_blocks(
    walk: &Walk,
    names: &Names,
) -> Map<(u32, bool), Vec<census::SharedBlocks>> {
    let mut bars = BTreeMap::<_, Vec<_>>::new();
    for group in walk.co_owners.groups() {
        let key = (group.class.site, group.class.is_borrowed, group.sites, group.has_other_owner);
        bars.entry(key).or_default().push(bar(group.class, group.count));
    }
    let mut by_site = Map::<_, Vec<_>>::default();
    for ((site, is_borrowed, owners, has_other_owner), blocks) in bars {
        let owners =
            owners.iter().map(|&id| names.field(walk.planner.sites[id as usize])).collect();
        let shared = census::SharedBlocks { owners, has_other_owner, blocks: sorted(blocks) };
        by_site.entry((site, is_borrowed)).or_default().push(shared);
    }
    by_site
}

fn bar(class: BlockClass, count: u64) -> Blocks {
    Blocks { size: class.size, count, uses: 0, nodes: Some(class.slots) }
}

fn sorted(mut bars: Vec<Blocks>) -> Vec<Blocks> {
    bars.sort_by_key(|bar| (bar.size, bar.nodes));
    bars
}
