//! What was booked to each field: as the census lists it, and as rows of a ledger.

use std::cmp::Reverse;

use irweigh_subject::{Blocks, Group, Row, census};

use super::types::Rows;
use super::{largest_sizes, values};
use crate::containers::Ownership;
use crate::hash::Map;
use crate::plan::{Cause, List, Site, Tally};
use crate::types::Types;
use crate::walk::{Gap, Walk};

/// Names the sites. Containers that share a field are told apart by their types, but
/// the only owner among them, as the `String` in a `Cow`, keeps the plain name.
pub(super) struct Names<'a> {
    types: &'a Types,
    owners_at: Map<&'a str, usize>,
    containers_at: Map<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub(super) fn new(walk: &'a Walk) -> Self {
        let mut owners_at = Map::default();
        let mut containers_at = Map::default();
        // Which variables of one name are on the stack is chance, so only those with blocks count.
        let is_idle_variable = |site: &Site| {
            walk.is_whole_program
                && site.place.owner.is_empty()
                && site.tallies[0].borrow().blocks.is_empty()
        };
        let containers = walk.planner.sites.iter().filter(|site| site.ownership.is_some());
        for site in containers.filter(|site| !is_idle_variable(site)) {
            *containers_at.entry(&*site.place.name).or_default() += 1;
            *owners_at.entry(&*site.place.name).or_default() += usize::from(!site.is_reference());
        }
        Self { types: &walk.planner.program.types, owners_at, containers_at }
    }

    pub(super) fn field(&self, site: &Site) -> String {
        let name = &site.place.name;
        let rivals = if site.is_reference() { &self.containers_at } else { &self.owners_at };
        match rivals.get(&**name) {
            Some(2..) => format!("{name} in {}", self.types[site.type_id].name),
            _ => name.clone(),
        }
    }

    pub(super) fn row(&self, site: &Site, is_borrowed: bool) -> String {
        census::row_name(&self.field(site), is_borrowed)
    }
}

#[derive(Default)]
pub(super) struct Booked {
    pub(super) fields: Vec<census::OwningField>,
    pub(super) filled_options: Vec<census::FilledOptions>,
    pub(super) arenas: Vec<census::Arena>,
    pub(super) gaps: Vec<census::Gap>,
    pub(super) ledger: Vec<Row>,
}

impl Booked {
    pub(super) fn new(walk: &Walk, names: &Names, rows: &Rows) -> Self {
        for branch in &walk.tree.branches {
            if let Some(site) = branch.site {
                site.tallies[usize::from(branch.is_borrowed)].borrow_mut().padding +=
                    branch.padding;
            }
        }
        let mut booked = Self::default();
        let mut shared_blocks = values::shared_blocks(walk, names);
        for site in &walk.planner.sites {
            for (tally, is_borrowed) in site.tallies.iter().zip([false, true]) {
                let tally = &tally.borrow();
                let is_idle_reference =
                    site.is_reference() && tally.placed_bytes + tally.seen_bytes == 0;
                if tally.containers > 0 && !is_idle_reference {
                    let mut field = owning_field(site, tally, is_borrowed, names, rows);
                    field.shared_blocks =
                        shared_blocks.remove(&(site.id, is_borrowed)).unwrap_or_default();
                    booked.add_field(field, site, tally, names);
                }
            }
            if site.filled.get() > 0 {
                booked.filled_options.push(census::FilledOptions {
                    name: site.place.name.clone(),
                    type_name: rows.name(site.type_id),
                    count: site.filled.get(),
                });
            }
        }
        walk.gaps.iter().for_each(|gap| booked.add_gap(gap, names));

        let ownerless = &walk.totals.ownerless;
        if ownerless.blocks > 0 {
            booked.arenas.push(census::Arena {
                name: "borrowed blocks".to_owned(),
                blocks: ownerless.blocks,
                reserved_bytes: ownerless.bytes,
                node_bytes: walk.totals.ownerless_node_bytes,
                free_bytes: None,
            });
        }
        booked.fields.sort_by_key(|field| Reverse(field.bytes + field.placed_bytes));
        booked.gaps.sort_by_key(|gap| Reverse(gap.untyped_bytes + gap.guessed_bytes));
        booked.ledger.sort_by(|a, b| (a.group, &a.name).cmp(&(b.group, &b.name)));
        booked
    }

