//! What only a census of a whole program has: its resident memory, and its heap over time.

use irweigh_results::statistics::total;
use irweigh_subject::census::{CurvePoint, Resident, Site};

use super::View;
use super::findings::{LARGE_SHARE, site_in_words};
use crate::chart::{self, Axis, Colour, Moment};
use crate::document::Block;
use crate::prose::{counted, listed_briefly};
use crate::table::Role;
use crate::units::{self, bytes, count, percent};
use crate::{Cell, TextTable};

/// Anonymous memory outside the heap is pointed out from this size on, if it is also a quarter of
/// the heap.
const NOTABLE_OTHER_BYTES: u64 = 8 << 20;

impl View<'_> {
    fn share_of_heap(&self, bytes: f64) -> f64 {
        bytes / self.census.heap_bytes.max(1) as f64
    }

    fn bytes_of_sites(&self, is_meant: impl Fn(&Site) -> bool) -> f64 {
        total(self.census.sites.iter().filter(|site| is_meant(site)).map(|site| site.bytes))
    }
}

pub(super) fn warnings(view: &View) -> Vec<String> {
    let census = view.census;
    let title = &view.title;
    let mut warnings = Vec::new();
    let untyped = census.heap_bytes.saturating_sub(census.typed_bytes) as f64;
    let largest = census.sites.iter().find(|site| site.type_name.is_none());
    if let Some(lack) = &census.lack_of_types {
        let cause = lack.split(". ").next().unwrap_or_default();
        warnings.push(format!("Most blocks of {title} have only their sites, since {cause}."));
    } else if let Some(site) = largest.filter(|_| view.share_of_heap(untyped) > LARGE_SHARE) {
        warnings.push(format!(
            "{} of {title} ({}) has no type, and its values are in no count. The largest part is {}.",
            percent(view.share_of_heap(untyped)),
            bytes(untyped),
            site_in_words(view, site),
        ));
    }

    let is_short = |count: u64, size: u64, uncounted: u64| {
        uncounted as f64 > LARGE_SHARE * count as f64 * size as f64
            && view.share_of_heap(uncounted as f64) > LARGE_SHARE
    };
    let own_types = census.types.iter().filter(|row| !row.is_library);
    let short = own_types.filter(|row| is_short(row.count, row.size, row.uncounted_bytes));
    let short: Vec<String> = short.map(|row| view.names.of(&row.name)).collect();
    if !short.is_empty() {
        warnings.push(format!(
            "The counts of {} in {title} are too low: there are more in vectors whose lengths are \
             not known.",
            listed_briefly(&short)
        ));
    }

    let other = census.resident.map_or(0, |resident| resident.other_bytes);
    if other > NOTABLE_OTHER_BYTES.max(census.heap_bytes / 4) {
        warnings.push(format!(
            "Another {} is resident at {title} in statics and in memory that the program maps \
             itself. It is no part of the heap.",
            bytes(other as f64)
        ));
    }
    warnings
}

pub(super) fn findings(view: &View) -> Vec<String> {
    let census = view.census;
    let mut heap = format!(
        "The heap holds {} bytes in {}.",
        count(census.heap_bytes),
        counted(census.heap_blocks as usize, "block")
    );
    if let Some(peak) = census.peak_bytes.filter(|&peak| peak > census.heap_bytes) {
        heap += &format!(" Its highest was {} bytes.", count(peak));
    }
    if let Some(resident) = census.resident {
        heap += &format!(" Resident memory reached {}.", bytes(resident.maximum_bytes as f64));
    }

    vec![format!("{heap} {}", known_types(view))]
}

fn known_types(view: &View) -> String {
    let typed = view.share_of_heap(view.census.typed_bytes as f64);
    let mut text = match typed {
        1.0.. => "The type of every block is known".to_owned(),
        0.999.. => "The type is known for over 99.9% of the heap".to_owned(),
        _ => format!("The type is known for {} of the heap", percent(typed)),
    };
    let by_site = view.share_of_heap(view.bytes_of_sites(|site| site.type_name.is_some()));
    if by_site > LARGE_SHARE {
        text += &format!(", and for {} from the allocation site alone", percent(by_site));
    }
    text + "."
}

/// Each row adds to those above it.
pub(super) fn resident(view: &View) -> TextTable {
    let mut table = TextTable::new(&["from the heap to resident memory", "bytes"]);
    let Some(resident) = view.census.resident else { return table };
    let Resident { maximum_bytes, untouched_bytes, free_bytes, .. } = resident;
    let heap = view.census.heap_bytes as f64;
    let steps = [
        ("the allocator's rounding and headers", view.measurement.live_bytes as f64 - heap),
        ("pages of blocks that were never touched", 0.0 - untouched_bytes as f64),
        ("free chunks that the allocator keeps", free_bytes as f64),
        ("code and other mapped files", resident.file_bytes as f64),
        ("stacks", resident.stack_bytes as f64),
        ("statics and other mappings", resident.other_bytes as f64),
    ];
    let now = heap + steps.iter().map(|(_, bytes)| bytes).sum::<f64>();
    table.push(vec![Cell::text("the heap, as requested"), Cell::bytes(heap)]);
    for (name, bytes) in steps {
        table.push(vec![Cell::text(name), Cell::bytes_change(bytes)]);
    }
    table.push(vec![Cell::text("resident at this moment").in_role(Role::Total), Cell::bytes(now)]);
    table.push(vec![Cell::text("resident at most"), Cell::bytes(maximum_bytes as f64)]);
    table
}

pub(super) fn curve(view: &View) -> Block {
    let points = &view.census.curve;
    let now = view.census.allocations_so_far.unwrap_or(u64::MAX);
    let moment = |point: &CurvePoint| Moment {
        at: (point.allocations as f64, point.bytes as f64),
        colour: if point.allocations <= now { Colour::nth(0) } else { Colour::GREY },
    };
    let moments: Vec<Moment> = points.iter().map(moment).collect();
    let clock: Vec<f64> = moments.iter().map(|moment| moment.at.0).collect();
    let heaps: Vec<f64> = moments.iter().map(|moment| moment.at.1).collect();
    let x = Axis::from_zero("allocations so far", &clock, units::short_count);
    let y = Axis::from_zero("heap", &heaps, |at| units::trimmed(bytes(at)));
    let peak = format!("peak: {}", bytes(heaps.iter().copied().fold(0.0, f64::max)));
    Block::Charts(chart::curve("Requested bytes", &x, &y, &moments, &peak).into_iter().collect())
}

/// The same for a terminal, as one line of bars.
pub(super) fn curve_in_brief(view: &View) -> Block {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    const COLUMNS: usize = 50;
    let points = &view.census.curve;
    let Some(peak) = points.iter().rev().max_by_key(|point| point.bytes) else {
        return Block::text("");
    };
    let end = points.iter().map(|point| point.allocations).fold(1, u64::max) as f64;
    let column =
        |point: &CurvePoint| (point.allocations as f64 / end * (COLUMNS - 1) as f64) as usize;
    let mut heights = [None; COLUMNS];
    for point in points {
        heights[column(point)] = heights[column(point)].max(Some(point.bytes));
    }
    let mut line = String::new();
    let mut height = 0;
    for known in heights {
        height = known.unwrap_or(height);
        let level = height as f64 / peak.bytes.max(1) as f64 * (BARS.len() - 1) as f64;
        line.push(BARS[level.round() as usize]);
    }
    Block::Text(format!(
        "The heap over time: {line} It peaks after {} of {} allocations.",
        count(peak.allocations),
        count(end as u64),
    ))
}
