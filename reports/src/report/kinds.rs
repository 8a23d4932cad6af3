//! Each kind of node byte by byte, two subjects side by side.

use irweigh_results::statistics::{distinct, total};
use irweigh_subject::census::{Census, Type};
use irweigh_subject::{KindLayout, Measurement};

use super::{Report, vtable};
use crate::chart::{self, Chart};
use crate::document::Block;
use crate::{Cell, TextTable, prose};

/// How many kinds are drawn before the fold.
const SHOWN: usize = 2;
/// How many structs of a census are drawn, and the largest size that is.
const KINDS_OF_CENSUS: usize = 24;
const LARGEST_OF_CENSUS: u64 = 512;

struct Holder<'a> {
    name: &'a str,
    kinds: Vec<KindLayout>,
}

impl Holder<'_> {
    fn kind(&self, name: &str) -> Option<&KindLayout> {
        self.kinds.iter().find(|kind| kind.name == name)
    }
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let mut holders: Vec<Holder> =
        report.names().into_iter().filter_map(|name| holder(report, name)).collect();
    let sizes = sizes(report, &holders);

    // The menus open on their first two subjects.
    let first = vtable::pair(report).map_or(Vec::new(), |(with, without)| vec![with, without]);
    holders.retain(|holder| holder.kinds.iter().any(|kind| !kind.fields.is_empty()));
    holders.sort_by_key(|holder| first.iter().position(|&name| name == holder.name).unwrap_or(2));

    let mut shown = Vec::new();
    for (names, charts) in alike(report, &holders) {
        shown.extend([Block::Heading(names.join(", ")), Block::Charts(charts)]);
    }
    let folded = shown.split_off(shown.len().min(2 * SHOWN));
    shown.push(Block::fold("The other kinds", folded));
    let menus = holders.iter().map(|holder| holder.name.to_owned()).collect();
    let text = "The fixed part of each kind, eight bytes to a row. \
        Operands that share a node's block add to its size before it is rounded. \
        glibc spends 8 more bytes on the header of each block.";
    let mut blocks = Block::explained(vec![Block::text(text)], Block::SideBySide(menus, shown), "");
    blocks.push(Block::fold("The size of every kind, in bytes", vec![Block::Table(sizes)]));
    blocks
}

fn holder<'a>(report: &'a Report, name: &'a str) -> Option<Holder<'a>> {
    let subjects = report.all_subjects().filter(|subject| subject.name == name);
    let measurements = subjects.flat_map(|subject| &subject.measurements);
    let fullest = measurements.max_by_key(|m| m.kinds.len())?;
    let Some(census) = &fullest.census else {
        let drawn = |kind: &KindLayout| as_drawn(kind, shares_blocks(fullest, kind));
        return Some(Holder {
            name,
            kinds: fullest.kinds.iter().map(|kind| drawn(kind)).collect(),
        });
    };
    // The fields of an enum's variants overlap, and a program may have thousands of types.
    let structs = census.types.iter().filter(|row| row.count > 0 && row.variants.is_empty());
    let layout = |row: &Type| fullest.kinds.iter().find(|kind| kind.name == row.name);
    let small = structs.filter(|row| row.size <= LARGEST_OF_CENSUS);
    let drawn = small.filter_map(layout).map(|kind| as_drawn(kind, !is_boxed(census, kind)));
    Some(Holder { name, kinds: drawn.take(KINDS_OF_CENSUS).collect() })
}

/// Only a node with a block of its own is rounded.
fn as_drawn(kind: &KindLayout, has_no_block: bool) -> KindLayout {
    let mut kind = kind.clone();
    kind.in_arena |= has_no_block;
    kind
}

/// Whether the ledger has fewer blocks than nodes of the kind, as it has for those in a `Vec`.
fn shares_blocks(measurement: &Measurement, kind: &KindLayout) -> bool {
    measurement
        .ledger
        .iter()
        .filter(|row| row.name == kind.name)
        .any(|row| row.in_arena || (1..row.count).contains(&row.block_count()))
}

fn is_boxed(census: &Census, kind: &KindLayout) -> bool {
    let start = format!("alloc::boxed::Box<{},", kind.name);
    census.fields.iter().any(|field| field.blocks > 0 && field.container.starts_with(&start))
}

/// The names of the kinds, those of the first subjects first, and then the most numerous.
fn by_number<'a>(report: &Report, holders: &'a [Holder]) -> Vec<&'a str> {
    let mut names = Vec::new();
    for holder in holders {
        let subjects = report.all_subjects().filter(|subject| subject.name == holder.name);
        let rows: Vec<_> =
            subjects.flat_map(|s| s.measurements.first()).flat_map(|m| &m.ledger).collect();
        let number = |name| total(rows.iter().filter(|row| row.name == name).map(|row| row.count));
        let mut kinds: Vec<_> =
            holder.kinds.iter().map(|kind| (number(&*kind.name), &*kind.name)).collect();
        kinds.sort_by(|a, b| b.0.total_cmp(&a.0));
        names.extend(kinds.into_iter().map(|(_, name)| name));
    }
    distinct(names)
}

/// The diagrams of each kind. Kinds that look the same in every subject share theirs.
fn alike<'a>(report: &Report, holders: &'a [Holder]) -> Vec<(Vec<&'a str>, Vec<Chart>)> {
    let mut groups: Vec<(Vec<&str>, Vec<Option<KindLayout>>)> = Vec::new();
    for name in by_number(report, holders) {
        let nameless = |holder: &Holder| {
            let mut kind = holder.kind(name).filter(|kind| !kind.fields.is_empty())?.clone();
            kind.name.clear();
            Some(kind)
        };
        let layouts: Vec<_> = holders.iter().map(nameless).collect();
        match groups.iter_mut().find(|group| group.1 == layouts) {
            Some(group) => group.0.push(name),
            None if layouts.iter().any(Option::is_some) => groups.push((vec![name], layouts)),
            None => {}
        }
    }
    // Where the two subjects that the page opens on differ, there is more to see.
    groups.sort_by_key(
        |(_, layouts)| !matches!(&layouts[..], [Some(left), Some(right), ..] if left != right),
    );
    groups
        .into_iter()
        .map(|(names, layouts)| (names, diagrams(report, holders, &layouts)))
        .collect()
}

/// One diagram for each different layout. `layouts` has an entry for each holder.
fn diagrams(report: &Report, holders: &[Holder], layouts: &[Option<KindLayout>]) -> Vec<Chart> {
    let diagram = |kind: &KindLayout| {
        let subjects: Vec<usize> =
            (0..holders.len()).filter(|&at| layouts[at].as_ref() == Some(kind)).collect();
        let names: Vec<&str> = subjects.iter().map(|&at| holders[at].name).collect();
        let allocators = report.latest.newest().allocators.iter().filter(|_| !kind.in_arena);
        let blocks = allocators.filter_map(|allocator| {
            Some((
                &*allocator.name,
                *allocator.size_classes.iter().find(|&&size| size >= kind.size)?,
            ))
        });
        let blocks: Vec<_> = blocks.collect();
        Chart { subjects, ..chart::byte_diagram(&prose::listed(&names), kind, &blocks) }
    };
    distinct(layouts.iter().flatten()).into_iter().map(diagram).collect()
}

fn sizes(report: &Report, holders: &[Holder]) -> TextTable {
    let names = by_number(report, holders);
    let mut table = TextTable::of_names("kind", &names);
    for holder in holders {
        let size =
            |name: &&str| holder.kind(name).map(|kind| Cell::count(kind.size)).unwrap_or_default();
        table.push_column(holder.name, names.iter().map(size).collect());
    }
    table.pruned()
}
