//! What a growth costs: each block of the ledger is resized, and rounded again.

mod kinds;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use irweigh_subject::{Blocks, KindLayout, Measurement, Row};

use crate::change::{Action, Change};
use crate::cost::{Cost, Prediction, RowCost};

/// The bytes that each kind gains, by its name.
pub(crate) type Growth<'a> = BTreeMap<&'a str, i64>;

/// Changes that name the same kind add up.
pub(crate) fn predict(subject: &Measurement, changes: &[Change]) -> Result<Prediction> {
    let mut growth = Growth::new();
    let mut caveats = Vec::new();
    for change in changes {
        let Action::Grow { bytes } = change.action else {
            bail!(
                "{} needs the results of `irweigh census`; a ledger can price --grow and --shrink",
                change.action.option()
            );
        };
        let holders = kinds::holding(subject, &change.target);
        let named = match kinds::named(subject, &change.target) {
            Err(_) if !holders.is_empty() => Vec::new(),
            named => named?,
        };
        for kind in named {
            *growth.entry(kind).or_default() += bytes;
        }
        for &(kind, count) in &holders {
            // A class keeps to its alignment, so it cannot lose less than that, or gain less.
            let align = kind.align.max(1) as i64;
            *growth.entry(&kind.name).or_default() +=
                (count * bytes + align - 1).div_euclid(align) * align;
        }
        caveats.extend((!holders.is_empty()).then(|| {
            format!(
                "Each of the {} classes of the IR that hold a `{}` grows with it, rounded up to \
                 the class's alignment. Holders outside the IR, such as machine instructions, are \
                 not priced.",
                holders.len(),
                change.target,
            )
        }));
    }
    Ok(Prediction { caveats, ..grow(subject, &growth)? })
}

fn resizing(subject: &Measurement, bar: &Blocks, by: i64) -> Option<Cost> {
    let blocks = |size| Cost::of_blocks(subject, size, bar.count);
    Some(blocks(bar.size.checked_add_signed(by)?) - blocks(bar.size))
}

pub(crate) fn grow(subject: &Measurement, growth: &Growth) -> Result<Prediction> {
    let gain = |name: &str| growth.get(name).copied().unwrap_or(0);
    for kind in &subject.kinds {
        let name = &kind.name;
        let size = content(kind);
        ensure!(
            size + gain(name) >= 0,
            "`{name}` cannot lose {} bytes: it has {size}",
            -gain(name)
        );
    }
    let slots = shared_slots(subject, &gain);
    let kinds: BTreeMap<&str, _> =
        subject.kinds.iter().map(|kind| (&*kind.name, &**kind)).collect();
    let layout = |row: &Row| kinds.get(&*row.name).copied();
    let uses = subject.ledger.iter().find(|row| is_use(row));
    let per_use = uses.map_or(0, |row| gain(&row.name));
    let use_size = uses.and_then(layout).map_or(0, |kind| kind.size);
    let listed_uses = total(subject.ledger.iter().flat_map(|row| &row.blocks), |bar| bar.uses);

    let mut rows = Vec::new();
    for row in &subject.ledger {
        let kind = layout(row);
        let slot = kind.and_then(|kind| slots.get(kind.shared_arena.as_deref()?));
        let per_node = match slot {
            Some(slot) if slot.is_listed => 0,
            Some(slot) => slot.growth,
            None => gain(&row.name),
        };
        let arena = slots.get(&*row.name);
        let nodes = |bar: &Blocks| bar.nodes.unwrap_or(u64::from(!row.in_arena && !is_use(row)));
        let resize = |bar: &Blocks| {
            let in_slots = arena.map_or(0, |slot| (bar.size / slot.size) as i64 * slot.growth);
            let in_uses = growth_of_uses(bar, kind, use_size, per_use);
            resizing(subject, bar, in_slots + nodes(bar) as i64 * per_node + in_uses)
        };
        let listed =
            total(&row.blocks, nodes).saturating_add(if is_use(row) { listed_uses } else { 0 });
        let unlisted =
            Cost::unrounded((row.count.saturating_sub(listed) as i64).saturating_mul(per_node));

        let fits = unlisted.requested_bytes.saturating_add_unsigned(row.bytes) >= 0;
        let costs = row.blocks.iter().map(resize).chain([fits.then_some(unlisted)]);
        let cost: Option<Cost> = costs.sum();
        let cost = cost.with_context(|| format!("`{}` would be smaller than nothing", row.name))?;
        rows.push(RowCost { name: row.name.clone(), count: row.count, cost });
    }
    Ok(Prediction::of_rows(rows))
}

/// Where a block is just uses and then a node, the padding between the two changes with the uses.
fn growth_of_uses(bar: &Blocks, node: Option<&KindLayout>, use_size: u64, per_use: i64) -> i64 {
    let old = bar.uses.saturating_mul(use_size);
    let growth = bar.uses as i64 * per_use;
    let padded = node.and_then(|node| {
        let block = |uses: u64| uses.checked_next_multiple_of(node.align)?.checked_add(node.size);
        let new = block(old.checked_add_signed(growth)?)?;
        (block(old)? == bar.size).then(|| new as i64 - bar.size as i64)
    });
    padded.unwrap_or(growth)
}

fn is_use(row: &Row) -> bool {
    row.families.iter().any(|family| family == "use")
}

fn total<'a>(bars: impl IntoIterator<Item = &'a Blocks>, each: impl Fn(&Blocks) -> u64) -> u64 {
    bars.into_iter().map(|bar| each(bar).saturating_mul(bar.count)).fold(0, u64::saturating_add)
}

/// The bytes that a kind needs. In a shared slot the rest is slack, which it can grow into.
fn content(kind: &KindLayout) -> i64 {
    let has_slack = kind.shared_arena.is_some() && !kind.fields.is_empty();
    (kind.size - if has_slack { kind.padding() } else { 0 }) as i64
}

/// The slot that several kinds share, as the variants of an enum do.
struct Slot {
    size: u64,
    growth: i64,
    /// Whether the ledger lists the arena's blocks, whose spare slots then grow too.
    is_listed: bool,
}

fn shared_slots<'a>(
    subject: &'a Measurement,
    gain: &dyn Fn(&str) -> i64,
) -> BTreeMap<&'a str, Slot> {
    let mut arenas = BTreeMap::<&str, Vec<&KindLayout>>::new();
    for kind in subject.kinds.iter().filter(|kind| kind.size > 0) {
        if let Some(arena) = &kind.shared_arena {
            arenas.entry(arena).or_default().push(kind);
        }
    }
    let slot = |(arena, kinds): (&'a str, Vec<&KindLayout>)| {
        let align = kinds.iter().map(|kind| kind.align).fold(1, u64::max);
        let needed = |gain: &dyn Fn(&str) -> i64| {
            let largest =
                kinds.iter().map(|kind| content(kind) + gain(&kind.name)).fold(0, i64::max);
            (largest as u64).next_multiple_of(align) as i64
        };
        let is_listed =
            subject.ledger.iter().any(|row| row.name == arena && !row.blocks.is_empty());
        (arena, Slot { size: kinds[0].size, growth: needed(gain) - needed(&|_| 0), is_listed })
    };
    arenas.into_iter().map(slot).collect()
}
