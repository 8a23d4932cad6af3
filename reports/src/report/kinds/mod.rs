//! Each kind of node byte by byte, two subjects side by side.

mod allocation;
mod llvm_names;

use irweigh_results::statistics::{distinct, total};
use irweigh_subject::census::{Census, Type};
use irweigh_subject::{KindLayout, Measurement};

use super::{Report, question, vtable};
use crate::chart::{self, Chart, Node};
use crate::document::Block;
use crate::table::Role;
use crate::{Cell, TextTable, prose};
use allocation::Allocation;

/// How many kinds are drawn before the fold, and how many of each subject's heaviest are drawn.
const SHOWN: usize = 2;
const DRAWN: usize = 32;
/// The largest struct of a census that is drawn.
const LARGEST_OF_CENSUS: u64 = 512;

struct Holder<'a> {
    name: &'a str,
    kinds: Vec<Kind>,
}

struct Kind {
    /// The name under which it stands beside other subjects' kinds.
    name: String,
    /// Its nodes in all modules.
    count: f64,
    diagram: Diagram,
}

/// All that a diagram shows, so that subjects with equal ones can share it.
#[derive(PartialEq)]
struct Diagram {
    layout: KindLayout,
    allocation: Option<Allocation>,
}

impl Holder<'_> {
    fn kind(&self, name: &str) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }

    fn diagram(&self, name: &str) -> Option<&Diagram> {
        self.kind(name).map(|kind| &kind.diagram).filter(|it| !it.layout.fields.is_empty())
    }
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let ours = report.all_subjects().filter(|it| it.is_variant()).flat_map(|it| &it.measurements);
    let ours = ours.max_by_key(|measurement| measurement.kinds.len());
    let mut holders: Vec<Holder> =
        report.names().into_iter().filter_map(|name| holder(report, name, ours)).collect();
    let sizes = sizes(&holders);

    // The menus open on their first two subjects.
    let of_headline = question::changes(report).first().copied();
    let first = of_headline.or(vtable::pair(report).map(Into::into)).unwrap_or_default();
    holders.retain(|holder| holder.kinds.iter().any(|kind| holder.diagram(&kind.name).is_some()));
    holders.sort_by_key(|holder| first.iter().position(|&name| name == holder.name).unwrap_or(2));

    let mut shown = Vec::new();
    for name in worth_drawing(&holders) {
        shown.extend([
            Block::Heading(name.to_owned()),
            Block::Charts(charts(report, &holders, name)),
        ]);
    }
    let folded = shown.split_off(shown.len().min(2 * SHOWN));
    shown.push(Block::fold("More kinds", folded));
    let menus = holders.iter().map(|holder| holder.name.to_owned()).collect();
    let text = "Each diagram has eight bytes to a row. Operands that share a node's block are \
        rounded with it, and are drawn after its fields wherever they lie. An average includes \
        them, and the 8-byte header that glibc adds to each block.";
    let mut blocks = Block::explained(Vec::new(), Block::SideBySide(menus, shown), text);
    blocks.push(Block::fold("The size of every kind, in bytes", vec![Block::Table(sizes)]));
    blocks
}

/// `ours` is a variant's measurement, whose kinds lend their names to LLVM's classes.
fn holder<'a>(report: &'a Report, name: &'a str, ours: Option<&Measurement>) -> Option<Holder<'a>> {
    let subjects = || report.all_subjects().filter(|subject| subject.name == name);
    let all: Vec<&Measurement> = subjects().flat_map(|subject| &subject.measurements).collect();
    let firsts: Vec<&Measurement> = subjects().filter_map(|it| it.measurements.first()).collect();
    let fullest = all.iter().max_by_key(|measurement| measurement.kinds.len())?;
    if let Some(census) = &fullest.census {
        return Some(Holder { name, kinds: kinds_of_census(fullest, census) });
    }

    let is_ours = |name: &String| ours.is_some_and(|it| it.kinds.iter().any(|k| k.name == *name));
    let is_llvm = subjects().any(|subject| subject.is_llvm());
    let kind = |layout: &KindLayout| {
        let own_name = Some(llvm_names::own_name(&layout.name)).filter(|it| is_llvm && is_ours(it));
        let rows = firsts.iter().flat_map(|it| &it.ledger).filter(|row| row.name == layout.name);
        let mut layout = layout.clone();
        layout.in_arena |= shares_blocks(fullest, &layout);
        Kind {
            name: own_name.unwrap_or_else(|| layout.name.clone()),
            count: total(rows.map(|row| row.count)),
            diagram: Diagram { allocation: Allocation::of(&layout, &firsts, &all), layout },
        }
    };
    Some(Holder { name, kinds: fullest.kinds.iter().map(|layout| kind(layout)).collect() })
}

