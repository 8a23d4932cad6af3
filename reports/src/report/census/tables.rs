//! A census in tables, the largest rows first.

use std::cmp::Reverse;

use irweigh_results::statistics::total;
use irweigh_subject::Blocks;
use irweigh_subject::census::{OwningField, Site, Type, row_name};

use super::View;
use super::findings::LARGE_SHARE;
use crate::chart::{self, Bar, Colour};
use crate::document::{Block, Panel};
use crate::prose::listed_briefly;
use crate::short_names::short_location;
use crate::table::Role;
use crate::tree::Tree;
use crate::{Cell, TextTable, units};

const ENUMS_WITH_VARIANTS: usize = 30;
const LISTS_DRAWN: usize = 12;

fn unless_zero(bytes: f64) -> Cell {
    if bytes == 0.0 { Cell::default() } else { Cell::bytes(bytes) }
}

impl View<'_> {
    fn name(&self, name: &str) -> Cell {
        Cell::text(self.names.of(name))
    }

    fn table(&self, headings: &[&str], rows: impl Iterator<Item = Vec<Cell>>) -> TextTable {
        let mut table = TextTable::new(headings);
        rows.take(self.rows).for_each(|row| table.push(row));
        table.pruned()
    }

    pub(super) fn own_types(&self) -> impl Iterator<Item = &Type> {
        let occurs = |row: &&Type| row.count > 0 || row.uncounted_bytes > 0;
        self.census.types.iter().filter(occurs).filter(|row| !row.is_library)
    }

    /// Those that waste the most first.
    fn enums(&self) -> Vec<&Type> {
        let mut enums: Vec<_> = self.own_types().filter(|row| row.variants.len() > 1).collect();
        enums.sort_by_key(|row| Reverse(row.unused_bytes));
        enums
    }
}

/// At most so many branches: the largest, which come with their ancestors.
pub(super) fn owners(view: &View, most: usize) -> Tree {
    let tree = &view.census.tree;
    let mut places: Vec<usize> = (0..tree.len()).collect();
    places.sort_by_key(|&at| Reverse(tree[at].bytes));
    places.truncate(most);
    places.sort_unstable();
    let whole = view.measurement.requested_bytes as f64;
    let branches = places.into_iter().map(|at| &tree[at]);
    let parts = branches.map(|it| (view.names.of(&it.name), it.depth, it.bytes as f64));
    Tree::new("who owns what", whole, parts)
}

pub(super) fn types(view: &View) -> TextTable {
    let rows = view.own_types().map(|row| {
        let at_least = if row.uncounted_bytes > 0 { "≥ " } else { "" };
        vec![
            view.name(&row.name).in_role(Role::Type),
            Cell::figure(row.count as f64, format!("{at_least}{}", units::count(row.count))),
            Cell::count(row.size),
            Cell::bytes(row.size as f64 * row.count as f64),
            unless_zero(row.padding as f64 * row.count as f64 + row.unused_bytes as f64),
            unless_zero(row.owned_bytes as f64),
        ]
    });
    view.table(&["type", "count", "size", "in all", "unused", "owns"], rows)
}

pub(super) fn enums(view: &View) -> TextTable {
    let rows = view.enums().into_iter().filter(|row| row.unused_bytes > 0).map(|row| {
        let largest = || row.variants.iter().filter(|variant| variant.sets_size);
        let names: Vec<&str> = largest().map(|variant| &*variant.name).collect();
        vec![
            view.name(&row.name),
            Cell::count(row.size),
            Cell::bytes(row.unused_bytes as f64),
            Cell::text(listed_briefly(&names)),
            Cell::percent(total(largest().map(|variant| variant.count)) / row.count as f64),
        ]
    });
    view.table(&["enum", "size", "unused", "size set by", "their share"], rows)
}

pub(super) fn variants(view: &View) -> Block {
    let panel = |row: &Type| {
        let mut variants: Vec<_> =
            row.variants.iter().filter(|variant| variant.count > 0 || variant.sets_size).collect();
        variants.sort_by_key(|variant| Reverse((variant.sets_size, variant.count)));
        let rows = variants.into_iter().map(|variant| {
            let unused = row.size.saturating_sub(variant.size) as f64 * variant.count as f64;
            vec![
                Cell::text(&variant.name),
                Cell::count(variant.count),
                Cell::percent(variant.count as f64 / row.count as f64),
                Cell::count(variant.size),
                unless_zero(unused),
                Cell::text(if variant.sets_size { "sets the size" } else { "" }),
            ]
        });
        let table = view.table(&["variant", "count", "share", "needs", "unused", "remark"], rows);
        Panel::new(&view.names.of(&row.name), vec![Block::Table(table)])
    };
    Block::choice("Enum", view.enums().into_iter().take(ENUMS_WITH_VARIANTS).map(panel).collect())
}

/// The least length that this share of the lists do not exceed.
fn length_at(field: &OwningField, share: f64) -> Option<u64> {
    let wanted = share * total(field.lengths.iter().map(|bar| bar.count));
    let mut passed = 0.0;
    let bar = field.lengths.iter().find(|bar| {
        passed += bar.count as f64;
        passed >= wanted
    });
    bar.map(|bar| bar.length)
}

fn size(field: &OwningField) -> f64 {
    field.bytes as f64 + field.placed_bytes as f64
}

