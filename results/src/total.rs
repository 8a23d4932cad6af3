//! One subject's figures for many modules, added up as if they were one module's.

use std::collections::BTreeMap;
use std::sync::Arc;

use irweigh_subject::{Blocks, KindLayout, Measurement, Row, RowPart};

use crate::statistics::FEW_MODULES;
use crate::{Module, Pipeline, SubjectResult};

/// A module that stands for all those that one subject held, if they are a project. It has their
/// highest peak, no times, and the kinds that are the same in all.
pub fn project_total(held: &[&SubjectResult]) -> Option<Module> {
    let mut measurements = held.iter().flat_map(|subject| &subject.measurements);
    // Snapshots are phases of one program, and not parts of it.
    if held.len() <= FEW_MODULES || measurements.any(|each| each.census.is_some()) {
        return None;
    }
    let first = held[0];
    let mut total = SubjectResult::new(&first.name, first.origin.clone());
    for Measurement { allocator, .. } in &first.measurements {
        let parts: Option<Vec<_>> = held.iter().map(|subject| subject.under(allocator)).collect();
        total.measurements.extend(parts.map(|parts| sum(&parts)));
    }
    total.pipeline = pipeline(held);
    let mut module = Module::new(format!("{} modules", held.len()));
    module.subjects.push(total);
    Some(module)
}

/// Only if all went through the same passes.
fn pipeline(held: &[&SubjectResult]) -> Option<Pipeline> {
    let first = held[0].pipeline.as_ref()?;
    let is_same = |run: &&Pipeline| run.title() == first.title();
    let same = held.iter().map(|each| each.pipeline.as_ref().filter(is_same));
    let ends: Vec<&Measurement> =
        same.clone().map(|run| Some(&run?.after)).collect::<Option<_>>()?;
    // The modules are compiled one at a time, so the project's peak is that of its largest.
    let peaks = same.filter_map(|run| run?.at_peak.as_ref());
    Some(Pipeline {
        text: first.text.clone(),
        has_codegen: first.has_codegen,
        after: sum(&ends),
        at_peak: peaks.max_by_key(|peak| peak.live_bytes).cloned(),
        ..Pipeline::default()
    })
}

fn sum(parts: &[&Measurement]) -> Measurement {
    let first = parts[0];
    let mut total = Measurement::new(&first.variant, &first.allocator, first.allocator_model);
    total.converted = parts.iter().any(|part| part.converted);
    total.jemalloc_page_bytes = first.jemalloc_page_bytes;
    total.kinds = common_kinds(parts);
    let mut rows = BTreeMap::<&str, Vec<&Row>>::new();
    for part in parts {
        add(&mut total.instructions, part.instructions);
        add(&mut total.values, part.values);
        add(&mut total.requested_bytes, part.requested_bytes);
        add(&mut total.live_bytes, part.live_bytes);
        add(&mut total.allocations, part.allocations);
        total.unattributed_bytes = total.unattributed_bytes.saturating_add(part.unattributed_bytes);
        total.peak_bytes = total.peak_bytes.max(part.peak_bytes);
        total.peak_requested_bytes = total.peak_requested_bytes.max(part.peak_requested_bytes);
        for row in &part.ledger {
            rows.entry(&row.name).or_default().push(row);
        }
    }
    total.ledger = rows.values().map(|namesakes| sum_of_rows(namesakes)).collect();
    total
}

/// A module may narrow a kind's fields, and the kind then has no one size.
fn common_kinds(parts: &[&Measurement]) -> Vec<Arc<KindLayout>> {
    let mut layouts = BTreeMap::<&str, Option<&Arc<KindLayout>>>::new();
    for kind in parts.iter().flat_map(|part| &part.kinds) {
        let known = layouts.entry(&kind.name).or_insert(Some(kind));
        *known = known.filter(|&known| known == kind);
    }
    layouts.into_values().flatten().cloned().collect()
}

/// Several rows as one, under the name of the first.
pub fn sum_of_rows(rows: &[&Row]) -> Row {
    let mut total = rows[0].clone();
    total.occupancy = None;
    for row in &rows[1..] {
        add(&mut total.count, row.count);
        add(&mut total.bytes, row.bytes);
        add(&mut total.requested_bytes, row.requested_bytes);
        add(&mut total.split.fields, row.split.fields);
        add(&mut total.split.padding, row.split.padding);
        add(&mut total.split.vtable, row.split.vtable);
        add(&mut total.split.duplicated_keys, row.split.duplicated_keys);
        add(&mut total.split.spare, row.split.spare);
        add(&mut total.split.rounding, row.split.rounding);
        if let Some(operands) = row.operands {
            add(total.operands.get_or_insert(0), operands);
        }
    }
    let mut bars = BTreeMap::<_, Blocks>::new();
    for bar in rows.iter().flat_map(|row| &row.blocks) {
        let alike = bars.entry((bar.size, bar.uses, bar.nodes));
        alike.and_modify(|alike| add(&mut alike.count, bar.count)).or_insert(*bar);
    }
    total.blocks = bars.into_values().collect();
    let mut parts = BTreeMap::<&str, RowPart>::new();
    for part in rows.iter().flat_map(|row| &row.parts) {
        let sum = parts.entry(&part.name).or_default();
        sum.name.clone_from(&part.name);
        add(&mut sum.count, part.count);
        add(&mut sum.requested_bytes, part.requested_bytes);
    }
    total.parts = parts.into_values().collect();
    total
}

/// No figure in a file can make it overflow.
fn add(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}