    fn add_field(&mut self, field: census::OwningField, site: &Site, tally: &Tally, names: &Names) {
        let is_borrowed = field.is_borrowed;
        if site.ownership == Some(Ownership::Arena) {
            let size_of_element = site.elements.first().map_or(0, |&id| names.types[id].size);
            self.arenas.push(census::Arena {
                name: names.row(site, is_borrowed),
                blocks: field.blocks,
                reserved_bytes: field.bytes,
                node_bytes: tally.lent_bytes + tally.stored_elements * size_of_element,
                free_bytes: Some(tally.spare),
            });
        }

        if field.bytes + field.placed_bytes > 0 {
            let bar =
                |(&(size, slots), &count)| Blocks { size, count, uses: 0, nodes: Some(slots) };
            let mut row = Row {
                name: names.row(site, is_borrowed),
                group: if site.is_text { Group::Names } else { Group::Values },
                count: if site.is_text { tally.containers } else { tally.stored_elements },
                in_arena: field.blocks == 0,
                blocks: tally.blocks.iter().map(bar).collect(),
                ..Row::default()
            };
            let bytes = field.bytes + field.placed_bytes - tally.lent_bytes;
            row.split.spare = tally.spare.min(bytes);
            row.split.padding = tally.padding.min(bytes - row.split.spare);
            self.add_row(row, bytes, tally.rounding);
        }
        self.fields.push(field);
    }

    fn add_gap(&mut self, gap: &Gap, names: &Names) {
        let bytes = |counts: &Map<u64, u64>| counts.iter().map(|(size, n)| size * n).sum::<u64>();
        let guessed_bytes = bytes(&gap.guessed);
        let is_empty = gap.untyped_bytes + guessed_bytes == 0;
        let doubtful_bytes = gap.doubtful_bytes();
        let is_notable = match gap.cause {
            Cause::NoReference => !is_empty,
            Cause::MaybeTaken => doubtful_bytes != Some(0),
            _ => !is_empty || gap.hides_values || !gap.blocks.is_empty(),
        };
        if !is_notable {
            return;
        }
        let field = names.field(gap.site);
        let type_name = names.types[gap.site.type_id].name.clone();
        if !gap.blocks.is_empty() {
            let bar = |(&size, &count)| Blocks { size, count, uses: 0, nodes: Some(0) };
            let row = Row {
                name: match gap.cause {
                    Cause::NoOwner => format!("not typed: {field}"),
                    _ => format!("not typed: {field} ({type_name})"),
                },
                inferred: true,
                count: gap.blocks.values().sum(),
                blocks: gap.blocks.iter().map(bar).collect(),
                ..Row::default()
            };
            self.add_row(row, bytes(&gap.blocks) - gap.lent_bytes, gap.rounding);
        }

        // The sites list these.
        if gap.cause == Cause::NoOwner {
            return;
        }
        let mut sizes = gap.guessed.clone();
        gap.blocks.iter().for_each(|(&size, count)| *sizes.entry(size).or_default() += count);
        self.gaps.push(census::Gap {
            field,
            type_name,
            cause: gap.cause.text().to_owned(),
            is_arena: gap.cause == Cause::NoReference,
            count: gap.count,
            untyped_bytes: gap.untyped_bytes,
            guessed_bytes,
            doubtful_bytes,
            blocks: largest_sizes(&sizes),
        });
    }

    fn add_row(&mut self, mut row: Row, bytes: u64, rounding: u64) {
        row.blocks.sort_by_key(|bar| (bar.size, bar.nodes));
        row.split.fields = bytes - row.split.spare - row.split.padding;
        row.split.rounding = rounding;
        row.requested_bytes = bytes;
        row.bytes = bytes + rounding;
        self.ledger.push(row);
    }
}

fn owning_field(
    site: &Site,
    tally: &Tally,
    is_borrowed: bool,
    names: &Names,
    rows: &Rows,
) -> census::OwningField {
    let lengths = lengths(tally, rows);
    census::OwningField {
        name: names.field(site),
        owner: site.place.owner.clone(),
        container: rows.name(site.type_id),
        element_types: site.elements.iter().map(|&id| rows.name(id)).collect(),
        is_borrowed,
        is_typed_by_site: site.is_typed_by_site,
        count: tally.containers,
        elements: tally.elements,
        blocks: tally.block_count(),
        bytes: tally.block_bytes(),
        spare_bytes: tally.spare,
        untouched_bytes: tally.untouched,
        rounding_bytes: tally.rounding,
        placed_bytes: tally.placed_bytes,
        seen_blocks: tally.seen_blocks,
        seen_bytes: tally.seen_bytes,
        shared: tally.shared,
        shared_blocks: Vec::new(),
        duplicate_bytes: lengths.iter().map(|bar| bar.length * bar.duplicates).sum(),
        duplicates: lengths.iter().map(|bar| bar.duplicates).sum(),
        lengths,
    }
}

fn lengths(tally: &Tally, rows: &Rows) -> Vec<census::Lengths> {
    let bar = |(list, &count): (&List, &u64)| census::Lengths {
        length: list.length,
        capacity: list.capacity,
        count,
        filled_by: list.filled_by,
        source: list.source.map(|source| rows.unnamed_field(source)),
        duplicates: tally.duplicates.get(list).copied().unwrap_or(0),
    };
    let mut bars: Vec<_> = tally.lists.iter().map(bar).collect();
    bars.sort_by_cached_key(|bar| {
        let source = bar.source.as_ref().map(|source| source.type_name.clone());
        (bar.length, bar.capacity, bar.filled_by, source, bar.count)
    });
    bars
}