pub(super) fn fields(view: &View) -> TextTable {
    let rows = view.census.fields.iter().filter(|field| size(field) > 0.0).map(|field| {
        let length = |share| length_at(field, share).map(Cell::count).unwrap_or_default();
        vec![
            view.name(&row_name(&field.name, field.is_borrowed)),
            Cell::count(field.count),
            if field.blocks == 0 { Cell::default() } else { Cell::count(field.blocks) },
            Cell::bytes(size(field)),
            unless_zero(field.spare_bytes as f64),
            unless_zero(field.rounding_bytes as f64),
            length(0.5),
            length(1.0),
            Cell::text(if field.is_typed_by_site { "its site" } else { "" }),
        ]
    });
    let headings = [
        "owning field",
        "count",
        "blocks",
        "bytes",
        "spare",
        "rounding",
        "median length",
        "longest",
        "type from",
    ];
    view.table(&headings, rows)
}

/// Lengths up to 4 by themselves, and then by powers of two.
pub(super) fn lengths(view: &View) -> Block {
    let chart = |field: &OwningField| {
        let end = |length: u64| match length {
            ..=4 => length,
            _ => length.checked_next_power_of_two().unwrap_or(u64::MAX),
        };
        let classes = field.lengths.chunk_by(|a, b| end(a.length) == end(b.length));
        let bars = classes.map(|class| {
            let name = match end(class[0].length) {
                short @ ..=4 => short.to_string(),
                end => format!("{} to {}", units::count(end / 2 + 1), units::count(end)),
            };
            let lists = total(class.iter().map(|bar| bar.count));
            Bar::new(&name, lists, Colour::nth(0), units::count(lists as u64))
        });
        chart::bars(&view.names.of(&field.name), &bars.collect::<Vec<_>>(), None)
    };
    let lists = view.census.fields.iter().filter(|field| field.count > 1);
    Block::Charts(lists.filter_map(chart).take(LISTS_DRAWN).collect())
}

pub(super) fn arenas(view: &View) -> TextTable {
    let mut arenas = Vec::from_iter(&view.census.arenas);
    arenas.sort_by_key(|arena| std::cmp::Reverse(arena.reserved_bytes));
    let rows = arenas.into_iter().map(|arena| {
        vec![
            view.name(&arena.name),
            Cell::count(arena.blocks),
            Cell::bytes(arena.reserved_bytes as f64),
            Cell::bytes(arena.node_bytes as f64),
            Cell::percent(arena.node_bytes as f64 / arena.reserved_bytes.max(1) as f64),
            arena.free_bytes.map(|free| Cell::bytes(free as f64)).unwrap_or_default(),
        ]
    });
    view.table(&["arena", "blocks", "reserved", "nodes reached", "share", "free"], rows)
}

pub(super) fn gaps(view: &View) -> TextTable {
    let size =
        |bar: &Blocks| format!("{} × {}", units::count(bar.count), units::bytes(bar.size as f64));
    let stops = view.census.gaps.iter().filter(|gap| gap.doubtful_bytes.is_none());
    let rows = stops.map(|gap| {
        let sizes: Vec<String> = gap.blocks.iter().take(3).map(size).collect();
        vec![
            view.name(&gap.field),
            Cell::text(&gap.cause),
            Cell::count(gap.count),
            unless_zero(gap.untyped_bytes as f64),
            unless_zero(gap.guessed_bytes as f64),
            Cell::text(sizes.join(", ")),
        ]
    });
    view.table(
        &["not explained", "cause", "count", "not typed", "behind it, guessed", "blocks"],
        rows,
    )
}

pub(super) fn sites(view: &View) -> TextTable {
    table_of_sites(view, view.census.sites.iter())
}

/// Those that matter to the whole heap.
pub(super) fn large_sites(view: &View) -> TextTable {
    let least = LARGE_SHARE * view.census.heap_bytes as f64;
    table_of_sites(view, view.census.sites.iter().filter(|site| site.bytes as f64 >= least))
}

fn table_of_sites<'a>(view: &View, sites: impl Iterator<Item = &'a Site>) -> TextTable {
    let is_whole = view.census.is_of_whole_program();
    let rows = sites.map(|site| {
        let known = match (&site.type_name, site.is_counted) {
            _ if !is_whole => "",
            (Some(_), true) => "type and count",
            (Some(_), false) => "type, not count",
            (None, _) => "only the site",
        };
        vec![
            view.name(if site.function.is_empty() { "not known" } else { &site.function }),
            Cell::text(short_location(site.location.as_deref().unwrap_or_default())),
            view.name(site.type_name.as_deref().unwrap_or_default()),
            Cell::count(site.blocks),
            Cell::bytes(site.bytes as f64),
            Cell::text(known),
        ]
    });
    let first = if is_whole { "allocated in" } else { "not reached, allocated in" };
    view.table(&[first, "at", "type", "blocks", "bytes", "known"], rows)
}

pub(super) fn unreached(view: &View) -> TextTable {
    let rows = view.census.unreached.iter().map(|bar| {
        let bytes = bar.size as f64 * bar.count as f64;
        vec![Cell::count(bar.size), Cell::count(bar.count), Cell::bytes(bytes)]
    });
    view.table(&["block size", "blocks", "bytes"], rows)
}