/// The fields of an enum's variants overlap, and a program may have thousands of types.
fn kinds_of_census(measurement: &Measurement, census: &Census) -> Vec<Kind> {
    let structs = census.types.iter().filter(|row| row.count > 0 && row.variants.is_empty());
    let kind = |row: &Type| {
        let layout = measurement.kinds.iter().find(|kind| kind.name == row.name)?;
        let mut layout = KindLayout::clone(layout);
        layout.in_arena |= !is_boxed(census, &layout);
        let diagram = Diagram { layout, allocation: None };
        Some(Kind { name: row.name.clone(), count: row.count as f64, diagram })
    };
    structs.filter(|row| row.size <= LARGEST_OF_CENSUS).filter_map(kind).take(DRAWN).collect()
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

/// The names of the kinds, those of the first subjects first, and then those with the most bytes.
fn by_bytes<'a>(holders: &'a [Holder]) -> Vec<&'a str> {
    let mut names = Vec::new();
    for holder in holders {
        let bytes = |kind: &Kind| kind.count * kind.diagram.layout.size as f64;
        let mut kinds: Vec<&Kind> = holder.kinds.iter().collect();
        kinds.sort_by(|a, b| bytes(b).total_cmp(&bytes(a)));
        names.extend(kinds.into_iter().map(|kind| kind.name.as_str()));
    }
    distinct(names)
}

/// The heaviest kinds. Those come first in which the two subjects that the page opens on differ.
fn worth_drawing<'a>(holders: &'a [Holder]) -> Vec<&'a str> {
    let occurs = |holder: &Holder, name: &str| {
        let has_counts = holder.kinds.iter().any(|kind| kind.count > 0.0);
        holder.diagram(name).is_some()
            && holder.kind(name).is_some_and(|it| it.count > 0.0 || !has_counts)
    };
    let differs = |name: &str| {
        let layout = |at: usize| Some(&holders.get(at)?.diagram(name)?.layout);
        matches!((layout(0), layout(1)), (Some(left), Some(right)) if left != right)
    };
    let mut names = by_bytes(holders);
    names.retain(|name| holders.iter().any(|holder| occurs(holder, name)));
    // Each subject keeps its heaviest kinds, even if the others have no such kinds.
    let heaviest =
        holders.iter().flat_map(|it| by_bytes(std::slice::from_ref(it)).into_iter().take(DRAWN));
    let heaviest: Vec<&str> = heaviest.collect();
    names.retain(|name| heaviest.contains(name) || differs(name));
    names.sort_by_key(|name| !differs(name));
    names
}

/// One chart for each different diagram of the kind.
fn charts(report: &Report, holders: &[Holder], name: &str) -> Vec<Chart> {
    let chart = |diagram: &Diagram| {
        let has_it = |&at: &usize| holders[at].diagram(name) == Some(diagram);
        let subjects: Vec<usize> = (0..holders.len()).filter(has_it).collect();
        let names: Vec<&str> = subjects.iter().map(|&at| holders[at].name).collect();
        Chart { subjects, ..chart::byte_diagram(&prose::listed(&names), &node(report, diagram)) }
    };
    let diagrams = distinct(holders.iter().filter_map(|holder| holder.diagram(name)));
    diagrams.into_iter().map(chart).collect()
}

fn node<'a>(report: &'a Report, Diagram { layout, allocation }: &'a Diagram) -> Node<'a> {
    let requested_bytes = allocation.as_ref().map_or(layout.size, |it| it.usual_bytes);
    let allocators = report.latest.newest().allocators.iter().filter(|_| !layout.in_arena);
    let size_classes = allocators.filter_map(|allocator| {
        let size = allocator.size_classes.iter().find(|&&size| size >= requested_bytes)?;
        Some((&*allocator.name, *size))
    });
    Node {
        kind: layout,
        requested_bytes,
        trailing: allocation.as_ref().map(|it| it.trailing.clone()).unwrap_or_default(),
        size_classes: size_classes.collect(),
        remark: allocation.as_ref().map_or("", |it| &it.mean),
    }
}

fn sizes(holders: &[Holder]) -> TextTable {
    let names = by_bytes(holders);
    let mut table = TextTable::of_names("kind", &names).with_names_in_role(Role::Type);
    for holder in holders {
        let size = |name: &&str| {
            let Some(Kind { diagram: Diagram { layout, .. }, .. }) = holder.kind(name) else {
                return Cell::default();
            };
            let class = if layout.name == *name { "" } else { &layout.name };
            Cell::count(layout.size).with_detail(class)
        };
        table.push_column(holder.name, names.iter().map(size).collect());
    }
    table.pruned()
}
